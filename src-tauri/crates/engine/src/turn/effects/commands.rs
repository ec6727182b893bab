//! A step's commands: shown together in one question, and each planned and judged again just before it runs.

use std::cell::LazyCell;
use std::ops::Range;
use std::path::PathBuf;

use codedrop_files::{hash_of, path};
use codedrop_policy::{Access, Author, CallReach, Command, CommandText, Confinement, Ruling};
use codedrop_project::{GuardedView, Workspace};
use codedrop_protocol::{Output, Rest, Trait};
use codedrop_tools::{Plan, Planned, Program, Refusal, Run};

use super::{execution, sandbox};
use crate::services::approvals::nothing_to_edit;
use crate::turn::RunningTurn;
use crate::turn::gate::{Authorized, CallAccesses, Gate, Proposal, Proposed, Unplanned, Yes, always};
use crate::turn::outcome::{CallOutcome, Performed};
use crate::view::{Amendment, Coverage, Decision, Error, ErrorCode, Question, Reason, Step, StepCommand, Verdict};

const MAX_EDITED_LINE_BYTES: usize = 100 << 10;
const UNTICKED: &str = "The user chose not to run this command.";
const DEFAULT_SECONDS: u64 = 30;
pub(in crate::turn) const MAX_SECONDS: u64 = 600;

/// A command as it is shown and run.
pub(super) struct PlannedCommand<'a> {
    turn: &'a RunningTurn,
    /// Its call's place in the turn.
    pub index: usize,
    pub run: Run,
    pub line: String,
    /// The model's line, if the user has edited it.
    proposed: Option<String>,
    pub folder: String,
    pub seconds: u64,
    /// The program that it builds, in a folder that lasts as long as it runs.
    pub scratch_file: Option<PathBuf>,
    /// Where auto mode would run it, unless it only reads.
    confinement: Option<Confinement>,
    /// The commands after it, which its question shows too.
    later: Range<usize>,
    approved: Option<&'a ApprovedCommands>,
}

/// What the user said of the commands that they were shown.
#[derive(Default)]
pub(in crate::turn) struct ApprovedCommands {
    /// The place in the turn of the first that was shown.
    first: usize,
    /// Each with its tick.
    shown: Vec<(StepCommand, bool)>,
    /// Why the user was asked.
    reasons: Vec<Decision>,
}

impl ApprovedCommands {
    /// After a declined hunk the commands would run on code that the model never proposed, so they need a tick of their own.
    pub fn new(Yes { choice, step }: Yes, first: usize) -> Self {
        let is_ticked =
            |at| choice.declined_commands.as_ref().map_or(!choice.declines_files(), |declined| !declined.contains(&at));
        let shown = step.commands.into_iter().enumerate().map(|(at, command)| (command, is_ticked(at))).collect();
        Self { first, shown, reasons: step.reasons }
    }

    fn find(&self, index: usize) -> Option<&(StepCommand, bool)> {
        self.shown.get(index.checked_sub(self.first)?)
    }

    /// Whether the call at `index` was ticked. `None` if it was not shown.
    pub fn tick(&self, index: usize) -> Option<bool> {
        self.find(index).map(|(_, ticked)| *ticked)
    }
}

