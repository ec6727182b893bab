//! The flags for scripts, and what the agent gets from an MCP server and a search engine.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::api::*;
use crate::scene::{EDITS, Scene, everything, holds};

#[test]
fn allow_and_deny_hold_for_one_run() {
    let scene = Scene::playing([write("b.txt", "b"), write("c.txt", "c"), read("a.txt"), say("done")]);
    let report = scene.done("go", &["--allow", "Edit(b.txt)", "--deny", "Read(a.txt)"]);
    assert_eq!((&report["files_modified"], report["denied"].as_array().unwrap().len()), (&json!(["b.txt"]), 2));
    let (engine, project) = scene.engine();
    assert_eq!(engine.permissions(&project).unwrap().rules, []);

    let scene = Scene::playing([write("b.txt", "b"), say("done")]);
    scene.done("go", &["--permission-mode", "bypass", "--allow", "Edit", "--deny", "Edit(b.txt)"]);
    assert_eq!(scene.read("b.txt"), None);
    let mistyped = scene.run(&["-p", "go", "--deny", "Bash(rm"], b"");
    assert_eq!((mistyped.status.code(), scene.api.requests().len()), (Some(2), 2));
}

#[test]
fn max_turns_ends_the_run_and_the_json_says_that_no_usage_came() {
    let scene = Scene::with(Api::answering(|_| read("a.txt")));
    let report = scene.ask("go", &["--max-turns", "2"]);
    holds(&report["result"], "after 2 replies");
    assert_eq!((&report["is_error"], &report["usage"]["reported"]), (&json!(true), &json!(false)));
    assert_eq!(scene.api.requests().len(), 2);
}

#[test]
fn stream_json_has_one_event_a_line_and_ends_with_the_result_even_after_a_failure() {
    let scene = Scene::playing([write("b.txt", "b\n"), say("two\nlines")]);
    let run = || {
        let printed = scene.run(&[&["-p", "go", "--output-format", "stream-json"], EDITS].concat(), b"").stdout;
        String::from_utf8(printed).unwrap().lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>()
    };
    let events = run();
    let kinds: Vec<_> = events.iter().map(|event| event["type"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["start", "call", "change", "call_result", "text", "progress", "result"]);
    assert_eq!((&events[6]["result"], &events[6]["session_id"]), (&json!("two\nlines"), &events[0]["session_id"]));
    let last = run().pop().unwrap();
    assert_eq!((&last["type"], &last["is_error"]), (&json!("result"), &json!(true)));
}

#[test]
fn a_servers_prompt_instructions_and_images_reach_the_model() {
    let scene = Scene::playing([calls(&[("mcp__all__get-tiny-image", json!({}))]), say("done")]);
    let servers = json!({ "mcpServers": { "all": { "command": "node", "args": [everything()] } } });
    scene.write("../home/mcp.json", servers.to_string());
    scene.done("/mcp__all__args-prompt 北京", &["--allow", "mcp__all"]);
    let request = scene.api.request(1);
    assert!(request.has("weather in 北京") && request.has("Everything Server"));
    assert!(request.tools().contains(&"mcp__all__read_resource"));
    holds(request.text(1), "follows the results");
    holds(request.messages().last().unwrap(), "data:image/png;base64,iVBOR");
}

#[test]
fn results_for_another_query_are_said_to_be_so() {
    let engine = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = engine.local_addr().unwrap().port();
    std::thread::spawn(move || {
        let hits = json!({ "results": [{ "title": "Tokio", "url": "https://a.test/", "content": "A runtime" }] });
        for mut stream in engine.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            write!(stream, "HTTP/1.0 200 OK\r\n\r\n{hits}").unwrap();
        }
    });
    let search = |query| ("web_search", json!({ "query": query }));
    let scene = Scene::playing([calls(&[search("tokio graceful shutdown"), search("tokio runtime")]), say("done")]);
    scene.settings(json!({ "run": { "searxngUrl": format!("http://127.0.0.1:{port}") } }));
    scene.done("go", &["--allow", &format!(r"web_search(http://127\.0\.0\.1:{port}/.*)")]);
    let request = scene.api.request(1);
    holds(request.text(1), "No result mentions graceful, shutdown.");
    assert!(request.text(0).starts_with("Read a result"), "{}", request.text(0));
}
