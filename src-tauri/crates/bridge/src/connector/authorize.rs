//! The page that a site sends the user's browser to. It shows a code, and the app asks whether that is the same.
//!
//! The page has no button and no script: only the desktop can say yes.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Path, RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use codedrop_engine::PairingOutcome;
use codedrop_engine::view::{Error, ErrorCode};
use codedrop_protocol::prompt::fill;
use codedrop_words::{is_chinese, speaking, t};

use super::grants::Consent;
use super::oauth::Parameters;
use super::registration::Registration;
use super::routes::Origin;
use super::{MCP_PATH, Shared};
use crate::wire::{Pairing, PairingState};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";
/// SHA-256 in base64 with no padding.
const CHALLENGE_BYTES: usize = 43;

/// A faulty request is never sent back to its client, since anybody could then use this address to redirect.
pub(super) async fn begin(
    State(shared): State<Arc<Shared>>,
    Extension(Origin(origin)): Extension<Origin>,
    RawQuery(query): RawQuery,
) -> Response {
    let given = Parameters::of(query.unwrap_or_default().as_bytes());
    let faulty = |name: &'static str| page(&shared, StatusCode::BAD_REQUEST, None, || t!("connector.faulty", name));
    let Some((client_id, client)) = given.get("client_id").and_then(|id| Some((id, Registration::of_id(id)?))) else {
        return faulty("client_id");
    };
    let Some(mut redirect) = client.redirect(given.get("redirect_uri")) else { return faulty("redirect_uri") };
    let Some(challenge) = given.get("code_challenge").filter(|challenge| challenge.len() == CHALLENGE_BYTES) else {
        return faulty("code_challenge");
    };
    let is_ours = |resource: &str| resource.trim_end_matches('/').trim_end_matches(MCP_PATH) == origin;
    if given.get("code_challenge_method") != Some("S256") {
        return faulty("code_challenge_method");
    } else if given.get("response_type") != Some("code") {
        return faulty("response_type");
    } else if !given.get("resource").is_none_or(is_ours) {
        return faulty("resource");
    }

    let name = client.shown_name(&redirect);
    let consent = Consent { name: name.clone(), client_id: client_id.into(), challenge: challenge.into() };
    redirect
        .query_pairs_mut()
        .extend_pairs(given.get("state").map(|state| ("state", state)))
        .append_pair("iss", &origin);
    let granting = shared.clone();
    let ask = |code: &str| {
        let question = shared.guest.ask_to_admit(&shared.project, &name, code)?;
        Ok(move |limit| {
            let outcome = question.wait(limit);
            let mut state = granting.state.lock();
            if outcome != PairingOutcome::Approved || state.origin != Some(origin) {
                return Ok((outcome, None));
            }
            redirect.query_pairs_mut().append_pair("code", &state.grants.issue_code(consent)?);
            Ok((outcome, Some(redirect.into())))
        })
    };
    respond(&shared, shared.pairings.begin(ask))
}

/// The page comes here by itself, and stays in view while this waits.
pub(super) async fn wait(State(shared): State<Arc<Shared>>, Path(id): Path<String>) -> Response {
    respond(&shared, shared.pairings.collect(&id, shared.closing.cancelled()).await)
}

fn respond(shared: &Shared, pairing: Result<Pairing, Error>) -> Response {
    match pairing {
        Ok(Pairing { token: Some(redirect), .. }) => Redirect::to(&redirect).into_response(),
        Ok(Pairing { state: PairingState::Waiting, id, code, .. }) => {
            let page = page(shared, StatusCode::OK, Some(&code), || t!("connector.compare"));
            ([(header::REFRESH, format!("1; url=/authorize/{id}"))], page).into_response()
        }
        Ok(_) => page(shared, StatusCode::FORBIDDEN, None, || t!("connector.refused")),
        Err(error) if error.code == ErrorCode::RateLimited => {
            page(shared, StatusCode::TOO_MANY_REQUESTS, None, || t!("connector.too_many"))
        }
        Err(_) => page(shared, StatusCode::NOT_FOUND, None, || t!("connector.expired")),
    }
}

/// `text` and `code` are our own, so the page holds nothing of a client's.
fn page(shared: &Shared, status: StatusCode, code: Option<&str>, text: impl FnOnce() -> String) -> Response {
    let html = speaking(shared.guest.language().unwrap_or_default(), || {
        let language = if is_chinese() { "zh-CN" } else { "en" };
        fill(
            include_str!("page.html"),
            &[("language", language), ("text", &text()), ("code", code.unwrap_or_default())],
        )
    });
    let headers = [(header::CONTENT_SECURITY_POLICY, POLICY), (header::REFERRER_POLICY, "no-referrer")];
    (status, headers, Html(html)).into_response()
}
