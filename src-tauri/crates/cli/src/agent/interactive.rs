//! The agent as the partner of a person at a terminal.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use codedrop_agent::slash::{Done, SlashCommand, SlashCommands, command_in, first_word, table};
use codedrop_engine::Engine;
use codedrop_words::{local_time, t};

use super::setup;
use crate::arguments::{AgentFlags, Flags};
use crate::console::style::{DIM, RED, YELLOW};
use crate::console::{keys, pastes, picker};
use crate::render::failure;
use crate::session::Session;
use crate::terminal::{Partner, Terminal};

struct Interactive {
    commands: SlashCommands,
}

pub fn run(flags: Flags, agent: AgentFlags) -> Result<()> {
    let session = Session::open(flags, true, false)?;
    let mut terminal = Terminal::new(&session, all_commands)?;
    let commands = super::open(&session, &terminal.project.id, &agent, Arc::new(terminal.observer()))?;
    let mut partner = Interactive { commands };
    terminal.show_title();
    if agent.resume == Some(None) && !partner.pick_session(&mut terminal)? {
        return Ok(());
    }
    partner.greet(&mut terminal)?;
    terminal.editor.set_history(&partner.commands.agent.sessions().typed());
    terminal.queued.extend(agent.opening.as_deref().map(pastes::fold_request));
    terminal.converse(&mut partner)?;
    let saved = partner.commands.agent.session();
    if !saved.messages.is_empty() {
        let name = saved.listing.name.as_ref().filter(|name| !name.contains(' ')).unwrap_or(&saved.listing.id);
        terminal.transcript.screen.say(DIM, &t!("terminal.farewell", name));
    }
    terminal.transcript.screen.draw(&[]);
    Ok(())
}

fn all_commands(engine: &Engine, project: &str) -> Vec<SlashCommand> {
    SlashCommand::all(engine, project).unwrap_or_default().into_iter().chain(super::interactive_commands()).collect()
}

impl Interactive {
    fn greet(&mut self, terminal: &mut Terminal<'_>) -> Result<()> {
        let Terminal { session, project, transcript, .. } = terminal;
        let agent = &mut self.commands.agent;
        let screen = &mut transcript.screen;
        if agent.model().is_none()
            && let Err(error) = setup::first(session, &project.id, agent, screen)
        {
            screen.say(RED, &t!("setup.later", error = failure(&error)));
            screen.draw(&[]);
        }
        session.warn_of_configuration(&project.id)?;
        for problem in self.commands.problems()? {
            screen.say(YELLOW, &problem);
        }
        session.engine.start_mcp_servers(&project.id)?;
        if let Some(count @ 1..) = self.commands.agent.uncommitted() {
            screen.say(
                YELLOW,
                &if count == 1 { t!("terminal.uncommitted_one") } else { t!("terminal.uncommitted", count) },
            );
        }
        screen.say(DIM, &t!("terminal.greeting"));
        if !self.commands.agent.session().messages.is_empty() {
            self.recap(terminal);
        }
        Ok(())
    }

    /// Shows where the session that was taken up had got to.
    fn recap(&self, terminal: &mut Terminal<'_>) {
        terminal.transcript.remark(DIM, &self.commands.recap());
        for exchange in self.commands.agent.session().last_exchanges() {
            terminal.transcript.replay(&exchange);
        }
    }

    /// Takes up the session that the user picks. Gives whether they picked one.
    fn pick_session(&mut self, terminal: &mut Terminal<'_>) -> Result<bool> {
        let saved = self.commands.agent.sessions().list();
        ensure!(!saved.is_empty(), t!("session.none_to_continue"));
        let rows = saved.iter().map(|listing| {
            let name = listing.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
            [local_time(listing.saved_at / 1000), name + &listing.title]
        });
        let rows = table(rows, "");
        let screen = &mut terminal.transcript.screen;
        screen.gap();
        let Some(index) = picker::pick(screen, &t!("session.pick"), &Vec::from_iter(rows.lines()))? else {
            return Ok(false);
        };
        self.commands.agent.resume(Some(&saved[index].id))?;
        Ok(true)
    }

    fn resume(&mut self, terminal: &mut Terminal<'_>, name: &str) -> Result<()> {
        if !name.is_empty() {
            self.commands.agent.resume(Some(name))?;
        } else if !self.pick_session(terminal)? {
            return Ok(());
        }
        self.recap(terminal);
        Ok(())
    }

    /// Has the agent take `line`, and shows what comes of it.
    fn work(&mut self, terminal: &mut Terminal<'_>, line: &str) -> Result<()> {
        let start = Instant::now();
        let conversation = self.conversation().to_owned();
        match terminal.watch(&conversation, |user| Ok(self.commands.take(line, "", user)?))? {
            Done::Said(text) => terminal.transcript.answer(&text),
            Done::Worked(outcome) => {
                let task = terminal.session.engine.current_task(self.conversation())?;
                terminal.transcript.conclude(outcome, task, self.commands.agent.limits(), start.elapsed());
            }
        }
        Ok(())
    }
}

impl Partner for Interactive {
    fn conversation(&self) -> &str {
        &self.commands.agent.session().conversation
    }

    fn status(&self) -> String {
        let agent = &self.commands.agent;
        let full = agent.context_used() * 100 / agent.limits().context_tokens;
        let facts =
            [agent.model().map(|(model, _)| model.to_owned()), (full > 0).then(|| t!("terminal.context", full))];
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    fn hear(&mut self, line: &str) {
        let agent = &self.commands.agent;
        if let Err(error) = agent.sessions().remember_typed(agent.session(), line) {
            tracing::warn!("a typed line cannot be kept: {error}");
        }
    }

    fn take(&mut self, terminal: &mut Terminal<'_>, typed: &str) -> Result<()> {
        let line = pastes::unfold(typed);
        let line = line.trim();
        let (name, rest) = command_in(line).unwrap_or_default();
        let screen = &mut terminal.transcript.screen;
        match (name.to_lowercase().as_str(), first_word(rest)) {
            _ if line.is_empty() => screen.stay(),
            ("setup", ("", _)) => setup::again(&terminal.session.engine, &mut self.commands.agent, screen)?,
            ("goal", ("", _)) => {
                let goal = keys::ask(screen, &t!("goal.question"), false)?;
                self.work(terminal, &format!("/goal {goal}"))?;
            }
            ("resume", _) if !self.has_own(name) => self.resume(terminal, rest)?,
            ("session" | "sessions", ("load", name)) => self.resume(terminal, name)?,
            ("session" | "sessions", ("del" | "delete", _)) => {
                self.work(terminal, line)?;
                terminal.editor.set_history(&self.commands.agent.sessions().typed());
            }
            _ => self.work(terminal, line)?,
        }
        Ok(())
    }

    fn note(&mut self, note: String) {
        self.commands.agent.note(note);
    }

    fn has_own(&self, name: &str) -> bool {
        self.commands.has_own(name)
    }

    fn follow_trust(&mut self) -> Result<()> {
        Ok(self.commands.agent.configure()?)
    }
}
