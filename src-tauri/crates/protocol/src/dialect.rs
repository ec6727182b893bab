//! Translates the tools of other agents, on which models were trained, into ours.
//!
//! Here are the names, and the arguments that need more than another spelling. An argument that is not translated
//! stays in the request, where the check names it.

use serde_json::Value;

use crate::Declaration;
use crate::bind::Request;
use crate::call::{as_flag, as_integer, is_same_key, plain_path};
use crate::parse::sections;

/// Each of our tools, and what Claude Code, Codex, Cline, Gemini CLI and opencode call it.
const NAMES: [(&str, &[&str]); 14] = [
    ("read_file", &["Read"]),
    ("read_multiple_files", &["read_many_files"]),
    ("write_file", &["Write", "write_to_file"]),
    ("edit_file", &["Edit", "replace_in_file", "str_replace", "search_replace", "replace"]),
    ("multi_write_file", &["MultiEdit"]),
    ("apply_diff", &["apply_patch"]),
    ("rename_file", &["move_file"]),
    ("mkdir", &["create_directory"]),
    ("run_command", &["Bash", "execute_command", "run_shell_command", "run_terminal_cmd"]),
    ("search_files", &["Grep", "grep_search", "search_file_content"]),
    ("tree", &["Glob"]),
    ("list_dir", &["LS", "list_directory"]),
    ("fetch_url", &["WebFetch"]),
    ("web_search", &["WebSearch"]),
];

/// The globs of ripgrep's file types, where the type's name is not the only ending.
const FILE_TYPES: [(&str, &str); 12] = [
    ("rust", "*.rs"),
    ("python", "*.{py,pyi}"),
    ("py", "*.{py,pyi}"),
    ("js", "*.{js,jsx,mjs,cjs,vue}"),
    ("javascript", "*.{js,jsx,mjs,cjs,vue}"),
    ("ts", "*.{ts,tsx,mts,cts}"),
    ("typescript", "*.{ts,tsx,mts,cts}"),
    ("c", "*.{c,h}"),
    ("cpp", "*.{cpp,cc,cxx,hpp,hh,hxx,h}"),
    ("ruby", "*.rb"),
    ("markdown", "*.md"),
    ("yaml", "*.{yaml,yml}"),
];
const PLAIN_FILE_TYPES: [&str; 12] =
    ["go", "java", "json", "css", "html", "md", "php", "sh", "sql", "swift", "toml", "xml"];

const PATH_KEYS: [&str; 3] = ["path", "file_path", "file"];

/// Our name for another agent's tool.
pub(crate) fn our_name(name: &str) -> Option<&'static str> {
    NAMES.iter().find(|(_, others)| others.iter().any(|other| is_same_key(other, name))).map(|(ours, _)| *ours)
}

/// Rewrites the arguments of a request to `tool`. Gives the name of another tool, if that is the one that fits them.
pub(crate) fn translate(request: &mut Request, tool: &Declaration) -> Result<Option<&'static str>, String> {
    match tool.name.as_str() {
        "read_file" => translate_range(request),
        "search_files" => translate_search(request),
        "run_command" => translate_command(request),
        "write_file" => drop(request.take(&["line_count"], as_integer)),
        "list_dir" => return Ok(request.take(&["recursive"], as_flag).and_then(|deep| deep.then_some("tree"))),
        "edit_file" | "multi_write_file" | "apply_diff" => return translate_edit(request),
        _ => {}
    }
    Ok(None)
}

fn translate_range(request: &mut Request) {
    if let Some((first, last)) = request.take(&["view_range", "line_range", "lines"], as_range) {
        request.add("start_line", first);
        request.add("end_line", last);
    }
    if let Some(first) = request.take(&["offset"], as_integer) {
        request.add("start_line", first);
    }
    if let Some(count) = request.take(&["limit", "head"], |value| as_integer(value).filter(|count| *count > 0)) {
        let first = request.get(&["start_line"]).and_then(as_integer).unwrap_or(1).max(1);
        request.add("end_line", first.saturating_add(count - 1));
    }
}

