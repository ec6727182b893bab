//! The API model: how it is reached, and the conversations in which it may only read.

mod access;
mod dotenv;
mod export;
mod paths;
mod settings;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub use access::{Access, Endpoint, Limits};
use codedrop_policy::ListedRule;

use crate::view::{ChangeId, Door, Mode, NewConversation, Origin, Verdict};
use crate::{Engine, Result, locked};

/// They would let a read-only conversation leave its bounds, reach another's jobs, or start conversations without end.
const NEVER_WHEN_CONFINED: [&str; 5] = ["enter_plan_mode", "exit_plan_mode", "task", "review_changes", "job_stop"];

/// Work for a model with a context of its own.
#[derive(Debug, Clone)]
pub struct Assignment {
    pub project: String,
    pub prompt: String,
    /// The name of a file in `agents/`.
    pub agent: Option<String>,
}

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

#[derive(Default)]
pub(crate) struct Services {
    pub model: Mutex<Option<Arc<dyn Model>>>,
    /// The read-only conversations, each with the rules that deny the tools it lacks.
    pub confined: Mutex<HashMap<String, Vec<ListedRule>>>,
    /// By turn and call: the reports of tasks that ran beside an earlier one.
    pub reports: Mutex<HashMap<(String, usize), std::result::Result<String, String>>>,
}

/// A conversation that stays in plan mode, whatever its model or the flags say.
pub struct Confined {
    engine: Engine,
    pub conversation: String,
    /// The names of the tools that it may call.
    pub tools: Vec<String>,
}

impl Drop for Confined {
    fn drop(&mut self) {
        locked(&self.engine.0.model.confined).remove(&self.conversation);
    }
}

impl Engine {
    pub fn supply_model(&self, model: Arc<dyn Model>) {
        *locked(&self.0.model.model) = Some(model);
    }

    pub fn has_model(&self) -> bool {
        locked(&self.0.model.model).is_some()
    }

    /// Starts a read-only conversation. `only` narrows its tools further, by name or alias.
    pub fn confine(&self, project: &str, name: &str, request: &str, only: Option<&[String]>) -> Result<Confined> {
        let request = codedrop_protocol::one_line(request, 500);
        let new = NewConversation { project: project.into(), request, site: Some(name.into()), ..Default::default() };
        let conversation = self.open_conversation(Door::Terminal, &new)?;
        self.set_planning(&conversation, true)?;
        let tools: Vec<_> = codedrop_tools::listed(Mode::Plan)
            .into_iter()
            .filter(|tool| !NEVER_WHEN_CONFINED.contains(&tool.name.as_str()))
            .filter(|tool| only.is_none_or(|only| only.iter().any(|name| tool.answers_to(name))))
            .map(|tool| tool.name.clone())
            .collect();
        let lacking =
            codedrop_tools::all().iter().map(|tool| &tool.declaration.name).filter(|name| !tools.contains(name));
        let rules = lacking.map(String::as_str).chain(["mcp__*"]).filter_map(|name| name.parse().ok());
        let rules = rules.map(|rule| ListedRule { verdict: Verdict::Deny, rule, origin: Origin::Conversation });
        locked(&self.0.model.confined).insert(conversation.clone(), rules.collect());
        Ok(Confined { engine: self.clone(), conversation, tools })
    }

    /// The user's own switch of plan mode, for one conversation.
    pub fn set_planning(&self, conversation: &str, on: bool) -> Result<()> {
        let by_default = self.workspace(&self.project_of(conversation)?)?.config.mode.0 == Mode::Plan;
        self.update_conversation(conversation, |stored| stored.planning = (on || by_default).then_some(on))
    }

    /// Takes up an earlier conversation. Leave to quit plan mode does not outlast the run that gave it.
    pub fn reopen_conversation(&self, conversation: &str) -> Result<()> {
        self.update_conversation(conversation, |stored| stored.planning = stored.planning.filter(|on| *on))
    }

    /// The files that a conversation has changed after the change `after`, and not undone.
    pub fn changed_after(&self, conversation: &str, after: ChangeId) -> Result<Vec<String>> {
        let query = "SELECT DISTINCT path FROM versions JOIN changes ON changes.id = change
                     WHERE conversation = ? AND changes.id > ? AND undone IS NULL ORDER BY path";
        Ok(self.store().read(|db| db.prepare(query)?.query_map((conversation, after), |row| row.get(0))?.collect())?)
    }
}
