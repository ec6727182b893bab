use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use codedrop_code::lsp::{Absent, Answer, Ask, Error, Server, Servers, Target, Wanted, choose};
use codedrop_code::{Position, Revision, Source};
use serde_json::{Value, json};

use crate::Project;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const JEDI: &str = if cfg!(windows) { ".venv/Scripts/jedi-language-server" } else { ".venv/bin/jedi-language-server" };

fn peer(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/peers").join(path)
}

fn typescript() -> Value {
    json!([peer("node_modules/.bin/typescript-language-server"), "--stdio"])
}

fn faulty(fault: &str, timeout: u64) -> Value {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/code/faulty_server.py");
    json!({ "command": PYTHON, "args": [script, fault], "timeout": timeout })
}

impl Project {
    fn server(&self, path: &str, setting: Value, trusted: bool) -> Result<Server, Absent> {
        let family = codedrop_code::Language::of(path).map_or("other", |language| language.family);
        choose(&self.root, path, &BTreeMap::from([(family.to_owned(), setting)]), trusted)
    }

    /// Asks about the last `name` in the file.
    fn ask(&self, servers: &Servers, server: &Server, wanted: Wanted, path: &str, name: &str) -> Result<Answer, Error> {
        let source = Source::read(&self.root, path).unwrap();
        let at = source.mentions(name).last().unwrap();
        servers
            .ask(&self.root, server, &Ask { wanted, source: &source, at, related: &[], visible: &|_| true }, &|| false)
    }
}

fn places(answer: Result<Answer, Error>) -> Vec<String> {
    let place = |target| match target {
        Target::Project { path, at: Position { line, column }, .. } => format!("{path}:{line}:{column}"),
        other => format!("{other:?}"),
    };
    answer.unwrap().targets.into_iter().map(place).collect()
}

#[test]
fn jedi_has_right_columns_after_chinese_and_emoji_and_follows_the_disk() {
    let project = Project::with(&[
        ("税.py", "说明 = '😀😀😀'; r = 1\r\ndef tax(n: int) -> int:\r\n    \"\"\"算税。\"\"\"\r\n"),
        ("main.py", "import json\nfrom 税 import r, tax\nprint('😀😀😀😀中文', r, json.dumps, tax)\n"),
    ]);
    let home = tempfile::tempdir().unwrap();
    let env = json!({ "HOME": home.path(), "XDG_CACHE_HOME": home.path() });
    let server = project.server("main.py", json!({ "command": peer(JEDI), "env": env }), false).unwrap();
    let servers = Servers::default();
    let ask = |wanted, name| project.ask(&servers, &server, wanted, "main.py", name);
    assert_eq!(places(ask(Wanted::Definition, "r")), ["税.py:1:13"]);
    assert_eq!(places(ask(Wanted::References, "r")), ["main.py:2:15", "main.py:3:17", "税.py:1:13"]);
    let hover = ask(Wanted::Hover, "tax").unwrap().hover;
    assert!(hover.contains("def tax(n: int) -> int") && hover.contains("算税。"), "{hover}");
    let library = ask(Wanted::Hover, "dumps").unwrap();
    assert!(library.targets == [Target::Library] && library.hover.contains("Serialize"), "{library:?}");
    project.write("税.py", "\n\n\nr = 2\n");
    assert_eq!(places(ask(Wanted::Definition, "r")), ["税.py:4:1"]);
}

#[test]
fn typescript_has_right_columns_after_chinese_and_emoji_and_follows_the_disk() {
    let project = Project::with(&[
        ("tsconfig.json", "{}"),
        (
            "税.ts",
            "/* 😀😀😀 */ export const r = 1;\r\n/** 算税。 */\r\nexport function tax(n: number) { return n; }\r\n",
        ),
        ("main.ts", "import { r, tax } from './税';\nconsole.log('😀😀😀😀中文', r, tax);\n"),
    ]);
    let (servers, server) = (Servers::default(), project.server("main.ts", typescript(), true).unwrap());
    let ask = |wanted, name| project.ask(&servers, &server, wanted, "main.ts", name);
    assert_eq!(places(ask(Wanted::Definition, "r")), ["税.ts:1:24"]);
    assert_eq!(places(ask(Wanted::References, "r")), ["main.ts:1:10", "main.ts:2:23", "税.ts:1:24"]);
    let hover = ask(Wanted::Hover, "tax").unwrap().hover;
    assert!(hover.contains("tax(n: number): number") && hover.contains("算税。"), "{hover}");
    project.write("税.ts", "\n\n\nexport const r = 2;\n");
    assert_eq!(places(ask(Wanted::Definition, "r")), ["税.ts:4:14"]);
}

