//! Configuration as people write it.
#![allow(clippy::unwrap_used)]

use std::path::PathBuf;

use codedrop_policy::{Mode, Place, RuleFlaw, Verdict};
use codedrop_project::*;

const SETTINGS: &str = "repo/app/.codedrop/settings.json";

/// A scratch folder in which `repo/app` is the project and `home` the user's configuration.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir_all(scratch.path("repo/app")).unwrap();
        for (path, text) in files {
            std::fs::create_dir_all(scratch.path(path).parent().unwrap()).unwrap();
            std::fs::write(scratch.path(path), text).unwrap();
        }
        scratch
    }

    fn path(&self, path: &str) -> PathBuf {
        codedrop_files::canonical(self.0.path()).unwrap().join(path)
    }

    fn load(&self, trusted: bool) -> Workspace {
        let folders = UserFolders { config: self.path("home"), data: self.path("home") };
        let project = SavedProject { root: self.path("repo/app"), ..SavedProject::default() };
        Workspace::load(project, &folders, Overrides { trusted, ..Overrides::default() }).unwrap()
    }

    fn guidance(&self, trusted: bool) -> Vec<String> {
        self.load(trusted).guidance().into_iter().map(|found| format!("{}={}", found.file, found.text)).collect()
    }
}

fn config(settings: &str) -> Config {
    Scratch::with(&[(SETTINGS, settings)]).load(true).config
}

