//! A file's text under a series of edits, each of which sees the ones before it.

use std::borrow::Cow;
use std::ops::Range;

use super::lines::{LineEdit, UsesTabs, Way, ends_bare, uses_tabs};
use super::{Budget, Edit, Replacement, ambiguous, closest, occurrences};
use crate::{Error, MAX_EDITED_BYTES, Result};

const MAX_HITS: usize = 100_000;

/// A stretch of the present text that edits have written.
struct Stretch {
    range: Range<usize>,
    /// How many bytes longer it is than the original text that it replaces.
    growth: isize,
}

/// Edits are made to plain text here and remembered as stretches, so that the file's bytes are decoded and spliced
/// once, however many edits there are.
pub(crate) struct Revision<'a> {
    path: &'a str,
    text: Cow<'a, str>,
    /// In order, and apart.
    stretches: Vec<Stretch>,
    uses_tabs: UsesTabs<'a>,
    budget: Budget<'a>,
}

impl<'a> Revision<'a> {
    /// Refuses at once if `edits` scans of `text` are too many.
    pub fn new(path: &'a str, text: &'a str, edits: usize) -> Result<Self> {
        let mut budget = Budget::new(path);
        budget.spend_on_scan(text.len() as u64 * edits as u64)?;
        Ok(Self { path, text: text.into(), stretches: Vec::new(), uses_tabs: uses_tabs(text), budget })
    }

    pub fn apply(&mut self, edit: &Edit<'_>) -> Result<()> {
        let plain = |text: &str| text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
        let search = plain(edit.search);
        let replace = plain(edit.replace);
        if search.is_empty() || edit.section && search.trim().is_empty() {
            let remedy =
                "Quote the lines to replace; to add to the end use append_file, and for a new file write_file.";
            return Err(Error::Refused(format!("The search text is empty. {remedy}")));
        }
        let edit = Edit { search: &search, replace: &replace, ..*edit };
        let ways = if edit.section {
            [Self::as_lines, Self::as_fragment, Self::as_loose_fragment]
        } else {
            [Self::as_fragment, Self::as_lines, Self::as_loose_fragment]
        };
        for way in ways {
            let replacements = way(self, &edit)?;
            if !replacements.is_empty() {
                return self.replace(&replacements);
            }
        }
        if edit.section && self.text.contains(fragment(&edit).0) {
            let message = format!(
                "The search text is in `{}` only as part of a longer name or number. Copy the whole line.",
                self.path
            );
            let closest = self.text.lines().find(|line| line.contains(search.lines().next().unwrap_or_default()));
            return Err(Error::Mismatch { path: self.path.into(), message, closest: closest.map(String::from) });
        }
        Err(closest::miss(self.path, &self.text, "The search text", &search, &replace))
    }

    /// What to replace in the original text, in order.
    pub fn finish(self) -> Vec<Replacement> {
        let mut shift = 0;
        let mut replacements = Vec::new();
        for Stretch { range, growth } in self.stretches {
            let start = range.start.saturating_add_signed(-shift);
            shift += growth;
            replacements.push((start..range.end.saturating_add_signed(-shift), self.text[range].to_owned()));
        }
        replacements
    }

    fn as_lines(&mut self, edit: &Edit<'_>) -> Result<Vec<Replacement>> {
        let text = &*self.text;
        let old = edit.search.split_terminator('\n').collect();
        let lines = LineEdit::new(old, edit.replace.split_terminator('\n').collect(), &self.uses_tabs);
        let regions = lines.regions(text);
        self.budget.spend_on_lines(&regions)?;
        let Some(hits) = lines.find(text, &regions, &Way::ALL) else { return Ok(Vec::new()) };
        // A search that stops short of its last newline leaves that newline alone.
        let keeps_newline = !edit.search.ends_with('\n');
        let fit = |mut span: Range<usize>| {
            let mut new = lines.fitted(hits.way, &text[span.clone()])?;
            let is_bare = ends_bare(text, &span);
            if keeps_newline && !is_bare {
                span.end -= 1;
            }
            if !edit.replace.ends_with('\n') || !keeps_newline && is_bare {
                new.pop();
            }
            Some((span, new))
        };
        Ok(self.choose(hits.spans, edit)?.into_iter().filter_map(fit).collect())
    }

    fn as_fragment(&mut self, edit: &Edit<'_>) -> Result<Vec<Replacement>> {
        let (search, replace) = fragment(edit);
        let hits = occurrences::in_text(&self.text, search).filter(|hit| self.may_replace(hit, edit));
        let hits = self.choose(hits.take(MAX_HITS + 1).collect(), edit)?;
        Ok(hits.into_iter().map(|hit| (hit, replace.to_owned())).collect())
    }

