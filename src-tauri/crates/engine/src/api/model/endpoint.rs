//! A model's server: its address, the API that it speaks, and what goes into each request.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Result;
use crate::view::{Error, ErrorCode};

/// The form of a server's requests and answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// Chat Completions, which most servers speak.
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Messages,
}

impl Api {
    const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Messages];

    /// Where its requests go, beneath the address.
    pub fn path(self) -> &'static str {
        match self {
            Self::Chat => "chat/completions",
            Self::Responses => "responses",
            Self::Messages => "messages",
        }
    }

    /// By its path, or the first word of that.
    pub(super) fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace(['_', '-', ' '], "/");
        Self::ALL.into_iter().find(|api| api.path() == name || api.path().split('/').next() == Some(&name))
    }
}

/// A server of models. It has no `Debug`, since it holds the key.
#[derive(Clone)]
pub struct Endpoint {
    pub base_url: String,
    pub key: Option<String>,
    /// Set if the user has named it. Otherwise see [`Self::likely_api`].
    pub api: Option<Api>,
    pub headers: BTreeMap<String, String>,
    pub temperature: Option<f64>,
    pub max_output_tokens: Option<u64>,
    pub reasoning_effort: Option<String>,
    /// Laid over the body of each request.
    pub extra_body: Map<String, Value>,
    /// How long it may send nothing.
    pub idle_limit: Duration,
}

impl Endpoint {
    /// An `address` that ends in `/responses` or `/messages` names its API.
    pub fn new(address: &str, key: Option<String>) -> Result<Self> {
        let address = checked_address(address).map_err(|cause| Error::new(ErrorCode::BadSettings, cause))?;
        let named =
            Api::ALL.into_iter().find_map(|api| Some((address.strip_suffix(api.path())?.strip_suffix('/')?, api)));
        Ok(Self {
            base_url: named.map_or(address.as_str(), |(base, _)| base).into(),
            key,
            api: named.map(|(_, api)| api),
            headers: BTreeMap::new(),
            temperature: None,
            max_output_tokens: None,
            reasoning_effort: None,
            extra_body: Map::new(),
            idle_limit: Duration::from_secs(300),
        })
    }

    /// The API that the user has named, or else the one that the address stands for.
    pub fn likely_api(&self) -> Api {
        match self.api {
            Some(api) => api,
            None if self.is_anthropic() || self.segments().skip(1).any(|name| name == "anthropic") => Api::Messages,
            None if self.has_host("api.openai.com") => Api::Responses,
            None => Api::Chat,
        }
    }

    /// Whether it is Anthropic's own server.
    pub fn is_anthropic(&self) -> bool {
        self.has_host("api.anthropic.com")
    }

    /// The address of `path`. Those of the Messages API are published without their `/v1`.
    pub fn url(&self, api: Api, path: &str) -> String {
        let is_version = |name: &str| name.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
        let lacks_version = api == Api::Messages && !self.segments().skip(1).any(is_version);
        format!("{}/{}{path}", self.base_url, if lacks_version { "v1/" } else { "" })
    }

    /// The host, then the parts of the path.
    fn segments(&self) -> impl Iterator<Item = &str> {
        self.base_url.split('/').skip(2)
    }

    fn has_host(&self, name: &str) -> bool {
        let host = self.segments().next().unwrap_or_default().to_lowercase();
        host == name || host.ends_with(&format!(".{name}"))
    }
}

/// The address without the endings that people paste with it.
pub(super) fn checked_address(address: &str) -> std::result::Result<String, String> {
    let base = address.trim().trim_end_matches('/').trim_end_matches("/chat/completions");
    match base.split_once("://") {
        Some(("http" | "https", rest)) if !rest.is_empty() && !rest.contains(char::is_whitespace) => Ok(base.into()),
        _ => Err(format!(
            "`{address}` is not an API's address. It starts with https:// or http://, as in http://localhost:11434/v1."
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_chooses_its_api() {
        for (address, url) in [
            ("https://api.openai.com/v1", "https://api.openai.com/v1/responses"),
            ("https://eu.api.openai.com/v1/", "https://eu.api.openai.com/v1/responses"),
            ("https://api.anthropic.com", "https://api.anthropic.com/v1/messages"),
            ("https://api.anthropic.com/v1/", "https://api.anthropic.com/v1/messages"),
            ("https://api.deepseek.com/anthropic", "https://api.deepseek.com/anthropic/v1/messages"),
            ("https://api.deepseek.com", "https://api.deepseek.com/chat/completions"),
            ("https://api.openai.com.example/v1", "https://api.openai.com.example/v1/chat/completions"),
            ("http://localhost:1/v1/chat/completions", "http://localhost:1/v1/chat/completions"),
            ("http://localhost:1/v1/responses", "http://localhost:1/v1/responses"),
            ("http://localhost:1/api/v1/messages/", "http://localhost:1/api/v1/messages"),
        ] {
            let endpoint = Endpoint::new(address, None).unwrap();
            let api = endpoint.likely_api();
            assert_eq!(endpoint.url(api, api.path()), url);
        }
    }
}
