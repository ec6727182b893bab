//! Finds commands in a line that no grammar accounts for, so that blocks and `deny` rules still see them.

use std::sync::LazyLock;

use super::rewrites::Rewrites;
use super::{Joiner, Pipeline, Redirect, Script, Simple};

const SEPARATORS: [char; 9] = [';', '|', '&', '(', ')', '{', '}', '\n', '\r'];
const OPERATORS: &str = "$`<>@#%^‘’‚‛“”„–—―";

/// Roundabout spellings, each with the plain one that it stands for.
static PLAINER: LazyLock<Rewrites> = LazyLock::new(|| {
    Rewrites::new(&[
        (r"[`^]\r?\n", " "),
        ("[`^]", ""),
        ("[–—―]", "-"),
        ("[‘’‚‛]", "'"),
        ("[“”„]", "\""),
        (r"\$\{([^{}]*)\}", "$$$1"),
        (r#"(?i-u)\[(?:system\.)?environment\]::getfolderpath\(['"]userprofile['"]\)"#, "$$HOME"),
        (r"(?-u)\$?\((\$[\w:]+)\)", "$1"),
        (r"(?i)\[(?:system\.)?io\.directory\]::delete\(([^,()]+), *\$true\)", "Remove-Item -Recurse $1"),
        (r"(?i)\((?:get-item|gi|resolve-path) +([^ ()]+)\)", "$1"),
        (r"(?i-u)(programfiles)\(x86\)", "$1"),
        (r"(?i-u)\b(cd)(\\|\.\.|~)", "$1 $2"),
        (r"(?i-u)\b(cmd|del|erase|rd|rmdir)(/[a-z]\b)", "$1 $2"),
    ])
});

/// A line for a shell whose grammar is unknown. It is understood only if it has no operator at all.
pub(super) fn parse(line: &str) -> Script {
    let line = line.trim_matches([' ', '\t', '\n', '\r']);
    let odd =
        |c: char| SEPARATORS.contains(&c) || OPERATORS.contains(c) || c != ' ' && (c.is_whitespace() || c.is_control());
    let is_plain = !line.contains(odd) && PLAINER.apply(line) == line;
    match words(line).filter(|words| is_plain && !words.is_empty()) {
        Some(words) => Script {
            pipelines: Some(vec![Pipeline { joiner: Joiner::Always, programs: vec![words.clone()] }]),
            commands: vec![Simple { text: line.to_owned(), words, ..Simple::default() }],
            ..Script::default()
        },
        None => scan(line),
    }
}

/// Whatever in `line` could be a command, whichever shell reads it.
pub(super) fn scan(line: &str) -> Script {
    let mut script = Script::default();
    for text in PLAINER.apply(line).split(SEPARATORS).map(str::trim).filter(|text| !text.is_empty()) {
        let loose = || text.split_whitespace().map(|word| word.replace(['"', '\''], "")).collect();
        let mut words = words(text).unwrap_or_else(loose);
        if words.get(1).is_some_and(|word| word == "=") {
            words.drain(..2);
        }
        let targets = text.split('>').skip(1).filter_map(|rest| rest.split_whitespace().next());
        script.redirected.extend(targets.map(|path| Redirect { path: path.replace(['"', '\''], ""), writes: true }));
        // PowerShell sends a lone string down the pipe.
        if let [string] = &words[..] {
            script.fed.push(string.clone());
        }
        script.commands.push(Simple { text: text.to_owned(), words, ..Simple::default() });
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
