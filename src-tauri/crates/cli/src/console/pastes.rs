//! A tall paste stands in the line as one short label, and is put back when the line is used.
//!
//! The line editor redraws the whole line, so one that is taller than the screen would erase what is above it.

use codedrop_words::t;
use parking_lot::Mutex;

const MAX_LINES: usize = 3;
const MAX_CHARACTERS: usize = 500;

/// Each label with its text. They stay, since the history may bring a label back.
static FOLDED: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());

/// `text` as it is to stand in the line.
pub fn fold(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if is_plain(&text) {
        return text;
    }
    let mut folded = FOLDED.lock();
    let number = folded.len() + 1;
    let label = match text.lines().count() {
        1 => t!("pasted.characters", number, count = text.chars().count()),
        count => t!("pasted.lines", number, count),
    };
    folded.push((label.clone(), text));
    label
}

/// Folds a whole request. Its first line stays readable if it is short.
pub fn fold_request(request: &str) -> String {
    match request.split_once('\n') {
        Some((first, rest)) if is_plain(first) && !is_plain(rest) => {
            format!("{first}{}", fold(&format!("\n{rest}")))
        }
        _ => fold(request),
    }
}

/// Whether the editor can show and keep `text` as it is. To the editor, a backslash at a line's end joins two lines.
fn is_plain(text: &str) -> bool {
    let is_small = text.lines().count() <= MAX_LINES && text.chars().count() <= MAX_CHARACTERS;
    is_small && !text.contains("\\\n") && !text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
}

/// `line` with the text of each label in its place.
pub fn unfold(line: &str) -> String {
    let folded = FOLDED.lock();
    let mut whole = String::new();
    let mut rest = line;
    while let Some(start) = rest.find('[') {
        let found = folded.iter().find(|(label, _)| rest[start..].starts_with(label));
        let (label, text) = found.map_or(("[", "["), |(label, text)| (label.as_str(), text.as_str()));
        whole += &rest[..start];
        whole += text;
        rest = &rest[start + label.len()..];
    }
    whole + rest
}

/// Whether `line` is one paste, with nothing typed around it.
pub fn is_one_paste(line: &str) -> bool {
    FOLDED.lock().iter().any(|(label, _)| label == line.trim())
}
