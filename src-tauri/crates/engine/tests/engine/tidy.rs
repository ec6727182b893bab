//! Guards the architecture's invariants in the source itself. Clippy guards who may write files and start programs.

use std::path::{Path, PathBuf};

/// A crate depends only on crates before it.
const LAYERS: [&str; 16] = [
    "protocol", "policy", "host", "files", "process", "history", "code", "mcp", "web", "tools", "project", "engine",
    "words", "agent", "bridge", "cli",
];
/// A module of the engine imports only modules before it.
const ENGINE_LAYERS: [&str; 5] = ["view", "store", "services", "turn", "api"];

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

fn crates() -> Vec<(String, PathBuf)> {
    let entries = std::fs::read_dir(repository().join("src-tauri/crates")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), entry.path())).collect()
}

/// A source file of a crate or of the desktop shell, without its unit tests and its comments.
struct Source {
    /// As in `engine/turn/mod.rs`, or `shell/main.rs`.
    name: String,
    code: String,
}

impl Source {
    fn is_in(&self, places: &[&str]) -> bool {
        places.iter().any(|place| self.name.starts_with(place))
    }

    fn has_word(&self, word: &str) -> bool {
        self.code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|found| found == word)
    }
}

fn sources() -> Vec<Source> {
    let mut pending: Vec<_> = crates().into_iter().map(|(name, folder)| (name, folder.join("src"))).collect();
    pending.push(("shell".into(), repository().join("src-tauri/src")));
    let mut found = Vec::new();
    while let Some((name, path)) = pending.pop() {
        if path.is_dir() {
            let entries = std::fs::read_dir(path).unwrap().map(Result::unwrap);
            pending.extend(entries.map(|entry| (format!("{name}/{}", entry.file_name().display()), entry.path())));
        } else if name.ends_with(".rs") && !name.ends_with("/tests.rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.split("#[cfg(test)]").next().unwrap().lines();
            let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
            found.push(Source { name, code });
        }
    }
    found
}

/// Fails with each file for which `fault` names something.
fn forbid(fault: impl Fn(&Source) -> Option<String>) {
    let faults: Vec<_> =
        sources().iter().filter_map(|source| Some(format!("{}: {}", source.name, fault(source)?))).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

fn first_of(source: &Source, texts: &[&str]) -> Option<String> {
    texts.iter().find(|text| source.code.contains(**text)).map(|text| (*text).to_owned())
}

#[test]
fn a_crate_depends_only_on_those_above_it() {
    let layer =
        |name: &str| LAYERS.iter().position(|layer| *layer == name).unwrap_or_else(|| panic!("{name} has no layer"));
    for (name, folder) in crates() {
        let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        for used in manifest.lines().filter_map(|line| line.strip_prefix("codedrop-")?.split(['.', ' ']).next()) {
            assert!(layer(used) < layer(&name), "{name} depends on {used}");
            assert!(
                name != "agent" || !["process", "policy"].contains(&used),
                "the agent goes round the gate by {used}"
            );
        }
    }
}

#[test]
fn inside_the_engine_imports_run_one_way() {
    forbid(|source| {
        let own = ENGINE_LAYERS.iter().position(|layer| source.name.starts_with(&format!("engine/{layer}/")))?;
        let reaches = |layer: &&&str| {
            ["crate::", "super::", "{", " "].iter().any(|lead| source.code.contains(&format!("{lead}{layer}::")))
        };
        // The view has a file of its own that is called `services`.
        let is_own_file = source.name == "engine/view/mod.rs" && !source.code.contains("crate::");
        let above = ENGINE_LAYERS[own + 1..]
            .iter()
            .filter(|_| !is_own_file)
            .find(reaches)
            .map(|layer| format!("imports {layer}"));
        above.or((ENGINE_LAYERS[own] != "api" && source.has_word("Engine")).then(|| "names Engine".into()))
    });
}

#[test]
fn only_the_store_and_the_history_have_sql() {
    let sql = ["rusqlite", "SELECT ", "INSERT ", "UPDATE ", "DELETE FROM"];
    forbid(|source| first_of(source, &sql).filter(|_| !source.is_in(&["engine/store/", "history/"])));
}

#[test]
fn the_pure_crates_do_no_input_or_output() {
    let effects = ["std::fs", "std::net", "std::env", "std::process"];
    forbid(|source| first_of(source, &effects).filter(|_| source.is_in(&["protocol/", "policy/", "tools/"])));
}

#[test]
fn every_crate_has_clippy_guard_its_writes_and_its_programs() {
    let guard = "#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]";
    forbid(|source| {
        let is_root = source.name.matches('/').count() == 1
            && ["/lib.rs", "/main.rs"].iter().any(|root| source.name.ends_with(root));
        (is_root && !source.code.contains(guard)).then(|| format!("lacks {guard}"))
    });
}

#[test]
fn the_bridge_holds_a_guest_and_no_engine() {
    forbid(|source| (source.is_in(&["bridge/"]) && source.has_word("Engine")).then(|| "names Engine".into()));
}

#[test]
fn only_the_terms_tell_the_doors_apart() {
    let tests = ["== Door::", "!= Door::", "| Door::", "Door::Mcp =>", "Door::Browser =>", "door, Door::"];
    // The guest checks that a relayed conversation is an MCP client's, which is about who calls, not how a turn runs.
    let exceptions = ["engine/services/terms.rs", "engine/api/guest"];
    forbid(|source| first_of(source, &tests).filter(|_| source.is_in(&["engine/"]) && !source.is_in(&exceptions)));
}

#[test]
fn no_code_outside_the_tools_knows_one_by_name() {
    // A name that is an everyday word, such as `tree`, also stands for other things.
    let tools = codedrop_tools::declarations().iter().filter(|tool| !tool.is_any_mcp_tool());
    let names = tools.flat_map(|tool| tool.names()).filter(|name| name.contains('_'));
    let quoted: Vec<_> = names.map(|name| format!("\"{name}\"")).collect();
    let quoted: Vec<_> = quoted.iter().map(String::as_str).collect();
    forbid(|source| first_of(source, &quoted).filter(|_| !source.is_in(&["tools/"])));
}
