//! The format's version, its migrations, and what happens to a damaged database.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;

use super::damage::{self, is_sign_of_damage};
use super::{now, take_lock};
use crate::{Error, Result, records};

/// A released migration never changes. Add a file, and a fixture of the new version to the tests.
const MIGRATIONS: [&str; 3] = [
    include_str!("../../migrations/0001.sql"),
    include_str!("../../migrations/0002.sql"),
    include_str!("../../migrations/0003.sql"),
];
/// The number of the format that this release stores.
pub const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;

pub(super) const DATABASE: &str = "codedrop.db";
/// Left by a query that met damage, so that the next start checks the whole file.
const SUSPECT: &str = "codedrop.db-suspect";

/// A database of at most this size is checked whole at every start, which takes about as long as opening it.
const MAX_ROUTINELY_CHECKED_BYTES: u64 = 384 << 10;

/// Opens the database, and gives where a damaged one went.
pub(super) fn open(folder: &Path) -> Result<(Connection, Option<PathBuf>)> {
    let path = folder.join(DATABASE);
    let suspect = folder.join(SUSPECT);
    if let Ok(meta) = path.metadata()
        && !suspect.exists()
        && let Ok((connection, version)) = connect(&path)
    {
        refuse_newer(folder, version)?;
        if version == FORMAT_VERSION && check(&connection, meta.len() <= MAX_ROUTINELY_CHECKED_BYTES) == Ok(true) {
            return Ok((connection, None));
        }
    }
    let _turn = take_lock(&folder.join("locks/store"))?;
    let mut set_aside = None;
    let connection = match brought_up_to_date(folder, None) {
        Ok(Some(connection)) => connection,
        Err(Error::Database(error)) if !is_sign_of_damage(&error) => return Err(error.into()),
        Ok(None) | Err(Error::Database(_)) => {
            let damaged = set_aside.insert(move_aside(folder)?);
            brought_up_to_date(folder, Some(damaged))?.ok_or(rusqlite::Error::InvalidQuery)?
        }
        Err(error) => return Err(error),
    };
    let _ = std::fs::remove_file(suspect);
    Ok((connection, set_aside))
}

fn refuse_newer(folder: &Path, found: u32) -> Result<()> {
    if found > FORMAT_VERSION { Err(Error::Newer { folder: folder.into(), found }) } else { Ok(()) }
}

/// Whether a database of the present format is sound, as far as its schema shows, or with `whole` all of it.
fn check(connection: &Connection, whole: bool) -> rusqlite::Result<bool> {
    let noted: i32 = connection.pragma_query_value(None, "application_id", |row| row.get(0))?;
    // A database that was restored from a dump has none.
    let has_its_schema = noted == 0 || noted == damage::schema_checksum(connection)?;
    Ok(has_its_schema && (!whole || damage::is_sound(connection)?))
}

/// The database in the present format, or `None` if it is damaged. A new one is filled from the backups.
fn brought_up_to_date(folder: &Path, damaged: Option<&Path>) -> Result<Option<Connection>> {
    let (mut connection, version) = connect(&folder.join(DATABASE))?;
    refuse_newer(folder, version)?;
    if version < FORMAT_VERSION {
        connection.pragma_update(None, "journal_mode", "WAL")?;
        let transaction = connection.transaction()?;
        for migration in &MIGRATIONS[version as usize..] {
            transaction.execute_batch(migration)?;
        }
        if version == 0 {
            damage::rebuild(&transaction, folder, damaged)?;
        }
        records::add_checksums(&transaction)?;
        transaction.pragma_update(None, "application_id", damage::schema_checksum(&transaction)?)?;
        transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
        transaction.commit()?;
    }
    Ok((version == 0 || check(&connection, true)?).then_some(connection))
}

fn connect(path: &Path) -> rusqlite::Result<(Connection, u32)> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(60))?;
    connection.set_prepared_statement_cache_capacity(64);
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok((connection, version))
}

fn move_aside(folder: &Path) -> Result<PathBuf> {
    let name = format!("damaged-{}.db", now());
    for ending in ["-wal", "-shm", ""] {
        let from = folder.join(format!("{DATABASE}{ending}"));
        if from.exists() {
            std::fs::rename(&from, folder.join(format!("{name}{ending}"))).map_err(Error::data(&from))?;
        }
    }
    Ok(folder.join(name))
}

/// Has the next start check the whole database, if `error` could come from damage.
pub(super) fn noting_damage(folder: &Path, error: rusqlite::Error) -> Error {
    if is_sign_of_damage(&error) {
        let _ = std::fs::write(folder.join(SUSPECT), "");
    }
    error.into()
}
