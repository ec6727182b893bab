//! What a process has one of: its log, the system's keychain and the desktop's session bus.
//!
//! ```
//! codedrop_host::logs::conceal("correct horse");
//! assert_eq!(codedrop_host::logs::redacted("the key is correct horse"), "the key is •••");
//! ```

mod keychain;
pub mod logs;
mod session_bus;

pub use keychain::{Keychain, KeychainError, KeychainState};
pub use session_bus::has_tray_host;
