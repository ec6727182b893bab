//! Runs a command that has been allowed, and has the history record what it changed.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use codedrop_files::path;
use codedrop_history::{Durability, History, Recording};
use codedrop_policy::{Ruling, line_of};
use codedrop_process::{Ending, Launch, Program, Sandbox};
use codedrop_project::{GuardedView, Workspace};
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};
use codedrop_tools::{Check, Program as PlannedProgram};

use super::commands::{MAX_SECONDS, PlannedCommand};
use super::git;
use super::sandbox::Enclosure;
use crate::services::jobs::{JobEntry, JobLabel, RESULT_BYTES};
use crate::services::terms::Lifetime;
use crate::turn::gate::Authorized;
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::{Halt, RunningTurn};
use crate::view::{Error, Event, Status};

/// What is said around each command that a tool worked out.
const HEADING_BYTES: usize = 600;
/// How long a background job is watched for its first words, or an early end.
const STARTUP: Duration = Duration::from_millis(1500);

#[expect(clippy::disallowed_methods, reason = "the scratch folder is in the data folder")]
pub(super) fn run(turn: &RunningTurn, authorized: &Authorized<'_, PlannedCommand<'_>>) -> Performed {
    let Authorized { workspace, proposal: command, rulings, .. } = authorized;
    let PlannedCommand { run, folder, .. } = command;
    let read_only = rulings.iter().flatten().find(|ruling| ruling.read_only.is_some());
    turn.save_results()?;
    if !workspace.root.absolute(folder).is_dir() {
        return Err(CallOutcome::error(format!(
            "`{folder}` is not a folder. `path` names the folder that the command runs in."
        )));
    }
    let remarks = run.check.as_ref().map(|check| verify(turn, authorized, check)).transpose()?;
    let history = turn.services().database.history(workspace);
    let is_recorded = read_only.is_none() && !run.background;
    let recording = is_recorded.then(|| start_recording(turn, &history, command)).transpose()?;
    let scratch = command.scratch_file.as_deref().and_then(Path::parent);
    // If it cannot be made, the compiler says so. If it cannot be removed, the same call uses it again.
    drop(scratch.map(std::fs::create_dir_all));
    let outcome = Enclosure::prepare(turn, authorized, recording.as_ref().map(Option::as_ref)).and_then(|enclosure| {
        let ran = run_jobs(turn, workspace, enclosure.sandbox.as_ref(), command, read_only);
        enclosure.close(workspace, command, ran)
    });
    drop(scratch.map(std::fs::remove_dir_all));
    let changed = match recording {
        Some(Some(recording)) => end_recording(turn, &history, recording),
        Some(None) => Some("The project is too large to snapshot, so this cannot be undone.".into()),
        None => None,
    };
    let outcome = outcome?;
    let failure = if outcome.status == Status::Ok { String::new() } else { outcome.output.render() };
    let hints = run.hints.iter().filter(|(sign, _)| failure.contains(sign)).map(|(_, hint)| (*hint).to_owned());
    let remarks = remarks.into_iter().flatten().filter(|_| outcome.status == Status::Ok);
    let notes = hints.chain(run.notes.iter().cloned()).chain(remarks).chain(changed);
    let frames = codedrop_tools::around_frames(&GuardedView::new(workspace, &[]), folder, &failure);
    Ok(CallOutcome { output: notes.fold(outcome.output, Output::say).then(frames), ..outcome })
}

/// Asks git whether the command may run, and gives what the check has to say if it then succeeds.
fn verify<P>(turn: &RunningTurn, authorized: &Authorized<'_, P>, check: &Check) -> Performed<Vec<String>> {
    let printed = git::ask(turn, authorized, &check.commands)?;
    let database = &turn.services().database;
    let view = GuardedView::new(authorized.workspace, &[]);
    view.staged.replace(database.conversation(&turn.conversation.id)?.staged);
    (check.verify)(&printed, &view)?;
    database.update_conversation(&turn.conversation.id, |stored| stored.staged = view.staged.take())?;
    Ok(view.remarks.take())
}

/// Each is a job of its own, since one may build the program that the next starts. They share the time.
fn run_jobs(
    turn: &RunningTurn,
    workspace: &Workspace,
    sandbox: Option<&Arc<Sandbox>>,
    command: &PlannedCommand<'_>,
    read_only: Option<&Ruling>,
) -> Performed {
    let PlannedCommand { run, line, folder, seconds, .. } = command;
    let shell = workspace.shell().map_err(Error::from)?;
    let jobs = match (&run.program, read_only) {
        (PlannedProgram::Line(_), Some(Ruling { rebuilt: Some(rebuilt), .. })) => {
            vec![(line.clone(), Program::Shell(shell, rebuilt.clone()))]
        }
        (PlannedProgram::Line(_), Some(Ruling { read_only: Some(pipelines), .. })) => {
            vec![(line.clone(), Program::Words(pipelines.clone()))]
        }
        (PlannedProgram::Line(_), _) => vec![(line.clone(), Program::Shell(shell, line.clone()))],
        (PlannedProgram::Words(commands), _) => {
            commands.chunks(1).map(|one| (line_of(one, shell.dialect()), Program::of_words(one[0].clone()))).collect()
        }
    };
    let is_typed = matches!(run.program, PlannedProgram::Line(_));
    let heading_bytes = if is_typed { 0 } else { HEADING_BYTES };
    let max_bytes = (RESULT_BYTES / jobs.len().max(1)).saturating_sub(heading_bytes).max(HEADING_BYTES);
    turn.begin_acting(1, if read_only.is_some() { Durability::Lazy } else { Durability::Synced })?;
    let deadline = Instant::now() + Duration::from_secs(*seconds);
    let mut output = Output::default();
    for (line, program) in jobs {
        if !is_typed {
            output = output.say(format!("Ran `{}` in `{}`.", one_line(&line, 160), one_line(path::shown(folder), 80)));
        }
        let launch = Launch {
            timeout: (!run.background).then(|| deadline.saturating_duration_since(Instant::now())),
            variables: run.variables.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
            sandbox: sandbox.cloned(),
            ..Launch::new(program, workspace.root.absolute(folder))
        };
        let job = turn.services().jobs.start(job_label(turn, command.index, line, run.background)?, launch)?;
        let outcome =
            if run.background { launched(turn, &job) } else { await_job(turn, &job, *seconds, is_typed, max_bytes) };
        output = output.then(outcome.output);
        if outcome.status != Status::Ok {
            return Ok(CallOutcome { output, ..outcome });
        }
    }
    Ok(CallOutcome::ok(output))
}

