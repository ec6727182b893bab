//! Calls that are work for a model. A reply's tasks run at once.

use codedrop_history::Durability;
use codedrop_protocol::{Class, Output, Rest};
use codedrop_tools::agent::Errand;
use codedrop_tools::{Effect, Plan, Refusal};

use super::Halt;
use super::runner::{Ended, Runner};
use crate::locked;
use crate::model::{Assignment, Model};
use crate::view::{TurnState, Verdict};
use crate::workspace::Workspace;

const MOST_AT_ONCE: usize = 8;

type Report = Result<String, String>;

impl Runner {
    pub fn take_model(
        &mut self,
        workspace: &Workspace,
        index: usize,
        names: &[&str],
        mut errand: Errand,
    ) -> Result<Ended, Ended> {
        let early = locked(&self.engine.0.model.reports).remove(&(self.record.id.clone(), index));
        let decision = workspace.policy.judge(names).harmless_call();
        self.clear(workspace, index, &decision)?;
        let model = locked(&self.engine.0.model.model).clone();
        let report = match (early, model) {
            (Some(report), _) => report,
            (None, Some(model)) => self.perform_together(workspace, &*model, index, errand),
            (None, None) => {
                let refusal = || Refusal::error("There is no model to ask here. Do this work yourself.").into();
                return errand.otherwise.take().map(Ended::ok).ok_or_else(refusal);
            }
        };
        let rest = Rest::Start { advice: "ask for a shorter report".into() };
        Ok(Ended::ok(Output::default().quote(report.map_err(Refusal::error)?, rest)).because(&decision))
    }

    /// Lets a terminal agent see which call is at work, by recording those that have ended.
    pub fn show_progress(&mut self) {
        if self.next() > 0 && self.engine.has_model() {
            let _ = self.save(TurnState::Running, Durability::Lazy);
        }
    }

    /// The allowed tasks after `index` that no change or command comes before.
    fn tasks_after(&self, workspace: &Workspace, index: usize) -> Vec<(usize, Errand)> {
        let later = (index + 1..self.record.calls.len()).map_while(|at| Some((at, self.bound(at).ok()?)));
        let reads = later.take_while(|(_, bound)| bound.tool.declaration.class == Class::Read);
        let tasks = reads.filter(|(_, bound)| bound.tool.declaration.name == "task").filter_map(|(at, bound)| {
            let Plan::Effect(plan) = bound.tool.plan else { return None };
            let Ok(Effect::Model(errand)) = plan(bound.call) else { return None };
            let allowed = workspace.policy.judge(&bound.names).harmless_call().verdict == Verdict::Allow;
            let done = locked(&self.engine.0.model.reports).contains_key(&(self.record.id.clone(), at));
            (allowed && !done).then_some((at, errand))
        });
        tasks.take(MOST_AT_ONCE - 1).collect()
    }

    /// Gives the report on `errand`, and keeps those of the tasks that ran beside it.
    fn perform_together(&self, workspace: &Workspace, model: &dyn Model, index: usize, errand: Errand) -> Report {
        let stopped = || self.halt() > Some(Halt::Superseded);
        let perform = |Errand { prompt, agent, .. }| {
            model.perform(&self.engine, &Assignment { project: self.record.project.clone(), prompt, agent }, &stopped)
        };
        std::thread::scope(|scope| {
            let tasks = self.tasks_after(workspace, index).into_iter();
            let others: Vec<_> = tasks.map(|(at, errand)| (at, scope.spawn(move || perform(errand)))).collect();
            let report = perform(errand);
            let reports: Vec<_> = others
                .into_iter()
                .map(|(at, other)| {
                    let report = other.join().unwrap_or_else(|_| Err("The subagent met a fault of CodeDrop's.".into()));
                    ((self.record.id.clone(), at), report)
                })
                .collect();
            if !stopped() {
                locked(&self.engine.0.model.reports).extend(reports);
            }
            report
        })
    }
}
