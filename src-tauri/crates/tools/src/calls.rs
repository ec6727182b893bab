//! Calls that arrive as data, or that CodeDrop makes itself. They are here so that no other crate names a tool.

use std::sync::LazyLock;

use codedrop_protocol::{Declaration, FoundCall};
use serde_json::{Value, json};

use crate::{all, find};

/// The declaration of every tool, for finding calls in a reply.
pub fn declarations() -> &'static [&'static Declaration] {
    static DECLARATIONS: LazyLock<Vec<&Declaration>> =
        LazyLock::new(|| all().iter().map(|tool| &tool.declaration).collect());
    &DECLARATIONS
}

/// Checks a structured call against its tool's declaration. A faulty one comes back with its correction.
pub fn bind(name: &str, arguments: Value) -> FoundCall {
    codedrop_protocol::bind(name, arguments, declarations())
}

/// The call that creates a file, and never overwrites one.
pub fn creation(path: &str, content: &str) -> FoundCall {
    bind("create_file", json!({ "path": path, "content": content }))
}

/// The tool that a model most often uses for a kind of effect, to try the rules against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Typical {
    Read,
    Change,
    Command,
}

impl Typical {
    /// The tool's name, then its aliases.
    pub fn names(self) -> Vec<&'static str> {
        let name = match self {
            Self::Read => "read_file",
            Self::Change => "edit_file",
            Self::Command => "run_command",
        };
        find(name).into_iter().flat_map(|tool| tool.declaration.names()).collect()
    }
}
