//! A change as it is stored: in the database, and once more in a file beside its backups.

use std::collections::BTreeSet;

use codedrop_files::{Entry, Node, hash_of};
use rusqlite::Connection;
use rusqlite::types::Type;
use serde::{Deserialize, Serialize};

use crate::part::{Part, known_hash};
use crate::task::TakenBack;
use crate::{Cause, ChangeId, ChangeSummary, Error, History, Result, from_json, now, to_json};

const MAX_PATHS_NAMED: usize = 20;
/// The columns that [`read`] and [`check`] take. An index repeats the others, and SQLite can check that.
pub(crate) const CHECKED_COLUMNS: &str = "record_json, summary_json, conversation, undoable, checksum";

/// Where a change comes from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    pub conversation: Option<String>,
    pub turn: Option<String>,
    /// The model's own sentence about it.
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
    /// When it was last undone or redone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rewound_at: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taken_back: Option<TakenBack>,
}

impl Record {
    pub fn new(cause: Cause, label: Label, parts: Vec<Part>) -> Self {
        Self {
            id: None,
            cause,
            created_at: now(),
            label,
            parts,
            undone: None,
            kept: Vec::new(),
            trash: Vec::new(),
            rewound_at: None,
            taken_back: None,
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.parts.iter().flat_map(|part| &part.entries)
    }

    /// The entries that changed what `path` holds.
    pub fn entries_at(&self, path: &str) -> Vec<&Entry> {
        self.parts
            .iter()
            .flat_map(Part::named_entries)
            .filter(|(name, _)| *name == path)
            .map(|(_, entry)| entry)
            .collect()
    }

    pub fn summary(&self) -> ChangeSummary {
        let paths: BTreeSet<&str> = self.parts.iter().flat_map(Part::named_paths).collect();
        let runs = self.parts.iter().filter(|part| !part.continues);
        ChangeSummary {
            id: self.id.unwrap_or_default(),
            conversation: self.label.conversation.clone(),
            turn: self.label.turn.clone(),
            cause: self.cause,
            created_at: self.created_at,
            said: self.label.said.clone(),
            commands: runs.flat_map(|part| part.command.iter().chain(&part.alongside)).cloned().collect(),
            path_count: paths.len(),
            paths: paths.into_iter().take(MAX_PATHS_NAMED).map(String::from).collect(),
            undone: self.undone.is_some(),
            takes_back: self.taken_back.as_ref().map(|taken| taken.task.clone()),
        }
    }
}

/// Inserts or replaces `record`, giving it an id if it has none.
pub(crate) fn save(db: &Connection, project: &str, record: &mut Record) -> rusqlite::Result<()> {
    let next = "SELECT coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'changes'), 0) + 1";
    let id = record.id.map_or_else(|| db.prepare_cached(next)?.query_row([], |row| row.get(0)), Ok)?;
    record.id = Some(id);
    let mut files = BTreeSet::new();
    for (path, entry) in record.parts.iter().flat_map(Part::named_entries) {
        for node in [&entry.before, &entry.after].map(Option::as_ref) {
            files.extend(known_hash(node).zip(node.and_then(Node::size)).map(|file| (path, file)));
        }
    }
    let Label { conversation, turn, .. } = &record.label;
    let undoable = record.cause != Cause::Kept;
    let summary_json = to_json(&record.summary())?;
    let record_json = to_json(record)?;
    let bytes = record_json.len() as u64 + files.iter().map(|(_, (_, size))| size).sum::<u64>();
    // What the user orders themselves, amid a task, is no part of it and stays when it is taken back.
    let insert = "INSERT OR REPLACE INTO changes
        (id, project, conversation, turn, created_at, undoable, undone, bytes, summary_json, record_json, checksum,
         takes_all_back, task)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
                coalesce(?, (SELECT task FROM turns WHERE id = ?4 AND state_json ->> 'aside' IS NOT 1)))";
    db.prepare_cached(insert)?.execute((
        id,
        project,
        conversation,
        turn,
        record.rewound_at.unwrap_or(record.created_at),
        undoable,
        record.undone,
        bytes as i64,
        &summary_json,
        &record_json,
        checksum(&record_json, &summary_json, conversation.as_deref(), undoable),
        record.taken_back.as_ref().is_some_and(|taken| taken.whole),
        record.taken_back.as_ref().map(|taken| &taken.task),
    ))?;
    db.prepare_cached("DELETE FROM versions WHERE change = ?")?.execute([id])?;
    let mut insert = db.prepare_cached("INSERT INTO versions (change, project, path, hash) VALUES (?, ?, ?, ?)")?;
    files.iter().try_for_each(|(path, (hash, _))| insert.execute((id, project, path, hash)).map(drop))
}

