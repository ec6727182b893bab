//! Words for the failures of the engine and the system, whose own messages are English.

use std::io;

use codedrop_engine::view::{Error, ErrorCode};

use crate::is_chinese;

/// `original` for a reader of English, since it says the most. Any other reader gets `translated`.
pub fn reworded(original: impl ToString, translated: String) -> String {
    if is_chinese() { translated } else { original.to_string() }
}

/// The engine's message, under a translated line for its code.
pub fn explained(error: &Error) -> String {
    let line = match error.code {
        ErrorCode::Invalid => t!("error.invalid"),
        ErrorCode::NotFound => t!("error.not_found"),
        ErrorCode::TooLarge => t!("error.too_large"),
        ErrorCode::Unauthorized => t!("error.unauthorized"),
        ErrorCode::Forbidden => t!("error.forbidden"),
        ErrorCode::RateLimited => t!("error.rate_limited"),
        ErrorCode::KeychainLocked => t!("error.keychain_locked"),
        ErrorCode::PortTaken => t!("error.port_taken"),
        ErrorCode::ProjectMissing => t!("error.project_missing"),
        ErrorCode::BadSettings => t!("error.bad_settings"),
        ErrorCode::Stale => t!("error.stale"),
        ErrorCode::Conflict => t!("error.conflict"),
        ErrorCode::AlreadyExists => t!("error.already_exists"),
        ErrorCode::NothingToUndo => t!("error.nothing_to_undo"),
        ErrorCode::BackupMissing => t!("error.backup_missing"),
        ErrorCode::NoWindow => t!("error.no_window"),
        ErrorCode::NewerStore => t!("error.newer_store"),
        ErrorCode::ExtensionOutdated => t!("error.extension_outdated"),
        ErrorCode::Io => t!("error.io"),
    };
    reworded(error, t!("error.detailed", line, detail = error))
}

/// The system's reason, translated if it is a common one.
pub fn system_cause(error: &io::Error) -> String {
    let translated = match error.kind() {
        io::ErrorKind::NotFound => t!("system.not_found"),
        io::ErrorKind::PermissionDenied => t!("system.permission_denied"),
        io::ErrorKind::IsADirectory => t!("system.is_a_folder"),
        io::ErrorKind::StorageFull => t!("system.storage_full"),
        io::ErrorKind::ConnectionRefused => t!("system.connection_refused"),
        _ => error.to_string(),
    };
    reworded(error, translated)
}
