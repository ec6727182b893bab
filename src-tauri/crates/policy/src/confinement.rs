//! What auto mode makes of a command, given where it would run.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Decision, Judge, Kind, Mode, Reason, Ruling, Verdict};

/// Where a command would run in auto mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Confinement {
    Sandbox,
    /// In the sandbox, with no snapshot to undo it by.
    Unrecorded,
    /// Outside the sandbox, because the model asks for that or the tool needs it.
    Outside,
    /// Outside the sandbox, because there is none.
    Unavailable {
        obstacle: SandboxObstacle,
    },
}

/// Why there is no sandbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SandboxObstacle {
    /// CodeDrop has none for this system.
    Unsupported,
    NotInstalled,
    /// AppArmor keeps bubblewrap from making namespaces, as on Ubuntu 24.04.
    Restricted,
    /// It does not start, as in most containers.
    Refused,
    /// It started, and let a write through.
    Leaky,
    /// The project is the user's home folder, or holds it.
    HoldsHome,
    /// `.git` or a configuration name is a link, which no mount can keep in its place.
    ProtectedLink,
    /// The project has too many paths to hide or to make read-only.
    Crowded,
    /// Its files could not be made.
    Unprepared,
}

impl SandboxObstacle {
    /// Whether it holds for every project, so that no command can have brought it about.
    pub fn is_of_machine(self) -> bool {
        matches!(self, Self::Unsupported | Self::NotInstalled | Self::Restricted | Self::Refused | Self::Leaky)
    }
}

impl fmt::Display for SandboxObstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unsupported => "CodeDrop has none for this system",
            Self::NotInstalled => "bubblewrap is not installed",
            Self::Restricted => "AppArmor restricts bubblewrap",
            Self::Refused => "the system refuses to start one",
            Self::Leaky => "it let a trial write through",
            Self::HoldsHome => "the project holds the home folder",
            Self::ProtectedLink => "`.git` or CodeDrop's configuration is a link",
            Self::Crowded => "the project has too many secret, ignored or large paths to protect",
            Self::Unprepared => "it could not be set up",
        })
    }
}

impl Confinement {
    /// Whether the command runs in the sandbox.
    pub fn is_sandboxed(self) -> bool {
        matches!(self, Self::Sandbox | Self::Unrecorded)
    }

    /// `None` for a command in `folder` that only reads, and so runs from its words as in every mode.
    ///
    /// Git obeys the repository that it finds, and in a subfolder that may be one which a command has made.
    pub fn needed_by(self, ruling: &Ruling, folder: &str) -> Option<Self> {
        let Some(pipelines) = ruling.read_only.as_ref().filter(|_| self != Self::Outside) else { return Some(self) };
        let mut programs = pipelines.iter().flat_map(|pipeline| &pipeline.programs).filter_map(|words| words.first());
        let has_no_sandbox = matches!(self, Self::Unavailable { obstacle } if obstacle.is_of_machine());
        (!folder.is_empty() && !has_no_sandbox && programs.any(|program| program == "git")).then_some(self)
    }
}

impl Judge<'_> {
    /// Amends what the rules say of `line`. Blocks, `deny` and `ask` hold, wherever it runs.
    pub(crate) fn confine(&self, ruling: &mut Ruling, confinement: Confinement, line: &str) {
        let Decision { verdict, reason, .. } = &ruling.decision;
        if self.policy.mode != Mode::Auto || *verdict == Verdict::Deny {
            return;
        }
        let is_asked_by_rule = *verdict == Verdict::Ask && matches!(reason, Reason::Rule { .. });
        let (verdict, reason) = match confinement {
            Confinement::Outside => (Verdict::Ask, Reason::LeavesSandbox),
            Confinement::Unavailable { obstacle } if !obstacle.is_of_machine() => {
                (Verdict::Ask, Reason::NoSandbox { obstacle })
            }
            _ if is_asked_by_rule => return,
            Confinement::Sandbox => (Verdict::Allow, Reason::Sandboxed),
            Confinement::Unrecorded => (Verdict::Ask, Reason::NoSnapshot),
            // On a machine with no sandbox the user's `allow` rules count, as they do in `acceptEdits` mode.
            Confinement::Unavailable { obstacle } => {
                if matches!(reason, Reason::Mode { .. } | Reason::NotUnderstood) {
                    ruling.decision.reason = Reason::NoSandbox { obstacle };
                }
                return;
            }
        };
        ruling.overrule(Decision::new(verdict, reason, line));
    }

    /// Whether any `ask` or `deny` rule is about accesses of this kind.
    pub fn restricts(&self, kind: Kind) -> bool {
        [Verdict::Ask, Verdict::Deny].into_iter().any(|verdict| self.ruled(verdict, kind, "", |_| true).is_some())
    }

    /// Absolute paths at or beneath which a `deny` rule may cover reading something outside the project.
    pub fn denied_outside_roots(&self) -> Vec<String> {
        let denying = self.policy.rules.iter().filter(|listed| listed.verdict == Verdict::Deny);
        let matchers = denying.flat_map(|listed| listed.rule.matchers(Verdict::Deny, Kind::Read, &[]));
        matchers.filter_map(|matcher| matcher.outside_root()).collect()
    }
}
