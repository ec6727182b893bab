//! A project's files at one moment. A file whose size, times and inode are unchanged is not read again.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError};

use codedrop_files::{Entry, Found, IgnoreFiles, Kind, Node, Stat, Walker, hash_of};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::blobs::Blobs;
use crate::{Error, Locked, Result, now};

const MOST_FILE_BYTES: u64 = 5 << 20;
/// A file written this recently could be written again within the same tick of the file system's clock.
const SETTLING_MILLIS: i64 = 2000;

/// Is told how many files are recorded, and of how many.
pub(super) type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Index {
    paths: HashMap<String, Seen>,
    ignore_files: IgnoreFiles,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Seen {
    /// `None` for what is not covered: an ignored folder, or a file that is large or cannot be read.
    node: Option<Node>,
    stat: Stat,
    settled: bool,
}

impl Seen {
    fn hash(&self) -> Option<&str> {
        self.node.as_ref()?.hash()
    }
}

/// The index that this process last saw, and the state of its file then.
pub(crate) struct Cached(Arc<Index>, Stat);

impl Index {
    pub fn load(path: &Path) -> Option<Self> {
        postcard::from_bytes(&fs::read(path).ok()?).ok()
    }

    /// The contents that this index has and `other` lacks.
    fn hashes_beyond<'a>(&'a self, other: &Self) -> HashSet<&'a str> {
        let moved = |(path, seen): (&String, &'a Seen)| {
            seen.hash().filter(|hash| other.paths.get(path).and_then(Seen::hash) != Some(hash))
        };
        let mut hashes: HashSet<_> = self.paths.par_iter().filter_map(moved).collect();
        for hash in other.paths.values().filter_map(Seen::hash) {
            if hashes.is_empty() {
                break;
            }
            hashes.remove(hash);
        }
        hashes
    }

    /// The covered paths that differ in `later`, in order.
    pub fn differences(&self, later: &Self) -> Vec<Entry> {
        if std::ptr::eq(self, later) {
            return Vec::new();
        }
        let linked = self.paths.iter().filter(|(_, seen)| seen.stat.links > 1 && seen.stat.kind == Some(Kind::File));
        let mut names: HashMap<_, Vec<&String>> = HashMap::new();
        linked.for_each(|(path, seen)| names.entry(seen.stat.identity).or_default().push(path));
        let entry = |path: &String| {
            let (before, after) = (self.paths.get(path), later.paths.get(path));
            let [old, new] = [before, after].map(|seen| seen.map(|seen| seen.node.as_ref()));
            if old == new || old == Some(None) || new == Some(None) {
                return None;
            }
            let twins = before.and_then(|seen| names.get(&seen.stat.identity)).into_iter().flatten();
            let twin = twins.filter(|name| **name != path).min().map(|name| (*name).clone());
            Some(Entry {
                path: path.clone(),
                before: old.flatten().cloned(),
                after: new.flatten().cloned(),
                twin,
                ..Entry::default()
            })
        };
        let new = later.paths.par_iter().filter(|(path, _)| !self.paths.contains_key(*path));
        let mut entries: Vec<_> = self.paths.par_iter().chain(new).filter_map(|(path, _)| entry(path)).collect();
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries
    }
}

pub(super) fn covered_bytes(found: &[Found]) -> u64 {
    found
        .iter()
        .filter(|found| found.kind == Kind::File)
        .filter_map(|found| found.stat)
        .map(|stat| stat.size)
        .filter(|size| *size <= MOST_FILE_BYTES)
        .sum()
}

