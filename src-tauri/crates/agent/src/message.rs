//! The messages of a session, as they are saved and as an API takes them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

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

/// The `messages` of a request to `server`.
pub(crate) fn wire(system: &str, messages: &[Message], server: &str) -> Vec<Value> {
    let reasons = messages.iter().any(
        |message| matches!(message, Message::Assistant(reply) if reply.server == server && reply.reasoning_content.is_some()),
    );
    // Some chat templates refuse two user messages in a row, which a stop or a summary leaves.
    let runs = messages.chunk_by(|a, b| matches!((a, b), (Message::User { .. }, Message::User { .. })));
    let each = runs.map(|run| match &run[0] {
        Message::User { .. } => user(run),
        Message::Assistant(reply) => assistant(reply, reply.server == server, reasons),
        Message::Tool { id, text } => json!({ "role": "tool", "tool_call_id": id, "content": text }),
    });
    std::iter::once(json!({ "role": "system", "content": system })).chain(each).collect()
}

fn user(run: &[Message]) -> Value {
    let mut texts = Vec::new();
    let mut pictures = Vec::new();
    for message in run {
        if let Message::User { text, images } = message {
            texts.push(text.as_str());
            pictures.extend(images.iter().map(|url| json!({ "type": "image_url", "image_url": { "url": url } })));
        }
    }
    let text = texts.join("\n\n");
    if pictures.is_empty() {
        return json!({ "role": "user", "content": text });
    }
    pictures.insert(0, json!({ "type": "text", "text": text }));
    json!({ "role": "user", "content": pictures })
}

fn assistant(reply: &Reply, own: bool, reasons: bool) -> Value {
    let kept = |extra: &Map<String, Value>| Value::Object(if own { extra.clone() } else { Map::new() });
    let mut message = kept(&reply.extra);
    message["role"] = "assistant".into();
    message["content"] = reply.text.as_str().into();
    match &reply.reasoning_content {
        Some(reasoning) if own => message["reasoning_content"] = reasoning.as_str().into(),
        _ if reasons && !reply.calls.is_empty() => message["reasoning_content"] = "".into(),
        _ => {}
    }
    let calls = reply.calls.iter().map(|call| {
        // Servers parse the arguments of earlier calls too, and refuse a request in which they are broken.
        let sound = call.parsed().is_ok() && !call.arguments.trim().is_empty();
        let mut sent = kept(&call.extra);
        sent["id"] = call.id.as_str().into();
        sent["type"] = "function".into();
        sent["function"] =
            json!({ "name": wire_name(&call.name), "arguments": if sound { &call.arguments } else { "{}" } });
        sent
    });
    if !reply.calls.is_empty() {
        message["tool_calls"] = calls.collect();
    }
    message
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
