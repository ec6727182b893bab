//! Dynamic registration. Anybody may register, so it proves nothing and nothing is kept: a client's id is its own
//! description, encoded. No flood can then fill a table, and a site's id stays good over a restart.

use axum::Json;
use axum::body::Bytes;
use axum::http::StatusCode;
use base64::prelude::*;
use codedrop_protocol::one_line;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::oauth::Refusal;

const MAX_NAME_CHARS: usize = 60;
/// The host is all that the user can judge a client by, so it must be shown whole.
const MAX_HOST_CHARS: usize = 50;
const MAX_ID_BYTES: usize = 2048;

#[derive(Serialize, Deserialize)]
pub(super) struct Registration {
    #[serde(default)]
    client_name: Option<String>,
    redirect_uris: Vec<String>,
}

impl Registration {
    pub fn of_id(id: &str) -> Option<Self> {
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(id).ok()?).ok()
    }

    /// The address to send the browser back to, if `wanted` is one of its own and is fit for that.
    pub fn redirect(&self, wanted: Option<&str>) -> Option<Url> {
        let sole = if let [sole] = &self.redirect_uris[..] { Some(sole.as_str()) } else { None };
        checked(wanted.or(sole).filter(|wanted| self.redirect_uris.iter().any(|own| own == wanted))?)
    }

    /// What the user is shown. Any client can give itself any name, so the host that gets the code comes first.
    pub fn shown_name(&self, redirect: &Url) -> String {
        let host = redirect.host_str().unwrap_or_default();
        let name = self.client_name.as_ref().map(|name| format!("{host} ({name})"));
        one_line(name.as_deref().unwrap_or(host), MAX_NAME_CHARS)
    }
}

fn checked(redirect: &str) -> Option<Url> {
    let url = Url::parse(redirect).ok()?;
    let host = url.host_str()?;
    let is_safe =
        url.scheme() == "https" || url.scheme() == "http" && ["localhost", "127.0.0.1", "[::1]"].contains(&host);
    (is_safe && url.fragment().is_none() && host.len() <= MAX_HOST_CHARS).then_some(url)
}

pub(super) async fn register(body: Bytes) -> Result<(StatusCode, Json<Value>), Refusal> {
    let invalid = |cause: &str| Refusal::new("invalid_client_metadata", cause);
    let registration: Registration =
        serde_json::from_slice(&body).map_err(|_| invalid("Send JSON with redirect_uris."))?;
    let redirects = &registration.redirect_uris;
    if redirects.is_empty() || redirects.iter().any(|redirect| checked(redirect).is_none()) {
        let cause = "Each must be https, or http on loopback, with no fragment and a host of up to 50 characters.";
        return Err(Refusal::new("invalid_redirect_uri", cause));
    }
    let id = BASE64_URL_SAFE_NO_PAD.encode(json!(registration).to_string());
    if id.len() > MAX_ID_BYTES {
        return Err(invalid("The name and the redirect_uris are too long together."));
    }
    let registered = json!({
        "client_id": id,
        "client_name": registration.client_name.unwrap_or_default(),
        "redirect_uris": registration.redirect_uris,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    });
    Ok((StatusCode::CREATED, Json(registered)))
}
