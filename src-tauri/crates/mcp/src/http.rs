//! The streamable HTTP transport.

use std::net::IpAddr;

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Client, Url};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;

use crate::Fault;

const MOST_REDIRECTS: usize = 5;

/// A client for `url`. It honours the proxy variables, except that loopback goes direct.
pub fn http_client(url: &Url) -> reqwest::Result<Client> {
    // It fails when a provider is installed already.
    #[allow(deprecated, reason = "ring is the provider that this workspace builds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let origin = url.origin();
    // The headers may hold a key, which must not reach another site.
    let redirects = Policy::custom(move |attempt| {
        if attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    let builder = Client::builder().redirect(redirects).user_agent(concat!("CodeDrop/", env!("CARGO_PKG_VERSION")));
    match (is_loopback(url), url.scheme()) {
        // Reading the system's certificates takes longer than the request.
        (true, "http") => builder.no_proxy().tls_certs_only([]),
        (true, _) => builder.no_proxy(),
        (false, _) => builder,
    }
    .build()
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

pub(crate) fn transport(
    url: &Url,
    headers: &[(HeaderName, HeaderValue)],
) -> Result<StreamableHttpClientTransport<Client>, Fault> {
    let client = http_client(url).map_err(|error| Fault::new("cannot be reached.").saying(&error.to_string()))?;
    let headers = headers.iter().filter(|(name, _)| ![ACCEPT, CONTENT_TYPE].contains(name)).cloned().collect();
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
    Ok(StreamableHttpClientTransport::with_client(client, config))
}
