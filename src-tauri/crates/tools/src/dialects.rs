//! Translates the tools of other agents, on which models were trained, into ours.
//!
//! Here are the names, and the arguments that need more than another spelling. An argument that is not translated
//! stays in the request, where the check names it.

use codedrop_protocol::{Dialect, Request};
use serde_json::Value;

type Translated = Result<Option<&'static str>, String>;

/// A longer path is refused on every system.
const MAX_PATH_BYTES: usize = 4096;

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

/// What Claude Code, Codex, Cline, Gemini CLI and opencode call our tool `name`, and how their arguments read.
pub(crate) fn of(name: &str) -> Dialect {
    match name {
        "list_dir" => Dialect::new(&["LS", "list_directory"], Some(translate_listing)),
        "tree" => Dialect::new(&["Glob"], None),
        "read_file" => Dialect::new(&["Read"], Some(translate_range)),
        "read_multiple_files" => Dialect::new(&["read_many_files"], None),
        "search_files" => Dialect::new(&["Grep", "grep_search", "search_file_content"], Some(translate_search)),
        "write_file" => Dialect::new(&["Write", "write_to_file"], Some(translate_write)),
        "edit_file" => {
            Dialect::new(&["Edit", "replace_in_file", "str_replace", "search_replace", "replace"], Some(translate_edit))
        }
        "multi_write_file" => Dialect::new(&["MultiEdit"], Some(translate_edit)),
        "apply_diff" => Dialect::new(&["apply_patch"], Some(translate_edit)),
        "rename_file" => Dialect::new(&["move_file"], None),
        "mkdir" => Dialect::new(&["create_directory"], None),
        "run_command" => {
            Dialect::new(&["Bash", "execute_command", "run_shell_command", "run_terminal_cmd"], Some(translate_command))
        }
        "fetch_url" => Dialect::new(&["WebFetch"], None),
        "web_search" => Dialect::new(&["WebSearch"], None),
        _ => Dialect::default(),
    }
}

fn translate_listing(request: &mut Request) -> Translated {
    Ok((request.take_flag(&["recursive"]) == Some(true)).then_some("tree"))
}

/// Roo counts the lines that it sends, which instructs nothing.
fn translate_write(request: &mut Request) -> Translated {
    request.take_integer(&["line_count"]);
    Ok(None)
}

fn translate_range(request: &mut Request) -> Translated {
    if let Some((first, last)) = request.take(&["view_range", "line_range", "lines"], as_range) {
        request.add("start_line", first);
        request.add("end_line", last);
    }
    if let Some(first) = request.take_integer(&["offset"]) {
        request.add("start_line", first);
    }
    if let Some(count) = request.take_integer(&["limit", "head"]) {
        let first = request.integer(&["start_line"]).unwrap_or(1).max(1);
        request.add("end_line", (first - 1).saturating_add(count));
    }
    Ok(None)
}

/// The ends of `[10, 20]` or `"10-20"`.
fn as_range(value: &Value) -> Option<(u64, u64)> {
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    let (first, last) = text.trim_matches(['[', ']', ' ']).split_once([',', '-'])?;
    Some((first.trim().parse().ok()?, last.trim().parse().ok()?))
}

fn translate_search(request: &mut Request) -> Translated {
    let insensitive = request.take_flag(&["-i", "ignore_case", "case_insensitive"]);
    let sensitive = request.take_flag(&["case_sensitive"]);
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
    request.take(&["-n"], |value| (value == true || value == "true").then_some(()));
    request.take(&["output_mode"], |value| (value.as_str()?.trim() == "content").then_some(()));
    Ok(None)
}

fn glob_of_type(value: &Value) -> Option<String> {
    let name = value.as_str()?.trim();
    let listed = FILE_TYPES.iter().find(|(known, _)| *known == name).map(|(_, glob)| (*glob).to_owned());
    listed.or_else(|| PLAIN_FILE_TYPES.contains(&name).then(|| format!("*.{name}")))
}

fn translate_command(request: &mut Request) -> Translated {
    let keys: &[&str] = if request.was_called("Bash") { &["timeout", "timeout_ms"] } else { &["timeout_ms"] };
    if let Some(milliseconds) = request.take_integer(keys) {
        request.add("timeout", milliseconds.div_ceil(1000));
    }
    // The rules decide what is asked.
    request.take_flag(&["requires_approval"]);
    Ok(None)
}

/// Cline and Roo send sections as a `diff`, and Claude Code several `edits` with one path for them all.
fn translate_edit(request: &mut Request) -> Translated {
    let path = request.path(&PATH_KEYS);
    // A `diff:` line with nothing after it only announces the sections below.
    request.take(&["diff"], |value| value.as_str()?.trim().is_empty().then_some(()));
    if request.take_sections("diff", path.as_deref().unwrap_or_default())? {
        return Ok(Some("edit_file"));
    }
    let as_list = |value: &Value| match value {
        Value::String(text) => serde_json::from_str::<Vec<Value>>(text).ok(),
        value => value.as_array().cloned(),
    };
    let Some(path) = path.filter(|path| path.len() <= MAX_PATH_BYTES) else { return Ok(None) };
    let Some(mut edits) = request.take(&["edits"], as_list) else { return Ok(None) };
    request.take(&PATH_KEYS, |_| Some(()));
    for edit in edits.iter_mut().filter_map(Value::as_object_mut) {
        if !PATH_KEYS.iter().chain(&["filePath"]).any(|key| edit.contains_key(*key)) {
            edit.insert("path".into(), path.clone().into());
        }
    }
    request.add("edits", edits);
    Ok(Some("multi_write_file"))
}
