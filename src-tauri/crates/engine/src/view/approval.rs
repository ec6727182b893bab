//! What the user is asked, and their answer.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{
    Asker, Confinement, Decision, Declined, FileDiff, Mode, ProjectLabel, Reason, RewindChoice, RewindPreview, Trust,
    WiderRule,
};

/// A question that waits for the user.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Approval {
    pub head: ApprovalHead,
    pub question: Question,
}

/// An approval without its diffs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct ApprovalHead {
    pub id: String,
    /// Grows when the question changes because the files did, or the user edited it. An answer names the revision that was seen.
    pub revision: u64,
    pub created_at: i64,
    pub asker: Asker,
    pub project: Option<ProjectLabel>,
    pub turn: Option<String>,
    /// The first path or command, or the browser's name.
    pub subject: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "the variants' fields are public, and only a few questions ever wait")]
pub enum Question {
    Step {
        step: Step,
    },
    /// May the model leave plan mode for `mode` and carry out `plan`?
    Plan {
        plan: String,
        mode: Mode,
    },
    Undo {
        preview: RewindPreview,
    },
    /// May this browser connect? It shows the same code.
    Pair {
        name: String,
        code: String,
    },
}

/// What one approval covers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
pub struct Step {
    /// The model's own sentence about it.
    pub said: String,
    pub files: Vec<FileDiff>,
    /// They run after the files are written.
    pub commands: Vec<StepCommand>,
    /// Paths whose contents would go to the model.
    pub reads: Vec<String>,
    /// What would leave the computer or the project: a request, a search, a call to an MCP server.
    pub actions: Vec<StepAction>,
    /// Why the user is asked.
    pub reasons: Vec<Decision>,
    pub warnings: Vec<Warning>,
    /// The rules that Always allow saves. Empty when no rule could allow this step.
    pub rules: Vec<String>,
    /// The rules that the user may choose in place of some of `rules`.
    pub wider: Vec<WiderRule>,
    /// Whether accepting edits for the task would spare the user questions such as this one.
    pub may_accept_edits: bool,
    /// What the project asks for, if trusting it could spare the user questions such as this one.
    pub trust: Option<Trust>,
    /// The files whose text can be edited. `Engine::proposed_text` gives it.
    pub editable: Vec<String>,
    /// The files whose text the user has edited. One that is back to what the disk has is not among `files`.
    pub edited: Vec<String>,
    /// Set while the step does not fit the files on disk. Approving then writes nothing and tells the model this.
    pub problem: Option<String>,
}

impl Step {
    /// Whether it asks for the mode's sake alone, so that one key may save its rules. A secret or a protected file is
    /// allowed only by a rule that the user has read.
    pub fn is_ordinary(&self) -> bool {
        self.reasons.iter().all(|decision| matches!(decision.reason, Reason::Mode { .. } | Reason::NoSandbox { .. }))
    }

    /// What Always allow saves if the user chooses these rules of `wider`.
    pub fn rules_with(&self, chosen: &[String]) -> Vec<String> {
        let chosen: Vec<_> = self.wider.iter().filter(|wider| chosen.contains(&wider.rule)).collect();
        let exact = self.rules.iter().filter(|rule| chosen.iter().all(|wider| !wider.replaces.contains(rule)));
        chosen.iter().map(|wider| &wider.rule).chain(exact).cloned().collect()
    }
}

/// The whole text that a step would leave in a file. Its lines end in LF, whatever the file's do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct ProposedText {
    pub text: String,
    /// The user's earlier text, if it is [set aside](Warning::EditSetAside).
    pub set_aside: Option<String>,
}

/// The user's own change to a step.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Amendment {
    /// The user was shown the [proposed text](ProposedText) `from`, and made `to` of it. If the proposal has changed
    /// since, the two are merged, and an overlap is refused as a `Conflict`.
    File { path: String, from: String, to: String },
    /// Another line for the step's command at `index`. It runs in the user's shell.
    Command { index: usize, line: String },
    /// Back to the model's text.
    RestoreFile { path: String },
    /// Back to the model's command.
    RestoreCommand { index: usize },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct StepCommand {
    pub line: String,
    /// Relative to the project.
    pub folder: String,
    pub timeout_seconds: u64,
    pub background: bool,
    pub coverage: Coverage,
    /// Where it would run. It is set in auto mode alone, and not for a command that only reads.
    pub confinement: Option<Confinement>,
    /// It is not if it is a query whose output a tool goes on to read.
    pub editable: bool,
    /// The model's line, if the user has edited it.
    pub proposed: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct StepAction {
    pub tool: String,
    /// In full: the address, the query or the arguments.
    pub detail: String,
}

/// How much of a command's work undo can take back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    /// The project's files, except ignored folders, `.git` and files over 5 MB.
    Files,
    /// It only reads.
    ReadOnly,
    /// Nothing: the project is over the snapshot limit.
    TooLarge,
    /// Nothing: it is a background job.
    Background,
    /// It moves git's `HEAD`, which undo does not move back.
    MovesHead,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Warning {
    /// The model overwrites a file that it never read.
    UnreadOverwrite { path: String },
    /// The reply was read from the rendered page, which can lose line breaks.
    FromPage,
    /// The diff was made again because the files changed.
    DiskChanged,
    /// These settings files loosen the rules, and are ignored until the project is trusted.
    Untrusted { files: Vec<String> },
    /// The first syntax error that the change would add to a file. `line` is in the new text, from 1.
    SyntaxError { path: String, line: usize, message: String },
    /// The file changed on disk where the user had edited the proposal, so the step has the model's text again.
    EditSetAside { path: String },
    /// This many of the changes come from an earlier reply, in which another one failed.
    Waited { count: usize },
}

/// For how long Always allow holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Conversation,
    Project,
    /// Until the user's next request.
    Task,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Answer {
    Approve {
        choice: Choice,
    },
    /// The note goes to the model.
    Reject {
        note: String,
    },
    /// No yes: the step is planned and judged again with the amendment, and waits as a new revision.
    Edit {
        amendment: Amendment,
    },
}

/// The details of a yes. The default approves everything, once.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Choice {
    pub declined: Option<Declined>,
    /// Indexes of the unticked commands.
    pub declined_commands: Option<Vec<usize>>,
    pub always: Option<Scope>,
    /// With `always`: the chosen rules of the step's `wider`.
    pub wider: Option<Vec<String>>,
    /// Lets the task's later file changes land unasked, as `acceptEdits` mode would.
    pub accept_edits: Option<bool>,
    /// For an undo.
    pub rewind: Option<RewindChoice>,
    /// Goes to the model with the result.
    pub note: Option<String>,
}

impl Choice {
    /// Whether the user has unticked a file or a hunk.
    pub(crate) fn declines_files(&self) -> bool {
        self.declined.as_ref().is_some_and(|declined| !declined.files.is_empty() || !declined.hunks.is_empty())
    }
}
