//! One batch of calls going through the stages, at most once.
//!
//! `intake` records a reply and makes a [`RunningTurn`]. `steps` takes its calls in order. Each of `effects` plans one
//! kind of call, and performs it with what the `gate` hands out. `report` ends the turn, and `delivery` sees its message
//! sent. This file keeps the table of the turns that this process is running.

pub(crate) mod card_undo;
mod checks;
pub(crate) mod delivery;
mod effects;
mod gate;
pub(crate) mod intake;
pub(crate) mod news;
mod outcome;
pub(crate) mod quoted;
pub(crate) mod report;
mod running;
pub(crate) mod seen;
mod steps;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

pub use intake::MAX_REPLY_BYTES;
use parking_lot::{Condvar, Mutex};
pub use report::CallEnd;
use running::RunningTurn;

use crate::services::Services;

/// How long a closing engine waits for its turns to record what their commands did.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(10);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(5);

/// The turns that this process is running.
pub(crate) struct Turns {
    pub services: Services,
    active: Mutex<HashMap<String, ActiveTurn>>,
    changed: Condvar,
    /// Counts the admitted turns. Holding it keeps the order of `active` the same as the order of the records.
    admitted: Mutex<u64>,
    /// The turns whose card has asked for an undo, until that is refused or done.
    undoing: Mutex<HashSet<String>>,
}

#[derive(Debug, Clone)]
struct ActiveTurn {
    project: String,
    conversation: String,
    /// Its place in its conversation's queue. A turn with none runs beside the others.
    order: Option<u64>,
    waiting: bool,
    halt: Option<Halt>,
}

/// Why a turn must not go on as usual. A later variant replaces an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Halt {
    /// A newer reply came. What is allowed still runs, but nothing is asked.
    Superseded,
    Closing,
    Cancelled,
}

impl Halt {
    fn why(self) -> &'static str {
        match self {
            Self::Superseded => "a newer reply took its place",
            Self::Closing => "CodeDrop was closed",
            Self::Cancelled => "the user stopped it",
        }
    }

    /// Whether work in progress must end.
    fn stops_work(self) -> bool {
        matches!(self, Self::Closing | Self::Cancelled)
    }

    /// Whether the chat has moved on. Closing leaves a question and a result for the next start.
    fn abandons_turn(self) -> bool {
        matches!(self, Self::Superseded | Self::Cancelled)
    }
}

impl Turns {
    pub fn new(services: Services) -> Self {
        Self {
            services,
            active: Mutex::default(),
            changed: Condvar::new(),
            admitted: Mutex::default(),
            undoing: Mutex::default(),
        }
    }

    /// Withdraws a turn's question, ends its command and skips the rest.
    pub fn cancel(&self, id: &str) {
        self.halt(Halt::Cancelled, |turn, _| turn == id);
        self.changed.wait_while_for(&mut self.active.lock(), |active| active.contains_key(id), CANCEL_TIMEOUT);
    }

    /// Stops a project's turns, and the MCP servers that they used.
    pub fn cancel_in(&self, project: &str) {
        self.halt(Halt::Cancelled, |_, active| active.project == project);
        self.services.mcp.close_where(|owner, _, _| owner == project);
    }

    /// Ends all commands, and waits until their turns have recorded what they did.
    pub fn close(&self) {
        self.halt(Halt::Closing, |_, _| true);
        self.services.jobs.close();
        let is_working = |active: &mut HashMap<String, ActiveTurn>| active.values().any(|turn| !turn.waiting);
        self.changed.wait_while_for(&mut self.active.lock(), is_working, CLOSING_TIMEOUT);
        self.services.database.release_owner();
    }

    /// The conversation of a turn that this process is running.
    pub fn conversation_of(&self, id: &str) -> Option<String> {
        Some(self.active.lock().get(id)?.conversation.clone())
    }

    /// Returns once this process is not running the turn.
    pub fn wait_for(&self, id: &str) {
        self.changed.wait_while(&mut self.active.lock(), |active| active.contains_key(id));
    }

    fn halt(&self, halt: Halt, chosen: impl Fn(&str, &ActiveTurn) -> bool) {
        let mut halted = Vec::new();
        for (id, active) in self.active.lock().iter_mut().filter(|(id, active)| chosen(id, active)) {
            active.halt = active.halt.max(Some(halt));
            halted.push(id.clone());
        }
        self.changed.notify_all();
        if halt.abandons_turn() && !halted.is_empty() {
            let approvals = &self.services.approvals;
            approvals.withdraw(|head| head.turn.as_ref().is_some_and(|turn| halted.contains(turn)), halt.why());
        }
        if halt == Halt::Cancelled {
            for id in &halted {
                self.services.jobs.stop_commands_of(id);
            }
        }
    }

    /// Waits until the turns before this one in its conversation have ended, or it is stopped itself.
    fn wait_in_line(&self, id: &str) {
        self.changed.wait_while(&mut self.active.lock(), |active| {
            let Some(own) = active.get(id).filter(|own| !own.halt.is_some_and(Halt::stops_work)) else { return false };
            let is_ahead = |other: &ActiveTurn| other.order.is_some() && other.order < own.order;
            active.values().any(|other| other.conversation == own.conversation && is_ahead(other))
        });
    }
}
