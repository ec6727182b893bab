//! What every HTTP client starts from. Its rules for redirects are each caller's own.

use std::net::IpAddr;

use reqwest::{Client, ClientBuilder, Url};

/// A client with TLS and our name. It honours the proxy variables.
pub fn client() -> ClientBuilder {
    // It fails when the provider is installed already.
    #[allow(deprecated, reason = "ring is the provider that this workspace builds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().user_agent(concat!("CodeDrop/", env!("CARGO_PKG_VERSION")))
}

/// A client for the one server at `url`. Loopback is reached without a proxy.
pub fn client_for(url: &Url) -> ClientBuilder {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    match (is_loopback, url.scheme()) {
        // Reading the system's certificates takes longer than the request.
        (true, "http") => client().no_proxy().tls_certs_only([]),
        (true, _) => client().no_proxy(),
        (false, _) => client(),
    }
}
