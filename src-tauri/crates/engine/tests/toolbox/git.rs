use codedrop_engine::Options;
use codedrop_engine::view::{Answer, Choice, Coverage, Mode, Scope, Status};
use serde_json::json;

use crate::bench::{Bench, expect, holds};

#[test]
fn a_repository_with_no_commit_goes_to_its_first() {
    let bench = Bench::new(&[("说明 一.md", "你好\n")]).init(".");
    expect(&bench.call(json!({"tool": "git_log"})), Status::Ok, &["no commit yet"]);
    expect(&bench.call(json!({"tool": "git_status"})), Status::Ok, &["main", "Untracked:\n  说明 一.md"]);
    expect(&bench.call(json!({"tool": "git_add", "paths": ["."]})), Status::Ok, &[]);
    expect(&bench.call(json!({"tool": "git_diff", "staged": true})), Status::Ok, &["b/说明 一.md", "+你好"]);
    expect(&bench.call(json!({"tool": "git_commit", "message": "第一次"})), Status::Ok, &["说明 一.md"]);
    expect(&bench.call(json!({"tool": "git_log", "count": 1})), Status::Ok, &["Tester: 第一次"]);
    expect(&bench.call(json!({"tool": "git_status"})), Status::Ok, &["clean"]);
}

#[test]
fn outside_a_repository_the_error_says_so() {
    let bench = Bench::new(&[]);
    for tool in ["git_status", "git_diff", "git_log", "review_changes"] {
        expect(&bench.call(json!({"tool": tool})), Status::Error, &["git init"]);
    }
}

#[test]
fn a_subfolder_sees_and_commits_only_its_own_files() {
    let bench = Bench::new(&[("a.txt", "one\n"), ("../other.txt", "one\n")]).init("..");
    bench.git("add a.txt");
    bench.git("commit -q -m inner");
    bench.git("add ../other.txt");
    bench.git("commit -q -m outer");
    bench.write("a.txt", "two\n");
    bench.write("../other.txt", "elsewhere\n");
    holds(&bench.call(json!({"tool": "git_status"})).output, &["modified: a.txt"], &["other"]);
    holds(&bench.call(json!({"tool": "git_diff"})).output, &["--- a/a.txt", "+two"], &["elsewhere"]);
    holds(&bench.call(json!({"tool": "git_log"})).output, &["inner"], &["outer"]);
    expect(&bench.call(json!({"tool": "git_add", "path": "../other.txt"})), Status::Denied, &["outside"]);
    bench.git("add -A");
    let commit = json!({"tool": "git_commit", "message": "m"});
    expect(&bench.call(commit.clone()), Status::Error, &["outside the project"]);
    bench.git("reset -q -- ../other.txt");
    expect(&bench.call(commit), Status::Ok, &["1 file changed"]);
}

#[test]
fn a_commit_never_takes_along_unsaid_what_the_user_staged() {
    let bench = Bench::new(&[("a", "1"), ("mine", "1"), ("gone", "1")]).committed();
    let committed = || bench.git("show --format= --name-only --no-renames");
    bench.write("a", "2");
    bench.write("mine", "2");
    bench.git("add mine");
    expect(&bench.call(json!({"tool": "git_add", "path": "a"})), Status::Ok, &[]);
    let commit = json!({"tool": "git_commit", "message": "m"});
    expect(&bench.call(commit.clone()), Status::Error, &["not by your git_add: mine.", "`paths`"]);
    assert_eq!(bench.git("rev-list --count HEAD"), "1\n");

    bench.write("new", "1");
    bench.git("rm -q gone");
    expect(&bench.call(json!({"tool": "git_commit", "message": "m", "paths": ["."]})), Status::Error, &["a folder"]);
    expect(&bench.call(json!({"tool": "git_commit", "message": "m", "paths": ["a", "gone", "new"]})), Status::Ok, &[]);
    assert_eq!((committed(), bench.git("status --porcelain")), ("a\ngone\nnew\n".into(), "M  mine\n".into()));

    expect(&bench.call(commit), Status::Ok, &["The commit holds: mine."]);
    let hidden = json!({"tool": "git_commit", "message": "m", "skip_hooks": true});
    expect(&bench.call(hidden), Status::Error, &["no argument `skip_hooks`"]);
}

