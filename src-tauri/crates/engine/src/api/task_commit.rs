//! Commits the files of one task. Git is run by orders, which pass the gate: `deny` holds, and secrets stay out.

use std::collections::HashMap;

use codedrop_files::hash_of;
use codedrop_protocol::{FoundCall, one_line};
use codedrop_tools::ordered::{self, Uncommitted};

use super::Engine;
use crate::Result;
use crate::store::StoredTask;
use crate::view::{CommittedFile, Door, Error, ErrorCode, NewConversation, Status, TaskCommit};

const MAX_SUBJECT_CHARS: usize = 72;

impl Engine {
    /// What [`Self::commit_task`] would commit.
    pub fn propose_task_commit(&self, task: &str) -> Result<TaskCommit> {
        let task = self.database().task(task)?;
        self.task_commit(&task, &self.conversation_for_orders(&task)?)
    }

    /// Commits a task's files as they are, and nothing else. Whatever else is staged stays so.
    ///
    /// Nothing is done unless they still have the proposal's `fingerprint`. Gives the commit's id and subject.
    pub fn commit_task(&self, task: &str, message: &str, fingerprint: &str) -> Result<String> {
        if message.trim().is_empty() {
            return Err(Error::new(ErrorCode::Invalid, "The message is empty. Say what the commit does."));
        }
        let task = self.database().task(task)?;
        let conversation = self.conversation_for_orders(&task)?;
        let commit = self.task_commit(&task, &conversation)?;
        if commit.fingerprint != fingerprint {
            let said = "The files have changed since you looked, so nothing was committed. Look at them again.";
            return Err(Error::new(ErrorCode::Stale, said));
        } else if commit.files.is_empty() {
            return Err(Error::new(ErrorCode::Invalid, "None of the task's files differs from the last commit."));
        }
        let paths: Vec<_> = commit.files.iter().map(|file| file.path.as_str()).collect();
        let printed = self.order_git(&conversation, ordered::commit_files(message, &paths))?;
        Ok(ordered::commit_heading(&printed, message))
    }

    /// A conversation of their own keeps the orders out of the chat's turns, whose last may still await its delivery.
    fn conversation_for_orders(&self, task: &StoredTask) -> Result<String> {
        if !self.is_in_repository(&task.project)? {
            let said = "This project is not in a git repository. Run `git init` in its folder first.";
            return Err(Error::new(ErrorCode::Invalid, said));
        }
        let new = NewConversation { project: task.project.clone(), ..Default::default() };
        let mut conversation = self.draft_conversation(Door::Terminal, &new, Some(&task.conversation))?;
        conversation.task = Some(task.id.clone());
        self.database().write(|tables| tables.insert_conversation(&conversation))?;
        Ok(conversation.id)
    }

    fn order_git(&self, conversation: &str, call: FoundCall) -> Result<String> {
        let result = self.order(conversation, "", vec![call], |_| ())?.results.pop();
        let result = result.ok_or_else(|| Error::unknown("result"))?;
        match result.status {
            Status::Ok => Ok(result.output),
            Status::Denied => Err(Error::new(ErrorCode::Forbidden, result.output)),
            Status::Error | Status::Skipped => Err(Error::new(ErrorCode::Invalid, result.output)),
        }
    }

    fn task_commit(&self, task: &StoredTask, conversation: &str) -> Result<TaskCommit> {
        let paths = self.read_history(&task.project, |history| history.task_paths(&task.id))?;
        let diff = self.task_diff(&task.id)?;
        let own: HashMap<_, _> = diff.iter().filter(|it| it.from.is_none()).map(|it| (it.path.as_str(), it)).collect();
        let uncommitted = Uncommitted::from_output(&self.order_git(conversation, ordered::list_uncommitted())?);
        let counts = uncommitted.counts();
        let root = self.workspace(&task.project)?.root;
        let mut files = Vec::new();
        let mut state = String::new();
        for path in &paths {
            let Some(&(added, removed)) = counts.get(path.as_str()) else { continue };
            let differs = own.get(path.as_str()).is_some_and(|own| (own.added, own.removed) != (added, removed));
            state += &format!("{path:?} {:?}\n", root.node(path)?);
            files.push(CommittedFile { path: path.clone(), added, removed, differs });
        }
        let mut withheld = uncommitted.withheld.clone();
        withheld.retain(|path| paths.binary_search(path).is_ok());
        Ok(TaskCommit { message: message_for(task), files, withheld, fingerprint: hash_of(state.as_bytes()) })
    }
}

/// The request's first line as the subject, and the model's own account as the body.
fn message_for(task: &StoredTask) -> String {
    let subject = one_line(task.request.lines().next().unwrap_or_default(), MAX_SUBJECT_CHARS);
    format!("{subject}\n\n{}", task.tally.summary.as_deref().unwrap_or_default()).trim().to_owned()
}
