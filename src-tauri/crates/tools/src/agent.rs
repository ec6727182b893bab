//! How the model goes about its work.

use codedrop_protocol::{Arg, ArgKind, Audience, Body, Class, Declaration, Trait};

use crate::{Effect, Plan, Tool};

/// Work for a model with a context of its own, which may only read.
pub struct SubagentTask {
    pub prompt: String,
    /// The name of a file in `agents/`.
    pub agent: Option<String>,
    /// The result where there is no model to ask, as in a chat or over MCP.
    pub otherwise: Option<codedrop_protocol::Output>,
}

pub use SubagentTask as Errand;

pub(crate) fn tools() -> Vec<Tool> {
    vec![
        Tool {
            declaration: Declaration::new(
                "finish",
                Class::Read,
                "Ends the task, as the last call of the reply that completes it. `summary` is for me. \
                 You hear back only if something failed.",
            )
            .with(Trait::Core)
            .only_for(&[Audience::Chat])
            .arg(Arg::required("summary", ArgKind::Text).also(&["message", "result"]))
            .body(Body::Content("summary")),
            plan: Plan::Effect(|call| Ok(Effect::Finish { summary: call.required("summary").trim().into() })),
        },
        Tool {
            declaration: Declaration::new(
                "enter_plan_mode",
                Class::Read,
                "Starts a read-only phase, to explore before a large change.",
            ).with(Trait::Additive).with(Trait::UnlistedInPlanMode).only_for(Audience::NO_SUBAGENT),
            plan: Plan::Effect(|_| Ok(Effect::EnterPlanMode)),
        },
        Tool {
            declaration: Declaration::new(
                "exit_plan_mode",
                Class::Read,
                "Shows your plan for approval, and ends plan mode.",
            ).with(Trait::Additive).only_for(Audience::NO_SUBAGENT)
            .arg(Arg::required("plan", ArgKind::Text))
            .body(Body::Content("plan")),
            plan: Plan::Effect(|call| Ok(Effect::ExitPlanMode { plan: call.required("plan").into() })),
        },
        Tool {
            declaration: Declaration::new(
                "task",
                Class::Read,
                "Has a read-only subagent look into something. It sees only `prompt`, and reports back. Several in one reply run at once.",
            ).with(Trait::Delegates).only_for(&[Audience::Agent])
            .arg(Arg::required("prompt", ArgKind::Text))
            .arg(Arg::optional("agent", ArgKind::Line)),
            plan: Plan::Effect(|call| {
                let agent = call.text("agent").map(str::trim).filter(|name| !name.is_empty()).map(Into::into);
                Ok(Effect::Model(SubagentTask { prompt: call.required("prompt").into(), agent, otherwise: None }))
            }),
        },
    ]
}
