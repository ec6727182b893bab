//! The agent in a terminal. [`desk`] takes what the user types, for [`terminal`] and [`headless`] alike.

mod desk;
mod headless;
mod keeping;
mod listings;
mod terminal;

use std::io::IsTerminal;
use std::process::ExitCode;

pub use terminal::restore as restore_terminal;

use crate::arguments::{AgentFlags, Flags};
use crate::render::{failure, visible};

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
