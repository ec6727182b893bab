//! OpenAI's Responses API, with nothing stored on its side.

use codedrop_engine::model::Api;
use codedrop_words::{phrase, t};
use serde_json::{Value, json};

use super::decoder::{Completion, Gatherer, Progress, filled};
use super::dialect::Feature;
use super::fault::Fault;
use super::wire::{Body, CallIds, Outgoing};
use crate::message::wire_name;
use crate::{Event, Message, Reply, Tokens, ToolCall};

/// A lower limit is refused.
const MIN_OUTPUT_TOKENS: u64 = 16;

pub(super) fn body(outgoing: &Outgoing<'_>) -> Body {
    let Outgoing { request, endpoint, dialect, cache_key } = outgoing;
    let mut json = json!({
        "model": request.model,
        "stream": true,
        "store": false,
        "instructions": request.system,
        "input": input(outgoing),
    });
    if !request.tools.is_empty() {
        json["tools"] = request.tools.iter().map(tool).collect();
    }
    if dialect.takes(Feature::EncryptedReasoning) {
        json["include"] = json!(["reasoning.encrypted_content"]);
    }
    if let Some(key) = cache_key.filter(|_| dialect.takes(Feature::CacheKey)) {
        json["prompt_cache_key"] = key.into();
    }
    if let Some(limit) = endpoint.max_output_tokens {
        json["max_output_tokens"] = limit.max(MIN_OUTPUT_TOKENS).into();
    }
    if let Some(effort) = &endpoint.reasoning_effort {
        json["reasoning"] = json!({ "effort": effort });
        if effort != "none" && dialect.takes(Feature::ReasoningSummary) {
            json["reasoning"]["summary"] = "auto".into();
        }
    }
    Body { json, prefix: String::new() }
}

/// With `strict` left out, the model would fill in every optional argument.
fn tool(tool: &Value) -> Value {
    let function = &tool["function"];
    json!({
        "type": "function",
        "name": function["name"],
        "description": function["description"],
        "parameters": function["parameters"],
        "strict": false,
    })
}

fn input(outgoing: &Outgoing<'_>) -> Vec<Value> {
    let mut items = Vec::new();
    let mut ids = CallIds::default();
    for message in outgoing.request.messages {
        match message {
            Message::User { text, images } => items.push(user(text, images)),
            Message::Tool { id, text } => {
                items.push(json!({ "type": "function_call_output", "call_id": ids.of(id), "output": text }));
            }
            Message::Assistant(reply) => {
                let own = outgoing.own_items(reply, Api::Responses).filter(|own| can_go_back(own, outgoing));
                match own {
                    Some(own) => {
                        ids.keep(reply);
                        items.extend_from_slice(own);
                    }
                    None => items.extend(retold(reply, &mut ids)),
                }
            }
        }
    }
    items
}

/// Reasoning that has only an id names something that the server was told not to keep.
fn can_go_back(items: &[Value], outgoing: &Outgoing<'_>) -> bool {
    let is_whole = |item: &Value| match filled(&item["encrypted_content"]) {
        Some(_) => outgoing.dialect.takes(Feature::EncryptedReasoning),
        None => item["content"].as_array().is_some_and(|parts| !parts.is_empty()),
    };
    items.iter().filter(|item| item["type"] == "reasoning").all(is_whole)
}

fn user(text: &str, images: &[String]) -> Value {
    if images.is_empty() {
        return json!({ "role": "user", "content": text });
    }
    let mut parts = vec![json!({ "type": "input_text", "text": text })];
    parts.extend(images.iter().map(|url| json!({ "type": "input_image", "image_url": url, "detail": "auto" })));
    json!({ "role": "user", "content": parts })
}

/// A reply without its reasoning, and so without the items' ids, each of which would demand it.
fn retold(reply: &Reply, ids: &mut CallIds) -> Vec<Value> {
    let mut items = Vec::new();
    if !reply.text.trim().is_empty() {
        items.push(json!({ "role": "assistant", "content": reply.text }));
    }
    for call in &reply.calls {
        items.push(json!({
            "type": "function_call",
            "call_id": ids.issue(&call.id),
            "name": wire_name(&call.name),
            "arguments": call.sound_arguments(),
        }));
    }
    items
}

