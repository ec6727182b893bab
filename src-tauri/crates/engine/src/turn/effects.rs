//! The calls that stand alone: reads, jobs, the history and plan mode.

use std::time::Duration;

use codedrop_policy::{Kind, Rule};
use codedrop_process::Ending;
use codedrop_protocol::{CUT_MARK, Class, Output, Rest, one_line, prompt};
use codedrop_tools::{Effect, Look, Plan, Refusal};

use super::asking::is_savable;
use super::commands::RESULT_BYTES;
use super::runner::{Ended, Runner};
use crate::briefing::chat_tools;
use crate::guarded::Guarded;
use crate::locked;
use crate::view::{Decision, Mode, Question, Reason, Step, Verdict};
use crate::workspace::Workspace;

const HISTORY_SHOWN: usize = 30;
/// A message is too dear to spend on "nothing yet".
const OUTPUT_PATIENCE: Duration = Duration::from_secs(5);

impl Runner {
    pub fn take_effect(&mut self, index: usize) -> Result<Ended, Ended> {
        let (workspace, bound) = (self.workspace()?, self.bound(index)?);
        let Plan::Effect(plan) = bound.tool.plan else {
            return Err(Refusal::error("This tool cannot stand alone.").into());
        };
        let (effect, names, class) = (plan(bound.call)?, bound.names, bound.tool.declaration.class);
        if !matches!(effect, Effect::Read { .. }) {
            self.store()?;
        }
        let effect = match effect {
            Effect::Read { paths, look } => return self.read(&workspace, index, &names, &paths, look),
            Effect::Git { commands, look } => return self.take_git(&workspace, index, &names, commands, look),
            Effect::Code(query) => return self.take_code(&workspace, index, &names, query),
            Effect::Web(request) => return self.take_web(&workspace, index, &names, request),
            Effect::Mcp(request) => return self.take_mcp(&workspace, index, &names, request),
            Effect::Model(errand) => return self.take_model(&workspace, index, &names, errand),
            effect => effect,
        };
        let decision = match workspace.policy.judge(&names).harmless_call() {
            decision
                if decision.verdict != Verdict::Deny
                    && class == Class::Action
                    && workspace.policy.mode == Mode::Plan =>
            {
                Decision::new(Verdict::Deny, Reason::Mode { mode: Mode::Plan }, decision.subject)
            }
            decision => decision,
        };
        self.clear(&workspace, index, &decision)?;
        let ended = match effect {
            Effect::Read { .. }
            | Effect::Git { .. }
            | Effect::Code(_)
            | Effect::Web(_)
            | Effect::Mcp(_)
            | Effect::Model(_) => {
                return Err(Refusal::error("This tool cannot stand alone.").into());
            }
            Effect::Skills { name: None } => Ok(Ended::ok(workspace.list_skills())),
            Effect::Skills { name: Some(name) } => Ok(Ended::ok(workspace.skill(&name)?.instructions())),
            Effect::ReadJob { job, offset } => self.read_job(&job, offset, false),
            Effect::StopJob { job } => self.read_job(&job, None, true),
            Effect::ReadHistory => self.read_history(&workspace),
            Effect::Undo { count } => return self.undo(&workspace, &names, count),
            Effect::EnterPlanMode => self.enter_plan_mode(),
            Effect::ExitPlanMode { plan } => return self.exit_plan_mode(&workspace, plan),
        };
        Ok(ended?.because(&decision))
    }

    /// Passes if `decision` allows the call, or the user does.
    pub fn clear(&mut self, workspace: &Workspace, index: usize, decision: &Decision) -> Result<(), Ended> {
        match decision.verdict {
            Verdict::Allow => Ok(()),
            Verdict::Deny => Err(Ended::denied_by(decision)),
            Verdict::Ask => {
                let step = Step { reasons: vec![decision.clone()], ..self.blank_step(workspace, index) };
                self.confirm(workspace, &decision.subject, Question::Step { step })
                    .map(drop)
                    .map_err(|refusal| Ended::from(refusal).because(decision))
            }
        }
    }

    pub fn read(
        &mut self,
        workspace: &Workspace,
        index: usize,
        names: &[&str],
        paths: &[String],
        look: Look,
    ) -> Result<Ended, Ended> {
        let mut view = Guarded::new(workspace, names);
        let decisions: Vec<_> = paths.iter().filter_map(|path| Some(view.decide(path).ok()?.1)).collect();
        let asked: Vec<_> = decisions.iter().filter(|decision| decision.verdict == Verdict::Ask).cloned().collect();
        if let Some(first) = asked.first() {
            let subjects = || asked.iter().map(|decision| decision.subject.as_str());
            let rules =
                subjects().map(|path| Rule::exact(Kind::Read, path)).filter(|_| asked.iter().all(is_savable)).collect();
            let reads = subjects().map(|path| codedrop_files::path::shown(path).to_owned()).collect();
            let step = Step { reads, reasons: asked.clone(), rules, ..self.blank_step(workspace, index) };
            match self.confirm(workspace, &first.subject, Question::Step { step }) {
                Ok(_) => view.granted = asked,
                Err(refusal) => view.refusal = Some(refusal),
            }
        }
        let mut ended = look(&view).map_or_else(Ended::from, Ended::ok);
        let read = view.read.take();
        self.engine.note_seen(&self.conversation.id, &read)?;
        for guidance in read.iter().flat_map(|(path, _)| workspace.guidance_above(path)) {
            if !self.conversation.guided.contains(&guidance.file) {
                self.conversation.guided.push(guidance.file.clone());
                self.engine
                    .update_conversation(&self.conversation.id, |stored| stored.guided.push(guidance.file.clone()))?;
                let advice = format!("read the rest in {}", guidance.file);
                ended.output = ended
                    .output
                    .say(format!("For files in that folder, follow {}:", guidance.file))
                    .quote(guidance.text, Rest::Start { advice });
            }
        }
        Ok(Ended { reason: Decision::strictest(decisions), ..ended })
    }

