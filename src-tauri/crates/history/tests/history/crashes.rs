//! A step of 150 files that dies, or meets a failing write, at every point of its commit.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use codedrop_files::{ChangeSet, Draft, Root};
use codedrop_history::{Label, Rewind, RewindChoice};

use crate::scratch::{Scratch, Tree, open};

fn project() -> Scratch {
    let scratch = Scratch::with(&[("linked", "a long first version\n")]);
    std::fs::hard_link(scratch.path("linked"), scratch.path("twin")).unwrap();
    for (folder, count) in [("edited", 110), ("deleted", 10), ("renamed", 10)] {
        (0..count).for_each(|number| scratch.write(&format!("{folder}/{number}"), &format!("{folder} {number}\n")));
    }
    scratch
}

fn step(root: &Root) -> ChangeSet {
    let mut draft = Draft::new(root);
    (0..110).for_each(|number| drop(draft.write(&format!("edited/{number}"), &format!("new {number}\n")).unwrap()));
    (0..19).for_each(|number| drop(draft.write(&format!("made/deep/{number}"), &format!("made {number}\n")).unwrap()));
    draft.write("linked", "short\n").unwrap();
    draft.delete("deleted").unwrap();
    draft.rename("renamed", "moved").unwrap();
    draft.finish()
}

/// Commits the step, calling `fault` at point number `point`. Gives whether it went through, and the points passed.
fn commit(folder: &Path, point: usize, fault: fn() -> io::Result<()>) -> (bool, usize) {
    let ((root, store), passed) = (open(folder), Arc::new(AtomicUsize::new(0)));
    let counter = passed.clone();
    let store =
        store.with_probe(move || if counter.fetch_add(1, Ordering::SeqCst) == point { fault() } else { Ok(()) });
    let done = store.history(&root).lock().unwrap().commit(&step(&root), &Label::default()).is_ok();
    (done, passed.load(Ordering::SeqCst))
}

/// The exit status of a process that has died. A signal leaves none.
const DIED: Option<i32> = if cfg!(unix) { None } else { Some(9) };

#[cfg(windows)]
fn die() -> io::Result<()> {
    std::process::exit(DIED.unwrap())
}

#[cfg(unix)]
fn die() -> io::Result<()> {
    rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL).unwrap();
    loop {
        std::thread::park();
    }
}

fn kill_at(scratch: &Scratch, point: usize) {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child
        .args(["--exact", "crashes::a_step_commits_whole"])
        .env("DIE_IN", scratch.folder.path())
        .env("DIE_AT", point.to_string());
    assert_eq!(child.stdout(Stdio::null()).status().unwrap().code(), DIED, "the child outlived point {point}");
}

/// The tree after a whole commit, and the number of points on the way.
fn whole_commit() -> (Tree, usize) {
    let scratch = project();
    let (done, points) = commit(scratch.folder.path(), usize::MAX, die);
    assert!(done);
    (scratch.tree(), points)
}

/// The other tests run this one as the process that dies.
#[test]
fn a_step_commits_whole() {
    if let (Ok(folder), Ok(point)) = (std::env::var("DIE_IN"), std::env::var("DIE_AT")) {
        commit(Path::new(&folder), point.parse().unwrap(), die);
    }
    let (tree, points) = whole_commit();
    assert_eq!((tree["twin"].2.as_str(), tree["moved/3"].2.as_str()), ("short\n", "renamed 3\n"));
    assert!(points > 450 && !tree.contains_key("deleted"));
}

/// Faults the commit at each point in turn. The backups go after each try, so that every try passes the same points.
fn at_every_point(fault: impl Fn(&Scratch, usize)) {
    let ((new, points), mut scratch) = (whole_commit(), project());
    let old = scratch.tree();
    // On Windows a process and a file each cost many times as much.
    for point in (0..points).step_by(if cfg!(windows) { 23 } else { 1 }) {
        fault(&scratch, point);
        scratch = scratch.reopen();
        assert!(scratch.tree() == old, "the tree is not wholly old after point {point}");
        assert!(scratch.history().trash().is_empty() && scratch.history().changes(None, None, 1).unwrap().is_empty());
        std::fs::remove_dir_all(scratch.store.folder().join("backups")).unwrap();
    }
    assert!(commit(scratch.folder.path(), usize::MAX, die).0);
    assert!(scratch.tree() == new);
}

#[test]
fn a_kill_at_any_point_leaves_the_old_tree() {
    at_every_point(kill_at);
}

