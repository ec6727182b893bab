//! The approve stage: puts a plan to the user and keeps it up to date, or says why nobody could be asked.

use std::sync::mpsc::Sender;

use codedrop_files::path;
use codedrop_policy::{Access, Author, CallReach};
use codedrop_project::Workspace;
use codedrop_protocol::one_line;

use super::{CallAccesses, Gate, Judged, Proposal, Refused, Yes, always};
use crate::Result;
use crate::services::approvals::{ApprovalEvent, Heading, PendingApproval, ProposedTexts};
use crate::services::watch::Watch;
use crate::turn::outcome::CallOutcome;
use crate::view::{Amendment, Choice, Decision, ProjectLabel, Question, Reason, Step, Warning};

const MAX_REASONS: usize = 20;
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
    /// Set from an edit of the user's until it is shown.
    edit: Option<UnshownEdit>,
}

struct UnshownEdit {
    /// The files had changed too.
    disk_changed: bool,
}

/// What makes the gate plan again while it asks.
pub(super) enum Waking {
    Yes(Choice),
    /// With the way to tell the editor how it went.
    Edit(Amendment, Sender<Result<()>>),
    FilesChanged,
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
        let (question, texts) = question(gate, workspace, judged);
        let step = step_in(&question);
        gate.caller.prepare_to_ask().map_err(|error| refused(error.into()))?;
        let posted = gate.services.approvals.post(heading, question, texts, gate.caller.take_draft());
        let approval = posted.map_err(|error| refused(error.into()))?;
        gate.caller.set_waiting(true).map_err(|error| refused(error.into()))?;
        // A halt that came before the question was posted could not withdraw it.
        check_withdrawal()?;
        let watched = judged.proposal.watched_paths();
        let watch = (!watched.is_empty()).then(|| Watch::start(&workspace.root, watched.into_iter(), &approval));
        let fingerprint = judged.proposal.fingerprint();
        Ok(Self { approval, step, calls: judged.calls.clone(), fingerprint, first, watch, edit: None })
    }

    /// A no and a withdrawal are refusals.
    pub fn wait(&self, gate: &Gate<'_>) -> std::result::Result<Waking, Refused> {
        let outcome = match self.approval.wait() {
            ApprovalEvent::Yes(_, choice) => {
                gate.caller.hear_note(choice.note.as_deref().map(str::trim).filter(|note| !note.is_empty()));
                return Ok(Waking::Yes(choice));
            }
            ApprovalEvent::Edit(amendment, editor) => return Ok(Waking::Edit(amendment, editor)),
            ApprovalEvent::FilesChanged => {
                if let Some(watch) = &self.watch {
                    watch.settle();
                }
                return Ok(Waking::FilesChanged);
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
        let is_same_plan = self.calls == judged.calls && self.fingerprint == judged.proposal.fingerprint();
        is_same_plan && !has_problem && self.edit.is_none()
    }

    /// Notes that the user has edited the plan `judged`.
    pub fn note_edit<P: Proposal>(&mut self, judged: &Judged<P>) {
        self.edit = Some(UnshownEdit { disk_changed: !self.shows(judged) });
    }

    /// Shows the plan as it is now, if that differs.
    pub fn follow<P: Proposal>(mut self, gate: &Gate<'_>, workspace: &Workspace, judged: &Judged<P>) -> Self {
        if !self.shows(judged) {
            let (mut question, texts) = question(gate, workspace, judged);
            let disk_changed = self.edit.take().is_none_or(|edit| edit.disk_changed);
            if disk_changed && let Question::Step { step } = &mut question {
                step.warnings.push(Warning::DiskChanged);
            }
            self.step = step_in(&question);
            self.calls = judged.calls.clone();
            self.fingerprint = judged.proposal.fingerprint();
            self.approval.revise(question, Some(texts));
        }
        self
    }

    /// Says that the plan no longer fits the disk. It may fit again before the user answers.
    pub fn show_problem(&mut self, outcome: &CallOutcome) {
        let problem = Some(outcome.output.render());
        if let Some(step) = self.step.as_mut().filter(|step| step.problem != problem) {
            step.problem = problem;
            self.approval.revise(Question::Step { step: step.clone() }, None);
        }
    }

    /// Takes the question down, and saves the rules of Always allow.
    pub fn close(self, gate: &Gate<'_>, choice: Choice) -> Result<Yes> {
        let step = self.step.unwrap_or_default();
        always::save(gate, &step, &choice)?;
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

fn question<P: Proposal>(gate: &Gate<'_>, workspace: &Workspace, judged: &Judged<P>) -> (Question, ProposedTexts) {
    let untrusted = workspace.config.untrusted_files();
    let mut step = Step { said: gate.said.clone(), reasons: reasons(judged), ..always::offered(judged) };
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
    let texts = judged.proposal.texts(workspace);
    step.editable = texts.keys().cloned().collect();
    let mut question = judged.proposal.question(step, workspace, &judged.rulings);
    if let Question::Step { step } = &mut question {
        always::offer_trust(step, workspace);
    }
    (question, texts)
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

/// The denial, with the rule or the flag that would allow it.
fn nobody_to_ask<P>(gate: &Gate<'_>, workspace: &Workspace, judged: &Judged<P>) -> String {
    let reasons = reasons(judged);
    let rules = always::offered(judged).rules;
    let rules = rules.iter().take(MAX_NAMED).map(|rule| one_line(rule, 200)).collect::<Vec<_>>().join(", ");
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
