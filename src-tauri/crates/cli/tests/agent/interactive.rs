//! A person at the keyboard.

use serde_json::json;

use crate::api::*;
use crate::pty::{Pty, QUESTION};
use crate::scene::{EDITS, KEY, Scene, holds};

#[test]
fn a_change_is_shown_as_a_diff_and_answered_with_no_yes_or_always() {
    let edit = |from, to| calls(&[("edit_file", json!({ "path": "a.txt", "search": from, "replace": to }))]);
    let scene = Scene::playing([
        edit("alpha", "beta"),
        edit("alpha", "gamma"),
        edit("gamma", "delta"),
        edit("delta", "omega"),
        say("All done."),
    ]);
    let mut pty = Pty::open(&scene, &[]);
    let shown = pty.enter("change it").asks(QUESTION);
    assert!(shown.contains("-alpha") && shown.contains("+beta"), "{shown}");
    holds(pty.enter("maybe").asks(QUESTION), "Answer y or n");
    holds(pty.enter("n 请用 gamma").asks(QUESTION), "+gamma");
    holds(scene.api.request(1).text(0), "请用 gamma");
    assert_eq!(scene.read("a.txt").unwrap(), "alpha\n");
    holds(pty.enter("y").asks(QUESTION), "+delta");
    let shown = pty.run("a");
    ["+omega", "All done.", "1 file, +1 −1"].iter().for_each(|part| holds(&shown, part));
    assert_eq!(scene.read("a.txt").unwrap(), "omega\n");
    holds(pty.run("/permissions"), "allow");
}

#[test]
fn ctrl_c_stops_the_model_a_command_or_a_question_and_keeps_the_conversation() {
    let command = || calls(&[("run_command", json!({ "command": "echo start$((1+1)); sleep 500", "timeout": 600 }))]);
    let endless = unfinished(&[delta(json!({ "content": "Half a thou" }))]).endless();
    let scene = Scene::playing([endless, command(), command(), say("Still here.")]);
    let mut pty = Pty::open(&scene, &[]);
    pty.enter("first").sees("Half a thou");
    pty.press("\x03");
    holds(pty.idle(), "Stopped.");
    pty.enter("second").asks(QUESTION);
    pty.press("\x03");
    holds(pty.idle(), "Stopped.");
    pty.enter("third").asks(QUESTION);
    pty.enter("y").sees("start2");
    pty.press("\x03");
    holds(pty.idle(), "Stopped.");
    holds(pty.run("fourth"), "Still here.");
    assert!(["first", "second", "third", "start2"].iter().all(|part| scene.api.request(3).has(part)));
    holds(pty.send("\x03").idle(), "again to leave");
    pty.press("\x03");
    assert_eq!(pty.exit_code(), 0);
}

#[test]
fn a_session_outlasts_a_kill_and_the_call_in_flight_is_not_run() {
    let scene = Scene::playing([say("Noted."), write("b.txt", "b"), say("Back.")]);
    let mut pty = Pty::open(&scene, &[]);
    pty.run("remember 42");
    pty.enter("write it down").asks(QUESTION);
    drop(pty);
    let mut pty = Pty::open(&scene, &["--continue"]);
    pty.sees("Resumed “remember 42”");
    pty.run("go on");
    let request = scene.api.request(2);
    assert!(request.has("remember 42") && request.has("Noted.") && request.has("CodeDrop stopped"));
    assert_eq!(scene.read("b.txt"), None);
}

#[test]
fn markdown_is_coloured_unless_that_is_unwanted_and_cannot_steer_the_terminal() {
    let text = "# Title\n- **bold** `code` __init__\n\n| 名 | b |\n|--|--|\n| 1 | 22 |\n\n```rust\nfn main() {}\n```\n\x1b[2Jend";
    let reply = || stream(&[json!({ "reasoning_content": "pondering" }), json!({ "content": text })]);
    let mut scene = Scene::playing([reply(), reply()]);
    let mut pty = Pty::open(&scene, &[]);
    holds(pty.run("show"), "Title\n• bold code __init__\n\n名  b\n──  ──\n1   22\n\n  fn main() {}\n⟨U+001B⟩[2Jend");
    ["\x1b[2;3mpondering", "\x1b[35mfn"].iter().for_each(|part| holds(pty.bytes(), part));
    let mut pty = Pty::open(scene.set("NO_COLOR", "1"), &[]);
    holds(pty.run("show"), "fn main() {}");
    let bytes = pty.bytes();
    let styles = bytes.split("\x1b[").filter_map(|rest| rest.split_once('m')).map(|(style, _)| style);
    let styles: Vec<_> = styles.filter(|style| style.bytes().all(|byte| b"0123456789;".contains(&byte))).collect();
    assert!(styles.iter().all(|style| ["", "0"].contains(style)), "{styles:?}");
}

