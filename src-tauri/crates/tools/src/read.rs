//! Listing, reading and searching.

use codedrop_files::{Excerpt, Glob};
use codedrop_protocol::{Arg, ArgKind, CUT_MARK, Call, Class, Declaration, Output, Rest, Status, Trait, one_line};

use crate::nearby::{around_hits, outline_if_cut, with_near_paths};
use crate::{Effect, Plan, Planned, Refusal, Tool, View, folder_arg, path_arg};

const MAX_FILES: usize = 50;
const MAX_LISTING_BYTES: usize = 16 * 1024;

pub(crate) fn tools() -> Vec<Tool> {
    let tool = |declaration, plan| Tool { declaration, plan: Plan::Effect(plan) };
    let read = |name, about| Declaration::new(name, Class::Read, about);
    let line = |name| Arg::optional(name, ArgKind::Integer);
    vec![
        tool(read("list_dir", "Lists a folder.").alias("list_files").arg(folder_arg()), |call| listing(call, 1)),
        tool(
            read("tree", "Shows a folder's tree, 3 levels by default. `pattern` is a glob, to find files by name.")
                .with(Trait::Core)
                .arg(folder_arg())
                .arg(line("depth").also(&["max_depth"]))
                .arg(Arg::optional("pattern", ArgKind::Path)),
            |call| listing(call, call.integer("depth").unwrap_or(if call.text("pattern").is_some() { 64 } else { 3 })),
        ),
        tool(
            read("read_file", "Reads a file, up to 2,000 lines at a time.")
                .with(Trait::Core)
                .with(Trait::Quick)
                .alias("read_file_range")
                .arg(path_arg())
                .arg(line("start_line"))
                .arg(line("end_line")),
            read_file,
        ),
        tool(
            read("read_multiple_files", "Reads several files. Repeat `path:` for each.")
                .with(Trait::Core)
                .arg(Arg::required("paths", ArgKind::Paths).also(&["path", "files"])),
            read_multiple_files,
        ),
        tool(
            read("search_files", "Finds the lines that match a regex. `file_pattern` is a glob.")
                .with(Trait::Core)
                .alias("search_in_files")
                .arg(folder_arg())
                .arg(Arg::required("pattern", ArgKind::Line).also(&["query", "regex"]))
                .arg(Arg::optional("file_pattern", ArgKind::Path).also(&["glob", "include"])),
            search_files,
        ),
    ]
}

pub(crate) fn reading(
    paths: Vec<String>,
    look: impl FnOnce(&dyn View) -> Planned<Output> + 'static,
) -> Planned<Effect> {
    Ok(Effect::Read { paths, look: Box::new(look) })
}

fn listing(call: &Call, depth: u64) -> Planned<Effect> {
    let path = call.text("path").unwrap_or(".").to_owned();
    let glob = call.text("pattern").map(Glob::new).transpose()?;
    reading(vec![path.clone()], move |view| show_folder(view, &path, depth.clamp(1, 64) as usize, glob.as_ref()))
}

/// A folder as a model is shown it.
pub fn show_folder(view: &dyn View, path: &str, depth: usize, glob: Option<&Glob>) -> Planned<Output> {
    let advice = "list a subfolder, or use `tree` with a `pattern`";
    Ok(
        match view.tree(path, depth, glob, MAX_LISTING_BYTES).map_err(|refusal| with_near_paths(view, path, refusal))? {
            (tree, _) if tree.is_empty() => "There is nothing to list. Ignored files are left out.".into(),
            (tree, true) => Output::default().quote(tree, Rest::Start { advice: advice.into() }),
            (tree, false) => Output::default()
                .quote(tree, Rest::Start { advice: advice.into() })
                .say(format!("{CUT_MARK} {advice}]")),
        },
    )
}

fn read_file(call: &Call) -> Planned<Effect> {
    let path = call.required("path").to_owned();
    let first = call.integer("start_line").unwrap_or(1).max(1);
    let last = call.integer("end_line");
    if last.is_some_and(|last| last < first) {
        return Err(Refusal::error("`end_line` comes before `start_line`. Lines count from 1."));
    }
    reading(vec![path.clone()], move |view| read_lines(view, &path, first, last))
}

