//! The history against a real disk.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod case;
mod crashes;
mod identity;
mod model;
mod overlap;
mod released;
mod scratch;
mod snapshots;
mod store;
mod undo;
