//! A step's file changes: planned together, asked about once, and written together or not at all.

use std::collections::BTreeSet;
use std::ops::Range;

use codedrop_files::{ChangeSet, Draft, Node, Resolved, Review, Touch, Use, unified};
use codedrop_history::{Durability, Locked};
use codedrop_policy::{Kind, Rule};
use codedrop_protocol::{Output, Rest};
use codedrop_tools::{Plan, Refusal};

use super::asking::{answer, is_savable};
use super::commands::Consent;
use super::runner::{Ended, Runner};
use crate::view::{Choice, Decision, Declined, Event, Question, Reason, Status, Step, Verdict, Warning};
use crate::watch::Watch;
use crate::workspace::Workspace;

const MOST_REASONS: usize = 20;
/// Beyond this many, Always allow is not offered: the rules would be too many to read.
const MOST_RULES: usize = 12;

/// The changes as they would be written now.
struct Planned {
    set: ChangeSet,
    calls: Vec<PlannedCall>,
    /// What must be asked, each with the rule that would allow it.
    asked: Vec<(Decision, String)>,
    warnings: Vec<Warning>,
}

struct PlannedCall {
    output: Output,
    decision: Decision,
    paths: BTreeSet<String>,
}

/// The call that holds the others back, by its place in the step.
type Failure = Box<(usize, Ended)>;

fn failure(at: usize, ended: impl Into<Ended>) -> Failure {
    Box::new((at, ended.into()))
}

impl Runner {
    /// How each change ended, and what the user said of the commands that follow.
    pub fn take_changes(&mut self, changes: Range<usize>, commands: Range<usize>) -> (Vec<Ended>, Consent) {
        let taken = self.try_changes(changes.clone(), commands).unwrap_or_else(|failure| {
            let (at, mut ended) = *failure;
            let remedy = if ended.status == Status::Denied { "" } else { " Send them all again." };
            let why = format!(
                "Not done: changes in a row land together or not at all, and call {} did not.{remedy}",
                changes.start + at + 1
            );
            if ended.status == Status::Error && !ended.output.render().contains("Nothing was") {
                ended.output = ended.output.say("Nothing was changed.");
            }
            // Each faulty call gets its own correction, so that one more reply mends them all.
            let mut all: Vec<_> = changes
                .clone()
                .map(|index| self.bound(index).map_or_else(Ended::from, |_| Ended::skipped(why.as_str())))
                .collect();
            all[at] = ended;
            (all, Consent::default())
        });
        self.record.progress.halted |= taken.0.iter().any(|ended| ended.status != Status::Ok);
        taken
    }

    fn try_changes(&mut self, changes: Range<usize>, commands: Range<usize>) -> Result<(Vec<Ended>, Consent), Failure> {
        let (engine, workspace) = (self.engine.clone(), self.workspace().map_err(|error| failure(0, error))?);
        let history = engine.store().history(&workspace.root);
        let locked = history.lock().map_err(|error| failure(0, error))?;
        let planned = self.plan(&workspace, changes.clone())?;
        if planned.asked.is_empty() {
            self.commit(&locked, &planned.set, changes).map_err(|ended| failure(0, ended))?;
            return Ok((
                planned.calls.into_iter().map(|call| Ended::ok(call.output).because(&call.decision)).collect(),
                Consent::default(),
            ));
        }
        drop(locked);
        self.negotiate(&workspace, planned, changes, commands)
    }

    fn plan(&self, workspace: &Workspace, changes: Range<usize>) -> Result<Planned, Failure> {
        let mut draft = Draft::new(&workspace.root);
        let mut planned =
            Planned { set: ChangeSet::default(), calls: Vec::new(), asked: Vec::new(), warnings: Vec::new() };
        for (at, index) in changes.enumerate() {
            let call =
                self.plan_call(workspace, index, &mut draft, &mut planned).map_err(|ended| failure(at, ended))?;
            planned.calls.push(call);
        }
        planned.set = draft.finish();
        Ok(planned)
    }

