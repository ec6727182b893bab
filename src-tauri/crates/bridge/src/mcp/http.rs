//! MCP over HTTP, and the bridge's `/mcp/{project}` route.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, Request, State};
use axum::response::Response;
use futures_util::StreamExt;
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use super::handler::{Handler, Listening, Serving};
use crate::Shared;
use crate::failure::{Failure, MAX_BODY_BYTES};

/// Many clients do not begin again when their session has lapsed, so it outlasts a night.
const IDLE_SESSION: Duration = Duration::from_secs(24 * 60 * 60);

/// A project on the streamable HTTP transport.
#[derive(Clone)]
pub(crate) struct Service {
    transport: StreamableHttpService<Handler, LocalSessionManager>,
    serving: Arc<Serving>,
    closing: CancellationToken,
}

impl Service {
    pub fn new(serving: Serving, config: StreamableHttpServerConfig) -> Self {
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(IDLE_SESSION);
        // A client whose stream is lost makes its call again, so none is invited to resume one.
        sessions.session_config.sse_retry = None;
        let closing = CancellationToken::new();
        let config = config
            .with_sse_retry(None)
            .with_max_request_body_bytes(MAX_BODY_BYTES)
            .with_cancellation_token(closing.clone());
        let serving = Arc::new(serving);
        let shared = serving.clone();
        let transport = StreamableHttpService::new(move || Ok(Handler::new(shared.clone())), sessions.into(), config);
        Self { transport, serving, closing }
    }

    /// Ends every session, and stops every call.
    pub fn close(&self) {
        self.closing.cancel();
        self.serving.calls.close();
    }

    pub async fn handle(&self, mut request: Request) -> Response {
        let listening = Listening::default();
        let hang_up = listening.0.clone().drop_guard();
        request.extensions_mut().insert(listening);
        let response = self.transport.handle(request).await;
        // The body is dropped when the client disconnects, and the guard with it.
        let guarded = move |_: &_| {
            let _ = &hang_up;
        };
        response.map(|body| Body::from_stream(Body::new(body).into_data_stream().inspect(guarded)))
    }
}

/// One for each project, so that a session never reaches another.
#[derive(Default)]
pub(crate) struct Services(Mutex<HashMap<String, Service>>);

impl Services {
    pub fn close(&self) {
        self.0.lock().values().for_each(Service::close);
    }
}

pub(crate) async fn serve(
    State(shared): State<Arc<Shared>>,
    Path(project): Path<String>,
    request: Request,
) -> Result<Response, Failure> {
    let project = shared.with(move |guest| guest.check_project(&project).map(|()| project)).await?;
    let new = |project: &String| Service::new(Serving::new(shared.guest.clone(), project.clone()), Default::default());
    let service = shared.mcp.0.lock().entry(project).or_insert_with_key(new).clone();
    Ok(service.handle(request).await)
}
