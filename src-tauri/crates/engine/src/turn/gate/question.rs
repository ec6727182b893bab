//! The approve stage: puts a plan to the user and keeps it up to date, or says why nobody could be asked.

use std::collections::BTreeSet;

use codedrop_files::path;
use codedrop_policy::{Access, Author, CallReach};
use codedrop_project::Workspace;
use codedrop_protocol::one_line;

use super::{CallAccesses, Gate, Judged, Proposal, Refused, Yes};
use crate::Result;
use crate::services::approvals::{ApprovalEvent, Heading, PendingApproval};
use crate::services::watch::Watch;
use crate::turn::outcome::CallOutcome;
use crate::view::{Choice, Decision, ProjectLabel, Question, Reason, Scope, Step, Verdict, Warning};

const MAX_REASONS: usize = 20;
/// Beyond this many, Always allow is not offered: the rules would be too many to read.
const MAX_RULES: usize = 12;
const MAX_NAMED: usize = 5;

/// A question that waits, and what it was made from.
pub(super) struct OpenQuestion {
    approval: PendingApproval,
    /// The step as it is shown. `None` for a question of another kind.
    step: Option<Step>,
    calls: Vec<CallAccesses>,
    fingerprint: String,
    /// The first call that asks, and why. A no is its outcome.
    first: (usize, Option<Decision>),
    watch: Option<Watch>,
}

impl OpenQuestion {
    pub fn post<P: Proposal>(
        gate: &Gate<'_>,
        workspace: &Workspace,
        judged: &Judged<P>,
    ) -> std::result::Result<Self, Refused> {
        let first = judged.asked().next().map_or((0, None), |(at, _, ruling)| (at, Some(ruling.decision.clone())));
        let refused = |outcome: CallOutcome| Refused { call: first.0, outcome: outcome.because(first.1.as_ref()) };
        let check_withdrawal = || gate.caller.withdrawal().map_or(Ok(()), |why| Err(refused(withdrawn(why))));
        if !gate.attended {
            return Err(refused(CallOutcome::denied(nobody_to_ask(gate, workspace, judged))));
        }
        check_withdrawal()?;
        let subject = judged.proposal.subject().or_else(|| Some(path::shown(&first.1.as_ref()?.subject).into()));
        let heading = Heading {
            asker: gate.conversation.asker.clone(),
            project: Some(ProjectLabel::of(workspace)),
            turn: Some(gate.turn.into()),
            subject: one_line(&subject.unwrap_or_default(), 160),
        };
        let question = question(gate, workspace, judged);
        let step = step_in(&question);
        let posted = gate.services.approvals.post(heading, question, gate.caller.take_draft());
        let approval = posted.map_err(|error| refused(error.into()))?;
        gate.caller.set_waiting(true).map_err(|error| refused(error.into()))?;
        // A halt that came before the question was posted could not withdraw it.
        check_withdrawal()?;
        let watched = judged.proposal.watched_paths();
        let watch = (!watched.is_empty()).then(|| Watch::start(&workspace.root, watched.into_iter(), &approval));
        let fingerprint = judged.proposal.fingerprint();
        Ok(Self { approval, step, calls: judged.calls.clone(), fingerprint, first, watch })
    }

    /// Gives a yes, or `None` if only the files changed.
    pub fn wait(&self, gate: &Gate<'_>) -> std::result::Result<Option<Choice>, Refused> {
        let outcome = match self.approval.wait() {
            ApprovalEvent::Yes(_, choice) => {
                gate.caller.hear_note(choice.note.as_deref().map(str::trim).filter(|note| !note.is_empty()));
                return Ok(Some(choice));
            }
            ApprovalEvent::FilesChanged => {
                if let Some(watch) = &self.watch {
                    watch.settle();
                }
                return Ok(None);
            }
            ApprovalEvent::No(note) => {
                gate.caller.hear_note(None);
                // The note is the user's own request. In a fence, the model would take it for data.
                CallOutcome::denied(match note.trim() {
                    "" => "The user rejected this. Do not send it again; ask what they would like instead.".into(),
                    note => format!("The user rejected this, with a note for you to follow:\n{note}"),
                })
            }
            ApprovalEvent::Withdrawn(why) => withdrawn(why),
        };
        if let Err(error) = gate.caller.set_waiting(false) {
            tracing::warn!("turn {}: {error}", gate.turn);
        }
        Err(Refused { call: self.first.0, outcome: outcome.because(self.first.1.as_ref()) })
    }

    /// Whether the user is looking at just this plan.
    pub fn shows<P: Proposal>(&self, judged: &Judged<P>) -> bool {
        let has_problem = self.step.as_ref().is_some_and(|step| step.problem.is_some());
        !has_problem && self.calls == judged.calls && self.fingerprint == judged.proposal.fingerprint()
    }

    /// Shows the plan as it is now, if that differs.
    pub fn follow<P: Proposal>(mut self, gate: &Gate<'_>, workspace: &Workspace, judged: &Judged<P>) -> Self {
        if !self.shows(judged) {
            let mut question = question(gate, workspace, judged);
            if let Question::Step { step } = &mut question {
                step.warnings.push(Warning::DiskChanged);
            }
            self.step = step_in(&question);
            self.calls = judged.calls.clone();
            self.fingerprint = judged.proposal.fingerprint();
            self.approval.revise(question);
        }
        self
    }

