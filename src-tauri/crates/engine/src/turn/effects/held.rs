//! When one change of a step fails, the others wait for the model to send that one again.
//!
//! They wait in the conversation's row, and join the next step that changes the failed call's file. Anything else ends
//! the wait, and the model is told so: a step about other files, a reply with no call, the end of the task, or time.
//! A model may send them all again regardless, so one that the new step changes in the same place gives way to it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use codedrop_files::{Action, Draft, LineKind, Review, Use, path};
use codedrop_history::now;
use codedrop_policy::Author;
use codedrop_project::Workspace;
use codedrop_protocol::{Call, one_line};
use codedrop_tools::{Plan, Planned, Refusal};

use crate::Result;
use crate::store::{Database, HeldCall, HeldStep, News};
use crate::turn::RunningTurn;
use crate::turn::gate::GateCaller;
use crate::turn::running::ResolvedCall;

const MAX_WAIT_MILLIS: i64 = 30 * 60 * 1000;
const MAX_HELD_BYTES: usize = 1 << 20;
const MAX_HELD_CALLS: usize = 200;
const MAX_LIST_CHARS: usize = 600;

/// One change of a step.
pub(super) enum StepCall {
    /// With its place in the turn.
    Sent(usize),
    /// With its tool's name.
    Held(String, Call),
}

/// The changes of a step in the order in which they are planned: the turn's own, amid those that waited for them.
pub(super) struct StepCalls {
    pub calls: Vec<StepCall>,
    /// The places in the turn of its own.
    pub sent: Range<usize>,
    pub said: String,
    pub author: Author,
    /// Every call is sound and its text can be relied on, so that they could wait for one of them.
    may_wait: bool,
}

impl StepCalls {
    /// The turn's changes at `sent`, with those that waited for them.
    pub fn gather(turn: &RunningTurn, sent: Range<usize>) -> Result<Self> {
        let gate = turn.gate(sent.start);
        let is_sound = turn.may_act().is_ok() && sent.clone().all(|index| turn.resolve(index).is_ok());
        let may_wait = is_sound && gate.author != Author::User && !turn.terms.turns.parallel;
        let calls = sent.clone().map(StepCall::Sent).collect();
        let mut step = Self { calls, sent, said: gate.said, author: gate.author, may_wait };
        if may_wait && let Some(held) = turn.services().database.conversation(&turn.conversation.id)?.held {
            step.join(turn, held)?;
        }
        Ok(step)
    }

    fn join(&mut self, turn: &RunningTurn, mut held: HeldStep) -> Result<()> {
        let database = &turn.services().database;
        let workspace = turn.load(self.author)?;
        let sent: Vec<_> = self.sent.clone().filter_map(|index| turn.resolve(index).ok()).collect();
        let copies: Vec<_> = sent.iter().map(|call| HeldCall::new(&call.tool.declaration.name, call.call)).collect();
        let footprints: Vec<_> = copies.iter().map(|call| Footprint::of(&workspace, call)).collect();
        let is_in_time = turn.state.lock().record.created_at - held.held_at <= MAX_WAIT_MILLIS;
        // The folder may be what the model had wrong.
        let is_awaited = |sent: &String| held.awaited.iter().any(|awaited| path::name(awaited) == path::name(sent));
        let mends_it = footprints.iter().flat_map(|footprint| &footprint.paths).any(is_awaited);
        let joins = mends_it && is_in_time && !held.lapsed && held.task == turn.conversation.task();

        let mut dropped = Vec::new();
        let mut resent_paths = BTreeSet::new();
        let mut still_waits = |call: &HeldCall| {
            let own = Footprint::of(&workspace, call);
            let is_copied = copies.contains(call);
            let waits = joins && !is_copied && !own.gives_way(&footprints, &resent_paths);
            if !waits {
                resent_paths.extend(own.paths);
                dropped.extend((!is_copied).then(|| call.clone()));
            }
            waits
        };
        held.before.retain(&mut still_waits);
        held.after.retain(&mut still_waits);
        let joined = |calls: &[HeldCall]| -> Vec<_> {
            calls.iter().map(|call| StepCall::Held(call.tool.clone(), call.call())).collect()
        };
        self.calls.splice(..0, joined(&held.before));
        self.calls.extend(joined(&held.after));
        if self.held_count() > 0 {
            if !held.said.is_empty() {
                self.said.clone_from(&held.said);
            }
            if held.from_page {
                self.author = Author::Page;
            }
        }
        // A restart while the step asks gathers the same calls again.
        store(database, &turn.conversation.id, (self.held_count() > 0).then_some(held), &dropped)
    }

    pub fn held_count(&self) -> usize {
        self.calls.len() - self.sent.len()
    }

    pub fn resolve<'a>(&'a self, turn: &'a RunningTurn, at: usize) -> Planned<ResolvedCall<'a>> {
        match &self.calls[at] {
            StepCall::Sent(index) => turn.resolve(*index),
            StepCall::Held(tool, call) => {
                let tool = codedrop_tools::find(tool).ok_or_else(|| Refusal::error("There is no such tool."))?;
                Ok(ResolvedCall { index: self.sent.start, call, tool, names: tool.declaration.names().collect() })
            }
        }
    }

    /// Ends the wait of the calls that joined this step, which is about to be written or has been refused.
    pub fn release(&self, turn: &RunningTurn) -> Result<()> {
        if self.held_count() == 0 {
            return Ok(());
        }
        store(&turn.services().database, &turn.conversation.id, None, &[])
    }

