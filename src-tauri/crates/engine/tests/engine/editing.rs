//! The user edits a proposal while it waits.

use codedrop_engine::Result;
use codedrop_engine::view::*;
use serde_json::json;

use crate::approvals::{command, declining, edit, write};
use crate::desk::*;

fn amend(desk: &Desk, amendment: Amendment) -> Result<()> {
    let head = desk.asked().head;
    desk.engine.answer(&head.id, head.revision, Answer::Edit { amendment })
}

fn proposed(desk: &Desk, path: &str) -> ProposedText {
    desk.engine.proposed_text(&desk.asked().head.id, path).unwrap()
}

fn retype(desk: &Desk, path: &str, old: &str, new: &str) -> Result<()> {
    let from = proposed(desk, path).text;
    amend(desk, Amendment::File { path: path.into(), to: from.replace(old, new), from })
}

fn added(step: &Step) -> Vec<&str> {
    let lines = step.files.iter().flat_map(|file| &file.hunks).flat_map(|hunk| &hunk.lines);
    lines.filter(|line| line.kind == LineKind::Add).map(|line| line.text.as_str()).collect()
}

#[test]
fn an_edit_is_no_yes_and_what_is_then_shown_lands_and_is_told() {
    let desk = Desk::with(&[("说明.txt", "\u{feff}one\r\ntwo\r\n")]);
    let read = json!({"tool": "read_file", "path": "说明.txt"});
    let finish = json!({"tool": "finish", "summary": "Done."});
    let turn = desk.send(&[read, edit("说明.txt", "two", "tow!"), write("new.txt", "nwe\n"), finish]);
    let first = desk.asked().head;
    assert_eq!(desk.step().editable, ["new.txt", "说明.txt"]);
    assert_eq!(proposed(&desk, "说明.txt").text, "one\ntow!\n");
    retype(&desk, "说明.txt", "tow!", "two!\nthree").unwrap();
    retype(&desk, "new.txt", "nwe", "new").unwrap();

    let step = desk.step();
    assert_eq!((added(&step), &step.warnings[..]), (vec!["new", "two!", "three"], &[][..]));
    assert_eq!(step.edited, step.editable);
    assert_eq!(desk.read("说明.txt"), "\u{feff}one\r\ntwo\r\n");
    let late = desk.engine.answer(&first.id, first.revision, Answer::Approve { choice: Choice::default() });
    assert_eq!(late.unwrap_err().code, ErrorCode::Stale);

    desk.approve(Choice::default());
    let turn = desk.done(&turn);
    assert_eq!((statuses(&turn).as_str(), turn.finished), ("ok ok ok ok", false));
    assert_eq!(desk.read("说明.txt"), "\u{feff}one\r\ntwo!\r\nthree\r\n");
    assert_eq!(desk.read("new.txt"), "new\n");
    assert!(turn.results[1].output.contains("-tow!\n+two!\n+three\n"), "{}", turn.results[1].output);

    let again = desk.run(&[write("new.txt", "nwe\nmore\n")]);
    assert!(again.results[0].output.contains("changed since you last read it"));
}

