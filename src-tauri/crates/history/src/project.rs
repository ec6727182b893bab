//! One project's history, and its lock.

use std::fs::File;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use codedrop_files::{Root, hash_of};

use crate::blobs::Blobs;
use crate::snapshot::Running;
use crate::{Durability, Error, Result, Store};

/// In a project's backups: the path of the project, for people and for a rebuild.
pub(crate) const ROOT_FILE: &str = "project.txt";

/// The id of the project at this canonical path.
pub fn project_id(root: &Path) -> String {
    hash_of(root.as_os_str().as_encoded_bytes())[..16].to_owned()
}

/// One project's changes, backups and trash.
///
/// It is cheap to make and takes no lock, so it only looks. To write, [lock](History::lock) it.
pub struct History<'a> {
    pub(crate) store: &'a Store,
    pub(crate) root: &'a Root,
    pub(crate) id: String,
}

/// A history that no other thread or process is changing. Never hold it across an approval or a command.
pub struct Locked<'a> {
    history: &'a History<'a>,
    _lock: File,
}

impl<'a> Deref for Locked<'a> {
    type Target = History<'a>;

    fn deref(&self) -> &History<'a> {
        self.history
    }
}

impl Store {
    /// The history whose id is made from the path of `root`.
    pub fn history<'a>(&'a self, root: &'a Root) -> History<'a> {
        self.history_of(&project_id(root.path()), root)
    }

    /// The history of the project with a stored `id`, whose folder is `root` now, wherever it was before.
    pub fn history_of<'a>(&'a self, id: &str, root: &'a Root) -> History<'a> {
        History { store: self, root, id: id.to_owned() }
    }

    /// Finishes what crashed processes left: rolls back their commits, and records what their commands did.
    pub fn recover(&self) -> Result<()> {
        let mut projects: Vec<String> =
            self.read(|db| db.prepare("SELECT project FROM journal")?.query_map([], |row| row.get(0))?.collect())?;
        projects.extend(self.abandoned_recordings()?);
        for id in projects {
            let path = std::fs::read_to_string(self.folder().join("backups").join(&id).join(ROOT_FILE));
            // A project on a drive that is not mounted is recovered when it is next used.
            let Ok(root) = path.and_then(|path| Root::open(Path::new(&path))) else { continue };
            let root = root.excluding(self.folder());
            let finish = |locked: Locked<'_>| {
                locked.take_over_format_2()?;
                locked.catch_up(Running::MayJoin).map(drop)
            };
            if let Err(error) = self.history_of(&id, &root).lock().and_then(finish) {
                tracing::warn!("{}: {error}", root.path().display());
            }
        }
        Ok(())
    }
}

impl<'a> History<'a> {
    /// Waits for the project's lock, and first settles a commit that a crash interrupted.
    pub fn lock(&'a self) -> Result<Locked<'a>> {
        let locked = Locked { history: self, _lock: self.store.lock(&self.id)? };
        locked.settle_journal()?;
        Ok(locked)
    }

    /// This project's folder in `backups`, `snapshots` or `trash`.
    pub(crate) fn area(&self, name: &str) -> PathBuf {
        self.store.folder().join(name).join(&self.id)
    }

    pub(crate) fn backups(&self) -> Blobs {
        Blobs::at(self.area("backups").join("contents"))
    }

    /// Makes the project's backup folder, durably, the first time, and notes where a moved project is now.
    pub(crate) fn prepare(&self) -> Result<()> {
        let folder = self.area("backups");
        let root = self.root.path().to_string_lossy();
        let file = folder.join(ROOT_FILE);
        let is_noted = std::fs::read_to_string(&file).is_ok_and(|noted| noted == root);
        if is_noted && ["contents", "changes"].iter().all(|name| folder.join(name).exists()) {
            return Ok(());
        }
        let made = ["contents", "changes"].iter().try_for_each(|name| std::fs::create_dir_all(folder.join(name)));
        let made = made.and_then(|()| std::fs::write(&file, root.as_bytes()));
        made.and_then(|()| file.ancestors().take(4).try_for_each(crate::syncs::sync_path))
            .map_err(Error::data(&folder))?;
        self.store.write(Durability::Lazy, |db| {
            db.execute("INSERT OR IGNORE INTO projects (id, root) VALUES (?, ?)", (&self.id, &root))
        })?;
        Ok(())
    }
}
