//! Tasks: finding them, their diffs, and taking them back.

use std::collections::BTreeSet;

use codedrop_tools::Plan;

use super::Engine;
use crate::Result;
use crate::store::{DiffSize, StoredTask};
use crate::turn::news;
use crate::view::{
    Cause, ChangeId, ChangeSummary, ChangedBy, Error, ErrorCode, Event, FileDiff, TakeBack, TakeBackPreview, Task,
    TaskCommand, TaskDetail, TaskState, TurnState,
};

const MAX_TASKS_LISTED: usize = 200;
const MAX_SEARCH_WORDS: usize = 20;
/// A task's page lists the commands of this many turns, the latest.
const MAX_TURNS_FOR_COMMANDS: u32 = 500;
const MAX_ADDRESS_BYTES: usize = 2048;

impl Engine {
    /// One task in brief.
    pub fn task(&self, id: &str) -> Result<Task> {
        self.summarise(self.database().task(id)?)
    }

    /// The task that a conversation is at. `None` before its first request or call.
    pub fn current_task(&self, conversation: &str) -> Result<Option<Task>> {
        let conversation = self.database().conversation(conversation)?;
        self.database().read(|tables| tables.task(conversation.task()))?.map(|task| self.summarise(task)).transpose()
    }

    /// The project's tasks before the cursor `before`, newest first.
    ///
    /// Each word of `search` must be in a task's request, or in one of its paths or commands, in any letter case.
    pub fn tasks(&self, project: &str, search: &str, before: Option<i64>, limit: usize) -> Result<Vec<Task>> {
        let words: Vec<_> = search.split_whitespace().take(MAX_SEARCH_WORDS).map(String::from).collect();
        let limit = limit.min(MAX_TASKS_LISTED) as u32;
        let found = self.database().read(|tables| tables.tasks(project, &words, before.unwrap_or(i64::MAX), limit))?;
        found.into_iter().map(|task| self.summarise(task)).collect()
    }

    /// The id of the task that a change belongs to, or takes back.
    pub fn task_of_change(&self, change: ChangeId) -> Result<Option<String>> {
        Ok(self.database().read(|tables| tables.task_of_change(change))?.map(|task| task.id))
    }

    /// All that a task has done and that stands, as one diff. It holds nobody else's edits.
    pub fn task_diff(&self, id: &str) -> Result<Vec<FileDiff>> {
        self.read_history(&self.database().task(id)?.project, |history| history.task_diff(id))
    }

    /// A task with its diff, its commands and its checks.
    pub fn task_detail(&self, id: &str) -> Result<TaskDetail> {
        let task = self.task(id)?;
        let changes = self.read_history(&task.project, |history| history.task_changes(id))?;
        let mut commands = Vec::new();
        for turn in self.database().turns_of_task(id, i64::MAX, MAX_TURNS_FOR_COMMANDS)?.into_iter().rev() {
            let is_command =
                |name: &str| codedrop_tools::find(name).is_some_and(|it| matches!(it.plan, Plan::Command(_)));
            let calls = turn.record.progress.settled.into_iter().map(|it| (it.outcome, it.sandboxed, false));
            let checks = turn.record.report.placed_checks().map(|(check, sandboxed)| (check, sandboxed, true));
            for (outcome, sandboxed, is_check) in calls.filter(|(call, ..)| is_command(&call.tool)).chain(checks) {
                let output = outcome.output.render();
                let status = outcome.status;
                commands.push(TaskCommand {
                    name: outcome.tool,
                    subject: outcome.summary,
                    is_check,
                    status,
                    output,
                    sandboxed,
                });
            }
        }
        Ok(TaskDetail {
            files: self.task_diff(id)?,
            commands,
            address: self.chat_address(id)?,
            take_back: changes.iter().rfind(|change| change.cause == Cause::TakeBack).map(|change| change.id),
            in_repository: self.is_in_repository(&task.project)?,
            task,
        })
    }

    /// Asks the desktop to open a task's page.
    pub fn show_task(&self, id: &str) -> Result<Task> {
        let task = self.task(id)?;
        self.emit(Event::ShowTask { project: task.project.clone(), task: task.id.clone() });
        Ok(task)
    }

