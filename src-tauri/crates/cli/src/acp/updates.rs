//! The agent's events, as the updates that an editor shows.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use agent_client_protocol::v1::schema::{
    ContentChunk, Diff, SessionId, SessionNotification, SessionUpdate, ToolCall, ToolCallContent, ToolCallId,
    ToolCallLocation, ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields, ToolKind,
};
use codedrop_agent::{Event, Observer, Past};
use codedrop_engine::random_id;
use codedrop_engine::view::{Action, CallLabel, CallResult, Ending, FileDiff, Hunk, LineKind, Status};
use codedrop_protocol::{Class, Trait, fenced, one_line};
use codedrop_words::t;
use parking_lot::Mutex;

use super::Editor;
use crate::render::Page;

/// The way to one session's view in the editor.
pub(super) struct Updates {
    pub editor: Editor,
    /// An agent needs its observer before it has a session.
    session: OnceLock<SessionId>,
    root: PathBuf,
    open_call: Mutex<Option<OpenCall>>,
}

/// The call that has started and not ended.
struct OpenCall {
    id: ToolCallId,
    label: CallLabel,
    /// What its step has written.
    changed: Vec<FileDiff>,
}

impl Updates {
    pub fn new(editor: Editor, root: PathBuf) -> Self {
        Self { editor, session: OnceLock::new(), root, open_call: Mutex::default() }
    }

    pub fn address_to(&self, session: SessionId) {
        self.session.get_or_init(|| session);
    }

    pub fn session(&self) -> SessionId {
        self.session.get().cloned().unwrap_or_else(|| SessionId::new(""))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn open_call(&self) -> Option<(ToolCallId, CallLabel)> {
        self.open_call.lock().as_ref().map(|call| (call.id.clone(), call.label.clone()))
    }

    /// An editor that has gone is noticed where its input ends.
    pub fn send(&self, update: SessionUpdate) {
        let _ = self.editor.send_notification(SessionNotification::new(self.session(), update));
    }

    pub fn say(&self, text: String) {
        self.send(SessionUpdate::AgentMessageChunk(ContentChunk::new(text.into())));
    }

    /// Tells of a call, and gives its id.
    pub fn announce(
        &self,
        tool: &str,
        summary: &str,
        status: ToolCallStatus,
        content: Vec<ToolCallContent>,
    ) -> ToolCallId {
        let id = ToolCallId::new(format!("call_{}", random_id(8).unwrap_or_default()));
        let title = format!("{tool} {summary}").trim().to_owned();
        self.send(SessionUpdate::ToolCall(
            ToolCall::new(id.clone(), title).kind(kind_of(tool)).status(status).content(content),
        ));
        id
    }

    pub fn update(&self, id: ToolCallId, fields: ToolCallUpdateFields) {
        self.send(SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(id, fields)));
    }

    pub fn replay(&self, past: Past<'_>) {
        match past {
            Past::Request(text) => self.send(SessionUpdate::UserMessageChunk(ContentChunk::new(text.into()))),
            Past::Said(text) => self.say(text.into()),
            Past::Call(call, result) => {
                let has_failed = [Status::Error, Status::Denied, Status::Skipped]
                    .iter()
                    .any(|status| result.strip_prefix(status.as_str()).is_some_and(|rest| rest.starts_with(": ")));
                let status = if has_failed { ToolCallStatus::Failed } else { ToolCallStatus::Completed };
                let summary =
                    codedrop_engine::bind(&call.name, call.arguments.as_str().into()).call.map(|it| it.summary());
                self.announce(&call.name, &summary.unwrap_or_default(), status, as_text(result));
            }
            _ => {}
        }
    }

