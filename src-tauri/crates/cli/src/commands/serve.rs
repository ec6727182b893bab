//! `serve`: the bridge without a desktop.

use anyhow::Result;
use codedrop_bridge::{Bridge, Options};

use crate::render::visible;
use crate::session::Session;

/// Runs until the process is told to end.
pub fn serve(session: &Session, port: Option<u16>) -> Result<()> {
    let engine = &session.engine;
    let (projects, token) =
        (engine.offered_projects()?, std::env::var("CODEDROP_TOKEN").ok().filter(|token| !token.is_empty()));
    let options = Options { port: port.unwrap_or(engine.preferences()?.port), token: token.clone() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let bridge = runtime.block_on(Bridge::start(engine.clone(), options))?;
    crate::approver::attend(engine);
    eprintln!("Listening on http://127.0.0.1:{}", bridge.port());
    for label in &projects {
        let project = engine.project(&label.id)?;
        eprintln!("Offering {} in {} mode.", visible(&project.root), project.mode.as_str());
        if !project.missing {
            session.warn_of_distrust(&project.id)?;
        }
    }
    if projects.is_empty() {
        eprintln!("No project is offered. Run `codedrop projects add DIR`, or pass --cwd DIR.");
    }
    if !engine.is_attended() {
        let pairing = if token.is_none() {
            " A new browser cannot pair: set CODEDROP_TOKEN, and paste it into the popup."
        } else {
            ""
        };
        eprintln!("There is no terminal, so whatever would be asked is denied.{pairing}");
    }
    engine.resume()?;
    runtime.block_on(std::future::pending())
}
