//! The agent of one project, with the session that it is in.

use std::sync::Arc;

use codedrop_engine::model::Limits;
use codedrop_engine::view::{Door, Mode, NewConversation};
use codedrop_engine::{Engine, Terms, TermsGuard};
use codedrop_protocol::prompt::fill;
use codedrop_protocol::{fenced, one_line};
use codedrop_words::{phrase, t};
use serde::Serialize;

use crate::agent_loop::AgentLoop;
use crate::api::Client;
use crate::model_client::ModelClient;
use crate::{Error, Message, Observer, Result, Session, Sessions, Stop, UsageByModel, attachments};

const MAX_OPENING_CODE_BYTES: usize = 40_000;

/// What the user chose for this run, over the settings.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub model: Option<String>,
    /// The only tools that the model is offered, for one whose context is small.
    pub tools: Option<Vec<String>>,
}

/// A call that a rule, the user or their absence refused.
#[derive(Debug, Clone, Serialize)]
pub struct Denial {
    pub tool: String,
    pub summary: String,
    pub reason: String,
}

/// How a request ended. Work may have been done even if it failed.
#[derive(Debug)]
pub struct Outcome {
    /// The model's last words.
    pub result: Result<String>,
    /// From the history, not from the model's word.
    pub files_modified: Vec<String>,
    pub denied: Vec<Denial>,
    pub usage: UsageByModel,
}

impl From<Result<String>> for Outcome {
    fn from(result: Result<String>) -> Self {
        Self { result, files_modified: Vec::new(), denied: Vec::new(), usage: UsageByModel::default() }
    }
}

/// An API model at work on one project, in one session at a time.
///
/// The session holds the messages, and names the engine's conversation in which the model's calls run. Each request
/// borrows the agent until it ends, and gives an [`Outcome`] even if it fails, since files may have changed by then.
pub struct Agent {
    pub(crate) engine: Engine,
    pub(crate) project: String,
    pub(crate) observer: Arc<dyn Observer>,
    choices: Choices,
    /// Replaces the setting, for this run.
    max_turns: Option<u32>,
    /// `None` until a model is set up.
    client: Option<Arc<ModelClient>>,
    limits: Limits,
    sessions: Sessions,
    session: Session,
    /// How each of its sessions is run, but for the model.
    terms: Terms,
    /// Holds the conversation of `session` to `terms`.
    terms_guard: Option<TermsGuard>,
}

fn open_conversation(engine: &Engine, project: &str) -> Result<String> {
    let new = NewConversation { project: project.into(), site: Some(t!("agent.name")), ..Default::default() };
    Ok(engine.open_conversation(Door::Terminal, &new)?)
}

impl Agent {
    /// An agent in a new session. It needs no model until it is asked something.
    pub fn new(engine: &Engine, project: &str, choices: Choices, observer: Arc<dyn Observer>) -> Result<Self> {
        if let Some(name) = choices.tools.iter().flatten().find(|name| codedrop_tools::find(name).is_none()) {
            return Err(Error::Failed(phrase!("agent.no_tool", name)));
        }
        let session = Session::new(open_conversation(engine, project)?)?;
        let mut terms = engine.terms(&session.conversation)?;
        terms.only_tools.clone_from(&choices.tools);
        terms.takes_images = true;
        let mut agent = Self {
            engine: engine.clone(),
            project: project.into(),
            observer,
            choices,
            max_turns: None,
            client: None,
            limits: Limits::default(),
            sessions: Sessions::of(engine, project),
            session,
            terms,
            terms_guard: None,
        };
        agent.configure()?;
        Ok(agent)
    }

    /// Reads the model's settings again.
    pub fn configure(&mut self) -> Result<()> {
        self.adopt_mode()?;
        let access = self.engine.model_access(&self.project)?;
        self.limits = Limits { max_turns: self.max_turns.unwrap_or(access.limits.max_turns), ..access.limits };
        self.client = access.endpoint.zip(self.choices.model.clone().or(access.model)).map(|(endpoint, model)| {
            Arc::new(ModelClient {
                api: Client::new(endpoint),
                model,
                limits: self.limits.clone(),
                observer: self.observer.clone(),
                spent: Default::default(),
            })
        });
        self.apply_terms()
    }

