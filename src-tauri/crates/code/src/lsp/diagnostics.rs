//! What a running server finds wrong with changed files.
//!
//! No diagnostics are kept between calls. The server is shown the new texts and, if it objects, the old ones.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use codedrop_files::Root;
use gen_lsp_types::{self as lsp, Diagnostic, DiagnosticSeverity};
use serde::Deserialize;
use serde_json::json;

use super::Error;
use super::connection::POLL;
use super::session::{MAX_OPENED, Session, document};
use crate::problems::only_new;
use crate::{Problem, Revision, Source, Stopped};

/// A list that names no version may be a first part, or about an earlier text. It counts once none follows for so long.
const QUIET: Duration = Duration::from_millis(500);
/// typescript-language-server publishes in parts and never says which is the last, so TypeScript is asked through it.
const TYPESCRIPT_COMMAND: &str = "typescript.tsserverRequest";

#[derive(Deserialize)]
struct TypeScriptReply {
    body: Vec<TypeScriptDiagnostic>,
}

#[derive(Deserialize)]
struct TypeScriptDiagnostic {
    start: TypeScriptPosition,
    text: String,
    category: String,
}

/// Both count from 1.
#[derive(Deserialize)]
struct TypeScriptPosition {
    line: u32,
    offset: u32,
}

impl Session {
    pub fn new_diagnostics(
        &mut self,
        root: &Root,
        revisions: &[Revision],
        stopped: Stopped<'_>,
    ) -> Result<Vec<Problem>, Error> {
        let served = revisions.iter().filter(|revision| self.server.serves(&revision.after.path));
        let served: Vec<_> = served.take(MAX_OPENED).collect();
        if served.is_empty() || !self.connection.await_loading(stopped) {
            return Ok(Vec::new());
        }
        self.report_changes(root);
        let after = self.diagnose(root, &Vec::from_iter(served.iter().map(|revision| &revision.after)), stopped)?;
        if after.is_empty() {
            return Ok(after);
        }
        let old_texts: Vec<_> = served.iter().filter_map(|revision| revision.before.as_ref()).collect();
        Ok(only_new(self.diagnose(root, &old_texts, stopped)?, after))
    }

    fn diagnose(&mut self, root: &Root, sources: &[&Source], stopped: Stopped<'_>) -> Result<Vec<Problem>, Error> {
        let awaited = sources.iter().map(|source| (root.absolute(&source.path), None));
        *self.connection.heard.awaited.lock() = awaited.collect();
        let problems = self.with_open(root, sources, |session| {
            let mut problems = Vec::new();
            for source in sources {
                let diagnostics = session.diagnostics_of(root, source, stopped)?;
                problems.extend(diagnostics.into_iter().filter_map(|found| session.problem(source, found)));
            }
            Ok(problems)
        });
        self.connection.heard.awaited.lock().clear();
        problems
    }

    /// Gets an open file's diagnostics in the surest way that the server has.
    fn diagnostics_of(&mut self, root: &Root, source: &Source, stopped: Stopped<'_>) -> Result<Vec<Diagnostic>, Error> {
        if self.abilities.gives_diagnostics {
            self.pull(document(root, source), stopped)
        } else if self.abilities.commands.iter().any(|command| command == TYPESCRIPT_COMMAND) {
            self.ask_typescript(&document(root, source), stopped)
        } else if self.connection.heard.publishes.load(Ordering::Relaxed) {
            self.await_published(root, source, stopped)
        } else {
            Ok(Vec::new())
        }
    }

    fn pull(&mut self, file: lsp::TextDocumentIdentifier, stopped: Stopped<'_>) -> Result<Vec<Diagnostic>, Error> {
        let params = lsp::DocumentDiagnosticParams {
            text_document: file,
            identifier: None,
            previous_result_id: None,
            work_done_progress_params: Default::default(),
            partial_result_params: Default::default(),
        };
        Ok(match self.connection.request::<lsp::DocumentDiagnosticRequest>(params, stopped)? {
            lsp::DocumentDiagnosticReport::RelatedFullDocumentDiagnosticReport(report) => {
                report.full_document_diagnostic_report.items
            }
            lsp::DocumentDiagnosticReport::RelatedUnchangedDocumentDiagnosticReport(_) => Vec::new(),
        })
    }

    fn ask_typescript(
        &mut self,
        file: &lsp::TextDocumentIdentifier,
        stopped: Stopped<'_>,
    ) -> Result<Vec<Diagnostic>, Error> {
        let mut diagnostics = Vec::new();
        for request in ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"] {
            let params = lsp::ExecuteCommandParams {
                command: TYPESCRIPT_COMMAND.into(),
                arguments: Some(vec![request.into(), json!({ "file": file.uri })]),
                work_done_progress_params: Default::default(),
            };
            let reply = self.connection.request::<lsp::ExecuteCommandRequest>(params, stopped)?;
            let reply = TypeScriptReply::deserialize(reply.unwrap_or_default());
            for found in reply.map_err(|cause| Error::Refused(cause.to_string()))?.body {
                let TypeScriptPosition { line, offset } = found.start;
                let start = lsp::Position { line: line.saturating_sub(1), character: offset.saturating_sub(1) };
                let is_error = found.category == "error";
                diagnostics.push(Diagnostic {
                    range: lsp::Range { start, end: start },
                    severity: Some(if is_error { DiagnosticSeverity::Error } else { DiagnosticSeverity::Hint }),
                    message: lsp::Message::String(found.text),
                    ..Default::default()
                });
            }
        }
        Ok(diagnostics)
    }

    fn await_published(&self, root: &Root, source: &Source, stopped: Stopped<'_>) -> Result<Vec<Diagnostic>, Error> {
        let file = root.absolute(&source.path);
        let is_final = |(came, published): &mut (Instant, lsp::PublishDiagnosticsParams)| {
            published.version.map_or(came.elapsed() >= QUIET, |version| version == self.version)
        };
        while !stopped() && !self.has_ended() {
            let latest = self.connection.heard.awaited.lock().get_mut(&file).and_then(|it| it.take_if(is_final));
            if let Some((_, published)) = latest {
                return Ok(published.diagnostics);
            }
            std::thread::sleep(POLL);
        }
        Err(Error::Stopped)
    }

    /// Keeps an error or a warning, and drops a hint.
    fn problem(&self, source: &Source, diagnostic: Diagnostic) -> Option<Problem> {
        let severity = match diagnostic.severity {
            None | Some(DiagnosticSeverity::Error) => "error",
            Some(DiagnosticSeverity::Warning) => "warning",
            Some(_) => return None,
        };
        let message = match diagnostic.message {
            lsp::Message::String(text) => text,
            lsp::Message::MarkupContent(markup) => markup.value,
        };
        Some(Problem::new(source, self.position(source, diagnostic.range.start), &format!("{severity}: {message}")))
    }
}
