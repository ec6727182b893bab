//! A change set as the user sees it, and the part of it that they approve.

use std::collections::{HashMap, HashSet};

use super::rows::{Row, Split, rows};
use super::{Action, Declined, FileDiff};
use crate::{ChangeSet, Content, Node, Root, hash_of, path};

/// A change set as rows of diffs, one for each thing that the user can tick.
///
/// The engine makes one when it must ask. The dialog shows [`Review::files`], and answers with the rows and hunks that
/// were unticked; [`Review::approved`] then gives the change set to write, made from the very bytes that were shown.
pub struct Review {
    set: ChangeSet,
    rows: Vec<Row>,
}

impl Review {
    pub fn new(root: &Root, set: ChangeSet) -> Self {
        let load = |hash: &str, path: &str| {
            let bytes = match set.contents.get(hash) {
                Some(Content::Bytes(bytes)) => return Some(bytes.clone()),
                Some(Content::Stored(file)) => std::fs::read(file).ok()?,
                Some(Content::Project(source)) => root.bytes(source, u64::MAX - 1).ok()?,
                None => root.bytes(path, u64::MAX - 1).ok()?,
            };
            (hash_of(&bytes) == hash).then(|| bytes.into())
        };
        let mut review = Self { rows: rows(root, &set.entries, &load), set };
        review.group_rows();
        review
    }

    pub fn set(&self) -> &ChangeSet {
        &self.set
    }

    pub fn files(&self) -> impl Iterator<Item = &FileDiff> {
        self.rows.iter().map(|row| &row.diff)
    }

    /// The paths that row `index` stands for.
    pub fn paths(&self, index: usize) -> impl Iterator<Item = &str> {
        self.rows[index].entries.iter().map(|at| self.set.entries[*at].path.as_str())
    }

    /// Whether all of a row is declined: by its own tick, by its group's, or hunk by hunk.
    pub fn declines(&self, declined: &Declined, index: usize) -> bool {
        let diff = &self.rows[index].diff;
        let unticked = |at: &usize| self.rows.get(*at).is_some_and(|row| row.diff.group == diff.group);
        let hunks = self.declined_hunks(declined, index).len();
        let is_only_hunks = diff.action == Action::Modify && diff.modes.is_none() && diff.divisible;
        declined.files.iter().any(unticked) || is_only_hunks && hunks > 0 && hunks == diff.hunks.len()
    }

    pub fn declined_hunks(&self, declined: &Declined, index: usize) -> HashSet<usize> {
        let count = self.rows[index].diff.hunks.len();
        declined.hunks.iter().filter(|(file, hunk)| *file == index && *hunk < count).map(|(_, hunk)| *hunk).collect()
    }

    /// Widens a choice, so that a declined hunk of a file that cannot be divided counts against the whole file.
    pub fn widened(&self, declined: &Declined) -> Declined {
        let whole = declined
            .hunks
            .iter()
            .map(|(file, _)| *file)
            .filter(|file| self.rows.get(*file).is_some_and(|row| row.split.is_none()));
        Declined { files: declined.files.iter().copied().chain(whole).collect(), hunks: declined.hunks.clone() }
    }

    /// The change set less what is declined.
    pub fn approved(&self, declined: &Declined) -> ChangeSet {
        let declined = &self.widened(declined);
        let mut set = self.set.clone();
        let mut kept = HashSet::new();
        for (index, row) in self.rows.iter().enumerate().filter(|(index, _)| !self.declines(declined, *index)) {
            kept.extend(&row.entries);
            let hunks = self.declined_hunks(declined, index);
            if let Some(split) = row.split.as_ref().filter(|_| !hunks.is_empty()) {
                let mode = set.entries[row.entries[0]].after.as_ref().and_then(Node::mode).unwrap_or_default();
                set.entries[row.entries[0]].after = Some(set.file(split.without(&hunks), mode));
            }
        }
        // A new folder has no row of its own while something is in it.
        let present = kept.iter().map(|at: &usize| &self.set.entries[*at]).filter(|entry| entry.after.is_some());
        let needed: HashSet<&str> = present.flat_map(|entry| path::ancestors(&entry.path)).collect();
        let mut index = 0..;
        set.entries.retain(|entry| {
            index.next().is_some_and(|at| kept.contains(&at))
                || entry.before.is_none() && needed.contains(entry.path.as_str())
        });
        set
    }

    /// Rows share a tick if one tool call bound their paths, or one needs the other's folder to come or go.
    fn group_rows(&mut self) {
        let mut groups = Groups::default();
        for bond in &self.set.bonds {
            for path in bond {
                groups.join(&bond[0], path);
            }
        }
        for (index, row) in self.rows.iter().enumerate() {
            let needed = path::ancestors(&row.diff.path).filter(|folder| {
                self.set.entry(folder).is_some_and(|entry| {
                    entry.from.is_some()
                        || entry.before.is_some() && !Node::alike(entry.before.as_ref(), entry.after.as_ref())
                })
            });
            for path in self.paths(index).chain(needed) {
                groups.join(&row.diff.path, path);
            }
        }
        let mut numbers = HashMap::new();
        let found: Vec<usize> = self
            .rows
            .iter()
            .enumerate()
            .map(|(index, row)| *numbers.entry(groups.leader(&row.diff.path)).or_insert(index))
            .collect();
        for (row, group) in self.rows.iter_mut().zip(found) {
            row.diff.group = group;
        }
    }
}

impl Split {
    fn without(&self, declined: &HashSet<usize>) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut copied = 0;
        for (old, new) in
            self.swaps.iter().enumerate().filter(|(hunk, _)| !declined.contains(hunk)).flat_map(|(_, swaps)| swaps)
        {
            bytes.extend(self.old[copied..old.start].iter().chain(&self.new[new.clone()]));
            copied = old.end;
        }
        bytes.extend(&self.old[copied..]);
        bytes
    }
}

/// Disjoint sets of paths.
#[derive(Default)]
struct Groups<'a>(HashMap<&'a str, &'a str>);

impl<'a> Groups<'a> {
    fn leader(&self, mut path: &'a str) -> &'a str {
        while let Some(next) = self.0.get(path) {
            path = next;
        }
        path
    }

    fn join(&mut self, a: &'a str, b: &'a str) {
        let a = self.leader(a);
        let b = self.leader(b);
        if a != b {
            self.0.insert(b, a);
        }
    }
}
