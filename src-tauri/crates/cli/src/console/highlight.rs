//! Colours code by what its grammar calls each part.

use std::sync::LazyLock;

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, ScopeStack, SyntaxSet};

use super::style::{COLOURED, CYAN, DIM, GREEN, PLAIN, RED, YELLOW, paint};

/// A grammar's time can grow faster than the line does.
const MAX_LINE_BYTES: usize = 1000;
/// The first that starts a scope's name counts.
const STYLES: [(&str, &str); 12] = [
    ("comment", DIM),
    ("string", GREEN),
    ("constant", YELLOW),
    ("keyword.operator", PLAIN),
    ("keyword", "35"),
    ("storage", "35"),
    ("entity", "34"),
    ("variable.function", "34"),
    ("support", CYAN),
    ("markup.inserted", GREEN),
    ("markup.deleted", RED),
    ("meta.diff", CYAN),
];

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);

pub struct Highlighter(Option<(ParseState, ScopeStack)>);

impl Highlighter {
    /// `tag` is what follows a fence.
    pub fn new(tag: &str) -> Self {
        let language = match tag.split([' ', ',', ':']).next().unwrap_or_default().to_lowercase().as_str() {
            "ts" | "tsx" | "typescript" | "jsx" | "mjs" => "js".to_owned(),
            "shell" | "console" => "sh".into(),
            "vue" | "svelte" => "html".into(),
            "csharp" => "cs".into(),
            "jsonc" => "json".into(),
            other => other.into(),
        };
        let grammar = (*COLOURED && !language.is_empty()).then(|| GRAMMARS.find_syntax_by_token(&language)).flatten();
        Self(grammar.map(|grammar| (ParseState::new(grammar), ScopeStack::new())))
    }

    pub fn line(&mut self, line: &str) -> String {
        self.coloured(&format!("{line}\n")).unwrap_or_else(|| paint(PLAIN, line))
    }

    fn coloured(&mut self, line: &str) -> Option<String> {
        let (state, stack) = self.0.as_mut().filter(|_| line.len() <= MAX_LINE_BYTES)?;
        let steps = state.parse_line(line, &GRAMMARS).ok()?;
        let mut painted = String::new();
        for (text, step) in ScopeRegionIterator::new(&steps, line) {
            stack.apply(step).ok()?;
            let style = stack.as_slice().iter().rev().find_map(|scope| {
                let name = scope.build_string();
                STYLES.iter().find(|(start, _)| name.starts_with(start)).map(|(_, style)| *style)
            });
            painted += &paint(style.unwrap_or(PLAIN), text.trim_end_matches('\n'));
        }
        Some(painted)
    }
}
