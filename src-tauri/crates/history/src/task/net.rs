//! What a task did to each thing, over all its steps.
//!
//! Somebody else may edit a file between two steps. That edit is then merged into the file's start too, so that the
//! difference between start and end is always the task's own.

use std::collections::{BTreeMap, HashMap, HashSet};

use codedrop_files::{Entry, Node};

use super::contents::Contents;
use super::{TakenBack, is_folder};
use crate::part::Part;
use crate::records::Record;

/// A thing and where it is.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub(super) struct Placed {
    pub path: String,
    pub node: Node,
}

/// One file, folder or link that the task changed.
#[derive(Debug, Clone, Default)]
pub(super) struct Thing {
    /// As it would be without the task. `None` if the task made it.
    pub start: Option<Placed>,
    /// As the task left it. `None` if the task removed it.
    pub end: Option<Placed>,
    /// `None` if nobody else changed it between the task's steps.
    pub shared: Option<Shared>,
    /// A hard link that it had.
    pub twin: Option<String>,
    /// It may be the only copy of something that was not covered.
    pub brought_in: bool,
    pub during_command: bool,
}

/// How somebody else's edits between the task's steps lie to the task's own.
#[derive(Debug, Clone)]
pub(super) enum Shared {
    /// They are in the thing's start. This is the start with their side of each overlap, and so equal to it if there is none.
    Merged(Node),
    /// The two cannot be told apart.
    Entangled,
}

#[derive(Default)]
pub(super) struct Net {
    /// By the paths where the task left them.
    present: BTreeMap<String, Thing>,
    /// By the paths where they were at first.
    removed: BTreeMap<String, Thing>,
}

impl Thing {
    /// The path that its row in the diff has.
    pub fn path(&self) -> &str {
        self.end.as_ref().or(self.start.as_ref()).map_or("", |placed| &placed.path)
    }

    pub fn is_new_folder(&self) -> bool {
        self.start.is_none() && self.end.as_ref().is_some_and(|end| is_folder(&end.node))
    }

    /// Whether its contents were not recorded, so that it can only be moved.
    pub fn is_uncovered(&self) -> bool {
        self.start.iter().chain(&self.end).any(|placed| placed.node.hash() == Some(""))
    }

    /// Its start with other people's side of each overlap.
    pub fn start_keeping_others(&self) -> Option<&Node> {
        match &self.shared {
            Some(Shared::Merged(kept)) => Some(kept),
            _ => self.start.as_ref().map(|start| &start.node),
        }
    }

    /// The file as if the task had made only these hunks of its diff, and the hash of its end.
    pub fn narrowed(&self, hunks: &[usize], contents: &mut Contents<'_>) -> Option<(Self, String)> {
        let (start, end) = self.start.as_ref().zip(self.end.as_ref())?;
        let without = contents.without_hunks(&end.path, &start.node, &end.node, hunks)?;
        let shared = match &self.shared {
            Some(Shared::Merged(kept)) => {
                let merged = contents.merge(&end.path, &start.node, &without, kept);
                Some(merged.map_or(Shared::Entangled, |(kept, _)| Shared::Merged(kept)))
            }
            other => other.clone(),
        };
        let start = Some(Placed { path: end.path.clone(), node: without });
        Some((Self { start, shared, brought_in: false, ..self.clone() }, end.node.hash()?.into()))
    }

    /// Takes in that its next step found `found` where it had left its end.
    fn catch_up(&mut self, found: &Node, contents: &mut Contents<'_>) {
        let is_unknown = self.is_uncovered() || found.hash() == Some("");
        let kept = self.start_keeping_others().cloned();
        let Some(Placed { path, node: left }) = &self.end else { return };
        if let Some(start) = self.start.as_mut().filter(|start| start.node.mode() == left.mode()) {
            start.node = start.node.clone().with_mode(found.mode().or(left.mode()).unwrap_or_default());
        }
        if is_unknown || Node::alike(Some(left), Some(found)) {
            return;
        }
        let can_merge = !matches!(self.shared, Some(Shared::Entangled));
        let merged = self.start.as_mut().zip(kept).filter(|_| can_merge).and_then(|(start, kept)| {
            let (kept, _) = contents.merge(path, left, found, &kept)?;
            let (_, rebased) = contents.merge(path, left, found, &start.node)?;
            start.node = rebased.with_mode(start.node.mode().unwrap_or_default());
            Some(Shared::Merged(kept))
        });
        self.shared = Some(merged.unwrap_or(Shared::Entangled));
    }
}

