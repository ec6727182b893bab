//! Tasks, each with a tally of its turns and the words by which it is found.
//!
//! A conversation is always at some task. Its first has the conversation's own id, so calls that come with no request
//! have one too, as do the turns of formats 1 and 2. A task gets its row with its request or its first turn.

use std::collections::BTreeSet;

use codedrop_history::{from_json, now, random_id, to_json};
use codedrop_protocol::{Class, Trait};
use serde::{Deserialize, Serialize};

use super::{Conversation, Database, Queried, Tables, TurnRecord};
use crate::Result;
use crate::view::{ChangeId, CheckVerdict, Error, Status, TurnState};

/// How much of a request is searched.
const MAX_TERM_BYTES: usize = 4096;
const COLUMNS: &str = "seq, id, project, conversation, request, state_json";

pub(crate) struct StoredTask {
    pub cursor: i64,
    pub id: String,
    pub project: String,
    pub conversation: String,
    pub request: String,
    pub tally: Tally,
}

/// What a task's finished turns add up to.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tally {
    pub created_at: i64,
    pub messages: u32,
    pub checks: Option<CheckVerdict>,
    pub ended: bool,
    pub summary: Option<String>,
    pub pruned: bool,
    pub size: DiffSize,
}

/// The size of a task's diff, which takes too long to work out for each row of a list.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct DiffSize {
    /// The [`TaskChanges::stamp`] that it was worked out for.
    pub stamp: String,
    pub files: usize,
    pub added: usize,
    pub removed: usize,
}

/// How a task's changes stand.
pub(crate) struct TaskChanges {
    /// Differs whenever its diff may. It is empty if there are none, or none any more.
    pub stamp: String,
    /// The last that stands takes all of the others back.
    pub taken_back: bool,
}

impl Conversation {
    /// The id of the task that it is at.
    pub fn task(&self) -> &str {
        self.task.as_deref().unwrap_or(&self.id)
    }
}

impl TurnRecord {
    /// The id of its task.
    pub fn task(&self) -> &str {
        self.task.as_deref().unwrap_or(&self.conversation)
    }

    /// Whether the model has said with this turn that its task is done.
    pub fn ends_task(&self) -> bool {
        !self.aside && (self.calls.is_empty() || self.report.summary.is_some())
    }
}

impl Tally {
    fn add(&mut self, turn: &TurnRecord) {
        if !turn.aside {
            self.ended = turn.ends_task();
            self.messages += u32::from(!self.ended);
            if !turn.calls.is_empty() {
                self.summary.clone_from(&turn.report.summary);
            }
        }
        let mut tests = None;
        for outcome in turn.progress.settled.iter().map(|settled| &settled.outcome) {
            let Some(tool) = codedrop_tools::find(&outcome.tool).map(|tool| &tool.declaration) else { continue };
            if tool.has(Trait::RunsTests) {
                tests = verdict(outcome.status).or(tests);
            } else if tool.class == Class::Change && outcome.status == Status::Ok {
                tests = None;
            }
        }
        let found: Vec<_> = turn.report.checks.iter().filter_map(|check| verdict(check.status)).chain(tests).collect();
        if found.contains(&CheckVerdict::Failed) {
            self.checks = Some(CheckVerdict::Failed);
        } else if turn.progress.changed || !found.is_empty() {
            self.checks = found.first().copied();
        }
    }
}

fn verdict(status: Status) -> Option<CheckVerdict> {
    match status {
        Status::Ok => Some(CheckVerdict::Passed),
        Status::Error => Some(CheckVerdict::Failed),
        Status::Denied | Status::Skipped => None,
    }
}

fn read(row: &rusqlite::Row<'_>) -> Queried<StoredTask> {
    Ok(StoredTask {
        cursor: row.get(0)?,
        id: row.get(1)?,
        project: row.get(2)?,
        conversation: row.get(3)?,
        request: row.get(4)?,
        tally: from_json(row, 5)?,
    })
}

impl Database {
    pub fn task(&self, id: &str) -> Result<StoredTask> {
        self.read(|tables| tables.task(id))?.ok_or_else(|| Error::unknown("task"))
    }

