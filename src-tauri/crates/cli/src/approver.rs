//! Answers the engine's questions at the terminal.

use std::fs::File;
use std::io::{BufRead, BufReader, IsTerminal, Write};
use std::sync::mpsc::{Receiver, Sender, channel};

use codedrop_engine::Engine;
use codedrop_engine::view::{Answer, Approval, Choice, Event, Question, RewindChoice, Scope};
use codedrop_words::{explained, t};
use tokio::sync::broadcast::error::RecvError;

use crate::render::{Page, visible};

enum Input {
    Questions,
    /// `None` at the end of the input.
    Line(Option<String>),
}

/// Puts each question to the user from now on, if there is a terminal.
pub fn attend(engine: &Engine) {
    if !engine.is_attended() {
        return;
    }
    let (inputs, inbox) = channel();
    let news = inputs.clone();
    let mut events = engine.subscribe();
    let engine = engine.clone();
    std::thread::spawn(move || {
        loop {
            match events.blocking_recv() {
                Ok(Event::Snapshot { done, total, .. }) => {
                    eprint!("\r{}{}", t!("progress.snapshot", done, total), if done == total { "\n" } else { "" })
                }
                Ok(Event::Approvals) | Err(RecvError::Lagged(_)) if news.send(Input::Questions).is_err() => return,
                Err(RecvError::Closed) => return,
                _ => {}
            }
        }
    });
    std::thread::spawn(move || converse(&engine, &inputs, &inbox));
}

fn converse(engine: &Engine, inputs: &Sender<Input>, inbox: &Receiver<Input>) {
    let mut shown: Option<Approval> = None;
    let mut reading = false;
    while let Ok(input) = inbox.recv() {
        if let Input::Line(line) = input {
            reading = false;
            match shown.as_ref().map(|approval| (approval, answer_in(line.as_deref(), &approval.question))) {
                Some((approval, Some(answer))) => {
                    if let Err(error) = engine.answer(&approval.head.id, approval.head.revision, answer) {
                        eprintln!("{}", explained(&error));
                    }
                    shown = None;
                }
                Some((approval, None)) => prompt(&approval.question),
                None => {}
            }
        }
        let first = engine.approvals().into_iter().next();
        if first.as_ref() != shown.as_ref().map(|approval| &approval.head) {
            if shown.is_some() {
                eprintln!("\n{}", t!("ask.withdrawn"));
            }
            shown = first.and_then(|head| engine.approval(&head.id).ok()).inspect(show);
        }
        // The terminal is read only while there is a question, so that nothing typed at other times counts as a yes.
        if shown.is_some() && !reading {
            reading = true;
            let inputs = inputs.clone();
            std::thread::spawn(move || inputs.send(Input::Line(typed_line())).is_ok());
        }
    }
}

/// The keyboard of the terminal that this process runs in, wherever its standard input comes from.
pub fn terminal() -> std::io::Result<File> {
    File::open(if cfg!(windows) { "CONIN$" } else { "/dev/tty" })
}

fn typed_line() -> Option<String> {
    if std::io::stdin().is_terminal() {
        return std::io::stdin().lines().next()?.ok();
    }
    let line = BufReader::new(terminal().ok()?).split(b'\n').next()?.ok()?;
    Some(codedrop_engine::decode(&line, None))
}

fn show(approval: &Approval) {
    let mut page = Page::for_questions();
    page.question(&approval.question);
    let heading = approval.head.project.as_ref().map(|project| match &approval.head.asker.name {
        Some(who) => t!("ask.heading", who, project = project.name) + "\n",
        None => t!("ask.reply_heading", project = project.name) + "\n",
    });
    eprint!("\n{}{}", visible(&heading.unwrap_or_default()), page.text);
    prompt(&approval.question);
}

fn prompt(question: &Question) {
    let more = match question {
        Question::Step { step } if !step.rules.is_empty() => {
            t!("ask.line_always", rules = visible(&step.rules.join(", ")))
        }
        Question::Undo { preview } if !preview.conflicts.is_empty() => {
            t!("ask.line_force")
        }
        _ => String::new(),
    };
    discard_typed();
    eprint!("{}", t!("ask.line", more));
    let _ = std::io::stderr().flush();
}

/// What was typed before the question was on the screen is no answer to it.
fn discard_typed() {
    #[cfg(unix)]
    {
        use rustix::termios::{QueueSelector, tcflush};
        let _ = tcflush(std::io::stdin(), QueueSelector::IFlush);
        let _ = terminal().map(|terminal| tcflush(terminal, QueueSelector::IFlush));
    }
}

/// `None` if the line is no answer.
pub fn answer_in(line: Option<&str>, question: &Question) -> Option<Answer> {
    let line = line.unwrap_or("n").trim();
    let (word, note) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let yes = |always| Answer::Approve {
        choice: Choice {
            always,
            rewind: Some(RewindChoice { force: true, ..Default::default() }),
            ..Choice::default()
        },
    };
    match (word.to_lowercase().as_str(), question) {
        ("y" | "yes", _) if note.is_empty() => Some(yes(None)),
        ("a" | "always", Question::Step { step }) if note.is_empty() && !step.rules.is_empty() => {
            Some(yes(Some(Scope::Conversation)))
        }
        ("n" | "no", _) => Some(Answer::Reject { note: note.into() }),
        _ => None,
    }
}
