//! `prompt` and `apply`: any chat, by copy and paste.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use codedrop_engine::view::{Door, NewConversation, Reply, Source, Status};
use codedrop_engine::{MOST_REPLY_BYTES, decode};
use codedrop_words::t;
use serde_json::json;

use crate::session::Session;

pub fn prompt(session: &Session, request: &str) -> Result<()> {
    let message = session.engine.prompt(&session.project()?.id, request)?;
    session.report(&json!({ "message": message }), || message.clone())
}

/// Gives whether every call was `ok`.
pub fn apply(session: &Session, file: Option<&Path>) -> Result<bool> {
    let (engine, project) = (&session.engine, session.project()?.id);
    let text = match file.filter(|file| *file != Path::new("-")) {
        Some(file) => read(std::fs::File::open(file)).with_context(|| t!("apply.unreadable", file = file.display())),
        None => read(Ok(std::io::stdin())),
    }?;
    session.warn_of_distrust(&project)?;
    crate::approver::attend(engine);
    let conversation = engine.open_conversation(Door::Terminal, &NewConversation { project, ..Default::default() })?;
    let turn = engine
        .run(&conversation, Reply { reply_id: "apply".into(), text, source: Source::Paste, ..Reply::default() })?;
    if turn.calls.is_empty() {
        eprintln!("{}", t!("apply.no_calls"));
    }
    session.report(&json!({ "results": turn.results, "message": turn.message }), || {
        turn.message.clone().unwrap_or_default()
    })?;
    Ok(turn.results.iter().all(|result| result.status == Status::Ok))
}

/// A reply as an editor or PowerShell saved it, in any encoding.
fn read(source: std::io::Result<impl Read>) -> Result<String> {
    let mut bytes = Vec::new();
    source?.take(MOST_REPLY_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MOST_REPLY_BYTES, t!("apply.too_large"));
    let text = decode(&bytes, None);
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}
