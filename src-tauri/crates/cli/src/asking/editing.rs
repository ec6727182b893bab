//! Has the user edit a proposed text or command in their own editor.

use anyhow::Result;
use codedrop_engine::Engine;
use codedrop_engine::view::{Amendment, Answer, ApprovalHead};

use crate::console::external;
use crate::session::Interrupts;

/// Its ending tells an editor which grammar to use.
const COMMAND_FILE: &str = if cfg!(windows) { "command.ps1" } else { "command.sh" };

#[derive(Clone, PartialEq, Eq)]
pub enum Target {
    File(String),
    /// The user's earlier text for a file that has changed on disk since.
    SetAside(String),
    /// With its index in the step, and its line.
    Command(usize, String),
}

#[derive(Default)]
pub struct Editing {
    /// An edit that the engine refused, with the id of its question. The editor opens on it again.
    refused: Option<(String, Target, String)>,
}

impl Editing {
    /// Gives whether the question has a new revision. An edit approves nothing.
    pub fn edit(
        &mut self,
        engine: &Engine,
        head: &ApprovalHead,
        target: Target,
        interrupts: &Interrupts,
    ) -> Result<bool> {
        let (name, from, set_aside) = match &target {
            Target::File(path) => (path.as_str(), engine.proposed_text(&head.id, path)?.text, None),
            Target::SetAside(path) => {
                let proposed = engine.proposed_text(&head.id, path)?;
                (path.as_str(), proposed.text, proposed.set_aside)
            }
            Target::Command(_, line) => (COMMAND_FILE, line.clone(), None),
        };
        let refused = self.refused.as_ref().filter(|(id, known, _)| *id == head.id && *known == target);
        let start = refused.map(|(.., text)| text).or(set_aside.as_ref()).unwrap_or(&from);
        let to = external::edit(name, start, interrupts)?;
        self.refused = None;
        if to == from {
            return Ok(false);
        }
        let amendment = match target.clone() {
            Target::File(path) | Target::SetAside(path) => Amendment::File { path, from, to: to.clone() },
            Target::Command(index, _) => Amendment::Command { index, line: to.trim().into() },
        };
        let answered = engine.answer(&head.id, head.revision, Answer::Edit { amendment });
        if answered.is_err() {
            self.refused = Some((head.id.clone(), target, to));
        }
        Ok(answered.map(|()| true)?)
    }
}
