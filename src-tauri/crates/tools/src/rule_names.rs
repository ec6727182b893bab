//! The built-in tools as rules see them.

use std::sync::LazyLock;

use codedrop_policy::{Kind, KnownTool};

use crate::{Plan, Tool};

/// What other agents call our tools. A name that differs only in case and `_`, such as `WebSearch`, needs no entry.
fn foreign_names(tool: &str) -> &'static [&'static str] {
    match tool {
        "list_dir" => &["LS"],
        "tree" => &["Glob", "LS"],
        "search_files" => &["Grep"],
        "delete_file" => &["Delete"],
        "job_output" => &["BashOutput", "TaskOutput"],
        "job_stop" => &["KillBash", "KillShell", "TaskStop"],
        "go_to_definition" | "find_references" | "get_type_info" | "get_docstring" => &["LSP"],
        "use_skill" => &["Skill"],
        "task" => &["Agent"],
        _ => &[],
    }
}

/// What the brackets of a rule that names `tool` are matched against.
fn kind(tool: &Tool) -> Kind {
    match (tool.plan, tool.declaration.name.as_str()) {
        (Plan::Change(_), _) | (_, "undo_last") => Kind::Change,
        (Plan::Command(_), _) | (_, "git_status" | "git_diff" | "git_log" | "review_changes") => Kind::Command,
        (_, "web_search" | "fetch_url") => Kind::Fetch,
        (
            _,
            "enter_plan_mode" | "exit_plan_mode" | "job_output" | "job_stop" | "list_skills" | "mcp_help"
            | "show_history" | "stop_preview" | "task" | "use_skill",
        ) => Kind::Call,
        _ => Kind::Read,
    }
}

/// Every built-in tool, for [`codedrop_policy::RuleContext`].
pub fn known_to_rules() -> &'static [KnownTool] {
    static KNOWN: LazyLock<Vec<KnownTool>> = LazyLock::new(|| {
        let known = |tool: &'static Tool| KnownTool {
            names: tool.declaration.names().collect(),
            foreign_names: foreign_names(&tool.declaration.name),
            kind: kind(tool),
        };
        crate::all().iter().filter(|tool| !tool.declaration.is_any_mcp_tool()).map(known).collect()
    });
    &KNOWN
}
