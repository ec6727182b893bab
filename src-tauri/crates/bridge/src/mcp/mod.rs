//! The tools as an MCP server: on `/mcp/{project}`, and on standard input and output for `codedrop mcp`.

mod call;
pub(crate) mod handler;
pub(crate) mod http;
mod patience;
pub(crate) mod pending;
pub(crate) mod relay;
mod stdio;

use std::sync::Arc;
use std::time::Duration;

use codedrop_engine::Guest;
use codedrop_engine::view::{Error, ErrorCode};
use handler::{Handler, Serving};
use relay::Relay;
pub use relay::Rules;
use rmcp::service::ServerInitializeError;
use tokio_util::sync::CancellationToken;

/// Serves one client until it closes the input. What must be asked goes to a bridge that offers the project.
pub async fn serve_stdio(guest: impl Into<Guest>, project: String, rules: Rules) -> Result<(), Error> {
    serve_stdio_within(guest, project, rules, None).await
}

/// Does [`serve_stdio`]. A call that takes longer than `patience` is answered with an id, which `await_result` collects.
pub async fn serve_stdio_within(
    guest: impl Into<Guest>,
    project: String,
    rules: Rules,
    patience: Option<Duration>,
) -> Result<(), Error> {
    let guest = guest.into().for_project(&project)?;
    let relay = Some(Relay::new(guest.clone(), project.clone(), rules));
    let handler = Handler::new(Arc::new(Serving { relay, patience, ..Serving::new(guest, project) }));
    let failed = |cause: String| {
        Error::new(
            ErrorCode::Invalid,
            format!("The MCP connection failed: {cause}. This command is for an MCP client to start."),
        )
    };
    let overlong = CancellationToken::new();
    let serving = async {
        match rmcp::serve_server(handler, stdio::transport(overlong.clone())).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| failed(error.to_string())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(error.to_string())),
        }
    };
    tokio::select! {
        biased;
        () = overlong.cancelled() => Err(Error::new(
            ErrorCode::TooLarge,
            "The MCP client sent a message of more than 16 MB, which was not run. Connect again, and send smaller parts.",
        )),
        served = serving => served,
    }
}
