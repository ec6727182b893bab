//! One of the editor's sessions.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::channel;

use agent_client_protocol::v1::schema::{
    AvailableCommand, AvailableCommandInput, AvailableCommandsUpdate, ContentBlock, CurrentModeUpdate, McpServer,
    SessionId, SessionMode, SessionModeState, SessionUpdate, StopReason, UnstructuredCommandInput,
};
use anyhow::{Context, Result, bail, ensure};
use codedrop_agent::slash::{Done, SlashCommand, SlashCommands, User, command_in};
use codedrop_agent::{Agent, Error};
use codedrop_engine::Engine;
use codedrop_engine::view::Mode;
use codedrop_protocol::fenced;
use codedrop_words::{mode_name, t};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Map, Value, json};

use super::updates::Updates;
use super::{Editor, Sessions, permissions, prompt};
use crate::terminal::mode_effect;

/// These would put another session behind the id that the editor knows.
const EDITORS_OWN_COMMANDS: [&str; 3] = ["new", "session", "sessions"];

pub(super) struct EditorSession {
    /// That of the agent's saved session, so the terminal can resume it too.
    pub id: SessionId,
    pub engine: Engine,
    pub conversation: String,
    pub updates: Arc<Updates>,
    project: String,
    /// It is held for as long as a prompt is worked on.
    commands: Mutex<SlashCommands>,
    cancels: AtomicU64,
}

impl EditorSession {
    /// A new session in the project at `folder`, or the `saved` one.
    pub fn open(
        sessions: &Sessions,
        editor: Editor,
        folder: &Path,
        servers: &[McpServer],
        saved: Option<&str>,
    ) -> Result<Arc<Self>> {
        let engine = sessions.engine.clone();
        let project = engine.project_at(folder)?.id;
        for (name, entry) in servers.iter().filter_map(server_entry) {
            engine.add_mcp_server(&project, &t!("acp.editor"), name, &entry);
        }
        // Paths go back as the editor spells them, which a link on the way may make differ from the project's root.
        let updates = Arc::new(Updates::new(editor, std::path::absolute(folder)?));
        let mut agent = Agent::new(&engine, &project, sessions.choices.clone(), updates.clone())?;
        if saved.is_some() {
            agent.resume(saved)?;
        }
        let id = SessionId::new(saved.unwrap_or(&agent.session().listing.id));
        updates.address_to(id.clone());
        // A mistake in the settings is told with the first prompt.
        let _ = engine.start_mcp_servers(&project);
        let conversation = agent.session().conversation.clone();
        let commands = Mutex::new(SlashCommands::new(agent, Vec::new()));
        Ok(Arc::new(Self { id, engine, conversation, updates, project, commands, cancels: AtomicU64::new(0) }))
    }

    fn mode(&self) -> Result<Mode> {
        Ok(self.engine.conversation(&self.conversation)?.project.mode)
    }

    pub fn modes(&self) -> Result<SessionModeState> {
        let described = |mode: Mode| SessionMode::new(mode.as_str(), mode_name(mode)).description(mode_effect(mode));
        Ok(SessionModeState::new(self.mode()?.as_str(), Mode::EVERY.map(described).into()))
    }

    /// It holds from the model's next reply on, and is not saved.
    pub fn switch_mode(&self, name: &str) -> Result<()> {
        let names = Mode::EVERY.map(Mode::as_str).join(", ");
        let mode = Mode::named(name).with_context(|| t!("mode.unknown", name, names))?;
        Ok(self.engine.switch_mode(&self.conversation, mode)?)
    }

    pub fn announce_commands(&self) {
        let mut commands = SlashCommand::all(&self.engine, &self.project).unwrap_or_default();
        commands.retain(|command| !EDITORS_OWN_COMMANDS.contains(&command.name.as_str()));
        let available = |SlashCommand { name, arguments, about, .. }| {
            let hint = Some(arguments).filter(|arguments: &String| !arguments.is_empty());
            let input = hint.map(|hint| AvailableCommandInput::Unstructured(UnstructuredCommandInput::new(hint)));
            AvailableCommand::new(name, about).input(input)
        };
        let update = AvailableCommandsUpdate::new(commands.into_iter().map(available).collect());
        self.updates.send(SessionUpdate::AvailableCommandsUpdate(update));
    }

    pub fn replay(&self) -> Result<()> {
        self.idle_commands()?.agent.session().replay().into_iter().for_each(|past| self.updates.replay(past));
        Ok(())
    }

    /// How often the editor has cancelled.
    pub fn cancels(&self) -> u64 {
        self.cancels.load(Ordering::SeqCst)
    }

    pub fn cancel(&self) {
        self.cancels.fetch_add(1, Ordering::SeqCst);
    }

    fn idle_commands(&self) -> Result<MutexGuard<'_, SlashCommands>> {
        self.commands.try_lock().with_context(|| t!("acp.busy"))
    }

    /// Works on a prompt until it is done, or the editor has cancelled more than `cancels` times.
    pub fn work(&self, blocks: &[ContentBlock], cancels: u64) -> Result<StopReason> {
        let mut commands = self.idle_commands()?;
        let (request, context) = prompt::read(blocks, self.updates.root());
        ensure!(!request.is_empty(), t!("acp.no_request"));
        if let Some((name, _)) = command_in(&request)
            && EDITORS_OWN_COMMANDS.contains(&name.to_lowercase().as_str())
        {
            bail!(t!("acp.editors_own", name));
        }
        let mode = self.mode()?;
        let stop = || self.cancels() > cancels;
        let confirm = |text: String| Ok(permissions::confirm(&self.updates, &text, &stop));
        let done = std::thread::scope(|scope| {
            let (_working, ended) = channel();
            scope.spawn(move || permissions::attend(self, &ended));
            commands.take(&request, &context, &User { stop: &stop, confirm: &confirm })
        });
        // A plan that was approved, or a command, may have changed these.
        if self.mode()? != mode {
            self.updates.send(SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(self.mode()?.as_str())));
        }
        self.announce_commands();
        let ended = done.and_then(|done| match done {
            Done::Said(text) => {
                // It may be a table, and an editor reads Markdown.
                self.updates.say(if text.contains('\n') { fenced(&text) } else { text });
                Ok(())
            }
            Done::Worked(outcome) => outcome.result.map(drop),
        });
        match ended {
            _ if stop() => Ok(StopReason::Cancelled),
            Ok(()) => Ok(StopReason::EndTurn),
            Err(Error::OutOfTurns(_)) => Ok(StopReason::MaxTurnRequests),
            Err(error) => Err(error.into()),
        }
    }
}

/// A server of the editor's, with its entry as `mcp.json` would have it.
fn server_entry(server: &McpServer) -> Option<(&str, Value)> {
    let pair = |name: &String, value: &String| (name.clone(), Value::from(value.as_str()));
    match server {
        McpServer::Stdio(it) => {
            let variables: Map<_, _> = it.env.iter().map(|variable| pair(&variable.name, &variable.value)).collect();
            Some((&it.name, json!({ "command": it.command.to_string_lossy(), "args": it.args, "env": variables })))
        }
        McpServer::Http(it) => {
            let headers: Map<_, _> = it.headers.iter().map(|header| pair(&header.name, &header.value)).collect();
            Some((&it.name, json!({ "url": it.url, "headers": headers })))
        }
        _ => None,
    }
}
