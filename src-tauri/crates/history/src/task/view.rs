//! Taking a task back, as a person asks for it and sees it.

use std::collections::BTreeMap;

use codedrop_files::FileDiff;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What to take back of a task, and how. The default is all of it, with no conflict settled.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(default)]
pub struct TakeBack {
    /// Only these pieces of the task's diff.
    pub only: Option<Vec<TaskPiece>>,
    /// Paths to leave as they are.
    pub keep: Vec<String>,
    /// By the conflicts' ids.
    pub settled: BTreeMap<String, Settlement>,
    /// Settles every conflict that `settled` does not name.
    pub otherwise: Option<Settlement>,
    /// The preview that the user saw, however its conflicts were settled. If the files have changed, nothing is done.
    pub fingerprint: Option<String>,
}

/// A file or folder of a task's diff, or one hunk of a file that is `divisible`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, TS)]
pub struct TaskPiece {
    pub path: String,
    #[serde(default)]
    pub hunk: Option<usize>,
}

/// Which side of a conflict is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Settlement {
    /// The other work stays.
    Keep,
    /// What was there before the task comes back. The other work remains among the file's versions.
    TakeBack,
}

/// What taking a task back would do. `By` says who did a piece of other work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct TakeBackPreview<By> {
    /// From the files as they are now to the files as they would be.
    pub files: Vec<FileDiff>,
    /// The paths that changed while a command ran, so the user may have saved them. Each has a tick.
    pub during_command: Vec<String>,
    pub conflicts: Vec<Conflict>,
    /// What others have done to the same files since the task began, in order. It stays, but for conflicts.
    pub others: Vec<OtherWork<By>>,
    /// Names the files and the task as they were for this preview.
    pub fingerprint: String,
}

/// Somebody else's edit of a file that the task changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct OtherWork<By> {
    pub by: By,
    pub diff: FileDiff,
}

/// A place where the task cannot be taken back without losing other work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Conflict {
    pub id: String,
    pub path: String,
    pub kind: ConflictKind,
    /// From the side that keeps the other work to the side that takes the task back.
    pub diff: FileDiff,
    pub settled: Option<Settlement>,
}

/// Why there is a conflict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConflictKind {
    /// Both changed these lines.
    Lines,
    /// The task made the file, and somebody has changed it.
    Created,
    /// Both changed a thing that cannot be merged, such as a binary file.
    Whole,
    /// It has been deleted or moved since.
    Gone,
    /// Something else has the path to which it would go back.
    Occupied,
}

impl<By> TakeBackPreview<By> {
    /// The preview with each piece of other work put down to what `name` gives.
    pub fn naming<New, E>(self, mut name: impl FnMut(By) -> Result<New, E>) -> Result<TakeBackPreview<New>, E> {
        let Self { files, during_command, conflicts, others, fingerprint } = self;
        let others = others.into_iter().map(|OtherWork { by, diff }| Ok(OtherWork { by: name(by)?, diff }));
        Ok(TakeBackPreview { files, during_command, conflicts, others: others.collect::<Result<_, E>>()?, fingerprint })
    }
}
