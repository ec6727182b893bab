//! What tools ask the engine to do, and how they refuse.

use codedrop_files::{Error, Excerpt, Glob, Hits};
use codedrop_protocol::{Output, Rest, Status};

use crate::Planned;

/// Turns what a view shows into a result. A refusal may still carry what could be read.
pub type Look = Box<dyn FnOnce(&dyn View) -> Planned<Output>>;

/// What a call does, other than changing files or running a command.
pub enum Effect {
    /// The user is asked about `paths` first, where the rules say so. The view refuses whatever is not allowed.
    Read {
        paths: Vec<String>,
        look: Look,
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
}

/// A command to run.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Run {
    pub line: String,
    /// As it was typed.
    pub folder: String,
    /// In seconds. `None` leaves it to the settings.
    pub timeout: Option<u64>,
    pub background: bool,
}

/// The project as far as the rules let one call see it. Paths are as they were typed.
pub trait View {
    fn read(&self, path: &str, first: u64, last: Option<u64>) -> Planned<Excerpt>;
    /// The listing, and whether it is whole.
    fn tree(&self, path: &str, depth: usize, glob: Option<&Glob>, most_bytes: usize) -> Planned<(String, bool)>;
    fn search(&self, path: &str, pattern: &str, glob: Option<&Glob>) -> Planned<Hits>;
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
