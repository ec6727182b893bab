//! The tools that a model may call, one module for each family.
//!
//! A tool is declared once, and only plans: it fills a [`Draft`], describes a command, or names an [`Effect`].
//! The engine judges and performs what it plans, so no tool can forget a rule, a backup or the project's boundary.
//!
//! ```
//! let tool = codedrop_tools::find("run_shell").unwrap();
//! assert_eq!(tool.declaration.name, "run_command");
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

pub mod agent;
mod calls;
mod change;
pub mod code;
mod command;
mod dialects;
mod effect;
mod git;
mod help;
mod history;
pub mod mcp;
mod nearby;
mod overview;
mod placeholder;
mod plausibility;
mod project;
mod read;
mod rule_names;
mod run;
pub mod web;

use std::sync::LazyLock;

pub use calls::{Typical, bind, creation, declarations};
use codedrop_files::Draft;
use codedrop_policy::Mode;
use codedrop_protocol::{Arg, ArgKind, Audience, Call, Class, Declaration, Output, Trait};
pub use command::{Check, Program, Run, Words};
pub use effect::{Effect, Files, GitCommands, GitLook, Look, Printed, Refusal, Then, View};
pub use git::ordered;
pub use nearby::{around_frames, with_near_paths};
pub use overview::{READING_TOOLS, Repository, project_tree, project_tree_within};
pub use read::{show_excerpt, show_folder};
pub use rule_names::known_to_rules;
pub use run::{TestCommand, test_command};

pub type Planned<T> = Result<T, Refusal>;

pub struct Tool {
    pub declaration: Declaration,
    pub plan: Plan,
}

/// How a tool plans a call.
#[derive(Clone, Copy)]
pub enum Plan {
    /// Adds to the step's draft, and gives what to say once that is written.
    Change(fn(&Call, &mut Draft<'_>) -> Planned<Output>),
    /// May look at the project to work the command out. It is planned again just before it runs.
    Command(fn(&Call, &dyn View) -> Planned<Run>),
    Effect(fn(&Call) -> Planned<Effect>),
}

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    [
        read::tools,
        change::tools,
        history::tools,
        run::tools,
        git::tools,
        code::tools,
        web::tools,
        project::tools,
        agent::tools,
        help::tools,
        mcp::tools,
    ]
    .iter()
    .flat_map(|family| family())
    .map(|mut tool| {
        tool.declaration.dialect = dialects::of(&tool.declaration.name);
        tool
    })
    .collect()
});

pub fn all() -> &'static [Tool] {
    &TOOLS
}

/// The tool with this name or alias.
pub fn find(name: &str) -> Option<&'static Tool> {
    all().iter().find(|tool| tool.declaration.answers_to(name))
}

/// The tools of a mode, for any audience.
pub fn listed(mode: Mode) -> Vec<&'static Declaration> {
    let suits_plan_mode = |tool: &Declaration| match tool.class {
        Class::Read => !tool.has(Trait::UnlistedInPlanMode),
        _ => tool.has(Trait::ListedInPlanMode),
    };
    let declarations = all().iter().map(|tool| &tool.declaration);
    declarations.filter(|tool| !tool.is_any_mcp_tool() && (mode != Mode::Plan || suits_plan_mode(tool))).collect()
}

/// The tools that `audience` is told of in a mode.
pub fn offered(audience: Audience, mode: Mode) -> Vec<&'static Declaration> {
    listed(mode).into_iter().filter(|tool| tool.offered_to.contains(&audience)).collect()
}

fn path_arg() -> Arg {
    Arg::required("path", ArgKind::Path).also(&[
        "file",
        "file_path",
        "filename",
        "from",
        "source",
        "target_file",
        "absolute_path",
    ])
}

fn folder_arg() -> Arg {
    Arg::optional("path", ArgKind::Path).also(&["cwd", "dir", "directory", "workdir", "dir_path"])
}

fn content_arg() -> Arg {
    Arg::required("content", ArgKind::Text).also(&["file_text"])
}
