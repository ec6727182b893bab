//! Applies a diff's hunks. Line numbers are a hint: they only choose among equal contexts.

use super::lines::{Lines, Way};
use super::unified_diff::PatchHunk;
use super::{Replacement, ambiguous, closest};
use crate::text::Document;
use crate::{Error, Result};

pub(crate) fn apply_patch(document: &Document<'_>, hunks: &[PatchHunk]) -> Result<Vec<u8>> {
    if let Some(bytes) = literally(document, hunks) {
        return Ok(bytes);
    }
    let plain = |lines: &[String]| {
        lines.iter().map(|line| line.trim_start_matches('\u{feff}').trim_end_matches('\r').to_owned()).collect()
    };
    let hunks: Vec<_> =
        hunks.iter().map(|hunk| PatchHunk { old: plain(&hunk.old), new: plain(&hunk.new), ..*hunk }).collect();
    document.splice(&locate(document, &document.text, &hunks, &Way::ALL)?)
}

/// A diff that spells out carriage returns or a BOM, and has them right, is also believed about the new ones.
fn literally(document: &Document<'_>, hunks: &[PatchHunk]) -> Option<Vec<u8>> {
    let mut lines = hunks.iter().flat_map(|hunk| hunk.old.iter().chain(&hunk.new));
    lines.find(|line| line.ends_with('\r') || line.starts_with('\u{feff}'))?;
    let mut text = str::from_utf8(&document.bytes).ok()?.to_owned();
    for (range, new) in locate(document, &text, hunks, &[Way::Exact]).ok()?.into_iter().rev() {
        text.replace_range(range, &new);
    }
    Some(text.into_bytes())
}

fn locate(document: &Document<'_>, text: &str, hunks: &[PatchHunk], ways: &[Way]) -> Result<Vec<Replacement>> {
    let lines = Lines::of(text);
    let mut found = Vec::new();
    for (index, hunk) in hunks.iter().enumerate() {
        let (first, mut new) = place(document, &lines, hunk, ways, &format!("The context of hunk {}", index + 1))?;
        let span = lines.span(first, hunk.old.len());
        let bare = lines.ends_bare(&span);
        if bare && hunk.old.is_empty() {
            new.insert(0, '\n');
        }
        if span.end == text.len() && hunk.bare.1 || bare && !hunk.bare.0 {
            new.pop();
        }
        found.push((span, new));
    }
    found.sort_by_key(|(span, _)| (span.start, span.end));
    if found.windows(2).any(|pair| pair[0].0.end > pair[1].0.start) {
        return Err(Error::Refused(format!("Two hunks for `{}` overlap. Join them into one.", document.path)));
    }
    Ok(found)
}

/// The hunk's first line in the file, and its new text.
fn place(
    document: &Document<'_>,
    lines: &Lines<'_>,
    hunk: &PatchHunk,
    ways: &[Way],
    what: &str,
) -> Result<(usize, String)> {
    let (old, new): (Vec<_>, Vec<_>) =
        (hunk.old.iter().map(String::as_str).collect(), hunk.new.iter().map(String::as_str).collect());
    if old.is_empty() {
        let after =
            if lines.lines.is_empty() { Some(0) } else { hunk.stated.filter(|line| *line <= lines.lines.len()) };
        let after = after
            .ok_or_else(|| Error::Refused(format!("{what} is missing. Include the lines around the new ones.")))?;
        return Ok((after, new.iter().flat_map(|line| [*line, "\n"]).collect()));
    }
    let mut hits = lines.find(ways, &old, &new);
    match (hits.len(), hits.iter().position(|(first, _)| Some(first + 1) == hunk.stated)) {
        (0, _) => Err(closest::miss(document, what, &old.join("\n"), &new.join("\n"))),
        (1, _) => Ok(hits.remove(0)),
        (_, Some(stated)) => Ok(hits.swap_remove(stated)),
        _ => Err(ambiguous(
            document,
            what,
            hits.iter().map(|(first, _)| first + 1),
            "Add more context, or state the exact line.",
        )),
    }
}
