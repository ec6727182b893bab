//! Symbols and language servers, under the rules for reading.

use codedrop_policy::{Access, Place};
use codedrop_project::{GuardedView, Workspace};
use codedrop_tools::code::Query;

use crate::services::code::CodeQuery;
use crate::turn::RunningTurn;
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;
use crate::view::{Decision, Verdict};

pub(super) fn run(turn: &RunningTurn, call: &ResolvedCall<'_>, query: &Query) -> Performed {
    let typed = match query {
        Query::At { spot, .. } => &spot.path,
        Query::Context { path: Some(path), .. } => path,
        _ => ".",
    };
    let plan = |workspace: &Workspace| {
        Ok(call.proposes(Access::Read(GuardedView::new(workspace, &call.names).place(typed)?), ()))
    };
    turn.gate(call.index).run(plan, |authorized| {
        let view = authorized.view(&call.names);
        let start = view.place(typed)?.path;
        // A yes to a rule holds for the other files that the same rule asks about.
        let is_allowed = |(place, decision): (Place, Decision)| {
            let is_agreed =
                decision.verdict == Verdict::Ask && view.granted.iter().any(|yes| yes.reason == decision.reason);
            !place.is_secret() && (decision.verdict == Verdict::Allow || is_agreed)
        };
        let code = CodeQuery {
            indexes: &turn.services().code,
            workspace: authorized.workspace,
            visible: &|path| path == start || view.decide(&format!("./{path}")).is_ok_and(is_allowed),
            stopped: &|| turn.must_stop(),
        };
        let output = match query {
            Query::Index => code.index_summary(),
            Query::Search { query } => code.search(query),
            Query::Context { name, .. } => code.context(name, &start),
            Query::At { about, spot } => code.about(*about, &start, spot),
        };
        Ok(CallOutcome::ok(output?))
    })
}
