//! Reads unified diffs: what git writes, and what models write, with wrong counts or no line numbers.

use super::codex_patch;
use crate::{Error, Result};

/// What a diff does to one file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FilePatch {
    /// `None` for a new file.
    pub old: Option<String>,
    /// `None` for a deleted file.
    pub new: Option<String>,
    /// The old file stays.
    pub copies: bool,
    /// The paths differ because git said so, and not because one names a backup such as `a.orig`.
    pub moves: bool,
    pub executable: Option<bool>,
    pub(crate) hunks: Vec<PatchHunk>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct PatchHunk {
    /// The line that it says it starts at, from 1; or that it follows, if it has no old line.
    pub stated: Option<usize>,
    pub old: Vec<String>,
    pub new: Vec<String>,
    /// Whether the old and the new side end without a newline.
    pub bare: (bool, bool),
    /// Set in a Codex patch, whose hunks are found by their order and not by numbers.
    pub onward: Option<Onward>,
}

/// Where to look for a hunk that has no line number.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Onward {
    /// Lines to pass on the way to it, outermost first.
    pub anchors: Vec<String>,
    /// It ends where the file does.
    pub at_end: bool,
}

impl PatchHunk {
    /// Reads lines that start with `+`, `-` or a space. One that has lost its space is context too.
    pub(super) fn of_lines(lines: &[&str]) -> Self {
        let mut hunk = Self::default();
        let mut in_old = false;
        let mut in_new = false;
        for line in lines {
            if line.starts_with("\\ ") {
                hunk.bare.0 |= in_old;
                hunk.bare.1 |= in_new;
                continue;
            }
            in_old = !line.starts_with('+');
            in_new = !line.starts_with('-');
            let text = line.strip_prefix([' ', '+', '-']).unwrap_or(line);
            if in_old {
                hunk.old.push(text.to_owned());
            }
            if in_new {
                hunk.new.push(text.to_owned());
            }
        }
        hunk
    }
}

impl FilePatch {
    /// The old and the new text of each hunk.
    pub fn hunk_texts(&self) -> impl Iterator<Item = (String, String)> {
        let text = |lines: &[String]| lines.iter().flat_map(|line| [line, "\n"]).collect();
        self.hunks.iter().map(move |hunk| (text(&hunk.old), text(&hunk.new)))
    }
}

fn refused(fault: &str) -> Error {
    Error::Refused(format!("{fault} Start each file with `--- a/PATH` and `+++ b/PATH`, and each hunk with `@@`."))
}

/// Reads a unified diff or a Codex patch. `path` names the file for a diff that has hunks but no header.
pub fn parse_patch(diff: &str, path: Option<&str>) -> Result<Vec<FilePatch>> {
    if codex_patch::is_codex_patch(diff) {
        return codex_patch::parse(diff);
    }
    let all_crlf = diff.split_terminator('\n').all(|line| line.ends_with('\r'));
    let lines: Vec<&str> = if all_crlf { diff.lines().collect() } else { diff.split_terminator('\n').collect() };
    let mut files: Vec<FilePatch> = Vec::new();
    // Between `diff --git` and the first hunk, header lines describe the same file.
    let mut in_header = false;
    let mut at = 0;
    while let Some(line) = lines.get(at).map(|line| line.trim_end_matches('\r')) {
        at += 1;
        if let Some(names) = line.strip_prefix("diff --git ") {
            let name = git_name(names);
            files.push(FilePatch { old: name.clone(), new: name, ..FilePatch::default() });
            in_header = true;
        } else if starts_file(&lines[at - 1..]) {
            let (old, new) = header_names(line, lines[at]);
            at += 1;
            match files.last_mut().filter(|_| std::mem::take(&mut in_header)) {
                Some(file) if file.moves || file.copies => {}
                Some(file) => {
                    file.old = old;
                    file.new = new;
                }
                None => files.push(FilePatch { old, new, ..FilePatch::default() }),
            }
        } else if line.starts_with("@@") {
            if files.is_empty() {
                let path = path.ok_or_else(|| refused("A hunk comes before any file's name."))?;
                files.push(FilePatch { old: Some(path.into()), new: Some(path.into()), ..FilePatch::default() });
            }
            let (hunk, length) = read_hunk(line, &lines[at..]);
            if let Some(file) = files.last_mut() {
                file.hunks.push(hunk);
            }
            at += length;
            in_header = false;
        } else if line.starts_with("Binary files ") || line == "GIT binary patch" {
            return Err(Error::Refused("The diff has a binary file, which cannot be patched. Leave it out.".into()));
        } else if let Some(file) = files.last_mut().filter(|_| in_header) {
            read_header(line, file)?;
        } else if files.last().is_some_and(|file| file.hunks.is_empty()) && line.starts_with(['+', '-']) {
            return Err(refused("There are changed lines outside any hunk."));
        }
    }
    match files.iter().find(|file| file.old.is_none() && file.new.is_none()) {
        None if !files.is_empty() => Ok(files),
        _ => Err(refused("The text is not a unified diff.")),
    }
}

