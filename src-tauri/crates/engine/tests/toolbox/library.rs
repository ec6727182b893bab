use codedrop_engine::view::{Door, ErrorCode, Limits, NewConversation, Status};
use serde_json::json;

use crate::bench::{Bench, expect, holds};

const SKILL: &str = "---\nname: code-review\ndescription: 审查: 安全与性能\n---\n\n# Steps\nRead the diff first.\n";

#[test]
fn hand_typed_files_read_like_clean_ones() {
    let bench = Bench::new(&[(".codedrop/skills/review/SKILL.md", SKILL)]);
    let clean = bench.engine.skills(&bench.project).unwrap();
    assert_eq!((&*clean[0].name, &*clean[0].description), ("code-review", "审查: 安全与性能"));
    let windows = format!("\u{feff}{}", SKILL.replace('\n', "\r\n"));
    for bytes in [windows.as_bytes().to_vec(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        bench.write(".codedrop/skills/review/SKILL.md", bytes);
        assert_eq!(bench.engine.skills(&bench.project).unwrap(), clean);
    }
}

#[test]
fn the_project_comes_before_foxcode_and_the_user() {
    let agent = "---\nmodel: mini   # 可选\ntools: [read_file]   # 可选\n---\nYou review.";
    let bench =
        Bench::new(&[(".codedrop/agents/a.md", agent), (".foxcode/agents/a.md", "old"), (".foxcode/agents/b.md", "B")]);
    bench.write("../../home/agents/b.md", "mine");
    bench.write("../../home/agents/c.md", "C");
    let agents = bench.engine.subagents(&bench.project).unwrap();
    assert_eq!(agents.iter().map(|agent| &*agent.prompt).collect::<Vec<_>>(), ["You review.", "B", "C"]);
    assert_eq!((agents[0].model.as_deref(), agents[0].tools.clone()), (Some("mini"), Some(vec!["read_file".into()])));
}

#[test]
fn a_skills_body_comes_only_on_demand_and_a_faulty_one_is_named() {
    let bench = Bench::new(&[
        (".codedrop/skills/review/SKILL.md", SKILL),
        (".codedrop/skills/bad/SKILL.md", "---\nname: bad\n"),
    ]);
    holds(
        &bench.engine.prompt(&bench.project, "hi").unwrap(),
        &["- code-review: 审查: 安全与性能"],
        &["Read the diff"],
    );
    expect(&bench.call(json!({"tool": "list_skills"})), Status::Ok, &["code-review", "bad/SKILL.md, line 1"]);
    expect(&bench.call(json!({"tool": "use_skill", "name": "code-review"})), Status::Ok, &["Read the diff"]);
    expect(&bench.call(json!({"tool": "use_skill", "name": "bad"})), Status::Error, &["line 1"]);
    expect(
        &bench.call(json!({"tool": "use_skill", "name": "../x"})),
        Status::Error,
        &["The skills are: code-review, bad"],
    );
}

#[test]
fn commands_and_skills_expand_in_first_and_later_requests() {
    let bench = Bench::new(&[
        (".codedrop/skills/review/SKILL.md", SKILL),
        (".codedrop/commands/fix.md", "---\ndescription: Fixes\n---\nFix $ARGUMENTS as in @a.txt."),
        ("a.txt", "the house style\n"),
    ]);
    let first = bench.engine.prompt(&bench.project, "/fix the login").unwrap();
    holds(&first, &["Fix the login as in", "the house style"], &["$ARGUMENTS"]);
    let later = |request: &str| bench.engine.follow_up(&bench.conversation, request);
    for request in ["/skill code-review the parser", "/code-review the parser", "check the parser with /code-review."] {
        holds(&later(request).unwrap(), &["the parser", "Read the diff"], &[]);
    }
    assert_eq!(later("/api/users gives 500").unwrap(), "/api/users gives 500");
    assert_eq!(later("/skill none").unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn mentions_are_found_in_any_language_and_nothing_else_is() {
    let bench = Bench::new(&[
        ("src/说明.py", "alpha\n"),
        ("my notes.txt", "beta\n"),
        ("n.txt", "l1\nl2\nl3\n"),
        ("src/b.py", ""),
    ]);
    let expand = |request: &str| bench.engine.expand(&bench.conversation, request).unwrap();
    holds(&expand("看看@src/说明.py的内容，还有 @\"my notes.txt\"。"), &["alpha", "beta"], &[]);
    holds(&expand("(see @n.txt:2-2)."), &["l2"], &["l1", "l3"]);
    holds(&expand("what is in @src?"), &["b.py"], &["alpha"]);
    for plain in ["me@n.txt", "@property and @types/node", "@src/missing.py", "@n.txt.bak", "@../../home @."] {
        assert_eq!(expand(plain), plain);
    }
}

#[test]
fn mentions_obey_the_read_rules() {
    let bench = Bench::new(&[(".env", "KEY=hunter2\n"), ("private/a.txt", "merger\n"), ("a.txt", "one\n")]);
    bench.permit(json!({"deny": ["Read(^private$)"]}));
    let expanded = bench.engine.expand(&bench.conversation, "@.env @private/a.txt @private @a.txt").unwrap();
    holds(&expanded, &["`.env` is left out", "`private/a.txt` is left out", "one"], &["hunter2", "merger"]);
    assert_eq!(bench.engine.read_bytes(&bench.conversation, ".env", 100).unwrap_err().code, ErrorCode::Forbidden);
    assert_eq!(bench.engine.read_bytes(&bench.conversation, "a.txt", 100).unwrap(), b"one\n");
    bench.write("a.txt", "the user's edit\n");
    expect(
        &bench.call(json!({"tool": "write_file", "path": "a.txt", "content": "two"})),
        Status::Error,
        &["has changed"],
    );
}

#[test]
fn an_attached_file_is_cut_to_the_sites_limit() {
    let bench = Bench::new(&[("big.txt", &"a line of some length\n".repeat(1900))]);
    let limits = Some(Limits { site_chars: Some(16_000), ..Limits::default() });
    let new =
        NewConversation { project: bench.project.clone(), request: "@big.txt".into(), limits, ..Default::default() };
    let opening = bench.engine.start_conversation(Door::Browser, new).unwrap();
    for message in [opening.message, bench.engine.follow_up(&opening.id, "again @big.txt").unwrap()] {
        assert!(message.len() <= 16_000 && message.contains("start_line"), "{}", message.len());
    }
}
