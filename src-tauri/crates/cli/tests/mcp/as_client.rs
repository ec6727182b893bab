//! The official servers, and the gates before a call.

use codedrop_engine::view::{
    Answer, Choice, Event, Mode, Question, Reply, Scope, ServerState, Source, Status, Verdict,
};
use serde_json::{Value, json};

use crate::bench::{Bench, everything, expect, peer, unruly, with};

fn uses_everything(entry: Value) {
    let bench = Bench::with_servers(Mode::Bypass, json!({ "all": with(entry, "toolTimeout", json!(10)) }));
    expect(&bench.call("tool: mcp__all__get-sum\na: 2\nb: 40.5"), Status::Ok, &["42.5"]);
    expect(
        &bench.call(r#"{"tool": "all__echo", "arguments": {"message": "你好 ```"}}"#),
        Status::Ok,
        &["Echo: 你好 ```"],
    );
    expect(&bench.call("tool: all__get-tiny-image"), Status::Ok, &["[image: image/png, ", "not shown]"]);
    expect(&bench.call("tool: all__get-resource-links\ncount: 1"), Status::Ok, &["](demo://"]);
    let document = "demo://resource/static/document/architecture.md";
    expect(&bench.call("tool: all__list_resources"), Status::Ok, &[document, "{resourceId}"]);
    expect(&bench.call(&format!("tool: all__read_resource\nuri: {document}")), Status::Ok, &["Architecture"]);
    expect(&bench.call("tool: all__read_resource\nuri: demo://none"), Status::Error, &["demo://none"]);
    let weather = bench.call("tool: all__get-structured-content\nlocation: Chicago");
    assert_eq!(weather.output.matches("temperature").count(), 1, "{weather:?}");
    expect(&bench.call("tool: all__get-structured-content\nlocation: Atlantis"), Status::Error, &["Chicago"]);
    // It takes longer than `toolTimeout`, and reports progress.
    expect(
        &bench.call("tool: all__trigger-long-running-operation\nduration: 11\nsteps: 22"),
        Status::Ok,
        &["completed"],
    );
    let server = bench.server("all");
    assert_eq!((server.state, server.last_error), (ServerState::Running, None));
    assert!(server.tools.contains(&"get-sum".into()));
}

#[test]
fn server_everything_works_over_stdio() {
    uses_everything(everything());
}

#[test]
fn server_everything_works_over_http() {
    let bench = Bench::new();
    let server = bench.node("mcp/everything.js", &[]);
    uses_everything(json!({ "url": server.line() }));
}

#[test]
fn a_server_that_speaks_only_the_2026_protocol_works_over_both_transports() {
    let host = Bench::new();
    let server = host.node("mcp/sessionless.js", &["http"]);
    let url = server.line();
    let servers = json!({
        "piped": { "command": "node", "args": [peer("mcp/sessionless.js")] },
        "web": { "url": url, "headers": { "Authorization": "Bearer ${CODEDROP_TEST_UNSET:-open-sesame}" } },
        "keyless": { "url": url },
    });
    let bench = Bench::with_servers(Mode::Bypass, servers);
    expect(&bench.call("tool: piped__double\nn: 4"), Status::Ok, &["twice is 8"]);
    expect(&bench.call("tool: web__double\nn: 5"), Status::Ok, &["twice is 10"]);
    expect(&bench.call("tool: keyless__double\nn: 5"), Status::Error, &["refused the credentials", "`headers`"]);
}

#[test]
fn a_chat_gets_names_first_and_a_schema_on_request() {
    let bench = Bench::with_servers(Mode::Default, json!({ "all": everything() }));
    expect(&bench.call("tool: mcp_help"), Status::Ok, &["`all`"]);
    expect(&bench.call("tool: mcp_help\nname: all"), Status::Ok, &["mcp__all__get-sum: Returns the sum"]);
    expect(&bench.call("tool: mcp_help\nname: mcp__all__get-sum"), Status::Ok, &["Returns the sum", "First number"]);
    expect(&bench.call("tool: all__get-sum\na: 1"), Status::Error, &["`b` is missing", "First number"]);
    expect(&bench.call("tool: all__get-sum\na: one\nb: 2"), Status::Error, &["`a` must be a number"]);
    expect(&bench.call("tool: all__sum"), Status::Error, &["no tool `sum`", "mcp__all__get-sum"]);
    expect(&bench.call("tool: mcp__none__sum"), Status::Error, &["The MCP servers are all."]);
    let prompt = bench.engine.prompt(&bench.project, "").unwrap();
    assert!(prompt.contains("get-sum") && prompt.contains("mcp_help") && !prompt.contains("First number"), "{prompt}");
}

#[test]
fn a_chat_gets_a_servers_instructions_and_prompts_unless_a_rule_denies_the_server() {
    let bench = Bench::with_servers(Mode::Default, json!({ "all": everything() }));
    let expand = |request: &str| bench.engine.expand(&bench.conversation, request).map_err(|error| error.message);
    assert!(expand("/mcp__all__args-prompt \"New York\" NY").unwrap().contains("weather in New York, NY"));
    assert!(expand("/all__args-prompt").unwrap_err().contains("CITY [STATE]"));
    assert!(expand("/mcp__all__none").unwrap_err().contains("/mcp__all__simple-prompt"));
    assert_eq!(expand("/usr/lib/__init__.py fails").unwrap(), "/usr/lib/__init__.py fails");
    let first_message = || bench.engine.prompt(&bench.project, "").unwrap();
    let instructed = first_message();
    assert!(
        instructed.contains("the MCP server `all` says") && instructed.contains("Everything Server"),
        "{instructed}"
    );

    bench.engine.add_rule(&bench.project, Verdict::Deny, "mcp__all").unwrap();
    assert!(expand("/mcp__all__simple-prompt").unwrap_err().contains("denies"));
    assert_eq!(bench.engine.mcp_prompts(&bench.project).unwrap(), []);
    assert!(!first_message().contains("Everything Server") && instructed.len() < first_message().len() + 4000);
}

#[test]
fn lines_take_the_types_of_the_schema() {
    let bench = Bench::with_servers(Mode::Bypass, json!({ "s": unruly("serve") }));
    let call = "tool: s__echo\nCount: 3\ndry_run: yes\nzip: 01234\ntags: a\ntags: b\nfilter: {\n  \"k\": [1]\n}\nbody: |\n  x: 1\n    y";
    let sent = json!({ "count": 3, "dryRun": true, "zip": "01234", "tags": ["a", "b"], "filter": { "k": [1] }, "body": "x: 1\n  y" });
    expect(&bench.call(call), Status::Ok, &[&sent.to_string()]);
}

#[test]
fn a_call_asks_and_shows_what_will_be_sent() {
    let bench = Bench::with_servers(Mode::AcceptEdits, json!({ "s": unruly("serve") }));
    let mut events = bench.engine.subscribe();
    let turn = bench.submit("tool: s__echo\ncount: 3");
    let Question::Step { step } = bench.question().question else { panic!("it is a step") };
    assert_eq!((&*step.actions[0].tool, &*step.actions[0].detail), ("mcp__s__echo", "{\n  \"count\": 3\n}"));
    assert_eq!(step.rules, ["mcp__s__echo"]);
    bench.answer(Answer::Reject { note: "not now".into() });
    expect(&bench.result(&turn), Status::Denied, &["not now"]);
    assert_eq!(bench.read("server.log").unwrap(), "start\n");

    let turn = bench.submit("tool: s__echo\ncount: 4");
    bench.answer(Answer::Approve { choice: Choice { always: Some(Scope::Project), ..Choice::default() } });
    expect(&bench.result(&turn), Status::Ok, &["{\"count\":4}"]);
    expect(&bench.call("tool: mcp__s__ECHO\ncount: 5"), Status::Ok, &["{\"count\":5}"]);
    assert!(std::iter::from_fn(|| events.try_recv().ok()).any(|event| matches!(event, Event::Services { .. })));

    let text = "```codedrop\ntool: s__echo\n```".into();
    let from_page = Reply { reply_id: "page".into(), text, source: Source::Page, ..Reply::default() };
    let turn = bench.engine.submit(&bench.conversation, from_page).unwrap();
    assert_eq!(bench.question().head.turn, Some(turn.id));
    bench.engine.add_rule(&bench.project, Verdict::Deny, "s__echo").unwrap();
    let turn = bench.question().head.turn.unwrap();
    bench.approve();
    expect(&bench.result(&turn), Status::Denied, &["s__echo"]);
}

#[test]
fn a_deny_rule_holds_under_every_spelling_and_starts_no_server() {
    for rule in ["mcp__s__echo", "s__echo", "mcp__s__*", "mcp__s"] {
        let bench = Bench::with_servers(Mode::Bypass, json!({ "s": unruly("serve") }));
        bench.engine.add_rule(&bench.project, Verdict::Deny, rule).unwrap();
        for name in ["mcp__s__echo", "s__echo", "MCP__S__Echo"] {
            expect(&bench.call(&format!("tool: {name}")), Status::Denied, &[rule]);
        }
        assert_eq!(bench.server("s").state, ServerState::Idle);
    }
}

#[test]
fn plan_mode_hides_and_denies_even_what_is_allowed() {
    let bench = Bench::with_servers(Mode::Plan, json!({ "s": unruly("serve") }));
    bench.engine.add_rule(&bench.project, Verdict::Allow, "mcp__*").unwrap();
    expect(&bench.call("tool: s__echo"), Status::Denied, &["plan mode"]);
    expect(&bench.call("tool: mcp_help\nname: s"), Status::Denied, &["plan mode"]);
    assert!(bench.engine.tools_for(&bench.conversation).unwrap().iter().all(|tool| !tool.name.starts_with("mcp_")));
    assert_eq!(bench.server("s").state, ServerState::Idle);
}
