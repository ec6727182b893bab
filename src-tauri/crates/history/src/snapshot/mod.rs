//! Makes commands undoable.
//!
//! A project has one timeline, which all processes share: an index of its files as they were last seen, with their
//! contents. While any command is running, whoever is about to write, to start a command or to end one first
//! [catches up](Locked::catch_up). That compares the disk with the index, and records what differs as the commands' doing.
//! What CodeDrop then writes goes straight into the index. So each change begins where the one before it ended, and
//! keeps its own old bytes, in whatever order commands, file tools and undos come.
//!
//! While no command is running nothing is watched, and what differs by the next one is the user's own work.

mod attribution;
mod differences;
mod format_2;
mod index;
mod pack;
mod scan;
mod timeline;

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};

use codedrop_files::{Stat, path};
use scan::Progress;
use serde::{Deserialize, Serialize};
pub(crate) use timeline::{Cached, INDEX_FILE, Timeline};

use crate::part::Part;
use crate::records::{self, Record};
use crate::{Cause, ChangeId, Durability, Error, Label, Locked, Result, Store, from_json, random_id, to_json};

/// A running command whose changes are being recorded.
///
/// It holds a lock. If it is dropped or its process dies, whoever next catches up finishes the recording.
pub struct Recording {
    id: String,
    _held: File,
    uncovered: Vec<String>,
}

impl Recording {
    /// The folders and files whose contents it could not bring back.
    pub fn uncovered(&self) -> &[String] {
        &self.uncovered
    }
}

/// A recording as all processes see it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Note {
    command: String,
    label: Label,
    /// The newest change that the command's step has made.
    change: Option<ChangeId>,
    /// When it began, in nanoseconds by the file system's clock.
    started: i64,
    /// What has been recorded for it so far.
    paths: BTreeSet<String>,
    /// Whether `change` has a part of this command.
    has_part: bool,
    /// Whether the index was lost while it ran.
    has_gap: bool,
}

struct Row {
    id: String,
    next_index: Option<String>,
    note: Note,
    has_ended: bool,
}

/// Where what a running command has done so far is recorded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Running {
    /// In its step's change, if nothing that came since stands in the way.
    MayJoin,
    /// In a change of its own, since the others are about to be rewound.
    StandsApart,
}

fn lock_name(recording: &str) -> String {
    format!("command-{recording}")
}

impl Store {
    fn is_abandoned(&self, recording: &str) -> bool {
        self.lock_file(&lock_name(recording)).is_ok_and(|file| file.try_lock().is_ok())
    }

    pub(crate) fn is_recording(&self, project: &str) -> Result<bool> {
        let is_noted =
            self.read(|db| db.prepare_cached("SELECT 1 FROM recordings WHERE project = ?")?.exists([project]))?;
        Ok(is_noted || !self.notes_of_format_2(project).is_empty())
    }

    /// The projects that have a recording which no process holds.
    pub(crate) fn abandoned_recordings(&self) -> Result<Vec<String>> {
        let query = "SELECT id, project FROM recordings";
        let rows: Vec<(String, String)> =
            self.read(|db| db.prepare(query)?.query_map([], |row| row.try_into())?.collect())?;
        let abandoned = rows.into_iter().filter(|(id, _)| self.is_abandoned(id)).map(|(_, project)| project);
        let projects = fs::read_dir(self.folder().join("snapshots")).into_iter().flatten().flatten();
        let projects = projects.filter_map(|entry| entry.file_name().into_string().ok());
        Ok(abandoned.chain(projects.filter(|project| !self.notes_of_format_2(project).is_empty())).collect())
    }
}

