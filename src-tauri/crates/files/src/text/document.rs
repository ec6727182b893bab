//! A file as text, with the way back to its bytes.
//!
//! Edits are made to the text, narrowed to the characters that really differ, and spliced into the bytes.
//! So nothing else is ever encoded again: not other lines' endings, not a BOM, not an invalid sequence.

use std::ops::Range;
use std::sync::Arc;

use encoding_rs::{UTF_8, UTF_16LE};
use similar::{DiffOp, DiffTag};

use super::{Format, binary_kind};
use crate::diff::compare;
use crate::{Ending, Error, Result, Root, path};

#[derive(Debug, Clone)]
pub(crate) struct RawLine {
    /// Its bytes without the ending.
    pub body: Range<usize>,
    /// Where the next line starts.
    pub end: usize,
    pub ending: Ending,
}

/// The lines after the BOM. A lone CR ends a line only in a file that has no LF.
pub(crate) fn raw_lines(bytes: &[u8], format: Format) -> Vec<RawLine> {
    let width = if format.is_wide() { 2 } else { 1 };
    let is = |at: usize, ascii: u8| match bytes.get(at..at + width) {
        Some([only]) => *only == ascii,
        Some(unit) => unit == if format.encoding == UTF_16LE { [ascii, 0] } else { [0, ascii] },
        None => false,
    };
    let high_byte = usize::from(format.is_wide() && format.encoding != UTF_16LE);
    let units = |ascii: u8| {
        let starts = memchr::memchr_iter(ascii, bytes).filter_map(move |at| at.checked_sub(high_byte));
        starts
            .filter(move |&at| at >= format.bom && (width == 1 || (at - format.bom).is_multiple_of(2)) && is(at, ascii))
    };
    let newline = if units(b'\n').next().is_some() { b'\n' } else { b'\r' };
    let mut lines = Vec::new();
    let mut start = format.bom;
    for at in units(newline) {
        let (body_end, ending) = match newline {
            b'\r' => (at, Ending::Cr),
            _ if at > start && is(at - width, b'\r') => (at - width, Ending::Crlf),
            _ => (at, Ending::Lf),
        };
        lines.push(RawLine { body: start..body_end, end: at + width, ending });
        start = at + width;
    }
    if start < bytes.len() {
        lines.push(RawLine { body: start..bytes.len(), end: bytes.len(), ending: Ending::None });
    }
    lines
}

/// The name of the line endings, unless they are all LF.
pub(crate) fn endings_label(lines: &[RawLine]) -> Option<String> {
    let has = |ending| lines.iter().any(|line| line.ending == ending);
    match (has(Ending::Lf), has(Ending::Crlf)) {
        (true, true) => Some("mixed".into()),
        (false, true) => Some("CRLF".into()),
        _ => has(Ending::Cr).then(|| "CR".into()),
    }
}

impl Ending {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Lf => "\n",
            Self::Crlf => "\r\n",
            Self::Cr => "\r",
            Self::None => "",
        }
    }
}

/// A place between two characters, in a document's text and in its bytes.
#[derive(Debug, Clone, Copy, Default)]
struct Boundary {
    text: usize,
    byte: usize,
}

