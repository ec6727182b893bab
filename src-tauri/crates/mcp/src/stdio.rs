//! The transport to a program that we started: one message a line, with whatever else it prints set aside.

use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use codedrop_process::Piped;
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::sync::{mpsc as inbox, watch};

use crate::{Fault, locked};

const MOST_LINE_BYTES: u64 = 16 << 20;
/// Between two messages. A banner or a log line does no harm, but a flood would keep a core busy.
const MOST_RUBBISH_BYTES: usize = 1 << 20;
const SHOWN_RUBBISH_CHARS: usize = 200;
/// How long a program may take to exit once its input or its output is closed.
const EXIT_PATIENCE: Duration = Duration::from_millis(500);

/// The program behind a transport.
pub(crate) struct Program {
    process: Piped,
    input: Mutex<Option<mpsc::Sender<Vec<u8>>>>,
    heard: Arc<Mutex<Heard>>,
    /// Its sender is dropped when the output ends.
    reading: watch::Receiver<()>,
}

#[derive(Default, Clone)]
struct Heard {
    /// The first line since the last message that was no message.
    rubbish: Option<String>,
    /// Why we stopped listening.
    excess: Option<&'static str>,
}

pub(crate) struct Pipes {
    program: Arc<Program>,
    messages: inbox::Receiver<ServerJsonRpcMessage>,
}

pub(crate) fn start(
    words: &[String],
    folder: &Path,
    variables: &[(String, String)],
) -> Result<(Arc<Program>, Pipes), Fault> {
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
    let ((lines, outbox), (sender, messages)) = (mpsc::channel::<Vec<u8>>(), inbox::channel(16));
    let (heard, (open, reading)) = (Arc::<Mutex<Heard>>::default(), watch::channel(()));
    let program = Arc::new(Program { process, input: Mutex::new(Some(lines)), heard: heard.clone(), reading });
    std::thread::spawn(move || outbox.iter().try_for_each(|line| input.write_all(&line)));
    std::thread::spawn(move || {
        listen(output, &sender, &heard);
        drop(open);
    });
    Ok((program.clone(), Pipes { program, messages }))
}

fn listen(output: PipeReader, messages: &inbox::Sender<ServerJsonRpcMessage>, heard: &Mutex<Heard>) {
    let (mut output, mut rubbish_bytes) = (BufReader::new(output), 0);
    let excess = loop {
        let mut line = Vec::new();
        match output.by_ref().take(MOST_LINE_BYTES).read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => return,
            Ok(length) if length as u64 == MOST_LINE_BYTES => break "sent a line of more than 16 MB, and was stopped.",
            Ok(_) => {}
        }
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim();
        if let Ok(message) = serde_json::from_str(text) {
            (locked(heard).rubbish, rubbish_bytes) = (None, 0);
            if messages.blocking_send(message).is_err() {
                return;
            }
            continue;
        } else if !text.is_empty() {
            locked(heard).rubbish.get_or_insert_with(|| text.chars().take(SHOWN_RUBBISH_CHARS).collect());
        }
        rubbish_bytes += line.len();
        if rubbish_bytes > MOST_RUBBISH_BYTES {
            break "printed more than 1 MB that is not MCP, and was stopped. Its logs belong on standard error.";
        }
    };
    locked(heard).excess = Some(excess);
}

impl Program {
    pub async fn output_ended(&self) {
        let _ = self.reading.clone().changed().await;
    }

    /// `fault`, with what the program itself shows of the cause. It blocks for a moment.
    pub fn explain(&self, fault: Fault) -> Fault {
        let Heard { rubbish, excess } = locked(&self.heard).clone();
        let patience = if fault == Fault::closed() { EXIT_PATIENCE * 4 } else { Duration::ZERO };
        let exited = || Some(format!("exited with status {}.", self.process.wait_for_exit(patience)?));
        let cause = excess.map(str::to_owned).or_else(exited).unwrap_or(fault.cause);
        let rubbish = rubbish.map(|line| format!("Not MCP, on standard output: {line}")).unwrap_or_default();
        Fault { cause, ..fault }.saying(&rubbish).saying(&self.process.last_errors())
    }

    fn close_input(&self) {
        locked(&self.input).take();
    }

    /// Lets it exit by itself for a moment, then ends its whole tree.
    pub fn end(&self) {
        self.close_input();
        self.process.wait_for_exit(EXIT_PATIENCE);
        self.process.end();
    }
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let queued = serde_json::to_vec(&message).map_err(io::Error::from).and_then(|mut line| {
            line.push(b'\n');
            let sent = locked(&self.program.input).as_ref().and_then(|input| input.send(line).ok());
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
