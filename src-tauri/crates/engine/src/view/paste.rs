//! A conversation whose messages the user carries by copy and paste.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Error, QueuedRequest};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct PasteChat {
    pub conversation: String,
    /// What to paste into the chat now.
    pub outgoing: Option<PasteMessage>,
    /// The files that the first message quotes.
    pub quoted: Vec<String>,
    pub queued: Vec<QueuedRequest>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Purpose {
    First,
    Result,
    Request,
    Reminder,
}

/// A message for the chat, with what it tells the model for the first time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct PasteMessage {
    pub purpose: Purpose,
    pub text: String,
    /// The turn that was the newest when it was made.
    pub after: Option<String>,
    /// The turn whose result it carries.
    pub result: Option<String>,
    /// Names the news that it carries.
    pub receipt: Option<String>,
}

/// What became of a pasted text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Pasted {
    Started {
        turn: String,
    },
    /// It is a message of ours, whose examples must not run.
    Own,
    /// It is the reply of this turn, the newest.
    Repeat {
        turn: String,
    },
}

/// Whether the global shortcut for copy and paste works.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ShortcutState {
    #[default]
    Off,
    On {
        keys: String,
    },
    /// The setting names no key with Ctrl, Alt or Super.
    Invalid {
        keys: String,
    },
    /// Another program has it.
    Taken {
        keys: String,
    },
    /// The desktop gives programs no global keys.
    Unsupported,
    Failed {
        error: Error,
    },
}
