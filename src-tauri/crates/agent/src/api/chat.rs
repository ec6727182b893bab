//! Chat Completions, as real servers speak them.

use codedrop_engine::model::Api;
use codedrop_words::{phrase, t};
use serde_json::{Map, Value, json};

use super::decoder::{Completion, Gatherer, MAX_CALLS, Progress, filled};
use super::dialect::Feature;
use super::fault::Fault;
use super::thinking::Splitter;
use super::wire::{Body, Outgoing, Prefix, cache_mark};
use crate::message::wire_name;
use crate::{Event, Message, Reply, Tokens, ToolCall};

/// How gateways such as OpenRouter name Claude, which caches only where it is told to, and signs its reasoning.
const CLAUDE_BY_GATEWAY: &str = "anthropic/";

pub(super) fn body(outgoing: &Outgoing<'_>) -> Body {
    let Outgoing { request, endpoint, dialect, .. } = outgoing;
    let is_claude = request.model.starts_with(CLAUDE_BY_GATEWAY);
    let marks_cache = is_claude && dialect.takes(Feature::CacheMarks);
    let system = match marks_cache {
        true => json!([{ "type": "text", "text": request.system, "cache_control": cache_mark() }]),
        false => request.system.into(),
    };
    let mut messages = vec![json!({ "role": "system", "content": system })];
    let mut prefix = Prefix::of(request);
    let reasons = request.messages.iter().any(|message| {
        matches!(message, Message::Assistant(reply) if reply.server == endpoint.base_url && reply.reasoning_content.is_some())
    });
    // Some chat templates refuse two user messages in a row, which a stop or a summary leaves.
    for run in request.messages.chunk_by(|a, b| matches!((a, b), (Message::User { .. }, Message::User { .. }))) {
        let message = match &run[0] {
            Message::User { .. } => user(run),
            Message::Assistant(reply) => {
                let is_own = outgoing.is_from_here(reply, Api::Chat) && (!is_claude || prefix.preceded(reply));
                assistant(reply, is_own, reasons)
            }
            Message::Tool { id, text } => json!({ "role": "tool", "tool_call_id": id, "content": text }),
        };
        prefix.add(&message);
        messages.push(message);
    }

    let mut json = json!({ "model": request.model, "stream": true, "messages": messages });
    if !request.tools.is_empty() {
        json["tools"] = request.tools.into();
    }
    if dialect.takes(Feature::StreamOptions) {
        json["stream_options"] = json!({ "include_usage": true });
    }
    if marks_cache {
        json["cache_control"] = cache_mark();
    }
    if let Some(limit) = endpoint.max_output_tokens {
        json[if dialect.takes(Feature::MaxTokens) { "max_tokens" } else { "max_completion_tokens" }] = limit.into();
    }
    if let Some(effort) = &endpoint.reasoning_effort {
        json["reasoning_effort"] = effort.as_str().into();
    }
    Body { json, prefix: prefix.digest() }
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
        let mut sent = kept(&call.extra);
        sent["id"] = call.id.as_str().into();
        sent["type"] = "function".into();
        sent["function"] = json!({ "name": wire_name(&call.name), "arguments": call.sound_arguments() });
        sent
    });
    if !reply.calls.is_empty() {
        message["tool_calls"] = calls.collect();
    }
    message
}

#[derive(Default)]
pub(super) struct Chunks {
    splitter: Splitter,
    reply: Reply,
    /// The `index` that each call came with.
    indexes: Vec<Option<u64>>,
    usage: Value,
    finish: Option<String>,
    done: bool,
}

impl Gatherer for Chunks {
    fn take(&mut self, chunk: &Value, emit: &dyn Fn(Event)) -> Result<bool, Fault> {
        let choice = &chunk["choices"][0];
        if let Some(error) = [&chunk["error"], &choice["error"]].into_iter().find(|error| !error.is_null()) {
            return Err(Fault::in_stream(error));
        } else if choice["finish_reason"] == "error" {
            return Err(Fault::passing(phrase!("api.ended_with_error")));
        }
        if let Some(usage) = [&chunk["usage"], &choice["usage"]].into_iter().find(|usage| usage.is_object()) {
            self.usage = usage.clone();
        }
        self.done |= choice["delta"].is_null() && choice["message"].is_object();
        let delta = choice["delta"].as_object().or(choice["message"].as_object());
        let thought = ["reasoning_content", "reasoning"].into_iter().find_map(|name| filled(delta?.get(name)?));
        if let Some(text) = thought {
            emit(Event::Thinking(text.into()));
        }
        for (name, value) in delta.into_iter().flatten() {
            match (name.as_str(), value) {
                ("content" | "refusal", Value::String(text)) => self.reply.text += &self.splitter.take(text, emit),
                ("content", Value::Array(parts)) => {
                    let text: String = parts.iter().filter_map(|part| part["text"].as_str()).collect();
                    self.reply.text += &self.splitter.take(&text, emit);
                }
                ("reasoning_content", Value::String(text)) => {
                    *self.reply.reasoning_content.get_or_insert_default() += text
                }
                ("tool_calls", Value::Array(calls)) => {
                    for call in calls {
                        self.take_call(call, emit)?;
                    }
                }
                (_, Value::Array(_) | Value::Object(_)) => keep(&mut self.reply.extra, name, value),
                _ => {}
            }
        }
        self.finish = filled(&choice["finish_reason"]).map(Into::into).or(self.finish.take());
        Ok(true)
    }

