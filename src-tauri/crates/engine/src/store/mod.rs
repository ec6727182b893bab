//! The engine's tables. All of its SQL is here.
//!
//! [`Database::read`] and [`Database::write`] hand out [`Tables`], whose methods are the queries. So the layers above
//! can put several into one transaction, and still know no table.

mod conversations;
mod news;
mod owners;
mod paste;
mod projects;
mod proposals;
mod pruning;
mod rules;
mod seen;
mod settings;
mod standing;
mod tasks;
mod turns;

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::sync::OnceLock;

use codedrop_history::{Durability, History, Store};
use codedrop_project::Workspace;
pub(crate) use conversations::Conversation;
pub(crate) use news::{News, NewsRange};
use parking_lot::Mutex;
pub(crate) use paste::SavedPaste;
pub(crate) use projects::ProjectEdit;
pub(crate) use proposals::{EditedText, HeldCall, HeldStep, UserEdits};
pub(crate) use rules::RuleSpan;
pub(crate) use seen::{Seen, ShownLines};
pub(crate) use settings::{ClientRow, LastSeen, SavedModel};
pub(crate) use standing::Grants;
use standing::StandingCache;
pub(crate) use tasks::{DiffSize, StoredTask};
use tokio::sync::broadcast;
pub(crate) use turns::{Lease, Progress, Report, Settled, StoredTurn, TurnRecord};

use crate::Result;
use crate::view::Event;

pub(crate) type Queried<T> = rusqlite::Result<T>;

/// Tells this process's doors that something changed. Clones share the channel.
#[derive(Clone)]
pub(crate) struct Events(broadcast::Sender<Event>);

impl Events {
    pub fn emit(&self, event: Event) {
        // Nobody need be listening.
        let _ = self.0.send(event);
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.0.subscribe()
    }
}

/// The data folder, which the app and any number of command lines share.
pub(crate) struct Database {
    pub store: Store,
    pub events: Events,
    standings: StandingCache,
    /// Names this process in its turns' records. The lock on the file says that it is alive.
    owner: OnceLock<(String, File)>,
    /// The finished turns that a full disk would not take. They stand in for their rows until they can be written.
    unsaved: Mutex<HashMap<String, (TurnRecord, u64)>>,
}

/// The tables, during one read or one transaction.
pub(crate) struct Tables<'a>(&'a rusqlite::Connection);

impl Database {
    /// Opens the data, and rolls back whatever a crash left half done.
    pub fn open(folder: &Path) -> Result<Self> {
        let store = Store::open(folder)?;
        // Text that is pruned or replaced must not linger in the file's free pages.
        store.read(|db| db.pragma_update(None, "secure_delete", true))?;
        store.recover()?;
        let database = Self {
            standings: StandingCache::watching(&store)?,
            store,
            events: Events(broadcast::channel(1024).0),
            owner: OnceLock::new(),
            unsaved: Mutex::default(),
        };
        // With a full disk this waits for the next start.
        if let Err(error) = database.gather_older_turns() {
            tracing::warn!("the turns of an earlier release were not made into tasks: {error}");
        }
        Ok(database)
    }

    pub fn folder(&self) -> &Path {
        self.store.folder()
    }

    pub fn history<'a>(&'a self, workspace: &'a Workspace) -> History<'a> {
        self.store.history_of(&workspace.project.id, &workspace.root)
    }

    pub fn read<T>(&self, query: impl FnOnce(&Tables<'_>) -> Queried<T>) -> Result<T> {
        Ok(self.store.read(|db| query(&Tables(db)))?)
    }

    /// Runs `change` in one transaction, which survives a crash of the process.
    pub fn write<T>(&self, change: impl FnOnce(&Tables<'_>) -> Queried<T>) -> Result<T> {
        self.write_as(Durability::Lazy, change)
    }

    /// Runs `change` in one transaction, and waits for the disk.
    pub fn write_synced<T>(&self, change: impl FnOnce(&Tables<'_>) -> Queried<T>) -> Result<T> {
        self.write_as(Durability::Synced, change)
    }

    pub fn write_as<T>(&self, durability: Durability, change: impl FnOnce(&Tables<'_>) -> Queried<T>) -> Result<T> {
        Ok(self.store.write(durability, |db| change(&Tables(db)))?)
    }
}

impl Tables<'_> {
    fn execute(&self, query: &str, values: impl rusqlite::Params) -> Queried<usize> {
        self.0.prepare_cached(query)?.execute(values)
    }

    fn all<T>(
        &self,
        query: &str,
        values: impl rusqlite::Params,
        read_row: impl FnMut(&rusqlite::Row<'_>) -> Queried<T>,
    ) -> Queried<Vec<T>> {
        self.0.prepare_cached(query)?.query_map(values, read_row)?.collect()
    }

    fn first<T>(
        &self,
        query: &str,
        values: impl rusqlite::Params,
        read_row: impl FnOnce(&rusqlite::Row<'_>) -> Queried<T>,
    ) -> Queried<Option<T>> {
        rusqlite::OptionalExtension::optional(self.0.prepare_cached(query)?.query_row(values, read_row))
    }
}