#[test]
fn text_that_the_encoding_cannot_hold_is_refused_and_the_rest_keeps_its_bytes() {
    let desk = Desk::with(&[(".editorconfig", ""), (".codedrop/settings.json", r#"{"run": {"encoding": "gbk"}}"#)]);
    // 你好，世界 and 再见.
    let hello = b"\xc4\xe3\xba\xc3\xa3\xac\xca\xc0\xbd\xe7\r\n";
    desk.write("a.txt", [&hello[..], b"one\r\n"].concat());
    let turn = desk.send(&[edit("a.txt", "one", "two")]);
    let revision = desk.asked().head.revision;
    let refused = retype(&desk, "a.txt", "two", "😀").unwrap_err();
    assert!(refused.message.contains("GBK") && refused.message.contains("U+1F600"), "{}", refused.message);
    assert_eq!(retype(&desk, "a.txt", "two", "\0").unwrap_err().code, ErrorCode::Invalid);
    let elsewhere = Amendment::File { path: ".editorconfig".into(), from: String::new(), to: "x".into() };
    assert_eq!(amend(&desk, elsewhere).unwrap_err().code, ErrorCode::Invalid);
    assert_eq!(desk.asked().head.revision, revision);

    retype(&desk, "a.txt", "two", "再见").unwrap();
    desk.approve(Choice::default());
    desk.done(&turn);
    assert_eq!(std::fs::read(desk.path("a.txt")).unwrap(), [&hello[..], b"\xd4\xd9\xbc\xfb\r\n"].concat());
}

#[test]
fn an_edit_is_merged_with_a_change_on_disk_or_set_aside_and_never_overwrites_it() {
    let text = |first: &str, third: &str, last: &str| format!("{first}\n-\n{third}\n-\n{last}\n");
    let desk = Desk::with(&[("a", &text("1", "3", "5"))]);
    let turn = desk.send(&[edit("a", "5", "five")]);
    let opened = proposed(&desk, "a").text;
    desk.write("a", text("mine", "3", "5"));
    until("the new text", || proposed(&desk, "a").text.starts_with("mine").then_some(()));

    let typed = |to: String| amend(&desk, Amendment::File { path: "a".into(), from: opened.clone(), to });
    assert_eq!(typed(text("typed", "3", "five")).unwrap_err().code, ErrorCode::Conflict);
    typed(text("1", "typed", "five")).unwrap();
    assert_eq!(proposed(&desk, "a").text, text("mine", "typed", "five"));

    desk.write("a", text("mine", "saved", "5"));
    let (_, step) = desk.step_when(|step| step.warnings.contains(&Warning::EditSetAside { path: "a".into() }));
    assert_eq!((added(&step), step.edited.len()), (vec!["five"], 0));
    assert_eq!(proposed(&desk, "a").set_aside, Some(text("mine", "typed", "five")));

    desk.write("a", text("later", "3", "5"));
    desk.step_when(|step| step.edited == ["a"]);
    desk.approve(Choice::default());
    desk.done(&turn);
    assert_eq!(desk.read("a"), text("later", "typed", "five"));
}

#[test]
fn edits_survive_a_restart_and_still_need_a_yes_under_a_rule_that_allows_them() {
    let mut desk = Desk::with(&[("a", "one\n")]);
    let turn = desk.send(&[edit("a", "one", "tow"), command("touch wrong")]);
    retype(&desk, "a", "tow", "two").unwrap();
    amend(&desk, Amendment::Command { index: 0, line: "touch right\r\n".into() }).unwrap();
    desk.engine.set_mode(&desk.project, Some(Mode::Bypass)).unwrap();
    desk.restart();
    let step = desk.step();
    assert_eq!(added(&step), ["two"]);
    assert_eq!(
        (step.commands[0].line.as_str(), step.commands[0].proposed.as_deref()),
        ("touch right", Some("touch wrong"))
    );
    desk.approve(Choice::default());
    let turn = desk.done(&turn);
    assert!(desk.read("a") == "two\n" && desk.path("right").exists() && !desk.path("wrong").exists());
    assert!(turn.results[1].output.contains("edited your command") && turn.results[1].output.contains("touch right"));
}

#[test]
fn an_edited_command_is_judged_again() {
    let desk = Desk::with(&[(".env", "KEY=1\n")]);
    desk.engine.add_rule(&desk.project, Verdict::Deny, "Bash(touch denied)").unwrap();
    let turn = desk.send(&[command("touch a"), command("touch b")]);
    let line = |index, line: &str| amend(&desk, Amendment::Command { index, line: line.into() });
    assert_eq!(line(1, "touch denied").unwrap_err().code, ErrorCode::Forbidden);
    assert_eq!(line(1, " ").unwrap_err().code, ErrorCode::Invalid);
    assert_eq!(line(2, "ls").unwrap_err().code, ErrorCode::Invalid);
    line(1, "cat .env").unwrap();
    assert!(desk.step().reasons.iter().any(|decision| decision.reason == Reason::SecretFile));
    amend(&desk, Amendment::RestoreCommand { index: 1 }).unwrap();
    line(0, "echo quiet").unwrap();
    let step = desk.step();
    assert_eq!((step.commands[0].coverage, &step.rules[..]), (Coverage::ReadOnly, &["Bash(touch b)".to_owned()][..]));
    desk.approve(Choice::default());
    assert_eq!(statuses(&desk.done(&turn)), "ok ok");
    assert!(!desk.path("a").exists() && desk.path("b").exists());
}

#[test]
fn an_edit_can_be_taken_back_or_declined_and_a_secret_one_is_not_told() {
    let desk = Desk::with(&[("a", "one\n"), ("b", "one\n")]);
    let turn = desk.send(&[write(".env", "KEY=yours\n"), edit("a", "one", "two"), edit("b", "one", "two")]);
    retype(&desk, ".env", "yours", "SECRETVALUE").unwrap();
    retype(&desk, "a", "two", "one").unwrap();
    assert_eq!((desk.step().files.len(), desk.step().edited.len()), (2, 2));
    amend(&desk, Amendment::RestoreFile { path: "a".into() }).unwrap();
    retype(&desk, "b", "two", "three").unwrap();
    desk.approve(declining(&[2], &[]));
    let turn = desk.done(&turn);
    assert_eq!(statuses(&turn), "ok ok denied");
    assert_eq!([".env", "a", "b"].map(|path| desk.read(path)), ["KEY=SECRETVALUE\n", "two\n", "one\n"]);
    let message = turn.message.unwrap();
    assert!(
        message.contains("edited your text of `.env`")
            && !message.contains("SECRETVALUE")
            && !message.contains("three")
    );

    let turn = desk.send(&[edit("b", "one", "two")]);
    retype(&desk, "b", "two", "three").unwrap();
    desk.reject("Like this, everywhere");
    assert!(desk.done(&turn).results[0].output.contains("+three") && desk.read("b") == "one\n");
}

#[test]
fn a_change_in_a_minified_line_is_marked_on_both_sides() {
    let desk = Desk::with(&[("a.min.js", &format!("{0}f(a);{0}\n", "var x=1;".repeat(2000)))]);
    desk.send(&[edit("a.min.js", "f(a)", "f(a,b)")]);
    let lines = &desk.step().files[0].hunks[0].lines;
    assert_eq!((&lines[0].words[..], &lines[1].words[..]), (&[(16003, 16003)][..], &[(16003, 16005)][..]));
}

#[test]
fn a_hunk_is_named_by_the_innermost_definition_around_its_change() {
    let desk = Desk::with(&[]);
    for (text, expected) in [
        (
            "class A:\n    def a(self):\n        pass\n\n    def b(\n        self,\n    ):\n        if x:\n            HERE\n",
            "def b(",
        ),
        ("class A:\n    def a(self):\n        pass\n\n    HERE\n", "class A"),
        ("def a():\n    pass\n\nHERE\n", ""),
        (
            "impl A {\n    pub(crate) fn 总计(&self) {\n        for a in b(c) {\n            HERE\n",
            "pub(crate) fn 总计(&self)",
        ),
        (
            "export class A {\r\n\tasync run(a: B): Promise<C> {\r\n\t\tif (a) {\r\n\t\t\tHERE\r\n",
            "async run(a: B): Promise<C>",
        ),
        ("export const total = (items) => {\n  const a = {\n    HERE\n", "export const total = (items) =>"),
        ("static int main(void)\n{\n#ifdef A\n    HERE\n", "static int main(void)"),
        ("{\n  \"a\": {\n    HERE\n", ""),
    ] {
        desk.write("a", text);
        let turn = desk.send(&[edit("a", "HERE", "THERE")]);
        assert_eq!(desk.step().files[0].headings, [expected], "{text}");
        desk.reject("");
        desk.done(&turn);
    }
}
