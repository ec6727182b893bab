//! What is said to a running server. A file is open only during a request, so the disk is the one truth.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::Instant;

use codedrop_files::{Root, Stat};
use gen_lsp_types::{self as lsp, Contents, DefinitionResponse, FileChangeType, Location, TextDocumentIdentifier};

use super::connection::Connection;
use super::handshake::{Abilities, shake_hands};
use super::{Error, Server, file_of, uri_of};
use crate::index::{settled, sweep};
use crate::{Language, Position, Source, Stopped};

/// The most changed files that are opened for one request, and the most files that mention the name.
pub(super) const MAX_OPENED: usize = 100;
const MAX_TARGETS: usize = 5000;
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

/// What is asked about a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Definition,
    References,
    /// The type and the documentation, with the definition that they come from.
    Hover,
}

/// A question about the name at one place.
pub struct Ask<'a> {
    pub wanted: Wanted,
    pub source: &'a Source,
    pub at: Position,
    /// Files that mention the name. A server with no project file finds references only in what it is shown.
    pub related: &'a [Source],
    /// Whether a file may be shown.
    pub visible: &'a dyn Fn(&str) -> bool,
}

/// A place that a server named.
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

/// What a server said, less what may not be shown.
#[derive(Debug, Clone, Default)]
pub struct Answer {
    pub targets: Vec<Target>,
    /// Markdown. Empty if the definition may not be shown.
    pub hover: String,
    /// The server had not finished loading the project.
    pub early: bool,
}

pub(super) struct Session {
    pub connection: Connection,
    pub server: Server,
    pub abilities: Abilities,
    /// The files as the server last heard of them.
    known: HashMap<String, Option<Stat>>,
    /// The version of the texts that were opened last.
    pub version: i32,
}

impl Session {
    pub fn start(root: &Root, server: &Server, stopped: Stopped<'_>) -> Result<Self, Error> {
        let known = stats(root, server);
        let mut connection = Connection::open(server)?;
        let abilities = shake_hands(&mut connection, root, server, stopped)?;
        Ok(Self { connection, server: server.clone(), abilities, known, version: 0 })
    }

    pub fn has_ended(&self) -> bool {
        self.connection.has_ended()
    }

    pub fn ask(&mut self, root: &Root, ask: &Ask<'_>, stopped: Stopped<'_>) -> Result<Answer, Error> {
        // Opening a changed file gives its text at once, which the server's own watcher may not.
        let changed = self.report_changes(root).into_iter().filter(|path| (ask.visible)(path));
        let changed: Vec<_> = changed.filter_map(|path| Source::read(root, &path).ok()).take(MAX_OPENED).collect();
        let related = ask.related.iter().filter(|source| self.server.serves(&source.path)).take(MAX_OPENED);
        let open = changed.iter().chain(related).chain([ask.source]).map(|source| (&source.path, source));
        let open: Vec<_> = open.collect::<BTreeMap<_, _>>().into_values().collect();
        self.with_open(root, &open, |session| session.answer(root, ask, stopped))
    }

    /// Runs `work` while the server has `sources` open in place of the files on the disk.
    pub fn with_open<T>(&mut self, root: &Root, sources: &[&Source], work: impl FnOnce(&mut Self) -> T) -> T {
        self.version += 1;
        for source in sources {
            let language = Language::of(&source.path).map_or(self.server.language.as_str(), |language| language.id);
            let text_document = lsp::TextDocumentItem {
                uri: document(root, source).uri,
                language_id: language.to_owned().into(),
                version: self.version,
                text: source.text.clone(),
            };
            let opened = lsp::DidOpenTextDocumentParams { text_document };
            self.connection.notify::<lsp::DidOpenTextDocumentNotification>(opened);
        }
        let result = work(self);
        for source in sources {
            let closed = lsp::DidCloseTextDocumentParams { text_document: document(root, source) };
            self.connection.notify::<lsp::DidCloseTextDocumentNotification>(closed);
        }
        result
    }

    fn answer(&mut self, root: &Root, ask: &Ask<'_>, stopped: Stopped<'_>) -> Result<Answer, Error> {
        let early = !(self.connection.await_loading(stopped) && self.await_parsing(root, ask.related, stopped)?);
        let before = ask.source.line(ask.at.line).chars().take(ask.at.column - 1);
        let character = before.map(self.abilities.width).sum::<usize>() as u32;
        let place = lsp::TextDocumentPositionParams {
            text_document: document(root, ask.source),
            position: lsp::Position { line: ask.at.line as u32 - 1, character },
        };
        let locations = self.locations(ask.wanted, place.clone(), stopped)?;
        let mut sources = HashMap::new();
        let each = locations.iter().take(MAX_TARGETS);
        let mut targets: Vec<_> = each.map(|location| self.target(root, location, ask, &mut sources)).collect();
        targets.sort();
        targets.dedup_by(|a, b| a == b && matches!(a, Target::Project { .. }));
        let mut hover = String::new();
        if ask.wanted == Wanted::Hover && !targets.iter().any(|at| matches!(at, Target::Hidden | Target::Outside)) {
            let params = lsp::HoverParams {
                text_document_position_params: place,
                work_done_progress_params: Default::default(),
            };
            if let Some(reply) = self.connection.request::<lsp::HoverRequest>(params, stopped)? {
                hover = markdown(reply.contents);
            }
        }
        Ok(Answer { targets, hover: hover.trim().into(), early })
    }