/// A text file, decoded. Matching works on `text`, and [`Document::splice`] gives the file's next bytes.
pub(crate) struct Document<'a> {
    root: &'a Root,
    pub path: &'a str,
    pub bytes: Arc<[u8]>,
    pub format: Format,
    pub lines: Vec<RawLine>,
    /// Every line ending is LF here.
    pub text: String,
    /// Where each line starts in `text`.
    starts: Vec<usize>,
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Root, path: &'a str, bytes: Arc<[u8]>) -> Result<Self> {
        if let Some(kind) = binary_kind(&bytes) {
            let size = path::size(bytes.len() as u64);
            return Err(Error::Refused(format!(
                "`{path}` is a binary file ({kind}, {size}), so it is not edited as text."
            )));
        }
        let format = root.format_of(path, &bytes);
        let lines = raw_lines(&bytes, format);
        let mut text = String::with_capacity(bytes.len());
        let mut starts = Vec::with_capacity(lines.len());
        let plain = (format.encoding == UTF_8).then(|| simdutf8::basic::from_utf8(&bytes).ok()).flatten();
        for line in &lines {
            starts.push(text.len());
            match plain.and_then(|plain| plain.get(line.body.clone())) {
                Some(body) => text.push_str(body),
                None => text.push_str(&format.decode(&bytes[line.body.clone()])),
            }
            text.push_str(if line.ending == Ending::None { "" } else { "\n" });
        }
        Ok(Self { root, path, bytes, format, lines, text, starts })
    }

    /// The bytes of a new file.
    pub fn compose(root: &Root, path: &str, text: &str) -> Result<Vec<u8>> {
        let format = if text.starts_with('\u{feff}') { Format::UTF_8 } else { root.usual_format(path) };
        let text = match root.usual_ending(path) {
            Some(ending) => text.replace("\r\n", "\n").replace('\n', ending.as_str()),
            None => text.to_owned(),
        };
        encoded(format, path, &format!("{}{text}", if format.bom > 0 { "\u{feff}" } else { "" }))
    }

    /// The bytes after `edits`, which are in order and do not overlap.
    pub fn splice(&self, edits: &[(Range<usize>, String)]) -> Result<Vec<u8>> {
        let format = self.format_for(edits);
        let usual = self.prevailing_ending();
        let mut bytes = Vec::with_capacity(self.bytes.len());
        let mut copied = Boundary::default();
        for (range, new) in edits {
            let whole_file = range.len() == self.text.len();
            for (old, new) in narrowed(&self.text, range.clone(), new) {
                if new.contains('\u{fffd}') && self.text[old.clone()].contains('\u{fffd}') {
                    return Err(Error::Refused(format!(
                        "Line {} of `{}` holds bytes that are not text, shown as �. Edit each side of them separately.",
                        self.line_at(old.start) + 1,
                        self.path
                    )));
                }
                let neighbour = if old.is_empty() && old.start > range.start { old.start - 1 } else { old.start };
                let near = self.lines.get(self.line_at(neighbour)).map(|line| line.ending);
                let ending = near.filter(|ending| *ending != Ending::None && !whole_file).unwrap_or(usual);
                let start = self.boundary(old.start, copied)?;
                bytes.extend(&self.bytes[copied.byte..start.byte]);
                bytes.extend(encoded(format, self.path, &new.replace('\n', ending.as_str()))?);
                copied = self.boundary(old.end, start)?;
            }
        }
        bytes.extend(&self.bytes[copied.byte..]);
        Ok(bytes)
    }

    /// An all-ASCII file shows no encoding of its own.
    fn format_for(&self, edits: &[(Range<usize>, String)]) -> Format {
        let undecided = self.bytes.is_ascii() && edits.iter().any(|(_, new)| !new.is_ascii());
        let usual = undecided.then(|| self.root.usual_format(self.path)).filter(|usual| !usual.is_wide());
        usual.map_or(self.format, |usual| Format::plain(usual.encoding))
    }

    fn prevailing_ending(&self) -> Ending {
        let count = |ending| self.lines.iter().filter(|line| line.ending == ending).count();
        let counted = [Ending::Cr, Ending::Crlf, Ending::Lf].map(|ending| (count(ending), ending));
        let most = counted.into_iter().filter(|(count, _)| *count > 0).max_by_key(|(count, _)| *count);
        most.map(|(_, ending)| ending).or_else(|| self.root.usual_ending(self.path)).unwrap_or(Ending::Lf)
    }

    /// The index of the line that holds `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset).saturating_sub(1)
    }

    /// The boundary at `offset` in the text. It is measured from an `earlier` one on the same line, so that many edits
    /// to one long line do not each decode it from its start.
    fn boundary(&self, offset: usize, earlier: Boundary) -> Result<Boundary> {
        let index = self.line_at(offset);
        let Some(line) = self.lines.get(index).filter(|_| offset < self.text.len()) else {
            return Ok(Boundary { text: offset, byte: self.bytes.len() });
        };
        let line_start = Boundary { text: self.starts[index], byte: line.body.start };
        let from = if earlier.text > line_start.text { earlier } else { line_start };
        let length = self.encoded_length(&self.text[from.text..offset], &self.bytes[from.byte..line.body.end]);
        let length = length.ok_or_else(|| {
            let line = index + 1;
            Error::Refused(format!(
                "The edit starts or ends inside a character on line {line}. Replace the whole line."
            ))
        })?;
        Ok(Boundary { text: offset, byte: from.byte + length })
    }

    /// How many of `bytes` decode to `text`, with which they start.
    fn encoded_length(&self, text: &str, bytes: &[u8]) -> Option<usize> {
        if text.is_empty() || self.format.encoding == UTF_8 && bytes.starts_with(text.as_bytes()) {
            return Some(text.len());
        }
        // No encoding here takes more than two bytes for one of UTF-8's.
        let bytes = &bytes[..bytes.len().min(2 * text.len() + 16)];
        let decode = |bytes| self.format.decode(bytes);
        // The decoded length never falls as bytes are added, so the boundary lies close to where it reaches the text's.
        let mut short = 0;
        let mut enough = bytes.len();
        while enough - short > 1 {
            let middle = short.midpoint(enough);
            if decode(&bytes[..middle]).len() < text.len() { short = middle } else { enough = middle }
        }
        let whole = decode(bytes);
        let rest = whole.strip_prefix(text)?;
        let splits = |at: &usize| decode(&bytes[..*at]) == text && decode(&bytes[*at..]) == rest;
        (enough.saturating_sub(4)..=bytes.len().min(enough + 8)).find(splits)
    }
}

