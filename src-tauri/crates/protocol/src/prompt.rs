//! The messages that teach a chat the protocol. Their wording is in `prompts/`.

use crate::{Declaration, Output, Rest};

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

/// All that goes into the first message.
#[derive(Debug, Clone, Default)]
pub struct Briefing<'a> {
    pub project: &'a str,
    /// The operating system and the shell.
    pub system: &'a str,
    pub tools: &'a [&'a Declaration],
    pub plan_mode: bool,
    pub guidance: &'a [Guidance],
    pub tree: &'a str,
    pub handover: Option<&'a Handover>,
    pub request: &'a str,
    /// Ends the message, so that the extension can find it in a transcript.
    pub conversation: Option<&'a str>,
}

/// The first message for a chat. Guidance and the tree are cut so that it has at most `limit` bytes, if it can.
pub fn first_message(briefing: &Briefing<'_>, limit: usize) -> String {
    let mut project = Output::default();
    for Guidance { file, text } in briefing.guidance {
        let advice = format!("read the rest in {file}");
        project = project.say(format!("Follow this, from {file}:")).quote(text, Rest::Start { advice });
    }
    project = project.say("Its files:").quote(briefing.tree, Rest::Start { advice: "use `tree` for more".into() });
    let changes = if briefing.plan_mode {
        include_str!("../prompts/planning.md")
    } else {
        include_str!("../prompts/changing.md")
    };
    let handover = briefing.handover.map(handover).unwrap_or_default();
    let request = match briefing.request.trim() {
        "" if briefing.handover.is_some() => "Carry on from there.",
        "" => "Ask me what I would like done.",
        request => request,
    };
    let footer = briefing.conversation.map(|id| format!("\n\n[CodeDrop conversation {id}]")).unwrap_or_default();
    let render = |share: usize| {
        let values = [
            ("project", briefing.project),
            ("system", briefing.system),
            ("changes", changes.trim_end()),
            ("tools", &tool_list(briefing.tools)),
            ("context", &project.render_within(share)),
            ("handover", &handover),
            ("request", request),
        ];
        fill(include_str!("../prompts/chat.md"), &values) + &footer
    };
    let shares = std::iter::successors(Some(32 * 1024), |share| (*share > 512).then_some(share * 3 / 4));
    shares.map(render).find(|message| message.len() <= limit).unwrap_or_else(|| render(512))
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

fn tool_list(tools: &[&Declaration]) -> String {
    tools
        .iter()
        .map(|tool| format!("- {}({}): {}", tool.name, tool.signature(), tool.about))
        .collect::<Vec<_>>()
        .join("\n")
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
