//! Anthropic's Messages API.

use std::collections::BTreeMap;

use codedrop_engine::model::Api;
use codedrop_words::{phrase, t};
use serde_json::{Map, Value, json};

use super::decoder::{Completion, Gatherer, Progress, filled};
use super::dialect::Feature;
use super::fault::Fault;
use super::wire::{Body, CallIds, Outgoing, Prefix, cache_mark};
use crate::message::wire_name;
use crate::{Event, Message, Reply, Tokens, ToolCall};

/// The version that gateways know too, and that still takes a temperature.
pub(super) const VERSION: &str = "2023-06-01";
/// The API demands a limit on output. This one suits every model, for a server that does not tell.
const UNLISTED_OUTPUT_TOKENS: u64 = 8192;
/// More would leave too little of the context for the input.
const MAX_DEFAULT_OUTPUT_TOKENS: u64 = 64_000;
const MIN_THINKING_TOKENS: u64 = 1024;

/// The entry of `model` among those that a server lists, where an alias lacks the date.
pub(super) fn entry_of<'a>(model: &str, listed: &'a [Value]) -> Option<&'a Value> {
    let is_date =
        |rest: &str| rest.len() == "-20260101".len() && rest.bytes().skip(1).all(|byte| byte.is_ascii_digit());
    let rest_of = |entry: &'a Value| entry["id"].as_str()?.strip_prefix(model);
    let exact = listed.iter().find(|entry| rest_of(entry) == Some(""));
    exact.or_else(|| listed.iter().find(|entry| rest_of(entry).is_some_and(is_date)))
}

/// `model` is what the server lists about the model, or null.
pub(super) fn body(outgoing: &Outgoing<'_>, model: &Value) -> Body {
    let Outgoing { request, endpoint, dialect, .. } = outgoing;
    let (messages, prefix) = messages(outgoing);
    let listed_limit = model["max_tokens"].as_u64().filter(|limit| *limit > 0);
    let usual_limit = listed_limit.map_or(UNLISTED_OUTPUT_TOKENS, |limit| limit.min(MAX_DEFAULT_OUTPUT_TOKENS));
    let limit = endpoint.max_output_tokens.unwrap_or(usual_limit);
    let mut json = json!({ "model": request.model, "stream": true, "max_tokens": limit });
    if !request.tools.is_empty() {
        json["tools"] = request.tools.iter().map(tool).collect();
    }
    let marks_cache = dialect.takes(Feature::CacheMarks);
    if let Some(mut system) = text_block(request.system) {
        if marks_cache {
            system["cache_control"] = cache_mark();
        }
        json["system"] = json!([system]);
    }
    if marks_cache {
        // At the top level, the mark follows the last block by itself, and the messages stay as they were.
        json["cache_control"] = cache_mark();
    }

    let supports = |kind: &str| model["capabilities"]["thinking"]["types"][kind]["supported"].as_bool();
    let adaptive = json!({ "type": "adaptive", "display": "summarized" });
    match (endpoint.reasoning_effort.as_deref(), supports("adaptive")) {
        (None, Some(true)) if endpoint.temperature.is_none() => json["thinking"] = adaptive,
        (None | Some("none"), _) => {}
        (Some(effort), Some(true) | None) => {
            json["thinking"] = adaptive;
            json["output_config"] = json!({ "effort": effort });
        }
        (Some(effort), Some(false)) => {
            let budget = budget_for(effort).min(limit * 3 / 4);
            if supports("enabled") == Some(true) && budget >= MIN_THINKING_TOKENS && may_think(&messages) {
                json["thinking"] = json!({ "type": "enabled", "budget_tokens": budget });
            }
        }
    }
    json["messages"] = messages.into();
    Body { json, prefix }
}

fn budget_for(effort: &str) -> u64 {
    match effort {
        "minimal" | "low" => 2048,
        "medium" => 8192,
        "high" => 16_384,
        _ => 32_768,
    }
}

/// With a budget, a turn that is under way must have begun with thinking.
fn may_think(messages: &[Value]) -> bool {
    let is_request = |message: &Value| message["role"] == "user" && message["content"][0]["type"] != "tool_result";
    let first_reply = messages.iter().rposition(is_request).and_then(|at| messages.get(at + 1));
    first_reply.is_none_or(|reply| is_thinking(&reply["content"][0]))
}

