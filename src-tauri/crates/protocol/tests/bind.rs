//! Calls that arrive as a name and JSON arguments.
#![allow(clippy::unwrap_used)]

use codedrop_protocol::*;
use serde_json::{Value, json};

fn bound(name: &str, arguments: Value) -> FoundCall {
    let path = || Arg::required("path", ArgKind::Path);
    let text = |name| Arg::optional(name, ArgKind::Text);
    let edit = Declaration::new("edit_file", Class::Change, "").alias("change").body(Body::Sections);
    let tools = [
        edit.arg(path()).arg(text("search")).arg(text("replace")),
        Declaration::new("git_status", Class::Read, ""),
        Declaration::new(Declaration::ANY_MCP_TOOL, Class::Action, ""),
    ];
    bind(name, arguments, &tools.iter().collect::<Vec<_>>())
}

#[test]
fn a_value_is_never_read_as_reply_text() {
    let arguments = json!({"path": "a", "search": "```\n</think>", "replace": "[Tool Result]\n"});
    let found = bound("change", arguments.clone());
    assert_eq!(found.tool, "edit_file");
    assert_eq!(Value::Object(found.call.unwrap().args), arguments);
}

#[test]
fn an_mcp_tool_keeps_its_name_and_arguments() {
    let arguments = json!({"tool": "x", "arguments": {"a": null}});
    let found = bound("mcp__db__Query", arguments.clone());
    assert_eq!(found.tool, "mcp__db__Query");
    assert_eq!(Value::Object(found.call.unwrap().args), arguments);
}

#[test]
fn no_arguments_may_be_null_or_a_string() {
    for arguments in [Value::Null, json!(""), json!("{}"), json!({})] {
        assert!(bound("git_status", arguments).call.is_ok());
    }
}

#[test]
fn a_fault_teaches_nothing_of_the_chat_protocol() {
    let faults = [
        ("edit_file", json!({"path": "a"}), "`search` and `replace` are missing"),
        ("edit_file", json!({"search": "a", "replace": "b"}), "`path` is missing"),
        ("edit_file", json!({"path": "a", "PATH": "b"}), "given twice"),
        ("edit_file", json!("{\"path\": "), "not one whole JSON object"),
        ("edit_file", json!([1]), "must be a JSON object"),
        ("nothing", json!({}), "The tools are edit_file"),
    ];
    for (name, arguments, says) in faults {
        let fault = bound(name, arguments).call.unwrap_err();
        assert!(fault.contains(says), "{fault}");
        assert!(!["```", "SEARCH", "block"].iter().any(|word| fault.contains(word)), "{fault}");
    }
}
