//! A glance at the project's repository, for the user alone.

use std::time::Duration;

use super::Engine;
use crate::Result;

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_BYTES: usize = 256 * 1024;

impl Engine {
    /// Whether the project's folder, or one above it, is a git repository.
    pub fn is_in_repository(&self, project: &str) -> Result<bool> {
        Ok(self.database().project(project)?.root.ancestors().any(codedrop_files::has_repository))
    }

    /// How many paths have changes that are not committed, if git says so within a moment.
    ///
    /// Nobody asked for this look, so it is given up rather than run a program that came with the folder.
    pub fn count_uncommitted(&self, project: &str) -> Option<usize> {
        let root = self.database().project(project).ok()?.root;
        if !self.is_in_repository(project).ok()? {
            return None;
        }
        let git = |line: &str| {
            let words: Vec<_> =
                ["-c", "core.fsmonitor=false"].into_iter().chain(line.split(' ')).map(String::from).collect();
            let answer = codedrop_process::ask_git(&words, &root, MAX_BYTES, TIMEOUT, &|| false).ok()?;
            Some((answer.succeeded, String::from_utf8_lossy(&answer.output).into_owned()))
        };
        let (_, filters) = git(r"config --show-scope --name-only --get-regexp ^filter\.")?;
        if filters.lines().any(|line| !line.starts_with("global") && !line.starts_with("system")) {
            return None;
        }
        let (succeeded, status) = git("status --porcelain --ignore-submodules -- .")?;
        succeeded.then(|| status.lines().count())
    }
}
