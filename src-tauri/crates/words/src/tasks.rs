//! Words for a task, and for taking it back.

use codedrop_engine::view::{ChangedBy, CheckVerdict, Conflict, ConflictKind, Task};
use codedrop_protocol::one_line;

const MAX_REQUEST_CHARS: usize = 60;

/// What a task has done, as in "4 files, +40 −3, checks pass".
pub fn task_outcome(task: &Task) -> String {
    let size = match task.files {
        0 if task.taken_back => return t!("task.taken_back"),
        0 => t!("task.no_files"),
        1 => t!("task.one_file", added = task.added, removed = task.removed),
        count => t!("task.files", count, added = task.added, removed = task.removed),
    };
    match task.checks {
        Some(CheckVerdict::Passed) => t!("task.passed", size),
        Some(CheckVerdict::Failed) => t!("task.failed", size),
        None => size,
    }
}

/// The start of a request, on one line.
pub fn task_title(request: &str) -> String {
    if request.is_empty() { t!("task.untitled") } else { one_line(request, MAX_REQUEST_CHARS) }
}

/// The heading of work that is not the task's own.
pub fn other_work(by: &ChangedBy) -> String {
    match by {
        ChangedBy::Task { request, .. } => t!("others.task", request = task_title(request)),
        ChangedBy::Commands => t!("others.commands"),
        _ => t!("others.user"),
    }
}

/// Why a part of a task cannot simply be taken back.
pub fn conflict_cause(Conflict { path, kind, .. }: &Conflict) -> String {
    match kind {
        ConflictKind::Lines => t!("conflict.lines", path),
        ConflictKind::Created => t!("conflict.created", path),
        ConflictKind::Gone => t!("conflict.gone", path),
        ConflictKind::Occupied => t!("conflict.occupied", path),
        _ => t!("conflict.whole", path),
    }
}