    /// Has the other calls wait for the one at `failed`. Gives `false` if there are none, or they cannot wait.
    pub fn hold(&self, turn: &RunningTurn, failed: usize) -> bool {
        if !self.may_wait || !(2..=MAX_HELD_CALLS).contains(&self.calls.len()) || turn.halt().is_some() {
            return false;
        }
        let Ok(workspace) = turn.load(self.author) else { return false };
        let resolved = (0..self.calls.len()).filter_map(|at| self.resolve(turn, at).ok());
        let mut before: Vec<_> = resolved.map(|call| HeldCall::new(&call.tool.declaration.name, call.call)).collect();
        if before.len() < self.calls.len() {
            return false;
        }
        let after = before.split_off(failed + 1);
        let awaited = before.pop().map(|call| Footprint::of(&workspace, &call).paths).unwrap_or_default();
        let held = HeldStep {
            task: turn.conversation.task().into(),
            held_at: now(),
            lapsed: false,
            said: self.said.clone(),
            from_page: self.author == Author::Page,
            before,
            after,
            awaited: awaited.into_iter().collect(),
        };
        let fits = serde_json::to_vec(&held).is_ok_and(|json| json.len() <= MAX_HELD_BYTES);
        fits && !held.awaited.is_empty()
            && store(&turn.services().database, &turn.conversation.id, Some(held), &[]).is_ok()
    }
}

/// Ends the wait of a conversation's changes, as its model means to end the task without them.
pub(in crate::turn) fn give_up(turn: &RunningTurn) -> Result<()> {
    let database = &turn.services().database;
    let Some(held) = database.conversation(&turn.conversation.id)?.held else { return Ok(()) };
    // Those that this very turn holds have not had their chance.
    if held.held_at >= turn.state.lock().record.created_at && turn.holds_back() {
        return Ok(());
    }
    store(database, &turn.conversation.id, None, &[held.before, held.after].concat())
}

/// Keeps `held` for the conversation, and has its model told of the `dropped` calls.
fn store(database: &Database, conversation: &str, held: Option<HeldStep>, dropped: &[HeldCall]) -> Result<()> {
    let named: Vec<_> = dropped.iter().map(|call| format!("{} {}", call.tool, call.call().summary())).collect();
    database.write(|tables| {
        tables.update_conversation(conversation, |stored| stored.held = held)?;
        if named.is_empty() {
            return Ok(());
        }
        let note = format!(
            "These earlier calls of yours no longer wait, and were NOT made. Send any that is still needed: {}",
            one_line(&named.join("; "), MAX_LIST_CHARS)
        );
        tables.add_news(conversation, &News::Note(note))
    })
}

/// Where a call changes the project if it is planned alone. Nothing of this reaches the model.
#[derive(Default)]
struct Footprint {
    paths: BTreeSet<String>,
    overwritten: BTreeSet<String>,
    /// By path: twice the number of each line that it removes, one more than that for an insertion after a line, and
    /// zero for what is done to the file as a whole. `None` if it cannot be planned alone.
    places: Option<BTreeMap<String, BTreeSet<usize>>>,
}

impl Footprint {
    fn of(workspace: &Workspace, call: &HeldCall) -> Self {
        let Some(Plan::Change(plan)) = codedrop_tools::find(&call.tool).map(|tool| tool.plan) else {
            return Self::default();
        };
        let mut draft = Draft::new(&workspace.root);
        let is_planned = plan(&call.call(), &mut draft).is_ok();
        let touches = draft.take_touches();
        let paths = |wanted: fn(Use) -> bool| {
            touches.iter().filter(|touch| wanted(touch.usage)).map(|touch| touch.path.clone()).collect()
        };
        Self {
            paths: paths(|usage| usage != Use::Read),
            overwritten: paths(|usage| usage == Use::Overwrite),
            places: is_planned.then(|| changed_places(&Review::new(&workspace.root, draft.finish()))),
        }
    }

    /// Whether the calls that were `sent` hold another version of this one. `resent_paths` are those of the earlier
    /// calls that they do.
    fn gives_way(&self, sent: &[Self], resent_paths: &BTreeSet<String>) -> bool {
        let rivals: Vec<_> = sent.iter().filter(|other| !other.paths.is_disjoint(&self.paths)).collect();
        if rivals.iter().any(|other| !other.overwritten.is_disjoint(&self.paths)) {
            return true;
        }
        let Some(own) = &self.places else {
            // It builds on another call, so it has no place of its own to compare.
            return rivals.len() > 1 || !resent_paths.is_disjoint(&self.paths);
        };
        let mut theirs = rivals.iter().filter_map(|other| other.places.as_ref()).flatten();
        theirs.any(|(path, places)| own.get(path).is_some_and(|own| !own.is_disjoint(places)))
    }
}

fn changed_places(review: &Review) -> BTreeMap<String, BTreeSet<usize>> {
    let mut by_path = BTreeMap::<String, BTreeSet<usize>>::new();
    for file in review.files() {
        let places = by_path.entry(file.from.as_ref().unwrap_or(&file.path).clone()).or_default();
        if file.action != Action::Modify || file.hunks.is_empty() {
            places.insert(0);
        }
        let mut last = (0, LineKind::Context);
        for line in file.hunks.iter().flat_map(|hunk| &hunk.lines) {
            match (line.old, line.kind, last) {
                (Some(number), LineKind::Remove, _) => drop(places.insert(2 * number)),
                (None, _, (number, LineKind::Context)) => drop(places.insert(2 * number + 1)),
                _ => {}
            }
            last = line.old.map_or(last, |number| (number, line.kind));
        }
    }
    by_path
}
