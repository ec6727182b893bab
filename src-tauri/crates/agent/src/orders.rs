//! Calls that the user orders. They pass the engine's gate as a model's do, with the order for their yes.

use std::sync::OnceLock;
use std::sync::mpsc::{RecvTimeoutError, channel};

use codedrop_engine::Engine;
use codedrop_engine::view::Status;
use codedrop_protocol::FoundCall;
use codedrop_words::{Phrase, phrase, reworded, t, why};

use crate::api::STOP_INTERVAL;
use crate::{Error, Result, Stop};

/// Runs `call` in `conversation`, and gives its output. `command` is what the user typed, for Activity.
pub(crate) fn order(
    engine: &Engine,
    conversation: &str,
    command: &str,
    call: FoundCall,
    stop: Stop<'_>,
) -> Result<String> {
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
    })?;
    let Some(result) = turn.results.into_iter().next() else { return Err(Error::Stopped) };
    match (result.status, &result.reason) {
        (Status::Ok, _) => Ok(result.output),
        _ if stop() => Err(Error::Stopped),
        (Status::Denied, Some(reason)) => Err(Error::Failed(phrase!("call.denied", reason = why(reason)))),
        _ => Err(Error::Failed(Phrase::new(|| reworded(&result.output, t!("git.failed", printed = result.output))))),
    }
}
