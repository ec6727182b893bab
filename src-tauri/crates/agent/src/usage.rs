//! Tokens, and what they cost.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// By model, then by kind of token: US dollars for a million.
type Prices = BTreeMap<String, BTreeMap<String, f64>>;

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
    pub output: u64,
    pub requests: u64,
    /// The requests for which the server gave no count.
    pub uncounted: u64,
}

impl Tokens {
    /// One request's, from its `usage` object.
    pub(crate) fn reported(usage: &Value) -> Self {
        let count = |pointer| usage.pointer(pointer).and_then(Value::as_u64).map(|count| count.min(u32::MAX.into()));
        let input = count("/prompt_tokens");
        let cached = count("/prompt_tokens_details/cached_tokens").or_else(|| count("/prompt_cache_hit_tokens"));
        Self {
            input: input.unwrap_or(0),
            cached: cached.min(input).unwrap_or(0),
            output: count("/completion_tokens").unwrap_or(0),
            requests: 1,
            uncounted: input.is_none().into(),
        }
    }

    fn plus(self, other: &Self) -> Self {
        Self {
            input: self.input + other.input,
            cached: self.cached + other.cached,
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
        let fresh = self.input.saturating_sub(self.cached);
        Some((fresh as f64 * input + self.cached as f64 * cached + self.output as f64 * output) / 1e6)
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
