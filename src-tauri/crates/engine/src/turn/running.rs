//! A turn while it runs: its calls, its terms, and its record.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use codedrop_history::{Durability, Label};
use codedrop_policy::{Access, Author, Confinement};
use codedrop_project::Workspace;
use codedrop_protocol::{Call, Outcome, one_line};
use codedrop_tools::{Planned, Refusal, Tool};
use parking_lot::Mutex;

use super::checks::ChangedFile;
use super::gate::{CallAccesses, Gate, GateCaller, Proposed};
use super::intake::{Batch, NewTurn};
use super::outcome::CallOutcome;
use super::seen::SeenLog;
use super::{ActiveTurn, Halt, Turns};
use crate::Result;
use crate::services::Services;
use crate::services::terms::Terms;
use crate::store::{Conversation, Settled, TurnRecord};
use crate::view::{Event, Status, TurnState, Verdict};

const MAX_SENTENCE_BYTES: usize = 600;

/// A turn that this process runs, on a thread of its own or its caller's.
///
/// It is in the table of active turns from its making until it is dropped, and only it writes its record until that says
/// `Done`. Effects get it by shared reference, to reach the services and the gate and to record that they are about to act.
pub(super) struct RunningTurn {
    pub turns: Arc<Turns>,
    pub id: String,
    /// As it was when the turn began.
    pub conversation: Conversation,
    pub terms: Terms,
    pub batch: Batch,
    /// Never held across a question, a command or a write to the project.
    pub state: Mutex<TurnProgress>,
}

/// What changes while a turn runs.
pub(super) struct TurnProgress {
    pub record: TurnRecord,
    /// How many results the database has. `None` until it has the turn.
    pub stored_results: Option<usize>,
    /// The project as it was read a moment ago, for the first call.
    just_read: Option<Workspace>,
    pub seen: SeenLog,
    /// What the user typed beside a yes. It goes with the next result.
    note: Option<String>,
    /// What the user had ticked and typed before a restart.
    pub draft: Option<serde_json::Value>,
    /// By call: the outcomes of tasks that ran beside an earlier one.
    pub early_outcomes: HashMap<usize, CallOutcome>,
    /// By call: where its command must run instead, as was found when it was about to.
    pub setbacks: HashMap<usize, Confinement>,
    /// By path, for the check stage.
    pub changed_files: BTreeMap<String, ChangedFile>,
    /// The call that asked to end the task, with its summary.
    pub finish: Option<(usize, String)>,
    /// The user has said something that the model must hear.
    pub has_note: bool,
}

/// A sound call with its tool.
pub(super) struct ResolvedCall<'a> {
    /// Its place in the turn.
    pub index: usize,
    pub call: &'a Call,
    pub tool: &'static Tool,
    /// The tool's name and aliases, which rules may use.
    pub names: Vec<&'static str>,
}

impl ResolvedCall<'_> {
    pub fn making(&self, accesses: Vec<Access>) -> CallAccesses {
        CallAccesses { names: self.names.iter().map(|name| (*name).into()).collect(), accesses }
    }

    /// A proposal of this call alone, with one access.
    pub fn proposes<P>(&self, access: Access, proposal: P) -> Proposed<P> {
        Proposed { calls: vec![self.making(vec![access])], proposal }
    }
}

impl RunningTurn {
    /// For a turn that the database has. `order` is its place in its conversation's queue.
    pub fn stored(turns: Arc<Turns>, new: NewTurn, order: Option<u64>) -> Self {
        Self::new(turns, new, order, Some(0), None)
    }

    /// For a turn that runs at once, and is stored when it is first saved.
    pub fn unstored(turns: Arc<Turns>, new: NewTurn, just_read: Option<Workspace>) -> Self {
        let just_read = just_read.filter(|_| new.batch.author != Author::User);
        Self::new(turns, new, None, None, just_read)
    }

    fn new(
        turns: Arc<Turns>,
        NewTurn { conversation, terms, record, batch }: NewTurn,
        order: Option<u64>,
        stored_results: Option<usize>,
        just_read: Option<Workspace>,
    ) -> Self {
        let id = record.id.clone();
        let project = record.project.clone();
        let active = ActiveTurn { project, conversation: conversation.id.clone(), order, waiting: false, halt: None };
        turns.active.lock().insert(id.clone(), active);
        let state = Mutex::new(TurnProgress {
            record,
            stored_results,
            just_read,
            seen: SeenLog::default(),
            note: None,
            draft: None,
            early_outcomes: HashMap::new(),
            setbacks: HashMap::new(),
            changed_files: BTreeMap::new(),
            finish: None,
            has_note: false,
        });
        Self { turns, id, conversation, terms, batch, state }
    }

