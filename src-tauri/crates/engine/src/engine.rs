//! The engine's shared state, its start and its end.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use codedrop_history::{Durability, Store, from_json, to_json};
use rusqlite::OptionalExtension;
use tokio::sync::broadcast;

use crate::Result;
use crate::approvals::Board;
use crate::clients::Tokens;
use crate::jobs::Jobs;
use crate::turn::Turns;
use crate::view::{Error, ErrorCode, Event, Mode, Notice, Preferences};

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Somebody answers approvals. Otherwise whatever would be asked is denied.
    pub attended: bool,
    /// The process was not started from a shell, so its own `PATH` counts for less.
    pub graphical: bool,
    /// Replaces the data and configuration folders. The default is `CODEDROP_HOME`, then the system's.
    pub home: Option<PathBuf>,
    /// Overrides every project's mode.
    pub mode: Option<Mode>,
    /// Counts every project as trusted.
    pub trust: bool,
    /// Browsers are offered this folder alone, instead of the projects that the user added.
    pub only: Option<PathBuf>,
}

impl Preferences {
    /// `CODEDROP_PORT` takes the place of the setting.
    pub fn port_in_force(&self) -> Result<u16> {
        let Ok(text) = std::env::var("CODEDROP_PORT") else { return Ok(self.port) };
        text.parse().map_err(|_| {
            let remedy = "Set it to a number up to 65535, or unset it.";
            Error::new(ErrorCode::Invalid, format!("CODEDROP_PORT is `{text}`, which is not a port. {remedy}"))
        })
    }
}

/// A handle on the engine. Clones share it.
#[derive(Clone)]
pub struct Engine(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub options: Options,
    pub store: Store,
    pub config_dir: PathBuf,
    pub board: Board,
    pub turns: Turns,
    pub jobs: Jobs,
    pub tokens: Tokens,
    pub code: crate::code::Services,
    pub web: crate::web::Services,
    pub mcp: crate::mcp::Services,
    pub model: crate::model::Services,
    events: broadcast::Sender<Event>,
}

/// CodeDrop's folder in one of the system's, unless `home` or `CODEDROP_HOME` replaces it.
pub(crate) fn user_folder(home: Option<&Path>, system: Option<PathBuf>) -> Result<PathBuf> {
    let named = || std::env::var_os("CODEDROP_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let folder = home.map(Path::to_owned).or_else(named).or_else(|| Some(system?.join("codedrop")));
    folder
        .and_then(|folder| std::path::absolute(folder).ok())
        .ok_or_else(|| Error::new(ErrorCode::Io, "There is no home folder for CodeDrop's data. Set CODEDROP_HOME."))
}

impl Engine {
    /// Opens the user's data, and rolls back whatever a crash left half done.
    pub fn open(options: Options) -> Result<Self> {
        let folder = |system| user_folder(options.home.as_deref(), system);
        let (store, config_dir) = (Store::open(&folder(dirs::data_local_dir())?)?, folder(dirs::config_dir())?);
        store.recover()?;
        if options.graphical {
            codedrop_process::prefer_login_path();
        }
        let (board, turns, jobs, tokens, code, web, mcp, model) = Default::default();
        Ok(Self(Arc::new(Shared {
            options,
            store,
            config_dir,
            board,
            turns,
            jobs,
            tokens,
            code,
            web,
            mcp,
            model,
            events: broadcast::channel(1024).0,
        })))
    }

    /// The events of this process. A receiver that lags should look at everything again.
    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.0.events.subscribe()
    }

    pub(crate) fn emit(&self, event: Event) {
        // Nobody need be listening.
        let _ = self.0.events.send(event);
    }

    pub(crate) fn store(&self) -> &Store {
        &self.0.store
    }

    pub fn data_dir(&self) -> &Path {
        self.store().folder()
    }

    pub fn is_attended(&self) -> bool {
        self.0.options.attended
    }

    pub fn notices(&self) -> Vec<Notice> {
        Vec::from_iter(
            self.store().set_aside().map(|path| Notice::DatabaseRebuilt { path: path.display().to_string() }),
        )
    }

    /// Ends all commands and jobs, and records what they did. Waiting turns stay, to be asked again at the next start.
    pub fn shutdown(&self) {
        self.close_turns();
        self.0.code.close();
        self.0.web.close();
        self.0.mcp.close();
    }

    pub fn preferences(&self) -> Result<Preferences> {
        let query = "SELECT value_json FROM settings WHERE name = 'preferences'";
        Ok(self
            .store()
            .read(|db| db.prepare_cached(query)?.query_row([], |row| from_json(row, 0)).optional())?
            .unwrap_or_default())
    }

    pub fn set_preferences(&self, preferences: &Preferences) -> Result<()> {
        if preferences.port == 0 || preferences.quotas.backup_days == 0 || preferences.quotas.backup_bytes == 0 {
            return Err(Error::new(
                ErrorCode::Invalid,
                "The port, and the size and age of the backups, must be above zero.",
            ));
        }
        let query = "INSERT OR REPLACE INTO settings VALUES ('preferences', ?)";
        self.store().write(Durability::Synced, |db| db.execute(query, [to_json(preferences)?]))?;
        self.emit(Event::Projects);
        self.language().map(drop)
    }
}
