//! The messages that teach a chat the protocol. Their wording is in `prompts/`.

mod lists;

use std::ops::RangeInclusive;

use lists::{mcp_list, skill_list, tool_list, within};

use crate::report::fit_message;
use crate::{Declaration, Output, Rest, one_line};

const MAX_CHANGED_BYTES: usize = 800;
const MAX_GUIDANCE_BYTES: usize = 32 * 1024;
/// The bytes that one quoted file, or the tree, may have in a request.
const QUOTATION_SHARES: RangeInclusive<usize> = 512..=64 * 1024;

/// Guidance from a file of the user's or the project's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Guidance {
    pub file: String,
    pub text: String,
}

/// What a new chat needs to know of the one that it continues.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Handover {
    pub requests: Vec<String>,
    pub changed: Vec<String>,
    pub last_said: String,
}

/// What any model is told of a project.
#[derive(Debug, Clone, Default)]
pub struct Context {
    pub project: String,
    /// The operating system and the shell.
    pub system: String,
    /// Names and descriptions.
    pub skills: Vec<(String, String)>,
    pub tree: String,
    pub guidance: Vec<Guidance>,
}

/// The user's words, and the files and skills that they name.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub text: String,
    pub attached: Output,
}

/// All that goes into the first message.
#[derive(Debug, Clone)]
pub struct Briefing<'a> {
    pub context: &'a Context,
    pub tools: &'a [&'a Declaration],
    pub mcp_tools: &'a [Declaration],
    pub plan_mode: bool,
    pub handover: Option<&'a Handover>,
    pub request: &'a Request,
    /// Ends the message, so that the extension can find it in a transcript.
    pub conversation: Option<&'a str>,
}

/// What a first message says beyond its [`Briefing`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Findings {
    /// The size that results are fitted to.
    pub result_bytes: Option<usize>,
    /// From [`state_of_project`].
    pub state: String,
    /// From [`code_section`]. It is never cut, so it is made to fit the room that the rest leaves.
    pub code: String,
}

/// How a project stands, as far as that is known.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ProjectState {
    pub branch: Option<String>,
    pub changed: Vec<String>,
    /// Git could not be asked, so `changed` has the files that were saved after git last wrote its index.
    pub is_guessed: bool,
    /// The command line that runs the tests, in backticks, and what else it takes.
    pub tests: Option<String>,
    /// The command line that runs by itself after a change.
    pub check: Option<String>,
}

/// The first message for a chat. Quoted text is cut so that it has at most `limit` bytes, if it can.
pub fn first_message(briefing: &Briefing<'_>, limit: usize) -> String {
    first_message_with(briefing, &Findings::default(), limit)
}

/// The first message for a chat, with what was found out for its request. It is cut as [`first_message`] is.
pub fn first_message_with(briefing: &Briefing<'_>, findings: &Findings, limit: usize) -> String {
    let room = findings.result_bytes.map(|bytes| format!(" Their results may have {} KB together.", bytes / 1024));
    let code = if findings.code.is_empty() { String::new() } else { format!("{}\n\n", findings.code) };
    let changes = if briefing.plan_mode {
        include_str!("../prompts/planning.md")
    } else {
        include_str!("../prompts/changing.md")
    };
    let handover = briefing.handover.map(handover).unwrap_or_default();
    let request = match briefing.request.text.trim() {
        "" if briefing.handover.is_some() => "Carry on from there.",
        "" => "Ask me what I would like done.",
        request => request,
    };
    let footer = briefing.conversation.map(|id| format!("\n\n[CodeDrop conversation {id}]")).unwrap_or_default();
    let tools = tool_list(briefing.tools) + &mcp_list(briefing.mcp_tools);
    fit_message(limit, QUOTATION_SHARES, |share| {
        let values = [
            ("project", briefing.context.project.as_str()),
            ("system", &briefing.context.system),
            ("changes", changes.trim_end()),
            ("tools", &tools),
            ("room", room.as_deref().unwrap_or_default()),
            ("context", &(findings.state.clone() + &briefing.context.render(share))),
            ("code", &code),
            ("handover", &handover),
            ("request", &with_attached(request, &briefing.request.attached, share)),
        ];
        fill(include_str!("../prompts/chat.md"), &values) + &footer
    })
}

