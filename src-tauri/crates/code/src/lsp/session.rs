//! What is said to a running server. A file is open only during a request, so the disk is the one truth.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use codedrop_files::{Root, Stat};
use serde_json::{Value, json};
use url::Url;

use super::connection::Connection;
use super::{Error, Server};
use crate::index::{settled, sweep};
use crate::{Language, Position, Source, Stopped};

/// Of each sort: changed files, and files that mention the name.
const MOST_OPENED: usize = 100;
const MOST_TARGETS: usize = 5000;
const LIBRARY_FOLDERS: [&str; 10] = [
    "/site-packages/",
    "/dist-packages/",
    "/typeshed",
    "/lib/python3",
    "/node_modules/",
    "/.cargo/registry/",
    "/lib/rustlib/",
    "/go/pkg/mod/",
    "/go/src/",
    "/usr/include/",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Definition,
    References,
    /// The type and the documentation, with the definition that they come from.
    Hover,
}

pub struct Ask<'a> {
    pub wanted: Wanted,
    pub source: &'a Source,
    pub at: Position,
    /// Files that mention the name. A server with no project file finds references only in what it is shown.
    pub related: &'a [Source],
    /// Whether a file may be shown.
    pub visible: &'a dyn Fn(&str) -> bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Project {
        path: String,
        at: Position,
        line: String,
    },
    /// In the project, and not to be shown.
    Hidden,
    /// Outside the project, in an installed package.
    Library,
    Outside,
}

#[derive(Debug, Clone, Default)]
pub struct Answer {
    pub targets: Vec<Target>,
    /// Markdown. Empty if the definition may not be shown.
    pub hover: String,
    /// The server had not finished loading the project.
    pub early: bool,
}

pub(super) struct Session {
    connection: Connection,
    server: Server,
    /// The length of a character, in the units that the server counts columns in.
    width: fn(char) -> usize,
    /// The files as the server last heard of them.
    known: HashMap<String, Option<Stat>>,
    version: u64,
}

impl Session {
    pub fn start(root: &Root, server: &Server, stopped: Stopped<'_>) -> Result<Self, Error> {
        let known = stats(root, server);
        let (mut connection, uri) = (Connection::open(server)?, uri_of(root.path()));
        let params = json!({
            "processId": std::process::id(),
            "clientInfo": { "name": "CodeDrop" },
            "rootUri": uri,
            "workspaceFolders": [{ "uri": uri, "name": "project" }],
            "initializationOptions": server.options,
            "capabilities": {
                // UTF-16 goes without saying. Jedi counts characters, and would agree to UTF-16 if it were named.
                "general": { "positionEncodings": ["utf-32"] },
                "textDocument": {
                    "hover": { "contentFormat": ["markdown", "plaintext"] },
                    // Jedi takes the format of its hovers from here.
                    "completion": { "completionItem": { "documentationFormat": ["markdown"] } },
                },
                "experimental": { "serverStatusNotification": true },
            },
        });
        let reply = connection.request("initialize", &params, stopped)?;
        let width: fn(char) -> usize = match reply["capabilities"]["positionEncoding"].as_str() {
            Some("utf-32") => |_| 1,
            Some("utf-8") => char::len_utf8,
            _ => char::len_utf16,
        };
        if reply["serverInfo"]["name"] == "rust-analyzer" {
            connection.expect_loading();
        }
        connection.notify("initialized", json!({}));
        Ok(Self { connection, server: server.clone(), width, known, version: 0 })
    }

    pub fn has_ended(&self) -> bool {
        self.connection.has_ended()
    }

    pub fn ask(&mut self, root: &Root, ask: &Ask<'_>, stopped: Stopped<'_>) -> Result<Answer, Error> {
        // Opening a changed file gives its text at once, which the server's own watcher may not.
        let changed = self.report_changes(root).into_iter().filter(|path| (ask.visible)(path));
        let changed: Vec<_> = changed.filter_map(|path| Source::read(root, &path).ok()).take(MOST_OPENED).collect();
        let related = ask.related.iter().filter(|source| self.server.serves(&source.path)).take(MOST_OPENED);
        let open = changed.iter().chain(related).chain([ask.source]).map(|source| (&source.path, source));
        let open: std::collections::BTreeMap<_, _> = open.collect();
        self.version += 1;
        for (path, source) in &open {
            let language = Language::of(path).map_or(self.server.language.as_str(), |language| language.id);
            let uri = uri_of(&root.absolute(path));
            let document = json!({ "uri": uri, "languageId": language, "version": self.version, "text": source.text });
            self.connection.notify("textDocument/didOpen", json!({ "textDocument": document }));
        }
        let answer = self.answer(root, ask, stopped);
        for path in open.keys() {
            let document = json!({ "uri": uri_of(&root.absolute(path)) });
            self.connection.notify("textDocument/didClose", json!({ "textDocument": document }));
        }
        answer
    }

