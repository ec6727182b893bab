//! Replacements in a command line.

use regex::Regex;

/// Regexes with what replaces each match, applied in order.
pub(super) struct Rewrites(Vec<(Regex, &'static str)>);

impl Rewrites {
    #[expect(clippy::expect_used, reason = "the patterns are constants, which the table of command lines tests")]
    pub fn new(pairs: &[(&'static str, &'static str)]) -> Self {
        Self(pairs.iter().map(|(pattern, with)| (Regex::new(pattern).expect("a valid regex"), *with)).collect())
    }

    pub fn apply(&self, line: &str) -> String {
        self.0.iter().fold(line.to_owned(), |line, (regex, with)| regex.replace_all(&line, *with).into_owned())
    }
}
