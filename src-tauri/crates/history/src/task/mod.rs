//! All the changes of one task as one, and taking that back without losing other work.
//!
//! `net` folds the task's records into what it did to each thing, less whatever others did between its steps.
//! `reversal` merges the reverse of that into the files as they are. The result is written as a change of its own,
//! so a plain undo takes a take-back back. `others` says whose work it keeps.

mod contents;
mod net;
mod others;
mod reversal;
mod view;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use codedrop_files::{Entry, FileDiff, hash_of, path};
use contents::Contents;
use net::{Net, Thing};
use reversal::Reversals;
use serde::{Deserialize, Serialize};
pub use view::*;

use crate::commit::{Transaction, trashed_by};
use crate::overlay::Overlay;
use crate::part::{Part, Traits};
use crate::records::Record;
use crate::snapshot::Running;
use crate::{Cause, ChangeSummary, Error, History, Label, Locked, Result};

/// What a take-back removed from its task.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TakenBack {
    pub task: String,
    /// All that the task had done up to then.
    pub whole: bool,
    pub paths: BTreeSet<String>,
    /// By path: the hash of the file as the task had left it, and the hunks of its diff.
    pub hunks: BTreeMap<String, (String, Vec<usize>)>,
}

/// A take-back worked out against the disk.
struct TakeBackPlan<'a> {
    records: Vec<Record>,
    contents: Contents<'a>,
    overlay: Overlay<'a>,
    reversals: Reversals,
    part: Part,
    taken: TakenBack,
    fingerprint: String,
}

impl History<'_> {
    /// A task's changes that are not undone, its take-backs among them, oldest first.
    pub fn task_changes(&self, task: &str) -> Result<Vec<ChangeSummary>> {
        let query = "SELECT summary_json FROM changes WHERE task = ? AND undone IS NULL ORDER BY id";
        self.store.read(|db| db.prepare_cached(query)?.query_map([task], |row| crate::from_json(row, 0))?.collect())
    }

    /// All that a task has done and that stands, as one diff. It holds nobody else's edits, and never reads the disk.
    pub fn task_diff(&self, task: &str) -> Result<Vec<FileDiff>> {
        let mut contents = Contents::new(self);
        let net = Net::of(&self.task_records(task)?, &mut contents);
        Ok(contents.diffs(net.entries()))
    }

    /// Every path at which a task has left something or from which it has removed something, but for folders.
    pub fn task_paths(&self, task: &str) -> Result<Vec<String>> {
        let net = Net::of(&self.task_records(task)?, &mut Contents::new(self));
        let is_file = |entry: &Entry| [&entry.before, &entry.after].into_iter().flatten().any(|node| !is_folder(node));
        Ok(net.entries().into_iter().filter(is_file).map(|entry| entry.path).collect())
    }

    /// What taking a task back would do. A conflict that is not settled is shown as if the other work stayed.
    pub fn preview_take_back(&self, task: &str, request: &TakeBack) -> Result<TakeBackPreview<Option<ChangeSummary>>> {
        let TakeBackPlan { records, contents, reversals, part, fingerprint, .. } =
            self.plan_take_back(task, request)?;
        Ok(TakeBackPreview {
            others: self.other_work(&records, &reversals.shared, &contents)?,
            files: contents.diffs(part.entries),
            during_command: reversals.during_command,
            conflicts: reversals.conflicts,
            fingerprint,
        })
    }

    fn task_records(&self, task: &str) -> Result<Vec<Record>> {
        let since = "SELECT coalesce(max(id), 0) FROM changes WHERE task = ?2 AND takes_all_back AND undone IS NULL";
        self.records(
            &format!(
                "id IN (SELECT id FROM changes WHERE task = ?2 AND undone IS NULL AND id > ({since})) ORDER BY id"
            ),
            &[&task],
        )
    }

    fn plan_take_back(&self, task: &str, request: &TakeBack) -> Result<TakeBackPlan<'_>> {
        let records = self.task_records(task)?;
        let mut contents = Contents::new(self);
        let net = Net::of(&records, &mut contents);
        let mut taken = TakenBack { task: task.into(), ..TakenBack::default() };
        let things = match &request.only {
            Some(pieces) => chosen(net.things(), pieces, &mut contents, &mut taken)?,
            None => net.things().cloned().collect(),
        };
        if things.is_empty() {
            return Err(Error::Nothing("undo"));
        }
        let mut overlay = Overlay::new(self.root);
        let reversals = Reversals::of(&things, request, &mut overlay, &mut contents)?;
        let ids: Vec<_> = records.iter().map(|record| record.id).collect();
        let fingerprint = hash_of(&serde_json::to_vec(&(ids, &reversals.seen)).unwrap_or_default());
        let part = played(&mut overlay, &reversals.entries)?;

        taken.whole = request.only.is_none() && request.keep.is_empty();
        taken.hunks.retain(|path, _| !request.keep.contains(path));
        if !taken.whole {
            // A new folder stays a part of the task for as long as something keeps it from being removed.
            let removed: HashSet<&str> = part.entries.iter().map(|entry| entry.path.as_str()).collect();
            let is_spared = |thing: &Thing| thing.is_new_folder() && !removed.contains(thing.path());
            let whole = things.iter().filter(|thing| !is_spared(thing) && !taken.hunks.contains_key(thing.path()));
            taken.paths = whole.map(|thing| thing.path().to_owned()).filter(|path| !request.keeps(path)).collect();
        }
        Ok(TakeBackPlan { records, contents, overlay, reversals, part, taken, fingerprint })
    }
}