    fn plan_call(
        &self,
        workspace: &Workspace,
        index: usize,
        draft: &mut Draft<'_>,
        planned: &mut Planned,
    ) -> Result<PlannedCall, Ended> {
        let bound = self.bound(index)?;
        let Plan::Change(plan) = bound.tool.plan else {
            return Err(Refusal::error("This tool changes no file.").into());
        };
        let (output, touches, judge) =
            (plan(bound.call, draft), draft.take_touches(), workspace.policy.judge(&bound.names));
        let decide = |Touch { path, aliases, usage }: &Touch| {
            let resolved = Resolved { path: path.clone(), aliases: aliases.clone() };
            match usage {
                Use::Read => (judge.read(&workspace.place(resolved)), Kind::Read),
                Use::Displace => (judge.change(&workspace.displaced(resolved)), Kind::Change),
                Use::Write | Use::Overwrite => (judge.change(&workspace.place(resolved)), Kind::Change),
            }
        };
        let decisions: Vec<_> = touches.iter().map(decide).collect();
        let mut decision = Decision::strictest(decisions.iter().map(|(decision, _)| decision.clone()))
            .unwrap_or_else(|| judge.harmless_call());
        if decision.verdict == Verdict::Deny {
            return Err(Ended::denied_by(&decision));
        }
        self.check_whole()?;
        // Even the news that a search text is absent says something of a file.
        let unread = decisions.iter().find(|(decision, kind)| *kind == Kind::Read && decision.verdict == Verdict::Ask);
        let output = output.map_err(|refusal| match unread {
            Some((guard, _)) => Ended::from(Refusal::denied(format!(
                "This cannot be done, and no more is said because {guard}. Read the file first, which asks the user."
            )))
            .because(guard),
            None => refusal.into(),
        })?;
        for touch in touches.iter().filter(|touch| touch.usage == Use::Overwrite) {
            planned.warnings.extend(self.check_overwrite(workspace, &touch.path)?);
        }
        let asked = decisions.into_iter().filter(|(decision, _)| decision.verdict == Verdict::Ask);
        planned.asked.extend(asked.map(|(decision, kind)| (decision.clone(), Rule::exact(kind, &decision.subject))));
        if self.is_from_page() {
            decision = Decision::new(Verdict::Ask, Reason::UserDecides, decision.subject);
            planned.asked.push((decision.clone(), String::new()));
        }
        let paths = touches.into_iter().filter(|touch| touch.usage != Use::Read).map(|touch| touch.path).collect();
        Ok(PlannedCall { output, decision, paths })
    }

    fn check_overwrite(&self, workspace: &Workspace, path: &str) -> Result<Option<Warning>, Ended> {
        let Ok(Some(Node::File { hash, .. })) = workspace.root.node(path) else { return Ok(None) };
        match self.engine.seen(&self.conversation.id, path)? {
            None => Ok(Some(Warning::UnreadOverwrite { path: path.into() })),
            Some(seen) if seen == hash => Ok(None),
            Some(_) => Err(Refusal::error(format!("`{path}` has changed since you last read it, and overwriting it would lose that. Read it again, or use edit_file.")).into()),
        }
    }

    /// Asks until the user says no, or says yes to exactly what would be written at that moment.
    fn negotiate(
        &mut self,
        workspace: &Workspace,
        planned: Planned,
        changes: Range<usize>,
        commands: Range<usize>,
    ) -> Result<(Vec<Ended>, Consent), Failure> {
        let (first, reason) = planned
            .calls
            .iter()
            .enumerate()
            .find(|(_, call)| call.decision.verdict == Verdict::Ask)
            .map_or((0, None), |(at, call)| (at, Some(call.decision.clone())));
        let refused = |refusal: Refusal| failure(first, Ended { reason: reason.clone(), ..refusal.into() });
        let attended = self.engine.is_attended();
        let offered = if attended { self.offer_commands(workspace, commands) } else { Vec::new() };
        let mut review =
            Review::new(&workspace.root, if attended { planned.set.clone() } else { ChangeSet::default() });
        let mut step = self.step_of(workspace, &planned, &review, changes.start);
        self.add_commands(workspace, &offered, &mut step);
        let subject = reason.as_ref().map(|reason| reason.subject.clone()).unwrap_or_default();
        let mut ticket = self.post(workspace, &subject, Question::Step { step: step.clone() }).map_err(refused)?;
        let watch = Watch::start(
            &workspace.root,
            planned.calls.iter().flat_map(|call| &call.paths).map(String::as_str),
            &ticket,
        );
        loop {
            let choice = answer(ticket.wait()).transpose().map_err(refused)?;
            if choice.is_none() {
                watch.settle();
            }
            let (engine, fresh) = (self.engine.clone(), self.workspace().map_err(|error| failure(0, error)));
            let history = engine.store().history(&workspace.root);
            let locked = choice.as_ref().map(|_| history.lock()).transpose().map_err(|error| failure(0, error))?;
            let replanned = fresh.and_then(|fresh| self.plan(&fresh, changes.clone()));
            match (replanned, choice.zip(locked)) {
                (Err(failure), Some(_)) => return Err(failure),
                (Err(failure), None) => {
                    let problem = Some(failure.1.output.render());
                    if std::mem::replace(&mut step.problem, problem) == step.problem {
                        continue;
                    }
                }
                (Ok(now), approved) if now.set.entries == review.set().entries && step.problem.is_none() => {
                    let Some((choice, locked)) = approved else { continue };
                    let declined = review.widened(&choice.declined.clone().unwrap_or_default());
                    self.commit(&locked, &review.approved(&declined), changes).map_err(|ended| failure(0, ended))?;
                    return Ok(self.conclude(now, &review, &declined, &choice, (&step, offered)));
                }
                (Ok(now), _) => {
                    review = Review::new(&workspace.root, now.set.clone());
                    step = self.step_of(workspace, &now, &review, changes.start);
                    self.add_commands(workspace, &offered, &mut step);
                    step.warnings.push(Warning::DiskChanged);
                }
            }
            ticket.revise(Question::Step { step: step.clone() });
        }
    }

