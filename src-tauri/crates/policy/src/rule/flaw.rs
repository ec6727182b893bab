//! What can be wrong with a rule.

use std::fmt;

use serde::Serialize;

use super::spelling::{cleaned, has_wildcard};
use super::{Kind, KnownTool, Rule, Subject, address, path};
use crate::shell::Script;
use crate::{Dialect, Verdict};

/// Tools of other agents that do something which no model can do here.
const ABSENT_TOOLS: [&str; 17] = [
    "AskUserQuestion",
    "CronCreate",
    "CronDelete",
    "CronList",
    "EnterWorktree",
    "ExitWorktree",
    "ListMcpResourcesTool",
    "MCPSearch",
    "ReadMcpResourceTool",
    "SlashCommand",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
];
const MAX_TYPING_SLIPS: usize = 2;

/// Why a text is no rule, or why a rule can never match. It is shown after the words "the rule `…`".
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
pub enum RuleFlaw {
    /// What stands before the brackets is not a name.
    Malformed,
    Unclosed,
    Empty,
    FaultyRegex {
        cause: String,
    },
    UnknownTool {
        /// The known name that was probably meant.
        nearest: Option<String>,
    },
    /// It names another agent's tool, and nothing here does what that does.
    AbsentTool,
    /// It has a pattern, and its tool has no path, command or address to match.
    NothingToMatch,
    /// It allows a line of several commands, which are judged one by one.
    SeveralCommands,
    /// It lists several patterns.
    SeveralPatterns,
    /// It starts with gitignore's `!`.
    Negated,
    FaultyDomain,
    /// It allows a path that no tool can reach.
    OutsideProject,
}

impl RuleFlaw {
    /// Whether an `ask` or `deny` rule with this flaw lets through what its author meant to hold back.
    pub fn loosens(&self) -> bool {
        *self != Self::AbsentTool
    }
}

impl fmt::Display for RuleFlaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed => "must be `Tool` or `Tool(pattern)` with plain brackets, as in `Bash(npm test)`",
            Self::Unclosed => "must end with `)`",
            Self::Empty => "has nothing in its brackets. Write `*` to match anything",
            Self::FaultyRegex { cause } => {
                return write!(f, "has a faulty regex ({cause}). Write `\\` before a literal bracket");
            }
            Self::UnknownTool { nearest: Some(name) } => return write!(f, "names no tool. The nearest is `{name}`"),
            Self::UnknownTool { nearest: None } => {
                "names no tool. Start it with `Read`, `Edit`, `Bash`, `WebFetch`, `mcp__SERVER` or a tool's name"
            }
            Self::AbsentTool => "names a tool that CodeDrop does not have, so it does nothing",
            Self::NothingToMatch => {
                "never matches, since that tool has no path, command or address. Leave out the brackets"
            }
            Self::SeveralCommands => {
                "never matches, since each command of a line is judged alone. Write a rule for each"
            }
            Self::SeveralPatterns => "lists several patterns. Write a rule for each",
            Self::Negated => "starts with `!`, but a rule cannot make an exception. Name the paths that it is about",
            Self::FaultyDomain => "names no domain. Write one in ASCII, as in `domain:example.com` or its `xn--` form",
            Self::OutsideProject => "never matches, since tools reach nothing outside the project",
        })
    }
}

impl Rule {
    /// Why this rule can never match in the list of `verdict`, if so. It must be [in context](Self::in_context), with
    /// the same `tools`.
    pub fn flaw(&self, verdict: Verdict, tools: &[KnownTool]) -> Option<RuleFlaw> {
        self.flaw_in_name(tools).or_else(|| self.flaw_in_pattern(self.pattern.as_deref()?, verdict))
    }

