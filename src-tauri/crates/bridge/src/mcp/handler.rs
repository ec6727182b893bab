//! Answers a client's requests, in either era of the protocol and on either transport.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::http::request::Parts;
use codedrop_engine::Guest;
use codedrop_engine::mcp::ServedTool;
use codedrop_engine::view::{Error, Mode, TurnState};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, DiscoverResult, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

use super::call::{Call, CallAnswer};
use super::relay::Relay;
use crate::blocking;

/// Well within the minute after which clients give up on a silent call.
const PROGRESS_EVERY: Duration = Duration::from_secs(5);

/// The conversations of a project's clients, by the name that each gives.
#[derive(Default)]
pub(crate) struct Conversations(Mutex<HashMap<Option<String>, String>>);

/// Put into an HTTP request, and cancelled when its response is no longer listened to.
#[derive(Clone, Default)]
pub(crate) struct Listening(pub CancellationToken);

pub(crate) struct Handler {
    guest: Guest,
    project: String,
    /// A client that began with `initialize` has a handler, and so a conversation, of its own.
    own: Conversations,
    /// A client of the 2026 protocol has no session, and gets a new handler for each HTTP request.
    sessionless: Arc<Conversations>,
    relay: Option<Relay>,
    instructions: OnceLock<String>,
    /// The mode in which the client last listed the tools.
    listed_in: Mutex<Option<Mode>>,
}

type Context = RequestContext<RoleServer>;

fn has_session(context: &Context) -> bool {
    context.protocol_version().is_none_or(|version| version.has_initialize())
}

impl Handler {
    pub fn new(guest: Guest, project: String, sessionless: Arc<Conversations>, relay: Option<Relay>) -> Self {
        Self {
            guest,
            project,
            own: Conversations::default(),
            sessionless,
            relay,
            instructions: OnceLock::new(),
            listed_in: Mutex::default(),
        }
    }

    async fn conversation(&self, context: &Context) -> Result<String, Error> {
        let name = context.client_info().map(|client| client.name);
        let mut known = if has_session(context) { &self.own } else { &*self.sessionless }.0.lock().await;
        if let Some(id) = known.get(&name) {
            return Ok(id.clone());
        }
        let project = self.project.clone();
        let client = name.clone();
        let id = blocking(&self.guest, move |guest| guest.open_mcp_conversation(&project, client)).await?;
        known.insert(name, id.clone());
        Ok(id)
    }

    async fn mode(&self, context: &Context) -> Result<Mode, Error> {
        let id = self.conversation(context).await?;
        blocking(&self.guest, move |guest| Ok(guest.conversation(&id)?.project.mode)).await
    }

    /// Tells a client with a session when the mode has changed the tools since it listed them.
    async fn announce_tools(&self, context: &Context, mode: Option<Mode>) {
        let mut listed = self.listed_in.lock().await;
        if let Some(before) = listed.filter(|_| has_session(context))
            && mode.is_some_and(|now| (now == Mode::Plan) != (before == Mode::Plan))
        {
            *listed = None;
            // A client that misses this is refused what its list should no longer hold.
            let _ = context.peer.notify_tool_list_changed().await;
        }
    }

    async fn answer(
        &self,
        request: CallToolRequestParams,
        context: &Context,
        doing: &watch::Sender<&str>,
    ) -> Result<CallAnswer, Error> {
        let Some(tool) = ServedTool::find(&request.name).map(|tool| tool.declaration.name.clone()) else {
            let listed = ServedTool::listed(self.mode(context).await?);
            let names = listed.iter().map(|tool| tool.declaration.name.as_str()).collect::<Vec<_>>().join(", ");
            return Ok(CallAnswer::error(format!("There is no tool `{:.64}`. The tools are {names}.", request.name)));
        };
        let call = Call {
            conversation: self.conversation(context).await?,
            tool,
            arguments: request.arguments.unwrap_or_default(),
        };
        let answer = match &self.relay {
            Some(relay) => relay.run(call).await?,
            None => {
                let on_state = |state| {
                    let now = if state == TurnState::Waiting {
                        "Waiting for the user's approval in CodeDrop"
                    } else {
                        "Running"
                    };
                    doing.send_if_modified(|doing| std::mem::replace(doing, now) != now);
                };
                Box::pin(call.run(&self.guest, on_state)).await?.into()
            }
        };
        self.announce_tools(context, answer.mode).await;
        Ok(answer)
    }
}

/// Tells a client that asked for progress what its call is doing, at each change and at intervals. Never ends.
async fn report_progress(context: &Context, mut doing: watch::Receiver<&str>) {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    for count in 1_u32.. {
        let _ = tokio::time::timeout(PROGRESS_EVERY, doing.changed()).await;
        let progress =
            ProgressNotificationParam::new(token.clone(), count.into()).with_message(*doing.borrow_and_update());
        let _ = context.peer.notify_progress(progress).await;
    }
}

fn described(ServedTool { declaration, read_only, destructive, open_world }: ServedTool) -> Tool {
    let schema = declaration.json_schema().as_object().cloned().unwrap_or_default();
    let hints = ToolAnnotations::new()
        .read_only(read_only)
        .destructive(destructive)
        .idempotent(read_only)
        .open_world(open_world);
    Tool::new(declaration.name.as_str(), declaration.about.as_str(), schema).with_annotations(hints)
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let instructions = || self.guest.mcp_instructions(&self.project).unwrap_or_else(|error| error.message);
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build())
            .with_server_info(Implementation::new("codedrop", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions.get_or_init(instructions))
    }

    /// A client with no session is promised no news of the tools. Their list is never to be cached instead.
    async fn discover(&self, _: Context) -> Result<DiscoverResult, ErrorData> {
        let mut info = self.get_info();
        info.capabilities = ServerCapabilities::builder().enable_tools().build();
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let mode = self.mode(&context).await.map_err(|error| ErrorData::internal_error(error.message, None))?;
        *self.listed_in.lock().await = Some(mode);
        Ok(ListToolsResult::with_all_items(ServedTool::listed(mode).into_iter().map(described).collect()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        let listening = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Listening>());
        let Listening(listening) = listening.cloned().unwrap_or_default();
        let (doing, told) = watch::channel(if self.relay.is_some() {
            "Running, or waiting for approval in CodeDrop"
        } else {
            "Running"
        });
        let withdrawn = || CallAnswer::error("The call was withdrawn. Check how far it got before you repeat it.");
        let CallAnswer { text, is_error, .. } = tokio::select! {
            answer = self.answer(request, &context, &doing) => answer.unwrap_or_else(|error| CallAnswer::error(error.message)),
            () = report_progress(&context, told) => withdrawn(),
            () = context.ct.cancelled() => withdrawn(),
            () = listening.cancelled() => withdrawn(),
        };
        let content = vec![ContentBlock::text(text)];
        Ok(if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}
