//! The engine's questions, as an editor's permission requests. The protocol has no hunks, so an answer is for a whole step.

use std::collections::HashSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    PermissionOption, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest, ToolCallId,
    ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields,
};
use codedrop_agent::Stop;
use codedrop_engine::view::{Answer, Approval, ApprovalHead, Choice, Question, Reason, Scope, Step};
use codedrop_words::{mode_name, t, why};

use super::session::EditorSession;
use super::updates::{Updates, as_text};
use crate::render::Page;

const INTERVAL: Duration = Duration::from_millis(40);
const ONCE: &str = "allow_once";
const ALWAYS: &str = "allow_always";
const REJECT: &str = "reject_once";

/// Puts the session's questions to the editor, each revision once, until `ended` is disconnected.
pub(super) fn attend(session: &EditorSession, ended: &Receiver<()>) {
    let mut asked = HashSet::new();
    while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
        for head in session.engine.approvals() {
            if !asked.contains(&(head.id.clone(), head.revision))
                && let Some(call) = asking_call(session, &head)
                && let Ok(approval) = session.engine.approval(&head.id)
            {
                asked.insert((head.id, approval.head.revision));
                ask(session, call, approval);
            }
        }
    }
}

/// The call that a question belongs to, if that is this session's and the editor has been told of it.
fn asking_call(session: &EditorSession, head: &ApprovalHead) -> Option<ToolCallId> {
    let (id, label) = session.updates.open_call()?;
    let turn = session.engine.turn(head.turn.as_ref()?).ok()?;
    let is_its = if turn.conversation == session.conversation {
        turn.calls.get(turn.results.len()).is_some_and(|call| call.fingerprint == label.fingerprint)
    } else {
        // A subagent has a conversation of its own, in its parent's task.
        session.engine.current_task(&session.conversation).ok()??.id == turn.task
    };
    is_its.then_some(id)
}

fn ask(session: &EditorSession, call: ToolCallId, Approval { head, question }: Approval) {
    let updates = &session.updates;
    let mut page = Page::plain();
    let mut fields = ToolCallUpdateFields::new();
    let mut rules = Vec::new();
    let shown = match question {
        Question::Step { step } => {
            page.step(&Step { files: Vec::new(), ..step.clone() });
            for reason in step.reasons.iter().filter(|decision| !matches!(decision.reason, Reason::Mode { .. })) {
                page.text += &format!("{}\n", t!("step.because", reason = why(reason)));
            }
            fields = fields.locations(updates.locations(&step.files));
            rules = step.rules;
            updates.diffs(&step.files)
        }
        Question::Undo { preview } => {
            page.conflicts(&preview);
            updates.diffs(&preview.files)
        }
        Question::Plan { plan, mode } => vec![plan.into(), t!("ask.plan", mode = mode_name(mode)).into()],
        Question::Pair { .. } => return,
    };
    let fields = fields.content([shown, as_text(&page.text)].concat());
    let engine = session.engine.clone();
    request(updates, ToolCallUpdate::new(call, fields), &rules, move |choice| {
        let reject = || Answer::Reject { note: String::new() };
        // A no holds for any revision, and this one may be out of date: the editor is then being asked anew.
        let is_current = || engine.approval(&head.id).is_ok_and(|now| now.head.revision == head.revision);
        let answer = choice.map_or_else(reject, |choice| Answer::Approve { choice });
        // A yes that is refused, as for an undo with conflicts, must not leave the question waiting.
        if is_current() && engine.answer(&head.id, head.revision, answer).is_err() && is_current() {
            let _ = engine.answer(&head.id, head.revision, reject());
        }
    });
}

/// Shows what a slash command is about to do, and gives whether the user said yes.
pub(super) fn confirm(updates: &Updates, text: &str, stop: Stop<'_>) -> bool {
    let id = updates.announce("", &t!("acp.confirm"), ToolCallStatus::Pending, as_text(text));
    let (sender, receiver) = channel();
    let call = ToolCallUpdate::new(id.clone(), ToolCallUpdateFields::new().content(as_text(text)));
    request(updates, call, &[], move |choice| _ = sender.send(choice.is_some()));
    let is_confirmed = loop {
        match receiver.recv_timeout(INTERVAL) {
            Err(RecvTimeoutError::Timeout) if !stop() => {}
            answer => break answer == Ok(true),
        }
    };
    let status = if is_confirmed { ToolCallStatus::Completed } else { ToolCallStatus::Failed };
    updates.update(id, ToolCallUpdateFields::new().status(status));
    is_confirmed
}

/// Asks the editor. `take` gets the details of a yes, or `None` for anything else. `rules` are what Always would save.
fn request(
    updates: &Updates,
    call: ToolCallUpdate,
    rules: &[String],
    take: impl FnOnce(Option<Choice>) + Send + 'static,
) {
    let mut options = vec![PermissionOption::new(ONCE, t!("acp.allow"), PermissionOptionKind::AllowOnce)];
    if !rules.is_empty() {
        let name = t!("acp.always", rules = rules.join(", "));
        options.push(PermissionOption::new(ALWAYS, name, PermissionOptionKind::AllowAlways));
    }
    options.push(PermissionOption::new(REJECT, t!("acp.reject"), PermissionOptionKind::RejectOnce));
    let sent = updates.editor.send_request(RequestPermissionRequest::new(updates.session(), call, options));
    // It fails only once the editor has gone, which cancels the work.
    let _ = sent.on_receiving_result(move |response| async move {
        take(match response.map(|response| response.outcome) {
            Ok(RequestPermissionOutcome::Selected(it)) if &*it.option_id.0 == ONCE => Some(Choice::default()),
            Ok(RequestPermissionOutcome::Selected(it)) if &*it.option_id.0 == ALWAYS => {
                Some(Choice { always: Some(Scope::Conversation), ..Choice::default() })
            }
            _ => None,
        });
        Ok(())
    });
}
