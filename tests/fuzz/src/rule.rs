//! Any text is a rule, and judges any subject. The input is the rule, a newline, and the subject.
#![no_main]

use codedrop_policy::{Dialect, ListedRule, Origin, Place, Policy, Rule, RuleContext, Surroundings, Verdict};

struct EmptyProject;

impl Surroundings for EmptyProject {
    fn folder_and_home(&self) -> (String, String) {
        ("/home/me/project".into(), "/home/me".into())
    }

    fn place(&self, path: &str) -> Option<Place> {
        Some(Place::at(path))
    }

    fn exists(&self, _: &str) -> bool {
        false
    }

    fn find_beneath(&self, _: &str, _: &dyn Fn(&Place) -> bool) -> Option<Place> {
        None
    }

    fn diffed(&self, _: &[String]) -> Option<Vec<Place>> {
        None
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let (text, subject) = input.split_once('\n').unwrap_or((&input, "src/app.ts"));
    let rule = match text.parse::<Rule>() {
        Ok(rule) => rule,
        Err(error) => return drop(error.to_string()),
    };
    let tools = codedrop_tools::known_to_rules();
    let rule = rule.in_context(&RuleContext { root: "/home/me/project", home: "/home/me", tools });
    for verdict in [Verdict::Allow, Verdict::Deny] {
        rule.flaw(verdict, tools);
        let origin = Origin::UserFile { path: "settings.json".into() };
        let policy = Policy { rules: vec![ListedRule { verdict, rule: rule.clone(), origin }], ..Policy::default() };
        policy.judge(&["read_file"]).read(&Place::at(subject));
        policy.judge(&["fetch_url"]).fetch(subject);
        policy.judge(&["run_command"]).command(subject, Dialect::Posix, &EmptyProject);
    }
});
