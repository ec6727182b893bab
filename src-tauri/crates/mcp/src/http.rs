//! The streamable HTTP transport.

use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Client, Url};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;

use crate::Fault;

const MAX_REDIRECTS: usize = 5;

/// A client for `url`. It honours the proxy variables, except that loopback goes direct.
pub fn http_client(url: &Url) -> reqwest::Result<Client> {
    let origin = url.origin();
    // The headers may hold a key, which must not reach another site.
    let redirects = Policy::custom(move |attempt| {
        if attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    codedrop_host::http::client_for(url).redirect(redirects).build()
}

/// What a transport to `url` is made of.
pub(crate) fn transport_parts(
    url: &Url,
    headers: &[(HeaderName, HeaderValue)],
) -> Result<(Client, StreamableHttpClientTransportConfig), Fault> {
    let client = http_client(url).map_err(|error| Fault::new("cannot be reached.").saying(&error.to_string()))?;
    let headers = headers.iter().filter(|(name, _)| ![ACCEPT, CONTENT_TYPE].contains(name)).cloned().collect();
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
    Ok((client, config))
}
