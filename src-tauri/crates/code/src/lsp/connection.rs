//! JSON-RPC with one server. Threads do all reading and writing, so that no pipe can hold up the caller.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use codedrop_process::Piped;
use gen_lsp_types::json_rpc::RequestObject;
use gen_lsp_types::{
    ApplyWorkspaceEditRequest, ApplyWorkspaceEditResult, ConfigurationParams, ConfigurationRequest, LspErrorCodes,
    Notification, PublishDiagnosticsNotification, PublishDiagnosticsParams, Request,
};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Error, Server, file_of};
use crate::Stopped;

const MAX_MESSAGE_BYTES: usize = 32 << 20;
const MAX_HEADER_BYTES: u64 = 1024;
const MAX_QUOTED_BYTES: usize = 1000;
const MAX_QUEUED: usize = 1024;
pub(super) const POLL: Duration = Duration::from_millis(50);
/// The server was busy, and asks for the request again.
const RETRY_CODES: [LspErrorCodes; 2] = [LspErrorCodes::ContentModified, LspErrorCodes::ServerCancelled];
/// rust-analyzer's own notification of whether it has loaded the project.
const SERVER_STATUS: &str = "experimental/serverStatus";

pub(super) struct Connection {
    process: Piped,
    outbox: SyncSender<Value>,
    /// Responses, until a fault. It closes when the server's output does.
    inbox: Receiver<Result<Value, Error>>,
    pub heard: Arc<Heard>,
    timeout: Duration,
    requests: i64,
}

/// What the server has said unasked.
#[derive(Default)]
pub(super) struct Heard {
    /// It is loading the project, when its answers would be empty.
    loading: AtomicBool,
    /// It has published diagnostics at least once, so they are worth waiting for.
    pub publishes: AtomicBool,
    /// The latest diagnostics of each awaited file, and when they came. Those of other files are dropped.
    pub awaited: Mutex<HashMap<PathBuf, Option<(Instant, PublishDiagnosticsParams)>>>,
}

impl Connection {
    pub fn open(server: &Server) -> Result<Self, Error> {
        let (process, mut input, output) = Piped::start(&server.words, &server.folder, &server.variables)
            .map_err(|error| Error::Start(error.to_string()))?;
        let (outbox, queued) = sync_channel::<Value>(MAX_QUEUED);
        let (responses, inbox) = sync_channel(4);
        let heard = Arc::<Heard>::default();
        std::thread::spawn(move || {
            for body in queued.iter().map(|message| message.to_string()) {
                if input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).is_err() {
                    break;
                }
            }
        });
        let replies = outbox.clone();
        let noted = heard.clone();
        std::thread::spawn(move || listen(BufReader::new(output), &responses, &replies, &noted));
        Ok(Self { process, outbox, inbox, heard, timeout: server.timeout, requests: 0 })
    }

    pub fn has_ended(&self) -> bool {
        self.process.wait_for_exit(Duration::ZERO).is_some()
    }

    pub fn expect_loading(&self) {
        self.heard.loading.store(true, Ordering::Relaxed);
    }

    /// Gives whether the server has loaded the project.
    pub fn await_loading(&self, stopped: Stopped<'_>) -> bool {
        let deadline = Instant::now() + self.timeout;
        while self.heard.loading.load(Ordering::Relaxed) && Instant::now() < deadline && !stopped() && !self.has_ended()
        {
            std::thread::sleep(POLL);
        }
        !self.heard.loading.load(Ordering::Relaxed)
    }

    /// Queues a notification. A server that takes nothing is found out by the next request.
    pub fn notify<N: Notification>(&self, params: N::Params) {
        let _ = self.outbox.try_send(json!(RequestObject::from_notification::<N>(params)));
    }

    /// Sends a request, again while the server is busy, and waits for its answer.
    pub fn request<R: Request>(&mut self, params: R::Params, stopped: Stopped<'_>) -> Result<R::Result, Error> {
        let deadline = Instant::now() + self.timeout;
        let mut message = json!(RequestObject::from_request::<R>(().into(), params));
        loop {
            self.requests += 1;
            message["id"] = self.requests.into();
            let _ = self.outbox.try_send(message.clone());
            let response = self.response(deadline, stopped)?;
            let error = &response["error"];
            if error.is_null() {
                return R::Result::deserialize(&response["result"])
                    .map_err(|cause| Error::Rubbish(quoted(format!("{}: {cause}", R::METHOD).as_bytes())));
            }
            if !LspErrorCodes::deserialize(&error["code"]).is_ok_and(|code| RETRY_CODES.contains(&code)) {
                return Err(Error::Refused(quoted(error["message"].as_str().unwrap_or_default().as_bytes())));
            }
            std::thread::sleep(POLL);
        }
    }

    fn response(&self, deadline: Instant, stopped: Stopped<'_>) -> Result<Value, Error> {
        while Instant::now() < deadline {
            if stopped() {
                return Err(Error::Stopped);
            }
            match self.inbox.recv_timeout(POLL) {
                Ok(Ok(response)) if response["id"] != self.requests => {}
                Ok(response) => return response,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.crash()),
            }
        }
        Err(if self.has_ended() { self.crash() } else { Error::Hung(self.timeout.as_secs()) })
    }

    fn crash(&self) -> Error {
        self.process.wait_for_exit(Duration::from_secs(2));
        Error::Crashed(self.process.last_errors())
    }
}

