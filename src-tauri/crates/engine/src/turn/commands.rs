//! A step's commands: judged when they are shown, and again just before each runs.

use std::ops::Range;
use std::path::PathBuf;

use codedrop_files::{hash_of, path};
use codedrop_policy::CommandRuling;
use codedrop_tools::{Plan, Program, Refusal, Run};

use super::Halt;
use super::runner::{Bound, Ended, Runner};
use crate::guarded::Guarded;
use crate::view::{Choice, Coverage, Decision, Mode, Question, Reason, Status, Step, StepCommand, Verdict, Warning};
use crate::workspace::Workspace;

const USUAL_SECONDS: u64 = 30;
pub(super) const MOST_SECONDS: u64 = 600;
/// Leaves room within 10 KB for what is said around the output.
pub(super) const RESULT_BYTES: usize = 9600;

/// A command as it is shown and run.
#[derive(Debug, Clone)]
pub(super) struct Offered {
    pub index: usize,
    pub run: Run,
    pub line: String,
    pub folder: String,
    pub seconds: u64,
    pub ruling: CommandRuling,
    /// The program that it builds, in a folder that lasts as long as it runs.
    pub scratch_file: Option<PathBuf>,
}

/// What the user said of each command that they were shown.
#[derive(Default)]
pub(super) struct Consent(Vec<(Offered, bool)>);

impl Consent {
    /// After a declined hunk the commands would run on code that the model never proposed, so they need a tick of their own.
    pub fn given(offered: Vec<Offered>, choice: &Choice, files_whole: bool) -> Self {
        let ticked =
            |at: usize| choice.declined_commands.as_ref().map_or(files_whole, |declined| !declined.contains(&at));
        Self(offered.into_iter().enumerate().map(|(at, command)| (command, ticked(at))).collect())
    }

    fn about(&self, index: usize) -> Option<&(Offered, bool)> {
        self.0.iter().find(|(shown, _)| shown.index == index)
    }
}

impl Runner {
    pub fn take_commands(&mut self, commands: Range<usize>, mut consent: Consent) {
        for index in commands.clone() {
            let held_back = self.record.progress.halted && consent.about(index).is_none();
            if held_back || self.halt() > Some(Halt::Superseded) {
                return;
            }
            let ended = self.take_command(index..commands.end, &mut consent).unwrap_or_else(|ended| ended);
            if ended.status == Status::Denied && consent.about(index).is_none_or(|(_, ticked)| *ticked) {
                consent = Consent::default();
            }
            self.record.progress.halted |= ended.status == Status::Denied;
            self.settle(ended);
        }
    }

    /// Takes the first of `commands`. If it must ask, it asks about them all.
    fn take_command(&mut self, commands: Range<usize>, consent: &mut Consent) -> Result<Ended, Ended> {
        loop {
            let workspace = self.workspace()?;
            let command = self.plan_command(&workspace, commands.start)?;
            let decision = &command.ruling.decision;
            // A change before it may have put a link where its folder was, or a secret where it reads, or a manifest
            // that makes it another command.
            let as_shown = |shown: &Offered| {
                (&shown.folder, &shown.line) == (&command.folder, &command.line)
                    && (shown.ruling.decision.verdict == Verdict::Ask || decision.verdict == Verdict::Allow)
            };
            match consent.about(command.index) {
                Some((_, false)) => {
                    return Err(
                        Ended::from(Refusal::denied("The user chose not to run this command.")).because(decision)
                    );
                }
                Some((shown, true)) if as_shown(shown) => {}
                _ if decision.verdict == Verdict::Allow => {}
                _ => {
                    let offered = if self.engine.is_attended() {
                        self.offer_commands(&workspace, commands.clone())
                    } else {
                        vec![command.clone()]
                    };
                    let mut step = self.blank_step(&workspace, command.index);
                    self.add_commands(&workspace, &offered, &mut step);
                    let choice = self.confirm(&workspace, &command.line, Question::Step { step });
                    *consent = Consent::given(
                        offered,
                        &choice.map_err(|refusal| Ended::from(refusal).because(decision))?,
                        true,
                    );
                    continue;
                }
            }
            return Ok(self.run_command(&workspace, &command)?.because(decision));
        }
    }

