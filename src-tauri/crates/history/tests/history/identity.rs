//! A file is known by what it is, and not by its name: moves, hard links and reused names.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use codedrop_history::*;

use crate::scratch::Scratch;

const LARGE: &str = "head -c 6000000 /dev/urandom >";

/// After `setup` by hand, `line` is undone and redone exactly, twice.
fn round_trip(setup: &str, line: &str) {
    let scratch = Scratch::with(&[]);
    scratch.sh(setup);
    let before = scratch.listing();
    scratch.run(line);
    let after = scratch.listing();
    for _ in 0..2 {
        scratch.undo(1).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(scratch.listing(), before, "{line}");
        scratch.redo(1).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(scratch.listing(), after, "{line}");
    }
}

/// Waits until the file system's clock has moved on, so that what exists is older than what comes.
fn next_tick(scratch: &Scratch) {
    let stamp = || tempfile::tempfile_in(scratch.folder.path()).unwrap().metadata().unwrap().modified().unwrap();
    let first = stamp();
    while stamp().duration_since(first).unwrap_or_default().as_millis() < 20 {
        std::thread::yield_now();
    }
}

#[test]
fn what_is_not_covered_goes_back_with_a_move() {
    let app = "mkdir -p app/uploads; echo /app/uploads/ > .gitignore; echo code > app/main; echo photo > app/uploads/1";
    round_trip(app, "mv app server");
    round_trip(app, "mv app/uploads pictures");
    round_trip(app, "mv app server; mkdir app; mv server/uploads app/");
    round_trip(app, "mv app server; echo new > server/main; mkdir app; echo other > app/main");
    round_trip("mkdir -p .git/refs; echo main > .git/HEAD", "mv .git git-old");
    round_trip(&format!("{LARGE} large; echo small > small"), "mv large small");
    round_trip(&format!("mkdir d; {LARGE} d/large; mkfifo d/pipe; echo x > d/x"), "mv d e");
    round_trip(&format!("mkdir d e; {LARGE} d/f; echo e > e/f"), "mv d t; mv e d; mv t e");
}

#[test]
fn what_was_moved_in_from_elsewhere_is_left_alone() {
    let scratch = Scratch::with(&[(".gitignore", "build/\n"), ("build/out", "out\n"), ("../notes/today", "notes\n")]);
    next_tick(&scratch);
    scratch.run("mv ../notes . && mv build/out . && echo more >> notes/today && touch made notes/made");
    scratch.undo(1).unwrap();
    assert_eq!([scratch.read("notes/today"), scratch.read("out")], ["notes\nmore\n", "out\n"]);
    assert!(!scratch.path("made").exists() && !scratch.path("notes/made").exists());
}

#[test]
fn what_may_be_the_only_copy_goes_to_the_trash() {
    let scratch = Scratch::with(&[("a", "ours\n"), ("../theirs", "theirs\n"), ("../notes/today", "notes\n")]);
    next_tick(&scratch);
    // This is what `mv` does between volumes.
    scratch.run("mv ../theirs a; cp -Rp ../notes .; rm -r ../notes; cp -p a copy");
    let after = scratch.listing();
    scratch.undo(1).unwrap();
    assert_eq!((scratch.read("a").as_str(), scratch.tree().len()), ("ours\n", 1));
    let trashed: Vec<_> = scratch.history().trash().into_iter().map(|item| item.path).collect();
    assert!(["a", "notes"].iter().all(|path| trashed.contains(&path.to_string())), "{trashed:?}");
    scratch.redo(1).unwrap();
    assert_eq!((scratch.listing(), scratch.history().trash()), (after, Vec::new()));
}

#[test]
fn a_copy_of_what_was_not_covered_and_is_gone_goes_to_the_trash() {
    let scratch =
        Scratch::with(&[(".gitignore", "/app/uploads/\n"), ("app/main", "code\n"), ("app/uploads/1", "photo\n")]);
    scratch.run("cp -R app server; rm -r app");
    scratch.undo(1).unwrap();
    let item = scratch.history().trash().remove(0);
    scratch.locked(|locked| locked.restore(&item.id, None)).unwrap();
    assert_eq!([scratch.read("app/main"), scratch.read("server/uploads/1")], ["code\n", "photo\n"]);
}

#[test]
fn a_move_back_never_overwrites_what_is_not_covered() {
    let scratch = Scratch::with(&[(".git/HEAD", "old\n")]);
    scratch.run("mv .git git-old; mkdir .git; echo new > .git/HEAD");
    let before = scratch.listing();
    let forced = RewindChoice { force: true, ..RewindChoice::default() };
    let refused = scratch.rewind(Rewind::UndoLast { count: 1, conversation: None }, forced);
    assert!(matches!(refused, Err(Error::InTheWay(path)) if path == ".git"));
    assert_eq!(scratch.listing(), before);
}

#[test]
fn keeping_one_end_of_a_move_keeps_both() {
    let scratch = Scratch::with(&[("a", "a\n"), ("c", "c\n")]);
    scratch.run("mv a b; rm c");
    let keep = RewindChoice { keep: vec!["a".into()], ..RewindChoice::default() };
    scratch.rewind(Rewind::UndoLast { count: 1, conversation: None }, keep).unwrap();
    assert_eq!(scratch.root.names("").unwrap(), ["b", "c"]);
}

