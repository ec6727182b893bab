//! Which toolchain a path belongs to: the one whose manifest is nearest above it.

use codedrop_files::path;
use codedrop_protocol::one_line;

use crate::command::{dotted, require, upwards, words};
use crate::{Planned, Refusal, View, Words};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Toolchain {
    Cargo,
    Go,
    Maven,
    Gradle,
    Python,
    Node,
}

pub(crate) const PYTHON: &[&str] = &["py", "pyi", "pyw"];
pub(crate) const JAVASCRIPT: &[&str] = &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte"];

/// Each toolchain's manifests and the endings of its sources. Of several in one folder, the first comes first.
const TABLE: [(Toolchain, &[&str], &[&str]); 6] = [
    (Toolchain::Cargo, &["Cargo.toml"], &["rs"]),
    (Toolchain::Go, &["go.mod"], &["go"]),
    (Toolchain::Maven, &["pom.xml"], &["java", "kt"]),
    (
        Toolchain::Gradle,
        &["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
        &["java", "kt"],
    ),
    (
        Toolchain::Python,
        &["pyproject.toml", "requirements.txt", "setup.py", "setup.cfg", "pytest.ini", "tox.ini"],
        PYTHON,
    ),
    (Toolchain::Node, &["package.json"], JAVASCRIPT),
];

/// A folder with a manifest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Package {
    pub toolchain: Toolchain,
    pub folder: String,
    /// Its path.
    pub manifest: String,
}

pub(crate) fn ending(path: &str) -> String {
    path::name(path).rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).unwrap_or_default()
}

pub(crate) fn is_source(path: &str) -> bool {
    TABLE.iter().any(|(_, _, endings)| endings.contains(&ending(path).as_str()))
}

pub(crate) fn is_manifest(path: &str) -> bool {
    TABLE.iter().any(|(_, manifests, _)| manifests.contains(&path::name(path)))
}

/// `path` if it is a folder, and otherwise the folder that it is in.
pub(crate) fn folder_of<'a>(view: &dyn View, path: &'a str) -> &'a str {
    if view.is_folder(path) { path } else { path::parent(path) }
}

/// The packages in and above `path`, nearest first. A source or a manifest belongs to its own toolchain alone.
pub(crate) fn above(view: &dyn View, path: &str) -> Vec<Package> {
    let name = path::name(path);
    let ending = ending(path);
    let claims = |manifests: &[&str], endings: &[&str]| manifests.contains(&name) || endings.contains(&ending.as_str());
    let chosen = !view.is_folder(path) && (is_manifest(path) || is_source(path));
    let mut found = Vec::new();
    for folder in upwards(folder_of(view, path)) {
        for (toolchain, manifests, _) in
            TABLE.iter().filter(|(_, manifests, endings)| !chosen || claims(manifests, endings))
        {
            let manifest = manifests.iter().map(|name| path::join(folder, name)).find(|file| view.exists(file));
            found.extend(manifest.map(|manifest| Package { toolchain: *toolchain, folder: folder.into(), manifest }));
        }
    }
    found
}

/// The packages among `files`, outermost first.
pub(crate) fn among(files: &[String]) -> Vec<Package> {
    let mut found: Vec<Package> = Vec::new();
    for (toolchain, manifests, _) in TABLE {
        for file in manifests.iter().flat_map(|name| files.iter().filter(move |file| path::name(file) == *name)) {
            let folder = path::parent(file);
            if !found.iter().any(|known| known.toolchain == toolchain && known.folder == folder) {
                found.push(Package { toolchain, folder: folder.into(), manifest: file.clone() });
            }
        }
    }
    found.sort_by_key(|package| package.manifest.matches('/').count());
    found
}

/// The `usable` packages of the nearest folder that has any. With none above `path`, the only one beneath it will do.
pub(crate) fn nearest(view: &dyn View, path: &str, usable: impl Fn(&Package) -> bool) -> Planned<Vec<Package>> {
    let mut found: Vec<_> = above(view, path).into_iter().filter(&usable).collect();
    if let Some(folder) = found.first().map(|first| first.folder.clone()) {
        found.retain(|package| package.folder == folder);
    } else if view.is_folder(path) {
        let beneath: Vec<_> = among(&view.files(path).shown).into_iter().filter(&usable).collect();
        let is_inner = |inner: &Package| {
            beneath
                .iter()
                .any(|outer| outer.folder != inner.folder && path::beneath(&inner.folder, &outer.folder).is_some())
        };
        found = beneath.iter().filter(|package| !is_inner(package)).cloned().collect();
        if found.iter().any(|package| package.folder != found[0].folder) {
            return Err(ambiguous(&found));
        }
    }
    Ok(found)
}

pub(crate) fn manifests(packages: &[Package]) -> String {
    one_line(&packages.iter().map(|package| package.manifest.as_str()).collect::<Vec<_>>().join(", "), 600)
}

pub(crate) fn ambiguous(packages: &[Package]) -> Refusal {
    Refusal::error(format!("There are several manifests: {}. Set `path` to one of them.", manifests(packages)))
}

/// The nearest of `names` in or above `folder`.
pub(crate) fn find_above(view: &dyn View, folder: &str, names: &[&str]) -> Option<String> {
    upwards(folder)
        .flat_map(|folder| names.iter().map(move |name| path::join(folder, name)))
        .find(|file| view.exists(file))
}

/// Maven or Gradle, through the project's wrapper script if it has one.
pub(crate) fn java_builder(view: &dyn View, package: &Package) -> Planned<Words> {
    let (program, wrapper, on_windows, quiet) = match package.toolchain {
        Toolchain::Maven => ("mvn", "mvnw", "mvnw.cmd", "--batch-mode"),
        _ => ("gradle", "gradlew", "gradlew.bat", "--console=plain"),
    };
    let Some(script) = find_above(view, &package.folder, &[if cfg!(windows) { on_windows } else { wrapper }]) else {
        return Ok(vec![require(view, &[program])?, quiet.into()]);
    };
    // A zip or a copy from Windows loses the script's mode.
    let shell = if view.program(&dotted("", &script)).is_some() { "" } else { "sh" };
    Ok(words(shell, [dotted(&package.folder, &script).as_str(), quiet]))
}

pub(crate) fn toml(view: &dyn View, path: &str) -> Option<toml::Table> {
    view.text(path)?.parse().ok()
}
