//! What a PowerShell line reads.
//!
//! Cmdlets pass objects, so a command cannot be judged alone: after `Get-ChildItem |`, `Select-String` opens each file.

mod call;
mod paths;

use call::{Call, Role};

use crate::programs::in_quotes;
use crate::read_only::{Reading, reading};
use crate::shell::{Argument, Simple, cmdlet_named};
use crate::{Dialect, Joiner, Pipeline};

/// Properties that hold a text or a number. Others lead on to objects such as a folder's parent.
const PLAIN_PROPERTIES: &str = "BaseName Characters Count DirectoryName Extension Filename FullName Hash LastWriteTime \
    Length Line LineNumber Lines Name Path Sum Words";

/// For each of `commands`, what it reads if it only reads.
pub(crate) fn readings(commands: &[Simple], pipelines: &[Pipeline]) -> Vec<Option<Reading>> {
    let mut readings = Vec::new();
    for piped in by_pipeline(commands, pipelines) {
        let calls: Vec<Option<Call>> = piped.iter().map(Call::bind).collect();
        let files =
            calls.first().and_then(Option::as_ref).filter(|call| matches!(call.role, Role::Items | Role::Children));
        // A program prints text, but a cmdlet that is not a known reader may pass on any file.
        let mut is_input_known = true;
        for (at, (simple, call)) in piped.iter().zip(&calls).enumerate() {
            readings.push(match call {
                None if simple.arguments.iter().any(may_split) => None,
                None => reading(&simple.words, Dialect::PowerShell),
                Some(call) if !has_plain_values(call) => None,
                Some(call) => match (call.role, files) {
                    (Role::Text, _) => Some(Reading::default()),
                    (Role::Lookup, _) => (piped.len() == 1).then(Reading::default),
                    (Role::Contents | Role::Search, _) if at == 0 => Some(paths::printed(&[call])),
                    (_, _) if at == 0 => Some(paths::named(call)),
                    (_, _) if !is_input_known => None,
                    (Role::Contents | Role::Search, Some(files)) => Some(paths::printed(&[files, call])),
                    (Role::Search, None) => Some(paths::printed(&[call])),
                    (_, _) => None,
                },
            });
            is_input_known &= readings.last().is_some_and(Option::is_some) || !is_cmdlet(simple);
        }
    }
    readings
}

/// The line to run for commands that only read, made from what was judged. `None` if they need no shell.
pub(crate) fn rebuilt(commands: &[Simple], pipelines: &[Pipeline]) -> Option<String> {
    if commands.iter().all(|simple| simple.streams.is_empty() && Call::bind(simple).is_none()) {
        return None;
    }
    let mut line = String::new();
    for (pipeline, piped) in pipelines.iter().zip(by_pipeline(commands, pipelines)) {
        line.push_str(match pipeline.joiner {
            _ if line.is_empty() => "",
            Joiner::Always => "; ",
            Joiner::OnSuccess => " && ",
            Joiner::OnFailure => " || ",
        });
        line.push_str(&piped.iter().map(spelt_out).collect::<Vec<_>>().join(" | "));
    }
    Some(line)
}

/// Whether PowerShell runs a program by this name, where Windows has a cmdlet's alias.
pub(crate) fn is_program_here(simple: &Simple) -> bool {
    !cfg!(windows) && ["cat", "ls", "sort"].iter().any(|name| simple.words[0].eq_ignore_ascii_case(name))
}

fn by_pipeline<'a>(mut commands: &'a [Simple], pipelines: &'a [Pipeline]) -> impl Iterator<Item = &'a [Simple]> {
    pipelines.iter().map_while(move |pipeline| commands.split_off(..pipeline.programs.len()))
}

fn is_cmdlet(simple: &Simple) -> bool {
    let name = &simple.words[0];
    cmdlet_named(name).is_some() || name.to_ascii_lowercase().starts_with("get-")
}

/// Whether a program may get several words for this one, as it does for `a, b` and for `-U1.env`.
fn may_split(argument: &Argument) -> bool {
    let is_short_option = argument.typed.starts_with('-') && !argument.typed.starts_with("--");
    argument.values.len() > 1 || is_short_option && argument.typed.contains(['.', ':'])
}

fn has_plain_values(call: &Call) -> bool {
    let is_plain =
        |property: &str| PLAIN_PROPERTIES.split_whitespace().any(|plain| plain.eq_ignore_ascii_case(property));
    // Given a path or a wildcard, `Get-Command` looks beyond the `PATH`.
    let is_bare = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_-+.".contains(c));
    call.values("ExpandProperty").all(is_plain) && (call.role != Role::Lookup || call.values("Name").all(is_bare))
}

fn spelt_out(simple: &Simple) -> String {
    let mut words = match Call::bind(simple) {
        Some(call) => vec![call.spelt_out()],
        None => {
            // As when git runs with no shell: Chinese names stay readable, and a mere look does not rewrite the index.
            let options = ["-c", "core.quotepath=false", "--no-optional-locks"];
            let options = options.into_iter().filter(|_| simple.words[0] == "git");
            let args = options.chain(simple.words[1..].iter().map(String::as_str)).map(in_quotes);
            std::iter::once(simple.words[0].clone()).chain(args).collect()
        }
    };
    words.extend(simple.streams.iter().cloned());
    words.join(" ")
}
