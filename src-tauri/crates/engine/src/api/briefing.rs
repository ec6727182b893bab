//! What a model is told before its first reply.

use codedrop_project::{Expanded, GuardedView, Workspace};
use codedrop_protocol::prompt::{self, Briefing, Context, Handover, Request};
use codedrop_protocol::{Audience, Declaration, Output};

use super::Engine;
use super::conversations::check_size;
use crate::Result;
use crate::turn::news;
use crate::turn::seen::SeenLog;
use crate::view::{Door, Error, ErrorCode, Event, Mode, NewConversation, Opening};

impl Engine {
    /// Starts a conversation, and gives the first message for its chat.
    pub fn start_conversation(&self, door: Door, new: NewConversation) -> Result<Opening> {
        check_size(&new.request)?;
        let Expanded { mut request, read } = self.valid_workspace(&new.project)?.expand(&new.request)?;
        let conversation = self.create_conversation(door, &new, None)?;
        let terms = self.services().workspaces.terms(&conversation);
        let workspace = self.services().workspaces.under(&conversation, &terms)?;
        let handover = new
            .continues
            .as_deref()
            .map(|earlier| self.handover(&workspace, earlier, new.last_said.clone()))
            .transpose()?;
        let told = news::untold(self.services(), &conversation)?;
        if told.range.is_some() {
            request.attached = Output::from(told.text).then(request.attached);
        }
        let marked = terms.turns.leased.then_some(conversation.id.as_str());
        let limit = conversation.limits.site_chars.unwrap_or(usize::MAX);
        let message = self.first_message(&workspace, &request, handover.as_ref(), marked, limit)?;
        if message.chars().count() > limit {
            return Err(Error::new(
                ErrorCode::TooLarge,
                "The first message is longer than this site takes. Shorten the request.",
            ));
        }
        let mut seen = SeenLog::default();
        seen.add_reads(read);
        self.database().write(|tables| {
            tables.remove_news(&conversation.id, told.range)?;
            seen.store(tables, &conversation.id, Some(&message))
        })?;
        self.emit(Event::Request);
        Ok(Opening { id: conversation.id, message })
    }

    /// The first message for a chat, without starting a conversation.
    pub fn prompt(&self, project: &str, request: &str) -> Result<String> {
        check_size(request)?;
        let workspace = self.valid_workspace(project)?;
        self.first_message(&workspace, &workspace.expand(request)?.request, None, None, usize::MAX)
    }

    /// The tools for a door with structured calls, as its conversation stands now: ours, and the user's MCP servers'.
    pub fn tools_for(&self, conversation: &str) -> Result<Vec<Declaration>> {
        let terms = self.terms(conversation)?;
        let workspace = self.conversation_workspace(conversation)?;
        let own = terms.tools(workspace.policy.mode).into_iter().cloned();
        Ok(own.chain(self.services().mcp.tools(&workspace).into_iter().filter(|tool| terms.may_call(tool))).collect())
    }

    /// The system, the shell, the skills, the tree and the guidance, for a door with structured calls.
    pub fn project_context(&self, conversation: &str) -> Result<String> {
        Ok(prompt::project_context(&context(&self.conversation_workspace(conversation)?)?))
    }

    fn handover(&self, workspace: &Workspace, earlier: &str, last_said: Option<String>) -> Result<Handover> {
        let requests = self.database().conversation(earlier)?.requests;
        let changed = self.database().history(workspace).changed_paths(earlier)?;
        let said = self
            .database()
            .turns(earlier)?
            .into_iter()
            .rev()
            .map(|turn| turn.record.said)
            .find(|said| !said.is_empty());
        let last_said = last_said.filter(|said| !said.trim().is_empty()).or(said).unwrap_or_default();
        Ok(Handover { requests, changed, last_said })
    }

    fn first_message(
        &self,
        workspace: &Workspace,
        request: &Request,
        handover: Option<&Handover>,
        conversation: Option<&str>,
        limit: usize,
    ) -> Result<String> {
        let mode = workspace.policy.mode;
        let briefing = Briefing {
            context: &context(workspace)?,
            tools: &codedrop_tools::offered(Audience::Chat, mode),
            mcp_tools: &self.services().mcp.tools(workspace),
            plan_mode: mode == Mode::Plan,
            handover,
            request,
            conversation,
        };
        Ok(prompt::first_message(&briefing, limit))
    }
}

fn context(workspace: &Workspace) -> Result<Context> {
    Ok(Context {
        project: workspace.project.name(),
        system: workspace.shell()?.describe(),
        skills: workspace.skills().into_iter().map(|skill| (skill.name, skill.description)).collect(),
        tree: codedrop_tools::project_tree(&GuardedView::new(workspace, &[])),
        guidance: workspace.guidance(),
    })
}
