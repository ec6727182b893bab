//! A client for the three APIs that models are served by: Chat Completions, Responses and Messages.
//!
//! A session's messages are the same for all three. `chat`, `responses` and `messages` each make a request's body of
//! them, and put their own stream's events together. The rest, from the retries to the framing of events, is shared.

mod chat;
mod decoder;
mod dialect;
mod fault;
mod messages;
mod responses;
mod thinking;
mod wire;

use std::sync::OnceLock;
use std::time::Duration;

use codedrop_engine::model::{Api, Endpoint};
use codedrop_words::{Phrase, phrase, system_cause};
pub use decoder::{Completion, Decoder};
use dialect::Dialect;
pub use fault::Fault;
use parking_lot::Mutex;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{RequestBuilder, Response, Url};
use serde_json::Value;
use tokio::sync::OnceCell;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use wire::{Body, Outgoing};

use crate::{Error, Event, Message, Result, Stop};

const MAX_WAIT: Duration = Duration::from_secs(60);
const REPLY_TIMEOUT: Duration = Duration::from_secs(3600);
const SHORT_TIMEOUT: Duration = Duration::from_secs(15);
pub(crate) const STOP_INTERVAL: Duration = Duration::from_millis(40);
const MAX_BODY_BYTES: usize = 16 << 20;

/// One question to a model.
pub struct Request<'a> {
    pub model: &'a str,
    pub system: &'a str,
    pub messages: &'a [Message],
    /// As Chat Completions takes them.
    pub tools: &'a [Value],
}

/// The connection to one server. It retries what may pass, and keeps the key out of every error.
pub struct Client {
    endpoint: Endpoint,
    /// Made at the first request, since loading the system's certificates takes a while.
    http: OnceLock<std::result::Result<reqwest::Client, Phrase>>,
    dialect: Mutex<Dialect>,
    /// What a server of the Messages API says of its models. It is empty if it would not tell.
    model_facts: OnceCell<Vec<Value>>,
}

/// Runs `work` to its end, or until the user stops it.
pub(crate) fn block_on<T>(stop: Stop<'_>, work: impl Future<Output = T>) -> Result<T> {
    let runtime = codedrop_host::runtime().map_err(|error| Error::Failed(phrase!("api.no_thread", error)))?;
    runtime.block_on(async {
        let mut work = std::pin::pin!(work);
        while !stop() {
            if let Ok(done) = timeout(STOP_INTERVAL, &mut work).await {
                return Ok(done);
            }
        }
        Err(Error::Stopped)
    })
}

impl Client {
    pub fn new(endpoint: Endpoint) -> Self {
        let dialect = Mutex::new(Dialect::new(endpoint.likely_api(), endpoint.api.is_some()));
        Self { endpoint, http: OnceLock::new(), dialect, model_facts: OnceCell::new() }
    }

    pub fn address(&self) -> &str {
        &self.endpoint.base_url
    }

    /// Asks the model, and asks again after a failure that may pass.
    pub fn complete(&self, request: &Request<'_>, emit: &dyn Fn(Event), stop: Stop<'_>) -> Result<Completion> {
        self.complete_in(None, request, emit, stop)
    }

    /// Does [`Self::complete`] for a `session` whose requests each extend the last, and so belong in one cache.
    pub fn complete_in(
        &self,
        session: Option<&str>,
        request: &Request<'_>,
        emit: &dyn Fn(Event),
        stop: Stop<'_>,
    ) -> Result<Completion> {
        let mut failures = 0;
        loop {
            let dialect = self.dialect.lock().clone();
            let outgoing = Outgoing { request, endpoint: &self.endpoint, dialect: &dialect, cache_key: session };
            let attempt = block_on(stop, async { timeout(REPLY_TIMEOUT, self.attempt(&outgoing, emit)).await })?;
            let (cause, after) = match attempt.map_err(|_| Error::Failed(phrase!("api.endless")))? {
                Ok(completion) => return Ok(completion),
                Err(Fault::Passing { cause, retries, after }) if failures < retries => (cause, after),
                Err(Fault::Empty) if failures == 0 => (phrase!("api.cut_short"), None),
                Err(Fault::Final(cause)) => match dialect.after(cause.english()) {
                    Some(next) => {
                        *self.dialect.lock() = next;
                        continue;
                    }
                    None => return Err(self.error(Fault::Final(cause))),
                },
                Err(fault) => return Err(self.error(fault)),
            };
            let wait = after.unwrap_or(Duration::from_millis(500 << failures)).min(MAX_WAIT);
            emit(Event::Retrying { cause: self.without_key(&cause.to_string()), wait });
            block_on(stop, async { sleep(wait).await })?;
            failures += 1;
        }
    }

