//! Undo and redo: recorded changes, played over the files as they are now.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use codedrop_files::{Entry, Kind, Node, Root, hash_of, path};

use crate::commit::{Operation, operations};
use crate::records::{Part, Record};
use crate::{Cause, ChangeSummary, Error, History, Label, Locked, Result, Rewind, RewindChoice, RewindPreview};

/// A rewind worked out against the disk.
struct Course<'a> {
    root: &'a Root,
    /// From the disk to where the parts played so far have led.
    net: BTreeMap<String, Entry>,
    operations: Vec<Operation>,
    /// From what a change left to what is there instead.
    conflicts: BTreeMap<String, Entry>,
    during_command: BTreeSet<String>,
}

impl Rewind {
    pub fn is_undo(&self) -> bool {
        !matches!(self, Self::Redo { .. } | Self::RedoLast { .. })
    }
}

impl History<'_> {
    pub fn preview(&self, rewind: &Rewind) -> Result<RewindPreview> {
        let records = self.selected(rewind)?;
        let course = Course::of(self.root, &records, rewind.is_undo(), &[])?;
        let changed = course.changed();
        Ok(RewindPreview {
            changes: records.iter().map(Record::summary).collect(),
            files: self.diffs(&changed),
            during_command: changed
                .iter()
                .map(|entry| entry.path.clone())
                .filter(|path| course.during_command.contains(path))
                .collect(),
            conflicts: self.diffs(&Vec::from_iter(course.conflicts.values().cloned())),
            fingerprint: course.fingerprint(&records),
        })
    }

    /// What a rewind would do to each path.
    pub fn rewound_entries(&self, rewind: &Rewind) -> Result<Vec<Entry>> {
        Ok(Course::of(self.root, &self.selected(rewind)?, rewind.is_undo(), &[])?.changed())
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
        let (mut records, undo) = (self.selected(rewind)?, rewind.is_undo());
        if let Some(seen) = &choice.fingerprint
            && *seen != Course::of(self.root, &records, undo, &[])?.fingerprint(&records)
        {
            return Err(Error::Stale("The project".into()));
        }
        let Course { operations, conflicts, .. } = Course::of(self.root, &records, undo, &choice.keep)?;
        if !conflicts.is_empty() && !choice.force {
            return Err(Error::Conflict(conflicts.into_keys().collect()));
        }
        let query = "SELECT coalesce(max(undone), 0) FROM changes WHERE project = ? AND undone IS NOT NULL";
        let last: i64 = self.store.read(|db| db.query_row(query, [&self.id], |row| row.get(0)))?;
        let (count, mut restored) = (records.len(), BTreeSet::new());
        for (record, place) in records.iter_mut().zip(last + 1..) {
            record.undone = undo.then_some(place);
            record.kept = if undo { choice.keep.clone() } else { Vec::new() };
            restored.extend(std::mem::take(&mut record.trash).into_iter().filter(|_| choice.keep.is_empty()));
        }
        if !conflicts.is_empty() {
            records.push(Record::new(
                Cause::Kept,
                Label::default(),
                vec![Part { command: None, entries: conflicts.into_values().collect() }],
            ));
        }
        self.transact(operations, &HashMap::new(), &mut records)?;
        self.discard_trash(|id| restored.contains(id));
        Ok(records[..count].iter().map(Record::summary).collect())
    }
}

impl<'a> Course<'a> {
    fn of(root: &'a Root, records: &[Record], undo: bool, keep: &[String]) -> Result<Self> {
        let mut course = Self {
            root,
            net: BTreeMap::new(),
            operations: Vec::new(),
            conflicts: BTreeMap::new(),
            during_command: BTreeSet::new(),
        };
        for record in records {
            let kept = |path: &str| keep.iter().chain(&record.kept).any(|kept| path::beneath(path, kept).is_some());
            let mut parts: Vec<&Part> = record.parts.iter().collect();
            if undo {
                parts.reverse();
            }
            for part in parts {
                let mut entries = if undo { reversed(&part.entries) } else { part.entries.clone() };
                entries.retain(|entry| !kept(&entry.path));
                course
                    .during_command
                    .extend(entries.iter().filter(|_| part.command.is_some()).map(|entry| entry.path.clone()));
                course.play(entries)?;
            }
        }
        Ok(course)
    }

    fn current(&self, path: &str) -> Result<Option<Node>> {
        let was_folder =
            |folder: &str| self.net.get(folder).is_none_or(|entry| matches!(entry.before, Some(Node::Folder { .. })));
        match self.net.get(path) {
            Some(entry) => Ok(entry.after.clone()),
            None if path::ancestors(path).all(was_folder) && self.root.is_reachable(path) => {
                Ok(self.root.node(path)?)
            }
            None => Ok(None),
        }
    }

