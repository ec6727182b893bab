//! What a change has made wrong in a file.

use std::collections::HashMap;
use std::fmt;

use tree_sitter::Node;

use crate::{MAX_SOURCE_BYTES, Position, Source, outline};

const MAX_MESSAGE_CHARS: usize = 400;
const MAX_LINE_CHARS: usize = 200;
const MAX_SYNTAX_ERRORS: usize = 1000;

/// A file before and after a change.
#[derive(Debug, Clone)]
pub struct Revision {
    /// `None` for a new file.
    pub(crate) before: Option<Source>,
    pub(crate) after: Source,
}

impl Revision {
    /// Decodes both versions of the file at `path`. Gives `None` if either is too large to be parsed.
    pub fn new(path: &str, before: Option<&[u8]>, after: &[u8]) -> Option<Self> {
        let fits = before.into_iter().chain([after]).all(|bytes| bytes.len() as u64 <= MAX_SOURCE_BYTES);
        fits.then(|| Self { before: before.map(|bytes| Source::new(path, bytes)), after: Source::new(path, after) })
    }
}

/// A syntax error, or a language server's error or warning. It prints as `path:line:column: message`, then its line.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Problem {
    pub path: String,
    pub at: Position,
    /// One line, which starts with `syntax error`, `error` or `warning`. It may quote the file.
    pub message: String,
    /// The text of the line that it is on, trimmed.
    pub line: String,
}

impl Problem {
    pub(crate) fn new(source: &Source, at: Position, message: &str) -> Self {
        let words = message.split_whitespace().collect::<Vec<_>>().join(" ");
        Self {
            path: source.path.clone(),
            at,
            message: words.chars().take(MAX_MESSAGE_CHARS).collect(),
            line: source.line(at.line).trim().chars().take(MAX_LINE_CHARS).collect(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}\n    {}", self.path, self.at.line, self.at.column, self.message, self.line)
    }
}

/// Gives the syntax errors that a file has after a change and did not have before, if it has a grammar or is JSON.
///
/// A grammar does not know all of its language, so a file is blamed only if it has more errors than it had.
pub fn new_syntax_errors(revision: &Revision) -> Vec<Problem> {
    let Revision { before, after } = revision;
    if after.path.ends_with(".json") {
        // Many such files allow comments, so only one that was plain JSON is held to that.
        let was_plain = before.as_ref().is_some_and(|before| json_error(before).is_none());
        return Vec::from_iter(json_error(after).filter(|_| was_plain));
    }
    let errors = syntax_errors(after);
    if errors.is_empty() {
        return errors;
    }
    let old_errors = before.as_ref().map(syntax_errors).unwrap_or_default();
    if errors.len() > old_errors.len() { only_new(old_errors, errors) } else { Vec::new() }
}

fn json_error(source: &Source) -> Option<Problem> {
    let error = serde_json::from_str::<serde::de::IgnoredAny>(&source.text).err()?;
    let line = error.line().clamp(1, source.line_count().max(1));
    let column = source.line(line).char_indices().take_while(|(at, _)| *at < error.column()).count().max(1);
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    Some(Problem::new(source, Position { line, column }, &format!("syntax error: {cause}")))
}

fn syntax_errors(source: &Source) -> Vec<Problem> {
    let Some(tree) = outline::parse(source) else { return Vec::new() };
    let mut errors = Vec::new();
    outline::walk(&tree, |node| {
        // An error around another says only where the parser found its feet again.
        let is_innermost = node.has_error() && !node.children(&mut node.walk()).any(|child| child.has_error());
        if is_innermost && errors.len() < MAX_SYNTAX_ERRORS {
            errors.push(syntax_error(source, node));
        }
        node.has_error()
    });
    errors
}

fn syntax_error(source: &Source, node: Node<'_>) -> Problem {
    let cause = if node.is_missing() {
        format!("`{}` is missing", node.kind())
    } else {
        "the code from here on cannot be parsed".into()
    };
    let offset = node.start_byte().min(source.text.trim_end().len());
    Problem::new(source, source.position(offset), &format!("syntax error: {cause}"))
}

/// Gives those of `after` that are not in `before`. Lines move and get edited, so an old problem accounts for one with
/// its message on a line with the same text, or failing that, for one with its message anywhere in the file.
pub(crate) fn only_new(mut before: Vec<Problem>, mut after: Vec<Problem>) -> Vec<Problem> {
    for same_line in [true, false] {
        let key = |it: &Problem| (it.path.clone(), it.message.clone(), same_line.then(|| it.line.clone()));
        let mut unmatched: HashMap<_, Vec<Problem>> = HashMap::new();
        for problem in before {
            unmatched.entry(key(&problem)).or_default().push(problem);
        }
        after.retain(|problem| unmatched.get_mut(&key(problem)).and_then(Vec::pop).is_none());
        before = unmatched.into_values().flatten().collect();
    }
    after
}
