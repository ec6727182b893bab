//! `review_changes`: all that is uncommitted, with a checklist.

use codedrop_protocol::{Call, Output};

use crate::agent::Errand;
use crate::git::{Patch, Status, diff_words, status_words};
use crate::{Effect, Planned, Printed, Then, View};

pub(super) fn review_changes(_: &Call) -> Planned<Effect> {
    let commands = |_: &dyn View| Ok([status_words(), vec![diff_words(Some("HEAD"), "")]].concat());
    Ok(Effect::Git { commands: Box::new(commands), look: Box::new(errand) })
}

fn errand(printed: &[Printed], view: &dyn View) -> Planned<Then> {
    let status = Status::new(printed)?;
    // Before the first commit there is no `HEAD`, and every file is new.
    let mut patch = if status.has_commit() { Patch::new(&printed[2], view)? } else { Patch::default() };
    for entry in status.entries.iter().filter(|entry| entry.code[0] == b'?' || !status.has_commit()) {
        if view.exists(&entry.path) && !view.is_folder(&entry.path) {
            patch.add_new(&entry.path, view);
        }
    }
    if !patch.has_files() {
        return Ok(Then::Say(Output::from("There is no uncommitted change to review.").then(patch.show())));
    }
    let request = Output::from(include_str!("../../prompts/review.md").trim_end()).then(patch.show());
    Ok(Then::Ask(Errand { prompt: request.render(), agent: None, otherwise: Some(request) }))
}
