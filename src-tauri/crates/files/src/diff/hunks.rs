//! The diff of one file's bytes.

use std::ops::Range;
use std::time::Duration;

use similar::{DiffOp, DiffTag};

use super::heading::heading;
use super::{DiffLine, Hunk, LineKind, compare, compare_within};
use crate::text::{Format, RawLine, raw_lines};

const CONTEXT: usize = 3;
/// How far ahead a changed line is looked for, among the lines added around it.
const LOOKAHEAD: usize = 8;
const MAX_BYTES_FOR_WORDS: usize = 2000;
/// Longer lines than that are minified text. Their changes are marked too, in a time that grows only with their length.
const TIME_PER_BYTE: Duration = Duration::from_micros(1);
const MAX_MARKED_BYTES: usize = 2 << 20;

/// One version of a file.
pub(super) struct Side<'a> {
    pub bytes: &'a [u8],
    pub format: Format,
    pub lines: Vec<RawLine>,
}

/// In one hunk, these old bytes become those new bytes.
pub(super) type Swaps = Vec<(Range<usize>, Range<usize>)>;

impl<'a> Side<'a> {
    /// A BOM that only one side has is shown, as a part of the first line.
    pub fn new(bytes: &'a [u8], format: Format, shows_bom: bool) -> Self {
        let format = if shows_bom { Format { bom: 0, ..format } } else { format };
        Self { bytes, format, lines: raw_lines(bytes, format) }
    }

    fn whole_lines(&self) -> Vec<&[u8]> {
        self.lines.iter().map(|line| &self.bytes[line.body.start..line.end]).collect()
    }

    fn span(&self, lines: Range<usize>) -> Range<usize> {
        let start = |index: usize| self.lines.get(index).map_or(self.bytes.len(), |line| line.body.start);
        start(lines.start)..start(lines.end)
    }

    fn line(&self, index: usize, kind: LineKind, old: Option<usize>, new: Option<usize>) -> DiffLine {
        let RawLine { body, ending, .. } = self.lines[index].clone();
        let text = self.format.decode(&self.bytes[body]).into_owned();
        DiffLine { kind, old: old.map(|at| at + 1), new: new.map(|at| at + 1), text, ending, words: Vec::new() }
    }
}

pub(super) fn hunks(old: &Side<'_>, new: &Side<'_>) -> (Vec<Hunk>, Vec<Swaps>) {
    let groups = similar::group_diff_ops(compare(&old.whole_lines(), &new.whole_lines()), CONTEXT);
    let each = groups.iter().map(|group| {
        let mut lines = Vec::new();
        let mut swaps = Vec::new();
        for (tag, from, to) in group.iter().map(DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                lines.extend(from.zip(to).map(|(a, b)| new.line(b, LineKind::Context, Some(a), Some(b))));
                continue;
            }
            let mut removed: Vec<_> = from.clone().map(|at| old.line(at, LineKind::Remove, Some(at), None)).collect();
            let mut added: Vec<_> = to.clone().map(|at| new.line(at, LineKind::Add, None, Some(at))).collect();
            mark_pairs(&mut removed, &mut added);
            lines.extend(removed.into_iter().chain(added));
            swaps.push((old.span(from), new.span(to)));
        }
        (Hunk { lines }, swaps)
    });
    each.unzip()
}

/// The definition that the first change of `hunk` lies in.
pub(super) fn heading_of(hunk: &Hunk, old: &Side<'_>, new: &Side<'_>) -> String {
    match hunk.lines.iter().find(|line| line.kind != LineKind::Context) {
        Some(DiffLine { old: Some(number), .. }) => heading(old, number - 1),
        Some(DiffLine { new: Some(number), .. }) => heading(new, number - 1),
        _ => String::new(),
    }
}

/// Pairs each line of the shorter side with the likeliest one of the longer, in order.
fn mark_pairs(removed: &mut [DiffLine], added: &mut [DiffLine]) {
    let (few, mut many) = if removed.len() <= added.len() { (removed, added) } else { (added, removed) };
    let mut spare = many.len() - few.len();
    for line in few {
        let own = words(&line.text[..line.text.floor_char_boundary(MAX_BYTES_FOR_WORDS)]);
        let likeness = |at: &usize| {
            let other = words(&many[*at].text[..many[*at].text.floor_char_boundary(MAX_BYTES_FOR_WORDS)]);
            let equal = compare(&own, &other).into_iter().filter(|op| op.tag() == DiffTag::Equal);
            let shared: usize = equal.flat_map(|op| &own[op.old_range()]).map(|word| word.trim().len()).sum();
            shared * 1000 / (line.text.len() + many[*at].text.len()).max(1)
        };
        let skipped = if spare == 0 { 0 } else { (0..=spare.min(LOOKAHEAD)).rev().max_by_key(likeness).unwrap_or(0) };
        mark_words(line, &mut many[skipped]);
        many = &mut many[skipped + 1..];
        spare -= skipped;
    }
}

/// Runs of ASCII letters and digits, and every other character alone, since Chinese has no spaces.
fn words(line: &str) -> Vec<&str> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut words = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let length = if in_word(first) { rest.find(|c| !in_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
        words.push(&rest[..length]);
        rest = &rest[length..];
    }
    words
}

/// Where each of `words` starts, and where the last ends, in UTF-16 units.
fn offsets(words: &[&str]) -> Vec<usize> {
    let ends = words.iter().scan(0, |end, word| {
        *end += word.encode_utf16().count();
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

/// Marks nothing in lines that have little in common, where marks would only be noise.
fn mark_words(removed: &mut DiffLine, added: &mut DiffLine) {
    let length = removed.text.len().max(added.text.len());
    if length > MAX_MARKED_BYTES {
        return;
    }
    let is_long = length > MAX_BYTES_FOR_WORDS;
    let old = words(&removed.text);
    let new = words(&added.text);
    let ops = if is_long { compare_within(&old, &new, TIME_PER_BYTE * length as u32) } else { compare(&old, &new) };
    let old_at = offsets(&old);
    let new_at = offsets(&new);
    let equal = ops.iter().filter(|op| op.tag() == DiffTag::Equal).map(DiffOp::old_range);
    let kept: usize = equal.map(|range| old_at[range.end] - old_at[range.start]).sum();
    if kept * 3 < old_at[old.len()].min(new_at[new.len()]) {
        return;
    }
    let marks = |at: &[usize], side: fn(&DiffOp) -> Range<usize>| {
        let changed = ops.iter().filter(|op| op.tag() != DiffTag::Equal).map(side);
        changed.filter(|range| is_long || !range.is_empty()).map(|range| (at[range.start], at[range.end])).collect()
    };
    removed.words = marks(&old_at, DiffOp::old_range);
    added.words = marks(&new_at, DiffOp::new_range);
}
