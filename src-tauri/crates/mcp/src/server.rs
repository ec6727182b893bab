//! One of the user's servers, from its first use to its end.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use serde_json::{Map, Value};
use tokio::runtime::Runtime;
use tokio::task::{AbortHandle, block_in_place};

use crate::connection::{CallFailure, Connection};
use crate::login::Login;
use crate::sign_in::sign_in;
use crate::stdio::ServerProcess;
use crate::{Definition, Fault, LoginState, Logins, Prompt, ToolAnswer};

/// How often a waiting caller is asked whether it wants to go on.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A server that announces changes without end is asked for its tools no more often than this.
const RELISTING_PAUSE: Duration = Duration::from_millis(200);

fn runtime() -> Result<&'static Runtime, Fault> {
    codedrop_host::runtime().map_err(|error| Fault::new(format!("cannot start: {error}.")))
}

/// A tool as its server describes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

/// Where a server is in its life.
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
    pub prompts: Arc<[Prompt]>,
    /// What it wants its clients' models to know.
    pub instructions: Arc<str>,
    pub login: LoginState,
}

/// One of the user's MCP servers.
///
/// A background task starts it, lists its tools and follows their changes. Callers are synchronous threads, which wait
/// for that task a little at a time and may give up. A failure ends one *life* of the server, and the next
/// [`ready`](Self::ready) begins another. Dropping it ends the server's whole process tree.
pub struct Server(Arc<Shared>);

struct Shared {
    definition: Definition,
    folder: PathBuf,
    /// Set if the user may sign in to it.
    login: Option<Login>,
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
    program: Option<Arc<ServerProcess>>,
    connection: Option<Arc<Connection>>,
}

impl Server {
    /// Starts nothing yet. `on_change` is called whenever the status has changed.
    pub fn new(definition: Definition, folder: PathBuf, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        Self::with_logins(definition, folder, None, on_change)
    }

    /// Does [`Self::new`], for a server that the user may sign in to.
    pub fn with_logins(
        definition: Definition,
        folder: PathBuf,
        logins: Option<&Logins>,
        on_change: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let folder = folder.join(&definition.folder);
        Self(Arc::new(Shared {
            login: logins.zip(definition.login_url()).map(|(logins, url)| logins.at(url)),
            definition,
            folder,
            state: Mutex::default(),
            changed: Condvar::new(),
            failing: Mutex::default(),
            on_change: Box::new(on_change),
        }))
    }

    pub fn definition(&self) -> &Definition {
        &self.0.definition
    }

    pub fn status(&self) -> Status {
        self.0.state.lock().status.clone()
    }

    /// Starts it in the background, if it has never been started.
    pub fn start(&self) {
        self.start_from(&[Phase::Idle]);
    }

    fn start_from(&self, phases: &[Phase]) {
        let mut state = self.0.state.lock();
        if !phases.contains(&state.status.phase) {
            return;
        }
        state.status.phase = Phase::Starting;
        state.life += 1;
        state.started_at = Some(Instant::now());
        match runtime() {
            Ok(runtime) => state.task = Some(runtime.spawn(self.0.clone().live(state.life)).abort_handle()),
            Err(fault) => state.mark_failed(fault),
        }
        self.0.announce(state);
    }

    /// Its status once it has started, or has been starting for `timeout`. Asking again does not wait again.
    pub fn status_after(&self, timeout: Duration) -> Status {
        let started_at = self.0.state.lock().started_at;
        self.wait_while_starting(started_at.map_or(Duration::ZERO, |at| timeout.saturating_sub(at.elapsed())))
    }

    fn wait_while_starting(&self, timeout: Duration) -> Status {
        let mut state = self.0.state.lock();
        self.0.changed.wait_while_for(&mut state, |state| state.status.phase == Phase::Starting, timeout);
        state.status.clone()
    }

    /// Its tools once it runs, starting it again if it has failed. Gives up when `stop` says so.
    pub fn ready(&self, stop: impl Fn() -> bool) -> Result<Arc<[Tool]>, Fault> {
        self.start_from(&[Phase::Idle, Phase::Failed]);
        loop {
            match self.wait_while_starting(POLL_INTERVAL) {
                Status { phase: Phase::Running, tools, .. } => return Ok(tools),
                Status { phase: Phase::Failed, last_fault: Some(fault), .. } => return Err(fault),
                Status { phase: Phase::Starting, .. } if !stop() => {}
                _ => return Err(stopped()),
            }
        }
    }

    /// Asks a running server for its tools again, for one that changes them without a word.
    pub fn relist(&self, stop: impl Fn() -> bool) -> Result<Arc<[Tool]>, Fault> {
        let (life, connection) = self.connection()?;
        let shared = self.0.clone();
        self.wait_for(async move { shared.relist(life, &connection).await }, stop)?;
        Ok(self.status().tools)
    }

