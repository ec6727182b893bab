//! The `/mcp/{project}` route.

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

use super::handler::{Conversations, Handler, Listening};
use crate::Shared;
use crate::failure::{Failure, MAX_BODY_BYTES};

/// Many clients do not begin again when their session has lapsed, so it outlasts a night.
const IDLE_SESSION: Duration = Duration::from_secs(24 * 60 * 60);

type Service = StreamableHttpService<Handler, LocalSessionManager>;

/// One for each project, so that a session never reaches another.
#[derive(Default)]
pub(crate) struct Services {
    by_project: Mutex<HashMap<String, Service>>,
    closing: CancellationToken,
}

impl Services {
    /// Ends every session.
    pub fn close(&self) {
        self.closing.cancel();
    }
}

fn service(shared: &Shared, project: String) -> Service {
    let new = |project: &String| {
        let guest = shared.guest.clone();
        let project = project.clone();
        let sessionless = Arc::<Conversations>::default();
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(IDLE_SESSION);
        // A call whose stream is lost is withdrawn, so no client is invited to resume one.
        sessions.session_config.sse_retry = None;
        let config = StreamableHttpServerConfig::default()
            .with_sse_retry(None)
            .with_max_request_body_bytes(MAX_BODY_BYTES)
            .with_cancellation_token(shared.mcp.closing.clone());
        let handler = move || Ok(Handler::new(guest.clone(), project.clone(), sessionless.clone(), None));
        Service::new(handler, sessions.into(), config)
    };
    shared.mcp.by_project.lock().entry(project).or_insert_with_key(new).clone()
}

pub(crate) async fn serve(
    State(shared): State<Arc<Shared>>,
    Path(project): Path<String>,
    mut request: Request,
) -> Result<Response, Failure> {
    let project = shared.with(move |guest| guest.check_project(&project).map(|()| project)).await?;
    let listening = Listening::default();
    let hang_up = listening.0.clone().drop_guard();
    request.extensions_mut().insert(listening);
    let response = service(&shared, project).handle(request).await;
    // The body is dropped when the client disconnects, and the guard with it.
    let guarded = move |_: &_| {
        let _ = &hang_up;
    };
    Ok(response.map(|body| Body::from_stream(Body::new(body).into_data_stream().inspect(guarded))))
}