impl Locked<'_> {
    /// Takes back a task or pieces of it, as a change that can itself be undone. Each conflict must be settled.
    pub fn take_back(&self, task: &str, request: &TakeBack) -> Result<ChangeSummary> {
        let running = self.catch_up(Running::StandsApart)?;
        let plan = self.plan_take_back(task, request)?;
        if request.fingerprint.as_ref().is_some_and(|seen| *seen != plan.fingerprint) {
            return Err(Error::Stale("The project".into()));
        }
        let open = plan.reversals.conflicts.iter().filter(|conflict| conflict.settled.is_none());
        let open: BTreeSet<_> = open.map(|conflict| conflict.path.clone()).collect();
        if !open.is_empty() {
            return Err(Error::Conflict(open.into_iter().collect()));
        }
        let trashed = vec![trashed_by(&plan.part.transitions(false)).collect()];
        let record = Record::new(Cause::TakeBack, Label::default(), vec![plan.part]);
        let mut records = [Record { taken_back: Some(plan.taken), ..record }];
        self.transact(Transaction {
            overlay: &plan.overlay,
            contents: plan.contents.all(),
            records: &mut records,
            trashed,
            opens: true,
            running,
        })?;
        Ok(records[0].summary())
    }
}

impl TakeBack {
    fn keeps(&self, path: &str) -> bool {
        self.keep.iter().any(|kept| kept == path || path::beneath(path, kept).is_some())
    }
}

fn is_folder(node: &codedrop_files::Node) -> bool {
    node.kind() == codedrop_files::Kind::Folder
}

/// The things that `pieces` name, what is in them, and the new folders around them. Notes the hunks in `taken`.
fn chosen<'n>(
    things: impl Iterator<Item = &'n Thing>,
    pieces: &[TaskPiece],
    contents: &mut Contents<'_>,
    taken: &mut TakenBack,
) -> Result<Vec<Thing>> {
    let whole: HashSet<&str> = pieces.iter().filter(|piece| piece.hunk.is_none()).map(|it| it.path.as_str()).collect();
    let around: HashSet<&str> = whole.iter().flat_map(|path| path::ancestors(path)).collect();
    let mut hunks: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for piece in pieces {
        if let Some(hunk) = piece.hunk {
            hunks.entry(&piece.path).or_default().push(hunk);
        }
    }
    let mut chosen = Vec::new();
    let mut unmet: HashSet<&str> = pieces.iter().map(|piece| piece.path.as_str()).collect();
    for thing in things {
        let path = thing.path();
        let named = path::ancestors(path).chain([path]).find(|path| whole.contains(path));
        if named.is_some() || thing.is_new_folder() && around.contains(path) {
            unmet.remove(named.unwrap_or(path));
            chosen.push(thing.clone());
        } else if let Some(hunks) = hunks.get(path) {
            let (narrowed, hash) = thing.narrowed(hunks, contents).ok_or(Error::Gone("That hunk of the task"))?;
            taken.hunks.insert(path.into(), (hash, hunks.clone()));
            chosen.push(narrowed);
        }
        unmet.remove(path);
    }
    if unmet.is_empty() { Ok(chosen) } else { Err(Error::Gone("That file of the task")) }
}

/// Plays `entries`, and gives what that really does: a folder that holds anything else stays, and a missing one is made.
fn played(overlay: &mut Overlay<'_>, entries: &[Entry]) -> Result<Part> {
    let is_unread = |entry: &Entry| entry.after.as_ref().and_then(|node| node.hash()) == Some("");
    let mut transitions = Part::of(entries.to_vec()).transitions(false);
    for (transition, entry) in transitions.iter_mut().zip(entries) {
        transition.in_place = true;
        transition.uncovered = is_unread(entry);
    }
    overlay.play(&transitions)?;
    if let Some(path) = overlay.conflicts.keys().next() {
        return Err(Error::InTheWay(path.clone()));
    }
    let trashed: HashSet<&str> = entries.iter().filter(|entry| entry.trashed).map(|it| it.path.as_str()).collect();
    let linked: HashSet<String> = overlay.written_in_place().map(|(path, _)| path).collect();
    let mut part = Part::of(overlay.entries());
    for entry in &mut part.entries {
        entry.trashed = trashed.contains(entry.path.as_str());
        let traits =
            Traits { in_place: linked.contains(&entry.path), uncovered: is_unread(entry), ..Traits::default() };
        if traits != Traits::default() {
            part.traits.get_or_insert_default().insert(entry.path.clone(), traits);
        }
    }
    Ok(part)
}
