//! A client for streamed Chat Completions, as real servers speak them.

mod decoder;
mod fault;
mod thinking;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use codedrop_engine::model::Endpoint;
use codedrop_words::{Phrase, phrase, system_cause};
pub use decoder::{Completion, Decoder};
pub use fault::Fault;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{RequestBuilder, Response, Url};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::message::wire;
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
    /// As the API takes them.
    pub tools: &'a [Value],
}

/// The connection to one server. It retries what may pass, and keeps the key out of every error.
pub struct Client {
    endpoint: Endpoint,
    /// Made at the first request, since loading the system's certificates takes a while.
    http: OnceLock<std::result::Result<reqwest::Client, Phrase>>,
    refuses_stream_options: AtomicBool,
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
        Self { endpoint, http: OnceLock::new(), refuses_stream_options: AtomicBool::new(false) }
    }

    pub fn address(&self) -> &str {
        &self.endpoint.base_url
    }

    /// Asks the model, and asks again after a failure that may pass.
    pub fn complete(&self, request: &Request<'_>, emit: &dyn Fn(Event), stop: Stop<'_>) -> Result<Completion> {
        let mut failures = 0;
        loop {
            match block_on(stop, async { timeout(REPLY_TIMEOUT, self.attempt(request, emit)).await })? {
                Ok(Ok(completion)) => return Ok(completion),
                Ok(Err(Fault::Passing { cause, retries, after })) if failures < retries => {
                    let wait = after.unwrap_or(Duration::from_millis(500 << failures)).min(MAX_WAIT);
                    emit(Event::Retrying { cause: self.without_key(&cause.to_string()), wait });
                    block_on(stop, async { sleep(wait).await })?;
                    failures += 1;
                }
                Ok(Err(Fault::Final(cause)))
                    if cause.english().contains("stream_options")
                        && !self.refuses_stream_options.swap(true, Ordering::Relaxed) => {}
                Ok(Err(fault)) => return Err(self.error(fault)),
                Err(_) => return Err(Error::Failed(phrase!("api.endless"))),
            }
        }
    }

    /// The names that the server lists.
    pub fn models(&self, stop: Stop<'_>) -> Result<Vec<String>> {
        let listing = async {
            let response = self.send(self.http()?.get(format!("{}/models", self.address()))).await?;
            Ok(serde_json::from_str::<Value>(&body_of(response).await).unwrap_or_default())
        };
        let listed = block_on(stop, async { timeout(SHORT_TIMEOUT, listing).await })?;
        let listed = listed.unwrap_or_else(|_| Err(self.silence(SHORT_TIMEOUT))).map_err(|fault| self.error(fault))?;
        let entries = listed["data"].as_array().into_iter().flatten();
        let mut names: Vec<String> = entries.filter_map(|entry| entry["id"].as_str()).map(Into::into).collect();
        names.sort();
        Ok(names)
    }

    fn body(&self, request: &Request<'_>) -> Value {
        let messages = wire(request.system, request.messages, self.address());
        let mut body = json!({ "model": request.model, "stream": true, "messages": messages });
        if !request.tools.is_empty() {
            body["tools"] = request.tools.into();
        }
        if !self.refuses_stream_options.load(Ordering::Relaxed) {
            body["stream_options"] = json!({ "include_usage": true });
        }
        if let Some(temperature) = self.endpoint.temperature {
            body["temperature"] = temperature.into();
        }
        body
    }

    async fn attempt(&self, request: &Request<'_>, emit: &dyn Fn(Event)) -> std::result::Result<Completion, Fault> {
        let idle = self.endpoint.idle_limit;
        let mut decoder = Decoder::default();
        let post = self.http()?.post(format!("{}/chat/completions", self.address())).json(&self.body(request));
        let mut response = timeout(idle, self.send(post)).await.map_err(|_| self.silence(idle))??;
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        if kind.contains("html") {
            let address = self.address();
            return Err(Fault::Final(phrase!("api.web_page", address)));
        } else if kind.contains("json") {
            let body = timeout(idle, body_of(response)).await.map_err(|_| self.silence(idle))?;
            match serde_json::from_str(&body) {
                Ok(whole) => decoder.take_chunk(&whole, emit)?,
                Err(_) => drop(decoder.feed(body.as_bytes(), emit)?),
            }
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
                    _ => break,
                }
            }
        }
        let mut completion = decoder.finish(emit)?;
        completion.reply.server = self.address().into();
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
    let bearer = endpoint.key.iter().map(|key| ("authorization".to_owned(), format!("Bearer {key}")));
    let mut headers = HeaderMap::new();
    for (name, value) in bearer.chain(endpoint.headers.clone()) {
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
