//! Commits all of the project's changes, with a message from the user or the model.

use codedrop_protocol::FoundCall;
use codedrop_protocol::prompt::fill;
use codedrop_tools::ordered::{self, Uncommitted};
use codedrop_words::{phrase, t};

use crate::orders::order;
use crate::{Agent, Error, Event, Result, Stop};

const MAX_FILES_LISTED: usize = 40;
const COMMITS_AS_EXAMPLES: u64 = 8;

/// A commit that waits for the user's yes. Nothing is staged until then.
pub struct CommitProposal {
    pub message: String,
    /// The files with the lines that each gains and loses, and those that are left out.
    pub stat: String,
    shown: Uncommitted,
}

impl Agent {
    /// How many paths have changes that are not committed, if git says so within a moment.
    pub fn uncommitted(&self) -> Option<usize> {
        self.engine.count_uncommitted(&self.project)
    }

    pub(crate) fn is_in_repository(&self) -> Result<bool> {
        Ok(self.engine.is_in_repository(&self.project)?)
    }

    fn order_for_commit(&self, call: FoundCall, stop: Stop<'_>) -> Result<String> {
        order(&self.engine, &self.session().conversation, "/commit", call, stop)
    }

    fn list_uncommitted(&self, stop: Stop<'_>) -> Result<Uncommitted> {
        Ok(Uncommitted::from_output(&self.order_for_commit(ordered::list_uncommitted(), stop)?))
    }

    /// Works out a commit of everything but secret and denied files. `None` if there is nothing to commit.
    pub fn propose_commit(&mut self, message: Option<&str>, stop: Stop<'_>) -> Result<Option<CommitProposal>> {
        if !self.is_in_repository()? {
            return Err(Error::Failed(phrase!("commit.no_repository")));
        }
        let shown = self.list_uncommitted(stop)?;
        if shown.files.is_empty() {
            return Ok(None);
        }
        let mut lines: Vec<_> = shown.files.iter().take(MAX_FILES_LISTED).cloned().collect();
        if shown.files.len() > MAX_FILES_LISTED {
            lines.push(t!("terminal.more_files", count = shown.files.len() - MAX_FILES_LISTED));
        }
        if !shown.withheld.is_empty() {
            lines.push(t!("commit.withheld", paths = codedrop_protocol::one_line(&shown.withheld.join(", "), 400)));
        }
        let message = match message {
            Some(message) => message.into(),
            None => self.write_message(stop)?,
        };
        Ok(Some(CommitProposal { message, stat: lines.join("\n"), shown }))
    }

    /// The model sees the diff as `git_diff` gives it, and so no secret even in bypass mode.
    fn write_message(&mut self, stop: Stop<'_>) -> Result<String> {
        let diff = self.order_for_commit(ordered::diff_uncommitted(), stop)?;
        let log = self.order_for_commit(ordered::log(COMMITS_AS_EXAMPLES), stop).unwrap_or_default();
        let system = fill(include_str!("../prompts/commit.md"), &[("log", &log)]);
        self.observer.tell(Event::Busy(t!("busy.commit_message")));
        let message = self.working(stop, |work| work.client.consult(work.model, &system, diff, stop)).result?;
        Ok(message.lines().filter(|line| !line.starts_with("```")).collect::<Vec<_>>().join("\n").trim().into())
    }

    /// Makes the commit, unless the files have changed since it was proposed. Gives its id and subject.
    pub fn commit(&self, proposal: &CommitProposal, stop: Stop<'_>) -> Result<String> {
        if self.list_uncommitted(stop)? != proposal.shown {
            return Err(Error::Failed(phrase!("commit.stale")));
        }
        let printed = self.order_for_commit(ordered::commit_everything(&proposal.message), stop)?;
        Ok(ordered::commit_heading(&printed, &proposal.message))
    }
}
