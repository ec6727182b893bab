//! Decisions as pure data: no command here is ever run.
#![allow(clippy::unwrap_used)]

use codedrop_policy::*;
use proptest::prelude::*;

/// A project at /home/me/project with secrets, a private folder, and a link that leads out of it.
struct Sample;

const FILES: [&str; 6] = ["a.txt", "src/b.ts", ".env", "private/a.txt", "certs/server.key", "linked/c.md"];
const LINK: &str = "linked/out";

impl Surroundings for Sample {
    fn folder_and_home(&self) -> (String, String) {
        ("/home/me/project".into(), "/home/me".into())
    }

    fn place(&self, path: &str) -> Option<Place> {
        let path = path.trim_start_matches("../project/").trim_start_matches("./");
        let is_outside = path.starts_with('/') || path.starts_with("..") || path.contains(":/") || path == LINK;
        let real = match path.trim_end_matches('/') {
            "link-to-env" => ".env",
            "." => "",
            path => path,
        };
        (!is_outside).then(|| Place::at(real))
    }

    fn exists(&self, path: &str) -> bool {
        FILES.contains(&path)
    }

    fn find_beneath(&self, path: &str, wanted: &dyn Fn(&Place) -> bool) -> Option<Place> {
        let folder = self.place(path)?.path;
        FILES.iter().filter(|file| file.starts_with(&folder)).map(|file| Place::at(file)).find(wanted)
    }

    fn links_beneath(&self, path: &str, _: usize) -> Option<Vec<String>> {
        Some(Vec::from_iter((self.place(path)?.path == "linked").then(|| LINK.to_owned())))
    }

    fn diffed(&self, words: &[String]) -> Option<Vec<Place>> {
        Some(vec![Place::at(if words.iter().any(|word| word == "secret-branch") { ".env" } else { "a.txt" })])
    }
}

fn policy(mode: Mode, rules: &[&str]) -> Policy {
    let listed = |text: &&str| {
        let (list, rule) = text.split_once(' ').unwrap();
        let verdict = [("allow", Verdict::Allow), ("ask", Verdict::Ask), ("deny", Verdict::Deny)];
        let verdict = verdict.iter().find(|(name, _)| *name == list).unwrap().1;
        ListedRule { verdict, rule: rule.parse().unwrap(), origin: Origin::Saved }
    };
    Policy { mode, rules: rules.iter().map(listed).collect(), trusted: false }
}

fn ruling(policy: &Policy, line: &str, dialect: Dialect) -> CommandRuling {
    policy.judge(&["run_command", "run_shell"]).command(line, dialect, &Sample)
}

/// Every row of the table: the policy, the dialect, the expected word and the line.
fn rows() -> Vec<(Policy, Dialect, &'static str, String)> {
    let (mut current, mut dialect, mut rows) = (Policy::default(), Dialect::Posix, Vec::new());
    for row in include_str!("commands.txt").lines().filter(|row| !row.is_empty() && !row.starts_with('#')) {
        if let Some(heading) = row.strip_prefix('[') {
            let parts: Vec<_> = heading.strip_suffix(']').unwrap().split(" | ").collect();
            let words: Vec<_> = parts[0].split(' ').collect();
            dialect = match words[0] {
                "posix" => Dialect::Posix,
                "powershell" => Dialect::PowerShell,
                _ => Dialect::Other,
            };
            current = Policy { trusted: words.len() > 2, ..policy(Mode::named(words[1]).unwrap(), &parts[1..]) };
        } else {
            let (expected, line) = row.split_once(' ').unwrap();
            rows.push((current.clone(), dialect, expected, line.replace('⏎', "\n")));
        }
    }
    rows
}

