//! PowerShell lines, which are scanned rather than parsed.

use super::{Joiner, Pipeline, Redirect, Script, Simple};

const SEPARATORS: [char; 9] = [';', '|', '&', '(', ')', '{', '}', '\n', '\r'];
/// `%` and `^` mean something to `cmd.exe`, through which `npm` and other shims pass their arguments.
const OPERATORS: &str = "$`<>@#%^‘’‚‛“”„–—―";

pub(super) fn parse(line: &str) -> Script {
    let line = line.trim_matches([' ', '\t', '\n', '\r']);
    let odd =
        |c: char| SEPARATORS.contains(&c) || OPERATORS.contains(c) || c != ' ' && (c.is_whitespace() || c.is_control());
    match words(line).filter(|words| !words.is_empty() && !line.contains(odd)) {
        Some(words) => Script {
            pipelines: Some(vec![Pipeline { joiner: Joiner::Always, programs: vec![words.clone()] }]),
            commands: vec![Simple { text: line.to_owned(), words, assigns: false }],
            ..Script::default()
        },
        None => scan(line),
    }
}

/// Whatever in `line` could be a command, whichever shell reads it.
pub(super) fn scan(line: &str) -> Script {
    let plain = line.replace("`\r\n", " ").replace("`\n", " ").replace(['`', '^'], "").replace(['–', '—', '―'], "-");
    let plain = plain.replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace("${", "$");
    let mut script = Script::default();
    for text in plain.split(SEPARATORS).map(str::trim).filter(|text| !text.is_empty()) {
        let loose = || text.split_whitespace().map(|word| word.replace(['"', '\''], "")).collect();
        let mut words = words(text).unwrap_or_else(loose);
        if words.get(1).is_some_and(|word| word == "=") {
            words.drain(..2);
        }
        let targets = text.split('>').skip(1).filter_map(|rest| rest.split_whitespace().next());
        script.redirected.extend(targets.map(|path| Redirect { path: path.replace(['"', '\''], ""), writes: true }));
        script.commands.push(Simple { text: text.to_owned(), words, assigns: false });
    }
    script
}

/// `None` if a quote is left open.
fn words(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    for c in text.chars() {
        match (quote, c) {
            (Some(open), c) if c == open => quote = None,
            (None, '"' | '\'') => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (None, c) if c.is_whitespace() => words.extend(word.take()),
            (_, c) => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
