//! Takes one thing that the user typed: a request or a slash command.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use codedrop_agent::{Agent, Choices, Observer, Outcome, Stop};
use codedrop_engine::Engine;
use codedrop_engine::view::{ErrorCode, Mode, Project, ServerState};
use codedrop_words::{reworded, t};

use crate::arguments::AgentFlags;
use crate::session::Session;

/// Each command's name, its arguments, and what it does.
pub fn commands() -> [(&'static str, String, String); 24] {
    [
        ("help", String::new(), t!("slash.help")),
        ("goal", t!("slash.goal.arguments"), t!("slash.goal")),
        ("plan", t!("slash.plan.arguments"), t!("slash.plan")),
        ("review", t!("slash.review.arguments"), t!("slash.review")),
        ("commit", t!("slash.commit.arguments"), t!("slash.commit")),
        ("undo", "[N]".into(), t!("slash.undo")),
        ("redo", "[N]".into(), t!("slash.redo")),
        ("history", String::new(), t!("slash.history")),
        ("session", "list|save|load|del".into(), t!("slash.session")),
        ("new", String::new(), t!("slash.new")),
        ("compact", String::new(), t!("slash.compact")),
        ("export", t!("slash.export.arguments"), t!("slash.export")),
        ("usage", String::new(), t!("slash.usage")),
        ("model", t!("slash.model.arguments"), t!("slash.model")),
        ("setup", String::new(), t!("slash.setup")),
        ("permissions", String::new(), t!("slash.permissions")),
        ("mcp", String::new(), t!("slash.mcp")),
        ("skills", String::new(), t!("slash.skills")),
        ("skill", t!("slash.skill.arguments"), t!("slash.skill")),
        ("agents", String::new(), t!("slash.agents")),
        ("term", String::new(), t!("slash.term")),
        ("clear", String::new(), t!("slash.clear")),
        ("exit", String::new(), t!("slash.exit")),
        ("quit", String::new(), t!("slash.quit")),
    ]
}

/// What came of a line.
pub enum Done {
    /// A command's answer.
    Said(String),
    /// The model has worked, and its words have been told as they came.
    Worked(Outcome),
}

/// The user, as far as a command needs them.
pub struct User<'a> {
    pub stop: Stop<'a>,
    /// Shows the text, and gives whether they said yes to it.
    pub confirm: &'a (dyn Fn(String) -> Result<bool> + Sync),
}

pub struct Desk {
    pub engine: Engine,
    pub project: Project,
    pub agent: Agent,
    /// The skills that go with the next request.
    skills: Vec<String>,
}

/// The name and the arguments, if `line` is a command. `/usr/bin/x fails` is a request.
pub fn command_in(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = first_word(line.trim().strip_prefix('/')?);
    (!name.contains(['/', '.', '*'])).then_some((name, rest))
}

pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

impl Desk {
    pub fn open(session: &Session, flags: &AgentFlags, observer: Arc<dyn Observer>) -> Result<Self> {
        let (engine, project) = (session.engine.clone(), session.project()?);
        let choices = Choices { model: session.flags.model.clone(), tools: flags.tools.clone() };
        let mut agent = Agent::new(&engine, &project.id, choices, observer)?;
        if flags.latest || flags.resume.is_some() {
            agent.resume(flags.resume.as_deref())?;
        }
        Ok(Self { engine, project, agent, skills: Vec::new() })
    }

    /// The mistakes in the project's skills, subagents, commands and MCP servers.
    pub fn problems(&self) -> Result<Vec<String>> {
        let servers = self.engine.mcp_servers(&self.project.id)?.into_iter();
        let failed =
            servers.filter(|server| server.state == ServerState::Failed).filter_map(|server| server.last_error);
        Ok(self.engine.library_problems(&self.project.id)?.into_iter().chain(failed).collect())
    }

