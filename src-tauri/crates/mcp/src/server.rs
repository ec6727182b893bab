//! One of the user's servers, from its first use to its end.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use tokio::runtime::{Builder, Runtime};
use tokio::task::{AbortHandle, block_in_place};

use crate::connection::{Connection, Failed};
use crate::stdio::Program;
use crate::{Answer, Definition, Fault, locked};

/// How often a waiting caller is asked whether it wants to go on.
const POLL: Duration = Duration::from_millis(50);
/// A server that announces changes without end is asked for its tools no more often than this.
const RELISTING_PAUSE: Duration = Duration::from_millis(200);

/// It starts with the first server, so a project without one pays nothing.
static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).thread_name("mcp").enable_all().build());

fn runtime() -> Result<&'static Runtime, Fault> {
    RUNTIME.as_ref().map_err(|error| Fault::new(format!("cannot start: {error}.")))
}

/// A tool as its server describes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Idle,
    Starting,
    Running,
    /// The next call starts it again.
    Failed,
    /// For good.
    Closed,
}

#[derive(Debug, Clone, Default)]
pub struct Status {
    pub phase: Phase,
    /// Those that it last listed, also after a crash.
    pub tools: Arc<[Tool]>,
    pub last_fault: Option<Fault>,
}

/// Dropping it ends the server's whole process tree.
pub struct Server(Arc<Shared>);

struct Shared {
    definition: Definition,
    folder: PathBuf,
    state: Mutex<State>,
    changed: Condvar,
    /// A caller and the background task may notice the same end.
    failing: Mutex<()>,
    on_change: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct State {
    status: Status,
    /// Counts the starts, so that late news of one does not touch the next.
    life: u64,
    started_at: Option<Instant>,
    task: Option<AbortHandle>,
    program: Option<Arc<Program>>,
    connection: Option<Arc<Connection>>,
}

impl Server {
    /// Starts nothing yet. `on_change` is called whenever the status has changed.
    pub fn new(definition: Definition, folder: PathBuf, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        let (state, changed, failing) = Default::default();
        Self(Arc::new(Shared { definition, folder, state, changed, failing, on_change: Box::new(on_change) }))
    }

    pub fn definition(&self) -> &Definition {
        &self.0.definition
    }

    pub fn status(&self) -> Status {
        locked(&self.0.state).status.clone()
    }

    /// Starts it in the background, if it has never been started.
    pub fn start(&self) {
        self.start_from(&[Phase::Idle]);
    }

    fn start_from(&self, phases: &[Phase]) {
        let mut state = locked(&self.0.state);
        if !phases.contains(&state.status.phase) {
            return;
        }
        (state.status.phase, state.life, state.started_at) = (Phase::Starting, state.life + 1, Some(Instant::now()));
        match runtime() {
            Ok(runtime) => state.task = Some(runtime.spawn(self.0.clone().live(state.life)).abort_handle()),
            Err(fault) => (state.status.phase, state.status.last_fault) = (Phase::Failed, Some(fault)),
        }
        self.0.announce(state);
    }

    /// Its status once it has started, or has been starting for `patience`. Asking again does not wait again.
    pub fn status_after(&self, patience: Duration) -> Status {
        let started_at = locked(&self.0.state).started_at;
        self.wait_while_starting(started_at.map_or(Duration::ZERO, |at| patience.saturating_sub(at.elapsed())))
    }

    fn wait_while_starting(&self, patience: Duration) -> Status {
        let starting = |state: &mut State| state.status.phase == Phase::Starting;
        let waited = self.0.changed.wait_timeout_while(locked(&self.0.state), patience, starting);
        waited.unwrap_or_else(PoisonError::into_inner).0.status.clone()
    }

    /// Its tools once it runs, starting it again if it has failed. Gives up when `stop` says so.
    pub fn ready(&self, stop: impl Fn() -> bool) -> Result<Arc<[Tool]>, Fault> {
        self.start_from(&[Phase::Idle, Phase::Failed]);
        loop {
            match self.wait_while_starting(POLL) {
                Status { phase: Phase::Running, tools, .. } => return Ok(tools),
                Status { phase: Phase::Failed, last_fault: Some(fault), .. } => return Err(fault),
                Status { phase: Phase::Starting, .. } if !stop() => {}
                _ => return Err(stopped()),
            }
        }
    }

    /// Asks a running server for its tools again, for one that changes them without a word.
    pub fn relist(&self, stop: impl Fn() -> bool) -> Result<Arc<[Tool]>, Fault> {
        let (shared, (life, connection)) = (self.0.clone(), self.connection()?);
        self.wait_for(async move { shared.relist(life, &connection).await }, stop)?;
        Ok(self.status().tools)
    }

