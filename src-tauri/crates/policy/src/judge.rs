//! The order in which blocks, rules and the mode are applied.

use crate::{Block, Decision, Kind, Mode, Origin, Place, Reason, Rule, Verdict};

#[derive(Debug, Clone)]
pub struct ListedRule {
    pub verdict: Verdict,
    pub rule: Rule,
    pub origin: Origin,
}

/// The mode and the rules that count in one conversation.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub mode: Mode,
    pub rules: Vec<ListedRule>,
    pub trusted: bool,
}

impl Policy {
    /// Judges what one call does. `tool` is its tool's name, then the aliases.
    pub fn judge<'a>(&'a self, tool: &'a [&'a str]) -> Judge<'a> {
        Judge { policy: self, tool }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Judge<'a> {
    pub(crate) policy: &'a Policy,
    tool: &'a [&'a str],
}

/// What is known of an access before the rules are applied.
struct Case<'a> {
    kind: Kind,
    subject: &'a str,
    /// All that `deny` and `ask` rules see.
    spellings: Vec<&'a str>,
    /// Why it asks unless a rule spells it out.
    guard: Option<Reason>,
    /// What plan mode makes of it, if not the same as the default mode.
    in_plan_mode: Option<Verdict>,
    /// Why it runs with no rule, if it does.
    free: Option<Reason>,
}

impl Judge<'_> {
    pub fn read(&self, place: &Place) -> Decision {
        self.decide(Case {
            spellings: place.lineage(),
            guard: place.is_secret().then_some(Reason::SecretFile),
            free: Some(Reason::Read),
            ..Case::of(Kind::Read, &place.path)
        })
    }

    pub fn change(&self, place: &Place) -> Decision {
        if place.holds_user_rules() {
            return Decision::new(Verdict::Deny, Reason::Blocked { block: Block::UserRules }, &place.path);
        }
        let mode = self.policy.mode;
        let secret = place.is_secret().then_some(Reason::SecretFile);
        self.decide(Case {
            spellings: place.lineage(),
            guard: secret.or(place.is_protected(self.name() == "update_memory").then_some(Reason::ProtectedFile)),
            in_plan_mode: Some(Verdict::Deny),
            free: (mode == Mode::AcceptEdits).then_some(Reason::Mode { mode }),
            ..Case::of(Kind::Change, &place.path)
        })
    }

    pub fn fetch(&self, url: &str) -> Decision {
        self.decide(Case::of(Kind::Fetch, url))
    }

    /// A call that touches no path, and changes nothing. Only a rule that names its tool holds it back.
    pub fn harmless_call(&self) -> Decision {
        self.decide(Case { free: Some(Reason::Read), ..Case::of(Kind::Call, self.name()) })
    }

    /// A call whose effects cannot be seen beforehand.
    pub fn opaque_call(&self) -> Decision {
        self.decide(Case { in_plan_mode: Some(Verdict::Deny), ..Case::of(Kind::Call, self.name()) })
    }

    fn name(&self) -> &str {
        self.tool.first().copied().unwrap_or_default()
    }

    fn decide(&self, case: Case<'_>) -> Decision {
        let Case { kind, subject, spellings, guard, in_plan_mode, free } = case;
        let tightened = |verdict| self.tightened(verdict, kind, &spellings, subject);
        let by_mode = |verdict| self.by_mode(verdict, subject);
        if let Some(denied) = tightened(Verdict::Deny) {
            return denied;
        }
        match (self.policy.mode, in_plan_mode) {
            (Mode::Plan, Some(verdict)) => return by_mode(verdict),
            (Mode::Bypass, _) => return by_mode(Verdict::Allow),
            _ => {}
        }
        let fits = |rule: &Rule| if guard.is_some() { rule.spells(subject) } else { rule.matches_whole(subject) };
        let ruled = tightened(Verdict::Ask).or_else(|| self.ruled(Verdict::Allow, kind, subject, fits));
        ruled.unwrap_or_else(|| match (guard, free) {
            (Some(reason), _) => Decision::new(Verdict::Ask, reason, subject),
            (None, Some(reason)) => Decision::new(Verdict::Allow, reason, subject),
            (None, None) => by_mode(Verdict::Ask),
        })
    }

    pub(crate) fn by_mode(&self, verdict: Verdict, subject: &str) -> Decision {
        Decision::new(verdict, Reason::Mode { mode: self.policy.mode }, subject)
    }

    /// The first `deny` or `ask` rule that matches anywhere in one of `spellings`.
    pub(crate) fn tightened(
        &self,
        verdict: Verdict,
        kind: Kind,
        spellings: &[&str],
        subject: &str,
    ) -> Option<Decision> {
        self.ruled(verdict, kind, subject, |rule| spellings.iter().any(|text| rule.matches_anywhere(text)))
    }

    pub(crate) fn ruled(
        &self,
        verdict: Verdict,
        kind: Kind,
        subject: &str,
        fits: impl Fn(&Rule) -> bool,
    ) -> Option<Decision> {
        let listed = self.policy.rules.iter().filter(|listed| listed.verdict == verdict);
        let found = listed.into_iter().find(|listed| listed.rule.covers(kind, self.tool) && fits(&listed.rule))?;
        Some(Decision::new(
            verdict,
            Reason::Rule { rule: found.rule.to_string(), origin: found.origin.clone() },
            subject,
        ))
    }

    /// The same policy, for the files that a command reads. Rules that name the command's tool are about its line.
    pub(crate) fn for_operands(&self) -> Self {
        Self { tool: &[], ..*self }
    }
}

impl<'a> Case<'a> {
    fn of(kind: Kind, subject: &'a str) -> Self {
        Self { kind, subject, spellings: vec![subject], guard: None, in_plan_mode: None, free: None }
    }
}
