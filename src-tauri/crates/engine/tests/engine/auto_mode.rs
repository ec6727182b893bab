//! What auto mode asks and what it does not. The sandbox's own limits are tried through the command line.

use codedrop_engine::Options;
use codedrop_engine::view::*;
use serde_json::{Value, json};

use crate::desk::*;
use crate::take_back::{create, edit};

fn auto_desk(files: &[(&str, &str)]) -> Desk {
    Desk::under(Options { attended: true, mode: Some(Mode::Auto), ..Options::default() }, files)
}

fn command(line: &str) -> Value {
    json!({"tool": "run_command", "command": line})
}

fn background(line: &str) -> Value {
    json!({"tool": "run_command", "command": line, "background": true})
}

fn names(desk: &Desk) -> Vec<String> {
    let entries = std::fs::read_dir(desk.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn three_edits_and_three_test_runs_ask_nothing_and_are_taken_back_at_once() {
    let desk = auto_desk(&[("a", "0\n"), ("test.sh", "cat a >> runs; grep 3 a")]);
    let round = |from: &str, to: &str| desk.run(&[edit("a", from, to), command("sh test.sh")]);
    let turns = [round("0", "1"), round("1", "2"), round("2", "3")];
    assert_eq!(turns.each_ref().map(statuses), ["ok error", "ok error", "ok ok"]);
    assert!(turns.iter().all(|turn| turn.results[0].sandboxed.is_none() && turn.results[1].sandboxed == Some(true)));
    assert_eq!(desk.read("runs"), "1\n2\n3\n");
    desk.engine.take_back(&turns[0].task, &TakeBack::default()).unwrap();
    assert_eq!(desk.read("a"), "0\n");
    assert_eq!(names(&desk), ["a", "test.sh"]);
}

#[test]
fn leaving_the_sandbox_always_asks_and_saves_no_rule() {
    let desk = auto_desk(&[("package.json", "{}")]);
    desk.engine.add_rule(&desk.project, Verdict::Allow, "Bash").unwrap();
    assert!(desk.engine.prompt(&desk.project, "").unwrap().contains("add `outside_sandbox: true`"));
    assert_eq!(statuses(&desk.run(&[command("touch ../made")])), "error");

    let turn = desk.send(&[json!({"tool": "run_command", "command": "touch ../made", "outside_sandbox": true})]);
    let step = desk.step();
    assert_eq!((step.commands[0].confinement, step.rules.len()), (Some(Confinement::Outside), 0));
    desk.approve(Choice::default());
    assert_eq!(desk.done(&turn).results[0].sandboxed, Some(false));
    assert!(desk.path("../made").exists());

    for call in [json!({"tool": "install_deps"}), json!({"tool": "git_commit", "message": "One"})] {
        let turn = desk.send(&[call]);
        assert_eq!(desk.step().reasons[0].reason, Reason::LeavesSandbox);
        desk.reject("");
        desk.done(&turn);
    }
}

#[test]
fn rules_hold_and_a_command_that_they_ask_about_stays_in_the_sandbox() {
    let desk = auto_desk(&[]);
    desk.engine.add_rule(&desk.project, Verdict::Deny, "Bash(mkdir)").unwrap();
    desk.engine.add_rule(&desk.project, Verdict::Ask, "Bash(touch)").unwrap();
    let explain = |line: &str| desk.engine.explain(&desk.project, &Trial::Command { line: line.into() }).unwrap();
    assert_eq!(explain("git push --force").reason, Reason::Blocked { block: Block::ForcePush });
    assert_eq!(explain("make > log").reason, Reason::Sandboxed);
    assert_eq!(statuses(&desk.run(&[command("mkdir a")])), "denied");
    let turn = desk.send(&[command("touch a ../b")]);
    assert_eq!(desk.step().commands[0].confinement, Some(Confinement::Sandbox));
    desk.approve(Choice::default());
    assert_eq!(statuses(&desk.done(&turn)), "error");
    assert!(desk.path("a").exists() && !desk.path("../b").exists());
}

#[test]
fn a_repository_needs_trust_to_choose_the_mode_or_to_list_folders() {
    let settings = r#"{"permissions": {"defaultMode": "auto"}, "run": {"sandboxWrite": ["../listed"]}}"#;
    let desk = Desk::with(&[(".codedrop/settings.json", settings), ("../listed/a", "")]);
    let Permissions { mode, trust, .. } = desk.engine.permissions(&desk.project).unwrap();
    assert_eq!((mode, trust.requests.len()), (Mode::Default, 2));
    desk.engine.set_mode(&desk.project, Some(Mode::Auto)).unwrap();
    assert_eq!(statuses(&desk.run(&[command("touch ../listed/b")])), "error");
    desk.engine.set_mode(&desk.project, None).unwrap();
    desk.engine.trust(&desk.project, &trust.fingerprint).unwrap();
    assert_eq!(statuses(&desk.run(&[command("touch ../listed/b")])), "ok");
}

#[test]
fn without_a_snapshot_it_asks_once_and_still_uses_the_sandbox() {
    let desk = auto_desk(&[("a", &"x".repeat(2 << 20))]);
    let mut preferences = desk.engine.preferences().unwrap();
    preferences.quotas.project_bytes = 1 << 20;
    desk.engine.set_preferences(&preferences).unwrap();
    let turn = desk.send(&[command("touch b"), command("touch c")]);
    let step = desk.step();
    assert_eq!((&step.reasons[0].reason, step.commands[1].coverage), (&Reason::NoSnapshot, Coverage::TooLarge));
    assert_eq!(names(&desk), ["a"]);
    desk.approve(Choice::default());
    assert!(desk.done(&turn).results.iter().all(|result| result.sandboxed == Some(true)));
    assert_eq!(names(&desk), ["a", "b", "c"]);
}

#[test]
fn the_check_is_sandboxed_and_asks_once_a_command_has_made_that_impossible() {
    let desk = auto_desk(&[]);
    desk.engine.set_check_command(&desk.project, Some("touch ../checked")).unwrap();
    let check = desk.run(&[create("a", "")]).checks.remove(0);
    assert_eq!((check.status, check.sandboxed), (Status::Error, Some(true)));
    let turn = desk.send(&[command("touch $(seq -f %g.pem 1001)")]);
    assert_eq!(desk.step().reasons[0].reason, Reason::NoSandbox { obstacle: SandboxObstacle::Crowded });
    desk.reject("");
    assert_eq!(desk.done(&turn).checks[0].status, Status::Denied);
    assert!(!desk.path("../checked").exists());
}

#[test]
fn a_timeout_and_stop_end_it_and_a_background_job_changes_nothing_that_undo_would_miss() {
    let desk = auto_desk(&[]);
    let late = desk.run(&[json!({"tool": "run_command", "command": "echo begun; sleep 600", "timeout": 1})]);
    assert!(late.results[0].output.contains("Timed out"), "{:?}", late.results);

    let turn = desk.send(&[command("setsid flock held sh -c 'echo begun; sleep 600' & wait")]);
    let job = until("the job", || desk.engine.jobs(&desk.project).pop().filter(|job| job.tail.contains("begun")));
    // Its placeholders are there now, and count as absent.
    assert!(job.sandboxed && desk.path(".mcp.json").is_dir());
    assert_eq!(desk.engine.mcp_servers(&desk.project).unwrap(), []);
    assert_eq!(desk.engine.file_paths(&desk.project).unwrap(), ["held"]);
    let held = std::fs::File::open(desk.path("held")).unwrap();
    assert!(held.try_lock().is_err());
    desk.engine.stop_job(&job.id).unwrap();
    assert_eq!(desk.done(&turn).stopped, [0]);
    until("the end of the process that left its session", || held.try_lock().ok());

    let stop = json!({"tool": "job_stop", "job": "3"});
    let turn = desk.send(&[background("touch made; echo tried; sleep 600")]);
    until("the job", || desk.engine.jobs(&desk.project).pop().filter(|job| job.tail.contains("tried")));
    assert_eq!(desk.done(&turn).results[0].sandboxed, Some(true));
    assert_eq!(statuses(&desk.run(&[stop])), "ok");
    assert_eq!(names(&desk), ["held"]);
}
