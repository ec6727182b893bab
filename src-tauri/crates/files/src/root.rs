//! The handle on a project's folder. Its methods take resolved paths.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use crate::{Error, Kind, Node, Result, hash_reader, path};

#[derive(Debug)]
pub struct Root {
    dir: Dir,
    path: PathBuf,
    /// The `encoding` setting.
    pub(crate) encoding: Option<&'static Encoding>,
    /// CodeDrop's own data, when it lies inside the project.
    pub(crate) excluded: Option<String>,
}

/// What the file system says of a path, without following a link.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
    #[cfg(unix)]
    pub fn of(meta: &std::fs::Metadata) -> Self {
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

    #[cfg(not(unix))]
    pub fn of(meta: &std::fs::Metadata) -> Self {
        let written = meta.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        let written = written.map_or(0, |since| since.as_nanos() as i64);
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
}

pub(crate) fn kind_of(kind: std::fs::FileType) -> Option<Kind> {
    [(kind.is_symlink(), Kind::Link), (kind.is_dir(), Kind::Folder), (kind.is_file(), Kind::File)]
        .into_iter()
        .find_map(|(is, kind)| is.then_some(kind))
}

impl Root {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let path = dunce::canonicalize(folder)?;
        Ok(Self {
            dir: Dir::open_ambient_dir(&path, cap_std::ambient_authority())?,
            path,
            encoding: None,
            excluded: None,
        })
    }

    /// New and all-ASCII files take this encoding.
    pub fn with_encoding(self, encoding: Option<&'static Encoding>) -> Self {
        Self { encoding, ..self }
    }

    /// Treats `folder` as outside the project, even if it lies beneath the root.
    pub fn excluding(self, folder: &Path) -> Self {
        Self { excluded: self.relative(folder).filter(|path| !path.is_empty()), ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The directory handle, beneath which `history` writes.
    pub fn dir(&self) -> &Dir {
        &self.dir
    }

    pub fn absolute(&self, path: &str) -> PathBuf {
        path.split('/').filter(|part| !part.is_empty()).fold(self.path.clone(), |folder, part| folder.join(part))
    }

    /// The project-relative path of something that exists.
    pub fn relative(&self, absolute: &Path) -> Option<String> {
        let real = dunce::canonicalize(absolute).ok()?;
        let parts = real.strip_prefix(&self.path).ok()?.iter().map(|part| part.to_str());
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    }

    /// `None` if nothing is there.
    pub fn stat(&self, path: &str) -> Result<Option<Stat>> {
        match std::fs::symlink_metadata(self.absolute(path)) {
            Ok(meta) => Ok(Some(Stat::of(&meta))),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(Error::io(path)(error)),
        }
    }

    /// Whether each folder above `path` is a real folder, and not a link or missing.
    pub fn is_reachable(&self, path: &str) -> bool {
        path::ancestors(path).all(|folder| matches!(self.stat(folder), Ok(Some(Stat { kind: Some(Kind::Folder), .. }))))
    }

    /// What is at `path` now, with a file's hash.
    pub fn node(&self, path: &str) -> Result<Option<Node>> {
        let Some(stat) = self.stat(path)? else { return Ok(None) };
        Ok(Some(match stat.kind {
            Some(Kind::Folder) => Node::Folder { mode: stat.mode },
            Some(Kind::Link) => Node::Link { target: self.link_target(path)? },
            Some(Kind::File) | None => {
                let (hash, size) = hash_reader(self.open_file(path)?).map_err(Error::io(path))?;
                Node::File { hash, size, mode: stat.mode }
            }
        }))
    }

    pub fn link_target(&self, path: &str) -> Result<String> {
        let target = self.dir.read_link_contents(path).map_err(Error::io(path))?;
        target.into_os_string().into_string().map_err(|_| not_unicode(path))
    }

    /// Opens a regular file. Anything else is refused without waiting.
    pub fn open_file(&self, path: &str) -> Result<File> {
        self.open_sized(path).map(|(file, _)| file)
    }

    /// The same, with the file's size.
    pub(crate) fn open_sized(&self, path: &str) -> Result<(File, u64)> {
        let mut options = OpenOptions::new();
        options.read(true);
        #[cfg(unix)]
        {
            use cap_std::fs::OpenOptionsExt;
            options.custom_flags((rustix::fs::OFlags::NONBLOCK | rustix::fs::OFlags::NOCTTY).bits() as i32);
        }
        let opened = self.dir.open_with(path::shown(path), &options).map(cap_std::fs::File::into_std);
        match opened.and_then(|file| Ok((file.metadata()?, file))) {
            Ok((meta, file)) if meta.is_file() => Ok((file, meta.len())),
            _ if self.absolute(path).is_dir() => {
                Err(Error::Refused(format!("`{}` is a folder. Name a file, or use list_dir.", path::shown(path))))
            }
            Ok(_) => Err(Error::Refused(format!("`{path}` is not a regular file, so file tools leave it alone."))),
            Err(error) => Err(Error::io(path)(error)),
        }
    }

    /// A file's bytes, if there are at most `most`.
    pub fn bytes(&self, path: &str, most: u64) -> Result<Vec<u8>> {
        let (file, size) = self.open_sized(path)?;
        loaded(path, file, size, most)
    }

    /// All the names in a folder, in order.
    pub fn names(&self, folder: &str) -> Result<Vec<String>> {
        let entries = self.dir.read_dir(path::shown(folder)).map_err(Error::io(folder))?;
        let name = |entry: io::Result<cap_std::fs::DirEntry>| {
            let name = entry.map_err(Error::io(folder))?.file_name();
            name.into_string().map_err(|name| not_unicode(&path::join(folder, &name.to_string_lossy())))
        };
        let mut names = entries.map(name).collect::<Result<Vec<_>>>()?;
        names.sort_unstable();
        Ok(names)
    }
}

pub(crate) fn loaded(path: &str, file: File, size: u64, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if size <= most {
        bytes.reserve_exact(size as usize + 1);
        file.take(most + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    }
    if size.max(bytes.len() as u64) > most {
        let (size, most) = (path::size(size), path::size(most));
        return Err(Error::Refused(format!("`{path}` has {size}, and the limit is {most}. Use a command for it.")));
    }
    Ok(bytes)
}

fn not_unicode(path: &str) -> Error {
    Error::Refused(format!("The name `{path}` is not Unicode, so file tools cannot handle it. Use a command."))
}
