//! Entering plan mode, and leaving it with the user's leave.

use codedrop_policy::{Access, CallReach, Ruling};
use codedrop_project::Workspace;
use codedrop_protocol::{Audience, Output, prompt};

use super::run_pathless;
use crate::turn::RunningTurn;
use crate::turn::gate::Proposal;
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;
use crate::view::{Mode, Question, Step};

struct PlanToCarryOut<'a> {
    plan: &'a str,
    /// The mode that a yes leads to.
    mode: Mode,
}

impl Proposal for PlanToCarryOut<'_> {
    fn fingerprint(&self) -> String {
        self.mode.as_str().into()
    }

    fn question(&self, _: Step, _: &Workspace, _: &[Vec<Ruling>]) -> Question {
        Question::Plan { plan: self.plan.into(), mode: self.mode }
    }

    fn subject(&self) -> Option<String> {
        Some(self.plan.into())
    }
}

pub(super) fn enter(turn: &RunningTurn, call: &ResolvedCall<'_>) -> Performed {
    run_pathless(turn, call, CallReach::Harmless, |_| {
        set_planning(turn, Some(true), Mode::Plan)?;
        Ok(CallOutcome::ok(
            "Plan mode is on: reads run, and changes are denied. Call exit_plan_mode with your plan when you have one.",
        ))
    })
}

pub(super) fn exit(turn: &RunningTurn, call: &ResolvedCall<'_>, plan: &str) -> Performed {
    let propose = |workspace: &Workspace| {
        let reach = if workspace.policy.mode == Mode::Plan { CallReach::UserDecides } else { CallReach::Harmless };
        let mode = workspace.config.mode.0.max(Mode::Default).min(turn.terms.ceiling);
        Ok(call.proposes(Access::Call(reach), PlanToCarryOut { plan, mode }))
    };
    turn.gate(call.index).run(propose, |authorized| {
        if authorized.workspace.policy.mode != Mode::Plan {
            return Ok(CallOutcome::ok("Plan mode is off already. Go ahead."));
        }
        let mode = authorized.proposal.mode;
        let began_planning = authorized.workspace.config.mode.0 == Mode::Plan;
        set_planning(turn, began_planning.then_some(false), mode)?;
        let mut output = Output::from("The user approved the plan. Carry it out.");
        // Structured calls come with a new list of tools.
        if began_planning && turn.batch.is_text {
            let known = codedrop_tools::offered(Audience::Chat, Mode::Plan);
            let mut unlocked = codedrop_tools::offered(Audience::Chat, mode);
            unlocked.retain(|tool| !known.contains(tool));
            output = output.say(prompt::unlocked(&unlocked));
        }
        Ok(CallOutcome::ok(output))
    })
}

fn set_planning(turn: &RunningTurn, planning: Option<bool>, mode: Mode) -> crate::Result<()> {
    turn.services().database.update_conversation(&turn.conversation.id, |stored| stored.planning = planning)?;
    turn.state.lock().record.mode = mode;
    Ok(())
}