    fn answer(&mut self, root: &Root, ask: &Ask<'_>, stopped: Stopped<'_>) -> Result<Answer, Error> {
        let early = !(self.connection.await_loading(stopped) && self.await_parsing(root, ask.related, stopped)?);
        let character: usize = ask.source.line(ask.at.line).chars().take(ask.at.column - 1).map(self.width).sum();
        let mut params = json!({
            "textDocument": { "uri": uri_of(&root.absolute(&ask.source.path)) },
            "position": { "line": ask.at.line - 1, "character": character },
        });
        let method = if ask.wanted == Wanted::References {
            params["context"] = json!({ "includeDeclaration": true });
            "textDocument/references"
        } else {
            "textDocument/definition"
        };
        let locations = self.connection.request(method, &params, stopped)?;
        let mut sources = HashMap::new();
        let each = listed(&locations).iter().take(MOST_TARGETS);
        let mut targets: Vec<_> = each.filter_map(|location| self.target(root, location, ask, &mut sources)).collect();
        targets.sort();
        targets.dedup_by(|a, b| a == b && matches!(a, Target::Project { .. }));
        let mut hover = String::new();
        if ask.wanted == Wanted::Hover && !targets.iter().any(|at| matches!(at, Target::Hidden | Target::Outside)) {
            let reply = self.connection.request("textDocument/hover", &params, stopped)?;
            hover = listed(&reply["contents"]).iter().filter_map(markdown).collect::<Vec<_>>().join("\n\n");
        }
        Ok(Answer { targets, hover: hover.trim().into(), early })
    }

    /// clangd knows the references in an open file only once it has parsed it. Gives whether it has parsed them all.
    fn await_parsing(&mut self, root: &Root, related: &[Source], stopped: Stopped<'_>) -> Result<bool, Error> {
        let deadline = Instant::now() + self.server.timeout;
        for (count, source) in related.iter().enumerate().filter(|_| self.server.name.starts_with("clangd")) {
            if count == MOST_OPENED || Instant::now() > deadline {
                return Ok(false);
            }
            let params = json!({ "textDocument": { "uri": uri_of(&root.absolute(&source.path)) } });
            self.connection.request("textDocument/documentSymbol", &params, stopped)?;
        }
        Ok(true)
    }

    /// `location` is a `Location` or a `LocationLink`.
    fn target(
        &self,
        root: &Root,
        location: &Value,
        ask: &Ask<'_>,
        sources: &mut HashMap<String, Option<Source>>,
    ) -> Option<Target> {
        let uri = location.get("uri").or_else(|| location.get("targetUri"))?.as_str()?;
        let start = &location.get("range").or_else(|| location.get("targetSelectionRange"))?["start"];
        let (line, units) = (start["line"].as_u64()?.checked_add(1)? as usize, start["character"].as_u64()? as usize);
        let file: PathBuf = Url::parse(uri).ok().and_then(|url| url.to_file_path().ok()).unwrap_or_default();
        // A path on another computer is not even looked at.
        let is_local = file.components().next() == root.path().components().next() || uri.starts_with("file:///");
        let Some(path) = is_local.then(|| root.relative(&file)).flatten() else {
            return Some(if is_library(&file) { Target::Library } else { Target::Outside });
        };
        let read = || (ask.visible)(&path).then(|| Source::read(root, &path).ok()).flatten();
        let Some(source) = sources.entry(path.clone()).or_insert_with(read) else { return Some(Target::Hidden) };
        let ends = source.line(line).chars().scan(0, |end, c| {
            *end += (self.width)(c);
            Some(*end)
        });
        let column = ends.take_while(|end| *end <= units).count() + 1;
        Some(Target::Project { at: Position { line, column }, line: source.line(line).into(), path })
    }

    /// Tells the server what happened on the disk, and gives the files that are new or changed.
    fn report_changes(&mut self, root: &Root) -> Vec<String> {
        const CREATED: u8 = 1;
        const CHANGED: u8 = 2;
        const DELETED: u8 = 3;
        let mut before = std::mem::replace(&mut self.known, stats(root, &self.server));
        let mut events: Vec<(String, u8)> = Vec::new();
        for (path, stat) in &self.known {
            match before.remove(path) {
                Some(was) if was.is_some() && was == *stat => {}
                was => events.push((path.clone(), if was.is_some() { CHANGED } else { CREATED })),
            }
        }
        events.extend(before.into_keys().map(|path| (path, DELETED)));
        if !events.is_empty() {
            let changes =
                events.iter().map(|(path, kind)| json!({ "uri": uri_of(&root.absolute(path)), "type": kind }));
            self.connection.notify("workspace/didChangeWatchedFiles", json!({ "changes": Vec::from_iter(changes) }));
        }
        events.into_iter().filter(|(_, kind)| *kind != DELETED).map(|(path, _)| path).collect()
    }
}

fn stats(root: &Root, server: &Server) -> HashMap<String, Option<Stat>> {
    sweep(root, |path| server.serves(path)).into_iter().map(|(path, stat)| (path, settled(stat))).collect()
}

fn is_library(file: &Path) -> bool {
    let path = file.to_string_lossy().replace('\\', "/").to_lowercase();
    let in_windows_python = path.contains("/python3") && path.contains("/lib/");
    in_windows_python || LIBRARY_FOLDERS.iter().any(|folder| path.contains(folder))
}

fn uri_of(path: &Path) -> String {
    Url::from_file_path(path).map(String::from).unwrap_or_default()
}

/// The protocol has one thing, a list or nothing in the same place.
fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn markdown(content: &Value) -> Option<String> {
    let text = content.as_str().or_else(|| content["value"].as_str())?;
    Some(content["language"].as_str().map_or(text.to_owned(), |language| format!("```{language}\n{text}\n```")))
}
