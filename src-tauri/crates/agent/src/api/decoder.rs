//! Turns the bytes of a streamed response into a reply. It does no I/O.

use std::collections::HashSet;

use codedrop_engine::model::Api;
use codedrop_words::phrase;
use serde_json::Value;

use super::fault::Fault;
use super::{chat, messages, responses};
use crate::{Event, Native, Reply, Tokens};

const MAX_BYTES: usize = 128 << 20;
const MAX_LINE_BYTES: usize = 16 << 20;
pub(super) const MAX_CALLS: usize = 1000;

/// A whole reply, with what the server said about it.
#[derive(Debug)]
pub struct Completion {
    pub reply: Reply,
    pub tokens: Tokens,
    /// It ended at the server's limit on output.
    pub cut_off: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Going,
    /// The reply is whole, and only the count of its tokens may still come.
    Finished,
    /// The server has said that nothing more comes.
    Done,
}

/// Puts one API's events together.
pub(super) trait Gatherer: Send + Sync {
    /// Takes one event, or the whole answer of a server that does not stream. Gives whether the reply has moved on.
    fn take(&mut self, event: &Value, emit: &dyn Fn(Event)) -> Result<bool, Fault>;

    /// Takes `[DONE]`, which ends a reply only in Chat Completions. Gateways add it to any stream, even a broken one.
    fn take_end_mark(&mut self) {}

    fn progress(&self) -> Progress;

    /// Gives the reply, and the items in which the server wants it back. Is called only once it has finished.
    fn finish(self: Box<Self>, emit: &dyn Fn(Event)) -> Result<(Completion, Vec<Value>), Fault>;
}

/// Gathers one reply: [`feed`](Self::feed) it each read as it comes, then [`finish`](Self::finish).
///
/// The default one reads Chat Completions.
pub struct Decoder {
    api: Api,
    gatherer: Box<dyn Gatherer>,
    /// The start of a line whose end has not come, which may hold half a character.
    line: Vec<u8>,
    /// The start of an event that is spread over several lines.
    data: Vec<u8>,
    received: usize,
}

impl Default for Decoder {
    fn default() -> Self {
        Self::of(Api::Chat)
    }
}

impl Decoder {
    pub fn of(api: Api) -> Self {
        let gatherer: Box<dyn Gatherer> = match api {
            Api::Chat => Box::<chat::Chunks>::default(),
            Api::Responses => Box::<responses::Items>::default(),
            Api::Messages => Box::<messages::Blocks>::default(),
        };
        Self { api, gatherer, line: Vec::new(), data: Vec::new(), received: 0 }
    }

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

    /// Takes the whole answer of a server that does not stream.
    pub(super) fn feed_whole(&mut self, body: &str, emit: &dyn Fn(Event)) -> Result<(), Fault> {
        let Ok(whole) = serde_json::from_str(body) else { return self.feed(body.as_bytes(), emit).map(drop) };
        self.received += body.len();
        self.gatherer.take(&whole, emit).map(drop)
    }

    /// The server has said that nothing more comes.
    pub fn is_done(&self) -> bool {
        self.gatherer.progress() == Progress::Done
    }

    pub(super) fn has_finished(&self) -> bool {
        self.gatherer.progress() != Progress::Going
    }

    fn take_line(&mut self, emit: &dyn Fn(Event)) -> Result<bool, Fault> {
        let line = std::mem::take(&mut self.line);
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        let Some(data) = line.strip_prefix(b"data:").map(<[u8]>::trim_ascii).filter(|_| !self.is_done()) else {
            return Ok(false);
        };
        if data == b"[DONE]" {
            self.gatherer.take_end_mark();
            return Ok(true);
        }
        // Some servers put no blank line between events, so an event ends where its JSON does.
        self.data.extend(data);
        match serde_json::from_str::<Value>(&String::from_utf8_lossy(&self.data)) {
            Ok(event) => {
                self.data.clear();
                self.gatherer.take(&event, emit)
            }
            Err(error) if error.is_eof() => Ok(false),
            Err(error) => Err(Fault::passing(phrase!("api.broken_event", error))),
        }
    }

    /// Gives the reply, if the server finished it.
    pub fn finish(mut self, emit: &dyn Fn(Event)) -> Result<Completion, Fault> {
        let last = self.take_line(emit);
        if !self.has_finished() {
            last?;
            return Err(Fault::passing(phrase!("api.cut_short")));
        }
        let (mut completion, mut items) = self.gatherer.finish(emit)?;
        if completion.reply.calls.len() > MAX_CALLS {
            return Err(Fault::Final(phrase!("api.too_many_calls", most = MAX_CALLS)));
        }
        let mut ids = HashSet::new();
        for call in &mut completion.reply.calls {
            if call.id.is_empty() || !ids.insert(call.id.clone()) {
                let id = codedrop_engine::random_id(9).map_err(|error| Fault::Final(error.to_string().into()))?;
                call.id = format!("call_{id}");
                // They have the id that no result will answer.
                items.clear();
            }
        }
        completion.reply.native = Some(Native { api: self.api, model: String::new(), prefix: String::new(), items });
        Ok(completion)
    }

    /// Not one byte has come.
    pub(super) fn is_empty(&self) -> bool {
        self.received == 0
    }
}

pub(super) fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}
