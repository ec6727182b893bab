//! A call to a tool of one of the user's MCP servers.

use codedrop_history::Durability;
use codedrop_mcp::{Answer, Fault, Server, Tool, fit_arguments};
use codedrop_policy::{Kind, Rule};
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};
use codedrop_tools::Refusal;
use codedrop_tools::mcp::Request;
use serde_json::{Map, Value};

use super::Halt;
use super::asking::is_savable;
use super::runner::{Ended, Runner};
use crate::mcp::Known;
use crate::view::{Decision, Mode, Question, Reason, Step, StepAction, Verdict, Warning};
use crate::workspace::Workspace;

const NO_SERVER: &str = "The user has no MCP server here.";
const MOST_RESULT_BYTES: usize = 50 * 1024;

fn judged(workspace: &Workspace, names: &[String]) -> Result<Decision, Ended> {
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let decision = workspace.policy.judge(&names).opaque_call();
    if decision.verdict == Verdict::Deny { Err(Ended::denied_by(&decision)) } else { Ok(decision) }
}

/// Adds a server's own text, which is fenced and bounded.
fn quoting(output: Output, text: &str, advice: &str) -> Output {
    let kept = &text[..text.floor_char_boundary(MOST_RESULT_BYTES)];
    let output = if text.is_empty() { output } else { output.quote(kept, Rest::Start { advice: advice.into() }) };
    if kept.len() < text.len() {
        output.say(format!("{CUT_MARK} it has {} bytes; {advice}]", text.len()))
    } else {
        output
    }
}

fn with_schema(output: Output, tool: &Tool) -> Output {
    quoting(output.say("Its arguments, as JSON Schema:"), &tool.schema.to_string(), "the schema is longer")
}

/// Adds a line for each tool that is not denied.
fn listing(output: Output, workspace: &Workspace, known: &Known, tools: &[Tool]) -> Output {
    let line = |tool: &Tool| {
        let (names, about) = (known.names_of(tool, tools), tool.description.trim().lines().next().unwrap_or_default());
        judged(workspace, &names).is_ok().then(|| format!("{}: {}\n", names[0], one_line(about, 100)))
    };
    match tools.iter().filter_map(line).collect::<String>() {
        lines if lines.is_empty() => output.say("None."),
        lines => quoting(output, &lines, "there are more"),
    }
}

fn failure(known: &Known, fault: &Fault, consequence: &str) -> Ended {
    let said = format!("{} {consequence}", known.sentence(fault));
    Refusal::error(quoting(said.trim_end().into(), &fault.detail, "the user can see the rest")).into()
}

impl Runner {
    pub fn take_mcp(
        &mut self,
        workspace: &Workspace,
        index: usize,
        names: &[&str],
        request: Request,
    ) -> Result<Ended, Ended> {
        match request {
            Request::Call(call) => self.call_tool(workspace, index, call.args),
            Request::Help { name } => {
                // It starts servers, which plan mode does not.
                let (judge, planning) = (workspace.policy.judge(names), workspace.policy.mode == Mode::Plan);
                let decision = if planning { judge.opaque_call() } else { judge.harmless_call() };
                self.clear(workspace, index, &decision)?;
                self.help(workspace, name.as_deref()).map(|output| Ended::ok(output).because(&decision))
            }
        }
    }

    fn help(&self, workspace: &Workspace, name: Option<&str>) -> Result<Output, Ended> {
        let all = self.engine.known_servers(workspace);
        let Some(name) = name else {
            let line =
                |known: &Known| known.obstacle().unwrap_or_else(|| format!("`{}`", one_line(&known.name.typed, 60)));
            let lead = if all.is_empty() { NO_SERVER } else { "Give a server's name for its tools:" };
            return Ok(all.iter().map(line).fold(lead.into(), Output::say));
        };
        if let Some(known) = all.iter().find(|known| known.name.is(name)) {
            let tools = usable(known)?.ready(|| self.is_stopped()).map_err(|fault| failure(known, &fault, ""))?;
            return Ok(listing("It has these tools:".into(), workspace, known, &tools));
        }
        let (known, part) = self.server_of(workspace, name)?;
        let (tool, names) = self.tool_of(workspace, &known, part)?;
        judged(workspace, &names)?;
        let described = quoting(format!("{}:", names[0]).into(), &tool.description, "the description is longer");
        Ok(with_schema(described, &tool))
    }

