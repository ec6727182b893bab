//! Shows change sets to people. The diff comes from the very bytes that are to be written.

mod heading;
mod hunks;
mod merge;
mod review;
mod rows;
mod view;

use std::time::{Duration, Instant};

pub use merge::{MAX_MERGED_BYTES, Merged, merge};
pub use review::Review;
pub use rows::diffs;
use similar::{Algorithm, DiffOp, DiffTag};
pub use view::*;

/// Past this, a diff is made coarser rather than slower.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

/// The operations that turn `old` into `new`, covering both in order.
pub(crate) fn compare<T: std::hash::Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    compare_within(old, new, DIFF_TIMEOUT)
}

fn compare_within<T: std::hash::Hash + Ord>(old: &[T], new: &[T], timeout: Duration) -> Vec<DiffOp> {
    let ops = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + timeout));
    // Bytes are spliced by these positions, so they are counted here rather than taken on trust.
    let mut old_index = 0;
    let mut new_index = 0;
    let counted = ops.iter().map(|op| {
        let old_len = op.old_range().len();
        let new_len = op.new_range().len();
        let op = match op.tag() {
            DiffTag::Equal => DiffOp::Equal { old_index, new_index, len: old_len },
            _ => DiffOp::Replace { old_index, old_len, new_index, new_len },
        };
        old_index += old_len;
        new_index += new_len;
        op
    });
    counted.collect()
}

/// Hunks as the body of a unified diff.
pub fn unified<'a>(hunks: impl IntoIterator<Item = &'a Hunk>) -> String {
    let mut text = String::new();
    for Hunk { lines } in hunks {
        let range = |side: fn(&DiffLine) -> Option<usize>| {
            format!("{},{}", lines.iter().find_map(side).unwrap_or(0), lines.iter().filter_map(side).count())
        };
        text += &format!("@@ -{} +{} @@\n", range(|line| line.old), range(|line| line.new));
        for line in lines {
            let sign = match line.kind {
                LineKind::Context => " ",
                LineKind::Add => "+",
                LineKind::Remove => "-",
            };
            text.extend([sign, &line.text, "\n"]);
        }
    }
    text
}