    /// How its sessions are run. They start with the engine's options.
    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// Runs this agent's sessions under `terms` from now on, as in a mode of their own. No other conversation is touched.
    pub fn set_terms(&mut self, terms: Terms) -> Result<()> {
        self.terms = terms;
        self.apply_terms()
    }

    /// The user may have [switched the mode](Engine::switch_mode), which then holds for the rest of this run.
    fn adopt_mode(&mut self) -> Result<()> {
        self.terms.mode = self.engine.terms(&self.session.conversation)?.mode;
        Ok(())
    }

    fn apply_terms(&mut self) -> Result<()> {
        // A guard restores what it replaced, so the old one must go first.
        self.terms_guard = None;
        let mut terms = self.terms.clone();
        if let Some(client) = &self.client {
            terms = terms.with_model(&self.engine, client.clone()).with_message_bytes(client.result_bytes());
        }
        self.terms_guard = Some(self.engine.set_terms(&self.session.conversation, terms)?);
        Ok(())
    }

    /// Uses another model for the rest of this run.
    pub fn choose_model(&mut self, model: &str) -> Result<()> {
        self.choices.model = Some(model.into());
        self.configure()
    }

    /// Allows the model `count` replies for each request, for the rest of this run.
    pub fn limit_turns(&mut self, count: u32) -> Result<()> {
        self.max_turns = Some(count);
        self.configure()
    }

    /// The model's name and the client of its server, once it is set up.
    pub fn model(&self) -> Option<(&str, &Client)> {
        self.client.as_ref().map(|client| (client.model.as_str(), &client.api))
    }

    /// The limits and prices from the settings.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The session that it is in.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The project's saved sessions.
    pub fn sessions(&self) -> &Sessions {
        &self.sessions
    }

    /// The tokens in the context, as the server last counted them.
    pub fn context_used(&self) -> u64 {
        self.session.counted.0
    }

    /// The permission mode of the session's conversation.
    pub fn mode(&self) -> Result<Mode> {
        Ok(self.engine.conversation(&self.session.conversation)?.project.mode)
    }

    /// Leaves the session for an empty one.
    pub fn start_anew(&mut self) -> Result<()> {
        self.adopt_mode()?;
        self.session = Session::new(open_conversation(&self.engine, &self.project)?)?;
        self.apply_terms()
    }

    /// Takes up the saved session with this name or id, or the newest.
    pub fn resume(&mut self, name: Option<&str>) -> Result<()> {
        let mut session = self.sessions.load(name)?;
        session.mend();
        self.adopt_mode()?;
        if self.engine.reopen_conversation(&session.conversation).is_err() {
            session.conversation = open_conversation(&self.engine, &self.project)?;
        }
        self.session = session;
        self.apply_terms()
    }

    /// Saves the session, and a copy of it as it is now under `name`. Gives what to resume it by.
    pub fn save(&mut self, name: Option<&str>) -> Result<String> {
        if let Some(name) = name {
            self.sessions.save_as(&self.session, name)?;
        }
        self.sessions.save(&mut self.session)?;
        Ok(name.or(self.session.listing.name.as_deref()).unwrap_or(&self.session.listing.id).into())
    }

    /// Tells the model, with the next request, of something that the user did.
    pub fn note(&mut self, note: String) {
        self.session.notes.push(note);
    }

    /// Works on `request`, in which `@file`, images, skills and the project's commands count. `context` is only text.
    pub fn ask(&mut self, request: &str, context: &str, stop: Stop<'_>) -> Outcome {
        self.working(stop, |agent_loop| {
            let message = agent_loop.open(request, context)?;
            agent_loop.say(message)?;
            agent_loop.work()
        })
    }

