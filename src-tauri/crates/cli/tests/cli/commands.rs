use std::io::Write;

use serde_json::json;

use crate::scratch::{BINARY, Scratch, call};

fn edit(search: &str, replace: &str) -> String {
    call(json!({"tool": "edit_file", "path": "a.txt", "search": search, "replace": replace}))
}

#[test]
fn twenty_processes_edit_one_file_and_lose_nothing() {
    let lines = |word: &str| (0..20).map(|number| format!("{word} {number};\n")).collect::<String>();
    let scratch = Scratch::with(&[("a.txt", &lines("old"))]);
    let start = |_| scratch.command(BINARY).args(["apply", "--permission-mode", "acceptEdits"]).spawn().unwrap();
    let mut children: Vec<_> = (0..20).map(start).collect();
    for (number, child) in children.iter_mut().enumerate() {
        child
            .stdin
            .take()
            .unwrap()
            .write_all(edit(&format!("old {number};"), &format!("new {number};")).as_bytes())
            .unwrap();
    }
    for output in children.into_iter().map(|child| child.wait_with_output().unwrap()) {
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(scratch.read("a.txt"), lines("new"));
    assert!(scratch.run(&["undo", "20"], "").out.starts_with("Undid 20 changes:"));
    assert_eq!(scratch.read("a.txt"), lines("old"));
}

#[test]
fn undo_shows_a_conflict_and_says_when_it_undid_all() {
    let scratch = Scratch::with(&[("a.txt", "one\n")]);
    scratch.apply("acceptEdits", &edit("one", "two"));
    assert!(scratch.run(&["undo", "--dry-run"], "").out.contains("+one"));
    scratch.write("a.txt", "mine\n");
    let refused = scratch.run(&["undo"], "");
    assert!(refused.status == 1 && refused.err.contains("+mine") && refused.err.contains("--force"), "{}", refused.err);
    assert!(scratch.run(&["undo", "5", "--force"], "").out.contains("all there were"));
    assert_eq!(scratch.read("a.txt"), "one\n");
    let history = scratch.run(&["--output-format", "json", "history"], "").json();
    assert_eq!((&history["changes"][0]["cause"], &history["changes"][1]["undone"]), (&json!("kept"), &json!(true)));
}

#[test]
fn the_prompt_is_short_and_holds_the_guidance_the_tree_and_the_request() {
    let scratch = Scratch::with(&[]);
    let shell = if cfg!(windows) { " in PowerShell " } else { " in bash" };
    let bare = scratch.run(&["prompt"], "").out;
    assert!(
        bare.find("Its files:").unwrap() < 8 * 1024 && bare.contains("- edit_file(") && bare.contains(shell),
        "{}",
        bare.len()
    );
    assert!(!scratch.run(&["prompt", "--permission-mode", "plan"], "").out.contains("write_file"));

    (0..3000).for_each(|number| scratch.write(&format!("src/part{}/file{number}.ts", number % 30), ""));
    [("AGENTS.md", "AGENTS SAY"), (".foxcode/Rules.md", "RULES SAY"), (".env", "SECRETVALUE")]
        .iter()
        .for_each(|(path, text)| scratch.write(path, text));
    #[cfg(unix)]
    crate::scratch::symlink("../.env", scratch.path(".foxcode/Memory.md"));
    std::fs::write(scratch.data().join("instructions.md"), "USER SAYS").unwrap();
    let full = scratch.run(&["prompt", "修复 the bug"], "").out;
    assert!(["AGENTS SAY", "RULES SAY", "USER SAYS", "part29/", "修复 the bug"].iter().all(|text| full.contains(text)));
    assert!(full.len() < bare.len() + 8 * 1024 && !full.contains("SECRETVALUE"));
}

#[test]
fn a_reply_saved_by_powershell_is_read() {
    let scratch = Scratch::with(&[("a.txt", "one\n")]);
    let reply = format!("\u{feff}{}", edit("one", "中文").replace('\n', "\r\n"));
    scratch.write("../reply.md", reply.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(scratch.run(&["--dangerously-skip-permissions", "apply", "../reply.md"], "").status, 0);
    assert_eq!(scratch.read("a.txt"), "中文\n");
}

#[test]
fn failures_have_their_statuses_and_run_nothing() {
    let scratch = Scratch::with(&[]);
    for usage in [&["undo", "x"][..], &["undo", "0"], &["apply", "--permission-mode", "all"], &["apply", "--nope"]] {
        assert_eq!(scratch.run(usage, "").status, 2, "{usage:?}");
    }
    let missing = scratch.run(&["history", "--cwd", "nowhere", "--output-format", "json"], "");
    assert!(missing.status == 1 && missing.err.contains("nowhere") && missing.json()["is_error"] == true);
    let mkdir = call(json!({"tool": "mkdir", "path": "d"}));
    let (many, large) =
        (scratch.apply("bypass", &mkdir.repeat(201)), scratch.apply("bypass", &(mkdir + &" ".repeat(8 << 20))));
    assert!(many.status == 1 && many.out.contains("limit is 200") && large.status == 1 && large.err.contains("8 MB"));
    assert!(!scratch.path("d").exists());
}

#[test]
fn projects_are_added_trusted_and_removed() {
    let scratch =
        Scratch::with(&[(".codedrop/settings.json", r#"{"permissions": {"allow": ["Edit(*)"]}}"#), ("a.txt", "1")]);
    let listed =
        || scratch.run(&["projects", "--output-format", "json"], "").json()["projects"].as_array().unwrap().len();
    let ignored = scratch.run(&["apply"], edit("1", "2"));
    assert!(ignored.status == 1 && ignored.err.contains("codedrop projects trust"));
    assert!(scratch.run(&["projects", "trust"], "").err.contains("Edit(*)"));
    assert_eq!((scratch.run(&["apply"], edit("1", "2")).status, listed()), (0, 0));
    scratch.write(".codedrop/settings.json", r#"{"permissions": {"allow": ["Edit(*)", "Bash(*)"]}}"#);
    assert_eq!(scratch.run(&["apply"], edit("2", "3")).status, 1);
    assert_eq!((scratch.run(&["projects", "add", "."], "").status, listed()), (0, 1));
    assert_eq!((scratch.run(&["projects", "remove", "."], "").status, listed()), (0, 0));
}

#[test]
fn git_diff_runs_by_itself_unless_it_would_show_a_secret() {
    let scratch = Scratch::with(&[("说明.txt", "one\n"), (".env", "KEY=OLD\n")]);
    [&["init"][..], &["add", "."], &["commit", "-m", "Start"]].iter().for_each(|args| scratch.git(args));
    scratch.write("说明.txt", "two\n");
    let run = |line: &str, flags: &[&str]| {
        scratch.run(&[&["apply"], flags].concat(), call(json!({"tool": "run_command", "command": line})))
    };
    assert!(run("git diff", &[]).out.contains("--trust-project"));
    assert!(run("git diff", &["--trust-project"]).out.contains("b/说明.txt"));
    scratch.write(".env", "KEY=SECRETVALUE\n");
    let asked = run("git diff", &["--trust-project"]);
    assert!(asked.status == 1 && !asked.out.contains("SECRETVALUE"));
    assert_eq!(run("git diff -- 说明.txt", &["--trust-project"]).status, 0);
}

#[test]
#[cfg(unix)]
fn a_command_gets_the_login_shells_path() {
    let scratch = Scratch::with(&[]);
    std::fs::write(scratch.data().join("../.profile"), "echo noise; export PATH=$PATH:/from/profile").unwrap();
    scratch.write("../reply.md", call(json!({"tool": "run_command", "command": "echo $PATH"})));
    let output = scratch
        .command(BINARY)
        .env("SHELL", "/bin/sh")
        .args(["apply", "../reply.md", "--permission-mode", "bypass"])
        .output()
        .unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains(":/from/profile"));
}

#[test]
fn mcp_ends_with_an_error_at_an_overlong_line_but_not_at_as_many_bytes_in_short_ones() {
    let scratch = Scratch::with(&[]);
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let opening = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello});
    let padded =
        |bytes| format!("{{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"{}}}\n", " ".repeat(bytes));
    let short = scratch.run(&["mcp"], format!("{opening}\n{}", padded(6 << 20).repeat(3)));
    assert_eq!((short.status, short.err.as_str()), (0, ""));
    let long = scratch.run(&["mcp"], format!("{opening}\n{}", padded(17 << 20)));
    assert!(long.status != 0 && long.err.contains("more than 16 MB"), "{}", long.err);
}

#[test]
fn the_prompt_holds_the_code_for_its_request_within_the_bytes_that_it_is_given() {
    let wanted = "def cart_total(items):\n    return sum(items) + 1\n";
    let padding: String =
        (0..900).map(|number| format!("def draw_{number}(canvas):\n    canvas.paint()\n\n")).collect();
    let scratch = Scratch::with(&[("shop.py", &format!("{padding}{wanted}"))]);
    let prompt = |flags: &[&str]| scratch.run(&[&["prompt", "cart_total 多算了"], flags].concat(), "");
    let fitted = prompt(&["--max-bytes", "9000", "--output-format", "json"]).json();
    let message = fitted["message"].as_str().unwrap();
    assert!(message.len() <= 9000 && message.contains(wanted), "{message}");
    assert_eq!(fitted["quoted"][0]["path"], "shop.py");
    assert!(!prompt(&["--no-code"]).out.contains(wanted));
    let refused = prompt(&["--max-bytes", "2000"]);
    assert!(refused.status == 1 && refused.out.is_empty() && refused.err.contains("--max-bytes"), "{}", refused.err);
}
