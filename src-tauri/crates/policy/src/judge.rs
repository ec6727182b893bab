//! The order in which blocks, rules and the mode are applied.

use crate::place::PATHS_IGNORE_CASE;
use crate::place::folders_and_self;
use crate::rule::{Matcher, outside_path, with_port};
use crate::{Block, Decision, Kind, Mode, Origin, Place, Reason, Rule, Verdict};

/// A rule, with the list that it stands in and where that list is.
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

/// A [`Policy`] as it applies to the calls of one tool.
///
/// The engine makes one for each call, and shows it each thing that the call would do. The tool's names serve only to
/// find the rules that name it: every decision is about a path, a command line or an address, so no tool can do by
/// another route what a rule forbids. A judge remembers nothing, and may be asked again after the user's yes.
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
    /// Judges letting a path's contents reach the model.
    pub fn read(&self, place: &Place) -> Decision {
        self.decide(Case {
            spellings: place.lineage(),
            guard: place.is_secret().then_some(Reason::SecretFile),
            free: Some(Reason::Read),
            ..Case::of(Kind::Read, &place.path)
        })
    }

    /// Judges creating, editing, moving or deleting a path.
    pub fn change(&self, place: &Place) -> Decision {
        self.change_of(place, false)
    }

    /// With `remembers`, the configuration's `Memory.md` counts as an ordinary file.
    pub(crate) fn change_of(&self, place: &Place, remembers: bool) -> Decision {
        if place.holds_user_rules() {
            return Decision::new(Verdict::Deny, Reason::Blocked { block: Block::UserRules }, &place.path);
        }
        let mode = self.policy.mode;
        let secret = place.is_secret().then_some(Reason::SecretFile);
        self.decide(Case {
            spellings: place.lineage(),
            guard: secret.or(place.is_protected(remembers).then_some(Reason::ProtectedFile)),
            in_plan_mode: Some(Verdict::Deny),
            free: matches!(mode, Mode::AcceptEdits | Mode::Auto).then_some(Reason::Mode { mode }),
            ..Case::of(Kind::Change, &place.path)
        })
    }

    /// Judges fetching a `url` in its normal form. Rules also see it with its default port written out.
    pub fn fetch(&self, url: &str) -> Decision {
        let full = with_port(url);
        let decision = self.decide(Case { spellings: vec![url, &full], ..Case::of(Kind::Fetch, url) });
        let by_mode = decision.verdict == Verdict::Ask && matches!(decision.reason, Reason::Mode { .. });
        let allowed = || self.ruled(Verdict::Allow, Kind::Fetch, url, |rule| rule.matches_whole(&full));
        by_mode.then(allowed).flatten().unwrap_or(decision)
    }

    /// Judges fetching a loopback, private or link-local address, which no mode and no wildcard allows.
    pub fn fetch_private(&self, url: &str) -> Decision {
        let decision = self.fetch(url);
        let full = with_port(url);
        if decision.verdict != Verdict::Allow && matches!(decision.reason, Reason::Rule { .. }) {
            return decision;
        }
        let authority = full.split('/').nth(2).unwrap_or_default();
        self.ruled(Verdict::Allow, Kind::Fetch, url, |rule| {
            rule.names_authority(authority) && rule.matches_whole(&full)
        })
        .unwrap_or_else(|| Decision::new(Verdict::Ask, Reason::PrivateAddress, url))
    }

    /// Serving a folder or a page on loopback. Rules that name the tool see its path, and `.` for the root.
    pub fn preview(&self, place: &Place) -> Decision {
        let path = if place.path.is_empty() { "." } else { &place.path };
        self.decide(Case { in_plan_mode: Some(Verdict::Deny), ..Case::of(Kind::Call, path) })
    }

    /// A call that touches no path, and changes nothing. Only a rule that names its tool holds it back.
    pub fn harmless_call(&self) -> Decision {
        self.decide(Case { free: Some(Reason::Read), ..Case::of(Kind::Call, self.name()) })
    }

    /// A call whose effects cannot be seen beforehand.
    pub fn opaque_call(&self) -> Decision {
        self.decide(Case { in_plan_mode: Some(Verdict::Deny), ..Case::of(Kind::Call, self.name()) })
    }

    pub(crate) fn name(&self) -> &str {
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
        let fits = |rule: &Matcher| if guard.is_some() { rule.spells(subject) } else { rule.matches_whole(subject) };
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
        // A name that is not there yet keeps the case it was typed in, and is the rule's name all the same.
        let ignores_case = PATHS_IGNORE_CASE && matches!(kind, Kind::Read | Kind::Change);
        self.ruled(verdict, kind, subject, |rule| {
            spellings.iter().any(|text| rule.matches_anywhere(text) || ignores_case && rule.matches_in_any_case(text))
        })
    }

    /// Whether a `deny` rule covers reading this absolute path outside the project.
    pub fn denies_outside_read(&self, path: &str) -> bool {
        self.denied_outside(Kind::Read, &outside_path(path, "", "")).is_some()
    }

    /// The first `deny` rule for this absolute path outside the project, or for a folder above it.
    pub(crate) fn denied_outside(&self, kind: Kind, path: &str) -> Option<Decision> {
        self.ruled(Verdict::Deny, kind, path, |rule| folders_and_self(path).any(|path| rule.matches_outside(path)))
    }

    /// The decision of the first rule in the list of `verdict` that covers `kind`, in a reading that `fits`.
    pub(crate) fn ruled(
        &self,
        verdict: Verdict,
        kind: Kind,
        subject: &str,
        fits: impl Fn(&Matcher) -> bool,
    ) -> Option<Decision> {
        let mut listed = self.policy.rules.iter().filter(|listed| listed.verdict == verdict);
        let found = listed.find(|listed| listed.rule.matchers(verdict, kind, self.tool).any(&fits))?;
        Some(Decision::new(
            verdict,
            Reason::Rule { rule: found.rule.to_string(), origin: found.origin.clone() },
            subject,
        ))
    }

    /// The judge of the files that a command reads. Rules that name the command's tool are about its line.
    pub(crate) fn for_operands(&self) -> Self {
        Self { tool: &[], ..*self }
    }
}