fn checksum(record_json: &str, summary_json: &str, conversation: Option<&str>, undoable: bool) -> String {
    let rest = format!("{}{summary_json}{conversation:?}{undoable}", hash_of(record_json.as_bytes()));
    hash_of(rest.as_bytes())[..16].to_owned()
}

fn checksum_of(row: &rusqlite::Row<'_>) -> rusqlite::Result<String> {
    let conversation: Option<String> = row.get(2)?;
    Ok(checksum(row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?, conversation.as_deref(), row.get(3)?))
}

/// Fails if a row of [`CHECKED_COLUMNS`] is not as it was saved.
pub(crate) fn check(row: &rusqlite::Row<'_>) -> rusqlite::Result<()> {
    if row.get::<_, Option<String>>(4)?.is_none_or(|noted| checksum_of(row) == Ok(noted)) {
        return Ok(());
    }
    Err(rusqlite::Error::FromSqlConversionFailure(0, Type::Text, "the record of a change is damaged".into()))
}

/// The record in a row of [`CHECKED_COLUMNS`].
pub(crate) fn read(row: &rusqlite::Row<'_>) -> rusqlite::Result<Record> {
    check(row)?;
    from_json(row, 0)
}

/// Gives a checksum to each change of formats 1 and 2. It fails on one that cannot be read.
pub(crate) fn add_checksums(db: &Connection) -> rusqlite::Result<()> {
    let summed = |row: &rusqlite::Row<'_>| {
        from_json::<Record>(row, 0)?;
        Ok((checksum_of(row)?, row.get(5)?))
    };
    let mut select = db.prepare(&format!("SELECT {CHECKED_COLUMNS}, id FROM changes WHERE checksum IS NULL"))?;
    for values in select.query_map([], summed)?.collect::<rusqlite::Result<Vec<(String, ChangeId)>>>()? {
        db.prepare_cached("UPDATE changes SET checksum = ? WHERE id = ?")?.execute(values)?;
    }
    Ok(())
}

impl History<'_> {
    pub(crate) fn record(&self, id: ChangeId) -> Result<Record> {
        self.records("id = ?2", &[&id])?.pop().ok_or(Error::Gone("That change"))
    }

    /// The records that `condition` selects. `?1` in it is the project.
    pub(crate) fn records(&self, condition: &str, values: &[&dyn rusqlite::ToSql]) -> Result<Vec<Record>> {
        let query = format!("SELECT {CHECKED_COLUMNS} FROM changes WHERE project = ?1 AND {condition}");
        let values: Vec<_> = std::iter::once(&self.id as &dyn rusqlite::ToSql).chain(values.iter().copied()).collect();
        self.store.read(|db| db.prepare_cached(&query)?.query_map(&values[..], read)?.collect())
    }

    /// Keeps the copy from which a damaged database is rebuilt. The change is done whether or not this works.
    pub(crate) fn mirror(&self, record: &Record) {
        let file = self.area("backups").join("changes").join(format!("{}.json", record.id.unwrap_or_default()));
        if let Err(error) =
            serde_json::to_vec(record).map_err(std::io::Error::other).and_then(|json| std::fs::write(&file, json))
        {
            tracing::warn!("{}: {error}", file.display());
        }
    }
}
