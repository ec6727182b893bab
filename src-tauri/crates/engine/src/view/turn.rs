//! Conversations and their turns.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Decision, Mode, ProjectLabel, Status};

/// How a conversation reaches the engine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Door {
    Browser,
    /// The desktop app's Copy and paste page.
    Paste,
    /// The bundled reply behind "Try it".
    Sample,
    Terminal,
    Mcp,
    /// An MCP client that a chat's own site runs, and that comes through the user's tunnel.
    Connector,
}

/// Who is asking.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Asker {
    pub door: Door,
    /// The site or client, as in `ChatGPT`.
    pub name: Option<String>,
}

/// How long a message to the chat may be.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Limits {
    /// The size that results are fitted to, and that the first message fills with code.
    pub message_bytes: Option<usize>,
    /// The most that the site takes.
    pub site_chars: Option<usize>,
}

/// The start of a conversation.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct NewConversation {
    pub project: String,
    #[serde(default)]
    pub request: String,
    pub site: Option<String>,
    pub limits: Option<Limits>,
    /// An earlier conversation, whose request and changes the first message carries over.
    pub continues: Option<String>,
    /// What the model last said there.
    pub last_said: Option<String>,
    /// `false` leaves out the code that would be chosen for the request.
    pub code: Option<bool>,
    /// Files from which no code is chosen.
    pub without: Option<Vec<String>>,
    /// Only writes the first message: nothing is started or recorded, and the id is empty.
    pub preview: Option<bool>,
}

/// A new conversation and the first message to send.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Opening {
    pub id: String,
    pub message: String,
    /// The files whose text is in it: those that the request names with `@`, and then the best first.
    pub quoted: Vec<QuotedFile>,
    /// The project is so large that a part of it could not be searched in time.
    pub indexing: bool,
}

/// A file of which a first message holds some or all.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct QuotedFile {
    pub path: String,
    /// The first and the last line of each passage.
    pub lines: Vec<(u64, u64)>,
    pub whole: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct ConversationInfo {
    pub id: String,
    pub project: ProjectLabel,
    pub asker: Asker,
    /// The user's first request.
    pub request: String,
    pub created_at: i64,
}

/// How a reply was read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The model's exact text.
    #[default]
    Stream,
    /// The model's exact text, by the reply's Copy button, once the site has shown that the reply is whole.
    Copy,
    /// Rendered text, which may have lost line breaks: its changes always ask.
    Page,
    Paste,
}

/// A model's reply, to be run once.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Reply {
    pub reply_id: String,
    pub text: String,
    #[serde(default)]
    pub source: Source,
    /// Names the message of ours that the reply answers.
    pub answers: Option<String>,
    /// `false` if the code blocks may be cut short, which refuses changes and commands.
    pub whole: Option<bool>,
    /// The chat's page altered file text in the message that this answers, which refuses changes and commands.
    pub altered: Option<bool>,
    /// Replaces the conversation's limits.
    pub limits: Option<Limits>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum TurnState {
    Running,
    /// For the user's approval.
    Waiting,
    Done,
}

/// How far a turn's message has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    /// There is nothing to send: the turn has no calls, is not done, was cancelled or has been superseded.
    None,
    Pending,
    Claimed,
    Delivered,
}

/// Whether a turn's changes can be taken back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum UndoState {
    None,
    Available,
    Asking,
    Undone,
}

/// A call as it stands in the reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CallLabel {
    pub tool: String,
    /// Its main argument, on one line.
    pub summary: String,
    /// Its place among the reply's top-level fenced blocks outside thinking, from 0.
    pub block: usize,
    /// Equal for calls with the same tool and arguments.
    pub fingerprint: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CallResult {
    pub tool: String,
    pub status: Status,
    pub output: String,
    /// The user declined some of its hunks or files.
    pub partial: bool,
    /// The policy's decision, if the call got that far.
    pub reason: Option<Decision>,
    /// Whether its command ran in the sandbox. It is set in auto mode alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub sandboxed: Option<bool>,
}

/// One reply going through the stages.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Turn {
    pub id: String,
    pub conversation: String,
    /// The id of its task.
    pub task: String,
    pub reply_id: String,
    pub answers: Option<String>,
    pub source: Source,
    pub state: TurnState,
    /// Grows whenever the turn changes.
    pub revision: u64,
    pub mode: Mode,
    pub created_at: i64,
    /// The reply's prose.
    pub said: String,
    pub calls: Vec<CallLabel>,
    /// How many of the calls after the last result are being written or run.
    pub acting: usize,
    /// The places of the calls whose command the user stopped.
    pub stopped: Vec<usize>,
    /// In the order of `calls`, and as long once the turn is done.
    pub results: Vec<CallResult>,
    /// What was found after its changes. They never alter a call's status.
    pub checks: Vec<TurnCheck>,
    /// How often the most stubborn of its failed calls has failed since the last request or change.
    pub repeats: u32,
    /// The model ended its task, all went well, and the message need not be sent.
    pub finished: bool,
    /// The model's account of a finished task, for the user.
    pub summary: Option<String>,
    /// Exactly what goes back to the chat. A reply with no call has none.
    pub message: Option<String>,
    /// A longer form of a message that was cut and is not yet sent, for a site that takes an attachment.
    pub full_message: Option<String>,
    pub delivery: Delivery,
    pub undo: UndoState,
    /// It is past the age limit, or its session was deleted, so its text is gone.
    pub pruned: bool,
}

/// One finding of the check stage.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct TurnCheck {
    /// `syntax`, `diagnostics`, or `check` for the project's check command.
    pub name: String,
    /// The command, or the first file with a problem.
    pub subject: String,
    pub status: Status,
    pub output: String,
    /// Whether its command ran in the sandbox. It is set in auto mode alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub sandboxed: Option<bool>,
}

/// A message for the chat that answers no reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Outgoing {
    pub message: String,
    /// Set if it carries news. Hand it back once the message is sent.
    pub receipt: Option<String>,
}

/// A request that the user typed while the model was at work, and that the model has yet to get.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct QueuedRequest {
    pub id: i64,
    pub request: String,
    /// It is in a result that a tab has begun to send, so it can no longer be withdrawn.
    pub leaving: bool,
}

/// The answer to a tab that wants to deliver a turn's message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Claim {
    pub granted: bool,
    /// The lease was held before, so the message may be in the transcript already.
    pub taken_over: bool,
    pub turn: Turn,
}

/// One row of a project's activity.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Activity {
    /// Pass the last row's to get the next page.
    pub cursor: i64,
    pub asker: Asker,
    pub request: String,
    pub turn: Turn,
}

/// A command that is running, or a background job that has ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Job {
    pub id: String,
    pub project: String,
    pub turn: String,
    pub command: String,
    pub background: bool,
    pub sandboxed: bool,
    pub started_at: i64,
    pub running: bool,
    pub exit_code: Option<i32>,
    /// The end of its output so far.
    pub tail: String,
}