#[test]
fn arguments_stay_text() {
    let bench = Bench::new(&[("-A", "1"), ("[id].ts", "2"), ("i.ts", "3")]).init(".");
    expect(&bench.call(json!({"tool": "git_add", "paths": ["-A", "[id].ts"]})), Status::Ok, &[]);
    assert_eq!(bench.git("diff --staged --name-only"), "-A\n[id].ts\n");
    let message = "--amend $(touch made) `touch made`; it's \"so\"\n\n%PATH% & 第二行";
    expect(&bench.call(json!({"tool": "git_commit", "message": message})), Status::Ok, &[]);
    assert_eq!(bench.git("log -1 --format=%B").trim_end(), message);
    assert!(!bench.root.join("made").exists());
    expect(&bench.call(json!({"tool": "git_branch", "name": "--list"})), Status::Error, &["cannot name"]);
    expect(&bench.call(json!({"tool": "git_checkout", "target": "--detach"})), Status::Error, &["cannot name"]);
}

#[cfg(unix)]
#[test]
fn add_takes_several_paths_on_a_line_and_stages_a_link_as_itself() {
    let bench = Bench::new(&[("a", "1"), ("b", "2"), ("c", "3")]).init(".");
    std::os::unix::fs::symlink("c", bench.root.join("link")).unwrap();
    expect(&bench.call(json!({"tool": "git_add", "paths": "a, b link"})), Status::Ok, &[]);
    assert_eq!(bench.git("diff --staged --name-only"), "a\nb\nlink\n");
    bench.git("commit -q -m first");
    holds(&bench.call(json!({"tool": "git_log", "path": "c"})).output, &["no commit"], &["first"]);
}

#[test]
fn checkout_switches_branches_and_never_discards_a_change() {
    let bench = Bench::new(&[("a.txt", "one\n")]).committed();
    expect(&bench.call(json!({"tool": "git_branch", "name": "功能/一"})), Status::Ok, &[]);
    expect(&bench.call(json!({"tool": "git_checkout", "target": "功能/一"})), Status::Ok, &[]);
    expect(&bench.call(json!({"tool": "git_checkout", "target": "next", "create": true})), Status::Ok, &[]);
    expect(&bench.call(json!({"tool": "git_branch"})), Status::Ok, &["* next", "功能/一", "main"]);
    bench.write("a.txt", "mine\n");
    for target in ["a.txt", "."] {
        expect(&bench.call(json!({"tool": "git_checkout", "target": target})), Status::Error, &[]);
    }
    assert_eq!(bench.read("a.txt"), "mine\n");
}

#[test]
fn checkout_leaves_the_users_rules_alone() {
    let bench = Bench::new(&[("a.txt", "one\n")]).committed();
    bench.git("branch old");
    bench.write(".codedrop/Rules.md", "Be careful.\n");
    bench.git("add -A");
    bench.git("commit -q -m rules");
    expect(&bench.call(json!({"tool": "git_checkout", "target": "old"})), Status::Denied, &["Rules.md"]);
    assert_eq!(bench.read(".codedrop/Rules.md"), "Be careful.\n");
}

#[cfg(unix)]
#[test]
fn the_users_hooks_run() {
    let bench = Bench::new(&[("a.txt", "one\n")]).init(".");
    bench.write(".git/hooks/pre-commit", "#!/bin/sh\necho lint failed\nexit 1\n");
    bench.sh(&["chmod", "+x", ".git/hooks/pre-commit"]);
    bench.git("add -A");
    expect(&bench.call(json!({"tool": "git_commit", "message": "m"})), Status::Error, &["lint failed"]);
}

