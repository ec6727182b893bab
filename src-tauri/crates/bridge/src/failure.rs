//! Errors as HTTP responses, and bodies that fail as such errors.

use axum::Json;
use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use codedrop_engine::MAX_REPLY_BYTES;
use codedrop_engine::view::{Error, ErrorCode};
use serde::de::DeserializeOwned;

use crate::wire::ErrorBody;

/// JSON's escapes can make a reply longer than it is.
pub(crate) const MAX_BODY_BYTES: usize = 3 * MAX_REPLY_BYTES;

pub(crate) struct Failure(Error);

pub(crate) type Answered<T> = Result<Json<T>, Failure>;

impl Failure {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self(Error::new(code, message))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        use ErrorCode::*;
        let status = match self.0.code {
            Invalid => StatusCode::BAD_REQUEST,
            Unauthorized => StatusCode::UNAUTHORIZED,
            Forbidden => StatusCode::FORBIDDEN,
            NotFound => StatusCode::NOT_FOUND,
            TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            RateLimited => StatusCode::TOO_MANY_REQUESTS,
            ExtensionOutdated => StatusCode::UPGRADE_REQUIRED,
            KeychainLocked => StatusCode::SERVICE_UNAVAILABLE,
            ProjectMissing | BadSettings | Stale | Conflict | AlreadyExists | NothingToUndo | BackupMissing
            | NoWindow => StatusCode::CONFLICT,
            PortTaken | NewerStore | Io => StatusCode::INTERNAL_SERVER_ERROR,
        };
        if status.is_server_error() {
            tracing::warn!("a request failed: {}", self.0);
        }
        (status, Json(ErrorBody { error: self.0, no_route: None })).into_response()
    }
}

/// The code is that of a missing conversation too, which a caller should forget; hence the mark.
pub(crate) async fn no_route() -> (StatusCode, Json<ErrorBody>) {
    let error =
        Error::new(ErrorCode::NotFound, "There is no such route. If the extension asked for it, update the app.");
    (StatusCode::NOT_FOUND, Json(ErrorBody { error, no_route: Some(true) }))
}

/// A JSON body. An empty one counts as `{}`.
pub(crate) struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Result<Self, Failure> {
        let too_large =
            || Failure::new(ErrorCode::TooLarge, "The body is too large: a reply may have 8 MB. Nothing was run.");
        let stated = request
            .headers()
            .get(header::CONTENT_LENGTH)
            .and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
        if stated > Some(MAX_BODY_BYTES) {
            return Err(too_large());
        }
        let bytes = axum::body::to_bytes(request.into_body(), MAX_BODY_BYTES).await.map_err(|_| too_large())?;
        let parsed = serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes });
        parsed.map(Self).map_err(|error| {
            Failure::new(ErrorCode::Invalid, format!("The body is not the JSON that this route takes: {error}."))
        })
    }
}
