//! Commands, file tools and undos that overlap. Each change keeps its own old bytes.

use codedrop_history::*;

use crate::scratch::{Scratch, open};

fn undo_of(scratch: &Scratch, conversation: &str) -> Result<Vec<ChangeSummary>> {
    scratch.rewind(Rewind::UndoLast { count: 1, conversation: Some(conversation.into()) }, RewindChoice::default())
}

#[test]
fn an_edit_by_another_process_does_not_hide_what_a_running_command_overwrote() {
    let scratch = Scratch::with(&[("a", "original\n")]);
    let running = scratch.begin("one", "make");
    scratch.write("a", "command\n");
    let (root, store) = open(scratch.folder.path());
    let mut draft = codedrop_files::Draft::new(&root);
    draft.write("a", "edit\n").unwrap();
    store.history(&root).lock().unwrap().commit(&draft.finish(), &Label::default()).unwrap();
    scratch.write("a", "command again\n");
    assert_eq!(scratch.end(running), ["a"]);
    for expected in ["edit\n", "command\n", "original\n"] {
        scratch.undo(1).unwrap();
        assert_eq!(scratch.read("a"), expected);
    }
}

#[test]
fn an_undo_during_a_command_is_not_the_commands_doing() {
    let scratch = Scratch::with(&[("a", "original\n")]);
    scratch.put("a", "edit\n");
    let running = scratch.begin("one", "make");
    scratch.write("b", "built\n");
    assert_eq!(scratch.undo(1).unwrap()[0].paths, ["a"]);
    scratch.write("c", "built\n");
    assert_eq!(scratch.end(running), ["b", "c"]);
    assert_eq!(scratch.undo(9).unwrap()[0].commands, ["make"]);
    assert_eq!((scratch.read("a").as_str(), scratch.tree().len()), ("original\n", 1));
}

#[test]
fn a_command_stays_one_change_around_an_edit_of_other_files() {
    let scratch = Scratch::with(&[]);
    let running = scratch.begin("one", "make");
    scratch.write("first", "1");
    scratch.put("edited", "2");
    scratch.write("last", "3");
    scratch.end(running);
    undo_of(&scratch, "one").unwrap();
    assert_eq!(scratch.root.names("").unwrap(), ["edited"]);
}

#[test]
fn a_conversation_never_undoes_what_anothers_command_may_have_done() {
    let scratch = Scratch::with(&[("a", "0"), ("b", "0"), ("c", "0")]);
    let one = scratch.begin("one", "echo 1 > a; make");
    let two = scratch.begin("two", "echo 1 >./b");
    ["a", "b", "c"].iter().for_each(|path| scratch.write(path, "1"));
    scratch.end(two);
    scratch.end(one);
    let texts = || ["a", "b", "c"].map(|path| scratch.read(path));
    undo_of(&scratch, "two").unwrap();
    assert_eq!(texts(), ["1", "0", "1"]);
    undo_of(&scratch, "one").unwrap();
    assert_eq!(texts(), ["0", "0", "1"]);
    assert!(matches!(undo_of(&scratch, "one").or(undo_of(&scratch, "two")), Err(Error::Nothing(_))));
    assert_eq!(scratch.undo(1).unwrap()[0].commands.len(), 2);
    assert_eq!(texts(), ["0", "0", "0"]);
}

#[test]
fn the_users_own_saves_are_no_changes() {
    let scratch = Scratch::with(&[("a", "0"), ("mine", "0")]);
    scratch.run("printf 1 > a");
    scratch.write("mine", "1");
    scratch.run("printf 2 > a");
    assert_eq!(scratch.undo(9).unwrap().len(), 2);
    assert_eq!([scratch.read("a"), scratch.read("mine")], ["0", "1"]);
}

#[test]
fn a_failure_at_any_point_records_a_commands_doings_exactly_once() {
    use std::sync::atomic::{AtomicUsize, Ordering};
    for point in 0.. {
        let scratch = Scratch::with(&[("a", "a"), ("b", "b")]);
        let before = scratch.tree();
        let running = scratch.begin("one", "make");
        scratch.sh("mv a t; mv b a; mv t b");
        let (root, store) = open(scratch.folder.path());
        let passed = AtomicUsize::new(0);
        let store = store.with_probe(move || match passed.fetch_add(1, Ordering::SeqCst) == point {
            true => Err(std::io::ErrorKind::StorageFull.into()),
            false => Ok(()),
        });
        let mut draft = codedrop_files::Draft::new(&root);
        draft.rename("a", "c").unwrap();
        let is_done = store.history(&root).lock().unwrap().commit(&draft.finish(), &Label::default()).is_ok();
        scratch.end(running);
        assert_eq!(scratch.undo(9).unwrap().len(), 1 + usize::from(is_done), "at point {point}");
        assert_eq!(scratch.tree(), before, "at point {point}");
        if is_done {
            return assert!(point > 4);
        }
    }
}

#[test]
fn what_an_undo_writes_through_a_name_that_it_removes_is_not_a_running_commands_doing() {
    let scratch = Scratch::with(&[("a", "first\n")]);
    scratch.run("ln a h");
    scratch.put("h", "second\n");
    scratch.sh("ln a other");
    let recording = scratch.begin("one", "sleep 9");
    scratch.undo(2).unwrap();
    assert_eq!([scratch.read("a"), scratch.read("other")], ["first\n", "first\n"]);
    assert_eq!(scratch.end(recording), Vec::<String>::new());
}

#[test]
fn what_a_redo_carries_off_from_a_path_that_it_fills_again_is_not_a_running_commands_doing() {
    let scratch = Scratch::with(&[("d/x", "x\n")]);
    scratch.run("mv d e");
    scratch.run("mkdir -p d/sub");
    scratch.undo(2).unwrap();
    scratch.write("d/sub/mine", "mine\n");
    let recording = scratch.begin("one", "sleep 9");
    scratch.redo(2).unwrap();
    assert_eq!(scratch.read("e/sub/mine"), "mine\n");
    assert_eq!(scratch.end(recording), Vec::<String>::new());
}

#[test]
fn an_ignored_file_goes_back_with_its_folder_though_a_recorded_copy_returns_to_its_path() {
    let scratch = Scratch::with(&[(".gitignore", "out/\n"), ("a/out/x", "built\n")]);
    let earlier = scratch.begin("one", "sleep 9");
    scratch.commit(|draft| _ = draft.copy("a", "b").unwrap());
    let before = scratch.listing();
    let swapping = scratch.begin("two", "swap");
    scratch.sh("mv a t; mv b a; mv t b");
    scratch.end(swapping);
    scratch.undo(1).unwrap();
    assert_eq!(scratch.listing(), before);
    scratch.end(earlier);
}
