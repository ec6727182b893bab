//! `Tool` and `Tool(pattern)`.

mod address;
mod command;
mod flaw;
mod matcher;
mod name;
mod path;
mod spelling;

use std::fmt;
use std::str::FromStr;

pub use flaw::{RuleFlaw, nearest};
pub(crate) use matcher::Matcher;
pub use name::KnownTool;
use name::Name;
pub(crate) use path::{is_under_home, outside_path};
use serde::{Deserialize, Deserializer};

use crate::Verdict;

/// A longer pattern is a command line that was saved whole, and is only ever a regex.
const MAX_PLAIN_BYTES: usize = 1024;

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

/// What a pattern is matched against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Subject {
    Path,
    Command,
    Address,
}

impl Kind {
    const NAMED: [Self; 4] = [Self::Read, Self::Change, Self::Command, Self::Fetch];

    /// The names by which a rule covers this kind. `Edit` and `Write` are one kind, so that no way of changing a file
    /// slips past either.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Read => &["Read"],
            Self::Change => &["Edit", "Write"],
            Self::Command => &["Bash"],
            Self::Fetch => &["WebFetch"],
            Self::Call => &[],
        }
    }

    fn subject(self) -> Subject {
        match self {
            Self::Read | Self::Change | Self::Call => Subject::Path,
            Self::Command => Subject::Command,
            Self::Fetch => Subject::Address,
        }
    }
}

/// Why a text is not a rule.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the rule `{rule}` {flaw}")]
pub struct RuleError {
    rule: String,
    flaw: RuleFlaw,
}

impl RuleError {
    /// The text that was refused.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// What is wrong with the text.
    pub fn flaw(&self) -> &RuleFlaw {
        &self.flaw
    }
}

/// What a rule's text cannot tell: where the project lies, and which tools there are.
#[derive(Debug, Clone, Copy)]
pub struct RuleContext<'a> {
    /// The project's absolute path.
    pub root: &'a str,
    /// The absolute path of the user's home.
    pub home: &'a str,
    pub tools: &'a [KnownTool],
}

/// One entry of an `allow`, `ask` or `deny` list.
///
/// A rule has up to two readings, and matches what either matches:
///
/// - Its **regex reading** takes the name as one of ours, and the brackets as a regex.
/// - Its **plain reading** exists where the author plainly wrote something else: a glob, a command prefix, a domain,
///   another agent's name for a tool, or text with invisible characters in it.
///
/// Both are kept because many texts are valid either way, and a rule must not stop matching what it has matched. For
/// the same reason an `allow` rule must not start to match more behind its owner's back: whoever loads one that may be
/// older than its plain reading calls [`Rule::unconfirmed`], until the user has agreed.
///
/// Parsing needs nothing but the text. [`Rule::in_context`] then gives absolute paths and the names of tools their
/// meaning, and [`Rule::flaw`] says whether the rule can match at all.
#[derive(Debug, Clone)]
pub struct Rule {
    text: String,
    name: Name,
    /// The text in the brackets. `None` matches anything.
    pattern: Option<String>,
    /// `None` if the pattern is not a valid regex.
    regex: Option<Matcher>,
    plain: Vec<(Subject, Matcher)>,
    /// Whether the plain reading may allow.
    confirmed: bool,
}

impl Rule {
    /// The rule that matches `subject` and nothing else.
    pub fn exact(kind: Kind, subject: &str) -> String {
        match kind.names().first() {
            Some(name) => format!("{name}({})", escape(subject)),
            None => subject.to_owned(),
        }
    }

