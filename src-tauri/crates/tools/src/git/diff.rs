//! Git's patch, taken apart by file, so that each file is judged and decoded by itself.

use codedrop_files::decode;
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};

use super::{Status, pathspec};
use crate::command::words;
use crate::{Planned, Printed, View, Words};

const MAX_BYTES: usize = 50 * 1024;

/// The options undo whatever in the user's configuration would change the patch's form, or run a program.
pub(crate) fn diff_words(against: Option<&str>, path: &str) -> Words {
    let form = "--relative --no-color --no-ext-diff --no-textconv --submodule=short --src-prefix=a/ --dst-prefix=b/";
    words("git diff", against.into_iter().chain(form.split(' ')).chain(["--", &pathspec(path)]))
}

#[derive(Default)]
pub(crate) struct Patch {
    /// Each file's path and its part of the patch.
    files: Vec<(String, String)>,
    hidden: usize,
    cut: bool,
}

impl Patch {
    pub fn new(printed: &Printed, view: &dyn View) -> Planned<Self> {
        let mut patch = Self { cut: printed.cut, ..Self::default() };
        let lines: Vec<&[u8]> = printed.output()?.split_inclusive(|byte| *byte == b'\n').collect();
        // Every line of content starts with a sign, so none can pass for a heading.
        for part in lines.chunk_by(|_, next| !next.starts_with(b"diff --") && !next.starts_with(b"* Unmerged path ")) {
            let (head, hunks) =
                part.split_at(part.iter().position(|line| line.starts_with(b"@@")).unwrap_or(part.len()));
            let head = decode(&head.concat(), None);
            match paths_in(&head).filter(|paths| paths.iter().all(|path| view.shows(path))) {
                Some(mut paths) => {
                    let text = head + &decode(&hunks.concat(), None).replace("\r\n", "\n");
                    patch.files.push((paths.pop().unwrap_or_default(), text));
                }
                None => patch.hidden += 1,
            }
        }
        Ok(patch)
    }

    /// All that differs from the last commit, new files too. `against_head` is git's diff from `HEAD`.
    pub fn uncommitted(status: &Status, against_head: &Printed, view: &dyn View) -> Planned<Self> {
        // Before the first commit there is no `HEAD`, and every file is new.
        let mut patch = if status.has_commit() { Self::new(against_head, view)? } else { Self::default() };
        for entry in status.entries.iter().filter(|entry| entry.code[0] == b'?' || !status.has_commit()) {
            if view.exists(&entry.path) && !view.is_folder(&entry.path) {
                patch.add_new(&entry.path, view);
            }
        }
        Ok(patch)
    }

    /// Each file's path and its part of the patch.
    pub fn parts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, part)| (path.as_str(), part.as_str()))
    }

    /// Adds a file that git does not know yet.
    fn add_new(&mut self, path: &str, view: &dyn View) {
        if !view.shows(path) {
            self.hidden += 1;
            return;
        }
        let name = one_line(path, 500);
        // Past the limit only its name is shown, so it need not be read.
        let room = self.files.iter().map(|(_, text)| text.len()).sum::<usize>() < 4 * MAX_BYTES;
        let body = match room.then(|| view.text(path)) {
            Some(Some(text)) => {
                let lines: String = text.lines().flat_map(|line| ["+", line, "\n"]).collect();
                format!("--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{} @@\n{lines}", text.lines().count())
            }
            Some(None) => "(binary, or too large to show)\n".into(),
            None => return self.files.push((path.into(), String::new())),
        };
        self.files.push((path.into(), format!("diff --git a/{name} b/{name}\nnew file\n{body}")));
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.hidden == 0
    }

    pub fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    /// Whole files while they fit, so that one huge lock file does not crowd out the rest.
    pub fn show(&self) -> Output {
        let mut text = String::new();
        let mut left_out = Vec::new();
        for (path, part) in &self.files {
            if !part.is_empty() && text.len() + part.len() <= MAX_BYTES {
                text += part;
            } else {
                left_out.push(path.as_str());
            }
        }
        let mut notes = Vec::new();
        if let [(_, only)] = &self.files[..]
            && text.is_empty()
        {
            let start = &only[..only.floor_char_boundary(MAX_BYTES)];
            text = start[..start.rfind('\n').unwrap_or(start.len())].into();
            notes.push(format!("{CUT_MARK} this file's diff is longer; read the file itself]"));
        } else if !left_out.is_empty() || self.cut {
            let names = one_line(&left_out.join(", "), 800);
            let more = if self.cut { ", and more" } else { "" };
            notes.push(format!("{CUT_MARK} use git_diff with `path`, or read_file, for: {names}{more}]"));
        }
        notes.extend((self.hidden > 0).then(|| format!("Files left out as secret or denied: {}.", self.hidden)));
        let rest = Rest::Start { advice: "use git_diff with `path` for one file at a time".into() };
        let quoted = if text.is_empty() { Output::default() } else { Output::default().quote(text, rest) };
        notes.into_iter().fold(quoted, Output::say)
    }
}

/// The files that a part's heading names, the new name last. `None` if it is not understood.
fn paths_in(head: &str) -> Option<Vec<String>> {
    let after = |line: &'_ str, starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start)).map(unquoted);
    let moved = ["rename from ", "rename to ", "copy from ", "copy to "];
    let paths: Vec<_> = head.lines().filter_map(|line| after(line, &moved)).collect();
    let first = head.lines().next()?;
    if !paths.is_empty() {
        Some(paths)
    } else if let Some(both) = first.strip_prefix("diff --git ") {
        // The two names differ only in their prefixes.
        Some(vec![unquoted(both.get(..both.len() / 2)?).strip_prefix("a/")?.into()])
    } else {
        Some(vec![after(first, &["diff --cc ", "diff --combined ", "* Unmerged path "])?])
    }
}

/// Git puts a name with a quote, a backslash or a control character in C's quotes.
fn unquoted(name: &str) -> String {
    let Some(inner) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else { return name.into() };
    let mut plain = String::new();
    let mut chars = inner.chars();
    while let Some(c) = chars.next() {
        plain.extend(match (c == '\\').then(|| chars.next()).flatten() {
            None => Some(c),
            Some(digit @ '0'..='3') => {
                let octal: String = std::iter::once(digit).chain(chars.by_ref().take(2)).collect();
                u8::from_str_radix(&octal, 8).ok().map(char::from)
            }
            Some(letter) => Some("abtnvfr".find(letter).map_or(letter, |at| char::from(7 + at as u8))),
        });
    }
    plain
}

#[cfg(test)]
mod tests {
    #[test]
    fn headings_give_their_paths() {
        for (head, paths) in [
            ("diff --git a/a b/说明 b/a b/说明\nindex 1..2\n", &["a b/说明"][..]),
            ("diff --git \"a/x\\\"\\t\\033.env\" \"b/x\\\"\\t\\033.env\"\n", &["x\"\t\u{1b}.env"]),
            ("diff --git a/.env b/notes\nrename from .env\nrename to notes\n", &[".env", "notes"]),
            ("diff --cc src/a.rs\n", &["src/a.rs"]),
        ] {
            assert_eq!(super::paths_in(head).unwrap(), paths);
        }
        assert_eq!(super::paths_in("+stray\n"), None);
    }
}
