//! `mcp`: the tools as an MCP server on standard input and output, and the logins of the user's own servers.

use std::io::IsTerminal;
use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::Result;
use codedrop_bridge::mcp::{Rules, serve_stdio_within};
use codedrop_words::t;
use serde_json::json;

use crate::arguments::LoginAction;
use crate::render::visible;
use crate::session::Session;

/// Runs until the client closes the input. `patience` is in seconds.
pub fn serve(session: &Session, patience: Option<NonZeroU32>) -> Result<()> {
    let project = session.project()?.id;
    session.warn_of_configuration(&project)?;
    let rules = if session.flags.change_permissions() { Rules::Own } else { Rules::Shared };
    let patience = patience.map(|seconds| Duration::from_secs(seconds.get().into()));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(serve_stdio_within(session.engine.clone(), project, rules, patience));
    // A read of standard input cannot be cancelled, and would hold up the exit.
    runtime.shutdown_background();
    Ok(served?)
}

pub fn change_login(session: &Session, action: LoginAction) -> Result<()> {
    let project = session.project()?.id;
    match action {
        LoginAction::Login { name } => {
            session.engine.sign_in_to_mcp_server(&project, &name, show_page)?;
            session.report(&json!({ "signed_in": true }), || t!("mcp.signed_in", name = visible(&name)))
        }
        LoginAction::Logout { name } => {
            session.engine.sign_out_of_mcp_server(&project, &name)?;
            session.report(&json!({ "signed_in": false }), || t!("mcp.signed_out", name = visible(&name)))
        }
    }
}

fn show_page(url: String) {
    eprintln!("{}\n{url}", t!("mcp.open_page"));
    // The address is on the screen, so a computer with no browser loses nothing.
    if std::io::stdin().is_terminal() {
        let _ = open::that_detached(url);
    }
}
