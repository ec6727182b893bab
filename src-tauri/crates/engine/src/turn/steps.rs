//! Takes a turn's calls in order, a step at a time.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use codedrop_protocol::Class;
use codedrop_tools::Plan;

use super::effects::commands::ApprovedCommands;
use super::effects::{self, changes, commands};
use super::outcome::CallOutcome;
use super::report::{self, CallEnd};
use super::{Halt, RunningTurn, checks};
use crate::Result;
use crate::store::UserEdits;
use crate::view::Status;

const HELD_BACK: &str = "Not run, because an earlier change or command failed or was denied.";

impl RunningTurn {
    /// Runs the turn to its end. Fails only if it could never be stored, and so has not acted.
    pub fn run(self) -> Result<CallEnd> {
        self.turns.wait_in_line(&self.id);
        let work = || {
            self.run_calls();
            checks::run(&self);
        };
        if catch_unwind(AssertUnwindSafe(work)).is_err() {
            self.end_early("CodeDrop met a fault of its own. Read the files to see how they stand.");
        }
        report::finish(&self)
    }

    /// Ends a turn whose process died.
    pub fn end_interrupted(self) {
        let had_begun = self.state.lock().record.progress.acting > 0;
        self.end_early(if had_begun {
            "This was interrupted, because CodeDrop stopped, and is not run again. Check how far it got before you repeat it."
        } else {
            "This was interrupted before it began, because CodeDrop stopped. Send it again."
        });
        // It is stored, so its record tells how it ended.
        drop(report::finish(&self));
    }

    /// `fault` explains the calls that were under way. The rest are skipped.
    fn end_early(&self, fault: &str) {
        let mut state = self.state.lock();
        state.record.progress.edits = UserEdits::default();
        let count = state.record.calls.len();
        let faulty = state.record.progress.settled.len() + state.record.progress.acting.max(1);
        drop(state);
        for index in self.next()..count {
            self.record_result(if index < faulty {
                CallOutcome::error(fault)
            } else {
                CallOutcome::skipped("Not run, because the turn ended early.")
            });
        }
    }

    fn run_calls(&self) {
        while self.next() < self.batch.calls.len() {
            let index = self.next();
            let class = self.class_of(index);
            if let Some(halt) = self.halt().filter(|halt| halt.stops_work()) {
                self.record_result(not_run(halt));
            } else if self.holds_back() && class != Class::Read {
                self.record_result(self.resolve(index).map_or_else(Into::into, |_| CallOutcome::skipped(HELD_BACK)));
            } else if matches!(class, Class::Change | Class::Command) {
                let changes = self.run_of(index, Class::Change);
                let commands = self.run_of(changes.end, Class::Command);
                self.run_step(changes, commands);
            } else {
                let outcome = effects::run(self, index).unwrap_or_else(|refused| refused);
                if class == Class::Action && outcome.status == Status::Denied {
                    self.hold_back_the_rest();
                }
                self.record_result(outcome);
            }
        }
    }

    /// What one approval covers: consecutive file changes, and the commands after them.
    fn run_step(&self, changes: Range<usize>, commands: Range<usize>) {
        let mut approved = ApprovedCommands::default();
        if !changes.is_empty() {
            for outcome in changes::run(self, changes, commands.clone(), &mut approved) {
                if outcome.status != Status::Ok {
                    self.hold_back_the_rest();
                }
                self.record_result(outcome);
            }
        }
        for index in commands.clone() {
            // The user's tick counts even after they declined something before it.
            let is_held_back = self.holds_back() && approved.tick(index).is_none();
            if is_held_back || self.must_stop() {
                break;
            }
            let outcome = commands::run(self, index..commands.end, &mut approved).unwrap_or_else(|refused| refused);
            if outcome.status == Status::Denied {
                self.hold_back_the_rest();
                if approved.tick(index) != Some(false) {
                    approved = ApprovedCommands::default();
                }
            }
            self.record_result(outcome);
        }
        let progress = &mut self.state.lock().record.progress;
        progress.change = None;
        progress.edits = UserEdits::default();
    }

    /// A faulty call counts as a change that fails.
    fn class_of(&self, index: usize) -> Class {
        self.resolve(index).map_or(Class::Change, |call| match call.tool.plan {
            Plan::Change(_) => Class::Change,
            Plan::Command(_) => Class::Command,
            Plan::Effect(_) => call.tool.declaration.class,
        })
    }

    /// The calls of `class` that follow one another from `start` on.
    fn run_of(&self, start: usize, class: Class) -> Range<usize> {
        let count = self.batch.calls.len();
        start..(start..count).find(|index| self.class_of(*index) != class).unwrap_or(count)
    }
}

pub(super) fn not_run(halt: Halt) -> CallOutcome {
    CallOutcome::skipped(format!("Not run, because {}.", halt.why()))
}
