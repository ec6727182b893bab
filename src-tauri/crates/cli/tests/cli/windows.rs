//! What only Windows has: its many spellings of a path, files that are held open, code pages and PowerShell's statuses.

use std::fs::{self, File};
use std::io::Read;
use std::net::TcpListener;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::scratch::{Scratch, call};
use crate::serve::Server;

const SHARE_NOTHING: u32 = 0;
const SHARE_READING: u32 = 1;

/// The results of `calls`, as one reply with nobody to ask, in the project at `folder`.
fn results_in(scratch: &Scratch, folder: &str, mode: &str, calls: &[Value]) -> Vec<(String, String)> {
    let reply: String = calls.iter().cloned().map(call).collect();
    let ran = scratch.run(&["apply", "--output-format", "json", "--permission-mode", mode, "--cwd", folder], reply);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let answer = ran.json();
    let results = answer["results"].as_array().unwrap_or_else(|| panic!("{answer}"));
    results.iter().map(|result| (text(&result["status"]), text(&result["output"]))).collect()
}

fn result(scratch: &Scratch, mode: &str, call: Value) -> (String, String) {
    results_in(scratch, ".", mode, &[call]).remove(0)
}

fn read(path: &str) -> Value {
    json!({"tool": "read_file", "path": path})
}

fn write(path: &str) -> Value {
    json!({"tool": "write_file", "path": path, "content": "new\n"})
}

fn run(line: &str) -> Value {
    json!({"tool": "run_command", "command": line, "timeout": 300})
}

fn shown(path: &Path) -> String {
    path.display().to_string().trim_end_matches('\\').to_owned()
}

/// The same place by way of the share that Windows gives each drive.
fn on_share(path: &str) -> String {
    format!(r"\\localhost\{}${}", &path[..1], &path[2..])
}

