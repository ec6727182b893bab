//! Changing files.

use codedrop_files::{Draft, Edit, Rewrite, parse_patch};
use codedrop_protocol::{Arg, ArgKind, Body, Call, Class, Declaration, Output, Trait, one_line};

use crate::{Plan, Planned, Tool, content_arg, path_arg, placeholder};

pub(crate) fn tools() -> Vec<Tool> {
    let tool = |declaration, plan| Tool { declaration, plan: Plan::Change(plan) };
    let change = |name, about| Declaration::new(name, Class::Change, about);
    let with_content =
        |name, about| change(name, about).arg(path_arg()).arg(content_arg()).body(Body::Content("content"));
    let search = || Arg::optional("search", ArgKind::Text).also(&["old_string", "old_text"]);
    let replace = || Arg::optional("replace", ArgKind::Text).also(&["new_string", "new_text"]);
    let all = || Arg::optional("all", ArgKind::Flag).also(&["replace_all"]);
    let to = || Arg::required("to", ArgKind::Path).also(&["destination", "new_path"]);
    let edit_fields = vec![path_arg(), Arg { required: true, ..search() }, Arg { required: true, ..replace() }, all()];
    vec![
        tool(
            with_content("write_file", "Writes a whole file, making its folders.")
                .with(Trait::Core)
                .alias("write_file_complete")
                .arg(search())
                .arg(replace()),
            write_file,
        ),
        tool(
            change("edit_file", "Replaces text that occurs once, or everywhere with `all: true`.")
                .with(Trait::Core)
                .arg(path_arg())
                .arg(search())
                .arg(replace())
                .arg(all())
                .body(Body::Sections),
            edit_file,
        ),
        tool(
            with_content("create_file", "Like write_file, but never overwrites.").with(Trait::Additive),
            |call, draft| written(draft.create(call.required("path"), call.required("content"))?),
        ),
        tool(with_content("append_file", "Adds content to the end of a file.").with(Trait::Additive), |call, draft| {
            written(draft.append(call.required("path"), call.required("content"))?)
        }),
        tool(change("delete_file", "Moves a file or folder to the trash.").arg(path_arg()), |call, draft| {
            Ok(format!("Moved to the trash{}.", with_inside(draft.delete(call.required("path"))?)).into())
        }),
        tool(
            change("rename_file", "Moves a file or folder. Never overwrites.").arg(path_arg()).arg(to()),
            |call, draft| {
                Ok(format!("Renamed{}.", with_inside(draft.rename(call.required("path"), call.required("to"))?)).into())
            },
        ),
        tool(
            change("copy_file", "Copies a file or folder. Never overwrites.")
                .with(Trait::Additive)
                .arg(path_arg())
                .arg(to()),
            |call, draft| {
                Ok(format!("Copied{}.", with_inside(draft.copy(call.required("path"), call.required("to"))?)).into())
            },
        ),
        tool(change("mkdir", "Makes a folder.").with(Trait::Additive).arg(path_arg()), |call, draft| {
            Ok(if draft.mkdir(call.required("path"))? { "Made the folder." } else { "The folder was there already." }
                .into())
        }),
        tool(
            change("multi_write_file", "Makes several edits, as JSON.")
                .arg(Arg::required("edits", ArgKind::Objects(edit_fields))),
            |call, draft| each(&call.objects("edits"), "edit", |edit| edit_file(edit, draft)),
        ),
        tool(
            change("batch_create", "Creates several files, as JSON.")
                .with(Trait::Additive)
                .arg(Arg::required("files", ArgKind::Objects(vec![path_arg(), content_arg()]))),
            |call, draft| {
                each(&call.objects("files"), "file", |file| {
                    written(draft.create(file.required("path"), file.required("content"))?)
                })
            },
        ),
        tool(
            change("apply_diff", "Applies a unified diff of one or more files, given in the next block.")
                .with(Trait::Core)
                .arg(Arg::required("diff", ArgKind::Text).also(&["content", "patch"]))
                .arg(Arg { required: false, ..path_arg() })
                .body(Body::Content("diff")),
            apply_diff,
        ),
    ]
}

fn with_inside(paths: usize) -> String {
    if paths > 1 { format!(", with the {} things in it", paths - 1) } else { String::new() }
}

/// Plans the parts of one call in order, and names the one that fails.
fn each<T>(parts: &[T], noun: &str, mut plan: impl FnMut(&T) -> Planned<Output>) -> Planned<Output> {
    parts.iter().enumerate().try_fold(Output::default(), |output, (index, part)| match plan(part) {
        Ok(more) => Ok(output.then(more)),
        Err(refusal) if parts.len() > 1 => Err(refusal.within(format!("In {noun} {} of {}:", index + 1, parts.len()))),
        Err(refusal) => Err(refusal),
    })
}

pub(crate) fn written(rewrite: Rewrite) -> Planned<Output> {
    placeholder::refuse(&rewrite)?;
    let Rewrite { path, old, new, lines } = rewrite;
    let (path, count) = (one_line(&path, 300), || new.lines().count());
    Ok(Output::from(match (old, &lines[..]) {
        (None, _) => format!("Created {path} (lines: {}).", count()),
        (Some(old), _) if old == new => format!("The text of {path} is as it was."),
        (_, []) => format!("Wrote {path} (lines: {}).", count()),
        (_, [line]) => format!("Edited {path} at line {line}."),
        (_, lines) => format!("Edited {path} in {} places.", lines.len()),
    }))
}

fn write_file(call: &Call, draft: &mut Draft<'_>) -> Planned<Output> {
    match call.text("content") {
        Some(content) => written(draft.write(call.required("path"), content)?),
        None => edit_file(call, draft),
    }
}

fn edit_file(call: &Call, draft: &mut Draft<'_>) -> Planned<Output> {
    let all = call.flag("all");
    let inline =
        call.text("search").map(|search| Edit { search, replace: call.required("replace"), section: false, all });
    let sections = call.sections.iter().map(|section| Edit {
        search: &section.search,
        replace: &section.replace,
        section: true,
        all,
    });
    each(&inline.into_iter().chain(sections).collect::<Vec<_>>(), "section", |edit| {
        written(draft.edit(call.required("path"), edit)?)
    })
}

fn apply_diff(call: &Call, draft: &mut Draft<'_>) -> Planned<Output> {
    each(&parse_patch(call.required("diff"), call.text("path"))?, "file", |patch| {
        let old = one_line(patch.old.as_deref().unwrap_or_default(), 300);
        match draft.patch(patch)? {
            None => Ok(format!("Moved {old} to the trash.").into()),
            Some(rewrite) if patch.moves || patch.copies => {
                placeholder::refuse(&rewrite)?;
                Ok(format!(
                    "{} {old} to {}.",
                    if patch.moves { "Renamed" } else { "Copied" },
                    one_line(&rewrite.path, 300)
                )
                .into())
            }
            Some(rewrite) => written(rewrite),
        }
    })
}
