use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use codedrop_engine::view::*;
use codedrop_engine::{Engine, Options};
use serde_json::Value;

/// An engine with one project and one chat.
pub struct Desk {
    pub engine: Engine,
    pub project: String,
    pub chat: String,
    options: Options,
    folder: tempfile::TempDir,
}

pub fn calls(calls: &[Value]) -> String {
    calls.iter().map(|call| format!("```codedrop\n{call}\n```\n")).collect()
}

pub fn reply(text: String) -> Reply {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    Reply { reply_id: COUNT.fetch_add(1, Ordering::SeqCst).to_string(), text, ..Reply::default() }
}

pub fn statuses(turn: &Turn) -> String {
    turn.results.iter().map(|result| result.status.as_str()).collect::<Vec<_>>().join(" ")
}

pub fn until<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match found() {
            Some(value) => return value,
            None => assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting for {what}"),
        }
        std::thread::park_timeout(Duration::from_millis(5));
    }
}

impl Desk {
    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::under(Options { attended: true, ..Options::default() }, files)
    }

    pub fn under(options: Options, files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("project")).unwrap();
        let options = Options { home: Some(folder.path().join("home")), ..options };
        let engine = Engine::open(options.clone()).unwrap();
        let project = engine.add_project(&folder.path().join("project")).unwrap().id;
        let mut desk = Self { engine, project, chat: String::new(), options, folder };
        files.iter().for_each(|(path, text)| desk.write(path, text));
        desk.new_chat();
        desk
    }

    /// Closes the engine, and opens another on the same data.
    pub fn restart(&mut self) {
        self.engine.shutdown();
        self.engine = Engine::open(self.options.clone()).unwrap();
        self.engine.resume().unwrap();
    }

    pub fn new_chat(&mut self) {
        let new = NewConversation { project: self.project.clone(), request: "Mend it".into(), ..Default::default() };
        self.chat = self.engine.open_conversation(Door::Browser, &new).unwrap();
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join("project").join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn send(&self, list: &[Value]) -> String {
        self.engine.submit(&self.chat, reply(calls(list))).unwrap().id
    }

    pub fn done(&self, turn: &str) -> Turn {
        until("the turn", || Some(self.engine.turn(turn).unwrap()).filter(|turn| turn.state == TurnState::Done))
    }

    /// A turn that must need nobody.
    pub fn run(&self, list: &[Value]) -> Turn {
        let turn = self.send(list);
        until("the turn", || {
            assert_eq!(self.engine.approvals(), []);
            Some(self.engine.turn(&turn).unwrap()).filter(|turn| turn.state == TurnState::Done)
        })
    }

    pub fn asked(&self) -> Approval {
        until("a question", || self.engine.approval(&self.engine.approvals().first()?.id).ok())
    }

    /// The waiting step, once `ready` holds for it.
    pub fn step_when(&self, ready: impl Fn(&Step) -> bool) -> (ApprovalHead, Step) {
        until("a step", || match self.asked() {
            Approval { head, question: Question::Step { step } } if ready(&step) => Some((head, step)),
            _ => None,
        })
    }

    pub fn step(&self) -> Step {
        self.step_when(|_| true).1
    }

    pub fn approve(&self, choice: Choice) {
        let head = self.asked().head;
        self.engine.answer(&head.id, head.revision, Answer::Approve { choice }).unwrap();
    }

    pub fn reject(&self, note: &str) {
        self.engine.answer(&self.asked().head.id, 0, Answer::Reject { note: note.into() }).unwrap();
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.engine.shutdown();
    }
}
