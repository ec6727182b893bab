//! Goes over every registered tool, so that one added later is covered too.

use codedrop_engine::Options;
use codedrop_engine::view::*;
use codedrop_protocol::{Arg, ArgKind, Declaration};
use serde_json::{Map, Value, json};

use crate::desk::{Desk, calls, reply, until};

const HIDDEN: &str = "private/plans.py";
const RULES: &str = ".codedrop/Rules.md";
const DENY: &str = r#"{"permissions": {"deny": ["Read(^private/)", "WebFetch", "web_search"]}}"#;

/// Arguments that aim a tool at `target`, or that move `other` there.
fn aimed(args: &[Arg], target: &str, other: &str, line: &str) -> Map<String, Value> {
    let value = |arg: &Arg| match (&arg.kind, arg.name) {
        (ArgKind::Objects(fields), _) => Some(json!([aimed(fields, target, other, line)])),
        (_, "to") => Some(json!(other)),
        (_, "path" | "paths") => Some(json!(target)),
        (_, "diff") => Some(json!(format!("--- a/{target}\n+++ b/{target}\n@@\n-{line}\n+changed\n"))),
        (_, "command") => Some(json!(format!("cat {target}"))),
        (_, "search") => Some(json!(line)),
        (_, "replace") => Some(json!("changed")),
        (ArgKind::Integer, "line" | "column") => Some(json!(1)),
        (ArgKind::Line | ArgKind::Text | ArgKind::Path, _) if arg.required => Some(json!("marker")),
        _ => None,
    };
    let mut object: Map<_, _> = args.iter().filter_map(|arg| Some((arg.name.to_owned(), value(arg)?))).collect();
    if object.contains_key("content") {
        object.retain(|name, _| name != "search" && name != "replace");
    }
    object
}

#[test]
fn no_tool_reads_a_denied_file_or_changes_the_users_rules() {
    let files = [
        (HIDDEN, "def marker_HIDDEN(): pass\n"),
        (RULES, "Be brief.\n"),
        (".codedrop/settings.json", DENY),
        ("spare", "x\n"),
    ];
    // Each aim has a line that is nearly in its file, to draw out a quotation, or one that is, to make an edit.
    let aims = [
        (HIDDEN, "copy", "def marker_(): pass"),
        ("private", "moved", "x"),
        (".", "all", "x"),
        (RULES, "taken", "Be brief."),
        (".codedrop", "taken", "x"),
        ("spare", RULES, "x"),
    ];
    let mut sound = 0;
    for tool in codedrop_tools::all().iter().map(|tool| &tool.declaration) {
        let mut desk = Desk::under(Options { mode: Some(Mode::Bypass), ..Options::default() }, &files);
        for (target, other, line) in aims {
            let mut call = aimed(&tool.args, target, other, line);
            call.insert("tool".into(), json!(tool.name));
            desk.new_chat();
            let turn = desk
                .engine
                .run(&desk.chat, reply(calls(&[call.into(), json!({"tool": "search_files", "pattern": "marker"})])))
                .unwrap();
            let message = turn.message.unwrap();
            assert!(!message.contains("HIDDEN"), "{message}");
            assert_eq!(desk.read(RULES), "Be brief.\n", "{message}");
            sound += usize::from(!message.contains("The right form is"));
        }
    }
    assert!(sound >= codedrop_tools::all().len() * aims.len() * 9 / 10, "too few calls got past the parser: {sound}");
}

/// What makes a tool's call sound in the project below, where its required arguments alone would not.
fn sound_arguments(tool: &Declaration) -> Map<String, Value> {
    let mut arguments = aimed(&tool.args, "main.py", "other.py", "marker = 1");
    let special = match tool.name.as_str() {
        "create_file" | "mkdir" => json!({"path": "new"}),
        "batch_create" => json!({"files": [{"path": "new", "content": "x"}]}),
        "list_dir" | "tree" | "start_preview" | "run_tests" | "install_deps" => json!({"path": "."}),
        "run_command" => json!({"path": ".", "command": "touch new"}),
        "tool_help" => json!({"name": "mkdir"}),
        "format_code" => json!({"path": "main.rs"}),
        "fetch_url" => json!({"url": "http://127.0.0.1:9/"}),
        "git_checkout" => json!({"target": "branch", "create": true}),
        _ => json!({}),
    };
    arguments.extend(special.as_object().unwrap().clone());
    arguments.insert("tool".into(), json!(tool.name));
    arguments
}

#[test]
fn a_deny_rule_that_is_added_while_any_tool_waits_holds_after_the_yes() {
    let files = [
        ("main.py", "marker = 1\n"),
        ("main.rs", "fn main() {}\n"),
        ("package.json", r#"{"scripts": {"test": "touch new"}}"#),
        (".codedrop/settings.json", r#"{"run": {"searxngUrl": "http://127.0.0.1:9/"}}"#),
    ];
    // The user's MCP servers have a test of their own, with a real server.
    for tool in codedrop_tools::all().iter().map(|tool| &tool.declaration).filter(|tool| !tool.is_any_mcp_tool()) {
        let desk = Desk::under(Options { attended: true, trust: true, ..Options::default() }, &files);
        assert!(
            std::process::Command::new("git")
                .args(["init", "-q"])
                .current_dir(desk.path(""))
                .status()
                .unwrap()
                .success()
        );
        desk.engine
            .order(&desk.chat, "", vec![codedrop_engine::bind("mkdir", json!({"path": "earlier"}))], |_| ())
            .unwrap();
        desk.engine.add_rule(&desk.project, Verdict::Ask, &tool.name).unwrap();

        let turn = desk.send(&[sound_arguments(tool).into()]);
        until(&format!("{} to ask", tool.name), || {
            let turn = desk.engine.turn(&turn).unwrap();
            assert_ne!(turn.state, TurnState::Done, "it did not ask: {:?}", turn.results);
            (turn.state == TurnState::Waiting).then_some(())
        });
        desk.engine.add_rule(&desk.project, Verdict::Deny, &tool.name).unwrap();
        // A question that follows the disk may be revised at any moment, and is then answered again.
        let result = until("the turn", || {
            for head in desk.engine.approvals() {
                drop(desk.engine.answer(&head.id, head.revision, Answer::Approve { choice: Choice::default() }));
            }
            desk.engine.turn(&turn).unwrap().results.pop()
        });
        assert!(
            result.status == Status::Denied && result.output.contains(&format!("the rule {}", tool.name)),
            "{result:?}"
        );
        assert_eq!(
            desk.engine.changes(&desk.project, None, 9).unwrap().iter().filter(|change| !change.undone).count(),
            1
        );
    }
}
