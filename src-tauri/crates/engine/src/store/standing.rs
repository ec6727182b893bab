//! What every call needs from the database before it is judged.
//!
//! Reading that takes five queries, so the last answer is kept until something is written that could change it. SQLite's
//! `data_version` tells of any write by another process, and its update hook of this one's. The hook misses a table
//! `WITHOUT ROWID` and a `DELETE` with no `WHERE`, so use neither for what is read here.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use codedrop_history::Store;
use codedrop_project::{ConfiguredRule, Confirmations, SavedProject};
use parking_lot::Mutex;

use super::{Conversation, Database, Queried, Tables};
use crate::Result;
use crate::view::Error;

/// The tables that record what calls did. No [`Standing`] depends on them.
const RECORD_TABLES: [&str; 7] = ["turns", "replies", "results", "tasks", "journal", "changes", "versions"];

/// A project, with all that the user has saved about what it allows.
pub(crate) struct Grants {
    pub project: SavedProject,
    pub rules: Vec<ConfiguredRule>,
    pub confirmations: Confirmations,
}

/// A conversation as it stands now.
pub(crate) struct Standing {
    pub conversation: Conversation,
    /// `None` if they cannot be read. [`Database::grants`] says why.
    pub grants: Option<Grants>,
}

#[derive(Clone, Copy, PartialEq)]
struct Version {
    of_others: i64,
    own: u64,
}

pub(super) struct StandingCache {
    own_writes: Arc<AtomicU64>,
    last: Mutex<Option<(Version, Arc<Standing>)>>,
}

impl StandingCache {
    pub fn watching(store: &Store) -> Result<Self> {
        let own_writes = Arc::new(AtomicU64::new(0));
        let counter = own_writes.clone();
        store.on_change(move |table| {
            if !RECORD_TABLES.contains(&table) {
                counter.fetch_add(1, Ordering::SeqCst);
            }
        })?;
        Ok(Self { own_writes, last: Mutex::default() })
    }

    fn get(&self, tables: &Tables<'_>, id: &str) -> Queried<Option<Arc<Standing>>> {
        // It is taken first, so a write that comes between the queries makes the next call read again.
        let of_others = tables.0.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?;
        let version = Version { of_others, own: self.own_writes.load(Ordering::SeqCst) };
        let mut last = self.last.lock();
        if let Some((read_at, known)) = &*last
            && *read_at == version
            && known.conversation.id == id
        {
            return Ok(Some(known.clone()));
        }
        let Some(conversation) = tables.conversation(id)? else { return Ok(None) };
        let grants = tables.grants(&conversation.project, Some(&conversation)).ok().flatten();
        let standing = Arc::new(Standing { conversation, grants });
        *last = Some((version, standing.clone()));
        Ok(Some(standing))
    }
}

impl Database {
    pub fn standing(&self, conversation: &str) -> Result<Arc<Standing>> {
        self.read(|tables| self.standings.get(tables, conversation))?.ok_or_else(|| Error::unknown("conversation"))
    }

    /// With a `conversation`, the rules that were saved for it and for its task are among them.
    pub fn grants(&self, project: &str, conversation: Option<&Conversation>) -> Result<Grants> {
        self.read(|tables| tables.grants(project, conversation))?.ok_or_else(|| Error::unknown("project"))
    }
}

impl Tables<'_> {
    fn grants(&self, id: &str, conversation: Option<&Conversation>) -> Queried<Option<Grants>> {
        let Some(project) = self.project(id)? else { return Ok(None) };
        Ok(Some(Grants { project, rules: self.saved_rules(id, conversation)?, confirmations: self.confirmations(id)? }))
    }
}