    /// Takes each entry's path from what is there to the entry's `after`.
    fn play(&mut self, entries: Vec<Entry>) -> Result<()> {
        let mut played: BTreeMap<String, Entry> = BTreeMap::new();
        // What is in a folder goes before the folder does.
        for entry in entries.into_iter().rev() {
            let current = self.current(&entry.path)?;
            let mode = |node: &Option<Node>| node.as_ref().and_then(Node::mode);
            let same_kind = current.as_ref().map(Node::kind) == entry.after.as_ref().map(Node::kind);
            // A mode that the change did not set stays as the user has it.
            let own_mode = mode(&current).filter(|_| same_kind && mode(&entry.before) == mode(&entry.after));
            let wanted = entry.after.clone().map(|node| own_mode.map_or(node.clone(), |mode| node.with_mode(mode)));
            let is_folder = |node: &Option<Node>| node.as_ref().is_some_and(|node| node.kind() == Kind::Folder);
            if is_folder(&current) && !is_folder(&wanted) && self.is_occupied(&entry.path, &played)? {
                if wanted.is_some() {
                    return Err(Error::InTheWay(entry.path));
                }
            } else if current != wanted {
                if !Node::alike(current.as_ref(), entry.before.as_ref())
                    && !Node::alike(current.as_ref(), wanted.as_ref())
                {
                    let conflict = Entry {
                        path: entry.path.clone(),
                        before: entry.before.clone(),
                        after: current.clone(),
                        ..Entry::default()
                    };
                    self.conflicts.entry(entry.path.clone()).or_insert(conflict);
                }
                played.insert(entry.path.clone(), Entry { before: current, after: wanted, ..entry });
            }
        }
        self.add_missing_folders(&mut played)?;
        let played: Vec<Entry> = played.into_values().collect();
        self.operations.extend(operations(&played));
        for entry in played {
            self.net.entry(entry.path.clone()).and_modify(|net| net.after.clone_from(&entry.after)).or_insert(entry);
        }
        Ok(())
    }

    /// Whether anything would be left in `folder`.
    fn is_occupied(&self, folder: &str, played: &BTreeMap<String, Entry>) -> Result<bool> {
        let on_disk = self.root.is_reachable(&path::join(folder, "-")).then(|| self.root.names(folder)).transpose()?;
        let inside = path::join(folder, "");
        let planned =
            self.net.range(inside.clone()..).map(|(path, _)| path.clone()).take_while(|path| path.starts_with(&inside));
        let mut paths = on_disk.into_iter().flatten().map(|name| path::join(folder, &name)).chain(planned);
        Ok(paths.any(|path| played.get(&path).or(self.net.get(&path)).is_none_or(|entry| entry.after.is_some())))
    }

    fn add_missing_folders(&self, played: &mut BTreeMap<String, Entry>) -> Result<()> {
        let present = played.values().filter(|entry| entry.after.is_some());
        let folders: BTreeSet<String> =
            present.flat_map(|entry| path::ancestors(&entry.path)).map(String::from).collect();
        for folder in folders {
            let after = match played.get(&folder) {
                Some(entry) => entry.after.clone(),
                None => self.current(&folder)?,
            };
            match after {
                Some(Node::Folder { .. }) => {}
                Some(_) => return Err(Error::InTheWay(folder)),
                None => {
                    let entry = played.entry(folder.clone()).or_insert(Entry { path: folder, ..Entry::default() });
                    entry.after = Some(Node::Folder { mode: Node::usual_mode(Kind::Folder) });
                }
            }
        }
        Ok(())
    }

    fn changed(&self) -> Vec<Entry> {
        let vacated =
            |from: &String| self.net.get(from).is_some_and(|source| source.before.is_some() && source.after.is_none());
        let changed = self.net.values().filter(|entry| entry.before != entry.after);
        changed
            .map(|entry| Entry {
                from: entry.from.clone().filter(|from| entry.after.is_some() && vacated(from)),
                ..entry.clone()
            })
            .collect()
    }

    fn fingerprint(&self, records: &[Record]) -> String {
        let ids: Vec<_> = records.iter().map(|record| record.id).collect();
        hash_of(&serde_json::to_vec(&(ids, self.changed())).unwrap_or_default())
    }
}

fn reversed(entries: &[Entry]) -> Vec<Entry> {
    let moved_to: HashMap<&str, &str> =
        entries.iter().filter_map(|entry| Some((entry.from.as_deref()?, entry.path.as_str()))).collect();
    let reverse = |entry: &Entry| Entry {
        before: entry.after.clone(),
        after: entry.before.clone(),
        from: moved_to.get(entry.path.as_str()).map(|to| (*to).to_owned()),
        trashed: false,
        ..entry.clone()
    };
    entries.iter().map(reverse).collect()
}