    /// Calls a tool, once. When `stop` says so, the server is told to cancel.
    pub fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        stop: impl Fn() -> bool,
    ) -> Result<ToolAnswer, Fault> {
        self.call_with_images(tool, arguments, |_| false, stop)
    }

    /// Does [`Self::call`], and offers each image of the result to `take_image`, which gives whether the model gets it.
    pub fn call_with_images(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        take_image: impl Fn(&[u8]) -> bool,
        stop: impl Fn() -> bool,
    ) -> Result<ToolAnswer, Fault> {
        let (life, connection) = self.connection()?;
        let tool = tool.to_owned();
        let timeout = self.0.definition.tool_timeout;
        let result = self.answer_to(life, async move { connection.call(tool, arguments, timeout).await }, stop)?;
        Ok(ToolAnswer::of(result, &take_image))
    }

    /// The text of one of its prompts.
    pub fn prompt(&self, name: &str, arguments: Map<String, Value>, stop: impl Fn() -> bool) -> Result<String, Fault> {
        let (life, connection) = self.connection()?;
        let name = name.to_owned();
        // The user's request waits for it, so it gets no longer than a start.
        let timeout = self.0.definition.start_timeout;
        self.answer_to(life, async move { connection.prompt(name, arguments, timeout).await }, stop)
    }

    /// Signs the user in, and returns when their browser has come back. `open` is given the page for that browser.
    /// The tokens count from the server's next start.
    pub fn sign_in(&self, open: impl FnOnce(String) + Send + 'static) -> Result<(), Fault> {
        let signing = sign_in(self.login()?.clone(), self.0.definition.oauth.clone(), open);
        self.wait_for(signing, || false)?.map_err(|fault| self.0.masked(fault))
    }

    /// Takes its tokens out of the keychain.
    pub fn sign_out(&self) -> Result<(), Fault> {
        self.login().map(Login::forget)
    }

    fn login(&self) -> Result<&Login, Fault> {
        let cause = "has no login: it is a program, or has an `Authorization` header in mcp.json.";
        self.0.login.as_ref().ok_or_else(|| Fault::new(cause))
    }

    fn answer_to<T: Send + 'static>(
        &self,
        life: u64,
        request: impl Future<Output = Result<T, CallFailure>> + Send + 'static,
        stop: impl Fn() -> bool,
    ) -> Result<T, Fault> {
        match self.wait_for(request, stop)? {
            Ok(answer) => Ok(answer),
            Err(CallFailure::Refused(fault)) => Err(self.0.masked(fault)),
            Err(CallFailure::Lost(fault)) => Err(self.0.fail(life, fault)),
            Err(CallFailure::Silent(fault)) => {
                let fault = self.0.explained(life, fault);
                self.0.update(life, |state| state.status.last_fault = Some(fault.clone()));
                Err(fault)
            }
        }
    }

    fn connection(&self) -> Result<(u64, Arc<Connection>), Fault> {
        let state = self.0.state.lock();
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
            match receiver.recv_timeout(POLL_INTERVAL) {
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
        let mut state = self.0.state.lock();
        let was = std::mem::replace(&mut state.status.phase, Phase::Closed);
        let program = state.disconnect();
        if !matches!(was, Phase::Idle | Phase::Closed) {
            self.0.announce(state);
        }
        if let Some(program) = program {
            program.end();
        }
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
    fn mark_failed(&mut self, fault: Fault) {
        self.status.phase = Phase::Failed;
        self.status.last_fault = Some(fault);
    }

    /// Gives the program that is left to end.
    fn disconnect(&mut self) -> Option<Arc<ServerProcess>> {
        if let Some(task) = self.task.take() {
            task.abort();
        }
        if let Some(connection) = self.connection.take() {
            connection.close();
        }
        self.program.take()
    }
}

impl Shared {
    async fn live(self: Arc<Self>, life: u64) {
        let Definition { target, start_timeout, .. } = &self.definition;
        let starting = async {
            let started =
                |program: &Arc<ServerProcess>| self.update(life, |state| state.program = Some(program.clone()));
            let connection = Connection::open(target, &self.folder, self.login.as_ref(), started).await?;
            Ok((connection.tools().await?, connection.prompts().await, Arc::new(connection)))
        };
        let late = |_| {
            let seconds = start_timeout.as_secs();
            Err(Fault::new(format!("did not start within {seconds} s. `startTimeout` in mcp.json gives it longer.")))
        };
        let fault = match tokio::time::timeout(*start_timeout, starting).await.unwrap_or_else(late) {
            Ok((tools, prompts, connection)) => {
                self.update(life, |state| {
                    state.status.phase = Phase::Running;
                    state.status.tools = tools.into();
                    state.status.prompts = prompts.into();
                    state.status.instructions = connection.instructions().into();
                    state.status.login =
                        if connection.is_signed_in { LoginState::SignedIn } else { LoginState::Unneeded };
                    state.connection = Some(connection.clone());
                });
                while connection.lists_changed().await {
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
            let prompts = connection.prompts().await;
            self.update(life, |state| {
                state.status.tools = tools.into();
                state.status.prompts = prompts.into();
            });
        }
    }

    /// Ends this life of the server, and gives the first fault that was found in it.
    fn fail(&self, life: u64, fault: Fault) -> Fault {
        let _first = self.failing.lock();
        let fault = self.explained(life, fault);
        // Before anybody hears of the failure, because CodeDrop may then exit.
        if let Some(program) = self.program(life) {
            program.end();
        }
        let challenged = self.login.as_ref().zip(fault.challenge.as_ref());
        if let Some((login, challenge)) = challenged {
            // Without the note, signing in asks the server for a challenge anew.
            let _ = login.note_challenge(challenge);
        }
        self.update(life, |state| {
            if challenged.is_some() {
                state.status.login = LoginState::Wanted;
            }
            state.mark_failed(fault.clone());
            // It is not closed: an answer that came just before the end may still be on its way to its caller.
            state.connection = None;
            state.disconnect();
        });
        self.state.lock().status.last_fault.clone().unwrap_or(fault)
    }

    fn program(&self, life: u64) -> Option<Arc<ServerProcess>> {
        let state = self.state.lock();
        state.program.clone().filter(|_| state.life == life)
    }

    fn explained(&self, life: u64, fault: Fault) -> Fault {
        self.masked(match self.program(life) {
            Some(program) => program.explain(fault),
            None => fault,
        })
    }

    fn masked(&self, fault: Fault) -> Fault {
        Fault { cause: self.definition.masked(&fault.cause), detail: self.definition.masked(&fault.detail), ..fault }
    }

    /// Changes the state, unless that life is over.
    fn update(&self, life: u64, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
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
