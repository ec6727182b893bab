//! The arithmetic that both stages of the ranking share.

/// BM25's `k1` and `b`.
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.7;

/// A weight, and the value of the signal that it weighs.
///
/// The weights were fitted to real fixes, so a sum of these is about the log of the odds that a fix touches the file
/// or the piece. They hold only together. `docs/performance.md` has the method.
pub(super) type Evidence = (f32, f32);

pub(super) fn weigh(evidence: &[Evidence]) -> f32 {
    evidence.iter().map(|(weight, value)| weight * value).sum()
}

pub(super) fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

/// BM25's worth of a term that `having` of `total` texts have.
pub(super) fn rarity(having: usize, total: usize) -> f32 {
    (1.0 + (total.saturating_sub(having) as f32 + 0.5) / (having as f32 + 0.5)).ln()
}

/// BM25's worth, from 0 to 1, of `count` occurrences in a text that is `length` times as long as is usual.
pub(super) fn saturated(count: f32, length: f32) -> f32 {
    count / (count + SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length))
}

/// Gives each value as a share of the largest.
pub(super) fn shares_of_best(values: impl Iterator<Item = f32>) -> Vec<f32> {
    let values: Vec<_> = values.collect();
    let best = values.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    values.into_iter().map(|value| value / best).collect()
}

/// Turns log odds into chances that add up to 1.
pub(super) fn chances(scores: &[f32]) -> Vec<f32> {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    let total: f32 = scores.iter().map(|score| (score - best).exp()).sum();
    scores.iter().map(|score| (score - best).exp() / total).collect()
}
