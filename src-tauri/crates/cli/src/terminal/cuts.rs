//! The whole text of what the transcript shows in part, for `/more`.

use std::collections::VecDeque;

use anyhow::{Context, Result};
use codedrop_words::t;

const MAX_BYTES: usize = 32 << 20;

/// The latest texts, which are numbered from 1.
#[derive(Default)]
pub struct Cuts {
    painted: VecDeque<String>,
    bytes: usize,
    dropped: usize,
}

impl Cuts {
    /// Keeps painted text, and gives its number.
    pub fn keep(&mut self, painted: String) -> usize {
        self.bytes += painted.len();
        self.painted.push_back(painted);
        while self.bytes > MAX_BYTES && self.painted.len() > 1 {
            self.bytes -= self.painted.pop_front().map_or(0, |oldest| oldest.len());
            self.dropped += 1;
        }
        self.dropped + self.painted.len()
    }

    /// The text with the number that the user typed, or without one the last.
    pub fn whole(&self, number: &str) -> Result<&str> {
        let last = self.painted.back().with_context(|| t!("more.none"))?;
        if number.is_empty() {
            return Ok(last);
        }
        let first = self.dropped + 1;
        let found = number.parse::<usize>().ok().and_then(|number| self.painted.get(number.checked_sub(first)?));
        Ok(found.with_context(|| t!("more.unknown", first, last = self.dropped + self.painted.len()))?)
    }
}
