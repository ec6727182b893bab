//! `paste`: any chat by copy and paste, as one conversation that stays open.
//!
//! Each message for the chat goes on the clipboard. Enter on an empty line runs the reply that is there.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result, bail, ensure};
use codedrop_agent::slash::{SlashCommand, command_in, is_users_own, rewind_last, table};
use codedrop_agent::{Event, Observer, follow_turn};
use codedrop_engine::view::{Door, Mode, NewConversation, Reply, Source, Turn};
use codedrop_engine::{Engine, TermsGuard, random_id};
use codedrop_protocol::Audience;
use codedrop_words::t;

use crate::arguments::FirstMessage;
use crate::console::markdown::Markdown;
use crate::console::style::{CYAN, DIM, PLAIN, count};
use crate::console::{clipboard, keys, pastes};
use crate::session::Session;
use crate::terminal::{Partner, Terminal, common_commands, key_help};

struct Chat<'a> {
    engine: &'a Engine,
    options: &'a FirstMessage,
    /// Until the first request, one that only holds the mode and the user's own commands.
    conversation: String,
    has_begun: bool,
    terms: Option<TermsGuard>,
    /// The messages since the last reply, oldest first.
    outgoing: Vec<String>,
    /// The user has had no chance to paste the last of them.
    is_unsent: bool,
    /// What the model is to be told with the next message.
    notes: Vec<String>,
    /// Whether the model takes plan mode to be on.
    knows_planning: bool,
    /// The digests of our own messages, and of the last reply. A clipboard often still holds one of those.
    own: HashSet<u64>,
    last_reply: Option<u64>,
}

pub fn converse(session: &Session, options: &FirstMessage) -> Result<()> {
    ensure!(session.engine.is_attended(), t!("paste.needs_terminal"));
    let mut terminal = Terminal::new(session, |_, _| commands())?;
    let project = terminal.project.id.clone();
    let new = NewConversation { project: project.clone(), ..Default::default() };
    let mut chat = Chat {
        engine: &session.engine,
        options,
        conversation: session.engine.open_conversation(Door::Terminal, &new)?,
        has_begun: false,
        terms: None,
        outgoing: Vec::new(),
        is_unsent: false,
        notes: Vec::new(),
        knows_planning: false,
        own: HashSet::new(),
        last_reply: None,
    };
    terminal.show_title();
    session.warn_of_configuration(&project)?;
    session.engine.start_mcp_servers(&project)?;
    terminal.transcript.screen.say(DIM, &t!("paste.greeting"));
    terminal.queued.extend((!options.text.is_empty()).then(|| pastes::fold_request(&options.text.join(" "))));
    terminal.converse(&mut chat)
}

fn commands() -> Vec<SlashCommand> {
    vec![
        SlashCommand::new("help", "", t!("slash.help")),
        SlashCommand::new("copy", "[all]", t!("slash.copy")),
        SlashCommand::new("show", "", t!("slash.show")),
        SlashCommand::new("remind", "", t!("slash.remind")),
        SlashCommand::new("new", "", t!("slash.new_chat")),
        SlashCommand::new("undo", "[N]", t!("slash.undo")),
        SlashCommand::new("redo", "[N]", t!("slash.redo")),
    ]
}

/// Is equal for texts that differ only in their white space, which clipboards and chats do not keep.
fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.split_whitespace().collect::<String>().hash(&mut hasher);
    hasher.finish()
}

fn has_calls(text: &str) -> bool {
    !codedrop_protocol::parse(text, codedrop_tools::declarations()).calls.is_empty()
}

