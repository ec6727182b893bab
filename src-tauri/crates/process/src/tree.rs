//! A process with all that it starts.

use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap};

#[cfg(unix)]
use crate::guard::Guarded;

/// Marks a tree's processes, so that those that leave its session can still be found.
const MARK: &str = "CODEDROP_JOB";
#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub(crate) struct Tree {
    child: Box<dyn ChildWrapper>,
    mark: String,
    /// Held until the tree is ended, after which its id may be another's.
    #[cfg(unix)]
    guarded: Vec<Guarded>,
}

impl Tree {
    /// Starts `command`, whose tree ends when this process does.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        if let Some(folder) = command.get_current_dir() {
            crate::folder::check_program(command.get_program().as_ref(), folder)?;
        }
        let mark = format!("{:016x}", getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?);
        command.env(MARK, &mark);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        {
            let by_mark = Guarded::new(format!("{MARK}={mark}"))?;
            // A session of its own has no controlling terminal.
            let child = command.wrap(process_wrap::std::ProcessSession).spawn()?;
            let mut tree = Self { child, mark, guarded: vec![by_mark] };
            match Guarded::new(tree.child.id().to_string()) {
                Ok(by_group) => tree.guarded.push(by_group),
                Err(error) => {
                    tree.end();
                    return Err(error);
                }
            }
            Ok(tree)
        }
        #[cfg(windows)]
        {
            use process_wrap::std::{CreationFlags, JobObject, KillOnDrop};
            // With `KillOnDrop`, the system ends the job when its last handle closes, as it does when we die.
            command.wrap(CreationFlags(CREATE_NO_WINDOW)).wrap(JobObject).wrap(KillOnDrop);
            Ok(Self { child: command.spawn()?, mark })
        }
    }

    /// The first process alone, without the wrappers that stand for the whole tree.
    fn first(&mut self) -> &mut dyn ChildWrapper {
        let inner = self.child.inner_mut();
        if cfg!(windows) { inner.inner_mut() } else { inner }
    }

    /// How the first process ended, whatever the others do.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.first().try_wait()
    }

    /// Ends what a finished command left running, except daemons that detached themselves.
    pub fn end_stragglers(&mut self) {
        // It fails when nothing is left.
        let _ = self.child.start_kill();
        #[cfg(unix)]
        self.guarded.clear();
    }

    /// Ends every process of the tree.
    pub fn end(&mut self) {
        let escaped = self.escaped();
        let _ = self.child.start_kill();
        #[cfg(unix)]
        for pid in escaped.into_iter().filter_map(rustix::process::Pid::from_raw) {
            let _ = rustix::process::kill_process(pid, rustix::process::Signal::KILL);
        }
        #[cfg(not(unix))]
        drop(escaped);
        self.end_stragglers();
        let _ = self.first().wait();
    }

    /// The processes that carry the mark, and their descendants, where `/proc` tells.
    fn escaped(&self) -> Vec<i32> {
        let variable = format!("{MARK}={}", self.mark);
        let entries = cfg!(target_os = "linux").then(|| std::fs::read_dir("/proc").ok()).flatten();
        let describe = |entry: std::fs::DirEntry| {
            let pid: i32 = entry.file_name().to_str()?.parse().ok()?;
            let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
            let parent: i32 = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
            let environment = std::fs::read(entry.path().join("environ")).unwrap_or_default();
            Some((pid, parent, environment.split(|byte| *byte == 0).any(|pair| pair == variable.as_bytes())))
        };
        let all: Vec<_> = entries.into_iter().flatten().flatten().filter_map(describe).collect();
        let mut found: Vec<i32> = all.iter().filter(|(_, _, marked)| *marked).map(|(pid, ..)| *pid).collect();
        while let Some((pid, ..)) = all.iter().find(|(pid, parent, _)| found.contains(parent) && !found.contains(pid)) {
            found.push(*pid);
        }
        found
    }
}
