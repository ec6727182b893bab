//! The data folder and its database, shared by the app and any number of CLI processes.

mod damage;
mod schema;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rusqlite::Connection;
pub use schema::FORMAT_VERSION;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::snapshot::Cached;
use crate::syncs::Syncs;
use crate::{Error, Result};

type Probe = Box<dyn Fn() -> io::Result<()> + Send + Sync>;

/// Whether a write waits for the disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// It survives a crash of the process, and reaches the disk with the next synced write.
    Lazy,
    /// It is on the disk when the write returns.
    Synced,
}

/// CodeDrop's data folder, open.
///
/// It holds one SQLite database, and plain files for what must outlive a damaged database: backups, a copy of each
/// change, and the trash. Any number of processes may have it open, and any number of threads may share one `Store`.
pub struct Store {
    folder: PathBuf,
    /// With the durability that it is set to.
    connection: Mutex<(Connection, Option<Durability>)>,
    set_aside: Option<PathBuf>,
    pub(crate) snapshot: Mutex<Option<Cached>>,
    probe: Option<Probe>,
}

impl Store {
    /// Opens the store, migrating an older one. A damaged database is set aside and made again from the backups.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut builder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).map_err(Error::data(folder))?;
        let (connection, set_aside) = schema::open(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            connection: Mutex::new((connection, None)),
            set_aside,
            snapshot: Mutex::default(),
            probe: None,
        })
    }

    /// Calls `probe` between any two writes of a commit, so that a test can fail or die there.
    pub fn with_probe(self, probe: impl Fn() -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self { probe: Some(Box::new(probe)), ..self }
    }

    pub(crate) fn probe(&self) -> io::Result<()> {
        self.probe.as_ref().map_or(Ok(()), |probe| probe())
    }

    /// The data folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where the damaged database went, if opening found one.
    pub fn set_aside(&self) -> Option<&Path> {
        self.set_aside.as_deref()
    }

    /// Runs `query`, which must not write.
    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let connection = self.connection.lock();
        query(&connection.0).map_err(|error| schema::noting_damage(&self.folder, error))
    }

    /// Makes `hear` SQLite's update hook, which is told the table of each row that this store changes.
    pub fn on_change(&self, hear: impl Fn(&str) + Send + 'static) -> Result<()> {
        Ok(self.connection.lock().0.update_hook(Some(move |_, _: &str, table: &str, _| hear(table)))?)
    }

    /// Runs `change` in one transaction.
    pub fn write<T>(
        &self,
        durability: Durability,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let (connection, set_to) = &mut *self.connection.lock();
        let write = || {
            if *set_to != Some(durability) {
                let level = if durability == Durability::Synced { "FULL" } else { "NORMAL" };
                connection.pragma_update(None, "synchronous", level)?;
                *set_to = Some(durability);
            }
            // rusqlite's own transaction would compile these statements each time.
            connection.prepare_cached("BEGIN IMMEDIATE")?.execute([])?;
            let _rollback = Rollback(connection);
            let value = change(connection)?;
            connection.prepare_cached("COMMIT")?.execute([])?;
            Ok(value)
        };
        write().map_err(|error| schema::noting_damage(&self.folder, error))
    }

    /// Starts to take the lazy writes so far to the disk. The database stays free for other threads meanwhile.
    pub(crate) fn flush(&self, syncs: &Syncs) {
        let log = self.folder.join(format!("{}-wal", schema::DATABASE));
        // SQLite holds no lock on its log, so closing this handle releases none. What has left the log is synced.
        syncs.start(move || match File::options().write(true).open(log) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            log => log?.sync_data(),
        });
    }

    /// The file whose lock stands for `name`, among all processes. One that is old and not locked may be pruned.
    pub fn lock_file(&self, name: &str) -> Result<File> {
        let path = self.lock_path(name);
        open_or_create(&path).map_err(Error::data(&path))
    }

    pub(crate) fn lock_path(&self, name: &str) -> PathBuf {
        self.folder.join("locks").join(name)
    }

    /// Waits for the lock that stands for `name`.
    pub(crate) fn lock(&self, name: &str) -> Result<File> {
        take_lock(&self.lock_path(name))
    }
}

/// Ends a transaction that an error or a panic has left open.
struct Rollback<'a>(&'a Connection);

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        if !self.0.is_autocommit()
            && let Err(error) = self.0.execute_batch("ROLLBACK")
        {
            tracing::warn!("a transaction was not rolled back: {error}");
        }
    }
}

fn take_lock(path: &Path) -> Result<File> {
    loop {
        let file = open_or_create(path).map_err(Error::data(path))?;
        file.lock().map_err(Error::data(path))?;
        if is_still_at(&file, path) {
            return Ok(file);
        }
    }
}

/// Whether an open lock file has not been pruned, which would leave others to lock a new one.
pub(crate) fn is_still_at(file: &File, path: &Path) -> bool {
    let identity = |meta: std::fs::Metadata| codedrop_files::Stat::of(&meta).identity;
    path.metadata().is_ok_and(|meta| file.metadata().map_or(true, |own| identity(own) == identity(meta)))
}

/// Opens a file to read and write, making it and its folder if they are missing.
pub(crate) fn open_or_create(path: &Path) -> io::Result<File> {
    let open = || File::options().read(true).write(true).create(true).truncate(false).open(path);
    open().or_else(|_| path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| open()))
}

/// Milliseconds since 1970.
pub fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

/// `bytes` random bytes from the system, in hex.
pub fn random_id(bytes: usize) -> Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random)
        .map_err(|error| Error::data(Path::new("the system's random source"))(io::Error::other(error.to_string())))?;
    Ok(hex::encode(random))
}

/// The text for a `_json` column.
pub fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

/// The value of a `_json` column.
pub fn from_json<T: DeserializeOwned>(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into()))
}
