//! A server that CodeDrop talks to on its standard input and output.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::spool::Spool;
use crate::tree::Tree;
use crate::{command, find_program};

const KEPT_ERROR_BYTES: usize = 2048;
const POLL: Duration = Duration::from_millis(5);
/// How long the last words of a program that has exited may take to arrive.
const LAST_WORDS_TIMEOUT: Duration = Duration::from_millis(500);

/// A running server. Dropping it ends its whole process tree.
pub struct Piped {
    /// `None` once it is ended, so that no later process with the same id is hit.
    tree: Mutex<Option<Tree>>,
    errors: Arc<Mutex<Vec<u8>>>,
    /// Disconnects when standard error is closed.
    drained: Mutex<Receiver<()>>,
}

impl Piped {
    /// Starts a program from its words, with no shell, and gives it with its input and its output.
    pub fn start(
        words: &[String],
        folder: &Path,
        variables: &[(String, String)],
    ) -> io::Result<(Self, PipeWriter, PipeReader)> {
        let mut command = command(find_program(words.first().map_or("", String::as_str), folder)?, folder);
        let (stdin, input) = io::pipe()?;
        let (output, stdout) = io::pipe()?;
        let (mut complaints, stderr) = io::pipe()?;
        command.args(words.iter().skip(1)).envs(variables.iter().cloned()).stdin(stdin).stdout(stdout).stderr(stderr);
        let tree = Tree::spawn(command)?;
        let (draining, drained) = channel();
        let piped = Self { tree: Mutex::new(Some(tree)), errors: Arc::default(), drained: Mutex::new(drained) };
        let errors = piped.errors.clone();
        std::thread::Builder::new().spawn(move || {
            let _draining = draining;
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = complaints.read(&mut chunk) {
                let mut errors = errors.lock();
                errors.extend(&chunk[..length]);
                let excess = errors.len().saturating_sub(2 * KEPT_ERROR_BYTES);
                errors.drain(..excess);
            }
        })?;
        Ok((piped, input, output))
    }

    /// The exit status, if the program exits within `timeout`.
    pub fn wait_for_exit(&self, timeout: Duration) -> Option<i32> {
        let deadline = Instant::now() + timeout;
        loop {
            let status = self.tree.lock().as_mut()?.try_wait().ok()?;
            if status.is_some() || Instant::now() >= deadline {
                return status.as_ref().map(crate::job::code_of);
            }
            std::thread::sleep(POLL);
        }
    }

    /// The end of what it wrote to standard error.
    pub fn last_errors(&self) -> String {
        if self.wait_for_exit(Duration::ZERO).is_some() {
            let _ = self.drained.lock().recv_timeout(LAST_WORDS_TIMEOUT);
        }
        let mut spool = Spool::default();
        spool.push(&self.errors.lock());
        spool.tail(KEPT_ERROR_BYTES).text.trim().to_owned()
    }

    /// Ends every process of its tree.
    pub fn end(&self) {
        if let Some(mut tree) = self.tree.lock().take() {
            tree.end();
        }
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        self.end();
    }
}
