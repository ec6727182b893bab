//! The package manager and the programs that a JavaScript project means.

use codedrop_files::path;
use serde_json::Value;

use super::toolchain::find_above;
use crate::View;
use crate::command::upwards;

/// Each lock file and its package manager.
pub(crate) const LOCKS: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
];

pub(crate) fn manifest(view: &dyn View, folder: &str) -> Option<Value> {
    serde_json::from_str(&view.text(&path::join(folder, "package.json"))?).ok()
}

/// The one that `packageManager` or a lock file names, here or at the top of a workspace.
pub(super) fn manager(view: &dyn View, folder: &str) -> &'static str {
    let named_in = |folder: &str| {
        let declared =
            manifest(view, folder).and_then(|manifest| Some(manifest["packageManager"].as_str()?.to_owned()));
        let by_name =
            declared.and_then(|declared| LOCKS.iter().find(|(_, name)| declared.split('@').next() == Some(name)));
        by_name.or_else(|| LOCKS.iter().find(|(lock, _)| view.exists(&path::join(folder, lock))))
    };
    upwards(folder).find_map(named_in).map_or("npm", |(_, name)| name)
}

/// The `test` script, unless it is the one that `npm init` writes.
pub(crate) fn test_script(view: &dyn View, folder: &str) -> Option<String> {
    let script = manifest(view, folder)?["scripts"]["test"].as_str()?.to_owned();
    Some(script).filter(|script| !script.contains("no test specified"))
}

/// The path of a program in the nearest `node_modules` that has it.
pub(super) fn installed(view: &dyn View, folder: &str, name: &str) -> Option<String> {
    find_above(view, folder, &[&format!("node_modules/.bin/{name}{}", if cfg!(windows) { ".cmd" } else { "" })])
}
