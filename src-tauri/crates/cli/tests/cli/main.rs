//! The real binary, in scratch folders.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../agent/api.rs"]
mod api;
mod apply;
mod cases;
mod commands;
mod configuration;
mod doctor;
mod doors;
mod logs;
#[cfg(unix)]
mod moving;
mod powershell;
#[cfg(target_os = "linux")]
mod sandbox;
mod scratch;
mod serve;
#[cfg(windows)]
mod windows;
