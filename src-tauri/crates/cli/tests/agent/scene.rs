//! A scratch project and home, and the binary run in them.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use codedrop_engine::{Engine, Options};
use serde_json::Value;

use crate::api::{Answer, Api};

pub const BINARY: &str = env!("CARGO_BIN_EXE_codedrop");
pub const KEY: &str = "sk-test-0123456789";

/// A program or a folder of `tests/peers`.
pub fn peer(path: &str) -> String {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../tests/peers").join(path);
    assert!(path.exists(), "{} is missing; `npm test` installs it", path.display());
    path.display().to_string()
}

pub fn everything() -> String {
    peer("node_modules/@modelcontextprotocol/server-everything/dist/index.js")
}

/// One transparent pixel.
pub const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

pub struct Scene {
    folder: tempfile::TempDir,
    pub api: Api,
    /// The whole environment. Nothing of the user's is in it, so no key, proxy or keychain of theirs is reached.
    pub variables: Vec<(String, String)>,
}

impl Scene {
    pub fn playing(answers: impl IntoIterator<Item = Answer>) -> Self {
        Self::with(Api::playing(answers))
    }

    pub fn with(api: Api) -> Self {
        let mut scene = Self { folder: tempfile::tempdir().unwrap(), api, variables: Vec::new() };
        scene.variables.extend(
            ["PATH", "SYSTEMROOT", "TEMP"]
                .iter()
                .filter_map(|name| Some((name.to_string(), std::env::var(name).ok()?))),
        );
        let (home, url) = (scene.home().display().to_string(), scene.api.url.clone());
        scene.set("HOME", &home).set("CODEDROP_HOME", &home).set("TERM", "xterm-256color").set("CODEDROP_LANG", "en");
        scene.set("OPENAI_BASE_URL", &url).set("OPENAI_MODEL", "small").set("OPENAI_API_KEY", KEY);
        scene.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
        scene.write("a.txt", "alpha\n");
        scene
    }

    /// An empty value removes the variable.
    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.retain(|(known, _)| known != name);
        self.variables.extend((!value.is_empty()).then(|| (name.into(), value.into())));
        self
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// Writes a shell script beside the project, and gives its path.
    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) -> String {
        use std::os::unix::fs::PermissionsExt;
        let path = self.folder.path().join("bin").join(name);
        self.write(&format!("../bin/{name}"), format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        path.display().to_string()
    }

    pub fn read(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(self.root().join(path)).ok()
    }

    pub fn settings(&self, settings: Value) {
        self.write("../home/settings.json", settings.to_string());
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.root()).env_clear().envs(self.variables.clone());
        command
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.command("git", arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// An engine of this process on the same data, and the project's id.
    pub fn engine(&self) -> (Engine, String) {
        let engine = Engine::open(Options { home: Some(self.home()), ..Options::default() }).unwrap();
        let project = engine.project_at(&self.root()).unwrap().id;
        (engine, project)
    }

    pub fn commit_all(&self) {
        for arguments in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "Start"]] {
            self.git(arguments);
        }
    }

    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Output {
        let mut command = self.command(BINARY, arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap()
    }

    /// The JSON of a headless run, whose exit status must agree with it.
    pub fn ask(&self, request: &str, flags: &[&str]) -> Value {
        let output = self.run(&[&["-p", request, "--output-format", "json"], flags].concat(), b"");
        let mut report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert_eq!(output.status.code(), Some(report["is_error"].as_bool().unwrap().into()), "{output:?}");
        report["stderr"] = String::from_utf8(output.stderr).unwrap().into();
        report
    }

    /// The report of a run that must go well.
    pub fn done(&self, request: &str, flags: &[&str]) -> Value {
        let report = self.ask(request, flags);
        assert_eq!(report["is_error"], false, "{report}");
        report
    }

    /// The message of a run that must fail.
    pub fn failed(&self, request: &str, flags: &[&str]) -> String {
        let report = self.ask(request, flags);
        assert_eq!(report["is_error"], true, "{report}");
        report["result"].as_str().unwrap().into()
    }
}

pub const EDITS: &[&str] = &["--permission-mode", "acceptEdits"];

#[track_caller]
pub fn holds(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// Checks that `parts` are in `text`, in this order.
#[cfg(unix)]
#[track_caller]
pub fn holds_in_order(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    let mut rest = text.as_str();
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is not in its place in:\n{text}")).1;
    }
}

/// A text of `count` numbered lines.
#[cfg(unix)]
pub fn numbered(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}