    /// Moves a conversation on to a new task, and gives its id. A request that is sent again, unanswered, keeps its task.
    pub fn begin_task(&self, conversation: &Conversation, request: &str) -> Result<String> {
        let id = format!("k{}", random_id(8)?);
        self.write(|tables| {
            let current = tables.task(conversation.task())?;
            let answered = "SELECT 1 FROM turns WHERE task = ? AND reply_id != ''";
            if current.is_some_and(|task| task.request == request)
                && tables.first(answered, [conversation.task()], |_| Ok(()))?.is_none()
            {
                return Ok(conversation.task().to_owned());
            }
            tables.update_conversation(&conversation.id, |stored| stored.task = Some(id.clone()))?;
            tables.insert_task(&id, &conversation.project, &conversation.id, request, now())?;
            Ok(id)
        })
    }

    /// Makes a task of each conversation whose turns an earlier format stored.
    pub(super) fn gather_older_turns(&self) -> Result<()> {
        let older = "SELECT DISTINCT conversation FROM turns INDEXED BY turns_by_task WHERE task IS NULL";
        if self.read(|tables| tables.first(older, [], |_| Ok(())))?.is_none() {
            return Ok(());
        }
        self.write(|tables| {
            for id in tables.all(older, [], |row| row.get::<_, String>(0))? {
                if let Some(Conversation { project, requests, created_at, .. }) = tables.conversation(&id)? {
                    // Nothing says which turn followed which request.
                    tables.insert_task(&id, &project, &id, &requests.join("\n\n"), created_at)?;
                }
                let turns = "SELECT state_json FROM turns WHERE conversation = ? AND +task IS NULL ORDER BY seq";
                for turn in tables.all(turns, [&id], |row| from_json::<TurnRecord>(row, 0))? {
                    tables.execute("UPDATE changes SET task = ? WHERE turn = ?", (&id, &turn.id))?;
                    tables.note_turn(&turn)?;
                }
            }
            tables.execute("UPDATE turns SET task = conversation WHERE task IS NULL", []).map(drop)
        })
    }
}

