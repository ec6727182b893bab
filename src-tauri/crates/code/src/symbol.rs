//! One thing that a file defines.

use crate::{Position, Source};

const MOST_LEADING_LINES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Class,
    Struct,
    Interface,
    Trait,
    Enum,
    Type,
    Module,
    Function,
    Method,
    Macro,
    Constant,
    Variable,
    Field,
    /// A function without its body.
    Declaration,
}

impl Kind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// The names around it, joined by dots.
    pub container: String,
    /// Of its name.
    pub at: Position,
    pub first_line: usize,
    pub last_line: usize,
    /// Its start up to the body, on one line.
    pub signature: String,
    /// The first and last line of a Python docstring.
    pub(crate) docstring: Option<(usize, usize)>,
}

impl Symbol {
    pub fn qualified(&self) -> String {
        if self.container.is_empty() { self.name.clone() } else { format!("{}.{}", self.container, self.name) }
    }

    /// The first line of the comments, decorators and attributes above it.
    pub fn leading_line(&self, source: &Source) -> usize {
        let hash_comments = crate::Language::of(&source.path).is_some_and(|language| language.family == "python");
        let (mut first, mut in_block) = (self.first_line, false);
        for number in (1..self.first_line).rev().take(MOST_LEADING_LINES) {
            let line = source.line(number).trim();
            in_block |= line.ends_with("*/") && (line.starts_with("/*") || !line.contains("/*"));
            let marked = ["//", "@", "#[", "template"].iter().any(|mark| line.starts_with(mark));
            if !(in_block || marked || hash_comments && line.starts_with('#')) {
                break;
            }
            in_block &= !line.contains("/*");
            first = number;
        }
        first
    }

    /// Its docstring, or else the comments above it, as they are written.
    pub fn documentation(&self, source: &Source) -> String {
        if let Some((first, last)) = self.docstring {
            return source.lines(first..=last).to_owned();
        }
        let above = source.lines(self.leading_line(source)..=self.first_line - 1).split_inclusive('\n');
        above.filter(|line| !["@", "#[", "template"].iter().any(|mark| line.trim().starts_with(mark))).collect()
    }
}
