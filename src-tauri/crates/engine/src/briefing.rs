//! What a model is told before its first reply.

use codedrop_protocol::prompt::{self, Briefing, Handover};

use crate::Result;
use crate::guarded::Guarded;
use crate::view::Mode;
use crate::workspace::Workspace;

pub(crate) fn first_message(
    workspace: &Workspace,
    request: &str,
    handover: Option<&Handover>,
    conversation: Option<&str>,
    limit: usize,
) -> Result<String> {
    let mode = workspace.policy.mode;
    let briefing = Briefing {
        project: &workspace.project.name(),
        system: &workspace.shell()?.describe(),
        tools: &codedrop_tools::listed(mode),
        plan_mode: mode == Mode::Plan,
        guidance: &workspace.guidance(),
        tree: &codedrop_tools::project_tree(&Guarded::new(workspace, &[])),
        handover,
        request,
        conversation,
    };
    Ok(prompt::first_message(&briefing, limit))
}
