//! What the user can choose beside a yes, so as to be asked less.

use codedrop_engine::view::*;
use serde_json::Value;

use crate::approvals::{command, write};
use crate::desk::*;

fn asks(desk: &Desk, call: Value) {
    let turn = desk.send(&[call]);
    desk.reject("");
    assert_eq!(statuses(&desk.done(&turn)), "denied");
}

#[test]
fn a_wider_rule_holds_for_the_task_and_one_that_was_not_offered_is_not_saved() {
    let desk = Desk::with(&[]);
    let turn = desk.send(&[write("src/a", "a"), write("src/b", "b"), write("top", "c"), command("touch x")]);
    let step = desk.step();
    let [folder] = &step.wider[..] else { panic!("{:?}", step.wider) };
    let chosen = vec![folder.rule.clone(), "Bash".into()];
    assert_eq!(step.rules_with(&chosen), ["Edit(src/.*)", "Edit(top)", "Bash(touch x)"]);
    desk.approve(Choice { always: Some(Scope::Task), wider: Some(chosen), ..Choice::default() });
    desk.done(&turn);

    let reason = desk.run(&[write("src/deep/c", "c"), command("touch x")]).results.remove(0).reason.unwrap().reason;
    assert_eq!(reason, Reason::Rule { rule: "Edit(src/.*)".into(), origin: Origin::Task });
    assert_eq!(desk.engine.config_warnings(&desk.project).unwrap(), []);
    asks(&desk, write("other", "c"));
    asks(&desk, command("touch y"));
    desk.engine.follow_up(&desk.chat, "Something else").unwrap();
    asks(&desk, write("src/d", "d"));
}

#[test]
fn accepted_edits_land_until_the_next_request_but_for_secrets_and_commands() {
    let desk = Desk::with(&[]);
    let many: Vec<_> = (0..20).map(|number| write(&format!("f{number}"), "x")).collect();
    let turn = desk.send(&many);
    assert!(desk.step().may_accept_edits && desk.step().rules.is_empty());
    desk.approve(Choice { accept_edits: Some(true), ..Choice::default() });
    desk.done(&turn);
    assert_eq!(statuses(&desk.run(&[write("src/a", "a")])), "ok");
    asks(&desk, command("touch x"));
    desk.send(&[write(".env", "KEY=1")]);
    assert!(!desk.step().may_accept_edits);
    desk.reject("");
    desk.engine.follow_up(&desk.chat, "Something else").unwrap();
    asks(&desk, write("src/b", "b"));
}

#[test]
fn trust_is_offered_where_its_lack_is_why_a_step_asks() {
    let desk = Desk::with(&[]);
    desk.send(&[command("touch x")]);
    assert_eq!(desk.step().trust, None);
    desk.reject("");

    let turn = desk.send(&[write("a", "a"), command("git status")]);
    let trust = desk.step_when(|step| !step.files.is_empty()).1.trust.unwrap();
    desk.engine.trust(&desk.project, &trust.fingerprint).unwrap();
    desk.approve(Choice::default());
    desk.done(&turn);
    assert_ne!(statuses(&desk.run(&[command("git status")])), "denied");
}
