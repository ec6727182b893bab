//! Text for a terminal. Nothing from a model or a file may move the cursor or hide a line.

use std::io::{IsTerminal, Write};

use codedrop_engine::view::{
    Action, ChangeSummary, Coverage, Ending, FileDiff, Kind, LineKind, Question, RewindPreview, Step, Undiffable,
    Warning,
};

/// Prints a result. A program that reads it gets the exact text, and a closed pipe is no error.
pub fn print(text: &str) {
    let mut out = std::io::stdout().lock();
    let text = if out.is_terminal() { &visible(text) } else { text };
    let _ = if text.is_empty() { Ok(()) } else { writeln!(out, "{}", text.strip_suffix('\n').unwrap_or(text)) };
}

/// `text` with control and direction characters spelt out.
pub fn visible(text: &str) -> String {
    let hidden = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t')
            || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    text.chars().map(|c| if hidden(c) { format!("⟨U+{:04X}⟩", u32::from(c)) } else { c.to_string() }).collect()
}

pub fn colour_is_wanted() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Lines for a person, coloured if they go to a terminal and `NO_COLOR` is unset.
pub struct Page {
    pub text: String,
    coloured: bool,
}

impl Page {
    pub fn plain() -> Self {
        Self { text: String::new(), coloured: false }
    }

    pub fn for_questions() -> Self {
        Self { text: String::new(), coloured: std::io::stderr().is_terminal() && colour_is_wanted() }
    }

    fn line(&mut self, style: &str, text: &str) {
        let text = visible(text);
        self.text +=
            &if self.coloured && !style.is_empty() { format!("\x1b[{style}m{text}\x1b[0m\n") } else { text + "\n" };
    }

    pub fn question(&mut self, question: &Question) {
        match question {
            Question::Step { step } => self.step(step),
            Question::Plan { plan, mode } => {
                self.line("", plan);
                self.line("1", &format!("Leave plan mode for {} mode, and carry out this plan?", mode.as_str()));
            }
            Question::Undo { preview } => self.rewind(preview),
            Question::Pair { name, code } => {
                self.line("1", &format!("{name} wants to connect. Say yes only if it shows the code {code}."))
            }
        }
    }

    fn step(&mut self, step: &Step) {
        step.said.lines().for_each(|line| self.line("3", &format!("> {line}")));
        step.files.iter().for_each(|file| self.file(file));
        step.reads.iter().for_each(|path| self.line("1", &format!("Send {path} to the model")));
        step.actions.iter().for_each(|action| self.line("1", &format!("{}: {}", action.tool, action.detail)));
        for command in &step.commands {
            self.line(
                "1",
                &format!("Run in {}{}:", command.folder, if command.background { ", in the background" } else { "" }),
            );
            command.line.lines().for_each(|line| self.line("36", &format!("  $ {line}")));
            let covered = match command.coverage {
                Coverage::Files => "Undo covers the project's files, except ignored folders, .git and files over 5 MB.",
                Coverage::ReadOnly => "It only reads.",
                Coverage::TooLarge => "It cannot be undone: the project is over the snapshot limit.",
                Coverage::Background => "A background job cannot be undone.",
                Coverage::MovesHead => "It moves git's HEAD, which cannot be undone here.",
            };
            self.line("2", &format!("  {covered}"));
        }
        step.reasons.iter().for_each(|reason| self.line("2", &format!("Asked because {reason}.")));
        for warning in &step.warnings {
            let text = match warning {
                Warning::UnreadOverwrite { path } => format!("The model overwrites {path} without having read it."),
                Warning::FromPage => "This was read from the rendered page, which can lose line breaks.".into(),
                Warning::DiskChanged => "The files have changed, so this diff is new.".into(),
                Warning::Untrusted { files } => {
                    format!("What {} allows is ignored until the project is trusted.", files.join(", "))
                }
            };
            self.line("33", &text);
        }
        step.problem.iter().for_each(|problem| self.line("31", &format!("This no longer fits the files: {problem}")));
    }

    pub fn rewind(&mut self, preview: &RewindPreview) {
        preview.files.iter().for_each(|file| self.file(file));
        preview.during_command.iter().for_each(|path| self.line("33", &format!("{path} changed while a command ran.")));
        self.conflicts(preview);
    }

    pub fn conflicts(&mut self, preview: &RewindPreview) {
        if !preview.conflicts.is_empty() {
            self.line("33", "Changed since:");
            preview.conflicts.iter().for_each(|file| self.file(file));
        }
    }

    pub fn file(&mut self, file: &FileDiff) {
        let verb = match file.action {
            Action::Create => "Create",
            Action::Modify => "Change",
            Action::Delete => "Delete",
            Action::Rename => "Rename",
        };
        let from = file.from.as_ref().map(|from| format!("{from} → ")).unwrap_or_default();
        let undiffable = file.undiffable.map(|why| match why {
            Undiffable::Binary => "binary".to_owned(),
            Undiffable::TooLarge => "too large to show".to_owned(),
            Undiffable::BackupMissing => "its backup is missing".to_owned(),
        });
        let notes = [
            (file.added + file.removed > 0).then(|| format!("+{} -{}", file.added, file.removed)),
            file.encoding.clone(),
            file.line_ending.clone(),
            file.modes.as_ref().map(|(old, new)| format!("mode {old} → {new}")),
            file.link_target.as_ref().map(|target| format!("a link to {target}")),
            (file.contents_count > 0).then(|| format!("{} things in it", file.contents_count)),
            undiffable,
        ];
        let notes: String = notes.into_iter().flatten().map(|note| format!("  [{note}]")).collect();
        self.line(
            "1",
            &format!("{verb} {from}{}{}{notes}", file.path, if file.kind == Kind::Folder { "/" } else { "" }),
        );
        file.contents.iter().take(20).for_each(|path| self.line("2", &format!("  {path}")));
        for (index, hunk) in file.hunks.iter().enumerate() {
            if index > 0 {
                self.line("2", "     ⋮");
            }
            for line in &hunk.lines {
                let (style, sign) = match line.kind {
                    LineKind::Context => ("", ' '),
                    LineKind::Add => ("32", '+'),
                    LineKind::Remove => ("31", '-'),
                };
                let bare = if line.ending == Ending::None && line.kind != LineKind::Context {
                    "  [no final newline]"
                } else {
                    ""
                };
                self.line(
                    style,
                    &format!("{:>6} {sign}{}{bare}", line.new.or(line.old).unwrap_or_default(), line.text),
                );
            }
        }
    }
}

pub fn local_time(milliseconds: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// One line of the history.
pub fn change(change: &ChangeSummary) -> String {
    let more = change
        .path_count
        .checked_sub(change.paths.len())
        .filter(|more| *more > 0)
        .map(|more| format!(" and {more} more"))
        .unwrap_or_default();
    let commands: String =
        change.commands.iter().map(|command| format!("  $ {}", command.replace('\n', " ⏎ "))).collect();
    let state = match change.cause {
        _ if change.undone => "  (undone)",
        codedrop_engine::view::Cause::Kept => "  (kept from a forced undo)",
        _ => "",
    };
    format!("{:>4}  {}  {}{more}{commands}{state}", change.id, local_time(change.created_at), change.paths.join(", "))
}