#[test]
fn reads_do_not_ask_and_leave_out_secret_and_denied_files() {
    let files = [(".env", "KEY=1\nA=1\nB=2\nC=3\n"), ("private/plan.txt", "old\n"), ("a.txt", "old\n")];
    for mode in [Mode::Default, Mode::Plan, Mode::Bypass] {
        let bench = Bench::with(Options { trust: true, mode: Some(mode), ..Options::default() }, &files).committed();
        bench.permit(json!({"deny": ["Read(^private$)"]}));
        for setting in ["diff.noprefix true", "color.ui always", "diff.external false"] {
            bench.git(&format!("config {setting}"));
        }
        bench.write(".env", "KEY=hunter2\n");
        bench.write("private/plan.txt", "merger\n");
        bench.write("private/new.txt", "merger\n");
        bench.write("a.txt", "new\n");
        for tool in ["git_status", "git_diff", "review_changes"] {
            let result = bench.call(json!({"tool": tool}));
            expect(&result, Status::Ok, &["a.txt", "left out as secret or denied"]);
            holds(&result.output, &[], &["hunter2", "merger", "private", ".env", "\u{1b}"]);
        }
        expect(&bench.call(json!({"tool": "git_diff", "path": "private"})), Status::Denied, &["Read(^private$)"]);
        bench.write(".env", "KEY=hunter2\nA=1\nB=2\nC=3\nD=4\n");
        bench.git("commit -q -a -m second");
        bench.git("mv .env notes.txt");
        holds(&bench.call(json!({"tool": "git_diff", "staged": true})).output, &["left out"], &["notes.txt"]);
    }
}

#[test]
fn a_diff_decodes_each_file_and_names_what_does_not_fit() {
    let bench = Bench::new(&[("big.lock", ""), ("中文.c", ""), ("z.txt", "")]).committed();
    bench.write("big.lock", "0123456789\n".repeat(9000));
    bench.write("中文.c", b"// \xd5\xe2\xca\xc7\xd2\xbb\xb8\xf6\xd6\xd0\xce\xc4\xd7\xa2\xca\xcd\xa3\xac\xc4\xe3\xba\xc3\xca\xc0\xbd\xe7\r\n");
    bench.write("z.txt", "再见\n");
    expect(
        &bench.call(json!({"tool": "git_diff"})),
        Status::Ok,
        &["b/中文.c", "这是一个中文注释", "+再见", "for: big.lock"],
    );
    expect(&bench.call(json!({"tool": "git_diff", "path": "big.lock"})), Status::Ok, &["+0123456789", "is longer"]);
}

#[test]
fn a_conflict_is_shown() {
    let bench = Bench::new(&[("a.txt", "one\n")]).committed();
    for (switch, text) in [("checkout -q -b side", "side\n"), ("checkout -q main", "main\n")] {
        bench.git(switch);
        bench.write("a.txt", text);
        bench.git("commit -q -a -m change");
    }
    expect(&bench.call(json!({"tool": "run_command", "command": "git merge side"})), Status::Error, &[]);
    expect(&bench.call(json!({"tool": "git_status"})), Status::Ok, &["Conflicts:\n  a.txt"]);
    expect(&bench.call(json!({"tool": "git_diff"})), Status::Ok, &["<<<<<<<"]);
}

#[test]
fn adding_a_folder_leaves_secrets_unstaged_and_naming_one_asks() {
    let bench = Bench::attended(&[(".env", "KEY=1\n"), ("private/a.txt", "1"), ("credentials/form.ts", "2")]).init(".");
    bench.permit(json!({"allow": ["Bash(git add .*)"], "deny": ["Read(^private$)"]}));
    let (steps, results) = bench.approve(&[json!({"tool": "git_add", "path": "."})]);
    expect(&results[0], Status::Ok, &["Not staged"]);
    assert_eq!((steps.len(), bench.git("diff --staged --name-only").as_str()), (0, "credentials/form.ts\n"));
    assert_eq!(bench.shown(json!({"tool": "git_add", "path": ".env"})), ".$ git add -- .env");
    expect(&bench.call(json!({"tool": "git_add", "path": "private/a.txt"})), Status::Denied, &[]);
}

