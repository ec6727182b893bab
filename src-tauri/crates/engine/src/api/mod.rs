//! The methods of [`Engine`], a file for each subject. They check what a door gives them, and hand it on.

pub(crate) mod approvals;
mod briefing;
mod clients;
mod conversations;
pub mod doctor;
pub(crate) mod guest;
mod history;
mod language;
pub mod logs;
mod mcp_servers;
mod messages;
pub mod model;
mod paste;
mod permissions;
mod projects;
mod prompt_files;
mod running;
mod sample;
pub(crate) mod served;
mod steering;
mod task_commit;
mod tasks;
pub(crate) mod terms;
mod traces;
mod turns;
mod uncommitted;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use codedrop_project::{UserFolders, Workspace};
use tokio::sync::broadcast;

use crate::services::Services;
use crate::store::Database;
use crate::turn::Turns;
use crate::view::{Error, ErrorCode, Event, Notice, Preferences};
use crate::{Options, Result};

/// A handle on the engine, with all that the user may do. Clones share it.
#[derive(Clone)]
pub struct Engine {
    turns: Arc<Turns>,
}

/// CodeDrop's folder in one of the system's, unless `home` or `CODEDROP_HOME` replaces it.
fn user_folder(home: Option<&Path>, system: Option<PathBuf>) -> Result<PathBuf> {
    let named = || std::env::var_os("CODEDROP_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let folder = home.map(Path::to_owned).or_else(named).or_else(|| Some(system?.join("codedrop")));
    folder
        .and_then(|folder| std::path::absolute(folder).ok())
        .ok_or_else(|| Error::new(ErrorCode::Io, "There is no home folder for CodeDrop's data. Set CODEDROP_HOME."))
}

impl Engine {
    /// Opens the user's data, and rolls back whatever a crash left half done.
    pub fn open(options: Options) -> Result<Self> {
        let home = options.home.as_deref();
        let folders = UserFolders {
            data: user_folder(home, dirs::data_local_dir())?,
            config: user_folder(home, dirs::config_dir())?,
        };
        if options.graphical {
            codedrop_process::prefer_login_path();
        }
        let services = Services::open(options, folders)?;
        // With a full disk this waits for the next start, and no rule counts for more meanwhile.
        if let Err(error) = services.workspaces.take_stock() {
            tracing::warn!("the projects and rules of an earlier release were not noted: {error}");
        }
        Ok(Self { turns: Arc::new(Turns::new(services)) })
    }

    fn services(&self) -> &Services {
        &self.turns.services
    }

    fn database(&self) -> &Database {
        &self.services().database
    }

    fn options(&self) -> &Options {
        &self.services().workspaces.options
    }

    fn emit(&self, event: Event) {
        self.database().events.emit(event);
    }

    /// The project as it is, even with mistakes in its settings.
    fn workspace(&self, project: &str) -> Result<Workspace> {
        self.services().workspaces.of_project(project)
    }

    /// The project, for whatever its rules must hold for.
    fn valid_workspace(&self, project: &str) -> Result<Workspace> {
        Ok(self.workspace(project)?.require_valid_settings()?)
    }

    /// The project under a conversation's terms and rules, for whatever they must hold for.
    fn conversation_workspace(&self, conversation: &str) -> Result<Workspace> {
        Ok(self.services().workspaces.of_conversation(conversation)?.require_valid_settings()?)
    }

    /// The events of this process. A receiver that lags should look at everything again.
    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.database().events.subscribe()
    }

    pub fn data_dir(&self) -> &Path {
        self.database().folder()
    }

    /// Whether somebody answers approvals in this process.
    pub fn is_attended(&self) -> bool {
        self.options().attended
    }

    /// What the user should know about their data.
    pub fn notices(&self) -> Vec<Notice> {
        let set_aside = self.database().store.set_aside();
        Vec::from_iter(set_aside.map(|path| Notice::DatabaseRebuilt { path: path.display().to_string() }))
    }

    /// Ends all commands and jobs, and records what they did. Waiting turns stay, to be asked again at the next start.
    pub fn shutdown(&self) {
        self.turns.close();
        self.services().code.servers.close();
        self.services().web.close();
        self.services().mcp.close_where(|_, _, _| true);
    }

    pub fn preferences(&self) -> Result<Preferences> {
        self.database().preferences()
    }

    pub fn set_preferences(&self, preferences: &Preferences) -> Result<()> {
        if preferences.port == 0 || preferences.quotas.backup_days == 0 || preferences.quotas.backup_bytes == 0 {
            return Err(Error::new(
                ErrorCode::Invalid,
                "The port, and the size and age of the backups, must be above zero.",
            ));
        }
        self.database().set_preferences(preferences)?;
        self.emit(Event::Projects);
        self.language().map(drop)
    }
}

impl Preferences {
    /// The port to serve on. `CODEDROP_PORT` takes the place of the setting.
    pub fn port_in_force(&self) -> Result<u16> {
        let Ok(text) = std::env::var("CODEDROP_PORT") else { return Ok(self.port) };
        text.parse().map_err(|_| {
            let remedy = "Set it to a number up to 65535, or unset it.";
            Error::new(ErrorCode::Invalid, format!("CODEDROP_PORT is `{text}`, which is not a port. {remedy}"))
        })
    }
}
