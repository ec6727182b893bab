//! What a model is told before its first reply.

use std::time::Instant;

use codedrop_files::Excerpt;
use codedrop_project::{Expanded, GuardedView, Workspace};
use codedrop_protocol::prompt::{self, Briefing, Context, Findings, Handover};
use codedrop_protocol::{Audience, Declaration, Output};

use super::Engine;
use super::conversations::check_size;
use crate::services::code::quoting::{self, Quoted, Wish};
use crate::store::Conversation;
use crate::turn::seen::SeenLog;
use crate::turn::{news, quoted};
use crate::view::{Door, Error, ErrorCode, Event, Mode, NewConversation, Opening};
use crate::{Result, Terms};

/// What a first message fills with code unless a size is given. More seldom helps, and crowds a free account's context.
const DEFAULT_FIRST_MESSAGE_BYTES: usize = 48_000;
/// The tree has a twentieth of a first message, within these bounds.
const MIN_TREE_BYTES: usize = 1024;
const MAX_TREE_BYTES: usize = 6 * 1024;
const SANDBOXED: &str = ", in a sandbox without network (to install, to write to .git, or for a server that the user \
    must reach, add `outside_sandbox: true`, which asks the user)";

impl Engine {
    /// Starts a conversation, and gives the first message for its chat.
    pub fn start_conversation(&self, door: Door, new: NewConversation) -> Result<Opening> {
        let started = Instant::now();
        check_size(&new.request)?;
        let is_preview = new.preview == Some(true);
        let project = self.valid_workspace(&new.project)?;
        // A preview is made while the user types, and must send a server none of that.
        let Expanded { mut request, mut read } =
            if is_preview { project.expand(&new.request)? } else { self.services().expand(&project, &new.request)? };
        let conversation = if is_preview {
            self.draft_conversation(door, &new, None)?
        } else {
            self.create_conversation(door, &new, None)?
        };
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

        let limits = conversation.limits;
        let result_bytes = terms.turns.message_bytes(limits);
        let size =
            if limits.message_bytes.is_some() { result_bytes } else { result_bytes.min(DEFAULT_FIRST_MESSAGE_BYTES) };
        let wants_code = new.code != Some(false) && !conversation.requests.is_empty();
        let tree_bytes = (size / if wants_code { 20 } else { 4 }).clamp(MIN_TREE_BYTES, MAX_TREE_BYTES);
        let mode = workspace.policy.mode;
        let mcp_tools = self.services().mcp.tools(&workspace);
        let briefing = Briefing {
            context: &self.context(&workspace, tree_bytes, &mcp_tools)?,
            tools: &codedrop_tools::offered(Audience::Chat, mode),
            mcp_tools: &mcp_tools,
            plan_mode: mode == Mode::Plan,
            handover: handover.as_ref(),
            request: &request,
            // A tab finds its conversation again in the page by this marker.
            conversation: (terms.turns.leased && terms.turns.bridged).then_some(conversation.id.as_str()),
        };
        let mut state = quoting::state_of(&workspace);
        let mut findings = Findings::default();
        findings.result_bytes = Some(result_bytes);
        findings.state = prompt::state_of_project(&state);
        let site_chars = limits.site_chars.unwrap_or(usize::MAX);
        // A size that not even the instructions fit in was meant for the results alone.
        let is_binding =
            limits.message_bytes.is_some() && prompt::first_message_with(&briefing, &findings, size).len() <= size;
        let limit = if is_binding { size } else { site_chars };
        let without_code = prompt::first_message_with(&briefing, &findings, limit);
        if without_code.chars().count() > site_chars {
            return Err(Error::new(
                ErrorCode::TooLarge,
                "The first message is longer than this site takes. Shorten the request.",
            ));
        }

        // A chat that continues another is about that one's requests and changes too.
        let earlier = handover.iter().flat_map(|handover| handover.requests.iter().rev());
        let about = std::iter::once(&request.text).chain(earlier).cloned().collect::<Vec<_>>().join("\n");
        state.changed.extend(handover.iter().flat_map(|handover| handover.changed.clone()));
        let without: Vec<_> = new.without.iter().flatten().map(String::as_str).chain(whole_files(&read)).collect();
        let max_bytes = if wants_code { size.saturating_sub(without_code.len() + "\n\n".len()) } else { 0 };
        let wish = Wish { request: &about, started, changed: &state.changed, without: &without, max_bytes };
        let Quoted { text, read: chosen, guided, is_partial } = self.quote(&conversation, &workspace, &wish)?;
        findings.code = text;
        let message = prompt::first_message_with(&briefing, &findings, limit);
        read.extend(chosen);
        let opening = Opening { id: String::new(), message, quoted: quoted::files(&read), indexing: is_partial };
        if is_preview {
            return Ok(opening);
        }
        self.database().write(|tables| tables.remove_news(&conversation.id, told.range))?;
        self.note_quoted(&conversation, mode, read, guided, &opening.message)?;
        self.emit(Event::Request);
        Ok(Opening { id: conversation.id, ..opening })
    }

