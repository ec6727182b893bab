//! Splits a reply into prose and the items that may be calls, leaving out what the model only thought.
//!
//! The scan goes forward once. Whatever an item holds is consumed with it, so nothing in a block, a value or a thought
//! is ever taken for an item of its own.

use std::collections::HashMap;

use super::blocks::{Block, Fence};
use super::markup::{self, Invocation};
use super::tags::{Tag, Thinking, tags};
use super::{TAG, arguments, edit_blocks, sections};
use crate::Declaration;

/// Our own marker, and how models misremember it.
const RESULT_MARKERS: [&str; 7] = [
    "[Tool Result]",
    "[Tool Results]",
    "[Tool Output]",
    "【Tool Result】",
    "[工具结果]",
    "【工具结果】",
    "Tool Result:",
];
const RESULT_TAGS: [&str; 8] = [
    "tool_response",
    "tool_result",
    "tool_results",
    "tool_output",
    "tool_output_begin",
    "function_result",
    "function_results",
    "observation",
];
const SENTENCE_ENDS: [char; 8] = ['.', '!', '?', '…', '。', '！', '？', '>'];

#[derive(Debug)]
pub(super) struct Item<'a> {
    pub kind: ItemKind<'a>,
    /// The prose between the item before and this one.
    pub lead: String,
    /// The number of fenced blocks before it.
    pub place: usize,
}

#[derive(Debug)]
pub(super) enum ItemKind<'a> {
    Block(Block<'a>),
    Markup(Invocation),
    /// The model began to write a result itself.
    MadeUpResult,
}

/// The items of `reply`, and the prose after the last one.
pub(super) fn scan<'a>(reply: &'a str, tools: &[&Declaration]) -> (Vec<Item<'a>>, String) {
    let mut scanner = Scanner { text: reply.trim_start_matches('\u{feff}'), tools, ..Scanner::default() };
    while scanner.at < scanner.text.len() {
        scanner.step();
    }
    (scanner.items, scanner.prose)
}

/// Whether `line` is the heading of one of our results, as opposed to a sentence that starts with its name.
pub(super) fn is_result_heading(line: &str) -> bool {
    after_result_marker(line).is_some_and(|rest| {
        let rest = rest.trim_start_matches([' ', '*', '\r', '\n']);
        rest.is_empty() || rest.starts_with([':', '：']) || rest.starts_with("turn ")
    })
}

fn after_result_marker(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t', '#', '*']);
    let speaker = ["User:", "Human:", "用户：", "用户:"].iter().find_map(|speaker| line.strip_prefix(speaker));
    let line = speaker.unwrap_or(line).trim_start_matches([' ', '*']);
    RESULT_MARKERS.iter().find_map(|marker| {
        let (start, rest) = line.split_at_checked(marker.len())?;
        start.eq_ignore_ascii_case(marker).then_some(rest)
    })
}

/// How much had been read at some point, so that what came after can be dropped as thinking.
#[derive(Debug, Clone, Copy, Default)]
struct Mark {
    items: usize,
    prose: usize,
    fences: usize,
}

#[derive(Default)]
struct Scanner<'a, 't> {
    text: &'a str,
    tools: &'t [&'t Declaration],
    at: usize,
    /// Where the prose on this line starts: at the line's start, or after a thought or an item.
    prose_start: usize,
    line_end: usize,
    /// The line is a `>` quotation.
    quoted: bool,
    /// For each length of a run of backticks, where the line's last one starts.
    last_backticks: Option<HashMap<usize, usize>>,
    /// Set by an opening tag that may only have been mentioned. It counts if a closing tag follows.
    possible_thought: Option<Mark>,
    items: Vec<Item<'a>>,
    prose: String,
    fences: usize,
}