impl Proposal for PlannedCommand<'_> {
    fn question(&self, mut step: Step, workspace: &Workspace, rulings: &[Vec<Ruling>]) -> Question {
        let fits_snapshot = LazyCell::new(|| fits_snapshot(self.turn, workspace));
        step.commands.extend(rulings.iter().flatten().map(|ruling| self.shown(ruling, || *fits_snapshot)));
        offer_with(self.turn, workspace, self.later.clone(), &mut step, || *fits_snapshot);
        Question::Step { step }
    }

    fn subject(&self) -> Option<String> {
        Some(self.line.clone())
    }

    fn amend(&self, workspace: &Workspace, amendment: Amendment) -> crate::Result<()> {
        amend(self.turn, workspace, self.index..self.later.end, amendment)
    }

    fn has_unapproved_edit(&self) -> bool {
        self.proposed.is_some() && self.approved.and_then(|approved| approved.find(self.index)).is_none()
    }

    /// A change before it may have put a link where its folder was, or a secret where it reads, or a manifest that makes
    /// it another command. So a yes holds only for the same line in the same folder, asked about for no new reason.
    fn was_answered(&self, asked: &Decision) -> bool {
        let Some((approved, (shown, ticked))) =
            self.approved.and_then(|approved| Some((approved, approved.find(self.index)?)))
        else {
            return false;
        };
        let is_plain = matches!(asked.reason, Reason::Mode { .. });
        let was_reason =
            |given: &Decision| given.subject == asked.subject && (given.reason == asked.reason || is_plain);
        let is_sandboxed = self.confinement.is_some_and(Confinement::is_sandboxed);
        let is_as_shown = shown.line == self.line
            && shown.folder == path::shown(&self.folder)
            && shown.confinement.is_none_or(|shown| shown.is_sandboxed() == is_sandboxed)
            && (self.confinement != Some(Confinement::Unrecorded) || shown.coverage == Coverage::TooLarge);
        !ticked || is_as_shown && (asked.reason == Reason::NoSnapshot || approved.reasons.iter().any(was_reason))
    }
}

impl PlannedCommand<'_> {
    /// Where auto mode runs it, given the `ruling` on it.
    pub fn confinement_under(&self, ruling: &Ruling) -> Option<Confinement> {
        self.confinement?.needed_by(ruling, &self.folder)
    }

    fn shown(&self, ruling: &Ruling, fits_snapshot: impl Fn() -> bool) -> StepCommand {
        let coverage = match () {
            () if ruling.read_only.is_some() => Coverage::ReadOnly,
            () if self.run.background => Coverage::Background,
            () if self.confinement == Some(Confinement::Unrecorded) || !fits_snapshot() => Coverage::TooLarge,
            () if ruling.moves_head => Coverage::MovesHead,
            () => Coverage::Files,
        };
        StepCommand {
            line: self.line.clone(),
            folder: path::shown(&self.folder).into(),
            timeout_seconds: self.seconds,
            background: self.run.background,
            coverage,
            confinement: self.confinement_under(ruling),
            // The project's check comes after the calls, and is a setting.
            editable: self.index < self.turn.batch.calls.len(),
            proposed: self.proposed.clone(),
        }
    }
}

/// Runs the first of `commands`. If that must ask, it asks about them all, and `approved` gets the answer.
pub(in crate::turn) fn run(turn: &RunningTurn, commands: Range<usize>, approved: &mut ApprovedCommands) -> Performed {
    sandbox::retrying(turn, commands.start, || attempt(turn, commands.clone(), approved))
}

fn attempt(turn: &RunningTurn, commands: Range<usize>, approved: &mut ApprovedCommands) -> Performed {
    let index = commands.start;
    let earlier = &*approved;
    let mut answer = None;
    let outcome = turn.gate(index).run(
        |workspace| {
            let mut proposed = plan_as_edited(turn, workspace, index)?;
            proposed.proposal.later = index + 1..commands.end;
            proposed.proposal.approved = Some(earlier);
            Ok(proposed)
        },
        |mut authorized| {
            answer = authorized.yes.take().map(|yes| ApprovedCommands::new(yes, index));
            if answer.as_ref().unwrap_or(earlier).tick(index) == Some(false) {
                return Err(CallOutcome::denied(UNTICKED));
            }
            let ran = execution::run(turn, &authorized);
            if authorized.proposal.proposed.is_none() {
                return ran;
            }
            turn.state.lock().has_note = true;
            let outcome = ran.unwrap_or_else(|failed| failed);
            let told = Output::from("The user edited your command to this:")
                .quote(authorized.proposal.line.as_str(), Rest::Start { advice: "ask the user for the rest".into() });
            Ok(CallOutcome { output: told.then(outcome.output), ..outcome })
        },
    );
    if let Some(answer) = answer {
        *approved = answer;
    }
    outcome
}

