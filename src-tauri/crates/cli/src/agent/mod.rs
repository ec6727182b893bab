//! The agent in a terminal: [`interactive`] for a person, [`headless`] for a script.

mod headless;
mod interactive;
mod setup;
mod stream;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use codedrop_agent::slash::{SlashCommand, SlashCommands};
use codedrop_agent::{Agent, Choices, Observer};
use codedrop_words::t;

use crate::arguments::{AgentFlags, Flags};
use crate::render::{failure, visible};
use crate::session::Session;
use crate::terminal::{common_commands, key_help};

pub fn run(flags: Flags, agent: AgentFlags) -> ExitCode {
    let headless = agent.request.is_some() || !std::io::stdin().is_terminal();
    match if headless { headless::run(flags, agent) } else { interactive::run(flags, agent) } {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("codedrop: {}", visible(&failure(&error)));
            ExitCode::FAILURE
        }
    }
}

/// The commands that the agent has only in a terminal, besides those of any terminal.
fn interactive_commands() -> [SlashCommand; 2] {
    [
        SlashCommand::new("resume", &t!("slash.model.arguments"), t!("slash.resume")),
        SlashCommand::new("setup", "", t!("slash.setup")),
    ]
}

/// The agent in the session that the flags name.
fn open(session: &Session, project: &str, flags: &AgentFlags, observer: Arc<dyn Observer>) -> Result<SlashCommands> {
    let choices = Choices { model: session.flags.model.clone(), tools: flags.tools.clone() };
    let mut agent = Agent::new(&session.engine, project, choices, observer)?;
    if let Some(count) = flags.max_turns {
        agent.limit_turns(count.get())?;
    }
    if flags.latest {
        agent.resume(None)?;
    } else if let Some(Some(name)) = &flags.resume {
        agent.resume(Some(name))?;
    }
    let commands = interactive_commands().into_iter().chain(common_commands()).map(SlashCommand::help_row);
    let image = [t!("keys.image"), t!("keys.image.about")];
    Ok(SlashCommands::new(agent, commands.chain([Default::default(), image]).chain(key_help()).collect()))
}
