//! Reads one block: the lines between two fences, or between markers that need no fence.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Fence<'a> {
    pub mark: char,
    pub length: usize,
    indent: usize,
    pub tag: &'a str,
}

impl<'a> Fence<'a> {
    /// Stands in for the fence of a block that has none.
    pub const NONE: Self = Self { mark: ' ', length: 0, indent: 0, tag: "" };

    pub fn on(line: &'a str) -> Option<Self> {
        let rest = line.trim_start_matches([' ', '\t']);
        let mark = rest.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let info = rest.trim_start_matches(mark);
        let length = rest.len() - info.len();
        if length < 3 || mark == '`' && info.contains('`') {
            return None;
        }
        Some(Self { mark, length, indent: margin(line), tag: info.split_whitespace().next().unwrap_or_default() })
    }

    /// An opening fence may also follow a list marker.
    pub fn opening(line: &'a str) -> Option<Self> {
        Self::on(line).or_else(|| {
            let numbered = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
            let rest = numbered.strip_prefix(['-', '*', '+', '.', ')']).filter(|rest| rest.starts_with(' '))?;
            let fence = Self::on(rest)?;
            Some(Self { indent: columns(&line[..line.len() - rest.len()]) + fence.indent, ..fence })
        })
    }

    /// Whether `inner` is of the kind that can end a block that `self` opened.
    pub fn is_matched_by(&self, inner: &Fence<'_>) -> bool {
        *self != Self::NONE && inner.mark == self.mark && inner.length >= self.length && inner.indent <= self.indent + 3
    }

    pub fn has_tag(&self, tags: &[&str]) -> bool {
        tags.iter().any(|tag| self.tag.eq_ignore_ascii_case(tag))
    }
}

#[derive(Debug)]
pub(super) struct Block<'a> {
    pub fence: Fence<'a>,
    /// Its lines, less the fence's indent. Each ends with a newline.
    pub text: String,
    pub closed: bool,
    /// It starts under an indented fence and then has lines left of it, so its true indentation is in doubt.
    pub ragged: bool,
}

impl<'a> Block<'a> {
    /// Reads the block that `fence` opens on the first line of `text`, and gives its length in bytes.
    pub fn fenced(fence: Fence<'a>, text: &str) -> (Self, usize) {
        let mut source = text.split_inclusive('\n');
        let opening = source.next().unwrap_or_default();
        let mut length = opening.len();
        let mut lines = Vec::new();
        let mut nested = 0_usize;
        let mut closed = false;
        for line in source {
            length += line.len();
            match Fence::on(line).filter(|inner| fence.is_matched_by(inner)) {
                Some(inner) if !inner.tag.is_empty() => nested += 1,
                Some(_) if nested > 0 => nested -= 1,
                Some(_) => {
                    closed = true;
                    break;
                }
                None => {}
            }
            lines.push(without_ending(line, opening));
        }
        (Self::of(fence, &lines, fence.indent, closed), length)
    }

    /// Reads from the first line of `text` through the one that `ends` holds for, and gives the length in bytes.
    pub fn bare(text: &str, ends: impl Fn(&str) -> bool) -> (Self, usize) {
        let opening = text.split_inclusive('\n').next().unwrap_or_default();
        let mut length = 0;
        let mut lines = Vec::new();
        let mut closed = false;
        for line in text.split_inclusive('\n') {
            length += line.len();
            lines.push(without_ending(line, opening));
            if ends(line) {
                closed = true;
                break;
            }
        }
        (Self { ragged: false, ..Self::of(Fence::NONE, &lines, margin(opening), closed) }, length)
    }

    fn of(fence: Fence<'a>, lines: &[&str], indent: usize, closed: bool) -> Self {
        let margins = || lines.iter().filter(|line| !line.trim().is_empty()).map(|line| margin(line));
        // Lines that stand left of their fence keep their shape, since indentation can be syntax.
        let removed = margins().min().map_or(indent, |least| least.min(indent));
        let ragged = removed < indent && margins().next().is_some_and(|first| first >= indent);
        let text = lines.iter().flat_map(|line| [outdent(line, removed), "\n"]).collect();
        Self { fence, text, closed, ragged }
    }

    /// The lines that are not blank.
    pub fn filled_lines(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.text.lines().filter(|line| !line.trim().is_empty())
    }
}

/// A carriage return is part of the text, unless the block's opening line has one too.
fn without_ending<'a>(line: &'a str, opening: &str) -> &'a str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    if opening.ends_with("\r\n") { line.strip_suffix('\r').unwrap_or(line) } else { line }
}

fn margin(line: &str) -> usize {
    columns(&line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
}

fn columns(blanks: &str) -> usize {
    blanks.chars().map(|blank| if blank == '\t' { 4 } else { 1 }).sum()
}

fn outdent(mut line: &str, mut indent: usize) -> &str {
    while let Some(rest) = line.strip_prefix([' ', '\t']) {
        let Some(left) = indent.checked_sub(columns(&line[..1])) else { break };
        line = rest;
        indent = left;
    }
    line
}
