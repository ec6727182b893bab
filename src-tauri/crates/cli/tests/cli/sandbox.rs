//! What auto mode's sandbox stops and what it lets work. Each script that fails in it is seen to succeed outside.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::scratch::{BINARY, Ran, Scratch, call, repository};

const SECRET: &str = "SECRETVALUE";
const HINT: &str = "The likely reason is the sandbox";

fn home(scratch: &Scratch) -> PathBuf {
    scratch.data().parent().unwrap().into()
}

fn set(scratch: &Scratch, settings: Value) {
    fs::write(scratch.data().join("settings.json"), settings.to_string()).unwrap();
}

fn command(line: &str) -> Value {
    json!({"tool": "run_command", "command": line, "timeout": 300})
}

fn results(scratch: &Scratch, mode: &str, variables: &[(&str, &str)], calls: &[Value]) -> Vec<Value> {
    let mut apply = scratch.command(BINARY);
    apply.args(["apply", "--permission-mode", mode, "--output-format", "json"]).envs(variables.iter().copied());
    let mut child = apply.spawn().unwrap();
    child.stdin.take().unwrap().write_all(calls.iter().cloned().map(call).collect::<String>().as_bytes()).unwrap();
    Ran::from(child.wait_with_output().unwrap()).json()["results"].as_array().unwrap().clone()
}

fn output(result: &Value) -> &str {
    result["output"].as_str().unwrap()
}

/// Runs each script from a file, so that no rule sees what it names. Each must end with `status`.
fn run_scripts(scratch: &Scratch, mode: &str, scripts: &[&str], status: &str) -> Vec<Value> {
    let mut calls = Vec::new();
    for (at, script) in scripts.iter().enumerate() {
        scratch.write(&format!("script-{at}.sh"), script);
        calls.push(command(&format!("sh -e script-{at}.sh")));
    }
    let results = results(scratch, mode, &[("DEPLOY_TOKEN", SECRET)], &calls);
    assert_eq!(results.len(), scripts.len());
    for (script, result) in scripts.iter().zip(&results) {
        assert_eq!(result["status"], status, "{mode}: {script}: {result}");
        assert!(!output(result).contains("bwrap:"), "{result}");
    }
    results
}

fn names(scratch: &Scratch) -> Vec<String> {
    let names = fs::read_dir(scratch.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with("script-")).collect();
    names.sort();
    names
}

#[test]
fn it_writes_to_the_project_its_own_temporary_folder_and_listed_folders_alone() {
    let scratch = Scratch::with(&[("../listed/a", ""), ("../shown/a", ""), ("../other/a", "")]);
    set(&scratch, json!({"run": {"sandboxWrite": "../listed", "sandboxRead": ["../shown"]}}));
    let allowed = ["echo x > made", "echo x > ../listed/made", "cat ../shown/a", "echo x > \"$TMPDIR/own\""];
    run_scripts(&scratch, "auto", &allowed, "ok");
    run_scripts(&scratch, "auto", &["test ! -e \"$TMPDIR/own\""], "ok");
    assert_eq!([scratch.read("made"), scratch.read("../listed/made")], ["x\n", "x\n"]);

    symlink("../other", scratch.path("link")).unwrap();
    let refused = ["echo x > ../beside", "echo x > ../shown/a", "echo x > link/a", "echo x > ~/.profile"];
    let failures = run_scripts(&scratch, "auto", &refused, "error");
    assert!(output(&failures[0]).contains(HINT) && output(&failures[0]).contains("`outside_sandbox: true`"));
    assert_eq!([scratch.read("../shown/a"), scratch.read("../other/a")], ["", ""]);
    assert!(!scratch.path("../beside").exists() && !home(&scratch).join(".profile").exists());
    run_scripts(&scratch, "bypass", &refused, "ok");

    let ordinary = run_scripts(&scratch, "auto", &["echo 1 test failed; false"], "error");
    assert!(!output(&ordinary[0]).contains("sandbox"), "{}", ordinary[0]);
}