    /// A diff for each hunk. What a diff cannot say, such as a new name or an encoding, is a line of text.
    pub fn diffs(&self, files: &[FileDiff]) -> Vec<ToolCallContent> {
        let mut content = Vec::new();
        for file in files {
            let is_plain = matches!(file.action, Action::Create | Action::Modify) && file.encoding.is_none();
            if file.hunks.is_empty() || !is_plain {
                let mut page = Page::plain();
                page.file_heading(file);
                content.extend(as_text(&page.text));
            }
            for hunk in &file.hunks {
                let old = (file.action != Action::Create).then(|| side(hunk, LineKind::Remove));
                content.push(ToolCallContent::Diff(
                    Diff::new(self.path_of(file), side(hunk, LineKind::Add)).old_text(old),
                ));
            }
        }
        content
    }

    pub fn locations(&self, files: &[FileDiff]) -> Vec<ToolCallLocation> {
        files.iter().map(|file| ToolCallLocation::new(self.path_of(file))).collect()
    }

    fn path_of(&self, file: &FileDiff) -> PathBuf {
        file.path.split('/').fold(self.root.clone(), |path, part| path.join(part))
    }

    fn end_call(&self, result: &CallResult) {
        let Some(OpenCall { id, changed, .. }) = self.open_call.lock().take() else { return };
        let content = [self.diffs(&changed), as_text(&result.output)].concat();
        let fields = ToolCallUpdateFields::new().status(status_of(result.status)).content(content);
        self.update(id, fields.locations(self.locations(&changed)));
    }
}

impl Observer for Updates {
    fn tell(&self, event: Event) {
        match event {
            Event::Text(text) => self.say(text),
            Event::Thinking(text) => self.send(SessionUpdate::AgentThoughtChunk(ContentChunk::new(text.into()))),
            Event::CallStarted(label) => {
                let id = self.announce(&label.tool, &label.summary, ToolCallStatus::InProgress, Vec::new());
                *self.open_call.lock() = Some(OpenCall { id, label, changed: Vec::new() });
            }
            Event::Changed(files) => {
                if let Some(call) = self.open_call.lock().as_mut() {
                    call.changed = files;
                }
            }
            Event::CallEnded(_, result) => self.end_call(&result),
            Event::Checked(check) => {
                self.announce(
                    &check.name,
                    &one_line(&check.subject, 160),
                    status_of(check.status),
                    as_text(&check.output),
                );
            }
            Event::Retrying { cause, wait } => {
                self.say(format!("\n\n{}\n\n", t!("api.retrying", cause, seconds = wait.as_secs_f32())));
            }
            Event::Progress(text) | Event::Warning(text) => self.say(format!("\n\n{text}\n\n")),
            Event::Busy(_) | Event::ReplyEnded | Event::Printed(_) | Event::Subagent { .. } => {}
        }
    }
}

/// An editor reads content as Markdown, so a file's or a command's text is fenced.
pub(super) fn as_text(text: &str) -> Vec<ToolCallContent> {
    if text.trim().is_empty() { Vec::new() } else { vec![fenced(text.trim_matches('\n')).into()] }
}

/// The text of a hunk before its change, or after it.
fn side(hunk: &Hunk, kind: LineKind) -> String {
    let lines = hunk.lines.iter().filter(|line| line.kind == kind || line.kind == LineKind::Context);
    lines.flat_map(|line| [line.text.as_str(), if line.ending == Ending::None { "" } else { "\n" }]).collect()
}

fn status_of(status: Status) -> ToolCallStatus {
    if status == Status::Ok { ToolCallStatus::Completed } else { ToolCallStatus::Failed }
}

fn kind_of(tool: &str) -> ToolKind {
    let Some(declaration) = codedrop_tools::find(tool).map(|tool| &tool.declaration) else { return ToolKind::Other };
    match declaration.class {
        Class::Read if declaration.has(Trait::OpenWorld) => ToolKind::Fetch,
        Class::Read => ToolKind::Read,
        Class::Change => ToolKind::Edit,
        Class::Command => ToolKind::Execute,
        Class::Action => ToolKind::Other,
    }
}
