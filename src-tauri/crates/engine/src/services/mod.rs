//! What turns and doors share. Each service owns its state, and none knows of a turn's course.

pub(crate) mod approvals;
pub(crate) mod clients;
pub(crate) mod code;
pub(crate) mod folders;
pub(crate) mod images;
pub(crate) mod jobs;
pub(crate) mod mcp;
pub(crate) mod saved_jobs;
pub(crate) mod terms;
pub(crate) mod watch;
pub(crate) mod web;
pub(crate) mod workspaces;

use std::sync::Arc;

use codedrop_host::Keychain;
use codedrop_mcp::Logins;
use codedrop_project::{Expanded, UserFolders, Workspace};

use crate::Result;
use crate::store::Database;

pub(crate) struct Services {
    pub database: Arc<Database>,
    pub workspaces: Arc<workspaces::Workspaces>,
    pub approvals: Arc<approvals::Approvals>,
    pub keychain: Keychain,
    pub clients: clients::Clients,
    pub images: images::Images,
    pub jobs: jobs::Jobs,
    pub code: code::CodeIndexes,
    pub web: web::Web,
    pub mcp: mcp::McpServers,
}

impl Services {
    /// A request with all that it names: files, skills, a command of the user's, or an MCP server's prompt.
    pub fn expand(&self, workspace: &Workspace, typed: &str) -> Result<Expanded> {
        let mut expanded = workspace.expand(typed)?;
        if let Some(prompt) = self.mcp.prompt_in(workspace, &expanded.request.text)? {
            expanded.request.attached = prompt.then(expanded.request.attached);
        }
        Ok(expanded)
    }

    pub fn open(options: terms::Options, folders: UserFolders) -> Result<Self> {
        let database = Arc::new(Database::open(&folders.data)?);
        let events = &database.events;
        let keychain = Keychain::new(folders.data.join("secrets"));
        let workspaces = Arc::new(workspaces::Workspaces::new(database.clone(), options, folders));
        Ok(Self {
            approvals: Arc::new(approvals::Approvals::new(events.clone())),
            clients: clients::Clients::new(database.clone(), keychain.clone()),
            images: images::Images::default(),
            jobs: jobs::Jobs::new(events.clone(), database.folder()),
            code: code::CodeIndexes::new(events.clone()),
            web: web::Web::new(workspaces.clone(), events.clone()),
            mcp: mcp::McpServers::new(events.clone(), Logins::new(keychain.clone(), database.folder().join("logins"))),
            keychain,
            workspaces,
            database,
        })
    }
}
