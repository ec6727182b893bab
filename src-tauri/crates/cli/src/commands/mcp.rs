//! `mcp`: the tools as an MCP server.

pub fn serve(_: &crate::session::Session) -> anyhow::Result<()> {
    Ok(())
}