    fn call_tool(&mut self, workspace: &Workspace, index: usize, given: Map<String, Value>) -> Result<Ended, Ended> {
        let sent = self.record.calls[index].tool.clone();
        let (known, part) = self.server_of(workspace, &sent)?;
        // A call that is denied by its name starts no server.
        judged(workspace, &known.name.names(part, part))?;
        self.check_whole()?;
        let server = usable(&known)?;
        let (tool, names) = self.tool_of(workspace, &known, part)?;
        let mut decision = judged(workspace, &names)?;
        let arguments = fit_arguments(&tool.schema, given).map_err(|fault| {
            Refusal::error(with_schema(format!("{}. Nothing was sent.", one_line(&fault, 300)).into(), &tool))
        })?;
        if self.is_from_page() {
            decision = Decision::new(Verdict::Ask, Reason::UserDecides, &names[0]);
        }
        if decision.verdict == Verdict::Ask {
            self.confirm_call(workspace, index, &decision, &arguments).map_err(|ended| ended.because(&decision))?;
            // An approval may wait for hours, while the server crashes or the rules and the files change.
            let workspace = self.workspace()?;
            judged(&workspace, &names)?;
            let (now, _) = self.server_of(&workspace, &sent)?;
            if usable(&now)?.definition() != server.definition() {
                return Err(Refusal::error(
                    "The server's definition changed meanwhile. Nothing was sent; send it again.",
                )
                .into());
            }
            return self.send(&now, &tool, arguments).map(|ended| ended.because(&decision));
        }
        self.send(&known, &tool, arguments).map(|ended| ended.because(&decision))
    }

    fn is_stopped(&self) -> bool {
        self.halt() > Some(Halt::Superseded)
    }

    /// The server that `sent` names, and the rest of that name.
    fn server_of<'a>(&self, workspace: &Workspace, sent: &'a str) -> Result<(Known, &'a str), Ended> {
        let (broken, all): (Vec<_>, Vec<_>) =
            self.engine.known_servers(workspace).into_iter().partition(Known::is_file);
        let servers = match all.iter().map(|known| one_line(&known.name.typed, 60)).collect::<Vec<_>>().join(", ") {
            names if names.is_empty() => NO_SERVER.to_owned(),
            names => format!("The MCP servers are {names}."),
        };
        let named = all.into_iter().filter_map(|known| known.name.tool_in(sent).map(|part| (known, part)));
        named.min_by_key(|(_, part)| part.len()).ok_or_else(|| {
            let said = Output::from(format!("There is no tool `{}`. {servers}", one_line(sent, 100)));
            Refusal::error(broken.iter().filter_map(Known::obstacle).fold(said, Output::say)).into()
        })
    }

    /// The tool that `part` names, with all its names.
    fn tool_of(&self, workspace: &Workspace, known: &Known, part: &str) -> Result<(Tool, Vec<String>), Ended> {
        let server = usable(known)?;
        let find = |tools: &[Tool]| {
            let loosely = |tool: &&Tool| known.listed_tool(tool, tools).eq_ignore_ascii_case(part);
            let tool = tools.iter().find(|tool| tool.name == part).or_else(|| tools.iter().find(loosely))?;
            Some((tool.clone(), known.names_of(tool, tools)))
        };
        let unsent = |fault| failure(known, &fault, "Nothing was sent.");
        if let Some(found) = find(&server.ready(|| self.is_stopped()).map_err(unsent)?) {
            return Ok(found);
        }
        let tools = server.relist(|| self.is_stopped()).map_err(unsent)?;
        find(&tools).ok_or_else(|| {
            let said = format!("The MCP server has no tool `{}`. It has these:", one_line(part, 100));
            Refusal::error(listing(said.into(), workspace, known, &tools)).into()
        })
    }

    fn confirm_call(
        &mut self,
        workspace: &Workspace,
        index: usize,
        decision: &Decision,
        arguments: &Map<String, Value>,
    ) -> Result<(), Ended> {
        let tool = &decision.subject;
        let mut step = Step {
            actions: vec![StepAction { tool: tool.clone(), detail: format!("{:#}", Value::Object(arguments.clone())) }],
            reasons: vec![decision.clone()],
            rules: Vec::from_iter(is_savable(decision).then(|| Rule::exact(Kind::Call, tool))),
            ..self.blank_step(workspace, index)
        };
        step.warnings.extend(self.is_from_page().then_some(Warning::FromPage));
        self.confirm(workspace, tool, Question::Step { step })?;
        Ok(())
    }

    fn send(&mut self, known: &Known, tool: &Tool, arguments: Map<String, Value>) -> Result<Ended, Ended> {
        let server = usable(known)?;
        server.ready(|| self.is_stopped()).map_err(|fault| failure(known, &fault, "Nothing was sent."))?;
        if let Some(halt) = self.halt().filter(|_| self.is_stopped()) {
            return Ok(Ended::skipped(format!("Not run, because {}.", halt.why())));
        }
        self.begin_acting(1, Durability::Synced)?;
        let advice = "ask the tool for less";
        Ok(match server.call(&tool.name, arguments, || self.is_stopped()) {
            Ok(Answer { text, is_error: true }) => {
                Refusal::error(quoting("The tool failed.".into(), &text, advice)).into()
            }
            Ok(Answer { text, .. }) if text.is_empty() => Ended::ok("The tool ran, and gave no output."),
            Ok(Answer { text, .. }) => Ended::ok(quoting(Output::default(), &text, advice)),
            Err(fault) => failure(known, &fault, "The call was sent once, and may have acted."),
        })
    }
}

fn usable(known: &Known) -> Result<&Server, Ended> {
    known.server.as_deref().ok_or_else(|| {
        let obstacle = known.obstacle().unwrap_or_default();
        if known.is_trusted() { Refusal::error(obstacle) } else { Refusal::denied(obstacle) }.into()
    })
}