    /// Calls a tool, once. When `stop` says so, the server is told to cancel.
    pub fn call(&self, tool: &str, arguments: Map<String, Value>, stop: impl Fn() -> bool) -> Result<Answer, Fault> {
        let (tool, patience, (life, connection)) =
            (tool.to_owned(), self.0.definition.tool_timeout, self.connection()?);
        match self.wait_for(async move { connection.call(tool, arguments, patience).await }, stop)? {
            Ok(answer) => Ok(answer),
            Err(Failed::Refused(fault)) => Err(self.0.masked(fault)),
            Err(Failed::Lost(fault)) => Err(self.0.fail(life, fault)),
            Err(Failed::Silent(fault)) => {
                let fault = self.0.explained(life, fault);
                self.0.update(life, |state| state.status.last_fault = Some(fault.clone()));
                Err(fault)
            }
        }
    }

    fn connection(&self) -> Result<(u64, Arc<Connection>), Fault> {
        let state = locked(&self.0.state);
        let connection =
            state.connection.clone().ok_or_else(|| state.status.last_fault.clone().unwrap_or_else(stopped))?;
        Ok((state.life, connection))
    }

    fn wait_for<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
        stop: impl Fn() -> bool,
    ) -> Result<T, Fault> {
        let (sender, receiver) = mpsc::channel();
        let task = runtime()?.spawn(async move { sender.send(work.await).is_ok() });
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(done) => return Ok(done),
                Err(mpsc::RecvTimeoutError::Timeout) if !stop() && self.status().phase != Phase::Closed => {}
                Err(_) => {
                    task.abort();
                    return Err(stopped());
                }
            }
        }
    }

    /// Ends it for good. When this returns, its processes are gone.
    pub fn close(&self) {
        let mut state = locked(&self.0.state);
        let (was, program) = (std::mem::replace(&mut state.status.phase, Phase::Closed), state.disconnect());
        if !matches!(was, Phase::Idle | Phase::Closed) {
            self.0.announce(state);
        }
        program.iter().for_each(|program| program.end());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.close();
    }
}

fn stopped() -> Fault {
    Fault::new("had not answered when it was stopped.")
}

impl State {
    /// Gives the program that is left to end.
    fn disconnect(&mut self) -> Option<Arc<Program>> {
        self.task.take().iter().for_each(AbortHandle::abort);
        self.connection.take().iter().for_each(|connection| connection.close());
        self.program.take()
    }
}

impl Shared {
    async fn live(self: Arc<Self>, life: u64) {
        let Definition { target, start_timeout, .. } = &self.definition;
        let starting = async {
            let started = |program: &Arc<Program>| self.update(life, |state| state.program = Some(program.clone()));
            let connection = Connection::open(target, &self.folder, started).await?;
            Ok((connection.tools().await?, Arc::new(connection)))
        };
        let late = |_| {
            let seconds = start_timeout.as_secs();
            Err(Fault::new(format!("did not start within {seconds} s. `startTimeout` in mcp.json gives it longer.")))
        };
        let fault = match tokio::time::timeout(*start_timeout, starting).await.unwrap_or_else(late) {
            Ok((tools, connection)) => {
                self.update(life, |state| {
                    (state.status.phase, state.status.tools) = (Phase::Running, tools.into());
                    state.connection = Some(connection.clone());
                });
                while connection.tools_changed().await {
                    self.relist(life, &connection).await;
                    tokio::time::sleep(RELISTING_PAUSE).await;
                }
                Fault::closed()
            }
            Err(fault) => fault,
        };
        block_in_place(|| self.fail(life, fault));
    }

    async fn relist(&self, life: u64, connection: &Connection) {
        if let Ok(Ok(tools)) = tokio::time::timeout(self.definition.start_timeout, connection.tools()).await {
            self.update(life, |state| state.status.tools = tools.into());
        }
    }

    /// Ends this life of the server, and gives the first fault that was found in it.
    fn fail(&self, life: u64, fault: Fault) -> Fault {
        let _first = locked(&self.failing);
        let fault = self.explained(life, fault);
        // Before anybody hears of the failure, because CodeDrop may then exit.
        self.program(life).iter().for_each(|program| program.end());
        self.update(life, |state| {
            (state.status.phase, state.status.last_fault) = (Phase::Failed, Some(fault.clone()));
            // It is not closed: an answer that came just before the end may still be on its way to its caller.
            state.connection = None;
            state.disconnect();
        });
        locked(&self.state).status.last_fault.clone().unwrap_or(fault)
    }

    fn program(&self, life: u64) -> Option<Arc<Program>> {
        let state = locked(&self.state);
        state.program.clone().filter(|_| state.life == life)
    }

    fn explained(&self, life: u64, fault: Fault) -> Fault {
        self.masked(match self.program(life) {
            Some(program) => program.explain(fault),
            None => fault,
        })
    }

    fn masked(&self, Fault { cause, detail }: Fault) -> Fault {
        Fault { cause: self.definition.masked(&cause), detail: self.definition.masked(&detail) }
    }

    /// Changes the state, unless that life is over.
    fn update(&self, life: u64, change: impl FnOnce(&mut State)) {
        let mut state = locked(&self.state);
        if state.life == life && matches!(state.status.phase, Phase::Starting | Phase::Running) {
            change(&mut state);
            self.announce(state);
        }
    }

    fn announce(&self, state: MutexGuard<'_, State>) {
        drop(state);
        self.changed.notify_all();
        (self.on_change)();
    }
}
