//! File contents, each stored once as a plain file named by its hash.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use codedrop_files::{hash_of, hash_reader};

use crate::syncs::sync_all;

pub(crate) struct Blobs {
    pub folder: PathBuf,
}

impl Blobs {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn path(&self, hash: &str) -> PathBuf {
        self.folder.join(hash)
    }

    pub fn is_sound(&self, hash: &str) -> bool {
        File::open(self.path(hash)).and_then(hash_reader).is_ok_and(|(found, _)| found == hash)
    }

    pub fn load(&self, hash: &str) -> Option<Vec<u8>> {
        std::fs::read(self.path(hash)).ok().filter(|bytes| hash_of(bytes) == hash)
    }

    /// Stores all that `source` gives, and returns its hash and size. It is durable only after [`Self::sync`].
    pub fn put(&self, source: impl Read) -> io::Result<(String, u64)> {
        let partial = self.folder.join(format!("partial-{}", crate::random_id(8).map_err(io::Error::other)?));
        let stored = File::create(&partial).and_then(|file| hash_reader(Tee(source, file)));
        let stored = stored.and_then(|(hash, size)| {
            // A copy that is already durable must not give way to one that is not yet.
            if self.is_sound(&hash) {
                std::fs::remove_file(&partial)
            } else {
                std::fs::rename(&partial, self.path(&hash))
            }?;
            Ok((hash, size))
        });
        if stored.is_err() {
            let _ = std::fs::remove_file(&partial);
        }
        stored
    }

    pub fn sync(&self, hashes: &[&str]) -> io::Result<()> {
        sync_all(self.paths_to_sync(hashes))
    }

    /// The files of these contents, and then their folder.
    pub fn paths_to_sync(&self, hashes: &[&str]) -> Vec<PathBuf> {
        let folder = (!hashes.is_empty()).then(|| self.folder.clone());
        hashes.iter().map(|hash| self.path(hash)).chain(folder).collect()
    }
}

/// Writes what passes through it.
struct Tee<R>(R, File);

impl<R: Read> Read for Tee<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.write_all(&buffer[..length]).map(|()| length)
    }
}

/// The bytes in all files beneath `folder`.
pub(crate) fn size_of(folder: &Path) -> u64 {
    let size = |entry: std::fs::DirEntry| {
        entry.metadata().map_or(0, |meta| if meta.is_dir() { size_of(&entry.path()) } else { meta.len() })
    };
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(size).sum()
}
