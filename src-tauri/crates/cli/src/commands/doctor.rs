//! `doctor`: checks the set-up.

use anyhow::Result;
use codedrop_engine::doctor::{Examiner, examine};
use codedrop_engine::view::{Error, Finding};

use crate::arguments::Format;
use crate::render;
use crate::session::Session;

/// Gives whether nothing has failed.
pub fn check(session: &Session) -> Result<bool> {
    // The current folder need not be fit for a project, but one that was named must be.
    let project = if session.flags.cwd.is_some() { Some(session.project()?) } else { session.project().ok() };
    let examiner = Examiner::Terminal { project: project.map(|project| project.id) };
    print(examine(Ok(&session.engine), &examiner), session.flags.output_format)
}

/// Data that cannot be opened is one finding among the others.
pub fn check_without_data(error: anyhow::Error, format: Format) -> Result<bool> {
    print(examine(Err(&error.downcast::<Error>()?), &Examiner::Terminal { project: None }), format)
}

fn print(findings: Vec<Finding>, format: Format) -> Result<bool> {
    let checkup = codedrop_words::checkup(findings);
    render::print(&if format != Format::Text {
        serde_json::to_string(&checkup)?
    } else {
        render::visible(&checkup.text)
    });
    Ok(checkup.ok)
}