#[test]
fn the_editor_completes_pastes_continues_and_remembers() {
    let scene = Scene::with(Api::answering(|_| say("ok")));
    scene.write("src/购物车.js", "const cart = [];\n");
    let mut pty = Pty::open(&scene, &[]);
    pty.whole().press("看@购\t");
    pty.asks("看@src/购物车.js");
    pty.run("");
    holds(scene.api.request(0).text(0), "const cart");
    pty.whole().press("/permi\t");
    pty.asks("/permissions");
    holds(pty.run(""), "The mode is default");
    pty.whole().press("\x1b[200~one\rtwo\x1b[201~ \\\r");
    pty.sees("two \\");
    pty.run("three");
    assert_eq!(scene.api.request(1).text(0), "one\ntwo \nthree");
    pty.run("the last");
    drop(pty);
    let pty = Pty::open(&scene, &[]);
    pty.press("\x1b[A");
    pty.asks("the last");
}

#[test]
fn the_listing_commands_show_the_projects_own() {
    let scene = Scene::with(Api::answering(|_| say("ok").using(1200, 30)));
    scene.write(".codedrop/skills/tidy/SKILL.md", "---\ndescription: Tidies up\n---\nSweep the floor.\n");
    scene.write(".codedrop/agents/reader.md", "---\ndescription: Reads closely\n---\nRead.\n");
    scene.write(".codedrop/commands/fix.md", "Mend $ARGUMENTS now.\n");
    scene.write(".codedrop/mcp.json", r#"{"mcpServers": {"notes": {"command": "notes-server"}}}"#);
    let mut pty = Pty::open(&scene, &[]);
    for (line, part) in [
        ("/help", "/fix"),
        ("/skills", "tidy  Tidies up"),
        ("/agents", "reader  Reads closely"),
        ("/mcp", "notes  not trusted"),
        ("/model", "large, small"),
        ("/model large", "The model is large"),
        ("/skill none", "tidy"),
        ("/skill tidy", "next request"),
        ("/fix the door", "ok"),
        ("/usage", "large  1         1200   0       30      unknown"),
        ("/review", "ok"),
        ("/what", "no command /what"),
    ] {
        holds(pty.run(line), part);
    }
    ["Mend the door", "Sweep the floor."].iter().for_each(|part| holds(scene.api.request(0).text(0), part));
    holds(scene.api.request(1).text(0), "review_changes");
    pty.press("/clear\r");
    pty.until_gone("Tidies up");
    pty.press("/quit\r");
    assert_eq!(pty.exit_code(), 0);
}

#[test]
fn work_is_undone_exported_and_kept_by_name() {
    let scene = Scene::playing([write("b.txt", "b\n"), say("Wrote it."), say("Later."), say("Fresh."), say("Again.")]);
    let mut pty = Pty::open(&scene, EDITS);
    pty.run("write b");
    holds(pty.run("/history"), "b.txt");
    holds(pty.run("/undo"), "Undid 1 change");
    assert_eq!(scene.read("b.txt"), None);
    holds(pty.run("/redo"), "Redid 1 change");
    holds(pty.run("/undo x"), "takes a number");
    pty.run("/export 记录.md");
    holds(scene.read("记录.md").unwrap(), "## CodeDrop\n\nWrote it.");
    holds(pty.run("/export a.txt"), "exists already");
    pty.run("/session save 早上");
    pty.run("afternoon");
    holds(scene.api.request(2).text(0), "I ran /undo");
    pty.run("/new");
    pty.run("evening");
    assert_eq!(scene.api.request(3).messages().len(), 2);
    holds(pty.run("/session load 早上"), "Resumed");
    pty.run("next");
    assert!(scene.api.request(4).has("Wrote it.") && !scene.api.request(4).has("afternoon"));
    holds(pty.run("/session list"), "* 早上");
    pty.run("/session del 早上");
    assert!(!pty.run("/session list").contains("早上"));
    pty.enter("/exit");
    assert_eq!(pty.exit_code(), 0);
}

#[test]
fn plan_mode_hides_the_changing_tools_until_the_plan_is_approved() {
    let scene = Scene::playing([calls(&[("exit_plan_mode", json!({ "plan": "1. Do it" }))]), say("Going.")]);
    let mut pty = Pty::open(&scene, &[]);
    holds(pty.run("/plan"), "plan ›");
    holds(pty.enter("think").asks(QUESTION), "1. Do it");
    assert!(!pty.run("y").contains("plan ›"));
    let offered = |index| scene.api.request(index).tools().contains(&"write_file");
    assert_eq!((offered(0), offered(1)), (false, true));
    assert!(!scene.api.request(1).text(0).contains("codedrop"));
}

#[test]
fn commit_stages_everything_only_after_a_yes() {
    let scene = Scene::playing([say("Add the second file")]);
    scene.commit_all();
    scene.write("b.txt", "b\n");
    let mut pty = Pty::open(&scene, &[]);
    pty.sees("1 path has uncommitted changes");
    holds(pty.enter("/commit my own words").asks(QUESTION), "my own words");
    pty.run("n");
    assert_eq!(scene.git(&["status", "--porcelain"]), "?? b.txt\n");
    holds(pty.enter("/commit").asks(QUESTION), "b.txt");
    pty.run("y");
    assert_eq!(scene.git(&["log", "-1", "--format=%s", "--name-only"]), "Add the second file\n\nb.txt\n");
}

#[test]
fn term_sends_lines_to_the_shell_and_not_to_the_model() {
    let mut scene = Scene::playing([]);
    scene.set("SHELL", "/bin/sh").write("sub/x", "");
    let mut pty = Pty::open(&scene, &[]);
    pty.enter("/term").asks("project $");
    pty.enter("cd sub").asks("sub $");
    pty.enter("echo ready; read word; echo $word > typed").sees("ready");
    pty.enter("hello").asks("sub $");
    assert_eq!(scene.read("sub/typed").unwrap(), "hello\n");
    // CodeDrop gets each Ctrl+C too, and must not take a late one for its own.
    for _ in 0..20 {
        pty.enter("echo ready; read word").sees("ready");
        pty.send("\x03").asks("sub $");
    }
    pty.whole().press("\x18");
    pty.idle();
    assert!(scene.api.requests().is_empty());
}

#[test]
fn compaction_comes_by_itself_or_on_command() {
    let scene = Scene::playing([
        say("One."),
        say("Two.").using(110_000, 5),
        say("summary A"),
        say("Three."),
        say("summary B"),
        say("Four."),
    ]);
    let mut pty = Pty::open(&scene, &[]);
    pty.run("first");
    holds(pty.run("second"), "85% of context");
    holds(pty.run("third"), "Compacted");
    assert!(scene.api.request(3).has("summary A") && !scene.api.request(3).has("One."));
    holds(pty.run("/compact"), "Compacted");
    pty.run("fourth");
    assert!(scene.api.request(5).has("summary B") && !scene.api.request(5).has("Three."));
}

#[test]
fn a_goal_fails_its_first_check_and_passes_its_second() {
    let scene = Scene::playing([
        write("todo.md", "- [ ] make b\n"),
        say("All finished."),
        read("b.txt"),
        say(r#"{"passed": false, "feedback": "b.txt is missing"}"#),
        calls(&[
            ("write_file", json!({ "path": "b.txt", "content": "b" })),
            ("append_file", json!({ "path": "todo.md", "content": "- [x] made\n" })),
        ]),
        say("Now it is."),
        say(r#"{"passed": true, "feedback": "b.txt is there"}"#),
    ]);
    scene.commit_all();
    scene.write("mine.txt", "staged\n");
    scene.git(&["add", "mine.txt"]);
    let mut pty = Pty::open(&scene, EDITS);
    pty.enter("/goal").asks("What is the goal?");
    let shown = pty.run("make b.txt");
    ["Not met yet: b.txt is missing", "The goal is met, in round 2"].iter().for_each(|part| holds(&shown, part));
    let verifier = scene.api.request(2);
    assert!(verifier.has("make b.txt") && !verifier.has("All finished.") && !verifier.tools().contains(&"write_file"));
    ["b.txt is missing", "- [ ] make b"].iter().for_each(|part| holds(scene.api.request(4).text(0), part));
    let log = "goal: progress of round 2\n\ntodo.md\ngoal: progress of round 1\n\ntodo.md\n";
    assert_eq!(scene.git(&["log", "-2", "--format=%s", "--name-only"]), log);
    assert_eq!(scene.git(&["status", "--porcelain"]), "A  mine.txt\n?? b.txt\n");
}

/// Elsewhere the key would go into the keychain of whoever runs the tests.
#[cfg(target_os = "linux")]
#[test]
fn the_first_start_asks_for_address_key_and_model() {
    let mut scene = Scene::playing([say("Hello."), say("Again.")]);
    let nowhere = format!("unix:path={}/no-bus", scene.home().display());
    scene
        .set("OPENAI_BASE_URL", "")
        .set("OPENAI_API_KEY", "")
        .set("OPENAI_MODEL", "")
        .set("DBUS_SESSION_BUS_ADDRESS", &nowhere);
    let mut pty = Pty::start(&scene, &[]);
    pty.asks("Address:");
    holds(pty.enter("nonsense").asks("Address:"), "not an API's address");
    pty.enter(&scene.api.url).asks("none):");
    holds(pty.enter(KEY).asks("name):"), "2  small");
    holds(pty.run("2"), "only you can read");
    pty.run("hi");
    pty.enter("/setup").asks("Address:");
    pty.send("\x03").idle();
    assert!(!pty.bytes().contains(KEY));
    scene.set("OPENAI_API_KEY", "meant-for-another-server").done("hi", &[]);
    for request in scene.api.requests() {
        assert_eq!(
            (request.body["model"].as_str(), &request.headers["authorization"]),
            (Some("small"), &format!("Bearer {KEY}"))
        );
    }
}
