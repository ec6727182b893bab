//! Turns what the agent tells into lines.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use codedrop_agent::{CommandRun, Error, Event, Exchange, Outcome};
use codedrop_engine::mcp::ServedTool;
use codedrop_engine::model::Limits;
use codedrop_engine::view::{CallLabel, CallResult, FileDiff, Status, Task, TurnCheck, Verdict};
use codedrop_protocol::{Class, Trait};
use codedrop_words::{dollars, reworded, t, task_outcome, why};

use super::cuts::Cuts;
use crate::console::markdown::Markdown;
use crate::console::style::{BOLD, CYAN, DIM, FAINT, GREEN, PLAIN, RED, YELLOW, count, fit, paint, wrap};
use crate::console::{Screen, pastes};
use crate::render::{Page, failure};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const OUTPUT_LINES: usize = 4;
const FIRST_LINE_ROWS: usize = 6;
/// The user asked for the output of their own command, and for what was said before, so more of these is shown.
const OWN_OUTPUT_LINES: usize = 40;
const EARLIER_ANSWER_ROWS: usize = 20;
const DIFF_LINES: usize = 40;
const FILES_LISTED: usize = 20;
/// A command that answers at once shows no spinner.
const QUIET_START: Duration = Duration::from_millis(120);

#[derive(Default, Clone, Copy, PartialEq, Eq)]
enum Block {
    #[default]
    None,
    Thinking,
    Text,
    Calls,
}

#[derive(Default)]
pub struct Transcript {
    pub screen: Screen,
    pub cuts: Cuts,
    /// The user has seen the next step's diff in a question.
    pub diff_was_shown: bool,
    /// How many of the reply's calls have been told to start.
    pub calls_started: usize,
    /// The whole output of the call that ends next.
    printed: Option<String>,
    block: Block,
    markdown: Markdown,
    /// The line of text or thinking whose end has not come.
    partial: String,
    started: Option<Instant>,
    doing: String,
    call: Option<CallLabel>,
    progress: Option<String>,
    subagents: BTreeMap<String, String>,
}

impl Transcript {
    pub fn begin(&mut self) {
        let Self { screen, cuts, .. } = std::mem::take(self);
        *self = Self { screen, cuts, started: Some(Instant::now()), ..Self::default() };
        self.doing = t!("busy.working");
    }

    pub fn take(&mut self, event: Event) {
        match event {
            Event::Busy(doing) => self.doing = doing,
            Event::Thinking(text) => self.stream(Block::Thinking, &text),
            Event::Text(text) => self.stream(Block::Text, &text),
            Event::ReplyEnded => {
                self.diff_was_shown = false;
                self.calls_started = 0;
                if self.block != Block::Calls {
                    self.enter(Block::None);
                }
            }
            Event::Retrying { cause, wait } => {
                self.remark(YELLOW, &t!("api.retrying", cause, seconds = wait.as_secs_f32()));
            }
            Event::CallStarted(call) => {
                self.enter(Block::Calls);
                self.call = Some(call);
                self.calls_started += 1;
            }
            Event::CallEnded(call, result) => self.end_call(&call, &result),
            Event::Changed(_) if self.diff_was_shown => self.diff_was_shown = false,
            Event::Changed(files) => self.diffs(&files),
            Event::Printed(text) => self.printed = Some(text),
            Event::Checked(check) => self.end_check(&check),
            Event::Subagent { id, name, doing: Some(doing) } => {
                drop(self.subagents.insert(id, format!("{name}: {doing}")))
            }
            Event::Subagent { id, .. } => drop(self.subagents.remove(&id)),
            Event::Progress(text) => self.remark(CYAN, &text),
            Event::Warning(text) => self.remark(YELLOW, &text),
        }
    }

    pub fn progress(&mut self, line: Option<String>) {
        self.progress = line;
    }

