//! A change as it is stored: in the database, and once more in a file beside its backups.

use std::collections::BTreeSet;

use codedrop_files::{Entry, Node, path};
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use crate::{Cause, ChangeId, ChangeSummary, Error, History, Result, from_json, now, to_json};

const MOST_PATHS_NAMED: usize = 20;

/// Where a change comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    pub conversation: Option<String>,
    pub turn: Option<String>,
    pub said: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub id: Option<ChangeId>,
    pub cause: Cause,
    pub created_at: i64,
    pub label: Label,
    pub parts: Vec<Part>,
    /// Its place in the order of undoing.
    pub undone: Option<i64>,
    /// The paths that its undo left alone.
    pub kept: Vec<String>,
    /// The items that it put in the trash.
    pub trash: Vec<String>,
}

/// What the file tools did, or what changed while one command ran.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Part {
    pub command: Option<String>,
    pub entries: Vec<Entry>,
}

impl Record {
    pub fn new(cause: Cause, label: Label, parts: Vec<Part>) -> Self {
        Self { id: None, cause, created_at: now(), label, parts, undone: None, kept: Vec::new(), trash: Vec::new() }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.parts.iter().flat_map(|part| &part.entries)
    }

    pub fn summary(&self) -> ChangeSummary {
        // A folder is named by what is in it, and a moved file by its new path.
        let implied = self.entries().flat_map(|entry| [Some(path::parent(&entry.path)), entry.from.as_deref()]);
        let implied: BTreeSet<_> = implied.flatten().collect();
        let paths: BTreeSet<_> =
            self.entries().map(|entry| entry.path.as_str()).filter(|path| !implied.contains(path)).collect();
        ChangeSummary {
            id: self.id.unwrap_or_default(),
            conversation: self.label.conversation.clone(),
            turn: self.label.turn.clone(),
            cause: self.cause,
            created_at: self.created_at,
            said: self.label.said.clone(),
            commands: self.parts.iter().filter_map(|part| part.command.clone()).collect(),
            path_count: paths.len(),
            paths: paths.into_iter().take(MOST_PATHS_NAMED).map(String::from).collect(),
            undone: self.undone.is_some(),
        }
    }
}

/// Inserts or replaces `record`, giving it an id if it has none.
pub(crate) fn save(db: &Connection, project: &str, record: &mut Record) -> rusqlite::Result<()> {
    let next = "SELECT coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'changes'), 0) + 1";
    let id = record.id.map_or_else(|| db.prepare_cached(next)?.query_row([], |row| row.get(0)), Ok)?;
    record.id = Some(id);
    let files =
        record.entries().flat_map(|entry| [&entry.before, &entry.after].map(|node| (entry.path.as_str(), node)));
    let files: BTreeSet<_> = files
        .filter_map(|(path, node)| Some((path, node.as_ref()?.hash()?, node.as_ref().and_then(Node::size)?)))
        .collect();
    let bytes: u64 = files.iter().map(|(_, _, size)| size).sum();
    let Label { conversation, turn, .. } = &record.label;
    let undoable = record.cause != Cause::Kept;
    db.prepare_cached("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute((
        id,
        project,
        conversation,
        turn,
        record.created_at,
        undoable,
        record.undone,
        bytes as i64,
        to_json(&record.summary())?,
        to_json(record)?,
    ))?;
    db.prepare_cached("DELETE FROM versions WHERE change = ?")?.execute([id])?;
    let mut insert = db.prepare_cached("INSERT INTO versions (change, project, path, hash) VALUES (?, ?, ?, ?)")?;
    files.iter().try_for_each(|(path, hash, _)| insert.execute((id, project, path, hash)).map(drop))
}

impl History<'_> {
    pub(crate) fn record(&self, id: ChangeId) -> Result<Record> {
        let query = "SELECT record_json FROM changes WHERE project = ? AND id = ?";
        self.store
            .read(|db| db.query_row(query, (&self.id, id), |row| from_json(row, 0)).optional())?
            .ok_or(Error::Gone("That change"))
    }

    /// The records that `condition` selects. `?1` in it is the project.
    pub(crate) fn records(&self, condition: &str, values: &[&dyn rusqlite::ToSql]) -> Result<Vec<Record>> {
        let query = format!("SELECT record_json FROM changes WHERE project = ?1 AND {condition}");
        let values: Vec<_> = std::iter::once(&self.id as &dyn rusqlite::ToSql).chain(values.iter().copied()).collect();
        self.store.read(|db| db.prepare_cached(&query)?.query_map(&values[..], |row| from_json(row, 0))?.collect())
    }

    /// Keeps the copy from which a damaged database is rebuilt. The change is done whether or not this works.
    pub(crate) fn mirror(&self, record: &Record) {
        let file = self.area("backups").join("changes").join(format!("{}.json", record.id.unwrap_or_default()));
        if let Err(error) = serde_json::to_vec_pretty(record)
            .map_err(std::io::Error::other)
            .and_then(|json| std::fs::write(&file, json))
        {
            tracing::warn!("{}: {error}", file.display());
        }
    }
}
