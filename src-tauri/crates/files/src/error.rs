//! Refusals, worded for a model that must get it right next time.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is outside the project. Use a path inside it.")]
    Outside(String),
    #[error("`{0}` does not exist. Check the name with list_dir or search_files.")]
    NotFound(String),
    #[error("`{0}` already exists. Choose another name, or edit or delete it first.")]
    Exists(String),
    /// The edit does not fit the file. `closest` quotes the file, so it is only for those who may read it.
    #[error("{message}")]
    Mismatch { path: String, message: String, closest: Option<String> },
    #[error("{0}")]
    Refused(String),
    #[error("`{path}` cannot be read: {source}.")]
    Io { path: String, source: io::Error },
}

impl Error {
    pub(crate) fn io(path: &str) -> impl FnOnce(io::Error) -> Self {
        move |source| match source.kind() {
            io::ErrorKind::NotFound => Self::NotFound(path.to_owned()),
            _ if crate::is_held(&source) => Self::Io { path: path.to_owned(), source: crate::held_error() },
            _ => Self::Io { path: path.to_owned(), source },
        }
    }

    /// Whether another program has the file open.
    pub fn is_held(&self) -> bool {
        matches!(self, Self::Io { source, .. } if crate::is_held(source))
    }
}
