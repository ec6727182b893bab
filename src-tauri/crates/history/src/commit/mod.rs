//! Writes a change so that a crash leaves it whole or absent.
//!
//! 1. The plan goes to the journal, the old contents to the backups, and the new contents beside their files. All three
//!    reach the disk together, so a full disk shows before anything has changed.
//! 2. Each operation checks that its path is as expected, and swaps it. Then the folders are synced.
//! 3. One transaction records the change and clears the journal.
//!
//! Whoever finds a journal rolls it back, touching only what is exactly as an operation left it.
//!
//! Most changes write one file, by one rename, which cannot happen by half. Their journal carries the record too, and
//! whoever finds it saves that if the rename happened. So their last transaction need not wait for the disk.

mod disk;
mod names;
mod staging;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use codedrop_files::{ChangeSet, Content, Entry, Hash, Kind, Node, path};
use disk::{Disk, Fault};
pub(crate) use disk::{set_mode, with_mode};
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use crate::overlay::{Operation, Overlay, Schedule};
use crate::part::{Part, Traits, Transition};
use crate::records::{self, Record};
use crate::snapshot::{Running, Timeline};
use crate::syncs::Syncs;
use crate::{Cause, ChangeId, Durability, Error, Label, Locked, Result, from_json, random_id, to_json};

/// A commit that has begun and not finished.
#[derive(Debug, Serialize, Deserialize)]
struct Journal {
    #[serde(flatten)]
    schedule: Schedule,
    /// Whether the first round is wholly done, where the schedule has two.
    #[serde(default)]
    in_second_round: bool,
    /// What to save if the only operation has happened.
    #[serde(default)]
    records: Vec<Record>,
    /// How many operations this process has finished. After a crash, nobody knows.
    #[serde(skip)]
    performed: Option<usize>,
}

impl Journal {
    fn rounds(&self) -> [Range<usize>; 2] {
        let count = self.schedule.operations.len();
        let second = self.schedule.second_round.unwrap_or(count);
        [0..second, second..count]
    }

    fn folders(&self, round: Range<usize>) -> impl Iterator<Item = &str> {
        self.schedule.operations[round].iter().flat_map(Operation::paths).map(path::parent)
    }
}

/// All that is written together or not at all.
pub(crate) struct Transaction<'a> {
    pub overlay: &'a Overlay<'a>,
    /// The new contents that are not in the backups.
    pub contents: &'a HashMap<Hash, Content>,
    pub records: &'a mut [Record],
    /// For each of the first records, what it sends to the trash.
    pub trashed: Vec<Vec<(String, Node)>>,
    /// Whether a mode that stands in the way is lifted meanwhile.
    pub opens: bool,
    /// The commands that are running, whose doings up to now are recorded.
    pub running: Option<Timeline<'a>>,
}

/// What `transitions` send to the trash.
pub(crate) fn trashed_by(transitions: &[Transition]) -> impl Iterator<Item = (String, Node)> {
    let trashed = transitions.iter().filter(|transition| transition.trashed);
    trashed.filter_map(|transition| Some((transition.path.clone(), transition.before.clone()?)))
}

fn failed(operation: &Operation, fault: Fault) -> Error {
    let path = operation.shown_path().to_owned();
    match fault {
        Fault::Unexpected => Error::Stale(path),
        Fault::Io(source) => Error::Write { path, source },
    }
}

