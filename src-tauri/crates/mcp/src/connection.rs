//! One connection to a server, in either era of the protocol.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, ClientConfig, ErrorCode, Implementation, PaginatedRequestParams, ProgressNotificationParam,
    ProtocolVersion,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, NotificationContext, RunningService, serve_client_with_lifecycle,
};
use rmcp::{ClientHandler, RoleClient, ServiceError};
use serde_json::{Map, Value};
use tokio::sync::Notify;

use crate::definition::{MAX_SECONDS, Target};
use crate::stdio::ServerProcess;
use crate::{Fault, Tool, ToolAnswer, http, stdio};

const MAX_PAGES: usize = 200;
const MAX_TOOLS: usize = 2000;

#[derive(Default)]
struct Listener {
    progress: Notify,
    tools_changed: Notify,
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
        self.tools_changed.notify_one();
    }
}

pub(crate) struct Connection {
    service: RunningService<RoleClient, Listener>,
    program: Option<Arc<ServerProcess>>,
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
    pub async fn open(target: &Target, folder: &Path, started: impl Fn(&Arc<ServerProcess>)) -> Result<Self, Fault> {
        use ClientInitializeError::{JsonRpcError, TransportError};
        let refusal = match Self::attempt(target, folder, &started, ClientLifecycleMode::Initialize).await? {
            Ok(connection) => return Ok(connection),
            Err(error @ JsonRpcError(_)) => error,
            Err(error @ TransportError { .. }) if matches!(target, Target::Address { .. }) => error,
            Err(error) => return Err(error.into()),
        };
        let stateless = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
        Self::attempt(target, folder, &started, stateless).await?.map_err(|_| refusal.into())
    }

    async fn attempt(
        target: &Target,
        folder: &Path,
        started: &impl Fn(&Arc<ServerProcess>),
        lifecycle: ClientLifecycleMode,
    ) -> Result<Result<Self, ClientInitializeError>, Fault> {
        let listener = Listener::default();
        let (service, program) = match target {
            Target::Program { words, variables } => {
                let (program, pipes) = tokio::task::block_in_place(|| stdio::start(words, folder, variables))?;
                started(&program);
                (serve_client_with_lifecycle(listener, pipes, lifecycle).await, Some(program))
            }
            Target::Address { url, headers } => {
                (serve_client_with_lifecycle(listener, http::transport(url, headers)?, lifecycle).await, None)
            }
        };
        Ok(service.map(|service| Self { service, program }))
    }

    /// Every page of tools, up to a cursor that repeats.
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
        Ok(tools)
    }

    /// Waits until the server says that its tools have changed. `false` if it ends first.
    pub async fn tools_changed(&self) -> bool {
        let ended = async {
            match &self.program {
                Some(program) => program.output_ended().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            () = self.service.service().tools_changed.notified() => true,
            () = ended => false,
        }
    }

    /// Progress restarts `timeout`. Dropping the future tells the server to cancel.
    pub async fn call(
        &self,
        tool: String,
        arguments: Map<String, Value>,
        timeout: Duration,
    ) -> Result<ToolAnswer, CallFailure> {
        let silence = async {
            while tokio::time::timeout(timeout, self.service.service().progress.notified()).await.is_ok() {}
            timeout.as_secs()
        };
        let silent =
            async { tokio::time::timeout(Duration::from_secs(MAX_SECONDS), silence).await.unwrap_or(MAX_SECONDS) };
        tokio::select! {
            result = self.service.call_tool(CallToolRequestParams::new(tool).with_arguments(arguments)) => match result {
                Ok(result) => Ok(result.into()),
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