    /// Asks for the references to the name at `place`, or else for its definitions.
    fn locations(
        &mut self,
        wanted: Wanted,
        place: lsp::TextDocumentPositionParams,
        stopped: Stopped<'_>,
    ) -> Result<Vec<Location>, Error> {
        if wanted == Wanted::References {
            let params = lsp::ReferenceParams {
                context: lsp::ReferenceContext { include_declaration: true },
                text_document_position_params: place,
                work_done_progress_params: Default::default(),
                partial_result_params: Default::default(),
            };
            return Ok(self.connection.request::<lsp::ReferencesRequest>(params, stopped)?.unwrap_or_default());
        }
        let params = lsp::DefinitionParams {
            text_document_position_params: place,
            work_done_progress_params: Default::default(),
            partial_result_params: Default::default(),
        };
        Ok(match self.connection.request::<lsp::DefinitionRequest>(params, stopped)? {
            None => Vec::new(),
            Some(DefinitionResponse::Definition(lsp::Definition::Location(location))) => vec![location],
            Some(DefinitionResponse::Definition(lsp::Definition::LocationList(locations))) => locations,
            Some(DefinitionResponse::DefinitionLinkList(links)) => links
                .into_iter()
                .map(|link| Location { uri: link.target_uri, range: link.target_selection_range })
                .collect(),
        })
    }

    /// clangd knows the references in an open file only once it has parsed it. Gives whether it has parsed them all.
    fn await_parsing(&mut self, root: &Root, related: &[Source], stopped: Stopped<'_>) -> Result<bool, Error> {
        if !self.server.name.starts_with("clangd") {
            return Ok(true);
        }
        let deadline = Instant::now() + self.server.timeout;
        for (count, source) in related.iter().enumerate() {
            if count == MAX_OPENED || Instant::now() > deadline {
                return Ok(false);
            }
            let params = lsp::DocumentSymbolParams {
                text_document: document(root, source),
                work_done_progress_params: Default::default(),
                partial_result_params: Default::default(),
            };
            self.connection.request::<lsp::DocumentSymbolRequest>(params, stopped)?;
        }
        Ok(true)
    }

    /// Says where `location` is. `sources` keeps the files that were read, and `None` for a hidden one.
    fn target(
        &self,
        root: &Root,
        location: &Location,
        ask: &Ask<'_>,
        sources: &mut HashMap<String, Option<Source>>,
    ) -> Target {
        let file = file_of(&location.uri);
        // A path on another computer is not even looked at.
        let is_local =
            file.components().next() == root.path().components().next() || location.uri.0.starts_with("file:///");
        let Some(path) = is_local.then(|| root.relative(&file)).flatten() else {
            return if is_library(&file) { Target::Library } else { Target::Outside };
        };
        let read = || (ask.visible)(&path).then(|| Source::read(root, &path).ok()).flatten();
        let Some(source) = sources.entry(path.clone()).or_insert_with(read) else { return Target::Hidden };
        let at = self.position(source, location.range.start);
        Target::Project { at, line: source.line(at.line).into(), path }
    }

    /// Turns the server's line and column into ours.
    pub fn position(&self, source: &Source, at: lsp::Position) -> Position {
        let line = (at.line as usize).saturating_add(1);
        let ends = source.line(line).chars().scan(0, |end, c| {
            *end += (self.abilities.width)(c);
            Some(*end)
        });
        Position { line, column: ends.take_while(|end| *end <= at.character as usize).count() + 1 }
    }

    /// Tells the server what happened on the disk, and gives the files that are new or changed.
    pub fn report_changes(&mut self, root: &Root) -> Vec<String> {
        let mut before = std::mem::replace(&mut self.known, stats(root, &self.server));
        let event = |path: &str, kind| lsp::FileEvent { uri: uri_of(&root.absolute(path)), kind };
        let mut changes = Vec::new();
        let mut written = Vec::new();
        for (path, stat) in &self.known {
            let kind = match before.remove(path) {
                Some(was) if was.is_some() && was == *stat => continue,
                Some(_) => FileChangeType::Changed,
                None => FileChangeType::Created,
            };
            changes.push(event(path, kind));
            written.push(path.clone());
        }
        changes.extend(before.keys().map(|path| event(path, FileChangeType::Deleted)));
        if !changes.is_empty() {
            self.connection
                .notify::<lsp::DidChangeWatchedFilesNotification>(lsp::DidChangeWatchedFilesParams { changes });
        }
        written
    }
}

pub(super) fn document(root: &Root, source: &Source) -> TextDocumentIdentifier {
    TextDocumentIdentifier { uri: uri_of(&root.absolute(&source.path)) }
}

fn stats(root: &Root, server: &Server) -> HashMap<String, Option<Stat>> {
    sweep(root, |path| server.serves(path)).into_iter().map(|(path, stat)| (path, settled(stat))).collect()
}

fn is_library(file: &Path) -> bool {
    let path = file.to_string_lossy().replace('\\', "/").to_lowercase();
    // Conda's folders are not named after Python.
    let is_beside_python = |folder: &Path| folder.ends_with("Lib") && folder.with_file_name("python.exe").is_file();
    let in_windows_python = path.contains("/python3") && path.contains("/lib/")
        || cfg!(windows) && !codedrop_files::is_share(file) && file.ancestors().any(is_beside_python);
    in_windows_python || LIBRARY_FOLDERS.iter().any(|folder| path.contains(folder))
}

#[expect(deprecated, reason = "servers still send marked strings")]
fn markdown(contents: Contents) -> String {
    let marked = |part| match part {
        lsp::MarkedString::String(text) => text,
        lsp::MarkedString::MarkedStringWithLanguage(code) => format!("```{}\n{}\n```", code.language, code.value),
    };
    match contents {
        Contents::MarkupContent(markup) => markup.value,
        Contents::MarkedString(part) => marked(part),
        Contents::MarkedStringList(parts) => parts.into_iter().map(marked).collect::<Vec<_>>().join("\n\n"),
    }
}
