//! The user's MCP servers: which of them count in a project, and their tools.

mod names;
mod prompts;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use codedrop_mcp::{Fault, LoginState, Logins, Phase, Server, Status, Tool, strict_schema};
use codedrop_project::ServerEntry;
use codedrop_protocol::prompt::Guidance;
use codedrop_protocol::{Class, Declaration, one_line};
use names::ServerName;
use parking_lot::Mutex;

use crate::store::Events;
use crate::view::{Event, McpLogin, McpServer, Mode, ServerState, Verdict};
use codedrop_project::Workspace;

/// How long a list of tools waits for servers that are starting. They go on starting, and join a later list.
const LISTING_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DESCRIPTION_BYTES: usize = 4096;
/// For one server's instructions, and for those of all servers together.
const MAX_INSTRUCTION_BYTES: usize = 2048;
const MAX_ALL_INSTRUCTION_BYTES: usize = 6144;

pub(crate) struct McpServers {
    /// By project and name.
    servers: Mutex<HashMap<(String, String), Arc<Server>>>,
    /// By project: the servers that a door has added to those in the files.
    added: Mutex<HashMap<String, Vec<ServerEntry>>>,
    events: Events,
    logins: Logins,
}

/// Whether the MCP tool with these `names` would be denied, so that it is neither listed nor started.
pub(crate) fn is_denied(workspace: &Workspace, names: &[String]) -> bool {
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    workspace.policy.judge(&names).opaque_call().verdict == Verdict::Deny
}

/// A server of a project as it stands at this moment.
pub(crate) struct KnownServer {
    pub name: ServerName,
    entry: ServerEntry,
    /// `None` if it is not trusted, or its entry has a mistake.
    pub server: Option<Arc<Server>>,
}

impl KnownServer {
    /// Why it has no server, if it has none.
    pub fn obstacle(&self) -> Option<String> {
        let ServerEntry { name, file, trusted, definition, .. } = &self.entry;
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

    /// A fault with what the server said, for the user.
    pub fn explain(&self, fault: &Fault) -> String {
        format!("{}\n{}", self.sentence(fault), fault.detail).trim_end().to_owned()
    }

    pub fn view(self) -> McpServer {
        let Status { phase, tools, last_fault, login, .. } =
            self.server.as_ref().map(|server| server.status()).unwrap_or_default();
        let state = match phase {
            _ if !self.entry.trusted => ServerState::Untrusted,
            _ if self.server.is_none() => ServerState::Failed,
            Phase::Idle | Phase::Closed => ServerState::Idle,
            Phase::Starting => ServerState::Starting,
            Phase::Running => ServerState::Running,
            Phase::Failed => ServerState::Failed,
        };
        let fault = last_fault.map(|fault| self.explain(&fault));
        let login = match login {
            LoginState::Wanted => Some(McpLogin::Wanted),
            LoginState::SignedIn => Some(McpLogin::SignedIn),
            _ => None,
        };
        let ServerEntry { name, file, target, definition, .. } = self.entry;
        let tools = tools.iter().map(|tool| tool.name.clone()).collect();
        McpServer { name, file, target, state, tools, last_error: definition.err().or(fault), login }
    }
}

impl McpServers {
    pub fn new(events: Events, logins: Logins) -> Self {
        Self { servers: Mutex::default(), added: Mutex::default(), events, logins }
    }

    /// Counts `entry` among the project's servers for as long as this process runs, unless a file has its name.
    pub fn add(&self, project: &str, entry: ServerEntry) {
        let mut added = self.added.lock();
        let entries = added.entry(project.into()).or_default();
        entries.retain(|earlier| earlier.name != entry.name);
        entries.push(entry);
    }

    /// Ends the servers that `chosen` holds for, by project and name, side by side. Waits until they are gone.
    pub fn close_where(&self, chosen: impl Fn(&str, &str, &Server) -> bool) {
        let ended: Vec<_> =
            self.servers.lock().extract_if(|(project, name), server| chosen(project, name, server)).collect();
        std::thread::scope(|scope| {
            for (_, server) in &ended {
                scope.spawn(|| server.close());
            }
        });
    }

