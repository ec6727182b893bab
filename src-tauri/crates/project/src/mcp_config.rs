//! The servers that `mcp.json` and `.mcp.json` define, in the project and for the user.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use codedrop_mcp::{Definition, Mistake};
use codedrop_policy::nearest;
use codedrop_protocol::one_line;
use jsonc_parser::ast::{ObjectProp, Value};

use crate::json::{JsonFile, bare, is_empty, is_remark};
use crate::text_file::places_of;
use crate::{ConfigWarning, TrustRequest, TrustState, WarningCause, Workspace, read_text};

const SERVERS: &str = "mcpServers";
const FILE: &str = "mcp.json";
const ROOT_FILE: &str = ".mcp.json";
const MAX_SERVERS: usize = 64;
const SWITCHES: [&str; 2] = ["enabled", "disabled"];
/// Other programs narrow a server's tools with these.
const TOOL_FILTERS: [&str; 7] =
    ["allowedtools", "blockedtools", "deniedtools", "disabledtools", "enabledtools", "excludetools", "includetools"];

/// A server as it is configured. A file that cannot be read stands as one entry, under its own name.
#[derive(Clone)]
pub struct ServerEntry {
    pub name: String,
    pub file: String,
    pub target: String,
    pub trusted: bool,
    /// A mistake is given as `file:line: cause`.
    pub definition: Result<Definition, String>,
    pub is_file: bool,
}

/// One entry of a file, before trust and nearer files have had their say.
struct TypedServer {
    entry: ServerEntry,
    enabled: bool,
    /// What the user is shown of it when they are asked for trust. `None` for a file that cannot be read.
    request: Option<TrustRequest>,
    warnings: Vec<ConfigWarning>,
}

impl Workspace {
    /// Of two servers with one name the nearer counts, but an untrusted one never displaces the user's own.
    pub fn server_entries(&self) -> Vec<ServerEntry> {
        let mut servers = self.typed_servers();
        servers.sort_by_key(|server| !server.entry.trusted);
        let mut names = HashSet::new();
        servers.retain(|server| names.insert(server.entry.name.to_lowercase()) && server.enabled);
        servers.into_iter().map(|server| server.entry).collect()
    }

    /// The unknown keys in the servers' entries, and the rules for a server that no file defines.
    pub(crate) fn server_warnings(&self) -> Vec<ConfigWarning> {
        let servers = self.typed_servers();
        let names: Vec<_> = servers.iter().map(|server| bare(&server.entry.name)).collect();
        let mut warnings: Vec<_> = servers.into_iter().flat_map(|server| server.warnings).collect();
        for configured in &self.config.rules {
            let Some(server) = configured.rule.mcp_server().map(bare) else { continue };
            // The user's own rules are for every project, so only a likely slip is worth a word.
            let is_general = matches!(configured.origin, codedrop_policy::Origin::UserFile { .. });
            let is_slip = nearest(&server, names.iter().map(String::as_str)).is_some();
            // Models know a server whose name is not plain under a name with a hash in it.
            let may_be_hashed = names.iter().any(|name| !name.is_ascii() || name.len() > 16);
            if !names.contains(&server) && (is_slip || !is_general && !may_be_hashed) {
                let cause = WarningCause::UnknownServer { rule: configured.rule.to_string() };
                warnings.push(ConfigWarning::at(None, cause));
            }
        }
        warnings
    }

    fn typed_servers(&self) -> Vec<TypedServer> {
        let root = &self.project.root;
        let trust = &self.config.trust;
        let mut servers: Vec<_> = project_files(root).flat_map(|(name, path)| read(&path, &name, root)).collect();
        for server in &mut servers {
            // The file is read again here, so only what the user was shown is trusted.
            let was_agreed = |request| trust.state == TrustState::Trusted && trust.requests.contains(request);
            server.entry.trusted = server.request.as_ref().is_none_or(was_agreed);
        }
        for path in [FILE, ROOT_FILE].map(|file| self.config_dir.join(file)) {
            servers.extend(read(&path, &path.display().to_string(), root));
        }
        servers
    }
}

/// The servers that a project's own files ask for.
pub(crate) fn trust_requests(root: &Path) -> impl Iterator<Item = TrustRequest> {
    project_files(root).flat_map(|(name, path)| read(&path, &name, root)).filter_map(|server| server.request)
}

fn project_files(root: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    places_of(root, FILE).take(1).chain([(ROOT_FILE.to_owned(), root.join(ROOT_FILE))])
}

