//! Tells a regex from a wildcard pattern, and sees through what pasting, an input method or JSON did to either.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::{Matcher, RuleContext, Subject, address, command, path};

/// The plain readings of `pattern`. There are none if it is an ordinary regex.
pub(super) fn plain_matchers(pattern: &str, subject: Subject, context: Option<&RuleContext<'_>>) -> Vec<Matcher> {
    let read = |pattern: &str| match subject {
        Subject::Path => path::matchers(pattern, context),
        Subject::Command => command::matchers(pattern),
        Subject::Address => Vec::from_iter(address::matcher(pattern)),
    };
    // What was meant by a pattern that was not typed that way, which may be an ordinary regex.
    let read_respelt = |meant: &str| {
        let mut matchers = if meant == "*" { vec![Matcher::anything()] } else { read(meant) };
        if matchers.iter().all(Matcher::only_tightens) {
            matchers.push(Matcher::new(meant, meant, meant));
        }
        matchers
    };
    let mut matchers = read(pattern);
    let meant = cleaned(pattern, subject);
    if meant != pattern && !meant.is_empty() {
        matchers.extend(read_respelt(&meant));
    }
    // A name on the disk may have its accents in the other Unicode form, which looks the same.
    for form in [meant.nfc().collect::<String>(), meant.nfd().collect()] {
        if form != meant {
            matchers.extend(read_respelt(&form).into_iter().map(|matcher| matcher.only_tightening_if(true)));
        }
    }
    matchers
}

/// `text` without the characters that show as nothing, and with a plain space for every other blank.
pub(super) fn visible(text: &str) -> String {
    static INVISIBLE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\p{Default_Ignorable_Code_Point}").ok());
    if text.is_ascii() {
        return text.to_owned();
    }
    let shown = INVISIBLE.as_ref().map_or(text.into(), |invisible| invisible.replace_all(text, ""));
    shown.replace(|c: char| c.is_whitespace() && !c.is_ascii(), " ")
}

/// The pattern that the author of `pattern` saw, or meant to type.
pub(super) fn cleaned(pattern: &str, subject: Subject) -> String {
    let shown =
        visible(pattern).replace('＊', "*").replace('／', "/").replace("：*", ":*").replace("domain：", "domain:");
    // JSON turns `\b` into a backspace, and the `\t` of `src\test` into a tab.
    let text = unquoted(shown.trim()).replace('\u{8}', r"\b").replace('\u{c}', r"\f");
    match subject {
        Subject::Path => text.replace('\t', r"\t").replace('\n', r"\n").replace('\r', r"\r").replace(r"\\", "/"),
        Subject::Command if text.contains(['"', '\'']) => text,
        Subject::Command => {
            let words: Vec<_> = text.split([' ', '\t']).filter(|word| !word.is_empty()).collect();
            // An editor makes a dash of two hyphens.
            words.join(" ").replace(" –", " --").replace(" —", " --")
        }
        Subject::Address => text,
    }
}

fn unquoted(text: &str) -> &str {
    let quotes = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”')];
    let within = |&(open, close): &(char, char)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.contains([open, close]))
    };
    quotes.iter().find_map(within).unwrap_or(text)
}

/// Whether a `*` stands where a regex has nothing that anyone would repeat.
pub(super) fn has_wildcard(pattern: &str) -> bool {
    pattern.match_indices('*').any(|(at, _)| {
        let mut before = pattern[..at].chars().rev();
        let repeats_an_item = before.next().is_some_and(|last| ".)]\\".contains(last));
        let repeats_an_escape = before.next() == Some('\\');
        !repeats_an_item && !repeats_an_escape
    })
}

/// Whether it has syntax that only a regex would have.
pub(super) fn has_regex_syntax(pattern: &str) -> bool {
    let has_choice = pattern.split_once('(').is_some_and(|(_, rest)| rest.contains('|'));
    pattern.starts_with('^')
        || pattern.ends_with('$')
        || has_choice
        || [r"\.", r"\b", r"\d", r"\s", r"\S", r"\w", ".+", "]+", "]*", "(?"].iter().any(|mark| pattern.contains(mark))
        || pattern.contains(".*") && !has_wildcard(pattern)
}
