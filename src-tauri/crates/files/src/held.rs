//! Files that another program holds open. On Windows, a virus scanner or an editor often does so for a moment.

use std::io;
use std::time::Duration;

const PAUSES_IN_MILLIS: [u64; 5] = [20, 50, 100, 250, 500];

/// Whether `error` says that another program has the file open, or has locked a part of it.
pub fn is_held(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    let is_violation = matches!(error.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION));
    cfg!(windows) && (is_violation || error.kind() == io::ErrorKind::ResourceBusy)
}

/// The error for a file that stays held, with the remedy.
pub fn held_error() -> io::Error {
    io::Error::new(io::ErrorKind::ResourceBusy, "another program has it open; close it there, and try again")
}

/// Repeats `attempt` for about a second, while it fails in a way that `may_pass`.
pub fn with_retries<T, E>(may_pass: impl Fn(&E) -> bool, mut attempt: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    for pause in PAUSES_IN_MILLIS {
        match attempt() {
            Err(error) if may_pass(&error) => std::thread::sleep(Duration::from_millis(pause)),
            result => return result,
        }
    }
    attempt()
}
