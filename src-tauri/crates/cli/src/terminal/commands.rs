//! The commands that the terminal carries out itself, whoever is on the other side.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use codedrop_agent::run_typed_command;
use codedrop_agent::slash::{SlashCommand, command_in, first_word, table};
use codedrop_engine::Engine;
use codedrop_engine::view::{Mode, TrustState};
use codedrop_words::{mode_name, t};

use super::{Partner, Terminal};
use crate::console::{external, pastes};

pub fn common_commands() -> Vec<SlashCommand> {
    vec![
        SlashCommand::new("diff", "[N]", t!("slash.diff")),
        SlashCommand::new("undo task", "[N]", t!("slash.undo_task")),
        SlashCommand::new("tasks", &t!("slash.tasks.arguments"), t!("slash.tasks")),
        SlashCommand::new("mode", &t!("slash.mode.arguments"), t!("slash.mode")),
        SlashCommand::new("trust", "", t!("slash.trust")),
        SlashCommand::new("more", "[N]", t!("slash.more")),
        SlashCommand::new("term", "", t!("slash.term")),
        SlashCommand::new("clear", "", t!("slash.clear")),
        SlashCommand::new("exit", "", t!("slash.exit")),
        SlashCommand::new("quit", "", t!("slash.quit")),
    ]
}

/// The rows of `/help` for the keys.
pub fn key_help() -> Vec<[String; 2]> {
    vec![
        [t!("keys.command"), t!("keys.command.about")],
        [t!("keys.file"), t!("keys.file.about")],
        ["Alt+Enter".into(), t!("keys.new_line.about")],
        [t!("keys.up"), t!("keys.up.about")],
        ["Esc, Ctrl+C".into(), t!("keys.stop.about")],
        ["Ctrl+D".into(), t!("keys.leave.about")],
    ]
}

/// The command line of `!command`. `![alt](path)` is an image, and nothing that was pasted over several lines is run.
pub fn shell_command_in(line: &str) -> Option<&str> {
    line.strip_prefix('!').filter(|rest| !rest.starts_with('[') && !rest.contains('\n')).map(str::trim)
}

/// What Shift+Tab does. It reaches `auto` and `bypass` only if they are among the modes that this run has been in.
pub fn next_mode(engine: &Engine, conversation: &str, known_modes: &mut BTreeSet<Mode>) -> Result<Mode> {
    let current = engine.conversation(conversation)?.project.mode;
    known_modes.insert(current);
    let next = match current {
        Mode::Default => Mode::AcceptEdits,
        Mode::AcceptEdits => Mode::Plan,
        Mode::Plan if known_modes.contains(&Mode::Auto) => Mode::Auto,
        Mode::Plan | Mode::Auto if known_modes.contains(&Mode::Bypass) => Mode::Bypass,
        Mode::Plan | Mode::Auto | Mode::Bypass => Mode::Default,
    };
    engine.switch_mode(conversation, next)?;
    Ok(next)
}

pub fn mode_effect(mode: Mode) -> String {
    match mode {
        Mode::Default => t!("mode.default.effect"),
        Mode::AcceptEdits => t!("mode.accept_edits.effect"),
        Mode::Auto => t!("mode.auto.effect"),
        Mode::Plan => t!("mode.plan.effect"),
        Mode::Bypass => t!("mode.bypass.effect"),
    }
}

impl Terminal<'_> {
    pub(super) fn take(&mut self, partner: &mut dyn Partner, typed: &str) -> Result<()> {
        let line = pastes::unfold(typed);
        let (name, rest) = command_in(typed).unwrap_or_default();
        match (name.to_lowercase().as_str(), rest) {
            ("term", "") => self.shell.on = !self.shell.on,
            ("clear", "") => self.transcript.screen.clear(),
            _ if self.shell.on && line.is_empty() => self.transcript.screen.stay(),
            _ if self.shell.on => {
                self.transcript.screen.draw(&[]);
                self.session.interrupts.catching(usize::MAX, || self.shell.run(&line))?;
            }
            ("undo", rest) if first_word(rest).0 == "task" => {
                self.undo_task(partner.conversation(), first_word(rest).1)?;
            }
            _ if !name.is_empty() && partner.has_own(name) => partner.take(self, typed)?,
            ("diff", number) => self.show_diff(partner.conversation(), number)?,
            ("tasks", search) => self.list_tasks(search)?,
            ("mode", name) => self.switch_mode(partner.conversation(), name)?,
            ("trust", "") => {
                self.trust()?;
                partner.follow_trust()?;
            }
            ("more", number) => self.open_cut(number)?,
            _ => match shell_command_in(&line).filter(|_| typed.starts_with('!')) {
                Some(command) => self.run_command(partner, command)?,
                None => partner.take(self, typed)?,
            },
        }
        Ok(())
    }

    fn switch_mode(&mut self, conversation: &str, name: &str) -> Result<()> {
        let engine = &self.session.engine;
        let current = engine.conversation(conversation)?.project.mode;
        self.known_modes.insert(current);
        if name.is_empty() {
            let row = |mode: Mode| {
                [format!("{} {}", if mode == current { '*' } else { ' ' }, mode.as_str()), mode_effect(mode)]
            };
            self.transcript.answer(&format!("{}\n\n{}", table(Mode::EVERY.map(row), ""), t!("mode.how")));
            return Ok(());
        }
        let mode = Mode::meant(name).or(Mode::EVERY.into_iter().find(|mode| mode_name(*mode) == name));
        let mode = mode.with_context(|| t!("mode.unknown", name, names = Mode::EVERY.map(Mode::as_str).join(", ")))?;
        engine.switch_mode(conversation, mode)?;
        self.transcript.answer(&t!("mode.now", mode = mode_name(mode), effect = mode_effect(mode)));
        Ok(())
    }

    fn trust(&mut self) -> Result<()> {
        let engine = &self.session.engine;
        if engine.permissions(&self.project.id)?.trust.state == TrustState::Trusted {
            self.transcript.answer(&t!("trust.already"));
            return Ok(());
        }
        self.transcript.screen.gap();
        self.transcript.screen.draw(&[]);
        self.transcript.screen.was_written_to();
        let project = crate::commands::projects::trust(self.session, self.project.clone())?;
        engine.start_mcp_servers(&project.id)?;
        self.transcript.answer(&t!("projects.trusted", root = project.root));
        Ok(())
    }

    pub(super) fn open_cut(&mut self, number: &str) -> Result<()> {
        let transcript = &mut self.transcript;
        external::page(&mut transcript.screen, transcript.cuts.whole(number)?, &self.session.interrupts);
        Ok(())
    }

    fn run_command(&mut self, partner: &mut dyn Partner, command: &str) -> Result<()> {
        anyhow::ensure!(!command.is_empty(), t!("keys.command.missing"));
        let engine = &self.session.engine;
        let conversation = partner.conversation();
        let run = self.watch(conversation, |user| Ok(run_typed_command(engine, conversation, command, user.stop)?))?;
        self.transcript.show_run(&run);
        partner.note(run.note);
        Ok(())
    }
}
