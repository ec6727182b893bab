//! Finds every occurrence of a text, overlapping ones too, in time that grows with the file alone.

use std::cell::LazyCell;
use std::ops::Range;

use memchr::memmem::Finder;

/// For each prefix of `needle`, the length of the longest shorter prefix with which it also ends.
fn borders<T: Eq>(needle: &[T]) -> Vec<usize> {
    let mut borders = vec![0; needle.len()];
    for at in 1..needle.len() {
        borders[at] = advance(needle, &borders, borders[at - 1], &needle[at]);
    }
    borders
}

/// How much of `needle` is matched after `item`, if `matched` items were before it.
fn advance<T: Eq>(needle: &[T], borders: &[usize], mut matched: usize, item: &T) -> usize {
    while needle.get(matched) != Some(item) {
        if matched == 0 {
            return 0;
        }
        matched = borders[matched - 1];
    }
    matched + 1
}

/// The index at which each occurrence of `needle` starts, by Knuth, Morris and Pratt's method.
pub(super) fn in_sequence<T: Eq>(items: impl Iterator<Item = T>, needle: &[T]) -> Vec<usize> {
    let borders = borders(needle);
    let mut matched = 0;
    let mut starts = Vec::new();
    for (at, item) in items.enumerate() {
        matched = advance(needle, &borders, matched, &item);
        if matched == needle.len() {
            starts.push(at + 1 - matched);
        }
    }
    starts
}

/// Every occurrence of `search`, which is not empty.
pub(super) fn in_text<'a>(text: &'a str, search: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let text = text.as_bytes();
    let needle = search.as_bytes();
    let finder = Finder::new(needle);
    let find = move |from: usize| Some(from + finder.find(text.get(from..)?)?);
    let border = LazyCell::new(move || borders(needle).last().copied().unwrap_or(0));
    // The next occurrence is one period on, or else past the part that the two could share.
    std::iter::successors(find(0), move |&at| {
        let period = needle.len() - *border;
        if text[at + needle.len()..].starts_with(&needle[*border..]) {
            Some(at + period)
        } else {
            find(at + period.max(*border))
        }
    })
    .map(move |at| at..at + needle.len())
}

/// The first `most` occurrences of several lines' worth that `wanted` holds for, whatever blanks end those lines.
pub(super) fn ignoring_line_ends(
    text: &str,
    search: &str,
    wanted: impl Fn(&Range<usize>) -> bool,
    most: usize,
) -> Vec<Range<usize>> {
    let (needle, _) = without_line_ends(search);
    let (plain, removed) = without_line_ends(text);
    let original =
        |at: usize| at + removed[..removed.partition_point(|(end, _)| *end < at)].last().map_or(0, |cut| cut.1);
    in_text(&plain, &needle).map(|hit| original(hit.start)..original(hit.end)).filter(wanted).take(most).collect()
}

/// `text` less the blanks before each newline. For each such place: where it is now, and how many bytes have gone.
fn without_line_ends(text: &str) -> (String, Vec<(usize, usize)>) {
    let mut plain = String::with_capacity(text.len());
    let mut removed = Vec::new();
    let mut total = 0;
    for line in text.split_inclusive('\n') {
        let Some(body) = line.strip_suffix('\n') else {
            plain.push_str(line);
            break;
        };
        let kept = body.trim_end_matches([' ', '\t']);
        plain.push_str(kept);
        if kept.len() < body.len() {
            total += body.len() - kept.len();
            removed.push((plain.len(), total));
        }
        plain.push('\n');
    }
    (plain, removed)
}

/// Whether the offset `at` lies inside a name or a number. Scripts that are written without spaces have no such inside.
pub(super) fn splits_a_word(text: &str, at: usize) -> bool {
    let is_word = |c: char| c == '_' || c.is_alphanumeric() && c < '\u{e00}';
    let is_joined = |left: Option<char>, mark: char, right: Option<char>| {
        left.zip(right).is_some_and(|(left, right)| match mark {
            '.' => left.is_ascii_digit() && right.is_ascii_digit(),
            '-' => left.is_ascii_alphabetic() && right.is_ascii_alphabetic(),
            _ => false,
        })
    };
    let mut before = text[..at].chars().rev();
    let mut after = text[at..].chars();
    let Some((left, right)) = before.next().zip(after.next()) else { return false };
    is_word(left) && is_word(right)
        || is_joined(Some(left), right, after.next())
        || is_joined(before.next(), left, Some(right))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_overlapping_occurrence_is_found(text in "[ab]{0,40}", search in "[ab]{1,7}") {
            let expected: Vec<_> = (0..text.len()).filter(|at| text[*at..].starts_with(&search)).collect();
            prop_assert_eq!(&in_text(&text, &search).map(|hit| hit.start).collect::<Vec<_>>(), &expected);
            prop_assert_eq!(in_sequence(text.bytes(), search.as_bytes()), expected);
        }
    }
}
