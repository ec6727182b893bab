//! Reads SEARCH/REPLACE sections, with our markers, Aider's, Cline's or Roo's.

use super::blocks::Fence;
use crate::{Section, one_line};

/// The end of the fault of a section that only `search` and `replace` can express.
pub(super) const NEEDS_JSON: &str = "Send this edit as JSON, where no line is special";
const MAX_MARKER_BYTES: usize = 80;

/// The number of marks on a line such as `<<<<<<< SEARCH`.
fn marker(line: &str, mark: char, word: &str) -> Option<usize> {
    if line.len() > MAX_MARKER_BYTES {
        return None;
    }
    let rest = line.trim_start_matches(mark);
    let count = line.len() - rest.len();
    let label = if word.is_empty() { rest.trim() } else { rest.trim().trim_end_matches('>') };
    ((5..=9).contains(&count) && label.eq_ignore_ascii_case(word)).then_some(count)
}

fn opening_width(line: &str) -> Option<usize> {
    // A heading between dashes is ordinary text, so that marker must be in capitals.
    marker(line, '<', "SEARCH").or_else(|| marker(line, '-', "SEARCH").filter(|_| line.contains("SEARCH")))
}

pub(super) fn opens(line: &str) -> bool {
    opening_width(line).is_some()
}

pub(super) fn closes(line: &str) -> bool {
    marker(line, '>', "REPLACE").or_else(|| marker(line, '+', "REPLACE")).is_some()
}

/// Whether the first line of `text` that is not blank opens a section.
pub(crate) fn start(text: &str) -> bool {
    text.lines().find(|line| !line.trim().is_empty()).is_some_and(opens)
}

/// A section, and the file that a line above it names.
pub(super) struct NamedSection<'a> {
    pub file: Option<&'a str>,
    pub section: Section,
}

/// The sections of a call that names `path` itself.
pub(crate) fn read(text: &str, path: &str) -> Result<Vec<Section>, String> {
    let path = path.replace('\\', "/");
    let own = |named: NamedSection<'_>| match named.file {
        Some(file) if !path.ends_with(file.trim_start_matches("./")) => {
            Err(format!("the sections under `{}` have no call of their own", one_line(file, 100)))
        }
        _ => Ok(named.section),
    };
    read_named(text)?.into_iter().map(own).collect()
}

pub(super) fn read_named(text: &str) -> Result<Vec<NamedSection<'_>>, String> {
    let mut sections = Vec::new();
    let mut file = None;
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let number = sections.len() + 1;
        if let Some(width) = opening_width(line) {
            let section = read_one(&mut lines, width).map_err(|fault| format!("section {number} {fault}"))?;
            sections.push(NamedSection { file: file.take(), section });
        } else if closes(line) {
            return Err(format!("section {number} has no `<<<<<<< SEARCH` line"));
        } else if let Some(name) = file_name(line) {
            file = Some(name);
        } else if !is_remark(line) {
            return Err(format!("the line `{}` stands outside any SEARCH/REPLACE section", one_line(line, 60)));
        }
    }
    Ok(sections)
}

/// Reads from after a section's opening marker through its closing one.
fn read_one<'a>(lines: &mut impl Iterator<Item = &'a str>, width: usize) -> Result<Section, String> {
    let mut inside = Vec::new();
    loop {
        match lines.next() {
            Some(line) if closes(line) => break,
            Some(line) if !opens(line) => inside.push(line),
            _ => return Err("has no `>>>>>>> REPLACE` line".into()),
        }
    }
    let divides = |line: &&str| marker(line, '=', "").is_some_and(|count| count == width || count == 7);
    let text_of = |half| without_line_hint(half).iter().flat_map(|line| [*line, "\n"]).collect();
    let mut halves = inside.split(divides).map(text_of);
    match (halves.next(), halves.next(), halves.next()) {
        (Some(search), Some(replace), None) => Ok(Section { search, replace }),
        (_, None, _) => Err("has no `=======` line".into()),
        _ => Err(format!("has several `=======` lines, so its halves are in doubt. {NEEDS_JSON}")),
    }
}

/// Roo starts a half with `:start_line:N` and a line of dashes.
fn without_line_hint<'a, 'l>(half: &'a [&'l str]) -> &'a [&'l str] {
    let is_hint = |line: &&&str| {
        let number = [":start_line:", ":end_line:"].iter().find_map(|key| line.strip_prefix(key));
        number.is_some_and(|number| number.trim().parse::<u64>().is_ok())
    };
    match half.split_at(half.iter().take_while(is_hint).count()) {
        ([_, ..], [dashes, text @ ..]) if marker(dashes, '-', "").is_some() => text,
        (_, text) => text,
    }
}

/// Whether a line between sections is plainly no part of an edit.
fn is_remark(line: &str) -> bool {
    let line = line.trim();
    let is_sentence = line.starts_with(char::is_alphanumeric) && line.ends_with([':', '：', '.', '。']);
    matches!(line, "" | "..." | "…" | "---")
        || line.starts_with('#')
        || line.starts_with("//")
        || is_sentence
        || Fence::on(line).is_some()
}

/// The path that a line consists of, less the Markdown and the label around it.
pub(super) fn file_name(line: &str) -> Option<&str> {
    let is_decoration = |c: char| c.is_whitespace() || "*#:：".contains(c);
    let line = Some(line.trim()).filter(|line| line.len() <= crate::call::MAX_PATH_BYTES)?;
    let unlisted = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let line = ["- ", ". ", "// "].iter().find_map(|mark| unlisted.strip_prefix(mark)).unwrap_or(line);
    let line = line.trim_matches(is_decoration);
    let labelled = line.split_once([':', '：']).filter(|(label, _)| {
        ["file", "filename", "path", "文件"].iter().any(|known| label.trim_end_matches('*').eq_ignore_ascii_case(known))
    });
    let marked = labelled.map_or(line, |(_, name)| name.trim_matches(is_decoration));
    let name = marked.trim_matches('`').trim_matches('*');
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let has_extension = extension.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
        && extension.contains(|c: char| c.is_ascii_alphabetic());
    let is_well_known = ["LICENSE", "README"].contains(&name) || stem.len() > 4 && stem.ends_with("file");
    let is_set_apart = labelled.is_some() || name.len() < marked.len();
    let is_one_word = !name.contains(char::is_whitespace) || is_set_apart && has_extension;
    let is_path = has_extension || is_well_known || labelled.is_some() || name.trim_matches('/').contains('/');
    (is_path && is_one_word && !name.is_empty() && !name.contains(['`', '<', '>', '=', '"', ';', '，'])).then_some(name)
}
