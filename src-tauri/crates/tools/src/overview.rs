//! What a first message says of a project besides its code: its tree, its tests and the state of its repository.

use std::collections::{BTreeMap, BTreeSet};

use codedrop_code::Purpose;
use codedrop_files::path;
use codedrop_protocol::one_line;

use crate::git::{Status, status_words};
use crate::{Printed, View, Words};

/// The tools whose rules hold for what a first message quotes.
pub const READING_TOOLS: &[&str] = &["read_file", "read_file_range", "read_multiple_files"];

const DEFAULT_TREE_BYTES: usize = 6 * 1024;
const MAX_TREE_DEPTH: usize = 16;
/// A folder shares the room with those of its level and the levels below, but is not opened for less than this.
const MIN_FOLDER_BYTES: usize = 60;

/// The branch, and the changed files that may be shown.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Repository {
    pub branch: Option<String>,
    /// `None` if git could not be asked.
    pub changed: Option<Vec<String>>,
}

impl Repository {
    /// The tool whose rules decide whether git may be asked.
    pub const TOOL: &str = "git_status";

    /// The commands whose output [`Self::new`] takes.
    pub fn commands() -> Vec<Words> {
        status_words()
    }

    /// Reads what [`Self::commands`] printed. If they could not run, the branch comes from git's own file.
    pub fn new(view: &dyn View, printed: Option<&[Printed]>) -> Self {
        let Some(status) = printed.and_then(|printed| Status::new(printed).ok()) else {
            let branch = |head: String| Some(one_line(head.strip_prefix("ref: refs/heads/")?, 200));
            return Self { branch: view.text(".git/HEAD").and_then(branch), changed: None };
        };
        let changed = status.entries.into_iter().map(|entry| entry.path).filter(|path| view.shows(path));
        Self { branch: Some(one_line(&status.branch, 200)), changed: Some(changed.collect()) }
    }
}

/// The tree for a first message, in the usual size.
pub fn project_tree(view: &dyn View) -> String {
    project_tree_within(view, DEFAULT_TREE_BYTES)
}

/// A tree of about `max_bytes`. Folders of source are opened before those of tests, documents, examples and fixtures.
pub fn project_tree_within(view: &dyn View, max_bytes: usize) -> String {
    let mut opened = BTreeMap::new();
    let mut room = max_bytes;
    let mut pending = BTreeSet::from([(Purpose::Source, 0, String::new())]);
    while let Some((purpose, level, folder)) = pending.pop_first().filter(|_| room > 0) {
        let peers =
            pending.iter().take_while(|(other, other_level, _)| (*other, *other_level) == (purpose, level)).count();
        let share = (room / (peers + 2)).max(MIN_FOLDER_BYTES).min(room);
        let Ok((listing, _)) = view.tree(&format!("./{folder}"), 1, None, share) else { continue };
        let depth = path::ancestors(&folder).count() + usize::from(!folder.is_empty());
        let entries: Vec<_> = listing.lines().map(String::from).collect();
        room = room.saturating_sub(listing.len() + 2 * depth * entries.len());
        // A chain of folders with one entry each, such as a Java package's, counts as one level.
        let level = level + usize::from(entries.len() > 1);
        for name in entries.iter().filter_map(|entry| entry.strip_suffix('/')).filter(|_| depth < MAX_TREE_DEPTH) {
            let inner = path::join(&folder, name);
            pending.insert((Purpose::of_folder(&inner), level, inner));
        }
        opened.insert(folder, entries);
    }
    match opened.get("") {
        None => "(not shown: use list_dir)".into(),
        Some(entries) if entries.is_empty() => "(the project is empty)".into(),
        Some(_) => render(&opened, "", 0),
    }
}

fn render(opened: &BTreeMap<String, Vec<String>>, folder: &str, depth: usize) -> String {
    let mut text = String::new();
    for entry in opened.get(folder).into_iter().flatten() {
        text += &format!("{}{entry}\n", "  ".repeat(depth));
        if let Some(name) = entry.strip_suffix('/') {
            text += &render(opened, &path::join(folder, name), depth + 1);
        }
    }
    text
}