    fn flaw_in_name(&self, tools: &[KnownTool]) -> Option<RuleFlaw> {
        let name = &self.name;
        // Which MCP tools there are is known only once their servers run, and a wildcard may stand for them.
        if name.kind().is_some() || !name.tools.is_empty() || name.is_mcp() || name.has_wildcard() {
            return None;
        }
        if ABSENT_TOOLS.iter().any(|absent| name.resembles(absent)) {
            return Some(RuleFlaw::AbsentTool);
        }
        let kinds = Kind::NAMED.iter().flat_map(|kind| kind.names());
        let known = kinds.chain(tools.iter().flat_map(|tool| tool.names.iter().chain(tool.foreign_names)));
        Some(RuleFlaw::UnknownTool { nearest: nearest(&name.typed, known.copied()).map(str::to_owned) })
    }

    fn flaw_in_pattern(&self, pattern: &str, verdict: Verdict) -> Option<RuleFlaw> {
        let name = &self.name;
        let sees_only_names = name.is_one_mcp_tool()
            || !name.has_wildcard() && !name.tools.is_empty() && name.tools.iter().all(|tool| tool.kind == Kind::Call);
        if sees_only_names {
            let mut names = name.tools.iter().flat_map(|tool| tool.names.iter().copied()).chain([name.typed.as_str()]);
            let matches = |own| self.matchers(Verdict::Deny, Kind::Call, &[own]).any(|way| way.matches_anywhere(own));
            return (!names.any(matches)).then_some(RuleFlaw::NothingToMatch);
        }
        let allows = verdict == Verdict::Allow;
        let subjects = [Subject::Path, Subject::Command, Subject::Address];
        let [subject] = subjects.into_iter().filter(|subject| name.is_about(*subject)).collect::<Vec<_>>()[..] else {
            return None;
        };
        let meant = cleaned(pattern, subject);
        let mut plain = self.plain.iter().filter(|(about, _)| *about == subject).map(|(_, matcher)| matcher);
        match subject {
            Subject::Path if meant.starts_with('!') && meant.contains(['*', '/']) => Some(RuleFlaw::Negated),
            Subject::Path if meant.contains(", ") && has_wildcard(&meant) => Some(RuleFlaw::SeveralPatterns),
            Subject::Path if allows && path::is_absolute(&meant) && plain.all(|matcher| matcher.only_tightens()) => {
                Some(RuleFlaw::OutsideProject)
            }
            Subject::Command if meant.contains(":*,") => Some(RuleFlaw::SeveralPatterns),
            Subject::Command if allows && is_several_commands(&meant) => Some(RuleFlaw::SeveralCommands),
            Subject::Address if address::domain_of(&meant).is_some() && plain.next().is_none() => {
                Some(RuleFlaw::FaultyDomain)
            }
            _ => None,
        }
    }

    /// Whether a pattern that is no regex still has a meaning. `ls:*), Bash(cat:*` is two rules in one string.
    pub(super) fn has_usable_plain_reading(&self) -> bool {
        let pattern = self.pattern.as_deref().unwrap_or_default();
        let closes_first = pattern.find(')').is_some_and(|close| pattern.find('(').is_some_and(|open| close < open));
        !closes_first && self.plain.iter().any(|(_, matcher)| matcher.is_valid())
    }
}

/// Whether a pattern is a line of plain commands with an operator between them.
fn is_several_commands(pattern: &str) -> bool {
    let has_operator = [" && ", "; "].iter().any(|operator| pattern.contains(operator));
    // A backslash marks a line that was saved whole, because it has something in it that rules cannot judge.
    has_operator && !pattern.contains(['\\', '|']) && {
        let script = Script::parse(pattern.strip_suffix(":*").unwrap_or(pattern), Dialect::Posix);
        script.pipelines.is_some() && script.commands.len() > 1
    }
}

/// The one of `known` that `typed` is a slip of the fingers for, whatever its letter case.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let slips = |name: &str| {
        let is_comparable = typed.len().abs_diff(name.len()) <= MAX_TYPING_SLIPS;
        let slips = is_comparable.then(|| strsim::osa_distance(&typed, &name.to_lowercase()))?;
        (slips <= MAX_TYPING_SLIPS.min(name.len() / 3)).then_some(slips)
    };
    known.into_iter().filter_map(|name| Some((slips(name)?, name))).min().map(|(_, name)| name)
}
