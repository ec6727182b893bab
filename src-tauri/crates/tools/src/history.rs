//! A conversation's own changes.

use codedrop_protocol::{Arg, ArgKind, Class, Declaration};

use crate::{Effect, Plan, Refusal, Tool};

pub(crate) fn tools() -> Vec<Tool> {
    vec![
        Tool {
            declaration: Declaration::new(
                "undo_last",
                Class::Action,
                "Takes back this conversation's last changes, those of commands too.",
            )
            .arg(Arg::optional("count", ArgKind::Integer).also(&["steps"])),
            plan: Plan::Effect(|call| match call.integer("count").unwrap_or(1) {
                0 => Err(Refusal::error("`count` must be 1 or more.")),
                count => Ok(Effect::Undo { count: usize::try_from(count).unwrap_or(usize::MAX) }),
            }),
        },
        Tool {
            declaration: Declaration::new("show_history", Class::Read, "Lists the project's recent changes."),
            plan: Plan::Effect(|_| Ok(Effect::ReadHistory)),
        },
    ]
}
