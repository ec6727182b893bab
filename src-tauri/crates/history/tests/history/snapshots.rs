use std::fs;

use codedrop_history::*;

use crate::scratch::Scratch;

#[test]
fn what_is_not_covered_is_neither_recorded_nor_removed() {
    let large = "x".repeat((5 << 20) + 1);
    let scratch = Scratch::with(&[
        (".gitignore", "build/\n.env\n"),
        ("build/o", "1"),
        (".env", "1"),
        (".git/HEAD", "1"),
        ("large", &large),
        ("grows", "1"),
    ]);
    let changed = scratch.command(|| {
        ["build/o", ".env", ".git/HEAD", "large"].iter().for_each(|path| scratch.write(path, "2"));
        ["grows", "new-large"].iter().for_each(|path| scratch.write(path, &large));
    });
    assert_eq!(changed, [".env", "grows"]);
    scratch.undo(1).unwrap();
    assert_eq!([".env", "grows", "build/o", "large"].map(|path| scratch.read(path)), ["1", "1", "2", "2"]);
    assert!(scratch.path("new-large").exists());
}

#[test]
fn a_write_that_keeps_the_size_and_the_time_is_seen() {
    let scratch = Scratch::with(&[("a", "1")]);
    let time = fs::metadata(scratch.path("a")).unwrap().modified().unwrap();
    let changed = scratch.command(|| {
        scratch.write("a", "2");
        fs::File::options().write(true).open(scratch.path("a")).unwrap().set_modified(time).unwrap();
    });
    assert_eq!(changed, ["a"]);
}

#[test]
fn a_hard_link_that_a_command_removed_or_parted_is_joined_again() {
    let scratch = Scratch::with(&[("a", "1")]);
    ["b", "c"].iter().for_each(|name| fs::hard_link(scratch.path("a"), scratch.path(name)).unwrap());
    let before = scratch.tree();
    scratch.command(|| {
        ["b", "c"].iter().for_each(|name| fs::remove_file(scratch.path(name)).unwrap());
        scratch.write("c", "2");
    });
    scratch.undo(1).unwrap();
    assert_eq!(scratch.tree(), before);
    scratch.command(|| scratch.write("a", "3"));
    scratch.undo(1).unwrap();
    assert_eq!(scratch.tree(), before);
}

#[test]
fn a_file_that_the_user_saved_meanwhile_can_be_kept() {
    let scratch = Scratch::with(&[("built", "1"), ("mine", "1")]);
    scratch.command(|| ["built", "mine"].iter().for_each(|path| scratch.write(path, "2")));
    let rewind = Rewind::UndoLast { count: 1, conversation: None };
    assert_eq!(scratch.history().preview(&rewind).unwrap().during_command, ["built", "mine"]);
    scratch.rewind(rewind, RewindChoice { keep: vec!["mine".into()], ..Default::default() }).unwrap();
    assert_eq!([scratch.read("built"), scratch.read("mine")], ["1", "2"]);
    scratch.write("mine", "3");
    scratch.redo(1).unwrap();
    assert_eq!([scratch.read("built"), scratch.read("mine")], ["2", "3"]);
}

#[test]
fn a_change_committed_during_a_command_stays_its_own() {
    let scratch = Scratch::with(&[("a", "1"), ("b", "1")]);
    let changed = scratch.command(|| {
        scratch.put("a", "2");
        scratch.write("b", "2");
    });
    assert_eq!(changed, ["b"]);
}

#[test]
fn a_command_that_outlived_codedrop_is_recorded_at_the_next_start() {
    let scratch = Scratch::with(&[("a", "1")]);
    drop(scratch.locked(|locked| locked.before_command("make", &Label::default(), None, u64::MAX, &|_, _| {})));
    fs::remove_file(scratch.path("a")).unwrap();
    let scratch = scratch.reopen();
    assert_eq!(scratch.undo(1).unwrap()[0].commands, ["make"]);
    assert_eq!(scratch.read("a"), "1");
}

#[test]
#[cfg(unix)]
fn a_new_folder_that_ignores_itself_is_left_out() {
    let scratch =
        Scratch::with(&[(".gitignore", "*.log\n"), ("a", "0"), ("notes/.gitignore", "*"), ("notes/mine", "0")]);
    let cache = "mkdir -p .cache/v; printf '# Made by a tool\\n*\\n' > .cache/.gitignore; date +%N | tee .cache/v/last .cache/top";
    assert_eq!(scratch.run(&format!("echo 1 > a; {cache}")), ["a"]);
    assert_eq!(scratch.run(&format!("echo 2 > a; echo 2 > notes/mine; {cache}")), ["a", "notes/mine"]);
    scratch.undo(2).unwrap();
    assert_eq!([scratch.read("a"), scratch.read("notes/mine")], ["0", "0"]);
    assert!(scratch.path(".cache/top").exists());
}

#[test]
fn a_project_over_the_limit_gets_no_snapshot() {
    let scratch = Scratch::with(&[("a", "12345")]);
    assert!(scratch.history().fits_snapshot(5) && !scratch.history().fits_snapshot(4));
    assert!(
        scratch
            .locked(|locked| locked.before_command("make", &Label::default(), None, 4, &|_, _| {}))
            .unwrap()
            .is_none()
    );
}
