//! Finished lines, and beneath them a few rows that are redrawn.

use std::io::Write;

use super::style::{fit, paint, size, wrap};

#[derive(Default)]
pub struct Screen {
    /// Finished lines that are not on the terminal yet.
    pending: String,
    /// The rows that the next drawing replaces. The cursor is at the end of the last.
    live: Vec<String>,
    /// The last finished line is empty, or no gap is wanted after it.
    spaced: bool,
}

impl Screen {
    /// Adds painted text.
    pub fn line(&mut self, painted: &str) {
        self.pending += &painted.replace('\n', "\r\n");
        self.pending += "\r\n";
        self.spaced = painted.is_empty();
    }

    /// Adds rows of painted text.
    pub fn lines(&mut self, rows: impl IntoIterator<Item = String>) {
        for row in rows {
            self.line(&row);
        }
    }

    /// Adds plain text, in one style.
    pub fn say(&mut self, style: &str, text: &str) {
        self.lines(text.lines().flat_map(|line| wrap(&paint(style, line), "", "")));
    }

    /// Sees to it that one empty line comes before the next.
    pub fn gap(&mut self) {
        if !self.spaced {
            self.line("");
        }
    }

    pub fn is_spaced(&self) -> bool {
        self.spaced
    }

    /// The line editor or a program has written here.
    pub fn was_written_to(&mut self) {
        self.spaced = false;
    }

    /// Wants no gap before the next line.
    pub fn stay(&mut self) {
        self.spaced = true;
    }

    pub fn clear(&mut self) {
        self.pending = "\x1b[H\x1b[2J".into();
        self.spaced = true;
    }

    /// Writes the finished lines, and `live` beneath them, in one go so that nothing flickers.
    pub fn draw(&mut self, live: &[String]) {
        let live: Vec<_> = live.iter().skip(live.len().saturating_sub(size().1 - 1)).map(|row| fit(row)).collect();
        if self.pending.is_empty() && live == self.live {
            return;
        }
        let text = std::mem::take(&mut self.pending) + &live.join("\r\n");
        // What only grows, as an answer does while it is typed, is not drawn again.
        let written = match (text.strip_prefix(&self.live.join("\r\n")), self.live.len()) {
            (Some(added), _) => added.to_owned(),
            (None, 0 | 1) => format!("\r\x1b[J{text}"),
            (None, rows) => format!("\r\x1b[{}A\x1b[J{text}", rows - 1),
        };
        let mut out = std::io::stderr().lock();
        let _ = out.write_all(written.as_bytes()).and_then(|()| out.flush());
        self.live = live;
    }
}