    /// Says that the plan no longer fits the disk. It may fit again before the user answers.
    pub fn show_problem(&mut self, outcome: &CallOutcome) {
        let problem = Some(outcome.output.render());
        if let Some(step) = self.step.as_mut().filter(|step| step.problem != problem) {
            step.problem = problem;
            self.approval.revise(Question::Step { step: step.clone() });
        }
    }

    /// Takes the question down, and saves the rules of Always allow. They would also allow whatever was declined.
    pub fn close(self, gate: &Gate<'_>, choice: Choice) -> Result<Yes> {
        let step = self.step.unwrap_or_default();
        let declines_command = choice.declined_commands.as_ref().is_some_and(|declined| !declined.is_empty());
        if let Some(scope) = choice.always.filter(|_| !choice.declines_files() && !declines_command) {
            let conversation = (scope == Scope::Conversation).then_some(gate.conversation.id.as_str());
            for rule in &step.rules {
                gate.services.database.save_rule(&gate.conversation.project, conversation, Verdict::Allow, rule)?;
            }
        }
        gate.caller.set_waiting(false)?;
        Ok(Yes { choice, step })
    }
}

fn withdrawn(why: &str) -> CallOutcome {
    CallOutcome::denied(format!("Not approved, because {why}."))
}

fn step_in(question: &Question) -> Option<Step> {
    if let Question::Step { step } = question { Some(step.clone()) } else { None }
}

fn question<P: Proposal>(gate: &Gate<'_>, workspace: &Workspace, judged: &Judged<P>) -> Question {
    let untrusted = workspace.config.untrusted_files();
    let mut step = Step { said: gate.said.clone(), reasons: reasons(judged), rules: rules(judged), ..Step::default() };
    if untrusted.iter().any(|file| file.ends_with("settings.json")) {
        step.warnings.push(Warning::Untrusted { files: untrusted });
    }
    if gate.author == Author::Page && judged.asked().any(|(_, access, ruling)| access.acts(ruling)) {
        step.warnings.push(Warning::FromPage);
    }
    // A change shows what it reads in its diff.
    if !P::WRITES_FILES {
        let read = judged.asked().filter(|(_, access, _)| matches!(access, Access::Read(_)));
        step.reads = read.map(|(.., ruling)| path::shown(&ruling.decision.subject).to_owned()).collect();
    }
    judged.proposal.question(step, workspace, &judged.rulings)
}

/// The mode's reason is the same for every file, so it is given once, after those that matter more.
fn reasons<P>(judged: &Judged<P>) -> Vec<Decision> {
    let decisions = judged.asked().map(|(.., ruling)| &ruling.decision);
    let (plain, special): (Vec<_>, Vec<_>) =
        decisions.partition(|decision| matches!(decision.reason, Reason::Mode { .. } | Reason::UserDecides));
    let mut reasons: Vec<_> = special.into_iter().take(MAX_REASONS).chain(plain.into_iter().take(1)).cloned().collect();
    reasons.dedup();
    reasons
}

/// The rules that would allow all that is asked. There are none if some part would still ask.
fn rules<P>(judged: &Judged<P>) -> Vec<String> {
    let mut known = BTreeSet::new();
    let rules = judged.asked().flat_map(|(.., ruling)| &ruling.rules).filter(|rule| known.insert(*rule));
    let rules: Vec<_> = rules.cloned().collect();
    let is_savable = judged.asked().all(|(.., ruling)| !ruling.rules.is_empty());
    if is_savable && rules.len() <= MAX_RULES { rules } else { Vec::new() }
}

/// The denial, with the rule or the flag that would allow it.
fn nobody_to_ask<P>(gate: &Gate<'_>, workspace: &Workspace, judged: &Judged<P>) -> String {
    let reasons = reasons(judged);
    let rules = rules(judged).iter().take(MAX_NAMED).map(|rule| one_line(rule, 200)).collect::<Vec<_>>().join(", ");
    let all = |holds: fn(&Access, &Reason) -> bool| {
        judged.asked().all(|(_, access, ruling)| holds(access, &ruling.decision.reason))
    };
    let flag = if all(|_, reason| *reason == Reason::NeedsTrust) {
        "--trust-project"
    } else if all(|access, reason| {
        matches!((access, reason), (Access::Change(_) | Access::Remember(_), Reason::Mode { .. }))
    }) {
        "--permission-mode acceptEdits"
    } else {
        "--permission-mode bypass"
    };
    let remedy = if all(|access, _| *access == Access::Call(CallReach::UserDecides)) {
        "The user can run it in a terminal, or with --permission-mode default.".to_owned()
    } else if all(|_, reason| *reason == Reason::PrivateAddress) {
        format!(
            "A loopback or private address asks in every mode. The user can allow it with {rules} under permissions.allow in their settings."
        )
    } else if gate.author == Author::Page && judged.asked().any(|(_, access, ruling)| access.acts(ruling)) {
        "A change read from the page always asks.".to_owned()
    } else if rules.is_empty() {
        format!("The user can allow it with {flag}.")
    } else {
        format!(
            "The user can allow it with {flag}, or with {rules} under permissions.allow in .codedrop/settings.json."
        )
    };
    let ignored = match workspace.config.untrusted_files().join(", ").as_str() {
        "" => String::new(),
        files => format!(
            " What {files} allows is ignored until the project is trusted: `codedrop projects trust`, or --trust-project."
        ),
    };
    let reasons: Vec<_> = reasons.iter().take(MAX_NAMED).map(|reason| one_line(&reason.to_string(), 300)).collect();
    format!("This needs approval ({}), and there is nobody to ask. {remedy}{ignored}", reasons.join("; "))
}
