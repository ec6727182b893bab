//! Completes `/commands`, their arguments and `@files`.

use codedrop_agent::Sessions;
use codedrop_agent::slash::SlashCommand;
use codedrop_engine::Engine;
use codedrop_engine::view::Mode;
use reedline::{CompletionResult, Span, Suggestion};

use super::commands::{common_commands, mode_effect};
use crate::render::visible;

const MAX_SHOWN: usize = 100;

pub struct Completer {
    engine: Engine,
    project: String,
    /// Gives the commands of the terminal's partner.
    commands: fn(&Engine, &str) -> Vec<SlashCommand>,
}

/// What may be put in, and what is said of it.
type Choice = (String, Option<String>);

impl Completer {
    pub fn new(engine: &Engine, project: &str, commands: fn(&Engine, &str) -> Vec<SlashCommand>) -> Self {
        Self { engine: engine.clone(), project: project.into(), commands }
    }

    /// What may follow the words `before`.
    fn words(&self, before: &str) -> Vec<Choice> {
        match before.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {
                let all = (self.commands)(&self.engine, &self.project).into_iter().chain(common_commands());
                all.map(|command| (format!("/{}", command.name), Some(command.about))).collect()
            }
            ["/skill"] => {
                let skills = self.engine.skills(&self.project).unwrap_or_default();
                skills.into_iter().map(|skill| (skill.name, Some(skill.description))).collect()
            }
            ["/mode"] => Mode::EVERY.map(|mode| (mode.as_str().into(), Some(mode_effect(mode)))).into(),
            ["/undo"] => vec![("task".into(), None)],
            ["/session"] => ["list", "save", "load", "del"].map(|word| (word.into(), None)).into(),
            ["/session", "load" | "del"] => {
                let saved = Sessions::of(&self.engine, &self.project).list();
                saved.into_iter().map(|saved| (saved.name.unwrap_or(saved.id), Some(saved.title))).collect()
            }
            _ => Vec::new(),
        }
    }

    fn files(&self, typed: &str) -> Vec<Choice> {
        let found = self.engine.complete_path(&self.project, typed, MAX_SHOWN).unwrap_or_default();
        let mention = |path: String| if path.contains(' ') { format!("@\"{path}\"") } else { format!("@{path}") };
        found.into_iter().map(|path| (mention(path), None)).collect()
    }
}

impl reedline::Completer for Completer {
    fn complete(&mut self, line: &str, cursor: usize) -> CompletionResult {
        let line = line.get(..cursor).unwrap_or(line);
        let word = line.split(char::is_whitespace).next_back().unwrap_or_default();
        // Chinese has no blank before the `@`.
        let (word, choices) = match word.rfind('@') {
            Some(at) => (&word[at..], self.files(&word[at + 1..])),
            None => {
                let mut choices = self.words(&line[..line.len() - word.len()]);
                choices.retain(|(value, _)| value.starts_with(word));
                (word, choices)
            }
        };
        let suggestions = choices.into_iter().take(MAX_SHOWN).map(|(value, about)| Suggestion {
            append_whitespace: !value.ends_with('/'),
            value: visible(&value),
            description: about.as_deref().map(visible),
            span: Span::new(line.len() - word.len(), line.len()),
            ..Suggestion::default()
        });
        CompletionResult::fresh(suggestions.collect::<Vec<_>>())
    }
}
