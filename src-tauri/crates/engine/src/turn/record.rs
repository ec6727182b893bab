//! A turn as it is stored, from before it runs until long after.

use codedrop_history::{Durability, from_json, now, to_json};
use codedrop_protocol::Outcome;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use crate::view::{
    Activity, CallLabel, CallResult, ChangeId, Decision, Delivery, Error, Event, Mode, Source, Turn, TurnState,
    UndoState,
};
use crate::{Engine, Result};

/// Starts a reply id that the extension made up, because the page showed none.
const MADE_UP: &str = "answer:";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct TurnRecord {
    pub id: String,
    pub project: String,
    pub conversation: String,
    pub reply_id: String,
    pub answers: Option<String>,
    pub source: Source,
    pub whole: bool,
    pub state: TurnState,
    pub mode: Mode,
    pub created_at: i64,
    pub said: String,
    pub calls: Vec<CallLabel>,
    pub progress: Progress,
    pub message: Option<String>,
    pub delivery: Delivery,
    pub lease: Option<Lease>,
}

/// All that it takes to go on after a restart.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// For the first calls, in order.
    pub settled: Vec<Settled>,
    /// How many of the next calls are being written or run. They are never tried again.
    pub acting: usize,
    /// A change failed or a command was denied, so later ones are skipped.
    pub halted: bool,
    /// The change that the current step has made so far.
    pub change: Option<ChangeId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Settled {
    pub outcome: Outcome,
    pub reason: Option<Decision>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Lease {
    pub tab: String,
    pub until: i64,
    /// Another tab held it before, and may have sent the message.
    pub taken_over: bool,
}

const VIEWED: &str =
    "SELECT state_json, revision, seq, (SELECT min(undone IS NOT NULL) FROM changes WHERE turn = turns.id) FROM turns";

impl Engine {
    pub fn turn(&self, id: &str) -> Result<Turn> {
        self.viewed("id = ?", &[&id])?.pop().map(|(_, turn)| turn).ok_or_else(|| Error::unknown("turn"))
    }

    /// Oldest first.
    pub fn turns(&self, conversation: &str) -> Result<Vec<Turn>> {
        self.conversation_row(conversation)?;
        Ok(self.viewed("conversation = ? ORDER BY seq", &[&conversation])?.into_iter().map(|(_, turn)| turn).collect())
    }

    /// The project's turns before the cursor `before`, newest first.
    pub fn activity(&self, project: &str, before: Option<i64>, limit: usize) -> Result<Vec<Activity>> {
        let page = self.viewed(
            "project = ? AND seq < ? ORDER BY seq DESC LIMIT ?",
            &[&project, &before.unwrap_or(i64::MAX), &(limit.min(500) as i64)],
        )?;
        let row = |(cursor, turn): (i64, Turn)| {
            let conversation = self.conversation_row(&turn.conversation)?;
            Ok(Activity {
                cursor,
                asker: conversation.asker,
                request: conversation.requests.into_iter().next().unwrap_or_default(),
                turn,
            })
        };
        page.into_iter().map(row).collect()
    }

    fn viewed(&self, condition: &str, values: &[&dyn rusqlite::ToSql]) -> Result<Vec<(i64, Turn)>> {
        let asked: Vec<String> = self.approvals().into_iter().filter_map(|head| head.turn).collect();
        let view = |row: &rusqlite::Row<'_>| {
            let record: TurnRecord = from_json(row, 0)?;
            let undo = match row.get::<_, Option<bool>>(3)? {
                None => UndoState::None,
                Some(true) => UndoState::Undone,
                Some(false) if record.state == TurnState::Done && asked.contains(&record.id) => UndoState::Asking,
                Some(false) => UndoState::Available,
            };
            Ok((row.get(2)?, record.into_view(row.get::<_, i64>(1)?.unsigned_abs(), undo)))
        };
        Ok(self
            .store()
            .read(|db| db.prepare_cached(&format!("{VIEWED} WHERE {condition}"))?.query_map(values, view)?.collect())?)
    }

    /// Stores a new turn, or gives the id of the turn that this reply already has.
    pub(super) fn insert_turn(
        &self,
        record: &TurnRecord,
        text: &str,
        durability: Durability,
    ) -> Result<Option<String>> {
        let owner = (record.state != TurnState::Done).then(|| self.owner()).transpose()?;
        Ok(self.store().write(durability, |db| {
            if let Some(known) = known_turn(db, record)? {
                return Ok(Some(known));
            }
            let TurnRecord { id, project, conversation, reply_id, answers, .. } = record;
            let query = "INSERT INTO turns (id, project, conversation, reply_id, answers, owner, state_json) VALUES (?, ?, ?, ?, ?, ?, ?)";
            db.prepare_cached(query)?.execute((id, project, conversation, reply_id, answers, owner, to_json(record)?))?;
            if owner.is_some() {
                db.prepare_cached("INSERT INTO replies VALUES (?, ?)")?.execute((id, text))?;
            }
            Ok(None)
        })?)
    }

    /// Changes a turn's record, unless `change` gives `None`.
    pub(super) fn update_turn<T>(
        &self,
        id: &str,
        durability: Durability,
        change: impl FnOnce(&mut TurnRecord) -> Option<T>,
    ) -> Result<Option<T>> {
        let updated = self.store().write(durability, |db| {
            let query = "SELECT state_json FROM turns WHERE id = ?";
            let Some(mut record) = db.prepare_cached(query)?.query_row([id], |row| from_json::<TurnRecord>(row, 0)).optional()? else { return Ok(None) };
            let value = change(&mut record);
            if value.is_some() {
                let done = record.state == TurnState::Done;
                let query = "UPDATE turns SET state_json = ?, revision = revision + 1, owner = iif(?, NULL, owner) WHERE id = ?";
                db.prepare_cached(query)?.execute((to_json(&record)?, done, id))?;
                db.prepare_cached("DELETE FROM replies WHERE turn = ? AND ?")?.execute((id, done))?;
            }
            Ok(Some((record.project, value)))
        })?;
        let (project, value) = updated.ok_or_else(|| Error::unknown("turn"))?;
        if value.is_some() {
            self.emit(Event::Turn { project, turn: id.into() });
        }
        Ok(value)
    }

    /// Wakes whoever follows a turn whose undo state has changed.
    pub(crate) fn touch_turn(&self, id: &str) {
        if let Err(error) = self.update_turn(id, Durability::Lazy, |_| Some(())) {
            tracing::debug!("turn {id}: {error}");
        }
    }
}

