//! The project as a whole: its health, its uncommitted changes, its skills and its memory.

mod health;
mod review;

use codedrop_files::{Draft, decode};
use codedrop_policy::CONFIG_FOLDERS;
use codedrop_protocol::{Arg, ArgKind, Audience, Body, Call, Class, Declaration, Output, Trait};

use crate::change::written;
use crate::read::reading;
use crate::{Effect, Plan, Planned, Refusal, Tool, content_arg};

pub(crate) fn tools() -> Vec<Tool> {
    let tool = |declaration, plan| Tool { declaration, plan: Plan::Effect(plan) };
    let read = |name, about| Declaration::new(name, Class::Read, about);
    let remembers = "Adds a lasting fact to the project's Memory.md. Later chats are given that file.";
    vec![
        tool(
            read(
                "project_health",
                "Checks dependencies, tests, docs and configuration. Each finding has evidence and a remedy.",
            ),
            |_| reading(vec![".".into()], health::report),
        ),
        tool(
            read(
                "review_changes",
                "Reviews the uncommitted changes. It covers security, logic and style, and includes new files.",
            )
            .only_for(Audience::NO_SUBAGENT),
            review::review_changes,
        ),
        Tool {
            declaration: Declaration::new("update_memory", Class::Change, remembers)
                .with(Trait::KeepsMemory)
                .arg(content_arg())
                .body(Body::Content("content")),
            plan: Plan::Change(update_memory),
        },
        tool(read("list_skills", "Lists the skills."), |_| Ok(Effect::Skills { name: None })),
        tool(
            read("use_skill", "Loads a skill's instructions.")
                .arg(Arg::required("name", ArgKind::Path).also(&["skill"])),
            |call| Ok(Effect::Skills { name: Some(call.required("name").into()) }),
        ),
    ]
}

/// Nothing is forgotten: the content replaces the file only if it repeats all of it.
fn update_memory(call: &Call, draft: &mut Draft<'_>) -> Planned<Output> {
    let content = format!("{}\n", call.required("content").trim_end());
    if content.trim().is_empty() {
        return Err(Refusal::error("`content` is empty. Send what should be remembered."));
    }
    let in_use = |file: &str| CONFIG_FOLDERS.iter().find(|folder| draft.exists(&format!("{folder}{file}")));
    let path = format!("{}/Memory.md", in_use("/Memory.md").or_else(|| in_use("")).unwrap_or(&CONFIG_FOLDERS[0]));
    let known = draft.bytes(&path).map(|bytes| decode(&bytes, None)).unwrap_or_default();
    let repeats = !known.trim().is_empty() && known.lines().all(|line| content.contains(line.trim()));
    written(if repeats { draft.write(&path, &content) } else { draft.append(&path, &content) }?)
}
