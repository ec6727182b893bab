//! Taking a task back keeps everybody else's work.

use std::fs;

use codedrop_engine::Options;
use codedrop_engine::view::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::desk::*;

pub fn free_desk(files: &[(&str, &str)]) -> Desk {
    Desk::under(Options { mode: Some(Mode::Bypass), ..Options::default() }, files)
}

pub fn edit(path: &str, search: &str, replace: &str) -> Value {
    json!({"tool": "edit_file", "path": path, "search": search, "replace": replace})
}

pub fn create(path: &str, content: &str) -> Value {
    json!({"tool": "create_file", "path": path, "content": content})
}

fn command(line: &str) -> Value {
    json!({"tool": "run_command", "command": line})
}

fn rename(path: &str, to: &str) -> Value {
    json!({"tool": "rename_file", "path": path, "to": to})
}

fn numbered(count: usize) -> String {
    (1..=count).map(|number| format!("line {number};\n")).collect()
}

fn settling(side: Settlement) -> TakeBack {
    TakeBack { otherwise: Some(side), ..TakeBack::default() }
}

fn only(path: &str, hunk: Option<usize>) -> TakeBack {
    TakeBack { only: Some(vec![TaskPiece { path: path.into(), hunk }]), ..TakeBack::default() }
}

impl Desk {
    /// Runs calls that must all work, and gives their task.
    pub fn work(&self, list: &[Value]) -> String {
        let turn = self.engine.run(&self.chat, reply(calls(list))).unwrap();
        assert!(turn.results.iter().all(|result| result.status == Status::Ok), "{:?}", turn.results);
        turn.task
    }

    fn user_edits(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old));
        self.write(path, self.read(path).replacen(old, new, 1));
    }

    fn conflicts(&self, task: &str) -> Vec<(String, ConflictKind)> {
        let preview = self.engine.preview_take_back(task, &TakeBack::default()).unwrap();
        preview.conflicts.into_iter().map(|conflict| (conflict.path, conflict.kind)).collect()
    }

    fn undo_last(&self) -> codedrop_engine::Result<Vec<ChangeSummary>> {
        self.engine.rewind(&self.project, &Rewind::UndoLast { count: 1, conversation: None }, &RewindChoice::default())
    }
}

#[test]
fn the_users_edit_and_another_chats_stay_and_the_preview_says_whose_they_are() {
    let mut desk = free_desk(&[("a", &numbered(9)), ("gone", "old\n")]);
    let first_chat = desk.chat.clone();
    let task = desk.work(&[
        edit("a", "line 2;", "task 2;"),
        create("new/b", "b\n"),
        json!({"tool": "delete_file", "path": "gone"}),
    ]);
    desk.user_edits("a", "line 1;", "user 1;");
    desk.work(&[edit("a", "line 8;", "task 8;")]);
    desk.new_chat();
    let other = desk.work(&[edit("a", "line 7;", "other 7;"), create("new/c", "c\n")]);
    desk.user_edits("a", "line 9;", "user 9;");
    let before = desk.read("a");
    assert_eq!(desk.undo_last().unwrap_err().code, ErrorCode::Conflict);

    let summary = desk.engine.task(&task).unwrap();
    assert_eq!((summary.files, summary.added, summary.removed), (3, 3, 3));
    let preview = desk.engine.preview_take_back(&task, &TakeBack::default()).unwrap();
    let asker = Asker { door: Door::Browser, name: None };
    let by_other = ChangedBy::Task { task: other, asker, request: "Mend it".into() };
    let whose: Vec<_> = preview.others.iter().map(|work| (work.by.clone(), work.diff.added)).collect();
    assert_eq!((whose, preview.conflicts), (vec![(ChangedBy::User, 1), (by_other, 1), (ChangedBy::User, 1)], vec![]));

    let seen = TakeBack { fingerprint: Some(preview.fingerprint), ..TakeBack::default() };
    desk.engine.take_back(&task, &seen).unwrap();
    let expected = numbered(9).replace("line 1", "user 1").replace("line 7", "other 7").replace("line 9", "user 9");
    assert_eq!([desk.read("a"), desk.read("gone"), desk.read("new/c")], [&expected, "old\n", "c\n"]);
    assert!(!desk.path("new/b").exists());
    let summary = desk.engine.task(&task).unwrap();
    assert_eq!((summary.taken_back, summary.files), (true, 0));
    assert_eq!(desk.engine.turns(&first_chat).unwrap()[0].undo, UndoState::Undone);
    assert_eq!(desk.engine.take_back(&task, &TakeBack::default()).unwrap_err().code, ErrorCode::NothingToUndo);
    assert!(
        desk.engine
            .reminder(&first_chat)
            .unwrap()
            .contains("undid changes of yours. Read these again before you rely on them: a, gone, new/b")
    );
    assert!(!desk.engine.has_news(&desk.chat).unwrap());

    desk.undo_last().unwrap();
    assert_eq!((desk.read("a"), desk.read("new/b"), desk.path("gone").exists()), (before, "b\n".into(), false));
    assert_eq!(desk.engine.task(&task).unwrap().files, 3);
    assert!(desk.engine.reminder(&first_chat).unwrap().contains("redid changes of yours"));
}

