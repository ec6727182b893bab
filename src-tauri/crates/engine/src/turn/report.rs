//! Ends a turn: puts its results, its checks and the conversation's news into one message, and stores it all at once.

use codedrop_history::now;
use codedrop_policy::Author;
use codedrop_protocol::{Outcome, report};

use super::running::TurnProgress;
use super::{Halt, RunningTurn, news};
use crate::Result;
use crate::store::{News, Settled, StoredTurn, TurnRecord};
use crate::view::{CallResult, Delivery, Mode, Status, Turn, TurnCheck, TurnState, UndoState};

/// The size of a message that goes as an attachment.
const FULL_MESSAGE_BYTES: usize = 400 * 1024;
const MAX_FAILURES_KEPT: usize = 200;

/// How the last call of a turn ended, and the mode that it left.
#[derive(Debug, Clone)]
pub struct CallEnd {
    pub result: Option<CallResult>,
    pub mode: Mode,
}

impl From<Turn> for CallEnd {
    fn from(mut turn: Turn) -> Self {
        Self { result: turn.results.pop(), mode: turn.mode }
    }
}

/// The calls' outcomes, then the checks'.
pub(crate) fn outcomes(record: &TurnRecord) -> Vec<Outcome> {
    let calls = record.progress.settled.iter().map(|settled| &settled.outcome);
    calls.chain(&record.report.checks).cloned().collect()
}

/// The turn's message in at most `limit` bytes.
pub(super) fn message(record: &TurnRecord, limit: usize) -> String {
    match record.report.news.as_str() {
        "" => report(&record.id, &outcomes(record), limit),
        news => format!("{}\n\n{news}", report(&record.id, &outcomes(record), limit.saturating_sub(news.len() + 2))),
    }
}

/// Marks the turn as done. Fails only if it was never stored, and so has not acted.
pub(super) fn finish(turn: &RunningTurn) -> Result<CallEnd> {
    let database = &turn.services().database;
    let conversation = turn.conversation.id.as_str();
    // What the user ordered is answered to the user: it carries no news, and no tab sends it.
    let is_for_model = turn.batch.author != Author::User;
    let rules = turn.terms.turns;
    let is_leased = rules.leased && is_for_model;
    let limit = rules.message_bytes(turn.conversation.limits);
    let expansions = news::Expansions::of(turn.services(), conversation);
    let mut state = turn.state.lock();
    state.record.state = TurnState::Done;
    let summary = summary_if_finished(&state);
    let TurnProgress { record, seen, stored_results, .. } = &mut *state;
    let counts_failures =
        record.progress.changed && !turn.conversation.failures.is_empty() || failed_calls(record).next().is_some();
    let conclude = |record: &mut TurnRecord| {
        record.message = (!rules.parallel).then(|| message(record, limit));
        let is_abandoned = turn.halt().is_some_and(Halt::abandons_turn);
        record.delivery = if is_leased && !is_abandoned { Delivery::Pending } else { Delivery::None };
        record.report.summary = summary.clone().filter(|_| record.report.news.is_empty());
    };
    let saved = database.write(|tables| {
        let mut waiting = if is_for_model { tables.news(conversation, 0)? } else { Vec::new() };
        let ends_task = summary.is_some() && waiting.iter().all(|(_, news)| news.request().is_some());
        if ends_task || turn.halt().is_some_and(Halt::abandons_turn) {
            news::keep_requests_back(&mut waiting);
        }
        let told = news::render(&waiting, &expansions, |id| tables.turn_record(id).ok().flatten(), limit);
        record.report.news_range = told.range;
        match record.progress.settled.last_mut() {
            // Structured calls are answered one by one, and have no message that could carry it.
            Some(last) if told.range.is_some() && (rules.parallel || !turn.batch.is_text) => {
                last.outcome.output = last.outcome.output.clone().say(told.text);
            }
            _ => record.report.news = told.text,
        }
        if counts_failures {
            let counted =
                tables.update_conversation(conversation, |stored| count_failures(&mut stored.failures, record));
            record.report.repeats = counted?.unwrap_or(0);
        }
        // The halt is looked at inside the write, so that a newer reply either sees this delivery or is seen here.
        conclude(record);
        if !is_leased {
            tables.remove_news(conversation, told.range)?;
        } else if record.delivery == Delivery::None {
            tables.add_news(conversation, &News::Results(record.id.clone()))?;
        }
        if is_for_model {
            seen.store(tables, conversation, record.message.as_deref())?;
        }
        match stored_results {
            Some(_) => tables.replace_turn(record, 1),
            None => tables.insert_turn(record, None, ""),
        }
    });
    if let Err(error) = saved {
        tracing::error!("turn {}: {error}", turn.id);
        if stored_results.is_none() {
            return Err(error);
        }
        conclude(record);
        database.keep_unsaved(record.clone());
    }
    let end = CallEnd { result: record.progress.settled.pop().map(Into::into), mode: record.mode };
    database.announce_turn(record);
    drop(state);
    if let Err(error) = database.prune() {
        tracing::warn!("{error}");
    }
    Ok(end)
}