    pub fn services(&self) -> &Services {
        &self.turns.services
    }

    /// The gate for the calls from `index` on.
    pub fn gate(&self, index: usize) -> Gate<'_> {
        Gate {
            services: self.services(),
            conversation: &self.conversation,
            turn: &self.id,
            author: self.batch.author,
            attended: self.terms.attended,
            said: self.sentence(index),
            caller: self,
        }
    }

    /// The index of the first call that has not ended.
    pub fn next(&self) -> usize {
        self.state.lock().record.progress.settled.len()
    }

    pub fn resolve(&self, index: usize) -> Planned<ResolvedCall<'_>> {
        let found = &self.batch.calls[index];
        let call = found.call.as_ref().map_err(|fault| Refusal::error(capitalised(fault)))?;
        let tool = codedrop_tools::find(&found.tool).ok_or_else(|| Refusal::error("There is no such tool."))?;
        if !self.terms.may_call(&tool.declaration) && self.batch.author != Author::User {
            let own: Vec<_> = self.terms.tools(self.terms.ceiling).iter().map(|tool| tool.name.as_str()).collect();
            let name = one_line(&found.tool, 64);
            return Err(Refusal::denied(format!("You cannot use `{name}`. Your tools are: {}.", own.join(", "))));
        }
        Ok(ResolvedCall { index, call, tool, names: tool.declaration.names().collect() })
    }

    /// Records how the next call ended.
    pub fn record_result(&self, CallOutcome { status, mut output, partial, stopped, sandboxed, reason }: CallOutcome) {
        let state = &mut *self.state.lock();
        let found = self.batch.calls.get(state.record.progress.settled.len());
        if let Some(unknown) = found.and_then(|found| found.call.as_ref().ok()?.unknown_arguments()) {
            output = output.say(unknown);
        }
        let was_unasked =
            status == Status::Denied && reason.as_ref().is_some_and(|reason| reason.verdict == Verdict::Ask);
        if let Some(way) = self.terms.way_to_ask.filter(|_| was_unasked && !self.terms.attended) {
            output = output.say(way);
        }
        if let Some(note) = state.note.take() {
            output = output.say(format!("The user adds a note for you to follow:\n{note}"));
        }
        let progress = &mut state.record.progress;
        let label = &state.record.calls[progress.settled.len()];
        let outcome = Outcome { tool: label.tool.clone(), summary: label.summary.clone(), status, partial, output };
        let change = progress.change;
        progress.settled.push(Settled { outcome, reason: reason.map(|reason| *reason), stopped, sandboxed, change });
        progress.acting = 0;
    }

    /// Sends an image along with the results, if the model takes that one. Gives whether it does.
    pub fn attach_image(&self, bytes: &[u8]) -> bool {
        self.terms.takes_images && self.services().images.add(&self.id, bytes)
    }

    pub fn halt(&self) -> Option<Halt> {
        self.turns.active.lock().get(&self.id).and_then(|active| active.halt)
    }

    /// Whether work in progress must end. A superseded turn goes on, but asks nothing.
    pub fn must_stop(&self) -> bool {
        self.halt().is_some_and(Halt::stops_work)
    }

    /// Whether a change has failed or a command was denied, so that later ones are skipped.
    pub fn holds_back(&self) -> bool {
        self.state.lock().record.progress.halted
    }

    pub fn hold_back_the_rest(&self) {
        self.state.lock().record.progress.halted = true;
    }

    /// The model's own sentence about the calls from `index` on.
    fn sentence(&self, index: usize) -> String {
        let leads = self.batch.calls.iter().take(index + 1).map(|found| found.lead.as_str());
        let lead = leads.rev().find(|lead| !lead.is_empty()).unwrap_or_default();
        let paragraph = if lead.len() > MAX_SENTENCE_BYTES { lead.rsplit("\n\n").next().unwrap_or(lead) } else { lead };
        let end = paragraph.floor_char_boundary(MAX_SENTENCE_BYTES);
        format!("{}{}", &paragraph[..end], if end < paragraph.len() { "…" } else { "" })
    }

    /// What the history says of a change that the calls from `index` on make.
    pub fn label(&self, index: usize) -> Label {
        Label {
            conversation: Some(self.conversation.id.clone()),
            turn: Some(self.id.clone()),
            said: self.sentence(index),
        }
    }

    /// Notes that the current step has changed files, in the history's change with this id.
    pub fn note_change(&self, change: Option<crate::view::ChangeId>) {
        let progress = &mut self.state.lock().record.progress;
        progress.change = change;
        progress.changed |= change.is_some();
        self.services().database.events.emit(Event::History { project: self.conversation.project.clone() });
    }

    /// Records that the next `count` calls are about to act, so that no restart tries them again.
    pub fn begin_acting(&self, count: usize, durability: Durability) -> Result<()> {
        self.state.lock().record.progress.acting = count;
        self.save(TurnState::Running, durability)
    }

    /// Makes sure that the turn and its results so far are on record, as before something slow or far-reaching.
    pub fn save_results(&self) -> Result<()> {
        let count = self.next();
        let is_current = self.state.lock().stored_results == Some(count);
        if is_current { Ok(()) } else { self.save(TurnState::Running, Durability::Lazy) }
    }

    fn save(&self, turn_state: TurnState, durability: Durability) -> Result<()> {
        let database = &self.services().database;
        let owner = database.owner()?;
        let mut state = self.state.lock();
        let TurnProgress { record, stored_results, .. } = &mut *state;
        let was_waiting = std::mem::replace(&mut record.state, turn_state) == TurnState::Waiting;
        // The results have rows of their own until the turn is done.
        let results = std::mem::take(&mut record.progress.settled);
        let saved = database.write_as(durability, |tables| {
            match stored_results {
                Some(_) => tables.replace_turn(record, 1)?,
                None => tables.insert_turn(record, Some(owner), self.batch.text())?,
            }
            if was_waiting && turn_state != TurnState::Waiting {
                tables.set_draft(&self.id, None)?;
            }
            tables.add_results(&self.id, &results, stored_results.unwrap_or(0))
        });
        if saved.is_ok() {
            *stored_results = Some(results.len());
        }
        record.progress.settled = results;
        drop(state);
        if let Some(active) = self.turns.active.lock().get_mut(&self.id) {
            active.waiting = turn_state == TurnState::Waiting;
        }
        self.turns.changed.notify_all();
        database.events.emit(Event::Turn { project: self.conversation.project.clone(), turn: self.id.clone() });
        saved
    }
}

