//! Calls that are work for a model. A reply's tasks run at once.

use codedrop_policy::{Access, CallReach};
use codedrop_protocol::{Class, Output, Rest, Trait};
use codedrop_tools::agent::SubagentTask;
use codedrop_tools::{Effect, Plan};

use super::run_pathless;
use crate::services::terms::Assignment;
use crate::turn::RunningTurn;
use crate::turn::gate::{Authorized, Gate};
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;

const MAX_AT_ONCE: usize = 8;

pub(super) fn run(turn: &RunningTurn, call: &ResolvedCall<'_>, task: SubagentTask) -> Performed {
    if let Some(outcome) = turn.state.lock().early_outcomes.remove(&call.index) {
        return Ok(outcome);
    }
    run_pathless(turn, call, CallReach::Harmless, |authorized| {
        std::thread::scope(|scope| {
            for (later, task) in tasks_after(turn, call.index) {
                scope.spawn(move || run_early(turn, &later, task));
            }
            consult(turn, &authorized, task)
        })
    })
}

/// Runs a task before its time, if nobody need be asked. Otherwise it waits for its place.
fn run_early(turn: &RunningTurn, call: &ResolvedCall<'_>, task: SubagentTask) {
    let gate = Gate { attended: false, ..turn.gate(call.index) };
    let plan = |_: &_| Ok(call.proposes(Access::Call(CallReach::Harmless), ()));
    if let Ok(outcome) = gate.run(plan, |authorized| consult(turn, &authorized, task)) {
        turn.state.lock().early_outcomes.insert(call.index, outcome);
    }
}

/// The tasks after `index` that no change or command comes before.
fn tasks_after(turn: &RunningTurn, index: usize) -> Vec<(ResolvedCall<'_>, SubagentTask)> {
    let later = (index + 1..turn.batch.calls.len()).map_while(|at| turn.resolve(at).ok());
    let reads = later.take_while(|call| call.tool.declaration.class == Class::Read);
    let tasks = reads.filter(|call| call.tool.declaration.has(Trait::Delegates)).filter_map(|call| {
        let Plan::Effect(plan) = call.tool.plan else { return None };
        let Ok(Effect::Model(task)) = plan(call.call) else { return None };
        let is_done = turn.state.lock().early_outcomes.contains_key(&call.index);
        (!is_done).then_some((call, task))
    });
    tasks.take(MAX_AT_ONCE - 1).collect()
}

/// Has the conversation's model do `task`, and gives its report.
pub(super) fn consult<P>(turn: &RunningTurn, authorized: &Authorized<'_, P>, task: SubagentTask) -> Performed {
    let SubagentTask { prompt, agent, otherwise } = task;
    let Some(model) = &turn.terms.model else {
        let refusal = || CallOutcome::error("There is no model to ask here. Do this work yourself.");
        return otherwise.map(CallOutcome::ok).ok_or_else(refusal);
    };
    let project = authorized.workspace.project.id.clone();
    let assignment = Assignment { project, conversation: turn.conversation.id.clone(), prompt, agent };
    let report = model(&assignment, &|| turn.must_stop()).map_err(CallOutcome::error)?;
    Ok(CallOutcome::ok(Output::default().quote(report, Rest::Start { advice: "ask for a shorter report".into() })))
}
