//! Undo and redo: recorded changes, played over the files as they are now.

use std::collections::{BTreeSet, HashMap, HashSet};

use codedrop_files::{Entry, Node, Root, hash_of, path};

use crate::commit::{Transaction, trashed_by};
use crate::overlay::Overlay;
use crate::part::{Part, Transition};
use crate::records::Record;
use crate::snapshot::Running;
use crate::{Cause, ChangeSummary, Error, History, Label, Locked, Result, Rewind, RewindChoice, RewindPreview, now};

/// A rewind worked out against the disk.
struct RewindPlan<'a> {
    overlay: Overlay<'a>,
    /// For each record, what playing it sends to the trash.
    trashed: Vec<Vec<(String, Node)>>,
    during_command: HashSet<String>,
}

impl Rewind {
    /// Whether it takes changes back, rather than making them again.
    pub fn is_undo(&self) -> bool {
        !matches!(self, Self::Redo { .. } | Self::RedoLast { .. })
    }
}

impl History<'_> {
    /// What a rewind would do, as diffs.
    pub fn preview(&self, rewind: &Rewind) -> Result<RewindPreview> {
        let records = self.selected(rewind)?;
        let plan = RewindPlan::of(self.root, &records, rewind.is_undo(), &[])?;
        let entries = plan.overlay.entries();
        let paths = entries.iter().map(|entry| entry.path.clone());
        Ok(RewindPreview {
            changes: records.iter().map(Record::summary).collect(),
            files: self.diffs(&entries),
            during_command: paths.filter(|path| plan.during_command.contains(path)).collect(),
            conflicts: self.diffs(&plan.conflicts()),
            fingerprint: fingerprint(&records, &entries),
        })
    }

    /// What a rewind would do to each path.
    pub fn rewound_entries(&self, rewind: &Rewind) -> Result<Vec<Entry>> {
        Ok(RewindPlan::of(self.root, &self.selected(rewind)?, rewind.is_undo(), &[])?.overlay.entries())
    }

    /// The records to play, in the order of playing.
    fn selected(&self, rewind: &Rewind) -> Result<Vec<Record>> {
        const DONE: &str = "undoable AND undone IS NULL";
        let limit = |count: &usize| i64::try_from(*count).unwrap_or(i64::MAX);
        let records = match rewind {
            Rewind::Undo { change } => self.records(&format!("{DONE} AND id = ?2"), &[change]),
            Rewind::UndoSince { change } => self.records(&format!("{DONE} AND id >= ?2 ORDER BY id DESC"), &[change]),
            Rewind::UndoTurn { turn } => self.records(&format!("{DONE} AND turn = ?2 ORDER BY id DESC"), &[turn]),
            Rewind::UndoLast { count, conversation } => self.records(
                &format!("{DONE} AND (?2 IS NULL OR conversation = ?2) ORDER BY id DESC LIMIT ?3"),
                &[conversation, &limit(count)],
            ),
            Rewind::Redo { change } => self.records("undone IS NOT NULL AND id = ?2", &[change]),
            Rewind::RedoLast { count } => {
                self.records("undone IS NOT NULL ORDER BY undone DESC LIMIT ?2", &[&limit(count)])
            }
        }?;
        if records.is_empty() {
            Err(Error::Nothing(if rewind.is_undo() { "undo" } else { "redo" }))
        } else {
            Ok(records)
        }
    }
}