#[test]
fn a_failing_write_at_any_point_leaves_the_old_tree() {
    at_every_point(|scratch, point| {
        assert!(!commit(scratch.folder.path(), point, || Err(io::ErrorKind::StorageFull.into())).0);
        assert_eq!(scratch.read("edited/0"), "edited 0\n", "the rollback waited for a restart");
        assert!(scratch.history().usage(Default::default()).backup_bytes < 200, "contents were left in the backups");
    });
}

#[test]
fn recovery_leaves_alone_what_the_user_wrote_after_the_crash() {
    let scratch = project();
    let mut expected = scratch.tree();
    kill_at(&scratch, whole_commit().1 - 1);
    assert_eq!(scratch.read("edited/0"), "new 0\n");
    scratch.write("edited/0", "mine\n");
    expected.get_mut("edited/0").unwrap().2 = "mine\n".into();
    assert!(scratch.reopen().tree() == expected);
}

/// What the process that dies does, by the name in `DIE_DOING`.
fn small_commit(scratch_folder: &Path, doing: &str, point: usize) {
    let (root, store) = open(scratch_folder);
    let passed = AtomicUsize::new(0);
    let store = store.with_probe(move || if passed.fetch_add(1, Ordering::SeqCst) == point { die() } else { Ok(()) });
    let history = store.history(&root);
    let locked = history.lock().unwrap();
    if doing == "edit" {
        let mut draft = Draft::new(&root);
        draft.write("a", "edited\n").unwrap();
        locked.commit(&draft.finish(), &Label::default()).unwrap();
    } else if doing == "undo" {
        locked.rewind(&Rewind::UndoLast { count: 2, conversation: None }, &RewindChoice::default()).unwrap();
    }
}

/// Gives whether the process was killed before it was done.
fn kill_small_commit(scratch: &Scratch, doing: &str, point: usize) -> bool {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "crashes::a_killed_edit_is_absent_or_can_be_undone"]).env("DIE_IN", scratch.folder.path());
    let status = child.env("DIE_DOING", doing).env("DIE_AT", point.to_string()).stdout(Stdio::null()).status().unwrap();
    assert!(status.success() || status.code() == DIED);
    !status.success()
}

#[test]
fn a_killed_edit_is_absent_or_can_be_undone() {
    if let [Ok(folder), Ok(doing), Ok(point)] = ["DIE_IN", "DIE_DOING", "DIE_AT"].map(std::env::var) {
        return small_commit(Path::new(&folder), &doing, point.parse().unwrap());
    }
    let mut outcomes = Vec::new();
    loop {
        let scratch = Scratch::with(&[("a", "first\n")]);
        let old = scratch.tree();
        if !kill_small_commit(&scratch, "edit", outcomes.len()) {
            break;
        }
        let scratch = scratch.reopen();
        let is_done = scratch.read("a") == "edited\n";
        assert_eq!(scratch.undo(9).map_or(0, |undone| undone.len()), usize::from(is_done));
        assert_eq!(scratch.tree(), old);
        outcomes.push(is_done);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false) && outcomes.is_sorted());
}

/// Windows replaces a file in two moves, and a kill can come between them.
#[test]
fn a_file_that_a_kill_left_aside_is_put_back() {
    let killed_with_staged_file = |point| {
        let scratch = Scratch::with(&[("a", "first\n")]);
        assert!(kill_small_commit(&scratch, "edit", point), "nothing was ever staged");
        scratch.root.names("").unwrap().into_iter().find(|name| name.ends_with(".tmp")).zip(Some(scratch))
    };
    let (temporary, scratch) = (0..).find_map(killed_with_staged_file).unwrap();
    std::fs::rename(scratch.path("a"), scratch.path(&format!("{temporary}.old"))).unwrap();
    let scratch = scratch.reopen();
    assert_eq!((scratch.root.names("").unwrap(), scratch.read("a")), (vec!["a".to_owned()], "first\n".into()));
}

#[test]
fn a_kill_during_an_undo_of_swaps_or_during_its_rollback_leaves_the_old_tree() {
    let mut scratch =
        Scratch::with(&[("a", "same\n"), ("b", "b\n"), ("d/x", "x\n"), ("d/.git/HEAD", "d\n"), ("e/x", "x\n")]);
    let first = scratch.listing();
    scratch.run("mv d t; mv e d; mv t e; mv a moved; echo same > a; echo more >> e/x");
    scratch.run("mv b e/b; ln e/b twin; chmod 750 e; rm d/x");
    let old = scratch.listing();
    let mut point = 0;
    while kill_small_commit(&scratch, "undo", point) {
        kill_small_commit(&scratch, "nothing", point % 7);
        scratch = scratch.reopen();
        assert_eq!(scratch.listing(), old, "after point {point}");
        point += 1;
    }
    assert!(point > 15);
    assert_eq!(scratch.listing(), first);
}
