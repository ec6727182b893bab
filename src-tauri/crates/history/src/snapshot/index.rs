//! A project's files as they were last seen, and the file that keeps that.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use codedrop_files::{Entry, IgnoreFiles, Kind, Node, Root, Stat, Surveyed, hash_of, path};
use serde::{Deserialize, Serialize};

use crate::part::unread_file;

/// The length of a hash, with which the file begins.
const CHECKSUM_BYTES: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Index {
    pub(super) paths: HashMap<String, Seen>,
    pub(super) ignore_files: IgnoreFiles,
    /// The state of the pack when its offsets were last known to be right.
    pub(super) pack: Stat,
}

/// One path as a scan saw it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Seen {
    /// `None` for what is not covered: an ignored folder, or a file that is large or cannot be read.
    pub node: Option<Node>,
    pub stat: Stat,
    /// When it was made, if the volume keeps that.
    pub born: Option<i64>,
    /// Where the pack has its contents. Those of a covered file that is not there are in the backups.
    pub packed_at: Option<u64>,
    /// Whether it was written so long before the scan that a later write must change `stat`.
    pub settled: bool,
}

/// The paths at which a scan differs from the index, with what is there now.
pub(super) type Delta = BTreeMap<String, Option<Seen>>;

impl Seen {
    /// A thing that is not covered, unless it is given a node.
    pub fn of(found: &Surveyed) -> Self {
        Self { stat: found.stat, born: found.born, ..Self::default() }
    }

    /// The thing at `path`, which CodeDrop has just left as `after`, and which the index knew as `earlier`.
    fn written(root: &Root, path: &str, after: &Node, earlier: Option<&Self>) -> Self {
        let mut seen = Surveyed::at(root, path).map(|found| Self::of(&found)).unwrap_or_default();
        let earlier = earlier.filter(|earlier| earlier.stat.kind == Some(after.kind()));
        let is_unread = after.hash() == Some("");
        let node = match earlier {
            Some(Self { node: None, .. }) => None,
            _ if is_unread => earlier.and_then(|earlier| earlier.node.clone()),
            _ => Some(after.clone()),
        };
        // Some volumes make modes up.
        let mode = seen.stat.kind.map_or(after.mode().unwrap_or_default(), |_| seen.stat.mode);
        seen.node = node.map(|node| node.with_mode(mode));
        seen.packed_at = earlier.filter(|earlier| earlier.hash() == seen.hash()).and_then(|earlier| earlier.packed_at);
        seen
    }

    pub fn hash(&self) -> Option<&str> {
        self.node.as_ref()?.hash()
    }

    /// Whether both are one file or folder. Inodes are used again, and only the time of birth tells those apart.
    pub fn is_same_thing(&self, other: &Self) -> bool {
        self.stat.kind == other.stat.kind
            && self.stat.identity == other.stat.identity
            && self.born.zip(other.born).is_none_or(|(a, b)| a == b)
    }

    /// Whether `later`, at another path, is this very thing.
    pub fn has_moved_to(&self, later: &Self) -> bool {
        let is_unwritten = (self.stat.size, self.stat.times.0) == (later.stat.size, later.stat.times.0);
        let is_certain = self.born.and(later.born).is_some() || self.stat.kind == Some(Kind::Folder) || is_unwritten;
        self.stat.identity.is_some() && self.is_same_thing(later) && is_certain
    }

    /// What can be said of it without its contents.
    pub fn outline(&self) -> Option<Node> {
        match self.stat.kind? {
            Kind::File => Some(unread_file(&self.stat)),
            Kind::Folder => Some(Node::Folder { mode: self.stat.mode }),
            Kind::Link => self.node.clone(),
        }
    }
}

/// Finds things in an index by other keys than their paths. Each table is made when it is first needed.
pub(super) struct Lookup<'a> {
    pub index: &'a Index,
    by_identity: OnceLock<HashMap<(u64, u64), &'a Seen>>,
    by_hash: OnceLock<HashMap<&'a str, u64>>,
}

