//! Symbols and language servers, under the rules for reading.

use codedrop_files::path;
use codedrop_policy::{Kind, Place, Rule};
use codedrop_tools::code::Query;

use super::Halt;
use super::asking::is_savable;
use super::runner::{Ended, Runner};
use crate::code::Inquiry;
use crate::guarded::Guarded;
use crate::view::{Decision, Question, Step, Verdict};
use crate::workspace::Workspace;

impl Runner {
    pub fn take_code(
        &mut self,
        workspace: &Workspace,
        index: usize,
        names: &[&str],
        query: Query,
    ) -> Result<Ended, Ended> {
        let view = Guarded::new(workspace, names);
        let (start, decision) = view.decide(match &query {
            Query::At { spot, .. } => &spot.path,
            Query::Context { path: Some(path), .. } => path,
            _ => ".",
        })?;
        if decision.verdict == Verdict::Ask {
            let step = Step {
                reads: vec![path::shown(&start.path).into()],
                reasons: vec![decision.clone()],
                rules: Vec::from_iter(is_savable(&decision).then(|| Rule::exact(Kind::Read, &start.path))),
                ..self.blank_step(workspace, index)
            };
            self.confirm(workspace, path::shown(&start.path), Question::Step { step })
                .map_err(|refusal| Ended::from(refusal).because(&decision))?;
        } else {
            self.clear(workspace, index, &decision)?;
        }
        // A yes to a rule holds for the other files that the same rule asks about.
        let visible = |path: &str| {
            let allowed = |(place, other): (Place, Decision)| {
                let agreed = other.verdict == decision.verdict && other.reason == decision.reason;
                !place.is_secret() && (other.verdict == Verdict::Allow || agreed)
            };
            path == start.path || view.decide(&format!("./{path}")).is_ok_and(allowed)
        };
        let stopped = || self.halt() > Some(Halt::Superseded);
        let inquiry = Inquiry { engine: &self.engine, workspace, visible: &visible, stopped: &stopped };
        let output = match &query {
            Query::Index => inquiry.index_summary(),
            Query::Search { query } => inquiry.search(query),
            Query::Context { name, .. } => inquiry.context(name, &start.path),
            Query::At { about, spot } => inquiry.about(*about, &start.path, spot),
        };
        Ok(output.map_or_else(Ended::from, Ended::ok).because(&decision))
    }
}
