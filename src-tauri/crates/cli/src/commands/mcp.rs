//! `mcp`: the tools as an MCP server on standard input and output.

use anyhow::Result;
use codedrop_bridge::mcp::{Rules, serve_stdio};

use crate::session::Session;

/// Runs until the client closes the input.
pub fn serve(session: &Session) -> Result<()> {
    let project = session.project()?.id;
    let flags = &session.flags;
    session.warn_of_configuration(&project)?;
    let flagged = flags.permission_mode.is_some() || flags.dangerously_skip_permissions || flags.trust_project;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(serve_stdio(
        session.engine.clone(),
        project,
        if flagged { Rules::Own } else { Rules::Shared },
    ));
    // A read of standard input cannot be cancelled, and would hold up the exit.
    runtime.shutdown_background();
    Ok(served?)
}
