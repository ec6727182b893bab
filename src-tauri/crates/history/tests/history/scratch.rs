use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use codedrop_files::{Draft, Root, Walker};
use codedrop_history::*;

/// A project and a data folder beside it.
pub struct Scratch {
    pub folder: tempfile::TempDir,
    pub root: Root,
    pub store: Store,
}

/// Each path's mode, number of links and contents.
pub type Tree = BTreeMap<String, (u32, u64, String)>;

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        // Thousands of syncs cost nothing in memory, and a killed process loses no page there either.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        fs::create_dir(folder.path().join("project")).unwrap();
        let (root, store) = open(folder.path());
        let scratch = Self { folder, root, store };
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.absolute(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn history(&self) -> History<'_> {
        self.store.history(&self.root)
    }

    pub fn locked<T>(&self, act: impl FnOnce(&Locked<'_>) -> T) -> T {
        act(&self.history().lock().unwrap())
    }

    pub fn commit(&self, plan: impl FnOnce(&mut Draft<'_>)) -> Option<ChangeId> {
        let mut draft = Draft::new(&self.root);
        plan(&mut draft);
        self.locked(|locked| locked.commit(&draft.finish(), &Label::default()).unwrap())
    }

    pub fn put(&self, path: &str, text: &str) -> ChangeId {
        self.commit(|draft| drop(draft.write(path, text).unwrap())).unwrap()
    }

    /// Records `act` as if a command had done it.
    pub fn command(&self, act: impl FnOnce()) -> Vec<String> {
        let recording =
            self.locked(|locked| locked.before_command("make", &Label::default(), None, u64::MAX, &|_, _| {}));
        act();
        self.locked(|locked| locked.after_command(recording.unwrap().unwrap()).unwrap().1)
    }

    pub fn rewind(&self, rewind: Rewind, choice: RewindChoice) -> Result<Vec<ChangeSummary>> {
        self.locked(|locked| locked.rewind(&rewind, &choice))
    }

    pub fn undo(&self, count: usize) -> Result<Vec<ChangeSummary>> {
        self.rewind(Rewind::UndoLast { count, conversation: None }, RewindChoice::default())
    }

    pub fn redo(&self, count: usize) -> Result<Vec<ChangeSummary>> {
        self.rewind(Rewind::RedoLast { count }, RewindChoice::default())
    }

    pub fn reopen(self) -> Self {
        let Self { folder, store, .. } = self;
        drop(store);
        let (root, store) = open(folder.path());
        store.recover().unwrap();
        Self { folder, root, store }
    }

    pub fn tree(&self) -> Tree {
        let describe = |path: String| {
            let (file, meta) = (self.path(&path), fs::symlink_metadata(self.path(&path)).unwrap());
            let contents =
                fs::read_link(&file).map(|target| target.display().to_string()).or_else(|_| fs::read_to_string(&file));
            (path, (meta.mode(), if meta.is_file() { meta.nlink() } else { 0 }, contents.unwrap_or_default()))
        };
        Walker::new(&self.root).walk("").into_iter().map(|found| describe(found.path)).collect()
    }
}

pub fn open(folder: &Path) -> (Root, Store) {
    (Root::open(&folder.join("project")).unwrap(), Store::open(&folder.join("data")).unwrap())
}