#[test]
fn a_number_is_taken_however_it_is_written_unless_it_has_two_meanings() {
    for typed in ["45", "45.0", "44.5", "4.5e1", r#""45""#, r#"" 45 s ""#, r#""４５秒""#, r#""0.75min""#] {
        let config = config(&format!(r#"{{"run": {{"commandTimeout": {typed}}}}}"#));
        assert_eq!((config.run.command_timeout, config.problems), (Some(45), vec![]), "{typed}");
    }
    for typed in ["128000.0", r#""128k""#, r#""128K""#, r#""128,000""#, r#""128_000""#, r#""128 000""#] {
        assert_eq!(config(&format!(r#"{{"run": {{"contextTokens": {typed}}}}}"#)).run.context_tokens, Some(128_000));
    }
    for typed in ["-1", "1.5", "true", r#""many""#, r#""4,5""#, r#""128.000""#, r#""nan""#, "1e30", "[1]"] {
        let problems = config(&format!("{{\"run\": {{\n\"maxTurns\": {typed}}}}}")).problems;
        assert_eq!(problems, [".codedrop/settings.json:2: `maxTurns` must be a whole number"], "{typed}");
    }
    let prices = config(r#"{"run": {"prices": {"m": {"Input": "$0.5", "output": 2}}}}"#).run.prices;
    assert_eq!((prices["m"]["input"], prices["m"]["output"]), (0.5, 2.0));
}

#[test]
fn keys_and_modes_are_taken_in_any_spelling() {
    for (typed, mode) in [
        ("AcceptEdits", Mode::AcceptEdits),
        (" accept edits ", Mode::AcceptEdits),
        ("accept-edits", Mode::AcceptEdits),
        ("PLAN", Mode::Plan),
        ("ｐｌａｎ", Mode::Plan),
        ("bypassPermissions", Mode::Bypass),
        ("dontAsk", Mode::Default),
    ] {
        let config = config(&format!(r#"{{"Permissions": {{"default_mode": "{typed}", "Deny ": "Bash(x)"}}}}"#));
        assert_eq!((config.mode.0, config.rules.len(), config.problems), (mode, 1, vec![]), "{typed}");
        assert_eq!(config.warnings.len(), usize::from(typed == "dontAsk"));
    }
}

#[test]
fn an_unknown_key_is_named_and_stops_the_project_only_if_it_could_tighten() {
    let place = ".codedrop/settings.json:2";
    for (before, entry, after, key, nearest) in [
        (r#""run": {"#, r#""comandTimeout": 5"#, "}", "run.comandTimeout", Some("run.commandTimeout")),
        (r#""permissions": {"#, r#""additionalDirectories": ["../a"]"#, "}", "permissions.additionalDirectories", None),
        (r#""permissions": {"#, r#""alow": ["Bash(a)"]"#, "}", "permissions.alow", Some("permissions.allow")),
        (r#""permissions": {"#, r#""denny": []"#, "}", "permissions.denny", Some("permissions.deny")),
        (r#""permissions": {"#, r#""version": 2"#, "}", "permissions.version", None),
        ("", r#""model": "opus""#, "", "model", Some("run.model")),
        (r#""$schema": "a", "//": "b", "_deny": ["Bash"],"#, r#""hooks": {"Stop": []}"#, "", "hooks", None),
    ] {
        let config = config(&format!("{{{before}\n{entry}{after}}}"));
        let [warning] = &config.warnings[..] else { panic!("{entry}: {config:?}") };
        let cause = WarningCause::UnknownKey { key: key.into(), nearest: nearest.map(Into::into) };
        assert_eq!((warning.place.as_deref(), &warning.cause, config.problems.len()), (Some(place), &cause, 0));
    }
    for (before, entry, after) in [
        (r#""permissions": {"#, r#""denny": ["Bash(a)"]"#, "}"),
        (r#""permissions": {"#, r#""never": ["Bash"]"#, "}"),
        (r#""permissions": {"#, r#""mode": "plan""#, "}"),
        (r#""permissions": {"#, r#""disableBypassPermissionsMode": "disable""#, "}"),
        (r#""run": {"#, r#""deny": ["Bash(a)"]"#, "}"),
        ("", r#""disallowedTools": ["Bash"]"#, ""),
        ("", r#""pemrissions": {"deny": ["Bash"]}"#, ""),
        ("", r#""rules": ["Read(a)"]"#, ""),
    ] {
        let problems = config(&format!("{{{before}\n{entry}{after}}}")).problems.concat();
        assert!(problems.starts_with(place) && problems.contains("restrict"), "{entry}: {problems}");
    }
}

#[test]
fn a_rule_that_can_never_match_is_named_with_its_line_and_only_a_deny_rule_stops() {
    let with =
        |list: &str, rule: &str| config(&format!("{{\"permissions\": {{\"{list}\": [\n\"Bash(a)\",\n\"{rule}\"]}}}}"));
    assert_eq!(
        with("deny", "Raed(x)").problems,
        [".codedrop/settings.json:3: the rule `Raed(x)` names no tool. The nearest is `Read`"]
    );
    assert_eq!(with("ask", "Read([x)").problems.len(), 1);
    for (list, rule) in [("ask", "Raed(x)"), ("allow", "Raed(x)"), ("allow", "Read([x)"), ("deny", "TodoWrite")] {
        let config = with(list, rule);
        let [warning] = &config.warnings[..] else { panic!("{list} {rule}: {config:?}") };
        assert!(matches!(&warning.cause, WarningCause::VoidRule { rule: named, .. } if named == rule));
        assert_eq!((warning.place.as_deref(), config.problems.len()), (Some(".codedrop/settings.json:3"), 0));
    }
    let workspace = Scratch::with(&[]).load(false);
    assert_eq!(workspace.parse_rule(Verdict::Deny, "Skill(deploy)").unwrap_err(), RuleFlaw::NothingToMatch);
    for tool in codedrop_tools::all().iter().filter(|tool| !tool.declaration.is_any_mcp_tool()) {
        assert!(tool.declaration.names().all(|name| workspace.parse_rule(Verdict::Deny, name).is_ok()));
    }
}

#[test]
fn a_rule_by_absolute_path_holds_in_the_project() {
    let scratch = Scratch::with(&[]);
    let rule = format!("Read(/{}/**)", scratch.path("repo/app/data").display());
    std::fs::create_dir_all(scratch.path("home")).unwrap();
    std::fs::write(
        scratch.path("home/settings.json"),
        serde_json::json!({"permissions": {"deny": [rule]}}).to_string(),
    )
    .unwrap();
    let policy = scratch.load(false).policy;
    let verdicts = ["data/a", "a"].map(|path| policy.judge(&[]).read(&Place::at(path)).verdict);
    assert_eq!(verdicts, [Verdict::Deny, Verdict::Allow]);
}

#[test]
fn the_check_command_is_shown_for_trust_and_counts_only_with_it() {
    let scratch = Scratch::with(&[(SETTINGS, r#"{"run": {"check": "npm test"}}"#)]);
    let untrusted = scratch.load(false).config;
    let [request] = &untrusted.trust.requests[..] else { panic!("{untrusted:?}") };
    assert_eq!((request.key.as_str(), request.value.as_str(), untrusted.run.check), ("run.check", "npm test", None));
    assert_eq!(scratch.load(true).config.run.check.as_deref(), Some("npm test"));
    assert_ne!(untrusted.trust.fingerprint, config(r#"{"run": {"check": "make"}}"#).trust.fingerprint);
}

#[test]
fn a_server_that_is_switched_off_or_narrowed_does_not_start() {
    let servers = r#"{"mcpServers": {
        "a": {"command": "x", "enabled": false}, "b": {"command": "x", "disabled": "true"},
        "c": {"command": "x", "enabled": true, "startTimeout": "45", "cwd": "${workspaceFolder}/sub"},
        "d": {"command": "x", "enbled": false},
        "e": {"command": "x", "disabledTools": ["rm"]},
        "files": {"command": "x", "agrs": ["y"]}}}"#;
    let settings = r#"{"permissions": {"deny": ["mcp__fiels", "mcp__files__rm"]}}"#;
    let scratch = Scratch::with(&[("repo/app/.mcp.json", servers), (SETTINGS, settings)]);
    let workspace = scratch.load(true);
    let state = |entry: ServerEntry| {
        format!("{} {}", entry.name, entry.definition.err().unwrap_or_default().split(": ").next().unwrap())
    };
    let states: Vec<_> = workspace.server_entries().into_iter().map(state).collect();
    assert_eq!(states, ["c ", "d .mcp.json:4", "e .mcp.json:5", "files "]);
    let causes: Vec<_> = workspace.warnings().into_iter().map(|warning| warning.cause).collect();
    let unknown = WarningCause::UnknownKey { key: "agrs".into(), nearest: Some("args".into()) };
    assert_eq!(causes, [unknown, WarningCause::UnknownServer { rule: "mcp__fiels".into() }]);
}

#[test]
fn guidance_is_found_under_other_agents_names_and_up_to_the_repositorys_top() {
    let scratch = Scratch::with(&[
        ("AGENTS.md", "above the repository"),
        ("repo/.git/HEAD", ""),
        ("repo/AGENTS.md", "top"),
        ("repo/CLAUDE.md", "@AGENTS.md\n"),
        ("repo/app/agents.md", "own"),
        ("repo/app/CLAUDE.md", "claude"),
        ("repo/app/.claude/CLAUDE.md", "claude"),
        ("repo/app/.cursorrules", "cursor"),
        ("repo/app/.codedrop/rules.md", "rules"),
        ("repo/app/sub/CLAUDE.md", "sub"),
    ]);
    let expected =
        [".codedrop/rules.md=rules", "../agents.md=top", "agents.md=own", "claude.md=claude", ".cursorrules=cursor"];
    assert_eq!(scratch.guidance(false).iter().map(|found| found.to_lowercase()).collect::<Vec<_>>(), expected);
    assert_eq!(scratch.load(false).guidance_above("sub/a.py")[0].text, "sub");
    std::fs::remove_dir_all(scratch.path("repo/.git")).unwrap();
    assert!(!scratch.guidance(false).concat().contains("../"));
}

#[test]
fn a_skill_is_found_in_any_case_and_a_folder_without_one_is_named() {
    let scratch = Scratch::with(&[
        ("repo/app/.codedrop/skills/a/skill.md", "First"),
        ("repo/app/.codedrop/skills/b.md", "Second"),
        ("repo/app/.codedrop/skills/README.md", "About these"),
        ("repo/app/.codedrop/skills/c/notes.md", ""),
        ("home/skills/d/Skill.md", "Third"),
    ]);
    let workspace = scratch.load(false);
    assert_eq!(workspace.skills().iter().map(|skill| &skill.body).collect::<Vec<_>>(), ["First", "Second", "Third"]);
    assert_eq!(workspace.prompt_file_problems(), [".codedrop/skills/c/SKILL.md: there is no such file"]);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_project_needs_trust_and_never_leads_to_a_secret() {
    let scratch = Scratch::with(&[
        ("shared/deploy/SKILL.md", "Deploy"),
        ("shared/review.md", "Review"),
        ("shared/id_rsa", "KEY"),
        ("repo/.git/HEAD", ""),
        ("repo/.env", "KEY"),
        ("repo/app/.codedrop/skills/.keep", ""),
    ]);
    for (target, link) in [
        ("shared/deploy", "repo/app/.codedrop/skills/deploy"),
        ("shared", "repo/app/.codedrop/commands"),
        ("shared/id_rsa", "repo/app/AGENTS.md"),
        ("repo/.env", "repo/AGENTS.md"),
    ] {
        std::os::unix::fs::symlink(scratch.path(target), scratch.path(link)).unwrap();
    }
    let untrusted = scratch.load(false);
    assert!(untrusted.skills().is_empty() && untrusted.slash_commands().is_empty());
    assert_eq!(format!("{:?}", untrusted.warnings()).matches("until the project is trusted").count(), 4);
    let trusted = scratch.load(true);
    assert_eq!((trusted.skill("deploy").unwrap().body, trusted.skills()[0].folder.clone()), ("Deploy".into(), None));
    assert_eq!(trusted.slash_commands()[0].body, "Review");
    assert_eq!((scratch.guidance(true), trusted.warnings().len()), (vec![], 2));
}