#[test]
fn adding_a_folder_never_stages_a_tracked_secret_that_is_ignored_or_gone() {
    for (name, ignored) in [(".env", Some(".env")), ("conf/.env", Some("conf/")), ("私/a", Some("私")), (".env", None)]
    {
        let bench = Bench::attended(&[(name, "KEY=1\n"), ("a.txt", "1")]).committed();
        bench.permit(json!({"deny": ["Read(^私$)"]}));
        let add = |paths: &[&str]| bench.approve(&[json!({"tool": "git_add", "paths": paths})]).1.remove(0);
        bench.write(".gitignore", ignored.unwrap_or_default());
        expect(&add(&["."]), Status::Ok, &[]);
        bench.git("commit -q -m ignore");

        bench.write("a.txt", "2");
        match ignored {
            Some(_) => bench.write(name, "KEY=2\n"),
            None => std::fs::remove_file(bench.root.join(name)).unwrap(),
        }
        expect(&add(&["."]), Status::Error, &["Nothing was staged", "Name the files"]);
        assert_eq!(bench.git("diff --staged --name-only"), "", "{name}");
        expect(&add(&["a.txt"]), Status::Ok, &[]);
        if name == ".env" {
            expect(&add(&[".", name]), Status::Ok, &[]);
            assert_eq!(bench.git("diff --staged --name-only"), ".env\na.txt\n");
        }
    }
}

#[test]
fn rules_for_commands_hold_for_the_git_tools() {
    let bench = Bench::new(&[("a.txt", "one\n")]).committed();
    bench.permit(json!({"deny": ["Bash(git commit)", "Bash(git log)", "git_status"]}));
    bench.write("a.txt", "two\n");
    bench.git("add -A");
    expect(&bench.call(json!({"tool": "git_commit", "message": "m"})), Status::Denied, &["Bash(git commit)"]);
    expect(&bench.call(json!({"tool": "git_log"})), Status::Denied, &["Bash(git log)"]);
    expect(&bench.call(json!({"tool": "git_status"})), Status::Denied, &["git_status"]);
    assert_eq!(bench.git("rev-list --count HEAD"), "1\n");
}

#[test]
fn an_untrusted_project_asks_before_git_reads() {
    let bench = Bench::with(Options::default(), &[("a.txt", "one\n")]).committed();
    expect(&bench.call(json!({"tool": "git_status"})), Status::Denied, &["--trust-project"]);
    let bench = Bench::with(Options { attended: true, ..Options::default() }, &[("a.txt", "one\n")]).committed();
    let always = Answer::Approve { choice: Choice { always: Some(Scope::Project), ..Choice::default() } };
    let (steps, results) = bench.answer(&[json!({"tool": "git_log"}), json!({"tool": "git_log"})], &always);
    assert!(steps.len() == 1 && steps[0].commands[0].line.starts_with("git log "), "{steps:?}");
    expect(&results[1], Status::Ok, &["first"]);
}

#[test]
fn one_approval_shows_the_real_commands() {
    let bench = Bench::attended(&[]).init(".");
    let (steps, results) = bench.approve(&[
        json!({"tool": "write_file", "path": "a b.txt", "content": "one\n"}),
        json!({"tool": "git_add", "path": "a b.txt"}),
        json!({"tool": "git_commit", "message": "Add a file"}),
    ]);
    let shown: Vec<_> =
        steps.iter().flat_map(|step| &step.commands).map(|command| (&*command.line, command.coverage)).collect();
    assert_eq!(shown, [("git add -- 'a b.txt'", Coverage::Files), ("git commit -m 'Add a file'", Coverage::MovesHead)]);
    assert_eq!(steps.len(), 1);
    expect(&results[2], Status::Ok, &["Add a file"]);
}
