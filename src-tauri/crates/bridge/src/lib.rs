//! The HTTP door, on loopback only.
//!
//! The page proposes and the desktop decides: this crate holds only a [`Guest`], so no route can approve a step, add a
//! project or loosen a rule.
//!
//! ```
//! use codedrop_bridge::{Bridge, Options};
//!
//! # tokio::runtime::Runtime::new()?.block_on(async {
//! let home = tempfile::tempdir()?;
//! let engine = codedrop_engine::Engine::open(codedrop_engine::Options { home: Some(home.path().into()), ..Default::default() })?;
//! let bridge = Bridge::start(engine, Options { port: 0, ..Options::default() }).await?;
//! assert_ne!(bridge.port(), 0);
//! bridge.stop().await;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! # })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

pub mod connector;
mod failure;
mod guard;
pub mod mcp;
mod pairing;
mod routes;
mod versions;
pub mod wire;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use codedrop_engine::Guest;
use codedrop_engine::view::{Error, ErrorCode, Preferences};
use tokio::sync::watch;

/// How long requests that are under way may take once the bridge is switched off.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Clone)]
pub struct Options {
    /// 0 picks a free one.
    pub port: u16,
    /// Accepted besides the tokens of paired browsers.
    pub token: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { port: Preferences::default().port, token: None }
    }
}

struct Shared {
    guest: Guest,
    port: u16,
    token: Option<String>,
    pairings: pairing::Pairings,
    mcp: mcp::http::Services,
    closed: watch::Sender<bool>,
}

impl Shared {
    async fn until_closed(&self) {
        let _ = self.closed.subscribe().wait_for(|closed| *closed).await;
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Guest) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        blocking(&self.guest, work).await
    }
}

/// Runs the engine's blocking work off the runtime's threads.
async fn blocking<T: Send + 'static>(
    guest: &Guest,
    work: impl FnOnce(&Guest) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let guest = guest.clone();
    let done = tokio::task::spawn_blocking(move || work(&guest)).await;
    done.unwrap_or_else(|_| Err(Error::new(ErrorCode::Io, "CodeDrop met a fault of its own. Try again.")))
}

/// An open port.
pub struct Bridge {
    shared: Arc<Shared>,
    server: tokio::task::JoinHandle<()>,
}

impl Bridge {
    /// Opens the port, and serves it on the current runtime.
    pub async fn start(guest: impl Into<Guest>, options: Options) -> Result<Self, Error> {
        let guest = guest.into().for_listener();
        let refused = |error: std::io::Error| {
            let cause = match error.kind() {
                std::io::ErrorKind::AddrInUse => "another program is using it, perhaps another CodeDrop".into(),
                _ => error.to_string(),
            };
            Error::new(
                ErrorCode::PortTaken,
                format!(
                    "Port {} cannot be opened: {cause}. Close that, or choose another port here and in the extension.",
                    options.port
                ),
            )
        };
        let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).await.map_err(refused)?;
        let port = listener.local_addr().map_err(refused)?.port();
        let token = options.token.filter(|token| !token.is_empty());
        let advertised = guest.is_attended().then(|| mcp::relay::advertise(&guest, port)).and_then(|notice| {
            notice.inspect_err(|error| tracing::warn!("`codedrop mcp` cannot find this bridge: {error}")).ok()
        });

        let shared = Arc::new(Shared {
            guest,
            port,
            token,
            pairings: Default::default(),
            mcp: Default::default(),
            closed: watch::Sender::new(false),
        });
        let closing = shared.clone();
        let serving = axum::serve(listener, routes::router(shared.clone())).with_graceful_shutdown(async move {
            closing.until_closed().await;
            drop(advertised);
            closing.mcp.close();
        });
        let server = tokio::spawn(async move {
            serving.await.unwrap_or_else(|error| tracing::error!("the bridge stopped: {error}"))
        });
        tracing::info!("version {} is listening on port {port}", codedrop_engine::VERSION);
        Ok(Self { shared, server })
    }

    pub fn port(&self) -> u16 {
        self.shared.port
    }

    /// Closes the port, and rejects what is pending.
    pub async fn stop(mut self) {
        self.shared.closed.send_replace(true);
        if tokio::time::timeout(CLOSING_TIMEOUT, &mut self.server).await.is_err() {
            self.server.abort();
        }
        self.shared.guest.withdraw_bridged();
        tracing::info!("port {} is closed", self.shared.port);
    }
}
