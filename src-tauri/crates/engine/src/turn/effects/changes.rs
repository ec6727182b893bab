//! A step's file changes: planned together, asked about once, and written together or not at all.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::mem;
use std::ops::Range;

use codedrop_code::{Revision, new_syntax_errors};
use codedrop_files::{
    ChangeSet, Draft, Entry, MAX_EDITED_BYTES, Node, Resolved, Review, Touch, Use, decode, hash_of, unified,
};
use codedrop_history::{Durability, Label};
use codedrop_policy::{Access, CallReach, Ruling};
use codedrop_project::{GuardedView, Workspace};
use codedrop_protocol::{Output, Rest, Trait};
use codedrop_tools::{Plan, Planned, Refusal, with_near_paths};
use rayon::prelude::*;

use super::commands::{self, ApprovedCommands};
use super::held::{StepCall, StepCalls};
use super::user_edits::{self, Overlay};
use crate::services::approvals::{ProposedTexts, not_editable};
use crate::store::{Seen, ShownLines};
use crate::turn::gate::{Authorized, CallAccesses, Gate, GateCaller, Proposal, Proposed, Refused, Unplanned};
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;
use crate::turn::seen::{Sight, unseen_lines_lost};
use crate::turn::{RunningTurn, checks};
use crate::view::{Amendment, Declined, Error, ErrorCode, Question, Status, Step, Warning};

const SEND_ALL: &str = " Send them all again.";

/// The changes as they would be written now.
struct PlannedChanges<'a> {
    turn: &'a RunningTurn,
    step: &'a StepCalls,
    set: ChangeSet,
    /// One for each of the step's.
    calls: Vec<PlannedCall>,
    /// All that the calls change.
    paths: BTreeSet<String>,
    overlay: Overlay,
    /// The files whose whole text the model sent.
    overwritten: BTreeSet<String>,
    warnings: Vec<Warning>,
    /// The commands that follow, which the same question shows.
    commands: Range<usize>,
}

struct PlannedCall {
    output: Output,
    paths: BTreeSet<String>,
}

impl Proposal for PlannedChanges<'_> {
    const WRITES_FILES: bool = true;

    fn fingerprint(&self) -> String {
        hash_of(format!("{:?}", self.set.entries).as_bytes())
    }

    fn question(&self, mut step: Step, workspace: &Workspace, _: &[Vec<Ruling>]) -> Question {
        step.files = Review::new(&workspace.root, self.set.clone()).files().cloned().collect();
        step.warnings.extend(self.warnings.iter().cloned());
        self.overlay.show(&mut step);
        let count = self.step.held_count();
        step.warnings.extend((count > 0).then_some(Warning::Waited { count }));
        step.warnings.extend(syntax_warnings(workspace, &self.set));
        commands::offer(self.turn, workspace, self.commands.clone(), &mut step);
        Question::Step { step }
    }

    fn watched_paths(&self) -> Vec<&str> {
        self.paths.iter().map(String::as_str).collect()
    }

    fn texts(&self, workspace: &Workspace) -> ProposedTexts {
        self.overlay.texts(workspace, &self.set, |path| self.paths.contains(path))
    }

    fn amend(&self, workspace: &Workspace, amendment: Amendment) -> crate::Result<()> {
        let (path, edit) = match amendment {
            Amendment::File { path, .. } if !self.paths.contains(&path) => return Err(not_editable(&path)),
            Amendment::File { path, from, to } => {
                let edit = self.overlay.amended(workspace, &self.set, &path, &from, &to)?;
                (path, edit)
            }
            Amendment::RestoreFile { path } => (path, None),
            of_command => return commands::amend(self.turn, workspace, self.commands.clone(), of_command),
        };
        let Some(edit) = edit else {
            self.turn.state.lock().record.progress.edits.files.remove(&path);
            return Ok(());
        };
        let mut draft = Draft::new(&workspace.root);
        plan_calls(self.turn, workspace, self.step, 0..0, &mut draft)
            .map_err(|unplanned| Error::new(ErrorCode::Stale, unplanned.refusal.output.render()))?;
        user_edits::check_fit(&mut draft, &path, &edit)?;
        self.turn.state.lock().record.progress.edits.files.insert(path, edit);
        Ok(())
    }

    fn has_unapproved_edit(&self) -> bool {
        !self.overlay.is_empty()
    }
}

