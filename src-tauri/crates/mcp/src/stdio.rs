//! The transport to a program that we started: one message a line, with whatever else it prints set aside.

use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use codedrop_process::Piped;
use parking_lot::Mutex;
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::sync::{mpsc as inbox, watch};

use crate::Fault;

const MAX_LINE_BYTES: u64 = 16 << 20;
/// Between two messages. A banner or a log line does no harm, but a flood would keep a core busy.
const MAX_RUBBISH_BYTES: usize = 1 << 20;
const SHOWN_RUBBISH_CHARS: usize = 200;
/// How long a program may take to exit once its input or its output is closed.
const EXIT_TIMEOUT: Duration = Duration::from_millis(500);

/// The program behind a transport.
pub(crate) struct ServerProcess {
    process: Piped,
    input: Mutex<Option<mpsc::Sender<Vec<u8>>>>,
    stray: Arc<Mutex<StrayOutput>>,
    /// Its sender is dropped when the output ends.
    reading: watch::Receiver<()>,
}

/// What the program printed that was not MCP.
#[derive(Default, Clone)]
struct StrayOutput {
    /// The first line since the last message that was no message.
    rubbish: Option<String>,
    /// Why we stopped listening.
    excess: Option<&'static str>,
}

pub(crate) struct Pipes {
    program: Arc<ServerProcess>,
    messages: inbox::Receiver<ServerJsonRpcMessage>,
}

pub(crate) fn start(
    words: &[String],
    folder: &Path,
    variables: &[(String, String)],
) -> Result<(Arc<ServerProcess>, Pipes), Fault> {
    let (process, mut input, output) = Piped::start(words, folder, variables).map_err(|error| {
        let remedy = match error.kind() {
            io::ErrorKind::NotFound if words[0].contains(' ') => {
                " `command` is the program alone; the rest goes in `args`."
            }
            io::ErrorKind::NotFound => " Install it, or give its full path as `command`.",
            _ => "",
        };
        Fault::new(format!("cannot start: {error}.{remedy}"))
    })?;
    let (lines, outbox) = mpsc::channel::<Vec<u8>>();
    let (sender, messages) = inbox::channel(16);
    let (open, reading) = watch::channel(());
    let stray = Arc::<Mutex<StrayOutput>>::default();
    let program = Arc::new(ServerProcess { process, input: Mutex::new(Some(lines)), stray: stray.clone(), reading });
    std::thread::spawn(move || outbox.iter().try_for_each(|line| input.write_all(&line)));
    std::thread::spawn(move || {
        listen(output, &sender, &stray);
        drop(open);
    });
    Ok((program.clone(), Pipes { program, messages }))
}

fn listen(output: PipeReader, messages: &inbox::Sender<ServerJsonRpcMessage>, stray: &Mutex<StrayOutput>) {
    let mut output = BufReader::new(output);
    let mut rubbish_bytes = 0;
    let excess = loop {
        let mut line = Vec::new();
        match output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => return,
            Ok(length) if length as u64 == MAX_LINE_BYTES => break "sent a line of more than 16 MB, and was stopped.",
            Ok(_) => {}
        }
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim();
        if let Ok(message) = serde_json::from_str(text) {
            stray.lock().rubbish = None;
            rubbish_bytes = 0;
            if messages.blocking_send(message).is_err() {
                return;
            }
            continue;
        } else if !text.is_empty() {
            stray.lock().rubbish.get_or_insert_with(|| text.chars().take(SHOWN_RUBBISH_CHARS).collect());
        }
        rubbish_bytes += line.len();
        if rubbish_bytes > MAX_RUBBISH_BYTES {
            break "printed more than 1 MB that is not MCP, and was stopped. Its logs belong on standard error.";
        }
    };
    stray.lock().excess = Some(excess);
}

impl ServerProcess {
    pub async fn output_ended(&self) {
        let _ = self.reading.clone().changed().await;
    }

    /// `fault`, with what the program itself shows of the cause. It blocks for a moment.
    pub fn explain(&self, fault: Fault) -> Fault {
        let StrayOutput { rubbish, excess } = self.stray.lock().clone();
        let timeout = if fault == Fault::closed() { EXIT_TIMEOUT * 4 } else { Duration::ZERO };
        let exited = || Some(format!("exited with status {}.", self.process.wait_for_exit(timeout)?));
        let cause = excess.map(str::to_owned).or_else(exited).unwrap_or(fault.cause);
        let rubbish = rubbish.map(|line| format!("Not MCP, on standard output: {line}")).unwrap_or_default();
        Fault { cause, ..fault }.saying(&rubbish).saying(&self.process.last_errors())
    }

    fn close_input(&self) {
        self.input.lock().take();
    }

    /// Lets it exit by itself for a moment, then ends its whole tree.
    pub fn end(&self) {
        self.close_input();
        self.process.wait_for_exit(EXIT_TIMEOUT);
        self.process.end();
    }
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let queued = serde_json::to_vec(&message).map_err(io::Error::from).and_then(|mut line| {
            line.push(b'\n');
            let sent = self.program.input.lock().as_ref().and_then(|input| input.send(line).ok());
            sent.ok_or_else(|| io::ErrorKind::BrokenPipe.into())
        });
        std::future::ready(queued)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.messages.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        self.program.close_input();
        Ok(())
    }
}