/// Runs a command that the user has set, after the turn's calls.
pub(in crate::turn) fn run_for_user(turn: &RunningTurn, run: &Run) -> Performed {
    let index = turn.next();
    let plan = |workspace: &Workspace| {
        let (access, proposal) = describe(turn, workspace, &GuardedView::new(workspace, &[]), index, run.clone())?;
        Ok(Proposed { calls: vec![CallAccesses { names: Vec::new(), accesses: vec![access] }], proposal })
    };
    let perform = |mut authorized: Authorized<'_, PlannedCommand<'_>>| {
        if authorized.yes.take().is_some_and(|yes| ApprovedCommands::new(yes, index).tick(index) == Some(false)) {
            return Err(CallOutcome::denied(UNTICKED));
        }
        execution::run(turn, &authorized)
    };
    sandbox::retrying(turn, index, || Gate { author: Author::User, ..turn.gate(index) }.run(plan, perform))
}

/// Keeps the user's edit to one of `commands`, which a question shows in this order. One that is denied is refused.
pub(super) fn amend(
    turn: &RunningTurn,
    workspace: &Workspace,
    mut commands: Range<usize>,
    amendment: Amendment,
) -> crate::Result<()> {
    let (at, line) = match amendment {
        // The editors of other systems end lines in CRLF, which no shell wants.
        Amendment::Command { index, line } => (index, Some(line.replace("\r\n", "\n").trim().to_owned())),
        Amendment::RestoreCommand { index } => (index, None),
        _ => return Err(nothing_to_edit()),
    };
    let index = commands.nth(at).ok_or_else(nothing_to_edit)?;
    if line.as_ref().is_some_and(|line| line.is_empty() || line.contains('\0') || line.len() > MAX_EDITED_LINE_BYTES) {
        let message = "A command is text of up to 100 KB. To run nothing, leave the command out.";
        return Err(Error::new(ErrorCode::Invalid, message));
    }
    let judged = turn.gate(index).judge(workspace, plan_call(turn, workspace, index, line.as_deref()));
    let judged = judged.map_err(|refused| match refused.outcome.reason {
        Some(decision) => Error::new(ErrorCode::Forbidden, format!("This cannot run, because {decision}.")),
        None => Error::new(ErrorCode::Invalid, refused.outcome.output.render()),
    })?;
    let edits = &mut turn.state.lock().record.progress.edits.commands;
    match line.filter(|_| judged.proposal.proposed.is_some()) {
        Some(line) => edits.insert(index, line),
        None => edits.remove(&index),
    };
    Ok(())
}

fn plan_as_edited<'a>(
    turn: &'a RunningTurn,
    workspace: &Workspace,
    index: usize,
) -> Result<Proposed<PlannedCommand<'a>>, Unplanned> {
    let edited = turn.state.lock().record.progress.edits.commands.get(&index).cloned();
    plan_call(turn, workspace, index, edited.as_deref())
}

/// The user's `line` in place of the model's command. It keeps the folder, the time, the environment and the sandbox.
fn retyped<'a>(
    workspace: &Workspace,
    view: &GuardedView<'_>,
    model: PlannedCommand<'a>,
    line: &str,
) -> Planned<(Access, PlannedCommand<'a>)> {
    let Run { folder, timeout, background, outside_sandbox, variables, .. } = model.run;
    let run = Run { timeout, background, outside_sandbox, variables, ..Run::new(&folder, Program::Line(line.into())) };
    let (access, planned) = describe(model.turn, workspace, view, model.index, run)?;
    Ok((access, PlannedCommand { proposed: Some(model.line), scratch_file: model.scratch_file, ..planned }))
}

