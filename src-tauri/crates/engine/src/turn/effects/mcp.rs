//! A call to a tool of one of the user's MCP servers.

use codedrop_history::Durability;
use codedrop_mcp::{Answer, Fault, Server, Tool, fit_arguments};
use codedrop_policy::{Access, CallReach, Ruling};
use codedrop_project::Workspace;
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};
use codedrop_tools::mcp::Request;
use codedrop_tools::{Planned, Refusal};
use serde_json::{Map, Value};

use super::run_pathless;
use crate::services::mcp::{KnownServer, is_denied};
use crate::turn::RunningTurn;
use crate::turn::gate::{Authorized, CallAccesses, Proposal, Proposed, Unplanned};
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;
use crate::turn::steps::not_run;
use crate::view::{Question, Step, StepAction};

const NO_SERVER: &str = "The user has no MCP server here.";
const UNSENT: &str = "Nothing was sent.";
const MAX_RESULT_BYTES: usize = 50 * 1024;

struct PlannedToolCall {
    known: KnownServer,
    tool: Tool,
    arguments: Map<String, Value>,
    action: StepAction,
}

impl Proposal for PlannedToolCall {
    /// A server that is defined anew is another server.
    fn fingerprint(&self) -> String {
        format!("{:?} {}", self.known.server.as_ref().map(std::sync::Arc::as_ptr), self.action.detail)
    }

    fn question(&self, step: Step, workspace: &Workspace, rulings: &[Vec<Ruling>]) -> Question {
        self.action.question(step, workspace, rulings)
    }
}

pub(super) fn run(turn: &RunningTurn, call: &ResolvedCall<'_>, request: Request) -> Performed {
    match request {
        Request::Call(given) => {
            let sent = &turn.batch.calls[call.index].tool;
            turn.gate(call.index)
                .run(|workspace| plan(turn, workspace, sent, &given.args), |authorized| send(turn, authorized))
        }
        // It starts servers, which plan mode does not.
        Request::Help { name } => run_pathless(turn, call, CallReach::Acting, |authorized| {
            Ok(CallOutcome::ok(help(turn, authorized.workspace, name.as_deref())?))
        }),
    }
}

fn plan(
    turn: &RunningTurn,
    workspace: &Workspace,
    sent: &str,
    given: &Map<String, Value>,
) -> Result<Proposed<PlannedToolCall>, Unplanned> {
    let opaque = |names: Vec<String>| vec![CallAccesses { names, accesses: vec![Access::Call(CallReach::Opaque)] }];
    let (known, part) = server_of(turn, workspace, sent)?;
    let names = known.name.names(part, part);
    // A call that is denied by its name starts no server. The gate words the denial.
    if is_denied(workspace, &names) {
        return Err(Unplanned { calls: opaque(names), refusal: Refusal::denied(UNSENT) });
    }
    let (tool, names) = tool_of(turn, workspace, &known, part)?;
    match fit_arguments(&tool.schema, given.clone()) {
        Ok(arguments) => {
            let action =
                StepAction { tool: names[0].clone(), detail: format!("{:#}", Value::Object(arguments.clone())) };
            Ok(Proposed { calls: opaque(names), proposal: PlannedToolCall { known, tool, arguments, action } })
        }
        Err(fault) => {
            let said = with_schema(format!("{}. {UNSENT}", one_line(&fault, 300)).into(), &tool);
            Err(Unplanned { calls: opaque(names), refusal: Refusal::error(said) })
        }
    }
}

fn send(turn: &RunningTurn, authorized: Authorized<'_, PlannedToolCall>) -> Performed {
    let PlannedToolCall { known, tool, arguments, .. } = authorized.proposal;
    if let Some(halt) = turn.halt().filter(|halt| halt.stops_work()) {
        return Ok(not_run(halt));
    }
    turn.begin_acting(1, Durability::Synced)?;
    let advice = "ask the tool for less";
    let take_image = |bytes: &[u8]| turn.attach_image(bytes);
    Ok(match usable(&known)?.call_with_images(&tool.name, arguments, take_image, || turn.must_stop()) {
        Ok(Answer { text, is_error: true }) => CallOutcome::error(quoting("The tool failed.".into(), &text, advice)),
        Ok(Answer { text, .. }) if text.is_empty() => CallOutcome::ok("The tool ran, and gave no output."),
        Ok(Answer { text, .. }) => CallOutcome::ok(quoting(Output::default(), &text, advice)),
        Err(fault) if fault.is_unauthorized() => failure(&known, &fault, "The call did nothing.").into(),
        Err(fault) => failure(&known, &fault, "The call was sent once, and may have acted.").into(),
    })
}