    /// Notes where a conversation's chat is, for the link on its tasks' pages. Only a web address is taken.
    pub fn set_chat_address(&self, conversation: &str, address: &str) -> Result<()> {
        let is_web = |url: &url::Url| {
            ["http", "https"].contains(&url.scheme()) && url.username().is_empty() && url.password().is_none()
        };
        let url = url::Url::parse(address).ok().filter(|url| is_web(url) && url.as_str().len() <= MAX_ADDRESS_BYTES);
        let Some(url) = url else {
            let rule = format!(
                "It must start with http:// or https://, name no user, and have at most {MAX_ADDRESS_BYTES} bytes."
            );
            return Err(Error::new(ErrorCode::Invalid, format!("That is not the address of a chat. {rule}")));
        };
        self.database().update_conversation(conversation, |stored| stored.address = Some(url.into()))
    }

    /// The address of a task's chat, if its browser has told it.
    pub fn chat_address(&self, task: &str) -> Result<Option<String>> {
        Ok(self.database().conversation(&self.database().task(task)?.conversation)?.address)
    }

    /// What [`Self::take_back`] would do, and whose work it would keep.
    pub fn preview_take_back(&self, task: &str, request: &TakeBack) -> Result<TakeBackPreview<ChangedBy>> {
        let project = self.database().task(task)?.project;
        let preview = self.read_history(&project, |history| history.preview_take_back(task, request))?;
        preview.naming(|change| self.changed_by(change))
    }

    /// Takes back a task, or some of its files and hunks, by a three-way merge that keeps other work.
    ///
    /// It fails with [`ErrorCode::Conflict`] while a conflict is not settled. It gives the change that it made, which
    /// can be undone like any other. The model is told with its next message.
    pub fn take_back(&self, task: &str, request: &TakeBack) -> Result<ChangeSummary> {
        let project = self.database().task(task)?.project;
        let change = self.read_history(&project, |history| history.lock()?.take_back(task, request))?;
        self.announce_take_back(&project, &change);
        Ok(change)
    }

    /// Tells a task's models and cards that `change` has taken it back, or has itself been undone.
    pub(super) fn announce_take_back(&self, project: &str, change: &ChangeSummary) {
        let Some(task) = &change.takes_back else { return };
        let steps = self.read_history(project, |history| history.task_changes(task)).unwrap_or_default();
        let hearers: BTreeSet<_> = steps.iter().map(|step| step.conversation.clone()).collect();
        let as_heard = |conversation| ChangeSummary { conversation, undone: !change.undone, ..change.clone() };
        if let Err(error) =
            news::tell_of_rewind(self.services(), &Vec::from_iter(hearers.into_iter().map(as_heard)), &[])
        {
            tracing::warn!("the model cannot be told of an undo: {error}");
        }
        self.database().announce_rewind(project, &steps);
    }

    fn changed_by(&self, change: Option<ChangeSummary>) -> Result<ChangedBy> {
        let Some(change) = change.filter(|change| change.cause == Cause::Step) else { return Ok(ChangedBy::User) };
        let Some(task) = self.database().read(|tables| tables.task_of_change(change.id))? else {
            return Ok(ChangedBy::Commands);
        };
        let asker = self.database().conversation(&task.conversation)?.asker;
        Ok(ChangedBy::Task { task: task.id, asker, request: task.request })
    }

    fn summarise(&self, stored: StoredTask) -> Result<Task> {
        let StoredTask { cursor, id, project, conversation, request, tally } = stored;
        let database = self.database();
        let (changes, unfinished) =
            database.read(|tables| Ok((tables.task_changes(&id)?, tables.unfinished_states(&id)?)))?;
        let mut size = tally.size;
        // A task whose backups or folder are gone keeps the size that it last had.
        if !changes.stamp.is_empty()
            && changes.stamp != size.stamp
            && let Ok(files) = self.read_history(&project, |history| history.task_diff(&id))
        {
            size = DiffSize {
                stamp: changes.stamp,
                files: files.len(),
                added: files.iter().map(|file| file.added).sum(),
                removed: files.iter().map(|file| file.removed).sum(),
            };
            if let Err(error) = database.write(|tables| tables.set_diff_size(&id, &size)) {
                tracing::warn!("task {id}: {error}");
            }
        }
        let state = match unfinished.as_slice() {
            [] if tally.ended => TaskState::Ended,
            [] => TaskState::Open,
            states if states.contains(&TurnState::Waiting) => TaskState::Waiting,
            _ => TaskState::Running,
        };
        Ok(Task {
            asker: database.conversation(&conversation)?.asker,
            id,
            cursor,
            project,
            conversation,
            request,
            created_at: tally.created_at,
            state,
            summary: tally.summary,
            files: size.files,
            added: size.added,
            removed: size.removed,
            checks: tally.checks,
            messages: tally.messages,
            taken_back: changes.taken_back,
            pruned: tally.pruned,
        })
    }
}