    /// Shows a request of the user's that the line editor has not shown.
    pub fn request(&mut self, typed: &str) {
        self.remark(BOLD, &format!("› {typed}"));
    }

    /// Shows what was said before the session was resumed.
    pub fn replay(&mut self, exchange: &Exchange) {
        self.request(&pastes::fold_request(&exchange.request));
        self.screen.gap();
        if exchange.calls > 0 {
            self.screen.say(DIM, &t!("terminal.earlier_calls", count = exchange.calls));
            self.screen.gap();
        }
        let rows = Markdown::whole(&exchange.answer);
        self.screen.lines(rows.iter().take(EARLIER_ANSWER_ROWS).cloned());
        if rows.len() > EARLIER_ANSWER_ROWS {
            self.cut("", rows.len() - EARLIER_ANSWER_ROWS, rows.join("\n"));
        }
    }

    /// Says that `count` lines are not shown, and how to open the whole.
    fn cut(&mut self, indent: &str, count: usize, whole: String) {
        let number = self.cuts.keep(whole);
        let said = if count == 0 { t!("terminal.cut", number) } else { t!("terminal.more_lines", count, number) };
        self.screen.line(&fit(&paint(DIM, &format!("{indent}{said}"))));
    }

    /// Shows all of the model's last words.
    pub fn end_reply(&mut self) {
        self.enter(Block::None);
    }

    /// Ends the block before, if it is of another kind.
    fn enter(&mut self, block: Block) {
        if self.block != block {
            let last = std::mem::take(&mut self.partial);
            if !last.trim().is_empty() {
                self.finish_line(&last);
            }
            self.screen.lines(std::mem::take(&mut self.markdown).end());
            self.screen.gap();
            self.block = block;
        }
    }

    fn stream(&mut self, block: Block, text: &str) {
        if self.block != block && text.trim().is_empty() {
            return;
        }
        self.enter(block);
        self.doing = if block == Block::Text { t!("busy.writing") } else { t!("busy.thinking") };
        for piece in text.split_inclusive('\n') {
            self.partial += piece;
            if piece.ends_with('\n') {
                let line = std::mem::take(&mut self.partial);
                self.finish_line(line.trim_end_matches(['\r', '\n']));
            }
        }
    }

    fn finish_line(&mut self, line: &str) {
        for row in if self.block == Block::Text { self.markdown.line(line) } else { thought(line) } {
            if row.is_empty() { self.screen.gap() } else { self.screen.line(&row) }
        }
    }

    pub fn remark(&mut self, style: &str, text: &str) {
        self.enter(Block::None);
        self.screen.gap();
        self.screen.say(style, text);
    }

    fn end_call(&mut self, call: &CallLabel, result: &CallResult) {
        self.enter(Block::Calls);
        let in_part = if result.partial { paint(YELLOW, &t!("terminal.in_part")) } else { String::new() };
        let place = place(result.sandboxed);
        self.screen.line(&fit(&format!("{} {}{in_part}{place}", mark(result.status), named(call))));
        self.call = None;
        self.doing = t!("busy.working");
        let printed = self.printed.take();
        let is_plain_success = result.status == Status::Ok && !is_for_user(&call.tool);
        if !is_plain_success && result.status != Status::Skipped {
            self.output(&output_of(result), printed);
        }
    }

    fn end_check(&mut self, check: &TurnCheck) {
        self.enter(Block::Calls);
        let name = paint(BOLD, &t!("terminal.check"));
        let subject = paint(PLAIN, &check.subject);
        self.screen.line(&fit(&format!("{} {name} {subject}{}", mark(check.status), place(check.sandboxed))));
        let printed = self.printed.take();
        if check.status != Status::Ok {
            self.output(&check.output, printed);
        }
    }

