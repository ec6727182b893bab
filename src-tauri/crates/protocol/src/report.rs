//! Fits what a model is told into the room that it has.
//!
//! Text is cut before it is fenced, so a cut never leaves a fence open, and each cut says how to get the rest.

use std::ops::RangeInclusive;

use crate::outcome::{Room, start_of};
use crate::{CUT_MARK, Outcome, Output};

/// The bytes that a quotation keeps in [`fit_outputs`], however little room there is.
const MIN_OUTPUT_SHARE: usize = 2000;

/// One message for all of a turn's outcomes, of at most `limit` bytes.
///
/// Short outputs stay whole, and the long ones share the room that is left equally.
pub fn report(turn: &str, outcomes: &[Outcome], limit: usize) -> String {
    let render = |room: Room| {
        let each = outcomes.iter().enumerate().map(|(index, outcome)| {
            let Outcome { tool, summary, status, partial, output } = outcome;
            let gap = if summary.is_empty() { "" } else { " " };
            let partly = if *partial { ", in part" } else { "" };
            let output = output.render_in(room);
            format!("\n\n## {}. {tool}{gap}{summary}: {}{partly}\n{output}", index + 1, status.as_str())
        });
        format!("[Tool Result] turn {turn}{}", each.collect::<String>())
    };
    let message = with_most_room(0..=limit, render, |message| message.len() <= limit);
    if message.len() <= limit { message } else { statuses_only(turn, outcomes, limit) }
}

/// Each output as a text of its own, for a model whose calls are answered one by one.
///
/// They share `limit` bytes as in [`report`], except that no quotation is cut to less than about 2,000.
pub fn fit_outputs(outputs: &[&Output], limit: usize) -> Vec<String> {
    let render = |room| outputs.iter().map(|output| output.render_in(room)).collect::<Vec<_>>();
    let fits = |texts: &Vec<String>| texts.iter().map(String::len).sum::<usize>() <= limit;
    with_most_room(MIN_OUTPUT_SHARE..=limit.max(MIN_OUTPUT_SHARE), render, fits)
}

/// The longest message of at most `limit` bytes that `render` makes with one of `shares`, or else its shortest.
pub(crate) fn fit_message(limit: usize, shares: RangeInclusive<usize>, render: impl Fn(usize) -> String) -> String {
    with_largest_share(shares, render, |message| message.len() <= limit)
}

/// Cuts the quotations no more than it must. If none is cut, the outputs share what is left for their extras.
fn with_most_room<T>(shares: RangeInclusive<usize>, render: impl Fn(Room) -> T, fits: impl Fn(&T) -> bool) -> T {
    let share = *shares.end();
    if fits(&render(Room { share, spare: 0 })) {
        with_largest_share(0..=share, |spare| render(Room { share, spare }), fits)
    } else {
        with_largest_share(shares, |share| render(Room { share, spare: 0 }), fits)
    }
}

/// A share is the bytes that each quotation may have. If none of `shares` fits, the smallest is used.
fn with_largest_share<T>(shares: RangeInclusive<usize>, render: impl Fn(usize) -> T, fits: impl Fn(&T) -> bool) -> T {
    let (mut share, mut too_large) = shares.into_inner();
    let whole = render(too_large);
    if fits(&whole) {
        return whole;
    }
    while too_large - share > 1 {
        let middle = share.midpoint(too_large);
        if fits(&render(middle)) { share = middle } else { too_large = middle }
    }
    render(share)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rest;

    #[test]
    fn extras_come_in_their_order_while_there_is_room_and_never_at_the_cost_of_a_cut() {
        let extra = |letter: &str| Output::from(letter.repeat(900));
        let asked = Output::default().quote("a\n".repeat(1500), Rest::Lines { first: 1, more: None });
        let output = asked.if_room(extra("X")).if_room(extra("Y"));
        let shown = |limit| {
            let text = fit_outputs(&[&output], limit).remove(0);
            [CUT_MARK, "XX", "YY"].map(|part| text.contains(part))
        };
        assert_eq!(
            [2900, 3100, 4000, 5000].map(shown),
            [[true, false, false], [false; 3], [false, true, false], [false, true, true]]
        );
    }

    #[test]
    fn a_cut_file_is_followed_by_the_definitions_past_the_cut() {
        let definitions = vec![(10, "early 1-10".into()), (900, "late 890-900".into())];
        let file = Output::default().quote("123456789\n".repeat(900), Rest::Lines { first: 1, more: None });
        let output = file.clone().outline(definitions);
        assert_eq!(output.render(), file.render());
        let cut = fit_outputs(&[&output], 3000).remove(0);
        assert!(cut.len() <= 3000 && cut.ends_with("In the rest, by lines:\n````\nlate 890-900\n````"), "{cut}");
    }

    #[test]
    fn long_outputs_share_the_room_and_keep_their_fences() {
        let file = |lines| Output::default().quote("123456789\n".repeat(lines), Rest::Lines { first: 1, more: None });
        let fitted = fit_outputs(&[&file(5000), &file(3), &file(9000)], 10_000);
        assert!((9900..=10_000).contains(&fitted.concat().len()));
        assert_eq!(fitted[1], file(3).render());
        for text in [&fitted[0], &fitted[2]] {
            let next = text.matches("123456789").count() + 1;
            assert!(text.ends_with(&format!("9\n````\n{CUT_MARK} read on with `start_line: {next}`]")), "{text}");
        }
    }
}
