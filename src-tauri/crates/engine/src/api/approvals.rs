//! The user's side of the questions that wait.

use std::time::Duration;

use super::Engine;
use crate::Result;
use crate::services::approvals::{ApprovalEvent, Heading, PendingApproval};
use crate::services::terms::TurnRules;
use crate::view::{Answer, Approval, ApprovalHead, Asker, Door, Error, ErrorCode, ProposedText, Question};

/// A draft may hold what is typed in the editor, with the text that it was opened on.
const MAX_DRAFT_BYTES: usize = 16 << 20;

impl Engine {
    /// The questions that wait, oldest first.
    pub fn approvals(&self) -> Vec<ApprovalHead> {
        self.services().approvals.heads()
    }

    pub fn approval(&self, id: &str) -> Result<Approval> {
        self.services().approvals.get(id)
    }

    /// The whole text that a waiting step would leave in one of its `editable` files.
    pub fn proposed_text(&self, id: &str, path: &str) -> Result<ProposedText> {
        self.services().approvals.text(id, path)
    }

    /// Answers a question. A yes counts only for the revision that the user saw. An edit returns once the question has
    /// its new revision; one that is refused, as for a character that the file's encoding lacks, changes nothing.
    pub fn answer(&self, id: &str, revision: u64, answer: Answer) -> Result<()> {
        self.services().approvals.answer(id, revision, answer)
    }

    /// Keeps what the user has ticked and typed, in the window's own form, until the question is answered.
    /// It comes back from [`Self::draft`], also when the turn asks again after a restart.
    pub fn keep_draft(&self, id: &str, draft: serde_json::Value) -> Result<()> {
        if draft.to_string().len() > MAX_DRAFT_BYTES {
            return Err(Error::new(
                ErrorCode::TooLarge,
                "What you have typed has more than 16 MB. Put the long part in a file of the project.",
            ));
        }
        let Some(turn) = self.services().approvals.keep_draft(id, draft.clone())? else { return Ok(()) };
        self.database().write(|tables| tables.set_draft(&turn, Some(&draft)))
    }

    /// What [`Self::keep_draft`] was last given for a question.
    pub fn draft(&self, id: &str) -> Result<Option<serde_json::Value>> {
        self.services().approvals.draft(id)
    }

    /// The width and height at which the user left the window that a door calls `name`.
    pub fn window_size(&self, name: &str) -> Result<Option<(u32, u32)>> {
        self.database().window_size(name)
    }

    /// Keeps a window's width and height for [`Self::window_size`].
    pub fn set_window_size(&self, name: &str, size: (u32, u32)) -> Result<()> {
        self.database().set_window_size(name, size)
    }

    /// Rejects what came in through the bridge, which is closing.
    pub fn withdraw_bridged(&self) {
        let is_bridged = |head: &ApprovalHead| TurnRules::for_door(head.asker.door).1.bridged;
        self.services().approvals.withdraw(is_bridged, "the user switched the bridge off");
    }

    /// Takes down the questions of the connector's clients, since it is closing.
    pub(super) fn withdraw_remote(&self) {
        let is_remote = |head: &ApprovalHead| TurnRules::for_door(head.asker.door).1.remote;
        self.services().approvals.withdraw(is_remote, "the user switched the connector off");
    }

    /// Asks whether the browser that shows `code` may connect.
    pub fn ask_to_pair(&self, name: &str, code: &str) -> Result<Pairing> {
        self.ask_to_admit(Door::Browser, None, name, code)
    }

    /// Asks whether the client that shows `code` may come in by `door`, to `project` or to all that are offered.
    pub(super) fn ask_to_admit(&self, door: Door, project: Option<&str>, name: &str, code: &str) -> Result<Pairing> {
        if !self.is_attended() {
            return Err(Error::nobody_to_ask());
        }
        let name = codedrop_protocol::one_line(name, 60);
        let asker = Asker { door, name: Some(name.clone()) };
        let project = project.map(|id| self.project(id)).transpose()?.map(Into::into);
        let heading = Heading { asker, project, turn: None, subject: name.clone() };
        let question = Question::Pair { name, code: code.into() };
        self.services().approvals.post(heading, question, Default::default(), None).map(Pairing)
    }
}

/// A browser that waits to be let in.
pub struct Pairing(PendingApproval);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PairingOutcome {
    Approved,
    Rejected,
    Expired,
}

impl Pairing {
    /// Waits for the user's answer, and takes the question down.
    pub fn wait(self, timeout: Duration) -> PairingOutcome {
        match self.0.wait_for(timeout) {
            Some(ApprovalEvent::Yes(..)) => PairingOutcome::Approved,
            Some(_) => PairingOutcome::Rejected,
            None => PairingOutcome::Expired,
        }
    }
}
