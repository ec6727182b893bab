//! Tokens, and what they cost.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// By model, then by kind of token: US dollars for a million.
type Prices = BTreeMap<String, BTreeMap<String, f64>>;

/// What providers that charge for it ask for a token written to their cache, in input tokens.
const DEFAULT_CACHE_WRITE: f64 = 1.25;

/// A guess at the tokens in `text`: four ASCII characters make one, and so does any other character.
pub(crate) fn tokens_in(text: &str) -> u64 {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum::<u64>().div_ceil(4)
}

/// What some requests to one model took, as its server counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    /// The part of `input` that the provider had cached.
    pub cached: u64,
    /// The part of `input` that the provider put in its cache, and charges more for.
    #[serde(default)]
    pub cache_written: u64,
    pub output: u64,
    pub requests: u64,
    /// The requests for which the server gave no count.
    pub uncounted: u64,
}

impl Tokens {
    /// One request's. `input` includes the tokens that were read from the cache, and those written to it.
    pub(crate) fn reported(input: Option<u64>, cached: Option<u64>, written: Option<u64>, output: Option<u64>) -> Self {
        let bounded = |count: Option<u64>, most: u64| count.unwrap_or(0).min(most);
        let all_input = bounded(input, u32::MAX.into());
        let cached = bounded(cached, all_input);
        Self {
            input: all_input,
            cached,
            cache_written: bounded(written, all_input - cached),
            output: bounded(output, u32::MAX.into()),
            requests: 1,
            uncounted: input.is_none().into(),
        }
    }

    fn plus(self, other: &Self) -> Self {
        Self {
            input: self.input + other.input,
            cached: self.cached + other.cached,
            cache_written: self.cache_written + other.cache_written,
            output: self.output + other.output,
            requests: self.requests + other.requests,
            uncounted: self.uncounted + other.uncounted,
        }
    }

    /// In US dollars. `None` if a price or a count is unknown.
    pub fn cost(&self, model: &str, prices: &Prices) -> Option<f64> {
        let price = prices.get(model).filter(|_| self.uncounted == 0)?;
        let input = price.get("input")?;
        let output = price.get("output")?;
        let cached = price.get("cachedInput").unwrap_or(input);
        let written = price.get("cacheWrite").copied().unwrap_or(input * DEFAULT_CACHE_WRITE);
        let fresh = self.input.saturating_sub(self.cached + self.cache_written);
        let parts = [(fresh, *input), (self.cached, *cached), (self.cache_written, written), (self.output, *output)];
        Some(parts.iter().map(|(tokens, price)| *tokens as f64 * price).sum::<f64>() / 1e6)
    }
}

/// Tokens by model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UsageByModel(pub BTreeMap<String, Tokens>);

impl UsageByModel {
    pub(crate) fn add(&mut self, model: &str, tokens: &Tokens) {
        let entry = self.0.entry(model.into()).or_default();
        *entry = entry.plus(tokens);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (model, tokens) in &other.0 {
            self.add(model, tokens);
        }
    }

    pub fn total(&self) -> Tokens {
        self.0.values().fold(Tokens::default(), Tokens::plus)
    }

    /// `None` if nothing was asked, or any part of the cost is unknown.
    pub fn cost(&self, prices: &Prices) -> Option<f64> {
        self.0.iter().map(|(model, tokens)| tokens.cost(model, prices)).reduce(|a, b| Some(a? + b?))?
    }
}