    /// The first line of a result says how it ended, and the last lines say why.
    ///
    /// Those are taken from what a program `printed`, if one ran: after that, a result has more for the model alone.
    fn output(&mut self, result: &str, printed: Option<String>) {
        let is_fence = |line: &&str| line.len() > 3 && line.bytes().all(|byte| byte == b'`');
        let mut said = result.lines().filter(|line| !is_fence(line));
        let Some(first) = said.find(|line| !line.trim().is_empty()) else { return };
        let rest = printed.unwrap_or_else(|| said.collect::<Vec<_>>().join("\n"));
        let lines: Vec<_> = rest.lines().filter(|line| !line.trim().is_empty()).collect();
        let first_rows = wrap(&paint(DIM, first), "    ", "    ");
        let left_out = lines.len().saturating_sub(OUTPUT_LINES);
        let last: Vec<_> = lines[left_out..].iter().map(|line| paint(DIM, &format!("    {line}"))).collect();
        let is_too_wide = first_rows.len() > FIRST_LINE_ROWS || last.iter().any(|row| fit(row) != *row);
        self.screen.lines(first_rows.into_iter().take(FIRST_LINE_ROWS));
        if left_out > 0 || is_too_wide {
            self.cut("    ", left_out, paint(PLAIN, &format!("{first}\n{rest}")));
        }
        self.screen.lines(last.iter().map(|row| fit(row)));
    }

    /// What came of `!command`.
    pub fn show_run(&mut self, run: &CommandRun) {
        let printed = paint(PLAIN, &run.printed);
        let left_out = printed.lines().count().saturating_sub(OWN_OUTPUT_LINES);
        if left_out > 0 {
            self.cut("", left_out, printed.clone());
        }
        self.screen.lines(printed.lines().skip(left_out).map(String::from));
        if run.result.status != Status::Ok || printed.is_empty() {
            let ended = run.result.output.lines().next().unwrap_or_default();
            self.screen.line(&format!("{} {}", mark(run.result.status), paint(DIM, ended)));
        }
    }

    /// The changes of a step that needed no approval.
    fn diffs(&mut self, files: &[FileDiff]) {
        let (listed, unlisted) = files.split_at(files.len().min(FILES_LISTED));
        for file in listed {
            self.diff(std::slice::from_ref(file), DIFF_LINES);
        }
        if !unlisted.is_empty() {
            self.diff(unlisted, 0);
        }
        self.block = Block::None;
    }

    fn diff(&mut self, files: &[FileDiff], max_lines: usize) {
        let mut page = Page::for_questions();
        page.files(files);
        let rows: Vec<_> = page.text.lines().take(max_lines).map(|line| line.replace('\t', "    ")).collect();
        let left_out = page.text.lines().count() - rows.len();
        self.screen.gap();
        self.screen.lines(rows.iter().map(|row| fit(row)));
        if left_out > 0 || rows.iter().any(|row| fit(row) != *row) {
            self.cut("     ", left_out, page.text);
        }
    }

    /// A command's answer.
    pub fn answer(&mut self, text: &str) {
        self.screen.gap();
        self.screen.lines(text.lines().flat_map(|line| wrap(&paint(PLAIN, line), "  ", "    ")));
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        let stopped = matches!(error.downcast_ref(), Some(Error::Stopped));
        self.remark(if stopped { YELLOW } else { RED }, &failure(error));
    }

    /// Ends a task with what it really changed: in brief, and then `paths`.
    pub fn close_task(&mut self, task: &Task, paths: &[String]) {
        self.screen.gap();
        self.screen.line(&(paint(BOLD, &task_outcome(task)) + &paint(DIM, &t!("terminal.undo_hint"))));
        self.screen.lines(paths.iter().take(FILES_LISTED).map(|path| paint(GREEN, &format!("  {path}"))));
        if paths.len() > FILES_LISTED {
            self.screen.say(DIM, &t!("terminal.more_files", count = paths.len() - FILES_LISTED));
        }
    }

