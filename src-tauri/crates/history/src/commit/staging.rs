//! All that a commit writes before it changes a file of the project: backups, the trash, and the staged files.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;

use codedrop_files::{Content, Hash};

use super::{Transaction, failed};
use crate::overlay::{Operation, Overlay, Schedule};
use crate::part::known_hash;
use crate::syncs::{Syncs, sync_file};
use crate::{Error, Locked, Result};

/// Few enough for the 256 open files that macOS allows a process.
const MAX_STAGED_AT_ONCE: usize = 64;

impl Locked<'_> {
    /// Stores the contents of `path`, which must have this hash, and notes in `added` if they were not there.
    fn back_up(&self, hash: &str, path: &str, source: impl Read, added: &mut Vec<Hash>) -> Result<()> {
        let backups = self.backups();
        if !backups.path(hash).exists() {
            added.push(hash.into());
        }
        let (found, _) = self.store.probe().and_then(|()| backups.put(source)).map_err(Error::data(&backups.folder))?;
        if found == hash { Ok(()) } else { Err(Error::Stale(path.into())) }
    }

    fn open_to_back_up(&self, path: &str) -> Result<File> {
        match self.root.open_file(path) {
            Err(codedrop_files::Error::NotFound(_)) => Err(Error::Stale(path.into())),
            opened => Ok(opened?),
        }
    }

    pub(super) fn back_up_old(&self, overlay: &Overlay<'_>, added: &mut Vec<Hash>) -> Result<()> {
        let backups = self.backups();
        let mut seen = HashSet::new();
        for (hash, path) in overlay.read_files() {
            if seen.insert(hash) && !backups.is_sound(hash) {
                self.back_up(hash, path, self.open_to_back_up(path)?, added)?;
            }
        }
        Ok(())
    }

    fn back_up_new(
        &self,
        operation: &Operation,
        contents: &HashMap<Hash, Content>,
        added: &mut Vec<Hash>,
    ) -> Result<()> {
        let Some(hash) = operation.written_hash().filter(|hash| !self.backups().is_sound(hash)) else { return Ok(()) };
        let path = &operation.path;
        let missing = || Error::BackupMissing(path.clone());
        match contents.get(hash).ok_or_else(missing)? {
            Content::Bytes(bytes) => self.back_up(hash, path, &bytes[..], added),
            Content::Project(source) => self.back_up(hash, source, self.open_to_back_up(source)?, added),
            Content::Stored(file) => self.back_up(hash, path, File::open(file).map_err(|_| missing())?, added),
        }
    }

    /// Writes what the operations need, and changes no file of the project.
    pub(super) fn stage(
        &self,
        schedule: &Schedule,
        transaction: &mut Transaction<'_>,
        added: &mut Vec<Hash>,
    ) -> Result<()> {
        let contents = transaction.contents;
        let in_memory = |operation: &Operation| match contents.get(operation.written_hash()?)? {
            Content::Bytes(bytes) => Some(&bytes[..]),
            Content::Project(_) | Content::Stored(_) => None,
        };
        let mut seen = HashSet::new();
        for operation in schedule.operations.iter().filter(|operation| in_memory(operation).is_none()) {
            if seen.insert(operation.written_hash()) {
                self.back_up_new(operation, contents, added)?;
            }
        }
        for (index, (record, trashed)) in transaction.records.iter_mut().zip(&transaction.trashed).enumerate() {
            record.trash = self.put_in_trash(trashed, &format!("{}-{index}", schedule.token))?;
        }
        let disk = self.disk();
        for batch in Vec::from_iter(schedule.operations.iter().enumerate()).chunks(MAX_STAGED_AT_ONCE) {
            let (synced, staged) = Syncs::during(|syncs| {
                for &(index, operation) in batch {
                    let file = disk.stage(operation, &schedule.temporary(index), in_memory(operation));
                    if let Some(file) = file.map_err(|error| failed(operation, error.into()))? {
                        syncs.start(move || sync_file(&file));
                    }
                }
                // What was staged from memory is backed up while the disk is waited for.
                let mut unsaved = batch.iter().filter(|(_, operation)| in_memory(operation).is_some());
                unsaved.try_for_each(|(_, operation)| self.back_up_new(operation, contents, added))
            });
            staged?;
            synced.map_err(|error| failed(batch[0].1, error.into()))?;
        }
        // Telling a half-written file from somebody else's takes the new contents too.
        let in_place = schedule.operations.iter().filter(|operation| operation.in_place == Some(true));
        let in_place: Vec<&str> = in_place.filter_map(|operation| known_hash(operation.new.as_ref())).collect();
        let backups = self.backups();
        backups.sync(&in_place).map_err(Error::data(&backups.folder))
    }
}