    fn read_job(&self, id: &str, offset: Option<u64>, stop: bool) -> Result<Ended, Ended> {
        let missing = || {
            Refusal::error(format!(
                "There is no job `{}`. Jobs end with CodeDrop, and only recent output is kept.",
                one_line(id, 40)
            ))
        };
        let job = self.engine.job(&self.record.project, id).ok_or_else(missing)?;
        let offset = offset.unwrap_or(*locked(&job.cursor));
        if stop {
            job.process.stop();
            job.process.wait();
        }
        job.process.wait_for_output(offset, OUTPUT_PATIENCE);
        let state = match job.process.ending() {
            None => "is running".to_owned(),
            Some(Ending::Exited(code)) => format!("has ended with exit status {code}"),
            Some(_) => "was stopped".to_owned(),
        };
        let page = job.process.page(offset, RESULT_BYTES);
        *locked(&job.cursor) = page.range.end;
        if page.range.is_empty() {
            return Ok(Ended::ok(format!("Job {id} {state}. There is no new output.")));
        }
        let lost = if page.range.start > offset { " The part before is no longer kept." } else { "" };
        let output = Output::from(format!(
            "Job {id} {state}. Bytes {}-{} of {}:{lost}",
            page.range.start, page.range.end, page.total
        ));
        let output = output.quote(
            page.text,
            Rest::Ends { advice: format!("ask for this alone, with `offset: {}`", page.range.start) },
        );
        Ok(Ended::ok(if page.range.end < page.total {
            output.say(format!("{CUT_MARK} read on with `offset: {}`]", page.range.end))
        } else {
            output
        }))
    }

    fn read_history(&self, workspace: &Workspace) -> Result<Ended, Ended> {
        let changes = self.engine.store().history(&workspace.root).changes(None, None, HISTORY_SHOWN)?;
        let judge = workspace.policy.judge(&[]);
        let lines = changes.iter().map(|change| {
            let whose = if change.conversation.as_ref() == Some(&self.conversation.id) {
                "this conversation"
            } else {
                "elsewhere"
            };
            let paths =
                change.paths.iter().filter(|path| judge.read(&workspace.place_at(path)).verdict != Verdict::Deny);
            let paths = paths.map(String::as_str).collect::<Vec<_>>().join(", ");
            let time =
                jiff::Timestamp::from_millisecond(change.created_at).unwrap_or_default().strftime("%Y-%m-%d %H:%M UTC");
            format!("{time} ({whose}{}): {}\n", if change.undone { ", undone" } else { "" }, one_line(&paths, 300))
        });
        Ok(Ended::ok(match lines.collect::<String>() {
            text if text.is_empty() => "Nothing has been changed yet.".into(),
            text => Output::from("Newest first. undo_last reaches only this conversation's changes.")
                .quote(text, Rest::Start { advice: "older changes are left out".into() }),
        }))
    }

    fn enter_plan_mode(&mut self) -> Result<Ended, Ended> {
        self.engine.update_conversation(&self.conversation.id, |conversation| conversation.planning = Some(true))?;
        self.record.mode = Mode::Plan;
        Ok(Ended::ok(
            "Plan mode is on: reads run, and changes are denied. Call exit_plan_mode with your plan when you have one.",
        ))
    }

    fn exit_plan_mode(&mut self, workspace: &Workspace, plan: String) -> Result<Ended, Ended> {
        if workspace.policy.mode != Mode::Plan {
            return Ok(Ended::ok("Plan mode is off already. Go ahead."));
        }
        let (before, decision) =
            (workspace.config.mode.0, Decision::new(Verdict::Ask, Reason::UserDecides, "exit_plan_mode"));
        let (mode, subject) = (before.max(Mode::Default), one_line(&plan, 160));
        self.confirm(workspace, &subject, Question::Plan { plan, mode })
            .map_err(|refusal| Ended::from(refusal).because(&decision))?;
        self.engine.update_conversation(&self.conversation.id, |conversation| {
            conversation.planning = (before == Mode::Plan).then_some(false)
        })?;
        self.record.mode = mode;
        let mut output = Output::from("The user approved the plan. Carry it out.");
        if before == Mode::Plan {
            let hidden = chat_tools(Mode::Plan);
            let unlocked: Vec<_> = chat_tools(mode).into_iter().filter(|tool| !hidden.contains(tool)).collect();
            output = output.say(prompt::unlocked(&unlocked));
        }
        Ok(Ended::ok(output).because(&decision))
    }
}
