//! A source file's text, and places in it.

use std::ops::RangeInclusive;

use codedrop_files::{Root, decode};

use crate::{Language, Purpose, Symbol};

/// Larger source files are generated, and are not parsed.
pub const MAX_SOURCE_BYTES: u64 = 2 << 20;

/// A place in a file. Lines and columns count from 1, and a column counts characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// A file's decoded text, with `\n` for every line ending.
#[derive(Debug, Clone)]
pub struct Source {
    pub path: String,
    pub text: String,
    starts: Vec<usize>,
}

impl Source {
    /// Reads the file at a resolved path, if it has at most [`MAX_SOURCE_BYTES`].
    pub fn read(root: &Root, path: &str) -> codedrop_files::Result<Self> {
        Ok(Self::new(path, &root.bytes(path, MAX_SOURCE_BYTES)?))
    }

    /// Decodes `bytes`. The path only names the file and its language.
    pub fn new(path: &str, bytes: &[u8]) -> Self {
        let mut text = decode(bytes, None);
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        let ends = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Self { path: path.into(), starts: std::iter::once(0).chain(ends).collect(), text }
    }

    /// Finds what it defines: by its grammar, or by its layout if it is a program in another language.
    pub fn symbols(&self) -> Vec<Symbol> {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        match Language::of(name) {
            Some(_) => crate::outline::symbols(self),
            None if matches!(Purpose::of(name), Purpose::Source | Purpose::Test) => crate::layout::symbols(self),
            None => Vec::new(),
        }
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Gives one line without its ending, or nothing beyond the end of the file.
    pub fn line(&self, number: usize) -> &str {
        self.lines(number..=number).trim_end_matches('\n')
    }

    /// Gives those of the lines that exist, with their endings.
    pub fn lines(&self, numbers: RangeInclusive<usize>) -> &str {
        let at = |line: usize| self.starts[line.min(self.line_count())];
        self.text.get(at(numbers.start().saturating_sub(1))..at(*numbers.end())).unwrap_or_default()
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|start| *start <= offset);
        Position { line, column: self.text.get(self.starts[line - 1]..offset).unwrap_or_default().chars().count() + 1 }
    }

    /// The name that `at` is in or just behind, and where it starts.
    pub fn word_at(&self, at: Position) -> Option<(String, Position)> {
        let chars: Vec<char> = self.line(at.line).chars().collect();
        let inside = [1, 2].into_iter().filter_map(|back| at.column.checked_sub(back));
        let inside = inside.into_iter().find(|index| chars.get(*index).copied().is_some_and(is_word))?;
        let start = chars[..inside].iter().rposition(|c| !is_word(*c)).map_or(0, |before| before + 1);
        Some((chars[start..].iter().take_while(|c| is_word(**c)).collect(), Position { column: start + 1, ..at }))
    }

    /// Where `name` stands as a whole word in code. Without a grammar, comments and strings count too.
    pub fn uses(&self, name: &str) -> Vec<Position> {
        let mut offsets = self.offsets(name).peekable();
        let tree = offsets.peek().and_then(|_| crate::outline::parse(self));
        let in_code = |at: &usize| tree.as_ref().is_none_or(|tree| !crate::outline::is_prose(tree, *at));
        offsets.filter(in_code).map(|at| self.position(at)).collect()
    }

    /// Where `name` stands as a whole word, in code or not.
    pub fn mentions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Position> + 'a {
        self.offsets(name).map(|at| self.position(at))
    }

    fn offsets<'a>(&'a self, name: &'a str) -> impl Iterator<Item = usize> + 'a {
        self.text.match_indices(name).map(|(at, _)| at).filter(move |at| {
            !name.is_empty()
                && !self.text[..*at].ends_with(is_word)
                && !self.text[at + name.len()..].starts_with(is_word)
        })
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}
