//! Calls that the user orders. They pass the engine's gate as a model's do, with the order for their yes.

use std::sync::OnceLock;
use std::sync::mpsc::{RecvTimeoutError, channel};

use codedrop_engine::Engine;
use codedrop_engine::view::{CallResult, Status, Turn};
use codedrop_protocol::{FoundCall, fenced};
use codedrop_tools::ordered;
use codedrop_words::{Phrase, phrase, reworded, t, why};

use crate::api::STOP_INTERVAL;
use crate::{Error, Result, Stop};

/// The longest that any command may run.
const TYPED_COMMAND_SECONDS: u64 = 600;

/// Runs `call` in `conversation`, and gives its output. `command` is what the user typed, for Activity.
pub(crate) fn order(
    engine: &Engine,
    conversation: &str,
    command: &str,
    call: FoundCall,
    stop: Stop<'_>,
) -> Result<String> {
    let turn = run(engine, conversation, command, call, stop)?;
    let Some(result) = turn.results.into_iter().next() else { return Err(Error::Stopped) };
    match (result.status, &result.reason) {
        (Status::Ok, _) => Ok(result.output),
        _ if stop() => Err(Error::Stopped),
        (Status::Denied, Some(reason)) => Err(Error::Failed(phrase!("call.denied", reason = why(reason)))),
        _ => Err(Error::Failed(Phrase::new(|| reworded(&result.output, t!("git.failed", printed = result.output))))),
    }
}

/// How a command that the user typed has ended.
#[non_exhaustive]
pub struct CommandRun {
    pub result: CallResult,
    /// All that it printed.
    pub printed: String,
    /// What the model is to be told of it.
    pub note: String,
}

/// Runs a command line of the user's as a model's would run: under the `deny` rules, and so that it can be undone.
pub fn run_typed_command(engine: &Engine, conversation: &str, line: &str, stop: Stop<'_>) -> Result<CommandRun> {
    let mut turn = run(engine, conversation, &format!("!{line}"), ordered::command(line, TYPED_COMMAND_SECONDS), stop)?;
    let result = turn.results.pop().ok_or(Error::Stopped)?;
    if let (Status::Denied, Some(reason)) = (result.status, &result.reason) {
        return Err(Error::Failed(phrase!("call.denied", reason = why(reason))));
    }
    let note = format!("[I ran this command myself:]\n{}\n{}", fenced(line), result.output);
    Ok(CommandRun { result, printed: engine.printed(&turn.id, 0).unwrap_or_default(), note })
}

fn run(engine: &Engine, conversation: &str, command: &str, call: FoundCall, stop: Stop<'_>) -> Result<Turn> {
    let id = OnceLock::new();
    let (running, ended) = channel::<()>();
    let turn = std::thread::scope(|scope| {
        let id = &id;
        scope.spawn(move || {
            while ended.recv_timeout(STOP_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if let Some(id) = id.get().filter(|_| stop()) {
                    // A turn that is not stored yet is halted all the same.
                    drop(engine.cancel_turn(String::as_str(id)));
                }
            }
        });
        let turn = engine.order(conversation, command, vec![call], |turn| drop(id.set(turn.to_owned())));
        drop(running);
        turn
    });
    Ok(turn?)
}
