//! Git's porcelain status, with project-relative names.

use codedrop_files::{decode, path};
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};

use super::{prefix, prefix_words};
use crate::command::{NO_MORE, words};
use crate::{Planned, Printed, View, Words};

const MAX_LINES: usize = 200;

pub(crate) struct Status {
    /// As in `main...origin/main [ahead 1]`.
    pub branch: String,
    pub entries: Vec<Entry>,
}

pub(crate) struct Entry {
    /// Git's letters for the index and for the working tree.
    pub code: [u8; 2],
    pub path: String,
    from: Option<String>,
}

pub(crate) fn status_words() -> Vec<Words> {
    vec![prefix_words(), words("git status --porcelain --branch --untracked-files=all -z -- .", NO_MORE)]
}

impl Status {
    /// From what [`status_words`] printed.
    pub fn new(printed: &[Printed]) -> Planned<Self> {
        let prefix = prefix(&printed[0])?;
        printed[1].output()?;
        let inside = |name: &str| path::beneath(name, &prefix).map(String::from);
        let mut records = printed[1].bytes.split(|byte| *byte == 0).map(|record| decode(record, None));
        let branch = records.next().unwrap_or_default().trim_start_matches("## ").to_owned();
        let mut entries = Vec::new();
        while let Some(record) = records.next() {
            let (&[index, tree, ..], Some(name)) = (record.as_bytes(), record.get(3..)) else { continue };
            let moved = [index, tree].iter().any(|letter| b"RC".contains(letter));
            let from = moved.then(|| inside(&records.next()?)).flatten();
            entries.extend(inside(name).map(|path| Entry { code: [index, tree], path, from }));
        }
        Ok(Self { branch, entries })
    }

    pub fn has_commit(&self) -> bool {
        !self.branch.starts_with("No commits yet on ")
    }

    pub fn show(&self, view: &dyn View) -> Output {
        let visible =
            |entry: &&Entry| view.shows(&entry.path) && entry.from.as_ref().is_none_or(|from| view.shows(from));
        let shown: Vec<_> = self.entries.iter().filter(visible).collect();
        let mut lines: Vec<_> = shown.iter().flat_map(|entry| entry.lines()).collect();
        lines.sort_by_key(|(group, _)| *group);
        let mut text = format!("Branch: {}\n", self.branch);
        for group in lines[..lines.len().min(MAX_LINES)].chunk_by(|a, b| a.0 == b.0) {
            text += ["Conflicts:\n", "Staged:\n", "Not staged:\n", "Untracked:\n"][group[0].0];
            text.extend(group.iter().map(|(_, line)| format!("  {line}\n")));
        }
        let advice = "for more, run `git status --short` on a folder";
        let hidden = self.entries.len() - shown.len();
        let notes = [
            self.entries.is_empty().then(|| "Nothing to commit: the working tree is clean.".into()),
            (lines.len() > MAX_LINES).then(|| format!("{CUT_MARK} {} more; {advice}]", lines.len() - MAX_LINES)),
            (hidden > 0).then(|| format!("Files left out as secret or denied: {hidden}.")),
        ];
        notes
            .into_iter()
            .flatten()
            .fold(Output::default().quote(text, Rest::Start { advice: advice.into() }), Output::say)
    }
}

impl Entry {
    /// The path that a staged rename removes.
    pub fn old_name(&self) -> Option<&str> {
        self.from.as_deref().filter(|_| self.code.contains(&b'R'))
    }

    /// Each with the number of its group.
    fn lines(&self) -> Vec<(usize, String)> {
        let name = one_line(&self.path, 500);
        let said = |letter: u8| match (letter, &self.from) {
            (b'R', Some(from)) => format!("renamed: {} -> {name}", one_line(from, 500)),
            (b'A' | b'R' | b'C', _) => format!("new: {name}"),
            (b'D', _) => format!("deleted: {name}"),
            _ => format!("modified: {name}"),
        };
        match self.code {
            [b'?', _] => vec![(3, name.clone())],
            [b'U', _] | [_, b'U'] | [b'A', b'A'] | [b'D', b'D'] => vec![(0, name.clone())],
            code => (1..)
                .zip(code)
                .filter(|(_, letter)| *letter != b' ')
                .map(|(group, letter)| (group, said(letter)))
                .collect(),
        }
    }
}
