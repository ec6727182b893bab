//! Text for a terminal. Nothing from a model or a file may move the cursor or hide a line.

use std::io::{IsTerminal, Write};

use codedrop_engine::view::{
    self, Action, ChangedBy, Conflict, Coverage, Ending, FileDiff, Hunk, Kind, LineKind, RewindPreview, Step,
    StepCommand, TakeBackPreview, Task, Undiffable, Warning,
};
use codedrop_words::{conflict_cause, explained, other_work, system_cause, t, task_outcome, task_title};

use crate::console::style::COLOURED;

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

/// The error and its causes.
pub fn failure(error: &anyhow::Error) -> String {
    let each = error.chain().map(|cause| match (cause.downcast_ref::<view::Error>(), cause.downcast_ref()) {
        (Some(error), _) => explained(error),
        (_, Some(error)) => system_cause(error),
        _ => cause.to_string(),
    });
    each.reduce(|what, cause| t!("error.caused", what, cause)).unwrap_or_default()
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
        Self { text: String::new(), coloured: *COLOURED }
    }

    fn line(&mut self, style: &str, text: &str) {
        let text = visible(text);
        self.text +=
            &if self.coloured && !style.is_empty() { format!("\x1b[{style}m{text}\x1b[0m\n") } else { text + "\n" };
    }

    fn lines(&mut self, style: &str, lines: impl IntoIterator<Item = String>) {
        for line in lines {
            self.line(style, &line);
        }
    }

    pub fn files(&mut self, files: &[FileDiff]) {
        for file in files {
            self.file(file);
        }
    }

    /// What a step would do, and what is amiss with it.
    pub fn step(&mut self, step: &Step) {
        self.files(&step.files);
        self.lines("1", step.reads.iter().map(|path| t!("step.read", path)));
        self.lines("1", step.actions.iter().map(|action| format!("{}: {}", action.tool, action.detail)));
        for command in &step.commands {
            self.command(command);
        }
        for warning in &step.warnings {
            let text = match warning {
                Warning::UnreadOverwrite { path } => t!("warning.unread_overwrite", path),
                Warning::SyntaxError { path, line, message } => t!("warning.syntax_error", path, line, message),
                Warning::EditSetAside { path } => t!("warning.edit_set_aside", path),
                Warning::Waited { count } => t!("warning.waited", count),
                Warning::FromPage => t!("warning.from_page"),
                Warning::DiskChanged => t!("warning.disk_changed"),
                Warning::Untrusted { files } => {
                    t!("warning.untrusted", files = files.join(", "))
                }
            };
            self.line("33", &text);
        }
        self.lines("31", step.problem.iter().map(|problem| t!("step.problem", problem)));
    }

    pub fn command(&mut self, command: &StepCommand) {
        let folder = &command.folder;
        let heading = if command.background { t!("step.run_in_background", folder) } else { t!("step.run", folder) };
        self.line("1", &heading);
        self.lines("36", command.line.lines().map(|line| format!("  $ {line}")));
        match command.confinement.map(|confinement| confinement.is_sandboxed()) {
            Some(true) => self.line("2", &format!("  {}", t!("step.sandboxed"))),
            Some(false) => self.line("1;31", &format!("  {}", t!("step.unsandboxed"))),
            None => {}
        }
        let covered = match command.coverage {
            Coverage::Files => t!("coverage.files"),
            Coverage::ReadOnly => t!("coverage.read_only"),
            Coverage::TooLarge => t!("coverage.too_large"),
            Coverage::Background => t!("coverage.background"),
            Coverage::MovesHead => t!("coverage.moves_head"),
        };
        self.line("2", &format!("  {covered}"));
    }

    pub fn rewind(&mut self, preview: &RewindPreview) {
        self.files(&preview.files);
        self.lines("33", preview.during_command.iter().map(|path| t!("rewind.during_command", path)));
        self.conflicts(preview);
    }

    pub fn conflicts(&mut self, preview: &RewindPreview) {
        if !preview.conflicts.is_empty() {
            self.line("33", &t!("rewind.since"));
            self.files(&preview.conflicts);
        }
    }

    pub fn task(&mut self, task: &Task) {
        let request = task_title(&task.request);
        self.line("1", &t!("task.heading", number = task.cursor, request, outcome = task_outcome(task)));
    }

    /// What taking a task back would write, and whose work in the same files it would keep.
    pub fn take_back(&mut self, preview: &TakeBackPreview<ChangedBy>) {
        self.line("", "");
        self.line("36", &if preview.files.is_empty() { t!("task.writes_nothing") } else { t!("task.writes") });
        self.files(&preview.files);
        self.lines("33", preview.during_command.iter().map(|path| t!("rewind.during_command", path)));
        for others in preview.others.chunk_by(|one, next| one.by == next.by) {
            self.line("", "");
            self.line("36", &other_work(&others[0].by));
            for other in others {
                self.file(&other.diff);
            }
        }
    }

    pub fn take_back_conflicts(&mut self, conflicts: &[Conflict]) {
        for conflict in conflicts {
            self.line("", "");
            self.line("33", &conflict_cause(conflict));
            self.line("2", &t!("conflict.sides"));
            self.file(&conflict.diff);
        }
    }

    pub fn file(&mut self, file: &FileDiff) {
        self.file_heading(file);
        for (index, hunk) in file.hunks.iter().enumerate() {
            match file.headings.get(index).filter(|heading| !heading.is_empty()) {
                Some(heading) => self.line("2", &format!("     ⋮  {heading}")),
                None if index > 0 => self.line("2", "     ⋮"),
                None => {}
            }
            self.hunk(hunk);
        }
    }

    pub fn file_heading(&mut self, file: &FileDiff) {
        let verb = match file.action {
            Action::Create => t!("action.create"),
            Action::Modify => t!("action.modify"),
            Action::Delete => t!("action.delete"),
            Action::Rename => t!("action.rename"),
        };
        let from = file.from.as_ref().map(|from| format!("{from} → ")).unwrap_or_default();
        let undiffable = file.undiffable.map(|why| match why {
            Undiffable::Binary => t!("diff.binary"),
            Undiffable::TooLarge => t!("diff.too_large"),
            Undiffable::BackupMissing => t!("diff.backup_missing"),
        });
        let notes = [
            (file.added + file.removed > 0).then(|| format!("+{} -{}", file.added, file.removed)),
            file.encoding.clone(),
            file.line_ending.clone().map(|ending| if ending == "mixed" { t!("diff.mixed") } else { ending }),
            file.modes.as_ref().map(|(old, new)| t!("diff.modes", old, new)),
            file.link_target.as_ref().map(|target| t!("diff.link", target)),
            (file.contents_count > 0).then(|| t!("diff.contents", count = file.contents_count)),
            undiffable,
        ];
        let notes: String = notes.into_iter().flatten().map(|note| format!("  [{note}]")).collect();
        self.line(
            "1",
            &format!("{verb} {from}{}{}{notes}", file.path, if file.kind == Kind::Folder { "/" } else { "" }),
        );
        self.lines("2", file.contents.iter().take(20).map(|path| format!("  {path}")));
    }

    pub fn hunk(&mut self, hunk: &Hunk) {
        for line in &hunk.lines {
            let (style, sign) = match line.kind {
                LineKind::Context => ("", ' '),
                LineKind::Add => ("32", '+'),
                LineKind::Remove => ("31", '-'),
            };
            let bare = if line.ending == Ending::None && line.kind != LineKind::Context {
                format!("  [{}]", t!("diff.no_newline"))
            } else {
                String::new()
            };
            self.line(style, &format!("{:>6} {sign}{}{bare}", line.new.or(line.old).unwrap_or_default(), line.text));
        }
    }
}
