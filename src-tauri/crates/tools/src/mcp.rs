//! The user's MCP servers.

use crate::Tool;

pub enum Request {}

pub(crate) fn tools() -> Vec<Tool> {
    Vec::new()
}
