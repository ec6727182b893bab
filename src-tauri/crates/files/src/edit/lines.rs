//! Matching whole lines: exactly, then without trailing blanks, then with another indentation.

use std::cell::{LazyCell, OnceCell};
use std::ops::Range;

use memchr::memmem::{self, Finder};
use similar::{DiffOp, DiffTag};

use super::indent::{Reindent, indent_of};
use super::occurrences;
use crate::diff::compare;

/// A line that occurs more often than this says little about where its neighbours are.
const MAX_ANCHOR_HITS: usize = 16;
const MAX_ANCHORS_TRIED: usize = 4;
/// With more lines than this in all hits together, they count as hits without a look at their indentation.
const MAX_LINES_REINDENTED: usize = 1_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Exact,
    TrailingBlanks,
    Indentation,
}

impl Way {
    pub const ALL: [Self; 3] = [Self::Exact, Self::TrailingBlanks, Self::Indentation];

    /// The part of a line that must be equal.
    pub fn essence(self, line: &str) -> &str {
        match self {
            Self::Exact => line,
            Self::TrailingBlanks => line.trim_end(),
            Self::Indentation => line.trim_end().trim_start_matches([' ', '\t']),
        }
    }
}

/// Whether more of a file's lines are indented with tabs than with spaces. It is counted when first needed.
pub(super) type UsesTabs<'a> = LazyCell<bool, Box<dyn FnOnce() -> bool + 'a>>;

pub(super) fn uses_tabs(text: &str) -> UsesTabs<'_> {
    let count = move |start: &str| {
        memmem::find_iter(text.as_bytes(), start).count() + usize::from(text.starts_with(&start[1..]))
    };
    LazyCell::new(Box::new(move || count("\n\t") > count("\n ")))
}

/// Where each line starts, and then where the last one ends.
pub(super) fn line_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
    if starts.last() != Some(&text.len()) {
        starts.push(text.len());
    }
    starts
}

/// Whether `span` takes in a last line that has no newline.
pub(super) fn ends_bare(text: &str, span: &Range<usize>) -> bool {
    span.end == text.len() && !text.is_empty() && !text.ends_with('\n')
}

/// Joins the regions that overlap. They are in the order of their starts.
pub(super) fn merged(regions: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut merged: Vec<Range<usize>> = Vec::new();
    for region in regions {
        match merged.last_mut() {
            Some(last) if region.start < last.end => last.end = last.end.max(region.end),
            _ => merged.push(region),
        }
    }
    merged
}

/// The places where some lines stand, and the way in which they match there.
pub(super) struct LineHits {
    pub way: Way,
    pub spans: Vec<Range<usize>>,
}

/// Replaces the lines `old`, of which there is at least one, by the lines `new`.
pub(super) struct LineEdit<'a, 't> {
    pub old: Vec<&'a str>,
    new: Vec<&'a str>,
    uses_tabs: &'a UsesTabs<'t>,
    steps: OnceCell<Vec<DiffOp>>,
}

impl<'a, 't> LineEdit<'a, 't> {
    pub fn new(old: Vec<&'a str>, new: Vec<&'a str>, uses_tabs: &'a UsesTabs<'t>) -> Self {
        Self { old, new, uses_tabs, steps: OnceCell::new() }
    }

    /// The parts of `text` that could hold the old lines: those around one of them that is rare, or else all of it.
    pub fn regions(&self, text: &str) -> Vec<Range<usize>> {
        let essences = self.old.iter().map(|line| Way::Indentation.essence(line));
        let mut anchors: Vec<_> = essences.enumerate().filter(|(_, line)| !line.is_empty()).collect();
        anchors.sort_by_key(|(_, line)| std::cmp::Reverse(line.len()));
        for (place, anchor) in anchors.into_iter().take(MAX_ANCHORS_TRIED) {
            let starts: Vec<_> = lines_that_read(text, anchor).take(MAX_ANCHOR_HITS + 1).collect();
            if starts.len() <= MAX_ANCHOR_HITS {
                let bytes = text.as_bytes();
                return merged(starts.into_iter().map(|at| {
                    let start = memchr::memrchr_iter(b'\n', &bytes[..at]).nth(place).map_or(0, |end| end + 1);
                    let end = memchr::memchr_iter(b'\n', &bytes[at..]).nth(self.old.len() - place - 1);
                    start..end.map_or(text.len(), |end| at + end + 1)
                }));
            }
        }
        std::iter::once(0..text.len()).collect()
    }

    /// The hits of the first of `ways` that finds the old lines. Each of `regions` is whole lines of `text`.
    pub fn find(&self, text: &str, regions: &[Range<usize>], ways: &[Way]) -> Option<LineHits> {
        ways.iter().find_map(|&way| {
            let wanted: Vec<_> = self.old.iter().map(|line| way.essence(line)).collect();
            let mut spans = Vec::new();
            for region in regions {
                let part = &text[region.clone()];
                let firsts =
                    occurrences::in_sequence(part.split_terminator('\n').map(|line| way.essence(line)), &wanted);
                let starts = LazyCell::new(|| line_starts(part));
                let offset = |line: usize| region.start + starts[line];
                spans.extend(firsts.into_iter().map(|first| offset(first)..offset(first + wanted.len())));
            }
            if way == Way::Indentation && spans.len() * (self.old.len() + self.new.len()) <= MAX_LINES_REINDENTED {
                spans.retain(|span| {
                    self.reindent(&text[span.clone()].split_terminator('\n').collect::<Vec<_>>()).is_some()
                });
            }
            (!spans.is_empty()).then_some(LineHits { way, spans })
        })
    }

    fn reindent<'f>(&self, found: &[&'f str]) -> Option<Reindent<'f>>
    where
        'a: 'f,
    {
        Reindent::between(&self.old, found, &self.new, **self.uses_tabs)
    }

    /// The new lines as they should stand in place of `found`. Those that merely repeat stay as the file has them.
    pub fn fitted(&self, way: Way, found: &str) -> Option<String> {
        if way == Way::Exact {
            return Some(self.new.iter().flat_map(|line| [*line, "\n"]).collect());
        }
        let found: Vec<_> = found.split_terminator('\n').collect();
        let reindent = if way == Way::Indentation { Some(self.reindent(&found)?) } else { None };
        let mut text = String::new();
        for step in self.steps.get_or_init(|| compare(&self.old, &self.new)) {
            if step.tag() == DiffTag::Equal {
                text.extend(found[step.old_range()].iter().flat_map(|line| [*line, "\n"]));
                continue;
            }
            for line in &self.new[step.new_range()] {
                let indent = indent_of(line);
                match reindent.as_ref().filter(|_| !line.trim().is_empty()) {
                    Some(reindent) => text.push_str(&reindent.apply(indent)?),
                    None => text.push_str(indent),
                }
                text.extend([&line[indent.len()..], "\n"]);
            }
        }
        Some(text)
    }
}

/// The start of each line that is `essence` and blanks.
fn lines_that_read<'a>(text: &'a str, essence: &'a str) -> impl Iterator<Item = usize> + 'a {
    let finder = Finder::new(essence);
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let at = end + finder.find(&bytes[end..])?;
            let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |before| before + 1);
            end = memchr::memchr(b'\n', &bytes[at..]).map_or(text.len(), |after| at + after);
            if Way::Indentation.essence(&text[start..end]) == essence {
                return Some(start);
            }
        }
    })
}
