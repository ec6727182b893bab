//! `review_changes`: all that is uncommitted, with a checklist.

use codedrop_protocol::{Call, Output};

use crate::agent::Errand;
use crate::git::{Patch, Status, uncommitted_words};
use crate::{Effect, Planned, Printed, Then, View};

pub(super) fn review_changes(_: &Call) -> Planned<Effect> {
    let commands = |_: &dyn View| Ok(uncommitted_words());
    Ok(Effect::Git { commands: Box::new(commands), look: Box::new(errand) })
}

fn errand(printed: &[Printed], view: &dyn View) -> Planned<Then> {
    let patch = Patch::uncommitted(&Status::new(printed)?, &printed[2], view)?;
    if !patch.has_files() {
        return Ok(Then::Say(Output::from("There is no uncommitted change to review.").then(patch.show())));
    }
    let request = Output::from(include_str!("../../prompts/review.md").trim_end()).then(patch.show());
    Ok(Then::Ask(Errand { prompt: request.render(), agent: None, otherwise: Some(request) }))
}