    fn plan_command(&self, workspace: &Workspace, index: usize) -> Result<Offered, Ended> {
        let bound = self.bound(index)?;
        let Plan::Command(plan) = bound.tool.plan else {
            return Err(Refusal::error("This tool runs no command.").into());
        };
        let (judge, mut view) = (workspace.policy.judge(&bound.names), Guarded::new(workspace, &bound.names));
        // The same call gets the same path, so that a rule saved for it matches again.
        let call = hash_of(format!("{} {:?}", workspace.project.id, bound.call).as_bytes());
        let built = format!("main{}", std::env::consts::EXE_SUFFIX);
        view.scratch_file = Some(self.engine.data_dir().join("scratch").join(&call[..12]).join(built));
        let run = plan(bound.call, &view).map_err(|refusal| unplanned(workspace, &bound, refusal))?;
        let folder = workspace.root.resolve(&run.folder).map_err(Refusal::from)?.path;
        let (line, mut ruling) = match &run.program {
            Program::Line(line) => (line.clone(), workspace.judge_command(judge, line, &folder)?),
            Program::Words(commands) if commands.iter().flatten().any(|word| word.contains('\0')) => {
                return Err(Refusal::error("An argument holds a NUL character. Send plain text.").into());
            }
            Program::Words(commands) => workspace.judge_programs(judge, commands, &folder, false)?,
        };
        let touched = run.reads.iter().map(|path| (path, false)).chain(run.changes.iter().map(|path| (path, true)));
        let objection = Decision::strictest(touched.filter_map(|(path, changes)| view.objection(path, changes)));
        if let Some(objection) = objection.filter(|_| ruling.decision.verdict != Verdict::Deny) {
            (ruling.decision, ruling.rules) = (objection, Vec::new());
        }
        if ruling.decision.verdict == Verdict::Deny {
            return Err(Ended::denied_by(&ruling.decision));
        } else if ruling.read_only.is_none() {
            self.check_whole()?;
            if self.is_from_page() {
                (ruling.decision, ruling.rules) = (Decision::new(Verdict::Ask, Reason::UserDecides, &line), Vec::new());
            }
        }
        let seconds = run
            .timeout
            .filter(|seconds| *seconds > 0)
            .or(workspace.config.run.command_timeout)
            .unwrap_or(USUAL_SECONDS)
            .clamp(1, MOST_SECONDS);
        let is_named = |file: &PathBuf| matches!(&run.program, Program::Words(commands) if commands.iter().flatten().any(|word| file.as_os_str() == word.as_str()));
        let scratch_file = view.scratch_file.filter(is_named);
        Ok(Offered { index, run, line, folder, seconds, ruling, scratch_file })
    }

    /// The commands up to the first that cannot run whatever the user says.
    pub fn offer_commands(&self, workspace: &Workspace, commands: Range<usize>) -> Vec<Offered> {
        commands.map_while(|index| self.plan_command(workspace, index).ok()).collect()
    }

    pub fn add_commands(&self, workspace: &Workspace, offered: &[Offered], step: &mut Step) {
        let limit = self.engine.preferences().unwrap_or_default().quotas.project_bytes;
        let fits = std::cell::LazyCell::new(|| {
            !self.engine.is_attended() || self.engine.store().history(&workspace.root).fits_snapshot(limit)
        });
        let mut savable = step.reasons.is_empty() || !step.rules.is_empty();
        for Offered { run, line, folder, seconds, ruling, .. } in offered {
            let coverage = match () {
                () if ruling.read_only.is_some() => Coverage::ReadOnly,
                () if run.background => Coverage::Background,
                () if !*fits => Coverage::TooLarge,
                () if ruling.moves_head => Coverage::MovesHead,
                () => Coverage::Files,
            };
            let folder = path::shown(folder).into();
            step.commands.push(StepCommand {
                line: line.clone(),
                folder,
                timeout_seconds: *seconds,
                background: run.background,
                coverage,
            });
            if ruling.decision.verdict == Verdict::Ask {
                savable &= !ruling.rules.is_empty();
                step.reasons.push(ruling.decision.clone());
                step.rules
                    .extend(ruling.rules.iter().filter(|rule| !step.rules.contains(rule)).cloned().collect::<Vec<_>>());
            }
        }
        step.rules.retain(|_| savable);
        if self.is_from_page() && !step.warnings.contains(&Warning::FromPage) {
            step.warnings.push(Warning::FromPage);
        }
    }
}

/// A call that would be denied anyway is told so, rather than what else it lacks.
fn unplanned(workspace: &Workspace, bound: &Bound<'_>, refusal: Refusal) -> Ended {
    match workspace.policy.judge(&bound.names).harmless_call() {
        _ if refusal.status == Status::Denied => refusal.into(),
        decision if decision.verdict == Verdict::Deny => Ended::denied_by(&decision),
        decision if workspace.policy.mode == Mode::Plan && bound.tool.declaration.name != "run_command" => {
            Ended::denied_by(&Decision::new(Verdict::Deny, Reason::Mode { mode: Mode::Plan }, decision.subject))
        }
        _ => refusal.into(),
    }
}
