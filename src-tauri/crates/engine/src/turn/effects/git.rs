//! The git commands that only read. Their output goes to the tool, which leaves out what the rules hide.

use std::time::Duration;

use codedrop_policy::{Access, Command, CommandText, Place, Ruling};
use codedrop_project::{GuardedView, Workspace};
use codedrop_tools::{Effect, GitCommands, GitLook, Plan, Planned, Printed, Refusal, Then, Words};

use super::model;
use crate::turn::RunningTurn;
use crate::turn::gate::{Authorized, Proposal};
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;
use crate::view::{Coverage, Question, Step, StepCommand};

const SECONDS: u64 = 60;
const MAX_BYTES: usize = 16 << 20;

struct GitQueries {
    commands: Vec<Words>,
    line: String,
}

impl Proposal for GitQueries {
    fn question(&self, step: Step, _: &Workspace, _: &[Vec<Ruling>]) -> Question {
        let shown = StepCommand {
            editable: false,
            proposed: None,
            line: self.line.clone(),
            folder: ".".into(),
            timeout_seconds: SECONDS,
            background: false,
            coverage: Coverage::ReadOnly,
            confinement: None,
        };
        Question::Step { step: Step { commands: vec![shown], ..step } }
    }

    fn subject(&self) -> Option<String> {
        Some(self.line.clone())
    }
}

pub(super) fn run(turn: &RunningTurn, call: &ResolvedCall<'_>, look: GitLook) -> Performed {
    let plan = |workspace: &Workspace| {
        let commands = commands_of(call)?(&GuardedView::new(workspace, &call.names))?;
        let command = Command {
            text: CommandText::GitQueries(commands.clone()),
            dialect: workspace.shell()?.dialect(),
            folder: Place::default(),
            reads: Vec::new(),
            changes: Vec::new(),
            confinement: None,
        };
        let line = command.line();
        Ok(call.proposes(Access::Run(Box::new(command)), GitQueries { commands, line }))
    };
    turn.gate(call.index).run(plan, |authorized| {
        let printed = ask(turn, &authorized, &authorized.proposal.commands)?;
        match look(&printed, &GuardedView::new(authorized.workspace, &call.names))? {
            Then::Say(output) => Ok(CallOutcome::ok(output)),
            Then::Ask(task) => model::consult(turn, &authorized, task),
        }
    })
}

/// A tool's commands can be worked out only once, and the gate may plan several times.
fn commands_of(call: &ResolvedCall<'_>) -> Planned<GitCommands> {
    if let Plan::Effect(plan) = call.tool.plan
        && let Effect::Git { commands, .. } = plan(call.call)?
    {
        return Ok(commands);
    }
    Err(Refusal::error("This tool does not ask git."))
}

/// What each of `commands` prints in the project's root. Git obeys the project's configuration, so this needs leave.
pub(super) fn ask<P>(turn: &RunningTurn, authorized: &Authorized<'_, P>, commands: &[Words]) -> Planned<Vec<Printed>> {
    let folder = authorized.workspace.root.path();
    let timeout = Duration::from_secs(SECONDS);
    let ask_one = |words: &Words| {
        let answer = codedrop_process::ask_git(&words[1..], folder, MAX_BYTES, timeout, &|| turn.must_stop());
        let answer = answer.map_err(|error| {
            let is_missing = error.kind() == std::io::ErrorKind::NotFound;
            let remedy = if is_missing { " Get it from https://git-scm.com." } else { "" };
            Refusal::error(format!("Git gave no answer: {error}.{remedy}"))
        })?;
        Ok(Printed { bytes: answer.output, cut: answer.cut, failure: (!answer.succeeded).then_some(answer.complaints) })
    };
    commands.iter().map(ask_one).collect()
}
