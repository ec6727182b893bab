//! One connection to a server, in either era of the protocol.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientConfig, ErrorCode, GetPromptRequestParams, Implementation,
    PaginatedRequestParams, ProgressNotificationParam, ProtocolVersion,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, NotificationContext, RunningService, serve_client_with_lifecycle,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::auth::AuthClient;
use rmcp::{ClientHandler, RoleClient, ServiceError};
use serde_json::{Map, Value};
use tokio::sync::Notify;

use crate::definition::{MAX_SECONDS, Target};
use crate::login::Login;
use crate::prompts::text_of_prompt;
use crate::stdio::ServerProcess;
use crate::{Fault, Prompt, Tool, http, resources, stdio};

const MAX_PAGES: usize = 200;
const MAX_TOOLS: usize = 2000;
const MAX_PROMPTS: usize = 200;
/// A server whose prompts are slow to come still has its tools.
const PROMPTS_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
struct Listener {
    progress: Notify,
    lists_changed: Notify,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(Default::default(), Implementation::new("CodeDrop", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_progress(&self, _: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        self.progress.notify_waiters();
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.lists_changed.notify_one();
    }

    async fn on_prompt_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.lists_changed.notify_one();
    }
}

pub(crate) struct Connection {
    service: RunningService<RoleClient, Listener>,
    program: Option<Arc<ServerProcess>>,
    /// Its requests carry the user's OAuth token.
    pub is_signed_in: bool,
    /// The names of the tools that stand for its resources.
    resource_tools: Mutex<Vec<String>>,
}

/// How a call failed.
pub(crate) enum CallFailure {
    /// The server answered it with an error.
    Refused(Fault),
    Silent(Fault),
    /// The connection is of no more use.
    Lost(Fault),
}

impl Connection {
    /// `started` is told of each program at once, so that its owner can end it whatever happens here.
    ///
    /// `initialize` comes first, because most servers know nothing else and some exit on any other first request.
    pub async fn open(
        target: &Target,
        folder: &Path,
        login: Option<&Login>,
        started: impl Fn(&Arc<ServerProcess>),
    ) -> Result<Self, Fault> {
        use ClientInitializeError::{JsonRpcError, TransportError};
        let refusal = match Self::attempt(target, folder, login, &started, ClientLifecycleMode::Initialize).await? {
            Ok(connection) => return Ok(connection),
            Err(error) if error.auth_challenge().is_some() => return Err(error.into()),
            Err(error @ JsonRpcError(_)) => error,
            Err(error @ TransportError { .. }) if matches!(target, Target::Address { .. }) => error,
            Err(error) => return Err(error.into()),
        };
        let stateless = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
        Self::attempt(target, folder, login, &started, stateless).await?.map_err(|_| refusal.into())
    }

    async fn attempt(
        target: &Target,
        folder: &Path,
        login: Option<&Login>,
        started: &impl Fn(&Arc<ServerProcess>),
        lifecycle: ClientLifecycleMode,
    ) -> Result<Result<Self, ClientInitializeError>, Fault> {
        let listener = Listener::default();
        let manager = match login {
            Some(login) => login.saved_manager().await?,
            None => None,
        };
        let is_signed_in = manager.is_some();
        let (service, program) = match target {
            Target::Program { words, variables } => {
                let (program, pipes) = tokio::task::block_in_place(|| stdio::start(words, folder, variables))?;
                started(&program);
                (serve_client_with_lifecycle(listener, pipes, lifecycle).await, Some(program))
            }
            Target::Address { url, headers } => {
                let (client, config) = http::transport_parts(url, headers)?;
                let service = if let Some(manager) = manager {
                    let transport =
                        StreamableHttpClientTransport::with_client(AuthClient::new(client, manager), config);
                    serve_client_with_lifecycle(listener, transport, lifecycle).await
                } else {
                    let transport = StreamableHttpClientTransport::with_client(client, config);
                    serve_client_with_lifecycle(listener, transport, lifecycle).await
                };
                (service, None)
            }
        };
        Ok(service.map(|service| Self { service, program, is_signed_in, resource_tools: Mutex::default() }))
    }

    /// What the server wants its clients' models to know.
    pub fn instructions(&self) -> String {
        self.service.peer_info().and_then(|info| info.instructions.clone()).unwrap_or_default()
    }

