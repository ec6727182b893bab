//! `undo`, `redo` and `history`.

use anyhow::{Result, bail};
use codedrop_engine::view::{ErrorCode, Rewind, RewindChoice};
use codedrop_words::{change_line, reworded, rewound, t};
use serde_json::json;

use crate::arguments::Steps;
use crate::render::Page;
use crate::session::Session;

pub fn list(session: &Session, count: usize) -> Result<()> {
    let changes = session.engine.changes(&session.project()?.id, None, count)?;
    if changes.is_empty() {
        eprintln!("{}", t!("history.empty"));
    }
    session.report(&json!({ "changes": changes }), || changes.iter().map(change_line).collect::<Vec<_>>().join("\n"))
}

pub fn undo(session: &Session, steps: &Steps) -> Result<()> {
    rewind(session, steps, &Rewind::UndoLast { count: steps.count.get(), conversation: None })
}

pub fn redo(session: &Session, steps: &Steps) -> Result<()> {
    rewind(session, steps, &Rewind::RedoLast { count: steps.count.get() })
}

fn rewind(session: &Session, steps: &Steps, rewind: &Rewind) -> Result<()> {
    let engine = &session.engine;
    let project = session.project()?.id;
    if steps.dry_run {
        let preview = engine.preview_rewind(&project, rewind)?;
        let mut page = Page::plain();
        page.rewind(&preview);
        return session.report(&preview, || page.text);
    }
    let keep = steps.kept_paths();
    let changes = match engine.rewind(&project, rewind, &RewindChoice { force: steps.force, keep, fingerprint: None }) {
        Err(error) if error.code == ErrorCode::NothingToUndo => {
            return session.report(&json!({ "changes": [] }), || rewound(rewind, &[], 0));
        }
        Err(error) if error.code == ErrorCode::Conflict => {
            let mut page = Page::for_questions();
            page.conflicts(&engine.preview_rewind(&project, rewind)?);
            eprint!("{}", page.text);
            bail!(t!("rewind.pass_force", error = reworded(error, t!("rewind.conflict"))));
        }
        changes => changes?,
    };
    session.report(&json!({ "changes": changes }), || rewound(rewind, &changes, steps.count.get()))
}
