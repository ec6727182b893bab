//! What the policy answers, and why.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use unicode_normalization::UnicodeNormalization;

use crate::SandboxObstacle;

/// How much runs without asking. The order is from strictest to loosest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    /// Reads run; changes and commands are hidden and denied.
    Plan,
    /// Reads run; changes and commands ask.
    #[default]
    Default,
    /// Reads and file changes run; commands ask.
    AcceptEdits,
    /// Reads and file changes run; commands run in a sandbox, and ask where there is none.
    Auto,
    /// Everything runs, except built-in blocks and `deny` rules.
    Bypass,
}

impl Mode {
    /// Every mode, in the order in which they are listed.
    pub const EVERY: [Self; 5] = [Self::Default, Self::AcceptEdits, Self::Auto, Self::Plan, Self::Bypass];
    /// The modes of release 0.1.0.
    #[deprecated = "it lacks `Auto`; use `Mode::EVERY`"]
    pub const ALL: [Self; 4] = [Self::Default, Self::AcceptEdits, Self::Plan, Self::Bypass];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Default => "default",
            Self::AcceptEdits => "acceptEdits",
            Self::Auto => "auto",
            Self::Bypass => "bypass",
        }
    }

    /// The mode that a person means by `typed`, in any letter case and in Claude Code's words too.
    pub fn meant(typed: &str) -> Option<Self> {
        let word: String = typed.nfkc().filter(|c| c.is_alphanumeric()).collect();
        let is = |name: &str| word.eq_ignore_ascii_case(name);
        let foreign = [("bypassPermissions", Self::Bypass), ("manual", Self::Default)];
        let mut names = Self::EVERY.into_iter().map(|mode| (mode.as_str(), mode)).chain(foreign);
        names.find(|(name, _)| is(name)).map(|(_, mode)| mode)
    }

    /// The mode whose name is exactly `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::EVERY.into_iter().find(|mode| mode.as_str() == name)
    }
}

/// An answer of the policy, and the list that a rule stands in. The order is from loosest to strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

/// Where a rule or a mode comes from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Origin {
    /// A settings file in the project, by its project-relative path.
    ProjectFile {
        path: String,
    },
    /// The settings file in the user's configuration folder.
    UserFile {
        path: String,
    },
    /// The user's own choice for this project, kept in their data.
    Saved,
    /// The user's own choice for one conversation.
    Conversation,
    /// The user's own choice for one task.
    Task,
    /// A command-line flag.
    Flag,
    BuiltIn,
}

/// What is refused in every mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Wipe,
    Disk,
    ForcePush,
    UserRules,
    OutsideProject,
}

/// Why a decision fell as it did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Reason {
    Blocked {
        block: Block,
    },
    Rule {
        rule: String,
        origin: Origin,
    },
    Mode {
        mode: Mode,
    },
    /// Reads run in every mode.
    Read,
    ReadOnlyCommand,
    /// The command line has a substitution, a redirection, an expansion or other syntax that rules cannot judge.
    NotUnderstood,
    SecretFile,
    /// `.git` and CodeDrop's own configuration.
    ProtectedFile,
    /// A command names something outside the project.
    OutsideProject,
    /// Git and pip run a project's configuration, so they are read-only only in a trusted project.
    NeedsTrust,
    /// An address on this computer or its network.
    PrivateAddress,
    /// Leaving plan mode and undoing are the user's to decide.
    UserDecides,
    /// Auto mode runs a command in its sandbox.
    Sandboxed,
    /// A command is to run outside auto mode's sandbox.
    LeavesSandbox,
    /// The project is too large for the snapshot by which a command is undone.
    NoSnapshot,
    NoSandbox {
        obstacle: SandboxObstacle,
    },
}

/// The policy's answer about one thing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Decision {
    pub verdict: Verdict,
    pub reason: Reason,
    /// The path, command or tool that the reason is about.
    pub subject: String,
}

impl Decision {
    pub fn new(verdict: Verdict, reason: Reason, subject: impl Into<String>) -> Self {
        Self { verdict, reason, subject: subject.into() }
    }

    /// The strictest of `decisions`; the first one among equals.
    pub fn strictest(decisions: impl IntoIterator<Item = Self>) -> Option<Self> {
        decisions.into_iter().reduce(|kept, next| if next.verdict > kept.verdict { next } else { kept })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ProjectFile { path } => path,
            Self::UserFile { .. } => "the user's settings",
            Self::Saved => "the rules saved for this project",
            Self::Conversation => "the rules saved for this conversation",
            Self::Task => "the rules saved for this task",
            Self::Flag => "the command line",
            Self::BuiltIn => "the built-in defaults",
        })
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = &self.subject;
        let verb = match self.verdict {
            Verdict::Allow => "allows",
            Verdict::Ask => "asks about",
            Verdict::Deny => "denies",
        };
        match &self.reason {
            Reason::Blocked { block } => {
                let what = match block {
                    Block::Wipe => "would wipe the root or home directory",
                    Block::Disk => "would format or overwrite a disk",
                    Block::ForcePush => "is a force push",
                    Block::UserRules => "holds the user's own rules, which only the user may change",
                    Block::OutsideProject => "is outside the project",
                };
                write!(f, "`{subject}` {what}, so it is blocked in every mode")
            }
            Reason::Rule { rule, origin } => write!(f, "the rule {rule} in {origin} {verb} `{subject}`"),
            Reason::Mode { mode } => write!(f, "{} mode {verb} `{subject}`", mode.as_str()),
            Reason::Read => write!(f, "reading runs in every mode"),
            Reason::ReadOnlyCommand => write!(f, "`{subject}` only reads"),
            Reason::NotUnderstood => {
                write!(f, "`{subject}` has a redirection, substitution or expansion, which rules cannot judge")
            }
            Reason::SecretFile => write!(f, "`{subject}` may hold secrets"),
            Reason::ProtectedFile => write!(f, "`{subject}` configures git or CodeDrop"),
            Reason::OutsideProject => write!(f, "`{subject}` is outside the project"),
            Reason::NeedsTrust => write!(f, "`{subject}` runs by itself only in a trusted project"),
            Reason::PrivateAddress => write!(f, "`{subject}` is on the user's own computer or network"),
            Reason::Sandboxed => write!(f, "`{subject}` runs in the sandbox"),
            Reason::LeavesSandbox => write!(f, "`{subject}` would run outside the sandbox"),
            Reason::NoSnapshot => write!(f, "`{subject}` could not be undone, as the project is too large to snapshot"),
            Reason::NoSandbox { obstacle } => write!(f, "there is no sandbox for `{subject}`, because {obstacle}"),
            Reason::UserDecides => write!(f, "`{subject}` is the user's to decide"),
        }
    }
}