    fn take_end_mark(&mut self) {
        self.done = true;
    }

    fn progress(&self) -> Progress {
        match (self.done, &self.finish) {
            (true, _) => Progress::Done,
            (false, Some(_)) => Progress::Finished,
            (false, None) => Progress::Going,
        }
    }

    fn finish(mut self: Box<Self>, emit: &dyn Fn(Event)) -> Result<(Completion, Vec<Value>), Fault> {
        let rest = self.splitter.end(emit);
        self.reply.text += &rest;
        let cut_off = self.finish.as_deref() == Some("length");
        let usage = &self.usage;
        let details = &usage["prompt_tokens_details"];
        let cached = details["cached_tokens"].as_u64().or(usage["prompt_cache_hit_tokens"].as_u64());
        let written = details["cache_write_tokens"].as_u64();
        let tokens =
            Tokens::reported(usage["prompt_tokens"].as_u64(), cached, written, usage["completion_tokens"].as_u64());
        Ok((Completion { reply: self.reply, tokens, cut_off }, Vec::new()))
    }
}

impl Chunks {
    fn take_call(&mut self, delta: &Value, emit: &dyn Fn(Event)) -> Result<(), Fault> {
        let index = delta["index"].as_u64();
        let id = filled(&delta["id"]);
        let name = filled(&delta["function"]["name"]);
        let more = match &delta["function"]["arguments"] {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            whole => whole.to_string(),
        };
        let calls = &mut self.reply.calls;
        let in_place = |at: &usize| index.is_none() || self.indexes[*at] == index;
        let by_id = (0..calls.len()).rev().filter(in_place).find(|at| Some(calls[*at].id.as_str()) == id);
        let by_place = (0..calls.len()).rev().find(in_place).filter(|at| id.is_none() || calls[*at].id.is_empty());
        // With nothing else to go by, a name after whole arguments starts the next call.
        let follows = |call: &ToolCall| {
            let whole = !call.arguments.is_empty() && !more.is_empty() && call.parsed().is_ok();
            name.is_some_and(|name| !call.name.is_empty() && (name != call.name || whole))
        };
        let at = by_id.or(by_place).filter(|at| !follows(&calls[*at])).unwrap_or(calls.len());
        if at == MAX_CALLS {
            return Err(Fault::Final(phrase!("api.too_many_calls", most = MAX_CALLS)));
        } else if at == calls.len() {
            calls.push(ToolCall::default());
            self.indexes.push(index);
        }
        let call = &mut calls[at];
        if let Some(id) = id {
            call.id = id.into();
        }
        if let Some(name) = name.filter(|_| call.name.is_empty()) {
            call.name = name.into();
            emit(Event::Busy(t!("busy.preparing", name)));
        }
        call.arguments += &more;
        let fields = delta.as_object().into_iter().flatten();
        let unknown = fields.filter(|(name, _)| !["index", "id", "type", "function"].contains(&name.as_str()));
        for (name, value) in unknown {
            keep(&mut call.extra, name, value);
        }
        Ok(())
    }
}

/// Keeps a field that we do not know. Lists grow, and the pieces of one entry's text are joined.
fn keep(extra: &mut Map<String, Value>, name: &str, value: &Value) {
    match value {
        Value::Null => {}
        Value::Array(items) => {
            for item in items {
                let Value::Array(kept) = extra.entry(name).or_insert(Value::Array(Vec::new())) else { return };
                if !kept.last_mut().is_some_and(|last| join(last, item)) {
                    kept.push(item.clone());
                }
            }
        }
        value => drop(extra.insert(name.into(), value.clone())),
    }
}

/// Gives whether `item` goes on from `last`, which has then taken it in.
fn join(last: &mut Value, item: &Value) -> bool {
    let textual = matches!(item["type"].as_str(), Some("reasoning.text" | "reasoning.summary"));
    if !textual
        || last["type"] != item["type"]
        || last["index"] != item["index"]
        || filled(&last["signature"]).is_some()
    {
        return false;
    }
    for (name, value) in item.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        match (&mut last[name], value) {
            (Value::String(text), Value::String(more)) if name == "text" || name == "summary" => *text += more,
            (place, value) => *place = value.clone(),
        }
    }
    true
}
