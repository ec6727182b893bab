//! While the agent works on its own thread: shows what it does, puts its questions, and listens for a stop.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use codedrop_agent::Event;
use codedrop_agent::slash::{Done, User};
use codedrop_engine::Engine;
use codedrop_engine::view::{Approval, Event as EngineEvent, Question, Reason, Step};
use codedrop_words::{explained, mode_name, t, why};
use tokio::sync::broadcast;

use super::Terminal;
use super::keys::{self, Key, Raw};
use super::style::{BOLD, DIM, YELLOW, paint};
use super::transcript::Transcript;
use crate::approver::answer_in;
use crate::render::Page;

const FRAME: Duration = Duration::from_millis(30);
const TAIL_LINES: usize = 5;

pub enum News {
    Event(Event),
    Confirm(String, Sender<bool>),
}

enum Asked {
    Approval(Box<Approval>),
    Confirm(Sender<bool>),
}

struct Watch<'a> {
    engine: &'a Engine,
    project: &'a str,
    transcript: &'a mut Transcript,
    news: &'a Receiver<News>,
    engine_news: broadcast::Receiver<EngineEvent>,
    stop: &'a AtomicBool,
    queued: &'a mut VecDeque<String>,
    /// The next request, as far as it is typed.
    ahead: String,
    /// The open question, and the answer as far as it is typed.
    asked: Option<(Asked, String)>,
    /// The last lines of the running command.
    tail: Vec<String>,
}