fn read(path: &Path, file: &str, root: &Path) -> Vec<TypedServer> {
    let servers = read_text(path, file).and_then(|text| {
        let json = JsonFile::parse(text.as_deref().unwrap_or_default(), file)?;
        let entries = entries_in(&json)?;
        // Of two entries with one name the last counts, as in any JSON.
        let mut names = HashSet::new();
        let mut entries: Vec<_> = entries.iter().rev().filter(|entry| names.insert(entry.name.as_str())).collect();
        entries.reverse();
        Ok(entries.into_iter().map(|entry| server(&json, entry, file, root)).collect())
    });
    servers.unwrap_or_else(|problem| {
        let entry = ServerEntry {
            name: file.into(),
            file: file.into(),
            target: String::new(),
            trusted: true,
            definition: Err(problem),
            is_file: true,
        };
        vec![TypedServer { entry, enabled: true, request: None, warnings: Vec::new() }]
    })
}

fn entries_in<'a>(json: &'a JsonFile<'a>) -> Result<&'a [ObjectProp<'a>], String> {
    let Some(object) = &json.object else { return Ok(&[]) };
    let Some(servers) = object.get(SERVERS) else {
        let astray = object.properties.iter().find(|entry| entry.value.as_object().is_some());
        return astray.map_or(Ok(&[]), |entry| {
            let key = one_line(entry.name.as_str(), 60);
            Err(format!("{}: `{key}` does not belong here; servers go inside `{SERVERS}`", json.place(entry)))
        });
    };
    match &servers.value {
        Value::Object(servers) if servers.properties.len() <= MAX_SERVERS => Ok(&servers.properties),
        _ => Err(format!(
            "{}: `{SERVERS}` must be an object with up to {MAX_SERVERS} servers by name",
            json.place(servers)
        )),
    }
}

fn server(json: &JsonFile<'_>, typed: &ObjectProp<'_>, file: &str, root: &Path) -> TypedServer {
    let name = typed.name.as_str();
    let value = serde_json::Value::from(typed.value.clone());
    let variable = |name: &str| match name {
        "workspaceFolder" => root.to_str().map(str::to_owned),
        name => std::env::var(name).ok(),
    };
    let mut definition = Definition::read(&value, variable);
    let mut enabled = true;
    let mut warnings = Vec::new();
    for setting in typed.value.as_object().into_iter().flat_map(|object| &object.properties) {
        let key = setting.name.as_str();
        let mistake = |cause: &str| Err(Mistake { keys: vec![key.into()], cause: format!("`{key}` {cause}") });
        let is_unset = is_empty(&setting.value);
        match (bare(key).as_str(), truth_of(&setting.value)) {
            ("enabled" | "enable", Some(on)) => enabled &= on,
            ("disabled" | "disable", Some(off)) => enabled &= !off,
            _ if is_unset || is_remark(key) || Definition::KEYS.contains(&key) => {}
            ("enabled" | "disabled", None) => definition = mistake("must be true or false"),
            _ if nearest(key, SWITCHES).is_some() => {
                definition = mistake("is not a key; write `enabled` or `disabled`")
            }
            (key, _) if TOOL_FILTERS.contains(&key) => {
                definition = mistake("is not a key; narrow the tools with `deny` rules in settings.json");
            }
            _ => {
                let nearest = nearest(key, Definition::KEYS).map(str::to_owned);
                let cause = WarningCause::UnknownKey { key: one_line(key, 60), nearest };
                warnings.push(ConfigWarning::at(json.place(setting), cause));
            }
        }
    }
    let definition = definition.map_err(|Mistake { keys, cause }| {
        let faulty = keys.iter().fold(typed, |entry, key| {
            entry
                .value
                .as_object()
                .and_then(|object| object.properties.iter().rfind(|inner| inner.name.as_str() == key))
                .unwrap_or(entry)
        });
        format!("{}: in `{}`, {}", json.place(faulty), one_line(name, 60), one_line(&cause, 300))
    });
    let target = Definition::shown(&value);
    TypedServer {
        entry: ServerEntry { name: name.into(), file: file.into(), target, trusted: true, definition, is_file: false },
        enabled,
        request: Some(TrustRequest { file: file.into(), key: format!("{SERVERS}.{name}"), value: value.to_string() }),
        warnings,
    }
}

fn truth_of(value: &Value<'_>) -> Option<bool> {
    let word = match value {
        Value::BooleanLit(truth) => return Some(truth.value),
        Value::NumberLit(number) => number.value.to_owned(),
        Value::StringLit(text) => bare(&text.value),
        _ => return None,
    };
    match word.as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}
