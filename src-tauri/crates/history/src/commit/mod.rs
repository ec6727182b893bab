//! Writes a change so that a crash leaves it whole or absent.
//!
//! 1. The old contents go to the backups and the plan to the journal, both durably.
//! 2. The new contents are staged beside their files, so a full disk shows before anything has changed.
//! 3. Each operation checks that its path is as expected, and swaps it.
//! 4. One transaction records the change and clears the journal.
//!
//! Whoever finds a journal rolls it back, touching only what is exactly as an operation left it.

mod disk;
mod operations;

use std::collections::{BTreeSet, HashMap};
use std::fs::File;

use codedrop_files::{ChangeSet, Content, Hash, Node, path};
pub(crate) use disk::set_mode;
use disk::{Disk, Fault};
pub(crate) use operations::{Operation, operations};
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use crate::records::{self, Part, Record};
use crate::{Cause, ChangeId, Durability, Error, Label, Locked, Result, from_json, random_id, syncs, to_json};

/// Few enough for the 256 open files that macOS allows a process.
const MOST_STAGED_AT_ONCE: usize = 64;

#[derive(Debug, Serialize, Deserialize)]
struct Plan {
    /// Part of the names of its temporary files and its trash items.
    token: String,
    operations: Vec<Operation>,
    /// For each operation, the folder that its new contents are staged in.
    stages: Vec<String>,
}

impl Plan {
    fn temporary(&self, index: usize) -> String {
        path::join(&self.stages[index], &format!(".codedrop-{}-{index}.tmp", self.token))
    }
}

