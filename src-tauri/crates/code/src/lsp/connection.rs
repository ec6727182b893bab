//! JSON-RPC with one server. Threads do all reading and writing, so that no pipe can hold up the caller.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use codedrop_process::Piped;
use serde_json::{Value, json};

use super::{Error, Server};
use crate::Stopped;

const MOST_MESSAGE_BYTES: usize = 32 << 20;
const MOST_HEADER_BYTES: u64 = 1024;
const MOST_QUOTED_BYTES: usize = 1000;
const MOST_QUEUED: usize = 1024;
const POLL: Duration = Duration::from_millis(50);
/// The server was busy, and asks for the request again.
const RETRY_CODES: [i64; 2] = [-32801, -32802];

pub(super) struct Connection {
    process: Piped,
    outbox: SyncSender<Value>,
    /// Responses, until a fault. It closes when the server's output does.
    inbox: Receiver<Result<Value, Error>>,
    /// It has said that it is loading the project, when its answers would be empty.
    loading: Arc<AtomicBool>,
    timeout: Duration,
    requests: u64,
}

impl Connection {
    pub fn open(server: &Server) -> Result<Self, Error> {
        let (process, mut input, output) = Piped::start(&server.words, &server.folder, &server.variables)
            .map_err(|error| Error::Start(error.to_string()))?;
        let ((outbox, queued), (responses, inbox)) = (sync_channel::<Value>(MOST_QUEUED), sync_channel(4));
        let loading = Arc::<AtomicBool>::default();
        std::thread::spawn(move || {
            queued.iter().map(|message| message.to_string()).try_for_each(|body| {
                input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            })
        });
        let (replies, status) = (outbox.clone(), loading.clone());
        std::thread::spawn(move || listen(BufReader::new(output), &responses, &replies, &status));
        Ok(Self { process, outbox, inbox, loading, timeout: server.timeout, requests: 0 })
    }

    pub fn has_ended(&self) -> bool {
        self.process.wait_for_exit(Duration::ZERO).is_some()
    }

    pub fn expect_loading(&self) {
        self.loading.store(true, Ordering::Relaxed);
    }

    /// Gives whether the server has loaded the project.
    pub fn await_loading(&self, stopped: Stopped<'_>) -> bool {
        let deadline = Instant::now() + self.timeout;
        while self.loading.load(Ordering::Relaxed) && Instant::now() < deadline && !stopped() && !self.has_ended() {
            std::thread::sleep(POLL);
        }
        !self.loading.load(Ordering::Relaxed)
    }

    /// A server that takes nothing is found out by the next request.
    pub fn notify(&self, method: &str, params: Value) {
        let _ = self.outbox.try_send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub fn request(&mut self, method: &str, params: &Value, stopped: Stopped<'_>) -> Result<Value, Error> {
        let deadline = Instant::now() + self.timeout;
        loop {
            self.requests += 1;
            let _ = self
                .outbox
                .try_send(json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }));
            let mut response = self.response(deadline, stopped)?;
            match &response["error"] {
                Value::Null => return Ok(response["result"].take()),
                error if RETRY_CODES.iter().any(|code| error["code"] == *code) => std::thread::sleep(POLL),
                error => return Err(Error::Refused(quoted(error["message"].as_str().unwrap_or_default().as_bytes()))),
            }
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
    loading: &AtomicBool,
) {
    while let Some(message) = read_message(&mut output).transpose() {
        let Ok(call @ Value::Object(fields)) = &message else { return drop(responses.send(message)) };
        let result = match (call["method"].as_str(), fields.contains_key("id")) {
            (None, _) if responses.send(Ok(call.clone())).is_err() => return,
            (Some("experimental/serverStatus"), _) => {
                loading.store(call["params"]["quiescent"] == false, Ordering::Relaxed);
                continue;
            }
            (None, _) | (_, false) => continue,
            (Some("workspace/configuration"), _) => {
                json!(vec![Value::Null; call["params"]["items"].as_array().map_or(0, Vec::len)])
            }
            (Some("workspace/applyEdit"), _) => json!({ "applied": false }),
            _ => Value::Null,
        };
        let _ = replies.try_send(json!({ "jsonrpc": "2.0", "id": call["id"], "result": result }));
    }
}

/// A JSON object, or `None` at the end of the output.
fn read_message(output: &mut impl BufRead) -> Result<Option<Value>, Error> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        if !matches!(output.take(MOST_HEADER_BYTES).read_until(b'\n', &mut line), Ok(1..)) {
            return Ok(None);
        }
        let header = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        match (header.strip_prefix("content-length:").map(|value| value.trim().parse()), length) {
            (Some(Ok(bytes @ ..=MOST_MESSAGE_BYTES)), _) => length = Some(bytes),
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
    let text = codedrop_files::decode(&bytes[..bytes.len().min(MOST_QUOTED_BYTES)], None);
    text.trim().replace(|c: char| c.is_control() && c != '\n', " ")
}
