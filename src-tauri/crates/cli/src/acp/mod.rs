//! `acp`: the agent for editors that speak version 1 of the Agent Client Protocol, on standard input and output.
//!
//! Each of the editor's sessions is an [`EditorSession`] with an agent of its own. The engine writes the files itself
//! and never through the editor, so the rules, the backups and undo are the same as at any other door.

mod permissions;
mod prompt;
mod session;
mod updates;

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::JoinHandle;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, Implementation, InitializeRequest, InitializeResponse, LoadSessionRequest,
    LoadSessionResponse, McpCapabilities, NewSessionRequest, NewSessionResponse, PromptCapabilities, PromptRequest,
    PromptResponse, SessionId, SetSessionModeRequest, SetSessionModeResponse,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Agent, Client, Error, ErrorCode, JsonRpcResponse, Stdio};
use agent_client_protocol::{on_receive_notification, on_receive_request};
use anyhow::{Context, Result};
use codedrop_agent::Choices;
use codedrop_engine::{Engine, VERSION};
use codedrop_words::t;
use parking_lot::Mutex;
use session::EditorSession;

use crate::render::failure;
use crate::session::Session;

type Editor = ConnectionTo<Client>;

struct Sessions {
    engine: Engine,
    choices: Choices,
    open: Mutex<HashMap<SessionId, Arc<EditorSession>>>,
    /// A handler holds up all other messages, so whatever may wait runs on one of these.
    threads: Mutex<Vec<JoinHandle<()>>>,
}

/// Runs until the editor closes the input.
pub fn serve(session: &Session) -> Result<()> {
    let choices = Choices { model: session.flags.model.clone(), tools: None };
    let sessions = &Arc::new(Sessions {
        engine: session.engine.clone(),
        choices,
        open: Mutex::default(),
        threads: Mutex::default(),
    });
    let serving = Agent
        .v1()
        .name("codedrop")
        .on_receive_request(
            async |_: InitializeRequest, responder, _| responder.respond(introduction()),
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: NewSessionRequest, responder, editor| sessions.begin(request, responder, editor),
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: LoadSessionRequest, responder, editor| sessions.load(request, responder, editor),
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: PromptRequest, responder, _| sessions.prompt(request, responder),
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: SetSessionModeRequest, responder, _| {
                let switched =
                    sessions.find(&request.session_id).and_then(|found| found.switch_mode(&request.mode_id.0));
                respond(responder, switched.map(|()| SetSessionModeResponse::new()))
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async |cancel: CancelNotification, _| {
                if let Ok(found) = sessions.find(&cancel.session_id) {
                    found.cancel();
                }
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_to(Stdio::new());
    let served = tokio::runtime::Builder::new_current_thread().build()?.block_on(serving);
    sessions.close();
    served.with_context(|| t!("acp.failed"))
}

fn introduction() -> InitializeResponse {
    let capabilities = AgentCapabilities::new()
        .load_session(true)
        .prompt_capabilities(PromptCapabilities::new().embedded_context(true))
        .mcp_capabilities(McpCapabilities::new().http(true));
    InitializeResponse::new(ProtocolVersion::V1)
        .agent_capabilities(capabilities)
        .agent_info(Implementation::new("codedrop", VERSION).title("CodeDrop"))
}

/// Editors show an error's message, and seldom its data.
fn respond<T: JsonRpcResponse>(responder: Responder<T>, result: Result<T>) -> Result<(), Error> {
    responder.respond_with_result(result.map_err(|error| Error::new(ErrorCode::INTERNAL_ERROR, failure(&error))))
}

impl Sessions {
    fn begin(
        self: &Arc<Self>,
        request: NewSessionRequest,
        responder: Responder<NewSessionResponse>,
        editor: Editor,
    ) -> Result<(), Error> {
        self.spawn(move |sessions| {
            let opened = EditorSession::open(sessions, editor, &request.cwd, &request.mcp_servers, None);
            let session = match opened {
                Ok(session) => session,
                Err(error) => return respond(responder, Err(error)),
            };
            sessions.open.lock().insert(session.id.clone(), session.clone());
            respond(responder, session.modes().map(|modes| NewSessionResponse::new(session.id.clone()).modes(modes)))?;
            session.announce_commands();
            Ok(())
        })
    }

    fn load(
        self: &Arc<Self>,
        request: LoadSessionRequest,
        responder: Responder<LoadSessionResponse>,
        editor: Editor,
    ) -> Result<(), Error> {
        self.spawn(move |sessions| {
            let id = request.session_id;
            // Two agents must not hold one conversation.
            let open = || EditorSession::open(sessions, editor, &request.cwd, &request.mcp_servers, Some(&id.0));
            let loaded = sessions.find(&id).or_else(|_| open()).and_then(|session| {
                session.replay()?;
                session.announce_commands();
                sessions.open.lock().insert(id.clone(), session.clone());
                Ok(LoadSessionResponse::new().modes(session.modes()?))
            });
            respond(responder, loaded)
        })
    }

    fn prompt(self: &Arc<Self>, request: PromptRequest, responder: Responder<PromptResponse>) -> Result<(), Error> {
        let found = self.find(&request.session_id);
        // A cancel that follows this message must find it counted.
        let cancels = found.as_ref().map_or(0, |session| session.cancels());
        self.spawn(move |_| {
            respond(
                responder,
                found.and_then(|session| session.work(&request.prompt, cancels)).map(PromptResponse::new),
            )
        })
    }

    fn find(&self, id: &SessionId) -> Result<Arc<EditorSession>> {
        self.open.lock().get(id).cloned().with_context(|| t!("acp.no_session", id = &id.0))
    }

    fn spawn(self: &Arc<Self>, work: impl FnOnce(&Self) -> Result<(), Error> + Send + 'static) -> Result<(), Error> {
        let sessions = self.clone();
        // Answering fails only once the editor has gone.
        let thread =
            std::thread::Builder::new().spawn(move || drop(work(&sessions))).map_err(Error::into_internal_error)?;
        let mut threads = self.threads.lock();
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread);
        Ok(())
    }

    /// Stops all work, and waits until its sessions are saved.
    fn close(&self) {
        self.open.lock().values().for_each(|session| session.cancel());
        for thread in std::mem::take(&mut *self.threads.lock()) {
            let _ = thread.join();
        }
    }
}
