//! The line editor.

use std::borrow::Cow;
use std::io::Write;

use codedrop_words::t;
use crossterm::event::Event;
use reedline::{
    Color, ColumnarMenu, Completer, EditCommand, EditMode, Emacs, FileBackedHistory, Highlighter, History, HistoryItem,
    KeyCode, KeyModifiers, MenuBuilder, PromptEditMode, PromptHistorySearch, Reedline, ReedlineEvent, ReedlineMenu,
    ReedlineRawEvent, Signal, StyledText, ValidationResult, Validator, default_emacs_keybindings,
};

use super::pastes;
use super::style::COLOURED;
use crate::render::visible;

const MENU: &str = "completions";
/// The names by which keys reach [`Editor::read`].
const SWITCH_SHELL: &str = "shell";
const NEXT_MODE: &str = "mode";
const OPEN_CUT: &str = "cut";

pub enum Input {
    /// Its tall pastes are [folded](pastes::fold).
    Line(String),
    /// Ctrl+C.
    Interrupt {
        blank: bool,
    },
    /// Ctrl+X.
    SwitchShell,
    /// Shift+Tab.
    NextMode,
    /// Ctrl+O.
    OpenCut,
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
    pub fn new(completer: impl Completer + Send + 'static) -> Self {
        if std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
            return Self(None);
        }
        let mut keys = default_emacs_keybindings();
        let complete = ReedlineEvent::UntilFound(vec![ReedlineEvent::Menu(MENU.into()), ReedlineEvent::MenuNext]);
        keys.add_binding(KeyModifiers::NONE, KeyCode::Tab, complete);
        let host = |name: &str| ReedlineEvent::ExecuteHostCommand(name.into());
        let back = ReedlineEvent::UntilFound(vec![ReedlineEvent::MenuPrevious, host(NEXT_MODE)]);
        keys.add_binding(KeyModifiers::SHIFT, KeyCode::BackTab, back);
        keys.add_binding(KeyModifiers::CONTROL, KeyCode::Char('x'), host(SWITCH_SHELL));
        keys.add_binding(KeyModifiers::CONTROL, KeyCode::Char('o'), host(OPEN_CUT));
        let menu = ColumnarMenu::default()
            .with_name(MENU)
            .with_marker("")
            .with_text_style(Color::Default.normal())
            .with_selected_text_style(Color::Cyan.reverse())
            .with_selected_match_text_style(Color::Cyan.reverse())
            .with_description_text_style(Color::Default.dimmed());
        let editor = Reedline::create()
            .use_bracketed_paste(cfg!(unix))
            .with_ansi_colors(*COLOURED)
            .with_history_exclusion_prefix(Some(" ".into()))
            .with_edit_mode(Box::new(Folding(Emacs::new(keys))))
            .with_completer(Box::new(completer))
            .with_menu(ReedlineMenu::EngineCompleter(Box::new(menu)))
            .with_quick_completions(true)
            .with_partial_completions(true)
            .with_highlighter(Box::new(Syntax))
            .with_validator(Box::new(Syntax));
        Self(Some(if cfg!(windows) {
            editor.with_paste_burst(std::sync::Arc::new(super::burst::Burst::default()))
        } else {
            editor
        }))
    }

    /// Replaces the earlier lines that Up and Ctrl+R find. `lines` are oldest first.
    pub fn set_history(&mut self, lines: &[String]) {
        let mut history = FileBackedHistory::default();
        for line in lines {
            let _ = history.save(HistoryItem::from_command_line(pastes::fold_request(line)));
        }
        self.0 = self.0.take().map(|editor| editor.with_history(Box::new(history)));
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
        let signal = self.0.as_mut().and_then(|editor| editor.read_line(prompt).ok());
        Ok(match signal {
            Some(Signal::Success(line)) => Input::Line(if prompt.shell { line } else { line.replace("\\\n", "\n") }),
            Some(Signal::CtrlC(line)) => Input::Interrupt { blank: line.is_empty() },
            Some(Signal::HostCommand(name)) if name == NEXT_MODE => Input::NextMode,
            Some(Signal::HostCommand(name)) if name == OPEN_CUT => Input::OpenCut,
            Some(Signal::HostCommand(_)) => Input::SwitchShell,
            Some(_) => Input::End,
            None => {
                self.0 = None;
                super::keys::restore();
                write!(std::io::stderr(), "{}", visible(&prompt.left))?;
                std::io::stdin().lines().next().transpose()?.map_or(Input::End, Input::Line)
            }
        })
    }
}

/// The usual keys, with tall pastes folded.
struct Folding(Emacs);

impl EditMode for Folding {
    fn parse_event(&mut self, event: ReedlineRawEvent) -> ReedlineEvent {
        match Event::from(event) {
            Event::Paste(text) => ReedlineEvent::Edit(vec![EditCommand::InsertString(pastes::fold(&text))]),
            event => event.try_into().map_or(ReedlineEvent::None, |event| self.0.parse_event(event)),
        }
    }

    fn edit_mode(&self) -> PromptEditMode {
        self.0.edit_mode()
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
            let special = word.starts_with('@') || index == 0 && word.starts_with(['/', '!']);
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