impl Locked<'_> {
    /// Undoes or redoes changes, all of them or none.
    pub fn rewind(&self, rewind: &Rewind, choice: &RewindChoice) -> Result<Vec<ChangeSummary>> {
        let mut records = self.selected(rewind)?;
        let undo = rewind.is_undo();
        let mut plan = RewindPlan::of(self.root, &records, undo, &[])?;
        if choice.fingerprint.as_ref().is_some_and(|seen| *seen != fingerprint(&records, &plan.overlay.entries())) {
            return Err(Error::Stale("The project".into()));
        }
        if !choice.keep.is_empty() {
            plan = RewindPlan::of(self.root, &records, undo, &choice.keep)?;
        }
        let conflicts = plan.conflicts();
        if !conflicts.is_empty() && !choice.force {
            return Err(Error::Conflict(conflicts.into_iter().map(|entry| entry.path).collect()));
        }
        // Only now, so that what a running command has done is no newer change to undo when a refusal is followed by force.
        let running = self.catch_up(Running::StandsApart)?;
        let query = "SELECT coalesce(max(undone), 0) FROM changes WHERE project = ? AND undone IS NOT NULL";
        let last: i64 = self.store.read(|db| db.query_row(query, [&self.id], |row| row.get(0)))?;
        let count = records.len();
        let mut restored = BTreeSet::new();
        for (record, place) in records.iter_mut().zip(last + 1..) {
            let trash = std::mem::take(&mut record.trash);
            if choice.keep.is_empty() && record.kept.is_empty() {
                restored.extend(trash);
            }
            record.undone = undo.then_some(place);
            record.kept = if undo { choice.keep.clone() } else { Vec::new() };
            record.rewound_at = Some(now());
        }
        if !conflicts.is_empty() {
            records.push(Record::new(Cause::Kept, Label::default(), vec![Part::of(conflicts)]));
        }
        self.transact(Transaction {
            overlay: &plan.overlay,
            contents: &HashMap::new(),
            records: &mut records,
            trashed: plan.trashed,
            opens: true,
            running,
        })?;
        if !restored.is_empty() {
            self.discard_trash(|id| restored.contains(id));
        }
        Ok(records[..count].iter().map(Record::summary).collect())
    }
}

impl<'a> RewindPlan<'a> {
    fn of(root: &'a Root, records: &[Record], undo: bool, keep: &[String]) -> Result<Self> {
        let mut plan = Self { overlay: Overlay::new(root), trashed: Vec::new(), during_command: HashSet::new() };
        for record in records {
            let kept: HashSet<&str> = keep.iter().chain(&record.kept).map(String::as_str).collect();
            let mut parts: Vec<&Part> = record.parts.iter().collect();
            if undo {
                parts.reverse();
            }
            let mut trashed = Vec::new();
            for part in parts {
                let transitions = without_kept(part.transitions(undo), &kept);
                if part.command.is_some() {
                    plan.during_command.extend(transitions.iter().map(|transition| transition.path.clone()));
                }
                plan.overlay.play(&transitions)?;
                trashed.extend(trashed_by(&transitions));
            }
            plan.trashed.push(trashed);
        }
        Ok(plan)
    }

    fn conflicts(&self) -> Vec<Entry> {
        self.overlay.conflicts.values().cloned().collect()
    }
}

/// Leaves out what is at or beneath a kept path. A move is kept at both of its ends, or the thing would be lost.
fn without_kept(mut transitions: Vec<Transition>, kept: &HashSet<&str>) -> Vec<Transition> {
    if kept.is_empty() {
        return transitions;
    }
    let mut other_ends: HashMap<&str, Vec<&str>> = HashMap::new();
    for Transition { path, from, .. } in &transitions {
        if let Some(from) = from {
            other_ends.entry(path).or_default().push(from);
            other_ends.entry(from).or_default().push(path);
        }
    }
    let is_kept = |path: &&str| path::ancestors(path).chain(["", *path]).any(|path| kept.contains(path));
    let mut pending: Vec<&str> =
        transitions.iter().map(|transition| transition.path.as_str()).filter(is_kept).collect();
    let mut left_out = HashSet::new();
    while let Some(path) = pending.pop() {
        if left_out.insert(path.to_owned()) {
            pending.extend(other_ends.get(path).into_iter().flatten());
        }
    }
    transitions.retain(|transition| !left_out.contains(&transition.path));
    transitions
}

fn fingerprint(records: &[Record], entries: &[Entry]) -> String {
    let ids: Vec<_> = records.iter().map(|record| record.id).collect();
    hash_of(&serde_json::to_vec(&(ids, entries)).unwrap_or_default())
}
