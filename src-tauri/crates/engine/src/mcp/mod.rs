//! The user's MCP servers: which of them count in a project, and their tools. `served` is our own server's side.

mod config;
mod names;
mod served;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use codedrop_mcp::{Fault, Phase, Server, Status, Tool, strict_schema};
use codedrop_protocol::{Class, Declaration, one_line};
use config::Entry;
use names::ServerName;
pub use served::ServedTool;

use crate::view::{Error, ErrorCode, Event, McpServer, Mode, ServerState, Verdict};
use crate::workspace::Workspace;
use crate::{Engine, Result, locked};

/// How long a list of tools waits for servers that are starting. They go on starting, and join a later list.
const LISTING_PATIENCE: Duration = Duration::from_secs(5);
const MOST_DESCRIPTION_BYTES: usize = 4096;

/// The servers by project and name.
#[derive(Default)]
pub(crate) struct Services(Mutex<HashMap<(String, String), Arc<Server>>>);

impl Services {
    pub fn close(&self) {
        self.close_where(|_, _, _| true);
    }

    /// Ends the chosen servers side by side, and waits until they are gone.
    pub fn close_where(&self, chosen: impl Fn(&str, &str, &Server) -> bool) {
        let ended: Vec<_> =
            locked(&self.0).extract_if(|(project, name), server| chosen(project, name, server)).collect();
        std::thread::scope(|scope| ended.iter().for_each(|(_, server)| drop(scope.spawn(|| server.close()))));
    }
}

/// A server of a project as it stands at this moment.
pub(crate) struct Known {
    pub name: ServerName,
    entry: Entry,
    /// `None` if it is not trusted, or its entry has a mistake.
    pub server: Option<Arc<Server>>,
}

impl Known {
    /// Why it has no server, if it has none.
    pub fn obstacle(&self) -> Option<String> {
        let Entry { name, file, trusted, definition, .. } = &self.entry;
        if !trusted {
            return Some(format!(
                "The MCP server `{}` in {file} is ignored until the project is trusted: in the app, with `codedrop projects trust`, or with --trust-project.",
                one_line(name, 60)
            ));
        }
        definition.as_ref().err().map(|mistake| format!("{mistake}."))
    }

    pub fn is_trusted(&self) -> bool {
        self.entry.trusted
    }

    /// It stands for a file that cannot be read.
    pub fn is_file(&self) -> bool {
        self.entry.is_file
    }

    /// The part of `tool`'s listed name that follows the server's.
    pub fn listed_tool(&self, tool: &Tool, tools: &[Tool]) -> String {
        self.name.listed_tool(&tool.name, tools.iter().map(|tool| tool.name.as_str()))
    }

    /// All that calls and rules know `tool` by.
    pub fn names_of(&self, tool: &Tool, tools: &[Tool]) -> Vec<String> {
        self.name.names(&self.listed_tool(tool, tools), &tool.name)
    }

    /// A fault as one sentence about this server.
    pub fn sentence(&self, fault: &Fault) -> String {
        format!("The MCP server `{}` {}", one_line(&self.name.typed, 60), fault.cause)
    }

    fn view(self) -> McpServer {
        let Status { phase, tools, last_fault } =
            self.server.as_ref().map(|server| server.status()).unwrap_or_default();
        let state = match phase {
            _ if !self.entry.trusted => ServerState::Untrusted,
            _ if self.server.is_none() => ServerState::Failed,
            Phase::Idle | Phase::Closed => ServerState::Idle,
            Phase::Starting => ServerState::Starting,
            Phase::Running => ServerState::Running,
            Phase::Failed => ServerState::Failed,
        };
        let fault =
            last_fault.map(|fault| format!("{}\n{}", self.sentence(&fault), fault.detail).trim_end().to_owned());
        let Entry { name, file, target, definition, .. } = self.entry;
        let tools = tools.iter().map(|tool| tool.name.clone()).collect();
        McpServer { name, file, target, state, tools, last_error: definition.err().or(fault) }
    }
}

