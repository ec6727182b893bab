//! The questions that wait for the user.
//!
//! Whoever asks holds a [`Ticket`] and waits on it; the doors list the questions and answer them. So a question can
//! be revised or withdrawn while it waits, and any door that faces the user can answer it.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use codedrop_history::{now, random_id};

use crate::view::{
    Answer, Approval, ApprovalHead, Asker, Choice, Door, Error, ErrorCode, Event, ProjectLabel, Question,
};
use crate::{Engine, Result, locked};

#[derive(Default)]
pub(crate) struct Board(Mutex<Vec<Slot>>);

struct Slot {
    approval: Approval,
    signals: Sender<Signal>,
    /// It is hidden from the moment of its answer, and shown again only if it is revised.
    answered: bool,
}

pub(crate) enum Signal {
    Answer(u64, Answer),
    FilesChanged,
    /// With the reason, for the model.
    Withdrawn(&'static str),
}

pub(crate) enum Heard {
    Yes(Choice),
    /// With the user's note.
    No(String),
    FilesChanged,
    Withdrawn(&'static str),
}

/// A question on the board. Dropping it takes the question down.
pub(crate) struct Ticket {
    engine: Engine,
    id: String,
    revision: u64,
    pub signals: Sender<Signal>,
    inbox: Receiver<Signal>,
}

/// Who asks about what.
pub(crate) struct Heading {
    pub asker: Asker,
    pub project: Option<ProjectLabel>,
    pub turn: Option<String>,
    pub subject: String,
}

impl Engine {
    /// Oldest first.
    pub fn approvals(&self) -> Vec<ApprovalHead> {
        locked(&self.0.board.0).iter().filter(|slot| !slot.answered).map(|slot| slot.approval.head.clone()).collect()
    }

    pub fn approval(&self, id: &str) -> Result<Approval> {
        let slots = locked(&self.0.board.0);
        let slot = slots.iter().find(|slot| slot.approval.head.id == id && !slot.answered);
        slot.map(|slot| slot.approval.clone()).ok_or_else(|| Error::unknown("approval"))
    }

    /// A yes counts only for the revision that the user saw. No HTTP route may call this.
    pub fn answer(&self, id: &str, revision: u64, answer: Answer) -> Result<()> {
        let mut slots = locked(&self.0.board.0);
        let slot = slots
            .iter_mut()
            .find(|slot| slot.approval.head.id == id && !slot.answered)
            .ok_or_else(|| Error::unknown("approval"))?;
        if let Answer::Approve { choice } = &answer {
            let rewind = choice.rewind.clone().unwrap_or_default();
            if revision != slot.approval.head.revision {
                return Err(Error::new(
                    ErrorCode::Stale,
                    "The files have changed, and the question with them. Look at it again.",
                ));
            } else if let Question::Undo { preview } = &slot.approval.question
                && !rewind.force
                && preview.conflicts.iter().any(|conflict| !rewind.keep.contains(&conflict.path))
            {
                return Err(Error::new(
                    ErrorCode::Conflict,
                    "Some files have changed since. Forcing it keeps their newer versions as a backup.",
                ));
            }
        }
        slot.answered = slot.signals.send(Signal::Answer(revision, answer)).is_ok();
        drop(slots);
        self.emit(Event::Approvals);
        Ok(())
    }

    /// Rejects what came in through the bridge, which is closing.
    pub fn withdraw_bridged(&self) {
        self.withdraw(|head| matches!(head.asker.door, Door::Browser | Door::Mcp), "the user switched the bridge off");
    }

    pub(crate) fn withdraw(&self, unwanted: impl Fn(&ApprovalHead) -> bool, why: &'static str) {
        for slot in locked(&self.0.board.0).iter_mut().filter(|slot| unwanted(&slot.approval.head)) {
            slot.answered = slot.signals.send(Signal::Withdrawn(why)).is_ok();
        }
        self.emit(Event::Approvals);
    }

    pub(crate) fn ask(&self, heading: Heading, question: Question) -> Result<Ticket> {
        if !self.is_attended() {
            return Err(Error::new(
                ErrorCode::NoWindow,
                "There is nobody to ask. Start the desktop app, or `codedrop serve` in a terminal.",
            ));
        }
        let Heading { asker, project, turn, subject } = heading;
        let (id, (signals, inbox)) = (format!("a{}", random_id(8)?), channel());
        let head = ApprovalHead { id: id.clone(), revision: 1, created_at: now(), asker, project, turn, subject };
        locked(&self.0.board.0).push(Slot {
            approval: Approval { head, question },
            signals: signals.clone(),
            answered: false,
        });
        self.emit(Event::Approvals);
        Ok(Ticket { engine: self.clone(), id, revision: 1, signals, inbox })
    }

    /// Asks whether the browser that shows `code` may connect.
    pub fn ask_to_pair(&self, name: &str, code: &str) -> Result<Pairing> {
        let name = codedrop_protocol::one_line(name, 60);
        let heading = Heading {
            asker: Asker { door: Door::Browser, name: Some(name.clone()) },
            project: None,
            turn: None,
            subject: name.clone(),
        };
        self.ask(heading, Question::Pair { name, code: code.into() }).map(Pairing)
    }
}

impl Ticket {
    pub fn wait(&self) -> Heard {
        loop {
            if let Some(heard) = self.heard(self.inbox.recv().unwrap_or(Signal::Withdrawn("CodeDrop is closing"))) {
                return heard;
            }
        }
    }

    fn heard(&self, signal: Signal) -> Option<Heard> {
        match signal {
            Signal::Answer(revision, Answer::Approve { choice }) => {
                (revision == self.revision).then_some(Heard::Yes(choice))
            }
            Signal::Answer(_, Answer::Reject { note }) => Some(Heard::No(note)),
            Signal::FilesChanged => Some(Heard::FilesChanged),
            Signal::Withdrawn(why) => Some(Heard::Withdrawn(why)),
        }
    }

    /// Replaces the question, which voids any yes to the one before.
    pub fn revise(&mut self, question: Question) {
        self.revision += 1;
        if let Some(slot) = locked(&self.engine.0.board.0).iter_mut().find(|slot| slot.approval.head.id == self.id) {
            (slot.approval.question, slot.approval.head.revision, slot.answered) = (question, self.revision, false);
        }
        self.engine.emit(Event::Approvals);
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        locked(&self.engine.0.board.0).retain(|slot| slot.approval.head.id != self.id);
        self.engine.emit(Event::Approvals);
    }
}

/// A browser that waits to be let in.
pub struct Pairing(Ticket);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PairingOutcome {
    Approved,
    Rejected,
    Expired,
}

impl Pairing {
    pub fn wait(self, patience: Duration) -> PairingOutcome {
        match self.0.inbox.recv_timeout(patience).map(|signal| self.0.heard(signal)) {
            Ok(Some(Heard::Yes(_))) => PairingOutcome::Approved,
            Ok(_) => PairingOutcome::Rejected,
            Err(_) => PairingOutcome::Expired,
        }
    }
}
