//! Finds where an edit belongs. An edit that fits nowhere, or in two places, is refused.

mod closest;
mod codex_patch;
mod indent;
mod lines;
mod occurrences;
mod patch;
mod revision;
mod unified_diff;

use std::ops::Range;

pub(crate) use closest::describe_character;
pub(crate) use patch::apply_patch;
pub(crate) use revision::Revision;
pub use unified_diff::{FilePatch, parse_patch};

use crate::{Error, Result};

const MAX_LINES_NAMED: usize = 12;
/// How many bytes one call may search in one file, counted anew for each of its edits or hunks.
const MAX_SEARCHED_BYTES: u64 = 5 << 30;
/// Taking text apart into lines costs about this many times as much as scanning it.
const LINE_COST: u64 = 32;

/// Replaces `search` by `replace`. Line endings in either do not matter.
#[derive(Debug, Clone, Copy, Default)]
pub struct Edit<'a> {
    pub search: &'a str,
    pub replace: &'a str,
    /// It is a SEARCH section: whole lines are preferred to a fragment, and a fragment never splits a name.
    pub section: bool,
    /// Replace every hit.
    pub all: bool,
}

/// Why one of several edits to a file was refused.
#[derive(Debug)]
#[non_exhaustive]
pub struct EditError {
    /// The edit's index, unless the fault is the file's or that of all edits together.
    pub edit: Option<usize>,
    pub error: Error,
}

pub(crate) type Replacement = (Range<usize>, String);

/// Counts the searching that a call has done, so that very many edits to a very large file are refused quickly.
struct Budget<'a> {
    path: &'a str,
    spent: u64,
}

impl<'a> Budget<'a> {
    fn new(path: &'a str) -> Self {
        Self { path, spent: 0 }
    }

    fn spend_on_scan(&mut self, bytes: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent <= MAX_SEARCHED_BYTES {
            return Ok(());
        }
        Err(Error::Refused(format!(
            "These are too many edits for a file as large as `{}`. Send them in several calls, or use a command.",
            self.path
        )))
    }

    fn spend_on_lines(&mut self, regions: &[Range<usize>]) -> Result<()> {
        self.spend_on_scan(regions.iter().map(|region| region.len() as u64 * LINE_COST).sum())
    }
}

/// The refusal of text that occurs at each of `hits`, which are in order.
fn ambiguous(path: &str, text: &str, what: &str, hits: &[Range<usize>], remedy: &str) -> Error {
    let line = |hit: &Range<usize>| memchr::memchr_iter(b'\n', &text.as_bytes()[..hit.start]).count() + 1;
    let named = hits.iter().take(MAX_LINES_NAMED).map(|hit| line(hit).to_string()).collect::<Vec<_>>().join(", ");
    let more = if hits.len() > MAX_LINES_NAMED { ", …" } else { "" };
    let message = format!("{what} occurs {} times in `{path}` (lines {named}{more}). {remedy}", hits.len());
    Error::Mismatch { path: path.into(), message, closest: None }
}
