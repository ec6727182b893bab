//! The prompt: modes, the user's own commands, pastes, cut results, and how a session starts.

use serde_json::json;

use crate::api::*;
use crate::pty::{Pty, QUESTION};
use crate::scene::{EDITS, Scene, holds, holds_in_order, numbered};

const SHIFT_TAB: &str = "\x1b[Z";
const UP: &str = "\x1b[A";

#[test]
#[cfg(target_os = "linux")]
fn auto_mode_says_that_a_command_was_sandboxed_and_joins_the_modes_of_shift_tab() {
    let scene = Scene::playing([calls(&[running("touch made")]), say("Made it.")]);
    let mut pty = Pty::open(&scene, &["--permission-mode", "auto"]);
    holds(pty.run("make it"), "touch made (sandboxed)");
    assert_eq!(scene.read("made").unwrap(), "");
    pty.press("half");
    pty.asks("auto › half");
    pty.press(SHIFT_TAB);
    pty.sees("\n› half");
    for prompt in ["acceptEdits › half", "plan › half", "auto › half"] {
        pty.press(SHIFT_TAB);
        pty.asks(prompt);
    }
}

#[test]
fn the_mode_is_switched_for_this_run_and_the_project_is_trusted() {
    let scene = Scene::playing([write("b.txt", "b\n"), say("Wrote it.")]);
    scene.write(".codedrop/settings.json", r#"{"permissions": {"allow": ["Bash(make)"]}}"#);
    let mut pty = Pty::open(&scene, &[]);
    pty.press("half");
    for prompt in ["acceptEdits › half", "plan › half"] {
        pty.press(SHIFT_TAB);
        pty.asks(prompt);
    }
    pty.press(SHIFT_TAB);
    pty.until_gone("plan ›");
    holds(pty.run("\x15/mode"), "* default");
    holds(pty.run("/mode fast"), "There is no mode `fast`");
    holds(pty.run("/mode acceptedits"), "The mode is acceptEdits");
    holds(pty.run("/new"), "acceptEdits ›");
    pty.run("write b");
    assert_eq!(scene.read("b.txt").unwrap(), "b\n");

    holds(pty.enter("/trust").asks(QUESTION), "Bash(make)");
    pty.run("n");
    holds(pty.run("/permissions"), "is not trusted");
    pty.enter("/trust").asks(QUESTION);
    pty.run("y");
    drop(pty);
    holds(Pty::open(&scene, &["--continue"]).run("/permissions"), "The mode is default. The project is trusted.");
}

#[test]
fn the_users_own_command_is_shown_told_and_undone_and_deny_holds() {
    let scene = Scene::playing([say("Seen.")]);
    scene.settings(json!({ "permissions": { "deny": ["Bash(touch)"] } }));
    let mut pty = Pty::open(&scene, &[]);
    holds_in_order(pty.run("!echo made > b.txt; echo 共$((6*7)); exit 3"), &["共42", "Exit status 3"]);
    holds(pty.run("!touch c.txt"), "Denied");
    assert!(scene.api.requests().is_empty() && scene.read("c.txt").is_none());
    pty.run("why");
    holds_in_order(scene.api.request(0).text(0), &["I ran", "共42", "why"]);
    pty.run("/undo");
    assert_eq!(scene.read("b.txt"), None);
}

#[test]
fn a_diff_comes_before_its_test_and_what_is_cut_opens_whole() {
    let reply = calls(&[editing("a.txt", "alpha", "beta"), running("seq 9000"), editing("a.txt", "beta", "gamma")]);
    let mut scene = Scene::playing([reply, write("long.txt", &numbered(60)), say("Done.")]);
    let pager = scene.script("pager", &format!("cp \"$1\" {}/paged", scene.home().display()));
    scene.set("PAGER", &pager);
    let mut pty = Pty::open(&scene, EDITS);
    holds(pty.run("/more"), "Nothing has been cut.");
    holds_in_order(pty.enter("go").asks(QUESTION), &["+beta", "$ seq 9000"]);
    let shown = pty.run("y");
    holds_in_order(&shown, &["✓ run_command", "/more 1", "9000", "+gamma", "21 more lines · /more 2", "Done."]);
    assert!(!shown.contains("line 60") && !scene.api.request(1).has("\n4500\n"));
    pty.run("/more 1");
    let paged = scene.read("../home/paged").unwrap();
    assert!(paged.lines().skip(1).map(|line| line.parse::<u32>().unwrap()).eq(1..=9000));
    holds(pty.send("\x0f").idle(), "+line 60");
    holds(pty.run("/more 3"), "from 1 to 2");
}

#[test]
fn a_tall_paste_is_one_line_and_reaches_the_model_whole() {
    let scene = Scene::with(Api::answering(|_| say("Read it.")));
    let tall = format!("!not a command \\\n{}end", numbered(1000));
    let mut pty = Pty::open(&scene, &[]);
    pty.run("earlier words");
    pty.paste(&tall);
    pty.asks("[paste 1: 1002 lines]");
    pty.run(" 为什么");
    assert_eq!(scene.api.request(1).text(0), format!("{tall} 为什么"));
    let shown = pty.whole().idle();
    assert!(shown.contains("› earlier words") && !shown.contains("line 5"), "{shown}");
    drop(pty);
    let mut pty = Pty::open(&scene, &[]);
    pty.press(UP);
    pty.asks("lines]");
    pty.run("");
    holds(scene.api.request(2).text(0), &format!("{tall} 为什么"));
}

#[test]
fn a_session_is_picked_and_shows_its_last_exchanges() {
    let scene = Scene::with(Api::answering(|request| say(&format!("Answer {}.", request.messages().len() / 2))));
    holds(scene.failed("hi", &["--resume"]), "needs a terminal");
    for (request, flags) in
        [("apples", &[][..]), ("two", &["-c"]), ("three", &["-c"]), ("four", &["-c"]), ("梨子", &[])]
    {
        scene.done(request, flags);
    }
    let mut pty = Pty::start(&scene, &["--resume"]);
    holds_in_order(pty.asks("Find:"), &["›", "梨子", "apples"]);
    pty.press("\x1b[B\r");
    let shown = pty.idle();
    holds_in_order(&shown, &["Resumed “apples”", "› two", "Answer 2.", "› three", "› four", "Answer 4."]);
    assert!(!shown.contains("Answer 1.") && !shown.contains("梨子"), "{shown}");
    pty.enter("/resume").asks("Find:");
    pty.press("梨\r");
    holds_in_order(pty.idle(), &["Resumed “梨子”", "Answer 1."]);
    let pty = Pty::start(&scene, &["--resume"]);
    pty.asks("Find:");
    pty.press("\x03");
    assert_eq!(pty.exit_code(), 0);
}

#[test]
fn a_sentence_starts_the_agent_and_a_lone_word_is_a_mistyped_command() {
    let scene = Scene::with(Api::answering(|_| say("On it.")));
    for word in ["histroy", "fix", "撤销", "ｕｎｄｏ", "src/a.py"] {
        let output = scene.run(&[word], b"");
        assert_eq!(output.status.code(), Some(2), "{word}");
        holds(String::from_utf8_lossy(&output.stderr), "more than one word");
    }
    holds(String::from_utf8_lossy(&scene.run(&["histroy"], b"").stderr), "history");
    for arguments in [&["fix", "the", "bug"][..], &["fix it", "-p", "x"], &["fix it", "undo"]] {
        assert_eq!(scene.run(arguments, b"").status.code(), Some(2), "{arguments:?}");
    }
    assert!(scene.api.requests().is_empty());
    for (index, request) in ["跑测试", "修bug"].into_iter().enumerate() {
        assert_eq!(scene.run(&[request], b"").stdout, b"On it.\n");
        holds(scene.api.request(index).text(0), request);
    }
    holds_in_order(Pty::open(&scene, &["fix the bug", "--model", "large"]).idle(), &["› fix the bug", "On it."]);
}

#[test]
fn what_was_typed_in_a_deleted_session_goes_with_it() {
    let scene = Scene::with(Api::answering(|_| say("ok")));
    let (engine, project) = scene.engine();
    let sessions = codedrop_agent::Sessions::of(&engine, &project);
    std::fs::create_dir_all(sessions.folder()).unwrap();
    std::fs::write(sessions.folder().join("typed.txt"), "from 0.1.0\nmy secret plan\n").unwrap();
    let mut pty = Pty::open(&scene, &[]);
    for line in ["keep this", "/new", "my secret plan", "!echo secret"] {
        pty.run(line);
    }
    pty.run(&format!("/session del {}", sessions.list()[0].id));
    assert_eq!(sessions.typed(), ["from 0.1.0", "keep this", "/new"]);
    pty.press(&UP.repeat(2));
    pty.asks("› keep this");
    let found = std::process::Command::new("grep").arg("-rl").arg("secret").arg(sessions.folder()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&found.stdout), "");
}
