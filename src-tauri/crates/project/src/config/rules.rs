//! The rules that count in a project, each checked as it is added.

use std::collections::BTreeSet;
use std::path::Path;

use codedrop_policy::{Origin, Rule, RuleContext, RuleFlaw, Verdict};
use codedrop_protocol::one_line;

use super::Report;
use crate::surroundings::home;
use crate::{ConfigWarning, WarningCause};

#[derive(Debug, Clone)]
pub struct ConfiguredRule {
    pub verdict: Verdict,
    pub rule: Rule,
    pub origin: Origin,
    /// Its row, if the user saved it.
    pub id: Option<i64>,
    /// `false` while it is ignored for lack of trust.
    pub active: bool,
}

/// Which `allow` rules may count in their plain reading, such as a glob's, by their text.
///
/// A rule that was saved when every pattern was a regex allows less as a regex than as a glob. Its owner has not seen
/// it do more, so it does more only once they have confirmed it.
#[derive(Debug, Clone, Default)]
pub struct Confirmations {
    /// The project's own rules that the user typed in the app, saw when they gave trust, or confirmed.
    pub of_project: BTreeSet<String>,
    /// The rules in the user's settings that still wait. Any that was written there later counts at once. `None` until
    /// that file has been read for the first time, and then all wait.
    pub waiting_of_user: Option<BTreeSet<String>>,
}

/// Gives rules their meaning in one project, and reports those that will not do what they seem to.
pub(super) struct RuleReview<'a> {
    pub root: &'a Path,
    pub confirmations: &'a Confirmations,
    /// A flag vouches for all that the project's files ask for.
    pub trusted_by_flag: bool,
}

impl RuleReview<'_> {
    /// `place` is the file and line of a rule that was typed in a file.
    pub fn review(&self, configured: ConfiguredRule, place: Option<String>, report: &mut Report) -> ConfiguredRule {
        let ConfiguredRule { verdict, rule, origin, active, .. } = configured.clone();
        let (mut rule, flaw) = examine(rule, verdict, self.root);
        let text = rule.to_string();
        if verdict == Verdict::Allow && !self.is_confirmed(&text, &origin) {
            rule = rule.unconfirmed();
        }
        match flaw {
            Some(flaw) if verdict == Verdict::Deny && flaw.loosens() => {
                let remedy = if origin == Origin::Saved { ". It can be removed on the Permissions page" } else { "" };
                let place = place.unwrap_or_else(|| origin.to_string());
                report.stop(format!("{place}: the rule `{}` {flaw}{remedy}", one_line(&text, 200)));
            }
            // The user's own settings are for every project, and this path may lie in another.
            Some(RuleFlaw::OutsideProject) if matches!(origin, Origin::UserFile { .. }) => {}
            Some(flaw) => report.warn(ConfigWarning::at(place, WarningCause::VoidRule { rule: text, flaw })),
            None if active && rule.awaits_confirmation() => {
                // Each of these must be listed, however many there are, or it could not be confirmed.
                report.warnings.push(ConfigWarning::at(place, WarningCause::UnconfirmedRule { rule: text }));
            }
            None => {}
        }
        ConfiguredRule { rule, ..configured }
    }

    fn is_confirmed(&self, rule: &str, origin: &Origin) -> bool {
        let Confirmations { of_project, waiting_of_user } = self.confirmations;
        match origin {
            Origin::Flag | Origin::BuiltIn => true,
            Origin::UserFile { .. } => waiting_of_user.as_ref().is_some_and(|waiting| !waiting.contains(rule)),
            Origin::ProjectFile { .. } => self.trusted_by_flag || of_project.contains(rule),
            Origin::Saved | Origin::Conversation | Origin::Task => of_project.contains(rule),
        }
    }
}

/// `rule` as it holds in the project at `root`, and why it can never match there, if so.
pub(crate) fn examine(rule: Rule, verdict: Verdict, root: &Path) -> (Rule, Option<RuleFlaw>) {
    let tools = codedrop_tools::known_to_rules();
    let rule = rule.in_context(&RuleContext { root: &root.to_string_lossy(), home: home(), tools });
    let flaw = rule.flaw(verdict, tools);
    (rule, flaw)
}
