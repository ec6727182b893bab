//! What runs beside a project, and the API model.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ServerState {
    /// It starts when it is first needed.
    Idle,
    Starting,
    Running,
    Failed,
    /// The project defines it, and is not trusted.
    Untrusted,
}

/// One of the user's MCP servers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct McpServer {
    pub name: String,
    /// The file that defines it.
    pub file: String,
    /// Its command or address, with no variable expanded.
    pub target: String,
    pub state: ServerState,
    pub tools: Vec<String>,
    pub last_error: Option<String>,
    /// Set once it has asked for the user's account.
    pub login: Option<McpLogin>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum McpLogin {
    Wanted,
    SignedIn,
}

/// An MCP server's prompt, as a slash command.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct McpPrompt {
    /// Without the slash.
    pub command: String,
    /// As in `CITY [STATE]`.
    pub arguments: String,
    pub description: String,
}

/// A folder that is served on loopback.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Preview {
    pub path: String,
    pub url: String,
}

/// The terminal agent's model, as it is set in the app.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ModelSettings {
    pub base_url: String,
    pub model: String,
    pub has_key: bool,
    /// There was no usable keychain, so the key is in a file that only the user can read.
    pub key_in_file: bool,
}
