//! Matching whole lines: exactly, then without trailing blanks, then with another indentation.

use std::ops::Range;

use similar::DiffTag;

use super::Replacement;
use super::indent::{Reindent, indent_of};
use crate::diff::compare;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Exact,
    TrailingBlanks,
    Indentation,
}

impl Way {
    pub const ALL: [Self; 3] = [Self::Exact, Self::TrailingBlanks, Self::Indentation];

    fn essence(self, line: &str) -> &str {
        match self {
            Self::Exact => line,
            Self::TrailingBlanks => line.trim_end(),
            Self::Indentation => line.trim_end().trim_start_matches([' ', '\t']),
        }
    }
}

pub(super) struct Lines<'a> {
    text: &'a str,
    pub lines: Vec<&'a str>,
    /// One more than there are lines.
    starts: Vec<usize>,
    uses_tabs: bool,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        starts.extend(Some(text.len()).filter(|end| starts.last() != Some(end)));
        let whole = starts.windows(2).map(|pair| &text[pair[0]..pair[1]]);
        let lines: Vec<_> = whole.map(|line| line.strip_suffix('\n').unwrap_or(line)).collect();
        let indented = |blank: char| lines.iter().filter(|line| line.starts_with(blank)).count();
        Self { text, starts, uses_tabs: indented('\t') > indented(' '), lines }
    }

    pub fn span(&self, first: usize, count: usize) -> Range<usize> {
        self.starts[first]..self.starts[first + count]
    }

    /// Whether `span` takes in a last line that has no newline.
    pub fn ends_bare(&self, span: &Range<usize>) -> bool {
        span.end == self.text.len() && !self.text.is_empty() && !self.text.ends_with('\n')
    }

    pub fn replacements(&self, search: &str, replace: &str) -> Vec<Replacement> {
        let (old, new): (Vec<_>, Vec<_>) =
            (search.split_terminator('\n').collect(), replace.split_terminator('\n').collect());
        // A search that stops short of its last newline leaves that newline alone.
        let (keeps_newline, adds_newline) = (!search.ends_with('\n'), replace.ends_with('\n'));
        let each = self.find(&Way::ALL, &old, &new).into_iter().map(|(first, mut text)| {
            let mut span = self.span(first, old.len());
            if keeps_newline && !self.ends_bare(&span) {
                span.end -= 1;
            }
            if !adds_newline || !keeps_newline && self.ends_bare(&span) {
                text.pop();
            }
            (span, text)
        });
        each.collect()
    }

    /// For the first of `ways` that finds `old`: each hit's first line, and `new` as it should stand there.
    pub fn find(&self, ways: &[Way], old: &[&str], new: &[&str]) -> Vec<(usize, String)> {
        let hits = |way: Way| {
            let wanted: Vec<_> = old.iter().map(|line| way.essence(line)).collect();
            let windows = self.lines.windows(old.len().max(1)).enumerate();
            let equal = windows
                .filter(|(_, found)| found.iter().zip(&wanted).all(|(line, wanted)| way.essence(line) == *wanted));
            equal.filter_map(|(first, found)| Some((first, self.fitted(way, found, old, new)?))).collect::<Vec<_>>()
        };
        ways.iter().map(|way| hits(*way)).find(|hits| !hits.is_empty()).unwrap_or_default()
    }

    /// `new` in the file's indentation. The lines that it merely repeats stay as the file has them.
    fn fitted(&self, way: Way, found: &[&str], old: &[&str], new: &[&str]) -> Option<String> {
        if way == Way::Exact {
            return Some(new.iter().flat_map(|line| [*line, "\n"]).collect());
        }
        let reindent = match way {
            Way::Indentation => Some(Reindent::between(old, found, new, self.uses_tabs)?),
            _ => None,
        };
        let mut text = String::new();
        for op in compare(old, new) {
            if op.tag() == DiffTag::Equal {
                text.extend(found[op.old_range()].iter().flat_map(|line| [*line, "\n"]));
                continue;
            }
            for line in &new[op.new_range()] {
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
