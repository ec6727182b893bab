//! The environment that every program gets.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

const SECRETS: [&str; 5] =
    ["CODEDROP_TOKEN", "OPENAI_API_KEY", "OPENAI_EXTRA_HEADERS", "ANTHROPIC_API_KEY", "DEEPSEEK_API_KEY"];
/// Chinese names stay readable. A bare repository is plain files, which a model can write, and its settings could name a
/// program for git to run.
pub(crate) const GIT_OPTIONS: [&str; 4] = ["-c", "core.quotepath=false", "-c", "safe.bareRepository=explicit"];
/// Nothing may wait for a person.
const UNATTENDED: [(&str, &str); 10] = [
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("EDITOR", "false"),
    ("VISUAL", "false"),
    ("GIT_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
    ("PYTHONUNBUFFERED", "1"),
];

const USUAL_PATHEXT: &str = ".COM;.EXE;.BAT;.CMD";

static LOGIN_FIRST: AtomicBool = AtomicBool::new(false);

/// Only absolute folders, so that a project cannot supply its own `ls`.
pub(crate) static PATH: LazyLock<OsString> = LazyLock::new(|| {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let mut paths = [inherited.clone(), login_path().unwrap_or_default()];
    if LOGIN_FIRST.load(Ordering::Relaxed) {
        paths.reverse();
    }
    let mut seen = std::collections::HashSet::new();
    let folders = paths
        .iter()
        .flat_map(std::env::split_paths)
        .filter(|folder| folder.is_absolute() && seen.insert(folder.clone()));
    std::env::join_paths(folders).unwrap_or(inherited)
});

/// For an app that was not started from a shell: the login shell's `PATH` goes before the inherited one.
pub fn prefer_login_path() {
    LOGIN_FIRST.store(true, Ordering::Relaxed);
}

fn login_path() -> Option<OsString> {
    let shell = std::env::var_os("SHELL").filter(|_| cfg!(unix))?;
    let mut command = Command::new(shell);
    // Version managers are set up in the files of an interactive shell. `env` prints alike in every shell.
    let flags = if LOGIN_FIRST.load(Ordering::Relaxed) { ["-l", "-i", "-c"].as_slice() } else { &["-l", "-c"] };
    command.args(flags).arg("echo; env").stdin(Stdio::null());
    let printed = crate::job::output_of(command, std::time::Duration::from_secs(5))?;
    String::from_utf8_lossy(&printed).lines().rev().find_map(|line| line.strip_prefix("PATH=")).map(OsString::from)
}

/// MCP clients and editors may start CodeDrop with few variables, and without this one no program is found by its name.
fn lacks_pathext() -> bool {
    cfg!(windows) && std::env::var_os("PATHEXT").is_none()
}

/// Finds a program by its name, `.cmd` shims included, or by its path from `folder`.
pub fn find_program(name: &str, folder: &Path) -> io::Result<PathBuf> {
    let missing = |cause: &str| io::Error::new(io::ErrorKind::NotFound, format!("the program `{name}` {cause}"));
    let endings = USUAL_PATHEXT.split(';').filter(|_| lacks_pathext()).chain([""]);
    let search = |ending: &str| which::which_in_all(format!("{name}{}", ending.to_lowercase()), Some(&*PATH), folder);
    let mut found = endings.flat_map(search).flatten().peekable();
    if found.peek().is_none() {
        return Err(missing("is not installed, or not on the PATH"));
    }
    let remedy = if cfg!(windows) { "get it from python.org" } else { "run `xcode-select --install`" };
    let real = found.find(|program| !crate::placeholder::is_placeholder(program));
    real.ok_or_else(|| missing(&format!("is not installed, and the system only offers it; {remedy}")))
}

/// A command in CodeDrop's environment, with no input.
pub fn command(program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).stdin(Stdio::null()).envs(UNATTENDED).env("PATH", &*PATH).env("PWD", folder);
    // Python would die at the first character that the code page lacks. `PYTHONUTF8` would change how it writes files.
    if cfg!(windows) && std::env::var_os("PYTHONIOENCODING").is_none() {
        command.env("PYTHONIOENCODING", "utf-8");
    }
    if lacks_pathext() {
        command.env("PATHEXT", USUAL_PATHEXT);
    }
    for name in SECRETS {
        command.env_remove(name);
    }
    command
}

/// The encoding in which console programs print, where that is not UTF-8.
pub(crate) fn console_encoding() -> Option<&'static encoding_rs::Encoding> {
    static ENCODING: LazyLock<Option<&'static encoding_rs::Encoding>> = LazyLock::new(|| {
        let printed = cfg!(windows).then(|| crate::capture(&["chcp.com"], &std::env::temp_dir()))??;
        code_page_in(&String::from_utf8_lossy(&printed))
    });
    *ENCODING
}

fn code_page_in(printed: &str) -> Option<&'static encoding_rs::Encoding> {
    let number = printed.rsplit(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?;
    codedrop_files::encoding_named(&format!("cp{number}"))
        .or_else(|| codedrop_files::encoding_named(&format!("windows-{number}")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_code_page_is_read_in_any_language() {
        assert_eq!(super::code_page_in("活动代码页: 936\r\n"), Some(encoding_rs::GBK));
        assert_eq!(super::code_page_in("Aktive Codepage: 1252.\r\n"), Some(encoding_rs::WINDOWS_1252));
        assert_eq!(super::code_page_in("Active code page: 65001\r\n"), None);
    }
}
