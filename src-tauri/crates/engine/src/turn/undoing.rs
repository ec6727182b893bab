//! Undo that is asked for from outside the app: by a model, or from a card in the chat.

use codedrop_history::Durability;
use codedrop_protocol::one_line;
use codedrop_tools::Refusal;

use super::runner::{Ended, Runner};
use crate::approvals::{Heading, Heard, Ticket};
use crate::view::{
    Choice, Decision, Error, ErrorCode, Question, Reason, Rewind, RewindChoice, RewindPreview, Turn, TurnState,
    UndoState, Verdict,
};
use crate::workspace::Workspace;
use crate::{Engine, Result};

fn subject(preview: &RewindPreview) -> String {
    preview.files.first().map(|file| file.path.clone()).unwrap_or_default()
}

/// The user's choice, bound to the preview that they saw.
fn bound(choice: Choice, preview: &RewindPreview) -> RewindChoice {
    RewindChoice { fingerprint: Some(preview.fingerprint.clone()), ..choice.rewind.unwrap_or_default() }
}

impl Runner {
    /// It is judged like any other change to the same paths, and only the user can force it.
    pub fn undo(&mut self, workspace: &Workspace, names: &[&str], count: usize) -> std::result::Result<Ended, Ended> {
        let (engine, rewind) =
            (self.engine.clone(), Rewind::UndoLast { count, conversation: Some(self.conversation.id.clone()) });
        let history = engine.store().history(&workspace.root);
        let preview = history.preview(&rewind).map_err(|error| match error {
            codedrop_history::Error::Nothing(_) => Refusal::error("This conversation has no change to undo.").into(),
            error => Ended::from(error),
        })?;
        let judge = workspace.policy.judge(names);
        let entries = history.rewound_entries(&rewind)?.into_iter();
        let decisions = entries.map(|entry| judge.change(&workspace.place_at(&entry.path)));
        let from_page = self.is_from_page().then(|| Decision::new(Verdict::Ask, Reason::UserDecides, "undo_last"));
        let decision = Decision::strictest(decisions.chain(from_page)).unwrap_or_else(|| judge.harmless_call());
        let choice = match decision.verdict {
            Verdict::Deny => return Err(Ended::denied_by(&decision)),
            Verdict::Allow => Choice::default(),
            Verdict::Ask => {
                let answer = self.confirm(workspace, &subject(&preview), Question::Undo { preview: preview.clone() });
                answer.map_err(|refusal| Ended::from(refusal).because(&decision))?
            }
        };
        let choice = bound(choice, &preview);
        self.begin_acting(1, Durability::Lazy)?;
        let undone = engine
            .rewind(&self.record.project, &rewind, &choice)
            .inspect_err(|_| self.record.progress.halted = true)?;
        let paths: Vec<_> = preview
            .files
            .iter()
            .map(|file| file.path.as_str())
            .filter(|path| !choice.keep.iter().any(|kept| kept == path))
            .collect();
        let all = if undone.len() < count { ", which is all there were" } else { "" };
        let said = format!(
            "Changes undone: {}{all}. Read these again before you change them: {}",
            undone.len(),
            one_line(&paths.join(", "), 600)
        );
        Ok(Ended { partial: !choice.keep.is_empty(), ..Ended::ok(said) }.because(&decision))
    }
}

impl Engine {
    /// Asks the user, in the app, whether to undo a turn's changes. The page that asked cannot answer.
    pub fn ask_to_undo(&self, id: &str) -> Result<Turn> {
        let turn = self.turn(id)?;
        if turn.undo == UndoState::Asking {
            return self.show_turn(id);
        } else if turn.state != TurnState::Done {
            return Err(Error::new(ErrorCode::Invalid, "The turn is still going. Stop it first."));
        }
        let conversation = self.conversation(&turn.conversation)?;
        let (project, rewind) = (conversation.project.id.clone(), Rewind::UndoTurn { turn: turn.id.clone() });
        let preview = self.preview_rewind(&project, &rewind)?;
        let heading = Heading {
            asker: conversation.asker,
            project: Some(conversation.project),
            turn: Some(turn.id.clone()),
            subject: subject(&preview),
        };
        let ticket = self.ask(heading, Question::Undo { preview: preview.clone() })?;
        self.touch_turn(id);
        let (engine, asking) = (self.clone(), self.turn(id));
        std::thread::spawn(move || {
            if let Err(error) = engine.await_undo(ticket, &project, &rewind, preview) {
                tracing::warn!("undo of turn {}: {error}", turn.id);
            }
            engine.touch_turn(&turn.id);
        });
        asking
    }

    fn await_undo(&self, mut ticket: Ticket, project: &str, rewind: &Rewind, mut preview: RewindPreview) -> Result<()> {
        while let Heard::Yes(choice) = ticket.wait() {
            match self.rewind(project, rewind, &bound(choice, &preview)) {
                Err(error) if matches!(error.code, ErrorCode::Stale | ErrorCode::Conflict) => {
                    preview = self.preview_rewind(project, rewind)?
                }
                done => return done.map(drop),
            }
            ticket.revise(Question::Undo { preview: preview.clone() });
        }
        Ok(())
    }
}