fn syntax_warnings(workspace: &Workspace, set: &ChangeSet) -> Vec<Warning> {
    let files: Vec<_> = checks::rewritten(workspace, set).collect();
    // The dialog waits for this, and parsing is most of what a large step costs.
    let warnings = files.into_par_iter().filter_map(|(path, before, after)| {
        let first = new_syntax_errors(&Revision::new(path, before.as_deref(), after)?).into_iter().next()?;
        let message = first.message.trim_start_matches("syntax error: ").to_owned();
        Some(Warning::SyntaxError { path: first.path, line: first.at.line, message })
    });
    warnings.collect()
}

/// Gives how each of `changes` ended. If the user is asked, `approved` gets what they said of `commands`.
pub(in crate::turn) fn run(
    turn: &RunningTurn,
    changes: Range<usize>,
    commands: Range<usize>,
    approved: &mut ApprovedCommands,
) -> Vec<CallOutcome> {
    let step = match StepCalls::gather(turn, changes.clone()) {
        Ok(step) => step,
        Err(error) => return not_landed(turn, changes.clone(), changes.start, error.into(), SEND_ALL),
    };
    let plan_failed = Cell::new(false);
    let gate = Gate { said: step.said.clone(), author: step.author, ..turn.gate(changes.start) };
    let written = gate.authorize(
        |workspace| {
            let planned = plan(turn, workspace, &step, commands.clone());
            plan_failed.set(planned.is_err());
            planned
        },
        |authorized| {
            let outcomes = write(turn, &authorized)?;
            if let Some(yes) = authorized.yes {
                *approved = ApprovedCommands::new(yes, commands.start);
            }
            Ok(outcomes)
        },
    );
    match written {
        Ok(outcomes) => of_sent_calls(&step, outcomes),
        Err(refused) => all_or_nothing(turn, &step, refused, plan_failed.get()),
    }
}

/// The calls that waited have no result of their own, so the first that was sent tells how they ended.
fn of_sent_calls(step: &StepCalls, outcomes: Vec<CallOutcome>) -> Vec<CallOutcome> {
    let (sent, held): (Vec<_>, Vec<_>) =
        step.calls.iter().zip(outcomes).partition(|(call, _)| matches!(call, StepCall::Sent(_)));
    let mut sent: Vec<_> = sent.into_iter().map(|(_, outcome)| outcome).collect();
    if let Some(first) = sent.first_mut().filter(|_| !held.is_empty()) {
        first.output = mem::take(&mut first.output).say("Your earlier changes that waited for this one:");
        for (_, outcome) in held {
            first.partial |= first.status == Status::Ok && (outcome.partial || outcome.status != Status::Ok);
            first.output = mem::take(&mut first.output).then(outcome.output);
        }
    }
    sent
}

/// The outcomes of a step of which one call did not land. If its plan failed, the others wait for it.
fn all_or_nothing(turn: &RunningTurn, step: &StepCalls, refused: Refused, plan_failed: bool) -> Vec<CallOutcome> {
    let Refused { call: at, mut outcome } = refused;
    let is_error = outcome.status == Status::Error;
    if is_error && !outcome.output.render().contains("Nothing was") {
        outcome.output = outcome.output.say("Nothing was changed.");
    }
    let others_wait = is_error && plan_failed && step.hold(turn, at);
    let (index, awaited) = match &step.calls[at] {
        StepCall::Sent(index) => (*index, "this call".to_owned()),
        StepCall::Held(tool, call) => {
            let named = format!("your earlier `{tool} {}`", call.summary());
            if is_error {
                outcome.output = Output::from(format!("This call is sound, but {named} failed:")).then(outcome.output);
            }
            (step.sent.start, named)
        }
    };
    if others_wait {
        outcome.output = outcome.output.say(format!(
            "The step's other changes wait, and will land with it. Of them all, send ONLY {awaited} again, whole and \
             corrected, and then the commands and later calls that did not run."
        ));
    } else if step.held_count() > 0 {
        outcome.output = outcome.output.say("Your earlier changes that waited were not made either, and wait no more.");
        if let Err(error) = step.release(turn) {
            tracing::warn!("turn {}: {error}", turn.id);
        }
    }
    outcome.output = outcome.output.then(unwritten_edits(turn));
    let remedy = match (others_wait, outcome.status) {
        (true, _) => " This one waits, so do not send it again.",
        (_, Status::Denied) => "",
        _ => SEND_ALL,
    };
    not_landed(turn, step.sent.clone(), index, outcome, remedy)
}

