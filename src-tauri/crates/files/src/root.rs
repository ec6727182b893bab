//! The handle on a project's folder. Its methods take resolved paths.

#[cfg(windows)]
use std::fs::DirEntry;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

#[cfg(not(windows))]
use cap_std::fs::DirEntry;
use cap_std::fs::{Dir, OpenOptions};
use encoding_rs::Encoding;

use crate::{Error, Kind, Node, Result, Stat, canonical, hash_reader, path, with_retries};

/// A project's folder, held open so that no path can lead out of it.
///
/// Text from a model goes through [`Root::resolve`] first. The other methods trust their paths to be relative, spelt as
/// the folders spell them, and free of links.
#[derive(Debug)]
pub struct Root {
    dir: Dir,
    path: PathBuf,
    /// The system's own spelling of `path`, which on Windows starts with `\\?\` and names a mapped drive's share.
    pub(crate) real: PathBuf,
    /// The `encoding` setting.
    pub(crate) encoding: Option<&'static Encoding>,
    /// CodeDrop's own data, when it lies inside the project.
    pub(crate) excluded: Option<String>,
    ignores_case: OnceLock<bool>,
    keeps_births: OnceLock<bool>,
}

impl Root {
    /// Opens `folder`, following the links on the way to it.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let path = canonical(folder)?;
        Ok(Self {
            dir: Dir::open_ambient_dir(&path, cap_std::ambient_authority())?,
            real: if cfg!(windows) { std::fs::canonicalize(&path)? } else { path.clone() },
            path,
            encoding: None,
            excluded: None,
            ignores_case: OnceLock::new(),
            keeps_births: OnceLock::new(),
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

    /// Whether the volume takes names that differ in letter case for one.
    pub(crate) fn ignores_case(&self) -> bool {
        *self.ignores_case.get_or_init(|| crate::spelling::volume_ignores_case(&self.path))
    }

    /// Whether the volume's times of birth are real.
    pub(crate) fn keeps_births(&self) -> bool {
        *self.keeps_births.get_or_init(|| crate::keeps_births(&self.path))
    }

    /// The canonical path of the folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The directory handle, beneath which `history` writes.
    pub fn dir(&self) -> &Dir {
        &self.dir
    }

    /// `path` as the system knows it.
    pub fn absolute(&self, path: &str) -> PathBuf {
        let mut absolute = self.path.clone();
        if cfg!(windows) || path.is_empty() || path.starts_with('/') || path.ends_with('/') {
            absolute.extend(path.split('/').filter(|part| !part.is_empty()));
        } else {
            absolute.push(path);
        }
        absolute
    }

    /// The project-relative path of something that exists.
    pub fn relative(&self, absolute: &Path) -> Option<String> {
        let real = std::fs::canonicalize(absolute).ok()?;
        let parts = real.strip_prefix(&self.real).ok()?.iter().map(|part| part.to_str());
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    }

    /// What the file system says of `path`, or `None` if nothing is there.
    pub fn stat(&self, path: &str) -> Result<Option<Stat>> {
        match Stat::at(&self.absolute(path)) {
            Ok(stat) => Ok(Some(stat)),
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

    /// Where the link at `path` points, as it is written in the link.
    pub fn link_target(&self, path: &str) -> Result<String> {
        let target =
            if cfg!(windows) { std::fs::read_link(self.absolute(path)) } else { self.dir.read_link_contents(path) };
        let target = target.map_err(Error::io(path))?;
        target.into_os_string().into_string().map_err(|_| not_unicode(path))
    }

    /// Opens a regular file. Anything else is refused without waiting.
    pub fn open_file(&self, path: &str) -> Result<File> {
        self.open_sized(path).map(|(file, _)| file)
    }

    /// Opens a regular file, and gives its size too.
    pub(crate) fn open_sized(&self, path: &str) -> Result<(File, u64)> {
        with_retries(Error::is_held, || self.open_at_once(path))
    }

    /// Opens a regular file and gives its size, without waiting for a program that holds it.
    pub(crate) fn open_at_once(&self, path: &str) -> Result<(File, u64)> {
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

    /// A file's bytes, if there are at most `limit`.
    pub fn bytes(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        let (file, size) = self.open_sized(path)?;
        loaded(path, file, size, limit)
    }

    /// All the names in a folder, in order.
    pub fn names(&self, folder: &str) -> Result<Vec<String>> {
        let entries = self.read_folder(folder)?;
        let name = |entry: io::Result<DirEntry>| {
            let name = entry.map_err(Error::io(folder))?.file_name();
            name.into_string().map_err(|name| not_unicode(&path::join(folder, &name.to_string_lossy())))
        };
        let mut names = entries.map(name).collect::<Result<Vec<_>>>()?;
        names.sort_unstable();
        Ok(names)
    }

    pub(crate) fn read_folder(&self, folder: &str) -> Result<impl Iterator<Item = io::Result<DirEntry>>> {
        // On Windows `cap-std` lists a folder by a path, which it gets wrong on a share.
        #[cfg(windows)]
        let entries = std::fs::read_dir(self.absolute(folder));
        #[cfg(not(windows))]
        let entries = self.dir.read_dir(path::shown(folder));
        entries.map_err(Error::io(folder))
    }
}

pub(crate) fn loaded(path: &str, file: File, size: u64, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve_exact(size as usize + 1);
        file.take(limit + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    }
    if size.max(bytes.len() as u64) > limit {
        let size = path::size(size);
        let limit = path::size(limit);
        return Err(Error::Refused(format!("`{path}` has {size}, and the limit is {limit}. Use a command for it.")));
    }
    Ok(bytes)
}

fn not_unicode(path: &str) -> Error {
    Error::Refused(format!("The name `{path}` is not Unicode, so file tools cannot handle it. Use a command."))
}
