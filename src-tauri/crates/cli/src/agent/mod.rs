//! The agent in a terminal: [`terminal`] for a person, [`headless`] for a script.

mod headless;
mod terminal;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};
use codedrop_agent::slash::{Done, SlashCommand, SlashCommands, User, command_in};
use codedrop_agent::{Agent, Choices, Observer};
use codedrop_words::t;
pub use terminal::restore as restore_terminal;

use crate::arguments::{AgentFlags, Flags};
use crate::render::{failure, visible};
use crate::session::Session;

pub fn run(flags: Flags, agent: AgentFlags) -> ExitCode {
    let headless = agent.request.is_some() || !std::io::stdin().is_terminal();
    match if headless { headless::run(flags, agent) } else { terminal::run(flags, agent) } {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("codedrop: {}", visible(&failure(&error)));
            ExitCode::FAILURE
        }
    }
}

/// The commands that only a terminal has.
fn terminal_commands() -> [SlashCommand; 5] {
    [
        SlashCommand::new("setup", "", t!("slash.setup")),
        SlashCommand::new("term", "", t!("slash.term")),
        SlashCommand::new("clear", "", t!("slash.clear")),
        SlashCommand::new("exit", "", t!("slash.exit")),
        SlashCommand::new("quit", "", t!("slash.quit")),
    ]
}

/// The agent in the session that the flags name.
fn open(session: &Session, project: &str, flags: &AgentFlags, observer: Arc<dyn Observer>) -> Result<SlashCommands> {
    let choices = Choices { model: session.flags.model.clone(), tools: flags.tools.clone() };
    let mut agent = Agent::new(&session.engine, project, choices, observer)?;
    if flags.latest || flags.resume.is_some() {
        agent.resume(flags.resume.as_deref())?;
    }
    let keys = [
        Default::default(),
        [t!("keys.file"), t!("keys.file.about")],
        [t!("keys.image"), t!("keys.image.about")],
        ["Alt+Enter".into(), t!("keys.new_line.about")],
        [t!("keys.up"), t!("keys.up.about")],
        ["Esc, Ctrl+C".into(), t!("keys.stop.about")],
        ["Ctrl+D".into(), t!("keys.leave.about")],
    ];
    let help = terminal_commands().map(SlashCommand::help_row).into_iter().chain(keys);
    Ok(SlashCommands::new(agent, help.collect()))
}

/// Takes a line that the terminal has not acted on itself.
fn take(commands: &mut SlashCommands, line: &str, context: &str, user: &User<'_>) -> Result<Done> {
    let name = command_in(line).map(|(name, _)| name.to_lowercase()).unwrap_or_default();
    match name.as_str() {
        "clear" | "exit" | "quit" => Ok(Done::Said(String::new())),
        "term" | "setup" => bail!(t!("slash.needs_terminal", name)),
        _ => Ok(commands.take(line, context, user)?),
    }
}