impl Locked<'_> {
    /// Writes `set` and records how to take it back. A set that changes nothing gives `None`.
    pub fn commit(&self, set: &ChangeSet, label: &Label) -> Result<Option<ChangeId>> {
        self.commit_as(Cause::Step, set, label)
    }

    pub(crate) fn commit_as(&self, cause: Cause, set: &ChangeSet, label: &Label) -> Result<Option<ChangeId>> {
        if set.entries.is_empty() {
            return Ok(None);
        }
        let running = self.catch_up(Running::MayJoin)?;
        let mut part = Part::of(set.entries.clone());
        let mut transitions = part.transitions(false);
        // A file tool's change reaches all the names of a file.
        for transition in &mut transitions {
            transition.in_place = true;
        }
        let mut overlay = Overlay::new(self.root);
        overlay.play(&transitions)?;
        if let Some(path) = overlay.conflicts.keys().next() {
            return Err(Error::Stale(path.clone()));
        }
        for (path, node) in overlay.written_in_place() {
            // A name that is only moved has new contents too, if another name of its file was written.
            if let Ok(at) = part.entries.binary_search_by(|entry| entry.path.cmp(&path)) {
                part.entries[at].after = Some(node.clone());
                let mut other_names = self.root.twins(part.entries[at].from.as_deref().unwrap_or(&path));
                other_names.retain(|name| set.entry(name).is_none());
                let traits = Traits { in_place: true, other_names, ..Traits::default() };
                part.traits.get_or_insert_default().insert(path, traits);
            }
        }
        let mut records = [Record::new(cause, label.clone(), vec![part])];
        self.transact(Transaction {
            overlay: &overlay,
            contents: &set.contents,
            records: &mut records,
            trashed: vec![trashed_by(&transitions).collect()],
            opens: false,
            running,
        })?;
        Ok(records[0].id)
    }

    /// Makes the disk like the overlay and saves the records, both or neither.
    pub(crate) fn transact(&self, mut transaction: Transaction<'_>) -> Result<()> {
        self.prepare()?;
        let schedule = transaction.overlay.operations(random_id(6)?, transaction.opens);
        let is_one_rename =
            matches!(&schedule.operations[..], [only] if only.written_hash().is_some() && only.in_place == Some(false));
        let carries_records =
            is_one_rename && transaction.running.is_none() && transaction.trashed.iter().all(Vec::is_empty);
        let records = if carries_records { transaction.records.to_vec() } else { Vec::new() };
        let mut journal = Journal { schedule, in_second_round: false, records, performed: Some(0) };
        let mut added = Vec::new();
        let mut done = self.back_up_old(transaction.overlay, &mut added);
        if done.is_ok() {
            done = self.write_under(&mut journal, &mut transaction, &mut added);
            if done.is_err() {
                self.roll_back(&mut journal)?;
            }
        }
        if done.is_err() {
            // No change names these contents, and the disk may be full.
            for hash in added {
                let _ = std::fs::remove_file(self.backups().path(&hash));
            }
        }
        done
    }

    fn write_under(
        &self,
        journal: &mut Journal,
        transaction: &mut Transaction<'_>,
        added: &mut Vec<Hash>,
    ) -> Result<()> {
        let old: Vec<&str> = transaction.overlay.read_files().map(|(hash, _)| hash).collect();
        // Any of them may reach the disk first: a rollback needs no backup until an operation has happened.
        let (synced, staged) = Syncs::during(|syncs| {
            syncs.start_all(self.backups().paths_to_sync(&old));
            self.save_journal(journal, Durability::Lazy)?;
            self.store.flush(syncs);
            self.stage(&journal.schedule, transaction, added)
        });
        staged?;
        synced.map_err(Error::data(self.store.folder()))?;

        let entries = transaction.overlay.entries();
        self.carry_out(journal, &entries)?;
        let follow = |timeline| Timeline::follow(timeline, &entries, &transaction.overlay.linked_files());
        let followed = transaction.running.take().map(follow).transpose()?;
        self.finish(journal, transaction.records, |db| followed.as_ref().map_or(Ok(()), |next| next.note(db)))?;
        if let Some(next) = followed {
            next.adopt();
        }
        Ok(())
    }

    /// Saves the records and clears the journal, in one transaction with `also`.
    fn finish(
        &self,
        journal: &Journal,
        records: &mut [Record],
        also: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<()> {
        let durability = if journal.records.is_empty() { Durability::Synced } else { Durability::Lazy };
        self.store.probe().map_err(Error::data(self.store.folder()))?;
        self.store.write(durability, |db| {
            for record in records.iter_mut() {
                records::save(db, &self.id, record)?;
            }
            also(db)?;
            db.prepare_cached("DELETE FROM journal WHERE project = ?")?.execute([&self.id])
        })?;
        for record in records {
            self.mirror(record);
        }
        Ok(())
    }

    fn save_journal(&self, journal: &Journal, durability: Durability) -> Result<()> {
        let save = "INSERT OR REPLACE INTO journal (project, plan_json) VALUES (?, ?)";
        self.store.write(durability, |db| db.prepare_cached(save)?.execute((&self.id, to_json(journal)?)))?;
        Ok(())
    }

    fn carry_out(&self, journal: &mut Journal, entries: &[Entry]) -> Result<()> {
        let disk = self.disk();
        let unsynced = |source| Error::Write { path: ".".into(), source };
        let perform = |journal: &mut Journal, round: Range<usize>| -> Result<()> {
            for index in round {
                let operation = &journal.schedule.operations[index];
                disk.perform(operation, &journal.schedule.temporary(index))
                    .map_err(|fault| failed(operation, fault))?;
                journal.performed = Some(index + 1);
            }
            Ok(())
        };
        let [first, second] = journal.rounds();
        perform(journal, first.clone())?;
        disk.sync_folders(journal.folders(first)).map_err(unsynced)?;
        if second.is_empty() {
            return Ok(());
        }
        journal.in_second_round = true;
        self.save_journal(journal, Durability::Synced)?;
        perform(journal, second.clone())?;
        // The first round may have changed what is in a folder, and then parked the folder.
        let is_moved_folder =
            |entry: &&Entry| entry.from.is_some() && entry.after.as_ref().map(Node::kind) == Some(Kind::Folder);
        let moved: BTreeSet<&str> = entries.iter().filter(is_moved_folder).map(|entry| entry.path.as_str()).collect();
        disk.sync_folders(journal.folders(second).chain(moved)).map_err(unsynced)
    }

    /// Leaves a commit that a crash interrupted wholly done or wholly absent.
    pub(crate) fn settle_journal(&self) -> Result<()> {
        let query = "SELECT plan_json FROM journal WHERE project = ?";
        let read =
            |db: &Connection| db.prepare_cached(query)?.query_row([&self.id], |row| from_json(row, 0)).optional();
        let Some(mut journal): Option<Journal> = self.store.read(read)? else { return Ok(()) };
        let disk = self.disk();
        self.settle_replacements(&journal)?;
        let has_happened = |operation: &Operation| {
            let is_staged = matches!(self.root.stat(&journal.schedule.temporary(0)), Ok(Some(_)));
            !is_staged && !disk.holds(&operation.path, operation.old.as_ref())
        };
        if journal.records.is_empty() || !journal.schedule.operations.iter().all(has_happened) {
            return self.roll_back(&mut journal);
        }
        disk.sync_folders(journal.folders(0..1)).map_err(|source| Error::Write { path: ".".into(), source })?;
        let mut records = std::mem::take(&mut journal.records);
        self.finish(&journal, &mut records, |_| Ok(()))
    }

    fn settle_replacements(&self, journal: &Journal) -> Result<()> {
        let disk = self.disk();
        for (index, operation) in journal.schedule.operations.iter().enumerate() {
            let settled = disk.settle_replacement(operation, &journal.schedule.temporary(index));
            settled.map_err(|source| Error::Rollback { path: operation.shown_path().into(), source })?;
        }
        Ok(())
    }

    fn roll_back(&self, journal: &mut Journal) -> Result<()> {
        let disk = self.disk();
        self.settle_replacements(journal)?;
        let [first, second] = journal.rounds();
        // The temporary files go first, which gives a full disk the room to put the old contents back.
        for index in 0..second.end {
            disk.discard(&journal.schedule.temporary(index));
        }
        self.discard_trash(|id| id.starts_with(&journal.schedule.token));
        if journal.in_second_round {
            self.revert(journal, second)?;
            journal.in_second_round = false;
            self.save_journal(journal, Durability::Synced)?;
        }
        self.revert(journal, first)?;
        self.store.write(Durability::Synced, |db| db.execute("DELETE FROM journal WHERE project = ?", [&self.id]))?;
        Ok(())
    }

    fn revert(&self, journal: &Journal, round: Range<usize>) -> Result<()> {
        let disk = self.disk();
        for index in round.clone().rev() {
            let operation = &journal.schedule.operations[index];
            let temporary = journal.schedule.temporary(index);
            let reverted = disk.revert(operation, &temporary, journal.performed.is_none_or(|count| index < count));
            disk.discard(&temporary);
            reverted.map_err(|source| Error::Rollback { path: operation.shown_path().into(), source })?;
        }
        disk.sync_folders(journal.folders(round)).map_err(|source| Error::Rollback { path: ".".into(), source })
    }

    fn disk(&self) -> Disk<'_> {
        Disk::new(self.root, self.backups(), self.store)
    }
}
