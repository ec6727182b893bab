//! Listing, reading and searching the project, and its skills.

use codedrop_policy::{Access, CallReach};
use codedrop_project::{GuardedView, Workspace};
use codedrop_protocol::{Output, Rest, one_line};
use codedrop_tools::{Look, Refusal};

use super::run_pathless;
use crate::services::images::MAX_IMAGE_BYTES;
use crate::turn::RunningTurn;
use crate::turn::gate::{Authorized, Proposed};
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;
use crate::view::{Error, Verdict};

pub(super) fn read(turn: &RunningTurn, call: &ResolvedCall<'_>, paths: &[String], look: Look) -> Performed {
    let gate = turn.gate(call.index);
    // Of several files, those that are allowed are still read. The view refuses each of the others.
    let is_one_of_several = paths.len() > 1;
    let plan = |workspace: &Workspace, strictest: Verdict| {
        let view = GuardedView::new(workspace, &call.names);
        let decided = paths.iter().filter_map(|path| view.decide(path).ok());
        let kept = decided.filter(|(_, decision)| decision.verdict <= strictest || !is_one_of_several);
        let mut accesses: Vec<_> = kept.map(|(place, _)| Access::Read(place)).collect();
        // A rule that names the tool holds even where the call reads no path.
        accesses.extend(paths.is_empty().then_some(Access::Call(CallReach::Harmless)));
        Ok(Proposed { calls: vec![call.making(accesses)], proposal: () })
    };
    let mut look = Some(look);
    let mut perform = |authorized: Authorized<'_, ()>, refusal: Option<Refusal>| {
        let mut view = authorized.view(&call.names);
        view.refusal = refusal;
        let looked = look.take().map_or(Ok(Output::default()), |look| look(&view));
        let mut outcome = looked.map_or_else(CallOutcome::from, CallOutcome::ok);
        let read = view.read.take();
        for (path, _) in read.iter().filter(|(_, excerpt)| excerpt.binary.is_some() && turn.terms.takes_images) {
            if authorized.workspace.root.bytes(path, MAX_IMAGE_BYTES).is_ok_and(|bytes| turn.attach_image(&bytes)) {
                outcome.output =
                    outcome.output.say(format!("The image `{}` follows the results.", one_line(path, 300)));
            }
        }
        outcome.output =
            with_guidance(turn, authorized.workspace, read.iter().map(|(path, _)| path.as_str()), outcome.output)?;
        turn.state.lock().seen.add_reads(read);
        Ok(outcome)
    };
    match gate.run(|workspace| plan(workspace, Verdict::Ask), |authorized| perform(authorized, None)) {
        Err(CallOutcome { status, output, reason, .. }) if is_one_of_several => {
            let refusal = Some(Refusal { status, output });
            let rest = gate.run(|workspace| plan(workspace, Verdict::Allow), |authorized| perform(authorized, refusal));
            Ok(CallOutcome { reason, ..rest? })
        }
        outcome => outcome,
    }
}

/// Adds the `AGENTS.md` of each subfolder above `paths` that the conversation has not been given.
fn with_guidance<'a>(
    turn: &RunningTurn,
    workspace: &Workspace,
    paths: impl Iterator<Item = &'a str>,
    mut output: Output,
) -> Performed<Output> {
    for guidance in paths.flat_map(|path| workspace.guidance_above(path)) {
        let file = &guidance.file;
        let is_new = !turn.conversation.guided.contains(file)
            && turn.services().database.update_conversation(&turn.conversation.id, |stored| {
                let is_new = !stored.guided.contains(file);
                stored.guided.extend(is_new.then(|| file.clone()));
                is_new
            })?;
        if is_new {
            let advice = format!("read the rest in {file}");
            output = output
                .say(format!("For files in that folder, follow {file}:"))
                .quote(guidance.text, Rest::Start { advice });
        }
    }
    Ok(output)
}

/// One skill's text, or the list of them all.
pub(super) fn skills(turn: &RunningTurn, call: &ResolvedCall<'_>, name: Option<&str>) -> Performed {
    run_pathless(turn, call, CallReach::Harmless, |Authorized { workspace, .. }| {
        Ok(CallOutcome::ok(match name {
            Some(name) => workspace.skill(name).map_err(Error::from)?.instructions(),
            None => workspace.list_skills(),
        }))
    })
}
