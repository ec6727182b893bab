//! The user's MCP servers.

#[derive(Default)]
pub(crate) struct Services {}

impl Services {
    pub fn close(&self) {}
}

impl crate::Engine {
    /// The tools of the servers that count in this project, by their `mcp__` names.
    pub(crate) fn mcp_tools(&self, _: &crate::workspace::Workspace) -> Vec<codedrop_protocol::Declaration> {
        Vec::new()
    }
}
