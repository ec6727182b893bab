//! What can go wrong, with the remedy.

use std::io;
use std::path::{Path, PathBuf};

/// Why the history did not do what was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` changed in the meantime. Nothing was changed.")]
    Stale(String),
    #[error("{} changed since. Nothing was changed. Forcing it keeps the newer version as a backup.", listed(.0))]
    Conflict(Vec<String>),
    #[error("`{0}` is in the way. Nothing was changed. Move it, and try again.")]
    InTheWay(String),
    #[error("`{0}` already exists. Restore it under another name.")]
    Exists(String),
    #[error("The backup of `{0}` is missing or damaged, so nothing was changed.")]
    BackupMissing(String),
    #[error("There is nothing to {0}.")]
    Nothing(&'static str),
    #[error("{0} no longer exists.")]
    Gone(&'static str),
    #[error("`{path}` could not be written: {source}. Nothing was changed.")]
    Write { path: String, source: io::Error },
    #[error(
        "A change failed half way, and `{path}` could not be put back: {source}. Mend that; CodeDrop then finishes the rollback."
    )]
    Rollback { path: String, source: io::Error },
    #[error("The data in {} is from a newer release of CodeDrop (format {found}). Update CodeDrop; the data is untouched.", folder.display())]
    Newer { folder: PathBuf, found: u32 },
    #[error("CodeDrop's data at {} cannot be used: {source}. Check the free space and the permissions there.", path.display())]
    Data { path: PathBuf, source: io::Error },
    #[error(
        "CodeDrop's database failed: {0}. Check the free space, and start CodeDrop again; the backups and the trash are safe."
    )]
    Database(#[from] rusqlite::Error),
    #[error(transparent)]
    Files(#[from] codedrop_files::Error),
}

impl Error {
    pub(crate) fn data(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Data { path: path.to_owned(), source }
    }
}

fn listed(paths: &[String]) -> String {
    let named = paths.iter().take(10).map(|path| format!("`{path}`")).collect::<Vec<_>>().join(", ");
    if paths.len() > 10 { format!("{named} and {} more", paths.len() - 10) } else { named }
}
