//! The first exchange with a server, in which each side says what it can do.

use codedrop_files::Root;
use gen_lsp_types::{self as lsp, MarkupKind, PositionEncodingKind, Request};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::connection::Connection;
use super::{Error, Server, uri_of};
use crate::Stopped;

/// What a server has said of itself.
pub(super) struct Abilities {
    /// The length of a character, in the units that the server counts columns in.
    pub width: fn(char) -> usize,
    /// It answers `textDocument/diagnostic`.
    pub gives_diagnostics: bool,
    /// What it runs for `workspace/executeCommand`.
    pub commands: Vec<String>,
}

/// `initialize`, with only the part of its result that is used, so that an oddity elsewhere does not cost the server.
enum Initialize {}

impl Request for Initialize {
    type Params = lsp::InitializeParams;
    type Result = Initialized;
    const METHOD: lsp::LspRequestMethod<'static> = lsp::InitializeRequest::METHOD;
    const MESSAGE_DIRECTION: lsp::MessageDirection = lsp::InitializeRequest::MESSAGE_DIRECTION;
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Initialized {
    capabilities: Capabilities,
    server_info: Option<lsp::ServerInfo>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Capabilities {
    position_encoding: Option<PositionEncodingKind>,
    diagnostic_provider: Option<Value>,
    execute_command_provider: Option<Value>,
}

pub(super) fn shake_hands(
    connection: &mut Connection,
    root: &Root,
    server: &Server,
    stopped: Stopped<'_>,
) -> Result<Abilities, Error> {
    let folder = lsp::WorkspaceFolder { uri: uri_of(root.path()), name: "project".into() };
    #[expect(deprecated, reason = "many servers read only `rootUri`")]
    let params = lsp::InitializeParams {
        process_id: i32::try_from(std::process::id()).ok(),
        client_info: Some(lsp::ClientInfo { name: "CodeDrop".into(), version: None }),
        root_uri: Some(folder.uri.clone()),
        workspace_folders_initialize_params: lsp::WorkspaceFoldersInitializeParams {
            workspace_folders: Some(lsp::WorkspaceFolders::WorkspaceFolderList(vec![folder])),
        },
        initialization_options: Some(server.options.clone()),
        capabilities: our_capabilities(),
        ..Default::default()
    };
    let Initialized { capabilities, server_info } = connection.request::<Initialize>(params, stopped)?;
    if server_info.is_some_and(|info| info.name == "rust-analyzer") {
        connection.expect_loading();
    }
    connection.notify::<lsp::InitializedNotification>(lsp::InitializedParams {});
    let commands = capabilities.execute_command_provider.map(lsp::ExecuteCommandOptions::deserialize);
    Ok(Abilities {
        width: match capabilities.position_encoding {
            Some(PositionEncodingKind::UTF32) => |_| 1,
            Some(PositionEncodingKind::UTF8) => char::len_utf8,
            _ => char::len_utf16,
        },
        gives_diagnostics: capabilities.diagnostic_provider.is_some_and(|provider| provider != false),
        commands: commands.and_then(Result::ok).map(|options| options.commands).unwrap_or_default(),
    })
}

fn our_capabilities() -> lsp::ClientCapabilities {
    // UTF-16 goes without saying. Jedi counts characters, and would agree to UTF-16 if it were named.
    let position_encodings = Some(vec![PositionEncodingKind::UTF32]);
    let content_format = Some(vec![MarkupKind::Markdown, MarkupKind::PlainText]);
    // Jedi takes the format of its hovers from that of completions.
    let documentation_format = Some(vec![MarkupKind::Markdown]);
    let completion_item = Some(lsp::ClientCompletionItemOptions { documentation_format, ..Default::default() });
    let published = lsp::PublishDiagnosticsClientCapabilities { version_support: Some(true), ..Default::default() };
    lsp::ClientCapabilities {
        general: Some(lsp::GeneralClientCapabilities { position_encodings, ..Default::default() }),
        text_document: Some(lsp::TextDocumentClientCapabilities {
            hover: Some(lsp::HoverClientCapabilities { content_format, ..Default::default() }),
            completion: Some(lsp::CompletionClientCapabilities { completion_item, ..Default::default() }),
            publish_diagnostics: Some(published),
            diagnostic: Some(Default::default()),
            ..Default::default()
        }),
        experimental: Some(json!({ "serverStatusNotification": true })),
        ..Default::default()
    }
}
