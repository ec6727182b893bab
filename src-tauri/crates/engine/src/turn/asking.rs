//! The approve stage: puts a question to the user, or says why nobody could be asked.

use codedrop_history::Durability;
use codedrop_protocol::{Output, Rest, one_line};
use codedrop_tools::{Planned, Refusal};

use super::Halt;
use super::runner::Runner;
use crate::Result;
use crate::approvals::{Heading, Heard, Ticket};
use crate::view::{Choice, Decision, Question, Reason, Scope, Step, TurnState, Verdict, Warning};
use crate::workspace::Workspace;

const MOST_NAMED: usize = 5;

impl Runner {
    /// A step with what every question about the call at `index` says.
    pub fn blank_step(&self, workspace: &Workspace, index: usize) -> Step {
        let untrusted = Some(workspace.config.untrusted_files())
            .filter(|files| files.iter().any(|file| file.ends_with("settings.json")));
        Step {
            said: self.sentence(index),
            warnings: Vec::from_iter(untrusted.map(|files| Warning::Untrusted { files })),
            ..Step::default()
        }
    }

    /// Posts a question, and marks the turn as waiting.
    pub fn post(&mut self, workspace: &Workspace, subject: &str, question: Question) -> Planned<Ticket> {
        if !self.engine.is_attended() {
            return Err(nobody_to_ask(workspace, &question));
        }
        let heading = Heading {
            asker: self.conversation.asker.clone(),
            project: Some(workspace.label()),
            turn: Some(self.record.id.clone()),
            subject: one_line(subject, 160),
        };
        let withdrawal = |runner: &Self| {
            runner.halt().filter(|halt| *halt != Halt::Closing).map_or(Ok(()), |halt| Err(withdrawn(halt.why())))
        };
        withdrawal(self)?;
        let ticket = self.engine.ask(heading, question)?;
        self.save(TurnState::Waiting, Durability::Lazy)?;
        // A halt that came before the question was on the board could not withdraw it.
        withdrawal(self).map(|()| ticket)
    }

    /// Asks a question that does not follow the disk.
    pub fn confirm(&mut self, workspace: &Workspace, subject: &str, question: Question) -> Planned<Choice> {
        let rules = if let Question::Step { step } = &question { step.rules.clone() } else { Vec::new() };
        let ticket = self.post(workspace, subject, question)?;
        let choice = loop {
            if let Some(answer) = answer(ticket.wait()) {
                break answer;
            }
        };
        self.save(TurnState::Running, Durability::Lazy)?;
        self.remember(choice.as_ref().ok(), &rules)?;
        choice
    }

    /// Saves the rules of Always allow.
    pub fn remember(&self, choice: Option<&Choice>, rules: &[String]) -> Result<()> {
        let Some(scope) = choice.and_then(|choice| choice.always) else { return Ok(()) };
        let conversation = if scope == Scope::Conversation { self.conversation.id.as_str() } else { "" };
        rules
            .iter()
            .try_for_each(|rule| self.engine.save_rule(&self.record.project, conversation, Verdict::Allow, rule))
    }
}

/// `None` if only the files changed.
pub(super) fn answer(heard: Heard) -> Option<Planned<Choice>> {
    match heard {
        Heard::Yes(choice) => Some(Ok(choice)),
        Heard::No(note) if note.trim().is_empty() => Some(Err(Refusal::denied(
            "The user rejected this. Do not send it again; ask what they would like instead.",
        ))),
        Heard::No(note) => {
            let rest = Rest::Start { advice: "the note is longer".into() };
            Some(Err(Refusal::denied(
                Output::from("The user rejected this, with a note for you to follow:").quote(note.trim(), rest),
            )))
        }
        Heard::Withdrawn(why) => Some(Err(withdrawn(why))),
        Heard::FilesChanged => None,
    }
}

fn withdrawn(why: &str) -> Refusal {
    Refusal::denied(format!("Not approved, because {why}."))
}

/// Whether an `allow` rule could answer this question. An `ask` rule outranks any.
pub(super) fn is_savable(decision: &Decision) -> bool {
    !matches!(decision.reason, Reason::Rule { .. } | Reason::UserDecides)
}

/// The denial, with the rule or the flag that would allow it.
fn nobody_to_ask(workspace: &Workspace, question: &Question) -> Refusal {
    let Question::Step { step } = question else {
        let flag = if matches!(question, Question::Undo { .. }) { "acceptEdits" } else { "default" };
        return Refusal::denied(format!(
            "This needs the user's approval, and there is nobody to ask. They can run it in a terminal, or with --permission-mode {flag}."
        ));
    };
    let reasons = step
        .reasons
        .iter()
        .take(MOST_NAMED)
        .map(|reason| one_line(&reason.to_string(), 300))
        .collect::<Vec<_>>()
        .join("; ");
    let by_mode = step.reasons.iter().all(|reason| matches!(reason.reason, Reason::Mode { .. }));
    let flag = match &step.reasons[..] {
        reasons if reasons.iter().all(|reason| reason.reason == Reason::NeedsTrust) => "--trust-project",
        _ if by_mode && step.commands.is_empty() && step.actions.is_empty() => "--permission-mode acceptEdits",
        _ => "--permission-mode bypass",
    };
    let rules = step.rules.iter().take(MOST_NAMED).map(|rule| one_line(rule, 200)).collect::<Vec<_>>().join(", ");
    let remedy = match () {
        () if step.warnings.contains(&Warning::FromPage) => "A change read from the page always asks.".to_owned(),
        () if rules.is_empty() => format!("The user can allow it with {flag}."),
        () => format!(
            "The user can allow it with {flag}, or with {rules} under permissions.allow in .codedrop/settings.json."
        ),
    };
    let ignored = match workspace.config.untrusted_files().join(", ") {
        files if files.is_empty() => files,
        files => format!(
            " What {files} allows is ignored until the project is trusted: `codedrop projects trust`, or --trust-project."
        ),
    };
    Refusal::denied(format!("This needs approval ({reasons}), and there is nobody to ask. {remedy}{ignored}"))
}
