//! How a call ended, and what it has to say.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The four ways in which a call ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Error,
    /// By a rule, by the user, or with nobody to ask.
    Denied,
    Skipped,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Error => "error",
            Self::Denied => "denied",
            Self::Skipped => "skipped",
        }
    }
}

/// Starts every notice that text was left out. Content that holds such a notice is not a whole file.
pub const CUT_MARK: &str = "[cut by CodeDrop:";

const MAX_OUTLINE_BYTES: usize = 4096;

/// The bytes that each quotation of an output may have, and those that its extras may have together.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub share: usize,
    pub spare: usize,
}

/// How quoted text is shortened, and how the model gets the rest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rest {
    /// The text is a file from line `first` on. Its start is kept. `more` says how to read on, if it is cut already.
    Lines { first: u64, more: Option<String> },
    /// Its start is kept.
    Start { advice: String },
    /// Its start and its end are kept.
    Ends { advice: String },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Piece {
    /// Our own words.
    Said(String),
    /// Text from a file or a program.
    Quoted { text: String, rest: Rest },
    /// Our words around the range of the lines that are quoted next, which is known only once they are cut.
    Heading { before: String, after: String },
    /// What was not asked for. It is shown whole, and only in a message in which nothing is cut.
    Extra(Output),
    /// The definitions of the file that is quoted just before, each with its last line.
    Outline(Vec<(u64, String)>),
}

/// What a call tells the model. Text that is not ours is kept apart, so that it is always fenced and can be cut.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output(pub(crate) Vec<Piece>);

impl Output {
    pub fn say(mut self, text: impl Into<String>) -> Self {
        self.0.push(Piece::Said(text.into()));
        self
    }

    pub fn quote(mut self, text: impl Into<String>, rest: Rest) -> Self {
        self.0.push(Piece::Quoted { text: text.into(), rest });
        self
    }

    /// Says `before`, then `lines FIRST-LAST` for as much of the next quotation as is shown, then `after`.
    pub fn heading(mut self, before: impl Into<String>, after: impl Into<String>) -> Self {
        self.0.push(Piece::Heading { before: before.into(), after: after.into() });
        self
    }

    /// Adds what may save the model a question. It is left out of a message that has no room for it.
    pub fn if_room(mut self, extra: Self) -> Self {
        self.0.push(Piece::Extra(extra));
        self
    }

    /// Follows a quotation of a file with its definitions, each with its last line. Only those past a cut are shown.
    pub fn outline(mut self, definitions: Vec<(u64, String)>) -> Self {
        self.0.push(Piece::Outline(definitions));
        self
    }

