//! One module for each kind of effect. Each plans a call as accesses, and performs it inside the gate.

pub(super) mod changes;
mod code;
pub(super) mod commands;
mod execution;
mod git;
pub(super) mod held;
mod jobs;
mod mcp;
mod model;
mod plan_mode;
mod reads;
mod sandbox;
pub(super) mod undo;
mod user_edits;
mod web;

use codedrop_policy::{Access, CallReach, Ruling};
use codedrop_project::Workspace;
use codedrop_tools::{Effect, Plan};

use super::RunningTurn;
use super::gate::{Authorized, Proposal};
use super::outcome::{CallOutcome, Performed};
use super::running::ResolvedCall;
use crate::view::{Question, Step, StepAction};

/// Runs the call at `index`, which is neither a file change nor a command.
pub(super) fn run(turn: &RunningTurn, index: usize) -> Performed {
    let call = &turn.resolve(index)?;
    let Plan::Effect(plan) = call.tool.plan else { return Err(CallOutcome::error("This tool cannot stand alone.")) };
    let effect = plan(call.call)?;
    // A read is over at once, and is stored with the end of its turn.
    if !matches!(effect, Effect::Read { .. }) {
        turn.save_results()?;
    }
    match effect {
        Effect::Read { paths, look } => reads::read(turn, call, &paths, look),
        Effect::Skills { name } => reads::skills(turn, call, name.as_deref()),
        Effect::Git { look, .. } => git::run(turn, call, look),
        Effect::Code(query) => code::run(turn, call, &query),
        Effect::Web(request) => web::run(turn, call, request),
        Effect::Mcp(request) => mcp::run(turn, call, request),
        Effect::Model(task) => model::run(turn, call, task),
        Effect::ReadJob { job, offset } => jobs::read(turn, call, &job, offset),
        Effect::StopJob { job } => jobs::stop(turn, call, &job),
        Effect::ReadHistory => undo::list(turn, call),
        Effect::Undo { count } => undo::run(turn, call, count),
        Effect::EnterPlanMode => plan_mode::enter(turn, call),
        Effect::ExitPlanMode { plan } => plan_mode::exit(turn, call, &plan),
        Effect::Finish { summary } => run_pathless(turn, call, CallReach::Harmless, |_| {
            held::give_up(turn)?;
            turn.state.lock().finish = Some((index, summary));
            Ok(CallOutcome::ok("Noted. If anything in this message needs work, go on with it."))
        }),
    }
}

/// Runs a call that names no path, command or address.
fn run_pathless(
    turn: &RunningTurn,
    call: &ResolvedCall<'_>,
    reach: CallReach,
    perform: impl FnOnce(Authorized<'_, ()>) -> Performed,
) -> Performed {
    turn.gate(call.index).run(|_| Ok(call.proposes(Access::Call(reach), ())), perform)
}

/// Something that would leave the computer or the project is shown in full.
impl Proposal for StepAction {
    fn fingerprint(&self) -> String {
        self.detail.clone()
    }

    fn question(&self, step: Step, _: &Workspace, _: &[Vec<Ruling>]) -> Question {
        Question::Step { step: Step { actions: vec![self.clone()], ..step } }
    }

    fn subject(&self) -> Option<String> {
        Some(self.detail.clone())
    }
}
