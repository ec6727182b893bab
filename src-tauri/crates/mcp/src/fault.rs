//! Why a server gave no answer.

use std::error::Error;

use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::auth::AuthError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

const MAX_DETAIL_BYTES: usize = 2048;

/// Why a server could not start or answer. Its own words are kept apart from ours, so that they can be quoted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// Our own words, to follow the server's name: `did not start within 30 s.`
    pub cause: String,
    /// What the server or the network said, if anything.
    pub detail: String,
    /// Set if it refused the credentials: its `WWW-Authenticate` header, which may be empty.
    pub(crate) challenge: Option<String>,
}

impl Fault {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), detail: String::new(), challenge: None }
    }

    /// Whether the server refused the credentials, and so did nothing.
    pub fn is_unauthorized(&self) -> bool {
        self.challenge.is_some()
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

    fn unauthorized(challenge: Option<&str>) -> Self {
        let challenge = challenge.unwrap_or_default();
        let why = if challenge.contains("insufficient_scope") {
            "allow too little"
        } else {
            "are missing, expired or revoked"
        };
        let cause = format!(
            "refused the credentials, which {why}. The user signs in with `codedrop mcp login NAME` or in the app's \
             Connections, or gives a token under `headers` in mcp.json."
        );
        Self { challenge: Some(challenge.into()), ..Self::new(cause) }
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
            Some(StreamableHttpError::Auth(error)) => error.into(),
            Some(error) => {
                Self::new("did not answer as an MCP server. Check its `url` and `headers`.").saying(&error.to_string())
            }
            None => Self::closed(),
        }
    }
}

impl From<&AuthError> for Fault {
    fn from(error: &AuthError) -> Self {
        let cause = match error {
            AuthError::CredentialStoreError(_) => "needs its login, and the keychain failed.",
            AuthError::RegistrationFailed(_) => {
                "does not let CodeDrop register. Get a client's id from its provider, for `oauth.clientId` in mcp.json."
            }
            AuthError::TokenRefreshFailed(_) => "could not renew the login. Try again, or sign in anew.",
            _ => "could not be signed in to.",
        };
        Self::new(cause).saying(&error.to_string())
    }
}

impl From<AuthError> for Fault {
    fn from(error: AuthError) -> Self {
        (&error).into()
    }
}

impl From<ClientInitializeError> for Fault {
    fn from(error: ClientInitializeError) -> Self {
        match error {
            error if error.is_authorization_required() || error.auth_challenge().is_some() => {
                Self::unauthorized(error.auth_challenge())
            }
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
            error if error.is_authorization_required() || error.auth_challenge().is_some() => {
                Self::unauthorized(error.auth_challenge())
            }
            ServiceError::TransportClosed => Self::closed(),
            ServiceError::McpError(error) => Self::refused(&error),
            ServiceError::TransportSend(error) => Self::of_transport(&*error.error),
            error => Self::not_mcp(&error),
        }
    }
}
