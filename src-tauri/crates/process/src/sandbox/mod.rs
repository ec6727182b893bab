//! Runs a command where it can reach only what a [`Layout`] grants: no network, and none of the machine's sockets.
//!
//! [`Sandboxer::find`] proves once that the system's sandbox refuses a write. [`Sandboxer::prepare`] then gives a
//! [`Sandbox`] for a [`Launch`](crate::Launch). The sandbox itself writes to a project in two ways: it holds empty
//! placeholders while a command runs, and [sweeps](Sandbox::sweep) afterwards.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod credentials;
mod failure;
mod layout;
mod machine;
#[cfg(target_os = "linux")]
mod placeholders;
mod seatbelt;
mod sweep;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use codedrop_policy::SandboxObstacle;
pub use layout::{Grant, Layout};
use parking_lot::Mutex;
pub use sweep::{NODE_CACHE, VITE_CACHES, is_build_output};

use crate::{Job, Launch, Program};

const TRIAL_TIMEOUT: Duration = Duration::from_secs(20);
/// The first process under bubblewrap. When it has ended, so has every other in the sandbox.
const INIT: &str = r#""$@"; exit $?"#;
const APPARMOR_SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/// The system's program for sandboxes, which has been seen to refuse a write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sandboxer {
    program: PathBuf,
}

/// Why this machine has no sandbox.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NoSandbox {
    pub obstacle: SandboxObstacle,
    /// What the trial printed.
    pub cause: String,
}

impl From<SandboxObstacle> for NoSandbox {
    fn from(obstacle: SandboxObstacle) -> Self {
        Self { obstacle, cause: String::new() }
    }
}

/// A layout that is ready for commands. Its placeholders go when it is dropped.
#[derive(Debug)]
pub struct Sandbox {
    layout: Layout,
    /// The words that go before a command's own.
    launcher: Vec<OsString>,
    /// Its temporary folder, where the system cannot give it a `/tmp` of its own.
    temporary: Option<tempfile::TempDir>,
    began: SystemTime,
    #[cfg(target_os = "linux")]
    _placeholders: placeholders::Placeholders,
}

impl Sandboxer {
    /// Finds it and tries it. A program that lies in `project` is never taken, since a command could have put it there.
    pub fn find(project: Option<&Path>) -> Result<Self, NoSandbox> {
        static PROVEN: Mutex<Option<Sandboxer>> = Mutex::new(None);
        let name = match std::env::consts::OS {
            "linux" => "bwrap",
            "macos" => "/usr/bin/sandbox-exec",
            _ => return Err(SandboxObstacle::Unsupported.into()),
        };
        let programs = which::which_in_all(name, Some(&*crate::environment::PATH), "/").into_iter().flatten();
        let is_own = |path: &PathBuf| project.is_some_and(|root| root.parent().is_some() && path.starts_with(root));
        let program = programs.filter_map(|path| path.canonicalize().ok()).find(|path| !is_own(path));
        let found = Self { program: program.ok_or(SandboxObstacle::NotInstalled)? };
        let mut proven = PROVEN.lock();
        if proven.as_ref() != Some(&found) {
            let unprepared =
                |error: io::Error| NoSandbox { obstacle: SandboxObstacle::Refused, cause: error.to_string() };
            found.trial().map_err(unprepared)??;
            *proven = Some(found.clone());
        }
        Ok(found)
    }

