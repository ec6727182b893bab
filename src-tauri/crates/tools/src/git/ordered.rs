//! The calls that the user orders by name, most of them for git.
//!
//! They are calls of the ordinary tools, so that a rule which names a tool holds for them. Their further arguments are
//! not declared, so no model can send them.

use std::collections::HashMap;

use codedrop_files::hash_of;
use codedrop_protocol::{Call, FoundCall, Output, one_line};
use serde_json::{Value, json};

use super::{Patch, Status, git, uncommitted_words};
use crate::{Effect, Planned, View};

pub(super) const EVERYTHING: &str = "everything";
pub(super) const SKIP_HOOKS: &str = "skip_hooks";
pub(super) const UNCOMMITTED: &str = "uncommitted";

/// What [`list_uncommitted`] found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Uncommitted {
    /// A line for each file that a commit of everything would hold, with the lines that it gains and loses.
    pub files: Vec<String>,
    /// The files that it would leave out, as secret or denied.
    pub withheld: Vec<String>,
    /// Changes with the diff.
    fingerprint: String,
}

impl Uncommitted {
    /// Whether a commit of everything would hold `path`.
    pub fn includes(&self, path: &str) -> bool {
        self.files.iter().any(|line| line.split(" | ").next() == Some(path))
    }

    /// By path, the lines that each of the files gains and loses.
    pub fn counts(&self) -> HashMap<&str, (usize, usize)> {
        fn counted(line: &str) -> Option<(&str, (usize, usize))> {
            let (path, counts) = line.rsplit_once(" | +")?;
            let (added, removed) = counts.split_once(" -")?;
            Some((path, (added.parse().ok()?, removed.parse().ok()?)))
        }
        self.files.iter().map(|line| counted(line).unwrap_or((line, (0, 0)))).collect()
    }

    /// From the output of [`list_uncommitted`].
    pub fn from_output(output: &str) -> Self {
        let marked = |mark| output.lines().filter_map(move |line| line.strip_prefix(mark)).map(String::from);
        Self { files: marked("+ ").collect(), withheld: marked("! ").collect(), fingerprint: marked("# ").collect() }
    }
}

fn call(tool: &str, arguments: Value) -> FoundCall {
    let args = arguments.as_object().cloned().unwrap_or_default();
    FoundCall { tool: tool.into(), block: 0, lead: String::new(), call: Ok(Call { args, sections: Vec::new() }) }
}

/// Runs a command line for up to `seconds`.
pub fn command(line: &str, seconds: u64) -> FoundCall {
    call("run_command", json!({ "command": line, "timeout": seconds }))
}

/// Lists what differs from the last commit, staged or not. Its output is for [`Uncommitted::from_output`].
pub fn list_uncommitted() -> FoundCall {
    call("git_diff", json!({ UNCOMMITTED: "list" }))
}

/// Gives the patch of what differs from the last commit, as a model may see it.
pub fn diff_uncommitted() -> FoundCall {
    call("git_diff", json!({ UNCOMMITTED: "patch" }))
}

/// Lists the latest `count` commits.
pub fn log(count: u64) -> FoundCall {
    call("git_log", json!({ "count": count }))
}

/// Stages all that is neither secret nor denied, and commits it with what is staged already.
pub fn commit_everything(message: &str) -> FoundCall {
    call("git_commit", json!({ "message": message, EVERYTHING: true }))
}

/// Commits these files alone, as they are on the disk. Whatever else is staged stays so.
pub fn commit_files(message: &str, files: &[&str]) -> FoundCall {
    call("git_commit", json!({ "message": message, "paths": files }))
}

/// The id and subject of the commit with this `message`, from what its call printed.
pub fn commit_heading(printed: &str, message: &str) -> String {
    // Git ends with a line such as `[main 1a2b3c4] Subject`, and then the files. A hook may print anything before it.
    let heading = printed.lines().rev().find_map(|line| {
        let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
        Some(format!("{} {subject}", place.rsplit_once(' ')?.1))
    });
    heading.unwrap_or_else(|| message.lines().next().unwrap_or_default().into())
}

/// Commits these files alone, and runs no hook: nobody is asked, and a model may have written one.
pub fn checkpoint(message: &str, files: &[&str]) -> FoundCall {
    call("git_commit", json!({ "message": message, "paths": files, SKIP_HOOKS: true }))
}

pub(super) fn plan_uncommitted(as_patch: bool) -> Planned<Effect> {
    git(
        |_| Ok(uncommitted_words()),
        move |printed, view| {
            let status = Status::new(printed)?;
            let patch = Patch::uncommitted(&status, &printed[2], view)?;
            Ok(if as_patch { patch.show() } else { listing(&status, &patch, view) })
        },
    )
}

fn listing(status: &Status, patch: &Patch, view: &dyn View) -> Output {
    let parts: HashMap<_, _> = patch.parts().collect();
    let mut text = String::new();
    for path in status.entries.iter().flat_map(|entry| entry.old_name().into_iter().chain([entry.path.as_str()])) {
        let name = one_line(path, 500);
        let hunks = parts.get(path).and_then(|part| part.split_once("\n@@")).unwrap_or_default().1;
        let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
        text += &match (view.shows(path), count('+'), count('-')) {
            (false, ..) => format!("! {name}\n"),
            (true, 0, 0) => format!("+ {name}\n"),
            (true, added, removed) => format!("+ {name} | +{added} -{removed}\n"),
        };
    }
    let whole: String = patch.parts().map(|(_, part)| part).collect();
    format!("{text}# {}", hash_of(whole.as_bytes())).into()
}
