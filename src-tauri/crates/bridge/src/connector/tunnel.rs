//! Finds out whether the public address still leads here. A dead tunnel would otherwise show only on the site's side.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use codedrop_engine::view::TunnelState;
use url::Url;

use super::Shared;
use super::routes::{MARK, RESOURCE_METADATA};

const TIMEOUT: Duration = Duration::from_secs(10);
const WHILE_WORKING: Duration = Duration::from_secs(30);
/// A new tunnel's name may take some seconds to be known.
const WHILE_UNREACHABLE: Duration = Duration::from_secs(5);

/// Checks at intervals, and at once when the address changes. Never ends.
pub(super) async fn watch(shared: Arc<Shared>) {
    loop {
        let origin = shared.state.lock().origin.clone();
        let mut pause = WHILE_WORKING;
        if let Some(origin) = origin {
            let found = match reach(&origin, &shared.mark).await {
                Ok(()) => TunnelState::Working,
                Err(cause) => {
                    pause = WHILE_UNREACHABLE;
                    TunnelState::Unreachable { cause }
                }
            };
            let mut state = shared.state.lock();
            if state.origin == Some(origin) && state.tunnel != found {
                state.tunnel = found;
                drop(state);
                (shared.on_change)();
            }
        }
        let _ = tokio::time::timeout(pause, shared.address_changed.notified()).await;
    }
}

async fn reach(origin: &str, mark: &str) -> Result<(), String> {
    let url = Url::parse(&format!("{origin}{RESOURCE_METADATA}")).map_err(|error| root_cause(&error))?;
    let client = codedrop_mcp::http_client(&url).map_err(|error| root_cause(&error))?;
    let response = client.get(url).timeout(TIMEOUT).send().await.map_err(|error| root_cause(&error))?;
    if response.headers().get(MARK).is_some_and(|found| found == mark) {
        return Ok(());
    }
    Err(format!("HTTP {}", response.status()))
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}
