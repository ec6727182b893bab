//! The history against a real disk.
#![allow(clippy::unwrap_used)]

mod case;
mod crashes;
#[cfg(windows)]
mod held;
#[cfg(unix)]
mod identity;
mod model;
mod overlap;
#[cfg(unix)]
mod released;
mod scratch;
mod snapshots;
mod store;
mod undo;
#[cfg(windows)]
mod without_sh;
