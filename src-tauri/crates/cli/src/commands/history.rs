//! `undo`, `redo` and `history`.

use anyhow::{Result, bail};
use codedrop_engine::view::{ChangeSummary, ErrorCode, Rewind, RewindChoice};
use serde_json::json;

use crate::arguments::Steps;
use crate::render::{self, Page};
use crate::session::Session;

pub fn list(session: &Session, count: usize) -> Result<()> {
    let changes = session.engine.changes(&session.project()?.id, None, count)?;
    if changes.is_empty() {
        eprintln!("CodeDrop has changed nothing in this project.");
    }
    session.report(&json!({ "changes": changes }), || changes.iter().map(render::change).collect::<Vec<_>>().join("\n"))
}

pub fn undo(session: &Session, steps: &Steps) -> Result<()> {
    rewind(session, steps, &Rewind::UndoLast { count: steps.count.get(), conversation: None }, "Undid")
}

pub fn redo(session: &Session, steps: &Steps) -> Result<()> {
    rewind(session, steps, &Rewind::RedoLast { count: steps.count.get() }, "Redid")
}

fn rewind(session: &Session, steps: &Steps, rewind: &Rewind, verb: &str) -> Result<()> {
    let (engine, project) = (&session.engine, session.project()?.id);
    if steps.dry_run {
        let (preview, mut page) = (engine.preview_rewind(&project, rewind)?, Page::plain());
        page.rewind(&preview);
        return session.report(&preview, || page.text);
    }
    let keep = steps
        .keep
        .iter()
        .map(|path| path.replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned())
        .collect();
    let changes = match engine.rewind(&project, rewind, &RewindChoice { force: steps.force, keep, fingerprint: None }) {
        Err(error) if error.code == ErrorCode::NothingToUndo => {
            return session.report(&json!({ "changes": [] }), || error.message);
        }
        Err(error) if error.code == ErrorCode::Conflict => {
            let mut page = Page::for_questions();
            page.conflicts(&engine.preview_rewind(&project, rewind)?);
            eprint!("{}", page.text);
            bail!("{error} Pass --force for that, or --keep PATH to leave a file alone.");
        }
        changes => changes?,
    };
    session.report(&json!({ "changes": changes }), || rewound(verb, &changes, steps.count.get()))
}

/// Says what an undo or redo of `wanted` changes did.
pub fn rewound(verb: &str, changes: &[ChangeSummary], wanted: usize) -> String {
    let (plural, all) = (
        if changes.len() == 1 { "" } else { "s" },
        if changes.len() < wanted { ", which is all there were" } else { "" },
    );
    changes.iter().fold(format!("{verb} {} change{plural}{all}:", changes.len()), |text, change| {
        text + "\n" + &render::change(change)
    })
}