impl Net {
    /// `records` are a task's, in order.
    pub fn of(records: &[Record], contents: &mut Contents<'_>) -> Self {
        let mut net = Self::default();
        for record in records {
            if let Some(taken) = &record.taken_back {
                net.forget(taken, contents);
                continue;
            }
            for part in &record.parts {
                net.add(part, contents);
            }
        }
        net
    }

    /// What the task has not left as it was.
    pub fn things(&self) -> impl Iterator<Item = &Thing> {
        let is_changed = |thing: &&Thing| match (&thing.start, &thing.end) {
            (Some(start), Some(end)) if thing.is_uncovered() => {
                start.path != end.path || start.node.mode() != end.node.mode()
            }
            (start, end) => start != end,
        };
        self.removed.values().chain(self.present.values()).filter(is_changed)
    }

    /// The task as one change.
    pub fn entries(&self) -> Vec<Entry> {
        entries(self.things().map(|thing| (thing.start.as_ref(), thing.end.as_ref())))
    }

    fn add(&mut self, part: &Part, contents: &mut Contents<'_>) {
        // All are lifted before any is put down, since two may swap their paths.
        let mut lifted: HashMap<&str, Thing> = HashMap::new();
        for Entry { path, before, twin, .. } in &part.entries {
            let found = before.clone().map(|node| Placed { path: path.clone(), node });
            match (self.present.remove(path), before) {
                (Some(mut thing), Some(before)) => {
                    thing.catch_up(before, contents);
                    lifted.insert(path, thing);
                }
                (Some(deleted_by_another), None) => {
                    self.remove(Thing { shared: Some(Shared::Entangled), ..deleted_by_another });
                }
                (None, Some(_)) => {
                    drop(lifted.insert(path, Thing { start: found, twin: twin.clone(), ..Thing::default() }))
                }
                (None, None) => {}
            }
        }
        let mut moved: HashMap<&str, Thing> = HashMap::new();
        for Entry { path, from, .. } in &part.entries {
            moved.extend(from.as_deref().and_then(|from| lifted.remove(from)).map(|thing| (path.as_str(), thing)));
        }
        let during_command = part.command.is_some();
        for entry in &part.entries {
            let path = entry.path.as_str();
            let Some(node) = entry.after.clone() else { continue };
            // What is made where something was removed takes its place, so that the two can be merged.
            let earlier = moved.remove(path).or_else(|| lifted.remove(path)).or_else(|| self.removed.remove(path));
            let mut thing = earlier.unwrap_or_default();
            thing.end = Some(Placed { path: path.into(), node });
            thing.during_command |= during_command;
            thing.brought_in |= part.traits_of(entry).brought_in;
            self.present.insert(path.into(), thing);
        }
        for thing in lifted.into_values().chain(moved.into_values()) {
            self.remove(Thing { during_command: thing.during_command || during_command, ..thing });
        }
    }

    fn remove(&mut self, thing: Thing) {
        if let Some(path) = thing.start.as_ref().map(|start| start.path.clone()) {
            self.removed.insert(path, Thing { end: None, ..thing });
        }
    }

    fn forget(&mut self, taken: &TakenBack, contents: &mut Contents<'_>) {
        for path in &taken.paths {
            self.present.remove(path);
            self.removed.remove(path);
        }
        for (path, (hash, hunks)) in &taken.hunks {
            let Some(Thing { start: Some(start), end: Some(end), .. }) = self.present.get_mut(path) else { continue };
            if end.node.hash() == Some(hash)
                && let Some(without) = contents.without_hunks(path, &start.node, &end.node, hunks)
            {
                end.node = without;
            }
        }
    }
}

/// The entries that take each thing from its old place to its new one. Of two with one old path, the later has it.
pub(super) fn entries<'a>(moves: impl Iterator<Item = (Option<&'a Placed>, Option<&'a Placed>)>) -> Vec<Entry> {
    fn at<'e>(entries: &'e mut BTreeMap<String, Entry>, path: &str) -> &'e mut Entry {
        entries.entry(path.into()).or_insert_with(|| Entry { path: path.into(), ..Entry::default() })
    }
    let mut entries = BTreeMap::new();
    let mut sources = HashSet::new();
    for (old, new) in Vec::from_iter(moves).into_iter().rev() {
        let old = old.filter(|old| sources.insert(&old.path));
        if let Some(old) = old {
            at(&mut entries, &old.path).before = Some(old.node.clone());
        }
        if let Some(new) = new {
            let entry = at(&mut entries, &new.path);
            entry.after = Some(new.node.clone());
            entry.from = old.map(|old| old.path.clone()).filter(|from| *from != new.path);
        }
    }
    entries.into_values().collect()
}
