//! When one change of a step fails, the others wait for it.

use codedrop_engine::Options;
use codedrop_engine::view::*;
use serde_json::{Value, json};

use crate::approvals::{command, declining, edit, write};
use crate::desk::*;

const FILES: [(&str, &str); 2] = [("a", "one\n-\n-\ntwo\n"), ("b", "one\n")];

fn append(path: &str, content: &str) -> Value {
    json!({"tool": "append_file", "path": path, "content": content})
}

/// A desk on which changes land unasked, after a step whose second call failed.
fn after_a_miss() -> Desk {
    let desk = Desk::under(Options { mode: Some(Mode::AcceptEdits), ..Options::default() }, &FILES);
    let turn = desk.run(&[edit("a", "one", "one\nmore"), edit("a", "tow", "2"), append("b", "more\n")]);
    assert_eq!(statuses(&turn), "skipped error skipped");
    assert_eq!(texts(&desk), FILES.map(|(_, text)| text));
    desk
}

fn texts(desk: &Desk) -> [String; 2] {
    ["a", "b"].map(|path| desk.read(path))
}

const WHOLE: [&str; 2] = ["one\nmore\n-\n-\n2\n", "one\nmore\n"];

#[test]
fn the_model_sends_only_the_failed_edit_again_and_the_user_sees_the_step_whole() {
    let mut desk = Desk::with(&FILES);
    let first = calls(&[write("c", "new\n"), edit("a", "tow", "2"), edit("b", "one", "1"), command("touch ran")]);
    let turn = desk.done(&desk.engine.submit(&desk.chat, reply(format!("This counts.\n{first}"))).unwrap().id);
    assert_eq!(statuses(&turn), "skipped error skipped skipped");
    assert!(turn.results[1].output.contains("send ONLY this call again") && turn.results[0].output.contains("waits"));
    desk.run(&[json!({"tool": "read_file", "path": "a"})]);

    let turn = desk.send(&[edit("a", "two", "2"), command("touch ran")]);
    desk.asked();
    desk.restart();
    let step = desk.step();
    assert_eq!((step.said.as_str(), step.files.len(), step.commands.len()), ("This counts.", 3, 1));
    assert_eq!(step.warnings, [Warning::Waited { count: 2 }]);
    desk.approve(Choice { declined_commands: Some(Vec::new()), ..declining(&[1], &[]) });
    let turn = desk.done(&turn);
    assert_eq!((statuses(&turn).as_str(), turn.results[0].partial), ("ok ok", true));
    assert!(
        turn.results[0].output.contains("Created c") && turn.results[0].output.contains("declined the change to `b`")
    );
    assert!(texts(&desk) == ["one\n-\n-\n2\n", "one\n"] && desk.read("c") == "new\n");

    desk.send(&[edit("a", "2", "3")]);
    assert_eq!(desk.step().files.len(), 1);
}

#[test]
fn a_model_that_sends_them_all_again_gets_none_applied_twice() {
    let mended = edit("a", "two", "2");
    let part = |search: &str, replace: &str| json!({"path": "a", "search": search, "replace": replace});
    for again in [
        vec![edit("a", "one", "one\nmore"), mended.clone(), append("b", "more\n")],
        vec![edit("a", "one\n-", "one\nmore\n-"), mended.clone(), edit("./b", "one\n", "one\nmore\n")],
        vec![json!({"tool": "multi_write_file", "edits": [part("one", "one\nmore"), part("two", "2")]})],
        vec![write("a", WHOLE[0])],
        vec![mended.clone()],
    ] {
        let desk = after_a_miss();
        let turn = desk.run(&again);
        assert!(turn.results.iter().all(|result| result.status == Status::Ok), "{:?}", turn.message);
        assert_eq!(texts(&desk), WHOLE, "{again:?}");
    }
}

#[test]
fn they_wait_through_a_second_miss_and_one_of_them_that_no_longer_fits_is_named() {
    let desk = after_a_miss();
    assert_eq!(statuses(&desk.run(&[edit("a", "twp", "2")])), "error");
    assert_eq!(statuses(&desk.run(&[json!({"tool": "edit_file", "path": "a"})])), "error");
    desk.write("a", "uno\n-\n-\ntwo\n");
    let turn = desk.run(&[edit("a", "two", "2")]);
    assert!(statuses(&turn) == "error" && turn.results[0].output.contains("send ONLY your earlier `edit_file a`"));
    assert_eq!(statuses(&desk.run(&[edit("a", "uno", "one\nmore")])), "ok");
    assert_eq!(texts(&desk), WHOLE);
}

#[test]
fn they_never_land_with_other_work_and_the_model_is_told_so() {
    let endings: [fn(&Desk) -> String; 4] = [
        |desk| desk.engine.follow_up(&desk.chat, "Something else").unwrap(),
        |desk| desk.engine.submit(&desk.chat, reply("I give up.".into())).unwrap().said,
        |desk| desk.run(&[write("c", "other\n")]).message.unwrap(),
        |desk| {
            let turn = desk.run(&[json!({"tool": "finish", "summary": "Done."})]);
            assert!(!turn.finished);
            turn.message.unwrap()
        },
    ];
    for end_the_wait in endings {
        let desk = after_a_miss();
        let told = end_the_wait(&desk) + &desk.run(&[edit("a", "two", "2")]).message.unwrap();
        assert_eq!(texts(&desk), ["one\n-\n-\n2\n", "one\n"]);
        assert!(told.contains("were NOT made") && told.contains("edit_file a; append_file b"), "{told}");
    }
}

#[test]
fn a_rejection_ends_their_wait_and_text_from_a_page_still_asks() {
    let desk = Desk::with(&FILES);
    desk.engine.set_mode(&desk.project, Some(Mode::AcceptEdits)).unwrap();
    let page = Reply { source: Source::Page, ..reply(calls(&[append("b", "more\n"), edit("a", "tow", "2")])) };
    desk.done(&desk.engine.submit(&desk.chat, page).unwrap().id);
    let turn = desk.send(&[edit("a", "two", "2")]);
    assert!(desk.step().warnings.contains(&Warning::FromPage));
    desk.reject("");
    assert!(desk.done(&turn).results[0].output.contains("wait no more"));
    desk.run(&[edit("a", "two", "2")]);
    assert_eq!(desk.read("b"), "one\n");
}
