//! An undo that a card in the chat asks for. The page that asks cannot answer.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use codedrop_policy::Author;
use codedrop_project::Workspace;

use super::effects::undo;
use super::gate::{Gate, GateCaller};
use super::{Turns, news};
use crate::Result;
use crate::services::Services;
use crate::store::Conversation;
use crate::view::{Error, ErrorCode, Rewind};

struct Card<'a> {
    services: &'a Services,
    conversation: &'a Conversation,
    turn: &'a str,
    /// Lets the page's request be answered as soon as the question is posted.
    posted: Sender<Result<()>>,
}

impl GateCaller for Card<'_> {
    fn load(&self, _: Author) -> Result<Workspace> {
        let workspaces = &self.services.workspaces;
        // Plan mode binds the model, and it is the user who pressed the button.
        let conversation = Conversation { planning: Some(false), ..self.conversation.clone() };
        workspaces.under(&conversation, &workspaces.terms(&conversation))
    }

    fn set_waiting(&self, _: bool) -> Result<()> {
        self.services.database.touch_turn(self.turn);
        // Only the first word is listened to.
        let _ = self.posted.send(Ok(()));
        Ok(())
    }
}

impl Turns {
    /// The turns whose undo is being asked about or carried out. A page follows such a turn until it leaves this set.
    pub fn being_undone(&self) -> HashSet<String> {
        self.undoing.lock().clone()
    }

    /// Returns once the user is being asked whether to undo the changes of `turn`.
    pub fn ask_to_undo(self: &Arc<Self>, conversation: Conversation, turn: String) -> Result<()> {
        let rewind = Rewind::UndoTurn { turn: turn.clone() };
        // This gives the error its code if there is nothing to undo.
        let workspace = self.services.workspaces.of_project(&conversation.project)?;
        self.services.database.history(&workspace).preview(&rewind)?;
        if !self.services.workspaces.terms(&conversation).attended {
            return Err(Error::nobody_to_ask());
        }
        if !self.undoing.lock().insert(turn.clone()) {
            return Ok(());
        }
        let (posted, answer) = channel();
        let turns = self.clone();
        std::thread::spawn(move || {
            let services = &turns.services;
            let card = Card { services, conversation: &conversation, turn: &turn, posted };
            let gate = Gate {
                services,
                conversation: &conversation,
                turn: &turn,
                author: Author::Page,
                attended: true,
                said: String::new(),
                caller: &card,
            };
            let undone = gate.authorize(
                |workspace| undo::plan(services, workspace, &[], &rewind),
                |authorized| {
                    let (changes, kept) = undo::perform(services, &authorized)?;
                    Ok(news::tell_of_rewind(services, &changes, &kept)?)
                },
            );
            turns.undoing.lock().remove(&turn);
            if let Err(refused) = undone {
                let _ = card.posted.send(Err(Error::new(ErrorCode::Forbidden, refused.outcome.output.render())));
            }
            services.database.touch_turn(&turn);
        });
        answer.recv().unwrap_or(Ok(()))
    }
}
