//! The shell that runs a command line.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use codedrop_policy::Dialect;

use crate::{capture, command, find_program};

/// A shell, known by its name or its path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shell {
    /// A name or a path. It is looked up when it is first needed.
    program: String,
}

impl Shell {
    /// The shell that the `shell` setting names; otherwise PowerShell on Windows, and bash or sh elsewhere.
    pub fn choose(setting: Option<&str>) -> io::Result<Self> {
        let program = match setting {
            Some(name) => find_program(name, &std::env::temp_dir()).map(|_| name)?,
            None if cfg!(windows) => find_program("pwsh", &std::env::temp_dir()).map_or("powershell", |_| "pwsh"),
            None => {
                ["/bin/bash", "/usr/bin/bash"].into_iter().find(|path| Path::new(path).exists()).unwrap_or("/bin/sh")
            }
        };
        Ok(Self { program: program.to_owned() })
    }

    fn name(&self) -> String {
        PathBuf::from(&self.program).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn is_powershell(&self) -> bool {
        matches!(self.name().as_str(), "pwsh" | "powershell")
    }

    /// The grammar by which its command lines are judged.
    pub fn dialect(&self) -> Dialect {
        if ["ash", "bash", "dash", "ksh", "sh", "zsh"].contains(&self.name().as_str()) {
            Dialect::Posix
        } else if self.is_powershell() {
            Dialect::PowerShell
        } else {
            Dialect::Other
        }
    }

    /// The system and the shell, for the prompt.
    pub fn describe(&self) -> String {
        let system = match std::env::consts::OS {
            "linux" => "Linux",
            "macos" => "macOS",
            "windows" => "Windows",
            other => other,
        };
        if !self.is_powershell() {
            return format!("{system} in {}", self.name());
        }
        static VERSIONS: [OnceLock<String>; 2] = [OnceLock::new(), OnceLock::new()];
        let old = self.name() == "powershell";
        let version = VERSIONS[usize::from(old)].get_or_init(|| {
            let ask =
                [self.program.as_str(), "-NoLogo", "-NoProfile", "-Command", "$PSVersionTable.PSVersion.ToString()"];
            let printed = capture(&ask, &std::env::temp_dir()).unwrap_or_default();
            String::from_utf8_lossy(&printed).trim().split('.').take(2).collect::<Vec<_>>().join(".")
        });
        format!("{system} in PowerShell {version}{}", if old { " (it has no `&&` or `||`: use `;`)" } else { "" })
    }

    pub(crate) fn command(&self, line: &str, folder: &Path) -> io::Result<Command> {
        crate::folder::check_line(line, folder)?;
        let mut command = command(find_program(&self.program, &std::env::temp_dir())?, folder);
        // In a variable, the line is safe from the quoting of Windows command lines.
        if self.is_powershell() {
            // The policy holds for this process alone. By default it refuses `npm.ps1`, which hides `npm.cmd`.
            command.args(["-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command"]);
            command.arg(include_str!("shell.ps1")).env("CODEDROP_COMMAND", line);
        } else if self.name() == "cmd" {
            command.args(["/d", "/c", "%CODEDROP_COMMAND%"]).env("CODEDROP_COMMAND", line);
        } else {
            command.args(["-c", line]);
        }
        Ok(command)
    }
}
