//! While work goes on in a thread of its own: shows what it does, puts its questions, and takes what is typed.

use std::collections::{BTreeSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use codedrop_agent::Event;
use codedrop_agent::slash::{User, command_in};
use codedrop_engine::Engine;
use codedrop_engine::view::{ApprovalHead, Event as EngineEvent, Mode, Question};
use codedrop_words::{mode_name, t};
use tokio::sync::broadcast;

use super::Terminal;
use super::commands::{mode_effect, next_mode, shell_command_in};
use super::transcript::Transcript;
use crate::asking::Asker;
use crate::console::keys::{self, Key, Raw};
use crate::console::pastes;
use crate::console::style::{CYAN, DIM, YELLOW, paint};
use crate::render::failure;

const FRAME: Duration = Duration::from_millis(30);
const TAIL_LINES: usize = 5;
/// Somebody who was about to type a request needs this long to see that a question has come.
const NOTICING: Duration = Duration::from_millis(350);

pub enum News {
    Event(Event),
    Confirm(String, Sender<bool>),
}

struct Watch<'a> {
    engine: &'a Engine,
    project: &'a str,
    conversation: &'a str,
    transcript: &'a mut Transcript,
    news: &'a Receiver<News>,
    engine_news: broadcast::Receiver<EngineEvent>,
    stop: &'a AtomicBool,
    known_modes: &'a mut BTreeSet<Mode>,
    /// The requests that wait in the engine for the next result, as they were typed.
    steering: Vec<String>,
    /// The lines that wait for the end of the work.
    queued: &'a mut VecDeque<String>,
    /// The next request, as far as it is typed.
    draft: String,
    asker: Asker,
    /// Waits for the yes or no to a question of the work's own.
    confirm: Option<Sender<bool>>,
    /// The answer as far as it is typed. It is `None` until the keys belong to the question.
    answer: Option<String>,
    /// When the last question was shown or the last key came.
    quiet_since: Instant,
    /// The last lines of the running command.
    tail: Vec<String>,
}

impl Terminal<'_> {
    /// Shows what comes of `work` in `conversation`, and lets the user answer, steer and stop it.
    pub fn watch<T: Send>(
        &mut self,
        conversation: &str,
        work: impl FnOnce(&User<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let _raw = Raw::enter()?;
        let stop = AtomicBool::new(false);
        let sender = self.news.0.clone();
        self.transcript.begin();
        let mut watch = Watch {
            engine: &self.session.engine,
            project: &self.project.id,
            conversation,
            transcript: &mut self.transcript,
            news: &self.news.1,
            engine_news: self.session.engine.subscribe(),
            stop: &stop,
            known_modes: &mut self.known_modes,
            steering: Vec::new(),
            queued: &mut self.queued,
            draft: String::new(),
            asker: Asker::new(self.session),
            confirm: None,
            answer: None,
            quiet_since: Instant::now(),
            tail: Vec::new(),
        };
        let confirm = |text| {
            let (answer, answers) = channel();
            Ok(sender.send(News::Confirm(text, answer)).is_ok() && answers.recv() == Ok(true))
        };
        let user = User { stop: &|| stop.load(Ordering::SeqCst), confirm: &confirm };
        let done = std::thread::scope(|scope| {
            let work = scope.spawn(|| work(&user));
            while !work.is_finished() {
                // With the terminal gone, nobody is left to stop the work.
                if watch.frame().is_err() {
                    watch.interrupt();
                    std::thread::sleep(FRAME);
                }
            }
            work.join().unwrap_or_else(|_| Err(anyhow!(t!("terminal.fault"))))
        });
        watch.take_news();
        watch.transcript.end_reply();
        watch.recall_steering();
        self.editor.prefill(&watch.draft);
        self.transcript.screen.draw(&[]);
        done
    }
}

