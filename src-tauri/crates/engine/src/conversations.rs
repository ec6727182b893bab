//! A chat, an agent session or an MCP connection, bound to one project.

use codedrop_files::Hash;
use codedrop_history::{Durability, from_json, now, random_id, to_json};
use codedrop_protocol::prompt::{self, Handover};
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use crate::briefing::chat_tools;
use crate::view::{Asker, ConversationInfo, Door, Error, ErrorCode, Event, Limits, Mode, NewConversation, Opening};
use crate::workspace::Workspace;
use crate::{Engine, Result};

const MOST_REQUEST_BYTES: usize = 1 << 20;
const MOST_REQUESTS_KEPT: usize = 20;
const LEAST_MESSAGE_BYTES: usize = 1024;
const USUAL_MESSAGE_BYTES: usize = 128 * 1024;
/// What every chat takes, for a site that we know nothing of.
const PASTED_MESSAGE_BYTES: usize = 24 * 1024;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Conversation {
    pub id: String,
    pub project: String,
    pub created_at: i64,
    pub asker: Asker,
    /// The first request and the latest ones.
    pub requests: Vec<String>,
    pub limits: Limits,
    /// Set once the model has entered plan mode, or the user has let it leave.
    pub planning: Option<bool>,
    /// The subfolders' `AGENTS.md` that it has been given.
    pub guided: Vec<String>,
}

impl Conversation {
    /// A character takes at least one byte, so a limit in characters is safe as one in bytes.
    pub fn message_bytes(&self) -> usize {
        let usual = if self.asker.door == Door::Paste { PASTED_MESSAGE_BYTES } else { USUAL_MESSAGE_BYTES };
        self.limits
            .message_bytes
            .unwrap_or(usual)
            .min(self.limits.site_chars.unwrap_or(usize::MAX))
            .clamp(LEAST_MESSAGE_BYTES, 8 << 20)
    }
}

fn bounded(request: &str) -> Result<()> {
    if request.len() > MOST_REQUEST_BYTES {
        return Err(Error::new(
            ErrorCode::TooLarge,
            "The request has more than 1 MB. Put the long part in a file of the project.",
        ));
    }
    Ok(())
}

impl Engine {
    /// Starts a conversation, and gives the first message for its chat.
    pub fn start_conversation(&self, door: Door, new: NewConversation) -> Result<Opening> {
        let workspace = self.workspace(&new.project)?.sound()?;
        bounded(&new.request)?;
        let expanded = workspace.expand(&new.request)?;
        let handover = new
            .continues
            .as_deref()
            .map(|earlier| self.handover(&workspace, earlier, new.last_said.clone()))
            .transpose()?;
        let conversation = self.conversation_row(&self.open_conversation(door, &new)?)?;
        let workspace = self.workspace_of(workspace.project, Some(&conversation))?;
        let marked = (door == Door::Browser).then_some(conversation.id.as_str());
        let limit = conversation.limits.site_chars.unwrap_or(usize::MAX);
        let message = self.first_message(&workspace, &expanded.request, handover.as_ref(), marked, limit)?;
        if message.chars().count() > limit {
            return Err(Error::new(
                ErrorCode::TooLarge,
                "The first message is longer than this site takes. Shorten the request.",
            ));
        }
        self.note_seen(&conversation.id, &expanded.read)?;
        self.emit(Event::Request);
        Ok(Opening { id: conversation.id, message })
    }

    /// Starts a conversation that needs no first message, and gives its id.
    pub fn open_conversation(&self, door: Door, new: &NewConversation) -> Result<String> {
        bounded(&new.request)?;
        let earlier = new.continues.as_deref().map(|id| self.conversation_row(id)).transpose()?;
        let (mut requests, planning) = earlier.map(|earlier| (earlier.requests, earlier.planning)).unwrap_or_default();
        requests.extend(Some(new.request.trim().to_owned()).filter(|request| !request.is_empty()));
        let conversation = Conversation {
            id: format!("c{}", random_id(10)?),
            project: self.project_row(&new.project)?.id,
            created_at: now(),
            asker: Asker { door, name: new.site.as_deref().map(|site| codedrop_protocol::one_line(site, 60)) },
            requests,
            limits: new.limits.unwrap_or_default(),
            planning,
            guided: Vec::new(),
        };
        let Conversation { id, project, created_at, .. } = &conversation;
        self.store().write(Durability::Lazy, |db| {
            db.execute(
                "INSERT INTO conversations VALUES (?, ?, ?, ?)",
                (id, project, created_at, to_json(&conversation)?),
            )
        })?;
        Ok(conversation.id)
    }

