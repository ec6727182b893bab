//! What can be answered to a question, in the agent and in `apply` alike.

use serde_json::json;

use crate::api::*;
use crate::pty::{Pty, QUESTION};
use crate::scene::{BINARY, Scene, holds, holds_in_order, numbered};

const MENU: &str = "q to go back]";

/// A program that passes, and logs its arguments beside the project.
fn with_pytest(mut scene: Scene) -> Scene {
    let pytest = scene.script("pytest", "echo \"$@\" >> ../runs; echo passed");
    let folder = pytest.strip_suffix("/pytest").unwrap();
    scene.set("PATH", &format!("{folder}:{}", std::env::var("PATH").unwrap()));
    scene
}

#[test]
fn hunks_files_and_commands_are_picked_one_by_one_and_a_yes_takes_a_note() {
    let step = calls(&[
        editing("long.txt", "line 2\n", "second\n"),
        editing("long.txt", "line 29\n", "late\n"),
        editing("a.txt", "alpha", "beta"),
        running("echo one > ../one"),
        running("echo two > ../two"),
    ]);
    let scene = Scene::playing([step, write("b.txt", "b\n"), say("Done.")]);
    scene.write("long.txt", numbered(30));
    let mut pty = Pty::open(&scene, &[]);
    pty.enter("go").asks(QUESTION);
    pty.enter("p").asks("(1/5) Take this? [y/n]");
    pty.enter("y").asks(QUESTION);
    pty.enter("q").asks("Go ahead? [y/n]");
    let mut shown = pty.enter("p").asks(QUESTION);
    let mut parts =
        vec![("+second", "y"), ("+late", "n too late"), ("+beta", "y"), ("echo one", "n"), ("echo two", "y")];
    parts.sort_by_key(|(part, _)| !(*part == "+beta" && shown.contains("+beta")));
    for (part, answer) in parts {
        holds(&shown, part);
        shown = pty.enter(answer).asks(QUESTION);
    }
    holds(&shown, "long.txt (in part)");
    assert_eq!(scene.read("long.txt").unwrap(), numbered(30).replace("line 2\n", "second\n"));
    let after = ["a.txt", "../one", "../two"].map(|path| scene.read(path));
    assert_eq!(after, [Some("beta\n".into()), None, Some("two\n".into())]);
    assert!(["declined these hunks", "too late"].iter().all(|part| scene.api.request(1).has(part)));

    holds(pty.enter("a better name is c.txt").asks(QUESTION), "Answer y or n");
    pty.run("y 然后写测试");
    holds(scene.api.request(2).text(0), "然后写测试");
    assert_eq!(scene.read("b.txt").unwrap(), "b\n");
}

#[test]
fn a_proposal_is_edited_in_the_users_editor_and_lands_in_the_files_own_encoding() {
    let step = calls(&[editing("gbk.txt", "你好", "你好，世介"), running("echo typo > ../ran")]);
    let mut scene = Scene::playing([step, say("Done.")]);
    let gbk = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    scene.write("gbk.txt", gbk("这是一个用来测试编码的中文文件。\r\n你好"));
    let editor = scene.script("editor", "[ \"$1\" = --wait ] && [ -t 0 ] && . ../next-edit");
    scene.set("EDITOR", &format!("cd {}; {editor} --wait", scene.root().display()));
    let next_edit = |line: &str| scene.write("../next-edit", line);
    let mut pty = Pty::open(&scene, &[]);
    pty.enter("go").asks(QUESTION);
    let mut edit = |number: &str| {
        holds(pty.enter("e").asks(MENU), "1 gbk.txt\n2 $ echo typo");
        pty.enter(number).asks(QUESTION)
    };

    next_edit("sed -i s/世介/junk/ \"$2\"; exit 1");
    holds(edit("1"), "ended with an error");
    next_edit("true");
    holds(edit("1"), "You changed nothing.");
    next_edit("sed -i s/世介/世界🌍/ \"$2\"");
    holds(edit("1"), "The proposal is as it was");
    // The editor opens on the refused text, and adds a last newline as many do.
    next_edit("grep -q 🌍 \"$2\" && sed -i s/🌍// \"$2\" && echo >> \"$2\"");
    holds(edit("1"), "+你好，世界");
    next_edit("sed -i s/typo/mended/ \"$2\"");
    holds(edit("2"), "$ echo mended");
    assert_eq!(scene.read("../ran"), None);

    pty.run("y");
    let written = std::fs::read(scene.root().join("gbk.txt")).unwrap();
    assert_eq!(written, gbk("这是一个用来测试编码的中文文件。\r\n你好，世界"));
    assert_eq!(scene.read("../ran").unwrap(), "mended\n");
    assert!(["世界", "echo mended"].iter().all(|part| scene.api.request(1).has(part)));
}