#[test]
fn another_name_of_a_file_changes_only_if_the_change_changed_it() {
    round_trip("echo 1 > a; ln a h", "echo 2 > new; mv new a");
    round_trip("echo 1 > a; echo 2 > b", "ln -f a b");
    round_trip("echo 1 > a; echo 1 > b", "ln -f a b");
    round_trip("echo 1 > a; ln a h", "echo 2 >> a; cp a new; mv new h");

    let scratch = Scratch::with(&[("a", "first\n"), ("b", "first\n")]);
    scratch.sh("ln a ../outside");
    scratch.commit(|draft| drop((draft.rename("a", "moved").unwrap(), draft.create("a", "second\n").unwrap())));
    assert_eq!(
        [scratch.read("../outside"), scratch.read("moved"), scratch.read("a")],
        ["first\n", "first\n", "second\n"]
    );
    scratch.put("b", "second\n");
    scratch.sh("ln b ../backup");
    scratch.undo(2).unwrap();
    assert_eq!([scratch.read("../backup"), scratch.read("b")], ["second\n", "first\n"]);
    assert_eq!(fs::metadata(scratch.path("a")).unwrap().nlink(), 2);
}

#[test]
fn an_edit_is_among_the_versions_of_each_name_of_the_file() {
    let scratch = Scratch::with(&[("a", "first\n")]);
    scratch.sh("ln a h");
    scratch.put("a", "second\n");
    let first = scratch.history().versions("h").unwrap().remove(0).before.unwrap();
    scratch.locked(|locked| locked.restore_version("h", &first.hash)).unwrap();
    assert_eq!(scratch.read("h"), "first\n");
}

#[test]
fn a_new_thing_under_a_vacated_name_takes_nothing_from_the_old() {
    let describe = |scratch: &Scratch, path: &str| {
        let meta = fs::metadata(scratch.path(path)).unwrap();
        let attribute = rustix::fs::getxattr(scratch.path(path), "user.mark", &mut [0_u8; 8][..]).is_ok();
        (meta.mode(), meta.uid(), attribute)
    };
    for (old, new, mode) in [("a", "a", "755"), ("a", "a", "4755"), ("a", "a", "444"), ("d", "d/new", "750")] {
        for renames in [true, false].into_iter().filter(|renames| *renames || mode != "444") {
            let scratch = Scratch::with(&[("a", "old\n"), ("d/x", "x\n"), ("plain/a", ""), ("plain/d/x", "")]);
            // Where there are no attributes, or no other owner can be set, the mode is what differs.
            let _ = rustix::fs::setxattr(scratch.path(old), "user.mark", b"1", rustix::fs::XattrFlags::empty());
            scratch.sh(&format!("chown 1 {old} 2>/dev/null || true; chmod {mode} {old}"));
            let original = describe(&scratch, old);
            scratch.commit(|draft| {
                if renames { draft.rename(old, "moved") } else { draft.delete(old) }.unwrap();
                draft.create(new, "new\n").unwrap();
            });
            assert_eq!(describe(&scratch, old), describe(&scratch, &format!("plain/{old}")));
            assert!(!renames || describe(&scratch, "moved") == original);
            scratch.undo(1).unwrap();
            assert_eq!(describe(&scratch, old).0, original.0);
            assert!(!renames || describe(&scratch, old) == original);
        }
    }
}

/// No mode shuts root out, so as root it runs itself as `nobody`.
#[test]
fn modes_that_shut_the_owner_out_are_undone() {
    if rustix::process::geteuid().is_root() {
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(folder.path(), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let program = folder.path().join("tests");
        fs::hard_link(std::env::current_exe().unwrap(), &program)
            .or_else(|_| fs::copy(std::env::current_exe()?, &program).map(drop))
            .unwrap();
        let mut child = std::process::Command::new(program);
        child
            .args(["--exact", "identity::modes_that_shut_the_owner_out_are_undone"])
            .current_dir("/")
            .uid(65534)
            .gid(65534);
        let ran = child.output().unwrap();
        let printed = String::from_utf8_lossy(&ran.stdout);
        return assert!(printed.contains("1 passed"), "{printed}");
    }
    let lines = [
        "chmod 555 d",
        "chmod 644 d",
        "chmod 000 a",
        "chmod -R 000 a d/deep/y; chmod 000 d/deep d",
        "echo new > d/x; touch d/made; chmod 555 d",
        "echo new > a; rm d/deep/y; chmod 000 a d",
        "mv d e; chmod 444 e",
        "mkdir made; echo made > made/x; chmod 000 made/x made",
    ];
    for line in lines {
        let scratch = Scratch::with(&[("a", "a\n"), ("d/x", "x\n"), ("d/deep/y", "y\n")]);
        let before = scratch.tree();
        scratch.run(line);
        let after = scratch.tree();
        scratch.undo(1).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(scratch.tree(), before, "{line}");
        scratch.redo(1).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(scratch.tree(), after, "{line}");
        scratch.undo(1).unwrap_or_else(|error| panic!("{line}: {error}"));
    }
}