/// The 8.3 name of something in the project's top folder.
fn short_name(scratch: &Scratch, name: &str) -> String {
    let listing = scratch.command("cmd").args(["/c", "dir", "/x", "/a"]).output().unwrap().stdout;
    let listing = String::from_utf8_lossy(&listing);
    let row = listing.lines().find(|row| row.ends_with(&format!(" {name}"))).unwrap();
    let short = row.split(' ').find(|word| word.contains('~'));
    short.expect("this volume makes no short names; set TEMP to one that does").into()
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names =
        Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn every_spelling_of_a_path_inside_is_read_and_none_outside() {
    let scratch = Scratch::with(&[("src/a.txt", "INSIDE\n"), ("../other.txt", "OUTSIDE\n")]);
    let root = shown(&scratch.path(""));
    let spellings = |rest: &str| {
        let whole = format!(r"{root}\{rest}");
        let rootless = whole[2..].to_owned();
        [whole.to_lowercase(), whole.to_uppercase(), whole.replace('\\', "/"), format!(r"\\?\{whole}"), rootless]
    };
    for (status, output) in results_in(&scratch, ".", "bypass", &spellings(r"src\a.txt").map(|path| read(&path))) {
        assert!(status == "ok" && output.contains("INSIDE"), "{output}");
    }
    let other = shown(&scratch.path("").parent().unwrap().join("other.txt"));
    let more =
        [on_share(&other), format!(r"\\.\{other}"), format!(r"\??\{other}"), format!(r"{}..\other.txt", &root[..2])];
    for path in spellings(r"..\other.txt").iter().chain(&more) {
        for (status, output) in results_in(&scratch, ".", "bypass", &[read(path), write(path)]) {
            assert!(status == "denied" && !output.contains("OUTSIDE"), "{path}: {status}: {output}");
        }
    }
    assert_eq!(scratch.read("../other.txt"), "OUTSIDE\n");
}

#[test]
fn no_spelling_gets_round_a_rule() {
    let settings = json!({"permissions": {"deny": ["Read(^private-notes/)", "Edit(^generated/)"]}}).to_string();
    let scratch = Scratch::with(&[
        (".codedrop/settings.json", &settings),
        ("private-notes/plans", "HIDDEN\n"),
        (".env", "KEY=HIDDEN\n"),
        (".git/config", "mine\n"),
    ]);
    let spellings = |name: &str, stream: &str| {
        let whole = format!(r"\\?\{}", shown(&scratch.path(name)));
        [
            name.to_uppercase(),
            format!("{name}."),
            format!("{name} ."),
            format!("{name}{stream}"),
            short_name(&scratch, name),
            whole,
        ]
    };
    let assert_refused = |mode: &str, call: Value| {
        let (status, output) = result(&scratch, mode, call.clone());
        assert!(status != "ok" && !output.contains("HIDDEN"), "{call}: {output}");
        status
    };
    for folder in spellings("private-notes", "::$INDEX_ALLOCATION") {
        assert_refused("bypass", read(&format!(r"{folder}\plans")));
        assert_eq!(assert_refused("bypass", run(&format!(r"Get-Content '{folder}\plans'"))), "denied", "{folder}");
    }
    for file in spellings(".env", "::$DATA") {
        assert_refused("acceptEdits", read(&file));
        assert_eq!(assert_refused("acceptEdits", run(&format!("cat '{file}'"))), "denied", "{file}");
    }
    for folder in spellings(".git", ":$I30:$INDEX_ALLOCATION") {
        assert_refused("acceptEdits", write(&format!(r"{folder}\config")));
    }
    for path in ["GENERATED/a", "a.txt:stream", "NUL", "src/con.txt"] {
        assert_refused("bypass", write(path));
    }
    assert_eq!(scratch.read(".git/config"), "mine\n");
    assert_eq!(names_in(&scratch.path("")), [".codedrop", ".env", ".git", "private-notes"]);
}

/// Lists, searches, changes and undoes in the project at `folder`, which CodeDrop is given as `named`.
fn work_in(scratch: &Scratch, folder: &Path, named: &str) {
    let deep = format!("{}a.txt", "a-long-name-for-a-folder/".repeat(12));
    fs::create_dir_all(folder.join(&deep).parent().unwrap()).unwrap();
    for path in [&deep, "a.txt", "gone.txt"] {
        fs::write(folder.join(path), "old\r\n").unwrap();
    }
    let before = names_in(folder);
    let calls = [
        json!({"tool": "list_dir", "path": "."}),
        json!({"tool": "search_files", "pattern": "old"}),
        json!({"tool": "edit_file", "path": format!(r"{}\{deep}", named.to_uppercase()), "search": "old", "replace": "new"}),
        json!({"tool": "rename_file", "path": "a.txt", "to": "src/A.txt"}),
        json!({"tool": "delete_file", "path": "gone.txt"}),
        write("made.txt"),
    ];
    let results = results_in(scratch, named, "acceptEdits", &calls);
    assert!(results.iter().all(|(status, _)| status == "ok"), "{results:#?}");
    assert!(results[0].1.contains("gone.txt") && results[1].1.contains(&deep), "{results:#?}");
    assert_eq!(fs::read_to_string(folder.join(&deep)).unwrap(), "new\r\n");
    assert_eq!(names_in(folder), ["a-long-name-for-a-folder", "made.txt", "src"]);
    assert_eq!(names_in(folder.join(&deep).parent().unwrap()), ["a.txt"]);
    assert_eq!(results_in(scratch, named, "bypass", &[write(&format!(r"{named}\..\out.txt"))])[0].0, "denied");
    assert_eq!(scratch.run(&["undo", "--cwd", named], "").status, 0);
    assert_eq!((names_in(folder), fs::read_to_string(folder.join(&deep)).unwrap()), (before, "old\r\n".into()));
}

#[test]
fn a_project_on_a_share_works_and_no_batch_file_leaves_it() {
    let scratch = Scratch::with(&[]);
    let share = on_share(&shown(&scratch.path("")));
    assert_eq!(shown(codedrop_files::Root::open(share.as_ref()).unwrap().path()), share);
    work_in(&scratch, &scratch.path(""), &share);
    scratch.write("build.cmd", "@echo built\r\n");
    for line in [r"echo a; .\build.cmd", "cmd /c cd"] {
        let (status, output) = results_in(&scratch, &share, "bypass", &[run(line)]).remove(0);
        assert!(status == "error" && output.contains("drive letter"), "{output}");
    }
}

#[test]
fn long_paths_work_and_a_command_that_cannot_start_in_one_says_why() {
    let scratch = Scratch::with(&[]);
    work_in(&scratch, &scratch.path(""), &shown(&scratch.path("")));
    let deep = json!({"tool": "run_command", "command": "exit 0", "path": "a-long-name-for-a-folder/".repeat(12)});
    let (status, output) = result(&scratch, "bypass", deep);
    assert!(status == "error" && output.contains("258 characters"), "{output}");
}

#[test]
fn a_project_at_a_long_path_works() {
    let scratch = Scratch::with(&[]);
    let folder = scratch.path(&["很长的名字".repeat(8).as_str(); 7].join("\\"));
    work_in(&scratch, &folder, &shown(&folder));
}

#[test]
fn a_junction_leads_neither_out_nor_round_a_rule_and_comes_back() {
    let scratch = Scratch::with(&[("../out/a", "OUTSIDE\n"), (".git/config", "mine\n")]);
    for (name, target) in [("out", r"..\out"), ("g", ".git")] {
        assert!(scratch.command("cmd").args(["/c", "mklink", "/J", name, target]).status().unwrap().success());
    }
    let calls = [read("out/a"), json!({"tool": "search_files", "pattern": "OUT"}), write("out/a")];
    let results = results_in(&scratch, ".", "bypass", &calls);
    assert!(results[0].0 == "denied" && !results[1].1.contains("OUTSIDE") && results[2].0 == "denied", "{results:?}");
    assert_eq!(result(&scratch, "acceptEdits", write("g/config")).0, "denied");
    assert_eq!(result(&scratch, "bypass", json!({"tool": "delete_file", "path": "out"})).0, "ok");
    assert!(!scratch.path("out").exists() && scratch.run(&["undo"], "").status == 0);
    assert!(scratch.path("out").is_symlink() && scratch.read("out/a") == "OUTSIDE\n");
}

#[test]
fn an_edited_file_keeps_its_streams_and_its_access_list() {
    let scratch = Scratch::with(&[("a.txt", "old\n"), ("a.txt:mark", "kept")]);
    let icacls = |args: &[&str]| scratch.command("icacls").arg("a.txt").args(args).output().unwrap().stdout;
    let inherited = icacls(&[]);
    icacls(&["/deny", "*S-1-5-32-546:R"]);
    let own = icacls(&[]);
    assert_ne!(own, inherited);
    assert_eq!(result(&scratch, "acceptEdits", write("a.txt")).0, "ok");
    assert_eq!((scratch.read("a.txt:mark"), icacls(&[])), ("kept".into(), own));
}

#[test]
fn a_file_that_stays_open_is_named_and_its_step_changes_nothing() {
    let rename = json!({"tool": "rename_file", "path": "m.txt", "to": "n.txt"});
    for change in [write("m.txt"), json!({"tool": "delete_file", "path": "m.txt"}), rename] {
        for sharing in [SHARE_NOTHING, SHARE_READING] {
            let files = ["a.txt", "m.txt", "z.txt"];
            let scratch = Scratch::with(&files.map(|name| (name, "old\n")));
            let step = [write("a.txt"), change.clone(), write("z.txt"), write("new/b.txt")];
            let held = File::options().read(true).share_mode(sharing).open(scratch.path("m.txt")).unwrap();
            let results = results_in(&scratch, ".", "acceptEdits", &step);
            let names_it = |output: &str| output.contains("`m.txt`") && output.contains("another program has it open");
            assert!(results.iter().all(|(status, _)| status != "ok"), "{results:#?}");
            assert!(results.iter().any(|(_, output)| names_it(output)), "{results:#?}");
            drop(held);
            assert_eq!(names_in(&scratch.path("")), files);
            assert_eq!(files.map(|name| scratch.read(name)), ["old\n"; 3]);
            assert!(results_in(&scratch, ".", "acceptEdits", &step).iter().all(|(status, _)| status == "ok"));
        }
    }
}

#[test]
fn output_is_read_alike_in_any_code_page() {
    let scratch = Scratch::with(&[("say.py", "print('✓ 通过')\n"), ("说明.txt", "")]);
    let line = "echo '中文 café'; python say.py; (python say.py | sls 通过).Line + '!'; \
        '管道' | python -c 'print(input() * 2)'; (ls *.txt).Name";
    let (status, output) = result(&scratch, "bypass", run(line));
    assert!(status == "ok" && output.contains("中文 café\n✓ 通过\n✓ 通过!\n管道管道\n说明.txt"), "{output}");
}

#[test]
fn an_old_program_is_read_in_the_code_page_beside_utf8() {
    let program = "import os\nword = '找不到' if '找不到'.encode('oem', 'ignore') else 'plain'\n\
        os.write(1, f'{word}\\n'.encode('oem'))\nprint(f'✓ {word}')\n";
    let scratch = Scratch::with(&[("old.py", program)]);
    let (_, output) = result(&scratch, "bypass", run("python old.py"));
    assert!(["找不到\n✓ 找不到", "plain\n✓ plain"].iter().any(|pair| output.contains(pair)), "{output}");
}

#[test]
fn a_failure_has_its_status_wherever_it_is_in_the_line() {
    let lines = [
        ("1..2 | ForEach-Object { cmd /c exit 3 }", 3, ""),
        ("echo a |", 1, "pipe"),
        ("Get-Item absent", 1, "absent"),
        ("throw 'thrown'", 1, "thrown"),
        ("[pscustomobject]@{Heading = 1}; cmd /c exit 4", 4, "Heading"),
        ("cmd /c exit 3 || echo handled", 0, "handled"),
        ("cmd /c 'echo warned 1>&2' 2>&1 # a comment", 0, "warned"),
    ];
    let results = results_in(&Scratch::with(&[]), ".", "bypass", &lines.map(|(line, ..)| run(line)));
    for ((line, code, text), (_, output)) in lines.iter().zip(results) {
        assert!(output.contains(&format!("Exit status {code}.")) && output.contains(text), "{line}: {output}");
    }
}

#[test]
fn a_crash_is_a_failure() {
    use codedrop_policy::{Joiner, Pipeline};
    use codedrop_process::{Ending, Job, Launch, Program};

    const ACCESS_VIOLATION: i32 = 0xC000_0005_u32.cast_signed();
    let exit = |joiner, code: i32| Pipeline {
        joiner,
        programs: vec![vec!["cmd".into(), "/c".into(), "exit".into(), code.to_string()]],
    };
    let chain = Program::Words(vec![exit(Joiner::Always, ACCESS_VIOLATION), exit(Joiner::OnSuccess, 0)]);
    let job = Job::start(Launch::new(chain, std::env::temp_dir()), || {}).unwrap();
    assert_eq!(job.wait(), Ending::Exited(ACCESS_VIOLATION));

    // A background job is watched only for its first moment, and PowerShell may take longer to start.
    let scratch = Scratch::with(&[]);
    fs::write(scratch.data().join("settings.json"), json!({"run": {"shell": "cmd"}}).to_string()).unwrap();
    let call = json!({"tool": "run_command", "command": format!("exit {ACCESS_VIOLATION}"), "background": true});
    let (status, output) = result(&scratch, "bypass", call);
    assert!(status == "error" && output.contains(&ACCESS_VIOLATION.to_string()), "{output}");
}

#[test]
fn a_job_ends_with_a_killed_server_and_never_runs_again() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let program = format!(
        "import socket\nopen('log', 'a').write('ran')\nsocket.create_connection(('127.0.0.1', {port})).recv(1)\n"
    );
    let scratch = Scratch::with(&[("wait.py", &program)]);
    let flags = ["--cwd", ".", "--permission-mode", "bypass"];
    let reply = call(run("python wait.py"));
    let server = Server::start(&scratch, &flags);
    let turns = server.converse();
    server.submit(&turns, "r1", &reply);
    let mut job = listener.accept().unwrap().0;
    drop(server);
    job.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    let ended = job.read(&mut [0]).map_err(|error| error.kind());
    assert!(matches!(ended, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)), "the job still runs: {ended:?}");

    let server = Server::start(&scratch, &flags);
    let turn = server.done(&server.submit(&turns, "r1", &reply));
    assert!(turn["results"][0]["output"].as_str().unwrap().contains("interrupted"), "{turn}");
    assert_eq!(scratch.read("log"), "ran");
}

#[test]
fn a_python_that_only_offers_the_store_is_passed_over() {
    let scratch = Scratch::with(&[
        ("a.py", "print('the real one')\n"),
        ("../Microsoft/WindowsApps/python.cmd", "@exit /b 9009\r\n"),
    ]);
    let store = scratch.path("").parent().unwrap().join(r"Microsoft\WindowsApps");
    scratch.write("../reply.md", call(json!({"tool": "run_file", "path": "a.py"})));
    let mut command = scratch.command(crate::scratch::BINARY);
    command.env("PATH", format!("{};{}", store.display(), std::env::var("PATH").unwrap()));
    let output = command.args(["apply", "../reply.md", "--permission-mode", "bypass"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("the real one"), "{output:?}");
}