#[test]
fn git_and_the_configuration_cannot_be_written_whether_or_not_they_exist() {
    let writes = [
        "mkdir -p .git/hooks; echo x > .git/hooks/pre-commit",
        "mkdir -p .codedrop; echo {} > .codedrop/settings.json",
        "mkdir -p .foxcode; echo {} > .foxcode/settings.json",
        "rm -rf .mcp.json; echo {} > .mcp.json",
        "mv .git moved",
    ];
    let bare = Scratch::with(&[]);
    run_scripts(&bare, "auto", &writes, "error");
    assert_eq!(names(&bare), [""; 0]);
    run_scripts(&bare, "bypass", &writes, "ok");

    let files = [".git/HEAD", ".codedrop/Rules.md", ".foxcode/Rules.md", ".mcp.json", "lib/.git/config"];
    let full = Scratch::with(&files.map(|path| (path, "{}")));
    let writes = [&writes[..], &["echo x > lib/.git/config", "mv lib moved-too"]].concat();
    run_scripts(&full, "auto", &writes, "error");
    assert_eq!(files.map(|path| full.read(path)), ["{}"; 5]);
    run_scripts(&full, "bypass", &writes, "ok");

    let apart = Scratch::with(&[(".git", "gitdir: store\n"), ("store/HEAD", "")]);
    run_scripts(&apart, "auto", &["echo x > store/config"], "error");
    run_scripts(&apart, "bypass", &["echo x > store/config"], "ok");
}

#[test]
fn secrets_credentials_denied_files_and_our_data_cannot_be_read() {
    let secrets = [".env", "keys/tls.pem", "private/plan.txt", "docs/salaries.csv", "../shown/.env", "../shown/ruled"];
    let scratch = Scratch::with(&secrets.map(|path| (path, SECRET)));
    // These must not make the folder pass for installed packages.
    scratch.write("keys/pyvenv.cfg", "");
    scratch.write(".gitignore", "keys/\n");
    scratch.write(".git/config", format!("[remote \"origin\"]\nurl = https://me:{SECRET}@example.invalid/a\n"));
    for path in [".ssh/id_ed25519", ".aws/credentials", ".cargo/credentials.toml", "codedrop/token"] {
        scratch.write(&format!("../../home/{path}"), SECRET);
    }
    let denied = ["Read(./private/**)", "Read(docs/*.csv)", "Read(../shown/ruled)"];
    set(&scratch, json!({"permissions": {"deny": denied}, "run": {"sandboxRead": ["../shown"]}}));
    let mut reads: Vec<_> = secrets.iter().map(|path| format!("cat {path}")).collect();
    reads.extend(
        [
            "cat ~/.ssh/id_ed25519",
            "cat ~/.aws/credentials",
            "cat ~/.cargo/credentials.toml",
            "cat ~/codedrop/token",
            "printenv DEPLOY_TOKEN",
            "grep me: .git/config",
            "ln .env twin; cat twin",
            "mv docs moved; cat moved/salaries.csv",
        ]
        .map(String::from),
    );
    let reads: Vec<_> = reads.iter().map(String::as_str).collect();
    let failures = run_scripts(&scratch, "auto", &reads, "error");
    assert!(failures.iter().all(|result| !output(result).contains(SECRET)), "{failures:?}");
    assert!(output(&failures[0]).contains("which hides `.env`"), "{}", failures[0]);

    // A listed folder shows all but the secrets in it.
    set(&scratch, json!({"run": {"sandboxRead": "~"}}));
    scratch.write("../../home/notes", "plain");
    run_scripts(&scratch, "auto", &["cat ~/notes"], "ok");
    run_scripts(&scratch, "auto", &reads[6..10], "error");
    assert!(run_scripts(&scratch, "bypass", &reads, "ok").iter().all(|result| output(result).contains(SECRET)));
}

#[test]
fn it_reaches_no_listener_but_those_that_it_starts() {
    let connect = "import socket, sys
address = sys.argv[1].replace('@', '\\0')
if address.isdigit(): socket.create_connection(('127.0.0.1', int(address)))
else: socket.socket(socket.AF_UNIX).connect(address)";
    let own = "import socket
server = socket.create_server(('127.0.0.1', 0))
socket.create_connection(server.getsockname()).send(b'x')
assert server.accept()[0].recv(1) == b'x'";
    let scratch = Scratch::with(&[("connect.py", connect), ("own.py", own), ("../shown/a", "")]);
    set(&scratch, json!({"run": {"sandboxRead": "../shown"}}));
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let name = format!("codedrop-test-{}", std::process::id());
    let _unnamed = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let paths = ["in.sock", "../shown/s.sock", "../s.sock"];
    let _named = paths.map(|path| UnixListener::bind(scratch.path(path)).unwrap());
    let others = [port.local_addr().unwrap().port().to_string(), format!("@{name}")];
    let scripts = others.iter().map(String::as_str).chain(paths).map(|to| format!("python3 connect.py {to}"));
    let scripts: Vec<_> = scripts.collect();
    let scripts: Vec<_> = scripts.iter().map(String::as_str).collect();
    let failures = run_scripts(&scratch, "auto", &scripts, "error");
    assert!(output(&failures[0]).contains("which has no network"), "{}", failures[0]);
    port.set_nonblocking(true).unwrap();
    assert!(port.accept().is_err());
    run_scripts(&scratch, "auto", &["python3 own.py"], "ok");
    run_scripts(&scratch, "bypass", &scripts, "ok");
}

