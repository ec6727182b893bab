//! Takes one thing that the user typed: a request or a slash command.
//!
//! Nothing here needs a terminal. A front end shows what comes back, and answers through [`User`].

mod listings;
mod session_commands;

use codedrop_engine::Engine;
use codedrop_engine::view::{Mode, ServerState};
use codedrop_words::{phrase, t};
pub use listings::table;
pub use session_commands::rewind_last;

use crate::{Agent, Error, Outcome, Result, Stop};

/// A command as help and completion show it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SlashCommand {
    /// Without the slash.
    pub name: String,
    pub arguments: String,
    pub about: String,
}

impl SlashCommand {
    pub fn new(name: &str, arguments: &str, about: String) -> Self {
        Self { name: name.into(), arguments: arguments.into(), about }
    }

    /// The built-in commands, then the project's and the user's own, then the prompts of their MCP servers.
    pub fn all(engine: &Engine, project: &str) -> Result<Vec<Self>> {
        let built_in = [
            Self::new("help", "", t!("slash.help")),
            Self::new("goal", &t!("slash.goal.arguments"), t!("slash.goal")),
            Self::new("plan", &t!("slash.plan.arguments"), t!("slash.plan")),
            Self::new("review", &t!("slash.review.arguments"), t!("slash.review")),
            Self::new("commit", &t!("slash.commit.arguments"), t!("slash.commit")),
            Self::new("undo", "[N]", t!("slash.undo")),
            Self::new("redo", "[N]", t!("slash.redo")),
            Self::new("history", "", t!("slash.history")),
            Self::new("session", "list|save|load|del", t!("slash.session")),
            Self::new("new", "", t!("slash.new")),
            Self::new("compact", "", t!("slash.compact")),
            Self::new("export", &t!("slash.export.arguments"), t!("slash.export")),
            Self::new("usage", "", t!("slash.usage")),
            Self::new("model", &t!("slash.model.arguments"), t!("slash.model")),
            Self::new("permissions", "", t!("slash.permissions")),
            Self::new("mcp", "", t!("slash.mcp")),
            Self::new("skills", "", t!("slash.skills")),
            Self::new("skill", &t!("slash.skill.arguments"), t!("slash.skill")),
            Self::new("agents", "", t!("slash.agents")),
        ];
        let own = engine.slash_commands(project)?.into_iter().map(|own| Self::new(&own.name, "", own.description));
        let prompts = engine.mcp_prompts(project)?.into_iter();
        let prompts = prompts.map(|prompt| Self::new(&prompt.command, &prompt.arguments, prompt.description));
        Ok(built_in.into_iter().chain(own).chain(prompts).collect())
    }

    /// Its two cells in `/help`.
    pub fn help_row(self) -> [String; 2] {
        [format!("/{} {}", self.name, self.arguments), self.about]
    }
}

/// What came of a line.
pub enum Done {
    /// A command's answer.
    Said(String),
    /// The model has worked, and the observer has had its words as they came.
    Worked(Outcome),
}

/// The user, as far as a command needs them.
pub struct User<'a> {
    pub stop: Stop<'a>,
    /// Shows the text, and gives whether they said yes to it.
    pub confirm: &'a (dyn Fn(String) -> Result<bool> + Sync),
}

/// An agent that is driven by typed lines.
pub struct SlashCommands {
    pub agent: Agent,
    /// The rows of `/help` for the front end's own commands and keys, which it deals with itself.
    more_help: Vec<[String; 2]>,
    /// The skills that go with the next request.
    held_skills: Vec<String>,
}

/// The name and the arguments, if `line` is a command. `/usr/bin/x fails` is a request.
pub fn command_in(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = first_word(line.trim().strip_prefix('/')?);
    (!name.contains(['/', '.', '*'])).then_some((name, rest))
}

/// The first word of `text`, and the rest without its surrounding blanks.
pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Whether `name` is a command or a skill from a file, or an MCP server's prompt. The engine expands those in a request.
pub fn is_users_own(engine: &Engine, project: &str, name: &str) -> Result<bool> {
    let commands = engine.slash_commands(project)?.into_iter().map(|command| command.name);
    let skills = engine.skills(project)?.into_iter().map(|skill| skill.name);
    Ok(commands.chain(skills).any(|known| known.eq_ignore_ascii_case(name)) || engine.is_mcp_command(project, name)?)
}

