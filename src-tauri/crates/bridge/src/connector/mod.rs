//! The connector: a second port on loopback, which the user's own tunnel opens to a chat's site.
//!
//! It serves one project's MCP route and OAuth, and nothing of the bridge. Anybody who knows the tunnel's address can
//! reach it, so a client gets a token only after the user has seen the same code in their browser and in the app.
//! Nothing is stored: all tokens end with the [`Connector`].

mod authorize;
mod grants;
mod oauth;
mod registration;
mod routes;
mod tunnel;

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use codedrop_engine::view::{ConnectorStatus, Error, ErrorCode, TunnelState};
use codedrop_engine::{Guest, random_id};
use grants::Grants;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::mcp::http::Service;
use crate::pairing::Pairings;

const MCP_PATH: &str = "/mcp";

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// If it is taken, or 0, a free one is picked.
    pub port: u16,
    /// A call that takes longer is answered with an id. The sites give up after about a minute.
    pub patience: Duration,
    /// How long an access token is good for.
    pub token_lifetime: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self { port: 0, patience: Duration::from_secs(45), token_lifetime: Duration::from_secs(60 * 60) }
    }
}

/// An open connector. Dropping it closes the port, voids every token and stops its clients' calls.
pub struct Connector(Arc<Shared>);

struct Shared {
    guest: Guest,
    project: String,
    options: Options,
    port: u16,
    /// Is in its answers, so that it knows them from those of whatever else an address may lead to.
    mark: String,
    state: Mutex<State>,
    pairings: Pairings,
    address_changed: Notify,
    closing: CancellationToken,
    on_change: Box<dyn Fn() + Send + Sync>,
}

struct State {
    /// The tunnel's, as in `https://example.com`.
    origin: Option<String>,
    tunnel: TunnelState,
    grants: Grants,
    /// By client. They outlast a change of address, so that a result can still be collected after it.
    services: HashMap<String, Service>,
}

impl Connector {
    /// Opens the port for `project`, and serves it on the current runtime. `on_change` is called when the status has.
    pub async fn start(
        guest: Guest,
        project: String,
        options: Options,
        on_change: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let refused =
            |error| Error::new(ErrorCode::PortTaken, format!("The connector's port cannot be opened: {error}."));
        let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).await {
            Ok(listener) => listener,
            Err(_) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(refused)?,
        };
        let grants = Grants::new(options.token_lifetime);
        let shared = Arc::new(Shared {
            guest,
            project,
            options,
            port: listener.local_addr().map_err(refused)?.port(),
            mark: random_id(8)?,
            state: Mutex::new(State { origin: None, tunnel: TunnelState::None, grants, services: HashMap::new() }),
            pairings: Pairings::default(),
            address_changed: Notify::new(),
            closing: CancellationToken::new(),
            on_change: Box::new(on_change),
        });
        let closed = shared.closing.clone().cancelled_owned();
        tokio::spawn(
            axum::serve(listener, routes::router(shared.clone())).with_graceful_shutdown(closed).into_future(),
        );
        tokio::spawn(shared.closing.clone().run_until_cancelled_owned(tunnel::watch(shared.clone())));
        tracing::info!("the connector is listening on port {}", shared.port);
        Ok(Self(shared))
    }

    pub fn status(&self) -> ConnectorStatus {
        let state = self.0.state.lock();
        ConnectorStatus {
            project: self.0.project.clone(),
            port: self.0.port,
            url: state.origin.as_ref().map(|origin| format!("{origin}{MCP_PATH}")),
            tunnel: state.tunnel.clone(),
            clients: state.grants.clients(),
        }
    }

    /// Takes the tunnel's public address. Tokens are for one address, so a new one voids them.
    pub fn set_address(&self, typed: &str) -> Result<(), Error> {
        let origin = Some(origin_of(typed)?);
        self.0.change(|state| {
            if state.origin != origin {
                state.grants.revoke_where(|_| true);
            }
            state.origin = origin;
            state.tunnel = TunnelState::Checking;
        });
        self.0.address_changed.notify_one();
        Ok(())
    }

    /// Notes that a program is making a new tunnel, whose address is yet to come.
    pub fn expect_address(&self) {
        self.drop_address(TunnelState::Checking);
    }

    /// Notes that the program which made the tunnel has ended, and its address with it.
    pub fn end_tunnel(&self, cause: String) {
        self.drop_address(TunnelState::Ended { cause });
    }

    fn drop_address(&self, tunnel: TunnelState) {
        self.0.change(|state| {
            state.grants.revoke_where(|_| true);
            state.origin = None;
            state.tunnel = tunnel;
        });
    }

    /// Voids a client's tokens, withdraws its questions and stops its commands.
    pub fn revoke(&self, client: &str) {
        self.0.change(|state| {
            state.grants.revoke_where(|name| name == client);
            if let Some(service) = state.services.remove(client) {
                service.close();
            }
        });
    }
}

impl Drop for Connector {
    fn drop(&mut self) {
        self.0.closing.cancel();
        let mut state = self.0.state.lock();
        state.origin = None;
        state.services.values().for_each(Service::close);
        self.0.guest.withdraw_remote();
        tracing::info!("the connector is closed");
    }
}

impl Shared {
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let changed = change(&mut self.state.lock());
        (self.on_change)();
        changed
    }
}

/// The origin of an address as the user pasted it, which may lack its scheme or end in the MCP route.
fn origin_of(typed: &str) -> Result<String, Error> {
    let typed = typed.trim();
    let url = Url::parse(&if typed.contains("://") { typed.into() } else { format!("https://{typed}") }).ok();
    let is_plain = |url: &Url| ["", MCP_PATH].contains(&url.path().trim_end_matches('/')) && url.username().is_empty();
    let url = url.filter(|url| url.scheme() == "https" && is_plain(url)).ok_or_else(|| {
        let message =
            "That is not a tunnel's address. It starts with https:// and has no path, as in https://example.com.";
        Error::new(ErrorCode::Invalid, message)
    })?;
    Ok(url.origin().ascii_serialization())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_taken_as_people_paste_it() {
        for typed in [" https://A.test/\n", "a.test", "https://a.test/mcp/", "https://a.test:443?x#y", "ａ．test"] {
            assert_eq!(origin_of(typed).unwrap(), "https://a.test");
        }
        for typed in ["", "http://a.test", "https://a.test/under", "https://me@a.test", "two words"] {
            assert!(origin_of(typed).unwrap_err().message.contains("https://"), "{typed}");
        }
    }
}
