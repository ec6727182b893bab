//! Reads Codex's patches, which name files with `*** Update File:` and have no line numbers.

use super::unified_diff::{FilePatch, Onward, PatchHunk};
use crate::{Error, Result};

enum Marker<'a> {
    Begin,
    End,
    Add(&'a str),
    Update(&'a str),
    Delete(&'a str),
    MoveTo(&'a str),
    EndOfFile,
}

fn marker(line: &str) -> Option<Marker<'_>> {
    let text = line.trim().strip_prefix("*** ")?;
    Some(match text.split_once(':').map(|(verb, path)| (verb, path.trim())) {
        Some(("Add File", path)) => Marker::Add(path),
        Some(("Update File", path)) => Marker::Update(path),
        Some(("Delete File", path)) => Marker::Delete(path),
        Some(("Move to", path)) => Marker::MoveTo(path),
        _ => match text.trim_end_matches([' ', '*']) {
            "Begin Patch" => Marker::Begin,
            "End Patch" => Marker::End,
            "End of File" => Marker::EndOfFile,
            _ => return None,
        },
    })
}

/// Whether a line belongs to the shell command that feeds a patch to Codex.
fn is_wrapping(line: &str) -> bool {
    let line = line.trim();
    line.starts_with("apply_patch") || line.chars().all(|c| c.is_ascii_uppercase())
}

pub(super) fn is_codex_patch(text: &str) -> bool {
    text.lines().find(|line| !is_wrapping(line)).is_some_and(|line| marker(line).is_some())
}

fn refused(fault: &str) -> Error {
    Error::Refused(format!(
        "{fault} Between `*** Begin Patch` and `*** End Patch`, start each file with `*** Add File: PATH`, \
         `*** Update File: PATH` or `*** Delete File: PATH`, and each of its lines with `+`, `-` or a space."
    ))
}

pub(super) fn parse(text: &str) -> Result<Vec<FilePatch>> {
    let lines: Vec<_> = text.lines().collect();
    let mut files: Vec<FilePatch> = Vec::new();
    let mut is_open = false;
    for part in lines.chunk_by(|_, next| marker(next).is_none()) {
        let head = part.first().copied().and_then(marker);
        let body = without_blank_end(&part[usize::from(head.is_some())..]);
        let file = |old: Option<&str>, new: Option<&str>| FilePatch {
            old: old.map(String::from),
            new: new.map(String::from),
            ..FilePatch::default()
        };
        match (head, files.last_mut()) {
            (Some(Marker::Begin), _) if is_open || !body.is_empty() => {
                return Err(refused("`*** Begin Patch` is not followed by a file's name."));
            }
            (Some(Marker::Begin), _) => is_open = true,
            (None | Some(Marker::End), _) if body.iter().all(|line| is_wrapping(line)) => is_open = false,
            (Some(Marker::Add(path)), _) => files.push(FilePatch { hunks: added(body)?, ..file(None, Some(path)) }),
            (Some(Marker::Update(path)), _) => {
                files.push(FilePatch { hunks: hunks(body), ..file(Some(path), Some(path)) })
            }
            (Some(Marker::Delete(path)), _) => files.push(FilePatch { hunks: hunks(body), ..file(Some(path), None) }),
            (Some(Marker::MoveTo(path)), Some(last)) if last.old.is_some() && last.old == last.new => {
                last.moves = last.old.as_deref() != Some(path);
                last.new = Some(path.into());
                last.hunks.extend(hunks(body));
            }
            (Some(Marker::EndOfFile), Some(last)) => {
                if let Some(onward) = last.hunks.last_mut().and_then(|hunk| hunk.onward.as_mut()) {
                    onward.at_end = true;
                }
                last.hunks.extend(hunks(body));
            }
            _ => return Err(refused("The patch has lines that belong to no file.")),
        }
    }
    if is_open {
        return Err(Error::Refused(
            "The patch has no `*** End Patch`, so it may have been cut off. Send it again, in smaller parts if it is long."
                .into(),
        ));
    }
    if files.is_empty() { Err(refused("The patch names no file.")) } else { Ok(files) }
}

fn without_blank_end<'a, 'l>(lines: &'a [&'l str]) -> &'a [&'l str] {
    &lines[..lines.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)]
}

fn added(lines: &[&str]) -> Result<Vec<PatchHunk>> {
    let lines = lines.iter().skip_while(|line| line.starts_with("@@"));
    let text = |line: &&str| line.strip_prefix('+').or(line.is_empty().then_some("")).map(String::from);
    let new = lines.map(text).collect::<Option<_>>().ok_or_else(|| refused("A line of a new file has no `+`."))?;
    Ok(vec![PatchHunk { new, ..PatchHunk::default() }])
}

/// A hunk is any number of `@@` lines and the lines after them.
fn hunks(lines: &[&str]) -> Vec<PatchHunk> {
    let is_header = |line: &str| line.starts_with("@@");
    let each = lines.chunk_by(|line, next| is_header(line) || !is_header(next)).filter_map(|lines| {
        let (headers, body) = lines.split_at(lines.iter().take_while(|line| is_header(line)).count());
        let anchors = headers.iter().map(|header| anchor(header)).filter(|text| !text.is_empty()).map(String::from);
        let onward = Onward { anchors: anchors.collect(), at_end: false };
        let body = without_blank_end(body);
        (!body.is_empty()).then(|| PatchHunk { onward: Some(onward), ..PatchHunk::of_lines(body) })
    });
    each.collect()
}

/// The text after `@@`, less any line numbers that a model adds from habit.
fn anchor(header: &str) -> &str {
    let text = header.trim_start_matches('@').trim();
    let is_numbers = |text: &str| text.chars().all(|c| c.is_ascii_digit() || " -+,.…".contains(c));
    match text.split_once("@@") {
        Some((numbers, rest)) if is_numbers(numbers) => rest.trim(),
        _ if is_numbers(text) => "",
        _ => text.trim_end_matches("@@").trim_end(),
    }
}