/// Gives the call at `index` its `outcome`, and skips the rest of `changes`.
fn not_landed(
    turn: &RunningTurn,
    changes: Range<usize>,
    index: usize,
    outcome: CallOutcome,
    remedy: &str,
) -> Vec<CallOutcome> {
    let number = index + 1;
    let why = format!("Not done: changes in a row land together or not at all, and call {number} did not.{remedy}");
    // Each faulty call gets its own correction, so that one more reply mends them all.
    let other = |index| turn.resolve(index).map_or_else(CallOutcome::from, |_| CallOutcome::skipped(why.as_str()));
    let mut all: Vec<_> = changes.clone().map(other).collect();
    all[index - changes.start] = outcome;
    all
}

/// What the user had made of a step that did not land, so that the model's next try can have it.
fn unwritten_edits(turn: &RunningTurn) -> Output {
    let edits = turn.state.lock().record.progress.edits.files.clone();
    let Some(workspace) = (!edits.is_empty()).then(|| turn.load(turn.batch.author).ok()).flatten() else {
        return Output::default();
    };
    let said = Output::from("The user's own edits to this step were not written either.");
    edits.iter().fold(said, |output, (path, edit)| output.then(user_edits::difference(&workspace, path, edit)))
}

fn plan<'a>(
    turn: &'a RunningTurn,
    workspace: &Workspace,
    step: &'a StepCalls,
    commands: Range<usize>,
) -> Result<Proposed<PlannedChanges<'a>>, Unplanned> {
    let mut draft = Draft::new(&workspace.root);
    let mut proposed = plan_calls(turn, workspace, step, commands, &mut draft)?;
    let planned = &mut proposed.proposal;
    planned.overlay = Overlay::lay(turn, &workspace.root, &mut draft, |path| planned.paths.contains(path));
    planned.set = draft.finish();
    Ok(proposed)
}

/// Plans the model's calls in `draft`.
fn plan_calls<'a>(
    turn: &'a RunningTurn,
    workspace: &Workspace,
    step: &'a StepCalls,
    commands: Range<usize>,
    draft: &mut Draft<'_>,
) -> Result<Proposed<PlannedChanges<'a>>, Unplanned> {
    let mut calls = Vec::new();
    let mut planned = PlannedChanges {
        turn,
        step,
        set: ChangeSet::default(),
        calls: Vec::new(),
        paths: BTreeSet::new(),
        overwritten: BTreeSet::new(),
        overlay: Overlay::default(),
        warnings: Vec::new(),
        commands,
    };
    for at in 0..step.calls.len() {
        let mut accesses = CallAccesses { names: Vec::new(), accesses: Vec::new() };
        let added = step.resolve(turn, at).and_then(|call| planned.add(workspace, &call, draft, &mut accesses));
        calls.push(accesses);
        if let Err(refusal) = added {
            return Err(Unplanned { calls, refusal });
        }
    }
    Ok(Proposed { calls, proposal: planned })
}

