//! Commits all of the project's changes, with a message from the user or the model.

use codedrop_engine::view::{Trial, Verdict};
use codedrop_policy::Place;
use codedrop_protocol::prompt::fill;
use codedrop_protocol::without_middle;
use codedrop_words::{phrase, t};

use crate::git::Git;
use crate::{Agent, Error, Event, Result, Stop};

const MAX_DIFF_BYTES: usize = 48 * 1024;
const MAX_FILES_DIFFED: usize = 100;

/// A commit that waits for the user's yes. Nothing is staged until then.
pub struct CommitProposal {
    pub message: String,
    /// The files, as `git diff --stat` lists them.
    pub stat: String,
    tree: String,
}

impl Agent {
    /// `None` if there is nothing to commit.
    pub fn propose_commit(&mut self, message: Option<&str>, stop: Stop<'_>) -> Result<Option<CommitProposal>> {
        let mut git = self.git(stop)?;
        if !git.is_repository() {
            return Err(Error::Failed(phrase!("commit.no_repository")));
        }
        let failed = |error: std::io::Error| Error::Failed(phrase!("commit.no_index", error));
        let (scratch, real) = (tempfile::tempdir().map_err(failed)?, git.run(&["rev-parse", "--git-path", "index"])?);
        let (real, copy) = (git.root.join(real), scratch.path().join("index"));
        if let Ok(written) = real.metadata().and_then(|meta| meta.modified()) {
            // Git goes by the index's own time to find files that changed just as it was written.
            let copied = std::fs::copy(real, &copy).and_then(|_| std::fs::File::options().write(true).open(&copy));
            copied.and_then(|copy| copy.set_modified(written)).map_err(failed)?;
        }
        git.index = Some(copy);
        git.run(&["add", "--all", "--", "."])?;
        let stat = git.run(&["diff", "--cached", "--stat=72", "--stat-count=40"])?;
        if stat.is_empty() {
            return Ok(None);
        }
        let message = message.map_or_else(|| self.write_message(&git, stop), |message| Ok(message.into()))?;
        Ok(Some(CommitProposal { message, stat, tree: git.run(&["write-tree"])? }))
    }

    /// The model sees only the files that it may read without asking, and no secret even in bypass mode.
    fn write_message(&mut self, git: &Git<'_>, stop: Stop<'_>) -> Result<String> {
        let names = git.run(&["diff", "--cached", "--name-only", "--no-renames", "--relative"])?;
        let readable = |path: &&str| {
            let decision = self.engine.explain(&self.project, &Trial::Read { path: (*path).into() });
            !Place::at(path).is_secret() && decision.is_ok_and(|decision| decision.verdict == Verdict::Allow)
        };
        let paths: Vec<_> = names.lines().take(MAX_FILES_DIFFED).filter(readable).collect();
        let command =
            ["--literal-pathspecs", "diff", "--cached", "--no-renames", "--no-ext-diff", "--no-textconv", "--"];
        let diff = if paths.is_empty() { String::new() } else { git.run(&[&command[..], &paths].concat())? };
        let log = git.run(&["log", "-8", "--format=%s"]).unwrap_or_default();
        let system = fill(include_str!("../prompts/commit.md"), &[("log", &log)]);
        let question =
            format!("{}\n\n{}", paths.join("\n"), without_middle(&diff, MAX_DIFF_BYTES, "the middle is left out"));
        self.observer.tell(Event::Busy(t!("busy.commit_message")));
        let message = self
            .working(stop, |agent_loop| agent_loop.client.consult(agent_loop.model, &system, question, stop))
            .result?;
        Ok(message.lines().filter(|line| !line.starts_with("```")).collect::<Vec<_>>().join("\n").trim().into())
    }

    /// Gives the new commit's id and subject.
    pub fn commit(&self, proposal: &CommitProposal, stop: Stop<'_>) -> Result<String> {
        let git = self.git(stop)?;
        git.run(&["add", "--all", "--", "."])?;
        if git.run(&["write-tree"])? != proposal.tree {
            return Err(Error::Failed(phrase!("commit.stale")));
        }
        git.run(&["commit", "--quiet", "--message", &proposal.message])?;
        git.run(&["log", "-1", "--no-show-signature", "--format=%h %s"])
    }
}
