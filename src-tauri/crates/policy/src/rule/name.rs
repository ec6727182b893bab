//! The part of a rule before its brackets.

use super::spelling::visible;
use super::{Kind, Subject};

const NOTEBOOK_NAMES: [(&str, Kind); 2] = [("NotebookEdit", Kind::Change), ("NotebookRead", Kind::Read)];
/// What other agents call our kinds of effect.
const FOREIGN_NAMES: [(&str, Kind); 3] =
    [("MultiEdit", Kind::Change), ("PowerShell", Kind::Command), ("Shell", Kind::Command)];
const MCP_PREFIX: &str = "mcp__";

/// A built-in tool, as rules see it.
#[derive(Debug, Clone)]
pub struct KnownTool {
    /// Its name, then its aliases.
    pub names: Vec<&'static str>,
    /// What other agents call it.
    pub foreign_names: &'static [&'static str],
    /// What the brackets of a rule that names it are about. [`Kind::Call`] if they see nothing but its name.
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub(super) struct Name {
    /// As it was typed, less any invisible characters. Letter case does not count.
    pub typed: String,
    /// The built-in tools that it names. Empty until it is resolved.
    pub tools: Vec<KnownTool>,
}

impl Name {
    pub fn parse(typed: &str) -> Option<Self> {
        let typed = visible(typed).trim().to_owned();
        let is_name = !typed.is_empty() && typed.chars().all(|c| c.is_alphanumeric() || "_-.*".contains(c));
        is_name.then_some(Self { typed, tools: Vec::new() })
    }

    /// Finds the tools that it names, as ours or as another agent's.
    pub fn resolve(&mut self, tools: &[KnownTool]) {
        let is_kind = self.kind().is_some();
        let is_named = |tool: &&KnownTool| {
            let mut names = tool.names.iter().chain(tool.foreign_names);
            self.covers(Kind::Call, &tool.names) || names.any(|name| self.resembles(name))
        };
        self.tools = tools.iter().filter(|tool| !is_kind && is_named(tool)).cloned().collect();
    }

    /// The kind of effect that it names, by our word or another agent's.
    pub fn kind(&self) -> Option<Kind> {
        let own = Kind::NAMED.into_iter().flat_map(|kind| kind.names().iter().map(move |name| (*name, kind)));
        let mut names = own.chain(FOREIGN_NAMES).chain(NOTEBOOK_NAMES);
        names.find(|(name, _)| self.resembles(name)).map(|(_, kind)| kind)
    }

    /// The pattern that this name stands for when the rule gives none.
    pub fn implied_pattern(&self) -> Option<&'static str> {
        NOTEBOOK_NAMES.iter().any(|(name, _)| self.resembles(name)).then_some("*.ipynb")
    }

    /// Whether a pattern after this name may be about `subject`.
    pub fn is_about(&self, subject: Subject) -> bool {
        match self.kind() {
            Some(kind) => kind.subject() == subject,
            None if self.tools.is_empty() || self.has_wildcard() => true,
            None => self.tools.iter().any(|tool| tool.kind.subject() == subject),
        }
    }

    /// Whether it covers something only in its plain reading.
    pub fn is_foreign(&self) -> bool {
        self.kind().is_some_and(|kind| !self.covers(kind, &[]))
            || self.tools.iter().any(|tool| !self.covers(Kind::Call, &tool.names))
    }

    pub fn has_wildcard(&self) -> bool {
        self.typed.contains('*')
    }

    /// Whether it is `SERVER__TOOL`, `mcp__SERVER` or `mcp__SERVER__TOOL`.
    pub fn is_mcp(&self) -> bool {
        self.typed.contains("__")
    }

    /// Whether it is `mcp__SERVER__TOOL`, with no wildcard.
    pub fn is_one_mcp_tool(&self) -> bool {
        !self.has_wildcard() && self.is_mcp() && !self.is_mcp_server()
    }

    /// The server of `mcp__SERVER` or `mcp__SERVER__TOOL`, unless its name has a wildcard.
    pub fn mcp_server(&self) -> Option<&str> {
        let server = self.typed.strip_prefix(MCP_PREFIX)?.split("__").next()?;
        (!server.contains('*')).then_some(server)
    }

    fn is_mcp_server(&self) -> bool {
        self.typed.to_ascii_lowercase().strip_prefix(MCP_PREFIX).is_some_and(|server| !server.contains("__"))
    }

    /// Whether it names this kind of effect, or one of `tool`'s names, in our own words.
    pub fn covers(&self, kind: Kind, tool: &[&str]) -> bool {
        let pattern = self.typed.to_ascii_lowercase();
        kind.names().iter().chain(tool).any(|name| matches_wildcard(&pattern, &name.to_ascii_lowercase()))
    }

    /// Whether it names this kind of effect, or this tool, in another agent's words.
    pub fn covers_plainly(&self, kind: Kind, tool: &[&str], tightens: bool) -> bool {
        let is_of_server = || {
            let start = format!("{}__", self.typed.to_ascii_lowercase());
            self.is_mcp_server() && tool.iter().any(|name| name.to_ascii_lowercase().starts_with(&start))
        };
        self.kind() == Some(kind)
            || self.tools.iter().any(|known| known.names.iter().any(|name| tool.contains(name)))
            || tightens && is_of_server()
    }

    /// Whether it is `name` but for letter case and separators, as `WebSearch` is `web_search`.
    pub fn resembles(&self, name: &str) -> bool {
        let letters = |name| str::chars(name).filter(|c| !"_-".contains(*c)).map(|c| c.to_ascii_lowercase());
        letters(&self.typed).eq(letters(name))
    }
}

fn matches_wildcard(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(inner) = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) else { return false };
    middle.split('*').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}
