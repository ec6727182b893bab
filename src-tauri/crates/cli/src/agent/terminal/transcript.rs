//! Turns what the agent tells into lines.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use codedrop_agent::{Error, Event, Outcome};
use codedrop_engine::mcp::ServedTool;
use codedrop_engine::model::Limits;
use codedrop_engine::view::{CallLabel, CallResult, FileDiff, Status, Verdict};
use codedrop_protocol::{Class, Trait};
use codedrop_words::{dollars, reworded, t, why};

use super::markdown::Markdown;
use super::screen::Screen;
use super::style::{BOLD, CYAN, DIM, FAINT, GREEN, PLAIN, RED, YELLOW, count, fit, paint, wrap};
use crate::render::{Page, failure};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const OUTPUT_LINES: usize = 4;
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
    /// The user has seen this reply's diffs in a question.
    pub diff_was_shown: bool,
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
        *self = Self { screen: std::mem::take(&mut self.screen), started: Some(Instant::now()), ..Self::default() };
        self.doing = t!("busy.working");
    }

    pub fn take(&mut self, event: Event) {
        match event {
            Event::Busy(doing) => self.doing = doing,
            Event::Thinking(text) => self.stream(Block::Thinking, &text),
            Event::Text(text) => self.stream(Block::Text, &text),
            Event::ReplyEnded => {
                self.diff_was_shown = false;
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
            }
            Event::CallEnded(call, result) => self.end_call(&call, &result),
            Event::Changed(files) if !self.diff_was_shown => {
                for file in &files {
                    self.diff(file);
                }
            }
            Event::Changed(_) => {}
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

    /// Shows Markdown that is whole already.
    pub fn replay(&mut self, text: &str) {
        self.stream(Block::Text, text);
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

    fn remark(&mut self, style: &str, text: &str) {
        self.enter(Block::None);
        self.screen.gap();
        self.screen.say(style, text);
    }

    fn end_call(&mut self, call: &CallLabel, result: &CallResult) {
        let (style, mark) = match result.status {
            Status::Ok => (GREEN, "✓"),
            Status::Error => (RED, "✗"),
            Status::Denied => (YELLOW, "⊘"),
            Status::Skipped => (DIM, "–"),
        };
        self.enter(Block::Calls);
        self.screen.line(&fit(&format!("{} {}", paint(style, mark), named(call))));
        self.call = None;
        self.doing = t!("busy.working");
        let is_fence = |line: &str| line.len() > 3 && line.bytes().all(|byte| byte == b'`');
        let output = output_of(result);
        let lines: Vec<_> = output.lines().filter(|line| !is_fence(line) && !line.trim().is_empty()).collect();
        if result.status == Status::Ok && !is_for_user(&call.tool) || result.status == Status::Skipped {
            return;
        }
        // The first line says how it ended, and a command's last lines say why.
        let Some((first, rest)) = lines.split_first() else { return };
        self.screen.lines(wrap(&paint(DIM, first), "    ", "    ").into_iter().take(6));
        let left_out = rest.len().saturating_sub(OUTPUT_LINES);
        let more = (left_out > 0).then(|| t!("terminal.more_lines", count = left_out));
        for line in more.as_deref().into_iter().chain(rest[left_out..].iter().copied()) {
            self.screen.line(&fit(&paint(DIM, &format!("    {line}"))));
        }
    }

    /// A change that needed no approval.
    fn diff(&mut self, file: &FileDiff) {
        let mut page = Page::for_questions();
        page.file(file);
        self.screen.gap();
        self.screen.lines(page.text.lines().take(DIFF_LINES).map(|line| fit(&line.replace('\t', "    "))));
        if let Some(more @ 1..) = page.text.lines().count().checked_sub(DIFF_LINES) {
            self.screen.say(DIM, &format!("     {}", t!("terminal.more_lines", count = more)));
        }
        self.block = Block::None;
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

    /// Ends a request with the files that it really changed, and what it took.
    pub fn conclude(&mut self, outcome: Outcome, limits: &Limits, took: Duration) {
        self.enter(Block::None);
        if let Err(error) = outcome.result {
            self.fail(&error.into());
        }
        self.screen.gap();
        let files = &outcome.files_modified;
        if !files.is_empty() {
            let changed =
                if files.len() == 1 { t!("terminal.changed_one") } else { t!("terminal.changed", count = files.len()) };
            self.screen.line(&(paint(BOLD, &changed) + &paint(DIM, &t!("terminal.undo_hint"))));
            self.screen.lines(files.iter().take(FILES_LISTED).map(|path| paint(GREEN, &format!("  {path}"))));
            if files.len() > FILES_LISTED {
                self.screen.say(DIM, &t!("terminal.more_files", count = files.len() - FILES_LISTED));
            }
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