impl<'a> Lookup<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self { index, by_identity: OnceLock::new(), by_hash: OnceLock::new() }
    }

    /// What the index knows of the thing that is at `path` now, wherever that was.
    pub fn thing(&self, path: &str, now: &Seen) -> Option<&'a Seen> {
        let table = || self.index.paths.values().filter_map(|seen| Some((seen.stat.identity?, seen))).collect();
        let elsewhere = || self.by_identity.get_or_init(table).get(&now.stat.identity?).copied();
        let here = self.index.paths.get(path).filter(|seen| seen.is_same_thing(now));
        here.or_else(|| elsewhere().filter(|seen| seen.has_moved_to(now)))
    }

    /// Where the pack has these contents, which were probably those of `path`.
    pub fn packed_at(&self, path: &str, hash: &str) -> Option<u64> {
        let table = || self.index.paths.values().filter_map(|seen| seen.hash().zip(seen.packed_at)).collect();
        let here = self.index.paths.get(path).filter(|seen| seen.hash() == Some(hash));
        here.and_then(|seen| seen.packed_at).or_else(|| self.by_hash.get_or_init(table).get(hash).copied())
    }
}

impl Index {
    /// `None` for a file that is missing, damaged or of another format.
    pub(super) fn load(path: &Path) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let (checksum, body) = bytes.split_at_checked(CHECKSUM_BYTES)?;
        (checksum == hash_of(body).as_bytes()).then(|| postcard::from_bytes(body).ok())?
    }

    pub(super) fn save(&self, path: &Path) -> io::Result<()> {
        let body = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let mut file = fs::File::create(path)?;
        file.write_all(hash_of(&body).as_bytes())?;
        file.write_all(&body)
    }

    /// The bytes of the files that are covered.
    pub(super) fn covered_bytes(&self) -> u64 {
        self.paths.values().filter_map(|seen| seen.node.as_ref()?.size()).sum()
    }

    pub(super) fn apply(&mut self, delta: Delta) {
        for (path, seen) in delta {
            match seen {
                Some(seen) => self.paths.insert(path, seen),
                None => self.paths.remove(&path),
            };
        }
    }

    /// Takes in what CodeDrop has just written, so that no command is thought to have done it.
    ///
    /// The contents are those of the entries and not the disk's, where a command may already have written again.
    /// `were_linked` gives the same for the files that had hard links, whose other names have no entries.
    pub(super) fn follow(&mut self, root: &Root, entries: &[Entry], were_linked: &HashMap<(u64, u64), &Node>) {
        // An entry may speak of one side only: a new thing can take the path of one that went along with its folder.
        let paths_with = |has_side: fn(&&Entry) -> bool| -> HashSet<&str> {
            entries.iter().filter(has_side).map(|entry| entry.path.as_str()).collect()
        };
        let listed = paths_with(|entry| entry.before.is_some());
        let filled = paths_with(|entry| entry.after.is_some());
        let moves: HashMap<&str, &str> =
            entries.iter().filter_map(|entry| Some((entry.from.as_deref()?, entry.path.as_str()))).collect();
        // A thing goes along with the nearest folder above it that has an entry.
        let carried_to = |path: &str| {
            let folder = path::ancestors(path).rev().find(|folder| listed.contains(folder))?;
            Some(format!("{}{}", moves.get(folder)?, &path[folder.len()..]))
        };
        let is_lifted = |path: &str| listed.contains(path) || !moves.is_empty() && carried_to(path).is_some();
        let lifted: BTreeMap<String, Seen> = self.paths.extract_if(|path, _| is_lifted(path)).collect();
        let mut arriving: BTreeMap<String, Seen> = BTreeMap::new();
        for (path, seen) in lifted.iter().filter(|(path, _)| !listed.contains(path.as_str())) {
            arriving.extend(carried_to(path).map(|to| (to, seen.clone())));
        }
        let mut linked = HashMap::new();
        for entry in entries {
            let Some(after) = &entry.after else { continue };
            let origin = entry.from.as_deref().unwrap_or(&entry.path);
            let earlier = lifted.get(origin).filter(|_| listed.contains(origin));
            let seen = Seen::written(root, &entry.path, after, earlier);
            linked.extend(seen.stat.shared_identity().map(|identity| (identity, seen.clone())));
            arriving.insert(entry.path.clone(), seen);
        }
        for (path, seen) in arriving {
            let folder = path::parent(&path);
            if folder.is_empty() || self.paths.get(folder).is_some_and(|folder| folder.node.is_some()) {
                self.paths.insert(path, seen);
            }
        }
        // The other names of a file have changed with it, or lost a link, and must be looked at again.
        for (path, seen) in &mut self.paths {
            let Some(identity) = seen.stat.identity else { continue };
            if let Some(twin) = linked.get(&identity) {
                seen.clone_from(twin);
            } else if let Some(after) = were_linked.get(&identity).filter(|_| !filled.contains(path.as_str())) {
                *seen = Seen::written(root, path, after, Some(seen));
            }
        }
    }
}
