//! Makes commands undoable: the files are recorded before one runs, and what differs afterwards joins the change.

mod index;

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use codedrop_files::{Entry, Node};
pub(crate) use index::Cached;
use index::{Index, Progress};
use serde::{Deserialize, Serialize};

use crate::records::{self, Part, Record};
use crate::store::lock_file;
use crate::{Cause, ChangeId, Durability, Error, History, Label, Locked, Result, Store, random_id};

/// The files as they were before a command that is still running.
///
/// It is on the disk too, under a lock, so that the next start can finish it if this process dies.
pub struct Recording {
    before: Arc<Index>,
    note: Note,
    path: PathBuf,
    _held: File,
}

#[derive(Debug, Serialize, Deserialize)]
struct Note {
    command: String,
    label: Label,
    /// The change that the command's step has made so far.
    change: Option<ChangeId>,
    /// The project's newest change when the command began.
    newest: ChangeId,
}

impl Store {
    fn recordings(&self, project: &str) -> impl Iterator<Item = PathBuf> {
        let notes =
            fs::read_dir(self.folder().join("snapshots").join(project).join("running")).into_iter().flatten().flatten();
        notes.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|extension| extension == "json"))
    }

    pub(crate) fn is_recording(&self, project: &str) -> bool {
        self.recordings(project).next().is_some()
    }

    /// The projects that have a recording which no process holds.
    pub(crate) fn abandoned_recordings(&self) -> Vec<String> {
        let projects = fs::read_dir(self.folder().join("snapshots")).into_iter().flatten().flatten();
        let abandoned = |project: &String| {
            self.recordings(project).any(|path| File::open(path).is_ok_and(|file| file.try_lock().is_ok()))
        };
        projects.filter_map(|entry| entry.file_name().into_string().ok()).filter(abandoned).collect()
    }
}

impl History<'_> {
    /// Whether the files that a snapshot covers have at most `limit` bytes.
    pub fn fits_snapshot(&self, limit: u64) -> bool {
        index::covered_bytes(&codedrop_files::Walker::new(self.root).with_stats().walk("")) <= limit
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
        let Some(before) = self.take_snapshot(None, limit, progress)? else { return Ok(None) };
        let newest = self.changes(None, None, 1)?.first().map_or(0, |change| change.id);
        let note = Note { command: command.into(), label: label.clone(), change, newest };
        let path = self.area("snapshots").join("running").join(format!("{}.json", random_id(8)?));
        let (mut held, copy) = (lock_file(&path)?, path.with_extension("index"));
        let kept = held.lock().and_then(|()| {
            fs::hard_link(self.index_path(), &copy).or_else(|_| fs::copy(self.index_path(), &copy).map(drop))
        });
        kept.and_then(|()| held.write_all(&serde_json::to_vec(&note)?)).map_err(Error::data(&path))?;
        Ok(Some(Recording { before, note, path, _held: held }))
    }

    /// Adds what has changed to the step's change. Gives that change, if there is one, and the changed paths.
    pub fn after_command(&self, recording: Recording) -> Result<(Option<ChangeId>, Vec<String>)> {
        let Recording { before, note, path, _held } = recording;
        let after = self.take_snapshot(Some(&before), u64::MAX, &|_, _| {})?.unwrap_or_else(|| before.clone());
        let entries = self.less_other_changes(before.differences(&after), &note)?;
        let paths = entries.iter().map(|entry| entry.path.clone()).collect();
        let change = if entries.is_empty() { note.change } else { self.record_command(note, entries)? };
        for file in [path.with_extension("index"), path] {
            fs::remove_file(&file).map_err(Error::data(&file))?;
        }
        self.forget_contents(&before, &after);
        Ok((change, paths))
    }

    /// Another conversation may have committed while the command ran. That stays its own change.
    fn less_other_changes(&self, mut entries: Vec<Entry>, note: &Note) -> Result<Vec<Entry>> {
        let others = self.records("id > ?2 AND undoable AND undone IS NULL ORDER BY id", &[&note.newest])?;
        for other in others.iter().flat_map(Record::entries) {
            if let Ok(at) = entries.binary_search_by(|entry| entry.path.cmp(&other.path)) {
                entries[at].before.clone_from(&other.after);
            }
        }
        entries.retain(|entry| entry.before != entry.after);
        Ok(entries)
    }

    fn record_command(&self, note: Note, entries: Vec<Entry>) -> Result<Option<ChangeId>> {
        let (backups, snapshots) = (self.backups(), self.snapshot_contents());
        let hashes = entries
            .iter()
            .flat_map(|entry| [&entry.before, &entry.after])
            .filter_map(|node| node.as_ref().and_then(Node::hash));
        let mut hashes: Vec<&str> =
            hashes.filter(|hash| !backups.path(hash).exists() && snapshots.path(hash).exists()).collect();
        hashes.sort_unstable();
        hashes.dedup();
        let keep = |hash: &&str| {
            fs::hard_link(snapshots.path(hash), backups.path(hash))
                .or_else(|_| backups.put(File::open(snapshots.path(hash))?).map(drop))
        };
        hashes.iter().try_for_each(keep).and_then(|()| backups.sync(&hashes)).map_err(Error::data(&backups.folder))?;

        // The step's change may have been undone or pruned while the command ran, or be no longer the newest.
        let newest = self.changes(None, None, 1)?.first().map(|change| change.id);
        let open = note
            .change
            .filter(|id| Some(*id) == newest)
            .and_then(|id| self.record(id).ok())
            .filter(|record| record.undone.is_none());
        let mut record = open.unwrap_or_else(|| Record::new(Cause::Step, note.label, Vec::new()));
        record.parts.push(Part { command: Some(note.command), entries });
        self.store.write(Durability::Synced, |db| records::save(db, &self.id, &mut record))?;
        self.mirror(&record);
        Ok(record.id)
    }

    pub(crate) fn finish_abandoned(&self) -> Result<()> {
        for path in self.store.recordings(&self.id).collect::<Vec<_>>() {
            let (mut held, mut json) = (lock_file(&path)?, Vec::new());
            if held.try_lock().is_err() {
                continue;
            }
            held.read_to_end(&mut json).map_err(Error::data(&path))?;
            match (serde_json::from_slice(&json), Index::load(&path.with_extension("index"))) {
                (Ok(note), Some(before)) => {
                    drop(self.after_command(Recording { before: before.into(), note, path, _held: held })?)
                }
                // The process died before its command began.
                _ => [path.with_extension("index"), path].iter().for_each(|file| drop(fs::remove_file(file))),
            }
        }
        Ok(())
    }
}
