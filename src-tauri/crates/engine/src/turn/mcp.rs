//! The user's MCP servers.

use super::runner::{Ended, Runner};
use crate::workspace::Workspace;

impl Runner {
    pub fn take_mcp(
        &mut self,
        _: &Workspace,
        _index: usize,
        _names: &[&str],
        errand: codedrop_tools::mcp::Request,
    ) -> Result<Ended, Ended> {
        match errand {}
    }
}
