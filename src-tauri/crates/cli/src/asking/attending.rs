//! Asks for a command that has the keyboard for nothing else: `apply` and `serve`.

use std::time::Duration;

use codedrop_engine::view::{Answer, ApprovalHead, Event};
use codedrop_words::t;
use tokio::sync::broadcast::error::RecvError;

use super::Asker;
use crate::console::Screen;
use crate::console::keys::{self, Key, Raw};
use crate::session::{Session, end_interrupted};

/// How soon a question that was revised or withdrawn is noticed.
const INTERVAL: Duration = Duration::from_millis(50);

/// Puts each question to the user from now on, if there is a terminal.
pub fn attend(session: &Session) {
    if !session.engine.is_attended() {
        return;
    }
    let mut events = session.engine.subscribe();
    let mut asker = Asker::new(session).introducing();
    std::thread::spawn(move || {
        let mut screen = Screen::default();
        loop {
            match events.blocking_recv() {
                Ok(Event::Snapshot { done, total, .. }) => {
                    eprint!("\r{}{}", t!("progress.snapshot", done, total), if done == total { "\n" } else { "" })
                }
                Ok(Event::Approvals) | Err(RecvError::Lagged(_)) => {
                    while let Some(head) = asker.engine.approvals().into_iter().next() {
                        // With the terminal gone, nobody is left to say yes.
                        let answer =
                            ask(&mut asker, &head, &mut screen).unwrap_or(Some(Answer::Reject { note: String::new() }));
                        // The process may end as soon as the engine has the answer, so the terminal is restored by now.
                        if let Some(answer) = answer {
                            asker.submit(&head, answer, &mut screen);
                            screen.draw(&[]);
                        }
                    }
                }
                Err(RecvError::Closed) => return,
                _ => {}
            }
        }
    });
}

/// Asks until there is an answer, or the question is no longer the first.
fn ask(asker: &mut Asker, head: &ApprovalHead, screen: &mut Screen) -> std::io::Result<Option<Answer>> {
    keys::replace_piped_input()?;
    let _raw = Raw::enter()?;
    asker.open(head, screen);
    screen.draw(&[]);
    keys::discard()?;
    let mut typed = String::new();
    let mut answer = None;
    while let Some(prompt) = asker.prompt() {
        screen.draw(&keys::rows(&prompt, &typed));
        match keys::read(&mut typed, INTERVAL)? {
            Some(Key::Enter) => answer = asker.take(&std::mem::take(&mut typed), screen),
            Some(Key::Escape) => {
                screen.line(&keys::rows(&prompt, "n").join("\n"));
                asker.close();
                answer = Some(Answer::Reject { note: String::new() });
            }
            Some(Key::Interrupt) => {
                screen.line(&keys::rows(&prompt, &typed).join("\n"));
                screen.draw(&[]);
                end_interrupted(&asker.engine);
            }
            _ => asker.close_unless(asker.engine.approvals().first(), screen),
        }
    }
    screen.draw(&[]);
    Ok(answer)
}
