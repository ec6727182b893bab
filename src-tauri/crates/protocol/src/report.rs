//! The message that answers a reply.

use crate::outcome::start_of;
use crate::{CUT_MARK, Outcome};

/// One message for all of a turn's outcomes, of at most `limit` bytes.
///
/// Short outputs stay whole, and the long ones share the room that is left equally.
pub fn report(turn: &str, outcomes: &[Outcome], limit: usize) -> String {
    let render = |share: usize| {
        let each = outcomes.iter().enumerate().map(|(index, outcome)| {
            let Outcome { tool, summary, status, partial, output } = outcome;
            let (gap, partly) = (if summary.is_empty() { "" } else { " " }, if *partial { ", in part" } else { "" });
            let output = output.render_within(share);
            format!("\n\n## {}. {tool}{gap}{summary}: {}{partly}\n{output}", index + 1, status.as_str())
        });
        format!("[Tool Result] turn {turn}{}", each.collect::<String>())
    };
    let whole = render(usize::MAX);
    if whole.len() <= limit {
        return whole;
    }
    let (mut fits, mut too_long) = (0, limit + 1);
    while too_long - fits > 1 {
        let share = fits.midpoint(too_long);
        if render(share).len() <= limit { fits = share } else { too_long = share }
    }
    let fitted = render(fits);
    if fitted.len() <= limit { fitted } else { statuses_only(turn, outcomes, limit) }
}

/// For so many calls that even their headings do not fit: runs of equal statuses, then the first failure.
fn statuses_only(turn: &str, outcomes: &[Outcome], limit: usize) -> String {
    let mut message =
        format!("[Tool Result] turn {turn}\n{CUT_MARK} too many results to show; send fewer calls at once]\n");
    let mut first = 1;
    for run in outcomes.chunk_by(|a, b| a.status == b.status) {
        message += &format!("Calls {first} to {}: {}\n", first + run.len() - 1, run[0].status.as_str());
        first += run.len();
    }
    let failed = outcomes.iter().find(|outcome| matches!(outcome.status, crate::Status::Error | crate::Status::Denied));
    if let Some(Outcome { tool, summary, output, .. }) = failed {
        let detail = format!("{tool} {summary}: {}", output.render_within(limit / 4));
        if message.len() + detail.len() <= limit {
            message += &detail;
        }
    }
    start_of(&message, limit).to_owned()
}
