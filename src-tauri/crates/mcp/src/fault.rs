//! Why a server gave no answer.

use std::error::Error;

use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

const MAX_DETAIL_BYTES: usize = 2048;

/// Why a server could not start or answer. Its own words are kept apart from ours, so that they can be quoted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// Our own words, to follow the server's name: `did not start within 30 s.`
    pub cause: String,
    /// What the server or the network said, if anything.
    pub detail: String,
}

impl Fault {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), detail: String::new() }
    }

    pub(crate) fn saying(self, more: &str) -> Self {
        let more = &more[..more.floor_char_boundary(MAX_DETAIL_BYTES)];
        Self { detail: format!("{}\n{more}", self.detail).trim().to_owned(), ..self }
    }

    pub(crate) fn closed() -> Self {
        Self::new("closed the connection.")
    }

    fn refused(error: &rmcp::ErrorData) -> Self {
        Self::new(format!("answered with error {}.", error.code.0)).saying(&error.message)
    }

    fn unauthorized() -> Self {
        Self::new("refused the credentials. Give a token under `headers` in mcp.json; OAuth is not supported.")
    }

    fn not_mcp(error: &dyn Error) -> Self {
        Self::new("gave an answer that is not MCP.").saying(&error.to_string())
    }

    fn of_transport(error: &(dyn Error + 'static)) -> Self {
        match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
            // The outer error repeats the address, which may hold a key.
            Some(StreamableHttpError::Client(error)) => {
                let root = std::iter::successors(error.source(), |&error| error.source()).last();
                Self::new("cannot be reached. Check its `url`, and that it is running.")
                    .saying(&root.map(ToString::to_string).unwrap_or_default())
            }
            Some(error) => {
                Self::new("did not answer as an MCP server. Check its `url` and `headers`.").saying(&error.to_string())
            }
            None => Self::closed(),
        }
    }
}

impl From<ClientInitializeError> for Fault {
    fn from(error: ClientInitializeError) -> Self {
        match error {
            error if error.is_authorization_required() => Self::unauthorized(),
            ClientInitializeError::ConnectionClosed(_) => Self::closed(),
            ClientInitializeError::JsonRpcError(error) => Self::refused(&error),
            ClientInitializeError::TransportError { error, .. } => Self::of_transport(&*error.error),
            error => Self::not_mcp(&error),
        }
    }
}

impl From<ServiceError> for Fault {
    fn from(error: ServiceError) -> Self {
        match error {
            error if error.is_authorization_required() => Self::unauthorized(),
            ServiceError::TransportClosed => Self::closed(),
            ServiceError::McpError(error) => Self::refused(&error),
            ServiceError::TransportSend(error) => Self::of_transport(&*error.error),
            error => Self::not_mcp(&error),
        }
    }
}
