use codedrop_engine::Options;
use codedrop_engine::view::{Answer, Choice, Mode, Scope, Status};
use serde_json::json;

use crate::bench::{Bench, expect, holds};

const CRATE: &str = "[package]\nname = \"sum\"\nversion = \"0.1.0\"\nedition = \"2024\"\n[workspace]\n";

/// Makes one of the installed peers a program of the project's own.
#[cfg(unix)]
fn lend(bench: &Bench, peer: &str, path: &str) {
    let program = crate::bench::repository_file(&format!("tests/peers/{peer}"));
    assert!(program.exists(), "{} is missing: run `npm test` once", program.display());
    bench.write(path, format!("#!/bin/sh\nexec '{}' \"$@\"\n", program.display()));
    bench.sh(&["chmod", "+x", path]);
}

#[test]
fn files_run_with_their_arguments_as_text() {
    let bench = Bench::new(&[
        ("-c.py", "import sys\nprint(sys.argv[1:])\n"),
        ("src/脚本 一.js", "console.log(JSON.stringify(process.argv.slice(2)))"),
        ("a.sh", "printf '<%s>' \"$@\"; exit 3"),
        ("a b.rs", "fn main() { println!(\"{:?}\", std::env::args().skip(1).collect::<Vec<_>>()); }"),
    ]);
    let run = |path: &str| bench.call(json!({"tool": "run_file", "path": path, "args": "\"a b\" $HOME;* it's"}));
    expect(&run("-c.py"), Status::Ok, &["['a b', '$HOME;*', \"it's\"]"]);
    expect(&run("src/脚本 一.js"), Status::Ok, &["[\"a b\",\"$HOME;*\",\"it's\"]"]);
    #[cfg(unix)]
    expect(&run("a.sh"), Status::Error, &["Exit status 3", "<a b><$HOME;*><it's>"]);
    let built = run("a b.rs");
    expect(&built, Status::Ok, &["[\"a b\", \"$HOME;*\", \"it's\"]"]);
    holds(&built.output, &[], &["Changed while"]);
    assert_eq!(std::fs::read_dir(bench.home.join("scratch")).unwrap().count(), 0);
    let listed = bench.call(json!({"tool": "run_file", "path": "-c.py", "args": ["a \"b", ""]}));
    expect(&listed, Status::Ok, &["['a \"b', '']"]);
    expect(&run("notes.txt"), Status::Error, &["run_command"]);
    expect(&bench.call(json!({"tool": "run_file", "path": "a.sh", "args": "'open"})), Status::Error, &["not closed"]);
}

#[test]
fn a_new_file_and_its_run_share_one_approval_and_the_saved_rule_holds() {
    let bench = Bench::attended(&[]);
    let run = json!({"tool": "run_file", "path": "a.js", "args": "\"it's $x\""});
    let write = json!({"tool": "write_file", "path": "a.js", "content": "console.log(process.argv[2])"});
    let always = Answer::Approve { choice: Choice { always: Some(Scope::Project), ..Choice::default() } };
    let (steps, results) = bench.answer(&[write, run.clone()], &always);
    assert_eq!((steps.len(), steps[0].commands[0].timeout_seconds), (1, 30));
    expect(&results[1], Status::Ok, &["it's $x"]);
    assert_eq!(bench.approve(&[run]).0.len(), 0);
}

