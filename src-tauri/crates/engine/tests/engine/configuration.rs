use codedrop_engine::Settings;
use codedrop_engine::view::*;

use crate::desk::Desk;

const FILE: &str = ".codedrop/settings.json";
const CLEAN: &str = "{\n  \"permissions\": {\n    \"defaultMode\": \"plan\",\n    \"deny\": [\"Read(机密//文件和目录)\", \"Bash(a,])\"]\n  }\n}\n";

#[test]
fn settings_as_people_save_them_mean_the_same() {
    let desk = Desk::with(&[(FILE, CLEAN)]);
    let clean = desk.engine.permissions(&desk.project).unwrap();
    assert_eq!((clean.mode, clean.rules.len(), clean.problems.len()), (Mode::Plan, 2, 0));
    let typed = format!("// 我的设置\n{}// end", CLEAN.replace("\"]\n  }", "\", /* more\n soon */ ],\n  },"))
        .replace('\n', "\r\n");
    let wide = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{typed}").encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    let gbk = codedrop_files::encoding_named("gbk").unwrap().encode(&typed).0.into_owned();
    for bytes in [format!("\u{feff}{typed}").into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes), gbk] {
        desk.write(FILE, bytes);
        assert_eq!(desk.engine.permissions(&desk.project).unwrap(), clean);
    }
}

#[test]
fn a_real_mistake_gives_file_line_and_cause() {
    let desk = Desk::with(&[]);
    let mistakes = [
        ("\"plan\"", "\"planning\"", 3, "acceptEdits"),
        ("\"deny\"", "\"denny\"", 4, "denny"),
        ("\"permissions\"", "\"permission\"", 2, "inside `permissions`"),
        ("\"plan\",", "\"plan\"，", 3, "plain"),
        ("Bash(a,])", "Bash(a[)", 4, "regex"),
        ("Bash(a,])", "Read(a\\.b)", 4, "backslash"),
        ("\"defaultMode\": \"plan\"", "/* a\n b */ \"deny\": []", 5, "duplicate"),
        ("  }\n}", "  },\n\"run\": {\"encoding\": \"chinese-ish\"}}", 6, "not an encoding"),
    ];
    for (right, wrong, line, cause) in mistakes {
        desk.write(FILE, CLEAN.replace(right, wrong));
        let problem = desk.engine.permissions(&desk.project).unwrap().problems.concat();
        assert!(problem.starts_with(&format!("{FILE}:{line}: ")) && problem.contains(cause), "{wrong}: {problem}");
        assert_eq!(desk.engine.prompt(&desk.project, "").unwrap_err().code, ErrorCode::BadSettings);
    }
}

