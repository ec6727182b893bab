//! Compares the disk with the index. A file whose size, times and inode are unchanged is not read again.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::sync::atomic::{AtomicUsize, Ordering};

use codedrop_files::{IgnoreFiles, Kind, Node, Root, Surveyed, Walker, hash_of, path};
use rayon::prelude::*;

use super::index::{Delta, Index, Lookup, Seen};
use super::pack::Pack;
use crate::blobs::Blobs;
use crate::commit::with_mode;
use crate::{Error, History, Result, now};

/// A larger file is not covered.
const MAX_FILE_BYTES: u64 = 5 << 20;
/// A file written this recently could be written again within the same tick of the file system's clock.
const SETTLING_MILLIS: i64 = 2000;

/// Is told how many files are recorded, and of how many.
pub(super) type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// One look at the project.
pub(super) struct Scan<'a> {
    root: &'a Root,
    lookup: &'a Lookup<'a>,
    /// Whether a command may have run since the index was made. What was covered then stays so, wherever it has been
    /// moved and however it has grown, and new things are judged by the ignore rules of that time.
    follows: bool,
    settled_before: i64,
    found: Vec<Surveyed>,
    pub ignore_files: IgnoreFiles,
    opened: Opened<'a>,
}

/// What a command has shut its owner out of, with those modes. It is open until this is dropped.
struct Opened<'a> {
    root: &'a Root,
    modes: Vec<(String, u32)>,
}

impl Opened<'_> {
    fn open(&mut self, found: &Surveyed, needed: u32) -> bool {
        let is_shut = found.stat.mode & needed != needed && cfg!(unix);
        let is_opened = is_shut && self.set_mode(&found.path, found.stat.mode | needed).is_ok();
        if is_opened {
            self.modes.push((found.path.clone(), found.stat.mode));
        }
        is_opened
    }

    fn set_mode(&self, path: &str, mode: u32) -> io::Result<()> {
        let path = self.root.absolute(path);
        let meta = fs::symlink_metadata(&path)?;
        let permissions = with_mode(meta.permissions(), mode).filter(|_| !meta.is_symlink());
        fs::set_permissions(path, permissions.ok_or(io::ErrorKind::Unsupported)?)
    }
}

impl Drop for Opened<'_> {
    fn drop(&mut self) {
        for (path, mode) in self.modes.iter().rev() {
            if let Err(error) = self.set_mode(path, *mode) {
                tracing::warn!("{path} could not be given its mode back: {error}");
            }
        }
    }
}

impl History<'_> {
    /// Whether the files that a snapshot covers have at most `limit` bytes.
    pub fn fits_snapshot(&self, limit: u64) -> bool {
        Scan::of(self.root, &Lookup::new(&Index::default()), false).is_ok_and(|scan| scan.covered_bytes() <= limit)
    }

    /// The ignored folders and the large files, which a snapshot would not cover.
    pub fn uncovered(&self) -> Result<Vec<String>> {
        let index = Index::default();
        let lookup = Lookup::new(&index);
        let scan = Scan::of(self.root, &lookup, false)?;
        let is_uncovered = |found: &&Surveyed| match found.stat.kind {
            Some(Kind::Folder) => !found.entered,
            _ => found.ignored || found.stat.size > MAX_FILE_BYTES,
        };
        Ok(scan.found.iter().filter(is_uncovered).map(|found| found.path.clone()).collect())
    }
}

impl<'a> Scan<'a> {
    /// Lists the project, and reads no file yet.
    pub fn of(root: &'a Root, lookup: &'a Lookup<'a>, follows: bool) -> Result<Self> {
        let mut scan = Self {
            root,
            lookup,
            follows,
            settled_before: (now() - SETTLING_MILLIS) * 1_000_000,
            found: Vec::new(),
            ignore_files: IgnoreFiles::new(),
            opened: Opened { root, modes: Vec::new() },
        };
        loop {
            let mut walker = Walker::new(root);
            if follows {
                walker = walker.frozen(&lookup.index.ignore_files, &|_| None);
            }
            let unreadable = |source| codedrop_files::Error::Io { path: ".".into(), source };
            scan.found = walker.survey(&|folder| scan.enters(folder)).map_err(unreadable)?;
            scan.ignore_files = walker.ignore_files();
            let shut = scan.found.iter().filter(|found| found.unreadable && follows);
            if shut.filter(|folder| scan.opened.open(folder, 0o500)).count() == 0 {
                break;
            }
        }
        let modes: HashMap<String, u32> = scan.opened.modes.iter().cloned().collect();
        for found in scan.found.iter_mut().filter(|found| found.entered) {
            found.stat.mode = modes.get(&found.path).copied().unwrap_or(found.stat.mode);
        }
        Ok(scan)
    }

