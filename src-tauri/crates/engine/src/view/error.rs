//! Gives the lower crates' errors their codes.

use codedrop_host::KeychainError;
use codedrop_tools::Refusal;

use crate::view::{Error, ErrorCode};

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub(crate) fn nobody_to_ask() -> Self {
        Self::new(
            ErrorCode::NoWindow,
            "There is nobody to ask. Start the desktop app, or `codedrop serve` in a terminal.",
        )
    }

    pub(crate) fn unknown(what: &str) -> Self {
        Self::new(ErrorCode::NotFound, format!("There is no such {what}. It may have ended or been removed."))
    }
}

impl From<codedrop_history::Error> for Error {
    fn from(error: codedrop_history::Error) -> Self {
        use codedrop_history::Error::*;
        let code = match error {
            Files(error) => return error.into(),
            Stale(_) => ErrorCode::Stale,
            Conflict(_) => ErrorCode::Conflict,
            Exists(_) | InTheWay(_) => ErrorCode::AlreadyExists,
            BackupMissing(_) => ErrorCode::BackupMissing,
            Nothing(_) => ErrorCode::NothingToUndo,
            Gone(_) => ErrorCode::NotFound,
            Newer { .. } => ErrorCode::NewerStore,
            Write { .. } | Rollback { .. } | Data { .. } | Database(_) => ErrorCode::Io,
        };
        Self::new(code, error.to_string())
    }
}

impl From<codedrop_files::Error> for Error {
    fn from(error: codedrop_files::Error) -> Self {
        use codedrop_files::Error::*;
        let code = match error {
            Outside(_) | Refused(_) | Mismatch { .. } => ErrorCode::Invalid,
            NotFound(_) => ErrorCode::NotFound,
            Exists(_) => ErrorCode::AlreadyExists,
            Io { .. } => ErrorCode::Io,
        };
        Self::new(code, error.to_string())
    }
}

impl From<codedrop_project::Error> for Error {
    fn from(error: codedrop_project::Error) -> Self {
        use codedrop_project::Error::*;
        let code = match error {
            FolderMissing(_) => ErrorCode::ProjectMissing,
            BadSettings(_) => ErrorCode::BadSettings,
            NotFound(_) => ErrorCode::NotFound,
            Invalid(_) => ErrorCode::Invalid,
        };
        Self::new(code, error.to_string())
    }
}

impl From<KeychainError> for Error {
    fn from(error: KeychainError) -> Self {
        let code = if matches!(error, KeychainError::Locked) { ErrorCode::KeychainLocked } else { ErrorCode::Io };
        Self::new(code, error.to_string())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        if error.code == ErrorCode::BadSettings { Self::denied(error.message) } else { Self::error(error.message) }
    }
}
