//! Tells pasted text from typing by its speed, for Windows, whose console does not mark a paste.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Nobody types the next key this soon.
const GAP: Duration = Duration::from_millis(12);
/// An input method hands over a few characters at once, too.
const MIN_CHARACTERS: usize = 8;

/// When the last character came, and how many came in a rush before it.
#[derive(Default)]
pub struct Burst(Mutex<Option<(Instant, usize)>>);

impl Burst {
    fn length(&self) -> usize {
        self.0.lock().filter(|(last, _)| last.elapsed() < GAP).map_or(0, |(_, length)| length)
    }
}

impl reedline::PasteBurstHook for Burst {
    fn on_char(&self, _: char) {
        let length = if self.is_burst_active() { MIN_CHARACTERS } else { self.length() + 1 };
        *self.0.lock() = Some((Instant::now(), length));
    }

    fn enter_is_newline(&self) -> bool {
        self.length() > 1
    }

    /// It stays so until the editor has settled the burst.
    fn is_burst_active(&self) -> bool {
        self.0.lock().is_some_and(|(_, length)| length >= MIN_CHARACTERS)
    }

    fn poll_timeout(&self) -> Duration {
        GAP
    }

    fn settle(&self) {
        *self.0.lock() = None;
    }

    fn resolve_burst(&self, text: &str) -> Option<String> {
        Some(super::pastes::fold(text))
    }
}
