//! Reads the text of a call block: `key: value` lines, or one JSON object.

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;

use super::sections;
use crate::bind;
use crate::call::{is_remark, is_same_key, unquoted};
use crate::dialect::Pairs;
use crate::{Arg, ArgKind, Body, Declaration, one_line};

/// The arguments of a call, not yet checked.
#[derive(Debug, Default)]
pub(super) struct Given {
    pub pairs: Pairs,
    /// SEARCH/REPLACE sections, as text.
    pub sections: Option<String>,
    pub is_json: bool,
}

impl Given {
    /// The value of the argument that `tool` declares as `name`.
    pub fn text(&self, tool: &Declaration, name: &str) -> Option<&str> {
        self.pairs.iter().find(|(key, _)| is_key_of(tool, name, key))?.1.as_str()
    }

    pub fn remove(&mut self, tool: &Declaration, name: &str) {
        self.pairs.retain(|(key, _)| !is_key_of(tool, name, key));
    }

    /// A `content:` line with nothing after it only announces the next block.
    pub fn has_content(&self, tool: &Declaration, name: &str) -> bool {
        self.text(tool, name).is_some_and(|text| self.is_json || !text.is_empty())
    }

    pub fn has_edits(&self, tool: &Declaration) -> bool {
        let lists_edits = |(key, value): &(String, Value)| ["edits", "diff"].contains(&key.as_str()) && value != "";
        self.sections.is_some()
            || ["search", "replace"].iter().any(|name| self.text(tool, name).is_some())
            || tool.body == Body::Sections && self.pairs.iter().any(lists_edits)
    }
}

fn declared<'a>(tool: &'a Declaration, key: &str) -> Option<&'a Arg> {
    tool.args.iter().find(|arg| arg.answers_to(key))
}

fn is_key_of(tool: &Declaration, name: &str, key: &str) -> bool {
    declared(tool, key).is_some_and(|arg| arg.name == name)
}

/// A JSON object with all its pairs. A map would keep only the last of two equal keys, and say nothing.
pub(super) struct JsonObject(pub Pairs);

impl<'de> Deserialize<'de> for JsonObject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Pairs::new()))
    }
}

impl<'de> Visitor<'de> for JsonObject {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}

impl JsonObject {
    /// The tool's name, from `tool` or else `name`, and its arguments, which may stand in an object of their own.
    pub fn into_call(mut self) -> Result<(String, Pairs), String> {
        let place = |name| self.0.iter().position(|(key, value)| is_same_key(key, name) && value.is_string());
        let at = place("tool").or_else(|| place("name")).ok_or("the object has no `tool` field")?;
        let name = self.0.remove(at).1.as_str().unwrap_or_default().to_owned();
        let mut pairs = Pairs::new();
        for (key, value) in self.0 {
            let is_object = value.is_object() || value.as_str().is_some_and(|text| text.trim_start().starts_with('{'));
            let is_wrapper = ["args", "arguments", "parameters"].iter().any(|known| is_same_key(known, &key));
            if is_wrapper && is_object {
                pairs.extend(bind::pairs(value)?);
            } else {
                pairs.push((key, value));
            }
        }
        Ok((name, pairs))
    }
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

/// Whether a call block may start with `line`.
pub(super) fn may_start_call(line: &str) -> bool {
    line.starts_with('{') || key_of(line).is_some()
}

/// The tool's name and the arguments of a JSON call.
pub(super) fn from_json(text: &str) -> Result<(String, Given), String> {
    let object: JsonObject = serde_json::from_str(text).map_err(|error| {
        format!("the block is not one JSON object ({error}); write a line break in a string as \\n")
    })?;
    let (name, pairs) = object.into_call()?;
    Ok((name, Given { pairs, sections: None, is_json: true }))
}

/// Whether `key` ends a value that runs on.
///
/// A declared name always does. A short other spelling such as `file` is too likely to be the value's own text, except
/// after a command that has no here-document.
fn ends_value(tool: &Declaration, key: &str, after_command: bool) -> bool {
    let is_compound = key.contains('_') || key.starts_with(char::is_lowercase) && key.contains(char::is_uppercase);
    match declared(tool, key) {
        Some(arg) if arg.name.eq_ignore_ascii_case(key) => true,
        Some(arg) => after_command || is_compound && matches!(arg.kind, ArgKind::Text | ArgKind::Flag),
        None => key.eq_ignore_ascii_case("tool") || after_command && (is_compound || is_remark(key)),
    }
}

pub(super) fn from_lines(text: &str, tool: &Declaration) -> Result<Given, String> {
    let lines: Vec<&str> = text.lines().collect();
    let margin = lines.iter().find(|line| tool_on(line).is_some()).map_or(0, |line| indent_of(line));
    let has_here_document = text.contains("<<");
    let mut given = Given::default();
    let mut named = false;
    let mut at = 0;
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
        let arg = declared(tool, key);
        let is_content = arg.is_some_and(|arg| tool.body == Body::Content(arg.name));
        let (value, taken) = match arg.map(|arg| &arg.kind) {
            _ if tool.is_any_mcp_tool() => untyped(value, below, margin),
            Some(ArgKind::Text) if matches!(value.trim(), "|" | "|-" | "|+") => {
                let block = leading(below, |line| line.trim().is_empty() || indent_of(line) > margin);
                let whole_lines = is_content && value.trim() != "|-";
                (indented(block, whole_lines).into(), block.len())
            }
            Some(ArgKind::Text | ArgKind::Objects(_)) => {
                let is_plain_command = arg.is_some_and(|arg| arg.name == "command") && !has_here_document;
                let starts_key =
                    |line: &str| key_of(line).is_some_and(|(key, _)| ends_value(tool, key, is_plain_command));
                let more = leading(below, |line| indent_of(line) > margin || !starts_key(line));
                (running(value, more, is_content).into(), more.len())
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
