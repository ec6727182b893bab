//! A message whose reader is not known yet.

use std::fmt;

use codedrop_engine::view::Language;

use crate::{is_chinese, speaking};

/// A message in both languages, such as a failure that may reach the user or, from a subagent, the model.
///
/// It displays in the language that is spoken then, so one phrase can be an argument of another.
#[derive(Debug, Clone)]
pub struct Phrase {
    english: String,
    chinese: String,
}

impl Phrase {
    /// Calls `word` once for each language.
    pub fn new(word: impl Fn() -> String) -> Self {
        Self { english: speaking(Language::English, &word), chinese: speaking(Language::Chinese, &word) }
    }

    pub fn english(&self) -> &str {
        &self.english
    }
}

/// Text that has no translation.
impl From<String> for Phrase {
    fn from(text: String) -> Self {
        Self { english: text.clone(), chinese: text }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if is_chinese() { &self.chinese } else { &self.english })
    }
}
