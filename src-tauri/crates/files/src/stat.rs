//! What the file system says of a path.

use std::fs::{FileType, Metadata};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Kind;

/// What the file system says of a path, without following a link.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stat {
    /// `None` for a FIFO, a socket or a device.
    pub kind: Option<Kind>,
    pub size: u64,
    pub mode: u32,
    pub links: u64,
    /// The device and the inode, where the system tells them.
    pub identity: Option<(u64, u64)>,
    /// The times of the last write and of the last change of any kind, in nanoseconds since 1970.
    pub times: (i64, i64),
}

impl Stat {
    /// All that the system tells of `path`.
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self::of(&std::fs::symlink_metadata(path)?).completed(|| path.to_owned()))
    }

    /// The identity of a file that has more than one name.
    pub fn shared_identity(&self) -> Option<(u64, u64)> {
        self.identity.filter(|_| self.links > 1 && self.kind == Some(Kind::File))
    }

    /// What `meta` holds.
    #[cfg(unix)]
    pub fn of(meta: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let nanos = |seconds: i64, rest: i64| seconds.saturating_mul(1_000_000_000).saturating_add(rest);
        Self {
            kind: kind_of(meta.file_type()),
            size: meta.len(),
            mode: meta.mode() & 0o7777,
            links: meta.nlink(),
            identity: Some((meta.dev(), meta.ino())),
            times: (nanos(meta.mtime(), meta.mtime_nsec()), nanos(meta.ctime(), meta.ctime_nsec())),
        }
    }

    /// What `meta` holds, which lacks the identity, the links and the time of change. [`Self::at`] has those too.
    #[cfg(not(unix))]
    pub fn of(meta: &Metadata) -> Self {
        let written = nanos(meta.modified()).unwrap_or(0);
        let mode = if meta.is_dir() {
            0o755
        } else if meta.permissions().readonly() {
            0o444
        } else {
            0o644
        };
        Self {
            kind: kind_of(meta.file_type()),
            size: meta.len(),
            mode,
            links: 1,
            identity: None,
            times: (written, written),
        }
    }

    /// Adds what only an open handle tells.
    #[cfg(not(windows))]
    pub(crate) fn completed(self, _path: impl FnOnce() -> std::path::PathBuf) -> Self {
        self
    }

    /// Adds what only an open handle tells.
    #[cfg(windows)]
    #[expect(unsafe_code, reason = "the standard library has no stable way to a file's id or its time of change")]
    pub(crate) fn completed(mut self, path: impl FnOnce() -> std::path::PathBuf) -> Self {
        use std::os::windows::fs::OpenOptionsExt;
        use std::os::windows::io::AsRawHandle;

        use windows_sys::Win32::Storage::FileSystem::{
            BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
            FILE_READ_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandle, GetFileInformationByHandleEx,
        };
        /// Windows counts ticks of 100 ns since 1601.
        const TICKS_BEFORE_1970: i64 = 116_444_736_000_000_000;

        let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
        let opened = std::fs::File::options().access_mode(FILE_READ_ATTRIBUTES).custom_flags(flags).open(path());
        let Ok(file) = opened else { return self };
        let mut general = BY_HANDLE_FILE_INFORMATION::default();
        // SAFETY: the handle is open, and the pointer is to the structure that the call fills.
        if unsafe { GetFileInformationByHandle(file.as_raw_handle(), &raw mut general) } != 0 {
            let id = u64::from(general.nFileIndexHigh) << 32 | u64::from(general.nFileIndexLow);
            // Some shared folders give every file the id 0.
            self.identity = (id != 0).then_some((general.dwVolumeSerialNumber.into(), id));
            self.links = general.nNumberOfLinks.max(1).into();
        }
        let mut basic = FILE_BASIC_INFO::default();
        let size = size_of::<FILE_BASIC_INFO>() as u32;
        // SAFETY: the handle is open, and the pointer and the size are those of the structure that the class names.
        let told =
            unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut basic).cast(), size) };
        // FAT keeps no time of change.
        if told != 0 && basic.ChangeTime != 0 {
            self.times.1 = (basic.ChangeTime - TICKS_BEFORE_1970).saturating_mul(100);
        }
        self
    }
}

/// A time in nanoseconds since 1970, if the file system keeps it.
pub(crate) fn nanos(time: io::Result<std::time::SystemTime>) -> Option<i64> {
    let since = time.ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    i64::try_from(since.as_nanos()).ok().filter(|nanos| *nanos > 0)
}

pub(crate) fn kind_of(kind: FileType) -> Option<Kind> {
    if kind.is_symlink() {
        Some(Kind::Link)
    } else if kind.is_dir() {
        Some(Kind::Folder)
    } else {
        kind.is_file().then_some(Kind::File)
    }
}
