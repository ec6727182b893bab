//! What the doors show and send. The TypeScript types are generated from these. Times are milliseconds since 1970.

mod app;
mod approval;
mod connector;
mod doctor;
mod error;
mod paste;
mod project;
mod services;
mod task;
mod turn;
pub(crate) mod versions;

pub use app::*;
pub use approval::*;
pub use codedrop_files::{Action, Declined, DiffLine, Ending, FileDiff, Hunk, Kind, LineKind, Undiffable};
pub use codedrop_history::{
    Cause, ChangeDetail, ChangeId, ChangeSummary, FileVersion, PartDiff, Quotas, Rewind, RewindChoice, RewindPreview,
    TrashItem, Usage, Version,
};
pub use codedrop_history::{Conflict, ConflictKind, OtherWork, Settlement, TakeBack, TakeBackPreview, TaskPiece};
pub use codedrop_policy::{
    Block, Confinement, Decision, Mode, Origin, Reach, Reason, RuleFlaw, SandboxObstacle, Verdict, WiderRule,
};
pub use codedrop_project::{CheckCommand, ConfigWarning, Trust, TrustRequest, TrustState, WarningCause};
pub use codedrop_protocol::Status;
pub use connector::*;
pub use doctor::*;
pub use paste::*;
pub use project::{VersionMatch as Fit, *};
use serde::Serialize;
pub use services::*;
pub use task::*;
use ts_rs::TS;
pub use turn::*;

/// Says that something changed, so that whoever shows it asks again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    /// An approval came, went or has a new revision.
    Approvals,
    /// The user asked to see this approval.
    Show {
        approval: String,
    },
    /// The user has sent a chat a request, so a reply will follow.
    Request,
    /// A request was queued or withdrawn, or left in a message that is no turn's.
    Queue {
        conversation: String,
    },
    /// A project's conversation by copy and paste began, ended, or has another message.
    Paste {
        project: String,
    },
    Turn {
        project: String,
        turn: String,
    },
    /// The model has said that its task is done.
    TaskEnded {
        project: String,
        task: String,
    },
    /// The user asked to see this task's page.
    ShowTask {
        project: String,
        task: String,
    },
    /// A command started, printed or ended.
    Jobs {
        project: String,
    },
    /// The backups or the trash changed.
    History {
        project: String,
    },
    /// The projects, their permissions or the settings changed.
    Projects,
    /// A browser was paired, revoked or heard from.
    Connections,
    /// An MCP server or a preview started, failed or ended.
    Services {
        project: String,
    },
    /// The symbol index is being built. It is over when `done` equals `total`.
    Indexing {
        project: String,
        done: usize,
        total: usize,
    },
    /// The files are being recorded before a command. It is over when `done` equals `total`.
    Snapshot {
        project: String,
        done: usize,
        total: usize,
    },
}

/// What kind of failure an error is. Programs match on this, never on the message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    Invalid,
    NotFound,
    TooLarge,
    Unauthorized,
    Forbidden,
    RateLimited,
    KeychainLocked,
    PortTaken,
    /// The project's folder is gone.
    ProjectMissing,
    BadSettings,
    /// What the user saw is out of date.
    Stale,
    /// Files changed after the change that is to be undone.
    Conflict,
    AlreadyExists,
    NothingToUndo,
    BackupMissing,
    /// There is nobody to ask.
    NoWindow,
    /// The data folder was written by a newer release.
    NewerStore,
    /// The extension is too old for this app.
    ExtensionOutdated,
    Io,
}

/// A failure, with a message that names the cause and the remedy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS, thiserror::Error)]
#[error("{message}")]
#[ts(rename = "Failure")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
}
