//! The words of the tray, notifications and window titles, from the catalogues that the windows use.

use std::sync::LazyLock;

use codedrop_engine::{
    Engine,
    view::{ApprovalHead, Asker, ErrorCode, Language, Task},
};
use serde::Serialize;
use serde_json::Value;

static ENGLISH: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::parse(Language::English, include_str!("../../ui/src/i18n/en.json")));
static CHINESE: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::parse(Language::Chinese, include_str!("../../ui/src/i18n/zh-CN.json")));

/// The messages of one language.
pub struct Catalogue {
    /// Never `System`.
    pub language: Language,
    messages: Value,
}

impl Catalogue {
    fn parse(language: Language, json: &str) -> Self {
        Self { language, messages: serde_json::from_str(json).unwrap_or_default() }
    }

    pub fn of(language: Language) -> &'static Self {
        if language.resolved() == Language::Chinese { &CHINESE } else { &ENGLISH }
    }

    pub fn preferred(engine: &Engine) -> &'static Self {
        Self::of(engine.preferences().unwrap_or_default().language)
    }

    pub fn text(&self, key: &str) -> String {
        self.messages[key].as_str().unwrap_or(key).to_owned()
    }

    /// Gives the message with each `{name}` replaced. The values may be anyone's text, so they are made fit for one line.
    pub fn fill(&self, key: &str, values: &[(&str, &str)]) -> String {
        let piece = |(index, piece): (usize, &str)| match values.iter().find(|(name, _)| *name == piece) {
            Some((_, value)) if index % 2 == 1 => one_line(value),
            _ => piece.to_owned(),
        };
        self.text(key).split(['{', '}']).enumerate().map(piece).collect()
    }

    /// Says what an error's code means.
    pub fn explain(&self, code: ErrorCode) -> String {
        self.of_variant("error", code)
    }

    /// Says who asks, and in which project.
    pub fn headline(&self, head: &ApprovalHead) -> String {
        let asker = self.asker(&head.asker);
        match &head.project {
            Some(project) => self.fill("shell.asks", &[("asker", &asker), ("project", &project.name)]),
            None => self.text("pair.title"),
        }
    }

    /// The name of a site or a client, or else of its door.
    pub fn asker(&self, asker: &Asker) -> String {
        asker.name.clone().unwrap_or_else(|| self.of_variant("door", asker.door))
    }

    /// As in "4 files, +40 −3, checks pass".
    pub fn outcome(&self, task: &Task) -> String {
        let [files, added, removed] = [task.files, task.added, task.removed].map(|count| count.to_string());
        let counts = [("files", &*files), ("added", &*added), ("removed", &*removed)];
        let size = self.fill(if task.files == 1 { "task.size_one" } else { "task.size" }, &counts);
        task.checks.map_or(size.clone(), |checks| self.of_variant("task.checks", checks).replace("{size}", &size))
    }

    fn of_variant(&self, family: &str, variant: impl Serialize) -> String {
        let name = serde_json::to_value(variant).unwrap_or_default();
        self.text(&format!("{family}.{}", name.as_str().unwrap_or_default()))
    }
}

/// Shortens `text` and spells out its control and direction characters.
fn one_line(text: &str) -> String {
    const MAX_CHARS: usize = 48;
    let spell = |c: char| if "\\'\"".contains(c) { c.to_string() } else { c.escape_debug().to_string() };
    let mut line: String = text.chars().take(MAX_CHARS).map(spell).collect();
    if text.chars().nth(MAX_CHARS).is_some() {
        line.push('…');
    }
    line
}
