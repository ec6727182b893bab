//! `Tool` and `Tool(regex)`.

use std::fmt;
use std::str::FromStr;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer};

/// A kind of effect, which a rule may name in place of a tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Read,
    Change,
    Command,
    Fetch,
    /// The call itself, whatever it does.
    Call,
}

impl Kind {
    /// `Edit` and `Write` are one kind, so that no way of changing a file slips past either.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Read => &["Read"],
            Self::Change => &["Edit", "Write"],
            Self::Command => &["Bash"],
            Self::Fetch => &["WebFetch"],
            Self::Call => &[],
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the rule `{rule}` {cause}")]
pub struct RuleError {
    rule: String,
    cause: String,
}

#[derive(Debug, Clone)]
pub struct Rule {
    text: String,
    name: String,
    pattern: Option<Pattern>,
}

#[derive(Debug, Clone)]
struct Pattern {
    source: String,
    anywhere: Regex,
    whole: Regex,
}

impl Rule {
    /// The rule that matches `subject` and nothing else.
    pub fn exact(kind: Kind, subject: &str) -> String {
        match kind.names().first() {
            Some(name) => format!("{name}({})", escape(subject)),
            None => subject.to_owned(),
        }
    }

    /// The rule for one tool and just this `subject`.
    pub fn of_tool(tool: &str, subject: &str) -> String {
        format!("{tool}({})", escape(subject))
    }

    /// The rule under `name` for every page of the site of `url`. That for a `private` site names its port.
    pub fn site(name: &str, url: &str, private: bool) -> String {
        let url = if private { with_port(url) } else { url.to_owned() };
        format!("{name}({}/.*)", escape(&url.split('/').take(3).collect::<Vec<_>>().join("/")))
    }

    /// Whether the rule writes out this `host:port`.
    pub(crate) fn names_authority(&self, authority: &str) -> bool {
        let Some(pattern) = &self.pattern else { return false };
        let plain = pattern.source.replace('\\', "");
        plain.match_indices(authority).any(|(at, _)| {
            !plain[..at].ends_with(|c: char| c.is_alphanumeric() || ".-".contains(c))
                && !plain[at + authority.len()..].starts_with(|c: char| c.is_ascii_digit())
        })
    }

    pub(crate) fn covers(&self, kind: Kind, tool: &[&str]) -> bool {
        kind.names().iter().chain(tool).any(|name| wildcard(&self.name, &name.to_ascii_lowercase()))
    }

    pub(crate) fn matches_anywhere(&self, subject: &str) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.anywhere.is_match(subject))
    }

    pub(crate) fn matches_in_any_case(&self, subject: &str) -> bool {
        let relaxed = |pattern: &Pattern| RegexBuilder::new(&pattern.source).case_insensitive(true).build();
        self.pattern.as_ref().is_none_or(|pattern| relaxed(pattern).is_ok_and(|regex| regex.is_match(subject)))
    }

    pub(crate) fn matches_whole(&self, subject: &str) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.whole.is_match(subject))
    }

    /// Whether the rule spells out `subject`, rather than matching it through a wildcard.
    pub(crate) fn spells(&self, subject: &str) -> bool {
        let spelt = |source: &str| source == subject || source == escape(subject) || source == regex::escape(subject);
        self.pattern.as_ref().is_some_and(|pattern| spelt(&pattern.source))
    }
}

/// `url` with its port, even if that is the default.
pub(crate) fn with_port(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    if authority.rsplit(']').next().is_some_and(|end| end.contains(':')) {
        return url.to_owned();
    }
    format!("{scheme}://{authority}:{}{path}", if scheme == "https" { 443 } else { 80 })
}

fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        '\n' => "\\n".to_owned(),
        '\r' => "\\r".to_owned(),
        c if r"\.+*?()|[]{}^$".contains(c) => format!("\\{c}"),
        c => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

fn wildcard(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let rest = rest.trim_start_matches('*');
    let tails = |tail: &str| (0..=tail.len()).filter_map(|skip| tail.get(skip..)).any(|end| wildcard(rest, end));
    name.strip_prefix(start).is_some_and(tails)
}

impl FromStr for Rule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let text = text.trim();
        let fault = |cause: String| RuleError { rule: text.to_owned(), cause };
        let (name, source) = match text.split_once('(') {
            Some((name, rest)) => {
                (name.trim(), Some(rest.strip_suffix(')').ok_or_else(|| fault("must end with `)`".into()))?))
            }
            None => (text, None),
        };
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.*".contains(c)) {
            return Err(fault("must be `Tool` or `Tool(regex)` with plain brackets, as in `Bash(npm test)`".into()));
        }
        let compile = |source: &str| {
            RegexBuilder::new(source).dot_matches_new_line(true).build().map_err(|error| {
                let cause = error.to_string();
                let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                fault(format!(
                    "has a faulty regex ({cause}). Write `.*` for any text, and `\\` before a literal bracket"
                ))
            })
        };
        let pattern = match source {
            None | Some("*") => None,
            Some("") => return Err(fault("has nothing in its brackets. Write `*` to match anything".into())),
            Some(source) => {
                let anywhere = compile(source)?;
                Some(Pattern { source: source.into(), anywhere, whole: compile(&format!(r"\A(?:{source})\z"))? })
            }
        };
        Ok(Self { text: text.into(), name: name.to_ascii_lowercase(), pattern })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        // Parsing inside the visitor gives a fault the line of the rule itself.
        impl serde::de::Visitor<'_> for Text {
            type Value = Rule;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a rule such as \"Bash(npm test)\"")
            }

            fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Rule, E> {
                text.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Text)
    }
}
