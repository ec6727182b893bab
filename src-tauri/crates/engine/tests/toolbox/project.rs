use codedrop_engine::view::Status;
use serde_json::json;

use crate::bench::{Bench, expect, holds};

#[test]
fn health_gives_evidence_and_a_remedy() {
    let bench = Bench::new(&[
        ("package.json", r#"{"dependencies": {"left-pad": "*"}}"#),
        ("a.test.js", "<<<<<<< HEAD\n"),
        ("api/requirements.txt", "# tools\nflask==3.0\nrequests\n"),
        ("core/Cargo.toml", "[package]\nname = \n"),
        ("README.md", "# A\n[guide](docs/guide.md) `[code](x.md)`\n[tests](a.test.js)\n"),
        (".env", "KEY=hunter2\n"),
        ("private/requirements.txt", "merger\n"),
        (".codedrop/agents/a.md", "---\nname: a\n"),
    ]);
    bench.permit(json!({"deny": ["Read(^private$)"]}));
    let result = bench.call(json!({"tool": "project_health"}));
    let findings = [
        "package.json takes any version of: left-pad. Remedy:",
        "no lock file",
        "not installed: left-pad",
        "requests (line 3)",
        "core/Cargo.toml, line 2",
        "no `test` script",
        "README.md:2 -> docs/guide.md. ",
        "not in a git repository",
        "not ignored: .env",
        "no .env.example",
        "a.test.js:1",
        ".codedrop/agents/a.md, line 1",
    ];
    expect(&result, Status::Ok, &findings);
    holds(&result.output, &[], &["hunter2", "merger", "private", "flask"]);
    bench.permit(json!({"deny": ["project_health"]}));
    expect(&bench.call(json!({"tool": "project_health"})), Status::Denied, &["the rule project_health"]);
}

#[test]
fn a_sound_project_has_no_finding() {
    let bench = Bench::new(&[
        ("requirements.txt", "flask==3.0\n"),
        ("tests/test_a.py", ""),
        ("README.md", "# A\n\nInstall it.\n\nTest it.\n"),
        ("LICENSE", ""),
        (".gitignore", ".env\n"),
        (".env", "KEY=1\n"),
        (".env.example", "KEY=\n"),
        (".github/workflows/test.yml", ""),
    ]);
    let output = bench.init(".").call(json!({"tool": "project_health"})).output;
    assert_eq!(output.matches("no finding").count(), 4, "{output}");
}

#[test]
fn a_review_hands_over_staged_unstaged_and_new_files_with_a_checklist() {
    let bench = Bench::new(&[("a.py", "one\n"), ("b.py", "one\n")]).init(".");
    let review = || bench.call(json!({"tool": "review_changes"}));
    bench.git("add a.py");
    expect(&review(), Status::Ok, &["+++ b/a.py", "+++ b/b.py"]);
    bench.git("add -A");
    bench.git("commit -q -m first");
    expect(&review(), Status::Ok, &["no uncommitted change"]);
    bench.write("a.py", "staged\n");
    bench.git("add a.py");
    bench.write("b.py", "unstaged\n");
    bench.write("新/c.py", "eval(input())\n");
    bench.write("d.png", b"\x89PNG\0\0\0");
    expect(&review(), Status::Ok, &["Security", "+staged", "+unstaged", "b/新/c.py", "+eval(input())", "(binary"]);
}
