//! GET without cookies, bounded in time, redirects and size.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use reqwest::header::{ACCEPT, ACCEPT_LANGUAGE, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Proxy, redirect};
use url::Url;

use crate::address::normal;
use crate::{Error, Resolver, Route, literal_private, route, runtime};

const MAX_REDIRECTS: usize = 8;
const MAX_BODY_BYTES: usize = 5 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; CodeDrop/", env!("CARGO_PKG_VERSION"), ")");
const ACCEPTED: &str = "text/markdown, text/html;q=0.9, application/json;q=0.9, text/*;q=0.8, */*;q=0.5";

/// The caller's say in a fetch.
pub trait Guard {
    /// Asked of every address before its name is looked up, and again if the name turns out to be private.
    fn admits(&mut self, url: &Url, private: Option<IpAddr>) -> bool;
    fn is_stopped(&self) -> bool;
}

/// The way out to the web. It follows redirects itself, so that the guard sees each address, and a test can give it
/// a resolver and proxies of its own.
pub struct Network {
    pub resolver: Arc<Resolver>,
    pub proxies: Matcher,
    /// For all redirects together. The time that the guard takes does not count.
    pub timeout: Duration,
}

/// The last answer of a fetch, whatever its status.
#[derive(Debug, Clone)]
pub struct Response {
    /// After the redirects.
    pub url: Url,
    pub status: u16,
    pub content_type: String,
    /// Decompressed.
    pub body: Vec<u8>,
    /// The body is longer than 5 MB, and this is its start.
    pub cut: bool,
}

enum Hop {
    Done(Response),
    Redirect(String),
}

impl Network {
    /// The system's resolver, and the proxy of the environment or the system.
    pub fn system() -> Self {
        let resolver = |name: &str| Ok((name, 0).to_socket_addrs()?.map(|address| address.ip()).collect());
        Self { resolver: Arc::new(resolver), proxies: Matcher::from_system(), timeout: Duration::from_secs(30) }
    }

    /// `languages` is the value of `Accept-Language`.
    pub fn get(&self, url: &Url, languages: &'static str, guard: &mut dyn Guard) -> Result<Response, Error> {
        let mut url = url.clone();
        let mut time_left = self.timeout;
        for _ in 0..=MAX_REDIRECTS {
            let literal = literal_private(&url);
            if !guard.admits(&url, literal) {
                return Err(Error::Refused);
            }
            let uri = url.as_str().parse().map_err(|_| Error::Address("it holds characters that it may not".into()))?;
            let proxy = self.proxies.intercept(&uri).filter(|_| !literal.is_some_and(|address| address.is_loopback()));
            let resolver = self.resolver.clone();
            let target = url.clone();
            let proxied = proxy.is_some();
            let lookup = runtime()?.spawn_blocking(move || route(&target, proxied, &*resolver));
            let route = self.wait(async { lookup.await.map_err(system)? }, &mut time_left, guard)?;
            if route.private != literal && !guard.admits(&url, route.private) {
                return Err(Error::Refused);
            }
            let client = client(&url, &route, proxy).map_err(system)?;
            url = match self.wait(hop(client, url.clone(), languages), &mut time_left, guard)? {
                Hop::Done(response) => return Ok(response),
                Hop::Redirect(to) => {
                    url.join(&to).map_err(|error| Error::Address(error.to_string())).and_then(normal)?
                }
            };
        }
        Err(Error::Redirects(MAX_REDIRECTS))
    }

    fn wait<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
        time_left: &mut Duration,
        guard: &dyn Guard,
    ) -> Result<T, Error> {
        let (sender, receiver) = mpsc::channel();
        let started = Instant::now();
        let task = runtime()?.spawn(async move { drop(sender.send(work.await)) });
        let outcome = loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(outcome) => break outcome,
                Err(RecvTimeoutError::Disconnected) => break Err(system("the request broke off")),
                Err(_) if guard.is_stopped() => break Err(Error::Stopped),
                Err(_) if started.elapsed() >= *time_left => break Err(Error::TimedOut(self.timeout.as_secs())),
                Err(_) => {}
            }
        };
        task.abort();
        *time_left = time_left.saturating_sub(started.elapsed());
        outcome
    }
}

fn system(error: impl ToString) -> Error {
    Error::System(error.to_string())
}

/// A client that never looks the name up again, so the address that was checked is the one connected to.
fn client(url: &Url, route: &Route, proxy: Option<Intercept>) -> reqwest::Result<Client> {
    let addresses: Vec<_> = route.addresses.iter().map(|address| SocketAddr::new(*address, 0)).collect();
    let builder = codedrop_host::http::client().user_agent(USER_AGENT).redirect(redirect::Policy::none()).no_proxy();
    let builder = builder.resolve_to_addrs(url.host_str().unwrap_or_default(), &addresses);
    let Some(intercept) = proxy else { return builder.build() };
    let proxy = Proxy::all(intercept.uri().to_string())?;
    let proxy = match (intercept.basic_auth(), intercept.raw_auth()) {
        (Some(header), _) => proxy.custom_http_auth(header.clone()),
        (None, Some((user, password))) => proxy.basic_auth(user, password),
        (None, None) => proxy,
    };
    builder.proxy(proxy).build()
}

async fn hop(client: Client, url: Url, languages: &'static str) -> Result<Hop, Error> {
    let host = url.host_str().unwrap_or_default().to_owned();
    let unreachable = |error: reqwest::Error| {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        Error::Unreachable { host: host.clone(), cause: causes.last().map(ToString::to_string).unwrap_or_default() }
    };
    let request = client.get(url.clone()).header(ACCEPT, ACCEPTED).header(ACCEPT_LANGUAGE, languages);
    let mut response = request.send().await.map_err(unreachable)?;
    let header =
        |name| response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    if let Some(location) = header(LOCATION).filter(|_| response.status().is_redirection()) {
        return Ok(Hop::Redirect(location));
    }
    let status = response.status().as_u16();
    let content_type = header(CONTENT_TYPE).unwrap_or_default();
    let mut body = Vec::new();
    while body.len() <= MAX_BODY_BYTES
        && let Some(chunk) = response.chunk().await.map_err(unreachable)?
    {
        body.extend_from_slice(&chunk);
    }
    let cut = body.len() > MAX_BODY_BYTES;
    body.truncate(MAX_BODY_BYTES);
    Ok(Hop::Done(Response { url, status, content_type, body, cut }))
}
