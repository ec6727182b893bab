//! `format_code`. A formatter is given files, never a folder, so that it cannot reach one that the rules protect.

use std::collections::{BTreeMap, HashMap};

use codedrop_files::path;
use codedrop_policy::CONFIG_FOLDERS;
use codedrop_protocol::{Call, one_line};

use super::toolchain::{self, JAVASCRIPT, PYTHON, ending, find_above};
use super::{node, python};
use crate::command::{NO_MORE, dotted, operand, require, upwards, words};
use crate::{Planned, Refusal, Run, View, Words};

const MAX_FILES: usize = 1000;
/// `cmd.exe`, which runs prettier's shim, takes 8,191 characters.
const MAX_OPERAND_BYTES: usize = 6000;
const STYLES: &[&str] = &["css", "scss", "less"];
/// Prettier takes these too, but in a folder they are formatted only as part of a JavaScript package.
const DOCUMENTS: &[&str] = &["json", "jsonc", "md", "mdx", "html", "yaml", "yml", "graphql"];

/// The command for the files in a folder, as it is started from another.
type Formatter = fn(&dyn View, &str, &str) -> Planned<Words>;

const FORMATTERS: [(&[&[&str]], Formatter); 4] = [
    (&[PYTHON], ruff_or_black),
    (&[JAVASCRIPT, STYLES, DOCUMENTS], prettier),
    (&[&["go"]], |view, _, _| Ok(words(&require(view, &["gofmt"])?, ["-l", "-w"]))),
    (&[&["rs"]], rustfmt),
];

pub(super) fn format_code(call: &Call, view: &dyn View) -> Planned<Run> {
    let path = view.resolve(call.text("path").unwrap_or("."))?;
    let (mut files, withheld) = if view.is_folder(&path) {
        files_in(view, &path)
    } else {
        view.check_change(&path)?;
        (vec![path.clone()], 0)
    };
    files.retain(|file| formatter_of(file).is_some());
    if files.len() > MAX_FILES {
        return Err(Refusal::error(format!(
            "That is {} files, and the limit is {MAX_FILES}. Name a subfolder.",
            files.len()
        )));
    }
    // Prettier reads `.prettierignore` only in its working folder.
    let ignore = find_above(view, toolchain::folder_of(view, &path), &[".prettierignore"]).unwrap_or_default();
    let folder = path::parent(&ignore);
    let (mut found, mut groups, mut missing) = (HashMap::new(), BTreeMap::<Words, Vec<String>>::new(), Vec::new());
    for (file, index) in files.iter().filter_map(|file| Some((file, formatter_of(file)?))) {
        let home = path::parent(file);
        match found.entry((index, home)).or_insert_with(|| FORMATTERS[index].1(view, home, folder)) {
            Ok(command) => groups.entry(command.clone()).or_default().push(file.clone()),
            Err(refusal) if !missing.contains(refusal) => missing.push(refusal.clone()),
            Err(_) => {}
        }
    }
    let withheld = (withheld > 0).then(|| format!("Left alone as secret, protected or denied: {withheld}."));
    if groups.is_empty() {
        return Err(missing.into_iter().next().unwrap_or_else(|| {
            Refusal::error(format!(
                "There is nothing to format at `{}`. The formatters are for Python, Go, Rust, JavaScript and web files. {}",
                one_line(path::shown(&path), 300),
                withheld.unwrap_or_default()
            ).trim_end())
        }));
    }
    let commands = groups.iter().flat_map(|(command, files)| in_batches(command, files, folder)).collect();
    let skipped = missing.iter().map(|refusal| format!("Some files were skipped: {}", refusal.output.render()));
    let files: Vec<_> = groups.into_values().flatten().collect();
    Ok(Run {
        timeout: call.integer("timeout"),
        reads: files.clone(),
        changes: files,
        notes: skipped.chain(withheld).collect(),
        ..Run::programs(folder, commands)
    })
}

fn formatter_of(file: &str) -> Option<usize> {
    let ending = ending(file);
    FORMATTERS.iter().position(|(endings, _)| endings.iter().any(|endings| endings.contains(&ending.as_str())))
}

/// The files that people wrote and that may be changed, and the number of those that may not.
fn files_in(view: &dyn View, folder: &str) -> (Vec<String>, usize) {
    let found = view.files(folder);
    let wanted = |file: &String| {
        let name = path::name(file);
        let top = file.split('/').next().unwrap_or_default();
        let generated = name.contains(".min.") || node::LOCKS.iter().any(|(lock, _)| *lock == name);
        let stray = DOCUMENTS.contains(&ending(file).as_str())
            && find_above(view, path::parent(file), &["package.json"]).is_none();
        !generated && !stray && !CONFIG_FOLDERS.contains(&top) && name != ".mcp.json" && formatter_of(file).is_some()
    };
    let (free, guarded): (Vec<_>, Vec<_>) =
        found.shown.into_iter().filter(wanted).partition(|file| view.is_ordinary(file));
    let withheld = found.withheld.iter().filter(|path| view.is_folder(path) || formatter_of(path).is_some());
    (free, guarded.len() + withheld.count())
}

fn in_batches(command: &Words, files: &[String], folder: &str) -> Vec<Words> {
    let (mut batches, mut room): (Vec<Words>, usize) = (Vec::new(), 0);
    for file in files.iter().map(|file| operand(folder, file)) {
        if file.len() + 3 > room {
            batches.push(command.clone());
            room = MAX_OPERAND_BYTES;
        }
        room = room.saturating_sub(file.len() + 3);
        batches.last_mut().into_iter().for_each(|batch| batch.push(file.clone()));
    }
    batches
}

/// The one that `pyproject.toml` configures; otherwise the project's own before the system's, and ruff before black.
fn ruff_or_black(view: &dyn View, home: &str, folder: &str) -> Planned<Words> {
    let settings = find_above(view, home, &["pyproject.toml"]).and_then(|file| toolchain::toml(view, &file));
    let tool = |name: &str| settings.as_ref()?.get("tool")?.get(name);
    let black_only = tool("black").is_some() && tool("ruff").is_none_or(|ruff| ruff.get("format").is_none());
    let names: &[&str] = if black_only { &["black"] } else { &["ruff", "black"] };
    let own = names.iter().find_map(|name| python::installed(view, home, name));
    let program = own.map_or_else(|| require(view, names), |program| Ok(dotted(folder, &program)))?;
    let options = if path::name(&program).starts_with("ruff") { "format --force-exclude --no-cache" } else { "" };
    Ok([vec![program], words(options, NO_MORE)].concat())
}

fn prettier(view: &dyn View, home: &str, folder: &str) -> Planned<Words> {
    let own = node::installed(view, home, "prettier");
    let program = own.map_or_else(|| require(view, &["prettier"]), |program| Ok(dotted(folder, &program)))?;
    Ok([vec![program], words("--write --ignore-unknown", NO_MORE)].concat())
}

/// Without `skip_children` it would follow each `mod` into files that were not named.
fn rustfmt(view: &dyn View, home: &str, _: &str) -> Planned<Words> {
    require(view, &["rustfmt"])?;
    let edition = upwards(home).filter_map(|folder| toolchain::toml(view, &path::join(folder, "Cargo.toml"))).find_map(
        |manifest| {
            let own = manifest.get("package").and_then(|package| package.get("edition")?.as_str());
            let shared = || manifest.get("workspace")?.get("package")?.get("edition")?.as_str();
            own.or_else(shared).map(String::from)
        },
    );
    Ok(words("rustfmt --config skip_children=true", [format!("--edition={}", edition.as_deref().unwrap_or("2021"))]))
}
