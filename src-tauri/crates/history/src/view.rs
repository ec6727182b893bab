//! The history as a person sees it. Times are milliseconds since 1970.

use codedrop_files::{Action, FileDiff, Kind};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The number of a change. A later change has a higher one.
pub type ChangeId = i64;

/// How a change came about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// A step of a conversation.
    Step,
    /// The user restored something from the trash, or a version of a file.
    Restore,
    /// The newer versions that a forced undo or redo replaced. It is only there to restore them from.
    Kept,
    /// The user took back a task, or pieces of it.
    #[serde(rename = "take_back")]
    TakeBack,
}

/// One row of the timeline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ChangeSummary {
    pub id: ChangeId,
    pub conversation: Option<String>,
    pub turn: Option<String>,
    pub cause: Cause,
    pub created_at: i64,
    /// The model's own sentence about it.
    pub said: String,
    pub commands: Vec<String>,
    /// The first of the changed paths.
    pub paths: Vec<String>,
    pub path_count: usize,
    pub undone: bool,
    /// The task of which it takes back some or all.
    #[serde(default)]
    pub takes_back: Option<String>,
}

/// A change with its diffs: first the file tools', then each command's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct ChangeDetail {
    pub summary: ChangeSummary,
    pub parts: Vec<PartDiff>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct PartDiff {
    /// Set when these files changed while this command ran.
    pub command: Option<String>,
    pub files: Vec<FileDiff>,
}

/// Which changes to take back or to make again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Rewind {
    /// Undo this change alone.
    Undo {
        change: ChangeId,
    },
    /// Undo this change and all later ones.
    UndoSince {
        change: ChangeId,
    },
    /// Undo the newest changes, of one conversation or of any.
    UndoLast {
        count: usize,
        conversation: Option<String>,
    },
    /// Undo the changes of one turn.
    UndoTurn {
        turn: String,
    },
    Redo {
        change: ChangeId,
    },
    /// Redo the changes that were undone most recently.
    RedoLast {
        count: usize,
    },
}

/// What an undo or a redo would do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct RewindPreview {
    pub changes: Vec<ChangeSummary>,
    /// From the files as they are now to the files as they would be.
    pub files: Vec<FileDiff>,
    /// The paths of `files` that changed while a command ran, so the user may have saved them. Each has a tick.
    pub during_command: Vec<String>,
    /// What has happened to files since the change. Unless this is empty, only force goes ahead.
    pub conflicts: Vec<FileDiff>,
    /// Names this very preview.
    pub fingerprint: String,
}

/// How the user wants an undo or a redo done.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(default)]
pub struct RewindChoice {
    /// Go ahead despite conflicts, keeping the newer versions as a backup.
    pub force: bool,
    /// Paths to leave as they are.
    pub keep: Vec<String>,
    /// The preview that the user saw. If the files no longer match it, nothing is done.
    pub fingerprint: Option<String>,
}

/// What one change did to one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct FileVersion {
    pub change: ChangeSummary,
    pub action: Action,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

/// Stored contents of a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Version {
    pub hash: String,
    pub size: u64,
}

/// A deleted file or folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TrashItem {
    pub id: String,
    /// Where it was in the project.
    pub path: String,
    pub kind: Kind,
    pub size: u64,
    pub deleted_at: i64,
}

/// How much the history may keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Quotas {
    pub backup_bytes: u64,
    pub backup_days: u32,
    /// All projects' snapshots together.
    pub snapshot_bytes: u64,
    /// A project larger than this gets no snapshot, so its commands cannot be undone.
    pub project_bytes: u64,
}

impl Default for Quotas {
    fn default() -> Self {
        Self { backup_bytes: 2 << 30, backup_days: 30, snapshot_bytes: 4 << 30, project_bytes: 1 << 30 }
    }
}

/// The space that one project's history takes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Usage {
    pub backup_bytes: u64,
    pub snapshot_bytes: u64,
    pub trash_bytes: u64,
    pub quotas: Quotas,
}