/// The ends of `[10, 20]` or `"10-20"`.
fn as_range(value: &Value) -> Option<(u64, u64)> {
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    let (first, last) = text.trim_matches(['[', ']', ' ']).split_once([',', '-'])?;
    Some((first.trim().parse().ok()?, last.trim().parse().ok()?))
}

fn translate_search(request: &mut Request) {
    let insensitive = request.take(&["-i", "ignore_case", "case_insensitive"], as_flag);
    let sensitive = request.take(&["case_sensitive"], as_flag);
    if insensitive == Some(true) || sensitive == Some(false) {
        let ignoring = |value: &Value| Some(format!("(?i){}", value.as_str().filter(|text| !text.is_empty())?));
        if let Some(pattern) = request.take(&["pattern", "query", "regex"], ignoring) {
            request.add("pattern", pattern);
        }
    }
    if request.get(&["file_pattern", "glob", "include"]).is_none()
        && let Some(glob) = request.take(&["type"], glob_of_type)
    {
        request.add("file_pattern", glob);
    }
    // These ask for what a search gives anyway: the matching lines with their numbers.
    request.take(&["-n"], |value| as_flag(value).filter(|wanted| *wanted));
    request.take(&["output_mode"], |value| (value.as_str()?.trim() == "content").then_some(()));
}

fn glob_of_type(value: &Value) -> Option<String> {
    let name = value.as_str()?.trim();
    let listed = FILE_TYPES.iter().find(|(known, _)| *known == name).map(|(_, glob)| (*glob).to_owned());
    listed.or_else(|| PLAIN_FILE_TYPES.contains(&name).then(|| format!("*.{name}")))
}

fn translate_command(request: &mut Request) {
    let keys: &[&str] = if is_same_key(&request.name, "Bash") { &["timeout", "timeout_ms"] } else { &["timeout_ms"] };
    if let Some(milliseconds) = request.take(keys, as_integer) {
        // No command is given less than a second, so a small number means seconds here too.
        request.add("timeout", if milliseconds <= 600 { milliseconds } else { milliseconds.div_ceil(1000) });
    }
    // The rules decide what is asked.
    request.take(&["requires_approval"], as_flag);
}

fn translate_edit(request: &mut Request) -> Result<Option<&'static str>, String> {
    let path = request.get(&PATH_KEYS).and_then(Value::as_str).map(plain_path);
    // A `diff:` line with nothing after it only announces the sections below.
    request.take(&["diff"], |value| value.as_str()?.trim().is_empty().then_some(()));
    let as_sections = |value: &Value| value.as_str().filter(|text| sections::start(text)).map(String::from);
    if let Some(text) = request.take(&["diff"], as_sections) {
        request.sections.extend(sections::read(&text, path.as_deref().unwrap_or_default())?);
        return Ok(Some("edit_file"));
    }
    let as_list = |value: &Value| match value {
        Value::String(text) => serde_json::from_str::<Vec<Value>>(text).ok(),
        value => value.as_array().cloned(),
    };
    // Each edit gets a copy of the path, so one too long for any system is left for the check to refuse.
    let Some(path) = path.filter(|path| path.len() <= crate::call::MAX_PATH_BYTES) else { return Ok(None) };
    let Some(mut edits) = request.take(&["edits"], as_list) else { return Ok(None) };
    request.take(&PATH_KEYS, |_| Some(()));
    for edit in edits.iter_mut().filter_map(Value::as_object_mut) {
        if !edit.keys().any(|key| PATH_KEYS.iter().any(|known| is_same_key(known, key))) {
            edit.insert("path".into(), path.clone().into());
        }
    }
    request.add("edits", edits);
    Ok(Some("multi_write_file"))
}
