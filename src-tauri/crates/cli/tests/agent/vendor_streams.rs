//! One reply as each vendor streams it. `vendors.rs` has the vendors' own SDKs check these.

use serde_json::{Value, json};

use crate::api::{Answer, raw};

pub const APIS: [&str; 3] = ["chat", "responses", "messages"];

/// The events of a reply with some reasoning, `text` and `calls`. Of its 1,000 input tokens 600 were cached.
/// `mark` is in all of its ids, and in its sealed reasoning.
pub fn events(api: &str, mark: &str, text: &str, calls: &[(&str, Value)]) -> Vec<Value> {
    match api {
        "chat" => chat(mark, text, calls),
        "responses" => responses(mark, text, calls),
        _ => messages(mark, text, calls),
    }
}

pub fn streamed(events: &[Value]) -> Answer {
    let framed = |event: &Value| match event["type"].as_str() {
        Some(kind) => format!("event: {kind}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    raw(&events.iter().map(framed).collect::<String>())
}

pub fn reply(api: &str, mark: &str, text: &str, calls: &[(&str, Value)]) -> Answer {
    streamed(&events(api, mark, text, calls))
}

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn halves(text: &str) -> [String; 2] {
    let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 2));
    [start.into(), end.into()]
}

fn chat(mark: &str, text: &str, calls: &[(&str, Value)]) -> Vec<Value> {
    let chunk =
        |more| with(json!({ "id": mark, "object": "chat.completion.chunk", "created": 1, "model": "small" }), more);
    let delta =
        |delta, end: Option<&str>| chunk(json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": end }] }));
    let mut events = vec![delta(json!({ "role": "assistant" }), None)];
    events.extend(halves(text).map(|piece| delta(json!({ "content": piece }), None)));
    for (index, (name, arguments)) in calls.iter().enumerate() {
        let call = |more| delta(json!({ "tool_calls": [with(json!({ "index": index }), more)] }), None);
        events.push(call(
            json!({ "id": format!("call_{mark}{index}"), "type": "function", "function": { "name": name } }),
        ));
        events.extend(halves(&arguments.to_string()).map(|piece| call(json!({ "function": { "arguments": piece } }))));
    }
    events.push(delta(json!({}), Some(if calls.is_empty() { "stop" } else { "tool_calls" })));
    let usage = json!({
        "prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050, "prompt_tokens_details": { "cached_tokens": 600 },
    });
    events.push(chunk(json!({ "choices": [], "usage": usage })));
    events
}

fn responses(mark: &str, text: &str, calls: &[(&str, Value)]) -> Vec<Value> {
    let response = json!({
        "id": format!("resp_{mark}"), "object": "response", "created_at": 1, "model": "small", "status": "in_progress",
        "output": [], "output_text": "", "error": null, "incomplete_details": null, "instructions": null, "metadata": null,
        "parallel_tool_calls": true, "temperature": null, "top_p": null, "tool_choice": "auto", "tools": [],
    });
    let mut events = vec![json!({ "type": "response.created", "response": response })];
    let mut output = Vec::new();
    let mut stream = |begun: Value, steps: Vec<Value>, end: Value| {
        let at = json!({ "output_index": output.len() });
        let item = with(begun.clone(), end);
        events.push(with(json!({ "type": "response.output_item.added", "item": begun }), at.clone()));
        events.extend(steps.into_iter().map(|step| with(with(step, at.clone()), json!({ "item_id": item["id"] }))));
        events.push(with(json!({ "type": "response.output_item.done", "item": item }), at));
        output.push(item);
    };
    let summary = |text| json!({ "type": "summary_text", "text": text });
    stream(
        json!({ "type": "reasoning", "id": format!("rs_{mark}"), "summary": [] }),
        vec![
            json!({ "type": "response.reasoning_summary_part.added", "summary_index": 0, "part": summary("") }),
            json!({ "type": "response.reasoning_summary_text.delta", "summary_index": 0, "delta": "pondering" }),
        ],
        json!({ "summary": [summary("pondering")], "encrypted_content": format!("sealed-{mark}") }),
    );
    let part = |text| json!({ "type": "output_text", "text": text, "annotations": [] });
    let mut steps = vec![json!({ "type": "response.content_part.added", "content_index": 0, "part": part("") })];
    let delta =
        |piece| json!({ "type": "response.output_text.delta", "content_index": 0, "delta": piece, "logprobs": [] });
    steps.extend(halves(text).map(delta));
    stream(
        json!({ "type": "message", "id": format!("msg_{mark}"), "role": "assistant", "status": "in_progress", "content": [] }),
        steps,
        json!({ "status": "completed", "phase": "commentary", "content": [part(text)] }),
    );
    for (index, (name, arguments)) in calls.iter().enumerate() {
        let ids = json!({ "id": format!("fc_{mark}{index}"), "call_id": format!("call_{mark}{index}") });
        let delta = |piece| json!({ "type": "response.function_call_arguments.delta", "delta": piece });
        stream(
            with(json!({ "type": "function_call", "name": name, "arguments": "", "status": "in_progress" }), ids),
            halves(&arguments.to_string()).map(delta).into(),
            json!({ "arguments": arguments.to_string(), "status": "completed" }),
        );
    }
    let usage = json!({
        "input_tokens": 1000, "input_tokens_details": { "cached_tokens": 600, "cache_write_tokens": 0 },
        "output_tokens": 50, "output_tokens_details": { "reasoning_tokens": 10 }, "total_tokens": 1050,
    });
    let response = with(response, json!({ "status": "completed", "output": output, "usage": usage }));
    events.push(json!({ "type": "response.completed", "response": response }));
    events.into_iter().enumerate().map(|(number, event)| with(event, json!({ "sequence_number": number }))).collect()
}

fn messages(mark: &str, text: &str, calls: &[(&str, Value)]) -> Vec<Value> {
    let unused = json!({ "server_tool_use": null, "output_tokens_details": null });
    let counts = json!({ "input_tokens": 100, "cache_read_input_tokens": 600, "cache_creation_input_tokens": 300 });
    let more = json!({ "output_tokens": 1, "cache_creation": null, "inference_geo": null, "service_tier": null, "speed": null });
    let ending = |reason: Option<&str>| json!({ "stop_reason": reason, "stop_sequence": null, "stop_details": null, "container": null });
    let message = json!({
        "id": format!("msg_{mark}"), "type": "message", "role": "assistant", "model": "small", "content": [], "diagnostics": null,
        "usage": with(with(counts, more), unused.clone()),
    });
    let mut events = vec![json!({ "type": "message_start", "message": with(message, ending(None)) })];
    let thought = vec![
        json!({ "type": "thinking_delta", "thinking": "pondering" }),
        json!({ "type": "signature_delta", "signature": format!("sealed-{mark}") }),
    ];
    let said = halves(text).map(|piece| json!({ "type": "text_delta", "text": piece }));
    let mut blocks = vec![
        (json!({ "type": "thinking", "thinking": "", "signature": "" }), thought),
        (json!({ "type": "text", "text": "", "citations": null }), said.into()),
    ];
    for (index, (name, arguments)) in calls.iter().enumerate() {
        let id = format!("toolu_{mark}{index}");
        let block = json!({ "type": "tool_use", "id": id, "name": name, "input": {}, "caller": { "type": "direct" } });
        let input =
            halves(&arguments.to_string()).map(|piece| json!({ "type": "input_json_delta", "partial_json": piece }));
        blocks.push((block, input.into()));
    }
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        events.extend(
            deltas.iter().map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta })),
        );
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let counts = json!({
        "output_tokens": 50, "input_tokens": null, "cache_read_input_tokens": null, "cache_creation_input_tokens": null,
    });
    let delta = ending(Some(if calls.is_empty() { "end_turn" } else { "tool_use" }));
    events.push(json!({ "type": "message_delta", "delta": delta, "usage": with(counts, unused) }));
    events.push(json!({ "type": "message_stop" }));
    events
}
