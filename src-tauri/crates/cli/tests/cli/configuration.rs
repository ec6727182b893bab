//! Rules and settings as people bring them, through the real command line.

use serde_json::json;

use crate::scratch::{Ran, Scratch, call, symlink};

const SETTINGS: &str = ".codedrop/settings.json";

fn touch(scratch: &Scratch, file: &str) -> Ran {
    scratch.run(&["apply"], call(json!({"tool": "run_command", "command": format!("touch {file}")})))
}

#[test]
fn a_deny_rule_holds_in_claude_codes_spellings() {
    let read = |path| json!({"tool": "read_file", "path": path});
    let run = |command| json!({"tool": "run_command", "command": command});
    for (rule, request) in [
        ("Read(./notes.txt)", read("notes.txt")),
        ("Read(docs/**/*.rst)", read("docs/a/b.rst")),
        ("Read(**/*.rst)", read("docs/a/b.rst")),
        ("Read(~/.aws/**)", run("cat ~/.aws/config")),
        ("Bash(touch * b)", run("touch a b")),
        ("Bash(touch\u{a0}a)", run("touch a")),
        ("Grep", json!({"tool": "search_files", "pattern": "PRIVATE"})),
        ("MultiEdit", json!({"tool": "delete_file", "path": "notes.txt"})),
        ("WebFetch(domain:127.0.0.1)", json!({"tool": "fetch_url", "url": "http://127.0.0.1:9/"})),
    ] {
        let settings = json!({"permissions": {"deny": [rule]}}).to_string();
        let scratch = Scratch::with(&[(SETTINGS, &settings), ("notes.txt", "PRIVATE"), ("docs/a/b.rst", "PRIVATE")]);
        let ran = scratch.apply("bypass", &call(request));
        assert!(ran.out.contains("the rule") && ran.out.contains("denies"), "{rule}: {}{}", ran.out, ran.err);
    }
}

#[test]
fn a_deny_rule_that_can_never_match_stops_the_project_and_names_its_line() {
    let scratch =
        Scratch::with(&[(SETTINGS, "{\"permissions\": {\n\"deny\": [\"Raed(notes)\"]}}"), ("notes", "PRIVATE")]);
    let ran = scratch.apply("bypass", &call(json!({"tool": "read_file", "path": "notes"})));
    let said = ran.out + &ran.err;
    assert!(ran.status == 1 && said.contains("settings.json:2: the rule `Raed(notes)` names no tool"), "{said}");
    assert!(!said.contains("PRIVATE"));
}

#[test]
fn claude_codes_settings_work_and_what_has_no_effect_is_named() {
    let settings = r#"{"permissions": {"defaultMode": " BypassPermissions", "allow": ["Read(**/*.csv)"],
        "additionalDirectories": ["../other"]},
        "run": {"commandTimeout": "45", "maxTurns": 45.0, "encodng": "gbk"}}"#;
    let scratch = Scratch::with(&[(SETTINGS, settings)]);
    assert_eq!(scratch.run(&["projects", "trust"], "").status, 0);
    let ran = touch(&scratch, "a");
    assert!(scratch.path("a").exists(), "{}{}", ran.out, ran.err);
    for said in [ran.err, scratch.run(&["doctor"], "").out] {
        assert!(said.contains("settings.json:2: `permissions.additionalDirectories` is not a setting"), "{said}");
        assert!(said.contains("settings.json:3: `run.encodng`") && said.contains("`run.encoding`"), "{said}");
    }
}

#[test]
fn a_wildcard_among_the_users_older_rules_waits_for_confirmation_and_a_later_one_does_not() {
    let scratch = Scratch::with(&[]);
    let allow = |rules: &[&str]| {
        std::fs::write(scratch.data().join("settings.json"), json!({"permissions": {"allow": rules}}).to_string())
            .unwrap();
    };
    allow(&["Bash(touch a*)"]);
    let waiting = touch(&scratch, "a1");
    assert!(waiting.status == 1 && waiting.err.contains("`Bash(touch a*)`"), "{}", waiting.err);
    assert!(waiting.err.contains("codedrop projects confirm"));
    assert_eq!(touch(&scratch, "aaa").status, 0, "it still matches as a regex");

    allow(&["Bash(touch a*)", "Bash(touch b*)"]);
    assert_eq!((touch(&scratch, "a1").status, touch(&scratch, "b1").status), (1, 0));
    assert!(scratch.run(&["projects", "confirm"], "").err.contains("Bash(touch a*)"));
    let confirmed = touch(&scratch, "a1");
    assert_eq!((confirmed.status, confirmed.err.as_str()), (0, ""));
}

#[test]
fn the_first_message_has_the_guidance_and_the_skills_that_people_really_have() {
    let scratch = Scratch::with(&[
        ("../.git/HEAD", ""),
        ("../AGENTS.md", "OF THE REPOSITORY"),
        ("agents.md", "IN LOWER CASE"),
        ("CLAUDE.md", "FOR CLAUDE"),
        (".cursorrules", "FOR CURSOR"),
        (".codedrop/skills/a/skill.md", "A SMALL NAME"),
        ("../elsewhere/b/SKILL.md", "A LINKED SKILL"),
    ]);
    symlink(scratch.path("../elsewhere/b"), scratch.path(".codedrop/skills/b"));
    let untrusted = scratch.run(&["prompt", "Hello"], "");
    for text in ["OF THE REPOSITORY", "IN LOWER CASE", "FOR CLAUDE", "FOR CURSOR", "A SMALL NAME"] {
        assert!(untrusted.out.contains(text), "{text}");
    }
    assert!(!untrusted.out.contains("A LINKED SKILL") && untrusted.err.contains("skills/b/SKILL.md"));
    assert!(scratch.run(&["prompt", "Hello", "--trust-project"], "").out.contains("A LINKED SKILL"));
}

#[test]
fn a_server_starts_in_its_folder_unless_it_is_switched_off() {
    let server = |file: &str, key: &str, value| json!({"command": "touch", "args": [file], key: value});
    let servers = json!({"mcpServers": {
        "off": server("off", "enabled", json!(false)),
        "moved": server("moved", "cwd", json!("sub")),
        "home": server("~/home", "enabled", json!(true)),
    }});
    let scratch = Scratch::with(&[(".mcp.json", &servers.to_string()), ("sub/a", "")]);
    assert_eq!(scratch.run(&["prompt", "Hello", "--trust-project"], "").status, 0);
    let made =
        [scratch.path("off"), scratch.path("sub/moved"), scratch.data().join("../home")].map(|path| path.exists());
    assert_eq!(made, [false, true, true]);
}
