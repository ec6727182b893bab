//! Takes over the recordings that a process of store format 1 or 2 left when it died.
//!
//! Each was a note and a copy of the index in `running/`, with the files' contents in `contents/`.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use codedrop_files::{IgnoreFiles, Node, Stat};

use super::index::Seen;
use super::{Note, Timeline};
use crate::blobs::Blobs;
use crate::{Durability, Error, Locked, Result, Store};

/// Each path's node and stat, and whether it had settled; then the ignore files.
type OldIndex = (HashMap<String, (Option<Node>, Stat, bool)>, IgnoreFiles);

impl Store {
    pub(super) fn notes_of_format_2(&self, project: &str) -> Vec<PathBuf> {
        let files = fs::read_dir(self.folder().join("snapshots").join(project).join("running"));
        let files = files.into_iter().flatten().flatten().map(|entry| entry.path());
        files.filter(|path| path.extension().is_some_and(|extension| extension == "json")).collect()
    }
}

impl Locked<'_> {
    pub(crate) fn take_over_format_2(&self) -> Result<()> {
        let files = self.store.notes_of_format_2(&self.id);
        let read = |file: &PathBuf| {
            let note: Note = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
            let index: OldIndex = postcard::from_bytes(&fs::read(file.with_extension("index")).ok()?).ok()?;
            let id = file.file_stem()?.to_str()?.to_owned();
            Some((id, Note { started: Stat::at(file).ok()?.times.0, ..note }, index))
        };
        // One that cannot be read is of a process that died before its command began.
        let recordings: Vec<_> = files.iter().filter_map(read).collect();
        if let Some((_, _, (paths, ignore_files))) = recordings.iter().min_by_key(|(_, note, _)| note.started) {
            let contents = Blobs::at(self.area("snapshots").join("contents"));
            let mut timeline = Timeline::empty(self);
            let pack = timeline.open_pack()?;
            timeline.index.ignore_files.clone_from(ignore_files);
            for (path, (node, stat, _)) in paths {
                let mut seen = Seen { node: node.clone(), stat: *stat, ..Seen::default() };
                let packed = seen.hash().and_then(|hash| Some(pack.add(hash, &contents.load(hash)?)));
                seen.packed_at = packed.transpose().map_err(Error::data(&contents.folder))?;
                timeline.index.paths.insert(path.clone(), seen);
            }
            timeline.seal(&pack)?;
            let next = timeline.write_next()?;
            self.store.write(Durability::Synced, |db| {
                for (id, note, _) in &recordings {
                    note.insert(db, id, &self.id)?;
                }
                next.note(db)
            })?;
            next.adopt();
        }
        files.iter().try_for_each(|file| fs::remove_file(file).map_err(Error::data(file)))
    }
}
