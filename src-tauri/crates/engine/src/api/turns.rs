//! Starting turns, following them, and delivering their messages.

use std::collections::HashSet;

use codedrop_policy::Author;
use codedrop_protocol::{FoundCall, Outcome};

use super::Engine;
use crate::store::StoredTurn;
use crate::turn::intake::Batch;
use crate::turn::{delivery, intake, report};
use crate::view::{Activity, Claim, Error, ErrorCode, Event, Reply, Turn, TurnState, UndoState};
use crate::{CallEnd, Result, random_id};

const MAX_ACTIVITY_ROWS: usize = 500;

impl Engine {
    /// Records a reply and starts its turn. A reply that is known gives its turn, and runs nothing.
    pub fn submit(&self, conversation: &str, reply: Reply) -> Result<Turn> {
        self.start(conversation, Batch::of_reply(reply)?)
    }

    /// Starts a turn of calls that [`bind`](crate::bind) has checked. `said` is the model's own sentence about them.
    pub fn submit_calls(&self, conversation: &str, said: &str, calls: Vec<FoundCall>) -> Result<Turn> {
        self.start(conversation, Batch::of_calls(Author::Model, said, calls)?)
    }

    fn start(&self, conversation: &str, batch: Batch) -> Result<Turn> {
        let admitted = self.turns.admit(conversation, batch)?;
        let turn = self.turn(&admitted.id);
        admitted.spawn();
        turn
    }

    /// Runs a reply on this thread, and gives its turn when that is done. A reply that is known runs nothing.
    pub fn run(&self, conversation: &str, reply: Reply) -> Result<Turn> {
        let admitted = self.turns.admit(conversation, Batch::of_reply(reply)?)?;
        let id = admitted.id.clone();
        admitted.run();
        self.turns.wait_for(&id);
        self.turn(&id)
    }

    /// Runs an MCP client's call on this thread. `announce` is told the turn's id, by which another thread can cancel it.
    pub fn run_bound(&self, conversation: &str, call: FoundCall, announce: impl FnOnce(&str)) -> Result<CallEnd> {
        self.turns.run_at_once(conversation, Batch::of_calls(Author::Model, "", vec![call])?, announce)
    }

    /// Runs a call that is written as text, in the way of [`Self::run_bound`].
    pub fn run_call(&self, conversation: &str, text: String, announce: impl FnOnce(&str)) -> Result<CallEnd> {
        let reply = Reply { reply_id: random_id(8)?, text, ..Reply::default() };
        self.turns.run_at_once(conversation, Batch::of_reply(reply)?, announce)
    }

    /// Runs calls that the user ordered by name, on this thread, and gives their turn. `announce` is told its id first.
    ///
    /// The order answers every question, and plan mode does not bind it. `deny` rules hold, and secrets stay out.
    pub fn order(
        &self,
        conversation: &str,
        said: &str,
        calls: Vec<FoundCall>,
        announce: impl FnOnce(&str),
    ) -> Result<Turn> {
        let mut id = String::new();
        self.turns.run_at_once(conversation, Batch::of_calls(Author::User, said, calls)?, |turn| {
            turn.clone_into(&mut id);
            announce(turn);
        })?;
        self.turn(&id)
    }

    /// Whether a turn that has just this call waits for the user, in any process.
    pub fn is_asking(&self, conversation: &str, call: &FoundCall) -> Result<bool> {
        let fingerprint = intake::label(call).fingerprint;
        let unfinished = self.database().read(|tables| tables.unfinished_turns())?;
        Ok(unfinished.into_iter().map(|turn| turn.record).any(|turn| {
            let is_same =
                turn.conversation == conversation && turn.calls.iter().all(|it| it.fingerprint == fingerprint);
            is_same && turn.state == TurnState::Waiting
        }))
    }

    /// Takes over the unfinished turns of processes that have ended. A door that can ask calls this once, at its start.
    pub fn resume(&self) -> Result<()> {
        self.turns.resume(|project| self.options().only.is_none() || self.offers(project))
    }

