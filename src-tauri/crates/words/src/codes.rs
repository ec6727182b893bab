//! Words for the codes that the engine gives.

use codedrop_engine::view::{Block, Decision, Mode, Origin, Reason, Status, Verdict};

/// A permission mode's name in the user's language.
pub fn mode_name(mode: Mode) -> String {
    match mode {
        Mode::Plan => t!("mode.plan"),
        Mode::Default => t!("mode.default"),
        Mode::AcceptEdits => t!("mode.accept_edits"),
        Mode::Auto => t!("mode.auto"),
        Mode::Bypass => t!("mode.bypass"),
    }
}

/// How a call ended, in the user's language.
pub fn status_name(status: Status) -> String {
    match status {
        Status::Ok => t!("status.ok"),
        Status::Error => t!("status.error"),
        Status::Denied => t!("status.denied"),
        Status::Skipped => t!("status.skipped"),
    }
}

/// A cost in US dollars, or that it is unknown.
pub fn dollars(cost: Option<f64>) -> String {
    cost.map_or_else(|| t!("cost.unknown"), |cost| format!("${cost:.4}"))
}

/// Where a rule or a mode was set.
pub fn origin_name(origin: &Origin) -> String {
    match origin {
        Origin::ProjectFile { path } => path.clone(),
        Origin::UserFile { .. } => t!("origin.user"),
        Origin::Saved => t!("origin.saved"),
        Origin::Conversation => t!("origin.conversation"),
        Origin::Task => t!("origin.task"),
        Origin::Flag => t!("origin.flag"),
        Origin::BuiltIn => t!("origin.built_in"),
    }
}

/// The reason for a decision, as a clause with no full stop.
pub fn why(Decision { verdict, reason, subject }: &Decision) -> String {
    match reason {
        Reason::Blocked { block: Block::Wipe } => t!("block.wipe", subject),
        Reason::Blocked { block: Block::Disk } => t!("block.disk", subject),
        Reason::Blocked { block: Block::ForcePush } => t!("block.force_push", subject),
        Reason::Blocked { block: Block::UserRules } => t!("block.user_rules", subject),
        Reason::Blocked { block: Block::OutsideProject } => t!("block.outside_project", subject),
        Reason::Rule { rule, origin } => {
            let origin = origin_name(origin);
            match verdict {
                Verdict::Allow => t!("reason.rule.allow", rule, origin, subject),
                Verdict::Ask => t!("reason.rule.ask", rule, origin, subject),
                Verdict::Deny => t!("reason.rule.deny", rule, origin, subject),
            }
        }
        Reason::Mode { mode } => {
            let mode = mode_name(*mode);
            match verdict {
                Verdict::Allow => t!("reason.mode.allow", mode, subject),
                Verdict::Ask => t!("reason.mode.ask", mode, subject),
                Verdict::Deny => t!("reason.mode.deny", mode, subject),
            }
        }
        Reason::Read => t!("reason.read"),
        Reason::ReadOnlyCommand => t!("reason.read_only_command", subject),
        Reason::NotUnderstood => t!("reason.not_understood", subject),
        Reason::SecretFile => t!("reason.secret_file", subject),
        Reason::ProtectedFile => t!("reason.protected_file", subject),
        Reason::OutsideProject => t!("reason.outside_project", subject),
        Reason::NeedsTrust => t!("reason.needs_trust", subject),
        Reason::PrivateAddress => t!("reason.private_address", subject),
        Reason::Sandboxed => t!("reason.sandboxed", subject),
        Reason::LeavesSandbox => t!("reason.leaves_sandbox", subject),
        Reason::NoSnapshot => t!("reason.no_snapshot", subject),
        Reason::NoSandbox { obstacle } => t!("reason.no_sandbox", cause = crate::sandbox::cause(*obstacle)),
        Reason::UserDecides => t!("reason.user_decides", subject),
    }
}
