//! History that the release with store format 2 made still undoes and redoes.
//!
//! `tests/fixtures/history-2.tar.gz` holds that program's data folder and three projects. `project` had six changes by
//! file tools and commands, with moves, links and the trash, of which the last was undone; `state-N` is a copy of it
//! after change N. The program was killed while it wrote a step in `killed`, and while a command ran in `running`.

use std::fs;
use std::path::Path;
use std::process::Command;

use codedrop_files::Root;
use codedrop_history::*;

use crate::scratch::{in_memory, tree};

struct Released {
    folder: tempfile::TempDir,
    store: Store,
}

fn stored_id(name: &str) -> String {
    project_id(&Path::new("/tmp/fixture").join(name))
}

impl Released {
    fn open() -> Self {
        let folder = in_memory();
        let archive = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures/history-2.tar.gz");
        assert!(Command::new("tar").arg("-xpzf").arg(archive).current_dir(folder.path()).status().unwrap().success());
        for name in ["project", "killed", "running"] {
            let note = folder.path().join(format!("data/backups/{}/project.txt", stored_id(name)));
            fs::write(note, folder.path().join(name).to_str().unwrap()).unwrap();
        }
        let store = Store::open(&folder.path().join("data")).unwrap();
        assert_eq!(store.set_aside(), None);
        store.recover().unwrap();
        Self { folder, store }
    }

    fn root(&self, name: &str) -> Root {
        Root::open(&self.folder.path().join(name)).unwrap()
    }

    fn rewind(&self, name: &str, rewind: Rewind, expected: &str) -> Vec<String> {
        let root = self.root(name);
        let history = self.store.history_of(&stored_id(name), &root);
        history.lock().unwrap().rewind(&rewind, &RewindChoice::default()).unwrap();
        assert_eq!(tree(&root), tree(&self.root(expected)), "it is not as in {expected}");
        history.trash().into_iter().map(|item| item.path).collect()
    }
}

fn undo(count: usize) -> Rewind {
    Rewind::UndoLast { count, conversation: None }
}

#[test]
fn each_change_undoes_and_redoes() {
    let released = Released::open();
    assert_eq!(released.rewind("project", Rewind::RedoLast { count: 1 }, "state-6"), ["made", "old"]);
    for state in (0..6).rev() {
        let trash = released.rewind("project", undo(1), &format!("state-{state}"));
        assert_eq!(trash.len(), usize::from(state > 0));
    }
    for state in 1..=6 {
        released.rewind("project", Rewind::RedoLast { count: 1 }, &format!("state-{state}"));
    }
    released.rewind("project", undo(6), "state-0");
    released.rewind("project", Rewind::RedoLast { count: 6 }, "state-6");
}

#[test]
fn what_a_kill_interrupted_is_settled() {
    let released = Released::open();
    assert_eq!(tree(&released.root("killed")), tree(&released.root("killed-before")));
    released.rewind("running", undo(1), "running-before");
}
