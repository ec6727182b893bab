//! The turns of a process that is gone. One that was waiting is asked again; one that was running never runs again.

use codedrop_history::{Durability, from_json, random_id};

use super::record::TurnRecord;
use super::runner::Runner;
use crate::view::{Door, Error, ErrorCode, TurnState};
use crate::{Engine, Result, locked};

fn lock_name(owner: &str) -> String {
    format!("process-{owner}")
}

impl Engine {
    /// The name of this process, which others can see is alive.
    pub(super) fn owner(&self) -> Result<&str> {
        if self.0.turns.owner.get().is_none() {
            let name = random_id(8)?;
            let file = self.store().lock_file(&lock_name(&name))?;
            file.lock().map_err(|error| Error::new(ErrorCode::Io, format!("CodeDrop's data folder does not support file locks: {error}. Set CODEDROP_HOME to a local folder.")))?;
            let _ = self.0.turns.owner.set((name, file));
        }
        Ok(self.0.turns.owner.get().map_or("", |(name, _)| name))
    }

    pub(super) fn release_owner(&self) {
        self.0.turns.owner.get().into_iter().for_each(|(name, _)| self.remove_lock(name));
    }

    fn remove_lock(&self, owner: &str) {
        // A missing file says just what an unlocked one does.
        let _ = std::fs::remove_file(self.data_dir().join("locks").join(lock_name(owner)));
    }

    /// Takes over the unfinished turns of processes that have ended. A door that can ask calls this once, at its start.
    pub fn resume(&self) -> Result<()> {
        let query = "SELECT state_json, owner, coalesce((SELECT text FROM replies WHERE turn = id), '') FROM turns WHERE owner IS NOT NULL ORDER BY seq";
        let row = |row: &rusqlite::Row<'_>| Ok((from_json(row, 0)?, row.get(1)?, row.get(2)?));
        let unfinished: Vec<(TurnRecord, String, String)> =
            self.store().read(|db| db.prepare(query)?.query_map([], row)?.collect())?;
        for (record, owner, text) in unfinished {
            let elsewhere = self.0.options.only.is_some() && !self.offers(&record.project);
            if elsewhere || self.store().lock_file(&lock_name(&owner))?.try_lock().is_err() {
                continue;
            }
            self.remove_lock(&owner);
            let (heir, mut order) = (self.owner()?, locked(&self.0.turns.admitting));
            let take = "UPDATE turns SET owner = ? WHERE id = ? AND owner = ?";
            if self.store().write(Durability::Lazy, |db| db.execute(take, (heir, &record.id, &owner)))? == 0 {
                continue;
            }
            let (conversation, calls) = (self.conversation_row(&record.conversation)?, super::parsed(&text).calls);
            let listening = !matches!(conversation.asker.door, Door::Terminal | Door::Mcp);
            let asks_again = record.state == TurnState::Waiting && listening && calls.len() == record.calls.len();
            *order += 1;
            let runner = Runner::new(self.clone(), conversation, record, calls, *order);
            if asks_again { runner.spawn() } else { runner.interrupted() }
        }
        Ok(())
    }
}
