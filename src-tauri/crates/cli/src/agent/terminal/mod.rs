//! The interactive agent. Finished lines go into the terminal's own scrollback; only the last few are redrawn.

mod completion;
mod editor;
mod highlight;
mod keys;
mod markdown;
mod paste;
mod screen;
mod setup;
mod shell;
mod style;
mod transcript;
mod watch;

use std::collections::VecDeque;
use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::{Result, ensure};
use codedrop_agent::Message;
use codedrop_agent::slash::{SlashCommands, command_in};
use codedrop_engine::view::{Mode, Project};
use codedrop_words::{mode_name, t};
use completion::Completer;
use editor::{Editor, Input, Prompt};
pub use keys::restore;
use shell::Shell;
use style::{BOLD, DIM, RED, YELLOW, paint};
use transcript::Transcript;
use watch::News;

use crate::arguments::{AgentFlags, Flags};
use crate::render::failure;
use crate::session::Session;

struct Terminal<'a> {
    session: &'a Session,
    project: Project,
    commands: SlashCommands,
    editor: Editor,
    transcript: Transcript,
    news: (Sender<News>, Receiver<News>),
    /// The lines that were sent while the agent worked.
    queued: VecDeque<String>,
    shell: Shell,
}

pub fn run(flags: Flags, agent: AgentFlags) -> Result<()> {
    ensure!(std::io::stdout().is_terminal(), t!("terminal.no_output"));
    #[cfg(windows)]
    crossterm::ansi_support::supports_ansi();
    let session = Session::open(flags, true, false)?;
    let project = session.project()?;
    let news = channel();
    let sender = news.0.clone();
    let observer = Arc::new(move |event| drop(sender.send(News::Event(event))));
    let commands = super::open(&session, &project.id, &agent, observer)?;
    let editor = Editor::new(commands.agent.sessions().folder(), Completer::new(&session.engine, &project.id));
    let shell = Shell::at(&project.root);
    let mut terminal = Terminal {
        session: &session,
        project,
        commands,
        editor,
        transcript: Transcript::default(),
        news,
        queued: VecDeque::new(),
        shell,
    };
    terminal.greet()?;
    terminal.converse()?;
    let saved = terminal.commands.agent.session();
    if !saved.messages.is_empty() {
        let name = saved.listing.name.as_ref().filter(|name| !name.contains(' ')).unwrap_or(&saved.listing.id);
        terminal.transcript.screen.say(DIM, &t!("terminal.farewell", name));
    }
    terminal.transcript.screen.draw(&[]);
    Ok(())
}

impl Terminal<'_> {
    fn greet(&mut self) -> Result<()> {
        let Self { session, project, commands, .. } = self;
        let screen = &mut self.transcript.screen;
        let version = format!("{}  {}", env!("CARGO_PKG_VERSION"), project.root);
        screen.line(&format!("{} {}", paint(BOLD, "CodeDrop"), paint(DIM, &version)));
        screen.draw(&[]);
        if commands.agent.model().is_none()
            && let Err(error) = setup::first(session, &project.id, &mut commands.agent, screen)
        {
            screen.say(RED, &t!("setup.later", error = failure(&error)));
            screen.draw(&[]);
        }
        session.warn_of_configuration(&project.id)?;
        for problem in commands.problems()? {
            screen.say(YELLOW, &problem);
        }
        session.engine.start_mcp_servers(&project.id)?;
        if let Some(count @ 1..) = commands.agent.uncommitted() {
            screen.say(
                YELLOW,
                &if count == 1 { t!("terminal.uncommitted_one") } else { t!("terminal.uncommitted", count) },
            );
        }
        screen.say(DIM, &t!("terminal.greeting"));
        let messages = &commands.agent.session().messages;
        if !messages.is_empty() {
            screen.gap();
            screen.say(DIM, &commands.recap());
            if let Some(Message::Assistant(reply)) = messages.last() {
                self.transcript.replay(&reply.text);
            }
        }
        Ok(())
    }

    fn converse(&mut self) -> Result<()> {
        let mut leaving = false;
        loop {
            let prompt = self.prompt();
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
            match input {
                Input::End => return Ok(()),
                Input::Interrupt { blank: true } if was_leaving => return Ok(()),
                Input::Interrupt { blank: true } => {
                    leaving = true;
                    screen.say(DIM, &t!("terminal.leaving"));
                }
                Input::Interrupt { blank: false } => {}
                Input::SwitchShell => {
                    self.shell.on = !self.shell.on;
                    screen.stay();
                }
                Input::Line(line) if matches!(command_in(&line), Some(("exit" | "quit", ""))) => return Ok(()),
                Input::Line(line) => {
                    if let Err(error) = self.take(line.trim()) {
                        self.transcript.fail(&error);
                    }
                }
            }
        }
    }

    fn take(&mut self, line: &str) -> Result<()> {
        let screen = &mut self.transcript.screen;
        match command_in(line) {
            _ if line.is_empty() => screen.stay(),
            Some(("term", "")) => self.shell.on = !self.shell.on,
            Some(("clear", "")) => screen.clear(),
            _ if self.shell.on => {
                screen.draw(&[]);
                self.session.interrupts.catching(usize::MAX, || self.shell.run(line))?;
            }
            Some(("setup", "")) => setup::again(&self.session.engine, &mut self.commands.agent, screen)?,
            Some(("goal", "")) => {
                let goal = keys::ask(screen, &t!("goal.question"), false)?;
                self.watch(&format!("/goal {goal}"))?;
            }
            _ => self.watch(line)?,
        }
        Ok(())
    }

    fn prompt(&self) -> Prompt {
        if self.shell.on {
            return Prompt { left: format!("{} $ ", self.shell.place()), right: t!("shell.back"), shell: true };
        }
        let agent = &self.commands.agent;
        let mode = agent.mode().ok().filter(|mode| *mode != Mode::Default);
        let full = agent.context_used() * 100 / agent.limits().context_tokens;
        let facts =
            [agent.model().map(|(model, _)| model.to_owned()), (full > 0).then(|| t!("terminal.context", full))];
        Prompt {
            left: format!("{}› ", mode.map(|mode| format!("{} ", mode_name(mode))).unwrap_or_default()),
            right: facts.into_iter().flatten().collect::<Vec<_>>().join(" · "),
            shell: false,
        }
    }
}