fn read_header(line: &str, file: &mut FilePatch) -> Result<()> {
    let value = |starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start));
    let mode = value(&["new file mode ", "new mode "]);
    if mode.is_some_and(|mode| !mode.starts_with("100"))
        || line.starts_with("index ") && (line.ends_with(" 120000") || line.ends_with(" 160000"))
    {
        return Err(Error::Refused("The diff changes a link or a submodule. Use a command for that.".into()));
    }
    file.executable = mode.map(|mode| mode.ends_with("755")).or(file.executable);
    file.moves |= line.starts_with("rename ");
    file.copies |= line.starts_with("copy ");
    if let Some(name) = value(&["rename from ", "copy from "]) {
        file.old = Some(unquote(name));
    } else if let Some(name) = value(&["rename to ", "copy to "]) {
        file.new = Some(unquote(name));
    } else if line.starts_with("new file mode") {
        file.old = None;
    } else if line.starts_with("deleted file mode") {
        file.new = None;
    }
    Ok(())
}

fn starts_file(lines: &[&str]) -> bool {
    matches!(lines, [old, new, ..] if old.starts_with("--- ") && new.starts_with("+++ "))
}

fn header_names(old: &str, new: &str) -> (Option<String>, Option<String>) {
    let name = |line: &str| {
        Some(unquote(line[4..].split('\t').next().unwrap_or_default().trim())).filter(|name| name != "/dev/null")
    };
    let old = name(old);
    let new = name(new);
    // A folder may really be called `a`, in which case both sides have it.
    let prefixed = old.as_ref().is_none_or(|name| name.starts_with("a/"))
        && new.as_ref().is_none_or(|name| name.starts_with("b/"));
    let plain = |name: Option<String>| name.map(|name| if prefixed { name[2..].to_owned() } else { name });
    (plain(old), plain(new))
}

/// The name in `a/NAME b/NAME`. Where the two differ, later header lines give both.
fn git_name(names: &str) -> Option<String> {
    let old = unquote(names.get(..names.len() / 2)?);
    let new = unquote(names.get(names.len() / 2 + 1..)?);
    if old == new {
        Some(old)
    } else {
        old.strip_prefix("a/").filter(|name| Some(*name) == new.strip_prefix("b/")).map(String::from)
    }
}

/// Undoes git's C-style quoting.
fn unquote(name: &str) -> String {
    let Some(inner) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return name.to_owned() };
    let mut bytes = Vec::new();
    let mut rest = inner.as_bytes();
    while let [first, after @ ..] = rest {
        let (byte, after) = match (first, after) {
            (b'\\', [a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..]) => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), after)
            }
            (b'\\', [b't', after @ ..]) => (b'\t', after),
            (b'\\', [b'n', after @ ..]) => (b'\n', after),
            (b'\\', [escaped, after @ ..]) => (*escaped, after),
            _ => (*first, after),
        };
        bytes.push(byte);
        rest = after;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The hunk that `header` starts, and how many of `lines` it takes.
fn read_hunk(header: &str, lines: &[&str]) -> (PatchHunk, usize) {
    let range = |sign: char| {
        let text = header.split("@@").nth(1)?.split_whitespace().find_map(|word| word.strip_prefix(sign))?;
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse::<usize>().ok()?, count.parse::<usize>().ok()?))
    };
    let ends = |rest: &[&str]| {
        starts_file(rest) || rest.first().is_none_or(|line| line.starts_with("@@") || line.starts_with("diff "))
    };
    // Right counts settle whether a line that starts with `--- ` is a header or a removed `-- `.
    let counted = range('-').zip(range('+')).and_then(|((_, old), (_, new))| counted_length(lines, old, new));
    let counted = counted.filter(|length| {
        ends(&lines[*length..])
            || matches!(lines[*length..], ["-- ", version, ..] if version.starts_with(char::is_numeric))
    });
    let length = counted.unwrap_or_else(|| {
        let end = (0..=lines.len()).find(|at| ends(&lines[*at..])).unwrap_or(lines.len());
        lines[..end].iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)
    });
    (PatchHunk { stated: range('-').map(|(start, _)| start), ..PatchHunk::of_lines(&lines[..length]) }, length)
}

fn counted_length(lines: &[&str], mut old: usize, mut new: usize) -> Option<usize> {
    let mut length = 0;
    while old > 0 || new > 0 || lines.get(length).is_some_and(|line| line.starts_with("\\ ")) {
        match lines.get(length)?.bytes().next() {
            Some(b'\\') => {}
            Some(b'-') => old = old.checked_sub(1)?,
            Some(b'+') => new = new.checked_sub(1)?,
            Some(b' ') | None => {
                old = old.checked_sub(1)?;
                new = new.checked_sub(1)?;
            }
            Some(_) => return None,
        }
        length += 1;
    }
    Some(length)
}
