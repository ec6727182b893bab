//! Takes a turn's calls in order, a step at a time, and keeps the record up to date.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use codedrop_history::{Durability, Label};
use codedrop_protocol::{Call, Class, FoundCall, Outcome, Output, report};
use codedrop_tools::{Plan, Planned, Refusal, Tool};

use super::record::{Settled, TurnRecord};
use super::{Active, CallEnd, Halt};
use crate::conversations::Conversation;
use crate::view::{Decision, Delivery, Door, Event, Source, Status, TurnState};
use crate::workspace::Workspace;
use crate::{Engine, Result, locked};

const MOST_SENTENCE_BYTES: usize = 600;
const HELD_BACK: &str = "Not run, because an earlier change or command failed or was denied.";

pub(super) struct Runner {
    pub engine: Engine,
    pub conversation: Conversation,
    pub record: TurnRecord,
    calls: Vec<FoundCall>,
    order: u64,
    /// It has changed or run something.
    pub acted: bool,
    /// The reply, until the turn is stored.
    unstored: Option<String>,
    /// The project as it was read a moment ago, for the first call.
    just_read: Mutex<Option<Workspace>>,
}

/// A sound call with its tool.
pub(super) struct Bound<'a> {
    pub call: &'a Call,
    pub tool: &'static Tool,
    /// The tool's name and aliases, for the policy.
    pub names: Vec<&'static str>,
}

/// How a call ended.
pub(super) struct Ended {
    pub status: Status,
    pub output: Output,
    pub partial: bool,
    pub reason: Option<Decision>,
}

impl Ended {
    pub fn ok(output: impl Into<Output>) -> Self {
        Self { status: Status::Ok, output: output.into(), partial: false, reason: None }
    }

    pub fn skipped(why: impl Into<Output>) -> Self {
        Self { status: Status::Skipped, ..Self::ok(why) }
    }

    pub fn because(self, reason: &Decision) -> Self {
        Self { reason: Some(reason.clone()), ..self }
    }

    pub fn denied_by(decision: &Decision) -> Self {
        Self::from(crate::guarded::denial(decision)).because(decision)
    }
}

impl From<Refusal> for Ended {
    fn from(Refusal { status, output }: Refusal) -> Self {
        Self { status, ..Self::ok(output) }
    }
}

impl From<crate::view::Error> for Ended {
    fn from(error: crate::view::Error) -> Self {
        Refusal::from(error).into()
    }
}

impl From<codedrop_history::Error> for Ended {
    fn from(error: codedrop_history::Error) -> Self {
        crate::view::Error::from(error).into()
    }
}

impl Runner {
    pub fn new(
        engine: Engine,
        conversation: Conversation,
        record: TurnRecord,
        calls: Vec<FoundCall>,
        order: u64,
    ) -> Self {
        let active = Active {
            project: record.project.clone(),
            conversation: conversation.id.clone(),
            order,
            waiting: false,
            halt: None,
        };
        locked(&engine.0.turns.active).insert(record.id.clone(), active);
        Self { engine, conversation, record, calls, order, acted: false, unstored: None, just_read: Mutex::default() }
    }

    /// For a turn that runs at once, and is stored by its first [`Self::save`].
    pub fn unstored(mut self, text: String, workspace: Option<Workspace>) -> Self {
        (self.unstored, self.just_read) = (Some(text), Mutex::new(workspace));
        self
    }

    pub fn spawn(self) {
        std::thread::spawn(move || self.run());
    }

    /// Fails only if the turn could never be stored, and so has not acted.
    pub fn run(mut self) -> Result<CallEnd> {
        if self.conversation.asker.door != Door::Mcp {
            let earlier = |active: &Active| active.conversation == self.conversation.id && active.order < self.order;
            self.engine.wait_while(None, |active| {
                active.values().any(earlier)
                    && active.get(&self.record.id).is_some_and(|own| own.halt <= Some(Halt::Superseded))
            });
        }
        let fault = match catch_unwind(AssertUnwindSafe(|| self.take_calls())) {
            Ok(()) => "",
            Err(_) => "CodeDrop met a fault of its own. Read the files to see how they stand.",
        };
        self.finish(fault)
    }

