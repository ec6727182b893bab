//! What is kept of a proposal that has not landed: the user's edits to it, and changes that wait for another.

use std::collections::BTreeMap;

use codedrop_protocol::{Call, Section};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The user's edits to the step that waits.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UserEdits {
    /// By path.
    pub files: BTreeMap<String, EditedText>,
    /// Each command's line, by its call's place in the turn.
    pub commands: BTreeMap<usize, String>,
}

impl UserEdits {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.commands.is_empty()
    }
}

/// The whole text of a file, as the model's calls would leave it and as the user wants it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct EditedText {
    pub proposed: String,
    pub edited: String,
}

/// The sound changes of a step in which one failed. They wait for the model to send that one again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct HeldStep {
    pub task: String,
    pub held_at: i64,
    /// The model has since sent a reply with no call, and so has handed back to the user.
    pub lapsed: bool,
    /// The model's own sentence about the step.
    pub said: String,
    /// Some of it was read from a rendered page.
    pub from_page: bool,
    /// The calls before the one that failed, and those after it.
    pub before: Vec<HeldCall>,
    pub after: Vec<HeldCall>,
    /// The paths that the failed call touched.
    pub awaited: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct HeldCall {
    pub tool: String,
    args: Map<String, Value>,
    /// Pairs of a search and its replacement.
    sections: Vec<(String, String)>,
}

impl HeldCall {
    pub fn new(tool: &str, call: &Call) -> Self {
        let sections = call.sections.iter().map(|section| (section.search.clone(), section.replace.clone()));
        Self { tool: tool.into(), args: call.args.clone(), sections: sections.collect() }
    }

    pub fn call(&self) -> Call {
        let sections = self.sections.iter().cloned().map(|(search, replace)| Section { search, replace });
        Call { args: self.args.clone(), sections: sections.collect() }
    }
}
