//! `prompt` and `apply`: any chat, by copy and paste.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use codedrop_engine::view::{Door, Limits, Mode, NewConversation, Opening, Reply, Source, Status};
use codedrop_engine::{Engine, Lifetime, MAX_REPLY_BYTES, decode, random_id};
use codedrop_protocol::Audience;
use codedrop_words::t;
use serde_json::json;

use crate::arguments::FirstMessage;
use crate::session::Session;

/// How long after a `prompt` an `apply` is taken to belong to its chat.
const MAX_JOINED_AGE: Duration = Duration::from_secs(24 * 60 * 60);

/// Begins a conversation for `request`. `--max-bytes` holds for its results too.
pub fn begin(engine: &Engine, project: &str, request: &str, options: &FirstMessage) -> Result<Opening> {
    let new = NewConversation {
        project: project.into(),
        request: request.into(),
        limits: Some(Limits { message_bytes: options.max_bytes, site_chars: None }),
        code: Some(!options.no_code),
        ..Default::default()
    };
    let opening = engine.start_conversation(Door::Terminal, new)?;
    let needed = opening.message.len();
    ensure!(options.max_bytes.is_none_or(|max| needed <= max), t!("prompt.too_long", needed));
    Ok(opening)
}

/// Begins a conversation that `apply` joins, and prints its first message.
#[expect(clippy::disallowed_methods, reason = "the note is in the data folder")]
pub fn prompt(session: &Session, options: &FirstMessage) -> Result<()> {
    let project = session.project()?.id;
    session.warn_of_configuration(&project)?;
    let file = last_prompt_file(&session.engine, &project);
    let opening = begin(&session.engine, &project, &options.text.join(" "), options)?;
    let noted = file.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&file, &opening.id));
    noted.with_context(|| t!("export.unwritable", file = file.display()))?;
    session
        .report(&json!({ "message": opening.message, "quoted": opening.quoted, "indexing": opening.indexing }), || {
            opening.message.clone()
        })
}

/// Runs a reply in the conversation of the last `prompt`, or in a `new` one. Gives whether every call was `ok`.
pub fn apply(session: &Session, file: Option<&Path>, new: bool) -> Result<bool> {
    let engine = &session.engine;
    let project = session.project()?.id;
    let text = match file.filter(|file| *file != Path::new("-")) {
        Some(file) => read(std::fs::File::open(file)).with_context(|| t!("apply.unreadable", file = file.display())),
        None => read(Ok(std::io::stdin())),
    }?;
    session.warn_of_configuration(&project)?;
    crate::asking::attend(session);
    let joined = last_prompt(engine, &project).filter(|_| !new);
    let lifetime = if joined.is_some() { Lifetime::OneOfSeveralReplies } else { Lifetime::OneReply };
    let conversation = match joined {
        Some(conversation) => conversation,
        None => engine.open_conversation(Door::Terminal, &NewConversation { project, ..Default::default() })?,
    };
    // The flag asks for plan mode now, whatever plan an earlier run approved.
    if session.flags.permission_mode == Some(Mode::Plan) {
        engine.reopen_conversation(&conversation)?;
    }
    let mut terms = engine.terms(&conversation)?;
    terms.audience = Audience::Chat;
    terms.lifetime = lifetime;
    terms.way_to_ask = Some("To be asked in a terminal instead, the user runs `codedrop apply --ask`.");
    let _terms = engine.set_terms(&conversation, terms)?;
    let reply = Reply { reply_id: random_id(8)?, text, source: Source::Paste, ..Reply::default() };
    let turn = engine.run(&conversation, reply)?;
    if turn.calls.is_empty() {
        eprintln!("{}", t!("apply.no_calls"));
    }
    let report = json!({
        "results": turn.results,
        "message": turn.message,
        "checks": turn.checks,
        "finished": turn.finished,
        "summary": turn.summary,
    });
    session.report(&report, || turn.message.clone().unwrap_or_default())?;
    Ok(turn.results.iter().all(|result| result.status == Status::Ok))
}

/// Holds the id of the conversation that the project's last `prompt` began.
fn last_prompt_file(engine: &Engine, project: &str) -> PathBuf {
    engine.data_dir().join("last-prompt").join(project)
}

/// The conversation that the project's last `prompt` began, if that was lately.
fn last_prompt(engine: &Engine, project: &str) -> Option<String> {
    let id = std::fs::read_to_string(last_prompt_file(engine, project)).ok()?;
    let began = UNIX_EPOCH + Duration::from_millis(engine.conversation(&id).ok()?.created_at.try_into().ok()?);
    (SystemTime::now() < began + MAX_JOINED_AGE).then_some(id)
}

/// A reply as an editor or PowerShell saved it, in any encoding.
fn read(source: std::io::Result<impl Read>) -> Result<String> {
    let mut bytes = Vec::new();
    source?.take(MAX_REPLY_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_REPLY_BYTES, t!("apply.too_large"));
    let text = decode(&bytes, None);
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}
