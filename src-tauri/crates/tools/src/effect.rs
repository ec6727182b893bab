//! What tools ask the engine to do, and how they refuse.

use std::path::PathBuf;

use codedrop_files::{Error, Excerpt, Glob, Hits};
use codedrop_protocol::{Output, Rest, Status};

use crate::{Planned, Words};

/// Turns what a view shows into a result. A refusal may still carry what could be read.
pub type Look = Box<dyn FnOnce(&dyn View) -> Planned<Output>>;

pub type GitCommands = Box<dyn FnOnce(&dyn View) -> Planned<Vec<Words>>>;
/// Is given what each command printed.
pub type GitLook = Box<dyn FnOnce(&[Printed], &dyn View) -> Planned<Then>>;

/// What a call does, other than changing files or running a command.
pub enum Effect {
    /// The user is asked about `paths` first, where the rules say so. The view refuses whatever is not allowed.
    Read {
        paths: Vec<String>,
        look: Look,
    },
    /// Git commands that only read. `look` must leave out the files that the view does not show.
    Git {
        commands: GitCommands,
        look: GitLook,
    },
    /// One skill's text, or the list of them all.
    Skills {
        name: Option<String>,
    },
    ReadJob {
        job: String,
        offset: Option<u64>,
    },
    StopJob {
        job: String,
    },
    ReadHistory,
    Undo {
        count: usize,
    },
    Code(crate::code::Query),
    Web(crate::web::Request),
    Mcp(crate::mcp::Request),
    Model(crate::agent::Errand),
    EnterPlanMode,
    ExitPlanMode {
        plan: String,
    },
    /// Ends the task, unless the turn has something to tell the model.
    Finish {
        summary: String,
    },
}

/// What a git command printed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Printed {
    pub bytes: Vec<u8>,
    /// There was more.
    pub cut: bool,
    /// Its complaint, if it failed.
    pub failure: Option<String>,
}

/// How a call goes on.
pub enum Then {
    Say(Output),
    Ask(crate::agent::Errand),
}

/// What is beneath a folder and not ignored.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Files {
    /// The regular files that may be read unasked.
    pub shown: Vec<String>,
    /// The outermost files and folders that may not.
    pub withheld: Vec<String>,
    /// Those of them whose only fault is that they may hold secrets.
    pub secrets: Vec<String>,
}

/// The project as far as the rules let one call see it.
pub trait View {
    /// This and the next three take a path as it was typed. The others take a resolved one.
    fn read(&self, path: &str, first: u64, last: Option<u64>) -> Planned<Excerpt>;
    /// The listing, and whether it is whole.
    fn tree(&self, path: &str, depth: usize, glob: Option<&Glob>, most_bytes: usize) -> Planned<(String, bool)>;
    fn search(&self, path: &str, pattern: &str, glob: Option<&Glob>) -> Planned<Hits>;
    /// The real path, which need not exist, unless a rule denies reading it.
    fn resolve(&self, path: &str) -> Planned<String>;

    /// A link counts as what it leads to, wherever that is: a virtual environment's Python is one.
    fn exists(&self, path: &str) -> bool;
    fn is_folder(&self, path: &str) -> bool;
    fn files(&self, folder: &str) -> Files;
    /// Whether it is no secret, and may go to the model unasked.
    fn shows(&self, path: &str) -> bool;
    /// A whole text file of modest size, if it is shown. This does not count as the model's reading it.
    fn text(&self, path: &str) -> Option<String>;
    /// Refuses a path that may not be changed, whatever the user says.
    fn check_change(&self, path: &str) -> Planned<()>;
    /// Whether nothing but the mode stands in the way of reading and changing it.
    fn is_ordinary(&self, path: &str) -> bool;

    fn in_repository(&self) -> bool;
    /// Finds a program on the PATH, or by a path from the project's root.
    fn program(&self, name: &str) -> Option<PathBuf>;
    /// An absolute path outside the project, where this call's command may build a program.
    fn scratch_file(&self) -> Option<String>;
    /// The mistakes in the project's skills, subagents and slash commands.
    fn configuration_problems(&self) -> Vec<String>;

    /// The files that this conversation has staged and not committed. This and the next two serve a command's check.
    fn staged(&self) -> Vec<String> {
        Vec::new()
    }
    /// Replaces what [`staged`](Self::staged) gives from now on.
    fn note_staged(&self, _files: Vec<String>) {}
    /// Adds a sentence to the command's result, if it succeeds.
    fn remark(&self, _sentence: String) {}
}

/// Why a call cannot be done, and what to send instead.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub status: Status,
    pub output: Output,
}

impl Refusal {
    pub fn error(output: impl Into<Output>) -> Self {
        Self { status: Status::Error, output: output.into() }
    }

    pub fn denied(output: impl Into<Output>) -> Self {
        Self { status: Status::Denied, output: output.into() }
    }

    /// Says which part of a call is refused.
    pub(crate) fn within(self, part: String) -> Self {
        Self { output: Output::from(part).then(self.output), ..self }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let said = Output::from(error.to_string());
        match error {
            Error::Outside(_) => Self::denied(said),
            Error::Mismatch { closest: Some(lines), .. } => {
                Self::error(said.quote(lines, Rest::Start { advice: "read the file for more".into() }))
            }
            _ => Self::error(said),
        }
    }
}
