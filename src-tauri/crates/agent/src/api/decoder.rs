//! Turns the bytes of a streamed response into a reply. It does no I/O.

use codedrop_words::{phrase, t};
use serde_json::{Map, Value};

use super::fault::Fault;
use super::thinking::Splitter;
use crate::{Event, Reply, Tokens, ToolCall};

const MAX_BYTES: usize = 128 << 20;
const MAX_LINE_BYTES: usize = 16 << 20;
const MAX_CALLS: usize = 1000;

/// A whole reply, with what the server said about it.
#[derive(Debug)]
pub struct Completion {
    pub reply: Reply,
    pub tokens: Tokens,
    /// It ended at the server's limit on output.
    pub cut_off: bool,
}

/// Gathers one reply: [`feed`](Self::feed) it each read as it comes, then [`finish`](Self::finish).
#[derive(Default)]
pub struct Decoder {
    /// The start of a line whose end has not come, which may hold half a character.
    line: Vec<u8>,
    /// The start of an event that is spread over several lines.
    data: Vec<u8>,
    received: usize,
    splitter: Splitter,
    reply: Reply,
    /// The `index` that each call came with.
    indexes: Vec<Option<u64>>,
    usage: Value,
    finish: Option<String>,
    done: bool,
}

impl Decoder {
    /// Takes the bytes of one read. Gives whether they held more than comments.
    pub fn feed(&mut self, bytes: &[u8], emit: &dyn Fn(Event)) -> Result<bool, Fault> {
        self.received += bytes.len();
        if self.received > MAX_BYTES || self.line.len() + self.data.len() > MAX_LINE_BYTES {
            return Err(Fault::Final(phrase!("api.too_long")));
        }
        let mut alive = false;
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            self.line.extend(piece);
            if matches!(piece.last(), Some(b'\n' | b'\r')) {
                alive |= self.take_line(emit)?;
            }
        }
        Ok(alive)
    }

    /// The server has said that nothing more comes.
    pub fn is_done(&self) -> bool {
        self.done
    }

    pub(super) fn has_finished(&self) -> bool {
        self.done || self.finish.is_some()
    }

    fn take_line(&mut self, emit: &dyn Fn(Event)) -> Result<bool, Fault> {
        let line = std::mem::take(&mut self.line);
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        let Some(data) = line.strip_prefix(b"data:").map(<[u8]>::trim_ascii).filter(|_| !self.done) else {
            return Ok(false);
        };
        if data == b"[DONE]" {
            self.done = true;
            return Ok(true);
        }
        // Some servers put no blank line between events, so an event ends where its JSON does.
        self.data.extend(data);
        match serde_json::from_str::<Value>(&String::from_utf8_lossy(&self.data)) {
            Ok(chunk) => {
                self.take_chunk(&chunk, emit)?;
                self.data.clear();
                Ok(true)
            }
            Err(error) if error.is_eof() => Ok(false),
            Err(error) => Err(Fault::passing(phrase!("api.broken_event", error))),
        }
    }

    /// Takes one event, or the whole answer of a server that does not stream.
    pub(super) fn take_chunk(&mut self, chunk: &Value, emit: &dyn Fn(Event)) -> Result<(), Fault> {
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
        Ok(())
    }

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

    /// Gives the reply, if the server finished it.
    pub fn finish(mut self, emit: &dyn Fn(Event)) -> Result<Completion, Fault> {
        let last = self.take_line(emit);
        if !self.has_finished() {
            last?;
            return Err(Fault::passing(phrase!("api.cut_short")));
        }
        self.reply.text += &self.splitter.end(emit);
        let mut ids = std::collections::HashSet::new();
        for call in &mut self.reply.calls {
            if call.id.is_empty() || !ids.insert(call.id.clone()) {
                let id = codedrop_engine::random_id(9).map_err(|error| Fault::Final(error.to_string().into()))?;
                call.id = format!("call_{id}");
            }
        }
        let cut_off = self.finish.as_deref() == Some("length");
        Ok(Completion { reply: self.reply, tokens: Tokens::reported(&self.usage), cut_off })
    }
}

fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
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