#[test]
fn the_table_of_command_lines_holds() {
    let rows = rows();
    let wrong = rows.iter().filter_map(|(policy, dialect, expected, line)| {
        let CommandRuling { decision, read_only, .. } = ruling(policy, line, *dialect);
        let got = match (decision.verdict, &decision.reason) {
            (Verdict::Allow, _) if read_only.is_some() => "reads",
            (Verdict::Allow, _) => "allow",
            (Verdict::Ask, _) => "ask",
            (Verdict::Deny, Reason::Blocked { .. }) => "block",
            (Verdict::Deny, _) => "deny",
        };
        (got != *expected).then(|| format!("{line}: expected {expected}, got {got} ({decision})"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), Vec::<String>::new());
    assert!(rows.len() >= 150);
}

#[test]
fn a_saved_rule_allows_the_line_that_made_it_and_no_longer_one() {
    for (mut policy, dialect, _, line) in rows().into_iter().filter(|row| row.2 == "ask") {
        let asked = ruling(&policy, &line, dialect);
        if asked.rules.is_empty() {
            assert!(matches!(asked.decision.reason, Reason::Rule { .. }), "{line}");
            continue;
        }
        let saved = asked.rules.iter().map(|rule| ListedRule {
            verdict: Verdict::Allow,
            rule: rule.parse().unwrap(),
            origin: Origin::Saved,
        });
        policy.rules.extend(saved);
        assert_eq!(ruling(&policy, &line, dialect).decision.verdict, Verdict::Allow, "{line}");
        assert_ne!(ruling(&policy, &format!("{line}\nunknown $x"), dialect).decision.verdict, Verdict::Allow, "{line}");
    }
}

#[test]
fn only_a_program_that_does_one_job_is_offered_with_any_arguments() {
    let offered = |line: &str| ruling(&Policy::default(), line, Dialect::Posix).wider;
    for (line, start) in [
        ("pytest -q tests/a.py", "pytest"),
        ("flake8", "flake8"),
        (".venv/bin/python3.12 -m pytest -k 'a b'", ".venv/bin/python3.12 -m pytest"),
        ("uv run python -m pytest", "uv run python -m pytest"),
        ("ls && cargo test -p a", "cargo test"),
        ("npm run test:unit -- a", "npm run test:unit"),
        ("npx vitest run", "npx vitest"),
    ] {
        let [wider] = &offered(line)[..] else { panic!("{line}") };
        assert_eq!((wider.subject.as_str(), wider.reach), (start, Reach::AnyArguments));
        let policy = policy(Mode::Default, &[&format!("allow {}", wider.rule)]);
        let verdict = |line: &str| ruling(&policy, line, Dialect::Posix).decision.verdict;
        for allowed in [line, start, &format!("{start} other --more")] {
            assert_eq!(verdict(allowed), Verdict::Allow, "{allowed}");
        }
        for asked in [format!("{start}x"), format!("{start} && unknown"), format!("{start} $(unknown)")] {
            assert_eq!(verdict(&asked), Verdict::Ask, "{asked}");
        }
    }
    for line in [
        "python a.py",
        "python -c pytest",
        "python -m pip install a",
        "python -m",
        "bash test.sh",
        "node a.js",
        "npx unknown",
        "npx",
        "uv run python a.py",
        "yarn run node a.js",
        "npm exec a",
        "cargo run",
        "make test",
        "env pytest",
        "A=1 pytest",
        "pytest > out.txt",
        "./unknown test",
    ] {
        assert_eq!(offered(line), [], "{line}");
    }
}

#[test]
fn a_folder_is_offered_for_an_ordinary_file_below_the_top() {
    let judge = |policy: &Policy, path: &str| {
        policy.judge(&[]).access(&Access::Change(Place::at(path)), Author::Model, &Sample)
    };
    for path in ["a.txt", "src/.env", ".git/hooks/a"] {
        assert_eq!(judge(&Policy::default(), path).wider, [], "{path}");
    }
    let [wider] = &judge(&Policy::default(), "app/[id]/页面.ts").wider[..] else { panic!() };
    let policy = policy(Mode::Default, &[&format!("allow {}", wider.rule)]);
    for (path, verdict) in [
        ("app/[id]/deep/b.ts", Verdict::Allow),
        ("app/[id]/.env", Verdict::Ask),
        ("app/[id]x/b.ts", Verdict::Ask),
        ("app/i/b.ts", Verdict::Ask),
    ] {
        assert_eq!(judge(&policy, path).decision.verdict, verdict, "{path}");
    }
}

#[test]
fn a_read_only_line_gives_its_words_and_operators() {
    let pipelines =
        ruling(&Policy::default(), "cat 'a b' | wc -l || echo \"a\\\"\"", Dialect::Posix).read_only.unwrap();
    assert_eq!(pipelines[0].programs, [vec!["cat", "a b"], vec!["wc", "-l"]]);
    assert_eq!((pipelines[1].joiner, &pipelines[1].programs[0][1]), (Joiner::OnFailure, &"a\"".to_owned()));
}

#[test]
fn a_read_only_line_of_cmdlets_is_rebuilt_from_what_was_judged() {
    let policy = Policy { trusted: true, ..Policy::default() };
    for (line, rebuilt) in [
        ("git status; git log -1", None),
        ("pwd\r\npwd\r\n", Some("Get-Location; Get-Location")),
        ("ls -r src *.ts 2>$null", Some("Get-ChildItem -Recurse -Path 'src' -Filter '*.ts' 2>$null")),
        ("gc -lit:a,\"it's\" && pwd", Some("Get-Content -LiteralPath 'a','it''s' && Get-Location")),
        ("ls | ? Length -gt 1kb", Some("Get-ChildItem | Where-Object -GT -Property 'Length' -Value 1kb")),
        ("pip list | sls \"‘a’\"", Some("pip 'list' | Select-String -Pattern '‘‘a’’'")),
    ] {
        let ruling = ruling(&policy, line, Dialect::PowerShell);
        assert_eq!((ruling.read_only.is_some(), ruling.rebuilt.as_deref()), (true, rebuilt), "{line}");
    }
}

#[test]
fn always_allow_offers_a_rule_for_each_part_of_a_powershell_chain() {
    let asked = ruling(&Policy::default(), "cd web; pytest -q 2>&1 | select -Last 9", Dialect::PowerShell);
    assert_eq!(asked.rules, ["cd web", "pytest -q 2>&1"].map(|text| Rule::exact(Kind::Command, text)));
    assert_eq!(asked.wider.iter().map(|wider| wider.subject.as_str()).collect::<Vec<_>>(), ["pytest"]);
}

#[test]
fn only_on_windows_is_cat_surely_the_cmdlet_in_a_line_that_runs_as_typed() {
    let policy = policy(Mode::Default, &["allow Bash(make)"]);
    let verdict = |line| ruling(&policy, line, Dialect::PowerShell).decision.verdict;
    assert_eq!(verdict("make; cat a.txt"), if cfg!(windows) { Verdict::Allow } else { Verdict::Ask });
    assert_eq!(verdict("make; gc a.txt"), Verdict::Allow);
}

#[test]
fn paths_are_judged_in_the_documented_order() {
    use {Mode::*, Verdict::*};
    let cases: &[(Mode, &[&str], &str, Verdict, Verdict)] = &[
        (Default, &[], "a.txt", Allow, Ask),
        (AcceptEdits, &[], "a.txt", Allow, Allow),
        (Plan, &["allow Edit(*)"], "a.txt", Allow, Deny),
        (Default, &["allow Edit(src/.*)"], "src/a", Allow, Allow),
        (Default, &["allow Edit(src/.*)"], "lib/src/a", Allow, Ask),
        (Default, &["allow write_*"], "a", Allow, Allow),
        (Default, &["allow Edit(*)", "ask Write(lock)"], "a.lock", Allow, Ask),
        (Bypass, &["ask *"], "a", Allow, Allow),
        (Bypass, &["deny Read(^private$)", "deny Edit(^private$)"], "private/deep/a", Deny, Deny),
        (Bypass, &["deny write_file_complete"], "a", Deny, Deny),
        (AcceptEdits, &["allow Read(*)", "allow Edit(*)"], "sub/.env.local", Ask, Ask),
        (AcceptEdits, &[r"allow Read(\.env)"], ".env", Allow, Ask),
        (AcceptEdits, &[], ".env.example", Allow, Allow),
        (AcceptEdits, &[], "keys/id_rsa", Ask, Ask),
        (AcceptEdits, &[], "keys/id_rsa.pub", Allow, Allow),
        (AcceptEdits, &["allow Edit(.*)"], "sub/.GIT/hooks/x", Allow, Ask),
        (AcceptEdits, &[], ".mcp.json", Allow, Ask),
        (AcceptEdits, &[], ".gitignore", Allow, Allow),
        (Bypass, &[], ".FoxCode/rules.MD", Allow, Deny),
        (Bypass, &[], "docs/Rules.md", Allow, Allow),
    ];
    for (mode, rules, path, read, change) in cases {
        let policy = policy(*mode, rules);
        let (judge, place) = (policy.judge(&["write_file", "write_file_complete"]), Place::at(path));
        assert_eq!((judge.read(&place).verdict, judge.change(&place).verdict), (*read, *change), "{path} {rules:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn an_allowed_command_never_carries_another(
        allowed in proptest::sample::select(vec!["ls", "cat a.txt", "npm test", "touch x", "touch 'a;b'", "touch a\\\\", "touch a#b"]),
        (open, close) in proptest::sample::select(vec![
            ("&&", ""), ("||", ""), (";", ""), ("|", ""), ("&", ""), ("|&", ""), ("\n", ""), ("\r\n", ""), (" #\n", ""),
            ("$(", ")"), ("`", "`"), ("\"$(", ")\""), ("\"`", "`\""), ("<(", ")"), (">(", ")"), (";(", ")"), (";{ ", ";}"),
            ("${x:-$(", ")}"), ("$(($(", ")))"), ("<<<$(", ")"), ("<<E\n$(", ")\nE"), (">x;", ""), ("\\\n;", ""),
        ]),
        other in proptest::sample::select(vec!["mkdir y", "unknown", "./ls", "sh -c ls", "A=1 make", "npm publish"]),
        blanks in proptest::array::uniform2("[ \t]{0,2}"),
        swapped: bool,
        dialect in prop_oneof![Just(Dialect::Posix), Just(Dialect::PowerShell), Just(Dialect::Other)],
    ) {
        let policy = policy(Mode::AcceptEdits, &["allow Bash(npm test.*)", "allow Bash(touch .*)"]);
        prop_assert_eq!(ruling(&policy, allowed, Dialect::Posix).decision.verdict, Verdict::Allow);
        let (first, second) = if swapped { (other, allowed) } else { (allowed, other) };
        let line = format!("{first}{}{open}{}{second}{close}", blanks[0], blanks[1]);
        prop_assert_ne!(ruling(&policy, &line, dialect).decision.verdict, Verdict::Allow, "{}", line);
    }
}
