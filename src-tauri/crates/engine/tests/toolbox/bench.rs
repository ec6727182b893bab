//! A scratch project with an engine of its own.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use codedrop_engine::view::{
    Answer, CallResult, Door, Mode, NewConversation, Question, Reply, Status, Step, TurnState,
};
use codedrop_engine::{Engine, Options};
use serde_json::{Value, json};

pub struct Bench {
    pub engine: Engine,
    pub project: String,
    pub conversation: String,
    pub root: PathBuf,
    pub home: PathBuf,
    replies: AtomicUsize,
    _scratch: tempfile::TempDir,
}

pub fn repository_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(path)
}

/// Fails unless `result` has this status and holds each of `parts`.
#[track_caller]
pub fn expect(result: &CallResult, status: Status, parts: &[&str]) {
    assert_eq!(result.status, status, "{}", result.output);
    holds(&result.output, parts, &[]);
}

#[track_caller]
pub fn holds(text: &str, present: &[&str], absent: &[&str]) {
    for part in present {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
    for part in absent {
        assert!(!text.contains(part), "`{part}` is in:\n{text}");
    }
}

impl Bench {
    /// A trusted project in which everything runs unasked.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with(Options { mode: Some(Mode::Bypass), ..Options::default() }, files)
    }

    /// A trusted project in the default mode, with somebody to ask.
    pub fn attended(files: &[(&str, &str)]) -> Self {
        Self::with(Options { attended: true, trust: true, ..Options::default() }, files)
    }

    pub fn with(options: Options, files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let (root, home) = (scratch.path().join("outer/项目 one"), scratch.path().join("home"));
        std::fs::create_dir_all(&root).unwrap();
        let engine = Engine::open(Options { home: Some(home.clone()), ..options }).unwrap();
        let project = engine.add_project(&root).unwrap().id;
        let new = NewConversation { project: project.clone(), ..Default::default() };
        let conversation = engine.open_conversation(Door::Terminal, &new).unwrap();
        let bench = Self { engine, project, conversation, root, home, replies: AtomicUsize::new(0), _scratch: scratch };
        files.iter().for_each(|(path, text)| bench.write(path, text));
        bench
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        std::fs::write(self.root.join(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn permit(&self, permissions: Value) {
        std::fs::write(self.home.join("settings.json"), json!({ "permissions": permissions }).to_string()).unwrap();
    }

    /// Runs a program of the test's own in the project.
    #[track_caller]
    pub fn sh(&self, words: &[&str]) -> String {
        let output = std::process::Command::new(words[0]).args(&words[1..]).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        self.sh(&[vec!["git"], line.split(' ').collect()].concat())
    }

    /// Makes `folder` a repository with no commit, whatever the machine's own git configuration says.
    pub fn init(self, folder: &str) -> Self {
        self.git(&format!("init -q -b main {folder}"));
        for setting in [
            "user.name Tester",
            "user.email tester@example.com",
            "commit.gpgsign false",
            "core.hooksPath .git/hooks",
            "core.excludesFile .git/none",
        ] {
            self.git(&format!("config {setting}"));
        }
        self
    }

    /// A repository in which the files are committed.
    pub fn committed(self) -> Self {
        let bench = self.init(".");
        bench.git("add -A");
        bench.git("commit -q -m first");
        bench
    }

    fn reply(&self, calls: &[Value]) -> Reply {
        let text = calls.iter().map(|call| format!("```codedrop\n{call}\n```\n")).collect();
        Reply { reply_id: self.replies.fetch_add(1, Ordering::Relaxed).to_string(), text, ..Reply::default() }
    }

    pub fn call(&self, call: Value) -> CallResult {
        self.engine.run(&self.conversation, self.reply(&[call])).unwrap().results.remove(0)
    }

    /// The steps that the calls ask about, each answered with `answer`, and how the calls end.
    pub fn answer(&self, calls: &[Value], answer: &Answer) -> (Vec<Step>, Vec<CallResult>) {
        let (id, mut steps) = (self.engine.submit(&self.conversation, self.reply(calls)).unwrap().id, Vec::new());
        loop {
            let turn = self.engine.turn(&id).unwrap();
            if turn.state == TurnState::Done {
                return (steps, turn.results);
            }
            for head in self.engine.approvals() {
                let Question::Step { step } = self.engine.approval(&head.id).unwrap().question else {
                    panic!("no step")
                };
                if self.engine.answer(&head.id, head.revision, answer.clone()).is_ok() {
                    steps.push(step);
                }
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    pub fn approve(&self, calls: &[Value]) -> (Vec<Step>, Vec<CallResult>) {
        self.answer(calls, &Answer::Approve { choice: Default::default() })
    }

    /// The folder and the line that the approval shows. Nothing runs.
    #[track_caller]
    pub fn shown(&self, call: Value) -> String {
        let (steps, results) = self.answer(&[call], &Answer::Reject { note: String::new() });
        let command = &steps.first().unwrap_or_else(|| panic!("not asked: {}", results[0].output)).commands[0];
        format!("{}$ {}", command.folder, command.line)
    }
}
