//! A turn as it is stored, from before it runs until long after.
//!
//! A finished turn is one row. While it runs, its reply and each result have rows of their own, so that recording one
//! more result does not write the earlier ones again.

use std::collections::BTreeSet;

use codedrop_history::{from_json, to_json};
use codedrop_protocol::Outcome;
use rusqlite::ToSql;
use serde::{Deserialize, Serialize};

use super::{Database, NewsRange, Queried, Tables, UserEdits};
use crate::Result;
use crate::view::{CallLabel, ChangeId, ChangeSummary, Decision, Delivery, Error, Event, Mode, Source, TurnState};

/// Starts a reply id that the extension made up, because the page showed none.
const MADE_UP: &str = "answer:";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TurnRecord {
    pub id: String,
    pub project: String,
    pub conversation: String,
    /// Formats 1 and 2 stored none. Read it through [`Self::task`].
    #[serde(default)]
    pub task: Option<String>,
    /// It is no reply in its task's chat: the user ordered it, a subagent ran it, or it lists the quoted files.
    #[serde(default)]
    pub aside: bool,
    pub reply_id: String,
    pub answers: Option<String>,
    pub source: Source,
    pub whole: bool,
    /// The chat's page altered file text in the message that the reply answers.
    #[serde(default)]
    pub altered: bool,
    pub state: TurnState,
    pub mode: Mode,
    pub created_at: i64,
    pub said: String,
    pub calls: Vec<CallLabel>,
    pub progress: Progress,
    #[serde(default)]
    pub report: Report,
    pub message: Option<String>,
    pub delivery: Delivery,
    pub lease: Option<Lease>,
    /// Its text is gone. Its ids stay, so that its reply never runs again.
    #[serde(default)]
    pub pruned: bool,
}

/// All that it takes to go on after a restart.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// For the first calls, in order.
    pub settled: Vec<Settled>,
    /// How many of the next calls are being written or run. They are never tried again.
    pub acting: usize,
    /// A change failed or a command was denied, so later ones are skipped.
    pub halted: bool,
    /// The change that the current step has made so far.
    pub change: Option<ChangeId>,
    /// The turn has changed files.
    #[serde(default)]
    pub changed: bool,
    #[serde(default, skip_serializing_if = "UserEdits::is_empty")]
    pub edits: UserEdits,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Settled {
    pub outcome: Outcome,
    pub reason: Option<Decision>,
    /// The user stopped its command.
    #[serde(default)]
    pub stopped: bool,
    /// Whether its command ran in the sandbox. It is set in auto mode alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sandboxed: Option<bool>,
    /// The history's change that its step had made by then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<crate::view::ChangeId>,
}

/// What a finished turn tells besides its calls' results.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Report {
    pub checks: Vec<Outcome>,
    /// Whether the check command, which is the last of `checks`, ran in the sandbox. It is set in auto mode alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check_sandboxed: Option<bool>,
    /// The conversation's news, as the message has it.
    pub news: String,
    pub news_range: Option<NewsRange>,
    /// How often the most stubborn of its failed calls has failed.
    pub repeats: u32,
    /// The model's summary of a task that ended with nothing more to tell.
    pub summary: Option<String>,
}

