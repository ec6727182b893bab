//! Tells of a turn as it goes, in the order of its calls.

use codedrop_engine::Engine;
use codedrop_engine::view::{ChangeId, Turn, TurnState};

use crate::api::block_on;
use crate::{Event, Result, Stop};

/// The [name](codedrop_engine::view::TurnCheck::name) of the project's own check.
const CHECK_COMMAND: &str = "check";

/// Emits each call's start and end, each step's diff and the checks, and gives the turn once it is done.
///
/// The turn is cancelled when `stop` says so, and when it cannot be followed.
pub fn follow_turn(engine: &Engine, id: &str, emit: &mut dyn FnMut(Event), stop: Stop<'_>) -> Result<Turn> {
    let mut follower = Follower { engine, emit, started: 0, ended: 0, change: None };
    follower.follow(id, stop).inspect_err(|_| drop(engine.cancel_turn(id)))
}

struct Follower<'a> {
    engine: &'a Engine,
    emit: &'a mut dyn FnMut(Event),
    /// How many calls are known to have started.
    started: usize,
    ended: usize,
    /// The last change whose diff was told.
    change: Option<ChangeId>,
}

impl Follower<'_> {
    fn follow(&mut self, id: &str, stop: Stop<'_>) -> Result<Turn> {
        let mut events = self.engine.subscribe();
        loop {
            let turn = self.engine.turn(id)?;
            self.tell_of_calls(&turn)?;
            if turn.state == TurnState::Done {
                for check in &turn.checks {
                    // The check command runs after the last call.
                    if check.name == CHECK_COMMAND {
                        self.tell_printed(&turn, turn.calls.len());
                    }
                    (self.emit)(Event::Checked(check.clone()));
                }
                return Ok(turn);
            } else if block_on(stop, events.recv()).is_err() {
                self.engine.cancel_turn(id)?;
            }
        }
    }

    fn tell_of_calls(&mut self, turn: &Turn) -> Result<()> {
        let changes = if turn.results.len() > self.ended { self.engine.changes_by_call(&turn.id)? } else { Vec::new() };
        for (index, label) in turn.calls.iter().enumerate().skip(self.ended) {
            if index == self.started {
                self.started += 1;
                (self.emit)(Event::CallStarted(label.clone()));
            }
            let Some(result) = turn.results.get(index) else { break };
            if let Some(change) = changes.get(index).copied().flatten().filter(|change| self.change != Some(*change)) {
                self.change = Some(change);
                let project = self.engine.project_of(&turn.conversation)?;
                // The files are written, whether or not their diff can be made.
                let files = self.engine.written(&project, change).unwrap_or_default();
                if !files.is_empty() {
                    (self.emit)(Event::Changed(files));
                }
            }
            self.ended += 1;
            self.tell_printed(turn, index);
            (self.emit)(Event::CallEnded(label.clone(), result.clone()));
        }
        Ok(())
    }

    fn tell_printed(&mut self, turn: &Turn, call: usize) {
        if let Some(printed) = self.engine.printed(&turn.id, call) {
            (self.emit)(Event::Printed(printed));
        }
    }
}
