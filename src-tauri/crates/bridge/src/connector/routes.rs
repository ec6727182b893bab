//! The connector's routes, and who may call them.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Extension, Json, Router};
use rmcp::transport::StreamableHttpServerConfig;
use serde_json::{Value, json};

use super::oauth::{self, Refusal};
use super::{MCP_PATH, Shared, authorize, registration};
use crate::blocking;
use crate::mcp::handler::Serving;
use crate::mcp::http::Service;
use crate::mcp::pending::PendingCalls;

pub(super) const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
pub(super) const MARK: &str = "codedrop-connector";
/// For all that needs no token.
const MAX_OPEN_BYTES: usize = 8 * 1024;

/// The tunnel's origin, which a request that was let in carries.
#[derive(Clone)]
pub(super) struct Origin(pub String);

pub(super) fn router(shared: Arc<Shared>) -> Router {
    Router::new()
        .route(RESOURCE_METADATA, get(resource_metadata))
        .route(&format!("{RESOURCE_METADATA}{MCP_PATH}"), get(resource_metadata))
        .route("/.well-known/oauth-authorization-server", get(server_metadata))
        .route("/register", post(registration::register))
        .route("/authorize", get(authorize::begin))
        .route("/authorize/{id}", get(authorize::wait))
        .route("/token", post(oauth::token))
        .route("/revoke", post(oauth::revoke))
        .layer(DefaultBodyLimit::max(MAX_OPEN_BYTES))
        .route(MCP_PATH, any(mcp))
        .layer(middleware::from_fn_with_state(shared.clone(), through_the_tunnel))
        .with_state(shared)
}

/// A tunnel passes its own name on as `Host`, or puts the port's in its place. Any other is a page that rebinds its name.
async fn through_the_tunnel(State(shared): State<Arc<Shared>>, mut request: Request, next: Next) -> Response {
    let Some(origin) = shared.state.lock().origin.clone() else {
        let message = "The connector has no address. Give it the tunnel's, on its page in the CodeDrop app.";
        return (StatusCode::SERVICE_UNAVAILABLE, message).into_response();
    };
    let host =
        request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default().to_lowercase();
    let is_local = ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", shared.port));
    if !is_local && origin.strip_prefix("https://") != Some(host.trim_end_matches(":443")) {
        return (StatusCode::FORBIDDEN, "This is not the address that the connector was given.").into_response();
    } else if request.uri().query().is_some_and(|query| query.len() > MAX_OPEN_BYTES) {
        return StatusCode::URI_TOO_LONG.into_response();
    }
    request.extensions_mut().insert(Origin(origin));
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if let Ok(mark) = HeaderValue::from_str(&shared.mark) {
        response.headers_mut().insert(MARK, mark);
    }
    response
}

async fn resource_metadata(Extension(Origin(origin)): Extension<Origin>) -> Json<Value> {
    Json(json!({
        "resource": format!("{origin}{MCP_PATH}"),
        "resource_name": "CodeDrop",
        "authorization_servers": [origin],
        "bearer_methods_supported": ["header"],
    }))
}

async fn server_metadata(Extension(Origin(origin)): Extension<Origin>) -> Json<Value> {
    Json(json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"),
        "registration_endpoint": format!("{origin}/register"),
        "revocation_endpoint": format!("{origin}/revoke"),
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "authorization_response_iss_parameter_supported": true,
    }))
}

async fn mcp(
    State(shared): State<Arc<Shared>>,
    Extension(Origin(origin)): Extension<Origin>,
    request: Request,
) -> Response {
    let token = crate::guard::bearer_token(request.headers());
    let service = {
        // A client that is revoked must not get a new service, so this is one step.
        let mut state = shared.state.lock();
        let client = state.grants.client_of(&token);
        client.map(|client| state.services.entry(client).or_insert_with_key(|client| service(&shared, client)).clone())
    };
    let Some(service) = service else { return challenge(&origin, !token.is_empty()) };
    let project = shared.project.clone();
    if let Err(error) = blocking(&shared.guest, move |guest| guest.check_project(&project)).await {
        return (StatusCode::NOT_FOUND, error.message).into_response();
    }
    service.handle(request).await
}

fn service(shared: &Shared, client: &str) -> Service {
    let serving = Serving {
        patience: Some(shared.options.patience),
        remote_client: Some(client.into()),
        calls: PendingCalls::keeping_running(),
        ..Serving::new(shared.guest.clone(), shared.project.clone())
    };
    // A quick tunnel carries no event stream, so each answer is plain JSON. The host has been checked.
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    Service::new(serving, config.disable_allowed_hosts())
}

fn challenge(origin: &str, has_token: bool) -> Response {
    let description =
        "The token is missing, expired or revoked. Connect again, and confirm the code in the CodeDrop app.";
    let error = if has_token {
        format!(r#", error="invalid_token", error_description="{description}""#)
    } else {
        String::new()
    };
    let challenge = format!(r#"Bearer resource_metadata="{origin}{RESOURCE_METADATA}{MCP_PATH}"{error}"#);
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, challenge)], Refusal::new("invalid_token", description))
        .into_response()
}