/// Describes a tool, a server, or with no name all servers.
fn help(turn: &RunningTurn, workspace: &Workspace, name: Option<&str>) -> Planned<Output> {
    let all = turn.services().mcp.known(workspace);
    let Some(name) = name else {
        let line =
            |known: &KnownServer| known.obstacle().unwrap_or_else(|| format!("`{}`", one_line(&known.name.typed, 60)));
        let lead = if all.is_empty() { NO_SERVER } else { "Give a server's name for its tools:" };
        return Ok(all.iter().map(line).fold(lead.into(), Output::say));
    };
    if let Some(known) = all.iter().find(|known| known.name.is(name)) {
        let tools = usable(known)?.ready(|| turn.must_stop()).map_err(|fault| failure(known, &fault, ""))?;
        return Ok(listing("It has these tools:".into(), workspace, known, &tools));
    }
    let (known, part) = server_of(turn, workspace, name)?;
    let (tool, names) = tool_of(turn, workspace, &known, part)?;
    if is_denied(workspace, &names) {
        return Err(Refusal::denied(format!("A rule denies `{}`. Do not try another way.", names[0])));
    }
    let described = quoting(format!("{}:", names[0]).into(), &tool.description, "the description is longer");
    Ok(with_schema(described, &tool))
}

/// The server that `sent` names, and the rest of that name.
fn server_of<'a>(turn: &RunningTurn, workspace: &Workspace, sent: &'a str) -> Planned<(KnownServer, &'a str)> {
    let (broken, all): (Vec<_>, Vec<_>) =
        turn.services().mcp.known(workspace).into_iter().partition(KnownServer::is_file);
    let servers = match all.iter().map(|known| one_line(&known.name.typed, 60)).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => NO_SERVER.to_owned(),
        names => format!("The MCP servers are {names}."),
    };
    let named = all.into_iter().filter_map(|known| known.name.tool_in(sent).map(|part| (known, part)));
    named.min_by_key(|(_, part)| part.len()).ok_or_else(|| {
        let said = Output::from(format!("There is no tool `{}`. {servers}", one_line(sent, 100)));
        Refusal::error(broken.iter().filter_map(KnownServer::obstacle).fold(said, Output::say))
    })
}

/// The tool that `part` names, with all its names. This starts the server if it is not running.
fn tool_of(turn: &RunningTurn, workspace: &Workspace, known: &KnownServer, part: &str) -> Planned<(Tool, Vec<String>)> {
    let server = usable(known)?;
    let find = |tools: &[Tool]| {
        let loosely = |tool: &&Tool| known.listed_tool(tool, tools).eq_ignore_ascii_case(part);
        let tool = tools.iter().find(|tool| tool.name == part).or_else(|| tools.iter().find(loosely))?;
        Some((tool.clone(), known.names_of(tool, tools)))
    };
    let unsent = |fault| failure(known, &fault, UNSENT);
    if let Some(found) = find(&server.ready(|| turn.must_stop()).map_err(unsent)?) {
        return Ok(found);
    }
    let tools = server.relist(|| turn.must_stop()).map_err(unsent)?;
    find(&tools).ok_or_else(|| {
        let said = format!("The MCP server has no tool `{}`. It has these:", one_line(part, 100));
        Refusal::error(listing(said.into(), workspace, known, &tools))
    })
}

fn usable(known: &KnownServer) -> Planned<&Server> {
    known.server.as_deref().ok_or_else(|| {
        let obstacle = known.obstacle().unwrap_or_default();
        if known.is_trusted() { Refusal::error(obstacle) } else { Refusal::denied(obstacle) }
    })
}

/// Adds a server's own text, which is fenced and bounded.
fn quoting(output: Output, text: &str, advice: &str) -> Output {
    let kept = &text[..text.floor_char_boundary(MAX_RESULT_BYTES)];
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
fn listing(output: Output, workspace: &Workspace, known: &KnownServer, tools: &[Tool]) -> Output {
    let line = |tool: &Tool| {
        let names = known.names_of(tool, tools);
        let about = tool.description.trim().lines().next().unwrap_or_default();
        (!is_denied(workspace, &names)).then(|| format!("{}: {}\n", names[0], one_line(about, 100)))
    };
    match tools.iter().filter_map(line).collect::<String>() {
        lines if lines.is_empty() => output.say("None."),
        lines => quoting(output, &lines, "there are more"),
    }
}

fn failure(known: &KnownServer, fault: &Fault, consequence: &str) -> Refusal {
    let said = format!("{} {consequence}", known.sentence(fault));
    Refusal::error(quoting(said.trim_end().into(), &fault.detail, "the user can see the rest"))
}