#[test]
fn trust_holds_for_what_the_user_saw_and_no_more() {
    let asking =
        |more: &str| format!(r#"{{"permissions": {{"defaultMode": "acceptEdits"{more}}}, "run": {{"shell": "sh"}}}}"#);
    let desk = Desk::with(&[(FILE, &asking("")), (".env", "OPENAI_API_KEY=SECRETVALUE\n")]);
    let look = || desk.engine.permissions(&desk.project).unwrap();
    let asked = look();
    let keys: Vec<_> = asked.trust.requests.iter().map(|request| request.key.as_str()).collect();
    assert_eq!((asked.mode, keys), (Mode::Default, vec!["permissions.defaultMode", "run.shell", "OPENAI_API_KEY"]));
    assert!(!format!("{asked:?}").contains("SECRETVALUE"));
    desk.engine.trust(&desk.project, &asked.trust.fingerprint).unwrap();
    desk.write(FILE, asking(r#", "deny": ["Bash(x)"]"#));
    assert_eq!((look().mode, look().trust.state), (Mode::AcceptEdits, TrustState::Trusted));
    desk.write(".mcp.json", r#"{"mcpServers": {"new": {"command": "x"}}}"#);
    assert_eq!((look().mode, look().trust.state, look().rules[0].active), (Mode::Default, TrustState::Changed, true));
    assert_eq!(desk.engine.trust(&desk.project, &asked.trust.fingerprint).unwrap_err().code, ErrorCode::Stale);
}

#[test]
fn the_users_own_settings_and_rules_count_and_are_explained() {
    let desk = Desk::with(&[]);
    std::fs::write(desk.engine.data_dir().join("settings.json"), r#"{"permissions": {"allow": ["Bash(make)"]}}"#)
        .unwrap();
    let explain = |trial| desk.engine.explain(&desk.project, &trial).unwrap();
    let make = || Trial::Command { line: "make".into() };
    assert!(matches!(explain(make()).reason, Reason::Rule { origin: Origin::UserFile { .. }, .. }));
    desk.engine.add_rule(&desk.project, Verdict::Deny, "Bash(mak)").unwrap();
    assert_eq!(explain(make()).verdict, Verdict::Deny);
    let saved = desk.engine.permissions(&desk.project).unwrap().rules.pop().unwrap();
    desk.engine.remove_rule(&desk.project, saved.id.unwrap()).unwrap();
    assert_eq!(explain(make()).verdict, Verdict::Allow);
    assert_eq!(explain(Trial::Read { path: "../x".into() }).reason, Reason::Blocked { block: Block::OutsideProject });
    assert_eq!(desk.engine.add_rule(&desk.project, Verdict::Ask, "Bash(").unwrap_err().code, ErrorCode::Invalid);
}

#[test]
fn codedrops_own_data_is_outside_a_project_that_holds_it() {
    let desk = Desk::with(&[]);
    let around = desk.engine.add_project(&desk.path("..")).unwrap().id;
    assert!(desk.engine.locate(&around, "project").is_ok() && desk.engine.locate(&around, "home/codedrop.db").is_err());
    assert!(!desk.engine.prompt(&around, "").unwrap().contains("codedrop.db"));
}

#[test]
fn the_published_schema_is_that_of_the_types() {
    let (path, text) =
        (crate::tidy::repository().join("docs/settings.schema.json"), format!("{:#}\n", Settings::schema()));
    if std::env::var_os("CODEDROP_UPDATE").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "the schema is out of date: set CODEDROP_UPDATE=1");
}

fn touching(desk: &Desk) -> Verdict {
    desk.engine.explain(&desk.project, &Trial::Command { line: "touch a".into() }).unwrap().verdict
}

/// Writes to the database as release 0.1.0 did.
fn stored_by_the_release(desk: &Desk, statement: &str) {
    rusqlite::Connection::open(desk.engine.data_dir().join("codedrop.db")).unwrap().execute(statement, []).unwrap();
}

#[test]
#[cfg(unix)]
fn trust_from_the_first_release_holds_and_its_wildcard_rule_waits_to_be_confirmed() {
    let settings = r#"{"permissions": {"defaultMode": "acceptEdits", "allow": ["Bash(touch:*)"]}, "run": {"shell": "sh", "searxngUrl": "http://localhost:1", "languageServers": {"go": false}}}"#;
    let servers = r#"{"mcpServers": {"b": {"command": "x", "disabled": true, "startTimeout": 45}, "a": {"url": "http://localhost:1", "disabled": true}}}"#;
    let desk = Desk::with(&[(FILE, settings), (".mcp.json", servers)]);
    // What `codedrop projects trust` of 0.1.0 stored for these two files.
    let fingerprint = "042a0e347da167bb93c812e9ede844554a845428e416c57b955fd5c74256023f";
    stored_by_the_release(&desk, &format!("UPDATE projects SET trusted = '{fingerprint}'"));
    let (engine, project) = (&desk.engine, &desk.project);
    assert_eq!(
        (engine.permissions(project).unwrap().trust.state, touching(&desk)),
        (TrustState::Trusted, Verdict::Ask)
    );
    assert_eq!(engine.config_warnings(project).unwrap()[0].rule_to_confirm(), Some("Bash(touch:*)"));
    assert_eq!(engine.confirm_rule(project, "Bash(mkdir:*)").unwrap_err().code, ErrorCode::Stale);
    engine.confirm_rule(project, "Bash(touch:*)").unwrap();
    assert_eq!((touching(&desk), engine.config_warnings(project).unwrap()), (Verdict::Allow, vec![]));
}

#[test]
fn a_wildcard_rule_counts_at_once_if_it_is_typed_or_trusted_now() {
    let desk = Desk::with(&[]);
    desk.engine.add_rule(&desk.project, Verdict::Allow, " Bash(touch:*) ").unwrap();
    assert_eq!(touching(&desk), Verdict::Allow);
    let desk = Desk::with(&[(FILE, r#"{"permissions": {"allow": ["Bash(touch *)"]}}"#)]);
    desk.engine.trust(&desk.project, &desk.engine.permissions(&desk.project).unwrap().trust.fingerprint).unwrap();
    assert_eq!(touching(&desk), Verdict::Allow);
}

#[test]
fn a_saved_allow_rule_gains_nothing_unconfirmed_and_a_void_deny_rule_stops_until_it_is_removed() {
    let desk = Desk::with(&[]);
    let (engine, project) = (&desk.engine, &desk.project);
    let save = |verdict: &str, rule: &str| {
        stored_by_the_release(
            &desk,
            &format!("INSERT INTO rules VALUES (NULL, '{project}', '', '\"{verdict}\"', '{rule}')"),
        );
    };
    save("allow", "Bash(touch *)");
    assert_eq!(touching(&desk), Verdict::Ask);
    engine.confirm_rule(project, "Bash(touch *)").unwrap();
    assert_eq!(touching(&desk), Verdict::Allow);

    assert!(engine.add_rule(project, Verdict::Deny, "Raed(x)").unwrap_err().message.contains("`Read`"));
    save("deny", "Raed(x)");
    assert_eq!(engine.prompt(project, "").unwrap_err().code, ErrorCode::BadSettings);
    engine.remove_rule(project, engine.permissions(project).unwrap().rules[1].id.unwrap()).unwrap();
    assert!(engine.prompt(project, "").is_ok());
}

#[test]
fn a_check_command_that_the_user_saves_outranks_the_files_and_needs_no_trust() {
    let package = r#"{"scripts": {"test": "vitest", "typecheck": "tsc"}}"#;
    let desk = Desk::with(&[(FILE, r#"{"run": {"check": "make"}}"#), ("package.json", package), ("yarn.lock", "")]);
    let check = || desk.engine.check_command(&desk.project).unwrap();
    assert_eq!((check().line, check().suggestion.as_deref()), (None, Some("yarn run typecheck")));
    desk.engine.set_check_command(&desk.project, Some("yarn test")).unwrap();
    assert_eq!((check().line.as_deref(), check().origin), (Some("yarn test"), Some(Origin::Saved)));
}

#[test]
fn an_open_chat_does_nothing_in_a_folder_that_takes_its_projects_path() {
    let desk = Desk::with(&[]);
    let (engine, project) = (&desk.engine, &desk.project);
    engine.set_mode(project, Some(Mode::AcceptEdits)).unwrap();
    let root = std::path::PathBuf::from(engine.project(project).unwrap().root);
    let moved = root.with_file_name("moved");
    std::fs::rename(&root, &moved).unwrap();
    std::fs::create_dir(&root).unwrap();
    assert_eq!(engine.follow_up(&desk.chat, "Go on").unwrap_err().code, ErrorCode::ProjectMissing);
    let other = engine.project_at(&root).unwrap();
    assert!(engine.project(project).unwrap().missing && !engine.offers(&other.id) && other.mode == Mode::Default);

    assert_eq!(&engine.add_project(&moved).unwrap().id, project);
    desk.run(&[serde_json::json!({"tool": "mkdir", "path": "made"})]);
    assert!(moved.join("made").is_dir() && !root.join("made").exists());
}
