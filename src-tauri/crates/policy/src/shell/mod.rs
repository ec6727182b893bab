//! Takes a command line apart into simple commands.

mod aliases;
mod posix;
mod powershell;
mod rewrites;
mod scan;
mod spellings;

use std::ops::Range;

pub(crate) use aliases::cmdlet_named;
pub(crate) use powershell::Argument;
pub(crate) use spellings::{program, spellings};
use tree_sitter::{Language, Node, Parser, Tree};

const BLANKS: [char; 2] = [' ', '\t'];

/// The language of the shell that will run a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    PowerShell,
    /// Any other shell, such as `cmd` or fish: only a line with no operator at all is understood.
    Other,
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
    /// The words as PowerShell binds them. Empty if no PowerShell reads them.
    pub arguments: Vec<Argument>,
    /// PowerShell's redirections that name no file, such as `2>&1`. They are not among the words.
    pub streams: Vec<String>,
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
            Dialect::Other => scan::parse(line),
        }
    }
}

fn tree_of(line: &str, grammar: &Language) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    parser.parse(line, None)
}

/// Every node of `tree`, in the order of the text.
fn nodes(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let mut pending = vec![tree.root_node()];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        let first = pending.len();
        pending.extend(node.children(&mut node.walk()));
        pending[first..].reverse();
        Some(node)
    })
}

/// The `commands` that lie at `spans`, if nothing but an operator or a line break lies between them.
fn pipelines(line: &str, spans: &[Range<usize>], commands: &[Simple]) -> Option<Vec<Pipeline>> {
    let trimmed = |range: Range<usize>| line.get(range).map(|gap| gap.trim_matches([' ', '\t', '\n']));
    let mut pipelines: Vec<Pipeline> = Vec::new();
    let mut end = 0;
    for (span, simple) in spans.iter().zip(commands) {
        let gap = line.get(end..span.start)?;
        let joiner = match (trimmed(end..span.start)?, pipelines.last_mut()) {
            ("", None) | (";", Some(_)) => Some(Joiner::Always),
            ("", Some(_)) if gap.contains('\n') => Some(Joiner::Always),
            ("&&", Some(_)) => Some(Joiner::OnSuccess),
            ("||", Some(_)) => Some(Joiner::OnFailure),
            ("|", Some(last)) => {
                last.programs.push(simple.words.clone());
                None
            }
            _ => return None,
        };
        pipelines.extend(joiner.map(|joiner| Pipeline { joiner, programs: vec![simple.words.clone()] }));
        end = span.end;
    }
    (!pipelines.is_empty() && matches!(trimmed(end..line.len())?, "" | ";")).then_some(pipelines)
}
