//! A change as data: for each path, what is there and what is to be there.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Kind;

/// BLAKE3, in hex.
pub type Hash = String;

/// The hash by which contents are known.
pub fn hash_of(bytes: &[u8]) -> Hash {
    blake3::hash(bytes).to_hex().to_string()
}

/// The hash and the length of all that `reader` gives.
pub fn hash_reader(reader: impl Read) -> io::Result<(Hash, u64)> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(reader)?;
    Ok((hasher.finalize().to_hex().to_string(), hasher.count()))
}

/// What stands at a path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Node {
    File { hash: Hash, size: u64, mode: u32 },
    Folder { mode: u32 },
    Link { target: String },
}

impl Node {
    /// Whether it is a file, a folder or a link.
    pub fn kind(&self) -> Kind {
        match self {
            Self::File { .. } => Kind::File,
            Self::Folder { .. } => Kind::Folder,
            Self::Link { .. } => Kind::Link,
        }
    }

    /// The hash of a file's contents.
    pub fn hash(&self) -> Option<&str> {
        if let Self::File { hash, .. } = self { Some(hash) } else { None }
    }

    /// The size of a file.
    pub fn size(&self) -> Option<u64> {
        if let Self::File { size, .. } = self { Some(*size) } else { None }
    }

    /// The permission bits of a file or a folder.
    pub fn mode(&self) -> Option<u32> {
        if let Self::File { mode, .. } | Self::Folder { mode } = self { Some(*mode) } else { None }
    }

    /// The node with other permission bits. A link has none.
    pub fn with_mode(mut self, new: u32) -> Self {
        if let Self::File { mode, .. } | Self::Folder { mode } = &mut self {
            *mode = new;
        }
        self
    }

    /// Whether both are absent or hold the same. Modes are left out, since some file systems make them up.
    pub fn alike(a: Option<&Self>, b: Option<&Self>) -> bool {
        match (a, b) {
            (Some(Self::File { hash: a, .. }), Some(Self::File { hash: b, .. })) => a == b,
            (Some(Self::Folder { .. }), Some(Self::Folder { .. })) => true,
            _ => a == b,
        }
    }

    /// The mode that the system gives a new file or folder.
    pub fn usual_mode(kind: Kind) -> u32 {
        #[cfg(unix)]
        static MASK: std::sync::LazyLock<u32> = std::sync::LazyLock::new(|| {
            let mask = rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
            rustix::process::umask(mask);
            mask.bits() as _
        });
        #[cfg(not(unix))]
        static MASK: &u32 = &0o022;
        (if kind == Kind::Folder { 0o777 } else { 0o666 }) & !*MASK
    }
}

/// What happens to one path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub path: String,
    pub before: Option<Node>,
    pub after: Option<Node>,
    /// The path of the thing that is moved here. That path has an entry too, and may be filled again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// Another hard link to the file that appears or goes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub twin: Option<String>,
    /// What was here goes to the trash, so what is here afterwards is another thing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub trashed: bool,
}

/// Where the bytes of a new version are.
#[derive(Debug, Clone)]
pub enum Content {
    Bytes(Arc<[u8]>),
    /// In this file of the project, before the change.
    Project(String),
    /// In a file of CodeDrop's own.
    Stored(PathBuf),
}

/// A planned change: its entries, and the new contents that they name. The `history` crate writes it.
#[derive(Debug, Clone, Default)]
pub struct ChangeSet {
    /// In the order of their paths, so a folder comes before what is in it.
    pub entries: Vec<Entry>,
    pub contents: HashMap<Hash, Content>,
    /// Sets of paths that only make sense changed together.
    pub bonds: Vec<Vec<String>>,
}

impl ChangeSet {
    /// What happens to `path`, if anything does.
    pub fn entry(&self, path: &str) -> Option<&Entry> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok().map(|at| &self.entries[at])
    }

    /// Keeps `bytes`, and gives the file that holds them.
    pub fn file(&mut self, bytes: Vec<u8>, mode: u32) -> Node {
        let hash = hash_of(&bytes);
        let size = bytes.len() as u64;
        self.contents.insert(hash.clone(), Content::Bytes(bytes.into()));
        Node::File { hash, size, mode }
    }
}
