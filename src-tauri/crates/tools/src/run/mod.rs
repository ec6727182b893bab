//! Commands and background jobs, and the tools that work out a command from the project.

mod file;
mod format;
mod install;
pub(crate) mod node;
mod python;
mod testing;
pub(crate) mod toolchain;

use codedrop_protocol::{Arg, ArgKind, Audience, Call, Class, Declaration, Trait};
pub use testing::{TestCommand, test_command};

use crate::{Effect, Plan, Planned, Program, Refusal, Run, Tool, View, folder_arg, path_arg};

const MAX_LINE_BYTES: usize = 64 * 1024;
const OUTSIDE_SANDBOX: &str = "outside_sandbox";

pub(crate) fn tools() -> Vec<Tool> {
    let job = || Arg::required("job", ArgKind::Path).also(&["id", "job_id"]);
    let command = |name, about| Declaration::new(name, Class::Command, about);
    let target = || Arg::optional("path", ArgKind::Path).also(&["file", "file_path", "dir", "directory", "cwd"]);
    let timeout = || Arg::optional("timeout", ArgKind::Integer);
    let outside = || Arg::optional(OUTSIDE_SANDBOX, ArgKind::Flag).also(&["dangerouslyDisableSandbox"]);
    vec![
        Tool {
            declaration: command(
                "run_command",
                "Runs a shell command in the folder `path`. `timeout` is in seconds: 30 by default, 600 at most. \
                 Use `background: true` for a server. Errors are in the output already; plain commands need less approval.",
            ).with(Trait::Core).with(Trait::OpenWorld).with(Trait::ListedInPlanMode)
            .alias("run_shell")
            .arg(Arg::required("command", ArgKind::Text).also(&["cmd"]))
            .arg(folder_arg())
            .arg(timeout())
            .arg(Arg::optional("background", ArgKind::Flag).also(&["run_in_background", "is_background"]))
            .arg(outside()),
            plan: Plan::Command(run_command),
        },
        Tool {
            declaration: Declaration::new("job_output", Class::Read, "Reads on in the output of a background job or a long command.").with(Trait::NamesJob)
                .arg(job())
                .arg(Arg::optional("offset", ArgKind::Integer)),
            plan: Plan::Effect(|call| Ok(Effect::ReadJob { job: call.required("job").into(), offset: call.integer("offset") })),
        },
        Tool {
            declaration: Declaration::new("job_stop", Class::Action, "Ends a background job.").with(Trait::NamesJob).only_for(Audience::NO_SUBAGENT).arg(job()),
            plan: Plan::Effect(|call| Ok(Effect::StopJob { job: call.required("job").into() })),
        },
        Tool {
            declaration: command(
                "run_file",
                "Runs a source file. It knows Python, JavaScript, TypeScript, Go, Rust, Java and shell scripts, \
                 and uses the project's virtual environment.",
            ).with(Trait::OpenWorld)
            .arg(path_arg())
            .arg(Arg::optional("args", ArgKind::Words).also(&["arguments"]))
            .arg(timeout())
            .arg(outside()),
            plan: Plan::Command(file::run_file),
        },
        Tool {
            declaration: command(
                "run_tests",
                "Runs the tests nearest to `path`. It knows pytest, npm, pnpm, yarn, go, cargo, Maven and Gradle. \
                 `filter` picks tests by name.",
            ).with(Trait::OpenWorld).with(Trait::RunsTests)
            .arg(target())
            .arg(Arg::optional("filter", ArgKind::Line).also(&["pattern", "name"]))
            .arg(timeout())
            .arg(outside()),
            plan: Plan::Command(testing::run_tests),
        },
        Tool {
            declaration: command("format_code", "Formats a file or folder. It uses ruff or black, prettier, gofmt and rustfmt.").with(Trait::OpenWorld)
                .arg(target())
                .arg(timeout()),
            plan: Plan::Command(format::format_code),
        },
        Tool {
            declaration: command(
                "install_deps",
                "Installs the dependencies, or adds `packages`. The manifest nearest to `path` and its lock file choose \
                 among pip, uv, Poetry, npm, pnpm, yarn, cargo and go. `dev` adds them for development only.",
            ).with(Trait::OpenWorld)
            .arg(target())
            .arg(Arg::optional("packages", ArgKind::Words).also(&["package"]))
            .arg(Arg::optional("dev", ArgKind::Flag)),
            plan: Plan::Command(install::install_deps),
        },
    ]
}

fn run_command(call: &Call, _: &dyn View) -> Planned<Run> {
    let line = call.required("command").replace("\r\n", "\n").trim_matches([' ', '\t', '\n']).to_owned();
    if line.is_empty() || line.contains('\0') {
        return Err(Refusal::error(
            "`command` is empty or holds a NUL character. Send the command line as plain text.",
        ));
    } else if line.len() > MAX_LINE_BYTES {
        return Err(Refusal::error("`command` has more than 64 KB. Write it to a script, and run that."));
    }
    Ok(Run {
        timeout: call.integer("timeout"),
        background: call.flag("background"),
        outside_sandbox: call.flag(OUTSIDE_SANDBOX),
        ..Run::new(call.text("path").unwrap_or("."), Program::Line(line))
    })
}

/// An argument that is a list, or one line of words with quotes around any that holds a blank. Nothing is expanded.
fn listed(call: &Call, name: &str) -> Planned<Vec<String>> {
    let Some(line) = call.text(name) else { return Ok(call.texts(name).into_iter().map(String::from).collect()) };
    if let Ok(list) = serde_json::from_str(line) {
        return Ok(list);
    }
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut quote = None;
    for c in line.chars() {
        match (quote, c) {
            (Some(open), c) if c == open => quote = None,
            // An apostrophe within a word, as in `it's`, opens nothing.
            (None, '"' | '\'') if word.as_ref().is_none_or(|word| word.ends_with('=')) => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (None, c) if c.is_whitespace() => words.extend(word.take()),
            (_, c) => word.get_or_insert_default().push(c),
        }
    }
    if quote.is_some() {
        return Err(Refusal::error(format!(
            "A quote in `{name}` is not closed. Close it, or send a JSON list of strings."
        )));
    }
    Ok(words.into_iter().chain(word).collect())
}
