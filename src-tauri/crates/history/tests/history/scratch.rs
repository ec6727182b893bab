use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use codedrop_files::{Draft, Kind, Root, Stat, Walker};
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
        let folder = on_the_volume();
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

    pub fn begin(&self, conversation: &str, line: &str) -> Recording {
        self.locked(|locked| locked.before_command(line, &label(conversation), None, u64::MAX, &|_, _| {}))
            .unwrap()
            .unwrap()
    }

    pub fn end(&self, recording: Recording) -> Vec<String> {
        self.locked(|locked| locked.after_command(recording).unwrap().1)
    }

    /// Runs a line of the shell as the user would, unrecorded.
    #[cfg(unix)]
    pub fn sh(&self, line: &str) -> String {
        let ran = std::process::Command::new("sh").args(["-ec", line]).current_dir(self.root.path()).output().unwrap();
        assert!(ran.status.success(), "{line}: {}", String::from_utf8_lossy(&ran.stderr));
        String::from_utf8(ran.stdout).unwrap()
    }

    #[cfg(windows)]
    pub fn sh(&self, line: &str) -> String {
        crate::without_sh::play(line, self.root.path());
        String::new()
    }

    /// Runs a line of the shell as a recorded command.
    pub fn run(&self, line: &str) -> Vec<String> {
        self.command(|| drop(self.sh(line)))
    }

    /// All that is in the project, ignored or not: names, modes, numbers of links and checksums.
    #[cfg(unix)]
    pub fn listing(&self) -> String {
        self.sh("find . -type f -exec cksum {} + | sort; find . -type f -links +1 | sort; find . -perm -100 | sort; find . | sort")
    }

    #[cfg(windows)]
    pub fn listing(&self) -> String {
        fn list(root: &Root, folder: &str) -> String {
            let describe = |name: String| {
                let path = codedrop_files::path::join(folder, &name);
                let links = root.stat(&path).unwrap().unwrap().links;
                match fs::read(root.absolute(&path)) {
                    Ok(bytes) => format!("{path} {links} {bytes:?}\n"),
                    Err(_) => format!("{path}/\n{}", list(root, &path)),
                }
            };
            root.names(folder).unwrap().into_iter().map(describe).collect()
        }
        list(&self.root, "")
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
        tree(&self.root)
    }
}

pub fn tree(root: &Root) -> Tree {
    let describe = |path: String| {
        let file = root.absolute(&path);
        let Ok(stat) = Stat::at(&file) else { return (path, Default::default()) };
        let contents =
            fs::read_link(&file).map(|target| target.display().to_string()).or_else(|_| fs::read_to_string(&file));
        (path, (stat.mode, if stat.kind == Some(Kind::File) { stat.links } else { 0 }, contents.unwrap_or_default()))
    };
    Walker::new(root).walk("").into_iter().map(|found| describe(found.path)).collect()
}

/// Thousands of syncs cost nothing in memory, and a killed process loses no page there either.
pub fn in_memory() -> tempfile::TempDir {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap()
}

/// `npm run check:history` names a volume that ignores case.
pub fn on_the_volume() -> tempfile::TempDir {
    std::env::var_os("CODEDROP_TEST_VOLUME").map_or_else(in_memory, |volume| tempfile::tempdir_in(volume).unwrap())
}

pub fn ignores_case(folder: &Path) -> bool {
    let probe = tempfile::tempdir_in(folder).unwrap();
    fs::write(probe.path().join("a"), "").unwrap();
    probe.path().join("A").exists()
}

pub fn label(conversation: &str) -> Label {
    Label { conversation: Some(conversation.into()), ..Label::default() }
}

pub fn open(folder: &Path) -> (Root, Store) {
    (Root::open(&folder.join("project")).unwrap(), Store::open(&folder.join("data")).unwrap())
}