impl GateCaller for RunningTurn {
    fn load(&self, author: Author) -> Result<Workspace> {
        if let Some(workspace) = self.state.lock().just_read.take() {
            return Ok(workspace);
        }
        let mut conversation = self.services().database.conversation(&self.conversation.id)?;
        if author == Author::User {
            // Plan mode binds the model, and not the user.
            conversation.planning = Some(false);
        }
        self.services().workspaces.under(&conversation, &self.terms)
    }

    fn may_act(&self) -> Planned<()> {
        let record = &self.state.lock().record;
        if record.altered {
            Err(Refusal::error(
                "The chat page altered file text in the last message, so this was not run. Send it again, from the exact text.",
            ))
        } else if !record.whole {
            Err(Refusal::error(
                "This was read from the rendered page, which may have cut it short, so it was not run. Send it again in smaller blocks.",
            ))
        } else {
            Ok(())
        }
    }

    fn withdrawal(&self) -> Option<&'static str> {
        self.halt().filter(|halt| halt.abandons_turn()).map(Halt::why)
    }

    fn take_draft(&self) -> Option<serde_json::Value> {
        self.state.lock().draft.take()
    }

    fn prepare_to_ask(&self) -> Result<()> {
        // One that asks again after a restart has its results on record, and must stay waiting there.
        let asks_again = self.state.lock().record.state == TurnState::Waiting;
        if asks_again { Ok(()) } else { self.save_results() }
    }

    fn set_waiting(&self, waiting: bool) -> Result<()> {
        self.save(if waiting { TurnState::Waiting } else { TurnState::Running }, Durability::Lazy)
    }

    fn hear_note(&self, note: Option<&str>) {
        let mut state = self.state.lock();
        state.has_note |= note.is_some();
        state.note = note.map(String::from);
    }
}

impl Drop for RunningTurn {
    fn drop(&mut self) {
        self.turns.active.lock().remove(&self.id);
        self.turns.changed.notify_all();
    }
}

fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