fn read_multiple_files(call: &Call) -> Planned<Effect> {
    let paths: Vec<String> = call.texts("paths").into_iter().map(String::from).collect();
    if paths.len() > MAX_FILES {
        return Err(Refusal::error(format!(
            "One call reads at most {MAX_FILES} files. Ask for the most useful ones first."
        )));
    }
    reading(paths.clone(), move |view| {
        let mut output = Output::default();
        let mut status = Status::Ok;
        for path in &paths {
            match read_lines(view, path, 1, None) {
                Ok(shown) => output = output.then(shown),
                Err(refusal) => {
                    if status != Status::Denied {
                        status = refusal.status;
                    }
                    output = output.then(refusal.output);
                }
            }
        }
        if status == Status::Ok { Ok(output) } else { Err(Refusal { status, output }) }
    })
}

fn read_lines(view: &dyn View, path: &str, first: u64, last: Option<u64>) -> Planned<Output> {
    let excerpt = view.read(path, first, last).map_err(|refusal| with_near_paths(view, path, refusal))?;
    let outline = outline_if_cut(view, path, excerpt.text.len(), excerpt.cut);
    Ok(show_excerpt(path, excerpt)?.then(outline))
}

/// A part of a file as a model is shown it.
pub fn show_excerpt(path: &str, excerpt: Excerpt) -> Planned<Output> {
    let Excerpt { text, first, count, total, cut, binary, notes, .. } = excerpt;
    let path = one_line(path, 300);
    let next = first + count;
    if let Some(kind) = binary {
        return Ok(format!("`{path}` is a binary file ({kind}).").into());
    } else if count == 0 && first == 1 {
        return Ok(format!("`{path}` is empty.").into());
    } else if count == 0 {
        return Err(Refusal::error(format!(
            "`{path}` has only {} lines. Ask for an earlier `start_line`.",
            total.unwrap_or(first - 1)
        )));
    }
    let of = total.map(|total| format!(" of {total}")).unwrap_or_default();
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
    let long_line = if text.ends_with('\n') { "" } else { "this line is longer; search in it, or " };
    let more = cut.then(|| format!("{long_line}read on with `start_line: {next}`"));
    Ok(Output::default().heading(format!("{path}, "), format!("{of}{notes}:")).quote(text, Rest::Lines { first, more }))
}

fn search_files(call: &Call) -> Planned<Effect> {
    let path = call.text("path").unwrap_or(".").to_owned();
    let pattern = call.required("pattern").to_owned();
    let glob = call.text("file_pattern").map(Glob::new).transpose()?;
    if pattern.is_empty() {
        return Err(Refusal::error("`pattern` is empty. To find files by name, use `tree` with a `pattern`."));
    }
    reading(vec![path.clone()], move |view| {
        let hits =
            view.search(&path, &pattern, glob.as_ref()).map_err(|refusal| with_near_paths(view, &path, refusal))?;
        let advice = "there are more matches; narrow `path`, `pattern` or `file_pattern`";
        let mut output = if hits.lines.is_empty() {
            let quoted = ['"', '\''].iter().any(|quote| pattern.starts_with(*quote) && pattern.ends_with(*quote));
            let hint = if quoted {
                "The quotes count as part of the pattern."
            } else {
                "Start it with `(?i)` to ignore case."
            };
            format!("No line matches the pattern. {hint} Ignored files are left out.").into()
        } else {
            Output::default().quote(hits.lines.join("\n"), Rest::Start { advice: advice.into() })
        };
        let notes = [
            hits.cut.then(|| format!("{CUT_MARK} {advice}]")),
            (hits.hidden > 0).then(|| format!("Files left out as secret or denied: {}.", hits.hidden)),
            (!hits.unreadable.is_empty())
                .then(|| format!("Not searched to the end: {}", one_line(&hits.unreadable.join(", "), 300))),
        ];
        for note in notes.into_iter().flatten() {
            output = output.say(note);
        }
        Ok(output.then(around_hits(view, &hits.lines)))
    })
}