impl<'a> Scanner<'a, '_> {
    fn step(&mut self) {
        if self.at >= self.line_end {
            self.start_line();
        }
        if self.at == self.prose_start && !self.quoted && self.read_line_start() {
            return;
        }
        let line = self.line();
        match line.find(['`', '*', '<', '[', '◁']) {
            None => self.keep(line.len()),
            Some(0) if line.starts_with('`') => self.read_backticks(),
            Some(0) if line.starts_with('*') => self.read_star(),
            Some(0) => match Tag::at(line) {
                Some(tag) => self.read_tag(&tag),
                None => self.keep(line.ceil_char_boundary(1)),
            },
            Some(plain) => self.keep(plain),
        }
    }

    fn start_line(&mut self) {
        self.line_end = self.rest().find('\n').map_or(self.text.len(), |end| self.at + end + 1);
        self.prose_start = self.at;
        self.quoted = self.line().trim_start().starts_with('>');
        self.last_backticks = None;
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// What is left of the line, with its ending.
    fn line(&self) -> &'a str {
        &self.text[self.at..self.line_end]
    }

    fn next_line(&self) -> &'a str {
        self.text[self.line_end..].trim_start().lines().next().unwrap_or_default()
    }

    /// The prose before the cursor on its line.
    fn before(&self) -> &'a str {
        &self.text[self.prose_start..self.at]
    }

    fn is_mid_sentence(&self) -> bool {
        let before = self.before().trim_end();
        !before.is_empty() && !before.ends_with(SENTENCE_ENDS)
    }

    /// Takes `length` bytes as prose.
    fn keep(&mut self, length: usize) {
        self.prose.push_str(&self.rest()[..length]);
        self.at += length;
    }

    fn skip(&mut self, length: usize) {
        self.at += length;
        self.prose_start = self.at;
    }

    fn push(&mut self, kind: ItemKind<'a>) {
        self.items.push(Item { kind, lead: std::mem::take(&mut self.prose), place: self.fences });
    }

    fn push_block(&mut self, (block, length): (Block<'a>, usize)) {
        let is_fenced = block.fence != Fence::NONE;
        self.push(ItemKind::Block(block));
        self.fences += usize::from(is_fenced);
        self.skip(length);
    }

    /// Reads what counts only at the start of a line. Gives whether that moved the cursor.
    fn read_line_start(&mut self) -> bool {
        let line = self.line();
        if let Some(fence) = Fence::opening(line) {
            self.push_block(Block::fenced(fence, self.rest()));
        } else if sections::opens(line) {
            self.push_block(Block::bare(self.rest(), sections::closes));
        } else if self.begins_patch(line.trim_start()) {
            self.push_block(Block::bare(self.rest(), edit_blocks::ends_patch));
        } else {
            if is_result_heading(line) || after_result_marker(line).is_some() && !self.items.is_empty() {
                self.push(ItemKind::MadeUpResult);
            }
            return false;
        }
        true
    }

    fn begins_patch(&self, line: &str) -> bool {
        edit_blocks::begins_patch(line) && self.next_line().chars().next().is_none_or(|first| first == '*')
    }

    fn read_star(&mut self) {
        if !self.quoted && self.begins_patch(self.line()) {
            self.push_block(Block::bare(self.rest(), edit_blocks::ends_patch));
        } else {
            self.keep(1);
        }
    }

    /// Reads inline code, or a call whose fence follows a sentence on its line.
    fn read_backticks(&mut self) {
        let line = self.line();
        let width = line.len() - line.trim_start_matches('`').len();
        if self.recurs_on_line(width) {
            let closing = backtick_runs(line).skip(1).find(|(_, other)| *other == width);
            return self.keep(closing.map_or(0, |(start, _)| start) + width);
        }
        let opens_call = |fence: &Fence<'_>| fence.has_tag(&[TAG]) && arguments::may_start_call(self.next_line());
        match Fence::on(line).filter(|fence| !self.quoted && opens_call(fence)) {
            Some(fence) => self.push_block(Block::fenced(fence, self.rest())),
            None => self.keep(width),
        }
    }

    fn recurs_on_line(&mut self, width: usize) -> bool {
        let at = self.at;
        let runs = backtick_runs(self.line()).map(|(start, width)| (width, at + start));
        self.last_backticks.get_or_insert_with(|| runs.collect()).get(&width).is_some_and(|last| *last > at)
    }

    fn read_tag(&mut self, tag: &Tag<'_>) {
        match tag.thinking(&self.rest()[tag.length..]) {
            Some(Thinking::Starts(name)) => self.start_thought(tag, name),
            Some(Thinking::Ends(name)) if name != "details" && !self.is_mention(tag) => self.end_thought(tag),
            _ if self.quoted || tag.bracket != '<' || tag.closing => self.keep(tag.length),
            _ if tag.is(&RESULT_TAGS) && !self.is_mid_sentence() && !self.items.is_empty() => {
                self.push(ItemKind::MadeUpResult);
                self.keep(tag.length);
            }
            _ => self.read_markup(tag),
        }
    }

    fn start_thought(&mut self, tag: &Tag<'_>, name: &'static str) {
        let rest = self.rest();
        let follows_sentence = !self.is_mid_sentence() && !rest[tag.length..].starts_with(' ');
        // A word in square brackets is more often a heading or a link.
        let is_tag = tag.bracket != '[' || tag.name == "THINK";
        if is_tag && (follows_sentence || self.before().trim_end().is_empty()) {
            let mut ends = tags(rest).map(|(at, tag)| (at + tag.length, tag));
            let end = ends.find(|(end, tag)| tag.thinking(&rest[*end..]) == Some(Thinking::Ends(name)));
            self.skip(end.map_or(rest.len(), |(end, _)| end));
        } else {
            self.possible_thought =
                Some(Mark { items: self.items.len(), prose: self.prose.len(), fences: self.fences });
            self.keep(tag.length);
        }
    }

    /// Some models leave out the opening tag, and then all that came before was thinking.
    fn end_thought(&mut self, tag: &Tag<'_>) {
        let mark = self.possible_thought.take().unwrap_or_default();
        if let Some(first) = self.items.drain(mark.items..).next() {
            self.prose = first.lead;
        }
        self.prose.truncate(mark.prose);
        self.fences = mark.fences;
        self.skip(tag.length);
    }

    /// Whether a closing tag stands as a word in a sentence that goes on.
    fn is_mention(&self, tag: &Tag<'_>) -> bool {
        let set_off = self.before().ends_with([' ', '"', '\'', '“', '「']);
        let next = self.line()[tag.length..].trim_start().chars().next();
        self.possible_thought.is_none()
            && set_off
            && self.is_mid_sentence()
            && next.is_some_and(|next| !next.is_uppercase() && !matches!(next, '`' | '<'))
    }

    fn read_markup(&mut self, tag: &Tag<'_>) {
        let leading = !self.is_mid_sentence() || self.before().trim_end().ends_with([':', '：']);
        let Some((invocations, length)) = markup::read(self.rest(), leading, self.tools) else {
            return self.keep(tag.length);
        };
        // Markup inside a sentence that goes on after it is being talked about.
        let next = self.rest()[length..].trim_start_matches([' ', '\t', '\r']).chars().next();
        let goes_on = |next: char| {
            !matches!(next, '\n' | '<') && self.is_mid_sentence() || next.is_lowercase() && !self.before().is_empty()
        };
        if next.is_some_and(goes_on) {
            return self.keep(length);
        }
        for invocation in invocations {
            self.push(ItemKind::Markup(invocation));
        }
        self.skip(length);
    }
}

/// The start and the width of each run of backticks.
fn backtick_runs(line: &str) -> impl Iterator<Item = (usize, usize)> {
    let starts = line.match_indices('`').map(|(at, _)| at).filter(|at| !line[..*at].ends_with('`'));
    starts.map(|at| (at, line[at..].bytes().take_while(|byte| *byte == b'`').count()))
}