#[test]
fn an_ordinary_task_takes_two_questions_and_the_next_task_asks_again() {
    let scene = with_pytest(Scene::playing([
        calls(&[running("git status")]),
        calls(&[running("git log -1")]),
        calls(&[editing("a.txt", "alpha", "beta"), running("pytest tests/a.py")]),
        write("src/b.py", "b = 1\n"),
        calls(&[running("pytest -k b -x")]),
        calls(&[editing("src/b.py", "1", "2"), running("pytest -q")]),
        write("docs/b.md", "b\n"),
        calls(&[running("git diff")]),
        say("Done."),
        calls(&[running("pytest -q")]),
    ]));
    scene.commit_all();
    let mut pty = Pty::open(&scene, &[]);
    holds(pty.enter("go").asks(QUESTION), "trust yes, and trust the project");
    holds(pty.enter("trust").asks(QUESTION), "for this task allow edits, `pytest` with any arguments");
    let shown = pty.run("t");
    holds_in_order(&shown, &["+b = 1", "pytest -k b -x", "+b = 2", "pytest -q", "Done.", "3 files, +3 −1"]);
    assert_eq!(scene.read("../runs").unwrap(), "tests/a.py\n-k b -x\n-q\n");
    holds(pty.enter("once more").asks(QUESTION), "$ pytest -q");
}

#[test]
fn a_rule_is_chosen_by_its_reach_and_its_span() {
    let test = |line| calls(&[running(line)]);
    let scene = with_pytest(Scene::playing([test("pytest a"), say("One."), test("pytest b"), say("Two.")]));
    let mut pty = Pty::open(&scene, &[]);
    pty.enter("go").asks(QUESTION);
    holds_in_order(pty.enter("r").asks(MENU), &["1 just this: Bash(", "2 `pytest` with any arguments: Bash("]);
    holds(pty.enter("7").asks(MENU), "Type one of the numbers");
    holds(pty.enter("2").asks(MENU), "3 this project");
    pty.run("3");
    drop(pty);
    holds(Pty::open(&scene, &[]).run("again"), "Two.");
    assert_eq!(scene.read("../runs").unwrap(), "a\nb\n");
}

#[test]
fn apply_asks_alike_between_pipes_and_takes_no_yes_that_came_before() {
    let mut scene = Scene::playing([]);
    let edit = json!({ "tool": "edit_file", "path": "a.txt", "search": "alpha", "replace": "beat" });
    scene.write("../reply.md", format!("```codedrop\n{edit}\n```\n"));
    let editor = scene.script("editor", "[ -t 0 ] && [ -t 1 ] && sed -i s/beat/beta/ \"$1\"");
    scene.set("EDITOR", &editor).set("BINARY", BINARY);
    let line = "echo; echo ready; (until [ -e ../go ]; do sleep 0.02; done; cat ../reply.md) | \"$BINARY\" apply --ask > ../result";
    let mut pty = Pty::start_program(&scene, "sh", &["-c", line]);
    pty.sees("ready");
    pty.press(&"y\r".repeat(3));
    pty.sees("y\ny\ny");
    scene.write("../go", "");
    holds(pty.asks(QUESTION), "+beat");
    holds(pty.enter("e").asks(QUESTION), "+beta");
    assert_eq!(scene.read("a.txt").unwrap(), "alpha\n");
    pty.enter("y");
    assert_eq!((pty.exit_code(), scene.read("a.txt").unwrap()), (0, "beta\n".into()));
    let result = scene.read("../result").unwrap();
    assert!(result.starts_with("[Tool Result]") && !result.contains('\x1b'), "{result}");
}
