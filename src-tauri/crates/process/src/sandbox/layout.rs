//! What a sandbox lets a command see and change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// What a command finds at a path and beneath it, down to the next grant.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grant {
    Read,
    Write,
    /// An empty folder of the command's own, which ends with it.
    Scratch,
    /// A file that cannot be opened.
    HiddenFile,
    /// A folder that is empty and read-only.
    HiddenFolder,
    /// A read-only file with this text in place of its own.
    Text(String),
    /// A link to this path.
    Link(PathBuf),
}

/// The file system as a command sees it. What has no grant at or above it is not there. Paths are free of links.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The project.
    pub root: PathBuf,
    pub grants: BTreeMap<PathBuf, Grant>,
    /// The paths of `grants` that need not exist. They are kept from being made.
    pub reserved: Vec<PathBuf>,
    /// The folders that the [sweep](super::Sandbox::sweep) leaves alone, beside those that cannot be written to.
    pub unswept: BTreeSet<PathBuf>,
    /// The writable folders that hold sources, from which the sweep starts.
    pub sources: BTreeSet<PathBuf>,
}

impl Layout {
    /// The project alone.
    pub fn new(root: &Path, grant: Grant) -> Self {
        let grants = BTreeMap::from([(root.to_owned(), grant)]);
        Self { root: root.to_owned(), grants, reserved: Vec::new(), unswept: BTreeSet::new(), sources: BTreeSet::new() }
    }

    /// The nearest grant at or above `path`, with its own path.
    pub fn nearest<'a>(&self, path: &'a Path) -> Option<(&'a Path, &Grant)> {
        path.ancestors().find_map(|above| Some((above, self.grants.get(above)?)))
    }

    /// Whether a command finds the real thing at `path`.
    pub fn shows(&self, path: &Path) -> bool {
        matches!(self.nearest(path), Some((_, Grant::Read | Grant::Write)))
    }

    /// Whether a command can change the real thing at `path`.
    pub fn is_writable(&self, path: &Path) -> bool {
        matches!(self.nearest(path), Some((_, Grant::Write)))
    }

    /// Lets a command read or write what `path` leads to, by that name too. Gives the real path, if that is outside the
    /// project. A link that a command could have made is not followed.
    pub fn expose(&mut self, path: &Path, grant: Grant) -> Option<PathBuf> {
        let real = self.add_links(path)?;
        if real.starts_with(&self.root) {
            return None;
        }
        let is_granted = if grant == Grant::Write { self.is_writable(&real) } else { self.shows(&real) };
        if !is_granted {
            self.grants.insert(real.clone(), grant);
        }
        Some(real)
    }

    /// Adds the links on the way to `path`, and gives where they lead.
    pub(super) fn add_links(&mut self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok()?;
        for link in path.ancestors().filter(|above| real != path && above.is_symlink()) {
            let at = link.parent()?.canonicalize().ok()?.join(link.file_name()?);
            if at.starts_with(&self.root) || self.is_writable(&at) {
                return None;
            }
            self.grants.insert(at, Grant::Link(link.canonicalize().ok()?));
        }
        Some(real)
    }

    /// Hides the real `path` with all that is beneath it, except the project.
    pub fn hide(&mut self, path: &Path) {
        if path == self.root {
            return;
        }
        let root = &self.root;
        self.grants.retain(|other, _| !other.starts_with(path) || root.starts_with(path) && other.starts_with(root));
        if let Some(meta) = path.symlink_metadata().ok().filter(|meta| self.shows(path) && !meta.is_symlink()) {
            self.grants.insert(path.to_owned(), if meta.is_dir() { Grant::HiddenFolder } else { Grant::HiddenFile });
        }
    }

    /// Drops the grants that add nothing, as each costs a mount.
    ///
    /// What is granted deep inside a scratch folder gets a read-only folder around it. Otherwise a write beside a
    /// project in `/tmp` would seem to succeed.
    pub(super) fn tidy(&mut self) {
        for (path, grant) in std::mem::take(&mut self.grants) {
            match (self.nearest(&path), &grant) {
                (Some((_, Grant::Read)), Grant::Read) | (Some((_, Grant::Write)), Grant::Write) => continue,
                (Some((_, Grant::Read | Grant::Write)), Grant::Link(_)) => continue,
                (Some((scratch, Grant::Scratch)), _) if scratch == Path::new("/tmp") => {
                    let around = path.ancestors().skip(1).find(|above| above.parent() == Some(scratch));
                    self.grants.extend(around.map(|around| (around.to_owned(), Grant::HiddenFolder)));
                }
                _ => {}
            }
            self.grants.insert(path, grant);
        }
    }

    /// The project's folders that must not be moved, because something protected would go along and lose its rule.
    pub(super) fn pinned(&self) -> BTreeSet<&Path> {
        let protected = self.grants.iter().filter(|(_, grant)| **grant != Grant::Write);
        let above = protected.flat_map(|(path, _)| path.ancestors().skip(1));
        let is_movable = |folder: &&Path| self.is_writable(folder) && !self.grants.contains_key(*folder);
        above.filter(|folder| folder.starts_with(&self.root)).filter(is_movable).collect()
    }
}
