//! The empty folders that keep a name from being taken while a sandboxed command runs. They count as absent.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// The time of writing that marks a placeholder. Once anything is put in the folder, it has another.
///
/// It is a second in 1980 that nothing else is likely to have, and even, as the times on FAT are.
pub fn placeholder_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(333_333_332)
}

/// Whether this is a folder with that mark.
pub fn is_placeholder(meta: &Metadata) -> bool {
    meta.is_dir() && meta.modified().is_ok_and(|time| time == placeholder_time())
}

/// Whether `folder` is the top of a git repository.
pub fn has_repository(folder: &Path) -> bool {
    folder.join(".git").metadata().is_ok_and(|meta| !is_placeholder(&meta))
}