fn plan_call<'a>(
    turn: &'a RunningTurn,
    workspace: &Workspace,
    index: usize,
    edited: Option<&str>,
) -> Result<Proposed<PlannedCommand<'a>>, Unplanned> {
    let call = turn.resolve(index)?;
    let Plan::Command(plan) = call.tool.plan else { return Err(Refusal::error("This tool runs no command.").into()) };
    let mut view = GuardedView::new(workspace, &call.names);
    // The same call gets the same path, so that a rule saved for it matches again.
    let hash = hash_of(format!("{} {:?}", workspace.project.id, call.call).as_bytes());
    let built = format!("main{}", std::env::consts::EXE_SUFFIX);
    view.scratch_file = Some(turn.services().database.folder().join("scratch").join(&hash[..12]).join(built));
    let planned = plan(call.call, &view).and_then(|run| describe(turn, workspace, &view, index, run));
    let planned = planned.and_then(|(access, model)| match edited.filter(|line| *line != model.line.trim()) {
        Some(line) => retyped(workspace, &view, model, line),
        None => Ok((access, model)),
    });
    match planned {
        Ok((access, proposal)) => Ok(call.proposes(access, proposal)),
        Err(refusal) => {
            // A call that would be denied anyway is told so, rather than what else it lacks.
            let may_only_read = call.tool.declaration.has(Trait::ListedInPlanMode);
            let reach = if may_only_read { CallReach::Harmless } else { CallReach::Acting };
            Err(Unplanned { calls: vec![call.making(vec![Access::Call(reach)])], refusal })
        }
    }
}

fn describe<'a>(
    turn: &'a RunningTurn,
    workspace: &Workspace,
    view: &GuardedView<'_>,
    index: usize,
    run: Run,
) -> Planned<(Access, PlannedCommand<'a>)> {
    let folder = workspace.root.resolve(&run.folder)?.path;
    let (text, words) = match &run.program {
        Program::Line(line) => (CommandText::Line(line.clone()), &[][..]),
        Program::Words(commands) => (CommandText::Words(commands.clone()), &commands[..]),
    };
    if words.iter().flatten().any(|word| word.contains('\0')) {
        return Err(Refusal::error("An argument holds a NUL character. Send plain text."));
    }
    let places = |paths: &[String]| paths.iter().map(|path| view.operand(path)).collect();
    let command = Command {
        text,
        dialect: workspace.shell()?.dialect(),
        folder: workspace.place_at(&folder),
        reads: places(&run.reads),
        changes: places(&run.changes),
        confinement: sandbox::plan(turn, workspace, index, &run),
    };
    let asked_seconds = run.timeout.filter(|seconds| *seconds > 0).or(workspace.config.run.command_timeout);
    let is_named = |file: &PathBuf| words.iter().flatten().any(|word| file.as_os_str() == word.as_str());
    let planned = PlannedCommand {
        turn,
        index,
        line: command.line(),
        proposed: None,
        folder,
        seconds: asked_seconds.unwrap_or(DEFAULT_SECONDS).clamp(1, MAX_SECONDS),
        scratch_file: view.scratch_file.clone().filter(is_named),
        confinement: command.confinement,
        later: 0..0,
        approved: None,
        run,
    };
    Ok((Access::Run(Box::new(command)), planned))
}

fn fits_snapshot(turn: &RunningTurn, workspace: &Workspace) -> bool {
    let database = &turn.services().database;
    database.history(workspace).fits_snapshot(database.preferences().unwrap_or_default().quotas.project_bytes)
}

/// Adds `commands` to a question, up to the first that cannot run whatever the user says.
pub(super) fn offer(turn: &RunningTurn, workspace: &Workspace, commands: Range<usize>, step: &mut Step) {
    let fits_snapshot = LazyCell::new(|| fits_snapshot(turn, workspace));
    offer_with(turn, workspace, commands, step, || *fits_snapshot);
}

fn offer_with(
    turn: &RunningTurn,
    workspace: &Workspace,
    commands: Range<usize>,
    step: &mut Step,
    fits_snapshot: impl Fn() -> bool,
) {
    let mut is_savable = !step.rules.is_empty() || step.reasons.is_empty();
    let judge = |index| turn.gate(index).judge(workspace, plan_as_edited(turn, workspace, index)).ok();
    for judged in commands.map_while(judge) {
        for ruling in judged.rulings.into_iter().flatten() {
            step.commands.push(judged.proposal.shown(&ruling, &fits_snapshot));
            if ruling.decision.verdict == Verdict::Ask {
                is_savable &= always::add_rules(step, &ruling);
                step.reasons.push(ruling.decision);
            }
        }
    }
    if !is_savable {
        always::withhold_rules(step);
    }
}
