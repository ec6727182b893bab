//! The rules that Always allow offers beside the exact ones: a file's folder, or a program with any arguments.

use serde::Serialize;
use ts_rs::TS;

use crate::programs::text_of;
use crate::shell::{Simple, program};
use crate::{Decision, Dialect, Kind, Reason, Rule, Verdict};

/// Programs that do one job on the project. What is not listed is never widened, since no list could hold every
/// shell, interpreter and wrapper, whose job is to run whatever their arguments name.
const TOOLS: [&str; 26] = [
    "biome",
    "black",
    "clang-format",
    "ctest",
    "eslint",
    "flake8",
    "gofmt",
    "golangci-lint",
    "isort",
    "jest",
    "mocha",
    "mypy",
    "phpunit",
    "prettier",
    "py.test",
    "pylint",
    "pyright",
    "pytest",
    "rspec",
    "rubocop",
    "ruff",
    "rustfmt",
    "shellcheck",
    "tsc",
    "unittest",
    "vitest",
];
/// Programs that do one job with these first arguments.
const SUBCOMMANDS: [(&str, &[&str]); 7] = [
    ("cargo", &["build", "check", "clippy", "doc", "fmt", "test"]),
    ("dart", &["analyze", "format", "test"]),
    ("deno", &["check", "fmt", "lint"]),
    ("dotnet", &["build", "format", "test"]),
    ("flutter", &["analyze", "test"]),
    ("go", &["build", "fmt", "test", "vet"]),
    ("swift", &["build", "test"]),
];
const SCRIPT_RUNNERS: [&str; 4] = ["bun", "npm", "pnpm", "yarn"];
/// A script has one of these names, or one such as `test:unit`. Some runners take any other for a program's.
const SCRIPTS: [&str; 6] = ["build", "check", "format", "lint", "test", "typecheck"];
/// Words that only find the program after them.
const LAUNCHERS: [&[&str]; 10] = [
    &["bundle", "exec"],
    &["bunx"],
    &["npx"],
    &["pdm", "run"],
    &["pipenv", "run"],
    &["pnpm", "exec"],
    &["poetry", "run"],
    &["py", "-m"],
    &["python", "-m"],
    &["uv", "run"],
];

/// How far a [`WiderRule`] reaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reach {
    /// Changes to all that is in a folder, but for secret and protected files.
    Folder,
    /// A program with any arguments.
    AnyArguments,
}

/// A rule that allows more than what was asked about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct WiderRule {
    pub rule: String,
    pub reach: Reach,
    /// The folder, or the start of the command.
    pub subject: String,
    /// The exact rules that it makes needless.
    pub replaces: Vec<String>,
}

impl WiderRule {
    /// The rule for the folder of a file whose change asks. A file at the top has none, as that would be every file.
    pub(crate) fn for_change(decision: &Decision) -> Option<Self> {
        let (folder, _) = decision.subject.rsplit_once('/').filter(|_| asks_by_mode(decision))?;
        Some(Self {
            rule: Rule::beginning(Kind::Change, folder, "/.*"),
            reach: Reach::Folder,
            subject: folder.into(),
            replaces: vec![Rule::exact(Kind::Change, &decision.subject)],
        })
    }

    /// The rule for the program of a command that asks.
    pub(crate) fn for_command(simple: &Simple, decision: &Decision, dialect: Dialect) -> Option<Self> {
        let start = text_of(&simple.words[..naming_words(&simple.words)?], dialect);
        let is_typed_so = simple.text.strip_prefix(&start).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
        (is_typed_so && asks_by_mode(decision)).then(|| Self {
            rule: Rule::beginning(Kind::Command, &start, "( .*)?"),
            reach: Reach::AnyArguments,
            subject: start,
            replaces: vec![Rule::exact(Kind::Command, &simple.text)],
        })
    }
}

/// No wildcard passes any other reason to ask.
fn asks_by_mode(decision: &Decision) -> bool {
    decision.verdict == Verdict::Ask && matches!(decision.reason, Reason::Mode { .. })
}

/// How many of the first `words` name a program that does one job, if they do.
fn naming_words(words: &[String]) -> Option<usize> {
    let name = program(words.first()?);
    // As in `python3.12`.
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let word = |at: usize| words.get(at).map_or("", String::as_str);
    if TOOLS.contains(&program(word(0)).as_str()) {
        return Some(1);
    }
    if SUBCOMMANDS.iter().any(|(program, subcommands)| *program == name && subcommands.contains(&word(1))) {
        return Some(2);
    }
    let script_at = if word(1) == "run" { 2 } else { 1 };
    let script = word(script_at).split(':').next().unwrap_or_default();
    if SCRIPT_RUNNERS.contains(&name) && SCRIPTS.contains(&script) {
        return Some(script_at + 1);
    }
    let launcher =
        LAUNCHERS.iter().find(|launcher| launcher[0] == name && launcher.get(1).is_none_or(|next| *next == word(1)))?;
    // Four words hold a second launcher, as in `uv run python -m pytest`, and bound the recursion.
    let launched = &words[launcher.len()..words.len().min(launcher.len() + 4)];
    Some(launcher.len() + naming_words(launched)?)
}
