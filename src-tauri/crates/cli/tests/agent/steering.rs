//! What is typed while the agent works.

use crate::api::*;
use crate::pty::{Pty, QUESTION};
use crate::scene::{Scene, holds, holds_in_order};

const BYPASS: &[&str] = &["--permission-mode", "bypass"];

/// A command that runs until the test writes the file `name` beside the project.
fn until(name: &str) -> Answer {
    calls(&[running(&format!("echo wait$((1+1)); until [ -e ../{name} ]; do sleep 0.02; done"))])
}

#[test]
fn a_request_goes_with_the_next_result_and_a_command_waits_for_the_end() {
    let scene = Scene::playing([until("go"), say("Renamed."), say("A summary."), say("Later.")]);
    let mut pty = Pty::open(&scene, BYPASS);
    pty.enter("start").sees("wait2");
    pty.press("改名为 b，见 @a.txt\r/usage\r");
    holds(pty.sees("Afterwards: /usage"), "Goes with the next result: 改名为 b");
    scene.write("../go", "");
    let shown = pty.sees("Context:");
    holds_in_order(&shown, &["✓ run_command", "› 改名为 b", "Renamed.", "› /usage"]);
    assert!(!shown.contains("Goes with") && !shown.contains("alpha"), "{shown}");
    assert_eq!(scene.api.requests().len(), 2);
    holds_in_order(scene.api.request(1).text(0), &["Exit status 0", "改名为 b", "alpha"]);
    pty.idle();
    pty.run("/compact");
    pty.run("go on");
    holds(scene.api.request(3).text(0), "改名为 b");
}

#[test]
fn a_request_that_no_result_carries_is_the_next_one_and_a_stop_gives_it_back() {
    let (release, released) = std::sync::mpsc::channel();
    let released = std::sync::Mutex::new(released);
    let scene = Scene::with(Api::answering(move |request| match request.text(0) {
        "first" => released.lock().unwrap().recv().map(|()| say("One.")).unwrap(),
        "second" => until("never"),
        _ => say("Three."),
    }));
    let mut pty = Pty::open(&scene, BYPASS);
    pty.enter("first").sees("Thinking");
    pty.press("second\r");
    pty.sees("Goes with the next result: second");
    release.send(()).unwrap();
    holds_in_order(pty.sees("wait2"), &["One.", "› second"]);
    pty.press("third\r");
    pty.sees("Goes with the next result: third");
    pty.press("\x03");
    pty.asks("› third");
    holds(pty.run(" thoughts"), "Three.");
    let last = scene.api.request(2);
    assert_eq!(serde_json::to_string(last.messages()).unwrap().matches("third").count(), 1);
    holds(last.text(0), "third thoughts");
}

#[test]
fn typed_text_never_answers_a_question() {
    let scene = Scene::playing([until("go"), write("b.txt", "b\n"), say("Left it.")]);
    let mut pty = Pty::open(&scene, &[]);
    pty.enter("start").asks(QUESTION);
    pty.enter("y").sees("wait2");
    pty.press("y\r");
    pty.sees("“y” came before any question");
    pty.press("is it read");
    pty.asks("› is it read");
    scene.write("../go", "");
    holds(pty.sees("A question waits"), "+b");
    pty.press("y\r");
    holds(pty.asks(QUESTION), "Goes with the next result: is it ready");
    assert_eq!(scene.read("b.txt"), None);
    pty.run("n");
    holds_in_order(scene.api.request(2).text(0), &["rejected", "is it ready"]);
}

#[test]
fn the_mode_is_switched_while_a_command_runs() {
    let scene = Scene::playing([until("go"), write("b.txt", "b\n"), say("Wrote it.")]);
    let mut pty = Pty::open(&scene, &[]);
    pty.enter("start").asks(QUESTION);
    pty.enter("y").sees("wait2");
    pty.press("\x1b[Z");
    pty.sees("From the next reply on, the mode is acceptEdits");
    scene.write("../go", "");
    pty.asks("acceptEdits ›");
    assert_eq!(scene.read("b.txt").unwrap(), "b\n");
}