    /// The rule for the subjects that begin with `start`, and go on as the regex `rest` says.
    pub(crate) fn beginning(kind: Kind, start: &str, rest: &str) -> String {
        format!("{}({}{rest})", kind.names().first().unwrap_or(&"*"), escape(start))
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

    /// This rule as it holds in one project.
    #[must_use]
    pub fn in_context(mut self, context: &RuleContext<'_>) -> Self {
        self.name.resolve(context.tools);
        self.plain = self.plain_readings(Some(context));
        self
    }

    /// This rule, allowing only what its regex reading allows. As an `ask` or `deny` rule it is unchanged.
    #[must_use]
    pub fn unconfirmed(self) -> Self {
        Self { confirmed: false, ..self }
    }

    /// Whether this is an [unconfirmed](Self::unconfirmed) rule that would allow more once it is confirmed.
    pub fn awaits_confirmation(&self) -> bool {
        let allows_plainly = self.plain.iter().any(|(_, matcher)| !matcher.only_tightens());
        !self.confirmed && (allows_plainly || self.name.is_foreign())
    }

    /// Whether it names a kind of effect, such as `Bash`, rather than a tool.
    pub fn names_a_kind(&self) -> bool {
        self.name.kind().is_some()
    }

    /// The one MCP server that it is about, if it names one.
    pub fn mcp_server(&self) -> Option<&str> {
        self.name.mcp_server()
    }

    /// The ways in which this rule, standing in the list of `verdict`, can match an effect of one of `tool`'s calls.
    pub(crate) fn matchers(&self, verdict: Verdict, kind: Kind, tool: &[&str]) -> impl Iterator<Item = &Matcher> {
        let tightens = verdict != Verdict::Allow;
        let plain_counts = tightens || self.confirmed;
        let covered = self.name.covers(kind, tool) || plain_counts && self.name.covers_plainly(kind, tool, tightens);
        let plain = self.plain.iter().filter(move |(subject, matcher)| {
            plain_counts && *subject == kind.subject() && (tightens || !matcher.only_tightens())
        });
        self.regex.iter().chain(plain.map(|(_, matcher)| matcher)).filter(move |_| covered)
    }

    fn plain_readings(&self, context: Option<&RuleContext<'_>>) -> Vec<(Subject, Matcher)> {
        let Some(pattern) = self.pattern.as_deref().filter(|pattern| pattern.len() <= MAX_PLAIN_BYTES) else {
            return Vec::new();
        };
        let mut readings = Vec::new();
        for subject in [Subject::Path, Subject::Command, Subject::Address] {
            let is_named = self.name.is_about(subject);
            // A rule for a tool also sees the files that the tool touches.
            let sees_files = subject == Subject::Path && self.name.kind().is_none();
            if is_named || sees_files {
                let matchers = spelling::plain_matchers(pattern, subject, context).into_iter();
                readings.extend(matchers.map(|matcher| (subject, matcher.only_tightening_if(!is_named))));
            }
        }
        readings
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

/// Escapes less than [`regex::escape`], since people read the rules that are made with it.
fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        '\n' => "\\n".to_owned(),
        '\r' => "\\r".to_owned(),
        c if r"\.+*?()|[]{}^$".contains(c) => format!("\\{c}"),
        c => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

impl FromStr for Rule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let text = text.trim();
        let error = |flaw| RuleError { rule: text.to_owned(), flaw };
        let (name, pattern) = match text.split_once('(') {
            Some((name, rest)) => {
                let closed = rest.rsplit_once(')').filter(|(_, after)| spelling::visible(after).trim().is_empty());
                let (pattern, _) = closed.ok_or_else(|| error(RuleFlaw::Unclosed))?;
                (name, Some(pattern))
            }
            None => (text, None),
        };
        let name = Name::parse(name).ok_or_else(|| error(RuleFlaw::Malformed))?;
        let pattern = match pattern {
            Some("") => return Err(error(RuleFlaw::Empty)),
            None | Some("*") => name.implied_pattern(),
            pattern => pattern,
        };
        let pattern = pattern.map(str::to_owned);
        let mut rule = Self { text: text.into(), name, pattern, regex: None, plain: Vec::new(), confirmed: true };
        rule.plain = rule.plain_readings(None);
        match rule.pattern.as_deref().map_or_else(|| Ok(Matcher::anything()), Matcher::typed) {
            Ok(regex) => rule.regex = Some(regex),
            Err(_) if rule.has_usable_plain_reading() => {}
            Err(cause) => return Err(error(RuleFlaw::FaultyRegex { cause })),
        }
        Ok(rule)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
