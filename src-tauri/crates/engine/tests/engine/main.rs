//! The engine through its own API, with this process as the user.
#![allow(clippy::unwrap_used)]

mod approvals;
mod calls;
mod configuration;
mod desk;
mod every_tool;
mod stored;
mod tidy;
