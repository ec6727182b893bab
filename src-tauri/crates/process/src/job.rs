//! One command, from its start to its end.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use codedrop_policy::{Joiner, Pipeline};
use parking_lot::{Condvar, Mutex};

use crate::spool::Spool;
use crate::tree::Tree;
use crate::{Page, Sandbox, Shell, command, find_program};

/// Written to the pipe once the command has ended. All before it is output; a child may hold the pipe for ever.
const LAST_WORD: &[u8] = b"\0\x04codedrop:end-of-output\x04\0";
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// What a job runs.
#[derive(Debug, Clone)]
pub enum Program {
    /// A command line, and the shell that reads it.
    Shell(Shell, String),
    /// Programs that run from their words, with no shell.
    Words(Vec<Pipeline>),
}

impl Program {
    /// One program with its arguments.
    pub fn of_words(words: Vec<String>) -> Self {
        Self::Words(vec![Pipeline { joiner: Joiner::Always, programs: vec![words] }])
    }
}

/// All that it takes to start a job.
#[derive(Debug, Clone)]
pub struct Launch {
    pub program: Program,
    pub folder: PathBuf,
    pub timeout: Option<Duration>,
    /// Added to the environment.
    pub variables: Vec<(String, String)>,
    /// The job holds it until it has ended.
    pub sandbox: Option<Arc<Sandbox>>,
}

impl Launch {
    /// Runs `program` in `folder`, with no timeout.
    pub fn new(program: Program, folder: PathBuf) -> Self {
        Self { program, folder, timeout: None, variables: Vec::new(), sandbox: None }
    }
}

/// How a job ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// With this status; 128 and up stands for a signal, as in a shell.
    Exited(i32),
    TimedOut,
    Stopped,
}

#[derive(Debug, Default)]
struct State {
    spool: Spool,
    stopping: bool,
    ending: Option<Ending>,
}

/// A running or finished command.
///
/// One thread of its own starts and watches its programs, and another drains their output into a capped spool. Any
/// other thread may read that, wait, or stop it. It has ended only when all of its output is in the spool.
#[derive(Debug, Default)]
pub struct Job {
    state: Mutex<State>,
    changed: Condvar,
}

/// The commands of one pipeline. One that cannot be found stands as its error.
type Stage = (Joiner, Vec<io::Result<Command>>);

impl Job {
    /// Starts `launch`. `on_news` is called when there is more output, and at the end.
    pub fn start(launch: Launch, on_news: impl Fn() + Send + Sync + 'static) -> io::Result<Arc<Self>> {
        let Launch { program, folder, timeout, variables, sandbox } = launch;
        let mut stages: Vec<Stage> = match program {
            Program::Shell(shell, line) => vec![(Joiner::Always, vec![Ok(shell.command(&line, &folder)?)])],
            Program::Words(pipelines) => {
                let commands =
                    |pipeline: &Pipeline| pipeline.programs.iter().map(|words| from_words(words, &folder)).collect();
                pipelines.iter().map(|pipeline| (pipeline.joiner, commands(pipeline))).collect()
            }
        };
        for command in stages.iter_mut().flat_map(|(_, commands)| commands).flatten() {
            command.envs(variables.iter().cloned());
            if let Some(sandbox) = &sandbox {
                *command = sandbox.wrap(command);
            }
        }
        Self::supervise(stages, sandbox, timeout, true, Arc::new(on_news))
    }

    fn supervise(
        stages: Vec<Stage>,
        sandbox: Option<Arc<Sandbox>>,
        timeout: Option<Duration>,
        with_errors: bool,
        on_news: Arc<dyn Fn() + Send + Sync>,
    ) -> io::Result<Arc<Self>> {
        let job = Arc::new(Self::default());
        let (reader, mut writer) = io::pipe()?;
        let deadline = timeout.map(|timeout| Instant::now() + timeout);
        let reading = job.clone();
        let news = on_news.clone();
        let drained = std::thread::Builder::new().spawn(move || reading.drain(reader, &*news))?;
        let running = job.clone();
        std::thread::Builder::new().spawn(move || {
            let mut ending = Ending::Exited(0);
            for (joiner, commands) in stages {
                match (joiner, ending) {
                    (_, Ending::TimedOut | Ending::Stopped) => break,
                    (Joiner::OnSuccess, Ending::Exited(..=-1 | 1..)) | (Joiner::OnFailure, Ending::Exited(0)) => {
                        continue;
                    }
                    _ => {}
                }
                ending = running.run_pipeline(commands, &writer, with_errors, deadline).unwrap_or_else(|error| {
                    let _ = writeln!(writer, "CodeDrop could not run it: {error}");
                    Ending::Exited(127)
                });
            }
            if writer.write_all(LAST_WORD).is_ok() {
                let _ = drained.join();
            }
            drop(sandbox);
            running.state.lock().ending = Some(ending);
            running.changed.notify_all();
            on_news();
        })?;
        Ok(job)
    }

