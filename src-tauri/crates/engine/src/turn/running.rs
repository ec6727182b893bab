//! Runs a command that has been allowed, between two snapshots of the project.

use std::path::Path;
use std::time::{Duration, Instant};

use codedrop_files::path;
use codedrop_history::{Durability, History, Recording};
use codedrop_policy::{Joiner, Pipeline, line_of};
use codedrop_process::{Ending, Launch, Program};
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};
use codedrop_tools::{Program as Planned, Refusal};

use super::Halt;
use super::commands::{MOST_SECONDS, Offered, RESULT_BYTES};
use super::runner::{Ended, Runner};
use crate::guarded::Guarded;
use crate::jobs::{JobEntry, JobLabel};
use crate::locked;
use crate::view::{Event, Status};
use crate::workspace::Workspace;

/// What is said around each command that a tool worked out.
const HEADING_BYTES: usize = 600;
/// How long a background job is watched for its first words, or an early end.
const STARTUP: Duration = Duration::from_millis(1500);

impl Runner {
    pub fn run_command(&mut self, workspace: &Workspace, command: &Offered) -> Result<Ended, Ended> {
        let Offered { run, folder, ruling, .. } = command;
        self.store()?;
        if !workspace.root.absolute(folder).is_dir() {
            return Err(Refusal::error(format!(
                "`{folder}` is not a folder. `path` names the folder that the command runs in."
            ))
            .into());
        }
        if let Some(check) = &run.check {
            (check.verify)(&self.ask_git(workspace, &check.commands)?, &Guarded::new(workspace, &[]))?;
        }
        let engine = self.engine.clone();
        let history = engine.store().history(&workspace.root);
        let recording = if ruling.read_only.is_none() && !run.background {
            Some(self.record_files(&history, command)?)
        } else {
            None
        };
        let scratch = command.scratch_file.as_deref().and_then(Path::parent);
        // If it cannot be made, the compiler says so. If it cannot be removed, the same call uses it again.
        drop(scratch.map(std::fs::create_dir_all));
        let ended = self.run_jobs(workspace, command);
        drop(scratch.map(std::fs::remove_dir_all));
        let changed = match recording {
            Some(Some(recording)) => self.record_outcome(&history, recording),
            Some(None) => Some("The project is too large to snapshot, so this cannot be undone.".into()),
            None => None,
        };
        let Ended { status, output, .. } = ended?;
        let failure = if status == Status::Ok { String::new() } else { output.render() };
        let hints = run.hints.iter().filter(|(sign, _)| failure.contains(sign)).map(|(_, hint)| (*hint).to_owned());
        let notes = hints.chain(run.notes.iter().cloned()).chain(changed);
        Ok(Ended { status, ..Ended::ok(notes.fold(output, Output::say)) })
    }

    /// Each is a job of its own, since one may build the program that the next starts. They share the time.
    fn run_jobs(&mut self, workspace: &Workspace, command: &Offered) -> Result<Ended, Ended> {
        let Offered { run, line, folder, seconds, ruling, .. } = command;
        let shell = workspace.shell()?;
        let jobs = match (&run.program, &ruling.read_only) {
            (Planned::Line(_), Some(pipelines)) => vec![(line.clone(), Program::Words(pipelines.clone()))],
            (Planned::Line(_), None) => vec![(line.clone(), Program::Shell(shell, line.clone()))],
            (Planned::Words(commands), _) => {
                let alone = |one: &[Vec<String>]| {
                    Program::Words(vec![Pipeline { joiner: Joiner::Always, programs: one.to_vec() }])
                };
                commands.chunks(1).map(|one| (line_of(one, shell.dialect()), alone(one))).collect()
            }
        };
        let typed = matches!(run.program, Planned::Line(_));
        let most =
            (RESULT_BYTES / jobs.len().max(1)).saturating_sub(if typed { 0 } else { HEADING_BYTES }).max(HEADING_BYTES);
        self.begin_acting(1, if ruling.read_only.is_some() { Durability::Lazy } else { Durability::Synced })?;
        let (deadline, mut output) = (Instant::now() + Duration::from_secs(*seconds), Output::default());
        for (line, program) in jobs {
            if !typed {
                output =
                    output.say(format!("Ran `{}` in `{}`.", one_line(&line, 160), one_line(path::shown(folder), 80)));
            }
            let launch = Launch {
                timeout: (!run.background).then(|| deadline.saturating_duration_since(Instant::now())),
                variables: run.variables.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
                ..Launch::new(program, workspace.root.absolute(folder))
            };
            let (project, turn) = (self.record.project.clone(), self.record.id.clone());
            let job =
                self.engine.start_job(JobLabel { project, turn, command: line, background: run.background }, launch)?;
            let ended = if run.background { launched(&job) } else { self.await_job(&job, *seconds, typed, most) };
            output = output.then(ended.output);
            if ended.status != Status::Ok {
                return Ok(Ended { output, ..ended });
            }
        }
        Ok(Ended::ok(output))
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
            &command.line,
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

    fn await_job(&self, job: &JobEntry, seconds: u64, typed: bool, most: usize) -> Ended {
        // A halt that came before the job was listed could not stop it.
        if self.halt() == Some(Halt::Cancelled) {
            job.process.stop();
        }
        let ending = job.process.wait();
        let said = match ending {
            Ending::Exited(code) => format!("Exit status {code}."),
            Ending::TimedOut => format!(
                "Timed out after {seconds} s, and was ended. {} `timeout` (up to {MOST_SECONDS}), or `background: true` for a server.",
                if typed { "Set" } else { "Use run_command with" }
            ),
            Ending::Stopped if self.halt() == Some(Halt::Closing) => {
                "Interrupted, because CodeDrop was closed. It is not run again.".into()
            }
            Ending::Stopped => "The user stopped it.".into(),
        };
        Ended {
            status: if ending == Ending::Exited(0) { Status::Ok } else { Status::Error },
            ..Ended::ok(with_output(said, job, most))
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
        ..Ended::ok(with_output(said, job, RESULT_BYTES))
    }
}

/// `said`, then the start and the end of what the job has printed.
fn with_output(said: String, job: &JobEntry, most: usize) -> Output {
    let advice = |offset: u64| format!("read the middle with job_output, `job: {}`, `offset: {offset}`", job.id);
    let (text, read) = match job.process.summary(most) {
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
