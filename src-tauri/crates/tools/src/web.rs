//! Searching, fetching and previews.

use codedrop_protocol::{Arg, ArgKind, Call, Class, Declaration, Trait};

use crate::{Effect, Plan, Planned, Refusal, Tool, folder_arg};

const MAX_QUERY_CHARS: usize = 500;

pub enum Request {
    Search { query: String },
    Fetch { url: String, first_line: u64 },
    StartPreview { path: String },
    StopPreview,
}

pub(crate) fn tools() -> Vec<Tool> {
    let tool = |declaration, plan| Tool { declaration, plan: Plan::Effect(plan) };
    vec![
        tool(
            Declaration::new("web_search", Class::Read, "Searches the web. It gives titles, addresses and snippets.")
                .with(Trait::OpenWorld)
                .arg(Arg::required("query", ArgKind::Line).also(&["q"])),
            web_search,
        ),
        tool(
            Declaration::new(
                "fetch_url",
                Class::Read,
                "Reads a web page as Markdown. `start_line` reads on in a long one.",
            )
            .with(Trait::OpenWorld)
            .arg(Arg::required("url", ArgKind::Path).also(&["link", "address"]))
            .arg(Arg::optional("start_line", ArgKind::Integer)),
            |call| {
                let first_line = call.integer("start_line").unwrap_or(1).max(1);
                Ok(Effect::Web(Request::Fetch { url: call.required("url").into(), first_line }))
            },
        ),
        tool(
            Declaration::new(
                "start_preview",
                Class::Action,
                "Serves a static folder or HTML file to the user. Pages reload when their files change. \
                 For a project that needs a build, run its dev server in the background instead.",
            )
            .with(Trait::Additive)
            .with(Trait::GivesAddress)
            .arg(folder_arg()),
            |call| Ok(Effect::Web(Request::StartPreview { path: call.text("path").unwrap_or(".").into() })),
        ),
        tool(
            Declaration::new("stop_preview", Class::Action, "Stops the project's previews.").with(Trait::Additive),
            |_| Ok(Effect::Web(Request::StopPreview)),
        ),
    ]
}

fn web_search(call: &Call) -> Planned<Effect> {
    let query = call.required("query").split_whitespace().collect::<Vec<_>>().join(" ");
    if query.is_empty() || query.chars().count() > MAX_QUERY_CHARS {
        return Err(Refusal::error(format!(
            "`query` must have 1 to {MAX_QUERY_CHARS} characters. Send a few keywords."
        )));
    }
    Ok(Effect::Web(Request::Search { query }))
}
