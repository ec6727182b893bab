//! Takes a reply or structured calls in: checks the limits, records the turn, and makes sure that it runs at most once.

use std::sync::Arc;

use codedrop_files::hash_of;
use codedrop_history::{now, random_id};
use codedrop_policy::Author;
use codedrop_project::Workspace;
use codedrop_protocol::{FoundCall, ParsedReply, parse};

use super::report::CallEnd;
use super::{Halt, RunningTurn, Turns, delivery};
use crate::Result;
use crate::services::terms::Terms;
use crate::store::{Conversation, TurnRecord};
use crate::view::{CallLabel, Delivery, Error, ErrorCode, Reply, Source, TurnState};

pub const MAX_REPLY_BYTES: usize = 8 << 20;
const MAX_CALLS: usize = 200;
const MAX_ID_BYTES: usize = 512;
const MAX_SAID_BYTES: usize = 8 * 1024;
/// After a longer pause, calls that come with no request are a new task.
const MAX_PAUSE_MILLIS: i64 = 15 * 60 * 1000;

/// The calls of one turn, however they came.
pub(crate) struct Batch {
    /// Its `text` is empty for structured calls.
    reply: Reply,
    pub(super) calls: Vec<FoundCall>,
    prose: String,
    pub(super) author: Author,
    /// The calls were written as text, so the model needs the chat's forms and gets one message.
    pub(super) is_text: bool,
}

impl Batch {
    /// Parses a reply. This is the only place where text becomes calls.
    pub fn of_reply(reply: Reply) -> Result<Self> {
        let longest_id = reply.reply_id.len().max(reply.answers.as_ref().map_or(0, String::len));
        if reply.text.len() > MAX_REPLY_BYTES {
            let message = "The reply has more than 8 MB. Nothing was run; ask for it in smaller parts.";
            return Err(Error::new(ErrorCode::TooLarge, message));
        } else if reply.reply_id.is_empty() || longest_id > MAX_ID_BYTES {
            let message = format!("`reply_id` must have 1 to {MAX_ID_BYTES} bytes, and `answers` no more.");
            return Err(Error::new(ErrorCode::Invalid, message));
        }
        let ParsedReply { calls, prose } = parse(&reply.text, codedrop_tools::declarations());
        let author = if reply.source == Source::Page { Author::Page } else { Author::Model };
        Ok(Self { reply, calls: within_limit(calls), prose, author, is_text: true })
    }

    /// `said` is the author's own sentence about the calls.
    pub fn of_calls(author: Author, said: &str, mut calls: Vec<FoundCall>) -> Result<Self> {
        if let Some(first) = calls.first_mut().filter(|first| first.lead.is_empty()) {
            first.lead = said.trim().into();
        }
        let reply = Reply { reply_id: random_id(12)?, ..Reply::default() };
        Ok(Self { reply, calls: within_limit(calls), prose: said.trim().into(), author, is_text: false })
    }

    pub(super) fn text(&self) -> &str {
        &self.reply.text
    }
}

fn within_limit(mut calls: Vec<FoundCall>) -> Vec<FoundCall> {
    if calls.len() <= MAX_CALLS {
        return calls;
    }
    let fault = format!(
        "The reply has {} calls, and the limit is {MAX_CALLS}. Nothing was run. Send them in several replies.",
        calls.len()
    );
    vec![FoundCall { call: Err(fault), ..calls.swap_remove(0) }]
}

pub(crate) fn label(found: &FoundCall) -> CallLabel {
    let summary = found.call.as_ref().map(|call| call.summary()).unwrap_or_default();
    let fingerprint = hash_of(format!("{} {:?}", found.tool, found.call).as_bytes())[..16].to_owned();
    CallLabel { tool: found.tool.clone(), summary, block: found.block, fingerprint }
}

/// A turn before it runs.
pub(super) struct NewTurn {
    pub conversation: Conversation,
    pub terms: Terms,
    pub record: TurnRecord,
    pub batch: Batch,
}

/// A turn that is on record, and has yet to run if it is new.
pub(crate) struct Admitted {
    pub id: String,
    turn: Option<RunningTurn>,
}

impl Admitted {
    pub fn spawn(self) {
        if let Some(turn) = self.turn {
            std::thread::spawn(move || turn.run());
        }
    }

    /// Runs it on this thread.
    pub fn run(self) {
        // It is stored, so its record tells how it ended.
        drop(self.turn.map(RunningTurn::run));
    }
}