#[derive(Default)]
pub(super) struct Items {
    reply: Reply,
    /// Only those that are done. As it is added, an item lacks its arguments or its encrypted reasoning.
    items: Vec<Value>,
    /// Whether the text of the message that is under way has come in pieces.
    has_streamed: bool,
    /// The response's last state, without its items.
    end: Option<End>,
}

struct End {
    usage: Value,
    incomplete_because: Option<String>,
}

impl Items {
    fn say(&mut self, text: &str, emit: &dyn Fn(Event)) {
        let gap = if self.has_streamed || self.reply.text.is_empty() { "" } else { "\n\n" };
        self.has_streamed = true;
        self.reply.text.extend([gap, text]);
        emit(Event::Text(format!("{gap}{text}")));
    }

    fn take_item(&mut self, item: &Value, emit: &dyn Fn(Event)) {
        let text = |name: &str| item[name].as_str().unwrap_or_default().to_owned();
        if item["type"] == "function_call" {
            let call = ToolCall {
                id: text("call_id"),
                name: text("name"),
                arguments: text("arguments"),
                ..ToolCall::default()
            };
            // Broken arguments are answered with an error. These would run, though they may lack their end.
            if item["status"] == "incomplete" && call.parsed().is_ok() {
                return;
            }
            self.reply.calls.push(call);
        } else if item["type"] == "message" && !self.has_streamed {
            for part in item["content"].as_array().into_iter().flatten() {
                self.say(filled(&part["text"]).or(filled(&part["refusal"])).unwrap_or_default(), emit);
            }
        }
        self.has_streamed = false;
        self.items.push(item.clone());
    }

    fn take_end(&mut self, response: &Value) -> Result<(), Fault> {
        if !response["error"].is_null() {
            return Err(Fault::in_stream(&response["error"]));
        } else if response["status"] == "failed" {
            return Err(Fault::passing(phrase!("api.ended_with_error")));
        }
        let incomplete_because = filled(&response["incomplete_details"]["reason"]).map(Into::into);
        self.end = Some(End { usage: response["usage"].clone(), incomplete_because });
        Ok(())
    }
}

impl Gatherer for Items {
    fn take(&mut self, event: &Value, emit: &dyn Fn(Event)) -> Result<bool, Fault> {
        let delta = event["delta"].as_str().unwrap_or_default();
        match event["type"].as_str().unwrap_or_default() {
            _ if !event["error"].is_null() => return Err(Fault::in_stream(&event["error"])),
            "error" => return Err(Fault::in_stream(event)),
            "keepalive" | "ping" => return Ok(false),
            "response.output_text.delta" | "response.refusal.delta" => self.say(delta, emit),
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                emit(Event::Thinking(delta.into()));
            }
            "response.reasoning_summary_part.done" => emit(Event::Thinking("\n\n".into())),
            "response.output_item.added" => {
                if let Some(name) = filled(&event["item"]["name"]) {
                    emit(Event::Busy(t!("busy.preparing", name)));
                }
            }
            "response.output_item.done" => self.take_item(&event["item"], emit),
            "response.completed" | "response.incomplete" | "response.failed" => self.take_end(&event["response"])?,
            _ if event["object"] == "response" => {
                self.take_end(event)?;
                for item in event["output"].as_array().into_iter().flatten() {
                    self.take_item(item, emit);
                }
            }
            _ => {}
        }
        Ok(true)
    }

    fn progress(&self) -> Progress {
        if self.end.is_some() { Progress::Done } else { Progress::Going }
    }

    fn finish(self: Box<Self>, _: &dyn Fn(Event)) -> Result<(Completion, Vec<Value>), Fault> {
        let Self { reply, mut items, end, .. } = *self;
        let End { usage, incomplete_because } = end.ok_or_else(|| Fault::passing(phrase!("api.cut_short")))?;
        if incomplete_because.as_deref() == Some("content_filter") {
            return Err(Fault::Final(phrase!("api.declined")));
        }
        // Reasoning without the item that it led to is refused.
        while items.pop_if(|item| item["type"] == "reasoning").is_some() {}
        let details = &usage["input_tokens_details"];
        let tokens = Tokens::reported(
            usage["input_tokens"].as_u64(),
            details["cached_tokens"].as_u64(),
            details["cache_write_tokens"].as_u64(),
            usage["output_tokens"].as_u64(),
        );
        Ok((Completion { reply, tokens, cut_off: incomplete_because.is_some() }, items))
    }
}