    /// Ends a turn whose process died.
    pub fn interrupted(self) {
        let fault = match self.record.progress.acting {
            0 => "This was interrupted before it began, because CodeDrop stopped. Send it again.",
            _ => {
                "This was interrupted, because CodeDrop stopped, and is not run again. Check how far it got before you repeat it."
            }
        };
        drop(self.finish(fault));
    }

    fn take_calls(&mut self) {
        while self.next() < self.calls.len() {
            let (start, class) = (self.next(), self.class_of(self.next()));
            if let Some(halt) = self.halt().filter(|halt| *halt > Halt::Superseded) {
                self.settle(Ended::skipped(format!("Not run, because {}.", halt.why())));
            } else if self.record.progress.halted && class != Class::Read {
                let ended = self.bound(start).map_or_else(Ended::from, |_| Ended::skipped(HELD_BACK));
                self.settle(ended);
            } else if matches!(class, Class::Change | Class::Command) {
                let changes = self.run_of(start, Class::Change);
                let commands = self.run_of(changes.end, Class::Command);
                self.take_step(changes, commands);
                self.record.progress.change = None;
            } else {
                self.show_progress();
                let ended = self.take_effect(start).unwrap_or_else(|ended| ended);
                self.record.progress.halted |= class == Class::Action && ended.status == Status::Denied;
                self.settle(ended);
            }
        }
    }

    fn take_step(&mut self, changes: Range<usize>, commands: Range<usize>) {
        let mut consent = Default::default();
        if !changes.is_empty() {
            let (ended, given) = self.take_changes(changes, commands.clone());
            ended.into_iter().for_each(|ended| self.settle(ended));
            consent = given;
        }
        self.take_commands(commands, consent);
    }

    /// The index of the first call that has not ended.
    pub fn next(&self) -> usize {
        self.record.progress.settled.len()
    }

    /// A faulty call counts as a change that fails.
    fn class_of(&self, index: usize) -> Class {
        self.bound(index).map_or(Class::Change, |bound| match bound.tool.plan {
            Plan::Change(_) => Class::Change,
            Plan::Command(_) => Class::Command,
            Plan::Effect(_) => bound.tool.declaration.class,
        })
    }

    fn run_of(&self, start: usize, class: Class) -> Range<usize> {
        start..(start..self.calls.len()).find(|index| self.class_of(*index) != class).unwrap_or(self.calls.len())
    }

