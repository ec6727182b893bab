//! Changing files.

use std::collections::HashMap;

use codedrop_files::{Draft, Edit, Rewrite, parse_patch};
use codedrop_protocol::{Arg, ArgKind, Body, Call, Class, Declaration, Output, Trait, one_line};

use crate::{Plan, Planned, Refusal, Tool, content_arg, path_arg, placeholder, plausibility};

pub(crate) fn tools() -> Vec<Tool> {
    let tool = |declaration, plan| Tool { declaration, plan: Plan::Change(plan) };
    let change = |name, about| Declaration::new(name, Class::Change, about);
    let with_content =
        |name, about| change(name, about).arg(path_arg()).arg(content_arg()).body(Body::Content("content"));
    let search = || Arg::optional("search", ArgKind::Text).also(&["old_string", "old_text", "old_str"]);
    let replace = || Arg::optional("replace", ArgKind::Text).also(&["new_string", "new_text", "new_str"]);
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
            with_content("create_file", "Like write_file, but never overwrites.")
                .with(Trait::Additive)
                .with(Trait::CreatesFiles),
            create_file,
        ),
        tool(with_content("append_file", "Adds content to the end of a file.").with(Trait::Additive), |call, draft| {
            let content = call.required("content");
            written_whole(draft.append(call.required("path"), content)?, content)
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
            multi_write_file,
        ),
        tool(
            change("batch_create", "Creates several files, as JSON.")
                .with(Trait::Additive)
                .arg(Arg::required("files", ArgKind::Objects(vec![path_arg(), content_arg()]))),
            |call, draft| each(&call.objects("files"), "file", |file| create_file(file, draft)),
        ),
        tool(
            change("apply_diff", "Applies a unified diff of one or more files, given in the next block.")
                .with(Trait::AppliesPatches)
                .with(Trait::Core)
                .arg(Arg::required("diff", ArgKind::Text).also(&["content", "patch", "input"]))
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
    let mut output = Output::default();
    for (index, part) in parts.iter().enumerate() {
        output = output.then(plan(part).map_err(|refusal| in_part(refusal, noun, index, parts.len()))?);
    }
    Ok(output)
}

fn in_part(refusal: Refusal, noun: &str, index: usize, count: usize) -> Refusal {
    if count > 1 { refusal.within(format!("In {noun} {} of {count}:", index + 1)) } else { refusal }
}

/// What to say of a rewrite, unless it drops code for a placeholder or breaks a notebook.
pub(crate) fn written(rewrite: Rewrite) -> Planned<Output> {
    placeholder::refuse(&rewrite)?;
    let warning = plausibility::File::new(&rewrite).check_json()?;
    let Rewrite { path, old, new, lines } = rewrite;
    let path = one_line(&path, 300);
    let count = || new.lines().count();
    let output = Output::from(match (old, &lines[..]) {
        (None, _) => format!("Created {path} (lines: {}).", count()),
        (Some(old), _) if old == new => format!("The text of {path} is as it was."),
        (_, []) => format!("Wrote {path} (lines: {}).", count()),
        (_, [line]) => format!("Edited {path} at line {line}."),
        (_, lines) => format!("Edited {path} in {} places.", lines.len()),
    });
    Ok(warning.into_iter().fold(output, Output::say))
}

/// What to say of a rewrite that takes `content` as it is, unless that is plainly not the file's text.
fn written_whole(rewrite: Rewrite, content: &str) -> Planned<Output> {
    plausibility::File::new(&rewrite).check(content, None)?;
    written(rewrite)
}

fn write_file(call: &Call, draft: &mut Draft<'_>) -> Planned<Output> {
    match call.text("content") {
        Some(content) => written_whole(draft.write(call.required("path"), content)?, content),
        None => edit_file(call, draft),
    }
}

fn create_file(call: &Call, draft: &mut Draft<'_>) -> Planned<Output> {
    let content = call.required("content");
    written_whole(draft.create(call.required("path"), content)?, content)
}

fn edits_of(call: &Call) -> impl Iterator<Item = Edit<'_>> {
    let all = call.flag("all");
    let inline =
        call.text("search").map(|search| Edit { search, replace: call.required("replace"), section: false, all });
    let sections = call.sections.iter().map(move |section| Edit {
        search: &section.search,
        replace: &section.replace,
        section: true,
        all,
    });
    inline.into_iter().chain(sections)
}

fn edit_file(call: &Call, draft: &mut Draft<'_>) -> Planned<Output> {
    let edits: Vec<_> = edits_of(call).collect();
    edit_one_file(draft, call.required("path"), &edits, |refusal, index| {
        in_part(refusal, "section", index, edits.len())
    })
}

/// Each file's edits are made together, so that it is decoded and spliced once.
fn multi_write_file(call: &Call, draft: &mut Draft<'_>) -> Planned<Output> {
    let parts = call.objects("edits");
    let mut indexes_by_path: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, part) in parts.iter().enumerate() {
        indexes_by_path.entry(part.required("path")).or_default().push(index);
    }
    let mut output = Output::default();
    for path in parts.iter().map(|part| part.required("path")) {
        let Some(indexes) = indexes_by_path.remove(path) else { continue };
        let edits: Vec<_> = indexes.iter().flat_map(|index| edits_of(&parts[*index])).collect();
        let name = |refusal, at: usize| in_part(refusal, "edit", indexes[at], parts.len());
        output = output.then(edit_one_file(draft, path, &edits, name)?);
    }
    Ok(output)
}

/// `name` adds to a refusal which edit it is about.
fn edit_one_file(
    draft: &mut Draft<'_>,
    path: &str,
    edits: &[Edit<'_>],
    name: impl Fn(Refusal, usize) -> Refusal,
) -> Planned<Output> {
    let rewrite = draft.edit_all(path, edits).map_err(|failed| match failed.edit {
        Some(index) => name(failed.error.into(), index),
        None => failed.error.into(),
    })?;
    let file = plausibility::File::new(&rewrite);
    for (index, edit) in edits.iter().enumerate() {
        file.check(edit.replace, Some(edit.search)).map_err(|refusal| name(refusal, index))?;
    }
    written(rewrite)
}

fn apply_diff(call: &Call, draft: &mut Draft<'_>) -> Planned<Output> {
    each(&parse_patch(call.required("diff"), call.text("path"))?, "file", |patch| {
        let source = one_line(patch.old.as_deref().unwrap_or_default(), 300);
        let Some(rewrite) = draft.patch(patch)? else { return Ok(format!("Moved {source} to the trash.").into()) };
        let file = plausibility::File::new(&rewrite);
        for (old, new) in patch.hunk_texts() {
            file.check(&new, patch.old.is_some().then_some(&old))?;
        }
        let target = one_line(&rewrite.path, 300);
        let output = written(rewrite)?;
        Ok(match (patch.moves, patch.copies) {
            (true, _) => format!("Renamed {source} to {target}.").into(),
            (_, true) => format!("Copied {source} to {target}.").into(),
            _ => output,
        })
    })
}