    fn as_loose_fragment(&mut self, edit: &Edit<'_>) -> Result<Vec<Replacement>> {
        let (search, replace) = fragment(edit);
        if !search.contains('\n') || search.trim().is_empty() {
            return Ok(Vec::new());
        }
        self.budget.spend_on_lines(std::slice::from_ref(&(0..self.text.len())))?;
        let hits = occurrences::ignoring_line_ends(&self.text, search, |hit| self.may_replace(hit, edit), MAX_HITS + 1);
        Ok(self.choose(hits, edit)?.into_iter().map(|hit| (hit, replace.to_owned())).collect())
    }

    fn may_replace(&self, hit: &Range<usize>, edit: &Edit<'_>) -> bool {
        !edit.section || ![hit.start, hit.end].iter().any(|at| occurrences::splits_a_word(&self.text, *at))
    }

    /// The hits to replace. This comes before any replacement is made, since there may be far too many.
    fn choose(&self, mut hits: Vec<Range<usize>>, edit: &Edit<'_>) -> Result<Vec<Range<usize>>> {
        let most = MAX_HITS.min(MAX_EDITED_BYTES as usize / edit.replace.len().max(1)).max(1);
        if hits.len() > most {
            return Err(Error::Refused(format!(
                "The search text occurs over {most} times in `{}`. Make it longer, or use a command.",
                self.path
            )));
        }
        if hits.len() > 1 && !edit.all {
            let remedy = "Include a neighbouring line to pick one, or set `all: true`.";
            return Err(ambiguous(self.path, &self.text, "The search text", &hits, remedy));
        }
        hits.dedup_by(|later, kept| later.start < kept.end);
        Ok(hits)
    }

    /// Makes `replacements`, of which there is at least one.
    fn replace(&mut self, replacements: &[Replacement]) -> Result<()> {
        let length = self.text.len();
        if let [(range, new)] = replacements {
            self.text.to_mut().replace_range(range.clone(), new);
        } else {
            self.text = replaced(&self.text, replacements).into();
        }
        if self.text.len() > length.max(2 * MAX_EDITED_BYTES as usize) {
            return Err(Error::Refused(format!("The edits would make `{}` too large. Use a command.", self.path)));
        }
        let first = replacements.first().map_or(0, |(range, _)| range.start);
        let later = self.stretches.split_off(self.stretches.partition_point(|stretch| stretch.range.end <= first));
        self.budget.spend_on_scan((later.len() + replacements.len()) as u64 * super::LINE_COST)?;
        self.stretches.extend(combined(later, replacements));
        Ok(())
    }
}

/// The search and the replacement as fragments. A section's last newline is only its layout.
fn fragment<'e>(edit: &Edit<'e>) -> (&'e str, &'e str) {
    let inner = |text: &'e str| text.strip_suffix('\n').filter(|_| edit.section).unwrap_or(text);
    (inner(edit.search), inner(edit.replace))
}

/// `text` after `replacements`, which are in order and apart.
pub(super) fn replaced(text: &str, replacements: &[Replacement]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for (range, new) in replacements {
        result.extend([&text[copied..range.start], new]);
        copied = range.end;
    }
    result + &text[copied..]
}

/// The stretches after `replacements`. Those that a replacement overlaps become one with it.
fn combined(earlier: Vec<Stretch>, replacements: &[Replacement]) -> Vec<Stretch> {
    let fresh = replacements.iter().map(|(range, new)| {
        (Stretch { range: range.clone(), growth: 0 }, new.len().cast_signed() - range.len().cast_signed())
    });
    let mut all: Vec<_> = earlier.into_iter().map(|stretch| (stretch, 0)).chain(fresh).collect();
    all.sort_by_key(|(stretch, _)| (stretch.range.start, stretch.range.end));
    all.dedup_by(|(later, later_gain), (kept, gain)| {
        let overlaps = later.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(later.range.end);
            kept.growth += later.growth;
            *gain += *later_gain;
        }
        overlaps
    });
    let mut shift = 0;
    let mut stretches = Vec::with_capacity(all.len());
    for (Stretch { range, growth }, gain) in all {
        let start = range.start.saturating_add_signed(shift);
        shift += gain;
        stretches.push(Stretch { range: start..range.end.saturating_add_signed(shift), growth: growth + gain });
    }
    stretches
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_stretches_turn_the_original_into_the_edited_text(
            text in "[abc]{0,30}",
            edits in proptest::collection::vec(("[abc]{1,3}", "[abc]{0,4}"), 1..6),
        ) {
            let mut revision = Revision::new("a", &text, edits.len()).unwrap();
            let mut expected = text.clone();
            for (search, replace) in &edits {
                let applied = revision.apply(&Edit { search, replace, section: false, all: true });
                prop_assert_eq!(applied.is_ok(), expected.contains(search));
                expected = expected.replace(search, replace);
            }
            prop_assert_eq!(replaced(&text, &revision.finish()), expected);
        }
    }
}