#[test]
fn each_overlap_must_be_settled_and_each_has_its_own_choice() {
    let desk = free_desk(&[("a", &numbered(30))]);
    let task = desk.work(&[edit("a", "line 2;", "task 2;"), edit("a", "line 15;", "task 15;")]);
    // One overlap comes between the task's steps, and one after them.
    desk.user_edits("a", "task 2;", "user 2;");
    desk.work(&[edit("a", "line 28;", "task 28;")]);
    desk.user_edits("a", "task 15;", "user 15;");
    let before = desk.read("a");
    assert_eq!(desk.engine.take_back(&task, &TakeBack::default()).unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(desk.read("a"), before);

    let preview = desk.engine.preview_take_back(&task, &TakeBack::default()).unwrap();
    let sides = |conflict: &Conflict| {
        let changed = conflict.diff.hunks[0].lines.iter().filter(|line| line.kind != LineKind::Context);
        changed.map(|line| line.text.as_str()).collect::<Vec<_>>().join(" | ")
    };
    assert_eq!(preview.conflicts.iter().map(sides).collect::<Vec<_>>(), ["user 2; | line 2;", "user 15; | line 15;"]);
    let ids = preview.conflicts.iter().map(|conflict| conflict.id.clone());
    let settled = ids.zip([Settlement::Keep, Settlement::TakeBack]).collect();
    let request = TakeBack { settled, fingerprint: Some(preview.fingerprint), ..TakeBack::default() };
    desk.user_edits("a", "line 30;", "late;");
    assert_eq!(desk.engine.take_back(&task, &request).unwrap_err().code, ErrorCode::Stale);
    desk.write("a", &before);
    desk.engine.take_back(&task, &request).unwrap();
    assert_eq!(desk.read("a"), numbered(30).replace("line 2;", "user 2;"));
}

#[test]
fn a_hunk_and_a_file_go_back_alone_and_leave_the_tasks_diff() {
    let desk = free_desk(&[("a", &numbered(30))]);
    let task = desk.work(&[edit("a", "line 2;", "task 2;"), edit("a", "line 28;", "task 28;"), create("new/b", "b\n")]);
    desk.user_edits("a", "line 27;", "user 27;");
    let shape = || {
        desk.engine
            .task_diff(&task)
            .unwrap()
            .iter()
            .map(|file| (file.path.clone(), file.hunks.len()))
            .collect::<Vec<_>>()
    };
    for missing in [only("a", Some(2)), only("b", None)] {
        assert_eq!(desk.engine.take_back(&task, &missing).unwrap_err().code, ErrorCode::NotFound);
    }

    desk.engine.take_back(&task, &only("a", Some(1))).unwrap();
    let users = numbered(30).replace("line 27", "user 27");
    assert_eq!(desk.read("a"), users.replace("line 2;", "task 2;"));
    assert_eq!(shape(), [("a".into(), 1), ("new/b".into(), 1)]);
    desk.engine.take_back(&task, &only("new/b", None)).unwrap();
    assert_eq!((desk.path("new").exists(), shape()), (false, vec![("a".into(), 1)]));
    desk.work(&[edit("a", "line 15;", "task 15;")]);
    desk.engine.take_back(&task, &TakeBack::default()).unwrap();
    assert_eq!(desk.read("a"), users);
}

#[test]
fn a_moved_file_goes_back_with_the_users_edit_in_its_own_bytes() {
    let desk = free_desk(&[("文档/other", "x\n")]);
    // “你好，世界” and “再见” in GBK.
    let hello: &[u8] = b"\xc4\xe3\xba\xc3\xa3\xac\xca\xc0\xbd\xe7\r\n";
    let bye: &[u8] = b"\xd4\xd9\xbc\xfb\r\n";
    desk.write("文档/a.txt", [hello, hello, b"old\r\nlast"].concat());
    let task = desk.work(&[edit("文档/a.txt", "old", "new"), rename("文档", "docs")]);
    desk.work(&[rename("docs/a.txt", "docs/b.txt")]);
    desk.write("docs/b.txt", [hello, hello, bye, b"new\r\nlast"].concat());
    desk.write("docs/mine", "mine\n");

    desk.engine.take_back(&task, &TakeBack::default()).unwrap();
    assert_eq!(fs::read(desk.path("文档/a.txt")).unwrap(), [hello, hello, bye, b"old\r\nlast"].concat());
    assert_eq!(
        (desk.read("文档/mine"), desk.read("文档/other"), desk.path("docs").exists()),
        ("mine\n".into(), "x\n".into(), false)
    );
    desk.undo_last().unwrap();
    assert_eq!((desk.read("docs/mine"), desk.path("文档").exists()), ("mine\n".into(), false));
}

#[test]
fn what_cannot_be_merged_is_kept_or_taken_back_whole() {
    for side in [Settlement::Keep, Settlement::TakeBack] {
        let desk = free_desk(&[("binary", "\0one"), ("deleted", "old\n"), ("edited", "old\n"), ("moved", "old\n")]);
        let task = desk.work(&[
            create("created", "task\n"),
            json!({"tool": "delete_file", "path": "deleted"}),
            edit("edited", "old", "task"),
            rename("moved", "there"),
            command("cp there binary"),
        ]);
        for path in ["binary", "created", "deleted", "moved"] {
            desk.write(path, "user\n");
        }
        fs::remove_file(desk.path("edited")).unwrap();
        let paths = ["binary", "created", "deleted", "edited", "moved", "there"];
        use ConflictKind::*;
        let expected: Vec<_> =
            paths.map(String::from).into_iter().zip([Whole, Created, Occupied, Gone, Occupied]).collect();
        assert_eq!(desk.conflicts(&task), expected);

        let state = || paths.map(|path| fs::read_to_string(desk.path(path)).unwrap_or("-".into()));
        let before = state();
        desk.engine.take_back(&task, &settling(side)).unwrap();
        if side == Settlement::Keep {
            assert_eq!(state(), before);
        } else {
            assert_eq!(state(), ["\0one", "-", "old\n", "old\n", "old\n", "-"]);
        }
        desk.undo_last().unwrap();
        assert_eq!(state(), before);
    }
}

#[cfg(unix)]
#[test]
fn modes_links_and_swaps_go_back_and_what_the_user_saved_during_a_command_can_stay() {
    use std::os::unix::fs::PermissionsExt;
    let desk = free_desk(&[("run.sh", "a\nb\n"), ("mine", "old\n"), ("x", "x\n"), ("y", "y\n"), ("saved", "old\n")]);
    let mode = |path| fs::metadata(desk.path(path)).unwrap().permissions().mode() & 0o777;
    let usual = mode("run.sh");
    desk.write("large", vec![b'x'; 6 << 20]);
    let line = "chmod 700 run.sh; ln -s x link; mv x t; mv y x; mv t y; mv large huge; cp x saved";
    let task = desk.work(&[edit("mine", "old", "new"), command(line)]);
    desk.user_edits("run.sh", "a", "user");
    fs::set_permissions(desk.path("mine"), fs::Permissions::from_mode(0o400)).unwrap();
    let request = TakeBack { keep: vec!["saved".into()], ..TakeBack::default() };
    assert!(desk.engine.preview_take_back(&task, &request).unwrap().during_command.contains(&"saved".into()));

    desk.engine.take_back(&task, &request).unwrap();
    assert_eq!(
        ["run.sh", "mine", "x", "y", "saved"].map(|path| desk.read(path)),
        ["user\nb\n", "old\n", "x\n", "y\n", "y\n"]
    );
    assert_eq!((mode("run.sh"), mode("mine"), desk.path("link").is_symlink()), (usual, 0o400, false));
    assert_eq!((desk.read("large").len(), desk.path("huge").exists()), (6 << 20, false));
    assert_eq!(desk.engine.task(&task).unwrap().files, 1);
    desk.undo_last().unwrap();
    assert_eq!((desk.read("huge").len(), desk.read("x"), mode("run.sh")), (6 << 20, "y\n".into(), 0o700));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Default::default() })]

    /// The task, the user and another chat take turns at one file, each on lines of their own.
    #[test]
    fn only_the_tasks_lines_go_however_the_edits_interleave(
        order in Just(Vec::from_iter(1..=10_usize)).prop_shuffle(),
        moves in prop::collection::vec((0..3_usize, 0..3_usize), 1..9),
    ) {
        let mut desk = free_desk(&[("a", &numbered(10))]);
        let own = desk.chat.clone();
        let task = desk.work(&[create("b", "b\n")]);
        desk.new_chat();
        let chats = [own, desk.chat.clone()];
        let mut expected = numbered(10);
        let mut removed = Vec::new();
        for (number, (who, how)) in order.into_iter().zip(moves) {
            // Beside a line that is gone, nothing says on which side of it a new line belongs.
            if removed.iter().any(|(gone, by): &(usize, usize)| gone.abs_diff(number) == 1 && (*by == 0) != (who == 0)) {
                continue;
            }
            let old = format!("line {number};\n");
            let new = [format!("changed {number};\n"), format!("upper {number};\nlower {number};\n"), String::new()][how].clone();
            removed.extend(new.is_empty().then_some((number, who)));
            match chats.get(who) {
                Some(chat) => {
                    desk.chat.clone_from(chat);
                    desk.work(&[edit("a", &old, &new)]);
                }
                None => desk.user_edits("a", &old, &new),
            }
            if who != 0 {
                expected = expected.replace(&old, &new);
            }
        }
        let before = desk.read("a");
        prop_assert_eq!(desk.conflicts(&task), []);
        desk.engine.take_back(&task, &TakeBack::default()).unwrap();
        prop_assert_eq!(desk.read("a"), expected);
        desk.undo_last().unwrap();
        prop_assert_eq!(desk.read("a"), before);
    }
}
