//! `codedrop acp`, with the official TypeScript SDK as the editor.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::api::*;
use crate::scene::{BINARY, Scene, everything, holds, peer};

struct Editor {
    child: Child,
    lines: Receiver<String>,
    updates: Vec<Value>,
    session: Value,
}

impl Editor {
    fn start(scene: &Scene) -> Self {
        let mut node = scene.command("node", &[&peer("acp/editor.js"), BINARY, "acp"]);
        // The project is the session's folder, not the process's.
        let mut child = node.current_dir(scene.home()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut editor = Self { child, lines, updates: Vec::new(), session: Value::Null };
        let hello = editor.call("initialize", json!({ "protocolVersion": 1 }));
        assert_eq!((&hello["protocolVersion"], &hello["agentCapabilities"]["loadSession"]), (&json!(1), &json!(true)));
        editor
    }

    fn in_session(scene: &Scene, servers: Value) -> Self {
        let mut editor = Self::start(scene);
        let begun = editor.call("session/new", json!({ "cwd": scene.root(), "mcpServers": servers }));
        assert_eq!(begun["modes"]["currentModeId"], "default", "{begun}");
        editor.session = begun["sessionId"].clone();
        editor
    }

    fn order(&mut self, order: Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{order}").unwrap();
    }

    fn hear(&mut self) -> Value {
        let event: Value = self.lines.recv_timeout(Duration::from_secs(60)).unwrap().parse().unwrap();
        self.updates.extend(event.get("update").cloned());
        event
    }

    /// The next event that is no update, which must be of this kind.
    #[track_caller]
    fn next(&mut self, kind: &str) -> Value {
        let event = std::iter::repeat_with(|| self.hear()).find(|event| event.get("update").is_none()).unwrap();
        event.get(kind).unwrap_or_else(|| panic!("no {kind}: {event}")).clone()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.order(json!({ "call": method, "params": params }));
        self.next("answer")
    }

    fn prompt(&mut self, text: &str) {
        self.prompt_with(json!([{ "type": "text", "text": text }]));
    }

    fn prompt_with(&mut self, blocks: Value) {
        self.updates.clear();
        self.order(json!({ "call": "session/prompt", "params": { "sessionId": self.session, "prompt": blocks } }));
    }

    fn choose(&mut self, option: &str) -> Value {
        let question = self.next("question");
        self.order(json!({ "choose": option }));
        question
    }

    #[track_caller]
    fn ends(&mut self, reason: &str) {
        assert_eq!(self.next("answer"), json!({ "stopReason": reason }));
    }

    fn set_mode(&mut self, mode: &str) -> Value {
        self.call("session/set_mode", json!({ "sessionId": self.session, "modeId": mode }))
    }

    fn of_kind(&self, kind: &str) -> Vec<&Value> {
        self.updates.iter().filter(|update| update["sessionUpdate"] == kind).collect()
    }

    fn text(&self, kind: &str) -> Vec<&str> {
        self.of_kind(kind).iter().map(|update| update["content"]["text"].as_str().unwrap()).collect()
    }

    fn close(&mut self) {
        self.child.stdin.take();
        while self.hear().get("exit").inspect(|status| assert_eq!(**status, 0)).is_none() {}
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn an_edit_is_shown_as_a_diff_asked_about_and_lands_in_the_history() {
    let edit = calls(&[("edit_file", json!({ "path": "a.txt", "search": "alpha", "replace": "阿尔法" }))]);
    let pieces = [json!({ "reasoning_content": "hmm" }), json!({ "content": "All " }), json!({ "content": "done." })];
    let scene = Scene::playing([edit, stream(&pieces)]);
    scene.write("a.txt", "alpha\r\nbeta\r\n");
    scene.write("my notes.txt", "a linked file");
    let mut editor = Editor::in_session(&scene, json!([]));
    let uri = url::Url::from_file_path(scene.root().join("my notes.txt")).unwrap();
    editor.prompt_with(json!([
        { "type": "text", "text": "Translate" },
        { "type": "resource_link", "name": "notes", "uri": uri.as_str() },
        { "type": "resource", "resource": { "uri": "zed://selection", "text": "a selection" } },
    ]));
    let question = editor.next("question");
    let diff = json!({ "type": "diff", "path": scene.root().join("a.txt"), "oldText": "alpha\nbeta\n", "newText": "阿尔法\nbeta\n" });
    assert_eq!(question["toolCall"]["content"][0], diff);
    let call = editor.of_kind("tool_call")[0];
    assert_eq!((&call["toolCallId"], &call["kind"]), (&question["toolCall"]["toolCallId"], &json!("edit")));
    assert_eq!(scene.read("a.txt").unwrap(), "alpha\r\nbeta\r\n");
    editor.order(json!({ "choose": "allow_once" }));
    editor.ends("end_turn");

    assert_eq!(scene.read("a.txt").unwrap(), "阿尔法\r\nbeta\r\n");
    let ended = editor.of_kind("tool_call_update")[0];
    assert_eq!((&ended["status"], &ended["content"][0]), (&json!("completed"), &diff));
    assert_eq!(
        (editor.text("agent_thought_chunk"), editor.text("agent_message_chunk")),
        (vec!["hmm"], vec!["All ", "done."])
    );
    assert!(scene.api.request(0).has("a linked file") && scene.api.request(0).has("a selection"));
    holds(json!(editor.of_kind("available_commands_update")), r#""name":"undo""#);
    editor.close();
    assert!(scene.run(&["undo"], b"").status.success());
    assert_eq!(scene.read("a.txt").unwrap(), "alpha\r\nbeta\r\n");
}

#[test]
fn a_rejection_always_and_the_modes_decide_what_is_asked() {
    let run = || calls(&[("run_command", json!({ "command": "node -p 6*7" }))]);
    let plan = calls(&[("exit_plan_mode", json!({ "plan": "# Write c.txt" }))]);
    let scene = Scene::playing([write("b.txt", "b"), run(), run(), say("ok"), plan, write("c.txt", "c"), say("ok")]);
    let mut editor = Editor::in_session(&scene, json!([]));
    editor.prompt("go");
    editor.choose("reject_once");
    holds(editor.choose("allow_always"), "$ node -p 6*7");
    editor.ends("end_turn");
    assert_eq!((scene.read("b.txt"), &editor.of_kind("tool_call_update")[0]["status"]), (None, &json!("failed")));
    holds(scene.api.request(3).text(0), "42");

    holds(editor.set_mode("reckless"), "acceptEdits");
    editor.set_mode("acceptEdits");
    editor.set_mode("plan");
    editor.prompt("plan it");
    holds(editor.choose("allow_once"), "# Write c.txt");
    editor.ends("end_turn");
    assert!(!scene.api.request(4).tools().contains(&"write_file"));
    assert_eq!(editor.of_kind("current_mode_update")[0]["currentModeId"], "acceptEdits");
    assert_eq!(scene.read("c.txt").unwrap(), "c");
}

#[test]
fn cancel_ends_a_reply_or_a_question_and_a_failure_names_its_cause() {
    let endless = unfinished(&[delta(json!({ "content": "Let me" }))]).endless();
    let scene = Scene::playing([endless, write("b.txt", "b"), failure("401 No", "wrong key"), say("ok")]);
    let mut editor = Editor::in_session(&scene, json!([]));
    let cancel = json!({ "notify": "session/cancel", "params": { "sessionId": editor.session } });
    editor.prompt("go");
    while editor.text("agent_message_chunk").is_empty() {
        editor.hear();
    }
    editor.prompt("and this");
    holds(editor.next("answer"), "still working");
    editor.order(cancel.clone());
    editor.ends("cancelled");

    editor.prompt("again");
    editor.next("question");
    editor.order(cancel);
    editor.ends("cancelled");
    editor.order(json!({ "choose": "allow_once" }));
    editor.prompt("again");
    holds(editor.next("answer"), "Check the key");
    editor.prompt("again");
    editor.ends("end_turn");
    assert_eq!(scene.read("b.txt"), None);
}

#[test]
fn a_session_is_replayed_after_a_restart_even_if_the_editor_left_at_a_question() {
    let scene = Scene::playing([read("a.txt"), say("It says alpha."), write("b.txt", "b"), say("ok")]);
    let mut editor = Editor::in_session(&scene, json!([]));
    editor.prompt("What is in a.txt?");
    editor.ends("end_turn");
    editor.prompt("Write b.txt");
    editor.next("question");
    editor.close();

    let mut later = Editor::start(&scene);
    let load = |id: &Value| json!({ "sessionId": id, "cwd": scene.root(), "mcpServers": [] });
    holds(later.call("session/load", load(&json!("s0"))), "s0");
    assert_eq!(later.call("session/load", load(&editor.session))["modes"]["currentModeId"], "default");
    assert_eq!(later.text("user_message_chunk"), ["What is in a.txt?", "Write b.txt"]);
    assert_eq!(later.text("agent_message_chunk"), ["It says alpha."]);
    let replayed: Vec<_> =
        later.of_kind("tool_call").iter().map(|call| json!([call["title"], call["status"]])).collect();
    assert_eq!(json!(replayed), json!([["read_file a.txt", "completed"], ["write_file b.txt", "failed"]]));
    later.session = editor.session.clone();
    later.prompt("Go on");
    later.ends("end_turn");
    assert!(scene.api.request(3).has("It says alpha."));
}

#[test]
fn the_editors_mcp_servers_are_used_and_a_command_asks_before_it_commits() {
    let scene = Scene::playing([calls(&[("mcp__all__echo", json!({ "message": "你好" }))]), say("ok")]);
    scene.commit_all();
    let servers = json!([{ "name": "all", "command": "node", "args": [everything()], "env": [] }]);
    let mut editor = Editor::in_session(&scene, servers);
    editor.prompt("/mcp__all__simple-prompt");
    holds(editor.choose("allow_once"), "mcp__all__echo");
    editor.ends("end_turn");
    holds(scene.api.request(1).text(0), "Echo: 你好");

    scene.write("a.txt", "changed\n");
    for (option, latest) in [("reject_once", "Start\n"), ("allow_once", "Change a\n")] {
        editor.prompt("/commit Change a");
        holds(editor.choose(option), "a.txt");
        editor.ends("end_turn");
        assert_eq!(scene.git(&["log", "-1", "--format=%s"]), latest);
    }
}
