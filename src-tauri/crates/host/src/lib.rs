//! What a process has one of: its log, the system's keychain, the desktop's session bus, and its clients' runtime and
//! HTTP set-up.
//!
//! ```
//! codedrop_host::logs::conceal("correct horse");
//! assert_eq!(codedrop_host::logs::redacted("the key is correct horse"), "the key is •••");
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

pub mod http;
mod keychain;
pub mod logs;
mod runtime;
mod session_bus;

pub use keychain::{Keychain, KeychainError, KeychainState};
pub use runtime::runtime;
pub use session_bus::has_tray_host;
