//! Which process runs each unfinished turn, and whether it is still alive.

use codedrop_history::{from_json, random_id};

use super::{Database, Queried, Tables, TurnRecord};
use crate::Result;
use crate::view::{Error, ErrorCode};

/// A turn that is not done, with all that it takes to go on.
pub(crate) struct UnfinishedTurn {
    pub record: TurnRecord,
    pub owner: String,
    pub reply: String,
    /// What the user had ticked and typed in its dialog.
    pub draft: Option<serde_json::Value>,
}

fn lock_name(owner: &str) -> String {
    format!("process-{owner}")
}

impl Database {
    /// The name of this process, which others can see is alive.
    pub fn owner(&self) -> Result<&str> {
        if let Some((name, _)) = self.owner.get() {
            return Ok(name);
        }
        let name = random_id(8)?;
        let file = self.store.lock_file(&lock_name(&name))?;
        file.lock().map_err(|error| {
            let remedy = "Set CODEDROP_HOME to a local folder.";
            Error::new(ErrorCode::Io, format!("CodeDrop's data folder does not support file locks: {error}. {remedy}"))
        })?;
        Ok(&self.owner.get_or_init(|| (name, file)).0)
    }

    pub fn release_owner(&self) {
        if let Some((name, file)) = self.owner.get() {
            // On some of Windows' volumes a removed file stays, with its lock, for as long as it is open.
            let _ = file.unlock();
            self.remove_lock(name);
        }
    }

    /// Makes a turn this process's own. Gives `false` if its owner is alive, or another process was quicker.
    pub fn adopt(&self, turn: &UnfinishedTurn) -> Result<bool> {
        if self.store.lock_file(&lock_name(&turn.owner))?.try_lock().is_err() {
            return Ok(false);
        }
        self.remove_lock(&turn.owner);
        let values = (self.owner()?, &turn.record.id, &turn.owner);
        Ok(self.write(|tables| tables.execute("UPDATE turns SET owner = ? WHERE id = ? AND owner = ?", values))? > 0)
    }

    #[expect(clippy::disallowed_methods, reason = "the lock is in the data folder")]
    fn remove_lock(&self, owner: &str) {
        // A missing file says just what an unlocked one does.
        let _ = std::fs::remove_file(self.folder().join("locks").join(lock_name(owner)));
    }
}

impl Tables<'_> {
    /// Oldest first.
    pub fn unfinished_turns(&self) -> Queried<Vec<UnfinishedTurn>> {
        let query = "SELECT state_json, owner, coalesce(text, ''), coalesce(draft_json, 'null')
                     FROM turns LEFT JOIN replies ON turn = id WHERE owner IS NOT NULL ORDER BY seq";
        self.all(query, [], |row| {
            let record = self.with_results(from_json(row, 0)?)?;
            Ok(UnfinishedTurn { record, owner: row.get(1)?, reply: row.get(2)?, draft: from_json(row, 3)? })
        })
    }
}
