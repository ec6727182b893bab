//! A scratch project with an engine that can ask, and the programs that talk to it.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use codedrop_engine::view::{
    Answer, Approval, CallResult, Choice, Door, McpServer, Mode, NewConversation, Reply, ServerState, Status, TurnState,
};
use codedrop_engine::{Engine, Options, random_id};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const TIMEOUT: Duration = Duration::from_secs(60);
pub const CODEDROP: &str = env!("CARGO_BIN_EXE_codedrop");

pub fn peer(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/peers").join(path);
    assert!(path.exists(), "{} is missing; `npm test` installs it", path.display());
    path
}

pub fn everything() -> Value {
    json!({ "command": "node", "args": [peer("node_modules/@modelcontextprotocol/server-everything/dist/index.js")] })
}

pub fn unruly(start: &str) -> Value {
    json!({ "command": "node", "args": [peer("mcp/unruly.js"), start] })
}

pub fn with(mut entry: Value, key: &str, value: Value) -> Value {
    entry[key] = value;
    entry
}

#[track_caller]
pub fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never came about");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn expect(result: &CallResult, status: Status, parts: &[&str]) {
    assert!(result.status == status && parts.iter().all(|part| result.output.contains(part)), "{result:#?}");
}

pub struct Bench {
    pub engine: Engine,
    pub project: String,
    pub conversation: String,
    pub home: TempDir,
    pub folder: TempDir,
}

impl Bench {
    pub fn new() -> Self {
        let (home, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let engine =
            Engine::open(Options { attended: true, home: Some(home.path().into()), ..Options::default() }).unwrap();
        let project = engine.add_project(folder.path()).unwrap().id;
        let new = NewConversation { project: project.clone(), ..Default::default() };
        let conversation = engine.open_conversation(Door::Paste, &new).unwrap();
        Self { engine, project, conversation, home, folder }
    }

    /// With these as the user's own servers.
    pub fn with_servers(mode: Mode, servers: Value) -> Self {
        let bench = Self::new();
        std::fs::write(bench.home.path().join("mcp.json"), json!({ "mcpServers": servers }).to_string()).unwrap();
        bench.engine.set_mode(&bench.project, Some(mode)).unwrap();
        bench
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(self.folder.path().join(path)).ok()
    }

    pub fn until_logged(&self, log: &str) {
        eventually(|| self.read("server.log").filter(|logged| logged == log));
    }

    pub fn trust(&self) {
        let fingerprint = self.engine.permissions(&self.project).unwrap().trust.fingerprint;
        self.engine.trust(&self.project, &fingerprint).unwrap();
    }

    /// Starts a turn with one call, and gives its id.
    pub fn submit(&self, call: &str) -> String {
        let reply =
            Reply { reply_id: random_id(8).unwrap(), text: format!("```codedrop\n{call}\n```"), ..Reply::default() };
        self.engine.submit(&self.conversation, reply).unwrap().id
    }

    pub fn result(&self, turn: &str) -> CallResult {
        eventually(|| self.engine.turn(turn).ok().filter(|turn| turn.state == TurnState::Done)).results.remove(0)
    }

    pub fn call(&self, call: &str) -> CallResult {
        self.result(&self.submit(call))
    }

    pub fn question(&self) -> Approval {
        eventually(|| self.engine.approval(&self.engine.approvals().first()?.id).ok())
    }

    pub fn answer(&self, answer: Answer) {
        eventually(|| {
            let head = self.question().head;
            self.engine.answer(&head.id, head.revision, answer.clone()).ok()
        });
    }

    pub fn approve(&self) {
        self.answer(Answer::Approve { choice: Choice::default() });
    }

    pub fn until_withdrawn(&self) {
        eventually(|| self.engine.approvals().is_empty().then_some(()));
    }

    pub fn server(&self, name: &str) -> McpServer {
        self.engine.mcp_servers(&self.project).unwrap().into_iter().find(|server| server.name == name).unwrap()
    }

    pub fn until_state(&self, name: &str, state: ServerState) -> McpServer {
        eventually(|| Some(self.server(name)).filter(|server| server.state == state))
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("CODEDROP_HOME", self.home.path()).env("HOME", self.home.path());
        let certificate = self.home.path().join("tunnel.pem");
        command.env("CODEDROP_LANG", "en").env("TUNNEL_CERTIFICATE", &certificate);
        if certificate.exists() {
            command.env("NODE_EXTRA_CA_CERTS", certificate);
        }
        command
    }

    pub fn node(&self, script: &str, args: &[&str]) -> Talker {
        Talker::start(self.command("node").arg(peer(script)).args(args))
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        self.engine.shutdown();
        // Their tokens may be in the keychain.
        for client in self.engine.clients().unwrap_or_default() {
            let _ = self.engine.revoke_client(&client.id);
        }
    }
}

/// A program that takes lines and gives lines. Dropping it kills it.
pub struct Talker {
    pub child: Child,
    lines: Receiver<String>,
}

impl Talker {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    pub fn say(&mut self, line: impl std::fmt::Display) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(TIMEOUT).unwrap()
    }

    /// All that it prints once its input is closed.
    pub fn finish(&mut self) -> String {
        self.child.stdin.take();
        eventually(|| self.child.try_wait().unwrap());
        self.lines.iter().map(|line| line + "\n").collect()
    }
}

impl Drop for Talker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