impl Turns {
    /// Records a turn. A reply that is known gives its turn, which does not run again.
    pub fn admit(self: &Arc<Self>, conversation: &str, batch: Batch) -> Result<Admitted> {
        let database = &self.services.database;
        let (new, _) = self.prepare(conversation, batch)?;
        let NewTurn { record, terms, batch, .. } = &new;
        let has_calls = !batch.calls.is_empty();
        let owner = has_calls.then(|| database.owner()).transpose()?;
        let mut admitted = self.admitted.lock();
        let known = database.write(|tables| {
            let known = tables.known_turn(record)?;
            if known.is_none() {
                tables.insert_turn(record, owner, batch.text())?;
            }
            Ok(known)
        })?;
        if let Some(id) = known {
            return Ok(Admitted { id, turn: None });
        }
        if !has_calls && new.conversation.held.is_some() {
            database.update_conversation(conversation, |stored| stored.held.as_mut().map(|held| held.lapsed = true))?;
        }
        *admitted += 1;
        let order = (!terms.turns.parallel).then_some(*admitted);
        if order.is_some() {
            self.halt(Halt::Superseded, |_, active| active.conversation == conversation && active.order.is_some());
            if let Err(error) = delivery::move_on(database, &new.conversation, record.answers.as_deref()) {
                tracing::warn!("turn {}: {error}", record.id);
            }
        }
        database.announce_turn(record);
        Ok(Admitted { id: record.id.clone(), turn: has_calls.then(|| RunningTurn::stored(self.clone(), new, order)) })
    }

    /// Runs calls on this thread, beside whatever else their conversation does. `announce` is told the turn's id.
    ///
    /// They are never a reply that is known, so the turn is stored only once it asks, acts or ends.
    pub fn run_at_once(
        self: &Arc<Self>,
        conversation: &str,
        batch: Batch,
        announce: impl FnOnce(&str),
    ) -> Result<CallEnd> {
        let (new, workspace) = self.prepare(conversation, batch)?;
        let turn = RunningTurn::unstored(self.clone(), new, workspace);
        announce(&turn.id);
        turn.run()
    }

    /// Also gives the project as it was read for the turn's mode.
    fn prepare(&self, conversation: &str, batch: Batch) -> Result<(NewTurn, Option<Workspace>)> {
        let database = &self.services.database;
        let Batch { reply, calls, prose, .. } = &batch;
        if let Some(limits) = reply.limits {
            database.update_conversation(conversation, |conversation| conversation.limits = limits)?;
        }
        let workspaces = &self.services.workspaces;
        let mut standing = database.standing(conversation)?;
        let terms = workspaces.terms(&standing.conversation);
        if terms.turns.parallel {
            // An MCP client never tells of a request, and may stay connected for days.
            let active_at = database.read(|tables| tables.task_active_at(standing.conversation.task()))?;
            if active_at.is_some_and(|at| now() - at > MAX_PAUSE_MILLIS) {
                database.begin_task(&standing.conversation, "")?;
                standing = database.standing(conversation)?;
            }
        }
        let conversation = standing.conversation.clone();
        let workspace =
            standing.grants.as_ref().and_then(|grants| workspaces.granting(grants, &conversation, &terms).ok());
        let altered = reply.altered.unwrap_or(false);
        let record = TurnRecord {
            id: format!("t{}", random_id(8)?),
            project: conversation.project.clone(),
            conversation: conversation.id.clone(),
            task: conversation.task.clone(),
            aside: batch.author == Author::User || conversation.parent.is_some(),
            reply_id: reply.reply_id.clone(),
            answers: reply.answers.clone(),
            source: reply.source,
            whole: reply.whole.unwrap_or(true) && !altered,
            altered,
            state: if calls.is_empty() { TurnState::Done } else { TurnState::Running },
            mode: workspace.as_ref().map(|workspace| workspace.policy.mode).unwrap_or_default(),
            created_at: now(),
            said: prose[prose.ceil_char_boundary(prose.len().saturating_sub(MAX_SAID_BYTES))..].to_owned(),
            calls: calls.iter().map(label).collect(),
            progress: Default::default(),
            report: Default::default(),
            message: None,
            delivery: Delivery::None,
            lease: None,
            pruned: false,
        };
        Ok((NewTurn { conversation, terms, record, batch }, workspace))
    }

    /// Takes over the unfinished turns of processes that have ended, in the projects that `is_ours` holds for.
    /// One that was waiting asks again. One that was running never runs again.
    pub fn resume(self: &Arc<Self>, is_ours: impl Fn(&str) -> bool) -> Result<()> {
        let database = &self.services.database;
        for unfinished in database.read(|tables| tables.unfinished_turns())? {
            if !is_ours(&unfinished.record.project) || !database.adopt(&unfinished)? {
                continue;
            }
            let record = unfinished.record;
            let conversation = database.conversation(&record.conversation)?;
            let terms = self.services.workspaces.terms(&conversation);
            let reply_id = record.reply_id.clone();
            let batch =
                Batch::of_reply(Reply { reply_id, text: unfinished.reply, source: record.source, ..Reply::default() })?;
            let asks_again =
                record.state == TurnState::Waiting && terms.turns.resumed && batch.calls.len() == record.calls.len();
            let mut admitted = self.admitted.lock();
            *admitted += 1;
            let order = (!terms.turns.parallel).then_some(*admitted);
            let turn = RunningTurn::stored(self.clone(), NewTurn { conversation, terms, record, batch }, order);
            turn.state.lock().draft = unfinished.draft;
            if asks_again {
                std::thread::spawn(move || turn.run());
            } else {
                turn.end_interrupted();
            }
        }
        Ok(())
    }
}
