//! The questions that wait for the user.
//!
//! Whoever asks holds a [`PendingApproval`] and waits on it; the doors list the questions and answer them. So a question
//! can be revised or withdrawn while it waits, and any door that faces the user can answer it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use codedrop_history::{now, random_id};
use parking_lot::Mutex;
use serde_json::Value;

use crate::Result;
use crate::store::Events;
use crate::view::{
    Amendment, Answer, Approval, ApprovalHead, Asker, Choice, Error, ErrorCode, Event, ProjectLabel, ProposedText,
    Question,
};

/// By path: the texts of a step that the user may read whole and edit.
pub(crate) type ProposedTexts = BTreeMap<String, ProposedText>;

pub(crate) struct Approvals {
    slots: Mutex<Vec<Slot>>,
    events: Events,
}

struct Slot {
    approval: Approval,
    texts: ProposedTexts,
    /// What the user has ticked and typed so far.
    draft: Option<Value>,
    sender: Sender<ApprovalEvent>,
    /// It is hidden from the moment of its answer, and shown again only if it is revised.
    answered: bool,
}

/// What wakes whoever waits on a question.
pub(crate) enum ApprovalEvent {
    /// A yes to the question's revision with this number.
    Yes(u64, Choice),
    /// With the user's note.
    No(String),
    /// The editor waits until the sender is dropped, and takes what was sent on it as the outcome.
    Edit(Amendment, Sender<Result<()>>),
    FilesChanged,
    /// With the reason, for the model.
    Withdrawn(&'static str),
}

/// A question that is posted. Dropping it takes the question down.
pub(crate) struct PendingApproval {
    approvals: Arc<Approvals>,
    id: String,
    revision: u64,
    pub sender: Sender<ApprovalEvent>,
    inbox: Receiver<ApprovalEvent>,
}

/// Who asks about what.
pub(crate) struct Heading {
    pub asker: Asker,
    pub project: Option<ProjectLabel>,
    pub turn: Option<String>,
    pub subject: String,
}

impl Approvals {
    pub fn new(events: Events) -> Self {
        Self { slots: Mutex::default(), events }
    }

    /// Oldest first.
    pub fn heads(&self) -> Vec<ApprovalHead> {
        self.slots.lock().iter().filter(|slot| !slot.answered).map(|slot| slot.approval.head.clone()).collect()
    }

    pub fn get(&self, id: &str) -> Result<Approval> {
        self.with_open(id, |slot| Ok(slot.approval.clone()))
    }

    fn with_open<T>(&self, id: &str, act: impl FnOnce(&mut Slot) -> Result<T>) -> Result<T> {
        let mut slots = self.slots.lock();
        let slot = slots.iter_mut().find(|slot| slot.approval.head.id == id && !slot.answered);
        act(slot.ok_or_else(|| Error::unknown("approval"))?)
    }

    pub fn text(&self, id: &str, path: &str) -> Result<ProposedText> {
        self.with_open(id, |slot| slot.texts.get(path).cloned().ok_or_else(|| not_editable(path)))
    }

    pub fn draft(&self, id: &str) -> Result<Option<Value>> {
        self.with_open(id, |slot| Ok(slot.draft.clone()))
    }

    /// Gives the turn that asks, if one does.
    pub fn keep_draft(&self, id: &str, draft: Value) -> Result<Option<String>> {
        self.with_open(id, |slot| {
            slot.draft = Some(draft);
            Ok(slot.approval.head.turn.clone())
        })
    }

    pub fn answer(&self, id: &str, revision: u64, answer: Answer) -> Result<()> {
        let event = match answer {
            Answer::Approve { choice } => ApprovalEvent::Yes(revision, choice),
            Answer::Reject { note } => ApprovalEvent::No(note),
            Answer::Edit { amendment } => return self.amend(id, amendment),
        };
        self.with_open(id, |slot| {
            if let ApprovalEvent::Yes(_, choice) = &event {
                check_yes(&slot.approval, revision, choice)?;
            }
            slot.answered = slot.sender.send(event).is_ok();
            Ok(())
        })?;
        self.events.emit(Event::Approvals);
        Ok(())
    }

