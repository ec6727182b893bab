//! A step's commands: judged when they are shown, and again just before each runs.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use codedrop_files::path;
use codedrop_history::{Durability, History, Recording};
use codedrop_policy::CommandRuling;
use codedrop_process::{Ending, Launch, Program};
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};
use codedrop_tools::{Plan, Refusal, Run};

use super::Halt;
use super::runner::{Ended, Runner};
use crate::jobs::{JobEntry, JobLabel};
use crate::locked;
use crate::view::{Choice, Coverage, Decision, Event, Question, Reason, Status, Step, StepCommand, Verdict, Warning};
use crate::workspace::Workspace;

const USUAL_SECONDS: u64 = 30;
const MOST_SECONDS: u64 = 600;
/// Leaves room within 10 KB for what is said around the output.
pub(super) const RESULT_BYTES: usize = 9600;
/// How long a background job is watched for its first words, or an early end.
const STARTUP: Duration = Duration::from_millis(1500);

/// A command as it is shown and run.
#[derive(Debug, Clone)]
pub(super) struct Offered {
    index: usize,
    run: Run,
    folder: String,
    seconds: u64,
    ruling: CommandRuling,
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
            // A change before it may have put a link where its folder was, or a secret where it reads.
            let as_shown = |shown: &Offered| {
                shown.folder == command.folder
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
                    let choice = self.confirm(&workspace, &command.run.line, Question::Step { step });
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
        let run = plan(bound.call)?;
        let folder = workspace.root.resolve(&run.folder).map_err(Refusal::from)?.path;
        let mut ruling = workspace.judge_command(workspace.policy.judge(&bound.names), &run.line, &folder)?;
        if ruling.decision.verdict == Verdict::Deny {
            return Err(Ended::denied_by(&ruling.decision));
        } else if ruling.read_only.is_none() {
            self.check_whole()?;
            if self.is_from_page() {
                (ruling.decision, ruling.rules) =
                    (Decision::new(Verdict::Ask, Reason::UserDecides, &run.line), Vec::new());
            }
        }
        let seconds = run
            .timeout
            .filter(|seconds| *seconds > 0)
            .or(workspace.config.run.command_timeout)
            .unwrap_or(USUAL_SECONDS)
            .clamp(1, MOST_SECONDS);
        Ok(Offered { index, run, folder, seconds, ruling })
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
        for Offered { run, folder, seconds, ruling, .. } in offered {
            let coverage = match () {
                () if ruling.read_only.is_some() => Coverage::ReadOnly,
                () if run.background => Coverage::Background,
                () if !*fits => Coverage::TooLarge,
                () if ruling.moves_head => Coverage::MovesHead,
                () => Coverage::Files,
            };
            let folder = path::shown(folder).into();
            step.commands.push(StepCommand {
                line: run.line.clone(),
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

    fn run_command(&mut self, workspace: &Workspace, command: &Offered) -> Result<Ended, Ended> {
        let Offered { run, folder, seconds, ruling, .. } = command;
        let absolute = workspace.root.absolute(folder);
        if !absolute.is_dir() {
            return Err(Refusal::error(format!(
                "`{folder}` is not a folder. `path` names the folder that the command runs in."
            ))
            .into());
        }
        let program = match &ruling.read_only {
            Some(pipelines) => Program::Words(pipelines.clone()),
            None => Program::Shell(workspace.shell()?, run.line.clone()),
        };
        let engine = self.engine.clone();
        let history = engine.store().history(&workspace.root);
        let recording = if ruling.read_only.is_none() && !run.background {
            Some(self.record_files(&history, command)?)
        } else {
            None
        };
        let launch = Launch {
            timeout: (!run.background).then(|| Duration::from_secs(*seconds)),
            ..Launch::new(program, absolute)
        };
        let label = JobLabel {
            project: self.record.project.clone(),
            turn: self.record.id.clone(),
            command: run.line.clone(),
            background: run.background,
        };
        let durability = if ruling.read_only.is_some() { Durability::Lazy } else { Durability::Synced };
        let started = self.begin_acting(1, durability).and_then(|()| engine.start_job(label, launch));
        let ended = started.map(|job| if run.background { launched(&job) } else { self.await_job(&job, *seconds) });
        let note = match recording {
            Some(Some(recording)) => self.record_outcome(&history, recording),
            Some(None) => Some("The project is too large to snapshot, so this cannot be undone.".into()),
            None => None,
        };
        let ended = ended?;
        Ok(Ended { output: note.into_iter().fold(ended.output, Output::say), ..ended })
    }

    /// `None` if the project is over the limit.
    fn record_files(&self, history: &History<'_>, command: &Offered) -> Result<Option<Recording>, Ended> {
        let (engine, project) = (&self.engine, &self.record.project);
        let progress = |done: usize, total: usize| {
            if total >= 500 && (done.is_multiple_of(100) || done == total) {
                engine.emit(Event::Snapshot { project: project.clone(), done, total });
            }
        };
        let limit = engine.preferences()?.quotas.project_bytes;
        Ok(history.lock()?.before_command(
            &command.run.line,
            &self.label(command.index),
            self.record.progress.change,
            limit,
            &progress,
        )?)
    }

    fn record_outcome(&mut self, history: &History<'_>, recording: Recording) -> Option<String> {
        match history.lock().and_then(|locked| locked.after_command(recording)) {
            Ok((_, paths)) if paths.is_empty() => None,
            Ok((change, paths)) => {
                self.record.progress.change = change;
                self.engine.emit(Event::History { project: self.record.project.clone() });
                Some(format!(
                    "Changed while it ran ({}): {}",
                    paths.len(),
                    one_line(&paths[..paths.len().min(30)].join(", "), 200)
                ))
            }
            Err(error) => Some(format!("What it changed could not be recorded yet: {error}")),
        }
    }

    fn await_job(&self, job: &Arc<JobEntry>, seconds: u64) -> Ended {
        // A halt that came before the job was listed could not stop it.
        if self.halt() == Some(Halt::Cancelled) {
            job.process.stop();
        }
        let ending = job.process.wait();
        let said = match ending {
            Ending::Exited(code) => format!("Exit status {code}."),
            Ending::TimedOut => format!(
                "Timed out after {seconds} s, and was ended. Set `timeout` (up to {MOST_SECONDS}), or `background: true` for a server."
            ),
            Ending::Stopped if self.halt() == Some(Halt::Closing) => {
                "Interrupted, because CodeDrop was closed. It is not run again.".into()
            }
            Ending::Stopped => "The user stopped it.".into(),
        };
        Ended {
            status: if ending == Ending::Exited(0) { Status::Ok } else { Status::Error },
            ..Ended::ok(with_output(said, job))
        }
    }
}

fn launched(job: &JobEntry) -> Ended {
    job.process.wait_for_output(u64::MAX, STARTUP);
    let (id, ending) = (&job.id, job.process.ending());
    let said = match ending {
        Some(Ending::Exited(code)) => format!("Job {id} has already ended, with exit status {code}."),
        _ => format!("Running in the background as job {id}. Use job_output and job_stop with `job: {id}`."),
    };
    Ended {
        status: if matches!(ending, Some(Ending::Exited(1..))) { Status::Error } else { Status::Ok },
        ..Ended::ok(with_output(said, job))
    }
}

/// `said`, then the start and the end of what the job has printed.
fn with_output(said: String, job: &JobEntry) -> Output {
    let advice = |offset: u64| format!("read the middle with job_output, `job: {}`, `offset: {offset}`", job.id);
    let (text, read) = match job.process.summary(RESULT_BYTES) {
        (whole, None) => (whole.text, whole.range.end),
        (start, Some(end)) => (
            format!("{}\n{CUT_MARK} {}]\n{}", start.text.trim_end_matches('\n'), advice(start.range.end), end.text),
            start.range.end,
        ),
    };
    *locked(&job.cursor) = read;
    if text.trim().is_empty() {
        format!("{said} No output.").into()
    } else {
        Output::from(said).quote(text, Rest::Ends { advice: advice(0) })
    }
}
