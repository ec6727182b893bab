//! What to tell a model whose search text is not in the file. Similarity only ever suggests.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use similar::DiffTag;

use crate::Error;
use crate::diff::compare;

const MAX_LINES_QUOTED: usize = 40;
const MAX_CHARS_COMPARED: usize = 4000;
const MAX_LINES_SCORED: usize = 200_000;
const MAX_VOTES_OF_A_LINE: usize = 4;

/// The refusal of a `search` that is not in `text`, with the closest lines.
pub(super) fn miss(path: &str, text: &str, what: &str, search: &str, replace: &str) -> Error {
    let lines: Vec<_> = text.lines().collect();
    let wanted: Vec<_> = search.lines().collect();
    let mut message = format!("{what} is not in `{path}`.");
    if replace.trim().len() > 10 && !search.contains(replace.trim()) && text.contains(replace.trim()) {
        message += " The replacement is there already, so this edit may have been made before.";
    }
    let Some(first) = likeliest_start(&lines, &wanted) else {
        return Error::Mismatch {
            path: path.into(),
            message: message + " Read the file, and copy its lines exactly.",
            closest: None,
        };
    };
    let found = &lines[first..lines.len().min(first + wanted.len())];
    let odd = odd_characters(search, &found.join("\n"));
    if !odd.is_empty() {
        message += &format!(" Some characters are invisible or look alike: {}.", odd.join("; "));
    }
    // Of a long search, the part around the first difference is what helps.
    let differs = found.iter().zip(&wanted).position(|(a, b)| a != b).unwrap_or(0);
    let skipped = if found.len() > MAX_LINES_QUOTED { differs.saturating_sub(3) } else { 0 };
    let quoted = &found[skipped..found.len().min(skipped + MAX_LINES_QUOTED)];
    message += &format!(" Copy the text exactly from the closest lines, which start at line {}:", first + skipped + 1);
    Error::Mismatch { path: path.into(), message, closest: Some(quoted.join("\n")) }
}

fn likeliest_start(lines: &[&str], wanted: &[&str]) -> Option<usize> {
    let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, line) in wanted.iter().enumerate().filter(|(_, line)| line.trim().len() > 3).take(200) {
        places.entry(line.trim()).or_default().push(at);
    }
    let mut votes = BTreeMap::new();
    for (at, line) in lines.iter().enumerate() {
        for place in places.get(line.trim()).into_iter().flatten().take(MAX_VOTES_OF_A_LINE) {
            *votes.entry(at.saturating_sub(*place)).or_insert(0) += line.trim().len();
        }
    }
    let voted = votes.into_iter().rev().max_by_key(|(_, votes)| *votes).map(|(first, _)| first);
    voted.or_else(|| {
        let (place, longest) = wanted.iter().enumerate().max_by_key(|(_, line)| line.trim().len())?;
        let sought: HashSet<_> = pairs(longest).collect();
        let score = |line: &str| {
            let (shared, all) =
                pairs(line).fold((0, 0), |(shared, all), pair| (shared + usize::from(sought.contains(&pair)), all + 1));
            shared.min(sought.len()) * 1000 / (sought.len() * 3 + all).max(1) * 4
        };
        let scored =
            lines.iter().take(MAX_LINES_SCORED).enumerate().map(|(at, line)| (score(line), std::cmp::Reverse(at)));
        scored.max().filter(|(score, _)| *score >= 250).map(|(_, at)| at.0.saturating_sub(place))
    })
}

fn pairs(line: &str) -> impl Iterator<Item = (char, char)> {
    let chars = line.trim().chars().take(400);
    std::iter::once('\n').chain(chars.clone()).zip(chars)
}

/// The differing characters that a reader would not notice.
fn odd_characters(search: &str, found: &str) -> Vec<String> {
    let chars = |text: &str| text.chars().take(MAX_CHARS_COMPARED).collect::<Vec<_>>();
    let sent = chars(search);
    let have = chars(found);
    let mut odd = BTreeSet::new();
    for op in compare(&sent, &have).into_iter().filter(|op| op.tag() != DiffTag::Equal) {
        let sides = [("your text has", &sent[op.old_range()]), ("the file has", &have[op.new_range()])];
        let swapped =
            sides[0].1.len() == sides[1].1.len() && sides.iter().any(|(_, chars)| chars.iter().all(char::is_ascii));
        for (side, chars) in sides {
            let hidden = |c: &&char| {
                if c.is_ascii() { c.is_control() && !matches!(c, '\n' | '\t') } else { swapped || !c.is_alphanumeric() }
            };
            odd.extend(chars.iter().filter(hidden).map(|c| format!("{side} {}", describe_character(*c))));
        }
    }
    odd.into_iter().take(6).collect()
}

/// A character by its code and a name, as in `U+00A0 (no-break space)`.
pub(crate) fn describe_character(c: char) -> String {
    let code = u32::from(c);
    let name = match c {
        '\u{a0}' | '\u{202f}' => "no-break space",
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => "zero-width character",
        '\u{3000}' => "ideographic space",
        '\u{ad}' => "soft hyphen",
        '\u{300}'..='\u{36f}' => "combining accent",
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => "direction mark",
        '\u{ff01}'..='\u{ff5e}' => return format!("U+{code:04X} (full-width {c})"),
        c if c.is_control() => "control character",
        c if c.is_whitespace() => "unusual space",
        c => return format!("U+{code:04X} ({c})"),
    };
    format!("U+{code:04X} ({name})")
}
