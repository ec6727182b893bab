//! Setting how a conversation is run.

use std::sync::Arc;

use super::Engine;
use crate::services::workspaces::Workspaces;
use crate::view::{Mode, Verdict};
use crate::{Result, Rule, Terms};

/// While it is held, its conversation runs under the terms that were set.
#[must_use = "the terms end when the guard is dropped"]
pub struct TermsGuard {
    workspaces: Arc<Workspaces>,
    conversation: String,
    replaced: Option<Terms>,
}

impl Drop for TermsGuard {
    fn drop(&mut self) {
        self.workspaces.replace_terms(&self.conversation, self.replaced.take());
    }
}

impl Engine {
    /// The terms that a conversation runs under now. Change them, and give them to [`Self::set_terms`].
    pub fn terms(&self, conversation: &str) -> Result<Terms> {
        Ok(self.services().workspaces.terms(&self.database().conversation(conversation)?))
    }

    /// Sets the rules that all conversations' terms start with from now on. They are never saved.
    pub fn set_default_rules(&self, rules: Vec<(Verdict, Rule)>) {
        *self.services().workspaces.rules.lock() = rules;
    }

    /// Replaces a conversation's terms until the guard is dropped.
    pub fn set_terms(&self, conversation: &str, terms: Terms) -> Result<TermsGuard> {
        let conversation = self.database().conversation(conversation)?.id;
        let workspaces = self.services().workspaces.clone();
        let replaced = workspaces.replace_terms(&conversation, Some(terms));
        Ok(TermsGuard { workspaces, conversation, replaced })
    }

    /// The user's own choice of mode for one conversation, from its next turn on. It ends with the terms that are held.
    pub fn switch_mode(&self, conversation: &str, mode: Mode) -> Result<()> {
        if mode != Mode::Plan {
            let mut terms = self.terms(conversation)?;
            terms.mode = Some(mode);
            self.services().workspaces.replace_terms(conversation, Some(terms));
        }
        self.set_planning(conversation, mode == Mode::Plan)
    }

    /// The user's own switch of plan mode, for one conversation.
    pub fn set_planning(&self, conversation: &str, on: bool) -> Result<()> {
        let by_default = self.services().workspaces.of_conversation(conversation)?.config.mode.0 == Mode::Plan;
        self.database().update_conversation(conversation, |stored| stored.planning = (on || by_default).then_some(on))
    }
}
