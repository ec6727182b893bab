//! What is checked after a turn's changes, and when a task ends with no message.

use codedrop_engine::Options;
use codedrop_engine::view::*;
use serde_json::{Value, json};

use crate::desk::*;

const SETTINGS: &str = if cfg!(windows) {
    r#"{"run": {"check": "echo ran >> ../runs; if (!(sls right a.py)) { exit 1 }"}}"#
} else {
    r#"{"run": {"check": "echo ran >> ../runs; grep -q right a.py"}}"#
};

fn desk(trust: bool) -> Desk {
    let options = Options { mode: Some(Mode::AcceptEdits), trust, ..Options::default() };
    Desk::under(options, &[("a.py", "value = 'wrong'\n"), (".codedrop/settings.json", SETTINGS)])
}

fn edit(search: &str, replace: &str) -> Value {
    json!({"tool": "edit_file", "path": "a.py", "search": search, "replace": replace})
}

fn finish() -> Value {
    json!({"tool": "finish", "summary": "Mended it."})
}

fn checks(turn: &Turn) -> Vec<(&str, Status)> {
    turn.checks.iter().map(|check| (check.name.as_str(), check.status)).collect()
}

#[test]
fn the_check_runs_once_after_a_turn_that_changed_files_and_a_pass_ends_the_task() {
    let desk = desk(true);
    let read = json!({"tool": "read_file", "path": "a.py"});
    assert_eq!(checks(&desk.run(std::slice::from_ref(&read))), []);
    let turn = desk.run(&[edit("wrong", "close"), read, edit("close", "right"), finish()]);
    assert_eq!((checks(&turn), desk.read("../runs").trim()), (vec![("check", Status::Ok)], "ran"));
    assert_eq!((turn.finished, turn.summary.as_deref()), (true, Some("Mended it.")));
    assert!(turn.message.unwrap().contains(if cfg!(windows) { "exit 1 }: ok" } else { "grep -q right a.py: ok" }));
}

#[test]
fn a_failed_check_alters_no_status_and_keeps_the_task_open_until_it_passes() {
    let desk = desk(true);
    let turn = desk.run(&[edit("wrong", "worse"), finish()]);
    assert_eq!(
        (statuses(&turn).as_str(), checks(&turn), turn.finished),
        ("ok ok", vec![("check", Status::Error)], false)
    );
    assert!(turn.message.unwrap().contains("Exit status 1"));
    assert!(!desk.run(&[finish()]).finished);
    assert!(desk.run(&[edit("worse", "right"), finish()]).finished);
}

#[test]
fn the_check_needs_trust_and_obeys_deny_rules() {
    let untrusted = desk(false);
    let denying = desk(true);
    denying.engine.add_rule(&denying.project, Verdict::Deny, "Bash(grep|sls)").unwrap();
    for (desk, why) in [(untrusted, "not trusted"), (denying, "Bash(grep|sls)")] {
        let turn = desk.run(&[edit("wrong", "right"), finish()]);
        assert_eq!(
            (checks(&turn), turn.finished, desk.path("../runs").exists()),
            (vec![("check", Status::Denied)], false, false)
        );
        assert!(turn.checks[0].output.contains(why), "{turn:?}");
    }
}

#[test]
fn only_a_new_syntax_error_is_reported() {
    let desk =
        Desk::under(Options { mode: Some(Mode::AcceptEdits), ..Options::default() }, &[("a.py", "a = 1\nb = 2\n")]);
    let turn = desk.run(&[edit("b = 2", "b = (2"), finish()]);
    assert_eq!(
        (statuses(&turn).as_str(), checks(&turn), turn.finished),
        ("ok ok", vec![("syntax", Status::Error)], false)
    );
    assert!(turn.message.unwrap().contains("a.py:2:"));
    assert_eq!(checks(&desk.run(&[edit("a = 1", "a = 3")])), []);
}

#[test]
fn a_failure_a_declined_part_a_note_or_a_later_call_keeps_the_task_open() {
    let desk = Desk::with(&[]);
    let create = |path: &str| json!({"tool": "create_file", "path": path, "content": "x\n"});
    let both =
        json!({"tool": "batch_create", "files": [{"path": "c", "content": "x\n"}, {"path": "d", "content": "x\n"}]});
    let declined = Some(Declined { files: vec![0], hunks: Vec::new() });
    for (call, choice, finished) in [
        (create("a"), Choice::default(), true),
        (create("b"), Choice { note: Some("And one more".into()), ..Choice::default() }, false),
        (both, Choice { declined, ..Choice::default() }, false),
    ] {
        let turn = desk.send(&[call, finish()]);
        desk.approve(choice);
        assert_eq!(desk.done(&turn).finished, finished);
    }
    assert!(!desk.run(&[create("a"), finish()]).finished);
    assert!(!desk.run(&[finish(), json!({"tool": "list_dir"})]).finished);
}
