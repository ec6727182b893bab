//! A project's index on the disk, and its way from one moment to the next.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use codedrop_files::{Entry, Node, Stat};
use rayon::prelude::*;
use rusqlite::Connection;

use super::differences::differences;
use super::index::{Index, Lookup};
use super::pack::Pack;
use super::scan::{Progress, Scan};
use crate::part::{Part, known_hash};
use crate::{Error, History, Result, random_id};

pub(crate) const INDEX_FILE: &str = "index";
const PACK_FILE: &str = "pack";
/// The pack is begun anew once it holds this much more than one and a half times the project.
const MAX_SPARE_BYTES: u64 = 4 << 20;

/// The index of a project whose lock is held.
pub(crate) struct Timeline<'a> {
    pub(super) history: &'a History<'a>,
    pub(super) index: Index,
    /// Whether `index` differs from its file.
    pub(super) is_unsaved: bool,
}

/// The index that this process last had, and the state of its file then.
pub(crate) struct Cached {
    project: String,
    index: Index,
    file: Stat,
}

/// An index that is written beside the present one.
///
/// It takes that one's place in the transaction that records how they differ, by being [named](Self::note) there. So no
/// crash can have a difference recorded twice, or not at all.
pub(crate) struct NextIndex<'a> {
    timeline: Timeline<'a>,
    /// `None` if it is the same as the present one.
    name: Option<String>,
}

impl<'a> Timeline<'a> {
    /// A timeline that knows no file yet.
    pub(super) fn empty(history: &'a History<'a>) -> Self {
        Self { history, index: Index::default(), is_unsaved: true }
    }

    /// `None` if the index is missing or damaged. `next` is what a transaction last named.
    pub(super) fn load(history: &'a History<'a>, next: Option<&str>) -> Option<Self> {
        let path = history.area("snapshots").join(INDEX_FILE);
        if let Some(next) = next {
            // It is missing unless a crash came before it was adopted.
            let _ = fs::rename(path.with_file_name(next), &path);
        }
        let file = Stat::at(&path).ok()?;
        let cached = history.store.snapshot.lock().take();
        let cached = cached.filter(|cached| cached.project == history.id && cached.file == file);
        let index = cached.map(|cached| cached.index).or_else(|| Index::load(&path))?;
        Some(Self { history, index, is_unsaved: false })
    }

    fn file(&self, name: &str) -> PathBuf {
        self.history.area("snapshots").join(name)
    }

    /// Opens the pack. If anything else has touched it, the index forgets the contents that are no longer in it.
    pub(super) fn open_pack(&mut self) -> Result<Pack> {
        let path = self.file(PACK_FILE);
        let pack = Pack::open(&path).map_err(Error::data(&path))?;
        if pack.stat().map_err(Error::data(&path))? != self.index.pack {
            self.is_unsaved = true;
            self.index.paths.par_iter_mut().for_each(|(_, seen)| {
                if let (Some(Node::File { hash, size, .. }), Some(offset)) = (&seen.node, seen.packed_at)
                    && pack.read(hash, offset, *size).is_none()
                {
                    seen.packed_at = None;
                    seen.settled = false;
                }
            });
        }
        Ok(pack)
    }

    pub(super) fn seal(&mut self, pack: &Pack) -> Result<()> {
        self.index.pack = pack.seal().map_err(Error::data(&self.file(PACK_FILE)))?;
        Ok(())
    }

    /// Takes the project as it is, by its ignore rules as they are, when no command is running.
    ///
    /// What differs is the user's own work, and no change. Gives `false` if the files have more than `limit` bytes.
    pub(super) fn renew(&mut self, limit: u64, progress: Progress<'_>) -> Result<bool> {
        self.tidy();
        let pack = self.open_pack()?;
        let lookup = Lookup::new(&self.index);
        let mut scan = Scan::of(self.history.root, &lookup, false)?;
        if scan.covered_bytes() > limit {
            return Ok(false);
        }
        let delta = scan.delta(&pack, &self.history.backups(), progress)?;
        let ignore_files = std::mem::take(&mut scan.ignore_files);
        drop(scan);
        self.is_unsaved |= !delta.is_empty() || ignore_files != self.index.ignore_files;
        self.index.ignore_files = ignore_files;
        self.index.apply(delta);
        self.seal(&pack)?;
        Ok(true)
    }

