//! A chat, an agent session or an MCP connection, bound to one project.

use std::collections::BTreeMap;

use codedrop_history::{from_json, to_json};
use serde::{Deserialize, Serialize};

use super::{Database, HeldStep, Queried, Tables};
use crate::Result;
use crate::view::{Asker, ChangeId, Error, Limits};

const MAX_REQUESTS_KEPT: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Conversation {
    pub id: String,
    pub project: String,
    pub created_at: i64,
    pub asker: Asker,
    /// The first request and the latest ones.
    pub requests: Vec<String>,
    /// `None` while it is at the task that has its own id. Read it through [`Self::task`].
    #[serde(default)]
    pub task: Option<String>,
    /// Where its chat is.
    #[serde(default)]
    pub address: Option<String>,
    pub limits: Limits,
    /// Set once the model has entered plan mode, or the user has let it leave.
    pub planning: Option<bool>,
    /// The subfolders' `AGENTS.md` that it has been given.
    pub guided: Vec<String>,
    /// The changes that wait for its model to send a failed one again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<HeldStep>,
    /// The conversation that a subagent's works for.
    #[serde(default)]
    pub parent: Option<String>,
    /// The conversations that continue this one, and so must hear of its undos too.
    #[serde(default)]
    pub successors: Vec<String>,
    /// Its door says when a message is sent. Otherwise whoever reads a message is taken to have sent it.
    #[serde(default)]
    pub confirms_delivery: bool,
    /// Numbers its jobs, so that none has the number of one in an earlier run.
    #[serde(default)]
    pub jobs_started: u64,
    /// By fingerprint: how often each call has failed since the last request or change.
    #[serde(default)]
    pub failures: BTreeMap<String, u32>,
    /// The files that it has staged in git and not committed, sorted.
    #[serde(default)]
    pub staged: Vec<String>,
}

impl Conversation {
    /// Notes a later request. A door may prepare one again to take in later news, which makes no second one.
    pub fn add_request(&mut self, request: &str) {
        let request = request.trim();
        if !request.is_empty() && self.requests.last().is_none_or(|last| last != request) {
            self.requests.push(request.to_owned());
        }
        if self.requests.len() > MAX_REQUESTS_KEPT {
            self.requests.remove(1);
        }
    }
}

impl Database {
    pub fn conversation(&self, id: &str) -> Result<Conversation> {
        self.read(|tables| tables.conversation(id))?.ok_or_else(|| Error::unknown("conversation"))
    }

    pub fn update_conversation<T>(&self, id: &str, change: impl FnOnce(&mut Conversation) -> T) -> Result<T> {
        self.write(|tables| tables.update_conversation(id, change))?.ok_or_else(|| Error::unknown("conversation"))
    }
}

impl Tables<'_> {
    pub fn conversation(&self, id: &str) -> Queried<Option<Conversation>> {
        self.first("SELECT state_json FROM conversations WHERE id = ?", [id], |row| from_json(row, 0))
    }

    pub fn insert_conversation(&self, conversation: &Conversation) -> Queried<()> {
        let Conversation { id, project, created_at, .. } = conversation;
        let values = (id, project, created_at, to_json(conversation)?);
        self.execute("INSERT INTO conversations VALUES (?, ?, ?, ?)", values).map(drop)
    }

    /// `None` if there is no such conversation.
    pub fn update_conversation<T>(&self, id: &str, change: impl FnOnce(&mut Conversation) -> T) -> Queried<Option<T>> {
        let Some(mut conversation) = self.conversation(id)? else { return Ok(None) };
        let value = change(&mut conversation);
        self.execute("UPDATE conversations SET state_json = ? WHERE id = ?", (to_json(&conversation)?, id))?;
        Ok(Some(value))
    }

    /// The files in a conversation's changes after `after`: in those that are undone, or in those that are not.
    pub fn changed_paths(&self, conversation: &str, after: ChangeId, undone: bool) -> Queried<Vec<String>> {
        let query = "SELECT DISTINCT path FROM versions JOIN changes ON changes.id = change
                     WHERE conversation = ? AND changes.id > ? AND (undone IS NOT NULL) = ? ORDER BY path";
        self.all(query, (conversation, after, undone), |row| row.get(0))
    }
}