    /// `context` is piped text, which goes with a request.
    pub fn take(&mut self, line: &str, context: &str, user: &User<'_>) -> Result<Done> {
        let Some((name, rest)) = command_in(line) else { return Ok(self.ask(line, context, user)) };
        let said = match name.to_lowercase().as_str() {
            "goal" => {
                ensure!(!rest.is_empty(), t!("goal.missing"));
                return Ok(Done::Worked(self.agent.pursue(rest, context, user.stop)));
            }
            "plan" if !rest.is_empty() => {
                self.engine.set_planning(&self.agent.session().conversation, true)?;
                return Ok(self.ask(rest, context, user));
            }
            "review" => return Ok(self.ask(format!("{}{rest}", include_str!("review.md")).trim(), context, user)),
            "skill" if !first_word(rest).1.is_empty() => return Ok(self.ask(line, context, user)),
            "compact" => return Ok(Done::Worked(self.agent.compact(user.stop))),
            "help" | "" | "?" => self.help()?,
            "plan" => self.switch_plan_mode()?,
            "skill" => self.hold_skill(rest)?,
            "commit" => self.commit(rest, user)?,
            "undo" => self.rewind(rest, true)?,
            "redo" => self.rewind(rest, false)?,
            "history" => self.history()?,
            "session" | "sessions" => self.session(rest)?,
            "new" => self.agent.start_anew().map(|()| t!("session.new"))?,
            "export" => self.export(rest)?,
            "usage" => self.usage(),
            "model" => self.model(rest, user)?,
            "permissions" => self.permissions()?,
            "mcp" => self.servers()?,
            "skills" => self.skills()?,
            "agents" => self.subagents()?,
            "clear" | "exit" | "quit" => String::new(),
            "term" | "setup" => bail!(t!("slash.needs_terminal", name)),
            _ => {
                let mut known = self.own_commands()?.into_iter().map(|(name, _)| name);
                let skills = self.engine.skills(&self.project.id)?.into_iter().map(|skill| skill.name);
                ensure!(
                    known.by_ref().chain(skills).any(|known| known.eq_ignore_ascii_case(name)),
                    t!("slash.unknown", name)
                );
                return Ok(self.ask(line, context, user));
            }
        };
        Ok(Done::Said(said))
    }

    fn ask(&mut self, request: &str, context: &str, user: &User<'_>) -> Done {
        let request =
            self.skills.drain(..).fold(request.to_owned(), |request, name| format!("{request}\n/skill {name}"));
        Done::Worked(self.agent.ask(&request, context, user.stop))
    }

    /// The project's and the user's commands, each with its description.
    pub fn own_commands(&self) -> Result<Vec<(String, String)>> {
        let commands = self.engine.slash_commands(&self.project.id)?.into_iter();
        Ok(commands.map(|command| (command.name, command.description)).collect())
    }

    fn switch_plan_mode(&self) -> Result<String> {
        let on = self.agent.mode()? != Mode::Plan;
        self.engine.set_planning(&self.agent.session().conversation, on)?;
        Ok(if on { t!("plan.on") } else { t!("plan.off") })
    }

    fn hold_skill(&mut self, name: &str) -> Result<String> {
        ensure!(!name.is_empty(), t!("skill.unnamed"));
        match self.engine.expand(&self.agent.session().conversation, &format!("/skill {name}")) {
            Err(error) if error.code == ErrorCode::NotFound => bail!(reworded(error, t!("skill.unknown", name))),
            expanded => expanded?,
        };
        self.skills.push(name.into());
        Ok(t!("skill.held", name))
    }

    fn model(&mut self, name: &str, user: &User<'_>) -> Result<String> {
        if !name.is_empty() {
            self.agent.choose_model(name)?;
        }
        let (current, client) = self.agent.model().ok_or(codedrop_agent::Error::NoModel)?;
        let said = t!("model.current", current, address = client.address());
        Ok(match name.is_empty().then(|| client.models(user.stop)) {
            None => said,
            Some(Ok(names)) => t!("model.listed", said, names = names.join(", ")),
            Some(Err(error)) => t!("model.unlisted", said, error),
        })
    }
}
