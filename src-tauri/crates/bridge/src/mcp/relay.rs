//! How `codedrop mcp`, which cannot ask, hands a call to a bridge that can.
//!
//! The two share the data folder, and so the conversation. The bridge judges the call by its own rules.

use std::fs::File;
use std::io;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use codedrop_engine::Guest;
use codedrop_engine::view::{Error, ErrorCode, Mode, Reason, Status, Verdict};
use codedrop_protocol::Trait;
use serde::{Deserialize, Serialize};

use super::call::{Call, CallAnswer};
use crate::failure::{Answered, Body};
use crate::{Shared, blocking};

const REMEDY: &str = "To be asked instead, the user starts the CodeDrop app and adds this project.";
const LOST: &str = "The CodeDrop app stopped before it answered. Check how far the call got before you repeat it.";

/// Whose rules decide first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    /// The same as the app's, so the app takes every call while it runs.
    Shared,
    /// Flags have changed them, so the app gets only what they leave to be asked.
    Own,
}

/// Says that a bridge which can ask is on `port`, for as long as the file is open. A crash releases its lock, so
/// the token never goes to whatever takes the port next.
#[expect(clippy::disallowed_methods, reason = "the notice is in the data folder")]
pub(crate) fn advertise(guest: &Guest, port: u16) -> io::Result<File> {
    std::fs::create_dir_all(guest.bridges_folder())?;
    let file =
        File::options().append(true).create(true).read(true).open(guest.bridges_folder().join(port.to_string()))?;
    file.lock()?;
    Ok(file)
}

fn advertised_ports(guest: &Guest) -> Vec<u16> {
    let live = |entry: std::fs::DirEntry| {
        let is_held =
            matches!(File::open(entry.path()).ok()?.try_lock_shared(), Err(std::fs::TryLockError::WouldBlock));
        entry.file_name().to_str()?.parse().ok().filter(|_| is_held)
    };
    std::fs::read_dir(guest.bridges_folder()).into_iter().flatten().flatten().filter_map(live).collect()
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Relayed {
    call: Call,
    /// The loosest mode in which the bridge would still ask what the sender wants asked.
    mode: Option<Mode>,
}

pub(crate) struct Relay {
    guest: Guest,
    project: String,
    rules: Rules,
}

impl Relay {
    pub fn new(guest: Guest, project: String, rules: Rules) -> Self {
        Self { guest, project, rules }
    }

    pub async fn run(&self, call: Call) -> Result<CallAnswer, Error> {
        if self.rules == Rules::Shared
            && let Some(answer) = self.hand_over(&call, None).await?
        {
            return Ok(answer);
        }
        let end = call.run_unattended(&self.guest).await?;
        let denied = end.result.as_ref().filter(|result| result.status == Status::Denied);
        let question = denied.and_then(|result| result.reason.as_ref()).filter(|reason| reason.verdict == Verdict::Ask);
        let unasked = question.is_some();
        // The default mode asks all that plan mode asks, except about leaving it.
        let is_about_plan = question.is_some_and(|question| question.reason == Reason::UserDecides);
        let mode = if is_about_plan { end.mode } else { end.mode.max(Mode::Default) };
        let answer = CallAnswer::from(end);
        // The app may have started the job, after an approval.
        let is_for_app = unasked || answer.is_error && call.has(Trait::NamesJob);
        if self.rules == Rules::Own
            && is_for_app
            && let Some(answer) = self.hand_over(&call, Some(mode)).await?
        {
            return Ok(answer);
        }
        Ok(if unasked { CallAnswer { text: format!("{} {REMEDY}", answer.text), ..answer } } else { answer })
    }

    /// `None` if no bridge took the call, which then has not run.
    async fn hand_over(&self, call: &Call, mode: Option<Mode>) -> Result<Option<CallAnswer>, Error> {
        let ports = advertised_ports(&self.guest);
        if ports.is_empty() {
            return Ok(None);
        }
        // Boxed, since a request's state is large, and every call's future would carry the room for it.
        Box::pin(self.post(ports, call, mode)).await
    }

    async fn post(&self, ports: Vec<u16>, call: &Call, mode: Option<Mode>) -> Result<Option<CallAnswer>, Error> {
        // A locked keychain must not stop the calls that need no approval.
        let Ok(token) = blocking(&self.guest, Guest::relay_token).await else { return Ok(None) };
        let relayed = Relayed { call: call.clone(), mode };
        let lost = |_| Error::new(ErrorCode::Io, LOST);
        for port in ports {
            let Ok(url) = format!("http://127.0.0.1:{port}/mcp/{}/relay", self.project).parse() else { continue };
            let Ok(client) = codedrop_mcp::http_client(&url) else { continue };
            match client.post(url).bearer_auth(&token).json(&relayed).send().await {
                Ok(response) if response.status().is_success() => return response.json().await.map(Some).map_err(lost),
                Err(error) if !error.is_connect() => return Err(lost(error)),
                _ => {}
            }
        }
        Ok(None)
    }
}

/// Answers when the call is done. Any status but 200 means that it has not run.
pub(crate) async fn take(
    State(shared): State<Arc<Shared>>,
    Path(project): Path<String>,
    Body(Relayed { call, mode }): Body<Relayed>,
) -> Answered<CallAnswer> {
    let conversation = call.conversation.clone();
    shared.with(move |guest| guest.check_relayed(&project, &conversation, mode)).await?;
    Ok(Json(tokio::select! {
        turn = call.run(&shared.guest) => turn.map_or_else(CallAnswer::from, CallAnswer::from),
        () = shared.until_closed() => CallAnswer::error(LOST),
    }))
}
