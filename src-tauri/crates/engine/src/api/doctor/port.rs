//! Who has the bridge's port.

use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use super::DoctorCaller;
use crate::VERSION;
use crate::view::{BridgePosition, Finding, Preferences};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ANSWER_BYTES: usize = 4096;

pub(super) fn examine(preferences: &Preferences, caller: &DoctorCaller) -> Finding {
    if let DoctorCaller::App { bridge: BridgePosition::On { port }, .. } = caller {
        return Finding::PortServing { port: *port, version: VERSION.into() };
    }
    let port = match preferences.port_in_force() {
        Ok(port) => port,
        Err(error) => return Finding::PortUnusable { cause: error.message },
    };
    match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
        Ok(_) => Finding::PortFree { port },
        Err(error) if error.kind() == std::io::ErrorKind::AddrInUse => match (version_at(port), caller) {
            (Some(version), DoctorCaller::Terminal { .. }) => Finding::PortServing { port, version },
            (Some(version), DoctorCaller::App { .. }) => Finding::PortRival { port, version },
            (None, _) => Finding::PortForeign { port },
        },
        Err(error) => Finding::PortUnusable { cause: format!("127.0.0.1:{port}: {error}") },
    }
}

/// The version of the CodeDrop that answers there. No token goes with the question.
fn version_at(port: u16) -> Option<String> {
    let url = format!("http://127.0.0.1:{port}/v1/health").parse().ok()?;
    let body = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?.block_on(async {
        let mut response = codedrop_mcp::http_client(&url).ok()?.get(url).timeout(ANSWER_TIMEOUT).send().await.ok()?;
        let mut body = Vec::new();
        while body.len() < MAX_ANSWER_BYTES
            && let Some(bytes) = response.chunk().await.ok()?
        {
            body.extend(bytes);
        }
        Some(body)
    })?;
    let health: serde_json::Value = serde_json::from_slice(&body).ok()?;
    let version = health["version"].as_str().filter(|_| health["name"] == "codedrop")?;
    Some(codedrop_protocol::one_line(version, 32))
}
