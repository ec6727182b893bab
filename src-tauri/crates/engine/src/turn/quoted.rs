//! Puts the files that a first message quotes on record, so that Activity shows all that a model was given.
//!
//! They are stored as a finished turn that answers no reply, with one call for each file.

use codedrop_files::Excerpt;
use codedrop_history::{now, random_id};
use codedrop_protocol::{Outcome, Output};

use crate::Result;
use crate::store::{Conversation, Database, Progress, Settled, TurnRecord};
use crate::view::{CallLabel, Delivery, Event, Mode, QuotedFile, Source, Status, TurnState};

const CALL_NAME: &str = "quoted";

/// Gathers what was read by file, in the order of the message.
pub(crate) fn files(read: &[(String, Excerpt)]) -> Vec<QuotedFile> {
    let file = |parts: &[(String, Excerpt)]| QuotedFile {
        path: parts[0].0.clone(),
        lines: parts.iter().filter(|(_, it)| it.count > 0).map(|(_, it)| (it.first, it.first + it.count - 1)).collect(),
        whole: parts[0].1.total == Some(parts.iter().map(|(_, it)| it.count).sum()),
    };
    read.chunk_by(|a, b| a.0 == b.0).map(file).collect()
}

pub(crate) fn record(
    database: &Database,
    conversation: &Conversation,
    mode: Mode,
    read: &[(String, Excerpt)],
) -> Result<()> {
    if read.is_empty() {
        return Ok(());
    }
    let mut calls = Vec::new();
    let mut settled = Vec::new();
    for (parts, QuotedFile { path, lines, .. }) in read.chunk_by(|a, b| a.0 == b.0).zip(files(read)) {
        let lines: Vec<_> = lines.iter().map(|(first, last)| format!("{first}-{last}")).collect();
        let summary = codedrop_protocol::one_line(&format!("{path} {}", lines.join(", ")), 600);
        let shown = parts.iter().filter_map(|(_, excerpt)| codedrop_tools::show_excerpt(&path, excerpt.clone()).ok());
        let output = shown.fold(Output::default(), Output::then);
        calls.push(CallLabel {
            tool: CALL_NAME.into(),
            summary: summary.clone(),
            block: 0,
            fingerprint: String::new(),
        });
        let outcome = Outcome { tool: CALL_NAME.into(), summary, status: Status::Ok, partial: false, output };
        settled.push(Settled { outcome, reason: None, stopped: false, sandboxed: None, change: None });
    }
    let record = TurnRecord {
        id: format!("t{}", random_id(8)?),
        project: conversation.project.clone(),
        conversation: conversation.id.clone(),
        task: conversation.task.clone(),
        aside: true,
        reply_id: String::new(),
        answers: None,
        source: Source::default(),
        whole: true,
        altered: false,
        state: TurnState::Done,
        mode,
        created_at: now(),
        said: String::new(),
        calls,
        progress: Progress { settled, ..Progress::default() },
        report: Default::default(),
        message: None,
        delivery: Delivery::None,
        lease: None,
        pruned: false,
    };
    database.write(|tables| match tables.known_turn(&record)? {
        Some(_) => Ok(()),
        None => tables.insert_turn(&record, None, ""),
    })?;
    database.events.emit(Event::Turn { project: record.project, turn: record.id });
    Ok(())
}