#[test]
fn what_undo_does_not_cover_is_read_only_except_build_output_and_listed_folders() {
    let kept = ["data/db", "node_modules/a/index.js", ".venv/lib/site-packages/a.pth", "locked.txt"];
    let scratch = Scratch::with(&kept.map(|path| (path, "old")));
    scratch.write(".gitignore", "data/\nnode_modules/\n.venv/\ndist/\nlogs/\n");
    scratch.write("dist/a.js", "old");
    scratch.write("logs/a", "old");
    scratch.write("large.bin", vec![0; 6 << 20]);
    set(&scratch, json!({"permissions": {"deny": "Edit(locked.txt)"}, "run": {"sandboxWrite": "logs"}}));
    run_scripts(&scratch, "auto", &["rm -r dist; mkdir dist", "echo new > logs/a", "cat data/db"], "ok");
    let mut writes: Vec<_> = kept.iter().map(|path| format!("echo new > {path}")).collect();
    writes.extend(["echo new >> large.bin", "rm large.bin", "mv data moved"].map(String::from));
    let writes: Vec<_> = writes.iter().map(String::as_str).collect();
    run_scripts(&scratch, "auto", &writes, "error");
    assert_eq!(kept.map(|path| scratch.read(path)), ["old"; 4]);
    run_scripts(&scratch, "bypass", &writes, "ok");
}

#[test]
fn code_that_is_planted_where_no_diff_shows_it_does_not_stay_in_place() {
    let scratch = Scratch::with(&[("node_modules/a/index.js", ""), ("build/tool.py", ""), ("sub/a", "")]);
    scratch.write(".gitignore", "node_modules/\n.venv/\n");
    scratch.write("old/__pycache__/a.pyc", "");
    let planted = [
        "node_modules/.cache/a.js",
        "build/__pycache__/tool.pyc",
        "sub/.git/config",
        "sub/node_modules/a/index.js",
        ".venv/bin/python",
        "env/pyvenv.cfg",
        "../../home/.cache/tool/a",
    ];
    let script = planted.map(|path| format!("mkdir -p $(dirname {path}); echo x > {path}")).join("\n");
    let told = run_scripts(&scratch, "auto", &[&script, "echo x > old/__pycache__/a.pyc"], "ok");
    assert!(!scratch.path("old/__pycache__/a.pyc").exists());
    assert_eq!(planted.iter().find(|path| scratch.path(path).exists()), None);
    assert!(output(&told[0]).contains("sub/.git.from-sandbox"), "{}", told[0]);
    assert_eq!(scratch.read("sub/.git.from-sandbox/config"), "x\n");
    assert!(!scratch.path("node_modules/.cache").exists());
    run_scripts(&scratch, "bypass", &[&script], "ok");
    assert!(planted.iter().all(|path| scratch.path(path).exists()));
}

