//! The history as a model sees it, and undo that is asked for from outside the app.

use codedrop_history::Durability;
use codedrop_policy::{Access, CallReach, Ruling};
use codedrop_project::Workspace;
use codedrop_protocol::{Output, Rest, one_line};
use codedrop_tools::Refusal;

use super::run_pathless;
use crate::services::Services;
use crate::turn::RunningTurn;
use crate::turn::gate::{Authorized, CallAccesses, Proposal, Proposed, Unplanned};
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;
use crate::view::{ChangeSummary, Error, Question, Rewind, RewindChoice, RewindPreview, Step, Verdict};

const HISTORY_SHOWN: usize = 30;

pub(in crate::turn) struct PlannedUndo<'a> {
    rewind: &'a Rewind,
    preview: RewindPreview,
}

impl Proposal for PlannedUndo<'_> {
    const WRITES_FILES: bool = true;

    fn fingerprint(&self) -> String {
        self.preview.fingerprint.clone()
    }

    fn question(&self, _: Step, _: &Workspace, _: &[Vec<Ruling>]) -> Question {
        Question::Undo { preview: self.preview.clone() }
    }
}

/// An undo is judged like any other change to the same paths. `names` are those of the tool that asks, if one does.
pub(in crate::turn) fn plan<'a>(
    services: &Services,
    workspace: &Workspace,
    names: &[&str],
    rewind: &'a Rewind,
) -> Result<Proposed<PlannedUndo<'a>>, Unplanned> {
    let history = services.database.history(workspace);
    let preview = history.preview(rewind).map_err(|error| match error {
        codedrop_history::Error::Nothing(_) => Refusal::error("This conversation has no change to undo."),
        error => Error::from(error).into(),
    })?;
    let entries = history.rewound_entries(rewind).map_err(Error::from)?;
    let mut accesses: Vec<_> = entries.iter().map(|entry| Access::Change(workspace.place_at(&entry.path))).collect();
    if accesses.is_empty() {
        accesses.push(Access::Call(CallReach::Acting));
    }
    let call = CallAccesses { names: names.iter().map(|name| (*name).into()).collect(), accesses };
    Ok(Proposed { calls: vec![call], proposal: PlannedUndo { rewind, preview } })
}

/// Gives the changes that were undone, and the paths that the user chose to keep. Only the user can force an undo.
pub(in crate::turn) fn perform(
    services: &Services,
    authorized: &Authorized<'_, PlannedUndo<'_>>,
) -> Performed<(Vec<ChangeSummary>, Vec<String>)> {
    let PlannedUndo { rewind, preview } = &authorized.proposal;
    let chosen = authorized.yes.as_ref().and_then(|yes| yes.choice.rewind.clone()).unwrap_or_default();
    let choice = RewindChoice { fingerprint: Some(preview.fingerprint.clone()), ..chosen };
    let changes = authorized.history()?.rewind(rewind, &choice)?;
    services.database.announce_rewind(&authorized.workspace.project.id, &changes);
    Ok((changes, choice.keep))
}

/// Takes back the last `count` changes of the turn's own conversation.
pub(super) fn run(turn: &RunningTurn, call: &ResolvedCall<'_>, count: usize) -> Performed {
    let rewind = Rewind::UndoLast { count, conversation: Some(turn.conversation.id.clone()) };
    turn.gate(call.index).run(
        |workspace| plan(turn.services(), workspace, &call.names, &rewind),
        |authorized| {
            turn.begin_acting(1, Durability::Lazy)?;
            let (undone, kept) = perform(turn.services(), &authorized).inspect_err(|_| turn.hold_back_the_rest())?;
            let files = authorized.proposal.preview.files.iter().filter(|file| !kept.contains(&file.path));
            let paths = one_line(&files.map(|file| file.path.as_str()).collect::<Vec<_>>().join(", "), 600);
            let all = if undone.len() < count { ", which is all there were" } else { "" };
            let said =
                format!("Changes undone: {}{all}. Read these again before you change them: {paths}", undone.len());
            Ok(CallOutcome { partial: !kept.is_empty(), ..CallOutcome::ok(said) })
        },
    )
}

/// Lists the project's recent changes, without the paths that may not be read.
pub(super) fn list(turn: &RunningTurn, call: &ResolvedCall<'_>) -> Performed {
    run_pathless(turn, call, CallReach::Harmless, |Authorized { workspace, .. }| {
        let changes = turn.services().database.history(workspace).changes(None, None, HISTORY_SHOWN)?;
        if changes.is_empty() {
            return Ok(CallOutcome::ok("Nothing has been changed yet."));
        }
        let judge = workspace.policy.judge(&[]);
        let line = |change: &ChangeSummary| {
            let is_own = change.conversation.as_ref() == Some(&turn.conversation.id);
            let whose = if is_own { "this conversation" } else { "elsewhere" };
            let undone = if change.undone { ", undone" } else { "" };
            let paths =
                change.paths.iter().filter(|path| judge.read(&workspace.place_at(path)).verdict != Verdict::Deny);
            let paths = one_line(&paths.map(String::as_str).collect::<Vec<_>>().join(", "), 300);
            let time = jiff::Timestamp::from_millisecond(change.created_at).unwrap_or_default();
            format!("{} ({whose}{undone}): {paths}\n", time.strftime("%Y-%m-%d %H:%M UTC"))
        };
        let output = Output::from("Newest first. undo_last reaches only this conversation's changes.").quote(
            changes.iter().map(line).collect::<String>(),
            Rest::Start { advice: "older changes are left out".into() },
        );
        Ok(CallOutcome::ok(output))
    })
}
