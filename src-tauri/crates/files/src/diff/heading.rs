//! Names the function or class that a change lies in, by indentation, so that it works for any language.

use std::sync::LazyLock;

use regex::Regex;

use super::hunks::Side;

/// How many lines above a change its definition is looked for.
const MAX_DISTANCE: usize = 1000;
const MAX_LINE_BYTES: usize = 400;
const MAX_CHARS: usize = 100;

/// A line with a defining keyword, a function that is assigned, or a name with its parameters that opens a body.
static DEFINITION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let keyword =
        r"^(?:[a-z()]+ +)*(?:class|def|enum|fn|fun|func|function|impl|interface|module|struct|sub|trait)[ <*(]";
    let assigned = r"^(?:[a-z]+ +)*[\w$.#]+ *(?::[^=]*)?[=:] *(?:async +)?(?:function\b|.*=> *[{(]?$)";
    let signature = r"^(?:[\w$#:~<>\[\],*&?]+ +)*[*&]*[\w$#:~]+(?:<.*>)?\(.*\{$";
    Regex::new(&[keyword, assigned, signature].join("|")).ok()
});
static STATEMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^(?:await|case|catch|do|elif|else|for|foreach|if|match|return|switch|try|while|with)\b").ok()
});

/// The width of a line's indentation. `None` for a blank line.
fn indentation(side: &Side<'_>, index: usize) -> Option<usize> {
    // The zeros are the other halves of UTF-16's blanks.
    let bytes = side.bytes[side.lines.get(index)?.body.clone()].iter().filter(|byte| **byte != 0);
    bytes.map(|byte| matches!(byte, b' ' | b'\t')).position(|is_blank| !is_blank)
}

/// The first line of the innermost definition around the lines from `first` on, or nothing.
pub(super) fn heading(side: &Side<'_>, first: usize) -> String {
    let matches = |regex: &Option<Regex>, text: &str| regex.as_ref().is_some_and(|regex| regex.is_match(text));
    let mut depth = (first..first + MAX_DISTANCE).find_map(|index| indentation(side, index)).unwrap_or(0);
    for index in (first.saturating_sub(MAX_DISTANCE)..first).rev() {
        if depth == 0 {
            break;
        }
        let Some(width) = indentation(side, index).filter(|width| *width < depth) else { continue };
        let body = &side.bytes[side.lines[index].body.clone()];
        let text = side.format.decode(&body[..body.len().min(MAX_LINE_BYTES)]);
        let text = text.trim();
        // The end of a long signature, a brace on its own line or a comment stands level with what it belongs to.
        if text.starts_with([')', '{', '#', '/', '*', '>']) || text == "where" {
            continue;
        }
        let is_c_signature = width == 0 && text.contains('(') && text.ends_with(')');
        if (matches(&DEFINITION, text) || is_c_signature) && !matches(&STATEMENT, text) {
            return text.trim_end_matches(['{', ':', ' ']).chars().take(MAX_CHARS).collect();
        }
        depth = width;
    }
    String::new()
}