impl PlannedChanges<'_> {
    /// Plans one more call on top of `draft`. `accesses` is filled even if that fails.
    fn add(
        &mut self,
        workspace: &Workspace,
        call: &ResolvedCall<'_>,
        draft: &mut Draft<'_>,
        accesses: &mut CallAccesses,
    ) -> Planned<()> {
        let Plan::Change(plan) = call.tool.plan else { return Err(Refusal::error("This tool changes no file.")) };
        let output = plan(call.call, draft);
        // A failed plan has read files too, and its error may quote them.
        let touches = draft.take_touches();
        *accesses = call.making(accesses_of(workspace, call, &touches));
        let output = output.map_err(|refusal| match touches.iter().find(|touch| touch.usage != Use::Overwrite) {
            Some(touch) => {
                with_near_paths(&GuardedView::new(workspace, &call.names), &format!("./{}", touch.path), refusal)
            }
            None => refusal,
        })?;
        for touch in touches.iter().filter(|touch| touch.usage == Use::Overwrite) {
            self.warnings.extend(check_overwrite(self.turn, workspace, draft, &touch.path)?);
            self.overwritten.insert(touch.path.clone());
        }
        let changed = touches.into_iter().filter(|touch| touch.usage != Use::Read);
        let paths: BTreeSet<_> = changed.map(|touch| touch.path).collect();
        self.paths.extend(paths.iter().cloned());
        self.calls.push(PlannedCall { output, paths });
        Ok(())
    }
}

fn accesses_of(workspace: &Workspace, call: &ResolvedCall<'_>, touches: &[Touch]) -> Vec<Access> {
    let change = if call.tool.declaration.has(Trait::KeepsMemory) { Access::Remember } else { Access::Change };
    let access = |touch: &Touch| {
        let resolved = Resolved { path: touch.path.clone(), aliases: touch.aliases.clone() };
        match touch.usage {
            Use::Read => Access::Read(workspace.place(resolved)),
            Use::Displace => change(workspace.displaced(resolved)),
            Use::Write | Use::Overwrite => change(workspace.place(resolved)),
        }
    };
    // A rule that names the tool holds even where the call touches nothing.
    if touches.is_empty() { vec![Access::Call(CallReach::Harmless)] } else { touches.iter().map(access).collect() }
}

fn known(turn: &RunningTurn, path: &str) -> crate::Result<Option<Seen>> {
    let state = turn.state.lock();
    turn.services().database.read(|tables| state.seen.known(tables, &turn.conversation.id, path))
}

/// Refuses an overwrite that would lose text which the model has not seen in a file that it believes it knows.
fn check_overwrite(
    turn: &RunningTurn,
    workspace: &Workspace,
    draft: &Draft<'_>,
    path: &str,
) -> Planned<Option<Warning>> {
    let Ok(Some(Node::File { hash, .. })) = workspace.root.node(path) else { return Ok(None) };
    let runs = match known(turn, path)? {
        Some(seen) if seen.hash != hash => {
            return Err(Refusal::error(format!(
                "`{path}` has changed since you last read it, and overwriting it would lose that. Read it again, or use edit_file."
            )));
        }
        None | Some(Seen { lines: ShownLines::Unread, .. }) => {
            return Ok(Some(Warning::UnreadOverwrite { path: path.into() }));
        }
        Some(Seen { lines: ShownLines::All, .. }) => return Ok(None),
        Some(Seen { lines: ShownLines::Runs(runs), .. }) => runs,
    };
    let old = decode(&workspace.root.bytes(path, MAX_EDITED_BYTES)?, None);
    let lost = unseen_lines_lost(&old, &decode(&draft.bytes(path)?, None), &runs);
    let Some(first) = lost.first() else { return Ok(None) };
    Err(Refusal::error(format!(
        "You have read only a part of `{path}`, and overwriting it would lose {} lines that you were not shown. \
         Use edit_file, or read on with `start_line: {first}`.",
        lost.len()
    )))
}