    /// Removes what a crash or an earlier format left, and a pack that is mostly old versions.
    fn tidy(&self) {
        let is_wasteful =
            |size: u64| size > MAX_SPARE_BYTES && size - MAX_SPARE_BYTES > self.index.covered_bytes() / 2 * 3;
        for entry in fs::read_dir(self.history.area("snapshots")).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let is_useful =
                || !self.index.paths.is_empty() && entry.metadata().is_ok_and(|meta| !is_wasteful(meta.len()));
            if name != INDEX_FILE && !(name == PACK_FILE && is_useful()) {
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
    }

    /// Moves on to the project as it is, while commands run of which the first began at `started`.
    ///
    /// Gives what has happened, with all its contents durable in the backups.
    pub(super) fn advance(&mut self, started: i64) -> Result<Part> {
        let pack = self.open_pack()?;
        let backups = self.history.backups();
        let lookup = Lookup::new(&self.index);
        let delta = Scan::of(self.history.root, &lookup, true)?.delta(&pack, &backups, &|_, _| {})?;
        let part = differences(&lookup, &delta, started);
        let mut hashes = HashSet::new();
        for entry in &part.entries {
            let before = self.index.paths.get(&entry.path);
            let after = delta.get(&entry.path).map_or(before, Option::as_ref);
            for (node, seen) in [(&entry.before, before), (&entry.after, after)] {
                let Some(hash) = known_hash(node.as_ref()).filter(|hash| !hashes.contains(hash)) else { continue };
                if !backups.is_sound(hash) {
                    let packed = seen.and_then(|seen| seen.packed_at).zip(node.as_ref().and_then(Node::size));
                    // The pack was damaged while the command ran. An undo then says which backup is missing.
                    let Some(bytes) = packed.and_then(|(offset, size)| pack.read(hash, offset, size)) else { continue };
                    backups.put(&bytes[..]).map_err(Error::data(&backups.folder))?;
                }
                hashes.insert(hash);
            }
        }
        backups.sync(&Vec::from_iter(hashes)).map_err(Error::data(&backups.folder))?;
        self.is_unsaved |= !delta.is_empty();
        self.index.apply(delta);
        self.seal(&pack)?;
        Ok(part)
    }

    /// Moves on past what CodeDrop itself has just written.
    pub fn follow(mut self, entries: &[Entry], linked: &HashMap<(u64, u64), &Node>) -> Result<NextIndex<'a>> {
        self.index.follow(self.history.root, entries, linked);
        self.is_unsaved = true;
        self.write_next()
    }

    pub(super) fn write_next(self) -> Result<NextIndex<'a>> {
        if !self.is_unsaved {
            return Ok(NextIndex { timeline: self, name: None });
        }
        let name = format!("next-{}", random_id(8)?);
        let path = self.file(&name);
        if let Err(error) = self.index.save(&path) {
            let _ = fs::remove_file(&path);
            return Err(Error::data(&path)(error));
        }
        Ok(NextIndex { timeline: self, name: Some(name) })
    }
}

impl NextIndex<'_> {
    /// Names it as the one that the project's running commands go on from.
    pub fn note(&self, db: &Connection) -> rusqlite::Result<()> {
        if let Some(name) = &self.name {
            let update = "UPDATE recordings SET next_index = ? WHERE project = ?";
            db.prepare_cached(update)?.execute((name, &self.timeline.history.id))?;
        }
        Ok(())
    }

    /// Puts it in place, once the transaction that names it is committed. If that fails, the next to load it does so.
    pub fn adopt(self) {
        let path = self.timeline.file(INDEX_FILE);
        let renamed = self.name.as_ref().map_or(Ok(()), |name| fs::rename(self.timeline.file(name), &path));
        if let Ok(file) = renamed.and_then(|()| Stat::at(&path)) {
            let Timeline { history, index, .. } = self.timeline;
            // One project's index is enough to keep in memory.
            *history.store.snapshot.lock() = Some(Cached { project: history.id.clone(), index, file });
        }
    }
}