    fn run_pipeline(
        &self,
        commands: Vec<io::Result<Command>>,
        output: &PipeWriter,
        with_errors: bool,
        deadline: Option<Instant>,
    ) -> io::Result<Ending> {
        let mut trees = Vec::new();
        let ending =
            spawn_all(commands, output, with_errors, &mut trees).and_then(|()| self.watch(&mut trees, deadline));
        let has_exited = matches!(ending, Ok(Ending::Exited(_)));
        for tree in &mut trees {
            if has_exited { tree.end_stragglers() } else { tree.end() }
        }
        ending
    }

    fn watch(&self, trees: &mut [Tree], deadline: Option<Instant>) -> io::Result<Ending> {
        let mut pause = Duration::from_millis(1);
        loop {
            let statuses = trees.iter_mut().map(Tree::try_wait).collect::<io::Result<Option<Vec<_>>>>()?;
            if let Some(statuses) = statuses {
                return Ok(Ending::Exited(statuses.last().map_or(0, code_of)));
            } else if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Ending::TimedOut);
            }
            let mut state = self.state.lock();
            self.changed.wait_while_for(&mut state, |state| !state.stopping, pause);
            if state.stopping {
                return Ok(Ending::Stopped);
            }
            pause = MAX_POLL_INTERVAL.min(pause * 5 / 4);
        }
    }

    fn drain(&self, mut reader: PipeReader, on_news: &dyn Fn()) {
        let mut chunk = vec![0; 64 * 1024];
        let mut held = Vec::new();
        loop {
            match reader.read(&mut chunk) {
                Ok(length @ 1..) => held.extend(&chunk[..length]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                _ => return,
            }
            // The last word may arrive in two reads.
            let begins = |at: &usize| held[*at] == 0 && LAST_WORD.iter().zip(&held[*at..]).all(|(a, b)| a == b);
            let end = (0..held.len()).find(begins).unwrap_or(held.len());
            self.state.lock().spool.push(&held[..end]);
            held.drain(..end);
            self.changed.notify_all();
            on_news();
            if held.len() >= LAST_WORD.len() {
                return;
            }
        }
    }

    /// Has its whole process tree ended, without waiting for that.
    pub fn stop(&self) {
        self.state.lock().stopping = true;
        self.changed.notify_all();
    }

    /// How it ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
        self.state.lock().ending
    }

    /// Waits for its end.
    pub fn wait(&self) -> Ending {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| state.ending.is_none());
        state.ending.unwrap_or(Ending::Stopped)
    }

    /// Waits until the job has ended or printed beyond `offset`, but no longer than `timeout`.
    pub fn wait_for_output(&self, offset: u64, timeout: Duration) {
        let quiet = |state: &mut State| state.ending.is_none() && state.spool.page(offset, 0).total <= offset;
        self.changed.wait_while_for(&mut self.state.lock(), quiet, timeout);
    }

    /// At most `limit` bytes of its output, from `offset` on.
    pub fn page(&self, offset: u64, limit: usize) -> Page {
        self.state.lock().spool.page(offset, limit)
    }

    /// At most the last `limit` bytes of its output.
    pub fn tail(&self, limit: usize) -> Page {
        self.state.lock().spool.tail(limit)
    }

    /// All the output if it has at most `limit` bytes. Otherwise its start and its end.
    pub fn summary(&self, limit: usize) -> (Page, Option<Page>) {
        let whole = self.page(0, limit);
        if whole.range.end == whole.total {
            return (whole, None);
        }
        (self.page(0, limit * 2 / 5), Some(self.tail(limit * 3 / 5)))
    }
}

fn from_words(words: &[impl AsRef<str>], folder: &Path) -> io::Result<Command> {
    let name = words.first().map_or("", AsRef::as_ref);
    let mut command = command(find_program(name, folder)?, folder);
    if name == "git" {
        // A mere look does not rewrite the index.
        command.args(crate::environment::GIT_OPTIONS).env("GIT_OPTIONAL_LOCKS", "0");
    }
    command.args(words.iter().skip(1).map(AsRef::as_ref));
    Ok(command)
}

fn spawn_all(
    commands: Vec<io::Result<Command>>,
    output: &PipeWriter,
    with_errors: bool,
    trees: &mut Vec<Tree>,
) -> io::Result<()> {
    let count = commands.len();
    let mut input = None;
    for (index, command) in commands.into_iter().enumerate() {
        let mut command = command?;
        command.stdin(input.take().map_or(Stdio::null(), Stdio::from));
        command.stderr(if with_errors { output.try_clone()?.into() } else { Stdio::null() });
        if index + 1 < count {
            let (reader, writer) = io::pipe()?;
            input = Some(reader);
            command.stdout(writer);
        } else {
            command.stdout(output.try_clone()?);
        }
        trees.push(Tree::spawn(command)?);
    }
    Ok(())
}

pub(crate) fn code_of(status: &ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

/// The standard output of a quick program, if it succeeds.
pub fn capture(words: &[impl AsRef<str>], folder: &Path) -> Option<Vec<u8>> {
    output_of(from_words(words, folder).ok()?, Duration::from_secs(20))
}

pub(crate) fn output_of(command: Command, timeout: Duration) -> Option<Vec<u8>> {
    let job =
        Job::supervise(vec![(Joiner::Always, vec![Ok(command)])], None, Some(timeout), false, Arc::new(|| {})).ok()?;
    (job.wait() == Ending::Exited(0)).then(|| job.state.lock().spool.raw())?
}
