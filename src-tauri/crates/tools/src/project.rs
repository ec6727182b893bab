//! What the model keeps about a project.

use codedrop_files::{Draft, decode};
use codedrop_policy::CONFIG_FOLDERS;
use codedrop_protocol::{Body, Call, Class, Declaration, Output};

use crate::change::written;
use crate::{Plan, Planned, Refusal, Tool, content_arg};

pub(crate) fn tools() -> Vec<Tool> {
    let about = "Adds a lasting fact about this project to Memory.md, which later chats are given.";
    let declaration =
        Declaration::new("update_memory", Class::Change, about).arg(content_arg()).body(Body::Content("content"));
    vec![Tool { declaration, plan: Plan::Change(update_memory) }]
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
