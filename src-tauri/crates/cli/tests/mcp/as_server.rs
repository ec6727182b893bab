//! Our server, with the official SDK and the conformance suite as its clients.

use codedrop_engine::view::{Answer, Asker, Door, Mode};
use serde_json::{Value, json};

use crate::bench::{Bench, CODEDROP, Talker, eventually, peer, unruly};
use crate::sdk::{App, Client, ERAS, stdio};

fn serves_the_tools(era: &str, over_http: bool) {
    let bench = Bench::with_servers(Mode::AcceptEdits, json!({ "s": unruly("serve") }));
    bench.write(".codedrop/Rules.md", "Write comments in Chinese.");
    let app = over_http.then(|| App::start(&bench));
    let mut client = Client::connect(&bench, era, &app.as_ref().map_or(stdio(&[]), |app| app.entry.clone()));
    assert!(client.instructions.contains("Write comments in Chinese."), "{}", client.instructions);
    for (name, hints) in [
        ("read_file", [true, false, false]),
        ("create_file", [false, false, false]),
        ("delete_file", [false, true, false]),
        ("run_command", [false, true, true]),
    ] {
        let tool = client.tool(name).unwrap();
        assert_eq!(
            ["readOnlyHint", "destructiveHint", "openWorldHint"].map(|hint| tool["annotations"][hint] == true),
            hints
        );
    }
    assert_eq!(["task", "mcp_help", "mcp__s__echo"].map(|name| client.tool(name)), [None, None, None]);

    let content = "你好\r\n```codedrop\ntool: delete_file\n```\n<think>\u{2028}no final newline";
    client.begin("write_file", json!({ "path": "a.md", "content": content }));
    client.expect(false, "");
    assert_eq!(bench.read("a.md").unwrap(), content);
    client.begin("read_file_range", json!({ "path": "a.md" }));
    client.expect(false, "你好");
    for (tool, arguments, part) in [
        ("read_file", json!({}), "`path` is missing"),
        ("read_file", json!({ "path": "../outside" }), "outside the project"),
        ("mcp__s__echo", json!({}), "There is no tool"),
    ] {
        client.begin(tool, arguments);
        client.expect(true, part);
    }
    // It reaches only its own conversation's changes, so the calls share one.
    client.begin("undo_last", json!({}));
    client.expect(false, "");
    assert_eq!((bench.read("a.md"), bench.read("server.log")), (None, None));

    client.begin("enter_plan_mode", json!({}));
    client.expect(false, "Plan mode");
    if era == "2025" && !over_http {
        assert_eq!(client.next("notification"), "notifications/tools/list_changed");
    }
    assert_eq!(client.tool("write_file"), None);
    client.begin_writing("b.txt");
    client.expect(true, "plan mode");
}

#[test]
fn the_sdk_uses_the_tools_over_stdio_in_both_eras() {
    ERAS.iter().for_each(|era| serves_the_tools(era, false));
}

#[test]
fn the_sdk_uses_the_tools_over_http_in_both_eras() {
    ERAS.iter().for_each(|era| serves_the_tools(era, true));
}

#[test]
fn an_approval_sends_progress_and_holds_up_no_other_call() {
    for era in ERAS {
        let bench = Bench::new();
        let app = App::start(&bench);
        let mut client = Client::connect(&bench, era, &app.entry);
        client.begin_writing("approved.txt");
        assert_eq!(bench.question().head.asker, Asker { door: Door::Mcp, name: Some(format!("sdk-{era}")) });
        for _ in 0..2 {
            eventually(|| (client.next("progress") == "Waiting for the user's approval in CodeDrop").then_some(()));
        }
        client.begin("list_dir", json!({}));
        client.expect(false, "");
        assert_eq!(bench.read("approved.txt"), None);
        bench.approve();
        client.expect(false, "");
        assert_eq!(bench.read("approved.txt").unwrap(), "new\n");

        client.begin_writing("other.txt");
        bench.answer(Answer::Reject { note: "use b.txt".into() });
        client.expect(true, "use b.txt");
        assert_eq!(bench.read("other.txt"), None);
    }
}

pub fn initialize() -> Value {
    let client = json!({ "name": "by hand", "version": "1" });
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params })
}

#[test]
fn the_route_has_the_bridges_guards() {
    let bench = Bench::new();
    let app = App::start(&bench);
    let (url, token) = (app.entry["url"].as_str().unwrap(), app.entry["headers"]["Authorization"].as_str().unwrap());
    let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
    let status = |url: &str, headers: &[(&str, &str)]| {
        let request =
            agent.post(url).header("accept", "application/json, text/event-stream").content_type("application/json");
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        request.send(initialize().to_string()).unwrap().status().as_u16()
    };
    let bearer = ("authorization", token);
    assert_eq!(status(url, &[bearer]), 200);
    for url in [url, &format!("{url}/relay")] {
        assert_eq!(status(url, &[]), 401);
        assert_eq!(status(url, &[("authorization", &format!("{token}0"))]), 401);
        for foreign in [
            ("host", "example.test"),
            ("origin", "https://example.test"),
            ("origin", "http://127.0.0.1:1"),
            ("origin", "null"),
        ] {
            assert_eq!(status(url, &[bearer, foreign]), 403);
        }
    }
    bench.engine.remove_project(&bench.project).unwrap();
    assert_eq!(status(url, &[bearer]), 404);
    bench.engine.revoke_client(&bench.engine.clients().unwrap()[0].id).unwrap();
    assert_eq!(status(url, &[bearer]), 401);
}

#[test]
fn piped_requests_are_answered_before_the_exit_and_rubbish_does_no_harm() {
    let bench = Bench::new();
    bench.write("a.txt", "hello");
    let mut server = Talker::start(bench.command(CODEDROP).arg("mcp"));
    server.say(initialize());
    server.say(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    server.say("not JSON");
    let params = json!({ "name": "read_file", "arguments": { "path": "a.txt" } });
    server.say(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }));
    let answers: Vec<Value> = server.finish().lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(answers[0]["result"]["protocolVersion"], "2025-06-18");
    assert!(answers.last().unwrap()["result"]["content"][0]["text"].as_str().unwrap().contains("hello"), "{answers:?}");
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn the_conformance_scenarios_for_a_server_with_only_tools_pass() {
    let bench = Bench::new();
    bench.write("a.txt", "hello");
    let app = App::start(&bench);
    let proxy = bench.node("mcp/conformance-proxy.js", &[&app.entry.to_string()]);
    let (url, suite) = (proxy.line(), peer("node_modules/@modelcontextprotocol/conformance/dist/index.js"));
    for scenario in [
        "server-initialize",
        "ping",
        "tools-list",
        "tools-call-simple-text",
        "tools-call-error",
        "server-sse-multiple-streams",
        "dns-rebinding-protection",
    ] {
        let run =
            bench.command("node").arg(&suite).args(["server", "--url", &url, "--scenario", scenario]).output().unwrap();
        let printed = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
        assert!(
            run.status.success() && printed.contains(" 0 failed, 0 warnings") && !printed.contains("Passed: 0/"),
            "{printed}"
        );
    }
}
