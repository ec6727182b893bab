//! Auto mode's part in a command: where it is planned to run, its sandbox, and what the model is told of that.
//!
//! Whether a snapshot fits, and whether all that must be protected can be, shows only in a walk through the project.
//! So a plan counts on both. If either then fails, nothing runs: the [setback](set_back) is noted, and the command goes
//! through the gate again, which now asks.

use std::path::Path;
use std::sync::Arc;

use codedrop_history::Recording;
use codedrop_policy::{Author, Confinement, Mode, SandboxObstacle};
use codedrop_process::Sandbox;
use codedrop_project::{SandboxTerms, Workspace};
use codedrop_protocol::one_line;
use codedrop_tools::Run;

use super::commands::PlannedCommand;
use crate::turn::RunningTurn;
use crate::turn::gate::Authorized;
use crate::turn::outcome::{CallOutcome, Performed};
use crate::view::Status;

const WAY_OUT: &str = "send it with run_command and `outside_sandbox: true`, which asks the user";

/// Where the call at `index` would run. `None` unless in auto mode, and for what the user has typed or ordered.
pub(super) fn plan(turn: &RunningTurn, workspace: &Workspace, index: usize, run: &Run) -> Option<Confinement> {
    if workspace.policy.mode != Mode::Auto || turn.batch.author == Author::User {
        return None;
    }
    Some(match workspace.confinement() {
        Confinement::Sandbox if run.outside_sandbox => Confinement::Outside,
        Confinement::Sandbox => setback(turn, index).unwrap_or(Confinement::Sandbox),
        unavailable => unavailable,
    })
}

fn setback(turn: &RunningTurn, index: usize) -> Option<Confinement> {
    turn.state.lock().setbacks.get(&index).copied()
}

fn set_back(turn: &RunningTurn, index: usize, confinement: Confinement) -> CallOutcome {
    turn.state.lock().setbacks.insert(index, confinement);
    CallOutcome::error("The sandbox could not be set up, so this was not run.")
}

/// Repeats `attempt`, which takes the call at `index` through the gate, after each setback.
pub(super) fn retrying(turn: &RunningTurn, index: usize, mut attempt: impl FnMut() -> Performed) -> Performed {
    loop {
        let before = setback(turn, index);
        let outcome = attempt();
        if setback(turn, index) == before {
            return outcome;
        }
    }
}

/// Where one allowed command runs.
pub(super) struct Enclosure {
    confinement: Option<Confinement>,
    pub sandbox: Option<Arc<Sandbox>>,
}

impl Enclosure {
    /// `recording` is `None` for a command that is never recorded, and `Some(None)` if the project is too large.
    pub fn prepare(
        turn: &RunningTurn,
        authorized: &Authorized<'_, PlannedCommand<'_>>,
        recording: Option<Option<&Recording>>,
    ) -> Performed<Self> {
        let Authorized { workspace, proposal: command, rulings, .. } = authorized;
        let ruling = rulings.iter().flatten().next();
        let confinement = ruling.and_then(|ruling| command.confinement_under(ruling));
        if !confinement.is_some_and(Confinement::is_sandboxed) {
            return Ok(Self { confinement, sandbox: None });
        }
        let database = &turn.services().database;
        let scanned;
        let uncovered = match recording {
            Some(Some(recording)) => recording.uncovered(),
            Some(None) if confinement == Some(Confinement::Sandbox) => {
                return Err(set_back(turn, command.index, Confinement::Unrecorded));
            }
            _ => {
                scanned = database.history(workspace).uncovered()?;
                scanned.as_slice()
            }
        };
        let terms = SandboxTerms {
            changes_project: recording.is_some(),
            uncovered,
            approved: ruling.map(|ruling| &ruling.decision),
            data: database.folder(),
            scratch: command.scratch_file.as_deref().and_then(Path::parent),
        };
        let prepared = workspace.sandboxer().map_err(|absent| absent.obstacle).and_then(|sandboxer| {
            let layout = workspace.sandbox_layout(&terms)?;
            sandboxer.prepare(layout, &database.folder().join("sandbox")).map_err(|error| {
                tracing::warn!("no sandbox could be set up: {error}");
                SandboxObstacle::Unprepared
            })
        });
        match prepared {
            Ok(sandbox) => Ok(Self { confinement, sandbox: Some(Arc::new(sandbox)) }),
            Err(obstacle) => Err(set_back(turn, command.index, Confinement::Unavailable { obstacle })),
        }
    }

    /// Sweeps up after the command, and adds to its outcome where it ran and what that explains.
    pub fn close(self, workspace: &Workspace, command: &PlannedCommand<'_>, ran: Performed) -> Performed {
        let set_aside = self.sandbox.as_ref().map(|sandbox| sandbox.sweep()).unwrap_or_default();
        let mut outcome = ran?;
        let mut notes = Vec::new();
        if let Some(Confinement::Unavailable { obstacle }) = self.confinement {
            notes.push(format!("It ran with no sandbox, because {obstacle}."));
        }
        if let Some(sandbox) = &self.sandbox {
            let has_failed = outcome.status == Status::Error && !outcome.stopped;
            let explain = || sandbox.explain(&outcome.output.render(), &workspace.root.absolute(&command.folder));
            if command.run.background {
                notes.push(format!(
                    "A background job's sandbox has no network, so nothing else reaches its ports, and it can write \
                     only to existing build output. If it needs more, {WAY_OUT}."
                ));
            } else if let Some(cause) = has_failed.then(explain).flatten() {
                notes.push(format!("The likely reason is the sandbox, which {cause}. If this is needed, {WAY_OUT}."));
            }
        }
        if !set_aside.is_empty() {
            let paths: Vec<_> = set_aside.iter().map(|path| path.to_string_lossy()).collect();
            notes.push(format!(
                "A repository or dependencies that are made in the sandbox would later run unseen outside it, so they \
                 were renamed: {}. To make them, {WAY_OUT}.",
                one_line(&paths.join(", "), 300)
            ));
        }
        for note in notes {
            outcome.output = outcome.output.say(note);
        }
        outcome.sandboxed = (workspace.policy.mode == Mode::Auto).then_some(self.sandbox.is_some());
        Ok(outcome)
    }
}
