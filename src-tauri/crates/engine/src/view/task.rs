//! A task: one request, and all that followed from it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Asker, ChangeId, FileDiff, Status};

/// A task in brief, as in "4 files, +40 −3, checks pass".
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Task {
    pub id: String,
    /// Pass the last task's to get the next page.
    pub cursor: i64,
    pub project: String,
    /// The latest conversation that worked on it.
    pub conversation: String,
    pub asker: Asker,
    /// Empty for an MCP client, which never tells, and once the task is pruned.
    pub request: String,
    pub created_at: i64,
    pub state: TaskState,
    /// The model's own account, if it finished with one.
    pub summary: Option<String>,
    /// The rows of its diff.
    pub files: usize,
    pub added: usize,
    pub removed: usize,
    /// How the check command and the tests went since its last change. `None` if neither ran and nothing was found.
    pub checks: Option<CheckVerdict>,
    /// How many messages the model was sent: the request, and each result.
    pub messages: u32,
    /// The user has taken back all that it changed.
    pub taken_back: bool,
    /// It is past the age limit, or its session was deleted, so its text is gone.
    pub pruned: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TaskState {
    /// No turn of it is going, and the model has not said that it is done.
    Open,
    Running,
    /// For the user's approval.
    Waiting,
    /// The model finished it, or answered with no call.
    Ended,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum CheckVerdict {
    Passed,
    Failed,
}

/// All that a task's page shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct TaskDetail {
    pub task: Task,
    /// Its one diff. It holds nobody else's edits, and nothing that was undone.
    pub files: Vec<FileDiff>,
    /// Its commands and checks, in order.
    pub commands: Vec<TaskCommand>,
    /// The address of its chat.
    pub address: Option<String>,
    /// The latest change by which the user took back some or all of it. Undoing that change puts it back.
    pub take_back: Option<ChangeId>,
    /// The project is in a git repository, so the task can be committed.
    pub in_repository: bool,
}

/// A command that a task ran, or a finding of its check stage.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct TaskCommand {
    /// The tool, or the name of the check.
    pub name: String,
    pub subject: String,
    pub is_check: bool,
    pub status: Status,
    pub output: String,
    /// Whether its command ran in the sandbox. It is set in auto mode alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub sandboxed: Option<bool>,
}

/// Who else changed a task's file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangedBy {
    /// The user, or a program of theirs.
    User,
    Task {
        task: String,
        asker: Asker,
        request: String,
    },
    /// One of several commands that ran at once.
    Commands,
}

/// A commit of one task's files, before it is made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct TaskCommit {
    /// A message to start from.
    pub message: String,
    /// The task's files that differ from the last commit.
    pub files: Vec<CommittedFile>,
    /// Those that are left out, as secret or denied.
    pub withheld: Vec<String>,
    /// Names the files as they are.
    pub fingerprint: String,
}

/// A file with the lines that it gains and loses in a commit, which holds all of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct CommittedFile {
    pub path: String,
    pub added: usize,
    pub removed: usize,
    /// Its counts are not the task's, so it holds other edits too, or a part of the task is committed already.
    pub differs: bool,
}
