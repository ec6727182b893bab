//! Applies a diff's hunks. Line numbers are a hint: they only choose among equal contexts.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::lines::{LineEdit, LineHits, UsesTabs, Way, ends_bare, line_starts, merged, uses_tabs};
use super::revision::replaced;
use super::unified_diff::{Onward, PatchHunk};
use super::{Budget, Replacement, ambiguous, closest};
use crate::text::Document;
use crate::{Error, Result};

/// How many lines after its anchor a hunk is first looked for.
const NEAR_LINES: usize = 100;

pub(crate) fn apply_patch(document: &Document<'_>, hunks: &[PatchHunk]) -> Result<Vec<u8>> {
    if let Some(bytes) = literally(document, hunks) {
        return Ok(bytes);
    }
    let plain = |lines: &[String]| {
        lines.iter().map(|line| line.trim_start_matches('\u{feff}').trim_end_matches('\r').to_owned()).collect()
    };
    let hunks: Vec<_> =
        hunks.iter().map(|hunk| PatchHunk { old: plain(&hunk.old), new: plain(&hunk.new), ..hunk.clone() }).collect();
    document.splice(&locate(document.path, &document.text, &hunks, &Way::ALL)?)
}

/// A diff that spells out carriage returns or a BOM, and has them right, is also believed about the new ones.
fn literally(document: &Document<'_>, hunks: &[PatchHunk]) -> Option<Vec<u8>> {
    let mut lines = hunks.iter().flat_map(|hunk| hunk.old.iter().chain(&hunk.new));
    lines.find(|line| line.ends_with('\r') || line.starts_with('\u{feff}'))?;
    let text = str::from_utf8(&document.bytes).ok()?;
    Some(replaced(text, &locate(document.path, text, hunks, &[Way::Exact]).ok()?).into_bytes())
}

fn locate(path: &str, text: &str, hunks: &[PatchHunk], ways: &[Way]) -> Result<Vec<Replacement>> {
    let target = Target::new(path, text, hunks, ways);
    let mut budget = Budget::new(path);
    let mut found: Vec<Replacement> = Vec::new();
    for (index, hunk) in hunks.iter().enumerate() {
        let cursor = found.last().map_or(0, |(span, _)| target.line_at(span.end));
        let (span, mut new) = target.place(hunk, index + 1, cursor, &mut budget)?;
        let is_bare = ends_bare(text, &span);
        if is_bare && hunk.old.is_empty() {
            new.insert(0, '\n');
        }
        if span.end == text.len() && hunk.bare.1 || is_bare && !hunk.bare.0 {
            new.pop();
        }
        found.push((span, new));
    }
    found.sort_by_key(|(span, _)| (span.start, span.end));
    if found.windows(2).any(|pair| pair[0].0.end > pair[1].0.start) {
        return Err(Error::Refused(format!("Two hunks for `{path}` overlap. Join them into one.")));
    }
    Ok(found)
}

/// The line that a hunk's anchors lead to.
#[derive(Clone, Copy)]
struct Anchor {
    line: usize,
    /// They could lead to no other line.
    is_sure: bool,
}

/// The text that hunks apply to. One pass finds all their lines in it, so no hunk has to search the whole.
struct Target<'a> {
    path: &'a str,
    text: &'a str,
    ways: &'a [Way],
    starts: Vec<usize>,
    /// For each line of a hunk, less its blanks, the indexes of the file's lines that read so.
    places: HashMap<&'a str, Vec<usize>>,
    uses_tabs: UsesTabs<'a>,
}

impl<'a> Target<'a> {
    fn new(path: &'a str, text: &'a str, hunks: &'a [PatchHunk], ways: &'a [Way]) -> Self {
        let anchors = hunks.iter().filter_map(|hunk| hunk.onward.as_ref()).flat_map(|onward| &onward.anchors);
        let sought = hunks.iter().flat_map(|hunk| &hunk.old).chain(anchors);
        let mut places: HashMap<_, _> = sought.map(|line| (Way::Indentation.essence(line), Vec::new())).collect();
        for (index, line) in text.split_terminator('\n').enumerate() {
            if let Some(indexes) = places.get_mut(Way::Indentation.essence(line)) {
                indexes.push(index);
            }
        }
        Self { path, text, ways, starts: line_starts(text), places, uses_tabs: uses_tabs(text) }
    }

    fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start < offset)
    }

    fn span(&self, lines: Range<usize>) -> Range<usize> {
        self.starts[lines.start.min(self.line_count())]..self.starts[lines.end.min(self.line_count())]
    }

    fn places_of(&self, line: &str) -> &[usize] {
        self.places.get(Way::Indentation.essence(line)).map_or(&[], Vec::as_slice)
    }

    /// What the hunk replaces, and its new text. `cursor` is the line after the hunk before it.
    fn place(&self, hunk: &PatchHunk, number: usize, cursor: usize, budget: &mut Budget<'_>) -> Result<Replacement> {
        let what = format!("The context of hunk {number}");
        let anchor = match &hunk.onward {
            Some(onward) => self.follow_anchors(onward, number, cursor, budget)?,
            None => None,
        };
        if hunk.old.is_empty() {
            let line = self.insertion_line(hunk, anchor);
            let line = line
                .ok_or_else(|| Error::Refused(format!("{what} is missing. Include the lines around the new ones.")))?;
            return Ok((self.span(line..line), hunk.new.iter().flat_map(|line| [line, "\n"]).collect()));
        }
        let old = hunk.old.iter().map(String::as_str).collect();
        let edit = LineEdit::new(old, hunk.new.iter().map(String::as_str).collect(), &self.uses_tabs);
        let miss = || closest::miss(self.path, self.text, &what, &hunk.old.join("\n"), &hunk.new.join("\n"));
        let LineHits { way, spans } = self.find(&edit, hunk, anchor, cursor, budget)?.ok_or_else(miss)?;
        let stated = hunk.stated.and_then(|line| self.starts.get(line.checked_sub(1)?));
        let takes_first = spans.len() == 1 || anchor.is_some_and(|anchor| anchor.is_sure);
        let Some(span) = spans.iter().find(|span| takes_first || Some(&span.start) == stated) else {
            let remedy = if hunk.onward.is_some() {
                "Add more context, or name the class or function after `@@`."
            } else {
                "Add more context, or state the exact line."
            };
            return Err(ambiguous(self.path, self.text, &what, &spans, remedy));
        };
        Ok((span.clone(), edit.fitted(way, &self.text[span.clone()]).ok_or_else(miss)?))
    }

    /// The line before which a hunk with no old lines goes.
    fn insertion_line(&self, hunk: &PatchHunk, anchor: Option<Anchor>) -> Option<usize> {
        match (&hunk.onward, anchor) {
            (Some(Onward { at_end: false, .. }), Some(anchor)) => anchor.is_sure.then_some(anchor.line + 1),
            (Some(_), _) => Some(self.line_count()),
            (None, _) if self.text.is_empty() => Some(0),
            (None, _) => hunk.stated.filter(|line| *line <= self.line_count()),
        }
    }

    /// The hits in the likeliest range of lines that has any.
    fn find(
        &self,
        edit: &LineEdit<'_, '_>,
        hunk: &PatchHunk,
        anchor: Option<Anchor>,
        cursor: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<LineHits>> {
        let length = edit.old.len();
        let end = self.line_count();
        let ranges = match (&hunk.onward, anchor) {
            (None, _) => {
                let stated = hunk.stated.map(|line| self.span(line.saturating_sub(1)..line.saturating_add(length - 1)));
                if let Some(hits) = edit.find(self.text, stated.as_slice(), &[Way::Exact]) {
                    return Ok(Some(hits));
                }
                [Some(0..end), None]
            }
            (Some(Onward { at_end: true, .. }), _) => {
                let filled = self.line_at(self.text.trim_end().len());
                [Some(end.saturating_sub(length)..end), Some(filled.saturating_sub(length)..filled)]
            }
            (Some(_), Some(Anchor { line, is_sure })) => {
                [is_sure.then_some(line..line + length + NEAR_LINES), Some(line..end)]
            }
            (Some(_), None) => [Some(cursor..end), Some(0..end)],
        };
        for lines in ranges.into_iter().flatten() {
            let regions = self.regions(&edit.old, lines);
            budget.spend_on_lines(&regions)?;
            if let Some(hits) = edit.find(self.text, &regions, self.ways) {
                return Ok(Some(hits));
            }
        }
        Ok(None)
    }

    /// The parts of `lines` that could hold `old`: those around the rarest of its lines.
    fn regions(&self, old: &[&str], lines: Range<usize>) -> Vec<Range<usize>> {
        let all = old.iter().map(|line| self.places_of(line)).enumerate();
        let Some((offset, places)) = all.min_by_key(|(_, places)| places.len()) else { return Vec::new() };
        let later = &places[places.partition_point(|place| *place < lines.start + offset)..];
        let firsts = later.iter().map(|place| place - offset).take_while(|first| first + old.len() <= lines.end);
        merged(firsts.map(|first| self.span(first..first + old.len())))
    }

    /// Each anchor is sought from the one before it. The first is sought from `cursor`, or else from the top.
    fn follow_anchors(
        &self,
        onward: &Onward,
        number: usize,
        cursor: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Option<Anchor>> {
        let mut anchor: Option<Anchor> = None;
        for text in &onward.anchors {
            let places = self.lines_named_by(text, budget)?;
            let from = anchor.map_or(cursor, |outer| outer.line + 1);
            let later = &places[places.partition_point(|place| *place < from)..];
            let candidates = if later.is_empty() && anchor.is_none() { &places } else { later };
            let Some(&line) = candidates.first() else {
                return Err(closest::miss(self.path, self.text, &format!("The `@@` line of hunk {number}"), text, ""));
            };
            anchor = Some(Anchor { line, is_sure: candidates.len() == 1 || anchor.is_some_and(|outer| outer.is_sure) });
        }
        Ok(anchor)
    }

    /// The lines that are `anchor`, or else those that hold it as whole words.
    fn lines_named_by(&self, anchor: &str, budget: &mut Budget<'_>) -> Result<Cow<'_, [usize]>> {
        let equal = self.places_of(anchor);
        if !equal.is_empty() {
            return Ok(equal.into());
        }
        budget.spend_on_scan(self.text.len() as u64)?;
        let is_whole = |at: usize| !super::occurrences::splits_a_word(self.text, at);
        let hits =
            super::occurrences::in_text(self.text, anchor).filter(|hit| is_whole(hit.start) && is_whole(hit.end));
        let mut lines: Vec<_> = hits.map(|hit| self.line_at(hit.start + 1) - 1).collect();
        budget.spend_on_scan(lines.len() as u64 * super::LINE_COST)?;
        lines.dedup();
        Ok(lines.into())
    }
}
