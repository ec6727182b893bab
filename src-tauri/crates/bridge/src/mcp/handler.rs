//! Answers a client's requests, in either era of the protocol and on any transport.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::http::request::Parts;
use codedrop_engine::Guest;
use codedrop_engine::mcp::ServedTool;
use codedrop_engine::view::{Error, Mode};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, DiscoverResult, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::call::{Call, CallAnswer};
use super::patience;
use super::pending::{PendingCalls, Waiter};
use super::relay::Relay;
use crate::blocking;

/// Well within the minute after which clients give up on a silent call.
const PROGRESS_EVERY: Duration = Duration::from_secs(5);
const FIRST_PROGRESS: Duration = Duration::from_millis(500);

/// The conversations of a project's clients, by the name that each gives.
#[derive(Default)]
pub(crate) struct Conversations(Mutex<HashMap<Option<String>, String>>);

/// Put into an HTTP request, and cancelled when its response is no longer listened to.
#[derive(Clone, Default)]
pub(crate) struct Listening(pub CancellationToken);

/// A project as it is served on one transport. All of its connections share this.
pub(crate) struct Serving {
    pub guest: Guest,
    pub project: String,
    /// Set for `codedrop mcp`, which cannot ask by itself.
    pub relay: Option<Relay>,
    /// A call that takes longer is answered with an id.
    pub patience: Option<Duration>,
    /// The name under which the user let in the one client of a connector, which has no session and takes no stream.
    pub remote_client: Option<String>,
    pub calls: PendingCalls,
    /// Those of the clients that have no session, and get a new handler for each HTTP request.
    pub sessionless: Conversations,
}

impl Serving {
    pub fn new(guest: Guest, project: String) -> Self {
        Self {
            guest,
            project,
            relay: None,
            patience: None,
            remote_client: None,
            calls: PendingCalls::default(),
            sessionless: Conversations::default(),
        }
    }

    async fn run(self: Arc<Self>, call: Call) -> CallAnswer {
        let ended = match &self.relay {
            Some(relay) => relay.run(call).await,
            None => Box::pin(call.run(&self.guest)).await.map(CallAnswer::from),
        };
        ended.unwrap_or_else(CallAnswer::from)
    }
}

pub(crate) struct Handler {
    serving: Arc<Serving>,
    /// A client that began with `initialize` has a handler, and so a conversation, of its own.
    own: Conversations,
    instructions: OnceLock<String>,
    /// The mode in which the client last listed the tools.
    listed_in: Mutex<Option<Mode>>,
}

type Context = RequestContext<RoleServer>;

impl Handler {
    pub fn new(serving: Arc<Serving>) -> Self {
        Self { serving, own: Conversations::default(), instructions: OnceLock::new(), listed_in: Mutex::default() }
    }

    fn has_session(&self, context: &Context) -> bool {
        self.serving.remote_client.is_none()
            && context.protocol_version().is_none_or(|version| version.has_initialize())
    }

    fn client(&self, context: &Context) -> Option<String> {
        self.serving.remote_client.clone().or_else(|| Some(context.client_info()?.name))
    }

    async fn conversation(&self, context: &Context) -> Result<String, Error> {
        let name = self.client(context);
        let mut known = if self.has_session(context) { &self.own } else { &self.serving.sessionless }.0.lock().await;
        if let Some(id) = known.get(&name) {
            return Ok(id.clone());
        }
        let project = self.serving.project.clone();
        let client = name.clone();
        let id = blocking(&self.serving.guest, move |guest| guest.open_mcp_conversation(&project, client)).await?;
        known.insert(name, id.clone());
        Ok(id)
    }

    async fn mode(&self, context: &Context) -> Result<Mode, Error> {
        let id = self.conversation(context).await?;
        blocking(&self.serving.guest, move |guest| Ok(guest.conversation(&id)?.project.mode)).await
    }

    /// Tells a client with a session when the mode has changed the tools since it listed them.
    async fn announce_tools(&self, context: &Context, mode: Option<Mode>) {
        let mut listed = self.listed_in.lock().await;
        if let Some(before) = listed.filter(|_| self.has_session(context))
            && mode.is_some_and(|now| (now == Mode::Plan) != (before == Mode::Plan))
        {
            *listed = None;
            // A client that misses this is refused what its list should no longer hold.
            let _ = context.peer.notify_tool_list_changed().await;
        }
    }

    /// Gives a hold on the call that `request` starts, repeats or collects, or else the whole answer to it.
    async fn take_up(&self, request: CallToolRequestParams, context: &Context) -> Result<Waiter, CallAnswer> {
        let serving = &self.serving;
        let arguments = request.arguments.unwrap_or_default();
        if serving.patience.is_some() && request.name == patience::TOOL {
            return patience::collect(&serving.calls, &arguments);
        }
        let Some(tool) = ServedTool::find(&request.name).map(|tool| tool.declaration.name.clone()) else {
            let listed = ServedTool::listed(self.mode(context).await?);
            let names = listed.iter().map(|tool| tool.declaration.name.as_str()).collect::<Vec<_>>().join(", ");
            return Err(CallAnswer::error(format!("There is no tool `{:.64}`. The tools are {names}.", request.name)));
        };
        let call = Call { conversation: self.conversation(context).await?, tool, arguments };
        let work = |call| serving.clone().run(call);
        serving.calls.join_or_start(&serving.guest, self.client(context), call, work).await
    }

    async fn answer(&self, waiter: &Waiter, context: &Context) -> CallAnswer {
        let listening = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Listening>());
        let Listening(listening) = listening.cloned().unwrap_or_default();
        tokio::select! {
            // A result is not spent on a client that has left.
            biased;
            () = context.ct.cancelled() => CallAnswer::withdrawn(),
            () = listening.cancelled() => CallAnswer::withdrawn(),
            answer = waiter.answer() => answer,
            answer = patience::run_out(self.serving.patience, waiter, &self.serving.guest) => answer,
            () = self.report_progress(waiter.call(), context) => CallAnswer::withdrawn(),
        }
    }

    /// Tells a client that asked for progress what its call is doing, at intervals. Never ends.
    async fn report_progress(&self, call: &Call, context: &Context) {
        let token = context.meta.get_progress_token().filter(|_| self.serving.remote_client.is_none());
        let Some(token) = token else { return std::future::pending().await };
        tokio::time::sleep(FIRST_PROGRESS).await;
        for count in 1_u32.. {
            let is_asking = call.is_asking(&self.serving.guest).await;
            let doing = if is_asking { "Waiting for the user's approval in CodeDrop" } else { "Running" };
            let progress = ProgressNotificationParam::new(token.clone(), count.into()).with_message(doing);
            let _ = context.peer.notify_progress(progress).await;
            tokio::time::sleep(PROGRESS_EVERY).await;
        }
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
        let Serving { guest, project, .. } = &*self.serving;
        let instructions = || guest.mcp_instructions(project).unwrap_or_else(|error| error.message);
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
        let tools = ServedTool::listed(mode).into_iter().map(described);
        Ok(ListToolsResult::with_all_items(tools.chain(self.serving.patience.map(|_| patience::tool())).collect()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        let CallAnswer { text, is_error, mode } = match self.take_up(request, &context).await {
            Ok(waiter) => Box::pin(self.answer(&waiter, &context)).await,
            Err(answer) => answer,
        };
        self.announce_tools(&context, mode).await;
        let content = vec![ContentBlock::text(text)];
        Ok(if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}
