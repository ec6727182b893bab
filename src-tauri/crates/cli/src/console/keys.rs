//! Reads keys outside the line editor: short answers, and what is typed while work goes on.

use std::fs::File;
use std::io::{self, stderr};
use std::time::Duration;

use codedrop_agent::Error;
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::{execute, terminal};

use super::style::{BOLD, PLAIN, paint, wrap};
use super::{Screen, pastes};

/// While it lives, keys come one by one and Ctrl+C is one of them.
pub struct Raw;

impl Raw {
    pub fn enter() -> io::Result<Self> {
        enter_raw_mode().map(|()| Self)
    }
}

impl Drop for Raw {
    fn drop(&mut self) {
        restore();
    }
}

fn enter_raw_mode() -> io::Result<()> {
    #[cfg(windows)]
    crossterm::ansi_support::supports_ansi();
    terminal::enable_raw_mode()?;
    let _ = execute!(stderr(), EnableBracketedPaste);
    Ok(())
}

/// Leaves the terminal as a shell expects it.
pub fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(false) {
        let _ = execute!(stderr(), DisableBracketedPaste);
        let _ = terminal::disable_raw_mode();
    }
}

/// Gives the terminal to another program while `work` runs.
pub fn lending<T>(work: impl FnOnce() -> T) -> T {
    let was_raw = terminal::is_raw_mode_enabled().unwrap_or(false);
    restore();
    let done = work();
    if was_raw {
        let _ = enter_raw_mode();
    }
    done
}

/// The keyboard of the terminal that this process runs in, wherever its standard input comes from.
pub fn keyboard() -> io::Result<File> {
    // macOS cannot poll `/dev/tty`, so the device is opened by its own name where that is known.
    #[cfg(unix)]
    if let Ok(name) = rustix::termios::ttyname(stderr(), Vec::new()) {
        return File::open(&*name.to_string_lossy()).or_else(|_| File::open("/dev/tty"));
    }
    File::open(if cfg!(windows) { "CONIN$" } else { "/dev/tty" })
}

/// Puts the keyboard in place of a pipe that has been read, for the answers and for the user's editor.
pub fn replace_piped_input() -> io::Result<()> {
    // On Windows, keys are always read from the console.
    #[cfg(unix)]
    if !io::IsTerminal::is_terminal(&io::stdin()) {
        rustix::stdio::dup2_stdin(keyboard()?)?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Enter,
    /// Esc or Ctrl+D.
    Escape,
    /// Ctrl+C.
    Interrupt,
    /// Shift+Tab.
    BackTab,
    Up,
    Down,
    Other,
}

/// Takes the next key into `typed`, if one comes within `timeout`. A tall paste goes in [folded](pastes::fold).
pub fn read(typed: &mut String, timeout: Duration) -> io::Result<Option<Key>> {
    if !event::poll(timeout)? {
        return Ok(None);
    }
    match event::read()? {
        Event::Paste(text) => *typed += &pastes::fold(&text),
        Event::Key(key) if key.kind != KeyEventKind::Release => {
            match (key.code, key.modifiers == KeyModifiers::CONTROL) {
                (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => return Ok(Some(Key::Enter)),
                (KeyCode::Esc, _) | (KeyCode::Char('d'), true) => return Ok(Some(Key::Escape)),
                (KeyCode::Char('c'), true) => return Ok(Some(Key::Interrupt)),
                (KeyCode::BackTab, _) => return Ok(Some(Key::BackTab)),
                (KeyCode::Up, _) => return Ok(Some(Key::Up)),
                (KeyCode::Down, _) => return Ok(Some(Key::Down)),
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

/// Drops what has been typed so far. What came before a question was on the screen is no answer to it.
pub fn discard() -> io::Result<()> {
    // Keys wait in two places: with the system, and with the reader, which has parsed them.
    #[cfg(unix)]
    let _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
    // On Windows, a poll that does not wait gives up at the first event that is no key, such as a press of Shift, and a
    // console may still be fetching keys from its terminal.
    let quiet = Duration::from_millis(if cfg!(windows) { 150 } else { 0 });
    while event::poll(quiet)? {
        event::read()?;
    }
    Ok(())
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
    read_line(screen, question, secret)
}

/// Asks about all that waits to be drawn, and takes nothing that was typed before.
pub fn ask_afresh(screen: &mut Screen, question: &str) -> anyhow::Result<String> {
    let _raw = Raw::enter()?;
    screen.draw(&[]);
    discard()?;
    read_line(screen, question, false)
}

/// Whatever is not a yes is a no.
pub fn confirm(screen: &mut Screen, question: &str) -> anyhow::Result<bool> {
    Ok(yes_or_no(&ask_afresh(screen, question)?) == Some(true))
}

/// `None` if `word` is neither. An input method may have left it in full width.
pub fn yes_or_no(word: &str) -> Option<bool> {
    match word.trim().to_lowercase().as_str() {
        "y" | "yes" | "ｙ" => Some(true),
        "n" | "no" | "ｎ" => Some(false),
        _ => None,
    }
}

fn read_line(screen: &mut Screen, question: &str, secret: bool) -> anyhow::Result<String> {
    let mut typed = String::new();
    loop {
        let shown = rows(question, &if secret { "•".repeat(typed.len().min(24)) } else { typed.clone() });
        screen.draw(&shown);
        if let Some(key @ (Key::Enter | Key::Escape | Key::Interrupt)) = read(&mut typed, Duration::from_secs(60))? {
            screen.line(&shown.join("\n"));
            screen.draw(&[]);
            return if key == Key::Enter {
                Ok(pastes::unfold(&typed).trim().into())
            } else {
                Err(Error::Stopped.into())
            };
        }
    }
}