fn is_thinking(block: &Value) -> bool {
    block["type"] == "thinking" || block["type"] == "redacted_thinking"
}

/// A schema may have no alternatives at its root, so it gets the properties of them all.
fn tool(tool: &Value) -> Value {
    let function = &tool["function"];
    let mut schema = function["parameters"].as_object().cloned().unwrap_or_default();
    let mut properties = schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    for keyword in ["anyOf", "oneOf", "allOf"] {
        let branches = schema.shift_remove(keyword).unwrap_or_default();
        let each = branches.as_array().into_iter().flatten().filter_map(|branch| branch["properties"].as_object());
        for (name, property) in each.flatten() {
            properties.entry(name).or_insert_with(|| property.clone());
        }
    }
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties.into());
    json!({ "name": function["name"], "description": function["description"], "input_schema": schema })
}

/// The messages, and the prefix that they make.
fn messages(outgoing: &Outgoing<'_>) -> (Vec<Value>, String) {
    let mut sent = Vec::new();
    let mut prefix = Prefix::of(outgoing.request);
    let mut ids = CallIds::default();
    let is_users = |message: &Message| !matches!(message, Message::Assistant(_));
    // The results, and whatever the user adds after them, are one message.
    for run in outgoing.request.messages.chunk_by(|a, b| is_users(a) && is_users(b)) {
        let message = if let Message::Assistant(reply) = &run[0] {
            let blocks = match outgoing.own_items(reply, Api::Messages).filter(|_| prefix.preceded(reply)) {
                Some(own) => {
                    ids.keep(reply);
                    own.to_vec()
                }
                None => retold(reply, &mut ids),
            };
            json!({ "role": "assistant", "content": blocks })
        } else {
            json!({ "role": "user", "content": Vec::from_iter(run.iter().flat_map(|message| user(message, &ids))) })
        };
        prefix.add(&message);
        sent.push(message);
    }
    (sent, prefix.digest())
}

/// A blank one is refused.
fn text_block(text: &str) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({ "type": "text", "text": text }))
}

fn user(message: &Message, ids: &CallIds) -> Vec<Value> {
    let image = |address: &String| {
        let (kind, data) = address.strip_prefix("data:")?.split_once(";base64,")?;
        Some(json!({ "type": "image", "source": { "type": "base64", "media_type": kind, "data": data } }))
    };
    match message {
        Message::User { text, images } => text_block(text).into_iter().chain(images.iter().filter_map(image)).collect(),
        Message::Tool { id, text } => {
            vec![json!({ "type": "tool_result", "tool_use_id": ids.of(id), "content": text })]
        }
        Message::Assistant(_) => Vec::new(),
    }
}

/// A reply without its thinking.
fn retold(reply: &Reply, ids: &mut CallIds) -> Vec<Value> {
    let mut blocks = Vec::from_iter(text_block(&reply.text));
    for call in &reply.calls {
        let input = call.parsed().unwrap_or_default();
        blocks.push(
            json!({ "type": "tool_use", "id": ids.issue(&call.id), "name": wire_name(&call.name), "input": input }),
        );
    }
    blocks
}

#[derive(Default)]
pub(super) struct Blocks {
    by_index: BTreeMap<u64, Block>,
    usage: Map<String, Value>,
    stop_reason: Option<String>,
    done: bool,
}

#[derive(Default)]
struct Block {
    fields: Map<String, Value>,
    /// The pieces of a call's input.
    json: String,
    is_whole: bool,
}

impl Block {
    fn text(&self, name: &str) -> &str {
        self.fields.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    fn extend(&mut self, name: &str, more: &str) {
        match self.fields.get_mut(name) {
            Some(Value::String(text)) => *text += more,
            _ => drop(self.fields.insert(name.into(), more.into())),
        }
    }

    /// The call that it holds, whose input it then has as an object.
    fn take_call(&mut self) -> ToolCall {
        let arguments = match self.fields.get("input") {
            Some(input) if self.json.is_empty() => input.to_string(),
            _ => std::mem::take(&mut self.json),
        };
        let call =
            ToolCall { id: self.text("id").into(), name: self.text("name").into(), arguments, ..ToolCall::default() };
        self.fields.insert("input".into(), call.parsed().unwrap_or_default().into());
        call
    }
}

impl Blocks {
    fn start(&mut self, index: u64, block: &Value, emit: &dyn Fn(Event)) -> &mut Block {
        if let Some(text) = filled(&block["text"]) {
            emit(Event::Text(text.into()));
        } else if let Some(name) = filled(&block["name"]) {
            emit(Event::Busy(t!("busy.preparing", name)));
        }
        let started = self.by_index.entry(index).or_default();
        started.fields = block.as_object().cloned().unwrap_or_default();
        started
    }

