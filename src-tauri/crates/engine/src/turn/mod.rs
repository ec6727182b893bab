//! One reply going through the stages, at most once.

mod asking;
mod changes;
mod code;
mod commands;
mod delivery;
mod effects;
mod git;
mod mcp;
mod model;
mod record;
mod resume;
mod runner;
mod running;
mod undoing;
mod web;

use std::collections::HashMap;
use std::fs::File;
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use codedrop_files::hash_of;
use codedrop_history::{Durability, now, random_id};
use codedrop_protocol::{FoundCall, ParsedReply, parse};
use record::TurnRecord;
use runner::Runner;

use crate::conversations::Conversation;
use crate::view::{CallLabel, CallResult, Delivery, Door, Error, ErrorCode, Event, Mode, Reply, Turn, TurnState};
use crate::workspace::Workspace;
use crate::{Engine, Result, locked};

pub const MOST_REPLY_BYTES: usize = 8 << 20;
const MOST_CALLS: usize = 200;
const MOST_ID_BYTES: usize = 512;
const MOST_SAID_BYTES: usize = 8 * 1024;
/// How long a closing engine waits for its turns to record what their commands did.
const CLOSING_PATIENCE: Duration = Duration::from_secs(10);

/// The turns that this process is running.
#[derive(Default)]
pub(crate) struct Turns {
    active: Mutex<HashMap<String, Active>>,
    changed: Condvar,
    /// Keeps the order of `active` the same as the order of the records.
    admitting: Mutex<u64>,
    /// Names this process in its turns' records. The lock on the file says that it is alive.
    owner: OnceLock<(String, File)>,
}

#[derive(Debug, Clone)]
struct Active {
    project: String,
    conversation: String,
    order: u64,
    waiting: bool,
    halt: Option<Halt>,
}

/// A reply that is within the limits, and its turn before it is stored.
struct Received {
    conversation: Conversation,
    workspace: Option<Workspace>,
    record: TurnRecord,
    calls: Vec<FoundCall>,
    text: String,
}

/// How the last call of a turn ended, and the mode that it left.
#[derive(Debug, Clone)]
pub struct CallEnd {
    pub result: Option<CallResult>,
    pub mode: Mode,
}

impl From<Turn> for CallEnd {
    fn from(mut turn: Turn) -> Self {
        Self { result: turn.results.pop(), mode: turn.mode }
    }
}

/// Why a turn must not go on as usual.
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
}

fn parsed(text: &str) -> ParsedReply {
    parse(text, &codedrop_tools::all().iter().map(|tool| &tool.declaration).collect::<Vec<_>>())
}

fn label(found: &FoundCall) -> CallLabel {
    let summary = found.call.as_ref().map(|call| call.summary()).unwrap_or_default();
    let fingerprint = hash_of(format!("{} {:?}", found.tool, found.call).as_bytes())[..16].to_owned();
    CallLabel { tool: found.tool.clone(), summary, block: found.block, fingerprint }
}

impl Engine {
    /// Records a reply and starts its turn. A reply that is known gives its turn, and runs nothing.
    pub fn submit(&self, conversation: &str, reply: Reply) -> Result<Turn> {
        let (id, runner) = self.admit(conversation, reply)?;
        let turn = self.turn(&id);
        runner.into_iter().for_each(Runner::spawn);
        turn
    }

    /// The same on this thread, giving the turn when it is done.
    pub fn run(&self, conversation: &str, reply: Reply) -> Result<Turn> {
        let (id, runner) = self.admit(conversation, reply)?;
        runner.into_iter().for_each(|runner| drop(runner.run()));
        self.wait_while(None, |active| active.contains_key(&id));
        self.turn(&id)
    }

    /// Runs an MCP client's call on this thread. `announce` is told the turn's id, by which another thread can cancel it.
    ///
    /// Such a call is never one that is known, so its turn is stored only once it asks, acts or ends.
    pub fn run_call(&self, conversation: &str, text: String, announce: impl FnOnce(&str)) -> Result<CallEnd> {
        let reply = Reply { reply_id: random_id(8)?, text, ..Reply::default() };
        let Received { conversation, workspace, record, calls, text } = self.receive(conversation, reply)?;
        let runner = Runner::new(self.clone(), conversation, record, calls, 0).unstored(text, workspace);
        announce(&runner.record.id);
        runner.run()
    }

