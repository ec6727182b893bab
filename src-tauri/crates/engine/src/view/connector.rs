//! The connector, by which a chat's own site calls the tools of one project.

use serde::Serialize;
use ts_rs::TS;

/// A connector that is on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct ConnectorStatus {
    pub project: String,
    /// On loopback. The tunnel must lead here.
    pub port: u16,
    /// What the user gives the site, once the tunnel's address is known.
    pub url: Option<String>,
    pub tunnel: TunnelState,
    /// Oldest first.
    pub clients: Vec<ConnectorClient>,
}

/// Whether the public address leads to the connector, as a request of its own last found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TunnelState {
    /// No address is known.
    None,
    Checking,
    Working,
    /// The request failed, or something else answered it.
    Unreachable {
        cause: String,
    },
    /// The program that CodeDrop started for it has ended, with this as the end of its output.
    Ended {
        cause: String,
    },
}

/// A site that the user has let in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct ConnectorClient {
    /// The host that it returns to, then the name that it gives itself.
    pub name: String,
    pub admitted_at: i64,
}
