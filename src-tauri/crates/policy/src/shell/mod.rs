//! Takes a command line apart into simple commands.

mod posix;
mod powershell;
mod spellings;

pub(crate) use spellings::{program, spellings};

/// The language of the shell that will run a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    /// Also stands for any shell that is not POSIX: only a line with no operator at all is understood.
    PowerShell,
}

/// When a pipeline runs, given how the one before it ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joiner {
    Always,
    OnSuccess,
    OnFailure,
}

/// Programs joined by `|`, each as its literal words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pipeline {
    pub joiner: Joiner,
    pub programs: Vec<Vec<String>>,
}

/// One program and its arguments.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Simple {
    /// As it was typed.
    pub text: String,
    /// Without quotes. An expansion stays as it was typed.
    pub words: Vec<String>,
    /// It starts with variable assignments, which are not among the words.
    pub assigns: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Script {
    /// Every simple command, also those inside substitutions, loops and functions.
    pub commands: Vec<Simple>,
    /// The files that redirections name.
    pub redirected: Vec<Redirect>,
    /// Text that is fed to a command's input.
    pub fed: Vec<String>,
    /// The whole line, if it is nothing but literal words joined by `&&`, `||`, `;` or `|`.
    pub pipelines: Option<Vec<Pipeline>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Redirect {
    pub path: String,
    pub writes: bool,
}

impl Script {
    pub fn parse(line: &str, dialect: Dialect) -> Self {
        match dialect {
            Dialect::Posix => posix::parse(line),
            Dialect::PowerShell => powershell::parse(line),
        }
    }
}
