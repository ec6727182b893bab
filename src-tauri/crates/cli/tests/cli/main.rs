//! The real binary, in scratch folders.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod cases;
mod commands;
mod doctor;
mod logs;
mod scratch;
mod serve;
