//! Ends the running process trees when CodeDrop ends, even by `kill -9`.
//!
//! A killed process can do nothing itself, so one small shell waits beside it. That reads which trees are running from a
//! pipe, and ends them when the pipe closes. On Windows a tree's job object does the same.

use std::collections::BTreeSet;
use std::io::{self, PipeWriter, Write};
use std::process::Stdio;

use parking_lot::Mutex;
use process_wrap::std::{ChildWrapper, CommandWrap, ProcessSession};

struct Guard {
    /// Process groups, and the variables that mark their processes.
    targets: BTreeSet<String>,
    shell: Option<(Box<dyn ChildWrapper>, PipeWriter)>,
}

static GUARD: Mutex<Guard> = Mutex::new(Guard { targets: BTreeSet::new(), shell: None });

/// While it is held, its target ends with this process.
pub(crate) struct Guarded(String);

impl Guarded {
    /// `target` is the id of a process group, or the `NAME=value` that is in the environment of a tree's processes.
    pub fn new(target: String) -> io::Result<Self> {
        let guarded = Self(target);
        let told = {
            let mut guard = GUARD.lock();
            guard.targets.insert(guarded.0.clone());
            guard.tell()
        };
        told.map(|()| guarded)
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        let mut guard = GUARD.lock();
        guard.targets.remove(&self.0);
        // A shell that cannot be told is gone, and ends nothing.
        let _ = guard.tell();
    }
}

impl Guard {
    /// Sends all the targets, starting the shell if there is none or somebody has ended it.
    fn tell(&mut self) -> io::Result<()> {
        let line = Vec::from_iter(self.targets.iter().map(String::as_str)).join(" ") + "\n";
        if let Some((shell, pipe)) = &mut self.shell {
            if pipe.write_all(line.as_bytes()).is_ok() {
                return Ok(());
            }
            let _ = shell.wait();
        }
        let (input, mut pipe) = io::pipe()?;
        let mut command = CommandWrap::with_new("/bin/sh", |command| {
            command.args(["-c", include_str!("guard.sh"), "codedrop-guard"]).current_dir("/");
            command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null());
        });
        // In a session of its own, no signal to our terminal or our process group reaches it.
        let shell = command.wrap(ProcessSession).spawn()?;
        pipe.write_all(line.as_bytes())?;
        self.shell = Some((shell, pipe));
        Ok(())
    }
}