    /// Where it is installed.
    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Has a script write to a folder that it may write to, and to one that it may only read.
    #[expect(clippy::disallowed_methods, reason = "the trial is in a temporary folder")]
    fn trial(&self) -> io::Result<Result<(), NoSandbox>> {
        let folder = tempfile::tempdir()?;
        let outside = folder.path().canonicalize()?;
        let inside = outside.join("inside");
        std::fs::create_dir(&inside)?;
        let mut layout = Layout::new(&inside, Grant::Write);
        layout.add_system();
        layout.expose(&outside, Grant::Read);
        let words = ["/bin/sh", "-c", "echo > ../written; echo > written"].map(String::from).into();
        let launch = Launch {
            timeout: Some(TRIAL_TIMEOUT),
            sandbox: Some(Arc::new(self.prepare(layout, &outside)?)),
            ..Launch::new(Program::of_words(words), inside.clone())
        };
        let job = Job::start(launch, || {})?;
        job.wait();
        let obstacle = if outside.join("written").exists() {
            SandboxObstacle::Leaky
        } else if inside.join("written").exists() {
            return Ok(Ok(()));
        } else if std::fs::read_to_string(APPARMOR_SWITCH).is_ok_and(|switch| switch.trim() == "1") {
            SandboxObstacle::Restricted
        } else {
            SandboxObstacle::Refused
        };
        Ok(Err(NoSandbox { obstacle, cause: job.page(0, 400).text.trim().to_owned() }))
    }

    /// Makes what `layout` needs. `store` is a folder for small files, which no sandbox may write to.
    pub fn prepare(&self, mut layout: Layout, store: &Path) -> io::Result<Sandbox> {
        let began = SystemTime::now();
        let temporary = cfg!(target_os = "macos").then(tempfile::tempdir).transpose()?;
        #[cfg(target_os = "linux")]
        let _placeholders = placeholders::Placeholders::hold(&mut layout)?;
        layout.tidy();
        let launcher = match &temporary {
            Some(folder) => {
                let profile = seatbelt::profile(&layout, &folder.path().canonicalize()?);
                vec![self.program.clone().into(), "-p".into(), profile.into()]
            }
            None => linux_launcher(&self.program, &layout, store)?,
        };
        Ok(Sandbox {
            layout,
            launcher,
            temporary,
            began,
            #[cfg(target_os = "linux")]
            _placeholders,
        })
    }
}

#[cfg(target_os = "linux")]
use bubblewrap::launcher as linux_launcher;

#[cfg(not(target_os = "linux"))]
fn linux_launcher(_: &Path, _: &Layout, _: &Path) -> io::Result<Vec<OsString>> {
    Err(io::ErrorKind::Unsupported.into())
}

impl Sandbox {
    /// `inner` as it runs in the sandbox, with no credential in its environment.
    pub(crate) fn wrap(&self, inner: &Command) -> Command {
        let mut command = Command::new(&self.launcher[0]);
        let folder = inner.get_current_dir().unwrap_or(&self.layout.root);
        command.args(&self.launcher[1..]);
        if cfg!(target_os = "linux") {
            // The launcher is not yet confined, and could load a library from the folder that it starts in.
            command.current_dir("/").arg("--chdir").arg(folder).args(["--", "/bin/sh", "-c", INIT, "sh"]);
        } else {
            command.current_dir(folder);
        }
        command.arg(inner.get_program()).args(inner.get_args());
        for (name, value) in inner.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        for (name, value) in std::env::vars_os() {
            let is_lost_cache = ["XDG_CACHE_HOME", "npm_config_cache"].iter().any(|cache| name == *cache)
                && !self.layout.is_writable(Path::new(&value));
            if is_lost_cache || credentials::is_withheld(&name.to_string_lossy(), &value.to_string_lossy()) {
                command.env_remove(name);
            }
        }
        let temporary = self.temporary.as_ref().map_or(Path::new("/tmp"), tempfile::TempDir::path);
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, temporary)));
        if self.temporary.is_some() {
            command.envs(["XDG_CACHE_HOME", "npm_config_cache", "GOCACHE"].map(|name| (name, temporary.join(name))));
        }
        // With no network, an installer would try again until the command times out, and never say why.
        command.envs(["npm_config_fetch_retries", "PIP_RETRIES", "CARGO_NET_RETRY"].map(|name| (name, "0")));
        command.env("PYTHONDONTWRITEBYTECODE", "1").env("GIT_OPTIONAL_LOCKS", "0");
        command
    }
}