impl Locked<'_> {
    pub(super) fn index_path(&self) -> PathBuf {
        self.area("snapshots").join("index")
    }

    pub(super) fn snapshot_contents(&self) -> Blobs {
        Blobs::at(self.area("snapshots").join("contents"))
    }

    /// Records the project. After a command, `before` supplies the ignore rules and says what is covered.
    pub(super) fn take_snapshot(
        &self,
        before: Option<&Index>,
        limit: u64,
        progress: Progress<'_>,
    ) -> Result<Option<Arc<Index>>> {
        let settled_before = (now() - SETTLING_MILLIS) * 1_000_000;
        let was_ignored = |path: &str| before?.paths.get(path).map(|seen| seen.node.is_none());
        let mut walker = Walker::new(self.root).with_stats();
        if let Some(before) = before {
            walker = walker.frozen(&before.ignore_files, &was_ignored);
        }
        let found = walker.walk("");
        if covered_bytes(&found) > limit {
            return Ok(None);
        }
        let (last, contents) = (self.last_index(), self.snapshot_contents());
        fs::create_dir_all(&contents.folder).map_err(Error::data(&contents.folder))?;
        let is_known = |found: &Found| {
            let known = |seen: &Seen| seen.settled && Some(seen.stat) == found.stat && seen.node.is_some();
            found.kind == Kind::File && last.paths.get(&found.path).is_some_and(known)
        };
        let (known, others): (Vec<&Found>, Vec<&Found>) = found.par_iter().partition(|found| is_known(found));
        let (total, done) = (others.iter().filter(|found| found.kind == Kind::File).count(), AtomicUsize::new(0));
        let look = |found: &Found, stat: Stat| -> Result<Option<Node>> {
            Ok(match found.kind {
                Kind::Folder => (!found.ignored).then_some(Node::Folder { mode: stat.mode }),
                Kind::Link => self.root.link_target(&found.path).ok().map(|target| Node::Link { target }),
                Kind::File => {
                    progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
                    // A covered file that the command made large is still part of the change.
                    let covered = stat.size <= MOST_FILE_BYTES || was_ignored(&found.path) == Some(false);
                    let file = covered.then(|| self.root.open_file(&found.path).ok()).flatten();
                    file.map(|file| keep(&contents, file, stat)).transpose().map_err(Error::data(&contents.folder))?
                }
            })
        };
        let seen = |found: &&Found| {
            let stat = found.stat?;
            let settled = found.kind == Kind::File && stat.times.1 < settled_before;
            Some(look(found, stat).map(|node| (found.path.clone(), Seen { node, stat, settled })))
        };
        let (looked_at, ignore_files): (Vec<_>, _) =
            (others.par_iter().filter_map(seen).collect::<Result<_>>()?, walker.ignore_files());
        let is_same = known.len() + looked_at.len() == last.paths.len()
            && ignore_files == last.ignore_files
            && looked_at.iter().all(|(path, seen)| last.paths.get(path) == Some(seen));
        if is_same && self.index_path().exists() {
            return Ok(Some(last));
        }
        let kept = known.par_iter().filter_map(|found| last.paths.get_key_value(&found.path));
        let paths = kept.map(|(path, seen)| (path.clone(), seen.clone())).chain(looked_at).collect();
        let index = Index { paths, ignore_files };
        let fresh = Vec::from_iter(index.hashes_beyond(&last));
        contents.sync(&fresh).map_err(Error::data(&contents.folder))?;
        let index = self.save_index(index)?;
        if before.is_none() {
            self.forget_contents(&last, &index);
        }
        Ok(Some(index))
    }

    fn last_index(&self) -> Arc<Index> {
        let stat = fs::metadata(self.index_path()).ok().map(|meta| Stat::of(&meta));
        let same = |held: &Stat| {
            stat.is_some_and(|stat| {
                (stat.identity, stat.size, stat.times.0) == (held.identity, held.size, held.times.0)
            })
        };
        let cache = self.store.snapshots.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = cache.get(&self.id).filter(|Cached(_, held)| same(held)).map(|Cached(index, _)| index.clone());
        cached.unwrap_or_else(|| Index::load(&self.index_path()).unwrap_or_default().into())
    }

    fn save_index(&self, index: Index) -> Result<Arc<Index>> {
        let (path, index) = (self.index_path(), Arc::new(index));
        let partial = path.with_extension("partial");
        let written =
            postcard::to_stdvec(&*index).map_err(std::io::Error::other).and_then(|bytes| fs::write(&partial, bytes));
        let meta = written
            .and_then(|()| fs::rename(&partial, &path))
            .and_then(|()| fs::metadata(&path))
            .map_err(Error::data(&path))?;
        // One project's index is enough to keep in memory.
        *self.store.snapshots.lock().unwrap_or_else(PoisonError::into_inner) =
            HashMap::from([(self.id.clone(), Cached(index.clone(), Stat::of(&meta)))]);
        Ok(index)
    }

    /// Drops the contents that only `old` had, unless a running command may still need them.
    pub(super) fn forget_contents(&self, old: &Index, new: &Index) {
        if !std::ptr::eq(old, new) && !self.store.is_recording(&self.id) {
            let contents = self.snapshot_contents();
            old.hashes_beyond(new).into_iter().for_each(|hash| drop(fs::remove_file(contents.path(hash))));
        }
    }
}

fn keep(contents: &Blobs, mut file: fs::File, stat: Stat) -> std::io::Result<Node> {
    let mut bytes = Vec::new();
    (&mut file).take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    let (hash, size) = (hash_of(&bytes), bytes.len() as u64);
    let stored = size <= MOST_FILE_BYTES && fs::metadata(contents.path(&hash)).is_ok_and(|meta| meta.len() == size);
    let (hash, size) = if stored { (hash, size) } else { contents.put(bytes.chain(file))? };
    Ok(Node::File { hash, size, mode: stat.mode })
}
