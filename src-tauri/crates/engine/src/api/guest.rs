//! What a web page or an MCP client may do.

use std::path::PathBuf;
use std::time::Duration;

use codedrop_protocol::{Audience, FoundCall};
use tokio::sync::broadcast;

use super::Engine;
use super::approvals::{Pairing, PairingOutcome};
use crate::services::terms::TurnRules;
use crate::view::{
    Claim, ConversationInfo, Door, Error, ErrorCode, Event, Language, Mode, NewConversation, Opening, Outgoing,
    ProjectLabel, QueuedRequest, Reply, Task, Turn,
};
use crate::{CallEnd, Result};

/// The engine as the bridge holds it: the page proposes, and the desktop decides.
///
/// A guest can submit calls, follow and cancel them, and raise a dialog. It has no way to answer a question, add a
/// project, set terms or loosen a rule, and no way back to its [`Engine`], so no route can do so by mistake.
///
/// It reaches only the projects that the user offers, and in them only the conversations that came through a bridge: an
/// agent's may run under looser terms. Each method checks that anew, so a project that is removed is gone at once.
#[derive(Clone)]
pub struct Guest {
    engine: Engine,
    reach: Reach,
}

#[derive(Clone, PartialEq, Eq)]
enum Reach {
    /// The engine's owner has handed it over whole, so it may yet become `Project`. Until then it is as `Offered`.
    Undecided,
    Offered,
    /// The one that the user started `codedrop mcp` in, offered or not.
    Project(String),
    /// The one that the user has opened to the connector, for as long as it is offered.
    Remote(String),
}

impl Engine {
    /// A handle that reaches only the offered projects, and can decide nothing.
    pub fn guest(&self) -> Guest {
        Guest { engine: self.clone(), reach: Reach::Offered }
    }

    /// A handle for the connector. It reaches one offered project, and there only the conversations that it opens.
    pub fn remote_guest(&self, project: &str) -> Result<Guest> {
        let guest = Guest { engine: self.clone(), reach: Reach::Remote(project.into()) };
        guest.check_project(project).map(|()| guest)
    }
}

impl From<Engine> for Guest {
    fn from(engine: Engine) -> Self {
        Self { engine, reach: Reach::Undecided }
    }
}

/// A browser that waits to be let in. Only the user's yes makes it a token.
pub struct PendingPairing {
    engine: Engine,
    name: String,
    question: Pairing,
}

impl PendingPairing {
    /// Waits for the user's answer, and gives it with the browser's token if it was yes.
    pub fn wait(self, timeout: Duration) -> Result<(PairingOutcome, Option<String>)> {
        let outcome = self.question.wait(timeout);
        let token = (outcome == PairingOutcome::Approved).then(|| self.engine.admit_client(&self.name)).transpose()?;
        Ok((outcome, token))
    }
}

impl Guest {
    /// Fixes its reach for good, for a listener that anybody with a token may call.
    pub fn for_listener(self) -> Self {
        let reach = if self.reach == Reach::Undecided { Reach::Offered } else { self.reach };
        Self { reach, ..self }
    }

    /// Narrows it to one project for good. That need be offered only if its reach was fixed before.
    pub fn for_project(self, project: &str) -> Result<Self> {
        if self.reach != Reach::Undecided {
            self.check_project(project)?;
        }
        Ok(if self.is_remote() { self } else { Self { reach: Reach::Project(project.into()), ..self } })
    }

    fn is_remote(&self) -> bool {
        matches!(self.reach, Reach::Remote(_))
    }

    /// Fails unless it reaches `project`.
    pub fn check_project(&self, project: &str) -> Result<()> {
        let is_reached = match &self.reach {
            Reach::Project(own) => own == project,
            Reach::Remote(own) => own == project && self.engine.offers(project),
            Reach::Undecided | Reach::Offered => self.engine.offers(project),
        };
        if is_reached {
            return Ok(());
        }
        Err(Error::new(
            ErrorCode::NotFound,
            "That project is not offered. Add it in the app, and choose it in the popup or copy its MCP snippet.",
        ))
    }

    /// The engine, for something in a project that this reaches.
    fn in_project(&self, id: &str) -> Result<&Engine> {
        self.check_project(id).map(|()| &self.engine)
    }

    /// The engine, for something in a conversation that this reaches.
    fn in_conversation(&self, id: &str) -> Result<&Engine> {
        let conversation = &self.engine.database().standing(id)?.conversation;
        self.check_project(&conversation.project)?;
        let (_, rules) = TurnRules::for_door(conversation.asker.door);
        let is_reached = if self.is_remote() { rules.remote } else { rules.bridged };
        if is_reached { Ok(&self.engine) } else { Err(Error::unknown("conversation")) }
    }

    /// The engine, for something about a turn that this reaches.
    fn in_turn(&self, id: &str) -> Result<&Engine> {
        self.in_conversation(&self.engine.database().turn(id)?.record.conversation)
    }

    /// The engine, for something about a task that this reaches.
    fn in_task(&self, id: &str) -> Result<&Engine> {
        self.in_conversation(&self.engine.database().task(id)?.conversation)
    }

    /// The projects that it reaches.
    pub fn projects(&self) -> Result<Vec<ProjectLabel>> {
        match &self.reach {
            Reach::Project(own) | Reach::Remote(own) => Ok(vec![self.engine.project(own)?.into()]),
            Reach::Undecided | Reach::Offered => self.engine.offered_projects(),
        }
    }

    /// Starts a browser's conversation, and gives the first message for its chat.
    pub fn start_chat(&self, new: NewConversation) -> Result<Opening> {
        self.check_project(&new.project)?;
        self.engine.start_conversation(Door::Browser, new)
    }

