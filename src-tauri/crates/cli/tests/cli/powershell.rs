//! PowerShell lines in plan mode, where a line either only reads, and runs, or is denied.

use serde_json::{Value, json};

use crate::scratch::{Scratch, call};

const FILES: [(&str, &str); 5] = [
    (".env", "KEY=hidden\n"),
    ("a.txt", "alpha\nbeta\n"),
    ("src/it's 说明.ts", "// beta\n"),
    ("src/[id]/page.ts", "export const beta = 1;\n"),
    ("docs/b.md", "beta\n"),
];

fn result(scratch: &Scratch, line: &str) -> Value {
    let reply = call(json!({"tool": "run_command", "command": line, "timeout": 300}));
    scratch.run(&["apply", "--output-format", "json", "--permission-mode", "plan"], reply).json()["results"][0].clone()
}

#[cfg(unix)]
#[test]
fn a_cmdlet_that_would_follow_a_link_to_a_secret_or_out_of_the_project_does_not_run() {
    use std::os::unix::fs::symlink;

    let scratch = Scratch::with(&FILES);
    // Only the decisions matter here, and they go by the shell's name.
    let shell = scratch.data().join("pwsh");
    symlink("/usr/bin/true", &shell).unwrap();
    std::fs::write(scratch.data().join("settings.json"), json!({"run": {"shell": shell}}).to_string()).unwrap();
    symlink("../.env", scratch.path("docs/keys.md")).unwrap();
    symlink("../../..", scratch.path("src/[id]/out")).unwrap();
    for (line, status) in [
        ("sls beta src\\*.ts", "ok"),
        ("ls docs -Recurse", "ok"),
        ("sls KEY *.txt", "ok"),
        ("ls | sls KEY", "denied"),
        ("sls KEY docs\\*.md", "denied"),
        ("ls src -Recurse", "denied"),
    ] {
        assert_eq!(result(&scratch, line)["status"], status, "{line}");
    }
}

#[cfg(windows)]
#[test]
fn reading_cmdlets_run_unasked_and_print_what_the_typed_line_would() {
    let scratch = Scratch::with(&FILES);
    let line = "cat a.txt -tail 1; ls -r src *.ts -File | sort Length | select -exp Length; \
        gc -lit src/[id]/page.ts, \"src\\it's 说明.ts\"; ls src -rec -File | sls beta | measure | select -exp Count; \
        sls a a.txt | ? LineNumber -gt 1 | select -exp Line; Test-Path .env && echo 'a;b' \"c d\"; gi missing 2>$null; echo end";
    // PowerShell needs a console, and the tests may have none.
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    let mut pwsh = scratch.command("pwsh");
    std::os::windows::process::CommandExt::creation_flags(&mut pwsh, CREATE_NO_WINDOW);
    let typed = pwsh.args(["-NoProfile", "-Command", line]).output().unwrap();
    let typed = String::from_utf8(typed.stdout).unwrap();
    assert_eq!(typed.lines().count(), 11, "{typed}");
    let ran = result(&scratch, line);
    let printed = ran["output"].as_str().unwrap().replace("\r\n", "\n");
    assert!(printed.contains(typed.replace("\r\n", "\n").trim()), "{ran}");
    assert_eq!(result(&scratch, "ls | sls KEY")["status"], "denied");
    assert!(scratch.run(&["prompt"], "").out.contains(" in PowerShell 7."));
}
