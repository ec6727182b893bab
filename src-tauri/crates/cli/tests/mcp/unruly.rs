//! Servers that hang, crash or print rubbish.

use std::io::Read;
use std::net::{TcpListener, TcpStream};

use codedrop_engine::view::{Mode, ServerState, Status};
use serde_json::json;

use crate::bench::{Bench, CODEDROP, TIMEOUT, Talker, eventually, expect, unruly, with};

#[test]
fn a_server_that_cannot_start_costs_one_error_and_holds_up_no_other() {
    let (host, silent) = (Bench::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let web = host.node("mcp/everything.js", &[]);
    let servers = json!({
        "stuck": with(unruly("hang"), "startTimeout", json!(3600)),
        "slow": with(unruly("hang"), "startTimeout", json!(1)),
        "crashing": unruly("crash"),
        "flooding": unruly("flood"),
        "missing": { "command": "no-such-program -y x" },
        "silent": { "url": format!("http://{}/mcp", silent.local_addr().unwrap()), "startTimeout": 1 },
        "page": { "url": web.line() + "/elsewhere" },
        "good": unruly("serve"),
    });
    let bench = Bench::with_servers(Mode::Bypass, servers);
    bench.engine.start_mcp_servers(&bench.project).unwrap();
    bench.until_state("good", ServerState::Running);
    let tools = bench.engine.tools_for(&bench.conversation).unwrap();
    let last = tools.iter().find(|tool| tool.name == "mcp__good__spawn").unwrap();
    assert_eq!(last.json_schema()["properties"]["tags"]["items"], json!({}));
    assert_eq!(tools.iter().filter(|tool| tool.name.starts_with("mcp__")).count(), 9);
    assert_eq!(bench.server("stuck").state, ServerState::Starting);
    for (name, parts) in [
        ("slow", ["did not start within 1 s", "startTimeout"]),
        ("crashing", ["exited with status 7", "is not valid"]),
        ("flooding", ["more than 1 MB that is not MCP", "rubbish"]),
        ("missing", ["is not installed", "goes in `args`"]),
        ("silent", ["did not start within 1 s", "`silent`"]),
        ("page", ["did not answer as an MCP server", "404"]),
    ] {
        expect(&bench.call(&format!("tool: {name}__echo")), Status::Error, &[parts[0], parts[1], "Nothing was sent."]);
        assert!(bench.until_state(name, ServerState::Failed).last_error.unwrap().contains(parts[0]));
    }
    let waiting = bench.submit("tool: stuck__echo");
    assert_ne!(bench.engine.cancel_turn(&waiting).unwrap().results[0].status, Status::Ok);
    expect(&bench.call("tool: good__echo"), Status::Ok, &["{}"]);
}

#[test]
fn a_crash_costs_one_call_and_the_next_starts_the_server_again() {
    let bench = Bench::with_servers(Mode::Bypass, json!({ "s": unruly("serve") }));
    expect(&bench.call("tool: s__crash"), Status::Error, &["exited with status 3", "out of cheese", "sent once"]);
    assert_eq!(bench.server("s").state, ServerState::Failed);
    expect(&bench.call("tool: s__fail"), Status::Error, &["no such city"]);
    assert_eq!(bench.read("server.log").unwrap(), "start\ncall crash\nstart\ncall fail\n");
}

#[test]
fn an_http_server_that_has_gone_is_named() {
    let host = Bench::new();
    let server = host.node("mcp/everything.js", &[]);
    let bench = Bench::with_servers(Mode::Bypass, json!({ "s": { "url": server.line() } }));
    expect(&bench.call("tool: s__echo\nmessage: hi"), Status::Ok, &["hi"]);
    drop(server);
    expect(&bench.call("tool: s__echo\nmessage: hi"), Status::Error, &["`s` cannot be reached"]);
    assert_eq!(bench.server("s").state, ServerState::Failed);
}

#[test]
fn a_call_with_no_answer_times_out_or_is_stopped_and_the_server_is_told() {
    let servers = json!({ "hasty": with(unruly("serve"), "toolTimeout", json!(1)), "s": unruly("serve") });
    let bench = Bench::with_servers(Mode::Bypass, servers);
    expect(&bench.call("tool: hasty__babble"), Status::Error, &["did not answer within 1 s", "toolTimeout"]);
    bench.until_logged("start\ncall babble\ncancelled\n");
    bench.write("server.log", "");
    let turn = bench.submit("tool: s__hang");
    bench.until_logged("start\ncall hang\n");
    bench.engine.cancel_turn(&turn).unwrap();
    expect(&bench.result(&turn), Status::Error, &["stopped"]);
    bench.until_logged("start\ncall hang\ncancelled\n");
    let large = bench.call("tool: s__large");
    assert!(large.output.len() < 52_000 && large.output.contains("it has 400000 bytes"), "{}", large.output.len());
}

#[test]
fn a_changed_list_of_tools_is_followed() {
    let bench = Bench::with_servers(Mode::Bypass, json!({ "s": unruly("serve") }));
    expect(&bench.call("tool: s__grow"), Status::Ok, &["growing"]);
    let listed = || bench.engine.tools_for(&bench.conversation).unwrap().into_iter().map(|tool| tool.name);
    let name = eventually(|| listed().find(|name| name.starts_with("mcp__s__tool_")));
    expect(&bench.call(&format!("tool: {name}")), Status::Ok, &["grown"]);
    expect(&bench.call("tool: s__新.tool"), Status::Ok, &["grown"]);
}

/// A process holds the other end for as long as it lives.
fn assert_gone(mut process: TcpStream) {
    process.set_nonblocking(false).and_then(|()| process.set_read_timeout(Some(TIMEOUT))).unwrap();
    let read = process.read(&mut [0]).map_err(|error| error.kind());
    assert!(matches!(read, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)), "{read:?}");
}

