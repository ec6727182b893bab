//! The real binary as an agent. Only the model is a stand-in: a scripted server on loopback.

#![allow(clippy::unwrap_used)]

mod acp;
mod api;
#[cfg(unix)]
mod asking;
#[cfg(unix)]
mod chinese;
mod headless;
#[cfg(unix)]
mod interactive;
mod long_work;
#[cfg(target_os = "linux")]
mod paste;
#[cfg(unix)]
mod prompt;
mod providers;
#[cfg(unix)]
mod pty;
mod scene;
mod scripts;
mod settings;
#[cfg(unix)]
mod steering;
#[cfg(unix)]
mod tasks;
mod vendor_streams;
mod vendors;
