//! The user's way into a project's history and trash.
//!
//! The rules bind models and pages, and not this: the user can take back whatever was done, even with broken settings.

use codedrop_history::{History, Locked};

use super::Engine;
use crate::Result;
use crate::turn::news;
use crate::view::{
    ChangeDetail, ChangeId, ChangeSummary, Event, FileDiff, FileVersion, Rewind, RewindChoice, RewindPreview,
    TrashItem, Usage,
};

type Stored<T> = codedrop_history::Result<T>;

impl Engine {
    pub(super) fn read_history<T>(&self, project: &str, look: impl FnOnce(&History<'_>) -> Stored<T>) -> Result<T> {
        Ok(look(&self.database().history(&self.workspace(project)?))?)
    }

    fn write_history<T>(&self, project: &str, change: impl FnOnce(&Locked<'_>) -> Stored<T>) -> Result<T> {
        let changed = self.read_history(project, |history| change(&history.lock()?))?;
        self.emit(Event::History { project: project.into() });
        Ok(changed)
    }

    /// The project's changes before the one with the id `before`, newest first.
    pub fn changes(&self, project: &str, before: Option<ChangeId>, limit: usize) -> Result<Vec<ChangeSummary>> {
        self.read_history(project, |history| history.changes(None, before, limit))
    }

    /// One change with its diffs.
    pub fn change(&self, project: &str, id: ChangeId) -> Result<ChangeDetail> {
        self.read_history(project, |history| history.change(id))
    }

    /// The files that a conversation has changed and not undone.
    pub fn changed_paths(&self, conversation: &str) -> Result<Vec<String>> {
        self.read_history(&self.project_of(conversation)?, |history| history.changed_paths(conversation))
    }

    /// The files that a conversation has changed after the change `after`, and not undone.
    pub fn changed_after(&self, conversation: &str, after: ChangeId) -> Result<Vec<String>> {
        self.database().read(|tables| tables.changed_paths(conversation, after, false))
    }

    /// What an undo or a redo would do, without doing it.
    pub fn preview_rewind(&self, project: &str, rewind: &Rewind) -> Result<RewindPreview> {
        self.read_history(project, |history| history.preview(rewind))
    }

    /// Undoes or redoes changes, and gives them. The models that made them are told with their next message.
    pub fn rewind(&self, project: &str, rewind: &Rewind, choice: &RewindChoice) -> Result<Vec<ChangeSummary>> {
        let changes = self.read_history(project, |history| history.lock()?.rewind(rewind, choice))?;
        if let Err(error) = news::tell_of_rewind(self.services(), &changes, &choice.keep) {
            tracing::warn!("the model cannot be told of an undo: {error}");
        }
        self.database().announce_rewind(project, &changes);
        for change in &changes {
            self.announce_take_back(project, change);
        }
        Ok(changes)
    }

    /// The stored versions of one file.
    pub fn versions(&self, project: &str, path: &str) -> Result<Vec<FileVersion>> {
        self.read_history(project, |history| history.versions(path.replace('\\', "/").trim_start_matches("./")))
    }

    /// The paths that have a stored version and hold `containing`, in any letter case, the latest first.
    pub fn backed_up_paths(&self, project: &str, containing: &str, limit: usize) -> Result<Vec<String>> {
        self.read_history(project, |history| history.backed_up_paths(&containing.replace('\\', "/"), limit))
    }

    /// The diff from the file as it is to a stored version.
    pub fn preview_version(&self, project: &str, path: &str, hash: &str) -> Result<Vec<FileDiff>> {
        self.read_history(project, |history| history.preview_version(path, hash))
    }

    /// Writes a stored version back, as a change of its own.
    pub fn restore_version(&self, project: &str, path: &str, hash: &str) -> Result<()> {
        self.write_history(project, |locked| locked.restore_version(path, hash))
    }

    /// How much room the project's backups, snapshots and trash take.
    pub fn usage(&self, project: &str) -> Result<Usage> {
        let quotas = self.preferences()?.quotas;
        self.read_history(project, |history| Ok(history.usage(quotas)))
    }

    pub fn trash(&self, project: &str) -> Result<Vec<TrashItem>> {
        self.read_history(project, |history| Ok(history.trash()))
    }

    pub fn preview_trash(&self, project: &str, item: &str) -> Result<Vec<FileDiff>> {
        self.read_history(project, |history| history.preview_trash(item))
    }

    /// Puts an item back where it was, or at the project-relative path `to`.
    pub fn restore_trash(&self, project: &str, item: &str, to: Option<&str>) -> Result<()> {
        self.write_history(project, |locked| locked.restore(item, to))
    }

    /// Deletes one item for good, or with none all of them.
    pub fn empty_trash(&self, project: &str, item: Option<&str>) -> Result<()> {
        self.write_history(project, |locked| locked.empty_trash(item))
    }
}
