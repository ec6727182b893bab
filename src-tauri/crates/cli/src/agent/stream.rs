//! `--output-format stream-json`: the agent's events, one JSON object a line.

use codedrop_agent::Event;
use serde_json::{Value, json};

use crate::render;

/// Prints `fields`, which is an object, as an event of this type.
pub fn print(kind: &str, fields: Value) {
    let mut line = json!({ "type": kind });
    if let (Some(line), Value::Object(fields)) = (line.as_object_mut(), fields) {
        line.extend(fields);
    }
    render::print(&line.to_string());
}

pub fn tell(event: Event) {
    match event {
        Event::Text(text) => print("text", json!({ "text": text })),
        Event::Thinking(text) => print("thinking", json!({ "text": text })),
        Event::CallStarted(call) => print("call", json!({ "tool": call.tool, "summary": call.summary })),
        Event::CallEnded(call, result) => {
            let fields =
                json!({ "tool": call.tool, "summary": call.summary, "status": result.status, "output": result.output });
            print("call_result", fields);
        }
        Event::Changed(files) => {
            let each = files.iter().map(|file| {
                json!({ "path": file.path, "action": file.action, "added": file.added, "removed": file.removed })
            });
            print("change", json!({ "files": Vec::from_iter(each) }));
        }
        Event::Checked(check) => print("check", json!(check)),
        Event::Retrying { cause, wait } => print("retry", json!({ "cause": cause, "seconds": wait.as_secs_f64() })),
        Event::Progress(text) => print("progress", json!({ "text": text })),
        Event::Warning(text) => print("warning", json!({ "text": text })),
        Event::Busy(_) | Event::ReplyEnded | Event::Printed(_) | Event::Subagent { .. } => {}
    }
}