impl Engine {
    /// Reads the files afresh, and ends each server that they no longer define in the same way. Starts none.
    pub(crate) fn known_servers(&self, workspace: &Workspace) -> Vec<Known> {
        let (project, entries) = (&workspace.project, config::entries(workspace));
        let counts = |entry: &Entry| entry.definition.as_ref().ok().filter(|_| entry.trusted).cloned();
        self.0.mcp.close_where(|owner, name, server| {
            let is_current = |entry: &Entry| entry.name == name && counts(entry).as_ref() == Some(server.definition());
            owner == project.id && !entries.iter().any(is_current)
        });
        let (names, mut servers): (Vec<_>, _) =
            (entries.iter().map(|entry| entry.name.clone()).collect(), locked(&self.0.mcp.0));
        let known = |entry: Entry| {
            let server = counts(&entry).map(|definition| {
                let (engine, id) = (Arc::downgrade(&self.0), project.id.clone());
                let announce = move || {
                    engine
                        .upgrade()
                        .into_iter()
                        .for_each(|shared| Self(shared).emit(Event::Services { project: id.clone() }))
                };
                let new = || Arc::new(Server::new(definition, project.root.clone(), announce));
                servers.entry((project.id.clone(), entry.name.clone())).or_insert_with(new).clone()
            });
            Known { name: ServerName::new(&entry.name, names.iter().map(String::as_str)), entry, server }
        };
        entries.into_iter().map(known).collect()
    }

    fn started_servers(&self, workspace: &Workspace) -> Vec<Known> {
        let known = self.known_servers(workspace);
        known.iter().filter_map(|known| known.server.as_ref()).for_each(|server| server.start());
        known
    }

    /// The tools of the servers that count in this project, by their `mcp__` names, less those that would be denied.
    pub(crate) fn mcp_tools(&self, workspace: &Workspace) -> Vec<Declaration> {
        if workspace.policy.mode == Mode::Plan {
            return Vec::new();
        }
        let mut declarations = Vec::new();
        for known in self.started_servers(workspace) {
            let tools =
                known.server.as_ref().map(|server| server.status_after(LISTING_PATIENCE).tools).unwrap_or_default();
            for tool in tools.iter() {
                let names = known.names_of(tool, &tools);
                let names: Vec<_> = names.iter().map(String::as_str).collect();
                if workspace.policy.judge(&names).opaque_call().verdict != Verdict::Deny {
                    let about = &tool.description[..tool.description.floor_char_boundary(MOST_DESCRIPTION_BYTES)];
                    let declaration = Declaration::new(names[0], Class::Action, about.trim()).alias(names[1]);
                    declarations.push(Declaration { schema: Some(strict_schema(&tool.schema)), ..declaration });
                }
            }
        }
        declarations
    }

    /// Each server's state, and each mistake in the files as a failed server. Starts none.
    pub fn mcp_servers(&self, project: &str) -> Result<Vec<McpServer>> {
        Ok(self.known_servers(&self.workspace(project)?).into_iter().map(Known::view).collect())
    }

    /// Starts the project's servers in the background, ahead of their first use.
    pub fn start_mcp_servers(&self, project: &str) -> Result<()> {
        self.started_servers(&self.workspace(project)?.sound()?);
        Ok(())
    }

    /// Ends a server's whole process tree and starts it in the background. [`Event::Services`] tells how that goes.
    pub fn restart_mcp_server(&self, project: &str, name: &str) -> Result<()> {
        let workspace = self.workspace(project)?.sound()?;
        self.0.mcp.close_where(|owner, server, _| owner == project && server == name);
        let known = self.known_servers(&workspace).into_iter().find(|known| known.name.typed == name);
        let known = known.ok_or_else(|| Error::unknown("MCP server"))?;
        known.server.iter().for_each(|server| server.start());
        let code = if known.is_trusted() { ErrorCode::BadSettings } else { ErrorCode::Forbidden };
        known.obstacle().map_or(Ok(()), |obstacle| Err(Error::new(code, obstacle)))
    }
}
