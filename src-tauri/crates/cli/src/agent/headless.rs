//! One request with nobody to ask, for scripts.

use std::io::{IsTerminal, Read};
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use codedrop_agent::slash::{Done, SlashCommands, User, command_in};
use codedrop_agent::{Denial, Error, Event, Outcome};
use codedrop_engine::view::{CallResult, Mode, Status, Verdict};
use codedrop_words::{phrase, reworded, status_name, t, why};
use pulldown_cmark::{Parser, Tag, TagEnd};
use serde::Serialize;
use serde_json::json;

use super::stream;
use crate::arguments::{AgentFlags, Flags, Format};
use crate::render::{self, visible};
use crate::session::Session;

const MAX_PIPED_BYTES: usize = 1 << 20;

#[derive(Default, Serialize)]
struct Report {
    result: String,
    is_error: bool,
    files_modified: Vec<String>,
    code_snippets: Vec<String>,
    denied: Vec<Denial>,
    usage: Usage,
    session_id: Option<String>,
}

#[derive(Default, Serialize)]
struct Usage {
    /// Whether the server counted every request. Otherwise the counts are too low.
    reported: bool,
    input_tokens: u64,
    cached_tokens: u64,
    cache_write_tokens: u64,
    output_tokens: u64,
    cost_usd: Option<f64>,
}

pub fn run(flags: Flags, agent: AgentFlags) -> Result<()> {
    let format = flags.output_format;
    let mut report = Report::default();
    let ended = work(flags, &agent, &mut report);
    if let Err(error) = &ended {
        report.result = render::failure(error);
        report.is_error = true;
    }
    match format {
        Format::Json => render::print(&serde_json::to_string(&report)?),
        Format::StreamJson => stream::print("result", serde_json::to_value(&report)?),
        Format::Text if ended.is_ok() => render::print(&report.result),
        Format::Text => {}
    }
    ended
}

/// Fills in `report` as far as it gets.
fn work(flags: Flags, agent: &AgentFlags, report: &mut Report) -> Result<()> {
    ensure!(agent.resume != Some(None), t!("headless.no_picker"));
    let piped = piped()?;
    let (request, context) =
        match agent.request.as_deref().or(agent.opening.as_deref()).filter(|request| !request.trim().is_empty()) {
            Some(request) => (request, piped.as_str()),
            None => (piped.as_str(), ""),
        };
    ensure!(!request.trim().is_empty(), t!("headless.no_request"));
    let session = Session::open(flags, false, false)?;
    let project = session.project()?.id;
    let is_streamed = session.flags.output_format == Format::StreamJson;
    let log: fn(Event) = if is_streamed { stream::tell } else { log };
    let mut commands = super::open(&session, &project, agent, Arc::new(log))?;
    if is_streamed {
        let agent = &commands.agent;
        let model = agent.model().map(|(model, _)| model);
        stream::print(
            "start",
            json!({ "session_id": agent.session().listing.id, "model": model, "mode": agent.mode()? }),
        );
    }
    session.warn_of_configuration(&project)?;
    for problem in commands.problems()? {
        log(Event::Warning(problem));
    }
    let bypass = commands.agent.mode()? == Mode::Bypass;
    let confirm = |_| if bypass { Ok(true) } else { Err(Error::Failed(phrase!("headless.nobody"))) };
    let user = User { stop: &|| session.interrupts.raised(), confirm: &confirm };
    let done = session.interrupts.catching(1, || take(&mut commands, request.trim(), context, &user));
    report.session_id = Some(commands.agent.session().listing.id.clone());
    report.result = match done? {
        Done::Said(text) => text,
        Done::Worked(Outcome { result, files_modified, denied, usage }) => {
            if !files_modified.is_empty() {
                log(Event::Progress(t!("headless.changed", paths = files_modified.join(", "))));
            }
            let total = usage.total();
            let cost_usd = usage.cost(&commands.agent.limits().prices);
            report.usage = Usage {
                reported: total.requests > 0 && total.uncounted == 0,
                input_tokens: total.input,
                cached_tokens: total.cached,
                cache_write_tokens: total.cache_written,
                output_tokens: total.output,
                cost_usd,
            };
            report.files_modified = files_modified;
            report.denied = denied;
            result?
        }
    };
    report.code_snippets = snippets(&report.result);
    Ok(())
}

fn take(commands: &mut SlashCommands, line: &str, context: &str, user: &User<'_>) -> Result<Done> {
    let name = command_in(line).map(|(name, _)| name.to_lowercase()).unwrap_or_default();
    let mut interactive = super::interactive_commands().into_iter().chain(crate::terminal::common_commands());
    if matches!(name.as_str(), "clear" | "exit" | "quit") {
        return Ok(Done::Said(String::new()));
    } else if interactive.any(|command| command.name == name) && !commands.has_own(&name) {
        bail!(t!("slash.needs_terminal", name));
    }
    Ok(commands.take(line, context, user)?)
}

/// Standard input, in any encoding, unless it is a terminal.
fn piped() -> Result<String> {
    if std::io::stdin().is_terminal() {
        return Ok(String::new());
    }
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(std::io::stdin().take(MAX_PIPED_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)).is_ok()
    });
    let read = receiver.recv_timeout(Duration::from_secs(3)).or_else(|_| {
        eprintln!("{}", t!("headless.waiting"));
        receiver.recv()
    });
    let bytes = read?.with_context(|| t!("headless.unreadable"))?;
    ensure!(bytes.len() <= MAX_PIPED_BYTES, t!("headless.too_large"));
    Ok(codedrop_engine::decode(&bytes, None).trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// Why a call was denied. The engine's own words name the flag or the rule that would allow it.
fn denial(result: &CallResult) -> String {
    let line = match &result.reason {
        Some(reason) if reason.verdict == Verdict::Deny => t!("call.denied", reason = why(reason)),
        Some(reason) if reason.verdict == Verdict::Ask => t!("call.nobody_to_ask", reason = why(reason)),
        _ => return result.output.clone(),
    };
    reworded(&result.output, t!("error.detailed", line, detail = result.output))
}

fn log(event: Event) {
    let line = match event {
        Event::CallEnded(call, result) if result.status == Status::Denied => {
            t!("headless.denied", tool = call.tool, summary = call.summary, output = denial(&result))
        }
        Event::CallEnded(call, result) => {
            t!("headless.call", tool = call.tool, summary = call.summary, status = status_name(result.status))
        }
        Event::Checked(check) if check.status != Status::Ok => {
            t!("agent.check_failed", name = check.name, subject = check.subject)
        }
        Event::Retrying { cause, wait } => t!("api.retrying", cause, seconds = wait.as_secs_f32()),
        Event::Progress(text) | Event::Warning(text) => text,
        _ => return,
    };
    eprintln!("{}", visible(&line));
}

/// The contents of the code blocks in `markdown`.
fn snippets(markdown: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut open: Option<String> = None;
    for event in Parser::new(markdown) {
        match event {
            pulldown_cmark::Event::Start(Tag::CodeBlock(kind)) if kind.is_fenced() => open = Some(String::new()),
            pulldown_cmark::Event::Text(text) => {
                if let Some(code) = &mut open {
                    *code += &text;
                }
            }
            pulldown_cmark::Event::End(TagEnd::CodeBlock) => found.extend(open.take()),
            _ => {}
        }
    }
    found
}
