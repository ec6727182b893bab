//! The check stage: what a turn's changes broke. It runs once, after the calls, and never alters a call's status.

use std::time::Duration;

use codedrop_code::{MAX_SOURCE_BYTES, Problem, Revision, new_syntax_errors};
use codedrop_files::{ChangeSet, Content, Entry, Node};
use codedrop_policy::{Access, Author};
use codedrop_project::{GuardedView, Workspace};
use codedrop_protocol::{Outcome, Output, Rest, one_line};
use codedrop_tools::{Program, Run, View};

use super::RunningTurn;
use super::effects::commands;
use super::gate::{CallAccesses, Gate, GateCaller, Proposed};
use super::outcome::{CallOutcome, Performed};
use crate::view::Status;

const MAX_FILES: usize = 100;
const MAX_PROBLEMS: usize = 30;
const DIAGNOSTICS_TIMEOUT: Duration = Duration::from_secs(5);
const CHECK_SETTING: &str = "run.check";

/// A file that the turn wrote, as it was before the turn's first change to it.
pub(super) struct ChangedFile {
    /// `None` for a new file.
    before: Option<Vec<u8>>,
}

/// Each file whose text `set` changes, with its present bytes and its new ones.
pub(super) fn rewritten<'a>(
    workspace: &'a Workspace,
    set: &'a ChangeSet,
) -> impl Iterator<Item = (&'a str, Option<Vec<u8>>, &'a [u8])> {
    let rewrite = |entry: &'a Entry| {
        let Content::Bytes(after) = set.contents.get(entry.after.as_ref().and_then(Node::hash)?)? else { return None };
        let source = entry.from.as_ref().or(entry.before.as_ref().map(|_| &entry.path));
        let before = source.map(|path| workspace.root.bytes(path, MAX_SOURCE_BYTES)).transpose().ok()?;
        Some((entry.path.as_str(), before, &**after))
    };
    set.entries.iter().filter_map(rewrite).take(MAX_FILES)
}

/// Keeps the old text of the files that `set` is about to change.
pub(super) fn remember(turn: &RunningTurn, workspace: &Workspace, set: &ChangeSet) {
    if !is_checked(turn) {
        return;
    }
    for (path, before, _) in rewritten(workspace, set) {
        turn.state.lock().changed_files.entry(path.into()).or_insert(ChangedFile { before });
    }
}

/// Checks ride in the message for the model, and each call of an MCP client would be a turn to check.
fn is_checked(turn: &RunningTurn) -> bool {
    !turn.terms.turns.parallel && turn.batch.author != Author::User
}

pub(super) fn run(turn: &RunningTurn) {
    let state = turn.state.lock();
    let has_changed = state.record.progress.changed;
    let wants_to_finish = state.finish.is_some();
    drop(state);
    // A task does not end on the strength of a check that failed in an earlier turn.
    let ends_changing_task = || {
        let changed = turn.services().database.read(|tables| tables.changed_paths(&turn.conversation.id, 0, false));
        wants_to_finish && changed.is_ok_and(|paths| !paths.is_empty())
    };
    if !is_checked(turn) || turn.halt().is_some() || !(has_changed || ends_changing_task()) {
        return;
    }
    let mut checks = new_problems(turn).unwrap_or_default();
    checks.extend(check_command(turn));
    turn.state.lock().record.report.checks = checks;
}

fn outcome(name: &str, subject: &str, CallOutcome { status, output, .. }: CallOutcome) -> Outcome {
    Outcome { tool: name.into(), summary: one_line(subject, 160), status, partial: false, output }
}

/// The new syntax errors, and the new diagnostics of the language servers that are running.
fn new_problems(turn: &RunningTurn) -> Performed<Vec<Outcome>> {
    let files = std::mem::take(&mut turn.state.lock().changed_files);
    if files.is_empty() {
        return Ok(Vec::new());
    }
    // A problem quotes its line, so only the files that may be read unasked are looked at.
    let plan = |workspace: &Workspace| {
        let view = GuardedView::new(workspace, &[]);
        let shown: Vec<_> = files.iter().filter(|(path, _)| view.shows(path)).collect();
        let accesses = shown.iter().map(|(path, _)| Access::Read(workspace.place_at(path))).collect();
        Ok(Proposed { calls: vec![CallAccesses { names: Vec::new(), accesses }], proposal: ShownFiles(shown) })
    };
    let gate = Gate { attended: false, ..turn.gate(0) };
    let found = gate.authorize(plan, |authorized| {
        let root = &authorized.workspace.root;
        let revision = |(path, file): &(&String, &ChangedFile)| {
            Revision::new(path, file.before.as_deref(), &root.bytes(path, MAX_SOURCE_BYTES).ok()?)
        };
        let revisions: Vec<_> = authorized.proposal.0.iter().filter_map(revision).collect();
        let syntax: Vec<_> = revisions.iter().flat_map(new_syntax_errors).collect();
        let servers = &turn.services().code.servers;
        let mut diagnostics = servers.new_diagnostics(root, &revisions, DIAGNOSTICS_TIMEOUT, &|| turn.must_stop());
        // What a server makes of a file that does not parse is noise.
        diagnostics.retain(|diagnostic| syntax.iter().all(|error| error.path != diagnostic.path));
        Ok([listed("syntax", &syntax), listed("diagnostics", &diagnostics)].into_iter().flatten().collect())
    });
    Ok(found?)
}

struct ShownFiles<'a>(Vec<(&'a String, &'a ChangedFile)>);

impl super::gate::Proposal for ShownFiles<'_> {}

fn listed(name: &str, problems: &[Problem]) -> Option<Outcome> {
    let first = problems.first()?;
    let lines: String = problems.iter().take(MAX_PROBLEMS).map(|problem| format!("{problem}\n")).collect();
    let said = format!("The changes were written. These problems are new ({}):", problems.len());
    let output = Output::from(said).quote(lines, Rest::Start { advice: "mend these first".into() });
    Some(outcome(name, &first.path, CallOutcome::new(Status::Error, output)))
}

/// Runs the project's check command, if it has one. The user's setting answers the question, and `deny` holds.
fn check_command(turn: &RunningTurn) -> Option<Outcome> {
    let workspace = turn.load(Author::User).ok()?;
    let Some(line) = &workspace.config.run.check else {
        let ignored = workspace.config.trust.requests.iter().find(|request| request.key == CHECK_SETTING);
        let said = "The project's check did not run, as the project is not trusted. The user can trust it in the app, or with `codedrop projects trust`.";
        return ignored
            .filter(|_| !workspace.policy.trusted)
            .map(|ignored| outcome("check", &ignored.value, CallOutcome::denied(said)));
    };
    let run = Run { timeout: Some(commands::MAX_SECONDS), ..Run::new("", Program::Line(line.clone())) };
    let ran = commands::run_for_user(turn, &run).unwrap_or_else(|refused| refused);
    turn.state.lock().record.report.check_sandboxed = ran.sandboxed;
    Some(outcome("check", line, ran))
}