    /// Puts a summary in place of the conversation so far.
    pub fn compact(&mut self, stop: Stop<'_>) -> Outcome {
        self.working(stop, |agent_loop| {
            let nothing = || Error::Failed(phrase!("compact.nothing"));
            agent_loop.compact(0)?.then(String::new).ok_or_else(nothing)
        })
    }

    /// Gives `work` a loop in this session, and finds out what came of it.
    pub(crate) fn working(
        &mut self,
        stop: Stop<'_>,
        work: impl FnOnce(&mut AgentLoop<'_>) -> Result<String>,
    ) -> Outcome {
        let ready = self.client.clone().ok_or(Error::NoModel).and_then(|client| {
            let latest = self.engine.changes(&self.project, None, 1)?.first().map_or(0, |change| change.id);
            Ok((client, latest, self.instructions()?))
        });
        let (client, latest, instructions) = match ready {
            Ok(ready) => ready,
            Err(error) => return Err(error).into(),
        };
        let mut agent_loop = AgentLoop {
            engine: &self.engine,
            client: &client,
            model: &client.model,
            instructions,
            session: &mut self.session,
            store: Some(&self.sessions),
            denied: Vec::new(),
            spent: UsageByModel::default(),
            emit: &|event| client.observer.tell(event),
            stop,
        };
        let result = work(&mut agent_loop);
        agent_loop.save();
        let AgentLoop { denied, spent: usage, .. } = agent_loop;
        match self.engine.changed_after(&self.session.conversation, latest) {
            Ok(files_modified) => Outcome { result, files_modified, denied, usage },
            Err(error) => Outcome { denied, usage, ..Err(error.into()).into() },
        }
    }

    fn instructions(&self) -> Result<String> {
        let subagents = self.engine.subagents(&self.project)?;
        let each =
            subagents.iter().map(|agent| format!("\n  - `{}`: {}", agent.name, one_line(&agent.description, 200)));
        let listed: String = each.collect();
        let listed =
            if listed.is_empty() { listed } else { format!("- `task` can name these as its `agent`:{listed}") };
        Ok(fill(include_str!("../prompts/agent.md"), &[("subagents", &listed)]))
    }
}

impl AgentLoop<'_> {
    /// Records a request of the user's, and gives its text and images as the model is to get them.
    pub fn open(&mut self, request: &str, context: &str) -> Result<(String, Vec<String>)> {
        let conversation = &self.session.conversation;
        let context = if context.trim().is_empty() { String::new() } else { format!("\n\n{}", fenced(context)) };
        let images = attachments::images(self.engine, conversation, request)?;
        // This begins the task, to which the quoted code then belongs.
        let outgoing = self.engine.prepare_follow_up(conversation, request)?;
        let mut text = outgoing.message + &context;
        if self.session.requests.is_empty() {
            // At about four bytes to a token, this is an eighth of the context at most.
            let max_bytes = MAX_OPENING_CODE_BYTES.min(self.client.limits.context_tokens as usize / 2);
            let code = self.engine.opening_code(conversation, request, max_bytes)?;
            if !code.is_empty() {
                text = format!("{text}\n\n{code}");
            }
        }
        // Nothing may fail after this, which hands over the news of undos.
        if let Some(receipt) = outgoing.receipt {
            self.engine.told(conversation, &receipt)?;
        }
        self.session.add_request(request);
        Ok((text, images))
    }

    /// Adds a user's message. News goes here and not in the system prompt, so that the prefix stays as it is.
    pub fn say(&mut self, (text, images): (String, Vec<String>)) -> Result<()> {
        let planning = self.engine.conversation(&self.session.conversation)?.project.mode == Mode::Plan;
        let mut parts = std::mem::take(&mut self.session.notes);
        if planning {
            parts.push(include_str!("../prompts/plan-on.md").trim().into());
        } else if self.session.planning {
            parts.push(include_str!("../prompts/plan-off.md").trim().into());
        }
        self.session.planning = planning;
        parts.push(text);
        self.session.messages.push(Message::User { text: parts.join("\n\n"), images });
        Ok(())
    }
}
