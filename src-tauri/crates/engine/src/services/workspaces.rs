//! Loads a project under the terms of a conversation, or of none.

use std::collections::HashMap;
use std::sync::Arc;

use codedrop_project::{Overrides, SavedProject, UserFolders, Workspace};
use parking_lot::Mutex;

use super::terms::{Delegate, Options, Terms};
use crate::Result;
use crate::store::{Conversation, Database};

pub(crate) struct Workspaces {
    database: Arc<Database>,
    pub options: Options,
    pub folders: UserFolders,
    /// By conversation: the terms that replace its door's.
    terms: Mutex<HashMap<String, Terms>>,
    /// The model of the conversations that have no terms of their own.
    pub default_model: Mutex<Option<Delegate>>,
}

impl Workspaces {
    pub fn new(database: Arc<Database>, options: Options, folders: UserFolders) -> Self {
        Self { database, options, folders, terms: Mutex::default(), default_model: Mutex::default() }
    }

    pub fn terms(&self, conversation: &Conversation) -> Terms {
        let set = self.terms.lock().get(&conversation.id).cloned();
        set.unwrap_or_else(|| {
            Terms::for_door(conversation.asker.door, &self.options, self.default_model.lock().clone())
        })
    }

    /// Gives the terms that were set before.
    pub fn replace_terms(&self, conversation: &str, terms: Option<Terms>) -> Option<Terms> {
        match terms {
            Some(terms) => self.terms.lock().insert(conversation.into(), terms),
            None => self.terms.lock().remove(conversation),
        }
    }

    /// The project with no conversation's rules, for the user's own use.
    pub fn of_project(&self, id: &str) -> Result<Workspace> {
        self.of_saved(self.database.project(id)?)
    }

    pub fn of_saved(&self, project: SavedProject) -> Result<Workspace> {
        let saved_rules = self.database.read(|tables| tables.saved_rules(&project.id, None))?;
        let Options { mode, trust: trusted, .. } = self.options;
        Ok(Workspace::load(project, &self.folders, Overrides { mode, trusted, saved_rules, ..Overrides::default() })?)
    }

    pub fn of_conversation(&self, id: &str) -> Result<Workspace> {
        let conversation = self.database.conversation(id)?;
        self.under(&conversation, &self.terms(&conversation))
    }

    pub fn under(&self, conversation: &Conversation, terms: &Terms) -> Result<Workspace> {
        let project = self.database.project(&conversation.project)?;
        let overrides = Overrides {
            mode: terms.mode,
            ceiling: Some(terms.ceiling),
            trusted: terms.trusted,
            planning: conversation.planning,
            saved_rules: self.database.read(|tables| tables.saved_rules(&project.id, Some(&conversation.id)))?,
        };
        Ok(Workspace::load(project, &self.folders, overrides)?)
    }
}