    /// The names that the server lists.
    pub fn models(&self, stop: Stop<'_>) -> Result<Vec<String>> {
        let listed = block_on(stop, self.list_models())?.map_err(|fault| self.error(fault))?;
        let mut names: Vec<String> = listed.iter().filter_map(|entry| entry["id"].as_str()).map(Into::into).collect();
        names.sort();
        Ok(names)
    }

    async fn list_models(&self) -> std::result::Result<Vec<Value>, Fault> {
        let api = self.endpoint.likely_api();
        // Anthropic's first page has 20 by default.
        let path = if api == Api::Messages { "models?limit=1000" } else { "models" };
        let listing = async {
            let response = self.send(self.http()?.get(self.endpoint.url(api, path))).await?;
            let listed = serde_json::from_str::<Value>(&body_of(response).await).unwrap_or_default();
            Ok(listed["data"].as_array().cloned().unwrap_or_default())
        };
        timeout(SHORT_TIMEOUT, listing).await.unwrap_or_else(|_| Err(self.silence(SHORT_TIMEOUT)))
    }

    async fn body(&self, outgoing: &Outgoing<'_>) -> Body {
        let mut body = match outgoing.dialect.api {
            Api::Chat => chat::body(outgoing),
            Api::Responses => responses::body(outgoing),
            Api::Messages => {
                let listed = self.model_facts.get_or_init(|| async { self.list_models().await.unwrap_or_default() });
                messages::body(
                    outgoing,
                    messages::entry_of(outgoing.request.model, listed.await).unwrap_or(&Value::Null),
                )
            }
        };
        if let Some(fields) = body.json.as_object_mut() {
            fields.extend(self.endpoint.temperature.map(|temperature| ("temperature".into(), temperature.into())));
            wire::overlay(fields, &self.endpoint.extra_body);
        }
        body
    }

    async fn attempt(&self, outgoing: &Outgoing<'_>, emit: &dyn Fn(Event)) -> std::result::Result<Completion, Fault> {
        let idle = self.endpoint.idle_limit;
        let api = outgoing.dialect.api;
        let mut decoder = Decoder::of(api);
        let Body { json, prefix } = self.body(outgoing).await;
        let post = self.http()?.post(self.endpoint.url(api, api.path())).json(&json);
        let mut response = timeout(idle, self.send(post)).await.map_err(|_| self.silence(idle))??;
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        if kind.contains("html") {
            let address = self.address();
            return Err(Fault::Final(phrase!("api.web_page", address)));
        } else if kind.contains("json") {
            let body = timeout(idle, body_of(response)).await.map_err(|_| self.silence(idle))?;
            decoder.feed_whole(&body, emit)?;
        } else {
            let mut deadline = Instant::now() + idle;
            while !decoder.is_done() {
                match timeout_at(deadline, response.chunk()).await {
                    Ok(Ok(Some(bytes))) if decoder.feed(&bytes, emit)? => {
                        // Once the reply has finished, only the count of its tokens is still to come.
                        deadline = Instant::now() + if decoder.has_finished() { SHORT_TIMEOUT.min(idle) } else { idle };
                    }
                    Ok(Ok(Some(_))) if Instant::now() < deadline => {}
                    Ok(Ok(Some(_))) | Err(_) if !decoder.has_finished() => return Err(self.silence(idle)),
                    Ok(Ok(None)) if decoder.is_empty() => return Err(Fault::Empty),
                    _ => break,
                }
            }
        }
        let mut completion = decoder.finish(emit)?;
        completion.reply.server = self.address().into();
        if let Some(native) = &mut completion.reply.native {
            native.model = outgoing.request.model.into();
            native.prefix = prefix;
        }
        Ok(completion)
    }

