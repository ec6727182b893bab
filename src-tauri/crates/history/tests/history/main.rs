//! The history against a real disk.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod crashes;
mod scratch;
mod snapshots;
mod store;
mod undo;