fn failed(operation: &Operation, fault: Fault) -> Error {
    match fault {
        Fault::Unexpected => Error::Stale(operation.path.clone()),
        Fault::Io(source) => Error::Write { path: operation.path.clone(), source },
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
        let mut records =
            [Record::new(cause, label.clone(), vec![Part { command: None, entries: set.entries.clone() }])];
        self.transact(operations(&set.entries), &set.contents, &mut records)?;
        Ok(records[0].id)
    }

    /// Performs `operations` and saves `records`, both or neither.
    pub(crate) fn transact(
        &self,
        operations: Vec<Operation>,
        contents: &HashMap<Hash, Content>,
        records: &mut [Record],
    ) -> Result<()> {
        self.prepare()?;
        let backups = self.backups();
        let hashes =
            operations.iter().flat_map(|operation| [&operation.old, &operation.new]).flatten().filter_map(Node::hash);
        let added: Vec<_> = hashes.map(|hash| backups.path(hash)).filter(|file| !file.exists()).collect();
        let done =
            self.back_up(&operations, contents).and_then(|needed| self.under_journal(operations, &needed, records));
        // No change names these contents, so no quota would ever free them. An unfinished rollback still needs them.
        let unfinished =
            || self.store.read(|db| db.prepare("SELECT 1 FROM journal WHERE project = ?")?.exists([&self.id]));
        if done.is_err() && matches!(unfinished(), Ok(false)) {
            added.iter().for_each(|file| drop(std::fs::remove_file(file)));
        }
        done
    }

    fn under_journal(&self, operations: Vec<Operation>, needed: &[Hash], records: &mut [Record]) -> Result<()> {
        let touched: BTreeSet<&str> = operations.iter().flat_map(Operation::paths).collect();
        let stage = |operation: &Operation| {
            path::ancestors(&operation.path)
                .take_while(|folder| !touched.contains(folder))
                .last()
                .unwrap_or_default()
                .to_owned()
        };
        let plan = Plan { token: random_id(6)?, stages: operations.iter().map(stage).collect(), operations };
        let (backups, needed) = (self.backups(), Vec::from_iter(needed.iter().map(String::as_str)));
        let journal = |db: &rusqlite::Connection| {
            db.prepare_cached("INSERT INTO journal VALUES (?, ?)")?.execute((&self.id, to_json(&plan)?))
        };
        // Either may reach the disk first: a rollback needs no backup until an operation has happened.
        let (backed_up, journalled) = syncs::both(
            || backups.sync(&needed),
            || self.store.write(Durability::Synced, journal).map(|_| self.stage(&plan, records)),
        );
        let staged = journalled?.and(backed_up.map_err(Error::data(&backups.folder)));
        let done = staged.and_then(|()| self.carry_out(&plan)).and_then(|()| {
            self.store.write(Durability::Synced, |db| {
                records.iter_mut().try_for_each(|record| records::save(db, &self.id, record))?;
                db.prepare_cached("DELETE FROM journal WHERE project = ?")?.execute([&self.id])
            })
        });
        if let Err(error) = done {
            self.roll_back(&plan)?;
            return Err(error);
        }
        records.iter().for_each(|record| self.mirror(record));
        Ok(())
    }

    /// Stores both sides of each operation, and gives the contents that a rollback needs, which are not yet durable.
    fn back_up(&self, operations: &[Operation], contents: &HashMap<Hash, Content>) -> Result<Vec<Hash>> {
        let backups = self.backups();
        let (mut stored, mut needed) = (BTreeSet::new(), BTreeSet::new());
        let store = |hash: &str, path: &str, source: &mut dyn std::io::Read| {
            let (found, _) =
                self.store.probe().and_then(|()| backups.put(source)).map_err(Error::data(&backups.folder))?;
            if found == hash { Ok(()) } else { Err(Error::Stale(path.into())) }
        };
        let from_project = |hash: &str, path: &str| match self.root.open_file(path) {
            Err(codedrop_files::Error::NotFound(_)) => Err(Error::Stale(path.into())),
            opened => store(hash, path, &mut opened?),
        };
        // In this order, whatever an operation replaces is either on the disk now or stored by an earlier one.
        for operation in operations {
            let [old, new] = [&operation.old, &operation.new].map(|node| node.as_ref().and_then(Node::hash));
            if let Some(hash) = old.filter(|hash| stored.insert(*hash) && !backups.is_sound(hash)) {
                from_project(hash, operation.from.as_deref().unwrap_or(&operation.path))?;
            }
            if let Some(hash) = new.filter(|hash| stored.insert(*hash) && !backups.is_sound(hash)) {
                let missing = || Error::BackupMissing(operation.path.clone());
                match contents.get(hash).ok_or_else(missing)? {
                    Content::Bytes(bytes) => store(hash, &operation.path, &mut &bytes[..]),
                    Content::Project(source) => from_project(hash, source),
                    Content::Stored(file) => {
                        store(hash, &operation.path, &mut File::open(file).map_err(|_| missing())?)
                    }
                }?;
            }
            // Telling a half-written file from somebody else's takes the new contents too.
            needed.extend(old.into_iter().chain(new.filter(|_| self.disk().writes_in_place(operation))));
        }
        Ok(needed.into_iter().map(String::from).collect())
    }

    /// Writes what the operations need, and changes no file of the project.
    fn stage(&self, plan: &Plan, records: &mut [Record]) -> Result<()> {
        let disk = self.disk();
        for (index, record) in records.iter_mut().enumerate().filter(|(_, record)| record.undone.is_none()) {
            record.trash = self.put_in_trash(record, &format!("{}-{index}", plan.token))?;
        }
        for batch in Vec::from_iter(plan.operations.iter().enumerate()).chunks(MOST_STAGED_AT_ONCE) {
            let mut staged = Vec::new();
            for &(index, operation) in batch {
                let file = disk.stage(operation, &plan.temporary(index));
                staged.extend(file.map_err(|error| failed(operation, error.into()))?);
            }
            syncs::each(&staged, &File::sync_all).map_err(|error| failed(batch[0].1, error.into()))?;
        }
        Ok(())
    }

    fn carry_out(&self, plan: &Plan) -> Result<()> {
        let disk = self.disk();
        for (index, operation) in plan.operations.iter().enumerate() {
            disk.perform(operation, &plan.temporary(index)).map_err(|fault| failed(operation, fault))?;
        }
        disk.sync_folders(&plan.operations).map_err(|source| Error::Write { path: ".".into(), source })
    }

    pub(crate) fn roll_back_journal(&self) -> Result<()> {
        let query = "SELECT plan_json FROM journal WHERE project = ?";
        let plan = self
            .store
            .read(|db| db.prepare_cached(query)?.query_row([&self.id], |row| from_json(row, 0)).optional())?;
        plan.map_or(Ok(()), |plan| self.roll_back(&plan))
    }

    fn roll_back(&self, plan: &Plan) -> Result<()> {
        let disk = self.disk();
        // The temporary files go first, which gives a full disk the room to put the old contents back.
        (0..plan.operations.len()).for_each(|index| disk.discard(&plan.temporary(index)));
        self.discard_trash(|id| id.starts_with(&plan.token));
        for (index, operation) in plan.operations.iter().enumerate().rev() {
            let reverted = disk.revert(operation, &plan.temporary(index));
            disk.discard(&plan.temporary(index));
            reverted.map_err(|source| Error::Rollback { path: operation.path.clone(), source })?;
        }
        disk.sync_folders(&plan.operations).map_err(|source| Error::Rollback { path: ".".into(), source })?;
        self.store.write(Durability::Synced, |db| db.execute("DELETE FROM journal WHERE project = ?", [&self.id]))?;
        Ok(())
    }

    fn disk(&self) -> Disk<'_> {
        Disk { root: self.root, backups: self.backups(), store: self.store }
    }
}
