//! The servers that `mcp.json` and `.mcp.json` define, in the project and for the user.

use std::collections::BTreeMap;
use std::path::Path;

use codedrop_mcp::{Definition, Mistake};
use codedrop_protocol::one_line;
use serde_json::Value;

use crate::TrustState;
use crate::config::places_of;
use crate::config::settings::{parse_json, read_text};
use crate::workspace::Workspace;

const SERVERS: &str = "mcpServers";
const FILE: &str = "mcp.json";
const ROOT_FILE: &str = ".mcp.json";
const MAX_SERVERS: usize = 64;

/// A server as it is configured. A file that cannot be read stands as one entry, under its own name.
pub struct ServerEntry {
    pub name: String,
    pub file: String,
    pub target: String,
    pub trusted: bool,
    /// A mistake is given as `file:line: cause`.
    pub definition: Result<Definition, String>,
    pub is_file: bool,
}

impl Workspace {
    /// Of two servers with one name the nearer counts, but an untrusted one never displaces the user's own.
    pub fn server_entries(&self) -> Vec<ServerEntry> {
        entries(self)
    }
}

fn entries(workspace: &Workspace) -> Vec<ServerEntry> {
    let (root, trust) = (&workspace.project.root, &workspace.config.trust);
    // The file is read again here, so only what the user was shown is trusted.
    let agreed = |file: &str, name: &str, entry: &Value| {
        let (key, value) = (format!("{SERVERS}.{name}"), entry.to_string());
        trust.state == TrustState::Trusted
            && trust.requests.iter().any(|request| request.file == file && request.key == key && request.value == value)
    };
    let own = places_of(root, FILE).take(1).chain([(ROOT_FILE.to_owned(), root.join(ROOT_FILE))]);
    let mut all: Vec<_> =
        own.flat_map(|(file, path)| read(&path, &file, |name, entry| agreed(&file, name, entry))).collect();
    for path in [FILE, ROOT_FILE].map(|file| workspace.config_dir.join(file)) {
        all.extend(read(&path, &path.display().to_string(), |_, _| true));
    }
    all.sort_by_key(|(entry, _)| !entry.trusted);
    let mut names = std::collections::HashSet::new();
    all.retain(|(entry, disabled)| names.insert(entry.name.to_lowercase()) && !disabled);
    all.into_iter().map(|(entry, _)| entry).collect()
}

/// Each entry, and whether it is switched off.
fn read(path: &Path, file: &str, trusted: impl Fn(&str, &Value) -> bool) -> Vec<(ServerEntry, bool)> {
    let entry = |name: &str, target, trusted, definition, is_file| ServerEntry {
        name: name.into(),
        file: file.into(),
        target,
        trusted,
        definition,
        is_file,
    };
    let parsed =
        read_text(path, file).map(Option::unwrap_or_default).and_then(|text| Ok((servers_in(&text, file)?, text)));
    let (servers, text) = match parsed {
        Ok(parsed) => parsed,
        Err(problem) => return vec![(entry(file, String::new(), true, Err(problem), true), false)],
    };
    let each = servers.iter().map(|(name, server)| {
        let definition =
            Definition::read(server, |name| std::env::var(name).ok()).map_err(|Mistake { keys, cause }| {
                let line = line_of(&text, [SERVERS, name].into_iter().chain(keys.iter().map(String::as_str)));
                format!("{file}:{line}: in `{}`, {}", one_line(name, 60), one_line(&cause, 300))
            });
        (entry(name, Definition::shown(server), trusted(name, server), definition, false), server["disabled"] == true)
    });
    each.collect()
}

fn servers_in(text: &str, file: &str) -> Result<serde_json::Map<String, Value>, String> {
    let mut keys: BTreeMap<String, Value> = parse_json(text, file)?;
    let mistake = |key: &str, cause: String| Err(format!("{file}:{}: {cause}", line_of(text, [key])));
    match keys.remove(SERVERS) {
        Some(Value::Object(servers)) if servers.len() <= MAX_SERVERS => Ok(servers),
        Some(_) => mistake(SERVERS, format!("`{SERVERS}` must be an object with up to {MAX_SERVERS} servers by name")),
        None => match keys.iter().find(|(_, value)| value.is_object()) {
            Some((key, _)) => {
                mistake(key, format!("`{}` does not belong here; servers go inside `{SERVERS}`", one_line(key, 60)))
            }
            None => Ok(Default::default()),
        },
    }
}

/// The line of the last of `keys`, each of which is looked for after the one before.
fn line_of<'a>(text: &str, keys: impl IntoIterator<Item = &'a str>) -> usize {
    let after = |from: usize, key: &str| {
        let quoted = format!("\"{key}\"");
        let mut ends = text[from..].match_indices(&quoted).map(|(at, _)| from + at + quoted.len());
        let commented =
            |end: usize| text[..end].lines().next_back().is_some_and(|line| line.trim_start().starts_with("//"));
        ends.find(|end| text[*end..].trim_start().starts_with(':') && !commented(*end)).unwrap_or(from)
    };
    text[..keys.into_iter().fold(0, after)].matches('\n').count() + 1
}
