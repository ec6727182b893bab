//! The commands that tools plan.

use codedrop_files::path;
use codedrop_protocol::one_line;

use crate::{Planned, Printed, Refusal, View};

/// The time for tests and installs.
pub(crate) const LONG_SECONDS: u64 = 600;
pub(crate) const NO_MORE: [&str; 0] = [];

/// Where to get each program that a tool may need.
const SOURCES: [(&[&str], &str); 17] = [
    (&["git"], "install it from https://git-scm.com"),
    (&["python", "python3"], "install Python from https://www.python.org"),
    (&["node", "npm"], "install Node.js from https://nodejs.org"),
    (&["pnpm"], "run `npm install -g pnpm`"),
    (&["yarn"], "run `npm install -g yarn`"),
    (&["bun"], "install it from https://bun.sh"),
    (&["prettier"], "run `npm install --save-dev prettier`"),
    (&["uv"], "run `pip install uv`"),
    (&["poetry"], "run `pipx install poetry`"),
    (&["ruff"], "run `pip install ruff`"),
    (&["black"], "run `pip install black`"),
    (&["cargo", "rustc", "rustfmt"], "install Rust from https://rustup.rs"),
    (&["go", "gofmt"], "install Go from https://go.dev/dl"),
    (&["java"], "install a JDK from https://adoptium.net"),
    (&["mvn"], "install Maven from https://maven.apache.org"),
    (&["gradle"], "install Gradle from https://gradle.org/install"),
    (&["pwsh"], "install PowerShell from https://aka.ms/powershell"),
];

/// A program and its arguments.
pub type Words = Vec<String>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Program {
    /// For the user's shell.
    Line(String),
    /// They run in turn until one fails, with no shell, so that an argument stays text on every system.
    Words(Vec<Words>),
}

/// A command to run.
#[derive(Debug, Clone)]
pub struct Run {
    pub program: Program,
    /// As it was typed.
    pub folder: String,
    /// In seconds. `None` leaves it to the settings.
    pub timeout: Option<u64>,
    pub background: bool,
    /// It needs what auto mode's sandbox withholds, such as the network or `.git`.
    pub outside_sandbox: bool,
    /// Added to the environment.
    pub variables: &'static [(&'static str, &'static str)],
    /// Resolved paths that it is known to read, and to change. The rules for files hold for them.
    pub reads: Vec<String>,
    pub changes: Vec<String>,
    pub check: Option<Check>,
    /// Said after its output.
    pub notes: Vec<String>,
    /// Pairs of a text and the advice to give if it fails with that text in its output.
    pub hints: &'static [(&'static str, &'static str)],
}

/// What git is asked just before a command runs. It waits for the approval, since git obeys the project's configuration.
#[derive(Debug, Clone)]
pub struct Check {
    pub commands: Vec<Words>,
    pub verify: fn(&[Printed], &dyn View) -> Planned<()>,
}

impl Run {
    pub fn new(folder: &str, program: Program) -> Self {
        Self {
            program,
            folder: path::shown(folder).into(),
            timeout: None,
            background: false,
            outside_sandbox: false,
            variables: &[],
            reads: Vec::new(),
            changes: Vec::new(),
            check: None,
            notes: Vec::new(),
            hints: &[],
        }
    }

    pub fn programs(folder: &str, commands: Vec<Words>) -> Self {
        Self::new(folder, Program::Words(commands))
    }
}

/// Our own `fixed` words, split at blanks, and then words that are taken whole.
pub(crate) fn words(fixed: &str, whole: impl IntoIterator<Item = impl AsRef<str>>) -> Words {
    fixed.split_whitespace().map(String::from).chain(whole.into_iter().map(|word| word.as_ref().into())).collect()
}

/// The first of `names` that is installed. The refusal says how to get the first.
pub(crate) fn require(view: &dyn View, names: &[&str]) -> Planned<String> {
    let found = names.iter().find(|name| view.program(name).is_some());
    found.map(|name| (*name).to_owned()).ok_or_else(|| {
        let name = names.first().copied().unwrap_or_default();
        let source = SOURCES.iter().find(|(names, _)| names.contains(&name)).map_or("install it", |(_, source)| source);
        Refusal::error(format!("`{name}` is not installed, or not on the PATH. To get it, {source}."))
    })
}

/// `folder` and the folders above it, nearest first, up to the project's root.
pub(crate) fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| path::parent(folder)))
}

/// `target` as an argument of a program that runs in `folder`. It cannot pass for an option or a file of arguments.
pub(crate) fn operand(folder: &str, target: &str) -> String {
    let (ups, rest) = upwards(folder)
        .enumerate()
        .find_map(|(ups, above)| Some((ups, path::beneath(target, above)?)))
        .unwrap_or((0, target));
    let relative = "../".repeat(ups) + rest;
    if relative.starts_with(['-', '@', '+', '!']) { format!("./{relative}") } else { path::shown(&relative).into() }
}

/// The same with a folder in it, so that it is not looked for on the PATH or among packages.
pub(crate) fn dotted(folder: &str, target: &str) -> String {
    match operand(folder, target) {
        path if path == "." || path.starts_with("./") || path.starts_with("../") => path,
        path => format!("./{path}"),
    }
}

/// A model's word that stands where a program would take an option.
pub(crate) fn no_option<'a>(name: &str, word: &'a str) -> Planned<&'a str> {
    if word.starts_with('-') {
        let word = one_line(word, 80);
        return Err(Refusal::error(format!("`{name}` takes no option such as `{word}`. Use run_command for options.")));
    }
    Ok(word)
}
