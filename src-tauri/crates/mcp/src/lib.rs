//! The client for the user's MCP servers, over standard input and output or streamable HTTP.
//!
//! A [`Definition`] is one entry of `mcp.json`. A [`Server`] starts from it in the background, and all its methods
//! block for a bounded time, so that a server that hangs or crashes costs one [`Fault`] and nothing else.
//!
//! ```
//! use codedrop_mcp::{Definition, Server};
//!
//! let entry = serde_json::json!({ "command": "no-such-program" });
//! let definition = Definition::read(&entry, |name| std::env::var(name).ok()).unwrap();
//! let server = Server::new(definition, std::env::temp_dir(), || {});
//! assert!(server.ready(|| false).unwrap_err().cause.contains("not installed"));
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod answer;
mod arguments;
mod connection;
mod definition;
mod fault;
mod http;
mod login;
mod prompts;
mod resources;
mod schema;
mod server;
mod sign_in;
mod stdio;

pub use answer::{ToolAnswer, ToolAnswer as Answer};
pub use arguments::fit_arguments;
pub use definition::{Definition, Mistake};
pub use fault::Fault;
pub use http::http_client;
pub use login::{LoginState, Logins};
pub use prompts::Prompt;
pub use schema::strict_schema;
pub use server::{Phase, Server, Status, Tool};