#[test]
fn a_server_that_failed_does_not_outlive_the_command() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let server = with(unruly("flood"), "env", json!({ "HELD_PORT": listener.local_addr().unwrap().port() }));
    let bench = Bench::with_servers(Mode::Bypass, json!({ "s": server }));
    bench.write("reply.md", "```codedrop\ntool: s__echo\n```");
    let message = Talker::start(bench.command(CODEDROP).args(["apply", "reply.md"])).finish();
    assert!(message.contains("not MCP"), "{message}");
    assert_gone(eventually(|| listener.accept().ok()).0);
}

#[test]
fn the_whole_process_tree_ends_on_restart_removal_and_quit() {
    let bench = Bench::with_servers(Mode::Bypass, json!({ "s": unruly("serve") }));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let endings: [&dyn Fn(); 3] = [
        &|| bench.engine.restart_mcp_server(&bench.project, "s").unwrap(),
        &|| bench.engine.remove_project(&bench.project).unwrap(),
        &|| bench.engine.shutdown(),
    ];
    for end in endings {
        let call = format!("tool: s__spawn\nport: {}", listener.local_addr().unwrap().port());
        expect(&bench.call(&call), Status::Ok, &["spawned"]);
        let (grandchild, _) = eventually(|| listener.accept().ok());
        end();
        assert_gone(grandchild);
    }
}

#[test]
fn a_call_under_way_when_codedrop_dies_is_never_sent_again() {
    let bench = Bench::with_servers(Mode::Bypass, json!({ "s": unruly("serve") }));
    bench.write("reply.md", "```codedrop\ntool: s__hang\n```");
    let apply = Talker::start(bench.command(CODEDROP).args(["apply", "reply.md"]));
    bench.until_logged("start\ncall hang\n");
    drop(apply);
    bench.engine.resume().unwrap();
    let turn = bench.engine.activity(&bench.project, None, 1).unwrap().remove(0).turn;
    expect(&turn.results[0], Status::Error, &["is not run again"]);
    assert_eq!(bench.read("server.log").unwrap(), "start\ncall hang\n");
}
