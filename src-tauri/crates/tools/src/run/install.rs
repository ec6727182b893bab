//! `install_deps`.

use codedrop_files::path;
use codedrop_protocol::Call;

use super::toolchain::{self, Package, Toolchain, java_builder};
use super::{listed, node, python};
use crate::command::{LONG_SECONDS, NO_MORE, dotted, no_option, require, words};
use crate::{Planned, Refusal, Run, View, Words};

/// For each package manager: how it installs what is declared, how it adds packages, and its option for `dev`.
const MANAGERS: [(&str, &str, &str, &str); 8] = [
    ("npm", "install", "install", "--save-dev"),
    ("pnpm", "install", "add", "--save-dev"),
    ("yarn", "install", "add", "--dev"),
    ("bun", "install", "add", "--dev"),
    ("uv", "sync", "add", "--dev"),
    ("poetry", "install", "add", "--group=dev"),
    ("cargo", "fetch", "add", "--dev"),
    ("go", "mod download", "get", ""),
];

pub(super) fn install_deps(call: &Call, view: &dyn View) -> Planned<Run> {
    let path = view.resolve(call.text("path").unwrap_or("."))?;
    let dev = call.flag("dev");
    let added = requirements(listed(call, "packages")?, call.text("packages").is_some());
    added.iter().try_for_each(|package| no_option("packages", package).map(drop))?;
    let mut packages = toolchain::nearest(view, &path, |_| true)?;
    if packages.is_empty() {
        packages.push(unlisted(view, &path, &added)?);
    } else if packages.len() > 1 && !added.is_empty() {
        // The same name in another registry is a stranger's code.
        return Err(toolchain::ambiguous(&packages));
    }
    let mut run = Run::programs(&packages[0].folder, Vec::new());
    let mut commands = Vec::new();
    for package in &packages {
        let manager = match package.toolchain {
            Toolchain::Node => Some(node::manager(view, &package.folder)),
            Toolchain::Python => python::manager(view, &package.folder),
            Toolchain::Cargo => Some("cargo"),
            Toolchain::Go => Some("go"),
            Toolchain::Maven | Toolchain::Gradle => {
                commands.push(java(view, package, &added)?);
                continue;
            }
        };
        match MANAGERS.iter().find(|(name, ..)| Some(*name) == manager) {
            Some((name, install, ..)) if added.is_empty() => {
                commands.push(words(&format!("{} {install}", require(view, &[name])?), NO_MORE));
            }
            Some((name, _, add, for_dev)) => {
                let option = if dev { for_dev } else { "" };
                commands.push(words(&format!("{} {add} {option}", require(view, &[name])?), &added));
                run.changes.push(package.manifest.clone());
            }
            None => {
                commands.extend(pip(view, &package.folder, &added, dev)?);
                run.notes.extend(
                    (!added.is_empty()).then(|| "pip records nothing: add them to the requirements too.".into()),
                );
            }
        }
    }
    Ok(Run { program: crate::Program::Words(commands), timeout: Some(LONG_SECONDS), outside_sandbox: true, ..run })
}

/// A line may part its packages by commas, and put blanks within one: `flask >= 2, <4, requests`.
fn requirements(words: Vec<String>, from_line: bool) -> Vec<String> {
    const OPERATORS: [char; 5] = ['<', '>', '=', '!', '~'];
    if !from_line {
        return words.into_iter().map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()).collect();
    }
    let mut all: Vec<String> = Vec::new();
    for piece in words.iter().flat_map(|word| word.split_inclusive([',', '，'])) {
        let open = |last: &String| last.ends_with(OPERATORS) || last.matches('[').count() > last.matches(']').count();
        match all.last_mut() {
            Some(last) if open(last) || piece.starts_with(OPERATORS) => last.push_str(piece),
            _ => all.push(piece.into()),
        }
    }
    all.iter()
        .map(|package| package.trim_end_matches([',', '，']).to_owned())
        .filter(|package| !package.is_empty())
        .collect()
}

/// With no manifest yet, the sources tell the language, if they agree.
fn unlisted(view: &dyn View, path: &str, added: &[String]) -> Planned<Package> {
    let files = if view.is_folder(path) { view.files(path).shown } else { vec![path.to_owned()] };
    let has = |endings: &[&str]| files.iter().any(|file| endings.contains(&toolchain::ending(file).as_str()));
    let (toolchain, manifest) = match (has(toolchain::PYTHON), has(toolchain::JAVASCRIPT)) {
        (true, false) if !added.is_empty() => (Toolchain::Python, "requirements.txt"),
        (false, true) if !added.is_empty() => (Toolchain::Node, "package.json"),
        _ => {
            return Err(Refusal::error(
                "There is no manifest, such as package.json, requirements.txt, pyproject.toml, Cargo.toml or go.mod. Create one first.",
            ));
        }
    };
    Ok(Package { toolchain, folder: String::new(), manifest: manifest.into() })
}

/// Into the project's virtual environment, which is made if there is none: the system's Python is not ours to change.
fn pip(view: &dyn View, folder: &str, added: &[String], dev: bool) -> Planned<Vec<Words>> {
    let has = |name: &&str| view.exists(&path::join(folder, name));
    let for_dev = ["requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt"].into_iter().filter(|_| dev);
    let lists = std::iter::once("requirements.txt").chain(for_dev).filter(has);
    let wanted = match lists.flat_map(|list| ["-r".to_owned(), list.to_owned()]).collect::<Vec<_>>() {
        _ if !added.is_empty() => added.to_vec(),
        lists if !lists.is_empty() => lists,
        _ if ["pyproject.toml", "setup.py"].iter().any(has) => words("-e .", NO_MORE),
        _ => {
            return Err(Refusal::error(
                "There is no requirements.txt, pyproject.toml or setup.py. Name the `packages`.",
            ));
        }
    };
    let mut commands = Vec::new();
    let known = python::environment(view, folder);
    if known.is_none() {
        // What the user has installed system-wide goes on working.
        commands.push(words(&python::system(view)?, ["-m", "venv", "--system-site-packages", ".venv"]));
    }
    let lacks_pip = known.is_some() && python::installed(view, folder, "pip").is_none();
    let python = dotted(folder, &python::program_in(&known.unwrap_or_else(|| path::join(folder, ".venv")), "python"));
    let install = if lacks_pip && view.program("uv").is_some() {
        words("uv pip install --python", [python])
    } else {
        [vec![python], words("-m pip install", NO_MORE)].concat()
    };
    commands.push([install, wanted].concat());
    Ok(commands)
}

fn java(view: &dyn View, package: &Package, added: &[String]) -> Planned<Words> {
    if !added.is_empty() {
        return Err(Refusal::error(format!(
            "Add the dependency to {} with edit_file. The next build fetches it.",
            package.manifest
        )));
    }
    let goal = if package.toolchain == Toolchain::Maven { "dependency:resolve" } else { "dependencies" };
    Ok([java_builder(view, package)?, vec![goal.into()]].concat())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_of_packages_is_parted_as_it_was_meant() {
        let parted = |line: &str| super::requirements(line.split(' ').map(String::from).collect(), true);
        assert_eq!(parted("flask >= 2, <4, uvicorn[a, b]，six"), ["flask>=2,<4", "uvicorn[a,b]", "six"]);
        assert_eq!(parted("@types/node@^20 left-pad,react"), ["@types/node@^20", "left-pad", "react"]);
    }
}
