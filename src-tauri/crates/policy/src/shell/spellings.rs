//! The commands that hide in a line: behind `sudo`, inside `sh -c`, or after git's own options.

use super::{Dialect, Redirect, Script};

/// Programs that run the rest of their words.
const WRAPPERS: [&str; 28] = [
    ".",
    "builtin",
    "busybox",
    "call",
    "chroot",
    "command",
    "coproc",
    "doas",
    "env",
    "exec",
    "find",
    "flock",
    "ionice",
    "nice",
    "nohup",
    "npx",
    "pkexec",
    "saps",
    "setsid",
    "start",
    "start-process",
    "stdbuf",
    "sudo",
    "time",
    "timeout",
    "watch",
    "wsl",
    "xargs",
];
const POSIX_SHELLS: [&str; 10] = ["ash", "bash", "dash", "eval", "fish", "ksh", "sh", "su", "trap", "zsh"];
const POWERSHELLS: [&str; 4] = ["iex", "invoke-expression", "powershell", "pwsh"];
const GIT_OPTIONS_WITH_VALUE: [&str; 6] = ["-C", "-c", "--config-env", "--git-dir", "--namespace", "--work-tree"];
const MAX_DEPTH: usize = 4;
/// How far after a wrapper the wrapped program is looked for.
const MAX_WRAPPER_WORDS: usize = 24;

/// What a line may run, each with its program's plain name first, in order.
#[derive(Debug, Default)]
pub(crate) struct Spellings {
    pub commands: Vec<Vec<String>>,
    pub redirected: Vec<Redirect>,
}

/// `/usr/bin/Git.exe` is `git`.
pub(crate) fn program(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    [".exe", ".cmd", ".bat", ".com"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name).to_owned()
}

pub(crate) fn spellings(script: &Script) -> Spellings {
    let mut found = Spellings::default();
    found.add_script(script, 0);
    found
}

impl Spellings {
    fn add_script(&mut self, script: &Script, depth: usize) {
        self.redirected.extend(script.redirected.iter().cloned());
        let mut reads_input = None;
        for words in script.commands.iter().map(|simple| &simple.words).filter(|words| !words.is_empty()) {
            let wrapped = WRAPPERS.contains(&program(&words[0]).as_str());
            for start in 0..if wrapped { words.len().min(MAX_WRAPPER_WORDS) } else { 1 } {
                reads_input = reads_input.or(self.add_command(&words[start..], depth));
            }
        }
        if let Some(dialect) = reads_input {
            let printed = script.commands.iter().filter_map(|simple| Some(simple.words.get(1..)?.join(" ")));
            for text in printed.chain(script.fed.iter().cloned()) {
                self.add_text(&text, dialect, depth);
            }
        }
    }

    /// Gives the dialect if this is a shell that takes its script from its input.
    fn add_command(&mut self, words: &[String], depth: usize) -> Option<Dialect> {
        let name = program(&words[0]);
        let mut args = &words[1..];
        while name == "git" && args.first().is_some_and(|arg| arg.starts_with('-')) {
            let taken = if GIT_OPTIONS_WITH_VALUE.contains(&args[0].as_str()) { 2 } else { 1 };
            args = args.get(taken..).unwrap_or_default();
        }
        self.commands.push(std::iter::once(name.clone()).chain(args.iter().cloned()).collect());
        let dialect = match name.as_str() {
            name if POSIX_SHELLS.contains(&name) => Dialect::Posix,
            name if POWERSHELLS.contains(&name) => Dialect::PowerShell,
            "cmd" => Dialect::Other,
            _ => return None,
        };
        let is_option = |arg: &String| arg.starts_with('-') || name == "cmd" && arg.starts_with('/');
        let Some(first) = args.iter().position(|arg| !is_option(arg)) else { return Some(dialect) };
        for arg in args[first..].iter().filter(|arg| arg.contains(char::is_whitespace)).take(MAX_WRAPPER_WORDS) {
            self.add_text(arg, dialect, depth);
        }
        self.add_text(&args[first..].join(" "), dialect, depth);
        None
    }

    fn add_text(&mut self, text: &str, dialect: Dialect, depth: usize) {
        if depth < MAX_DEPTH {
            self.add_script(&Script::parse(text, dialect), depth + 1);
        }
    }
}