    fn step_of(&self, workspace: &Workspace, planned: &Planned, review: &Review, index: usize) -> Step {
        let mut step = self.blank_step(workspace, index);
        step.files = review.files().cloned().collect();
        step.warnings.extend(planned.warnings.iter().cloned().chain(self.is_from_page().then_some(Warning::FromPage)));
        // The mode's reason is the same for every file, and the others matter more.
        let (plain, special): (Vec<_>, Vec<_>) = planned
            .asked
            .iter()
            .map(|(decision, _)| decision)
            .partition(|decision| matches!(decision.reason, Reason::Mode { .. } | Reason::UserDecides));
        step.reasons = special.into_iter().take(MOST_REASONS).chain(plain.into_iter().take(1)).cloned().collect();
        step.reasons.dedup();
        let rules: BTreeSet<_> = planned.asked.iter().map(|(_, rule)| rule.clone()).collect();
        if rules.len() <= MOST_RULES && planned.asked.iter().all(|(decision, _)| is_savable(decision)) {
            step.rules = rules.into_iter().collect();
        }
        step
    }

    fn commit(&mut self, locked: &Locked<'_>, set: &ChangeSet, changes: Range<usize>) -> Result<(), Ended> {
        // The journal's own sync takes this record to the disk before the first file is written.
        self.begin_acting(changes.len(), Durability::Lazy)?;
        self.record.progress.change = locked.commit(set, &self.label(changes.start))?;
        self.engine.emit(Event::History { project: self.record.project.clone() });
        let known = |entry: &codedrop_files::Entry| match entry
            .from
            .as_deref()
            .filter(|from| set.entry(from).is_some_and(|source| source.before == entry.after))
        {
            Some(from) => self.engine.seen(&self.conversation.id, from).ok().flatten(),
            None => entry.after.as_ref().and_then(Node::hash).map(String::from),
        };
        let seen: Vec<_> = set.entries.iter().map(|entry| (entry.path.clone(), known(entry))).collect();
        if let Err(error) = self.engine.note_seen(&self.conversation.id, &seen) {
            tracing::warn!("{error}");
        }
        Ok(())
    }

    fn conclude(
        &self,
        planned: Planned,
        review: &Review,
        declined: &Declined,
        choice: &Choice,
        shown: (&Step, Vec<super::commands::Offered>),
    ) -> (Vec<Ended>, Consent) {
        let (step, offered) = shown;
        let whole = declined.files.is_empty() && declined.hunks.is_empty();
        let remembered = self.remember(Some(choice).filter(|_| whole), &step.rules);
        remembered.unwrap_or_else(|error| tracing::warn!("{error}"));
        (
            planned.calls.into_iter().map(|call| outcome(call, review, declined)).collect(),
            Consent::given(offered, choice, whole),
        )
    }
}

/// How a call ended, given what the user declined of its files.
fn outcome(call: PlannedCall, review: &Review, declined: &Declined) -> Ended {
    let rows: Vec<_> = review
        .files()
        .enumerate()
        .filter(|(index, _)| review.paths(*index).any(|path| call.paths.contains(path)))
        .collect();
    let (mut notes, mut refused) = (Output::default(), 0);
    for (index, file) in &rows {
        let hunks = review.declined_hunks(declined, *index);
        if review.declines(declined, *index) {
            refused += 1;
            notes = notes.say(format!("The user declined the change to `{}`, which stays as it was.", file.path));
        } else if !hunks.is_empty() {
            let left_out =
                unified(file.hunks.iter().enumerate().filter(|(at, _)| hunks.contains(at)).map(|(_, hunk)| hunk));
            notes = notes.say(format!("The user declined these hunks of `{}`; the rest was written:", file.path));
            notes = notes.quote(left_out, Rest::Start { advice: "read the file to see how it stands".into() });
        }
    }
    let ended = match refused {
        _ if notes == Output::default() => Ended::ok(call.output),
        all if all == rows.len() => Refusal::denied(notes).into(),
        _ => Ended { partial: true, ..Ended::ok(notes) },
    };
    ended.because(&call.decision)
}
