//! A quick program whose exact output is wanted, apart from its complaints.

use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::tree::Tree;
use crate::{command, find_program};

const MAX_COMPLAINT_BYTES: u64 = 8 * 1024;
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A daemon that the program started may hold its pipes for ever.
const PIPE_TIMEOUT: Duration = Duration::from_secs(5);

/// What git printed, and how it ended.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct GitOutput {
    pub succeeded: bool,
    pub output: Vec<u8>,
    /// It printed more than `output` holds.
    pub cut: bool,
    pub complaints: String,
}

/// Runs git with `args`, keeping `limit` bytes of its output. It is ended after `timeout`, or once `stopped` holds.
pub fn ask_git(
    args: &[String],
    folder: &Path,
    limit: usize,
    timeout: Duration,
    stopped: &dyn Fn() -> bool,
) -> io::Result<GitOutput> {
    let mut command = command(find_program("git", folder)?, folder);
    let (output, printed) = io::pipe()?;
    let (complaints, complained) = io::pipe()?;
    // A mere look does not rewrite the index.
    command.args(crate::environment::GIT_OPTIONS).args(args).env("GIT_OPTIONAL_LOCKS", "0");
    command.stdout(printed).stderr(complained);
    let mut tree = Tree::spawn(command)?;
    let output = collect(output, limit as u64 + 1);
    let complaints = collect(complaints, MAX_COMPLAINT_BYTES);
    let deadline = Instant::now() + timeout;
    let mut pause = Duration::from_millis(1);
    let status = loop {
        if let Some(status) = tree.try_wait()? {
            break status;
        } else if stopped() || Instant::now() >= deadline {
            tree.end();
            let cause =
                if stopped() { "it was stopped".into() } else { format!("it took over {} s", timeout.as_secs()) };
            return Err(io::Error::other(cause));
        }
        std::thread::sleep(pause);
        pause = MAX_POLL_INTERVAL.min(pause * 5 / 4);
    };
    tree.end_stragglers();
    let mut output = output.recv_timeout(PIPE_TIMEOUT).map_err(|_| io::Error::other("its output never ended"))?;
    let cut = output.len() > limit;
    output.truncate(limit);
    let complaints = codedrop_files::decode(&complaints.recv_timeout(PIPE_TIMEOUT).unwrap_or_default(), None);
    Ok(GitOutput { succeeded: status.success(), output, cut, complaints })
}

/// The first `limit` bytes. The rest is read and dropped, so that the program can end.
fn collect(mut pipe: io::PipeReader, limit: u64) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        if (&mut pipe).take(limit).read_to_end(&mut bytes).and_then(|_| io::copy(&mut pipe, &mut io::sink())).is_ok() {
            // Nobody waits for the output of a program that was ended.
            let _ = sender.send(bytes);
        }
    });
    receiver
}
