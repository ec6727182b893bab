//! Splits a reply into prose and fenced blocks, leaving out what the model only thought.

use std::ops::Range;

const THINKING: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

#[derive(Debug, Clone, Copy)]
pub(super) struct Fence<'a> {
    pub mark: char,
    pub length: usize,
    indent: usize,
    pub tag: &'a str,
}

impl<'a> Fence<'a> {
    fn on(line: &'a str) -> Option<Self> {
        let rest = line.trim_start_matches([' ', '\t']);
        let mark = rest.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let info = rest.trim_start_matches(mark);
        let length = rest.len() - info.len();
        let tag = info.split_whitespace().next().unwrap_or_default();
        let indent = columns(&line[..line.len() - rest.len()]);
        (length >= 3 && !(mark == '`' && info.contains('`'))).then_some(Self { mark, length, indent, tag })
    }

    /// An opening fence may also follow a list marker.
    fn opening(line: &'a str) -> Option<Self> {
        Self::on(line).or_else(|| {
            let numbered = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
            let rest = numbered.strip_prefix(['-', '*', '+', '.', ')']).filter(|rest| rest.starts_with(' '))?;
            let fence = Self::on(rest)?;
            Some(Self { indent: columns(&line[..line.len() - rest.len()]) + fence.indent, ..fence })
        })
    }

    /// Whether `inner` is of the kind that can end a block that `self` opened.
    pub fn is_matched_by(&self, inner: &Fence<'_>) -> bool {
        inner.mark == self.mark && inner.length >= self.length && inner.indent <= self.indent + 3
    }
}

#[derive(Debug)]
pub(super) struct Block<'a> {
    pub fence: Fence<'a>,
    /// The lines between the fences, less the fence's indent. Each ends with a newline.
    pub text: String,
    pub closed: bool,
    /// The prose between the block before and this one.
    pub lead: String,
}

/// The blocks, and the prose after the last one.
pub(super) fn split(reply: &str) -> (Vec<Block<'_>>, String) {
    let mut rest = reply.trim_start_matches('\u{feff}');
    let (mut blocks, mut prose) = (Vec::new(), String::new());
    while let Some(line) = rest.split_inclusive('\n').next() {
        if let Some(fence) = Fence::opening(line) {
            rest = &rest[line.len()..];
            let (text, closed) = read_block(&fence, line.ends_with("\r\n"), &mut rest);
            blocks.push(Block { fence, text, closed, lead: std::mem::take(&mut prose) });
        } else if let Some(thought) = thought_in(line, rest) {
            prose.push_str(&rest[..thought.start]);
            rest = &rest[thought.end..];
        } else {
            rest = &rest[line.len()..];
            // Some models leave out the opening tag, so all that came before was thinking.
            if THINKING.iter().any(|(_, close)| line.trim() == *close) {
                blocks.clear();
                prose.clear();
            } else {
                prose.push_str(line);
            }
        }
    }
    (blocks, prose)
}

/// The thinking that starts on `line`, the first line of `rest`.
fn thought_in(line: &str, rest: &str) -> Option<Range<usize>> {
    THINKING.iter().find_map(|(open, close)| {
        let start = line.find(open).filter(|&at| line[..at].matches('`').count().is_multiple_of(2))?;
        match rest[start..].find(close) {
            Some(at) => Some(start..start + at + close.len()),
            None => line[..start].trim().is_empty().then_some(start..rest.len()),
        }
    })
}

fn read_block(fence: &Fence<'_>, crlf: bool, rest: &mut &str) -> (String, bool) {
    let mut lines = Vec::new();
    let mut nested = 0_usize;
    let mut closed = false;
    for line in rest.split_inclusive('\n') {
        *rest = &rest[line.len()..];
        match Fence::on(line).filter(|inner| fence.is_matched_by(inner)) {
            Some(inner) if !inner.tag.is_empty() => nested += 1,
            Some(_) if nested > 0 => nested -= 1,
            Some(_) => {
                closed = true;
                break;
            }
            None => {}
        }
        let line = line.strip_suffix('\n').unwrap_or(line);
        lines.push(if crlf { line.strip_suffix('\r').unwrap_or(line) } else { line });
    }
    // Lines that stand left of their fence keep their shape, since indentation can be syntax.
    let indents = lines.iter().filter(|line| !line.trim().is_empty());
    let least = indents.map(|line| columns(&line[..line.len() - line.trim_start_matches([' ', '\t']).len()])).min();
    let indent = least.map_or(fence.indent, |least| least.min(fence.indent));
    (lines.iter().flat_map(|line| [outdent(line, indent), "\n"]).collect(), closed)
}

fn columns(blanks: &str) -> usize {
    blanks.chars().map(|blank| if blank == '\t' { 4 } else { 1 }).sum()
}

fn outdent(mut line: &str, mut indent: usize) -> &str {
    while let Some(rest) = line.strip_prefix([' ', '\t']) {
        let Some(left) = indent.checked_sub(columns(&line[..1])) else { break };
        (line, indent) = (rest, left);
    }
    line
}
