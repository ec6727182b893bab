//! Loads a project under the terms of a conversation, or of none.

use std::collections::HashMap;
use std::sync::Arc;

use codedrop_policy::{Origin, Rule, Verdict};
use codedrop_project::{Config, ConfiguredRule, Overrides, UserFolders, Workspace};
use parking_lot::Mutex;

use super::folders;
use super::terms::{Delegate, Options, Terms};
use crate::Result;
use crate::store::{Conversation, Database, Grants};

pub(crate) struct Workspaces {
    database: Arc<Database>,
    pub options: Options,
    /// Flags' rules, which count in every project beside its own.
    pub rules: Mutex<Vec<(Verdict, Rule)>>,
    pub folders: UserFolders,
    /// By conversation: the terms that replace its door's.
    terms: Mutex<HashMap<String, Terms>>,
    /// The model of the conversations that have no terms of their own.
    pub default_model: Mutex<Option<Delegate>>,
}

impl Workspaces {
    pub fn new(database: Arc<Database>, options: Options, folders: UserFolders) -> Self {
        Self {
            database,
            options,
            folders,
            rules: Mutex::default(),
            terms: Mutex::default(),
            default_model: Mutex::default(),
        }
    }

    pub fn terms(&self, conversation: &Conversation) -> Terms {
        let set = self.terms.lock().get(&conversation.id).cloned();
        set.unwrap_or_else(|| {
            let terms = Terms::for_door(conversation.asker.door, &self.options, self.default_model.lock().clone());
            Terms { rules: self.rules.lock().clone(), ..terms }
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
        let Options { mode, trust: trusted, .. } = self.options;
        let overrides = Overrides { mode, trusted, saved_rules: of_flags(&self.rules.lock()), ..Overrides::default() };
        self.load(&self.database.grants(id, None)?, None, overrides)
    }

    pub fn of_conversation(&self, id: &str) -> Result<Workspace> {
        let conversation = self.database.conversation(id)?;
        self.under(&conversation, &self.terms(&conversation))
    }

    pub fn under(&self, conversation: &Conversation, terms: &Terms) -> Result<Workspace> {
        self.granting(&self.database.grants(&conversation.project, Some(conversation))?, conversation, terms)
    }

    /// Does [`Self::under`], for a caller that has just read the conversation's `grants`.
    pub fn granting(&self, grants: &Grants, conversation: &Conversation, terms: &Terms) -> Result<Workspace> {
        let overrides = Overrides {
            mode: terms.mode,
            ceiling: Some(terms.ceiling),
            trusted: terms.trusted,
            planning: conversation.planning,
            saved_rules: of_flags(&terms.rules),
            ..Overrides::default()
        };
        self.load(grants, Some(conversation), overrides)
    }

    /// Adds what the user has saved to `overrides`, once it is sure that the folder is the one they saved it for.
    fn load(
        &self,
        grants: &Grants,
        conversation: Option<&Conversation>,
        mut overrides: Overrides,
    ) -> Result<Workspace> {
        let Grants { project, rules, confirmations } = if folders::refresh(&self.database, &grants.project)? {
            &self.database.grants(&grants.project.id, conversation)?
        } else {
            grants
        };
        overrides.saved_rules.extend_from_slice(rules);
        overrides.confirmations.clone_from(confirmations);
        Ok(Workspace::load(project.clone(), &self.folders, overrides)?)
    }

    /// The user's own settings, for where there is no project.
    pub fn user_config(&self) -> Result<Config> {
        Ok(Config::of_user(&self.folders.config, &self.database.read(|tables| tables.confirmations(""))?))
    }

    /// At the first start with this data, notes what was there before: each project's folder, and the `allow` rules in
    /// the user's settings, which wait to be confirmed. While those cannot be read, each start is a first one.
    pub fn take_stock(&self) -> Result<()> {
        if self.database.read(|tables| tables.waiting_rules())?.is_some() {
            return Ok(());
        }
        folders::identify_all(&self.database)?;
        let config = self.user_config()?;
        if config.problems.is_empty() {
            let waiting = config.unconfirmed_rules().map(|(rule, _)| rule).collect();
            self.database.write(|tables| tables.set_waiting_rules(&waiting))?;
        }
        Ok(())
    }
}

fn of_flags(rules: &[(Verdict, Rule)]) -> Vec<ConfiguredRule> {
    let configured = |(verdict, rule)| ConfiguredRule { verdict, rule, origin: Origin::Flag, id: None, active: true };
    rules.iter().cloned().map(configured).collect()
}
