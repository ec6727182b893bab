//! The bodies that exist only on HTTP.

use codedrop_engine::view::{Error, ProjectLabel, QueuedRequest, Task, Turn};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Serialize, TS)]
pub struct Health {
    pub name: &'static str,
    pub version: &'static str,
}

/// Starts a pairing with `name`, or waits for the pairing `id`.
#[derive(Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct PairRequest {
    pub name: Option<String>,
    pub id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum PairingState {
    Waiting,
    Approved,
    Rejected,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Pairing {
    pub id: String,
    /// The app shows the same code.
    pub code: String,
    pub state: PairingState,
    /// Given once, on approval.
    pub token: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct ProjectList {
    pub projects: Vec<ProjectLabel>,
}

#[derive(Debug, Serialize, TS)]
pub struct TurnList {
    pub turns: Vec<Turn>,
    /// The model has yet to be told something, such as an undo. The next message of any kind carries it.
    pub has_news: bool,
    /// The user's requests among that news.
    pub queued: Vec<QueuedRequest>,
    /// The latest of the tasks that the model ended, newest first.
    pub tasks: Vec<Task>,
}

/// A later request in a conversation.
#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct FollowUp {
    pub request: String,
    /// The caller will hand back the message's receipt once it is sent. Otherwise its news counts as told at once.
    pub confirms: Option<bool>,
}

/// What the user has typed.
#[derive(Debug, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct TypedRequest {
    pub request: String,
}

/// Where a conversation's chat is.
#[derive(Debug, Deserialize, TS)]
#[non_exhaustive]
pub struct ChatAddress {
    pub address: String,
}

/// The start of a path, as typed after an `@`.
#[derive(Debug, Deserialize, TS)]
#[non_exhaustive]
pub struct TypedPath {
    pub typed: String,
}

#[derive(Debug, Serialize, TS)]
#[non_exhaustive]
pub struct PathList {
    pub paths: Vec<String>,
}

/// Asks for a reminder.
#[derive(Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
#[non_exhaustive]
pub struct ReminderRequest {
    /// As in a `FollowUp`.
    pub confirms: Option<bool>,
}

/// Says that the message which came with `receipt` is in the chat.
#[derive(Debug, Deserialize, TS)]
#[non_exhaustive]
pub struct Told {
    pub receipt: String,
}

/// Text to send to the chat.
#[derive(Debug, Serialize, TS)]
pub struct ChatMessage {
    pub message: String,
    /// Set if it carries news, and the caller `confirms`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub receipt: Option<String>,
}

/// Names the tab that delivers a result.
#[derive(Debug, Default, Deserialize, TS)]
pub struct Courier {
    pub tab: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct ErrorBody {
    pub error: Error,
    /// It is the route that was not found, and not what it names.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub no_route: Option<bool>,
}