/// One reply has one turn, whichever route saw it first.
fn known_turn(db: &Connection, new: &TurnRecord) -> rusqlite::Result<Option<String>> {
    let TurnRecord { conversation, reply_id, answers, source, .. } = new;
    let find = |query: &str, values: &[&dyn rusqlite::ToSql]| {
        db.prepare_cached(query)?.query_row(values, |row| row.get(0)).optional()
    };
    let by_id = "SELECT id FROM turns WHERE conversation = ?1 AND reply_id = ?2 UNION ALL SELECT id FROM turns WHERE conversation = ?1 AND stream_id = ?2";
    match (find(by_id, &[conversation, reply_id])?, answers) {
        (None, Some(answers)) if *source == Source::Page => find(
            "SELECT id FROM turns WHERE conversation = ? AND answers = ? ORDER BY seq DESC",
            &[conversation, answers],
        ),
        (None, Some(answers)) => {
            let adopt = "UPDATE turns SET stream_id = ?1 WHERE conversation = ?2 AND answers = ?3 AND stream_id IS NULL AND reply_id LIKE ?4 || '%' RETURNING id";
            find(adopt, &[reply_id, conversation, answers, &MADE_UP])
        }
        (known, _) => Ok(known),
    }
}

impl From<Settled> for CallResult {
    fn from(Settled { outcome, reason }: Settled) -> Self {
        Self {
            output: outcome.output.render(),
            tool: outcome.tool,
            status: outcome.status,
            partial: outcome.partial,
            reason,
        }
    }
}

impl TurnRecord {
    fn into_view(self, revision: u64, undo: UndoState) -> Turn {
        let lapsed = self.delivery == Delivery::Claimed && self.lease.is_none_or(|lease| lease.until <= now());
        Turn {
            id: self.id,
            conversation: self.conversation,
            reply_id: self.reply_id,
            answers: self.answers,
            source: self.source,
            state: self.state,
            revision,
            mode: self.mode,
            created_at: self.created_at,
            said: self.said,
            calls: self.calls,
            results: self.progress.settled.into_iter().map(Into::into).collect(),
            message: self.message,
            delivery: if lapsed { Delivery::Pending } else { self.delivery },
            undo,
        }
    }
}
