//! Looking through the history, and bringing back one version of a file.

use std::sync::Arc;

use codedrop_files::{Action, ChangeSet, Draft, Entry, FileDiff, Node, folded, hash_of, path};

use crate::part::known_hash;
use crate::records::Record;
use crate::{
    Cause, ChangeDetail, ChangeId, ChangeSummary, Error, FileVersion, History, Label, Locked, PartDiff, Result,
    Version, from_json,
};

const MAX_VERSIONS: i64 = 200;
const MAX_COMPARED_CHANGES: i64 = 50;

impl History<'_> {
    /// The newest changes before `before`, of one conversation or of all.
    pub fn changes(
        &self,
        conversation: Option<&str>,
        before: Option<ChangeId>,
        limit: usize,
    ) -> Result<Vec<ChangeSummary>> {
        let query = "SELECT summary_json FROM changes WHERE project = ?1 AND id < ?2 AND (?3 IS NULL OR conversation = ?3) ORDER BY id DESC LIMIT ?4";
        let values =
            (&self.id, before.unwrap_or(ChangeId::MAX), conversation, i64::try_from(limit).unwrap_or(i64::MAX));
        self.store.read(|db| db.prepare_cached(query)?.query_map(values, |row| from_json(row, 0))?.collect())
    }

    /// Every path that a conversation's changes, not undone, have touched.
    pub fn changed_paths(&self, conversation: &str) -> Result<Vec<String>> {
        let query = "SELECT DISTINCT path FROM versions JOIN changes ON changes.id = change
                     WHERE changes.project = ? AND conversation = ? AND undone IS NULL ORDER BY path";
        self.store.read(|db| db.prepare(query)?.query_map((&self.id, conversation), |row| row.get(0))?.collect())
    }

    /// Whether any file that the recent changes left is still as they left it. `None` if they left none.
    ///
    /// It tells a folder that was restored from a copy from another one that was put at the same path.
    pub fn matches_disk(&self) -> Result<Option<bool>> {
        let records =
            self.records("undoable AND undone IS NULL ORDER BY id DESC LIMIT ?2", &[&MAX_COMPARED_CHANGES])?;
        let left =
            records.iter().flat_map(Record::entries).filter_map(|entry| Some((&entry.path, entry.after.as_ref()?)));
        let mut files = left.filter(|(_, node)| known_hash(Some(node)).is_some() && node.size() > Some(0)).peekable();
        let is_there = |(path, node): (&String, &Node)| {
            self.root.stat(path).is_ok_and(|stat| stat.map(|stat| stat.size) == node.size())
                && self.root.node(path).is_ok_and(|found| Node::alike(found.as_ref(), Some(node)))
        };
        Ok(files.peek().is_some().then(|| files.any(is_there)))
    }

    /// One change with its diffs.
    pub fn change(&self, id: ChangeId) -> Result<ChangeDetail> {
        let record = self.record(id)?;
        let parts = record
            .parts
            .iter()
            .map(|part| PartDiff { command: part.command.clone(), files: self.diffs(&part.entries) });
        Ok(ChangeDetail { parts: parts.collect(), summary: record.summary() })
    }

    /// What the file tools wrote in a change. What its commands changed may be vast, and is left out.
    pub fn written(&self, id: ChangeId) -> Result<Vec<FileDiff>> {
        let parts = self.record(id)?.parts;
        Ok(parts.iter().filter(|part| part.command.is_none()).flat_map(|part| self.diffs(&part.entries)).collect())
    }

    /// Diffs whose contents are in the backups or on the disk.
    pub(crate) fn diffs(&self, entries: &[Entry]) -> Vec<FileDiff> {
        let backups = self.backups();
        let on_disk = |hash: &str, path: &str| {
            self.root.bytes(path, u64::from(u32::MAX)).ok().filter(|bytes| hash_of(bytes) == hash)
        };
        codedrop_files::diffs(self.root, entries, &|hash, path| {
            backups.load(hash).or_else(|| on_disk(hash, path)).map(Arc::from)
        })
    }

    /// The paths that have stored versions and hold `containing` in any letter case, the last changed first.
    pub fn backed_up_paths(&self, containing: &str, limit: usize) -> Result<Vec<String>> {
        let query = "SELECT path FROM versions WHERE project = ? GROUP BY path ORDER BY max(change) DESC, path";
        let wanted = folded(containing);
        self.store.read(|db| {
            let mut select = db.prepare_cached(query)?;
            let paths = select.query_map([&self.id], |row| row.get::<_, String>(0))?;
            paths.filter(|path| path.as_ref().map_or(true, |path| folded(path).contains(&wanted))).take(limit).collect()
        })
    }

    /// What each change did to the file at `path`, newest first. One that changed it twice is listed twice.
    pub fn versions(&self, path: &str) -> Result<Vec<FileVersion>> {
        let version = |node: &Option<Node>| {
            Some(Version { hash: known_hash(node.as_ref())?.into(), size: node.as_ref()?.size()? })
        };
        let mut versions = Vec::new();
        for record in self.records_of(path)? {
            let change = record.summary();
            for entry in record.entries_at(path).into_iter().rev() {
                let before = version(&entry.before);
                let after = version(&entry.after);
                let action = match (&before, &after) {
                    (None, None) => continue,
                    (None, _) if entry.from.is_some() => Action::Rename,
                    (None, _) => Action::Create,
                    (_, None) => Action::Delete,
                    _ => Action::Modify,
                };
                versions.push(FileVersion { change: change.clone(), action, before, after });
            }
        }
        Ok(versions)
    }

    fn records_of(&self, path: &str) -> Result<Vec<Record>> {
        self.records(
            "id IN (SELECT change FROM versions WHERE project = ?1 AND path = ?2) ORDER BY id DESC LIMIT ?3",
            &[&path, &MAX_VERSIONS],
        )
    }

    /// The diff from the file as it is to a stored version.
    pub fn preview_version(&self, path: &str, hash: &str) -> Result<Vec<FileDiff>> {
        Ok(self.diffs(&self.to_version(path, hash)?.entries))
    }

    fn to_version(&self, path: &str, hash: &str) -> Result<ChangeSet> {
        let records = self.records_of(path)?;
        let mut nodes =
            records.iter().flat_map(|record| record.entries_at(path)).flat_map(|entry| [&entry.before, &entry.after]);
        let version = nodes
            .find_map(|node| node.clone().filter(|node| known_hash(Some(node)) == Some(hash)))
            .ok_or(Error::Gone("That version"))?;
        let mut set = self.folders_for(path)?;
        let before = self.root.node(path)?;
        let after = match &before {
            Some(Node::File { mode, .. }) => Some(version.with_mode(*mode)),
            Some(_) => return Err(Error::InTheWay(path.into())),
            None => Some(version),
        };
        set.entries.extend((before != after).then(|| Entry { path: path.into(), before, after, ..Entry::default() }));
        Ok(set)
    }

    /// The change that makes the folders above `path`, which must not lead through a link.
    pub(crate) fn folders_for(&self, path: &str) -> Result<ChangeSet> {
        let mut draft = Draft::new(self.root);
        let folder = path::parent(path);
        if self.root.resolve(folder)?.path != folder {
            return Err(Error::InTheWay(folder.into()));
        } else if !folder.is_empty() {
            draft.mkdir(folder)?;
        }
        Ok(draft.finish())
    }
}

impl Locked<'_> {
    /// Puts a stored version back, as a change that can itself be undone.
    pub fn restore_version(&self, path: &str, hash: &str) -> Result<()> {
        self.commit_as(Cause::Restore, &self.to_version(path, hash)?, &Label::default()).map(drop)
    }
}