#[test]
fn a_command_that_an_earlier_change_alters_is_shown_again() {
    let bench = Bench::attended(&[("package.json", r#"{"scripts": {"test": "node -v"}}"#)]);
    let write = json!({"tool": "write_file", "path": "Cargo.toml", "content": CRATE});
    let (steps, _) = bench.approve(&[write, json!({"tool": "run_tests"})]);
    let lines: Vec<_> = steps.iter().map(|step| (&*step.commands[0].line, step.commands[0].timeout_seconds)).collect();
    assert_eq!(lines, [("npm test", 600), ("cargo test --workspace", 600)]);
}

#[cfg(unix)]
#[test]
fn pytest_runs_in_the_projects_environment() {
    let tests = "from calc import add\n\ndef test_good():\n    assert add(1, 1) == 2\n\ndef test_bad():\n    assert add(1, 1) == 3\n";
    let bench = Bench::new(&[
        ("api/pyproject.toml", ""),
        ("api/calc.py", "add = int.__add__\n"),
        ("api/tests/test_calc.py", tests),
    ]);
    lend(&bench, ".venv/bin/python", ".venv/bin/python");
    expect(
        &bench.call(json!({"tool": "run_tests"})),
        Status::Error,
        &["../.venv/bin/python -m pytest` in `api`", "1 failed, 1 passed"],
    );
    expect(
        &bench.call(json!({"tool": "run_tests", "path": "api/tests", "filter": "not bad"})),
        Status::Ok,
        &["1 passed"],
    );
    expect(
        &bench.call(json!({"tool": "run_tests", "path": "api/tests/test_calc.py::test_good"})),
        Status::Ok,
        &["1 passed"],
    );
    expect(&bench.call(json!({"tool": "run_tests", "filter": "--help"})), Status::Error, &["takes no option"]);
}

#[test]
fn a_monorepo_runs_the_nearest_packages_tests() {
    let tests = "const t = require('node:test');\nt('good one', () => {});\nt('bad', () => { throw 1 });\n";
    let bench = Bench::new(&[
        ("web/package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("web/a.test.js", tests),
        ("web/.npmrc", "cache=../.cache\n"),
        ("sum/Cargo.toml", CRATE),
        (
            "sum/src/main.rs",
            "fn main() { println!(\"sum ran\") }\n#[test] fn adds() {}\n#[test] fn fails() { panic!() }\n",
        ),
        // The build must not wait for the lock of a build folder that the machine's configuration shares.
        ("sum/.cargo/config.toml", "[build]\ntarget-dir = \"target\"\nbuild-dir = \"target\"\n"),
    ]);
    expect(&bench.call(json!({"tool": "run_tests"})), Status::Error, &["sum/Cargo.toml, web/package.json"]);
    expect(&bench.call(json!({"tool": "run_tests", "path": "web"})), Status::Error, &["`npm test` in `web`", "fail 1"]);
    expect(
        &bench.call(json!({"tool": "run_tests", "path": "web/a.test.js", "filter": "good one"})),
        Status::Ok,
        &["pass 1"],
    );
    expect(
        &bench.call(json!({"tool": "run_tests", "path": "sum/src/main.rs", "filter": "adds"})),
        Status::Ok,
        &["1 passed"],
    );
    expect(&bench.call(json!({"tool": "run_file", "path": "sum/src/main.rs"})), Status::Ok, &["cargo run", "sum ran"]);
}

#[cfg(unix)]
#[test]
fn wrappers_and_the_projects_own_programs_come_first() {
    let bench = Bench::attended(&[
        ("mvnw", ""),
        ("core/pom.xml", ""),
        ("app/build.gradle.kts", ""),
        ("app/gradlew", ""),
        ("web/package.json", r#"{"scripts": {"test": "vitest"}}"#),
        ("web/node_modules/.bin/tsx", ""),
        ("py/requirements.txt", ""),
        ("py/venv/bin/python", ""),
        ("py/venv/bin/pip", ""),
    ]);
    bench.sh(&["chmod", "+x", "app/gradlew"]);
    for (call, shown) in [
        (
            json!({"tool": "run_tests", "path": "core/src/SumTest.java", "filter": "adds"}),
            "core$ sh ../mvnw --batch-mode test '-Dtest=SumTest#adds'",
        ),
        (
            json!({"tool": "run_tests", "path": "app", "filter": "Sum"}),
            "app$ ./gradlew --console=plain test --tests=Sum",
        ),
        (json!({"tool": "run_tests", "path": "web", "filter": "-x y"}), "web$ npm test -- '--testNamePattern=-x y'"),
        (json!({"tool": "run_file", "path": "web/a.ts"}), ".$ ./web/node_modules/.bin/tsx web/a.ts"),
        (json!({"tool": "run_file", "path": "py/a.py"}), ".$ ./py/venv/bin/python py/a.py"),
        (json!({"tool": "install_deps", "path": "py"}), "py$ ./venv/bin/python -m pip install -r requirements.txt"),
        (
            json!({"tool": "install_deps", "path": "py", "packages": "a>=1, b"}),
            "py$ ./venv/bin/python -m pip install 'a>=1' b",
        ),
    ] {
        assert_eq!(bench.shown(call), shown);
    }
}

#[test]
fn installs_go_through_the_packages_own_manager() {
    let bench = Bench::new(&[
        ("web/package.json", r#"{"name": "web"}"#),
        ("web/.npmrc", "offline=true\naudit=false\nfund=false\nupdate-notifier=false\ncache=../.cache\n"),
        ("pad/package.json", r#"{"name": "pad", "version": "1.0.0"}"#),
        ("both/package.json", "{}"),
        ("both/Cargo.toml", CRATE),
    ]);
    expect(
        &bench.call(json!({"tool": "install_deps", "path": "web", "packages": "../pad", "dev": true})),
        Status::Ok,
        &[],
    );
    holds(&bench.read("web/package.json"), &["devDependencies", "file:../pad"], &[]);
    expect(&bench.call(json!({"tool": "undo_last"})), Status::Ok, &[]);
    assert_eq!(bench.read("web/package.json"), r#"{"name": "web"}"#);
    expect(
        &bench.call(json!({"tool": "install_deps", "path": "web", "packages": "-g pad"})),
        Status::Error,
        &["no option"],
    );
    expect(
        &bench.call(json!({"tool": "install_deps", "path": "both", "packages": "pad"})),
        Status::Error,
        &["several manifests"],
    );
}

#[cfg(unix)]
#[test]
fn pip_gets_an_environment_of_the_projects_own() {
    let bench = Bench::attended(&[("requirements.txt", "six\n")]);
    let line =
        ".$ python3 -m venv --system-site-packages .venv && ./.venv/bin/python -m pip install -r requirements.txt";
    assert_eq!(bench.shown(json!({"tool": "install_deps"})), line);
}

#[cfg(unix)]
#[test]
fn formatting_spares_what_the_rules_protect_and_can_be_undone() {
    let spared = [
        (".codedrop/Rules.md", "*   one\n"),
        (".mcp.json", "{ }"),
        ("private/a.py", "x  =  1\n"),
        ("credentials.json", "{ }"),
        ("src/frozen.rs", "fn  frozen(){}\n"),
    ];
    let messy = [
        ("a.py", "x  =  1\n"),
        ("[id].js", "let  a=1"),
        ("i.md", "*   one\n"),
        ("src/main.rs", "mod frozen;\nasync fn  main(){}\n"),
    ];
    let bench = Bench::new(
        &[&spared[..], &messy, &[("package.json", "{}\n"), (".gitignore", ".venv\nnode_modules\n")]].concat(),
    );
    bench.permit(json!({"deny": ["Read(^private$)", "Edit(frozen)"]}));
    lend(&bench, ".venv/bin/python", ".venv/bin/python");
    lend(&bench, ".venv/bin/ruff", ".venv/bin/ruff");
    lend(&bench, "node_modules/.bin/prettier", "node_modules/.bin/prettier");
    std::os::unix::fs::symlink(".codedrop/Rules.md", bench.root.join("link.md")).unwrap();
    std::fs::hard_link(bench.root.join(".codedrop/Rules.md"), bench.root.join("twin.md")).unwrap();
    expect(&bench.call(json!({"tool": "format_code"})), Status::Ok, &["Left alone", "Changed while it ran (4)"]);
    assert_eq!(
        messy.map(|(path, _)| bench.read(path)),
        ["x = 1\n", "let a = 1;\n", "- one\n", "mod frozen;\nasync fn main() {}\n"]
    );
    for path in [".codedrop/Rules.md", "link.md", "twin.md", "private/a.py", "src/frozen.rs"] {
        expect(&bench.call(json!({"tool": "format_code", "path": path})), Status::Denied, &[]);
    }
    expect(&bench.call(json!({"tool": "undo_last"})), Status::Ok, &[]);
    spared.iter().chain(&messy).for_each(|(path, text)| assert_eq!(bench.read(path), *text, "{path}"));
}

#[test]
fn rules_and_plan_mode_hold_for_the_run_tools() {
    let bench = Bench::new(&[("private/a.py", "print(6 * 7)"), ("package.json", "{}")]);
    bench.permit(json!({"deny": ["Read(^private$)", "Bash(npm install)", "run_tests"]}));
    for call in [
        json!({"tool": "run_file", "path": "private/a.py"}),
        json!({"tool": "install_deps"}),
        json!({"tool": "run_tests"}),
    ] {
        expect(&bench.call(call), Status::Denied, &["the rule"]);
    }
    let bench = Bench::with(Options { mode: Some(Mode::Plan), trust: true, ..Options::default() }, &[("a.rs", "")]);
    for tool in ["run_file", "run_tests", "format_code", "install_deps", "git_add"] {
        expect(&bench.call(json!({"tool": tool, "path": "a.rs"})), Status::Denied, &["plan mode"]);
    }
}
