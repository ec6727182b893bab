//! A command that the user typed, on their own terminal and in their own environment.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use crate::{Shell, find_program};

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

/// Opens `file` with the user's editor or pager, and waits for it. As in `$EDITOR`, `program` may hold arguments.
///
/// It draws where standard error goes, since standard output may be a pipe that waits for a result.
pub fn open_with(program: &str, file: &Path) -> io::Result<ExitStatus> {
    let mut command;
    if cfg!(unix) {
        command = Command::new("/bin/sh");
        command.args(["-c", &format!("{program} \"$@\""), "sh"]);
    } else {
        let (name, arguments) = match program.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None if Path::new(program).is_file() => (program, ""),
            None => program.split_once(' ').unwrap_or((program, "")),
        };
        command = Command::new(find_program(name, &std::env::temp_dir())?);
        command.args(arguments.split_whitespace());
    }
    // As git has it: `less` then shows colours, and leaves its last page on the screen.
    if std::env::var_os("LESS").is_none() {
        command.env("LESS", "FRX");
    }
    command.arg(file).stdout(io::stderr()).status()
}

/// Gives `input` to a program of the user's desktop, and waits for it. What it leaves running outlives CodeDrop.
pub fn feed(words: &[&str], input: &[u8]) -> io::Result<ExitStatus> {
    let (name, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let folder = std::env::temp_dir();
    let mut command = crate::command(find_program(name, &folder)?, &folder);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let written = child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input));
    let status = child.wait()?;
    written.map(|()| status)
}