    /// Starts the conversation of the MCP client with this name, and gives its id.
    pub fn open_mcp_conversation(&self, project: &str, client: Option<String>) -> Result<String> {
        self.check_project(project)?;
        let new = NewConversation { project: project.into(), site: client, ..Default::default() };
        self.engine.open_conversation(if self.is_remote() { Door::Connector } else { Door::Mcp }, &new)
    }

    /// See [`Engine::mcp_instructions`].
    pub fn mcp_instructions(&self, project: &str) -> Result<String> {
        self.check_project(project)?;
        self.engine.mcp_instructions(project)
    }

    /// Fails unless this may take over a call of another process's MCP conversation.
    ///
    /// `loosest` is the loosest mode in which this would still ask what that process wants asked.
    pub fn check_relayed(&self, project: &str, conversation: &str, loosest: Option<Mode>) -> Result<()> {
        let label = self.conversation(conversation)?.project;
        if label.id != project || self.engine.terms(conversation)?.audience != Audience::McpClient {
            return Err(Error::new(ErrorCode::NotFound, "This project has no such MCP conversation."));
        } else if loosest.is_some_and(|loosest| label.mode > loosest) {
            return Err(Error::new(ErrorCode::Conflict, "The project's mode here is looser than the client's."));
        }
        Ok(())
    }

    /// The token with which `codedrop mcp` hands a call to the app. A listener has no use for it, and does not get it.
    pub fn relay_token(&self) -> Result<String> {
        match self.reach {
            Reach::Project(_) => self.engine.local_token(),
            _ => Err(Error::new(ErrorCode::Forbidden, "A listener relays no call.")),
        }
    }

    /// Where the bridges that can ask say which ports they are on.
    pub fn bridges_folder(&self) -> PathBuf {
        self.engine.data_dir().join("bridges")
    }

    /// Asks the user whether the browser that shows `code` may connect.
    pub fn ask_to_pair(&self, name: &str, code: &str) -> Result<PendingPairing> {
        let question = self.engine.ask_to_pair(name, code)?;
        Ok(PendingPairing { engine: self.engine.clone(), name: name.into(), question })
    }

    /// Asks the user whether the site that shows `code` may use `project` through the connector. A yes makes no token.
    pub fn ask_to_admit(&self, project: &str, name: &str, code: &str) -> Result<Pairing> {
        self.in_project(project)?.ask_to_admit(Door::Connector, Some(project), name, code)
    }

    /// Takes down the questions of the connector's clients, since it is closing.
    pub fn withdraw_remote(&self) {
        self.engine.withdraw_remote();
    }

    /// See [`Engine::accepts_token`].
    pub fn accepts_token(&self, token: &str) -> Result<bool> {
        self.engine.accepts_token(token)
    }

    /// See [`Engine::heard_from`].
    pub fn heard_from(&self, token: Option<&str>, version: Option<&str>) {
        self.engine.heard_from(token, version);
    }

    /// The language that the app speaks, which is never `System`.
    pub fn language(&self) -> Result<Language> {
        Ok(self.engine.preferences()?.language.resolved())
    }

    /// See [`Engine::is_attended`].
    pub fn is_attended(&self) -> bool {
        self.engine.is_attended()
    }

    /// See [`Engine::subscribe`].
    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.engine.subscribe()
    }

    /// See [`Engine::withdraw_bridged`].
    pub fn withdraw_bridged(&self) {
        self.engine.withdraw_bridged();
    }
}

/// Gives the guest methods of the engine's, each behind the `$check` of its first argument.
macro_rules! forward {
    ($check:ident: $($name:ident($($argument:ident: $kind:ty),*) -> $result:ty;)+) => {
        impl Guest {
            $(
                #[doc = concat!("Does [`Engine::", stringify!($name), "`], if `id` is within reach.")]
                pub fn $name(&self, id: &str $(, $argument: $kind)*) -> Result<$result> {
                    self.$check(id)?.$name(id $(, $argument)*)
                }
            )+
        }
    };
}

forward! {
    in_project:
    complete_path(typed: &str, limit: usize) -> Vec<String>;
    unknown_mentions(request: &str) -> Vec<String>;
}

forward! {
    in_conversation:
    conversation() -> ConversationInfo;
    turns() -> Vec<Turn>;
    current_task() -> Option<Task>;
    set_chat_address(address: &str) -> ();
    has_news() -> bool;
    is_asking(call: &FoundCall) -> bool;
    prepare_follow_up(request: &str) -> Outgoing;
    prepare_reminder() -> Outgoing;
    told(receipt: &str) -> ();
    steer(request: &str) -> ();
    queued_requests() -> Vec<QueuedRequest>;
    withdraw_request(request: i64) -> String;
    prepare_queued() -> Option<Outgoing>;
    submit(reply: Reply) -> Turn;
    submit_calls(said: &str, calls: Vec<FoundCall>) -> Turn;
    run_bound(call: FoundCall, announce: impl FnOnce(&str)) -> CallEnd;
}

forward! {
    in_task:
    task() -> Task;
    show_task() -> Task;
}

forward! {
    in_turn:
    turn() -> Turn;
    show_turn() -> Turn;
    ask_to_undo() -> Turn;
    claim(tab: &str) -> Claim;
    release(tab: &str) -> Turn;
    delivered() -> Turn;
}

impl Guest {
    /// Does [`Engine::cancel_turn`], if `id` is within reach.
    pub fn cancel_turn(&self, id: &str) -> Result<Turn> {
        // A turn of `run_bound` has no record until it acts.
        match self.engine.turns.conversation_of(id) {
            Some(conversation) => self.in_conversation(&conversation)?.cancel_turn(id),
            None => self.in_turn(id)?.cancel_turn(id),
        }
    }
}