    pub fn then(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// The whole output as text.
    pub fn render(&self) -> String {
        self.render_in(Room { share: usize::MAX, spare: usize::MAX })
    }

    /// The output with no extras, and no piece longer than about `share` bytes.
    pub(crate) fn render_within(&self, share: usize) -> String {
        self.render_in(Room { share, spare: 0 })
    }

    pub(crate) fn render_in(&self, Room { share, mut spare }: Room) -> String {
        let mut parts = Vec::new();
        for (at, piece) in self.0.iter().enumerate() {
            match piece {
                Piece::Extra(extra) => {
                    let text = extra.render();
                    if let Some(left) = spare.checked_sub(text.len()) {
                        spare = left;
                        parts.push(text);
                    }
                }
                Piece::Outline(definitions) => {
                    parts.extend(self.0[..at].last().and_then(|quoted| outline_past_cut(quoted, definitions, share)));
                }
                _ => parts.push(piece.render(share, self.0.get(at + 1))),
            }
        }
        parts.join("\n")
    }
}

/// The definitions that reach beyond what is shown of `quoted`, if that is cut.
fn outline_past_cut(quoted: &Piece, definitions: &[(u64, String)], share: usize) -> Option<String> {
    let Piece::Quoted { text, rest: Rest::Lines { first, more } } = quoted else { return None };
    if text.len() <= share && more.is_none() {
        return None;
    }
    let next = first + start_of(text, share).matches('\n').count() as u64;
    let rest: String =
        definitions.iter().filter(|(last, _)| *last >= next).map(|(_, entry)| format!("{entry}\n")).collect();
    let kept = start_of(&rest, MAX_OUTLINE_BYTES.min(share / 4));
    let more = if kept.len() < rest.len() { "…" } else { "" };
    kept.ends_with('\n').then(|| format!("In the rest, by lines:\n{}", fenced(&format!("{kept}{more}"))))
}

impl<T: Into<String>> From<T> for Output {
    fn from(text: T) -> Self {
        Self::default().say(text)
    }
}

impl Piece {
    fn render(&self, share: usize, next: Option<&Self>) -> String {
        match self {
            Self::Extra(_) | Self::Outline(_) => String::new(),
            Self::Heading { before, after } => match next {
                Some(Self::Quoted { text, rest: Rest::Lines { first, .. } }) => {
                    let shown = line_count(start_of(text, share));
                    format!("{before}lines {first}-{}{after}", (first + shown).saturating_sub(1))
                }
                _ => format!("{before}{after}"),
            },
            // Our own sentences carry the remedy, so they are the last to be cut.
            Self::Said(text) if text.len() <= share.max(1000) => text.clone(),
            Self::Said(text) => format!("{}…", start_of(text, share.max(1000))),
            Self::Quoted { text, rest: Rest::Lines { more: Some(advice), .. } } if text.len() <= share => {
                format!("{}\n{CUT_MARK} {advice}]", fenced(text))
            }
            Self::Quoted { text, .. } if text.len() <= share => fenced(text),
            Self::Quoted { text, rest: Rest::Lines { first, .. } } => {
                let kept = start_of(text, share);
                let next = first + kept.matches('\n').count() as u64;
                let advice = if kept.is_empty() || kept.ends_with('\n') {
                    format!("read on with `start_line: {next}`")
                } else {
                    format!("line {next} is longer than this; search in it, or read on with `start_line: {}`", next + 1)
                };
                format!("{}\n{CUT_MARK} {advice}]", fenced(kept))
            }
            Self::Quoted { text, rest: Rest::Start { advice } } => {
                format!("{}\n{CUT_MARK} {advice}]", fenced(start_of(text, share)))
            }
            Self::Quoted { text, rest: Rest::Ends { advice } } => fenced(&without_middle(text, share, advice)),
        }
    }
}

/// The start and the end of `text`, with `advice` between them, if it has more than `max_bytes`.
pub fn without_middle(text: &str, max_bytes: usize, advice: &str) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let start = start_of(text, max_bytes / 2).trim_end_matches('\n');
    let end = end_of(text, max_bytes / 2);
    format!("{start}\n{CUT_MARK} {advice}]\n{end}")
}

/// At most `most` bytes from the start of `text`: whole lines, if one fits.
pub(crate) fn start_of(text: &str, most: usize) -> &str {
    let start = &text[..text.floor_char_boundary(most)];
    start.rfind('\n').filter(|_| start.len() < text.len()).map_or(start, |last| &start[..=last])
}

fn line_count(text: &str) -> u64 {
    let ended = memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
    ended + u64::from(!text.is_empty() && !text.ends_with('\n'))
}

fn end_of(text: &str, most: usize) -> &str {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(most))..];
    end.split_once('\n').map(|(_, lines)| lines).filter(|lines| !lines.is_empty()).unwrap_or(end)
}

/// `text` in a fence that nothing in it can end.
pub fn fenced(text: &str) -> String {
    let mut longest = 0;
    let mut rest = text;
    while let Some(at) = rest.find('`') {
        let after = rest[at..].trim_start_matches('`');
        longest = longest.max(rest.len() - at - after.len());
        rest = after;
    }
    let fence = "`".repeat((longest + 1).max(4));
    let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    format!("{fence}\n{text}{newline}{fence}")
}

/// `text` with its line breaks and control characters made visible, cut to `most` characters.
pub fn one_line(text: &str, most: usize) -> String {
    let visible = |c: char| match c {
        '\n' | '\u{2028}' | '\u{2029}' => '⏎',
        '\t' => ' ',
        c if c.is_control() => '�',
        c => c,
    };
    let mut chars = text.trim().chars().map(visible);
    let line: String = chars.by_ref().take(most).collect();
    if chars.next().is_some() { line + "…" } else { line }
}

/// How one call ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub tool: String,
    pub summary: String,
    pub status: Status,
    /// The user declined a part of it.
    pub partial: bool,
    pub output: Output,
}
