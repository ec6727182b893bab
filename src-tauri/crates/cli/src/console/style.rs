//! Colours from the terminal's own palette, so that they suit a light theme and a dark one.

use std::io::IsTerminal;
use std::sync::LazyLock;

use textwrap::core::display_width;

use crate::render::visible;

pub const PLAIN: &str = "";
pub const BOLD: &str = "1";
pub const DIM: &str = "2";
pub const FAINT: &str = "2;3";
pub const RED: &str = "31";
pub const GREEN: &str = "32";
pub const YELLOW: &str = "33";
pub const CYAN: &str = "36";

pub static COLOURED: LazyLock<bool> = LazyLock::new(|| {
    std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
});

/// `text`, made harmless, in a style that is given as SGR parameters. All foreign text reaches the screen this way.
pub fn paint(style: &str, text: &str) -> String {
    let text = visible(text).replace('\t', "    ");
    if *COLOURED && !style.is_empty() && !text.is_empty() { format!("\x1b[{style}m{text}\x1b[0m") } else { text }
}

/// The columns that may be written to. The last stays free, since terminals differ in when they wrap.
pub fn width() -> usize {
    size().0 - 1
}

pub fn size() -> (usize, usize) {
    let known = crossterm::terminal::size().ok().filter(|(columns, rows)| *columns >= 12 && *rows >= 4);
    known.map_or((80, 24), |(columns, rows)| (columns.into(), rows.into()))
}

/// Painted text on one row.
pub fn fit(painted: &str) -> String {
    let room = width();
    let flat = painted.replace('\n', " ");
    if display_width(&flat) <= room {
        return flat;
    }
    let whole = textwrap::core::Word::from(&flat);
    let mut pieces = whole.break_apart(room - 1);
    format!("{}…{}", pieces.next().map_or("", |piece| piece.word), if *COLOURED { "\x1b[0m" } else { "" })
}

/// Painted text in rows that break between words, and between Chinese characters.
pub fn wrap(painted: &str, first: &str, later: &str) -> Vec<String> {
    let options = textwrap::Options::new(width()).initial_indent(first).subsequent_indent(later);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(painted, options).into_iter().map(Into::into).collect()
}

/// `1234` as `1.2k`.
pub fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        1000..1_000_000 => format!("{:.1}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}
