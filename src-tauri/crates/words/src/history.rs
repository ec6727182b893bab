//! Words for a project's changes, and for undoing them.

use codedrop_engine::view::{Cause, ChangeSummary, Rewind};

/// A moment, given in milliseconds since 1970, in local time.
pub fn local_time(milliseconds: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// One line of the history.
pub fn change_line(change: &ChangeSummary) -> String {
    let more = match change.path_count.saturating_sub(change.paths.len()) {
        0 => String::new(),
        more => t!("history.more", more),
    };
    let commands: String =
        change.commands.iter().map(|command| format!("  $ {}", command.replace('\n', " ⏎ "))).collect();
    let state = match change.cause {
        _ if change.undone => t!("history.undone"),
        Cause::Kept => t!("history.kept"),
        Cause::TakeBack => t!("history.take_back"),
        _ => String::new(),
    };
    format!("{:>4}  {}  {}{more}{commands}{state}", change.id, local_time(change.created_at), change.paths.join(", "))
}

/// Says what an undo or redo of `wanted` changes did.
pub fn rewound(rewind: &Rewind, changes: &[ChangeSummary], wanted: usize) -> String {
    let done = match (rewind.is_undo(), changes.len()) {
        (true, 0) => return t!("rewind.nothing_to_undo"),
        (true, 1) => t!("rewind.undid_one"),
        (true, count) => t!("rewind.undid", count),
        (false, 0) => return t!("rewind.nothing_to_redo"),
        (false, 1) => t!("rewind.redid_one"),
        (false, count) => t!("rewind.redid", count),
    };
    let heading = if changes.len() < wanted { t!("rewind.heading_all", done) } else { t!("rewind.heading", done) };
    changes.iter().fold(heading, |text, change| text + "\n" + &change_line(change))
}