impl Watch<'_> {
    fn frame(&mut self) -> Result<()> {
        // The approvals are read first, so that all that was told before a question is shown before it.
        let first = self.engine.approvals().into_iter().next();
        self.take_news();
        self.asker.close_unless(first.as_ref(), &mut self.transcript.screen);
        if self.prompt().is_none() {
            // Half an answer to a question that has gone must not answer the next.
            self.draft += &self.answer.take().unwrap_or_default();
            if let Some(head) = first.filter(|head| !self.is_stopping() && self.has_caught_up_with(head)) {
                self.open(&head);
            }
        }
        let live = self.live();
        self.transcript.screen.draw(&live);
        let mut timeout = FRAME;
        while let Some(key) = keys::read(self.answer.as_mut().unwrap_or(&mut self.draft), timeout)? {
            self.quiet_since = Instant::now();
            match key {
                Key::Escape | Key::Interrupt => self.interrupt(),
                Key::Enter if self.answer.is_some() => self.take_answer(),
                Key::Enter => self.send_draft(),
                Key::BackTab => self.switch_mode(),
                Key::Up | Key::Down | Key::Other => {}
            }
            timeout = Duration::ZERO;
        }
        // A question gets the keys only from somebody who is typing nothing else.
        if self.prompt().is_some() && self.draft.is_empty() && self.quiet_since.elapsed() >= NOTICING {
            self.answer.get_or_insert_default();
        }
        Ok(())
    }

    fn is_stopping(&self) -> bool {
        self.stop.load(Ordering::SeqCst)
    }

    fn prompt(&self) -> Option<String> {
        self.asker.prompt().or(self.confirm.as_ref().map(|_| t!("ask.short")))
    }

    /// Whether the transcript has all that came before a question, such as the diff that a test follows.
    fn has_caught_up_with(&self, head: &ApprovalHead) -> bool {
        let turn = head.turn.as_ref().and_then(|turn| self.engine.turn(turn).ok());
        let Some(turn) = turn.filter(|turn| turn.conversation == self.conversation) else { return true };
        self.transcript.calls_started >= turn.calls.len().min(turn.results.len() + 1)
    }

    fn open(&mut self, head: &ApprovalHead) {
        self.asker.open(head, &mut self.transcript.screen);
        if let Some(Question::Step { step }) = self.asker.question().map(|approval| &approval.question) {
            self.transcript.diff_was_shown = !step.files.is_empty();
        }
        self.transcript.screen.draw(&[]);
        self.quiet_since = Instant::now();
    }

    fn take_news(&mut self) {
        while let Ok(news) = self.news.try_recv() {
            match news {
                News::Event(event) => {
                    if matches!(event, Event::Busy(_)) {
                        self.show_delivered();
                    }
                    self.transcript.take(event);
                }
                News::Confirm(text, answer) if !self.is_stopping() => {
                    self.transcript.answer(&text);
                    self.transcript.screen.gap();
                    self.confirm = Some(answer);
                    self.quiet_since = Instant::now();
                }
                News::Confirm(..) => {}
            }
        }
        while let Ok(event) = self.engine_news.try_recv().or_else(|_| self.engine_news.try_recv()) {
            match event {
                EngineEvent::Jobs { .. } | EngineEvent::Turn { .. } => {
                    let job = self.engine.jobs(self.project).into_iter().find(|job| job.running && !job.background);
                    let tail = job.map(|job| job.tail).unwrap_or_default();
                    self.tail =
                        tail.lines().rev().take(TAIL_LINES).map(|line| paint(DIM, &format!("    {line}"))).collect();
                    self.tail.reverse();
                }
                EngineEvent::Snapshot { done, total, .. } => {
                    self.transcript.progress((done < total).then(|| t!("progress.snapshot", done, total)))
                }
                EngineEvent::Indexing { done, total, .. } => {
                    self.transcript.progress((done < total).then(|| t!("progress.indexing", done, total)))
                }
                _ => {}
            }
        }
    }

    fn take_answer(&mut self) {
        let typed = self.answer.replace(String::new()).unwrap_or_default();
        let screen = &mut self.transcript.screen;
        if let Some(head) = self.asker.question().map(|approval| approval.head.clone()) {
            if let Some(answer) = self.asker.take(&typed, screen) {
                self.asker.submit(&head, answer, screen);
            }
        } else {
            screen.line(&keys::rows(&t!("ask.short"), &typed).join("\n"));
            match keys::yes_or_no(&typed) {
                Some(yes) => drop(self.confirm.take().map(|confirm| confirm.send(yes))),
                None => screen.say(YELLOW, &t!("ask.again")),
            }
        }
        if self.prompt().is_none() {
            self.answer = None;
        }
    }

    /// A request goes with the next result. Whatever cannot waits for the end of the work, and so does all after it.
    fn send_draft(&mut self) {
        let typed = std::mem::take(&mut self.draft).trim().to_owned();
        let line = pastes::unfold(&typed);
        let is_early_answer = typed.chars().count() == 1 && keys::yes_or_no(&typed).is_some();
        if typed.is_empty() {
            return;
        } else if is_early_answer {
            return self.transcript.screen.say(YELLOW, &t!("ask.early", typed));
        }
        let is_request = command_in(&typed).is_none() && shell_command_in(&line).is_none() && !line.contains("![");
        let may_steer = is_request && self.queued.is_empty() && !self.is_stopping();
        if may_steer && self.engine.steer(self.conversation, &line).is_ok() {
            if !self.steering.contains(&typed) {
                self.steering.push(typed);
            }
        } else {
            self.queued.push_back(typed);
        }
    }

    /// Moves the requests that the model has got from the queue into the transcript.
    fn show_delivered(&mut self) {
        if self.steering.is_empty() {
            return;
        }
        let Ok(waiting) = self.engine.queued_requests(self.conversation) else { return };
        let has_gone = |typed: &mut String| waiting.iter().all(|queued| queued.request != pastes::unfold(typed).trim());
        for typed in self.steering.extract_if(.., has_gone) {
            self.transcript.request(&typed);
        }
    }

    /// Takes back the requests that no result has carried. They are the next to be taken, as one.
    fn recall_steering(&mut self) {
        let mut recalled = Vec::new();
        let waiting = self.engine.queued_requests(self.conversation).unwrap_or_default();
        for typed in std::mem::take(&mut self.steering) {
            let queued = waiting.iter().find(|queued| queued.request == pastes::unfold(&typed).trim());
            match queued.map(|queued| self.engine.withdraw_request(self.conversation, queued.id)) {
                Some(Ok(_)) => recalled.push(typed),
                _ => self.transcript.request(&typed),
            }
        }
        if !recalled.is_empty() {
            self.queued.push_front(recalled.join("\n"));
        }
    }

    fn switch_mode(&mut self) {
        let screen = &mut self.transcript.screen;
        match next_mode(self.engine, self.conversation, self.known_modes) {
            Ok(mode) => screen.say(CYAN, &t!("mode.next", mode = mode_name(mode), effect = mode_effect(mode))),
            Err(error) => screen.say(YELLOW, &failure(&error)),
        }
    }

    /// What was to follow the work is not sent, but goes back into the editor.
    fn interrupt(&mut self) {
        self.recall_steering();
        self.stop.store(true, Ordering::SeqCst);
        self.asker.close();
        self.confirm = None;
        self.answer = None;
        let lines = self.queued.drain(..).chain([std::mem::take(&mut self.draft)]);
        self.draft = lines.collect::<Vec<_>>().join("\n").trim().into();
    }

    fn live(&self) -> Vec<String> {
        let prompt = self.prompt();
        let mut rows = if prompt.is_some() { Vec::new() } else { self.transcript.live(&self.tail, self.is_stopping()) };
        rows.extend(self.steering.iter().map(|line| paint(DIM, &t!("terminal.steering", line))));
        rows.extend(self.queued.iter().map(|line| paint(DIM, &t!("terminal.queued", line))));
        match (prompt, &self.answer) {
            (Some(prompt), Some(answer)) => rows.extend(keys::rows(&prompt, answer)),
            _ if self.draft.is_empty() => rows.push(String::new()),
            (prompt, _) => {
                rows.extend(prompt.map(|_| paint(YELLOW, &t!("ask.waits"))));
                rows.extend(keys::rows("›", &self.draft));
            }
        }
        rows
    }
}