impl Terminal<'_> {
    /// Has the agent take `line`, and shows what comes of it.
    pub fn watch(&mut self, line: &str) -> Result<()> {
        let raw = Raw::enter()?;
        let stop = AtomicBool::new(false);
        let start = Instant::now();
        let sender = self.news.0.clone();
        let commands = &mut self.commands;
        self.transcript.begin();
        let mut watch = Watch {
            engine: &self.session.engine,
            project: &self.project.id,
            transcript: &mut self.transcript,
            news: &self.news.1,
            engine_news: self.session.engine.subscribe(),
            stop: &stop,
            queued: &mut self.queued,
            ahead: String::new(),
            asked: None,
            tail: Vec::new(),
        };
        let confirm = |text| {
            let (answer, answers) = channel();
            Ok(sender.send(News::Confirm(text, answer)).is_ok() && answers.recv() == Ok(true))
        };
        let user = User { stop: &|| stop.load(Ordering::SeqCst), confirm: &confirm };
        let done = std::thread::scope(|scope| {
            let work = scope.spawn(|| crate::agent::take(commands, line, "", &user));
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
        self.editor.prefill(&watch.ahead);
        match done {
            Ok(Done::Said(text)) => self.transcript.answer(&text),
            Ok(Done::Worked(outcome)) => {
                self.transcript.conclude(outcome, self.commands.agent.limits(), start.elapsed())
            }
            Err(error) => self.transcript.fail(&error),
        }
        self.transcript.screen.draw(&[]);
        drop(raw);
        Ok(())
    }
}

impl Watch<'_> {
    fn frame(&mut self) -> Result<()> {
        // The approvals are read first, so that all that was told before a question is shown before it.
        let first = self.engine.approvals().into_iter().next();
        self.take_news();
        if let Some((Asked::Approval(shown), _)) = &self.asked
            && first.as_ref() != Some(&shown.head)
        {
            self.asked = None;
            self.transcript.screen.say(YELLOW, &t!("ask.withdrawn"));
        }
        if self.asked.is_none()
            && !self.stop.load(Ordering::SeqCst)
            && let Some(approval) = first.and_then(|head| self.engine.approval(&head.id).ok())
        {
            self.show(&approval);
            self.open(Asked::Approval(approval.into()));
        }
        let live = self.live();
        self.transcript.screen.draw(&live);
        let mut timeout = FRAME;
        while let Some(key) = keys::read(self.asked.as_mut().map_or(&mut self.ahead, |(_, typed)| typed), timeout)? {
            match key {
                Key::Interrupt => self.interrupt(),
                Key::Enter if self.asked.is_some() => self.answer(),
                Key::Enter => self.queued.extend(Some(std::mem::take(&mut self.ahead)).filter(|line| !line.is_empty())),
                Key::Other => {}
            }
            timeout = Duration::ZERO;
        }
        Ok(())
    }

    fn take_news(&mut self) {
        while let Ok(news) = self.news.try_recv() {
            match news {
                News::Event(event) => self.transcript.take(event),
                News::Confirm(text, answer) if !self.stop.load(Ordering::SeqCst) => {
                    self.transcript.answer(&text);
                    self.transcript.screen.gap();
                    self.open(Asked::Confirm(answer));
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

    fn show(&mut self, approval: &Approval) {
        let mut page = Page::for_questions();
        let mut hint = t!("ask.keys");
        match &approval.question {
            Question::Plan { plan, mode } => {
                self.transcript.replay(plan);
                page.text = paint(YELLOW, &format!("\n{}", t!("ask.plan", mode = mode_name(*mode))));
            }
            Question::Step { step } => {
                // The model's sentence is on the screen already, and the mode is no news.
                let notable = step.reasons.iter().filter(|decision| !matches!(decision.reason, Reason::Mode { .. }));
                hint = notable.map(|reason| t!("step.because", reason = why(reason)) + "\n").chain([hint]).collect();
                let step = Step { said: String::new(), reasons: Vec::new(), ..step.clone() };
                if !step.rules.is_empty() {
                    hint += &t!("ask.always", rules = step.rules.join(", "));
                }
                self.transcript.diff_was_shown |= !step.files.is_empty();
                page.question(&Question::Step { step });
            }
            Question::Undo { preview } if !preview.conflicts.is_empty() => {
                hint += &t!("ask.force");
                page.question(&approval.question);
            }
            question => page.question(question),
        }
        let screen = &mut self.transcript.screen;
        let subject = paint(BOLD, &approval.head.subject);
        screen.gap();
        // A call that only a rule asks about has nothing else to show.
        screen.line(if page.text.is_empty() { &subject } else { page.text.trim_matches('\n') });
        screen.gap();
        screen.say(DIM, &hint);
    }

    /// What was typed before the question was on the screen is no answer to it.
    fn open(&mut self, asked: Asked) {
        self.transcript.screen.draw(&[]);
        let mut interrupted = false;
        while let Ok(Some(key)) = keys::read(&mut self.ahead, Duration::ZERO) {
            interrupted |= key == Key::Interrupt;
        }
        self.asked = Some((asked, String::new()));
        if interrupted {
            self.interrupt();
        }
    }

    fn answer(&mut self) {
        let Some((asked, typed)) = self.asked.take() else { return };
        let answered = match (&asked, typed.trim().to_lowercase().as_str()) {
            (Asked::Confirm(answer), word @ ("y" | "yes" | "n" | "no")) => answer.send(word.starts_with('y')).is_ok(),
            (Asked::Confirm(_), _) => false,
            (Asked::Approval(approval), _) => self.answer_approval(approval, &typed),
        };
        self.transcript.screen.line(&keys::rows(&t!("ask.short"), &typed).join("\n"));
        if answered {
            self.transcript.screen.gap();
        } else {
            self.transcript.screen.say(YELLOW, &t!("ask.again"));
            self.asked = Some((asked, String::new()));
        }
    }

    /// Gives whether `typed` is an answer.
    fn answer_approval(&mut self, approval: &Approval, typed: &str) -> bool {
        let Some(answer) = answer_in(Some(typed), &approval.question) else { return false };
        if let Err(error) = self.engine.answer(&approval.head.id, approval.head.revision, answer) {
            self.transcript.screen.say(YELLOW, &explained(&error));
        }
        true
    }

    /// What was to follow the work is not sent, but goes back into the editor.
    fn interrupt(&mut self) {
        self.stop.store(true, Ordering::SeqCst);
        self.asked = None;
        let lines = self.queued.drain(..).chain([std::mem::take(&mut self.ahead)]);
        self.ahead = lines.collect::<Vec<_>>().join("\n").trim().into();
    }

    fn live(&self) -> Vec<String> {
        if let Some((_, typed)) = &self.asked {
            return keys::rows(&t!("ask.short"), typed);
        }
        let mut rows = self.transcript.live(&self.tail, self.stop.load(Ordering::SeqCst));
        rows.extend(self.queued.iter().map(|line| paint(DIM, &t!("terminal.queued", line))));
        rows.extend(if self.ahead.is_empty() { vec![String::new()] } else { keys::rows("›", &self.ahead) });
        rows
    }
}
