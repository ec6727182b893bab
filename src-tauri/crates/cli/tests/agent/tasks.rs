//! A task as a whole: its closing line, its diff, and taking it back.

use serde_json::{Value, json};

use crate::api::*;
use crate::pty::{Pty, QUESTION};
use crate::scene::{EDITS, Scene, holds, holds_in_order, numbered};

fn two_steps() -> Scene {
    let first = calls(&[editing("long.txt", "line 10\n", "ten\n"), editing("long.txt", "line 25\n", "late\n")]);
    let scene = Scene::playing([first, write("b.txt", "b\n"), say("Done."), say("It is.")]);
    scene.write("long.txt", numbered(30));
    scene
}

fn replace(scene: &Scene, from: &str, to: &str) {
    scene.write("long.txt", scene.read("long.txt").unwrap().replacen(from, to, 1));
}

#[test]
fn a_task_is_summed_up_shown_and_taken_back_around_the_users_edit() {
    let scene = two_steps();
    scene.settings(json!({ "run": { "check": "true" } }));
    let mut pty = Pty::open(&scene, EDITS);
    holds_in_order(pty.run("rename them in long.txt"), &["✓ check true", "2 files, +3 −2, checks pass"]);
    pty.run("!sed 's/^line 1$/mine/' long.txt > ../new; cat ../new > long.txt");
    assert!(!pty.run("is it done").contains("files"));
    let diff = pty.run("/diff");
    assert!(
        ["“rename them in", "+ten", "+late", "+b"].iter().all(|part| diff.contains(part)) && !diff.contains("mine")
    );
    let listed = pty.run("/tasks");
    holds_in_order(&listed, &["is it done", "2 files", "rename them"]);
    assert!(!listed.contains("(no request)"), "{listed}");
    holds(pty.run("/diff 99"), "no task 99");

    holds_in_order(pty.enter("/undo task").asks(QUESTION), &["-ten", "stays unless it conflicts", "+mine"]);
    holds(pty.run("n"), "Nothing was changed.");
    pty.enter("/undo task").asks(QUESTION);
    holds(pty.run("y"), "Took back “rename them in long.txt”");
    assert_eq!(scene.read("long.txt").unwrap(), numbered(30).replace("line 1\n", "mine\n"));
    assert_eq!(scene.read("b.txt"), None);
    pty.run("/undo");
    assert_eq!(scene.read("b.txt").unwrap(), "b\n");
}

#[test]
fn one_hunk_is_taken_back_and_a_conflict_is_settled() {
    let scene = two_steps();
    let mut pty = Pty::open(&scene, EDITS);
    pty.run("rename them");
    pty.enter("/undo task").asks(QUESTION);
    let mut shown = pty.enter("p").asks(QUESTION);
    for _ in 0..3 {
        shown = pty.enter(if shown.contains("+late") { "y" } else { "n" }).asks(QUESTION);
    }
    pty.run("y");
    assert_eq!(scene.read("long.txt").unwrap(), numbered(30).replace("line 10\n", "ten\n"));

    replace(&scene, "ten\n", "my ten\n");
    holds_in_order(pty.enter("/undo task").asks(QUESTION), &["Conflict: the same lines", "-my ten", "+line 10"]);
    holds(pty.enter("n").asks(QUESTION), "Delete b.txt");
    pty.run("y");
    assert!(scene.read("long.txt").unwrap().contains("my ten") && scene.read("b.txt").is_none());
}

#[test]
fn the_command_line_merges_only_when_it_is_told_to_take_back_a_task() {
    let scene = two_steps();
    scene.done("rename them", EDITS);
    let run = |arguments: &[&str], status| {
        let output = scene.run(arguments, b"");
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let tasks: Value = serde_json::from_str(&run(&["tasks", "long.txt", "--output-format", "json"], 0)).unwrap();
    let number = tasks["tasks"][0]["cursor"].to_string();
    assert_eq!(tasks["tasks"][0]["state"], "ended");
    holds(run(&["diff", &number], 0), "+late");
    replace(&scene, "line 1\n", "mine\n");
    replace(&scene, "late\n", "later\n");
    let edited = scene.read("long.txt");
    holds(run(&["undo", "2"], 1), "changed since");
    holds(run(&["undo", "--task"], 1), "-later");
    holds_in_order(run(&["undo", "--task", "--dry-run"], 0), &["Your own edits", "+mine"]);
    run(&["undo", "2", "--task"], 2);
    assert_eq!(scene.read("long.txt"), edited);
    holds(run(&["undo", "--task", &number, "--force", "--keep", "b.txt"], 0), "Took back");
    assert_eq!(scene.read("long.txt").unwrap(), numbered(30).replace("line 1\n", "mine\n"));
    assert_eq!(scene.read("b.txt").unwrap(), "b\n");
}
