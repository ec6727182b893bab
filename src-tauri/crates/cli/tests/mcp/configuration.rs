//! `mcp.json` and `.mcp.json`: trust, variables and mistakes.

use codedrop_engine::view::{ErrorCode, Mode, ServerState, Status, Verdict};
use serde_json::{Value, json};

use crate::bench::{Bench, CODEDROP, Talker, expect, unruly, with};

fn file(server: Value) -> String {
    json!({ "mcpServers": { "s": server } }).to_string()
}

fn marked(mark: &str) -> Value {
    with(unruly("serve"), "env", json!({ "MARK": mark }))
}

const MARK: &str = "tool: s__variable\nname: MARK";

#[test]
fn a_projects_server_counts_only_while_its_definition_is_trusted() {
    let bench = Bench::new();
    bench.engine.add_rule(&bench.project, Verdict::Allow, "mcp__s__*").unwrap();
    bench.write(".foxcode/mcp.json", file(marked("first")));
    expect(&bench.call(MARK), Status::Denied, &[".foxcode/mcp.json", "codedrop projects trust"]);
    assert!(!bench.engine.prompt(&bench.project, "").unwrap().contains("mcp__s"));
    assert_eq!(bench.engine.restart_mcp_server(&bench.project, "s").unwrap_err().code, ErrorCode::Forbidden);
    assert_eq!((bench.server("s").state, bench.read("server.log")), (ServerState::Untrusted, None));
    bench.trust();
    expect(&bench.call(MARK), Status::Ok, &["first"]);
    bench.write(".foxcode/mcp.json", file(marked("second")));
    expect(&bench.call(MARK), Status::Denied, &["trusted"]);
    bench.trust();
    expect(&bench.call(MARK), Status::Ok, &["second"]);
}

#[test]
fn the_users_server_is_displaced_only_by_a_trusted_one() {
    let bench = Bench::with_servers(
        Mode::Default,
        json!({ "s": marked("user"), "off": with(marked(""), "disabled", json!(true)) }),
    );
    bench.engine.add_rule(&bench.project, Verdict::Allow, "s__*").unwrap();
    bench.write(".mcp.json", file(marked("project")));
    expect(&bench.call(MARK), Status::Ok, &["user"]);
    bench.trust();
    expect(&bench.call(MARK), Status::Ok, &["project"]);
    assert_eq!(bench.engine.mcp_servers(&bench.project).unwrap().len(), 1);
}

#[test]
fn a_hand_typed_file_works_and_its_variables_stay_out_of_errors() {
    let bench = Bench::new();
    let crashing = with(unruly("crash"), "env", json!({ "KEY": "${SECRET}" }));
    let typed = format!(
        "\u{feff}{{\r\n // 我的服务器\r\n \"mcpServers\": {{ \"s\": {}, \"c\": {crashing}, }},\r\n}}",
        marked("${GREETING}, ${NOBODY:-world}")
    );
    bench.write(".codedrop/mcp.json", typed.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let apply = |flag: &str| {
        let variables = [("GREETING", "你好"), ("SECRET", "sk-0123456789"), ("OPENAI_API_KEY", "sk-model")];
        let mut apply = Talker::start(bench.command(CODEDROP).args(["apply", flag]).envs(variables));
        for call in [MARK, "tool: s__variable\nname: OPENAI_API_KEY", "tool: c__echo"] {
            apply.say(format!("```codedrop\n{call}\n```"));
        }
        apply.finish()
    };
    let message = apply("--dangerously-skip-permissions");
    for part in ["你好, world", "unset", "the key ${SECRET} is not valid"] {
        assert!(message.contains(part) && !message.contains("sk-"), "{message}");
    }
    let message = apply("--trust-project");
    assert!(message.contains("--permission-mode bypass, or with mcp__s__variable"), "{message}");
}

#[test]
fn a_mistake_is_reported_with_its_file_and_line_and_stops_no_other_server() {
    let bench = Bench::with_servers(Mode::Default, json!({ "good": unruly("serve") }));
    bench.engine.add_rule(&bench.project, Verdict::Allow, "mcp__*").unwrap();
    for (text, name, problem) in [
        ("{\n\"mcpServers\": {\n\"s\": {\"command\" \"x\"}}}", ".mcp.json", ".mcp.json:3: Expected colon"),
        ("{\n\"servers\": {}}", ".mcp.json", ".mcp.json:2: `servers` does not belong here"),
        (
            "{\"mcpServers\": {\"s\": {\n\"command\": \"x\",\n// \"args\": []\n\"args\": \"-y\"}}}",
            "s",
            ".mcp.json:4: in `s`, `args` must be",
        ),
        (
            "{\"mcpServers\": {\"s\": {\n\"url\": \"${CODEDROP_TEST_UNSET}\"}}}",
            "s",
            ".mcp.json:2: in `s`, the variable CODEDROP_TEST_UNSET",
        ),
    ] {
        bench.write(".mcp.json", text);
        bench.trust();
        let server = bench.server(name);
        assert!(
            server.state == ServerState::Failed && server.last_error.as_ref().unwrap().starts_with(problem),
            "{server:?}"
        );
        expect(&bench.call("tool: s__echo"), Status::Error, &[problem]);
        expect(&bench.call("tool: good__echo"), Status::Ok, &["{}"]);
    }
}
