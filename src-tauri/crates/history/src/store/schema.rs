//! The format's version, its migrations, and what happens to a damaged database.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

use super::{lock_file, now, rebuild};
use crate::{Error, Result};

/// A released migration never changes. Add a file, and a fixture of the new version to the tests.
const MIGRATIONS: [&str; 3] = [
    include_str!("../../migrations/0001.sql"),
    include_str!("../../migrations/0002.sql"),
    include_str!("../../migrations/0003.sql"),
];
pub const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;

const DATABASE: &str = "codedrop.db";
/// Left by a query that met damage, so that the next start checks the whole file.
const SUSPECT: &str = "codedrop.db-suspect";

pub(super) fn open(folder: &Path) -> Result<(Connection, Option<PathBuf>)> {
    let (path, suspect) = (folder.join(DATABASE), folder.join(SUSPECT));
    if path.exists() && !suspect.exists() {
        match connect(&path) {
            Ok((connection, FORMAT_VERSION)) => return Ok((connection, None)),
            Ok((_, found)) if found > FORMAT_VERSION => return Err(Error::Newer { folder: folder.into(), found }),
            _ => {}
        }
    }
    let turn = lock_file(&folder.join("locks/store"))?;
    turn.lock().map_err(Error::data(folder))?;
    let checked = connect(&path).and_then(|(connection, version)| {
        let sound = !suspect.exists()
            || connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? == "ok";
        Ok(sound.then_some((connection, version)))
    });
    let ((mut connection, version), set_aside) = match checked {
        Ok(Some(opened)) => (opened, None),
        Err(error) if !is_damage(&error) => return Err(error.into()),
        _ => {
            let aside = set_aside(folder)?;
            (connect(&path)?, Some(aside))
        }
    };
    if version > FORMAT_VERSION {
        return Err(Error::Newer { folder: folder.into(), found: version });
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    let transaction = connection.transaction()?;
    for migration in &MIGRATIONS[version as usize..] {
        transaction.execute_batch(migration)?;
    }
    if version == 0 {
        rebuild::from_files(&transaction, folder, set_aside.as_deref())?;
    }
    transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    transaction.commit()?;
    let _ = std::fs::remove_file(suspect);
    Ok((connection, set_aside))
}

fn connect(path: &Path) -> rusqlite::Result<(Connection, u32)> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(60))?;
    connection.set_prepared_statement_cache_capacity(64);
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok((connection, version))
}

fn set_aside(folder: &Path) -> Result<PathBuf> {
    let name = format!("damaged-{}.db", now());
    for ending in ["-wal", "-shm", ""] {
        let from = folder.join(format!("{DATABASE}{ending}"));
        if from.exists() {
            std::fs::rename(&from, folder.join(format!("{name}{ending}"))).map_err(Error::data(&from))?;
        }
    }
    Ok(folder.join(name))
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub(super) fn noting_damage(folder: &Path, error: rusqlite::Error) -> Error {
    if is_damage(&error) {
        let _ = std::fs::write(folder.join(SUSPECT), "");
    }
    error.into()
}
