//! A command that the user typed, on their own terminal and in their own environment.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};

use crate::Shell;

/// Runs `line` in the user's shell and waits for it. No rule, limit or snapshot applies.
pub fn run_attached(line: &str, folder: &Path) -> io::Result<ExitStatus> {
    let mut command = match std::env::var_os("SHELL").filter(|shell| cfg!(unix) && !shell.is_empty()) {
        Some(shell) => {
            let mut command = Command::new(shell);
            command.args(["-c", line]);
            command
        }
        None => {
            let unattended = Shell::choose(None)?.command(line, folder)?;
            let mut command = Command::new(unattended.get_program());
            command.args(unattended.get_args().filter(|argument| *argument != "-NonInteractive"));
            command.envs(
                unattended
                    .get_envs()
                    .filter_map(|(name, value)| Some(name).filter(|name| *name == "CODEDROP_COMMAND").zip(value)),
            );
            command
        }
    };
    command.current_dir(folder).env("PWD", folder).status()
}