fn job_label(turn: &RunningTurn, call: usize, command: String, background: bool) -> crate::Result<JobLabel> {
    let conversation = &turn.conversation;
    let number = turn.services().database.update_conversation(&conversation.id, |stored| {
        stored.jobs_started += 1;
        stored.jobs_started
    })?;
    Ok(JobLabel {
        project: conversation.project.clone(),
        conversation: conversation.id.clone(),
        number: number.to_string(),
        turn: turn.id.clone(),
        call,
        command,
        background,
        outlives_process: turn.terms.lifetime == Lifetime::OneOfSeveralReplies,
    })
}

/// `None` if the project is over the limit.
fn start_recording(
    turn: &RunningTurn,
    history: &History<'_>,
    command: &PlannedCommand<'_>,
) -> Performed<Option<Recording>> {
    let database = &turn.services().database;
    let project = &turn.conversation.project;
    let progress = |done: usize, total: usize| {
        if total >= 500 && (done.is_multiple_of(100) || done == total) {
            database.events.emit(Event::Snapshot { project: project.clone(), done, total });
        }
    };
    let limit = database.preferences()?.quotas.project_bytes;
    let change = turn.state.lock().record.progress.change;
    Ok(history.lock()?.before_command(&command.line, &turn.label(command.index), change, limit, &progress)?)
}

/// Gives what the model is told of the files that changed.
fn end_recording(turn: &RunningTurn, history: &History<'_>, recording: Recording) -> Option<String> {
    match history.lock().and_then(|locked| locked.after_command(recording)) {
        Ok((_, paths)) if paths.is_empty() => None,
        Ok((change, paths)) => {
            turn.note_change(change);
            let named = one_line(&paths[..paths.len().min(30)].join(", "), 200);
            Some(format!("Changed while it ran ({}): {named}", paths.len()))
        }
        Err(error) => Some(format!("What it changed could not be recorded yet: {error}")),
    }
}

fn await_job(turn: &RunningTurn, job: &JobEntry, seconds: u64, is_typed: bool, max_bytes: usize) -> CallOutcome {
    // A halt that came before the job was listed could not stop it.
    if turn.halt() == Some(Halt::Cancelled) {
        job.process.stop();
    }
    let ending = job.process.wait();
    let is_closing = turn.halt() == Some(Halt::Closing);
    let said = match ending {
        Ending::Exited(code) => format!("Exit status {code}."),
        Ending::TimedOut => format!(
            "Timed out after {seconds} s, and was ended. {} `timeout` (up to {MAX_SECONDS}), or `background: true` for a server.",
            if is_typed { "Set" } else { "Use run_command with" }
        ),
        Ending::Stopped if is_closing => "Interrupted, because CodeDrop was closed. It is not run again.".into(),
        Ending::Stopped => "The user stopped it.".into(),
    };
    let status = if ending == Ending::Exited(0) { Status::Ok } else { Status::Error };
    let stopped = ending == Ending::Stopped && !is_closing;
    CallOutcome { stopped, ..CallOutcome::new(status, with_output(turn, said, job, max_bytes)) }
}

fn launched(turn: &RunningTurn, job: &JobEntry) -> CallOutcome {
    job.process.wait_for_output(u64::MAX, STARTUP);
    let number = &job.label.number;
    let (status, said) = match job.process.ending() {
        Some(Ending::Exited(code)) => {
            let status = if code == 0 { Status::Ok } else { Status::Error };
            (status, format!("Job {number} has already ended, with exit status {code}."))
        }
        _ => match turn.terms.lifetime.warning() {
            Some(warning) => (Status::Ok, format!("Started in the background as job {number}. {warning}")),
            None => (
                Status::Ok,
                format!("Running in the background as job {number}. Use job_output and job_stop with `job: {number}`."),
            ),
        },
    };
    CallOutcome::new(status, with_output(turn, said, job, RESULT_BYTES))
}

/// `said`, then the start and the end of what the job has printed.
fn with_output(turn: &RunningTurn, said: String, job: &JobEntry, max_bytes: usize) -> Output {
    let number = &job.label.number;
    let advice = |offset: u64| match turn.terms.lifetime {
        Lifetime::OneReply => "the middle is not kept; to see it, send the output to a file and read that".to_owned(),
        _ => format!("read the middle with job_output, `job: {number}`, `offset: {offset}`"),
    };
    let (start, end) = job.process.summary(max_bytes);
    *job.cursor.lock() = start.range.end;
    let text = match end {
        None => start.text,
        Some(end) => {
            format!("{}\n{CUT_MARK} {}]\n{}", start.text.trim_end_matches('\n'), advice(start.range.end), end.text)
        }
    };
    if text.trim().is_empty() {
        format!("{said} No output.").into()
    } else {
        Output::from(said).quote(text, Rest::Ends { advice: advice(0) })
    }
}
