//! What the user is offered so as to be asked less, and the saving of what they choose.

use codedrop_policy::{Access, Ruling};
use codedrop_project::Workspace;

use super::{Gate, Judged};
use crate::Result;
use crate::store::RuleSpan;
use crate::view::{Choice, Reason, Scope, Step, TrustState, Verdict, Warning};

/// Beyond this many, Always allow is not offered: the rules would be too many to read.
const MAX_RULES: usize = 12;
/// Like `acceptEdits` mode, a rule with no pattern passes no secret or protected file, and no `ask` rule.
const ANY_EDIT: &str = "Edit";

/// Adds the rules that would allow what `ruling` asks. Gives `false` if none could.
pub(in crate::turn) fn add_rules(step: &mut Step, ruling: &Ruling) -> bool {
    for rule in &ruling.rules {
        if !step.rules.contains(rule) {
            step.rules.push(rule.clone());
        }
    }
    for wider in &ruling.wider {
        match step.wider.iter_mut().find(|known| known.rule == wider.rule) {
            Some(known) => known.replaces.extend(wider.replaces.iter().cloned()),
            None => step.wider.push(wider.clone()),
        }
    }
    !ruling.rules.is_empty()
}

pub(in crate::turn) fn withhold_rules(step: &mut Step) {
    step.rules.clear();
    step.wider.clear();
}

/// A step with the rules that would allow all that is asked. It has none if some part would still ask.
pub(super) fn offered<P>(judged: &Judged<P>) -> Step {
    let mut step = Step::default();
    for (.., ruling) in judged.asked() {
        if !add_rules(&mut step, ruling) || step.rules.len() > MAX_RULES {
            withhold_rules(&mut step);
            break;
        }
    }
    step.may_accept_edits = judged.asked().any(|(_, access, ruling)| {
        matches!((access, &ruling.decision.reason), (Access::Change(_) | Access::Remember(_), Reason::Mode { .. }))
    });
    step
}

/// Adds what the project asks for, if it is for lack of trust that the step asks, or may be.
pub(super) fn offer_trust(step: &mut Step, workspace: &Workspace) {
    let trust = &workspace.config.trust;
    let needs_trust = step.reasons.iter().any(|decision| decision.reason == Reason::NeedsTrust);
    let ignores_rules = step.warnings.iter().any(|warning| matches!(warning, Warning::Untrusted { .. }));
    step.trust = ((needs_trust || ignores_rules) && trust.state != TrustState::Trusted).then(|| trust.clone());
}

/// Saves what the user chose beside their yes, unless they declined a part, which it would allow too.
pub(super) fn save(gate: &Gate<'_>, step: &Step, choice: &Choice) -> Result<()> {
    let declines_command = choice.declined_commands.as_ref().is_some_and(|declined| !declined.is_empty());
    let conversation = gate.conversation;
    let save = |span, rule: &str| gate.services.database.save_rule(&conversation.project, span, Verdict::Allow, rule);
    if choice.declines_files() {
        return Ok(());
    }
    if choice.accept_edits == Some(true) && step.may_accept_edits {
        save(RuleSpan::Task(conversation), ANY_EDIT)?;
    }
    let span = match choice.always.filter(|_| !declines_command) {
        None => return Ok(()),
        Some(Scope::Task) => RuleSpan::Task(conversation),
        Some(Scope::Conversation) => RuleSpan::Conversation(conversation),
        Some(Scope::Project) => RuleSpan::Project,
    };
    step.rules_with(choice.wider.as_deref().unwrap_or_default()).iter().try_for_each(|rule| save(span, rule))
}
