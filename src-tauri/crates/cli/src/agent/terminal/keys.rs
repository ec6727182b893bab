//! Reads keys outside the line editor: short answers, and what is typed while the agent works.

use std::io::{self, stdout};
use std::time::Duration;

use codedrop_agent::Error;
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::{execute, terminal};

use super::screen::Screen;
use super::style::{BOLD, PLAIN, paint, wrap};

/// While it lives, keys come one by one and Ctrl+C is one of them.
pub struct Raw;

impl Raw {
    pub fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let _ = execute!(stdout(), EnableBracketedPaste);
        Ok(Self)
    }
}

impl Drop for Raw {
    fn drop(&mut self) {
        restore();
    }
}

/// Leaves the terminal as a shell expects it.
pub fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(false) {
        let _ = execute!(stdout(), DisableBracketedPaste);
        let _ = terminal::disable_raw_mode();
    }
}

#[derive(PartialEq, Eq)]
pub enum Key {
    Enter,
    Interrupt,
    Other,
}

/// Takes the next key into `typed`, if one comes within `timeout`.
pub fn read(typed: &mut String, timeout: Duration) -> io::Result<Option<Key>> {
    if !event::poll(timeout)? {
        return Ok(None);
    }
    match event::read()? {
        Event::Paste(text) => *typed += &text.replace("\r\n", "\n").replace('\r', "\n"),
        Event::Key(key) if key.kind != KeyEventKind::Release => {
            match (key.code, key.modifiers == KeyModifiers::CONTROL) {
                (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => return Ok(Some(Key::Enter)),
                (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), true) => return Ok(Some(Key::Interrupt)),
                (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(typed.pop()),
                (KeyCode::Char('u'), true) => typed.clear(),
                (KeyCode::Char(c), false) => typed.push(c),
                _ => {}
            }
        }
        _ => {}
    }
    Ok(Some(Key::Other))
}

/// A question with the answer so far, and the cursor after it.
pub fn rows(question: &str, typed: &str) -> Vec<String> {
    let mut rows = wrap(&format!("{} {}", paint(BOLD, question.trim_end()), paint(PLAIN, typed)), "", "");
    let ends_blank = typed.is_empty() || typed.ends_with(' ');
    if ends_blank && let Some(row) = rows.last_mut() {
        row.push(' ');
    }
    rows
}

/// Asks for one line. A `secret` is not shown.
pub fn ask(screen: &mut Screen, question: &str, secret: bool) -> anyhow::Result<String> {
    let _raw = Raw::enter()?;
    let mut typed = String::new();
    loop {
        let shown = rows(question, &if secret { "•".repeat(typed.len().min(24)) } else { typed.clone() });
        screen.draw(&shown);
        if let Some(key @ (Key::Enter | Key::Interrupt)) = read(&mut typed, Duration::from_secs(60))? {
            screen.line(&shown.join("\n"));
            screen.draw(&[]);
            return if key == Key::Enter { Ok(typed.trim().into()) } else { Err(Error::Stopped.into()) };
        }
    }
}
