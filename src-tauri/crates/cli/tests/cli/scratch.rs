use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_codedrop");

/// A project at `disk/project`, and a home beside `disk`.
pub struct Scratch(tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {}{}", self.out, self.err))
    }
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

pub fn call(arguments: Value) -> String {
    format!("```codedrop\n{arguments}\n```\n")
}

#[cfg(unix)]
pub fn symlink(target: impl AsRef<Path>, link: PathBuf) {
    std::os::unix::fs::symlink(target, link).unwrap();
}

/// It takes Developer Mode or an administrator.
#[cfg(windows)]
pub fn symlink(target: impl AsRef<Path>, link: PathBuf) {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let target: PathBuf = target.as_ref().components().collect();
    let is_folder = link.with_file_name(&target).is_dir();
    if is_folder { symlink_dir(target, &link) } else { symlink_file(target, &link) }.unwrap();
    assert!(link.is_symlink(), "no link was made");
}

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        [scratch.path(""), scratch.data()].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        codedrop_files::canonical(self.0.path()).unwrap().join("disk").join("project").join(path)
    }

    pub fn data(&self) -> PathBuf {
        self.0.path().join("home").join("codedrop")
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// `program` in the project, with none of the user's environment.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("LANG", "C.UTF-8")
            .env("CODEDROP_LANG", "en")
            .env("OPENAI_API_KEY", "MODELKEY");
        command.env("HOME", self.0.path().join("home")).env("CODEDROP_HOME", self.data()).current_dir(self.path(""));
        if cfg!(windows) {
            let needed =
                ["COMSPEC", "PATHEXT", "SYSTEMROOT", "TEMP"].map(|name| (name, std::env::var_os(name).unwrap()));
            command.envs(needed).env("USERPROFILE", self.0.path().join("home"));
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(BINARY).args(args).spawn().unwrap();
        // A command that takes no input may be gone already.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap().into()
    }

    pub fn apply(&self, mode: &str, reply: &str) -> Ran {
        self.run(&["apply", "--permission-mode", mode], reply)
    }

    pub fn git(&self, args: &[&str]) {
        let identity = ["-c", "user.name=CodeDrop tests", "-c", "user.email=tests@example.invalid"];
        assert!(self.command("git").args(identity).args(args).output().unwrap().status.success());
    }
}
