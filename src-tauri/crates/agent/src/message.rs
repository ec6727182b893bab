//! The messages of a session, as they are saved, whichever API they go to.

use codedrop_engine::model::Api;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::usage::tokens_in;

const TOKENS_IN_AN_IMAGE: u64 = 1200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub enum Message {
    /// `images` are `data:` addresses.
    User {
        text: String,
        images: Vec<String>,
    },
    Assistant(Reply),
    Tool {
        id: String,
        text: String,
    },
}

/// What a model answered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// `Some` if the server sent the field at all, since it then wants it back.
    pub reasoning_content: Option<String>,
    /// Fields that only `server` knows.
    pub extra: Map<String, Value>,
    /// The address that it came from.
    pub server: String,
    /// Sessions from before there were three APIs have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub native: Option<Native>,
}

/// Who made a reply, and the form in which they want it back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Native {
    pub(crate) api: Api,
    pub(crate) model: String,
    /// The hash of the request that it answered, where its reasoning is bound to that.
    pub(crate) prefix: String,
    /// As the server sent them, with their reasoning. Chat Completions has none.
    pub(crate) items: Vec<Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As they were sent, which may be broken JSON.
    pub arguments: String,
    pub extra: Map<String, Value>,
}

impl ToolCall {
    pub(crate) fn parsed(&self) -> serde_json::Result<Map<String, Value>> {
        serde_json::from_str(if self.arguments.trim().is_empty() { "{}" } else { &self.arguments })
    }

    /// Servers parse the arguments of earlier calls too, and refuse a request in which they are broken.
    pub(crate) fn sound_arguments(&self) -> &str {
        if self.parsed().is_ok() && !self.arguments.trim().is_empty() { &self.arguments } else { "{}" }
    }
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), images: Vec::new() }
    }

    pub(crate) fn tokens(&self) -> u64 {
        4 + match self {
            Self::User { text, images } => tokens_in(text) + TOKENS_IN_AN_IMAGE * images.len() as u64,
            Self::Tool { text, .. } => tokens_in(text),
            Self::Assistant(reply) => {
                tokens_in(&reply.text) + reply.calls.iter().map(|call| 8 + tokens_in(&call.arguments)).sum::<u64>()
            }
        }
    }
}

/// A name that every API takes: at most 64 of `A-Za-z0-9_-`. One that must change gains a checksum, to stay its own.
pub(crate) fn wire_name(name: &str) -> String {
    let fits = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    if (1..=64).contains(&name.len()) && name.chars().all(fits) {
        return name.to_owned();
    }
    let sum = name.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    format!("{}_{sum:08x}", name.chars().map(|c| if fits(c) { c } else { '_' }).take(55).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::wire_name;

    #[test]
    fn names_that_an_api_would_refuse_stay_apart() {
        let long = "x".repeat(70);
        assert_eq!(wire_name("read_file"), "read_file");
        assert_eq!(wire_name(&long).len(), 64);
        assert_ne!(wire_name(&long), wire_name(&format!("{long}y")));
        assert!(wire_name("mcp__文件__读").is_ascii());
        assert_ne!(wire_name("mcp__文件__读"), wire_name("mcp__文件__写"));
    }
}
