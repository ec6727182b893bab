//! Whether the manifests can be read, and agree with their lock files.

use codedrop_files::path;
use serde_json::Value;

use super::{Area, Project, named};
use crate::View;
use crate::run::node::LOCKS;
use crate::run::toolchain::{Package, Toolchain, find_above};

pub(super) fn check(project: &Project<'_>) -> Area {
    let mut area = Area::default();
    let manifests: Vec<_> = project.packages.iter().map(|package| &package.manifest).collect();
    if !manifests.is_empty() {
        area.facts.push(format!("Manifests: {}", named(&manifests)));
    } else if let Some(source) = project.sources().next() {
        area.find(
            format!("No manifest declares what sources such as {source} need"),
            "add pyproject.toml, package.json, Cargo.toml or go.mod",
        );
    }
    for package in &project.packages {
        // A project within a repository may be a member of a workspace, whose lock file is out of sight.
        let locks_seen = !project.in_repository || project.view.exists(".git");
        let Some(text) = project.view.text(&package.manifest) else { continue };
        let needs_lock = match package.toolchain {
            Toolchain::Node => {
                node(project.view, package, &text, &mut area).then(|| LOCKS.map(|(lock, _)| lock).to_vec())
            }
            Toolchain::Cargo => cargo(package, &text, &mut area).then(|| vec!["Cargo.lock"]),
            Toolchain::Go => text.lines().any(|line| line.starts_with("require")).then(|| vec!["go.sum"]),
            Toolchain::Python => {
                python(project.view, package, &text, &mut area);
                None
            }
            Toolchain::Maven | Toolchain::Gradle => None,
        };
        if needs_lock.is_some_and(|locks| locks_seen && find_above(project.view, &package.folder, &locks).is_none()) {
            area.find(
                format!("{} has dependencies, but no lock file", package.manifest),
                "call install_deps, and commit the lock file",
            );
        }
    }
    area
}

/// Gives whether it has dependencies.
fn node(view: &dyn View, package: &Package, text: &str, area: &mut Area) -> bool {
    let Package { folder, manifest: file, .. } = package;
    let manifest: Value = match serde_json::from_str(text) {
        Ok(manifest) => manifest,
        Err(error) => {
            area.find(format!("{file} is not valid JSON: {error}"), "mend it there");
            return false;
        }
    };
    let declared: Vec<_> =
        ["dependencies", "devDependencies"].iter().filter_map(|key| manifest[key].as_object()).flatten().collect();
    let names = |wanted: &dyn Fn(&str, &Value) -> bool| -> Vec<_> {
        declared.iter().filter(|(name, version)| wanted(name, version)).map(|(name, _)| *name).collect()
    };
    let loose = names(&|_, version| matches!(version.as_str(), Some("*" | "latest" | "")));
    area.find_any(&format!("{file} takes any version of"), &loose, "give each a range");
    let locks: Vec<_> =
        LOCKS.iter().map(|(lock, _)| path::join(folder, lock)).filter(|lock| view.exists(lock)).collect();
    if locks.len() > 1 {
        area.find_any("Several lock files compete", &locks, "keep the one of the package manager in use");
    }
    let lock =
        view.text(&path::join(folder, "package-lock.json")).and_then(|text| serde_json::from_str::<Value>(&text).ok());
    if let Some(locked) = lock.as_ref().and_then(|lock| lock["packages"].get("")) {
        let stale = names(&|name, version| {
            locked["dependencies"][name] != *version && locked["devDependencies"][name] != *version
        });
        area.find_any(&format!("{file} and its lock file disagree about"), &stale, "call install_deps");
    }
    if find_above(view, folder, &[".pnp.cjs"]).is_none() {
        let missing = names(&|name, _| {
            !name.contains("..") && find_above(view, folder, &[&format!("node_modules/{name}")]).is_none()
        });
        area.find_any(&format!("{file} declares packages that are not installed"), &missing, "call install_deps");
    }
    !declared.is_empty()
}

/// Gives whether it has dependencies.
fn cargo(package: &Package, text: &str, area: &mut Area) -> bool {
    let Some(manifest) = toml(&package.manifest, text, area) else { return false };
    let declared: Vec<_> = ["dependencies", "dev-dependencies"]
        .iter()
        .filter_map(|key| manifest.get(*key)?.as_table())
        .flatten()
        .collect();
    let is_loose = |spec: &toml::Value| spec.get("version").unwrap_or(spec).as_str() == Some("*");
    let loose: Vec<_> = declared.iter().filter(|(_, spec)| is_loose(spec)).map(|(name, _)| *name).collect();
    area.find_any(&format!("{} takes any version of", package.manifest), &loose, "give each a version");
    !declared.is_empty()
}

fn python(view: &dyn View, package: &Package, text: &str, area: &mut Area) {
    if package.manifest.ends_with(".toml") {
        toml(&package.manifest, text, area);
    }
    let file = path::join(&package.folder, "requirements.txt");
    let text = view.text(&file).unwrap_or_default();
    let lines = (1..).zip(text.lines().map(|line| line.split(['#', ';']).next().unwrap_or_default().trim()));
    let is_loose = |line: &str| line.starts_with(char::is_alphanumeric) && !line.contains(['=', '<', '>', '@', '/']);
    let loose: Vec<_> =
        lines.filter(|(_, line)| is_loose(line)).map(|(number, line)| format!("{line} (line {number})")).collect();
    area.find_any(&format!("{file} takes any version of"), &loose, "pin each, as in `name==1.2.3`");
}

fn toml(file: &str, text: &str, area: &mut Area) -> Option<toml::Table> {
    let report = |error: toml::de::Error| {
        let line = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default().matches('\n').count() + 1;
        area.find(format!("{file}, line {line}, is not valid TOML: {}", error.message()), "mend it there");
    };
    text.parse().map_err(report).ok()
}
