//! Git for the agent's own errands, which the user asks for by name. A model's git calls go through the engine.

use std::path::PathBuf;
use std::time::Duration;

use codedrop_policy::{Joiner, Pipeline};
use codedrop_process::{Ending, Job, Launch, Program};
use codedrop_words::phrase;

use crate::{Agent, Error, Result, Stop};

/// Hooks and signing may take a while.
const PATIENCE: Duration = Duration::from_secs(600);
const MAX_BYTES: usize = 256 * 1024;

#[derive(Clone)]
pub(crate) struct Git<'a> {
    pub root: PathBuf,
    /// An index to use in place of the repository's.
    pub index: Option<PathBuf>,
    stop: Stop<'a>,
}

impl Git<'_> {
    /// Gives what git printed.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let words = ["git", "-c", "core.fsmonitor=false"].iter().chain(arguments).map(|word| (*word).to_owned());
        let pipeline = Pipeline { joiner: Joiner::Always, programs: vec![words.collect()] };
        let mut launch = Launch::new(Program::Words(vec![pipeline]), self.root.clone());
        launch.timeout = Some(PATIENCE);
        launch.variables.extend(self.index.iter().map(|index| ("GIT_INDEX_FILE".into(), index.display().to_string())));
        let job = Job::start(launch, || {}).map_err(|error| Error::Failed(phrase!("git.cannot_run", error)))?;
        while job.ending().is_none() {
            job.wait_for_output(u64::MAX, Duration::from_millis(40));
            if (self.stop)() {
                job.stop();
            }
        }
        let printed = job.page(0, MAX_BYTES).text.trim_end().to_owned();
        match job.wait() {
            Ending::Exited(0) => Ok(printed),
            Ending::Stopped => Err(Error::Stopped),
            _ => Err(Error::Failed(phrase!("git.failed", printed))),
        }
    }

    pub fn is_repository(&self) -> bool {
        self.run(&["rev-parse", "--is-inside-work-tree"]).is_ok_and(|inside| inside == "true")
    }
}

impl Agent {
    pub(crate) fn git<'a>(&self, stop: Stop<'a>) -> Result<Git<'a>> {
        Ok(Git { root: self.engine.project(&self.project)?.root.into(), index: None, stop })
    }

    /// How many paths have changes that are not committed, if git says so within a moment.
    pub fn uncommitted(&self) -> Option<usize> {
        let start = std::time::Instant::now();
        let late = move || start.elapsed() > Duration::from_secs(5);
        let git = self.git(&late).ok().filter(|git| git.root.ancestors().any(|folder| folder.join(".git").exists()))?;
        // Nobody asked for this look, so it must not run a filter that came with the folder.
        let filters =
            git.run(&["config", "--show-scope", "--name-only", "--get-regexp", r"^filter\."]).unwrap_or_default();
        if filters.lines().any(|line| !line.starts_with("global") && !line.starts_with("system")) {
            return None;
        }
        Some(git.run(&["status", "--porcelain", "--ignore-submodules", "--", "."]).ok()?.lines().count())
    }
}
