//! The contents of a snapshot's files, end to end in one file.
//!
//! Being one file, it shows by a single `stat` whether anything has touched it since it was last written.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use codedrop_files::{Hash, Stat, hash_of};
use parking_lot::Mutex;

/// More than the coarsest clock of a file system takes to tick.
const BACKDATING: Duration = Duration::from_secs(10);

pub(super) struct Pack {
    /// With the offsets of what has been added since it was opened.
    file: Mutex<(File, HashMap<Hash, u64>)>,
}

impl Pack {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { file: Mutex::new((crate::store::open_or_create(path)?, HashMap::new())) })
    }

    pub fn stat(&self) -> io::Result<Stat> {
        Ok(Stat::of(&self.file.lock().0.metadata()?))
    }

    /// Adds `bytes`, and gives their offset. They are durable only after [`Self::seal`].
    pub fn add(&self, hash: &str, bytes: &[u8]) -> io::Result<u64> {
        let (file, added) = &mut *self.file.lock();
        if let Some(offset) = added.get(hash) {
            return Ok(*offset);
        }
        let offset = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)?;
        added.insert(hash.into(), offset);
        Ok(offset)
    }

    /// The bytes at `offset`, if they have this hash.
    pub fn read(&self, hash: &str, offset: u64, size: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; usize::try_from(size).ok()?];
        {
            let file = &mut self.file.lock().0;
            file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        }
        (hash_of(&bytes) == hash).then_some(bytes)
    }

    /// Makes what was added durable, and gives the state by which the pack is known to be untouched.
    pub fn seal(&self) -> io::Result<Stat> {
        let (file, added) = &mut *self.file.lock();
        if !std::mem::take(added).is_empty() {
            file.sync_data()?;
            // A write within the same tick of the clock would not show. Where this is refused, the size still tells.
            let _ = file.set_modified(SystemTime::now() - BACKDATING);
        }
        Ok(Stat::of(&file.metadata()?))
    }
}