    pub fn bound(&self, index: usize) -> Planned<Bound<'_>> {
        let found = &self.calls[index];
        let call = found.call.as_ref().map_err(|fault| Refusal::error(capitalised(fault)))?;
        let tool = codedrop_tools::find(&found.tool).ok_or_else(|| Refusal::error("There is no such tool."))?;
        Ok(Bound { call, tool, names: tool.declaration.names().collect() })
    }

    pub fn settle(&mut self, Ended { status, output, partial, reason }: Ended) {
        let label = &self.record.calls[self.next()];
        let outcome = Outcome { tool: label.tool.clone(), summary: label.summary.clone(), status, partial, output };
        self.record.progress.settled.push(Settled { outcome, reason });
        self.record.progress.acting = 0;
    }

    pub fn halt(&self) -> Option<Halt> {
        locked(&self.engine.0.turns.active).get(&self.record.id).and_then(|active| active.halt)
    }

    /// The project and its rules as they are at this moment.
    pub fn workspace(&self) -> Result<Workspace> {
        let just_read = locked(&self.just_read).take();
        just_read.map_or_else(|| self.engine.conversation_workspace(&self.conversation.id), Ok)?.sound()
    }

    /// Text from the rendered page may have lost line breaks or be cut short.
    pub fn is_from_page(&self) -> bool {
        self.record.source == Source::Page
    }

    pub fn check_whole(&self) -> Planned<()> {
        if self.record.whole {
            return Ok(());
        }
        Err(Refusal::error(
            "This was read from the rendered page, which may have cut it short, so it was not run. Send it again in smaller blocks.",
        ))
    }

    /// The model's own sentence about the calls from `index` on.
    pub fn sentence(&self, index: usize) -> String {
        let lead = self.calls[..=index]
            .iter()
            .rev()
            .map(|found| found.lead.as_str())
            .find(|lead| !lead.is_empty())
            .unwrap_or_default();
        let paragraph =
            if lead.len() > MOST_SENTENCE_BYTES { lead.rsplit("\n\n").next().unwrap_or(lead) } else { lead };
        let end = paragraph.floor_char_boundary(MOST_SENTENCE_BYTES);
        format!("{}{}", &paragraph[..end], if end < paragraph.len() { "…" } else { "" })
    }

    pub fn label(&self, index: usize) -> Label {
        Label {
            conversation: Some(self.conversation.id.clone()),
            turn: Some(self.record.id.clone()),
            said: self.sentence(index),
        }
    }

    /// Records that the next `count` calls are about to act, so that no restart tries them again.
    pub fn begin_acting(&mut self, count: usize, durability: Durability) -> Result<()> {
        (self.record.progress.acting, self.acted) = (count, true);
        self.save(TurnState::Running, durability)
    }

    /// Makes sure that the turn is on record before it reaches beyond the project's files.
    pub fn store(&mut self) -> Result<()> {
        if self.unstored.is_some() { self.save(TurnState::Running, Durability::Lazy) } else { Ok(()) }
    }

    pub fn save(&mut self, state: TurnState, durability: Durability) -> Result<()> {
        self.record.state = state;
        let TurnRecord { id, project, progress, message, delivery, mode, .. } = &self.record;
        let update = |stored: &mut TurnRecord| {
            (stored.state, stored.progress, stored.message, stored.mode) =
                (state, progress.clone(), message.clone(), *mode);
            // Looked at inside the write, so that a newer reply either sees this delivery or is seen here.
            stored.delivery =
                if matches!(self.halt(), None | Some(Halt::Closing)) { *delivery } else { Delivery::None };
            Some(())
        };
        let saved = match &self.unstored {
            None => self.engine.update_turn(id, durability, update).map(drop),
            Some(text) => self.engine.insert_turn(&self.record, text, durability).map(|_| {
                self.engine.emit(Event::Turn { project: project.clone(), turn: id.clone() });
            }),
        };
        self.unstored.take_if(|_| saved.is_ok());
        locked(&self.engine.0.turns.active)
            .entry(id.clone())
            .and_modify(|active| active.waiting = state == TurnState::Waiting);
        self.engine.0.turns.changed.notify_all();
        saved
    }

    /// `fault` explains the calls that have not ended.
    fn finish(mut self, fault: &str) -> Result<CallEnd> {
        let faulty = self.next() + self.record.progress.acting.max(1);
        while self.next() < self.record.calls.len() {
            let ended = if self.next() < faulty {
                Refusal::error(fault).into()
            } else {
                Ended::skipped("Not run, because the turn ended early.")
            };
            self.settle(ended);
        }
        // An MCP client is sent its call's own output, and no message.
        if self.conversation.asker.door != Door::Mcp {
            let outcomes: Vec<_> = self.record.progress.settled.iter().map(|settled| settled.outcome.clone()).collect();
            self.record.message = Some(report(&self.record.id, &outcomes, self.conversation.message_bytes()));
        }
        self.record.delivery =
            if self.conversation.asker.door == Door::Browser { Delivery::Pending } else { Delivery::None };
        let saved = self.save(TurnState::Done, Durability::Lazy);
        if let Err(error) = saved.and_then(|()| if self.acted { self.engine.prune() } else { Ok(()) }) {
            tracing::error!("turn {}: {error}", self.record.id);
            if self.unstored.is_some() {
                return Err(error);
            }
        }
        Ok(CallEnd { result: self.record.progress.settled.pop().map(Into::into), mode: self.record.mode })
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        locked(&self.engine.0.turns.active).remove(&self.record.id);
        self.engine.0.turns.changed.notify_all();
    }
}

fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