/// A paragraph on the branch, the changed files and how the project is tested. It is empty if nothing is known.
pub fn state_of_project(state: &ProjectState) -> String {
    let ProjectState { branch, changed, is_guessed, tests, check } = state;
    let changed: Vec<_> = changed.iter().map(|path| one_line(path, 300)).collect();
    let sort = if *is_guessed { "Saved since git last looked" } else { "Uncommitted changes" };
    let lines = [
        branch.as_ref().map(|branch| format!("Branch: {branch}\n")),
        (!changed.is_empty()).then(|| format!("{sort}: {}\n", within(&changed, ", ", MAX_CHANGED_BYTES))),
        tests.as_ref().map(|line| format!("The tests run with {}\n", one_line(line, 300))),
        check.as_ref().map(|line| {
            format!("After a change this check runs by itself, so do not call it: {}\n", one_line(line, 300))
        }),
    ];
    let text: String = lines.into_iter().flatten().collect();
    if text.is_empty() { text } else { text + "\n" }
}

/// The section that quotes `passages` and outlines what is near them. `unread` files could not be searched in time.
pub fn code_section(passages: &Output, outline: &str, unread: usize) -> String {
    let caveat = format!(" The project is still being indexed, and {unread} of its files were not searched.");
    let mut shown = passages.clone();
    if !outline.is_empty() {
        shown = shown.say("\nNear them, by lines:").quote(outline, Rest::Start { advice: String::new() });
    }
    let shown = shown.render();
    if shown.is_empty() && unread == 0 {
        return shown;
    }
    fill(
        include_str!("../prompts/code.md"),
        &[("caveat", if unread == 0 { "" } else { &caveat }), ("passages", &shown)],
    )
}

/// A later request. What is attached is cut so that it has at most `limit` bytes, if it can.
pub fn later_message(request: &Request, limit: usize) -> String {
    fit_message(limit, QUOTATION_SHARES, |share| with_attached(&request.text, &request.attached, share))
}

/// The project's part of the first message, for a model with structured calls.
pub fn project_context(context: &Context) -> String {
    let values =
        [("project", context.project.as_str()), ("system", &context.system), ("context", &context.render(usize::MAX))];
    fill(include_str!("../prompts/context.md"), &values)
}

fn with_attached(text: &str, attached: &Output, share: usize) -> String {
    match attached.render_within(share) {
        attached if attached.is_empty() => text.into(),
        attached => format!("{}\n\n{attached}", text.trim_end()),
    }
}

impl Context {
    fn render(&self, share: usize) -> String {
        let mut project =
            Output::from("Its files:").quote(&self.tree, Rest::Start { advice: "use `tree` for more".into() });
        for Guidance { file, text } in &self.guidance {
            let advice = format!("read the rest in {file}");
            project = project.say(format!("Follow this, from {file}:")).quote(text, Rest::Start { advice });
        }
        skill_list(&self.skills) + &project.render_within(share.min(MAX_GUIDANCE_BYTES))
    }
}

/// For a model that has stopped using the protocol.
pub fn reminder(tools: &[&Declaration], plan_mode: bool) -> String {
    let changes =
        if plan_mode { include_str!("../prompts/planning.md") } else { include_str!("../prompts/changing.md") };
    let names = tools.iter().map(|tool| format!("{}({})", tool.name, tool.signature())).collect::<Vec<_>>().join(", ");
    fill(include_str!("../prompts/reminder.md"), &[("changes", changes.trim_end()), ("tools", &names)])
}

/// For a model that leaves plan mode, and so has not been told how to change files.
pub fn unlocked(tools: &[&Declaration]) -> String {
    format!("{}\nYou now also have:\n{}", include_str!("../prompts/changing.md"), tool_list(tools))
}

fn handover(earlier: &Handover) -> String {
    let quoted = |text: String| {
        Output::default().quote(text, Rest::Ends { advice: "left out for length".into() }).render_within(4096)
    };
    let changed = if earlier.changed.is_empty() { "nothing".into() } else { earlier.changed.join("\n") };
    let values = [
        ("requests", &*quoted(earlier.requests.join("\n\n"))),
        ("changed", &*quoted(changed)),
        ("said", &*quoted(earlier.last_said.clone())),
    ];
    fill(include_str!("../prompts/handover.md"), &values) + "\n\n"
}

/// Replaces each `{{name}}` in one pass, so that a value is never read as a template.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut parts = template.trim_end().split("{{");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let known =
            part.split_once("}}").and_then(|(name, rest)| Some((values.iter().find(|(key, _)| *key == name)?.1, rest)));
        let (value, rest) = known.unwrap_or(("{{", part));
        text.extend([value, rest]);
    }
    text
}
