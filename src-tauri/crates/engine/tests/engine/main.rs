//! The engine through its own API, with this process as the user.
#![allow(clippy::unwrap_used)]

mod approvals;
mod asking_less;
#[cfg(target_os = "linux")]
mod auto_mode;
mod calls;
mod checks;
mod configuration;
mod desk;
mod editing;
mod every_tool;
mod held;
mod news;
mod overwrites;
mod pruning;
mod standing;
mod stored;
mod take_back;
mod tasks;
mod terms;
mod tidy;
