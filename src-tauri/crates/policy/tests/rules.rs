//! What a rule means, as a table. No command here is ever run.
#![allow(clippy::unwrap_used)]

use codedrop_policy::*;
use proptest::prelude::*;

const ROOT: &str = "/home/me/project";
const HOME: &str = "/home/me";

struct Project;

impl Surroundings for Project {
    fn folder_and_home(&self) -> (String, String) {
        (ROOT.into(), HOME.into())
    }

    fn place(&self, path: &str) -> Option<Place> {
        (!path.starts_with('/') && !path.starts_with("..")).then(|| Place::at(path))
    }

    fn exists(&self, _: &str) -> bool {
        true
    }

    fn find_beneath(&self, _: &str, _: &dyn Fn(&Place) -> bool) -> Option<Place> {
        None
    }

    fn diffed(&self, _: &[String]) -> Option<Vec<Place>> {
        None
    }
}

fn tools() -> Vec<KnownTool> {
    vec![
        KnownTool { names: vec!["run_command"], foreign_names: &[], kind: Kind::Command },
        KnownTool { names: vec!["web_search"], foreign_names: &[], kind: Kind::Fetch },
        KnownTool { names: vec!["task"], foreign_names: &["Agent"], kind: Kind::Call },
    ]
}

fn rule(text: &str) -> Rule {
    let parsed: Rule = text.parse().unwrap_or_else(|error| panic!("{error}"));
    parsed.in_context(&RuleContext { root: ROOT, home: HOME, tools: &tools() })
}

/// Whether `rule` is what decides an access such as `read a.txt`.
fn decides(verdict: Verdict, rule: &Rule, access: &str) -> bool {
    let rules = vec![ListedRule { verdict, rule: rule.clone(), origin: Origin::Saved }];
    let policy = Policy { rules, ..Policy::default() };
    let decision = match access.split_once(' ').unwrap() {
        ("read", path) => policy.judge(&[]).read(&Place::at(path)),
        ("change", path) => policy.judge(&[]).change(&Place::at(path)),
        ("run", line) => policy.judge(&["run_command"]).command(line, Dialect::Posix, &Project).decision,
        ("fetch", url) => policy.judge(&[]).fetch(url),
        ("private", url) => policy.judge(&[]).fetch_private(url),
        ("call", tool) => policy.judge(&[tool]).opaque_call(),
        other => panic!("{other:?}"),
    };
    matches!(decision.reason, Reason::Rule { .. })
}

fn with_characters(text: &str) -> String {
    let piece = |piece: &str| match piece.split_once('⟩') {
        Some((code, rest)) => format!("{}{rest}", char::from_u32(u32::from_str_radix(code, 16).unwrap()).unwrap()),
        None => piece.to_owned(),
    };
    text.split('⟨').map(piece).collect()
}

#[test]
fn each_rule_of_the_table_means_what_its_author_meant() {
    let lines: Vec<_> =
        include_str!("rules.txt").lines().filter(|row| !row.is_empty() && !row.starts_with('#')).collect();
    let mut wrong = Vec::new();
    for entry in lines.chunk_by(|_, next| next.starts_with(' ')) {
        let (list, text) = entry[0].split_once(' ').unwrap();
        let verdict = if list == "allow" { Verdict::Allow } else { Verdict::Deny };
        let rule = rule(&with_characters(text));
        let unconfirmed = rule.clone().unconfirmed();
        let rows: Vec<_> = entry[1..].iter().map(|row| row.trim().split_once(' ').unwrap()).collect();

        let flaw = rule.flaw(verdict, &tools()).map(|flaw| format!("{flaw:?}"));
        if flaw.as_deref() != rows.iter().find(|(sign, _)| *sign == "!").map(|(_, flaw)| *flaw) {
            wrong.push(format!("{}: its flaw is {flaw:?}", entry[0]));
        }
        for (sign, access) in rows.iter().filter(|(sign, _)| *sign != "!") {
            let expected = (*sign != "-", *sign == "=" || *sign == "+" && verdict == Verdict::Deny);
            let found = (decides(verdict, &rule, access), decides(verdict, &unconfirmed, access));
            if found != expected {
                wrong.push(format!("{}: {sign} {access}: (confirmed, not) gives {found:?}", entry[0]));
            }
        }
        let gains = rows.iter().any(|(sign, _)| *sign == "+");
        let is_regex = rows.iter().any(|(sign, _)| *sign == "=") && !gains;
        if verdict == Verdict::Allow && (gains || is_regex) && unconfirmed.awaits_confirmation() != gains {
            wrong.push(format!("{}: awaits_confirmation is {}", entry[0], !gains));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_text_that_is_no_rule_names_its_fault() {
    for (rule, cause) in [
        ("Bash(ls", "`)`"),
        ("Read([unclosed)", "regex"),
        ("Bash(ls:*), Bash(cat:*)", "regex"),
        ("Bash（ls）", "plain brackets"),
        ("Bash()", "nothing"),
    ] {
        assert!(rule.parse::<Rule>().unwrap_err().to_string().contains(cause), "{rule}");
    }
}

#[test]
fn a_project_on_a_windows_drive_is_found_by_every_spelling() {
    let context = RuleContext { root: r"C:\Users\me\项目", home: r"C:\Users\me", tools: &[] };
    for text in [r"Read(C:\Users\me\项目\data\**)", "Read(//c/Users/me/项目/data/**)", r"Read(%USERPROFILE%\项目\data)"]
    {
        let rule = text.parse::<Rule>().unwrap().in_context(&context);
        assert!(decides(Verdict::Deny, &rule, "read data/a") && !decides(Verdict::Deny, &rule, "read a"), "{text}");
    }
}

#[test]
fn a_project_on_a_share_or_at_a_long_path_is_found_too() {
    for (root, text) in [
        (r"\\nas\work\shop", r"Read(\\nas\work\shop\data\**)"),
        (r"\\?\UNC\nas\work\shop", "Read(//nas/work/shop/data/**)"),
        (r"\\?\C:\long\shop", r"Read(C:\long\shop\data\**)"),
    ] {
        let rule = text.parse::<Rule>().unwrap().in_context(&RuleContext { root, home: r"C:\Users\me", tools: &[] });
        assert!(decides(Verdict::Deny, &rule, "read data/a") && !decides(Verdict::Deny, &rule, "read a"), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    /// The regex library is the judge of what a pattern has always matched.
    #[test]
    fn a_regex_keeps_its_matches_and_gains_none_unconfirmed(
        pattern in r"(a|b|/|\.|\*|\*\*|\./|\\\.|\^|\$|\?|\[ab\]|~/){1,5}",
        paths in proptest::collection::vec(r"[ab](a|b|\.a|/a|/b){0,3}", 8),
    ) {
        let (Ok(anywhere), Ok(whole)) = (regex::Regex::new(&pattern), regex::Regex::new(&format!("^(?:{pattern})$"))) else {
            return Ok(());
        };
        let rule = rule(&format!("Edit({pattern})"));
        let unconfirmed = rule.clone().unconfirmed();
        for path in paths {
            let access = format!("change {path}");
            prop_assert!(!anywhere.is_match(&path) || decides(Verdict::Deny, &rule, &access));
            prop_assert_eq!(decides(Verdict::Allow, &unconfirmed, &access), whole.is_match(&path));
            let gains = decides(Verdict::Allow, &rule, &access) != whole.is_match(&path);
            prop_assert!(!gains || unconfirmed.awaits_confirmation());
        }
    }
}