    /// Returns once the question shows the amendment, or with the reason why it cannot.
    fn amend(&self, id: &str, amendment: Amendment) -> Result<()> {
        let (reply, outcome) = channel();
        self.with_open(id, |slot| {
            if !matches!(slot.approval.question, Question::Step { .. }) {
                return Err(nothing_to_edit());
            }
            slot.sender.send(ApprovalEvent::Edit(amendment, reply)).map_err(|_| Error::unknown("approval"))
        })?;
        outcome.iter().last().unwrap_or_else(|| Err(Error::unknown("approval")))
    }

    pub fn withdraw(&self, unwanted: impl Fn(&ApprovalHead) -> bool, why: &'static str) {
        for slot in self.slots.lock().iter_mut().filter(|slot| unwanted(&slot.approval.head)) {
            slot.answered = slot.sender.send(ApprovalEvent::Withdrawn(why)).is_ok();
        }
        self.events.emit(Event::Approvals);
    }

    pub fn post(
        self: &Arc<Self>,
        heading: Heading,
        question: Question,
        texts: ProposedTexts,
        draft: Option<Value>,
    ) -> Result<PendingApproval> {
        let Heading { asker, project, turn, subject } = heading;
        let id = format!("a{}", random_id(8)?);
        let (sender, inbox) = channel();
        let head = ApprovalHead { id: id.clone(), revision: 1, created_at: now(), asker, project, turn, subject };
        let approval = Approval { head, question };
        self.slots.lock().push(Slot { approval, texts, draft, sender: sender.clone(), answered: false });
        self.events.emit(Event::Approvals);
        Ok(PendingApproval { approvals: self.clone(), id, revision: 1, sender, inbox })
    }
}

pub(crate) fn nothing_to_edit() -> Error {
    Error::new(ErrorCode::Invalid, "This question has no such text or command to edit.")
}

pub(crate) fn not_editable(path: &str) -> Error {
    let message = format!("`{path}` cannot be edited here: the step writes no text to it, or more than 2 MB.");
    Error::new(ErrorCode::Invalid, message)
}

fn check_yes(approval: &Approval, revision: u64, choice: &Choice) -> Result<()> {
    if revision != approval.head.revision {
        return Err(Error::new(
            ErrorCode::Stale,
            "The files have changed, and the question with them. Look at it again.",
        ));
    }
    let rewind = choice.rewind.clone().unwrap_or_default();
    if let Question::Undo { preview } = &approval.question
        && !rewind.force
        && preview.conflicts.iter().any(|conflict| !rewind.keep.contains(&conflict.path))
    {
        let message = "Some files have changed since. Forcing it keeps their newer versions as a backup.";
        return Err(Error::new(ErrorCode::Conflict, message));
    }
    Ok(())
}

impl PendingApproval {
    /// The next event. A yes to an earlier revision is passed over.
    pub fn wait(&self) -> ApprovalEvent {
        let mut events = self.inbox.iter();
        let current = events.find(|event| !matches!(event, ApprovalEvent::Yes(seen, _) if *seen != self.revision));
        current.unwrap_or(ApprovalEvent::Withdrawn("CodeDrop is closing"))
    }

    /// The next event of a question that is never revised, if one comes in time.
    pub fn wait_for(&self, timeout: Duration) -> Option<ApprovalEvent> {
        self.inbox.recv_timeout(timeout).ok()
    }

    /// Replaces the question, which voids any yes to the one before. With no `texts`, it keeps those that it has.
    pub fn revise(&mut self, question: Question, texts: Option<ProposedTexts>) {
        self.revision += 1;
        if let Some(slot) = self.approvals.slots.lock().iter_mut().find(|slot| slot.approval.head.id == self.id) {
            slot.approval.question = question;
            if let Some(texts) = texts {
                slot.texts = texts;
            }
            slot.approval.head.revision = self.revision;
            slot.answered = false;
        }
        self.approvals.events.emit(Event::Approvals);
    }
}

impl Drop for PendingApproval {
    fn drop(&mut self) {
        self.approvals.slots.lock().retain(|slot| slot.approval.head.id != self.id);
        self.approvals.events.emit(Event::Approvals);
    }
}
