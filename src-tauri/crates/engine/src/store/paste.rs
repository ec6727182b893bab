//! Each project's conversation by copy and paste. It outlives the window, as the chat does.

use serde::{Deserialize, Serialize};

use super::Database;
use crate::Result;
use crate::view::PasteMessage;

const SETTING: &str = "paste";

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedPaste {
    pub project: String,
    pub conversation: String,
    /// The latest message that the user asked for or copied.
    pub made: Option<PasteMessage>,
    /// The request of `made` until that is copied, since it is made afresh until then. Empty for a reminder.
    pub uncopied: Option<String>,
    pub quoted: Vec<String>,
}

impl Database {
    /// The one that was used last comes last.
    pub fn saved_pastes(&self) -> Result<Vec<SavedPaste>> {
        self.read(|tables| tables.setting(SETTING))
    }

    /// Replaces a project's, or with `None` removes it.
    pub fn save_paste(&self, project: &str, saved: Option<SavedPaste>) -> Result<()> {
        self.write(|tables| {
            let mut all: Vec<SavedPaste> = tables.setting(SETTING)?;
            all.retain(|other| other.project != project);
            all.extend(saved);
            tables.set_setting(SETTING, &all)
        })?;
        self.events.emit(crate::view::Event::Paste { project: project.into() });
        Ok(())
    }
}