/// The summary of a turn that asked to end its task, if the model need hear nothing of it.
fn summary_if_finished(state: &TurnProgress) -> Option<String> {
    let (index, summary) = state.finish.as_ref()?;
    let TurnRecord { progress, report, .. } = &state.record;
    let is_clean = |outcome: &Outcome| outcome.status == Status::Ok && !outcome.partial;
    let all_clean = progress.settled.iter().map(|settled| &settled.outcome).chain(&report.checks).all(is_clean);
    (all_clean && index + 1 == progress.settled.len() && !state.has_note).then(|| summary.clone())
}

fn failed_calls(record: &TurnRecord) -> impl Iterator<Item = &str> {
    let calls = record.calls.iter().zip(&record.progress.settled);
    let failed = calls.filter(|(_, settled)| matches!(settled.outcome.status, Status::Error | Status::Denied));
    failed.map(|(label, _)| label.fingerprint.as_str())
}

/// Gives how often the most stubborn of the turn's failed calls has failed. After a change, any may go better.
fn count_failures(failures: &mut std::collections::BTreeMap<String, u32>, record: &TurnRecord) -> u32 {
    if record.progress.changed || failures.len() > MAX_FAILURES_KEPT {
        failures.clear();
    }
    let mut most = 0;
    for fingerprint in failed_calls(record).collect::<std::collections::BTreeSet<_>>() {
        let count = failures.entry(fingerprint.into()).or_default();
        *count += 1;
        most = most.max(*count);
    }
    most
}

impl From<Settled> for CallResult {
    fn from(Settled { outcome, reason, sandboxed, .. }: Settled) -> Self {
        let Outcome { tool, status, partial, output, .. } = outcome;
        Self { tool, status, output: output.render(), partial, reason, sandboxed }
    }
}

/// A turn as the doors show it. `is_asking` says whether its undo is being asked about or carried out.
pub(crate) fn view(StoredTurn { record, revision, undone, .. }: StoredTurn, is_asking: bool) -> Turn {
    let undo = match undone {
        None => UndoState::None,
        Some(true) => UndoState::Undone,
        Some(false) if record.state == TurnState::Done && is_asking => UndoState::Asking,
        Some(false) => UndoState::Available,
    };
    let full_message = record.is_undelivered().then(|| message(&record, FULL_MESSAGE_BYTES));
    let has_lapsed =
        record.delivery == Delivery::Claimed && record.lease.as_ref().is_none_or(|lease| lease.until <= now());
    let stopped = record.progress.settled.iter().enumerate().filter(|(_, settled)| settled.stopped);
    let check = |(Outcome { tool, summary, status, output, .. }, sandboxed)| TurnCheck {
        name: tool,
        subject: summary,
        status,
        output: output.render(),
        sandboxed,
    };
    Turn {
        task: record.task().into(),
        id: record.id,
        conversation: record.conversation,
        reply_id: record.reply_id,
        answers: record.answers,
        source: record.source,
        state: record.state,
        revision,
        mode: record.mode,
        created_at: record.created_at,
        said: record.said,
        calls: record.calls,
        acting: record.progress.acting,
        stopped: stopped.map(|(index, _)| index).collect(),
        results: record.progress.settled.into_iter().map(Into::into).collect(),
        checks: record.report.placed_checks().map(check).collect(),
        repeats: record.report.repeats,
        finished: record.report.summary.is_some(),
        summary: record.report.summary,
        full_message: full_message.filter(|full| record.message.as_ref().is_some_and(|sent| full.len() > sent.len())),
        message: record.message,
        delivery: if has_lapsed { Delivery::Pending } else { record.delivery },
        undo,
        pruned: record.pruned,
    }
}
