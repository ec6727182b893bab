//! Words for what is amiss in a project's configuration. The app shows these too, so that both say the same.

use codedrop_engine::view::{ConfigWarning, RuleFlaw, WarningCause, WordedWarning};
use codedrop_protocol::one_line;

use crate::reworded;

const MAX_RULE_CHARS: usize = 200;

/// One warning as a sentence, after its file and line.
pub fn config_warning(warning: &ConfigWarning) -> WordedWarning {
    let short = |rule: &str| one_line(rule, MAX_RULE_CHARS);
    let cause = match &warning.cause {
        WarningCause::UnknownKey { key, nearest: None } => t!("warning.unknown_key", key),
        WarningCause::UnknownKey { key, nearest: Some(nearest) } => t!("warning.misspelt_key", key, nearest),
        WarningCause::ForeignMode { mode } => t!("warning.foreign_mode", mode),
        WarningCause::VoidRule { rule, flaw } => void_rule(rule, flaw),
        WarningCause::UnknownServer { rule } => t!("warning.unknown_server", rule = short(rule)),
        WarningCause::UnconfirmedRule { rule } => t!("warning.unconfirmed_rule", rule),
        WarningCause::UnusableFile { problem } => t!("warning.unusable_file", problem),
    };
    let text = match &warning.place {
        Some(place) => t!("error.caused", what = place, cause),
        None => cause,
    };
    WordedWarning { text, rule_to_confirm: warning.rule_to_confirm().map(str::to_owned) }
}

/// Why `rule` is no rule, or can never match.
fn void_rule(rule: &str, flaw: &RuleFlaw) -> String {
    let translated = match flaw {
        RuleFlaw::Malformed | RuleFlaw::Unclosed | RuleFlaw::Empty => t!("flaw.malformed"),
        RuleFlaw::FaultyRegex { cause } => t!("flaw.faulty_regex", cause),
        RuleFlaw::UnknownTool { nearest: Some(nearest) } => t!("flaw.misspelt_tool", nearest),
        RuleFlaw::UnknownTool { nearest: None } | RuleFlaw::AbsentTool => t!("flaw.unknown_tool"),
        RuleFlaw::NothingToMatch => t!("flaw.nothing_to_match"),
        RuleFlaw::SeveralCommands | RuleFlaw::SeveralPatterns => t!("flaw.several"),
        RuleFlaw::Negated => t!("flaw.negated"),
        RuleFlaw::FaultyDomain => t!("flaw.faulty_domain"),
        RuleFlaw::OutsideProject => t!("flaw.outside_project"),
        other => other.to_string(),
    };
    t!("warning.void_rule", rule = one_line(rule, MAX_RULE_CHARS), flaw = reworded(flaw, translated))
}