    /// Its prompts, or none if it cannot list them.
    pub async fn prompts(&self) -> Vec<Prompt> {
        if self.service.peer_info().is_none_or(|info| info.capabilities.prompts.is_none()) {
            return Vec::new();
        }
        match tokio::time::timeout(PROMPTS_TIMEOUT, self.service.list_all_prompts_with_max_pages(MAX_PAGES)).await {
            Ok(Ok(listed)) => listed.items.into_iter().take(MAX_PROMPTS).map(Prompt::from).collect(),
            _ => Vec::new(),
        }
    }

    /// Every page of tools, up to a cursor that repeats, and those that stand for its resources.
    pub async fn tools(&self) -> Result<Vec<Tool>, Fault> {
        let mut tools = Vec::new();
        let mut names = HashSet::new();
        let mut cursors = HashSet::new();
        let mut cursor = None;
        while tools.len() < MAX_TOOLS && cursors.len() < MAX_PAGES {
            let page = match self.service.list_tools(Some(PaginatedRequestParams::default().with_cursor(cursor))).await
            {
                // It has only prompts or resources.
                Err(ServiceError::McpError(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => break,
                page => page?,
            };
            tools.extend(page.tools.into_iter().filter(|tool| names.insert(tool.name.clone())).map(|tool| Tool {
                name: tool.name.into_owned(),
                description: tool.description.map(Into::into).or(tool.title).unwrap_or_default(),
                schema: Value::Object(Arc::unwrap_or_clone(tool.input_schema)),
            }));
            cursor = page.next_cursor.filter(|next| !next.is_empty() && cursors.insert(next.clone()));
            if cursor.is_none() {
                break;
            }
        }
        tools.truncate(MAX_TOOLS);
        if self.service.peer_info().is_some_and(|info| info.capabilities.resources.is_some()) {
            let added = resources::tools(&tools);
            *self.resource_tools.lock() = added.iter().map(|tool| tool.name.clone()).collect();
            tools.extend(added);
        }
        Ok(tools)
    }

    /// Waits until the server says that its tools or prompts have changed. `false` if it ends first.
    pub async fn lists_changed(&self) -> bool {
        let ended = async {
            match &self.program {
                Some(program) => program.output_ended().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            () = self.service.service().lists_changed.notified() => true,
            () = ended => false,
        }
    }

    /// Dropping the future tells the server to cancel.
    pub async fn call(
        &self,
        tool: String,
        arguments: Map<String, Value>,
        timeout: Duration,
    ) -> Result<CallToolResult, CallFailure> {
        if self.resource_tools.lock().contains(&tool) {
            return self.within(timeout, resources::call(&self.service, &tool, &arguments)).await;
        }
        self.within(timeout, self.service.call_tool(CallToolRequestParams::new(tool).with_arguments(arguments))).await
    }

    /// The text of a prompt.
    pub async fn prompt(
        &self,
        name: String,
        arguments: Map<String, Value>,
        timeout: Duration,
    ) -> Result<String, CallFailure> {
        let request = GetPromptRequestParams::new(name).with_arguments(arguments);
        Ok(text_of_prompt(&self.within(timeout, self.service.get_prompt(request)).await?))
    }

    /// Waits for the answer to `request`. Progress restarts `timeout`.
    async fn within<T>(
        &self,
        timeout: Duration,
        request: impl Future<Output = Result<T, ServiceError>>,
    ) -> Result<T, CallFailure> {
        let silence = async {
            while tokio::time::timeout(timeout, self.service.service().progress.notified()).await.is_ok() {}
            timeout.as_secs()
        };
        let silent =
            async { tokio::time::timeout(Duration::from_secs(MAX_SECONDS), silence).await.unwrap_or(MAX_SECONDS) };
        tokio::select! {
            result = request => match result {
                Ok(result) => Ok(result),
                Err(error @ (ServiceError::TransportClosed | ServiceError::TransportSend(_))) => Err(CallFailure::Lost(error.into())),
                Err(error) => Err(CallFailure::Refused(error.into())),
            },
            seconds = silent => Err(CallFailure::Silent(Fault::new(format!(
                "did not answer within {seconds} s. `toolTimeout` in mcp.json gives it longer."
            )))),
        }
    }

    pub fn close(&self) {
        self.service.cancellation_token().cancel();
    }
}