    fn receive(&self, conversation: &str, reply: Reply) -> Result<Received> {
        let Reply { reply_id, text, source, answers, whole, limits } = reply;
        if text.len() > MOST_REPLY_BYTES {
            return Err(Error::new(
                ErrorCode::TooLarge,
                "The reply has more than 8 MB. Nothing was run; ask for it in smaller parts.",
            ));
        } else if reply_id.is_empty() || reply_id.len().max(answers.as_ref().map_or(0, String::len)) > MOST_ID_BYTES {
            return Err(Error::new(
                ErrorCode::Invalid,
                format!("`reply_id` must have 1 to {MOST_ID_BYTES} bytes, and `answers` no more."),
            ));
        }
        if let Some(limits) = limits {
            self.update_conversation(conversation, |conversation| conversation.limits = limits)?;
        }
        let conversation = self.conversation_row(conversation)?;
        let ParsedReply { mut calls, prose } = parsed(&text);
        if calls.len() > MOST_CALLS {
            let fault = format!(
                "The reply has {} calls, and the limit is {MOST_CALLS}. Nothing was run. Send them in several replies.",
                calls.len()
            );
            calls = vec![FoundCall { call: Err(fault), ..calls.swap_remove(0) }];
        }
        let workspace =
            self.project_row(&conversation.project).and_then(|row| self.workspace_of(row, Some(&conversation))).ok();
        let record = TurnRecord {
            id: format!("t{}", random_id(8)?),
            project: conversation.project.clone(),
            conversation: conversation.id.clone(),
            reply_id,
            answers,
            source,
            whole: whole.unwrap_or(true),
            state: if calls.is_empty() { TurnState::Done } else { TurnState::Running },
            mode: workspace.as_ref().map(|workspace| workspace.policy.mode).unwrap_or_default(),
            created_at: now(),
            said: prose[prose.ceil_char_boundary(prose.len().saturating_sub(MOST_SAID_BYTES))..].to_owned(),
            calls: calls.iter().map(label).collect(),
            progress: Default::default(),
            message: None,
            delivery: Delivery::None,
            lease: None,
        };
        Ok(Received { conversation, workspace, record, calls, text })
    }

    fn admit(&self, conversation: &str, reply: Reply) -> Result<(String, Option<Runner>)> {
        let Received { conversation, record, calls, text, .. } = self.receive(conversation, reply)?;
        let mut order = locked(&self.0.turns.admitting);
        if let Some(known) = self.insert_turn(&record, &text, Durability::Lazy)? {
            return Ok((known, None));
        }
        // An MCP client makes its calls side by side; a chat has one reply that counts.
        if conversation.asker.door != Door::Mcp {
            self.halt_turns(Halt::Superseded, |_, active| active.conversation == conversation.id);
            self.drop_deliveries(&conversation.id)?;
        }
        *order += 1;
        self.emit(Event::Turn { project: record.project.clone(), turn: record.id.clone() });
        let id = record.id.clone();
        Ok((id, (!calls.is_empty()).then(|| Runner::new(self.clone(), conversation, record, calls, *order))))
    }

    /// Withdraws a turn's question, ends its command and skips the rest. Its result is not sent.
    pub fn cancel_turn(&self, id: &str) -> Result<Turn> {
        self.halt_turns(Halt::Cancelled, |turn, _| turn == id);
        self.wait_while(Some(Duration::from_secs(5)), |active| active.contains_key(id));
        self.drop_delivery(id)?;
        self.turn(id)
    }

    /// Stops the turns of a project that is removed, and the MCP servers that they used.
    pub(crate) fn cancel_turns_of(&self, project: &str) {
        self.halt_turns(Halt::Cancelled, |_, active| active.project == project);
        self.0.mcp.close_where(|owner, _, _| owner == project);
    }

    /// Asks the desktop to raise the turn's dialog.
    pub fn show_turn(&self, id: &str) -> Result<Turn> {
        if let Some(head) = self.approvals().into_iter().find(|head| head.turn.as_deref() == Some(id)) {
            self.emit(Event::Show { approval: head.id });
        }
        self.turn(id)
    }

    fn halt_turns(&self, halt: Halt, chosen: impl Fn(&str, &Active) -> bool) {
        let mut halted = Vec::new();
        for (id, active) in locked(&self.0.turns.active).iter_mut().filter(|(id, active)| chosen(id, active)) {
            active.halt = active.halt.max(Some(halt));
            halted.push(id.clone());
        }
        self.0.turns.changed.notify_all();
        if halt != Halt::Closing && !halted.is_empty() {
            self.withdraw(|head| head.turn.as_ref().is_some_and(|turn| halted.contains(turn)), halt.why());
        }
        halted.iter().filter(|_| halt == Halt::Cancelled).for_each(|id| self.stop_commands_of(id));
    }

    pub(crate) fn close_turns(&self) {
        self.halt_turns(Halt::Closing, |_, _| true);
        self.close_jobs();
        self.wait_while(Some(CLOSING_PATIENCE), |active| active.values().any(|active| !active.waiting));
        self.release_owner();
    }

    fn wait_while(&self, patience: Option<Duration>, busy: impl Fn(&HashMap<String, Active>) -> bool) {
        let (changed, active) = (&self.0.turns.changed, locked(&self.0.turns.active));
        match patience {
            Some(patience) => drop(
                changed
                    .wait_timeout_while(active, patience, |active| busy(active))
                    .unwrap_or_else(PoisonError::into_inner),
            ),
            None => drop(changed.wait_while(active, |active| busy(active)).unwrap_or_else(PoisonError::into_inner)),
        }
    }
}