fn encoded(format: Format, path: &str, text: &str) -> Result<Vec<u8>> {
    format.encode(text).map_err(|c| {
        let name = format.encoding.name();
        let code = u32::from(c);
        Error::Refused(format!(
            "`{path}` is in {name}, which cannot hold {c} (U+{code:04X}). Use another character or an escape."
        ))
    })
}

/// The smallest pieces of `text[range]` to replace so that it reads `new`.
fn narrowed<'n>(text: &str, range: Range<usize>, new: &'n str) -> Vec<(Range<usize>, &'n str)> {
    let starts = |lines: &[&str], first: usize| {
        let ends = lines.iter().scan(first, |at, line| Some(*at + line.len()).inspect(|end| *at = *end));
        std::iter::once(first).chain(ends).collect::<Vec<_>>()
    };
    let old_lines: Vec<_> = text[range.clone()].split_inclusive('\n').collect();
    let new_lines: Vec<_> = new.split_inclusive('\n').collect();
    let old_at = starts(&old_lines, range.start);
    let new_at = starts(&new_lines, 0);
    let mut pieces = Vec::new();
    let mut add = |old: Range<usize>, fresh: Range<usize>| {
        let old = old_at[old.start]..old_at[old.end];
        let fresh = &new[new_at[fresh.start]..new_at[fresh.end]];
        let same = |(a, b): (char, char)| (a == b).then_some(a.len_utf8());
        let head: usize = text[old.clone()].chars().zip(fresh.chars()).map_while(same).sum();
        let old = old.start + head..old.end;
        let fresh = &fresh[head..];
        let tail: usize = text[old.clone()].chars().rev().zip(fresh.chars().rev()).map_while(same).sum();
        pieces.push((old.start..old.end - tail, &fresh[..fresh.len() - tail]));
    };
    for (tag, old, fresh) in compare(&old_lines, &new_lines).iter().map(DiffOp::as_tag_tuple) {
        if tag != DiffTag::Equal {
            // Line by line, so that each keeps its ending; the last pair takes the lines that are left over.
            let paired = old.len().min(fresh.len()).saturating_sub(1);
            for at in 0..paired {
                add(old.start + at..old.start + at + 1, fresh.start + at..fresh.start + at + 1);
            }
            add(old.start + paired..old.end, fresh.start + paired..fresh.end);
        }
    }
    pieces
}
