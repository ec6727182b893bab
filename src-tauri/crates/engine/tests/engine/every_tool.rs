//! Goes over every registered tool, so that one added later is covered too.

use codedrop_engine::Options;
use codedrop_engine::view::Mode;
use codedrop_protocol::{Arg, ArgKind};
use serde_json::{Map, Value, json};

use crate::desk::{Desk, calls, reply};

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