    fn take_delta(&mut self, index: u64, delta: &Value, emit: &dyn Fn(Event)) {
        let Some(block) = self.by_index.get_mut(&index) else { return };
        if let Some(text) = filled(&delta["text"]) {
            block.extend("text", text);
            emit(Event::Text(text.into()));
        } else if let Some(thought) = filled(&delta["thinking"]) {
            block.extend("thinking", thought);
            emit(Event::Thinking(thought.into()));
        } else if let Some(signature) = filled(&delta["signature"]) {
            block.extend("signature", signature);
        } else if let Some(json) = filled(&delta["partial_json"]) {
            block.json += json;
        }
    }

    /// Later counts include the earlier ones, and may leave some out.
    fn count(&mut self, usage: &Value) {
        let counts = usage.as_object().into_iter().flatten().filter(|(_, count)| count.is_u64());
        self.usage.extend(counts.map(|(name, count)| (name.clone(), count.clone())));
    }

    /// The API leaves the cached tokens out of its count of the input.
    fn tokens(&self) -> Tokens {
        let count = |name: &str| self.usage.get(name).and_then(Value::as_u64);
        let read = count("cache_read_input_tokens");
        let written = count("cache_creation_input_tokens");
        let input =
            count("input_tokens").map(|fresh| [read, written].into_iter().flatten().fold(fresh, u64::saturating_add));
        Tokens::reported(input, read, written, count("output_tokens"))
    }
}

impl Gatherer for Blocks {
    fn take(&mut self, event: &Value, emit: &dyn Fn(Event)) -> Result<bool, Fault> {
        let index = event["index"].as_u64().unwrap_or_default();
        match event["type"].as_str().unwrap_or_default() {
            _ if !event["error"].is_null() => return Err(Fault::in_stream(&event["error"])),
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" => _ = self.start(index, &event["content_block"], emit),
            "content_block_delta" => self.take_delta(index, &event["delta"], emit),
            "content_block_stop" => self.by_index.entry(index).or_default().is_whole = true,
            "message_delta" => {
                self.count(&event["usage"]);
                self.stop_reason = filled(&event["delta"]["stop_reason"]).map(Into::into).or(self.stop_reason.take());
            }
            "message_stop" => self.done = true,
            "message" => {
                for (index, block) in (0..).zip(event["content"].as_array().into_iter().flatten()) {
                    self.start(index, block, emit).is_whole = true;
                }
                self.count(&event["usage"]);
                self.stop_reason = filled(&event["stop_reason"]).map(Into::into);
                self.done = true;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn progress(&self) -> Progress {
        match (self.done, &self.stop_reason) {
            (true, _) => Progress::Done,
            (false, Some(_)) => Progress::Finished,
            (false, None) => Progress::Going,
        }
    }

    fn finish(self: Box<Self>, _: &dyn Fn(Event)) -> Result<(Completion, Vec<Value>), Fault> {
        let cut_off = match self.stop_reason.as_deref() {
            Some("refusal") => return Err(Fault::Final(phrase!("api.declined"))),
            Some("model_context_window_exceeded") => return Err(Fault::Overflow(phrase!("api.context_filled"))),
            reason => reason == Some("max_tokens"),
        };
        let tokens = self.tokens();
        let last = self.by_index.keys().next_back().copied();
        let mut reply = Reply::default();
        let mut items = Vec::new();
        for (index, mut block) in self.by_index {
            // Broken arguments are answered with an error. With none, a call that was cut off would run.
            let lacks_input = cut_off && Some(index) == last && block.json.is_empty();
            match block.text("type") {
                "tool_use" if block.is_whole && !lacks_input => reply.calls.push(block.take_call()),
                "text" if !block.text("text").trim().is_empty() => reply.text += block.text("text"),
                "thinking" | "redacted_thinking" if block.is_whole => {}
                _ => continue,
            }
            items.push(block.fields.into());
        }
        // A message may not end in thinking.
        while items.pop_if(|block| is_thinking(block)).is_some() {}
        Ok((Completion { reply, tokens, cut_off }, items))
    }
}
