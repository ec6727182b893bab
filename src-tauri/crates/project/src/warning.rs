//! What the user should know of their configuration, although it stops nothing.

use codedrop_policy::RuleFlaw;
use serde::Serialize;

/// Something in the configuration that has no effect, or less than its author may think.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ConfigWarning {
    /// As `file:line`. `None` for a rule in the user's data, and where the cause names its own file.
    pub place: Option<String>,
    pub cause: WarningCause,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum WarningCause {
    UnknownKey {
        key: String,
        /// The key that was probably meant.
        nearest: Option<String>,
    },
    /// Another agent's mode, in whose place `default` counts.
    ForeignMode { mode: String },
    /// A rule that can never match.
    VoidRule { rule: String, flaw: RuleFlaw },
    /// A rule for an MCP server that is not defined.
    UnknownServer { rule: String },
    /// An `allow` rule that counts only as a regex until the user confirms its plain reading.
    UnconfirmedRule { rule: String },
    /// A skill, subagent, command or guidance file that is left out. The problem names the file.
    UnusableFile { problem: String },
}

impl ConfigWarning {
    pub(crate) fn at(place: impl Into<Option<String>>, cause: WarningCause) -> Self {
        Self { place: place.into(), cause }
    }

    /// The rule that confirming would let count as it is written.
    pub fn rule_to_confirm(&self) -> Option<&str> {
        if let WarningCause::UnconfirmedRule { rule } = &self.cause { Some(rule) } else { None }
    }

    /// This warning, with what it quotes of the configuration passed through `mask`.
    #[must_use]
    pub fn masked(mut self, mask: impl FnOnce(&str) -> String) -> Self {
        let (WarningCause::UnknownKey { key: quoted, .. }
        | WarningCause::ForeignMode { mode: quoted }
        | WarningCause::VoidRule { rule: quoted, .. }
        | WarningCause::UnknownServer { rule: quoted }
        | WarningCause::UnconfirmedRule { rule: quoted }
        | WarningCause::UnusableFile { problem: quoted }) = &mut self.cause;
        *quoted = mask(quoted);
        self
    }
}
