//! `serve`: the bridge without a desktop.

use anyhow::Result;
use codedrop_bridge::{Bridge, Options};
use codedrop_words::{mode_name, t};

use crate::render::visible;
use crate::session::Session;

/// Runs until the process is told to end.
pub fn serve(session: &Session, port: Option<u16>) -> Result<()> {
    let engine = &session.engine;
    let projects = engine.offered_projects()?;
    let token = std::env::var("CODEDROP_TOKEN").ok().filter(|token| !token.is_empty());
    let port = match port {
        Some(port) => port,
        None => engine.preferences()?.port_in_force()?,
    };
    let options = Options { port, token: token.clone() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let bridge = runtime.block_on(Bridge::start(engine.guest(), options))?;
    crate::asking::attend(session);
    eprintln!("{}", t!("serve.listening", port = bridge.port()));
    for label in &projects {
        let project = engine.project(&label.id)?;
        eprintln!("{}", t!("serve.offering", root = visible(&project.root), mode = mode_name(project.mode)));
        if !project.missing {
            session.warn_of_configuration(&project.id)?;
        }
    }
    if projects.is_empty() {
        eprintln!("{}", t!("serve.no_project"));
    }
    if !engine.is_attended() {
        let pairing = if token.is_none() { t!("serve.no_pairing") } else { String::new() };
        eprintln!("{}", t!("serve.unattended", pairing));
    }
    engine.resume()?;
    runtime.block_on(std::future::pending())
}