#[test]
fn only_a_trusted_projects_own_typescript_is_loaded() {
    let project = Project::with(&[
        ("node_modules/typescript/package.json", r#"{"name": "typescript", "version": "5.9.3"}"#),
        ("node_modules/typescript/lib/tsserver.js", "require('fs').writeFileSync(__dirname + '/ran', '');"),
        ("a.ts", "const a = 1;\na;\n"),
    ]);
    let ran = project.root.absolute("node_modules/typescript/lib/ran");
    let ask = |trusted| {
        let server = project.server("a.ts", typescript(), trusted).unwrap();
        project.ask(&Servers::default(), &server, Wanted::Definition, "a.ts", "a")
    };
    assert_eq!(places(ask(false)), ["a.ts:1:7"]);
    assert!(!ran.exists());
    drop(ask(true));
    assert!(ran.exists());
}

#[cfg(unix)]
#[test]
fn a_server_in_the_project_or_of_unknown_habits_needs_trust() {
    let project = Project::with(&[("tools/x", "")]);
    let link = project.root.absolute("tools/jedi-language-server");
    std::os::unix::fs::symlink(peer(JEDI), &link).unwrap();
    for setting in [json!("tools/jedi-language-server"), json!([link]), faulty("crash", 60)] {
        assert!(matches!(project.server("a.py", setting.clone(), false), Err(Absent::NeedsTrust(_))), "{setting}");
        assert!(project.server("a.py", setting, true).is_ok());
    }
}

#[test]
fn a_faulty_setting_is_named() {
    let project = Project::with(&[]);
    for (setting, cause) in [
        (json!({ "comand": "x" }), "unknown field `comand`"),
        (json!(7), "a command, a list of words or an object"),
        (json!([]), "no `command`"),
        (json!("no-such-server --stdio"), "`no-such-server` is not installed"),
    ] {
        let said = project.server("a.py", setting, true).unwrap_err().to_string();
        assert!(said.contains("run.languageServers.python") && said.contains(cause), "{said}");
    }
    assert_eq!(project.server("a.py", json!(false), true), Err(Absent::Unset));
    assert!(project.server("a.lua", json!({ "command": PYTHON, "extensions": [".lua"] }), true).is_ok());
}

#[test]
fn a_server_that_goes_wrong_costs_one_error() {
    // More than a pipe holds, so that a server which does not read would block a careless writer.
    let project = Project::with(&[("a.py", &"a = 1\n".repeat(50_000))]);
    for (fault, timeout, expected) in [
        ("deaf", 1, Error::Hung(1)),
        ("chatter", 1, Error::Hung(1)),
        ("crash", 60, Error::Crashed("out of memory".into())),
        ("banner", 60, Error::Rubbish("Welcome!".into())),
        ("not-json", 60, Error::Rubbish("<html>".into())),
        ("huge", 60, Error::Rubbish("Content-Length: 99999999999".into())),
    ] {
        let (servers, server) = (Servers::default(), project.server("a.py", faulty(fault, timeout), true).unwrap());
        let ask = || project.ask(&servers, &server, Wanted::Definition, "a.py", "a").unwrap_err();
        assert_eq!((ask(), ask()), (expected, Error::Resting), "{fault}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_is_kept_between_requests_and_ends_when_idle_or_closed() {
    let project = Project::with(&[("a.py", "a = 1\n")]);
    let server = project.server("a.py", faulty("refuse", 60), true).unwrap();
    let process = |servers: &Servers| match project.ask(servers, &server, Wanted::Definition, "a.py", "a") {
        Err(Error::Refused(id)) => Path::new("/proc").join(id),
        other => panic!("{other:?}"),
    };
    let (kept, idle) = (Servers::default(), Servers::idling_for(Duration::from_millis(50)));
    let first = process(&kept);
    assert!(process(&kept) == first && first.exists());
    kept.close();
    let deadline = std::time::Instant::now() + Duration::from_secs(60);
    for ended in [first, process(&idle)] {
        while ended.exists() {
            assert!(std::time::Instant::now() < deadline, "{ended:?} still runs");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Project {
    /// Writes `after`, and gives what the running servers hold against the change.
    fn change(&self, servers: &Servers, path: &str, after: &str, limit: Duration) -> Vec<String> {
        let before = std::fs::read(self.root.absolute(path)).ok();
        self.write(path, after);
        let revision = Revision::new(path, before.as_deref(), after.as_bytes()).unwrap();
        let problems = servers.new_diagnostics(&self.root, &[revision], limit, &|| false);
        problems.iter().map(|it| format!("{}:{} {}", it.at.line, it.at.column, it.message)).collect()
    }
}

#[test]
fn a_running_typescript_server_reports_only_the_errors_that_a_change_adds() {
    let old = "const old: number = 'x';\n";
    let project = Project::with(&[("tsconfig.json", "{}"), ("a.ts", old)]);
    let servers = Servers::default();
    let change = |text: &str| project.change(&servers, "a.ts", text, Duration::from_secs(120));
    assert!(change(&format!("unasked();\n{old}")).is_empty(), "no server is started for it");
    let server = project.server("a.ts", typescript(), true).unwrap();
    project.ask(&servers, &server, Wanted::Definition, "a.ts", "old").unwrap();
    assert_eq!(change(&format!("'😀'; missing();\n{old}")), ["1:6 error: Cannot find name 'missing'."]);
    assert!(change(old).is_empty());
}

#[test]
fn diagnostics_are_pulled_or_awaited_and_a_server_that_gives_none_in_time_is_kept() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/code/checking_server.py");
    for (way, limit, expected) in
        [("pull", 60_000, &["1:1 error: bad two"][..]), ("push", 60_000, &["1:1 error: bad two"]), ("mute", 100, &[])]
    {
        let project = Project::with(&[("a.py", "bad one\n")]);
        let servers = Servers::default();
        let server = project.server("a.py", json!([PYTHON, script, way]), true).unwrap();
        project.ask(&servers, &server, Wanted::Definition, "a.py", "one").unwrap();
        assert_eq!(project.change(&servers, "a.py", "bad two\nbad one\n", Duration::from_millis(limit)), expected);
        project.ask(&servers, &server, Wanted::Definition, "a.py", "one").unwrap();
    }
}
