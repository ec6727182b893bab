//! Fills a new database from the backups' own files, and from what can be read of a damaged one.

use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, params_from_iter};

use crate::project::ROOT_FILE;
use crate::records::{self, Record};

const SALVAGED: [&str; 9] =
    ["projects", "rules", "settings", "clients", "conversations", "seen", "turns", "replies", "journal"];

pub(super) fn from_files(database: &Connection, folder: &Path, damaged: Option<&Path>) -> rusqlite::Result<()> {
    if let Some(old) = damaged.and_then(|path| Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).ok())
    {
        for table in SALVAGED {
            if let Err(error) = salvage(&old, database, table) {
                tracing::warn!("{table} could be read only in part: {error}");
            }
        }
    }
    for project in std::fs::read_dir(folder.join("backups")).into_iter().flatten().flatten() {
        let id = project.file_name().to_string_lossy().into_owned();
        if let Ok(root) = std::fs::read_to_string(project.path().join(ROOT_FILE)) {
            database.execute("INSERT OR IGNORE INTO projects (id, root) VALUES (?, ?)", (&id, root))?;
        }
        let files = std::fs::read_dir(project.path().join("changes")).into_iter().flatten().flatten();
        for mut record in
            files.filter_map(|file| serde_json::from_slice::<Record>(&std::fs::read(file.path()).ok()?).ok())
        {
            records::save(database, &id, &mut record)?;
        }
    }
    Ok(())
}

fn salvage(old: &Connection, new: &Connection, table: &str) -> rusqlite::Result<()> {
    let mut select = old.prepare(&format!("SELECT * FROM {table}"))?;
    let (columns, count) = (Vec::from_iter(select.column_names()).join(", "), select.column_count());
    let mut insert =
        new.prepare(&format!("INSERT OR IGNORE INTO {table} ({columns}) VALUES ({})", vec!["?"; count].join(", ")))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let values = (0..count).map(|column| row.get::<_, Value>(column)).collect::<rusqlite::Result<Vec<_>>>()?;
        insert.execute(params_from_iter(values))?;
    }
    Ok(())
}
