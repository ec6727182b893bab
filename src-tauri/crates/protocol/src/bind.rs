//! Checks a call that arrives as a name and arguments.

use serde_json::Value;

use crate::{Call, Declaration, FoundCall, Section, one_line};

/// Checks a structured call, from a model's API or an MCP client, against the declaration that answers to `name`.
///
/// `arguments` is an object, `null` for none, or an object written as a string. A fault names the arguments that the
/// tool takes, and teaches nothing of the chat protocol. The result's `block` is 0 and its `lead` is empty; a caller
/// with several calls numbers them.
///
/// ```
/// use codedrop_protocol::{Arg, ArgKind, Class, Declaration, bind};
///
/// let read = Declaration::new("read_file", Class::Read, "Reads a file.").arg(Arg::required("path", ArgKind::Path));
/// let found = bind("read_file", serde_json::json!({"path": "a.txt"}), &[&read]);
/// assert_eq!(found.call.unwrap().text("path"), Some("a.txt"));
/// ```
pub fn bind(name: &str, arguments: Value, tools: &[&Declaration]) -> FoundCall {
    let tool = find(name, tools);
    let call = tool.clone().and_then(|tool| {
        let call = pairs(arguments).and_then(|pairs| check(tool, pairs, Vec::new()));
        call.map_err(|fault| with_signature(&fault, tool))
    });
    FoundCall { tool: reported_name(name, tool.ok()), block: 0, lead: String::new(), call }
}

/// The declaration that answers to `name`, or a fault that lists the tools.
pub(crate) fn find<'a>(name: &str, tools: &[&'a Declaration]) -> Result<&'a Declaration, String> {
    tools.iter().copied().find(|tool| tool.answers_to(name)).ok_or_else(|| {
        let known: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
        format!("there is no tool `{}`. The tools are {}", one_line(name, 64), known.join(", "))
    })
}

/// The check that every call ends in, however it was written.
pub(crate) fn check(tool: &Declaration, given: Vec<(String, Value)>, sections: Vec<Section>) -> Result<Call, String> {
    Call::new(tool, given, sections)
}

/// The declared name of the tool. A tool that is unknown, or an MCP server's, keeps the name that was sent.
pub(crate) fn reported_name(sent: &str, tool: Option<&Declaration>) -> String {
    match tool {
        Some(tool) if tool.is_any_mcp_tool() => one_line(sent, 200),
        Some(tool) => tool.name.clone(),
        None => one_line(sent, 64),
    }
}

fn pairs(arguments: Value) -> Result<Vec<(String, Value)>, String> {
    let arguments = match arguments {
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => serde_json::from_str(&text).map_err(|error| {
            format!("the arguments are not one whole JSON object ({error}). Send a long call in smaller parts")
        })?,
        arguments => arguments,
    };
    match arguments {
        Value::Null => Ok(Vec::new()),
        Value::Object(object) => Ok(object.into_iter().collect()),
        _ => Err("the arguments must be a JSON object".into()),
    }
}

fn with_signature(fault: &str, tool: &Declaration) -> String {
    if tool.args.is_empty() {
        format!("{fault}.")
    } else {
        format!("{fault}. The arguments of {} are: {}", tool.name, tool.signature())
    }
}
