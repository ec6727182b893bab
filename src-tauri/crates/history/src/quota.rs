//! Keeps backups and snapshots within their limits. The trash has none: only the user empties it.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use codedrop_files::Stat;

use crate::blobs::size_of;
use crate::snapshot::INDEX_FILE;
use crate::store::is_still_at;
use crate::{ChangeId, Durability, Error, History, Quotas, Result, Store, Usage};

const DAY_MILLIS: i64 = 24 * 60 * 60 * 1000;

impl History<'_> {
    /// The space that this project's history takes.
    pub fn usage(&self, quotas: Quotas) -> Usage {
        let [backup_bytes, snapshot_bytes, trash_bytes] =
            ["backups", "snapshots", "trash"].map(|area| size_of(&self.area(area)));
        Usage { backup_bytes, snapshot_bytes, trash_bytes, quotas }
    }
}

fn entries_of(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn is_older(entry: &DirEntry, time: i64) -> bool {
    entry.metadata().is_ok_and(|meta| Stat::of(&meta).times.0 / 1_000_000 < time)
}

impl Store {
    /// Drops what is past the age limit or the quotas, the oldest first. A busy project is passed over.
    ///
    /// A change is as old as its last undo or redo, since that may have replaced files which only it still has.
    pub fn prune(&self, quotas: Quotas, now: i64) -> Result<()> {
        let oldest = now - i64::from(quotas.backup_days) * DAY_MILLIS;
        let query = "SELECT project, id FROM changes WHERE created_at < ?";
        let aged: Vec<(String, ChangeId)> =
            self.read(|db| db.prepare(query)?.query_map([oldest], |row| row.try_into())?.collect())?;
        let mut by_project: BTreeMap<String, Vec<ChangeId>> = BTreeMap::new();
        for project in
            entries_of(&self.folder().join("backups")).filter_map(|entry| entry.file_name().into_string().ok())
        {
            by_project.entry(project).or_default();
        }
        for (project, id) in aged.into_iter().chain(self.over_quota(quotas.backup_bytes)?) {
            by_project.entry(project).or_default().push(id);
        }
        for (project, ids) in by_project {
            let unnamed = self.unnamed_backups(&project, oldest)?;
            if ids.is_empty() && unnamed.is_empty() {
                continue;
            }
            self.if_idle(&project, || {
                self.drop_changes(&project, &ids)?;
                // A commit may have come to name one of them before the lock was ours.
                for file in self.unnamed_backups(&project, oldest)? {
                    let _ = fs::remove_file(file);
                }
                Ok(())
            })?;
        }
        self.prune_snapshots(quotas.snapshot_bytes)?;
        for entry in entries_of(&self.folder().join("locks")).filter(|entry| is_older(entry, oldest)) {
            if let Ok(file) = fs::File::open(entry.path())
                && file.try_lock().is_ok()
            {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }

    fn backups_of(&self, project: &str) -> PathBuf {
        self.folder().join("backups").join(project)
    }

    /// The changes that do not fit. Contents count once, however many changes name them, and the newest change stays.
    fn over_quota(&self, quota: u64) -> Result<Vec<(String, ChangeId)>> {
        // `bytes` counts contents once for each change, so most stores are seen to fit without a look at their files.
        let query = "SELECT coalesce(sum(bytes), 0) FROM changes";
        let upper_bound: i64 = self.read(|db| db.query_row(query, [], |row| row.get(0)))?;
        if upper_bound.unsigned_abs() <= quota {
            return Ok(Vec::new());
        }
        let query = "SELECT changes.project, id, coalesce(group_concat(hash), '') FROM changes
                     LEFT JOIN versions ON change = id GROUP BY id ORDER BY created_at DESC, id DESC";
        let changes: Vec<(String, ChangeId, String)> =
            self.read(|db| db.prepare(query)?.query_map([], |row| row.try_into())?.collect())?;
        let mut counted = HashSet::new();
        let mut total = 0;
        let fits = |(project, id, hashes): &&(String, ChangeId, String)| {
            let contents = hashes.split_terminator(',').map(|hash| format!("contents/{hash}"));
            for file in contents.chain([format!("changes/{id}.json")]).map(|name| self.backups_of(project).join(name)) {
                if counted.insert(file.clone()) {
                    total += fs::metadata(file).map_or(0, |meta| meta.len());
                }
            }
            total <= quota
        };
        let fitting = changes.iter().take_while(fits).count();
        Ok(changes.into_iter().skip(fitting.max(1)).map(|(project, id, _)| (project, id)).collect())
    }

    /// The files in a project's backups that no change names, and that were written before `oldest`.
    fn unnamed_backups(&self, project: &str, oldest: i64) -> Result<Vec<PathBuf>> {
        let folder = self.backups_of(project);
        let query = "SELECT hash FROM versions WHERE project = ?1 UNION ALL SELECT id || '.json' FROM changes WHERE project = ?1";
        let named: HashSet<String> =
            self.read(|db| db.prepare(query)?.query_map([project], |row| row.get(0))?.collect())?;
        let files = entries_of(&folder.join("contents")).chain(entries_of(&folder.join("changes")));
        let unnamed = files.filter(|file| !file.file_name().to_str().is_some_and(|name| named.contains(name)));
        Ok(unnamed.filter(|file| is_older(file, oldest)).map(|file| file.path()).collect())
    }

    fn if_idle(&self, project: &str, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let lock = self.lock_file(project)?;
        let unfinished = || self.read(|db| db.prepare("SELECT 1 FROM journal WHERE project = ?")?.exists([project]));
        let is_ours = lock.try_lock().is_ok() && is_still_at(&lock, &self.lock_path(project));
        if is_ours && !self.is_recording(project)? && !unfinished()? {
            work()?;
        }
        Ok(())
    }

    /// Drops changes, with the contents that only they named.
    fn drop_changes(&self, project: &str, ids: &[ChangeId]) -> Result<()> {
        let unused = self.write(Durability::Synced, |db| {
            let mut hashes: HashSet<String> = HashSet::new();
            for id in ids {
                db.prepare_cached("DELETE FROM changes WHERE id = ?")?.execute([id])?;
                let mut delete = db.prepare_cached("DELETE FROM versions WHERE change = ? RETURNING hash")?;
                hashes.extend(delete.query_map([id], |row| row.get(0))?.collect::<rusqlite::Result<Vec<_>>>()?);
            }
            let mut is_used = db.prepare("SELECT 1 FROM versions WHERE hash = ? AND +project = ?")?;
            let mut unused = Vec::new();
            for hash in hashes {
                if !is_used.exists((&hash, project))? {
                    unused.push(format!("contents/{hash}"));
                }
            }
            Ok(unused)
        })?;
        for file in ids.iter().map(|id| format!("changes/{id}.json")).chain(unused) {
            let _ = fs::remove_file(self.backups_of(project).join(file));
        }
        Ok(())
    }

    /// Drops the snapshots of the projects least recently used. What a change needs of one is in the backups.
    fn prune_snapshots(&self, quota: u64) -> Result<()> {
        let used_at =
            |project: &DirEntry| fs::metadata(project.path().join(INDEX_FILE)).and_then(|meta| meta.modified()).ok();
        let mut projects: Vec<_> = entries_of(&self.folder().join("snapshots")).collect();
        projects.sort_by_cached_key(|project| std::cmp::Reverse(used_at(project)));
        let mut total = 0;
        for project in projects {
            let folder = project.path();
            total += size_of(&folder);
            if total > quota {
                self.if_idle(&project.file_name().to_string_lossy(), || {
                    fs::remove_dir_all(&folder).map_err(Error::data(&folder))
                })?;
            }
        }
        Ok(())
    }
}
