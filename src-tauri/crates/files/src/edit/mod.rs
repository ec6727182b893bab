//! Finds where an edit belongs. An edit that fits nowhere, or in two places, is refused.

mod closest;
mod indent;
mod lines;
mod patch;
mod unified_diff;

use std::ops::Range;

use lines::Lines;
pub(crate) use patch::apply_patch;
pub use unified_diff::{FilePatch, parse_patch};

use crate::text::Document;
use crate::{Error, Result};

const MOST_LINES_NAMED: usize = 12;
const MOST_HITS: usize = 100_000;

/// Replaces `search` by `replace`. Line endings in either do not matter.
#[derive(Debug, Clone, Copy, Default)]
pub struct Edit<'a> {
    pub search: &'a str,
    pub replace: &'a str,
    /// It is a SEARCH section, so whole lines are preferred to a fragment.
    pub section: bool,
    /// Replace every hit.
    pub all: bool,
}

pub(crate) type Replacement = (Range<usize>, String);

/// What to replace in the document's text, in order.
pub(crate) fn locate(document: &Document<'_>, edit: &Edit<'_>) -> Result<Vec<Replacement>> {
    let plain = |text: &str| text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
    let (search, replace) = (plain(edit.search), plain(edit.replace));
    if search.is_empty() || edit.section && search.trim().is_empty() {
        let remedy = "Quote the lines to replace; to add to the end use append_file, and for a new file write_file.";
        return Err(Error::Refused(format!("The search text is empty. {remedy}")));
    }
    let text = document.text.as_str();
    let chomped = |text: &'_ str| text.strip_suffix('\n').unwrap_or(text).to_owned();
    let (part, new_part) =
        if edit.section { (chomped(&search), chomped(&replace)) } else { (search.clone(), replace.clone()) };
    let most = MOST_HITS.min(crate::MOST_EDITED_BYTES as usize / replace.len().max(1)).max(1);
    let as_lines = || Lines::of(text).replacements(&search, &replace);
    let exactly = || fragments(text, &part).take(most + 1).map(|range| (range, new_part.clone())).collect();
    let loosely = || loose_fragments(text, &part).into_iter().map(|range| (range, new_part.clone())).collect();
    let ways: [&dyn Fn() -> Vec<Replacement>; 3] =
        if edit.section { [&as_lines, &exactly, &loosely] } else { [&exactly, &as_lines, &loosely] };
    let Some(mut hits) = ways.iter().map(|way| way()).find(|hits| !hits.is_empty()) else {
        return Err(closest::miss(document, "The search text", &search, &replace));
    };
    if hits.len() > most {
        return Err(Error::Refused(format!(
            "The search text occurs over {most} times in `{}`. Make it longer, or use a command.",
            document.path
        )));
    } else if hits.len() > 1 && !edit.all {
        let lines = hits.iter().map(|(range, _)| document.line_at(range.start) + 1);
        return Err(ambiguous(
            document,
            "The search text",
            lines,
            "Include a neighbouring line to pick one, or set `all: true`.",
        ));
    }
    let mut end = 0;
    hits.retain(|(range, _)| {
        range.start >= end && {
            end = range.end;
            true
        }
    });
    Ok(hits)
}

fn ambiguous(document: &Document<'_>, what: &str, lines: impl ExactSizeIterator<Item = usize>, remedy: &str) -> Error {
    let (count, path) = (lines.len(), document.path);
    let named = lines.take(MOST_LINES_NAMED).map(|line| line.to_string()).collect::<Vec<_>>().join(", ");
    let more = if count > MOST_LINES_NAMED { ", …" } else { "" };
    let message = format!("{what} occurs {count} times in `{path}` (lines {named}{more}). {remedy}");
    Error::Mismatch { path: path.into(), message, closest: None }
}

/// Every occurrence, overlapping ones too.
fn fragments<'a>(text: &'a str, search: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let find = move |from: usize| Some(from + text.get(from..)?.find(search)?);
    std::iter::successors(find(0), move |at| find(text.ceil_char_boundary(at + 1))).map(|at| at..at + search.len())
}

/// Occurrences of several lines' worth, whatever blanks end those lines.
fn loose_fragments(text: &str, search: &str) -> Vec<Range<usize>> {
    let Some((lines, last)) = search.rsplit_once('\n').filter(|_| !search.trim().is_empty()) else { return Vec::new() };
    let lines: String = lines.split('\n').map(|line| regex::escape(line.trim_end()) + "[ \t]*\n").collect();
    let Ok(pattern) = regex::Regex::new(&(lines + &regex::escape(last))) else { return Vec::new() };
    let next = |found: &regex::Match<'_>| pattern.find_at(text, found.start() + found.as_str().find('\n')? + 1);
    std::iter::successors(pattern.find(text), next).map(|found| found.range()).collect()
}