    fn enters(&self, folder: &Surveyed) -> bool {
        let here = self.lookup.index.paths.get(&folder.path).filter(|seen| seen.stat.kind == Some(Kind::Folder));
        if self.follows
            && let Some(earlier) = self.lookup.thing(&folder.path, &Seen::of(folder)).or(here)
        {
            return earlier.node.is_some();
        }
        if folder.ignored || path::name(&folder.path) == "__pycache__" {
            return false;
        }
        // A folder of the user's own may ignore itself too, and its small files are worth covering.
        let may_be_cache = match here {
            Some(Seen { node: Some(_), stat, .. }) if *stat == folder.stat => false,
            Some(Seen { node: None, .. }) => true,
            _ => self.follows || self.root.absolute(&folder.path).join("CACHEDIR.TAG").exists(),
        };
        !(may_be_cache && self.root.ignores_itself(&folder.path))
    }

    pub fn covered_bytes(&self) -> u64 {
        let files = self.found.iter().filter(|found| found.stat.kind == Some(Kind::File));
        files.map(|found| found.stat.size).filter(|size| *size <= MAX_FILE_BYTES).sum()
    }

    /// Reads and stores the files that may have changed, and gives what differs from the index.
    pub fn delta(&self, pack: &Pack, backups: &Blobs, progress: Progress<'_>) -> Result<Delta> {
        let known = &self.lookup.index.paths;
        let still_there = AtomicUsize::new(0);
        let is_unchanged = |found: &Surveyed| {
            let Some(seen) = known.get(&found.path) else { return false };
            still_there.fetch_add(1, Ordering::Relaxed);
            seen.settled && seen.stat == found.stat && (self.follows || seen.packed_at.is_some())
        };
        let doubtful: Vec<&Surveyed> = self.found.par_iter().filter(|found| !is_unchanged(found)).collect();
        let total = doubtful.iter().filter(|found| found.stat.kind == Some(Kind::File)).count();
        let done = AtomicUsize::new(0);
        let look = |found: &&Surveyed| {
            let mut seen = Seen::of(found);
            match found.stat.kind {
                Some(Kind::File) => {
                    progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
                    self.store(found, &mut seen, pack, backups)?;
                }
                Some(Kind::Link) => {
                    seen.node = self.root.link_target(&found.path).ok().map(|target| Node::Link { target })
                }
                _ => seen.node = seen.outline().filter(|_| found.entered),
            }
            Ok((known.get(&found.path) != Some(&seen)).then(|| (found.path.clone(), Some(seen))))
        };
        let changed: io::Result<Delta> = doubtful.par_iter().map(look).filter_map(io::Result::transpose).collect();
        let mut delta = changed.map_err(Error::data(&backups.folder))?;
        if still_there.into_inner() < known.len() {
            let there: HashSet<&str> = self.found.iter().map(|found| found.path.as_str()).collect();
            delta.par_extend(
                known
                    .par_iter()
                    .filter(|(path, _)| !there.contains(path.as_str()))
                    .map(|(path, _)| (path.clone(), None)),
            );
        }
        Ok(delta)
    }

    /// Opens a file if it is covered.
    fn open(&self, found: &Surveyed, seen: &Seen) -> Option<File> {
        let was_covered = || self.lookup.thing(&found.path, seen).map(|earlier| earlier.node.is_some());
        let replaces_covered =
            || self.lookup.index.paths.get(&found.path).is_some_and(|earlier| earlier.node.is_some());
        // A large file that was moved over a covered one goes back by a move. Any other is replaced, and so is kept.
        let is_part_of_change = || match was_covered() {
            Some(true) => true,
            Some(false) if found.stat.links == 1 => false,
            _ => replaces_covered(),
        };
        if found.ignored || found.stat.size > MAX_FILE_BYTES && !(self.follows && is_part_of_change()) {
            return None;
        }
        self.root.open_file(&found.path).ok().or_else(|| {
            let mut opened = Opened { root: self.root, modes: Vec::new() };
            let was_shut_by_command = self.follows && was_covered() != Some(false);
            (was_shut_by_command && opened.open(found, 0o400)).then(|| self.root.open_file(&found.path).ok())?
        })
    }

    /// Stores a covered file's contents, and notes in `seen` what and where they are.
    fn store(&self, found: &Surveyed, seen: &mut Seen, pack: &Pack, backups: &Blobs) -> io::Result<()> {
        let Some(mut file) = self.open(found, seen) else { return Ok(()) };
        let mut bytes = Vec::with_capacity(found.stat.size.min(MAX_FILE_BYTES) as usize + 1);
        (&mut file).take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        let (hash, size) = if bytes.len() as u64 > MAX_FILE_BYTES {
            backups.put(bytes.chain(file))?
        } else {
            let hash = hash_of(&bytes);
            seen.packed_at =
                Some(self.lookup.packed_at(&found.path, &hash).map_or_else(|| pack.add(&hash, &bytes), Ok)?);
            (hash, bytes.len() as u64)
        };
        seen.node = Some(Node::File { hash, size, mode: found.stat.mode });
        seen.settled = found.stat.times.1 < self.settled_before;
        Ok(())
    }
}