impl Locked<'_> {
    /// Records the files before `command`. `None` if they have more than `limit` bytes.
    pub fn before_command(
        &self,
        command: &str,
        label: &Label,
        change: Option<ChangeId>,
        limit: u64,
        progress: Progress<'_>,
    ) -> Result<Option<Recording>> {
        self.prepare()?;
        self.take_over_format_2()?;
        let running = self.catch_up(Running::MayJoin)?;
        let is_first = running.is_none();
        let mut timeline = running.or_else(|| Timeline::load(self, None)).unwrap_or_else(|| Timeline::empty(self));
        let fits = if is_first { timeline.renew(limit, progress)? } else { timeline.index.covered_bytes() <= limit };
        if !fits {
            return Ok(None);
        }
        let id = random_id(8)?;
        let held = self.store.lock(&lock_name(&id))?;
        let started = Stat::of(&held.metadata().map_err(Error::data(self.store.folder()))?).times.0;
        let note = Note { command: command.into(), label: label.clone(), change, started, ..Note::default() };
        let uncovered = timeline.index.paths.iter().filter(|(_, seen)| seen.node.is_none());
        let uncovered = uncovered.map(|(path, _)| path.clone()).collect();
        let next = timeline.write_next()?;
        self.store.write(Durability::Lazy, |db| {
            note.insert(db, &id, &self.id)?;
            next.note(db)
        })?;
        next.adopt();
        Ok(Some(Recording { id, _held: held, uncovered }))
    }

    /// Adds what has changed to the step's change. Gives that change, if there is one, and the changed paths.
    pub fn after_command(&self, recording: Recording) -> Result<(Option<ChangeId>, Vec<String>)> {
        let Recording { id, _held, .. } = recording;
        let mut rows = self.recordings()?;
        for row in &mut rows {
            row.has_ended |= row.id == id;
        }
        self.record_running(&mut rows, Running::MayJoin)?;
        match rows.into_iter().find(|row| row.id == id) {
            Some(Row { note, .. }) if !note.has_gap => Ok((note.change, Vec::from_iter(note.paths))),
            _ => Err(Error::Gone("The record of the files from before the command")),
        }
    }

    /// Records what the running commands have done so far. Gives the timeline if any of them goes on.
    pub(crate) fn catch_up(&self, running: Running) -> Result<Option<Timeline<'_>>> {
        let mut rows = self.recordings()?;
        self.record_running(&mut rows, running)?;
        let goes_on = rows.iter().any(|row| !row.has_ended);
        Ok(goes_on.then(|| Timeline::load(self, None)).flatten())
    }

    fn recordings(&self) -> Result<Vec<Row>> {
        let query = "SELECT id, next_index, note_json FROM recordings WHERE project = ? ORDER BY rowid";
        let row = |row: &rusqlite::Row<'_>| {
            Ok(Row { id: row.get(0)?, next_index: row.get(1)?, note: from_json(row, 2)?, has_ended: false })
        };
        let mut rows: Vec<Row> =
            self.store.read(|db| db.prepare_cached(query)?.query_map([&self.id], row)?.collect())?;
        for row in &mut rows {
            row.has_ended = self.store.is_abandoned(&row.id);
        }
        Ok(rows)
    }

    fn record_running(&self, rows: &mut [Row], running: Running) -> Result<()> {
        let Some(started) = rows.iter().map(|row| row.note.started).min() else { return Ok(()) };
        self.prepare()?;
        let mut records = Vec::new();
        let timeline = match Timeline::load(self, rows[0].next_index.as_deref()) {
            Some(mut timeline) => {
                let commands: Vec<&str> = rows.iter().map(|row| row.note.command.as_str()).collect();
                for (owner, part) in attribution::attribute(timeline.advance(started)?, &commands) {
                    records.push((owner, self.record_for(rows, owner, part, running)?));
                }
                timeline
            }
            None => {
                let mut timeline = Timeline::empty(self);
                timeline.renew(u64::MAX, &|_, _| {})?;
                for row in rows.iter_mut() {
                    row.note.has_gap = true;
                }
                timeline
            }
        };
        let next = timeline.write_next()?;
        self.store.probe().map_err(Error::data(self.store.folder()))?;
        let durability = if records.is_empty() { Durability::Lazy } else { Durability::Synced };
        self.store.write(durability, |db| {
            for (owner, record) in &mut records {
                records::save(db, &self.id, record)?;
                if let Some(owner) = owner {
                    rows[*owner].note.change = record.id;
                    rows[*owner].note.has_part = true;
                }
            }
            for Row { id, note, has_ended, .. } in rows.iter() {
                if *has_ended {
                    db.prepare_cached("DELETE FROM recordings WHERE id = ?")?.execute([id])?;
                } else {
                    db.prepare_cached("UPDATE recordings SET note_json = ? WHERE id = ?")?
                        .execute((to_json(note)?, id))?;
                }
            }
            next.note(db)
        })?;
        self.store.probe().map_err(Error::data(self.store.folder()))?;
        next.adopt();
        for (_, record) in &records {
            self.mirror(record);
        }
        for row in rows.iter().filter(|row| row.has_ended) {
            let _ = fs::remove_file(self.store.lock_path(&lock_name(&row.id)));
        }
        Ok(())
    }

    /// The change that takes `part`, which is the doing of the command at `owner`, or else of any.
    fn record_for(&self, rows: &mut [Row], owner: Option<usize>, mut part: Part, running: Running) -> Result<Record> {
        let suspects = match owner {
            Some(owner) => &mut rows[owner..=owner],
            None => rows,
        };
        for row in suspects.iter_mut() {
            row.note.paths.extend(part.entries.iter().map(|entry| entry.path.clone()));
        }
        let note = &suspects[0].note;
        part.command = Some(note.command.clone());
        part.alongside = suspects[1..].iter().map(|row| row.note.command.clone()).collect();
        let mut record = Record::new(Cause::Step, note.label.clone(), Vec::new());
        if owner.is_none() {
            let is_of_one = suspects.iter().all(|row| row.note.label.conversation == note.label.conversation);
            record.label =
                Label { conversation: note.label.conversation.clone().filter(|_| is_of_one), ..Label::default() };
        } else if let Some(change) = note.change.filter(|_| running == Running::MayJoin) {
            // The step's change may have been undone or pruned while the command ran.
            let mut since = self.records("id >= ?2 ORDER BY id", &[&change])?.into_iter();
            let own = since.next().filter(|own| own.id == Some(change) && own.undone.is_none());
            if let Some(own) = own.filter(|_| since.all(|later| later.parts.iter().all(|other| commute(other, &part))))
            {
                part.continues = note.has_part;
                record = own;
            }
        }
        record.parts.push(part);
        Ok(record)
    }
}

impl Note {
    fn insert(&self, db: &rusqlite::Connection, id: &str, project: &str) -> rusqlite::Result<()> {
        let insert = "INSERT OR IGNORE INTO recordings (id, project, note_json) VALUES (?, ?, ?)";
        db.prepare_cached(insert)?.execute((id, project, to_json(self)?)).map(drop)
    }
}

/// Whether two parts have nothing to do with each other, so that either could have come first.
fn commute(a: &Part, b: &Part) -> bool {
    let has_links = |part: &Part| {
        let mut traits = part.traits.iter().flatten().map(|(_, traits)| traits);
        part.entries.iter().any(|entry| entry.twin.is_some())
            || traits.any(|traits| traits.in_place || traits.replaced || traits.twin.is_some())
    };
    let reaches_into = |inner: &Part, outer: &Part| {
        let paths: HashSet<&str> = outer.entries.iter().map(|entry| entry.path.as_str()).collect();
        let mut touched =
            inner.entries.iter().flat_map(|entry| path::ancestors(&entry.path).chain([entry.path.as_str()]));
        touched.any(|path| paths.contains(path))
    };
    !(has_links(a) || has_links(b) || reaches_into(a, b) || reaches_into(b, a))
}