impl SlashCommands {
    /// Whether the user has a command or a skill of this name.
    pub fn has_own(&self, name: &str) -> bool {
        is_users_own(self.engine(), self.project(), name).unwrap_or(false)
    }

    /// `more_help` are rows that `/help` adds to its own.
    pub fn new(agent: Agent, more_help: Vec<[String; 2]>) -> Self {
        Self { agent, more_help, held_skills: Vec::new() }
    }

    fn engine(&self) -> &Engine {
        &self.agent.engine
    }

    fn project(&self) -> &str {
        &self.agent.project
    }

    fn conversation(&self) -> &str {
        &self.agent.session().conversation
    }

    /// Why each of the project's MCP servers that has failed did so.
    pub fn problems(&self) -> Result<Vec<String>> {
        let servers = self.engine().mcp_servers(self.project())?.into_iter();
        Ok(servers
            .filter(|server| server.state == ServerState::Failed)
            .filter_map(|server| server.last_error)
            .collect())
    }

    /// Carries out `line`. `context` is text that goes with a request, such as what was piped in.
    pub fn take(&mut self, line: &str, context: &str, user: &User<'_>) -> Result<Done> {
        let Some((name, rest)) = command_in(line) else { return Ok(self.ask(line, context, user)) };
        let said = match name.to_lowercase().as_str() {
            "goal" if rest.is_empty() => return Err(Error::Failed(phrase!("goal.missing"))),
            "goal" => return Ok(Done::Worked(self.agent.run_goal(rest, context, user.stop))),
            "plan" if !rest.is_empty() => {
                self.engine().set_planning(self.conversation(), true)?;
                return Ok(self.ask(rest, context, user));
            }
            "review" => {
                let request = format!("{}{rest}", include_str!("../../prompts/review.md"));
                return Ok(self.ask(request.trim(), context, user));
            }
            "skill" if !first_word(rest).1.is_empty() => return Ok(self.ask(line, context, user)),
            "compact" => return Ok(Done::Worked(self.agent.compact(user.stop))),
            "help" | "" | "?" => self.help()?,
            "plan" => self.switch_plan_mode()?,
            "skill" => self.hold_skill(rest)?,
            "commit" => self.commit(rest, user)?,
            command @ ("undo" | "redo") => self.rewind(command, rest)?,
            "history" => self.history()?,
            "session" | "sessions" => self.session(rest)?,
            "new" => {
                self.agent.start_anew()?;
                t!("session.new")
            }
            "export" => self.export(rest)?,
            "usage" => self.usage(),
            "model" => self.model(rest, user)?,
            "permissions" => self.permissions()?,
            "mcp" => self.servers()?,
            "skills" => self.skills()?,
            "agents" => self.subagents()?,
            _ if is_users_own(self.engine(), self.project(), name)? => return Ok(self.ask(line, context, user)),
            _ => return Err(Error::Failed(phrase!("slash.unknown", name))),
        };
        Ok(Done::Said(said))
    }

    fn ask(&mut self, request: &str, context: &str, user: &User<'_>) -> Done {
        let mut request = request.to_owned();
        for name in self.held_skills.drain(..) {
            request += &format!("\n/skill {name}");
        }
        Done::Worked(self.agent.ask(&request, context, user.stop))
    }

    fn switch_plan_mode(&self) -> Result<String> {
        let on = self.agent.mode()? != Mode::Plan;
        self.engine().set_planning(self.conversation(), on)?;
        Ok(if on { t!("plan.on") } else { t!("plan.off") })
    }

    fn hold_skill(&mut self, name: &str) -> Result<String> {
        if name.is_empty() {
            return Err(Error::Failed(phrase!("skill.unnamed")));
        }
        let names: Vec<_> = self.engine().skills(self.project())?.into_iter().map(|skill| skill.name).collect();
        if !names.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return Err(Error::Failed(phrase!("skill.unknown", name, names = names.join(", "))));
        }
        self.held_skills.push(name.into());
        Ok(t!("skill.held", name))
    }

    fn model(&mut self, name: &str, user: &User<'_>) -> Result<String> {
        if !name.is_empty() {
            self.agent.choose_model(name)?;
        }
        let (current, client) = self.agent.model().ok_or(Error::NoModel)?;
        let said = t!("model.current", current, address = client.address());
        if !name.is_empty() {
            return Ok(said);
        }
        Ok(match client.models(user.stop) {
            Ok(names) => t!("model.listed", said, names = names.join(", ")),
            Err(error) => t!("model.unlisted", said, error),
        })
    }
}
