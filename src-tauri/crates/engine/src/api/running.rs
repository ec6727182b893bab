//! What runs beside a project: jobs, previews and the user's MCP servers.

use super::Engine;
use crate::Result;
use crate::services::mcp::KnownServer;
use crate::view::{Error, ErrorCode, Job, McpServer, Preview};

impl Engine {
    /// The running commands and the background jobs, oldest first.
    pub fn jobs(&self, project: &str) -> Vec<Job> {
        self.services().jobs.list(project)
    }

    /// Ends a job's whole process tree.
    pub fn stop_job(&self, id: &str) -> Result<()> {
        self.services().jobs.stop(id)
    }

    /// The project's previews that this process serves, oldest first.
    pub fn previews(&self, project: &str) -> Vec<Preview> {
        self.services().web.previews(project)
    }

    /// Stops all of the project's previews.
    pub fn stop_preview(&self, project: &str) {
        self.services().web.stop_previews(project);
    }

    /// Each server's state, and each mistake in the files as a failed server. Starts none.
    pub fn mcp_servers(&self, project: &str) -> Result<Vec<McpServer>> {
        Ok(self.services().mcp.known(&self.workspace(project)?).into_iter().map(KnownServer::view).collect())
    }

    /// Starts the project's servers in the background, ahead of their first use.
    pub fn start_mcp_servers(&self, project: &str) -> Result<()> {
        self.services().mcp.start(&self.valid_workspace(project)?);
        Ok(())
    }

    /// Ends a server's whole process tree and starts it in the background. An event tells how that goes.
    pub fn restart_mcp_server(&self, project: &str, name: &str) -> Result<()> {
        let workspace = self.valid_workspace(project)?;
        let servers = &self.services().mcp;
        servers.close_where(|owner, server, _| owner == project && server == name);
        let known = servers.known(&workspace).into_iter().find(|known| known.name.typed == name);
        let known = known.ok_or_else(|| Error::unknown("MCP server"))?;
        if let Some(server) = &known.server {
            server.start();
        }
        let code = if known.is_trusted() { ErrorCode::BadSettings } else { ErrorCode::Forbidden };
        known.obstacle().map_or(Ok(()), |obstacle| Err(Error::new(code, obstacle)))
    }
}
