//! What tells a project's folder from every other, whatever it is called.
//!
//! A path cannot: a folder is renamed, and another repository is put in its place. Nothing is written into the project
//! either, since a marker could be copied or shipped. So a folder is known by two things that it has anyway:
//!
//! - The **stamps** of the folder and of its `.git`: the number that the volume gives each, and its time of birth. A
//!   rename keeps both, and neither will do alone: a number is given out again after a deletion, and folders that are
//!   made together have one time. No download can forge a stamp, and only equal stamps carry trust.
//! - The **first entry of git's reflog**, which says when and by whom this very clone was made. It survives a restore
//!   from a backup and a move to another volume, where stamps do not.

use std::fs::Metadata;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::time::UNIX_EPOCH;

use codedrop_files::{has_repository, hash_of, is_placeholder, keeps_births};
use file_id::FileId;
use serde::{Deserialize, Serialize};

const MAX_REFLOG_LINE_BYTES: u64 = 4096;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Stamp {
    /// The inode, or Windows' file id.
    number: String,
    /// In nanoseconds since 1970. `None` on a volume that does not keep it.
    born: Option<u64>,
}

impl Stamp {
    fn of(path: &Path, meta: &Metadata) -> Option<Self> {
        let number = match file_id::get_file_id(path).ok()? {
            FileId::Inode { inode_number, .. } => inode_number.to_string(),
            FileId::LowRes { file_index, .. } => file_index.to_string(),
            FileId::HighRes { file_id, .. } => file_id.to_string(),
        };
        let born = meta.created().ok().filter(|_| keeps_births(path));
        let age = born.and_then(|born| born.duration_since(UNIX_EPOCH).ok());
        Some(Self { number, born: age.and_then(|age| age.as_nanos().try_into().ok()).filter(|born| *born > 0) })
    }

    /// Whether it may be `other` under a new number. Volumes that keep no time of birth, or only a rough one as FAT
    /// does, often make their numbers up at each mount.
    fn may_be_renumbered(&self, other: &Self) -> bool {
        self.born == other.born && self.born.is_none_or(|born| born.is_multiple_of(1_000_000))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Checkout {
    /// The hash of the reflog's first entry, and of the project's path in the repository.
    mark: String,
    /// It began with `git clone`, and not with `git init`.
    is_clone: bool,
}

impl Checkout {
    fn of(root: &Path) -> Option<Self> {
        let top = root.ancestors().find(|folder| has_repository(folder))?;
        // Opening a FIFO would hang.
        let reflog = Some(top.join(".git/logs/HEAD")).filter(|path| path.is_file())?;
        let mut entry = Vec::new();
        BufReader::new(std::fs::File::open(reflog).ok()?.take(MAX_REFLOG_LINE_BYTES))
            .read_until(b'\n', &mut entry)
            .ok()?;
        let within = root.strip_prefix(top).ok()?.as_os_str().as_encoded_bytes();
        let is_clone = String::from_utf8_lossy(&entry).contains("\tclone:");
        (!entry.is_empty()).then(|| Self { mark: hash_of(&[&entry, within].concat()), is_clone })
    }
}

/// A folder as it was last seen. It is stored, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FolderIdentity {
    folder: Stamp,
    git: Option<Stamp>,
    checkout: Option<Checkout>,
}

/// How a folder stands to one that was seen before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinship {
    /// It is that folder, with that repository in it.
    Same,
    /// It is that checkout, restored or moved to another volume.
    Copy,
    /// It is that folder with a repository begun anew, or may be it on a volume that cannot tell. It continues the
    /// project unless its files say otherwise.
    Probable,
    /// It stands at that path. It continues the project only if its files say so.
    Possible,
    Other,
}

impl FolderIdentity {
    /// `None` if there is no folder at `root`.
    pub fn of(root: &Path) -> Option<Self> {
        let folder = Stamp::of(root, &root.metadata().ok().filter(Metadata::is_dir)?)?;
        let git = root.join(".git");
        let git = git.metadata().ok().filter(|meta| !is_placeholder(meta)).and_then(|meta| Stamp::of(&git, &meta));
        Some(Self { folder, git, checkout: Checkout::of(root) })
    }

    /// How the folder that is `found` now stands to this one.
    pub fn kinship(&self, found: &Self, at_same_path: bool) -> Kinship {
        let is_same_folder = self.folder == found.folder && (at_same_path || self.folder.born.is_some());
        let is_same_checkout = self.checkout.as_ref().zip(found.checkout.as_ref()).map(|(was, is)| was == is);
        // Without a time of birth, equal stamps may be those of a folder that was given a number used before.
        let is_doubtful = self.folder.born.is_none() && is_same_checkout == Some(false);
        let is_clone = found.checkout.as_ref().is_some_and(|checkout| checkout.is_clone);
        let has_same_git = match (&self.git, &found.git) {
            (_, None) => true,
            (None, Some(_)) => !is_clone,
            (Some(was), Some(is)) => was == is,
        };
        match is_same_checkout {
            _ if is_same_folder && has_same_git && !is_doubtful => Kinship::Same,
            Some(true) => Kinship::Copy,
            Some(false) if is_clone || !is_same_folder => Kinship::Other,
            _ if is_same_folder && !is_clone && !is_doubtful => Kinship::Probable,
            _ if at_same_path && !is_same_folder && self.folder.may_be_renumbered(&found.folder) => Kinship::Probable,
            _ if at_same_path => Kinship::Possible,
            _ => Kinship::Other,
        }
    }

    /// This identity, remembering the repository of `earlier` while the folder has none, as in the middle of a swap.
    #[must_use]
    pub fn after(self, earlier: &Self) -> Self {
        if self.git.is_some() || earlier.git.is_none() {
            return self;
        }
        Self { git: earlier.git.clone(), checkout: earlier.checkout.clone(), ..self }
    }
}