impl Chat<'_> {
    fn mode(&self) -> Result<Mode> {
        Ok(self.engine.conversation(&self.conversation)?.project.mode)
    }

    /// Starts the conversation proper, in the mode that the user has chosen by now, and gives its first message.
    fn begin(&mut self, terminal: &mut Terminal<'_>, request: &str) -> Result<String> {
        let mode = self.mode()?;
        let opening = super::reply::begin(self.engine, &terminal.project.id, request, self.options)?;
        let mut terms = self.engine.terms(&opening.id)?;
        terms.audience = Audience::Chat;
        self.terms = Some(self.engine.set_terms(&opening.id, terms)?);
        self.conversation = opening.id;
        self.has_begun = true;
        let first_mode = self.mode()?;
        self.knows_planning = first_mode == Mode::Plan;
        if first_mode != mode {
            self.engine.switch_mode(&self.conversation, mode)?;
        }
        if !opening.quoted.is_empty() {
            let paths: Vec<_> = opening.quoted.into_iter().map(|file| file.path).collect();
            terminal.transcript.remark(DIM, &t!("paste.quoted", paths = paths.join(", ")));
        }
        Ok(opening.message)
    }

    fn request(&mut self, terminal: &mut Terminal<'_>, request: &str) -> Result<()> {
        let is_first = !self.has_begun;
        let message = if is_first {
            self.begin(terminal, request)?
        } else {
            self.engine.follow_up(&self.conversation, request)?
        };
        self.send(terminal, message, &if is_first { t!("paste.first") } else { t!("paste.request") })
    }

    /// Puts `message` on the clipboard, with all else that the model has yet to hear. `what` names it for the user.
    fn send(&mut self, terminal: &mut Terminal<'_>, message: String, what: &str) -> Result<()> {
        let mut parts = Vec::from_iter(self.outgoing.pop_if(|_| self.is_unsent));
        parts.push(message);
        parts.append(&mut self.notes);
        let is_planning = self.mode()? == Mode::Plan;
        if is_planning != self.knows_planning {
            parts.push(self.engine.reminder(&self.conversation)?);
            self.knows_planning = is_planning;
        }
        let message = parts.join("\n\n");
        self.copy(terminal, &message, what);
        if !self.outgoing.is_empty() {
            terminal.transcript.screen.say(DIM, &t!("paste.earlier"));
        }
        self.outgoing.push(message);
        self.is_unsent = !terminal.queued.is_empty();
        Ok(())
    }

    fn copy(&mut self, terminal: &mut Terminal<'_>, message: &str, what: &str) {
        self.own.insert(digest(message));
        let size = count(message.chars().count() as u64);
        let said =
            if clipboard::copy(message) { t!("paste.copied", what, size) } else { t!("paste.offered", what, size) };
        terminal.transcript.remark(CYAN, &said);
    }

    fn take_reply(&mut self, terminal: &mut Terminal<'_>, text: String) -> Result<()> {
        let digest = digest(&text);
        ensure!(!self.own.contains(&digest) && !text.trim_start().starts_with("[Tool Result]"), t!("paste.own"));
        // A clipboard may hold anything, so what is not plainly a reply is neither shown nor stored.
        if !has_calls(&text) {
            terminal.transcript.remark(PLAIN, &t!("paste.no_calls"));
            return self.close_task(terminal);
        }
        if self.last_reply == Some(digest) && !keys::confirm(&mut terminal.transcript.screen, &t!("paste.repeat"))? {
            return Ok(());
        }
        let turn = self.run(terminal, text)?;
        self.last_reply = Some(digest);
        self.outgoing.clear();
        self.is_unsent = false;
        match turn.message.filter(|_| !turn.finished) {
            Some(message) => self.send(terminal, message, &t!("paste.result")),
            None => {
                terminal.transcript.screen.gap();
                terminal.transcript.screen.lines(Markdown::whole(&turn.summary.unwrap_or_default()));
                self.close_task(terminal)?;
                terminal.transcript.remark(CYAN, &t!("paste.finished"));
                Ok(())
            }
        }
    }

    fn run(&mut self, terminal: &mut Terminal<'_>, text: String) -> Result<Turn> {
        let reply = Reply { reply_id: random_id(8)?, text, source: Source::Paste, ..Reply::default() };
        let Self { engine, conversation, .. } = &*self;
        let was_planning = self.mode()? == Mode::Plan;
        let observer = terminal.observer();
        let turn = terminal.watch(conversation, |user| {
            let turn = engine.submit(conversation, reply)?;
            observer.tell(Event::Text(turn.said));
            Ok(follow_turn(engine, &turn.id, &mut |event| observer.tell(event), user.stop)?)
        })?;
        // The model may have entered or left plan mode itself.
        if was_planning != (turn.mode == Mode::Plan) {
            self.knows_planning = !was_planning;
        }
        Ok(turn)
    }

    fn close_task(&self, terminal: &mut Terminal<'_>) -> Result<()> {
        if let Some(task) = self.engine.current_task(&self.conversation)?.filter(|task| task.files > 0) {
            let paths: Vec<_> = self.engine.task_diff(&task.id)?.into_iter().map(|file| file.path).collect();
            terminal.transcript.close_task(&task, &paths);
        }
        Ok(())
    }

    fn command(&mut self, terminal: &mut Terminal<'_>, name: &str, rest: &str) -> Result<()> {
        let last = self.outgoing.last().cloned().with_context(|| t!("paste.nothing"));
        match (name, rest) {
            ("help" | "" | "?", _) => {
                let rows = commands().into_iter().chain(common_commands()).map(SlashCommand::help_row);
                let enter = ["Enter".into(), t!("keys.enter.about")];
                terminal.transcript.answer(&table(rows.chain([Default::default(), enter]).chain(key_help()), ""));
            }
            ("copy", "") => self.copy(terminal, &last?, &t!("paste.last")),
            ("copy", "all") => self.copy(terminal, &last.map(|_| self.outgoing.join("\n\n"))?, &t!("paste.all")),
            ("show", "") => {
                terminal.transcript.screen.gap();
                // It is there to be selected, so it is neither wrapped nor paged, and keeps its tabs.
                terminal.transcript.screen.line(&crate::render::visible(&last?));
            }
            ("remind", "") => {
                ensure!(self.has_begun, t!("paste.request_first"));
                self.knows_planning = self.mode()? == Mode::Plan;
                self.send(terminal, self.engine.reminder(&self.conversation)?, &t!("paste.reminder"))?;
            }
            ("new", "") => {
                self.has_begun = false;
                self.outgoing.clear();
                self.notes.clear();
                terminal.transcript.answer(&t!("paste.new"));
            }
            ("undo" | "redo", count) => {
                let (said, note) = rewind_last(self.engine, &self.conversation, name, count)?;
                self.notes.extend(Some(note).filter(|note| !note.is_empty()));
                terminal.transcript.answer(&said);
            }
            _ => bail!(t!("slash.unknown", name)),
        }
        Ok(())
    }
}

impl Partner for Chat<'_> {
    fn conversation(&self) -> &str {
        &self.conversation
    }

    fn status(&self) -> String {
        if self.outgoing.is_empty() { t!("paste.status.request") } else { t!("paste.status.reply") }
    }

    fn take(&mut self, terminal: &mut Terminal<'_>, typed: &str) -> Result<()> {
        let line = pastes::unfold(typed);
        let command = command_in(typed).filter(|(name, _)| !self.has_own(name));
        match command {
            Some((name, rest)) => self.command(terminal, &name.to_lowercase(), rest),
            None if typed.is_empty() => {
                ensure!(self.has_begun, t!("paste.request_first"));
                let text = clipboard::read().with_context(|| t!("paste.unreadable"))?;
                self.take_reply(terminal, text)
            }
            None if self.has_begun && (pastes::is_one_paste(typed) || has_calls(&line)) => {
                self.take_reply(terminal, line)
            }
            None => self.request(terminal, line.trim()),
        }
    }

    fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    fn has_own(&self, name: &str) -> bool {
        let project = self.engine.project_of(&self.conversation).unwrap_or_default();
        name == "skill" || is_users_own(self.engine, &project, name).unwrap_or(false)
    }
}
