//! A conversation at the terminal. Finished lines go into its own scrollback; only the last few are redrawn.
//!
//! A [`Terminal`] has the prompt, the transcript, and the commands that hold for any conversation. Whatever else is
//! typed goes to its [`Partner`]: the agent, or a chat that the user carries the messages to.

mod commands;
mod completion;
mod cuts;
mod shell;
mod tasks;
mod transcript;
mod watch;

use std::collections::{BTreeSet, VecDeque};
use std::io::IsTerminal;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::{Result, ensure};
use codedrop_agent::slash::{SlashCommand, command_in};
use codedrop_agent::{Event, Observer};
use codedrop_engine::Engine;
use codedrop_engine::view::{Mode, Project};
use codedrop_words::{mode_name, t};
pub use commands::{common_commands, key_help, mode_effect};
use completion::Completer;
use shell::Shell;
use transcript::Transcript;
use watch::News;

use crate::console::editor::{Editor, Input, Prompt};
use crate::console::pastes;
use crate::console::style::{BOLD, DIM, paint};
use crate::session::Session;

/// The other side of the conversation.
pub trait Partner {
    /// The engine's id for the conversation.
    fn conversation(&self) -> &str;

    /// What stands at the right of the prompt.
    fn status(&self) -> String;

    /// Is told of each line before it is taken.
    fn hear(&mut self, _line: &str) {}

    /// Takes a line that the terminal has not acted on itself. Its pastes are still folded.
    fn take(&mut self, terminal: &mut Terminal<'_>, typed: &str) -> Result<()>;

    /// Tells the model, with the next message, of something that the user did.
    fn note(&mut self, note: String);

    /// Is told that the project's own settings count from now on.
    fn follow_trust(&mut self) -> Result<()> {
        Ok(())
    }

    /// Whether the user has a command of this name in a file. It comes before the terminal's newer ones.
    fn has_own(&self, _name: &str) -> bool {
        false
    }
}

pub struct Terminal<'a> {
    pub session: &'a Session,
    pub project: Project,
    pub editor: Editor,
    pub transcript: Transcript,
    /// The lines that are taken before the next is read: a first request, and what was left over from work.
    pub queued: VecDeque<String>,
    news: (Sender<News>, Receiver<News>),
    shell: Shell,
    /// Shift+Tab reaches `auto` and `bypass` only in a run that has been in them.
    known_modes: BTreeSet<Mode>,
}

impl<'a> Terminal<'a> {
    /// `commands` gives the partner's own, for completion.
    pub fn new(session: &'a Session, commands: fn(&Engine, &str) -> Vec<SlashCommand>) -> Result<Self> {
        ensure!(std::io::stdout().is_terminal(), t!("terminal.no_output"));
        #[cfg(windows)]
        crossterm::ansi_support::supports_ansi();
        let project = session.project()?;
        Ok(Self {
            session,
            editor: Editor::new(Completer::new(&session.engine, &project.id, commands)),
            transcript: Transcript::default(),
            queued: VecDeque::new(),
            news: channel(),
            shell: Shell::at(&project.root),
            known_modes: BTreeSet::new(),
            project,
        })
    }

    /// Shows what it is told, while [`Self::watch`] runs.
    pub fn observer(&self) -> impl Observer + use<> {
        let sender = self.news.0.clone();
        move |event: Event| drop(sender.send(News::Event(event)))
    }

    pub fn show_title(&mut self) {
        let version = format!("{}  {}", env!("CARGO_PKG_VERSION"), self.project.root);
        self.transcript.screen.line(&format!("{} {}", paint(BOLD, "CodeDrop"), paint(DIM, &version)));
        self.transcript.screen.draw(&[]);
    }

    /// Takes lines until the user leaves.
    pub fn converse(&mut self, partner: &mut dyn Partner) -> Result<()> {
        let mut leaving = false;
        loop {
            let prompt = self.prompt(partner);
            let screen = &mut self.transcript.screen;
            screen.gap();
            let input = match self.queued.pop_front() {
                Some(line) => {
                    screen.say(BOLD, &format!("› {line}"));
                    Input::Line(line)
                }
                None => {
                    screen.draw(&[]);
                    self.editor.read(&prompt)?
                }
            };
            screen.was_written_to();
            let was_leaving = std::mem::take(&mut leaving);
            let taken = match input {
                Input::End => return Ok(()),
                Input::Interrupt { blank: true } if was_leaving => return Ok(()),
                Input::Interrupt { blank } => {
                    leaving = blank;
                    if blank {
                        screen.say(DIM, &t!("terminal.leaving"));
                    }
                    Ok(())
                }
                Input::SwitchShell => {
                    self.shell.on = !self.shell.on;
                    screen.stay();
                    Ok(())
                }
                Input::NextMode => {
                    screen.stay();
                    commands::next_mode(&self.session.engine, partner.conversation(), &mut self.known_modes).map(drop)
                }
                Input::OpenCut => {
                    // The cursor is still in the line that is being typed.
                    screen.line("");
                    screen.was_written_to();
                    self.open_cut("")
                }
                Input::Line(line) if matches!(command_in(&line), Some(("exit" | "quit", ""))) => return Ok(()),
                Input::Line(line) => {
                    // As in a shell, a line that starts with a blank is not remembered.
                    if !line.trim().is_empty() && !line.starts_with(' ') {
                        partner.hear(&pastes::unfold(&line));
                    }
                    self.take(partner, line.trim())
                }
            };
            if let Err(error) = taken {
                self.transcript.fail(&error);
            }
        }
    }

    fn prompt(&self, partner: &dyn Partner) -> Prompt {
        if self.shell.on {
            return Prompt { left: format!("{} $ ", self.shell.place()), right: t!("shell.back"), shell: true };
        }
        let mode = self.session.engine.conversation(partner.conversation()).map(|found| found.project.mode);
        let mode = mode.ok().filter(|mode| *mode != Mode::Default).map(|mode| format!("{} ", mode_name(mode)));
        Prompt { left: format!("{}› ", mode.unwrap_or_default()), right: partner.status(), shell: false }
    }
}
