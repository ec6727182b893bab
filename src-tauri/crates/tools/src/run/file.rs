//! `run_file`.

use codedrop_files::path;
use codedrop_protocol::{Call, one_line};

use super::toolchain::{ending, find_above};
use super::{listed, node, python};
use crate::command::{dotted, operand, require, words};
use crate::{Planned, Refusal, Run, View, Words};

/// The folder to run in, and the commands. The arguments go after the last.
type Start = (String, Vec<Words>);
type Starter = fn(&dyn View, &str) -> Planned<Start>;

const STARTERS: [(&[&str], Starter); 10] = [
    (&["py", "pyw"], python_file),
    (&["js", "mjs", "cjs"], |view, file| plain(view, &["node"], "", file)),
    (&["ts", "mts", "cts", "tsx", "jsx"], typescript_file),
    (&["go"], go_file),
    (&["rs"], rust_file),
    (&["java"], |view, file| plain(view, &["java"], "", file)),
    (&["sh", "bash"], |view, file| plain(view, &["bash", "sh"], "", file)),
    (&["zsh"], |view, file| plain(view, &["zsh"], "", file)),
    (&["ps1"], |view, file| plain(view, &["pwsh", "powershell"], "-NoProfile -ExecutionPolicy Bypass -File", file)),
    (&["bat", "cmd"], |view, file| require(view, &["cmd"]).and_then(|_| itself(view, file))),
];

const HINTS: &[(&str, &str)] = &[
    ("bad option: --experimental-strip-types", "This Node.js cannot run TypeScript. Add `tsx` with install_deps."),
    ("ModuleNotFoundError", "If that is a package, add it with install_deps."),
];

/// The file need not exist yet: a change in the same step may be about to write it.
pub(super) fn run_file(call: &Call, view: &dyn View) -> Planned<Run> {
    let file = view.resolve(call.required("path"))?;
    if view.is_folder(&file) {
        return Err(Refusal::error(format!("`{}` is a folder. Name the file to run.", path::shown(&file))));
    }
    let starter = STARTERS.iter().find(|(endings, _)| endings.contains(&ending(&file).as_str()));
    let (folder, mut commands) = starter.map_or(itself as Starter, |(_, starter)| *starter)(view, &file)?;
    if let Some(last) = commands.last_mut() {
        last.extend(listed(call, "args")?);
    }
    Ok(Run {
        timeout: call.integer("timeout"),
        outside_sandbox: call.flag(super::OUTSIDE_SANDBOX),
        reads: vec![file],
        hints: HINTS,
        ..Run::programs(&folder, commands)
    })
}

fn plain(view: &dyn View, programs: &[&str], options: &str, file: &str) -> Planned<Start> {
    Ok((String::new(), vec![words(&format!("{} {options}", require(view, programs)?), [operand("", file)])]))
}

fn itself(view: &dyn View, file: &str) -> Planned<Start> {
    if view.program(&dotted("", file)).is_none() {
        let endings: Vec<_> = STARTERS.iter().flat_map(|(endings, _)| endings.iter().copied()).collect();
        return Err(Refusal::error(format!(
            "`{}` is no executable file, and does not end in one of: {}. Use run_command.",
            one_line(file, 300),
            endings.join(", ")
        )));
    }
    Ok((String::new(), vec![vec![dotted("", file)]]))
}

fn python_file(view: &dyn View, file: &str) -> Planned<Start> {
    // uv and Poetry look for their project from the working folder.
    let lock = find_above(view, path::parent(file), &["uv.lock", "poetry.lock"]).unwrap_or_default();
    let folder = path::parent(&lock);
    let python = python::interpreter(view, path::parent(file), folder)?;
    Ok((folder.into(), vec![[python, vec![operand(folder, file)]].concat()]))
}

fn typescript_file(view: &dyn View, file: &str) -> Planned<Start> {
    let runners = ["tsx", "ts-node", "bun"];
    match runners.iter().find_map(|name| node::installed(view, path::parent(file), name)) {
        Some(runner) => Ok((String::new(), vec![vec![dotted("", &runner), operand("", file)]])),
        None => plain(view, &runners, "", file).or_else(|_| plain(view, &["node"], "--experimental-strip-types", file)),
    }
}

/// In a module the file's whole package is run, since `main` may be spread over several files.
fn go_file(view: &dyn View, file: &str) -> Planned<Start> {
    let Some(module) = find_above(view, path::parent(file), &["go.mod"]) else {
        return plain(view, &["go"], "run", file);
    };
    let folder = path::parent(&module);
    let package = path::parent(file);
    let has_main = |other: &String| view.text(other).is_some_and(|text| text.contains("\nfunc main()"));
    let mut siblings = view.files(package).shown;
    siblings.retain(|other| other != file && path::parent(other) == package && other.ends_with(".go"));
    let target = if siblings.iter().any(has_main) { file } else { package };
    Ok((folder.into(), vec![vec![require(view, &["go"])?, "run".into(), dotted(folder, target)]]))
}

fn rust_file(view: &dyn View, file: &str) -> Planned<Start> {
    if let Some(manifest) = find_above(view, path::parent(file), &["Cargo.toml"]) {
        let folder = path::parent(&manifest);
        let inner = path::beneath(file, folder).unwrap_or(file);
        let parts: Vec<_> = inner.trim_end_matches(".rs").split('/').collect();
        let target = match parts[..] {
            ["src", "main"] => Some(None),
            ["src", "bin", name] | ["src", "bin", name, "main"] => Some(Some(format!("--bin={name}"))),
            ["examples", name] | ["examples", name, "main"] => Some(Some(format!("--example={name}"))),
            _ => None,
        };
        if let Some(target) = target {
            require(view, &["cargo"])?;
            return Ok((folder.into(), vec![words("cargo run --quiet", target.into_iter().chain(["--".into()]))]));
        }
    }
    require(view, &["rustc"])?;
    let built =
        view.scratch_file().ok_or_else(|| Refusal::error("There is no folder to build in. Use run_command."))?;
    let compile = words("rustc --edition 2021 --crate-name main", [&operand("", file), "-o", &built]);
    Ok((String::new(), vec![compile, vec![built]]))
}
