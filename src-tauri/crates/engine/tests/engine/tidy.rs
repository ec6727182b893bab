//! Guards the architecture's invariants in the source itself.

use std::path::{Path, PathBuf};

/// A crate depends only on crates before it.
const LAYERS: [&str; 16] = [
    "protocol", "policy", "host", "files", "process", "history", "code", "mcp", "web", "tools", "project", "engine",
    "words", "agent", "bridge", "cli",
];

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

fn crates() -> Vec<(String, PathBuf)> {
    let entries = std::fs::read_dir(repository().join("src-tauri/crates")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), entry.path())).collect()
}

/// Each source file, without its unit tests and its comments.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let read = |path: PathBuf| {
        if path.is_dir() {
            return sources(&path);
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let code =
            text.split("#[cfg(test)]").next().unwrap().lines().filter(|line| !line.trim_start().starts_with("//"));
        vec![(path, code.collect::<Vec<_>>().join("\n"))]
    };
    std::fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

#[test]
fn a_crate_depends_only_on_those_above_it() {
    let layer =
        |name: &str| LAYERS.iter().position(|layer| *layer == name).unwrap_or_else(|| panic!("{name} has no layer"));
    for (name, folder) in crates() {
        let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        for used in manifest.lines().filter_map(|line| line.strip_prefix("codedrop-")?.split(['.', ' ']).next()) {
            assert!(layer(used) < layer(&name), "{name} depends on {used}");
        }
    }
}

#[test]
fn only_the_right_crates_touch_the_disk_start_programs_or_approve() {
    type Applies = fn(&str) -> bool;
    let rules: [(&[&str], Applies); 4] = [
        (&["std::fs", "std::net", "std::env"], |name| ["protocol", "policy", "tools"].contains(&name)),
        (&["fs::write", "fs::remove", "fs::rename", "File::create", ".write(true)"], |name| name == "files"),
        (&["Command::new("], |name| !["process", "cli"].contains(&name)),
        (&["Answer::Approve", ".add_project(", ".add_rule(", ".set_mode(", ".trust("], |name| name == "bridge"),
    ];
    for (name, folder) in crates() {
        for (path, code) in sources(&folder.join("src")) {
            let banned = rules.iter().filter(|(_, applies)| applies(&name)).flat_map(|(words, _)| *words);
            assert_eq!(banned.into_iter().find(|word| code.contains(**word)), None, "in {}", path.display());
        }
    }
}