    /// The first message for a chat, without starting a conversation.
    pub fn prompt(&self, project: &str, request: &str) -> Result<String> {
        bounded(request)?;
        let workspace = self.workspace(project)?.sound()?;
        self.first_message(&workspace, &workspace.expand(request)?.request, None, None, usize::MAX)
    }

    fn handover(&self, workspace: &Workspace, earlier: &str, last_said: Option<String>) -> Result<Handover> {
        let earlier = Some(self.conversation_row(earlier)?).filter(|earlier| earlier.project == workspace.project.id);
        let earlier = earlier
            .ok_or_else(|| Error::new(ErrorCode::Invalid, "The earlier conversation belongs to another project."))?;
        let changed = self.store().history(&workspace.root).changed_paths(&earlier.id)?;
        let said = self.turns(&earlier.id)?.into_iter().rev().map(|turn| turn.said).find(|said| !said.is_empty());
        Ok(Handover {
            requests: earlier.requests,
            changed,
            last_said: last_said.filter(|said| !said.trim().is_empty()).or(said).unwrap_or_default(),
        })
    }

    pub fn conversation(&self, id: &str) -> Result<ConversationInfo> {
        let Conversation { id, project, created_at, asker, requests, .. } = self.conversation_row(id)?;
        let project = self
            .conversation_workspace(&id)
            .map(|workspace| workspace.label())
            .or_else(|_| self.project(&project).map(Into::into))?;
        Ok(ConversationInfo {
            id,
            project,
            asker,
            request: requests.into_iter().next().unwrap_or_default(),
            created_at,
        })
    }

    /// The id of a conversation's project.
    pub fn project_of(&self, conversation: &str) -> Result<String> {
        Ok(self.conversation_row(conversation)?.project)
    }

    /// The message for a later request in the same chat.
    pub fn follow_up(&self, conversation: &str, request: &str) -> Result<String> {
        bounded(request)?;
        let message = self.expand(conversation, request)?;
        self.update_conversation(conversation, |conversation| {
            conversation.requests.push(request.trim().to_owned());
            if conversation.requests.len() > MOST_REQUESTS_KEPT {
                conversation.requests.remove(1);
            }
        })?;
        self.emit(Event::Request);
        Ok(message)
    }

    /// A message for a model that has forgotten the protocol.
    pub fn reminder(&self, conversation: &str) -> Result<String> {
        let mode = self.conversation_workspace(conversation)?.policy.mode;
        Ok(prompt::reminder(&chat_tools(mode), mode == Mode::Plan))
    }

    pub(crate) fn conversation_workspace(&self, id: &str) -> Result<Workspace> {
        let conversation = self.conversation_row(id)?;
        self.workspace_of(self.project_row(&conversation.project)?, Some(&conversation))
    }

    pub(crate) fn conversation_row(&self, id: &str) -> Result<Conversation> {
        self.store().read(|db| load(db, id).optional())?.ok_or_else(|| Error::unknown("conversation"))
    }

    pub(crate) fn update_conversation(&self, id: &str, change: impl FnOnce(&mut Conversation)) -> Result<()> {
        let updated = self.store().write(Durability::Lazy, |db| {
            let Some(mut conversation) = load(db, id).optional()? else { return Ok(0) };
            change(&mut conversation);
            db.execute("UPDATE conversations SET state_json = ? WHERE id = ?", (to_json(&conversation)?, id))
        })?;
        if updated == 0 { Err(Error::unknown("conversation")) } else { Ok(()) }
    }

    /// The hash of `path` as the conversation last read or wrote it.
    pub(crate) fn seen(&self, conversation: &str, path: &str) -> Result<Option<Hash>> {
        let query = "SELECT hash FROM seen WHERE conversation = ? AND path = ?";
        Ok(self
            .store()
            .read(|db| db.prepare_cached(query)?.query_row((conversation, path), |row| row.get(0)).optional())?)
    }

    /// A file with no hash is forgotten.
    pub(crate) fn note_seen(&self, conversation: &str, files: &[(String, Option<Hash>)]) -> Result<()> {
        let note = |db: &rusqlite::Connection, (path, hash): &(String, Option<Hash>)| match hash {
            Some(hash) => {
                db.prepare_cached("INSERT OR REPLACE INTO seen VALUES (?, ?, ?)")?.execute((conversation, path, hash))
            }
            None => {
                db.prepare_cached("DELETE FROM seen WHERE conversation = ? AND path = ?")?.execute((conversation, path))
            }
        };
        if !files.is_empty() {
            self.store().write(Durability::Lazy, |db| files.iter().try_for_each(|file| note(db, file).map(drop)))?;
        }
        Ok(())
    }
}

fn load(db: &rusqlite::Connection, id: &str) -> rusqlite::Result<Conversation> {
    db.prepare_cached("SELECT state_json FROM conversations WHERE id = ?")?.query_row([id], |row| from_json(row, 0))
}
