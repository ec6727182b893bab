//! `codedrop`, the terminal's door to the engine. It builds without WebKit.
//!
//! Results go to standard output and all else to standard error. The exit status is 0 when done, 1 when failed,
//! and 2 for wrong usage.
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod acp;
mod agent;
mod arguments;
mod asking;
mod commands;
mod console;
mod render;
mod session;
mod terminal;
mod usage;

use std::process::ExitCode;

use arguments::{AgentFlags, Arguments, Command, Format};
use clap::CommandFactory;
use codedrop_engine::{Options, logs};
use codedrop_words::t;
use session::Session;

fn main() -> ExitCode {
    if let Err(value) = codedrop_words::overriding() {
        eprintln!("codedrop: {}", t!("language.unknown", value = render::visible(&value)));
    }
    let Arguments { flags, agent, command } = Arguments::read().unwrap_or_else(|error| usage::exit(&error));
    logs::start(logs::Role::Cli, &Options::default());
    let Some(command) = command else { return agent::run(flags, agent) };
    if agent != AgentFlags::default() {
        let fault = t!("usage.agent_flags");
        usage::exit(&Arguments::command().error(clap::error::ErrorKind::ArgumentConflict, fault));
    }
    let format = flags.output_format;
    let unwatched = matches!(command, Command::Serve { .. } | Command::Mcp { action: None, .. } | Command::Acp);
    let outcome = match Session::for_command(flags, &command) {
        Err(error) if matches!(command, Command::Doctor) => commands::doctor::check_without_data(error, format),
        session => session.and_then(|session| run(&session, command)),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            if unwatched {
                tracing::error!("{error:#}");
            }
            if format != Format::Text {
                render::print(&serde_json::json!({ "is_error": true, "error": render::failure(&error) }).to_string());
            }
            eprintln!("codedrop: {}", render::visible(&render::failure(&error)));
            ExitCode::FAILURE
        }
    }
}

/// Gives whether all went well.
fn run(session: &Session, command: Command) -> anyhow::Result<bool> {
    use commands::*;
    match command {
        Command::Apply { file, new, .. } => return reply::apply(session, file.as_deref(), new),
        Command::Doctor => return doctor::check(session),
        Command::Prompt(options) => reply::prompt(session, &options),
        Command::Paste(options) => paste::converse(session, &options),
        Command::Undo { steps, task: None } => history::undo(session, &steps),
        Command::Undo { steps, task: Some(number) } => tasks::undo(session, number, &steps),
        Command::Tasks { search } => tasks::list(session, &search.join(" ")),
        Command::Diff { task } => tasks::diff(session, task),
        Command::Redo(steps) => history::redo(session, &steps),
        Command::History { count } => history::list(session, count),
        Command::Serve { port, .. } => serve::serve(session, port),
        Command::Mcp { patience, action: None } => mcp::serve(session, patience),
        Command::Mcp { action: Some(action), .. } => mcp::change_login(session, action),
        Command::Acp => acp::serve(session),
        Command::Projects { action } => projects::projects(session, action),
        Command::Completions { shell } => completions::print(shell),
    }
    .map(|()| true)
}
