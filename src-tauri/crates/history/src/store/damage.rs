//! Tells a damaged database from a sound one, and fills a new one from what can be trusted.
//!
//! SQLite checks the structure of its file and not what the rows say, so each change carries a checksum.

use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};

use crate::project::ROOT_FILE;
use crate::records::{self, Record};

/// These are made again from each change's record.
const DERIVED_TABLES: [&str; 2] = ["changes", "versions"];

/// Whether `error` could come from damage. If it does not, the check that this leads to finds nothing.
pub(super) fn is_sign_of_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::*;
    let code = match error {
        rusqlite::Error::SqliteFailure(error, _) | rusqlite::Error::SqlInputError { error, .. } => error.code,
        rusqlite::Error::QueryReturnedNoRows | rusqlite::Error::ToSqlConversionFailure(_) => return false,
        _ => return true,
    };
    matches!(code, DatabaseCorrupt | NotADatabase | Unknown | TooBig | TypeMismatch)
}

/// What the tables and indexes are, as a number that fits SQLite's `application_id`.
pub(super) fn schema_checksum(db: &Connection) -> rusqlite::Result<i32> {
    let query = "SELECT coalesce(group_concat(sql ORDER BY name), '') FROM sqlite_schema
                 WHERE type IN ('table', 'index') AND name NOT LIKE 'sqlite%'";
    let schema: String = db.query_row(query, [], |row| row.get(0))?;
    let hash = codedrop_files::hash_of(schema.as_bytes());
    Ok(i32::from_str_radix(&hash[..7], 16).unwrap_or_default())
}

fn tables(db: &Connection) -> rusqlite::Result<Vec<String>> {
    let query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
    db.prepare(query)?.query_map([], |row| row.get(0))?.collect()
}

fn columns(db: &Connection, table: &str) -> rusqlite::Result<Vec<String>> {
    db.prepare("SELECT name FROM pragma_table_info(?)")?.query_map([table], |row| row.get(0))?.collect()
}

/// Hands over the rows of `table` whose values could be what we wrote, and gives whether all were so.
///
/// It goes by the order of `columns`, since their names in `db` may be damaged. An older format lacks the last ones.
fn sound_rows(
    db: &Connection,
    table: &str,
    columns: &[String],
    mut take: impl FnMut(&[String], Vec<Value>),
) -> rusqlite::Result<bool> {
    let mut select = db.prepare(&format!("SELECT * FROM {table}"))?;
    let columns = &columns[..select.column_count().min(columns.len())];
    let mut rows = select.query([])?;
    let mut all_sound = true;
    while let Some(row) = rows.next()? {
        let value = |(at, column): (usize, &String)| match row.get_ref(at).ok()? {
            rusqlite::types::ValueRef::Text(text) => {
                let text = std::str::from_utf8(text).ok()?;
                let is_readable =
                    !column.ends_with("_json") || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
                is_readable.then(|| Value::Text(text.into()))
            }
            _ => row.get(at).ok(),
        };
        match columns.iter().enumerate().map(value).collect() {
            Some(values) => take(columns, values),
            None => all_sound = false,
        }
    }
    Ok(all_sound)
}

/// Reads the whole of a database of the present format.
pub(super) fn is_sound(db: &Connection) -> rusqlite::Result<bool> {
    // One transaction, so that another process's write cannot come between two checks.
    let _snapshot = db.unchecked_transaction()?;
    if db.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))? != "ok" {
        return Ok(false);
    }
    for table in tables(db)?.iter().filter(|table| *table != "changes") {
        if !sound_rows(db, table, &columns(db, table)?, |_, _| {})? {
            return Ok(false);
        }
    }
    let mut select = db.prepare(&format!("SELECT {} FROM changes", records::CHECKED_COLUMNS))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        records::check(row)?;
    }
    Ok(true)
}

/// Fills a new database from the backups' own files, and from what can be read of a `damaged` one.
pub(super) fn rebuild(new: &Connection, folder: &Path, damaged: Option<&Path>) -> rusqlite::Result<()> {
    if let Some(old) = damaged.and_then(|path| Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).ok())
    {
        // This lets the other tables be read when the definition of one is damaged.
        let _ = old.pragma_update(None, "writable_schema", true);
        for table in tables(new)?.iter().filter(|table| !DERIVED_TABLES.contains(&table.as_str())) {
            if !salvage(&old, new, table).unwrap_or(false) {
                tracing::warn!("{table} could be read only in part");
            }
        }
        if let Err(error) = salvage_changes(&old, new) {
            tracing::warn!("changes could be read only in part: {error}");
        }
    }
    for project in std::fs::read_dir(folder.join("backups")).into_iter().flatten().flatten() {
        let id = project.file_name().to_string_lossy().into_owned();
        if let Ok(root) = std::fs::read_to_string(project.path().join(ROOT_FILE)) {
            new.execute("INSERT OR IGNORE INTO projects (id, root) VALUES (?, ?)", (&id, root))?;
        }
        let files = std::fs::read_dir(project.path().join("changes")).into_iter().flatten().flatten();
        for mut record in
            files.filter_map(|file| serde_json::from_slice::<Record>(&std::fs::read(file.path()).ok()?).ok())
        {
            records::save(new, &id, &mut record)?;
        }
    }
    Ok(())
}

fn salvage(old: &Connection, new: &Connection, table: &str) -> rusqlite::Result<bool> {
    let mut all_taken = true;
    let all_sound = sound_rows(old, table, &columns(new, table)?, |columns, values| {
        let places = vec!["?"; columns.len()].join(", ");
        let insert = format!("INSERT OR IGNORE INTO {table} (\"{}\") VALUES ({places})", columns.join("\", \""));
        all_taken &=
            new.prepare_cached(&insert).and_then(|mut insert| insert.execute(params_from_iter(values))).is_ok();
    })?;
    Ok(all_sound && all_taken)
}

/// The copy of a change among the backups is not synced, so the database may have the only one.
fn salvage_changes(old: &Connection, new: &Connection) -> rusqlite::Result<()> {
    let mut select = old.prepare(&format!("SELECT {}, project FROM changes", records::CHECKED_COLUMNS))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        if let (Ok(mut record), Ok(project)) = (records::read(row), row.get::<_, String>(5)) {
            records::save(new, &project, &mut record)?;
        }
    }
    Ok(())
}
