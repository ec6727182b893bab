//! The user's MCP servers: their state, their logins and their prompts.

use std::sync::Arc;

use codedrop_mcp::{Definition, Fault, Server};
use codedrop_project::ServerEntry;
use serde_json::Value;

use super::Engine;
use crate::Result;
use crate::services::mcp::KnownServer;
use crate::view::{Error, ErrorCode, McpPrompt, McpServer};

impl Engine {
    /// Each server's state, and each mistake in the files as a failed server. Starts none.
    pub fn mcp_servers(&self, project: &str) -> Result<Vec<McpServer>> {
        Ok(self.services().mcp.known(&self.workspace(project)?).into_iter().map(KnownServer::view).collect())
    }

    /// Adds a server that the user has set up in `source`, such as their editor, for as long as this process runs.
    ///
    /// `entry` has the form of one in `mcp.json`, but no `${VAR}` is expanded. A server of that name in a file comes first.
    pub fn add_mcp_server(&self, project: &str, source: &str, name: &str, entry: &Value) {
        let definition = Definition::read(entry, |variable| Some(format!("${{{variable}}}")));
        let entry = ServerEntry {
            name: name.into(),
            file: source.into(),
            target: Definition::shown(entry),
            trusted: true,
            definition: definition.map_err(|mistake| format!("{source}: in `{name}`, {}", mistake.cause)),
            is_file: false,
        };
        self.services().mcp.add(project, entry);
    }

    /// Starts the project's servers in the background, ahead of their first use.
    pub fn start_mcp_servers(&self, project: &str) -> Result<()> {
        self.services().mcp.start(&self.valid_workspace(project)?);
        Ok(())
    }

    /// Ends a server's whole process tree and starts it in the background. An event tells how that goes.
    pub fn restart_mcp_server(&self, project: &str, name: &str) -> Result<()> {
        self.valid_workspace(project)?;
        self.services().mcp.close_where(|owner, server, _| owner == project && server == name);
        self.usable_server(project, name)?.1.start();
        Ok(())
    }

    /// Signs the user in to a server, and keeps the tokens in the keychain. `open` is given the page for their browser,
    /// and this returns once that has come back, or after five minutes.
    pub fn sign_in_to_mcp_server(
        &self,
        project: &str,
        name: &str,
        open: impl FnOnce(String) + Send + 'static,
    ) -> Result<()> {
        self.change_login(project, name, |server| server.sign_in(open))
    }

    /// Takes a server's tokens out of the keychain.
    pub fn sign_out_of_mcp_server(&self, project: &str, name: &str) -> Result<()> {
        self.change_login(project, name, Server::sign_out)
    }

    /// The server's next start has the new login.
    fn change_login(
        &self,
        project: &str,
        name: &str,
        change: impl FnOnce(&Server) -> std::result::Result<(), Fault>,
    ) -> Result<()> {
        let (known, server) = self.usable_server(project, name)?;
        change(&server).map_err(|fault| Error::new(ErrorCode::Unauthorized, known.explain(&fault)))?;
        self.services().mcp.close_where(|owner, server, _| owner == project && server == name);
        Ok(())
    }

    fn usable_server(&self, project: &str, name: &str) -> Result<(KnownServer, Arc<Server>)> {
        let all = self.services().mcp.known(&self.valid_workspace(project)?);
        let known = all.into_iter().find(|known| known.name.typed == name);
        let known = known.ok_or_else(|| Error::unknown("MCP server"))?;
        let code = if known.is_trusted() { ErrorCode::BadSettings } else { ErrorCode::Forbidden };
        let server = known.server.clone().ok_or_else(|| Error::new(code, known.obstacle().unwrap_or_default()))?;
        Ok((known, server))
    }

    /// The prompts of the servers that have started. A request may begin with any of them.
    pub fn mcp_prompts(&self, project: &str) -> Result<Vec<McpPrompt>> {
        Ok(self.services().mcp.prompts(&self.valid_workspace(project)?))
    }

    /// Whether a slash command is for one of the project's servers, which need not have started.
    pub fn is_mcp_command(&self, project: &str, command: &str) -> Result<bool> {
        Ok(self.services().mcp.server_of_command(&self.valid_workspace(project)?, command).is_some())
    }
}
