//! One reading of a rule's pattern, ready to match.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::escape;

/// A regex that is compiled when it is first needed. Rules are loaded for every step, and most are about other steps.
#[derive(Debug, Clone)]
struct LazyRegex {
    source: String,
    compiled: OnceLock<Option<Regex>>,
}

impl LazyRegex {
    fn new(source: String) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    fn get(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| compile(&self.source).ok()).as_ref()
    }

    fn is_match(&self, text: &str) -> bool {
        self.get().is_some_and(|regex| regex.is_match(text.as_bytes()))
    }
}

fn compile(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).dot_matches_new_line(true).build()
}

/// Which texts a matcher is shown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Reach {
    /// Each subject as it is, and a whole command line too.
    Subjects,
    /// Each subject as it is, but no command line of several parts.
    SimpleCommands,
    /// Absolute paths: those outside the project, and those inside it with this root before them.
    AbsolutePaths { root: String },
    /// Absolute paths outside the project.
    OutsidePaths,
}

#[derive(Debug, Clone)]
pub(crate) struct Matcher {
    /// The pattern as its author wrote it. `None` for a rule without one.
    written: Option<String>,
    /// What `allow` must match.
    whole: LazyRegex,
    /// What `ask` and `deny` look for.
    anywhere: LazyRegex,
    any_case: LazyRegex,
    reach: Reach,
    /// For an absolute pattern: the longest path that all its matches are at or beneath.
    outside_root: Option<String>,
    only_tightens: bool,
    /// Whether `ask` and `deny` also look for the written text itself. `app/[id]` and `echo $HOME` are valid regexes
    /// that do not match their own text.
    sought_literally: bool,
}

impl Matcher {
    /// Takes the sources of two regexes: one that must match a whole subject, and one that is looked for in it.
    pub(super) fn new(written: &str, whole: &str, anywhere: &str) -> Self {
        Self {
            written: Some(written.to_owned()),
            whole: LazyRegex::new(format!(r"\A(?:{whole})\z")),
            anywhere: LazyRegex::new(anywhere.to_owned()),
            any_case: LazyRegex::new(format!("(?i){anywhere}")),
            reach: Reach::Subjects,
            outside_root: None,
            only_tightens: false,
            sought_literally: false,
        }
    }

    pub(super) fn anything() -> Self {
        Self { written: None, ..Self::new("", "", "") }
    }

    /// Reads `pattern` as a regex. The error is the cause, in one line.
    pub(super) fn typed(pattern: &str) -> Result<Self, String> {
        let regex = compile(pattern).map_err(|error| {
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })?;
        let mut matcher = Self { sought_literally: true, ..Self::new(pattern, pattern, pattern) };
        matcher.anywhere.compiled = OnceLock::from(Some(regex));
        Ok(matcher)
    }

    pub(super) fn reaching(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    pub(super) fn rooted_at(self, path: String) -> Self {
        Self { outside_root: Some(path), ..self }
    }

    pub(crate) fn outside_root(&self) -> Option<String> {
        self.outside_root.clone()
    }

    /// Marks a reading that is a guess, or that no subject of an `allow` rule could match.
    pub(super) fn only_tightening_if(self, condition: bool) -> Self {
        Self { only_tightens: self.only_tightens || condition, ..self }
    }

    pub(super) fn only_tightens(&self) -> bool {
        self.only_tightens
    }

    pub(super) fn is_valid(&self) -> bool {
        self.anywhere.get().is_some()
    }

    fn shown<'a>(&self, subject: &'a str) -> Option<Cow<'a, str>> {
        match &self.reach {
            Reach::Subjects | Reach::SimpleCommands => Some(subject.into()),
            Reach::AbsolutePaths { root } if subject.is_empty() => Some(root.clone().into()),
            Reach::AbsolutePaths { root } => Some(format!("{root}/{subject}").into()),
            Reach::OutsidePaths => None,
        }
    }

    pub(crate) fn matches_whole(&self, subject: &str) -> bool {
        self.written.is_none() || self.shown(subject).is_some_and(|text| self.whole.is_match(&text))
    }

    pub(crate) fn matches_anywhere(&self, subject: &str) -> bool {
        let Some(written) = &self.written else { return true };
        self.sought_literally && subject.contains(written)
            || self.shown(subject).is_some_and(|text| self.anywhere.is_match(&text))
    }

    pub(crate) fn matches_in_any_case(&self, subject: &str) -> bool {
        self.written.is_none() || self.shown(subject).is_some_and(|text| self.any_case.is_match(&text))
    }

    /// Whether it matches an absolute path outside the project. Only a pattern that is itself absolute can.
    pub(crate) fn matches_outside(&self, path: &str) -> bool {
        matches!(self.reach, Reach::AbsolutePaths { .. } | Reach::OutsidePaths) && self.anywhere.is_match(path)
    }

    /// Whether a whole command line is shown to it, beside the line's parts.
    pub(crate) fn sees_lines(&self) -> bool {
        self.reach != Reach::SimpleCommands
    }

    /// Whether the rule spells out `subject`, rather than matching it through a wildcard.
    pub(crate) fn spells(&self, subject: &str) -> bool {
        let Some((written, text)) = self.written.as_ref().zip(self.shown(subject)) else { return false };
        *written == text || *written == escape(&text) || *written == regex::escape(&text)
    }

    /// Whether the rule writes out this `host:port`.
    pub(crate) fn names_authority(&self, authority: &str) -> bool {
        let Some(written) = &self.written else { return false };
        let plain = written.replace('\\', "");
        plain.match_indices(authority).any(|(at, _)| {
            !plain[..at].ends_with(|c: char| c.is_alphanumeric() || ".-".contains(c))
                && !plain[at + authority.len()..].starts_with(|c: char| c.is_ascii_digit())
        })
    }
}
