//! Sessions, compaction, subagents and goals.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use serde_json::json;

use crate::api::*;
use crate::scene::{EDITS, Scene, holds};

#[test]
fn a_session_of_every_released_format_goes_on() {
    let scene = Scene::playing([say("hello"), say("again")]);
    scene.done("go", &[]);
    let folder = std::fs::read_dir(scene.home().join("sessions")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(folder.join("first.json"), include_str!("../../../../../tests/fixtures/session-1.json")).unwrap();
    scene.done("more", &["--resume", "first"]);
    let sent = json!(scene.api.request(1).messages());
    ["fix add", "mcp__ev__get-sum", "Edited a.py at line 2.", "more"].iter().for_each(|text| holds(&sent, text));
}

#[test]
fn a_session_from_a_newer_release_or_a_damaged_one_is_refused_and_kept() {
    let scene = Scene::playing([say("hello")]);
    scene.done("go", &[]);
    let only = |folder| std::fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let file = only(only(scene.home().join("sessions")));
    let saved = std::fs::read_to_string(&file).unwrap();
    for (text, fault) in
        [(saved.replace("\"version\":1", "\"version\":2"), "newer CodeDrop"), (saved[..40].into(), "cannot be read")]
    {
        std::fs::write(&file, &text).unwrap();
        holds(scene.failed("more", &["--continue"]), fault);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn compaction_keeps_the_request_the_changed_files_and_the_latest_call() {
    let scene = Scene::playing([write("b.txt", "b"), read("a.txt").using(110_000, 9), say("chose b"), say("done")]);
    scene.done("the very request", EDITS);
    assert!(scene.api.request(2).tools().is_empty());
    let after = scene.api.request(3);
    ["the very request", "b.txt", "chose b"].iter().for_each(|part| holds(after.text(2), part));
    holds(after.text(0), "alpha");
    assert_eq!(after.messages().len(), 4);
}

#[test]
fn a_failed_summary_loses_nothing() {
    for summary in [failure("400 No", "no"), say(" ")] {
        let scene = Scene::playing([read("a.txt"), read("a.txt").using(110_000, 9), summary, say("done")]);
        holds(&scene.done("go", &[])["stderr"], "nothing is lost");
        assert_eq!(scene.api.request(3).messages().len(), 6);
    }
}

#[test]
fn tasks_in_one_reply_run_at_once_and_answer_in_order() {
    let arrived = (Mutex::new(0), Condvar::new());
    let scene = Scene::with(Api::answering(move |request| match request.text(0) {
        "go" => {
            let task = |prompt| ("task", json!({ "prompt": prompt }));
            calls(&[task("part 1"), ("list_dir", json!({})), task("part 2"), task("part 3")])
        }
        prompt if prompt.starts_with("part") => {
            *arrived.0.lock().unwrap() += 1;
            arrived.1.notify_all();
            let waited =
                arrived.1.wait_timeout_while(arrived.0.lock().unwrap(), Duration::from_secs(30), |count| *count < 3);
            say(&format!("{} on {prompt}", if waited.unwrap().1.timed_out() { "alone" } else { "report" }))
                .using(100, 1)
        }
        _ => say("done"),
    }));
    assert_eq!(scene.done("go", &[])["usage"]["input_tokens"], 300);
    let last = scene.api.request(4);
    [(3, 1), (1, 2), (0, 3)].iter().for_each(|(back, part)| holds(last.text(*back), &format!("report on part {part}")));
}

#[test]
fn a_subagent_has_its_own_context_model_and_tools_and_cannot_write_even_in_bypass_mode() {
    let scene = Scene::playing([
        calls(&[("task", json!({ "prompt": "look", "agent": "reader" }))]),
        calls(&[
            ("write_file", json!({ "path": "b.txt", "content": "b" })),
            ("list_dir", json!({})),
            ("exit_plan_mode", json!({ "plan": "p" })),
        ]),
        calls(&[("run_command", json!({ "command": "touch c.txt" })), ("read_file", json!({ "path": "a.txt" }))]),
        say("it says alpha"),
        say("done"),
    ]);
    scene.write(
        ".codedrop/agents/reader.md",
        "---\nmodel: large\ntools: [read_file, run_shell, write_file]\n---\nRead closely.\n",
    );
    scene.done("a private matter", &["--dangerously-skip-permissions"]);
    let first = scene.api.request(1);
    assert_eq!((first.body["model"].as_str(), first.tools()), (Some("large"), vec!["read_file", "run_command"]));
    assert!(first.has("Read closely.") && !first.has("a private matter"));
    (0..3).for_each(|back| holds(scene.api.request(2).text(back), "You cannot use"));
    holds(scene.api.request(3).text(1), "denied");
    holds(scene.api.request(3).text(0), "alpha");
    holds(scene.api.request(4).text(0), "it says alpha");
    assert_eq!((scene.read("b.txt"), scene.read("c.txt")), (None, None));
}

#[test]
fn a_review_is_made_by_a_subagent_that_sees_the_diff() {
    let scene = Scene::playing([calls(&[("review_changes", json!({}))]), say("beta is misspelt"), say("done")]);
    scene.commit_all();
    scene.write("a.txt", "betta\n");
    scene.done("/review", &["--trust-project"]);
    assert!(scene.api.request(1).has("+betta") && !scene.api.request(1).tools().contains(&"write_file"));
    holds(scene.api.request(2).text(0), "beta is misspelt");
}

#[test]
fn the_engine_itself_holds_a_confined_conversation_to_its_tools() {
    use codedrop_engine::view::{Mode, Reply, Status};
    let scene = Scene::playing([]);
    let options = codedrop_engine::Options { home: Some(scene.home()), mode: Some(Mode::Bypass), ..Default::default() };
    let engine = codedrop_engine::Engine::open(options).unwrap();
    let project = engine.project_at(&scene.root()).unwrap().id;
    let confined = engine.confine(&project, "reader", "", Some(&["read_file".into()])).unwrap();
    engine.set_mode(&project, Some(Mode::Bypass)).unwrap();
    let status = |call: &str| {
        let reply =
            Reply { reply_id: call.into(), text: format!("```codedrop\ntool: {call}\n```"), ..Reply::default() };
        engine.run(&confined.conversation, reply).unwrap().results[0].status
    };
    assert_eq!(status("read_file\npath: a.txt"), Status::Ok);
    for call in ["exit_plan_mode\nplan: p", "mkdir\npath: d", "list_dir", "task\nprompt: p"] {
        assert_eq!(status(call), Status::Denied, "{call}");
    }
}

#[test]
fn a_goal_that_runs_out_of_rounds_fails_and_an_unreadable_verdict_is_no_pass() {
    let scene = Scene::playing([
        say("done"),
        say("PASS"),
        say("done"),
        say(r#"{"passed": false, "feedback": "b.txt is missing"}"#),
    ]);
    scene.settings(json!({ "run": { "goalRounds": 2 } }));
    holds(scene.failed("/goal make b.txt", &[]), "What is left: b.txt is missing");
    holds(scene.api.request(2).text(0), "could not be read");
}

#[test]
#[cfg(unix)]
fn a_goals_checkpoint_runs_no_hook_and_obeys_deny_rules() {
    use std::os::unix::fs::PermissionsExt;
    let round = |text| [write("todo.md", text), say("done"), say(r#"{"passed": true}"#)];
    let scene = Scene::playing(round("one\n").into_iter().chain(round("two\n")));
    scene.commit_all();
    for hook in ["pre-commit", "post-commit", "post-index-change"].map(|name| format!(".git/hooks/{name}")) {
        scene.write(&hook, "#!/bin/sh\ntouch hooked\n");
        std::fs::set_permissions(scene.root().join(hook), PermissionsExt::from_mode(0o755)).unwrap();
    }
    scene.done("/goal plan it", EDITS);
    assert_eq!(scene.read("hooked"), None);
    scene.settings(json!({ "permissions": { "deny": ["Bash(git commit)"] } }));
    holds(&scene.done("/goal plan it", EDITS)["stderr"], "were not committed");
    assert_eq!(scene.git(&["show", "HEAD:todo.md"]), "one\n");
}

#[test]
fn the_model_hears_once_of_an_undo_that_was_made_elsewhere() {
    let scene = Scene::playing([write("b.txt", "b"), say("done"), say("noted"), say("fine")]);
    scene.done("go", EDITS);
    assert!(scene.run(&["undo"], b"").status.success());
    scene.done("/skills", &["--continue"]);
    scene.done("next", &["--continue"]);
    ["undid", "b.txt", "next"].iter().for_each(|part| holds(scene.api.request(2).text(0), part));
    scene.done("last", &["--continue"]);
    assert_eq!(scene.api.request(3).text(0), "last");
}

#[test]
fn deleting_a_session_deletes_the_text_of_its_turns_and_of_its_subagents() {
    let task = calls(&[("task", json!({ "prompt": "look" }))]);
    let scene = Scene::playing([read(".env"), task, read("a.txt"), say("seen"), say("done")]);
    scene.write(".env", "TOKEN=hunter2\n");
    scene.write("a.txt", "hunter3\n");
    let id = scene.done("about hunter4", &["--dangerously-skip-permissions"])["session_id"].take();
    let stored = || {
        let files =
            std::fs::read_dir(scene.home()).unwrap().filter_map(|file| std::fs::read(file.unwrap().path()).ok());
        let bytes = String::from_utf8_lossy(&files.collect::<Vec<_>>().concat()).into_owned();
        ["hunter2", "hunter3", "hunter4"].map(|text| bytes.contains(text))
    };
    assert_eq!(stored(), [true; 3]);
    scene.done(&format!("/session del {}", id.as_str().unwrap()), &[]);
    assert_eq!(stored(), [false; 3]);
}

#[test]
fn two_agents_and_a_chat_share_a_process_each_with_its_own_mode_and_model() {
    use codedrop_agent::{Agent, Choices, Event};
    use codedrop_engine::view::{Door, Mode, NewConversation, Reply, Status};

    let subagents = (Mutex::new(0), Condvar::new());
    let scene = Scene::with(Api::answering(move |request| {
        let model = request.body["model"].as_str().unwrap();
        match request.text(0) {
            said if said.ends_with("go") => calls(&[
                ("task", json!({ "prompt": format!("for {model}") })),
                ("write_file", json!({ "path": model, "content": "x" })),
            ]),
            task if task.starts_with("for ") => {
                // Each waits for the other, so that the two agents really are at work at once.
                *subagents.0.lock().unwrap() += 1;
                subagents.1.notify_all();
                let waited =
                    subagents.1.wait_timeout_while(subagents.0.lock().unwrap(), Duration::from_secs(60), |n| *n < 2);
                assert!(!waited.unwrap().1.timed_out());
                say(&format!("{model} worked {task}"))
            }
            _ => say(request.text(1)),
        }
    }));
    scene.write("../home/.env", format!("OPENAI_BASE_URL={}\nOPENAI_API_KEY=none\n", scene.api.url));
    let (engine, project) = scene.engine();
    let agent = |model: &str, mode| {
        let choices = Choices { model: Some(model.into()), tools: None };
        let mut agent = Agent::new(&engine, &project, choices, std::sync::Arc::new(|_: Event| {})).unwrap();
        assert_eq!(agent.model().unwrap().1.address(), scene.api.url, "unset OPENAI_BASE_URL for this test");
        let mut terms = agent.terms().clone();
        terms.mode = Some(mode);
        agent.set_terms(terms).unwrap();
        agent.start_anew().unwrap();
        agent
    };
    let mut editor = agent("large", Mode::AcceptEdits);
    let mut planner = agent("small", Mode::Plan);
    let chat = NewConversation { project: project.clone(), ..Default::default() };
    let chat = engine.open_conversation(Door::Paste, &chat).unwrap();
    let (edited, planned) = std::thread::scope(|scope| {
        let planned = scope.spawn(|| planner.ask("go", "", &|| false));
        (editor.ask("go", "", &|| false), planned.join().unwrap())
    });
    holds(edited.result.unwrap(), "large worked for large");
    holds(planned.result.unwrap(), "small worked for small");
    assert_eq!((edited.files_modified, planned.files_modified), (vec!["large".to_owned()], vec![]));
    holds(&planned.denied[0].reason, "exit_plan_mode");

    let text = "```codedrop\ntool: task\nprompt: p\n```\n```codedrop\ntool: mkdir\npath: d\n```".into();
    let turn = engine.run(&chat, Reply { reply_id: "1".into(), text, ..Reply::default() }).unwrap();
    holds(&turn.results[0].output, "no model");
    assert_eq!((turn.mode, turn.results[1].status), (Mode::Default, Status::Denied));
}
