//! `codedrop mcp` with and without a running app.

use codedrop_engine::view::Mode;
use serde_json::{Value, json};

use crate::as_server::initialize;
use crate::bench::{Bench, CODEDROP, Talker};
use crate::sdk::{App, Client, ERAS, stdio};

#[test]
fn what_must_be_asked_goes_to_the_app_while_it_runs_and_has_the_project() {
    for era in ERAS {
        let bench = Bench::new();
        let mut client = Client::connect(&bench, era, &stdio(&[]));
        client.begin_writing("a.txt");
        client.expect(true, "starts the CodeDrop app");

        let app = App::start(&bench);
        client.begin_writing("a.txt");
        assert_eq!(bench.question().head.asker.name, Some(format!("sdk-{era}")));
        bench.approve();
        client.expect(false, "");
        assert_eq!(bench.read("a.txt").unwrap(), "new\n");

        bench.engine.remove_project(&bench.project).unwrap();
        client.begin_writing("b.txt");
        client.expect(true, "nobody to ask");
        bench.engine.add_project(bench.folder.path()).unwrap();
        client.begin_writing("b.txt");
        bench.question();
        app.stop();
        client.expect(true, "stopped before it answered");
        client.begin("read_file", json!({ "path": "a.txt" }));
        client.expect(false, "new");
        assert_eq!(bench.read("b.txt"), None);
    }
}

#[test]
fn flags_decide_first_and_a_looser_app_does_not_overrule_them() {
    let bench = Bench::new();
    let _app = App::start(&bench);
    let mut client = Client::connect(&bench, "2025", &stdio(&["--permission-mode", "acceptEdits"]));
    client.begin_writing("a.txt");
    client.expect(false, "");
    client.begin("run_command", json!({ "command": "node -p 6*7" }));
    bench.approve();
    client.expect(false, "42");
    client.begin_writing(".env");
    bench.approve();
    client.expect(false, "");
    let mut planner = Client::connect(&bench, "2025", &stdio(&["--permission-mode", "plan"]));
    planner.begin("exit_plan_mode", json!({ "plan": "Write b.txt." }));
    planner.expect(true, "nobody to ask");
    bench.engine.set_mode(&bench.project, Some(Mode::Bypass)).unwrap();
    client.begin("run_command", json!({ "command": "node -p 6*7" }));
    client.expect(true, "nobody to ask");
}

#[test]
fn a_killed_server_withdraws_its_question() {
    let bench = Bench::new();
    let _app = App::start(&bench);
    let mut server = Talker::start(bench.command(CODEDROP).arg("mcp"));
    server.say(initialize());
    server.say(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    server.say(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "mkdir", "arguments": { "path": "d" } } }));
    bench.question();
    drop(server);
    bench.until_withdrawn();
    assert!(!bench.folder.path().join("d").exists());
}

#[test]
fn the_snippet_connects_a_client_as_it_is() {
    let bench = Bench::new();
    bench.write("a.txt", "hello");
    let _app = App::start(&bench);
    let snippet: Value = bench.engine.mcp_snippet(&bench.project).unwrap().parse().unwrap();
    let mut client = Client::connect(&bench, "2025", &snippet["mcpServers"]["codedrop"]);
    client.begin("read_file", json!({ "path": "a.txt" }));
    client.expect(false, "hello");
}