impl<'a> Case<'a> {
    fn of(kind: Kind, subject: &'a str) -> Self {
        Self { kind, subject, spellings: vec![subject], guard: None, in_plan_mode: None, free: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(mode: Mode, verdict: Verdict, rule: &str) -> Policy {
        let rules = rule.parse().map(|rule| ListedRule { verdict, rule, origin: Origin::Saved });
        Policy { mode, rules: Vec::from_iter(rules), trusted: true }
    }

    #[test]
    fn a_private_address_needs_a_rule_that_names_its_host_and_port() {
        for (rule, url, verdict) in [
            ("WebFetch", "http://10.0.0.1:81/", Verdict::Ask),
            ("WebFetch(http://.*)", "http://10.0.0.1:81/", Verdict::Ask),
            (r"WebFetch(http://10\.0\.0\.1:\d+/.*)", "http://10.0.0.1:81/", Verdict::Ask),
            ("WebFetch(http://10.0.0.1:81.*)", "http://10.0.0.1:8100/", Verdict::Ask),
            ("WebFetch(.*|http://110.0.0.1:81/)", "http://10.0.0.1:81/", Verdict::Ask),
            (r"WebFetch(https://wiki\.test/.*)", "https://wiki.test/a", Verdict::Ask),
            (r"WebFetch(https://wiki\.test:443/.*)", "https://wiki.test/a", Verdict::Allow),
            ("fetch_url(http://10.0.0.1:81/.*)", "http://10.0.0.1:81/a?b", Verdict::Allow),
        ] {
            for mode in Mode::EVERY {
                let found = policy(mode, Verdict::Allow, rule).judge(&["fetch_url"]).fetch_private(url).verdict;
                assert_eq!(found, verdict, "{rule} for {url} in {mode:?}");
            }
        }
        let denying = policy(Mode::Bypass, Verdict::Deny, "WebFetch(:443/)");
        assert_eq!(denying.judge(&[]).fetch_private("https://wiki.test/").verdict, Verdict::Deny);
    }

    #[test]
    fn a_saved_rule_allows_its_site_and_no_other() {
        for (url, private) in
            [("https://docs.test/a?b=(c)", false), ("http://[::1]/", true), ("http://a.test:81/", true)]
        {
            let policy = policy(Mode::Default, Verdict::Allow, &Rule::site("WebFetch", url, private));
            let judge = policy.judge(&[]);
            assert_eq!(judge.fetch(url).verdict, Verdict::Allow, "{url}");
            assert_eq!(judge.fetch_private(url).verdict == Verdict::Allow, private, "{url}");
            for other in ["https://docs.test.other.test/", "https://docsxtest/", "http://[::1]:81/", "http://a.test/"] {
                assert_eq!(judge.fetch(other).verdict, Verdict::Ask, "{other}");
            }
        }
    }
}