    /// Reads the files afresh, and ends each server that they no longer define in the same way. Starts none.
    pub fn known(&self, workspace: &Workspace) -> Vec<KnownServer> {
        let project = &workspace.project;
        let mut entries = workspace.server_entries();
        for added in self.added.lock().get(&project.id).into_iter().flatten() {
            let is_same = |entry: &ServerEntry| entry.name.eq_ignore_ascii_case(&added.name);
            entries.retain(|entry| entry.trusted || !is_same(entry));
            if !entries.iter().any(is_same) {
                entries.push(added.clone());
            }
        }
        let counts = |entry: &ServerEntry| entry.definition.as_ref().ok().filter(|_| entry.trusted).cloned();
        self.close_where(|owner, name, server| {
            let is_current =
                |entry: &ServerEntry| entry.name == name && counts(entry).as_ref() == Some(server.definition());
            owner == project.id && !entries.iter().any(is_current)
        });
        let names: Vec<_> = entries.iter().map(|entry| entry.name.clone()).collect();
        let mut servers = self.servers.lock();
        let known = |entry: ServerEntry| {
            let server = counts(&entry).map(|definition| {
                let events = self.events.clone();
                let event = Event::Services { project: project.id.clone() };
                let announce = move || events.emit(event.clone());
                let new =
                    || Arc::new(Server::with_logins(definition, project.root.clone(), Some(&self.logins), announce));
                servers.entry((project.id.clone(), entry.name.clone())).or_insert_with(new).clone()
            });
            KnownServer { name: ServerName::new(&entry.name, names.iter().map(String::as_str)), entry, server }
        };
        entries.into_iter().map(known).collect()
    }

    /// Starts the project's servers in the background, and gives them.
    pub fn start(&self, workspace: &Workspace) -> Vec<KnownServer> {
        let known = self.known(workspace);
        for server in known.iter().filter_map(|known| known.server.as_ref()) {
            server.start();
        }
        known
    }

    /// The tools of the servers that count in this project, by their `mcp__` names, less those that would be denied.
    pub fn tools(&self, workspace: &Workspace) -> Vec<Declaration> {
        if workspace.policy.mode == Mode::Plan {
            return Vec::new();
        }
        let mut declarations = Vec::new();
        for known in self.start(workspace) {
            let tools =
                known.server.as_ref().map(|server| server.status_after(LISTING_TIMEOUT).tools).unwrap_or_default();
            for tool in tools.iter() {
                let names = known.names_of(tool, &tools);
                if !is_denied(workspace, &names) {
                    let about = &tool.description[..tool.description.floor_char_boundary(MAX_DESCRIPTION_BYTES)];
                    let declaration = Declaration::new(&names[0], Class::Action, about.trim()).alias(&names[1]);
                    declarations.push(Declaration { schema: Some(strict_schema(&tool.schema)), ..declaration });
                }
            }
        }
        declarations
    }

    /// The instructions of the servers that have a tool among `offered`. They share a bounded room equally.
    pub fn guidance(&self, workspace: &Workspace, offered: &[Declaration]) -> Vec<Guidance> {
        let mut instructing = Vec::new();
        for known in if offered.is_empty() { Vec::new() } else { self.known(workspace) } {
            let text = known.server.as_ref().map(|server| server.status().instructions).unwrap_or_default();
            if !text.trim().is_empty() && offered.iter().any(|tool| known.name.tool_in(&tool.name).is_some()) {
                instructing.push((one_line(&known.name.typed, 60), text));
            }
        }
        let share = MAX_INSTRUCTION_BYTES.min(MAX_ALL_INSTRUCTION_BYTES / instructing.len().max(1));
        let guidance = |(name, text): (String, Arc<str>)| {
            let text = text.trim();
            let part = if text.len() > share { "the start of " } else { "" };
            let file = format!("{part}what the MCP server `{name}` says about its own tools");
            Guidance { file, text: text[..text.floor_char_boundary(share)].into() }
        };
        instructing.into_iter().map(guidance).collect()
    }
}
