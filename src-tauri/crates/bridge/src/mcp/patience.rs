//! For a client that cannot wait: a slow call is answered with an id, and `await_result` collects its result.

use std::time::Duration;

use codedrop_engine::Guest;
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value, json};

use super::call::CallAnswer;
use super::pending::{PendingCalls, Waiter};

pub(super) const TOOL: &str = "await_result";

pub(super) fn tool() -> Tool {
    let about = "Waits for a call that was answered with an id because it had not finished, and gives its result. \
                 If it has still not finished, call this again.";
    let schema = json!({ "type": "object", "properties": { "id": { "type": "string" } }, "required": ["id"] });
    let hints = ToolAnnotations::new().read_only(true).destructive(false).idempotent(true).open_world(false);
    Tool::new(TOOL, about, schema.as_object().cloned().unwrap_or_default()).with_annotations(hints)
}

/// Ends just before `patience` does, with the answer that leaves the call to be collected. With none, it never ends.
pub(super) async fn run_out(patience: Option<Duration>, waiter: &Waiter, guest: &Guest) -> CallAnswer {
    let Some(patience) = patience else { return std::future::pending().await };
    // The answer needs some time to get there.
    tokio::time::sleep(patience - patience / 20).await;
    let is_asking = waiter.call().is_asking(guest).await;
    let doing = if is_asking { "still waiting for the user's approval in CodeDrop" } else { "still running" };
    let id = waiter.hand_off();
    let text =
        format!("Not finished: the call is {doing}. Do not send it again. Call {TOOL} for its result.\nid: {id}");
    CallAnswer { text, is_error: false, mode: None }
}

/// Takes a call of the tool.
pub(super) fn collect(calls: &PendingCalls, arguments: &Map<String, Value>) -> Result<Waiter, CallAnswer> {
    let id = arguments.get("id").and_then(Value::as_str).unwrap_or_default().trim();
    calls.find(id).ok_or_else(|| {
        CallAnswer::error(format!(
            "No call has the id `{id:.40}`. A result is kept for an hour, and not over a restart of CodeDrop. Check how \
             far the call got before you repeat it."
        ))
    })
}