    /// Ends a request with what came of its `task`, and what it took.
    pub fn conclude(&mut self, outcome: Outcome, task: Option<Task>, limits: &Limits, took: Duration) {
        if let Err(error) = outcome.result {
            self.fail(&error.into());
        }
        self.screen.gap();
        if let Some(task) = task.filter(|_| !outcome.files_modified.is_empty()) {
            self.close_task(&task, &outcome.files_modified);
        }
        let total = outcome.usage.total();
        let cost = outcome.usage.cost(&limits.prices);
        if total.input > 0 {
            let cost = cost.map(|_| format!(" · {}", dollars(cost))).unwrap_or_default();
            let input = count(total.input);
            let output = count(total.output);
            self.screen.say(DIM, &t!("terminal.took", seconds = took.as_secs(), input, output, cost));
        }
    }

    /// The rows that still change: the line being written, the spinner, and what runs beneath it.
    pub fn live(&self, tail: &[String], stopping: bool) -> Vec<String> {
        let mut rows = match self.block {
            Block::Text => self.markdown.preview(&self.partial),
            Block::Thinking => thought(&self.partial),
            _ => Vec::new(),
        };
        rows.retain(|row| !row.is_empty());
        let Some(elapsed) = self.started.map(|start| start.elapsed()).filter(|elapsed| *elapsed > QUIET_START) else {
            return rows;
        };
        let spinner = paint(CYAN, SPINNER[(elapsed.as_millis() / 80) as usize % SPINNER.len()]);
        let call = self.call.as_ref().filter(|_| !stopping);
        if call.is_none() && !(rows.is_empty() && self.screen.is_spaced()) {
            rows.push(String::new());
        }
        let doing =
            call.map_or_else(|| paint(PLAIN, &if stopping { t!("busy.stopping") } else { self.doing.clone() }), named);
        rows.push(format!("{spinner} {doing} {}", paint(DIM, &t!("busy.elapsed", seconds = elapsed.as_secs()))));
        rows.extend(self.progress.iter().chain(self.subagents.values()).map(|line| paint(DIM, &format!("    {line}"))));
        rows.extend_from_slice(tail);
        rows
    }
}

fn mark(status: Status) -> String {
    match status {
        Status::Ok => paint(GREEN, "✓"),
        Status::Error => paint(RED, "✗"),
        Status::Denied => paint(YELLOW, "⊘"),
        Status::Skipped => paint(DIM, "–"),
    }
}

/// Where a command ran, which is said in auto mode alone.
fn place(sandboxed: Option<bool>) -> String {
    match sandboxed {
        Some(true) => paint(DIM, &t!("terminal.sandboxed")),
        Some(false) => paint(YELLOW, &t!("terminal.unsandboxed")),
        None => String::new(),
    }
}

/// Whether the user wants to see the output of a call that went well: what a program printed, or an address.
fn is_for_user(tool: &str) -> bool {
    ServedTool::find(tool).is_some_and(|ServedTool { declaration, .. }| {
        let runs_program = declaration.class == Class::Command && declaration.has(Trait::OpenWorld);
        runs_program || declaration.has(Trait::GivesAddress)
    })
}

/// What the model was told, except that a denial's reason is in the user's language.
fn output_of(result: &CallResult) -> String {
    let translated = match result.reason.as_ref().filter(|_| result.status == Status::Denied) {
        Some(reason) if reason.verdict == Verdict::Deny => t!("call.denied", reason = why(reason)),
        Some(reason) if reason.verdict == Verdict::Ask => t!("call.unapproved"),
        _ => return result.output.clone(),
    };
    reworded(&result.output, translated)
}

fn named(call: &CallLabel) -> String {
    format!("{} {}", paint(BOLD, &call.tool), paint(PLAIN, &call.summary)).trim_end().into()
}

fn thought(line: &str) -> Vec<String> {
    wrap(&paint(PLAIN, line), "", "").iter().map(|row| paint(FAINT, row)).collect()
}
