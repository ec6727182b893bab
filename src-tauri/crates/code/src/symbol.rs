//! One thing that a file defines.

use crate::{Position, Source};

/// The sort of thing that a [`Symbol`] is.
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
    /// Gives the word that a model is shown, such as `method`.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A definition in a file. Its lines count from 1, and mean something only beside the text that it was found in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// The names around it, joined by dots.
    pub container: String,
    /// Where its name starts.
    pub at: Position,
    pub first_line: usize,
    pub last_line: usize,
    /// Its start up to the body, on one line.
    pub signature: String,
    /// The first line of the comments and decorators above it, or else `first_line`.
    pub(crate) leading_line: usize,
    /// The first and last line of its docstring, or else of each comment above it.
    pub(crate) documentation: Vec<(usize, usize)>,
}

impl Symbol {
    /// Gives its name after those of its containers, as in `Cart.add`.
    pub fn qualified(&self) -> String {
        if self.container.is_empty() { self.name.clone() } else { format!("{}.{}", self.container, self.name) }
    }

    /// Gives the first line of the comments, decorators and attributes above it.
    pub fn leading_line(&self, _source: &Source) -> usize {
        self.leading_line
    }

    /// Gives its docstring, or else the comments above it, as they are written.
    pub fn documentation(&self, source: &Source) -> String {
        self.documentation.iter().map(|(first, last)| source.lines(*first..=*last)).collect()
    }
}