impl Report {
    /// Each check, with whether it ran in the sandbox.
    pub fn placed_checks(&self) -> impl Iterator<Item = (Outcome, Option<bool>)> {
        let sandboxed = move |at: usize| self.check_sandboxed.filter(|_| at + 1 == self.checks.len());
        self.checks.iter().enumerate().map(move |(at, check)| (check.clone(), sandboxed(at)))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Lease {
    pub tab: String,
    pub until: i64,
    /// Another tab held it before, and may have sent the message.
    pub taken_over: bool,
}

/// A record with what the tables know about it.
pub(crate) struct StoredTurn {
    pub record: TurnRecord,
    pub revision: u64,
    /// Its place among all turns.
    pub cursor: i64,
    /// Whether all its changes are undone. `None` if it made none.
    pub undone: Option<bool>,
}

impl TurnRecord {
    pub fn is_undelivered(&self) -> bool {
        matches!(self.delivery, Delivery::Pending | Delivery::Claimed)
    }
}

impl Database {
    pub fn turn(&self, id: &str) -> Result<StoredTurn> {
        self.turns_where("id = ?", &[&id])?.pop().ok_or_else(|| Error::unknown("turn"))
    }

    /// The turns that answer a reply, oldest first. The record of what the first message quoted has no reply id.
    pub fn turns(&self, conversation: &str) -> Result<Vec<StoredTurn>> {
        self.turns_where("conversation = ? AND reply_id != '' ORDER BY seq", &[&conversation])
    }

    /// The project's turns before the cursor `before`, newest first.
    pub fn turns_before(&self, project: &str, before: i64, limit: u32) -> Result<Vec<StoredTurn>> {
        self.turns_where("project = ? AND seq < ? ORDER BY seq DESC LIMIT ?", &[&project, &before, &limit])
    }

    /// A task's turns before the cursor `before`, newest first.
    pub fn turns_of_task(&self, task: &str, before: i64, limit: u32) -> Result<Vec<StoredTurn>> {
        self.turns_where("task = ? AND seq < ? ORDER BY seq DESC LIMIT ?", &[&task, &before, &limit])
    }

    fn turns_where(&self, condition: &str, values: &[&dyn ToSql]) -> Result<Vec<StoredTurn>> {
        let query = format!(
            "SELECT state_json, revision, seq, (
                 SELECT min(undone IS NOT NULL OR EXISTS (
                     SELECT 1 FROM changes WHERE task = step.task AND id > step.id AND takes_all_back AND undone IS NULL
                 )) FROM changes step WHERE turn = turns.id
             ) FROM turns WHERE {condition}"
        );
        let mut turns = self.read(|tables| {
            tables.all(&query, values, |row| {
                let record = tables.with_results(from_json(row, 0)?)?;
                let revision = row.get::<_, i64>(1)?.unsigned_abs();
                Ok(StoredTurn { record, revision, cursor: row.get(2)?, undone: row.get(3)? })
            })
        })?;
        let unsaved = self.unsaved.lock();
        for turn in &mut turns {
            if let Some((record, revisions)) = unsaved.get(&turn.record.id) {
                turn.record = record.clone();
                turn.revision += revisions;
            }
        }
        Ok(turns)
    }

    /// Lets a finished turn that could not be written stand in for its row, so that its results still reach the model.
    pub fn keep_unsaved(&self, record: TurnRecord) {
        self.unsaved.lock().insert(record.id.clone(), (record, 1));
    }

    /// Changes a finished turn's record, unless `change` gives `None`.
    pub fn update_turn<T>(&self, id: &str, change: impl FnOnce(&mut TurnRecord) -> Option<T>) -> Result<Option<T>> {
        let mut unsaved = self.unsaved.lock();
        let updated = if let Some((record, revisions)) = unsaved.get_mut(id) {
            let updated = (change(record), record.project.clone());
            *revisions += 1;
            if self.write(|tables| tables.replace_turn(record, *revisions)).is_ok() {
                unsaved.remove(id);
            }
            Some(updated)
        } else {
            self.write(|tables| {
                let Some(mut record) = tables.turn_record(id)? else { return Ok(None) };
                let value = change(&mut record);
                if value.is_some() {
                    tables.replace_turn(&record, 1)?;
                }
                Ok(Some((value, record.project)))
            })?
        };
        let (value, project) = updated.ok_or_else(|| Error::unknown("turn"))?;
        if value.is_some() {
            self.events.emit(Event::Turn { project, turn: id.into() });
        }
        Ok(value)
    }

    /// Wakes whoever follows a turn that has just been stored, or the end of its task.
    pub fn announce_turn(&self, record: &TurnRecord) {
        self.events.emit(Event::Turn { project: record.project.clone(), turn: record.id.clone() });
        if record.ends_task() {
            self.events.emit(Event::TaskEnded { project: record.project.clone(), task: record.task().into() });
        }
    }

    /// Wakes whoever shows the history, or a turn that made one of these changes.
    pub fn announce_rewind(&self, project: &str, changes: &[ChangeSummary]) {
        self.events.emit(Event::History { project: project.into() });
        for turn in changes.iter().filter_map(|change| change.turn.as_deref()).collect::<BTreeSet<_>>() {
            self.touch_turn(turn);
        }
    }

    /// Wakes whoever follows a turn whose undo state has changed.
    pub fn touch_turn(&self, id: &str) {
        if let Err(error) = self.update_turn(id, |_| Some(())) {
            tracing::debug!("turn {id}: {error}");
        }
    }
}

impl Tables<'_> {
    /// The turn's own row, which lacks the results of one that is not done.
    pub fn turn_record(&self, id: &str) -> Queried<Option<TurnRecord>> {
        self.first("SELECT state_json FROM turns WHERE id = ?", [id], |row| from_json(row, 0))
    }

