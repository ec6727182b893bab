//! What an agent and its subagents share: the server, the limits, the count of tokens and the observer.

use std::sync::Arc;

use codedrop_engine::Engine;
use codedrop_engine::model::{Assignment, Limits, Model};
use codedrop_engine::view::Language;
use codedrop_protocol::one_line;
use codedrop_protocol::prompt::fill;
use codedrop_words::{phrase, speaking};
use parking_lot::Mutex;

use crate::agent_loop::AgentLoop;
use crate::api::{Client, Completion, Request};
use crate::{Error, Event, Message, Observer, Result, Session, Stop, UsageByModel};

/// The model as one agent uses it. The engine holds it too, as the [`Model`] that does the work of `task` and
/// `review_changes`, so a subagent's tokens are counted with the agent's.
pub(crate) struct ModelClient {
    pub api: Client,
    pub model: String,
    pub limits: Limits,
    pub observer: Arc<dyn Observer>,
    /// The tokens that no session has taken into its count yet.
    pub spent: Mutex<UsageByModel>,
}

/// Who a read-only context is.
pub(crate) struct Role<'a> {
    pub name: &'a str,
    pub prompt: &'a str,
    pub model: Option<&'a str>,
    pub tools: Option<&'a [String]>,
}

impl ModelClient {
    /// The room for one reply's results, which is about a quarter of the context.
    pub fn result_bytes(&self) -> usize {
        self.limits.context_tokens as usize
    }

    pub fn complete(
        &self,
        session: Option<&str>,
        request: &Request<'_>,
        emit: &dyn Fn(Event),
        stop: Stop<'_>,
    ) -> Result<Completion> {
        let completion = self.api.complete_in(session, request, emit, stop)?;
        self.spent.lock().add(request.model, &completion.tokens);
        Ok(completion)
    }

    /// The whole answer to one question, which needs no tool and is not shown as it comes.
    pub fn consult(&self, model: &str, system: &str, question: String, stop: Stop<'_>) -> Result<String> {
        let request = Request { model, system, messages: &[Message::user(question)], tools: &[] };
        let emit = |event| {
            if matches!(event, Event::Retrying { .. }) {
                self.observer.tell(event);
            }
        };
        match self.complete(None, &request, &emit, stop)? {
            Completion { cut_off: true, .. } => Err(Error::Failed(phrase!("agent.answer_cut_off"))),
            Completion { reply, .. } if reply.text.trim().is_empty() => Err(Error::Failed(phrase!("agent.no_answer"))),
            Completion { reply, .. } => Ok(reply.text.trim().into()),
        }
    }

    /// Has a fresh, read-only context work on `task` for the conversation `parent`, and gives its last words.
    pub fn delegate(
        &self,
        engine: &Engine,
        parent: &str,
        role: &Role<'_>,
        task: &str,
        stop: Stop<'_>,
    ) -> Result<String> {
        let confined = engine.confine_under(parent, role.name, task, role.tools)?;
        if confined.tools.is_empty() && role.tools.is_some_and(|tools| !tools.is_empty()) {
            let fault = "none of its `tools` is one that only reads, such as read_file or search_files";
            return Err(Error::Failed(
                format!("The subagent `{}` cannot work: {fault}. Tell the user.", role.name).into(),
            ));
        }
        let mut session = Session::new(confined.conversation.clone())?;
        session.requests.push(task.into());
        session.messages.push(Message::user(task));
        let report = |doing| {
            self.observer.tell(Event::Subagent { id: confined.conversation.clone(), name: role.name.into(), doing });
        };
        let emit = |event| match event {
            Event::CallStarted(call) => report(Some(format!("{} {}", call.tool, call.summary))),
            Event::Retrying { .. } | Event::Warning(_) => self.observer.tell(event),
            _ => {}
        };
        let mut agent_loop = AgentLoop {
            engine,
            client: self,
            model: role.model.unwrap_or(&self.model),
            instructions: fill(include_str!("../prompts/subagent.md"), &[("role", role.prompt)]),
            session: &mut session,
            store: None,
            denied: Vec::new(),
            spent: UsageByModel::default(),
            emit: &emit,
            stop,
        };
        report(Some(one_line(task, 160)));
        let said = agent_loop.work();
        report(None);
        said
    }

    fn assign(&self, engine: &Engine, assignment: &Assignment, stop: Stop<'_>) -> Result<String> {
        let Assignment { project, conversation, prompt, agent } = assignment;
        let Some(name) = agent else {
            return self.delegate(
                engine,
                conversation,
                &Role { name: "subagent", prompt: "", model: None, tools: None },
                prompt,
                stop,
            );
        };
        let known = engine.subagents(project)?;
        let found = known.iter().find(|agent| agent.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: String = known.iter().map(|agent| format!(", or name `{}`", agent.name)).collect();
            Error::Failed(format!("There is no subagent `{}`. Leave `agent` out{names}.", one_line(name, 64)).into())
        })?;
        let role = Role {
            name: &found.name,
            prompt: &found.prompt,
            model: found.model.as_deref(),
            tools: found.tools.as_deref(),
        };
        self.delegate(engine, conversation, &role, prompt, stop)
    }
}

impl Model for ModelClient {
    fn perform(&self, engine: &Engine, assignment: &Assignment, stop: Stop<'_>) -> std::result::Result<String, String> {
        // The failure is a tool's result, which the model reads.
        self.assign(engine, assignment, stop).map_err(|error| speaking(Language::English, || error.to_string()))
    }
}
