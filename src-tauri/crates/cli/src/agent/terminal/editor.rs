//! The line editor.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use codedrop_words::t;
use reedline::{
    Color, ColumnarMenu, EditCommand, Emacs, FileBackedHistory, Highlighter, KeyCode, KeyModifiers, MenuBuilder,
    PromptEditMode, PromptHistorySearch, Reedline, ReedlineEvent, ReedlineMenu, Signal, StyledText, ValidationResult,
    Validator, default_emacs_keybindings,
};

use super::completion::Completer;
use super::style::COLOURED;
use crate::render::visible;

const MENU: &str = "completions";
const HISTORY_LINES: usize = 1000;

pub enum Input {
    Line(String),
    /// Ctrl+C.
    Interrupt {
        blank: bool,
    },
    /// Ctrl+X.
    SwitchShell,
    End,
}

#[derive(Clone)]
pub struct Prompt {
    pub left: String,
    pub right: String,
    pub shell: bool,
}

/// `None` on a terminal that cannot say where its cursor is, which gets plain lines.
pub struct Editor(Option<Reedline>);

impl Editor {
    /// Earlier requests are kept in `folder`.
    #[expect(clippy::disallowed_methods, reason = "typed lines are kept in the data folder")]
    pub fn new(folder: &Path, completer: Completer) -> Self {
        if std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
            return Self(None);
        }
        let mut keys = default_emacs_keybindings();
        let complete = ReedlineEvent::UntilFound(vec![ReedlineEvent::Menu(MENU.into()), ReedlineEvent::MenuNext]);
        keys.add_binding(KeyModifiers::NONE, KeyCode::Tab, complete);
        keys.add_binding(KeyModifiers::SHIFT, KeyCode::BackTab, ReedlineEvent::MenuPrevious);
        keys.add_binding(KeyModifiers::CONTROL, KeyCode::Char('x'), ReedlineEvent::ExecuteHostCommand(String::new()));
        let menu = ColumnarMenu::default()
            .with_name(MENU)
            .with_marker("")
            .with_text_style(Color::Default.normal())
            .with_selected_text_style(Color::Cyan.reverse())
            .with_selected_match_text_style(Color::Cyan.reverse())
            .with_description_text_style(Color::Default.dimmed());
        // What the user typed is as private as the sessions beside it.
        let mut private = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
        let _ = private.recursive(true).create(folder);
        let history = FileBackedHistory::with_file(HISTORY_LINES, folder.join("typed.txt")).unwrap_or_default();
        let editor = Reedline::create()
            .use_bracketed_paste(cfg!(unix))
            .with_ansi_colors(*COLOURED)
            .with_history(Box::new(history))
            .with_history_exclusion_prefix(Some(" ".into()))
            .with_edit_mode(Box::new(Emacs::new(keys)))
            .with_completer(Box::new(completer))
            .with_menu(ReedlineMenu::EngineCompleter(Box::new(menu)))
            .with_quick_completions(true)
            .with_partial_completions(true)
            .with_highlighter(Box::new(Syntax))
            .with_validator(Box::new(Syntax));
        Self(Some(if cfg!(windows) {
            editor.with_paste_burst(std::sync::Arc::new(super::paste::Burst::default()))
        } else {
            editor
        }))
    }

    /// Starts the next line with `text`.
    pub fn prefill(&mut self, text: &str) {
        if let Some(editor) = self.0.as_mut().filter(|_| !text.is_empty()) {
            editor.run_edit_commands(&[EditCommand::InsertString(text.into())]);
        }
    }

    pub fn read(&mut self, prompt: &Prompt) -> std::io::Result<Input> {
        self.0 = self
            .0
            .take()
            .map(|editor| editor.with_transient_prompt(Box::new(Prompt { right: String::new(), ..prompt.clone() })));
        let signal = self.0.as_mut().and_then(|editor| {
            let signal = editor.read_line(prompt).ok();
            let _ = editor.sync_history();
            signal
        });
        Ok(match signal {
            Some(Signal::Success(line)) => Input::Line(if prompt.shell { line } else { line.replace("\\\n", "\n") }),
            Some(Signal::CtrlC(line)) => Input::Interrupt { blank: line.is_empty() },
            Some(Signal::HostCommand(_)) => Input::SwitchShell,
            Some(_) => Input::End,
            None => {
                self.0 = None;
                super::restore();
                write!(std::io::stdout(), "{}", visible(&prompt.left)).and_then(|()| std::io::stdout().flush())?;
                std::io::stdin().lines().next().transpose()?.map_or(Input::End, Input::Line)
            }
        })
    }
}

impl reedline::Prompt for Prompt {
    fn render_prompt_left(&self) -> Cow<'_, str> {
        visible(&self.left).into()
    }

    fn render_prompt_right(&self) -> Cow<'_, str> {
        visible(&self.right).into()
    }

    fn render_prompt_indicator(&self, _: PromptEditMode) -> Cow<'_, str> {
        "".into()
    }

    fn render_prompt_multiline_indicator(&self) -> Cow<'_, str> {
        "  ".into()
    }

    fn render_prompt_history_search_indicator(&self, search: PromptHistorySearch) -> Cow<'_, str> {
        t!("terminal.search", term = search.term).into()
    }

    fn get_prompt_color(&self) -> Color {
        if self.shell { Color::Yellow } else { Color::Cyan }
    }

    fn get_prompt_right_color(&self) -> Color {
        Color::DarkGray
    }
}

/// What the editor knows of a request: commands and files stand out, and a last `\` asks for another line.
struct Syntax;

impl Highlighter for Syntax {
    fn highlight(&self, line: &str, _: usize) -> StyledText {
        let words = line.split_inclusive(char::is_whitespace).enumerate().map(|(index, word)| {
            let special = word.starts_with('@') || index == 0 && word.starts_with('/');
            (if special { Color::Cyan } else { Color::Default }.normal(), word.to_owned())
        });
        StyledText { buffer: words.collect() }
    }
}

impl Validator for Syntax {
    fn validate(&self, line: &str) -> ValidationResult {
        // A Windows folder ends in a backslash too.
        let last = line.split(char::is_whitespace).next_back().unwrap_or_default();
        let goes_on = last.strip_suffix('\\').is_some_and(|word| !word.contains(['\\', ':']));
        if goes_on { ValidationResult::Incomplete } else { ValidationResult::Complete }
    }
}
