//! The API model: how it is reached, and the conversations in which it may only read.

mod access;
mod dotenv;
mod endpoint;
mod settings;

use std::sync::Arc;

pub use access::{Access, Limits};
pub use endpoint::{Api, Endpoint};

use super::Engine;
pub use crate::services::images::{MAX_IMAGE_BYTES, MAX_IMAGES, image_address};
pub use crate::services::terms::Assignment;
use crate::services::terms::Delegate;
use crate::view::{Door, Error, ErrorCode, Mode, NewConversation, Status};
use crate::{Result, Terms, TermsGuard};

/// What the engine needs of a model. A binary that has one supplies it.
pub trait Model: Send + Sync {
    /// Gives the model's report, or why there is none. It must return soon after `stopped` does.
    fn perform(
        &self,
        engine: &Engine,
        assignment: &Assignment,
        stopped: &(dyn Fn() -> bool + Sync),
    ) -> std::result::Result<String, String>;
}

/// A subagent's conversation, which stays in plan mode whatever its model or the flags say.
pub struct Confined {
    pub conversation: String,
    /// The names of the tools that it may call.
    pub tools: Vec<String>,
    _terms: TermsGuard,
}

impl Terms {
    /// These terms, with the model that does the conversation's tasks and reviews.
    pub fn with_model(self, engine: &Engine, model: Arc<dyn Model>) -> Self {
        Self { model: Some(engine.delegate_to(model)), ..self }
    }
}

impl Engine {
    /// The engine keeps what this gives, so that must not keep the engine.
    fn delegate_to(&self, model: Arc<dyn Model>) -> Delegate {
        let turns = Arc::downgrade(&self.turns);
        Arc::new(move |assignment, stopped| {
            let turns = turns.upgrade().ok_or("CodeDrop is closing.")?;
            model.perform(&Self { turns }, assignment, stopped)
        })
    }

    /// Supplies the model of every conversation that has no terms of its own. See [`Terms::with_model`] for one alone.
    pub fn supply_model(&self, model: Arc<dyn Model>) {
        *self.services().workspaces.default_model.lock() = Some(self.delegate_to(model));
    }

    /// Whether [`Self::supply_model`] has been called.
    pub fn has_model(&self) -> bool {
        self.services().workspaces.default_model.lock().is_some()
    }

    /// Starts a read-only conversation. `only` narrows its tools further, by name or alias.
    pub fn confine(&self, project: &str, name: &str, request: &str, only: Option<&[String]>) -> Result<Confined> {
        self.start_subagent(project, None, name, request, only)
    }

    /// Starts a read-only conversation that works for `parent`, under its trust, and is forgotten with it.
    pub fn confine_under(&self, parent: &str, name: &str, request: &str, only: Option<&[String]>) -> Result<Confined> {
        self.start_subagent(&self.project_of(parent)?, Some(parent), name, request, only)
    }

    fn start_subagent(
        &self,
        project: &str,
        parent: Option<&str>,
        name: &str,
        request: &str,
        only: Option<&[String]>,
    ) -> Result<Confined> {
        let request = codedrop_protocol::one_line(request, 500);
        let new = NewConversation { project: project.into(), request, site: Some(name.into()), ..Default::default() };
        let conversation = self.create_conversation(Door::Terminal, &new, parent)?.id;
        // It stays in plan mode even once its terms have ended.
        self.set_planning(&conversation, true)?;
        let mut terms = self.terms(parent.unwrap_or(&conversation))?.for_subagent(only);
        let tools: Vec<_> = terms.tools(Mode::Plan).iter().map(|tool| tool.name.clone()).collect();
        // Plan mode would deny the others too, but with advice that a subagent cannot follow.
        terms.only_tools = Some(tools.clone());
        Ok(Confined { _terms: self.set_terms(&conversation, terms)?, conversation, tools })
    }

    /// Creates `path` as a change of its own, which can be undone. It never overwrites, and `deny` rules hold.
    pub fn export(&self, project: &str, path: &str, content: &str) -> Result<()> {
        let path = self.workspace(project)?.root.resolve(path)?.path;
        let new = NewConversation { project: project.into(), request: format!("/export {path}"), ..Default::default() };
        let conversation = self.open_conversation(Door::Terminal, &new)?;
        let turn = self.order(&conversation, "", vec![codedrop_tools::creation(&path, content)], |_| ())?;
        match turn.results.into_iter().find(|result| result.status != Status::Ok) {
            Some(failed) => Err(Error::new(ErrorCode::Invalid, failed.output)),
            None => Ok(()),
        }
    }
}
