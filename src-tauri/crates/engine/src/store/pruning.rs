//! Drops the text of old turns and of deleted sessions. A turn keeps its ids, so that its reply never runs again.

use std::time::Duration;

use codedrop_history::{from_json, now};
use codedrop_protocol::Output;

use super::{Conversation, Database, Queried, Report, Tables, TurnRecord};
use crate::Result;
use crate::view::{Delivery, TurnState};

const PRUNE_INTERVAL: Duration = Duration::from_secs(60);
const MILLIS_PER_DAY: i64 = 86_400_000;
/// The setting that holds the cursor of the last turn that is pruned, as are all before it.
const PRUNED_UP_TO: &str = "pruned-turns";
/// How many turns one transaction prunes, so that no other process waits long.
const BATCH: u32 = 200;

impl Database {
    /// Applies the quotas and the age limit, unless some process has just done so.
    #[expect(clippy::disallowed_methods, reason = "the stamp is in the data folder")]
    pub fn prune(&self) -> Result<()> {
        let stamp = self.folder().join("pruned");
        let age = stamp.metadata().and_then(|meta| meta.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age <= PRUNE_INTERVAL) || std::fs::write(stamp, now().to_string()).is_err() {
            return Ok(());
        }
        let quotas = self.preferences()?.quotas;
        self.prune_turns(now() - i64::from(quotas.backup_days) * MILLIS_PER_DAY)?;
        Ok(self.store.prune(quotas, now())?)
    }

    fn prune_turns(&self, before: i64) -> Result<()> {
        let start: i64 = self.read(|tables| tables.setting(PRUNED_UP_TO))?;
        let mut cursor = start;
        let mut met_unfinished = false;
        loop {
            let old = self.read(|tables| tables.old_turns(cursor, before))?;
            let Some((last, _)) = old.last() else { break };
            cursor = *last;
            self.write(|tables| {
                for (cursor, record) in old {
                    met_unfinished |= record.state != TurnState::Done;
                    tables.prune_turn(record, before)?;
                    if !met_unfinished {
                        tables.set_setting(PRUNED_UP_TO, &cursor)?;
                    }
                }
                Ok(())
            })?;
        }
        let tasks = self.write(|tables| tables.prune_tasks(before))?;
        if cursor > start || tasks > 0 { self.empty_log() } else { Ok(()) }
    }

    /// Drops all text of a conversation, and of its subagents'.
    pub fn forget_conversation(&self, id: &str) -> Result<()> {
        self.write_synced(|tables| {
            let family = "SELECT id FROM conversations WHERE id = ?1 OR state_json ->> 'parent' = ?1";
            for conversation in tables.all(family, [id], |row| row.get::<_, String>(0))? {
                let query = "SELECT state_json FROM turns WHERE conversation = ?";
                for record in tables.all(query, [&conversation], |row| from_json::<TurnRecord>(row, 0))? {
                    // A turn that a crash left unfinished is never taken up again.
                    tables.prune_turn(TurnRecord { state: TurnState::Done, ..record }, i64::MIN)?;
                }
                tables.forget_requests(&conversation)?;
                tables.prune_tasks_of(&conversation)?;
            }
            Ok(())
        })?;
        // Earlier releases left replaced text in the file's free pages.
        self.read(|tables| tables.0.execute_batch("VACUUM"))?;
        self.empty_log()
    }

    /// The write-ahead log holds earlier versions of the pages.
    fn empty_log(&self) -> Result<()> {
        self.read(|tables| tables.first("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))).map(drop)
    }
}

impl Tables<'_> {
    /// The next turns after `cursor`, up to the first that was not made before `before`.
    fn old_turns(&self, cursor: i64, before: i64) -> Queried<Vec<(i64, TurnRecord)>> {
        let mut query =
            self.0.prepare_cached("SELECT seq, state_json FROM turns WHERE seq > ? ORDER BY seq LIMIT ?")?;
        let rows = query.query_map((cursor, BATCH), |row| Ok((row.get(0)?, from_json::<TurnRecord>(row, 1)?)))?;
        rows.take_while(|row| !matches!(row, Ok((_, record)) if record.created_at >= before)).collect()
    }

    /// With its conversation's last turn go the requests, if the conversation was made before `before`.
    fn prune_turn(&self, mut record: TurnRecord, before: i64) -> Queried<()> {
        if record.pruned || record.state != TurnState::Done {
            return Ok(());
        }
        record.pruned = true;
        record.said.clear();
        record.message = None;
        record.report = Report::default();
        if record.is_undelivered() {
            record.delivery = Delivery::None;
        }
        for call in &mut record.calls {
            call.summary.clear();
        }
        for settled in &mut record.progress.settled {
            settled.outcome.summary.clear();
            settled.outcome.output = Output::default();
            settled.reason = None;
        }
        self.replace_turn(&record, 1)?;
        if record.created_at < before && self.latest_turn(&record.conversation, 0)?.as_ref() == Some(&record.id) {
            self.forget_requests(&record.conversation)?;
        }
        Ok(())
    }

    fn forget_requests(&self, conversation: &str) -> Queried<()> {
        self.take_queued_requests(conversation)?;
        let forget = |stored: &mut Conversation| {
            stored.requests.clear();
            stored.address = None;
            stored.held = None;
        };
        self.update_conversation(conversation, forget).map(drop)
    }
}