    async fn send(&self, request: RequestBuilder) -> std::result::Result<Response, Fault> {
        let response = request.send().await.map_err(|error| {
            let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
            let cause = causes.last().unwrap_or(&error);
            tracing::warn!("the model at {} cannot be reached: {cause}", self.address());
            let cause = Phrase::new(|| cause.downcast_ref().map_or_else(|| cause.to_string(), system_cause));
            let said = phrase!("api.unreachable", address = self.address(), cause);
            if error.is_connect() { Fault::stubborn(said) } else { Fault::passing(said) }
        })?;
        if response.status().is_success() {
            return Ok(response);
        }
        // The body is not logged, since it may quote the key or the chat.
        tracing::warn!("the model at {} answered {}", self.address(), response.status());
        let after = response.headers().get(RETRY_AFTER).and_then(|after| after.to_str().ok()).map(str::to_owned);
        Err(Fault::of(Some(response.status().as_u16()), &self.without_key(&body_of(response).await), after.as_deref()))
    }

    fn http(&self) -> std::result::Result<&reqwest::Client, Fault> {
        self.http.get_or_init(|| connect(&self.endpoint)).as_ref().map_err(|cause| Fault::Final(cause.clone()))
    }

    fn silence(&self, limit: Duration) -> Fault {
        Fault::stubborn(phrase!("api.silent", address = self.address(), seconds = limit.as_secs()))
    }

    fn error(&self, fault: Fault) -> Error {
        let safe = |cause: Phrase| Phrase::new(|| self.without_key(&cause.to_string()));
        match fault {
            Fault::Overflow(cause) => Error::Overflow(safe(cause)),
            Fault::Empty => Error::Overflow(phrase!("api.empty")),
            Fault::Passing { cause, .. } | Fault::Final(cause) => Error::Failed(safe(cause)),
        }
    }

    /// Servers quote a wrong key in their errors. A local server's made-up one may be a common word.
    fn without_key(&self, text: &str) -> String {
        self.endpoint
            .key
            .iter()
            .filter(|key| key.len() >= 8)
            .fold(text.to_owned(), |text, key| text.replace(key, "•••"))
    }
}

fn connect(endpoint: &Endpoint) -> std::result::Result<reqwest::Client, Phrase> {
    let url = Url::parse(&endpoint.base_url)
        .map_err(|error| phrase!("api.bad_address", address = endpoint.base_url, error))?;
    let mut headers = HeaderMap::new();
    for (name, value) in usual_headers(endpoint).into_iter().chain(endpoint.headers.clone()) {
        let header = HeaderName::try_from(&name).ok().zip(HeaderValue::try_from(value).ok());
        let (name, mut value) = header.ok_or_else(|| phrase!("api.bad_header", name))?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    // A redirect would take the extra headers to another host.
    let builder = codedrop_host::http::client_for(&url)
        .default_headers(headers)
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(SHORT_TIMEOUT);
    builder.build().map_err(|error| phrase!("api.no_connection", error))
}

/// Anthropic takes a key in its own header. Of the gateways that speak its API, some want a bearer.
fn usual_headers(endpoint: &Endpoint) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    if endpoint.likely_api() == Api::Messages {
        headers.push(("anthropic-version".into(), messages::VERSION.into()));
        headers.extend(endpoint.key.clone().map(|key| ("x-api-key".into(), key)));
    }
    if !endpoint.is_anthropic() || endpoint.likely_api() != Api::Messages {
        headers.extend(endpoint.key.as_ref().map(|key| ("authorization".into(), format!("Bearer {key}"))));
    }
    headers
}

/// As much of the body as comes, within the limit.
async fn body_of(mut response: Response) -> String {
    let mut body = Vec::new();
    while body.len() < MAX_BODY_BYTES
        && let Ok(Some(bytes)) = response.chunk().await
    {
        body.extend(bytes);
    }
    String::from_utf8_lossy(&body).into_owned()
}
