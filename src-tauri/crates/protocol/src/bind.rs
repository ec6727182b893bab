//! Checks a call against its declaration. Every form of call ends here.

use serde_json::Value;

use crate::dialect::{Pairs, Request};
use crate::{Call, Declaration, FoundCall, one_line};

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
    let Checked { name, tool, call } = match pairs(arguments) {
        Ok(pairs) => check(Request::new(name, pairs), tools),
        Err(fault) => Checked::faulty(name, fault, tools),
    };
    FoundCall { tool: name, block: 0, lead: String::new(), call: call.map_err(|fault| with_signature(&fault, tool)) }
}

/// A call after its check. A fault is bare here, since each door shows the right form in its own way.
pub(crate) struct Checked<'a> {
    /// The declared name. A tool that is unknown, or an MCP server's, keeps the name that was sent.
    pub name: String,
    pub tool: Option<&'a Declaration>,
    pub call: Result<Call, String>,
}

impl<'a> Checked<'a> {
    /// A call that could not even be read.
    pub fn faulty(name: &str, fault: String, tools: &[&'a Declaration]) -> Self {
        Self::new(name, lookup(name, tools), Err(fault))
    }

    fn new(sent: &str, tool: Option<&'a Declaration>, call: Result<Call, String>) -> Self {
        let name = match tool {
            Some(tool) if tool.is_any_mcp_tool() => one_line(sent, 200),
            Some(tool) => tool.name.clone(),
            None => one_line(sent, 64),
        };
        Self { name, tool, call }
    }
}

/// The declaration that answers to `name`, which may be another agent's.
pub(crate) fn lookup<'a>(name: &str, tools: &[&'a Declaration]) -> Option<&'a Declaration> {
    let declared = tools.iter().find(|tool| tool.answers_to(name));
    declared.or_else(|| tools.iter().find(|tool| tool.dialect.answers_to(name))).copied()
}

/// The check that every call ends in, however it was written.
pub(crate) fn check<'a>(mut request: Request, tools: &[&'a Declaration]) -> Checked<'a> {
    let unknown = |name: &str| {
        let known: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
        let fault = format!("there is no tool `{}`. The tools are {}", one_line(name, 64), known.join(", "));
        Checked::new(name, None, Err(fault))
    };
    let Some(named) = lookup(&request.name, tools) else { return unknown(&request.name) };
    let tool = match named.dialect.translate(&mut request) {
        Ok(None) => named,
        Ok(Some(other)) => match lookup(other, tools) {
            Some(tool) => tool,
            None => return unknown(other),
        },
        Err(fault) => return Checked::new(&request.name, Some(named), Err(fault)),
    };
    Checked::new(&request.name, Some(tool), Call::new(tool, request.pairs, request.sections))
}

/// The pairs of an object, which may be absent or written as a string.
pub(crate) fn pairs(arguments: Value) -> Result<Pairs, String> {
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

fn with_signature(fault: &str, tool: Option<&Declaration>) -> String {
    match tool.filter(|tool| !tool.args.is_empty()) {
        Some(tool) => format!("{fault}. The arguments of {} are: {}", tool.name, tool.signature()),
        None => format!("{fault}."),
    }
}