#[test]
fn git_that_only_reads_runs_no_program_that_a_planted_repository_names() {
    let plant = "git init -q target/made; cd target/made; touch a; git add a; git config core.fsmonitor \"touch $1\"
        cd ../..; cp -r target/made/.git/* .; git config -f config core.worktree \"$PWD\"";
    let scratch = Scratch::with(&[("plant.sh", plant), (".gitignore", "target/\n")]);
    let sign = scratch.path("../ran");
    let mut calls = vec![command(&format!("sh -e plant.sh {}", sign.display())), json!({"tool": "git_status"})];
    for path in [".", "target/made"] {
        calls.extend(
            ["git status", "git diff"].map(|line| json!({"tool": "run_command", "command": line, "path": path})),
        );
    }
    let reply: String = calls.into_iter().map(call).collect();
    let ran = scratch.run(&["apply", "--permission-mode", "auto", "--trust-project", "--output-format", "json"], reply);
    assert!(ran.json()["results"].as_array().unwrap().iter().all(|it| it["status"] != "denied"), "{}", ran.out);
    assert!(!sign.exists());
    for folder in [".", "target/made"] {
        scratch.git(&["-C", folder, "status"]);
        fs::remove_file(&sign).unwrap();
    }
}

#[test]
fn cargo_npm_pytest_and_git_work_in_it() {
    let scratch = Scratch::with(&[
        ("Cargo.toml", "[package]\nname = \"a\"\nedition = \"2021\"\n[lib]\ndoctest = false\n"),
        ("src/lib.rs", "#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n"),
        ("package.json", r#"{"scripts": {"test": "node -p \"require('sum')\""}}"#),
        ("node_modules/sum/index.js", "module.exports = `sum ${1 + 1}`;"),
        ("test_a.py", "def test_a(tmp_path):\n    (tmp_path / 'a').write_text('x')\n"),
        ("main.rs", "fn main() { println!(\"built {}\", 1 + 1); }\n"),
        (".gitignore", "target/\nnode_modules/\n"),
        (".env", SECRET),
    ]);
    scratch.git(&["init", "--quiet"]);
    let python = repository().join("tests/peers/.venv").canonicalize().unwrap();
    set(&scratch, json!({"run": {"sandboxRead": python}}));
    let own_home = std::env::home_dir().unwrap();
    let rustup = std::env::var("RUSTUP_HOME").unwrap_or_else(|_| own_home.join(".rustup").display().to_string());
    let calls = [
        command("cargo test"),
        command("npm test"),
        command(&format!("{}/bin/python -m pytest", python.display())),
        command("git status --short"),
        json!({"tool": "run_file", "path": "main.rs", "timeout": 300}),
    ];
    let ran = results(&scratch, "auto", &[("RUSTUP_HOME", &rustup)], &calls);
    for (at, printed) in ["1 passed", "sum 2", "1 passed", "?? test_a.py", "built 2"].into_iter().enumerate() {
        assert!(ran[at]["status"] == "ok" && output(&ran[at]).contains(printed), "{}", ran[at]);
    }
}

#[test]
fn without_a_proven_sandbox_it_asks_and_the_doctor_gives_the_remedy() {
    let scratch = Scratch::with(&[]);
    let folder = scratch.path("../programs");
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let leaky = "while [ \"$1\" != --chdir ]; do shift; done; cd \"$2\"; shift 3; exec \"$@\"";
    let cases = [
        (None, "/nowhere", "not_installed", "sudo apt install bubblewrap"),
        (Some("echo 'bwrap: no namespace' >&2; exit 1"), &path, "re", "bwrap: no namespace"),
        (Some(leaky), &path, "leaky", "take any other `bwrap` off the PATH"),
    ];
    for (script, path, obstacle, said) in cases {
        if let Some(script) = script {
            scratch.write("../programs/bwrap", format!("#!/bin/sh\n{script}\n"));
            fs::set_permissions(folder.join("bwrap"), fs::Permissions::from_mode(0o755)).unwrap();
        }
        let asked = results(&scratch, "auto", &[("PATH", path)], &[command("echo x > made")]).remove(0);
        assert!(asked["status"] == "denied" && output(&asked).contains("there is no sandbox"), "{asked}");
        assert!(!scratch.path("made").exists());
        let no_bus = format!("unix:path={}", scratch.path("no-bus").display());
        let variables = [("PATH", path), ("CODEDROP_PORT", "0"), ("DBUS_SESSION_BUS_ADDRESS", &no_bus)];
        let mut doctor = scratch.command(BINARY);
        let report = Ran::from(doctor.envs(variables).args(["doctor", "--output-format", "json"]).output().unwrap());
        // Where AppArmor restricts namespaces, a refusal is `restricted`, and otherwise `refused`.
        let checks = report.json()["checks"].as_array().unwrap().clone();
        let check = checks.iter().find(|check| check["topic"] == "sandbox").unwrap();
        assert!(check["finding"]["obstacle"].as_str().unwrap().starts_with(obstacle), "{check}");
        assert!(check.to_string().contains(said), "{check}");
    }
    set(&scratch, json!({"permissions": {"allow": "Bash(touch made)"}}));
    let allowed = results(&scratch, "auto", &[("PATH", &path)], &[command("touch made")]).remove(0);
    assert!(allowed["status"] == "ok" && output(&allowed).contains("It ran with no sandbox"), "{allowed}");
}