fn listen(
    mut output: impl BufRead,
    responses: &SyncSender<Result<Value, Error>>,
    replies: &SyncSender<Value>,
    heard: &Heard,
) {
    while let Some(message) = read_message(&mut output).transpose() {
        match &message {
            Ok(call @ Value::Object(fields)) if call["method"].is_string() => {
                let method = call["method"].as_str().unwrap_or_default();
                if let Some(id) = fields.get("id") {
                    let result = answer_to(method, &call["params"]);
                    let _ = replies.try_send(json!({ "jsonrpc": "2.0", "id": id, "result": result }));
                } else {
                    heard.note(method, &call["params"]);
                }
            }
            _ => {
                let is_fault = message.is_err();
                if responses.send(message).is_err() || is_fault {
                    return;
                }
            }
        }
    }
}

/// Answers a request of the server's: there are no settings, and it may change no file.
fn answer_to(method: &str, params: &Value) -> Value {
    if method == ConfigurationRequest::METHOD.as_str() {
        let count = ConfigurationParams::deserialize(params).map_or(0, |params| params.items.len());
        Value::Array(vec![Value::Null; count])
    } else if method == ApplyWorkspaceEditRequest::METHOD.as_str() {
        json!(ApplyWorkspaceEditResult { applied: false, ..Default::default() })
    } else {
        Value::Null
    }
}

impl Heard {
    fn note(&self, method: &str, params: &Value) {
        if method == SERVER_STATUS {
            self.loading.store(params["quiescent"] == false, Ordering::Relaxed);
        } else if method == PublishDiagnosticsNotification::METHOD.as_str()
            && let Ok(published) = PublishDiagnosticsParams::deserialize(params)
        {
            self.publishes.store(true, Ordering::Relaxed);
            if let Some(latest) = self.awaited.lock().get_mut(&file_of(&published.uri)) {
                *latest = Some((Instant::now(), published));
            }
        }
    }
}

/// A JSON object, or `None` at the end of the output.
fn read_message(output: &mut impl BufRead) -> Result<Option<Value>, Error> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        if !matches!(output.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line), Ok(1..)) {
            return Ok(None);
        }
        let header = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        match (header.strip_prefix("content-length:").map(|value| value.trim().parse()), length) {
            (Some(Ok(bytes @ ..=MAX_MESSAGE_BYTES)), _) => length = Some(bytes),
            (None, Some(length)) if header.is_empty() => break length,
            (None, _) if header.is_empty() || header.starts_with("content-type:") => {}
            _ => return Err(Error::Rubbish(quoted(&line))),
        }
    };
    let mut body = vec![0; length];
    if output.read_exact(&mut body).is_err() {
        return Ok(None);
    }
    serde_json::from_slice(&body).ok().filter(Value::is_object).map(Some).ok_or_else(|| Error::Rubbish(quoted(&body)))
}

fn quoted(bytes: &[u8]) -> String {
    let text = codedrop_files::decode(&bytes[..bytes.len().min(MAX_QUOTED_BYTES)], None);
    text.trim().replace(|c: char| c.is_control() && c != '\n', " ")
}