impl Tables<'_> {
    pub fn task(&self, id: &str) -> Queried<Option<StoredTask>> {
        self.first(&format!("SELECT {COLUMNS} FROM tasks WHERE id = ?"), [id], read)
    }

    /// The project's tasks before the cursor `before`, newest first, that have each of `words` in any letter case.
    pub fn tasks(&self, project: &str, words: &[String], before: i64, limit: u32) -> Queried<Vec<StoredTask>> {
        let query = format!(
            "SELECT {COLUMNS} FROM tasks WHERE project = ?1 AND seq < ?2 AND NOT EXISTS (
                 SELECT 1 FROM json_each(?3) word
                 WHERE NOT EXISTS (SELECT 1 FROM task_terms WHERE task = tasks.seq AND instr(text, word.value))
             ) ORDER BY seq DESC LIMIT ?4"
        );
        let words: Vec<_> = words.iter().map(|word| word.to_lowercase()).collect();
        self.all(&query, (project, before, to_json(&words)?, limit), read)
    }

    /// Does nothing if the task has a row.
    pub fn insert_task(&self, id: &str, project: &str, conversation: &str, request: &str, at: i64) -> Queried<()> {
        let tally = Tally { created_at: at, messages: u32::from(!request.is_empty()), ..Tally::default() };
        let insert = "INSERT OR IGNORE INTO tasks (id, project, conversation, active_at, state_json, request)
                      VALUES (?, ?, ?, ?, ?, ?)";
        if self.execute(insert, (id, project, conversation, at, to_json(&tally)?, request))? > 0 {
            self.add_term(id, request)?;
        }
        Ok(())
    }

    /// Hands a task to the conversation that continues it.
    pub fn continue_task(&self, id: &str, conversation: &str) -> Queried<()> {
        self.execute("UPDATE tasks SET conversation = ? WHERE id = ?", (conversation, id)).map(drop)
    }

    /// Lets a search find the task by `text`.
    pub fn add_term(&self, task: &str, text: &str) -> Queried<()> {
        if text.is_empty() {
            return Ok(());
        }
        let text = text[..text.floor_char_boundary(MAX_TERM_BYTES)].to_lowercase();
        self.execute("INSERT OR IGNORE INTO task_terms SELECT seq, ? FROM tasks WHERE id = ?", (text, task)).map(drop)
    }

    /// Gives a new turn's task a row. Is called once more when the turn is done, unless it was done at once.
    pub(super) fn note_turn(&self, turn: &TurnRecord) -> Queried<()> {
        let task = turn.task();
        let Some(mut tally) = self.tally(task)? else {
            self.insert_task(task, &turn.project, &turn.conversation, "", turn.created_at)?;
            return self.note_turn(turn);
        };
        if turn.state != TurnState::Done {
            return Ok(());
        }
        tally.add(turn);
        self.execute("UPDATE tasks SET state_json = ? WHERE id = ?", (to_json(&tally)?, task))?;
        // To the minute, which spares most turns a write to its index.
        let touch = "UPDATE tasks SET active_at = ?1 WHERE id = ?2 AND coalesce(active_at, 0) < ?1 - 60000";
        self.execute(touch, (turn.created_at, task))?;
        let changed = "SELECT path FROM changes JOIN versions ON change = id WHERE turn = ?";
        let paths = self.all(changed, [&turn.id], |row| row.get::<_, String>(0))?;
        let terms: BTreeSet<_> = turn.calls.iter().map(|call| &call.summary).chain(&paths).collect();
        terms.into_iter().try_for_each(|term| self.add_term(task, term))
    }

    fn tally(&self, task: &str) -> Queried<Option<Tally>> {
        self.first("SELECT state_json FROM tasks WHERE id = ?", [task], |row| from_json(row, 0))
    }

    pub fn set_diff_size(&self, task: &str, size: &DiffSize) -> Queried<()> {
        let update = "UPDATE tasks SET state_json = json_set(state_json, '$.size', json(?)) WHERE id = ?";
        self.execute(update, (to_json(size)?, task)).map(drop)
    }

    /// When the last of a task's finished turns began, to the minute.
    pub fn task_active_at(&self, task: &str) -> Queried<Option<i64>> {
        self.first("SELECT coalesce(active_at, 0) FROM tasks WHERE id = ?", [task], |row| row.get(0))
    }

    /// The states of a task's turns that are not done.
    pub fn unfinished_states(&self, task: &str) -> Queried<Vec<TurnState>> {
        let query =
            "SELECT state_json -> 'state' FROM turns INDEXED BY turns_unfinished WHERE owner IS NOT NULL AND task = ?";
        self.all(query, [task], |row| from_json(row, 0))
    }

    pub fn task_changes(&self, task: &str) -> Queried<TaskChanges> {
        let query = "SELECT id, bytes, undone IS NULL, takes_all_back FROM changes WHERE task = ? ORDER BY id";
        let rows: Vec<(ChangeId, i64, bool, bool)> = self.all(query, [task], |row| row.try_into())?;
        let stamp = if rows.is_empty() { String::new() } else { codedrop_files::hash_of(to_json(&rows)?.as_bytes()) };
        let last = rows.iter().rfind(|(_, _, stands, _)| *stands);
        Ok(TaskChanges { stamp, taken_back: last.is_some_and(|(.., takes_all_back)| *takes_all_back) })
    }

    pub fn task_of_change(&self, change: ChangeId) -> Queried<Option<StoredTask>> {
        self.first(
            &format!("SELECT {COLUMNS} FROM tasks WHERE id = (SELECT task FROM changes WHERE id = ?)"),
            [change],
            read,
        )
    }

    /// Drops the text of the tasks that were last active before `before`, and gives how many there were.
    pub(super) fn prune_tasks(&self, before: i64) -> Queried<usize> {
        let old = self.all("SELECT id FROM tasks WHERE active_at < ?", [before], |row| row.get::<_, String>(0))?;
        for task in &old {
            self.prune_task(task)?;
        }
        Ok(old.len())
    }

    /// Drops the text of the tasks that a conversation began or worked on.
    pub(super) fn prune_tasks_of(&self, conversation: &str) -> Queried<()> {
        let query = "SELECT id FROM tasks WHERE conversation = ?1 UNION SELECT task FROM turns WHERE conversation = ?1 AND task IS NOT NULL";
        self.all(query, [conversation], |row| row.get::<_, String>(0))?
            .iter()
            .try_for_each(|task| self.prune_task(task))
    }

    fn prune_task(&self, task: &str) -> Queried<()> {
        self.execute("DELETE FROM task_terms WHERE task = (SELECT seq FROM tasks WHERE id = ?)", [task])?;
        let update = "UPDATE tasks SET request = '', active_at = NULL,
                      state_json = json_set(state_json, '$.summary', NULL, '$.pruned', json('true')) WHERE id = ?";
        self.execute(update, [task]).map(drop)
    }
}
