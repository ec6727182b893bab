//! What a model is told before its first reply.

use codedrop_protocol::Declaration;
use codedrop_protocol::prompt::{self, Briefing, Context, Handover, Request};

use crate::guarded::Guarded;
use crate::view::{Door, Mode};
use crate::workspace::Workspace;
use crate::{Engine, Result};

/// The built-in tools that a chat is told of. `mcp_help` is named beside the MCP tools, if there are any.
pub(crate) fn chat_tools(mode: Mode) -> Vec<&'static Declaration> {
    codedrop_tools::listed(mode)
        .into_iter()
        .filter(|tool| !["task", "mcp_help"].contains(&tool.name.as_str()))
        .collect()
}

impl Engine {
    /// The tools to offer in a conversation as it stands now: those of its mode, and those of the user's MCP servers.
    pub fn tools_for(&self, conversation: &str) -> Result<Vec<Declaration>> {
        let door = self.conversation_row(conversation)?.asker.door;
        let workspace = self.conversation_workspace(conversation)?.sound()?;
        let offered = |tool: &&Declaration| match tool.name.as_str() {
            "task" => door == Door::Terminal && self.has_model(),
            // Structured calls come with their schemas.
            "mcp_help" => false,
            _ => true,
        };
        let own = codedrop_tools::listed(workspace.policy.mode).into_iter().filter(offered).cloned();
        Ok(own.chain(self.offered_mcp_tools(&workspace)).collect())
    }

    /// The system, the shell, the skills, the tree and the guidance, for a door with structured calls.
    pub fn project_context(&self, conversation: &str) -> Result<String> {
        Ok(prompt::project_context(&self.conversation_workspace(conversation)?.sound()?.context()?))
    }

    pub(crate) fn offered_mcp_tools(&self, workspace: &Workspace) -> Vec<Declaration> {
        if workspace.policy.mode == Mode::Plan { Vec::new() } else { self.mcp_tools(workspace) }
    }

    pub(crate) fn first_message(
        &self,
        workspace: &Workspace,
        request: &Request,
        handover: Option<&Handover>,
        conversation: Option<&str>,
        limit: usize,
    ) -> Result<String> {
        let mode = workspace.policy.mode;
        let briefing = Briefing {
            context: &workspace.context()?,
            tools: &chat_tools(mode),
            mcp_tools: &self.offered_mcp_tools(workspace),
            plan_mode: mode == Mode::Plan,
            handover,
            request,
            conversation,
        };
        Ok(prompt::first_message(&briefing, limit))
    }
}

impl Workspace {
    fn context(&self) -> Result<Context> {
        Ok(Context {
            project: self.project.name(),
            system: self.shell()?.describe(),
            skills: self.skills().into_iter().map(|skill| (skill.name, skill.description)).collect(),
            tree: codedrop_tools::project_tree(&Guarded::new(self, &[])),
            guidance: self.guidance(),
        })
    }
}
