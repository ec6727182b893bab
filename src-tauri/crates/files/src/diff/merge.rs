//! The three-way merge of one text file, in its own bytes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use similar::{DiffTag, MergeResolution, TextMerge};

use super::compare;
use crate::text::{Format, binary_kind, raw_lines};
use crate::{Ending, Root};

/// Larger files are not merged.
pub const MAX_MERGED_BYTES: u64 = 8 << 20;

/// Two sides' edits of one file, put together. The two results are equal unless the edits overlap.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged {
    /// With our lines wherever the edits overlap.
    pub ours: Vec<u8>,
    /// With their lines wherever the edits overlap.
    pub theirs: Vec<u8>,
}

/// A line with its ending, if it has one.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Line<'a> {
    bytes: Cow<'a, [u8]>,
    is_ended: bool,
}

/// One version of the file.
struct Text<'a> {
    bom: &'a [u8],
    lines: Vec<Line<'a>>,
}

/// Makes the edits that lead from `base` to `theirs` in `ours`. No line is decoded, so each keeps its bytes.
///
/// Edits overlap only if they change the same line, or add lines at the same place. If our side has changed all line
/// endings, their lines take the new ones. Gives `None` for a binary or large file, and if a side changed the encoding.
pub fn merge(root: &Root, path: &str, base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Merged> {
    let versions = [base, ours, theirs];
    if versions.iter().any(|bytes| bytes.len() as u64 > MAX_MERGED_BYTES || binary_kind(bytes).is_some()) {
        return None;
    }
    let formats = versions.map(|bytes| root.format_of(path, bytes));
    if !share_an_encoding(versions, formats) {
        return None;
    }
    let endings = only_ending(base, formats[0]).zip(only_ending(ours, formats[1])).filter(|(old, new)| old != new);
    let base = Text::new(base, formats[0], endings);
    let ours = Text::new(ours, formats[1], None);
    let theirs = Text::new(theirs, formats[2], endings);

    let bom = if ours.bom == base.bom { theirs.bom } else { ours.bom };
    let mut merged = Merged { ours: bom.into(), theirs: bom.into() };
    let mut numbers = HashMap::new();
    let [numbered_base, numbered_ours, numbered_theirs] =
        [&base, &ours, &theirs].map(|text| text.numbered(&mut numbers));
    for region in TextMerge::from_lines(&*numbered_base, &*numbered_ours, &*numbered_theirs).regions() {
        let our_lines = &ours.lines[region.ours_range()];
        let their_lines = &theirs.lines[region.theirs_range()];
        let agreed = match region.resolution() {
            MergeResolution::Theirs => Some(their_lines.iter().collect()),
            MergeResolution::Conflict => side_by_side(&base.lines[region.base_range()], our_lines, their_lines),
            _ => Some(our_lines.iter().collect()),
        };
        for (bytes, own) in [(&mut merged.ours, our_lines), (&mut merged.theirs, their_lines)] {
            for line in agreed.clone().unwrap_or_else(|| own.iter().collect()) {
                bytes.extend_from_slice(&line.bytes);
            }
        }
    }
    Some(merged)
}

/// Whether lines of these versions can stand in one file. Plain ASCII suits any narrow encoding, and the legacy ones
/// count as one, since a few characters do not tell them apart.
fn share_an_encoding(versions: [&[u8]; 3], formats: [Format; 3]) -> bool {
    if formats.iter().any(|format| format.is_wide()) {
        return formats.iter().all(|format| format.encoding == formats[0].encoding);
    }
    let telling = versions.iter().zip(formats).filter(|(bytes, _)| !bytes.is_ascii());
    let are_utf8: Vec<_> = telling.map(|(_, format)| format.encoding == Format::UTF_8.encoding).collect();
    are_utf8.windows(2).all(|pair| pair[0] == pair[1])
}

/// The ending of all lines that have one.
fn only_ending(bytes: &[u8], format: Format) -> Option<Ending> {
    let mut endings = raw_lines(bytes, format).into_iter().map(|line| line.ending).filter(|end| *end != Ending::None);
    let first = endings.next()?;
    endings.all(|ending| ending == first).then_some(first)
}

impl<'a> Text<'a> {
    /// With `endings`, the lines that end in the first get the second.
    fn new(bytes: &'a [u8], format: Format, endings: Option<(Ending, Ending)>) -> Self {
        let lines = raw_lines(bytes, format).into_iter().map(|line| {
            let new_ending = endings.filter(|(old, _)| *old == line.ending);
            let bytes = match new_ending.and_then(|(_, new)| format.encode(new.as_str()).ok()) {
                Some(ending) => [&bytes[line.body], &ending].concat().into(),
                None => bytes[line.body.start..line.end].into(),
            };
            Line { bytes, is_ended: line.ending != Ending::None }
        });
        Self { bom: &bytes[..format.bom], lines: lines.collect() }
    }

    /// The text with a number for each line, since the library finds lines only in UTF-8.
    fn numbered<'t>(&'t self, numbers: &mut HashMap<&'t Line<'a>, usize>) -> String {
        let mut text = String::new();
        for line in &self.lines {
            let next = numbers.len();
            text += &format!("{}\n", numbers.entry(line).or_insert(next));
        }
        text
    }
}

/// Both sides' edits, if they only touch. The library counts that as a conflict, as git does.
fn side_by_side<'t, 'a>(
    base: &'t [Line<'a>],
    ours: &'t [Line<'a>],
    theirs: &'t [Line<'a>],
) -> Option<Vec<&'t Line<'a>>> {
    let mut edits: Vec<(Range<usize>, &[Line<'a>])> = Vec::new();
    for side in [ours, theirs] {
        let changed = compare(base, side).into_iter().filter(|op| op.tag() != DiffTag::Equal);
        edits.extend(changed.map(|op| (op.old_range(), &side[op.new_range()])));
    }
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    edits.dedup();
    let overlap = |a: &Range<usize>, b: &Range<usize>| b.start < a.end || a == b;
    if edits.windows(2).any(|pair| overlap(&pair[0].0, &pair[1].0)) {
        return None;
    }
    let mut lines = Vec::new();
    let mut copied = 0;
    for (range, new) in edits {
        lines.extend(base[copied..range.start].iter().chain(new));
        copied = range.end;
    }
    lines.extend(&base[copied..]);
    // A line that has no ending would run into the next.
    lines.iter().rev().skip(1).all(|line| line.is_ended).then_some(lines)
}
