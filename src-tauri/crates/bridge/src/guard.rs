//! Who may call: nothing that a web page can send, and nobody without a token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use codedrop_engine::Guest;
use codedrop_engine::view::{ErrorCode, Language};
use subtle::ConstantTimeEq;

use crate::failure::Failure;
use crate::{Shared, versions};

const EXTENSION_SCHEMES: [&str; 2] = ["chrome-extension://", "moz-extension://"];

/// A page reaches loopback under a foreign `Host` by DNS rebinding, or otherwise with its `Origin`.
pub(crate) async fn local_only(
    State(shared): State<Arc<Shared>>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let headers = request.headers();
    let values = |name| headers.get_all(name).iter().map(|value| value.to_str().unwrap_or_default());
    let is_ours = |host: &str| {
        ["127.0.0.1", "localhost"].iter().any(|name| host.eq_ignore_ascii_case(&format!("{name}:{}", shared.port)))
    };
    let local = values(header::HOST).next().is_some()
        && values(header::HOST).chain(request.uri().authority().map(|host| host.as_str())).all(is_ours);
    // An MCP client may give the server's own address as its origin. No page is served from there.
    let for_mcp = request.uri().path().starts_with("/mcp/");
    let is_own = |origin: &str| for_mcp && origin.strip_prefix("http://").is_some_and(is_ours);
    let no_page = values(header::ORIGIN)
        .all(|origin| is_own(origin) || EXTENSION_SCHEMES.iter().any(|scheme| origin.starts_with(scheme)));
    if !local || !no_page || *shared.closed.borrow() {
        return Err(Failure::new(
            ErrorCode::Forbidden,
            "Only the CodeDrop extension and local programs may call this, at 127.0.0.1.",
        ));
    }
    Ok(next.run(request).await)
}

/// It is empty if there is none.
pub(crate) fn bearer_token(headers: &HeaderMap) -> String {
    let header = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let bearer = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer"));
    bearer.map(|(_, token)| token.trim().to_owned()).unwrap_or_default()
}

pub(crate) async fn paired_only(
    State(shared): State<Arc<Shared>>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let token = bearer_token(request.headers());
    let given = shared.token.as_ref().is_some_and(|given| given.as_bytes().ct_eq(token.as_bytes()).into());
    let version = versions::of_extension(request.headers());
    let fits = versions::admit(version.as_deref());
    let accept = move |guest: &Guest| {
        let accepted = given || guest.accepts_token(&token)?;
        if accepted {
            guest.heard_from((!given).then_some(&token), version.as_deref());
        }
        let language = (accepted && version.is_some()).then(|| guest.language()).transpose()?;
        Ok((accepted, language))
    };
    if let (true, language) = shared.with(accept).await? {
        fits?;
        let mut response = next.run(request).await;
        if let Some(language) = language {
            let tag = if language == Language::Chinese { "zh-CN" } else { "en" };
            response.headers_mut().insert("codedrop-language", HeaderValue::from_static(tag));
        }
        return Ok(response);
    }
    Err(Failure::new(
        ErrorCode::Unauthorized,
        "The token is missing, wrong or revoked. Connect again from the extension's popup, or copy the MCP snippet again.",
    ))
}