/// Writes what the user did not decline, and gives each call's outcome.
fn write(turn: &RunningTurn, authorized: &Authorized<'_, PlannedChanges<'_>>) -> Performed<Vec<CallOutcome>> {
    let Authorized { workspace, proposal: planned, yes, .. } = authorized;
    let declined = yes.as_ref().filter(|yes| yes.choice.declines_files()).and_then(|yes| yes.choice.declined.as_ref());
    let in_part = declined.map(|declined| {
        let review = Review::new(&workspace.root, planned.set.clone());
        (review.widened(declined), review)
    });
    let approved = in_part.as_ref().map(|(declined, review)| review.approved(declined));
    let set = approved.as_ref().unwrap_or(&planned.set);
    checks::remember(turn, workspace, set);
    // The journal's own sync takes these records to the disk before the first file is written.
    planned.step.release(turn)?;
    turn.begin_acting(planned.step.sent.len(), Durability::Lazy)?;
    let label = Label { said: planned.step.said.clone(), ..turn.label(planned.step.sent.start) };
    turn.note_change(authorized.history()?.commit(set, &label)?);
    let sights: Vec<_> = set.entries.iter().map(|entry| (entry.path.clone(), sight(planned, set, entry))).collect();
    for (path, sight) in sights {
        turn.state.lock().seen.add(path, sight);
    }
    let outcome = |(at, call): (usize, &PlannedCall)| {
        let mut outcome = match &in_part {
            Some((declined, review)) => outcome_in_part(call, review, declined),
            None => CallOutcome::ok(call.output.clone()),
        };
        // The last call on a file tells of the user's edit, unless they then declined that file.
        let is_told_here = |path: &str| {
            let is_declined = planned.set.entry(path).is_some() && set.entry(path).is_none();
            !is_declined && planned.calls.iter().rposition(|call| call.paths.contains(path)) == Some(at)
        };
        let edits = planned.overlay.told(workspace, is_told_here);
        if edits != Output::default() {
            turn.state.lock().has_note = true;
            outcome.output = outcome.output.then(edits);
        }
        outcome.because(authorized.decision(at).as_ref())
    };
    Ok(planned.calls.iter().enumerate().map(outcome).collect())
}

/// What the model knows of a path once `entry` is written.
fn sight(planned: &PlannedChanges<'_>, set: &ChangeSet, entry: &Entry) -> Sight {
    let hash = |node: &Option<Node>| node.as_ref().and_then(Node::hash).map(String::from);
    let Some(after) = hash(&entry.after) else { return Sight::Replaced(None) };
    // The model has not seen the user's version whole, so it may not overwrite that unread.
    let after = planned.overlay.proposed_hash(&entry.path).cloned().unwrap_or(after);
    let is_overwritten = planned.overwritten.contains(&entry.path);
    if let Some(source) = entry.from.as_deref().and_then(|from| set.entry(from)).filter(|_| !is_overwritten) {
        let seen = known(planned.turn, &source.path).ok().flatten();
        return Sight::Replaced(match hash(&source.before) {
            Some(before) if before != after => Sight::Edited { before, after }.after(seen, None),
            _ => seen,
        });
    }
    match hash(&entry.before) {
        Some(before) if !is_overwritten => Sight::Edited { before, after },
        _ => Sight::Replaced(Some(Seen { hash: after, lines: ShownLines::All })),
    }
}

/// How a call ended, given what the user declined of the step.
fn outcome_in_part(call: &PlannedCall, review: &Review, declined: &Declined) -> CallOutcome {
    let is_own = |index: usize| review.paths(index).any(|path| call.paths.contains(path));
    let rows: Vec<_> = review.files().enumerate().filter(|(index, _)| is_own(*index)).collect();
    let mut notes = Output::default();
    let mut declined_rows = 0;
    for (index, file) in &rows {
        let hunks = review.declined_hunks(declined, *index);
        if review.declines(declined, *index) {
            declined_rows += 1;
            notes = notes.say(format!("The user declined the change to `{}`, which stays as it was.", file.path));
        } else if !hunks.is_empty() {
            let left_out = file.hunks.iter().enumerate().filter(|(at, _)| hunks.contains(at)).map(|(_, hunk)| hunk);
            notes = notes.say(format!("The user declined these hunks of `{}`; the rest was written:", file.path));
            notes = notes.quote(unified(left_out), Rest::Start { advice: "read the file to see how it stands".into() });
        }
    }
    if notes == Output::default() {
        CallOutcome::ok(call.output.clone())
    } else if declined_rows == rows.len() {
        CallOutcome::denied(notes)
    } else {
        CallOutcome { partial: true, ..CallOutcome::ok(notes) }
    }
}
