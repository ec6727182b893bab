//! What turns and doors share. Each service owns its state, and none knows of a turn's course.

pub(crate) mod approvals;
pub(crate) mod clients;
pub(crate) mod code;
pub(crate) mod folders;
pub(crate) mod jobs;
pub(crate) mod mcp;
pub(crate) mod saved_jobs;
pub(crate) mod terms;
pub(crate) mod watch;
pub(crate) mod web;
pub(crate) mod workspaces;

use std::sync::Arc;

use codedrop_host::Keychain;
use codedrop_project::UserFolders;

use crate::Result;
use crate::store::Database;

pub(crate) struct Services {
    pub database: Arc<Database>,
    pub workspaces: Arc<workspaces::Workspaces>,
    pub approvals: Arc<approvals::Approvals>,
    pub keychain: Keychain,
    pub clients: clients::Clients,
    pub jobs: jobs::Jobs,
    pub code: code::CodeIndexes,
    pub web: web::Web,
    pub mcp: mcp::McpServers,
}

impl Services {
    pub fn open(options: terms::Options, folders: UserFolders) -> Result<Self> {
        let database = Arc::new(Database::open(&folders.data)?);
        let events = &database.events;
        let keychain = Keychain::new(folders.data.join("secrets"));
        let workspaces = Arc::new(workspaces::Workspaces::new(database.clone(), options, folders));
        Ok(Self {
            approvals: Arc::new(approvals::Approvals::new(events.clone())),
            clients: clients::Clients::new(database.clone(), keychain.clone()),
            jobs: jobs::Jobs::new(events.clone(), database.folder()),
            code: code::CodeIndexes::new(events.clone()),
            web: web::Web::new(workspaces.clone(), events.clone()),
            mcp: mcp::McpServers::new(events.clone()),
            keychain,
            workspaces,
            database,
        })
    }
}
