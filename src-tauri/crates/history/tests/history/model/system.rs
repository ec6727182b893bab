//! Modes and links. On Windows the model makes none, as on a volume that has none.

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use std::fs::{self, Metadata};
    use std::io;
    pub use std::os::unix::fs::symlink;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::path::Path;

    pub fn mode_of(meta: &Metadata) -> u32 {
        meta.mode() & 0o7777
    }

    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        if mode_of(&fs::metadata(path)?) == mode {
            Ok(())
        } else {
            fs::set_permissions(path, fs::Permissions::from_mode(mode))
        }
    }

    pub fn shared_inode(meta: &Metadata) -> Option<u64> {
        (meta.nlink() > 1).then(|| meta.ino())
    }
}

#[cfg(windows)]
mod windows {
    use std::fs::Metadata;
    use std::io;
    use std::path::Path;

    pub fn mode_of(meta: &Metadata) -> u32 {
        if meta.is_dir() { 0o755 } else { 0o644 }
    }

    pub fn set_mode(_: &Path, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn shared_inode(_: &Metadata) -> Option<u64> {
        None
    }

    pub fn symlink(_: impl AsRef<Path>, _: impl AsRef<Path>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