    /// Withdraws a turn's question, ends its command and skips the rest. What it did goes with the next message.
    pub fn cancel_turn(&self, id: &str) -> Result<Turn> {
        self.turns.cancel(id);
        delivery::abandon(self.database(), id)?;
        self.turn(id)
    }

    /// Asks the desktop to raise the turn's dialog.
    pub fn show_turn(&self, id: &str) -> Result<Turn> {
        if let Some(head) = self.approvals().into_iter().find(|head| head.turn.as_deref() == Some(id)) {
            self.emit(Event::Show { approval: head.id });
        }
        self.turn(id)
    }

    /// Asks the user, in the app, whether to undo a turn's changes. The page that asked cannot answer.
    pub fn ask_to_undo(&self, id: &str) -> Result<Turn> {
        let turn = self.turn(id)?;
        if turn.undo == UndoState::Asking {
            return self.show_turn(id);
        } else if turn.state != TurnState::Done {
            return Err(Error::new(ErrorCode::Invalid, "The turn is still going. Stop it first."));
        }
        self.turns.ask_to_undo(self.database().conversation(&turn.conversation)?, turn.id)?;
        self.turn(id)
    }

    pub fn turn(&self, id: &str) -> Result<Turn> {
        let asked = self.turns.being_undone();
        Ok(view(self.database().turn(id)?, &asked))
    }

    /// How a turn's calls ended and then its checks, unfitted, for a door that fits them to its own model.
    pub fn outcomes(&self, turn: &str) -> Result<Vec<Outcome>> {
        Ok(report::outcomes(&self.database().turn(turn)?.record))
    }

    /// A conversation's turns, oldest first.
    pub fn turns(&self, conversation: &str) -> Result<Vec<Turn>> {
        self.database().conversation(conversation)?;
        let asked = self.turns.being_undone();
        Ok(self.database().turns(conversation)?.into_iter().map(|turn| view(turn, &asked)).collect())
    }

    /// The project's turns before the cursor `before`, newest first.
    pub fn activity(&self, project: &str, before: Option<i64>, limit: usize) -> Result<Vec<Activity>> {
        let limit = limit.min(MAX_ACTIVITY_ROWS) as u32;
        self.activity_rows(self.database().turns_before(project, before.unwrap_or(i64::MAX), limit)?)
    }

    /// A task's turns before the cursor `before`, newest first.
    pub fn task_activity(&self, task: &str, before: Option<i64>, limit: usize) -> Result<Vec<Activity>> {
        let limit = limit.min(MAX_ACTIVITY_ROWS) as u32;
        self.activity_rows(self.database().turns_of_task(task, before.unwrap_or(i64::MAX), limit)?)
    }

    fn activity_rows(&self, page: Vec<StoredTurn>) -> Result<Vec<Activity>> {
        let asked = self.turns.being_undone();
        let row = |turn: StoredTurn| {
            let conversation = self.database().conversation(&turn.record.conversation)?;
            let task = self.database().read(|tables| tables.task(turn.record.task()))?;
            let request = task.map(|task| task.request).unwrap_or_default();
            Ok(Activity { cursor: turn.cursor, asker: conversation.asker, request, turn: view(turn, &asked) })
        };
        page.into_iter().map(row).collect()
    }

    /// Leases a turn's delivery to `tab`, unless another tab holds it. The holder renews by claiming again.
    pub fn claim(&self, turn: &str, tab: &str) -> Result<Claim> {
        let taken_over = delivery::claim(self.database(), turn, tab)?;
        Ok(Claim { granted: taken_over.is_some(), taken_over: taken_over == Some(true), turn: self.turn(turn)? })
    }

    /// Ends the lease of `tab`, which has not sent the message.
    pub fn release(&self, turn: &str, tab: &str) -> Result<Turn> {
        delivery::release(self.database(), turn, tab)?;
        self.turn(turn)
    }

    /// Takes a tab's word that it has sent the turn's message.
    pub fn delivered(&self, turn: &str) -> Result<Turn> {
        delivery::confirm(self.database(), turn)?;
        self.turn(turn)
    }
}

fn view(turn: StoredTurn, asked: &HashSet<String>) -> Turn {
    let is_asking = asked.contains(&turn.record.id);
    report::view(turn, is_asking)
}
