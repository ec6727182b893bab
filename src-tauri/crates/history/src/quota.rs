//! Keeps backups and snapshots within their limits. The trash has none: only the user empties it.

use std::collections::BTreeMap;
use std::fs;

use crate::blobs::size_of;
use crate::{ChangeId, Durability, History, Quotas, Result, Store, Usage};

const DAY_MILLIS: i64 = 24 * 60 * 60 * 1000;

impl History<'_> {
    pub fn usage(&self, quotas: Quotas) -> Usage {
        let [backup_bytes, snapshot_bytes, trash_bytes] =
            ["backups", "snapshots", "trash"].map(|area| size_of(&self.area(area)));
        Usage { backup_bytes, snapshot_bytes, trash_bytes, quotas }
    }
}

impl Store {
    /// Drops the oldest changes, and the snapshots of the projects least recently used. A busy project is passed over.
    pub fn prune(&self, quotas: Quotas, now: i64) -> Result<()> {
        // The newest change stays, however large. A content counts once for each change, so the sum is an upper bound.
        let query = "SELECT project, id FROM (SELECT project, id, created_at, bytes, sum(bytes) OVER (ORDER BY id DESC) AS total FROM changes)
                     WHERE created_at < ? OR total > ? AND total > bytes";
        let limits =
            (now - i64::from(quotas.backup_days) * DAY_MILLIS, i64::try_from(quotas.backup_bytes).unwrap_or(i64::MAX));
        let old: Vec<(String, ChangeId)> =
            self.read(|db| db.prepare(query)?.query_map(limits, |row| row.try_into())?.collect())?;
        let mut by_project: BTreeMap<String, Vec<ChangeId>> = BTreeMap::new();
        old.into_iter().for_each(|(project, id)| by_project.entry(project).or_default().push(id));
        for (project, ids) in by_project {
            self.if_idle(&project, || self.drop_changes(&project, &ids))?;
        }
        self.prune_snapshots(quotas.snapshot_bytes)
    }

    fn if_idle(&self, project: &str, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let lock = self.lock_file(project)?;
        let unfinished = || self.read(|db| db.prepare("SELECT 1 FROM journal WHERE project = ?")?.exists([project]));
        if lock.try_lock().is_ok() && !self.is_recording(project) && !unfinished()? { work() } else { Ok(()) }
    }

    /// Only contents that these changes named are ever removed, so a database that forgot a change costs no backup.
    fn drop_changes(&self, project: &str, ids: &[ChangeId]) -> Result<()> {
        let unused = self.write(Durability::Synced, |db| {
            let mut hashes: Vec<String> = Vec::new();
            for id in ids {
                db.execute("DELETE FROM changes WHERE id = ?", [id])?;
                let mut delete = db.prepare_cached("DELETE FROM versions WHERE change = ? RETURNING hash")?;
                hashes.extend(delete.query_map([id], |row| row.get(0))?.collect::<rusqlite::Result<Vec<_>>>()?);
            }
            let mut used = db.prepare("SELECT 1 FROM versions WHERE hash = ? AND +project = ?")?;
            hashes
                .into_iter()
                .filter_map(|hash| used.exists((&hash, project)).map(|used| (!used).then_some(hash)).transpose())
                .collect::<rusqlite::Result<Vec<_>>>()
        })?;
        let folder = self.folder().join("backups").join(project);
        let files = ids
            .iter()
            .map(|id| format!("changes/{id}.json"))
            .chain(unused.iter().map(|hash| format!("contents/{hash}")));
        files.for_each(|file| drop(fs::remove_file(folder.join(file))));
        Ok(())
    }

    /// A snapshot is only a cache: what a change needs of it is in the backups.
    fn prune_snapshots(&self, quota: u64) -> Result<()> {
        let projects = fs::read_dir(self.folder().join("snapshots")).into_iter().flatten().flatten();
        let used_at =
            |entry: &fs::DirEntry| fs::metadata(entry.path().join("index")).and_then(|meta| meta.modified()).ok();
        let mut projects: Vec<_> = projects.map(|entry| (used_at(&entry), size_of(&entry.path()), entry)).collect();
        projects.sort_by_key(|(used_at, ..)| std::cmp::Reverse(*used_at));
        let mut total = 0;
        for (_, size, entry) in projects {
            total += size;
            if total > quota {
                self.if_idle(&entry.file_name().to_string_lossy(), || {
                    // Without its index, contents that are left over are merely unused.
                    let _ = fs::remove_file(entry.path().join("index"));
                    fs::remove_dir_all(entry.path()).map_err(crate::Error::data(&entry.path()))
                })?;
            }
        }
        Ok(())
    }
}
