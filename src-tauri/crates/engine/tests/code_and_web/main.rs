#![allow(clippy::unwrap_used)]

mod code;
#[path = "../../../web/tests/web/stand_in.rs"]
mod stand_in;
mod web;

use std::cell::Cell;
use std::time::{Duration, Instant};

use codedrop_engine::view::{
    Answer, CallResult, Choice, Door, Mode, NewConversation, Question, Reply, Scope, Status, Step, Turn, TurnState,
};
use codedrop_engine::{Engine, Options};
use serde_json::Value;
use tempfile::TempDir;

struct Chat {
    engine: Engine,
    project: String,
    conversation: String,
    /// Holds `home` and `project`.
    scratch: TempDir,
    replies: Cell<u32>,
}

impl Chat {
    fn new(mode: Mode, attended: bool, files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        std::fs::create_dir(scratch.path().join("project")).unwrap();
        let home = Some(scratch.path().join("home"));
        let engine = Engine::open(Options { home, mode: Some(mode), attended, ..Options::default() }).unwrap();
        let project = engine.add_project(&scratch.path().join("project")).unwrap().id;
        let new = NewConversation { project: project.clone(), ..Default::default() };
        let conversation = engine.open_conversation(Door::Paste, &new).unwrap();
        let chat = Self { engine, project, conversation, scratch, replies: Cell::new(0) };
        files.iter().for_each(|(path, text)| chat.write(path, text));
        chat
    }

    fn write(&self, path: &str, text: &str) {
        let file = self.scratch.path().join("project").join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }

    fn set_user_settings(&self, settings: Value) {
        self.write("../home/settings.json", &settings.to_string());
    }

    /// Runs one call, and gives the same answer to each of its questions.
    fn answering(&self, call: &str, answer: Answer) -> (CallResult, Vec<Step>) {
        let (mut turn, steps) = self.turn(call, answer);
        (turn.results.remove(0), steps)
    }

    fn turn(&self, call: &str, answer: Answer) -> (Turn, Vec<Step>) {
        let reply_id = self.replies.replace(self.replies.get() + 1).to_string();
        let reply = Reply { reply_id, text: format!("```codedrop\ntool: {call}\n```"), ..Default::default() };
        let (id, deadline) =
            (self.engine.submit(&self.conversation, reply).unwrap().id, Instant::now() + Duration::from_secs(120));
        let mut steps = Vec::new();
        while self.engine.turn(&id).unwrap().state != TurnState::Done {
            assert!(Instant::now() < deadline, "{call} never ended");
            for head in self.engine.approvals() {
                let Question::Step { step } = self.engine.approval(&head.id).unwrap().question else { panic!() };
                steps.push(step);
                self.engine.answer(&head.id, head.revision, answer.clone()).unwrap();
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        (self.engine.turn(&id).unwrap(), steps)
    }

    fn approving(&self, call: &str, always: Option<Scope>) -> (CallResult, Vec<Step>) {
        self.answering(call, Answer::Approve { choice: Choice { always, ..Choice::default() } })
    }

    /// Runs a call that asks nothing, checks how it ends and what it says, and gives its output.
    #[track_caller]
    fn check(&self, call: &str, status: Status, says: &[&str]) -> String {
        let (CallResult { status: found, output, .. }, steps) =
            self.answering(call, Answer::Reject { note: String::new() });
        assert!(
            found == status && steps.is_empty() && says.iter().all(|text| output.contains(text)),
            "{found:?} {steps:?}\n{output}"
        );
        output
    }
}

impl Drop for Chat {
    fn drop(&mut self) {
        self.engine.shutdown();
    }
}
