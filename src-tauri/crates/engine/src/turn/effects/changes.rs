//! A step's file changes: planned together, asked about once, and written together or not at all.

use std::collections::BTreeSet;
use std::ops::Range;

use codedrop_code::{Revision, new_syntax_errors};
use codedrop_files::{
    ChangeSet, Draft, Entry, MAX_EDITED_BYTES, Node, Resolved, Review, Touch, Use, decode, hash_of, unified,
};
use codedrop_history::Durability;
use codedrop_policy::{Access, CallReach, Ruling};
use codedrop_project::{GuardedView, Workspace};
use codedrop_protocol::{Output, Rest, Trait};
use codedrop_tools::{Plan, Planned, Refusal, with_near_paths};

use super::commands::{self, ApprovedCommands};
use crate::store::{Seen, ShownLines};
use crate::turn::gate::{Authorized, CallAccesses, Proposal, Proposed, Refused, Unplanned};
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;
use crate::turn::seen::{Sight, unseen_lines_lost};
use crate::turn::{RunningTurn, checks};
use crate::view::{Declined, Question, Status, Step, Warning};

/// The changes as they would be written now.
struct PlannedChanges<'a> {
    turn: &'a RunningTurn,
    set: ChangeSet,
    calls: Vec<PlannedCall>,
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
        step.warnings.extend(syntax_warnings(workspace, &self.set));
        commands::offer(self.turn, workspace, self.commands.clone(), &mut step);
        Question::Step { step }
    }

    fn watched_paths(&self) -> Vec<&str> {
        self.calls.iter().flat_map(|call| &call.paths).map(String::as_str).collect()
    }
}

fn syntax_warnings(workspace: &Workspace, set: &ChangeSet) -> Vec<Warning> {
    let warnings = checks::rewritten(workspace, set).filter_map(|(path, before, after)| {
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
    let written = turn.gate(changes.start).authorize(
        |workspace| plan(turn, workspace, changes.clone(), commands.clone()),
        |authorized| {
            let outcomes = write(turn, &authorized, changes.clone())?;
            if let Some(yes) = authorized.yes {
                *approved = ApprovedCommands::new(yes, commands.start);
            }
            Ok(outcomes)
        },
    );
    written.unwrap_or_else(|refused| all_or_nothing(turn, changes, refused))
}

/// The outcomes of a step of which one call did not land.
fn all_or_nothing(
    turn: &RunningTurn,
    changes: Range<usize>,
    Refused { call, mut outcome }: Refused,
) -> Vec<CallOutcome> {
    let remedy = if outcome.status == Status::Denied { "" } else { " Send them all again." };
    let number = changes.start + call + 1;
    let why = format!("Not done: changes in a row land together or not at all, and call {number} did not.{remedy}");
    if outcome.status == Status::Error && !outcome.output.render().contains("Nothing was") {
        outcome.output = outcome.output.say("Nothing was changed.");
    }
    // Each faulty call gets its own correction, so that one more reply mends them all.
    let other = |index| turn.resolve(index).map_or_else(CallOutcome::from, |_| CallOutcome::skipped(why.as_str()));
    let mut all: Vec<_> = changes.map(other).collect();
    all[call] = outcome;
    all
}

fn plan<'a>(
    turn: &'a RunningTurn,
    workspace: &Workspace,
    changes: Range<usize>,
    commands: Range<usize>,
) -> Result<Proposed<PlannedChanges<'a>>, Unplanned> {
    let mut draft = Draft::new(&workspace.root);
    let mut calls = Vec::new();
    let mut planned = PlannedChanges {
        turn,
        set: ChangeSet::default(),
        calls: Vec::new(),
        overwritten: BTreeSet::new(),
        warnings: Vec::new(),
        commands,
    };
    for index in changes {
        let mut accesses = CallAccesses { names: Vec::new(), accesses: Vec::new() };
        let added = turn.resolve(index).and_then(|call| planned.add(workspace, &call, &mut draft, &mut accesses));
        calls.push(accesses);
        if let Err(refusal) = added {
            return Err(Unplanned { calls, refusal });
        }
    }
    planned.set = draft.finish();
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
        let paths = touches.into_iter().filter(|touch| touch.usage != Use::Read).map(|touch| touch.path).collect();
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
fn write(
    turn: &RunningTurn,
    authorized: &Authorized<'_, PlannedChanges<'_>>,
    changes: Range<usize>,
) -> Performed<Vec<CallOutcome>> {
    let Authorized { workspace, proposal: planned, yes, .. } = authorized;
    let declined = yes.as_ref().filter(|yes| yes.choice.declines_files()).and_then(|yes| yes.choice.declined.as_ref());
    let in_part = declined.map(|declined| {
        let review = Review::new(&workspace.root, planned.set.clone());
        (review.widened(declined), review)
    });
    let approved = in_part.as_ref().map(|(declined, review)| review.approved(declined));
    let set = approved.as_ref().unwrap_or(&planned.set);
    checks::remember(turn, workspace, set);
    // The journal's own sync takes this record to the disk before the first file is written.
    turn.begin_acting(changes.len(), Durability::Lazy)?;
    turn.note_change(authorized.history()?.commit(set, &turn.label(changes.start))?);
    let sights: Vec<_> = set.entries.iter().map(|entry| (entry.path.clone(), sight(planned, set, entry))).collect();
    for (path, sight) in sights {
        turn.state.lock().seen.add(path, sight);
    }
    let outcome = |(at, call): (usize, &PlannedCall)| {
        let outcome = match &in_part {
            Some((declined, review)) => outcome_in_part(call, review, declined),
            None => CallOutcome::ok(call.output.clone()),
        };
        outcome.because(authorized.decision(at).as_ref())
    };
    Ok(planned.calls.iter().enumerate().map(outcome).collect())
}

/// What the model knows of a path once `entry` is written.
fn sight(planned: &PlannedChanges<'_>, set: &ChangeSet, entry: &Entry) -> Sight {
    let hash = |node: &Option<Node>| node.as_ref().and_then(Node::hash).map(String::from);
    let Some(after) = hash(&entry.after) else { return Sight::Replaced(None) };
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
