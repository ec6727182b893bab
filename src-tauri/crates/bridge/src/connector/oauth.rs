//! OAuth's token and revocation routes, and the forms that all of its routes share.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Value, json};

use super::Shared;

/// A query, or a form's body. An empty value counts as none.
pub(super) struct Parameters(HashMap<String, String>);

impl Parameters {
    pub fn of(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}

/// An error as OAuth words it.
#[derive(Debug, Serialize)]
pub(super) struct Refusal {
    error: &'static str,
    error_description: String,
}

impl Refusal {
    pub fn new(error: &'static str, description: impl ToString) -> Self {
        Self { error, error_description: description.to_string() }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::BAD_REQUEST, Json(self)).into_response()
    }
}

pub(super) async fn token(State(shared): State<Arc<Shared>>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let given = Parameters::of(&body);
    let value = |name| given.get(name).unwrap_or_default();
    let client_id = given.get("client_id");
    let tokens = match value("grant_type") {
        "authorization_code" => shared.state.lock().grants.redeem(value("code"), value("code_verifier"), client_id)?,
        "refresh_token" => shared.state.lock().grants.refresh(value("refresh_token"), client_id)?,
        _ => return Err(Refusal::new("unsupported_grant_type", "Use authorization_code or refresh_token.")),
    };
    (shared.on_change)();
    Ok(Json(json!({
        "access_token": tokens.access,
        "refresh_token": tokens.refresh,
        "token_type": "Bearer",
        "expires_in": shared.options.token_lifetime.as_secs(),
    })))
}

/// An unknown token is no error, so that this tells a stranger nothing.
pub(super) async fn revoke(State(shared): State<Arc<Shared>>, body: Bytes) {
    if shared.state.lock().grants.revoke_token(Parameters::of(&body).get("token").unwrap_or_default()) {
        (shared.on_change)();
    }
}
