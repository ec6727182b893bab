//! The user's way into a project's history and trash.

use std::time::Duration;

use codedrop_history::{History, Locked, now};

use crate::view::{
    ChangeDetail, ChangeId, ChangeSummary, Event, FileDiff, FileVersion, Rewind, RewindChoice, RewindPreview,
    TrashItem, Usage,
};
use crate::{Engine, Result};

const PRUNE_INTERVAL: Duration = Duration::from_secs(60);

type Stored<T> = codedrop_history::Result<T>;

impl Engine {
    fn looking<T>(&self, project: &str, look: impl FnOnce(&History<'_>) -> Stored<T>) -> Result<T> {
        Ok(look(&self.store().history(&self.workspace(project)?.root))?)
    }

    fn changing<T>(&self, project: &str, change: impl FnOnce(&Locked<'_>) -> Stored<T>) -> Result<T> {
        let changed = self.looking(project, |history| change(&history.lock()?))?;
        self.emit(Event::History { project: project.into() });
        Ok(changed)
    }

    /// Newest first.
    pub fn changes(&self, project: &str, before: Option<ChangeId>, limit: usize) -> Result<Vec<ChangeSummary>> {
        self.looking(project, |history| history.changes(None, before, limit))
    }

    pub fn change(&self, project: &str, id: ChangeId) -> Result<ChangeDetail> {
        self.looking(project, |history| history.change(id))
    }

    /// The files that a conversation has changed and not undone.
    pub fn changed_paths(&self, conversation: &str) -> Result<Vec<String>> {
        self.looking(&self.project_of(conversation)?, |history| history.changed_paths(conversation))
    }

    pub fn preview_rewind(&self, project: &str, rewind: &Rewind) -> Result<RewindPreview> {
        self.looking(project, |history| history.preview(rewind))
    }

    /// Undoes or redoes changes, and gives them.
    pub fn rewind(&self, project: &str, rewind: &Rewind, choice: &RewindChoice) -> Result<Vec<ChangeSummary>> {
        let changes = self.changing(project, |locked| locked.rewind(rewind, choice))?;
        let turns: std::collections::BTreeSet<_> = changes.iter().filter_map(|change| change.turn.as_deref()).collect();
        turns.into_iter().for_each(|turn| self.touch_turn(turn));
        Ok(changes)
    }

    pub fn versions(&self, project: &str, path: &str) -> Result<Vec<FileVersion>> {
        self.looking(project, |history| history.versions(path.replace('\\', "/").trim_start_matches("./")))
    }

    /// The diff from the file as it is to a stored version.
    pub fn preview_version(&self, project: &str, path: &str, hash: &str) -> Result<Vec<FileDiff>> {
        self.looking(project, |history| history.preview_version(path, hash))
    }

    pub fn restore_version(&self, project: &str, path: &str, hash: &str) -> Result<()> {
        self.changing(project, |locked| locked.restore_version(path, hash))
    }

    pub fn usage(&self, project: &str) -> Result<Usage> {
        let quotas = self.preferences()?.quotas;
        self.looking(project, |history| Ok(history.usage(quotas)))
    }

    pub fn trash(&self, project: &str) -> Result<Vec<TrashItem>> {
        self.looking(project, |history| Ok(history.trash()))
    }

    pub fn preview_trash(&self, project: &str, item: &str) -> Result<Vec<FileDiff>> {
        self.looking(project, |history| history.preview_trash(item))
    }

    /// Puts an item back where it was, or at the project-relative path `to`.
    pub fn restore_trash(&self, project: &str, item: &str, to: Option<&str>) -> Result<()> {
        self.changing(project, |locked| locked.restore(item, to))
    }

    pub fn empty_trash(&self, project: &str, item: Option<&str>) -> Result<()> {
        self.changing(project, |locked| locked.empty_trash(item))
    }

    /// Applies the quotas, unless some process has just done so.
    pub(crate) fn prune(&self) -> Result<()> {
        let stamp = self.data_dir().join("pruned");
        let age = stamp.metadata().and_then(|meta| meta.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_none_or(|age| age > PRUNE_INTERVAL) && std::fs::write(stamp, now().to_string()).is_ok() {
            self.store().prune(self.preferences()?.quotas, now())?;
        }
        Ok(())
    }
}