    /// The id of a conversation's newest turn, after `skipped` newer ones.
    pub fn latest_turn(&self, conversation: &str, skipped: u32) -> Queried<Option<String>> {
        let query = "SELECT id FROM turns WHERE conversation = ? ORDER BY seq DESC LIMIT 1 OFFSET ?";
        self.first(query, (conversation, skipped), |row| row.get(0))
    }

    pub(super) fn with_results(&self, mut record: TurnRecord) -> Queried<TurnRecord> {
        if record.state != TurnState::Done {
            let query = "SELECT result_json FROM results WHERE turn = ? ORDER BY position";
            record.progress.settled.extend(self.all(query, [&record.id], |row| from_json::<Settled>(row, 0))?);
        }
        Ok(record)
    }

    /// Stores a new turn. One that is not done has an `owner`, and keeps its `reply`.
    pub fn insert_turn(&self, record: &TurnRecord, owner: Option<&str>, reply: &str) -> Queried<()> {
        let TurnRecord { id, project, conversation, reply_id, answers, .. } = record;
        let query = "INSERT INTO turns (id, project, conversation, reply_id, answers, owner, state_json, task)
                     VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        self.execute(query, (id, project, conversation, reply_id, answers, owner, to_json(record)?, record.task()))?;
        if owner.is_some() {
            self.execute("INSERT INTO replies (turn, text) VALUES (?, ?)", (id, reply))?;
        }
        self.note_turn(record)
    }

    /// Writes a turn's row again, and raises its revision by `revisions`.
    pub fn replace_turn(&self, record: &TurnRecord, revisions: u64) -> Queried<()> {
        let done = record.state == TurnState::Done;
        let query =
            "UPDATE turns SET state_json = ?, revision = revision + ?, owner = iif(?, NULL, owner) WHERE id = ?";
        self.execute(query, (to_json(record)?, revisions.cast_signed(), done, &record.id))?;
        let has_just_ended = done && self.execute("DELETE FROM replies WHERE turn = ?", [&record.id])? > 0;
        if has_just_ended {
            self.execute("DELETE FROM results WHERE turn = ?", [&record.id])?;
            self.note_turn(record)?;
        }
        Ok(())
    }

    /// Stores the results of a running turn, from the one at `first` on.
    pub fn add_results(&self, turn: &str, results: &[Settled], first: usize) -> Queried<()> {
        for (position, result) in (0_i64..).zip(results).skip(first) {
            self.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", (turn, position, to_json(result)?))?;
        }
        Ok(())
    }

    /// Keeps what the user has ticked and typed in the dialog of a turn that is not done.
    pub fn set_draft(&self, turn: &str, draft: Option<&serde_json::Value>) -> Queried<()> {
        self.execute("UPDATE replies SET draft_json = ? WHERE turn = ?", (to_json(&draft)?, turn)).map(drop)
    }

    /// The turn that this reply already has. One reply has one turn, whichever route saw it first.
    pub fn known_turn(&self, new: &TurnRecord) -> Queried<Option<String>> {
        let TurnRecord { conversation, reply_id, answers, source, .. } = new;
        let find = |query: &str, values: &[&dyn ToSql]| self.first(query, values, |row| row.get(0));
        let by_id = "SELECT id FROM turns WHERE conversation = ?1 AND reply_id = ?2
                     UNION ALL SELECT id FROM turns WHERE conversation = ?1 AND stream_id = ?2";
        let known = find(by_id, &[conversation, reply_id])?;
        let (None, Some(answers)) = (&known, answers) else { return Ok(known) };
        if *source == Source::Page || reply_id.starts_with(MADE_UP) {
            let answering = "SELECT id FROM turns WHERE conversation = ? AND answers = ? ORDER BY seq DESC";
            return find(answering, &[conversation, answers]);
        }
        let adopt = "UPDATE turns SET stream_id = ?1 WHERE conversation = ?2 AND answers = ?3
                     AND stream_id IS NULL AND reply_id LIKE ?4 || '%' RETURNING id";
        find(adopt, &[reply_id, conversation, answers, &MADE_UP])
    }
}