    /// The first message for a chat, without starting a conversation.
    pub fn prompt(&self, project: &str, request: &str) -> Result<String> {
        let new = NewConversation {
            project: project.into(),
            request: request.into(),
            preview: Some(true),
            ..Default::default()
        };
        Ok(self.start_conversation(Door::Terminal, new)?.message)
    }

    /// The code that fits a conversation's first request, in at most `max_bytes`, for a door with structured calls.
    /// It counts as read, and is empty if there is none.
    pub fn opening_code(&self, conversation: &str, request: &str, max_bytes: usize) -> Result<String> {
        let started = Instant::now();
        let workspace = self.conversation_workspace(conversation)?;
        let conversation = self.database().conversation(conversation)?;
        let Expanded { request, read } = workspace.expand(request)?;
        let changed = quoting::state_of(&workspace).changed;
        let without: Vec<_> = whole_files(&read).collect();
        let wish = Wish { request: &request.text, started, changed: &changed, without: &without, max_bytes };
        let Quoted { text, read, guided, .. } = self.quote(&conversation, &workspace, &wish)?;
        self.note_quoted(&conversation, workspace.policy.mode, read, guided, &text)?;
        Ok(text)
    }

    fn quote(&self, conversation: &Conversation, workspace: &Workspace, wish: &Wish<'_>) -> Result<Quoted> {
        let quoted = quoting::quote(workspace, self.data_dir(), wish);
        if quoted.is_partial {
            quoting::complete_index(self.valid_workspace(&conversation.project)?, self.data_dir());
        }
        Ok(quoted)
    }

    /// Counts the lines that `message` holds as read, and the `guided` files as given, and puts the lines in Activity.
    fn note_quoted(
        &self,
        conversation: &Conversation,
        mode: Mode,
        read: Vec<(String, Excerpt)>,
        guided: Vec<String>,
        message: &str,
    ) -> Result<()> {
        quoted::record(self.database(), conversation, mode, &read)?;
        let mut seen = SeenLog::default();
        seen.add_reads(read);
        self.database().write(|tables| {
            tables.update_conversation(&conversation.id, |stored| stored.guided.extend(guided))?;
            seen.store(tables, &conversation.id, Some(message))
        })
    }

    /// The tools for a door with structured calls, as its conversation stands now: ours, and the user's MCP servers'.
    pub fn tools_for(&self, conversation: &str) -> Result<Vec<Declaration>> {
        let terms = self.terms(conversation)?;
        let workspace = self.conversation_workspace(conversation)?;
        let own = terms.tools(workspace.policy.mode).into_iter().cloned();
        Ok(own.chain(self.mcp_tools_under(&terms, &workspace)).collect())
    }

    fn mcp_tools_under(&self, terms: &Terms, workspace: &Workspace) -> Vec<Declaration> {
        self.services().mcp.tools(workspace).into_iter().filter(|tool| terms.may_call(tool)).collect()
    }

    /// The branch, the tests, the system, the shell, the skills, the tree and the guidance, for a door with structured calls.
    pub fn project_context(&self, conversation: &str) -> Result<String> {
        let workspace = self.conversation_workspace(conversation)?;
        let state = prompt::state_of_project(&quoting::state_of(&workspace));
        let mcp_tools = self.mcp_tools_under(&self.terms(conversation)?, &workspace);
        Ok(state + &prompt::project_context(&self.context(&workspace, MAX_TREE_BYTES, &mcp_tools)?))
    }

    /// The servers of `mcp_tools` add their instructions to the guidance.
    fn context(&self, workspace: &Workspace, tree_bytes: usize, mcp_tools: &[Declaration]) -> Result<Context> {
        let is_sandboxed = workspace.policy.mode == Mode::Auto && workspace.sandboxer().is_ok();
        Ok(Context {
            project: workspace.project.name(),
            system: workspace.shell()?.describe() + if is_sandboxed { SANDBOXED } else { "" },
            skills: workspace.skills().into_iter().map(|skill| (skill.name, skill.description)).collect(),
            tree: codedrop_tools::project_tree_within(&GuardedView::new(workspace, &[]), tree_bytes),
            guidance: [workspace.guidance(), self.services().mcp.guidance(workspace, mcp_tools)].concat(),
        })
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
}

/// The paths of those of `read` that are a whole file.
fn whole_files(read: &[(String, Excerpt)]) -> impl Iterator<Item = &str> {
    read.iter().filter(|(_, excerpt)| excerpt.total == Some(excerpt.count)).map(|(path, _)| path.as_str())
}
