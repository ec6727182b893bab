//! The same calls end alike at every door: `apply`, HTTP, MCP and the agent.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::api::{Api, calls, say};
use crate::scratch::{BINARY, Scratch, call};
use crate::serve::Server;

struct Step {
    tool: &'static str,
    arguments: Value,
    status: &'static str,
    says: &'static str,
}

/// One call a turn, since an MCP client can send no more.
fn scenario() -> Vec<Step> {
    let step = |tool, arguments, status, says| Step { tool, arguments, status, says };
    vec![
        step("read_file", json!({"path": "a.txt"}), "ok", "one"),
        step("search_files", json!({"pattern": "一|SECRET"}), "ok", "说明.md"),
        step("edit_file", json!({"path": "a.txt", "search": "one", "replace": "```\ntwo"}), "ok", "a.txt"),
        step("create_file", json!({"path": "src/b.txt", "content": "<think>\n```codedrop\n"}), "ok", "src/b.txt"),
        step("edit_file", json!({"path": "a.txt", "search": "absent", "replace": "x"}), "error", "a.txt"),
        step("delete_file", json!({"path": "locked.txt"}), "denied", "Edit(locked"),
        step("read_file", json!({"path": "../outside"}), "denied", "outside"),
        step("run_command", json!({"command": "cp a.txt copy.txt"}), "ok", "copy.txt"),
        step("run_command", json!({"command": "cp absent.txt copy.txt"}), "error", "Exit status 1"),
        step("rename_file", json!({"path": "说明.md", "to": "docs/说明.md"}), "ok", "Renamed"),
        step("undo_last", json!({}), "ok", "说明.md"),
        step("list_files", json!({}), "ok", "copy.txt"),
    ]
}

/// What a model was told of a call. MCP tells failures apart only by their words.
#[derive(Debug, PartialEq)]
struct Told {
    ok: bool,
    output: String,
}

/// All that a door leaves behind.
#[derive(Debug, PartialEq)]
struct Ending {
    told: Vec<Told>,
    files: BTreeMap<&'static str, Option<String>>,
    history: Vec<Value>,
}

fn through(door: fn(&Scratch, &[Step]) -> Vec<Told>) -> Ending {
    let files = [("a.txt", "one\r\nend"), ("说明.md", "第一\n"), ("locked.txt", "mine\n"), (".env", "KEY=SECRET\n")];
    let scratch = Scratch::with(&files);
    let permissions = json!({"defaultMode": "acceptEdits", "allow": ["Bash(cp .*)"], "deny": ["Edit(locked.*)"]});
    std::fs::write(scratch.data().join("settings.json"), json!({"permissions": permissions}).to_string()).unwrap();
    let mut told = door(&scratch, &scenario());
    let scratch_folder = scratch.data().ancestors().nth(2).unwrap().display().to_string();
    for told in &mut told {
        told.output = told.output.replace(&scratch_folder, "");
    }
    let paths = ["a.txt", "copy.txt", "docs/说明.md", "locked.txt", "src/b.txt", "说明.md"];
    let history = scratch.run(&["history", "--output-format", "json"], "").json();
    let brief = |change: &Value| json!([change["paths"], change["commands"], change["undone"]]);
    Ending {
        told,
        files: paths.map(|path| (path, std::fs::read_to_string(scratch.path(path)).ok())).into(),
        history: history["changes"].as_array().unwrap().iter().map(brief).collect(),
    }
}

fn as_reply(step: &Step) -> String {
    call(json!({"tool": step.tool, "arguments": step.arguments}))
}

fn told_in(turn: &Value, step: &Step) -> Told {
    let result = &turn["results"][0];
    assert_eq!(result["status"], step.status, "{turn}");
    Told { ok: result["status"] == "ok", output: result["output"].as_str().unwrap().into() }
}

fn by_apply(scratch: &Scratch, steps: &[Step]) -> Vec<Told> {
    scratch.run(&["prompt", "Help"], "");
    let apply = |step| told_in(&scratch.run(&["apply", "--output-format", "json"], as_reply(step)).json(), step);
    steps.iter().map(apply).collect()
}

fn by_http(scratch: &Scratch, steps: &[Step]) -> Vec<Told> {
    let server = Server::start(scratch, &["--cwd", "."]);
    let turns = server.converse();
    let submit = |(index, step): (usize, &Step)| {
        told_in(&server.done(&server.submit(&turns, &index.to_string(), &as_reply(step))), step)
    };
    steps.iter().enumerate().map(submit).collect()
}

/// Sends each call to `codedrop mcp`, after the answer to the one before.
fn by_mcp(scratch: &Scratch, steps: &[Step]) -> Vec<Told> {
    let mut server = scratch.command(BINARY).arg("mcp").spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut request = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).unwrap();
        if method == "initialize" {
            writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();
        }
        serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    let told = steps.iter().map(|step| {
        let result = request("tools/call", json!({"name": step.tool, "arguments": step.arguments}));
        Told { ok: result["isError"] != true, output: result["content"][0]["text"].as_str().unwrap().into() }
    });
    let told = told.collect();
    drop(input);
    assert!(server.wait().unwrap().success());
    told
}

fn by_agent(scratch: &Scratch, steps: &[Step]) -> Vec<Told> {
    let api = Api::playing(steps.iter().map(|step| calls(&[(step.tool, step.arguments.clone())])).chain([say("Done")]));
    let mut agent = scratch.command(BINARY);
    let ran = agent.env("OPENAI_BASE_URL", &api.url).args(["--model", "small", "-p", "Help"]).output().unwrap();
    assert!(ran.status.success(), "{ran:?}");
    let told = steps.iter().enumerate().map(|(index, step)| {
        let text = api.request(index + 1).text(0).to_owned();
        match text.strip_prefix(&format!("{}: ", step.status)) {
            Some(output) => Told { ok: false, output: output.into() },
            None => Told { ok: true, output: text },
        }
    });
    told.collect()
}

#[test]
fn one_scenario_ends_alike_at_every_door() {
    let by_http = through(by_http);
    for (told, step) in by_http.told.iter().zip(scenario()) {
        assert!(told.output.contains(step.says) && !told.output.contains("KEY="), "{}: {told:?}", step.tool);
    }
    let edited = Some("```\r\ntwo\r\nend");
    let expected = [edited, edited, None, Some("mine\n"), Some("<think>\n```codedrop\n"), Some("第一\n")];
    assert_eq!(by_http.files.values().map(Option::as_deref).collect::<Vec<_>>(), expected);
    assert_eq!(by_http.history.iter().map(|change| &change[2]).collect::<Vec<_>>(), [true, false, false, false]);

    assert_eq!(through(by_apply), by_http, "apply");
    assert_eq!(through(by_mcp), by_http, "MCP");
    assert_eq!(through(by_agent), by_http, "the agent");
}

#[test]
fn a_missing_argument_gets_no_lesson_on_fences_where_calls_are_structured() {
    let step = Step { tool: "edit_file", arguments: json!({"path": "a.txt"}), status: "error", says: "search" };
    let steps = [step];
    for door in [by_mcp, by_agent] {
        let Told { ok, output } = door(&Scratch::with(&[("a.txt", "one")]), &steps).remove(0);
        assert!(
            !ok && output.contains(steps[0].says) && !output.contains("```") && !output.contains("SEARCH"),
            "{output}"
        );
    }
}
