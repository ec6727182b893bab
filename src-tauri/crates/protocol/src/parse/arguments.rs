//! Reads the text of a call block: `key: value` lines, or one JSON object.

use serde_json::Value;

use super::sections;
use crate::call::unquoted;
use crate::{ArgKind, Body, Declaration, one_line};

/// The arguments of a call, not yet checked.
#[derive(Debug, Default)]
pub(super) struct Given {
    pub pairs: Vec<(String, Value)>,
    /// SEARCH/REPLACE sections that stand in the call block itself.
    pub sections: Option<String>,
}

/// A line's key and the rest of it, less one blank.
fn key_of(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once([':', '：'])?;
    let key = key.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let plain = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    plain.then(|| (key, value.strip_prefix(' ').unwrap_or(value)))
}

fn tool_on(line: &str) -> Option<&str> {
    key_of(line).filter(|(key, _)| key.eq_ignore_ascii_case("tool")).map(|(_, name)| unquoted(name))
}

pub(super) fn tool_on_first_line(text: &str) -> Option<&str> {
    tool_on(text.lines().find(|line| !line.trim().is_empty())?)
}

pub(super) fn tool_on_any_line(text: &str) -> Option<&str> {
    text.lines().find_map(tool_on)
}

/// The tool's name and the arguments of a JSON call.
pub(super) fn from_json(text: &str) -> Result<(String, Given), String> {
    let object: serde_json::Map<String, Value> = serde_json::from_str(text).map_err(|error| {
        format!("the block is not one JSON object ({error}); write a line break in a string as \\n")
    })?;
    let (mut name, mut given) = (None, Given::default());
    for (key, value) in object {
        match (key.to_ascii_lowercase().as_str(), value) {
            ("tool", Value::String(tool)) => name = Some(tool),
            ("args" | "arguments" | "parameters", Value::Object(inner)) => given.pairs.extend(inner),
            (_, value) => given.pairs.push((key, value)),
        }
    }
    Ok((name.ok_or("the object has no `tool` field")?, given))
}

pub(super) fn from_lines(text: &str, tool: &Declaration) -> Result<Given, String> {
    let lines: Vec<&str> = text.lines().collect();
    let kind_of = |key: &str| tool.args.iter().find(|arg| arg.answers_to(key)).map(|arg| &arg.kind);
    let margin = lines.iter().find(|line| tool_on(line).is_some()).map_or(0, |line| indent_of(line));
    // Only a declared name ends a running value; its other spellings are too likely to be code.
    let starts_key = |line: &str| {
        let declared = |key: &str| {
            let respelt = matches!(kind_of(key), Some(ArgKind::Text | ArgKind::Flag)) && key.contains('_');
            respelt
                || key.eq_ignore_ascii_case("tool")
                || tool.args.iter().any(|arg| arg.name.eq_ignore_ascii_case(key))
        };
        indent_of(line) <= margin && key_of(line).is_some_and(|(key, _)| declared(key))
    };
    let (mut given, mut named, mut at) = (Given::default(), false, 0);
    while let Some(&line) = lines.get(at) {
        at += 1;
        if line.trim().is_empty() || line.trim_start().starts_with('#') {
            continue;
        }
        if tool.body != Body::None && sections::opens(line) {
            given.sections = Some(lines[at - 1..].iter().flat_map(|line| [*line, "\n"]).collect());
            break;
        }
        let Some((key, value)) = key_of(line) else {
            return Err(format!("the line `{}` is not `key: value`", one_line(line, 60)));
        };
        if key.eq_ignore_ascii_case("tool") {
            if std::mem::replace(&mut named, true) {
                return Err("`tool` is given twice; send one block for each call".into());
            }
            continue;
        }
        let below = &lines[at..];
        let (value, taken) = match kind_of(key) {
            _ if tool.is_any_mcp_tool() => untyped(value, below, margin),
            Some(ArgKind::Text) if matches!(value.trim(), "|" | "|-" | "|+") => {
                let block = leading(below, |line| line.trim().is_empty() || indent_of(line) > margin);
                let whole_lines = tool.body == Body::Content(declared_name(tool, key)) && value.trim() != "|-";
                (indented(block, whole_lines).into(), block.len())
            }
            Some(ArgKind::Text | ArgKind::Objects(_)) => {
                let more = leading(below, |line| !starts_key(line));
                (running(value, more, tool.body == Body::Content(declared_name(tool, key))).into(), more.len())
            }
            Some(ArgKind::Paths | ArgKind::Words) if value.trim().is_empty() => {
                let items = leading(below, |line| line.trim_start().starts_with("- "));
                (items.iter().map(|item| unquoted(&item.trim_start()[2..])).collect(), items.len())
            }
            _ => (value.into(), 0),
        };
        at += taken;
        given.pairs.push((key.to_owned(), value));
    }
    Ok(given)
}

/// A value whose type is not known here, and how many of the lines below belong to it.
fn untyped(value: &str, below: &[&str], margin: usize) -> (Value, usize) {
    let deeper = |line: &str| line.trim().is_empty() || indent_of(line) > margin;
    let items = leading(below, |line| line.trim_start().starts_with("- "));
    match value.trim() {
        "" if !items.is_empty() => (items.iter().map(|item| unquoted(&item.trim_start()[2..])).collect(), items.len()),
        "|" | "|-" | "|+" => {
            let block = leading(below, deeper);
            (indented(block, false).into(), block.len())
        }
        _ => {
            let more = leading(below, |line| deeper(line) || key_of(line).is_none());
            (running(value, more, false).into(), more.len())
        }
    }
}

fn declared_name(tool: &Declaration, key: &str) -> &'static str {
    tool.args.iter().find(|arg| arg.answers_to(key)).map_or("", |arg| arg.name)
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn leading<'a>(lines: &'a [&'a str], belongs: impl Fn(&str) -> bool) -> &'a [&'a str] {
    &lines[..lines.iter().take_while(|line| belongs(line)).count()]
}

fn without_blank_end<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    &lines[..lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1)]
}

/// A value that starts on its key's line, or below it, and runs on.
fn running(first: &str, more: &[&str], is_content: bool) -> String {
    let more = if is_content { more } else { without_blank_end(more) };
    let first = (!first.is_empty()).then_some(first);
    first.into_iter().chain(more.iter().copied()).collect::<Vec<_>>().join("\n")
}

fn indented(lines: &[&str], whole_lines: bool) -> String {
    let lines = without_blank_end(lines);
    let common = lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indent_of(line)).min().unwrap_or(0);
    let text = lines.iter().map(|line| &line[common.min(indent_of(line))..]).collect::<Vec<_>>().join("\n");
    if whole_lines && !text.is_empty() { text + "\n" } else { text }
}
