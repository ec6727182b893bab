//! Finds the definitions in a language with no grammar, by their usual shapes and their indentation.

use std::sync::LazyLock;

use regex::Regex;

use crate::outline::{MAX_NESTING, MAX_SYMBOLS, on_one_line};
use crate::{Kind, Position, Source, Symbol};

const MAX_HEAD_BYTES: usize = 400;
const TYPE_WORDS: &str = "class|struct|interface|trait|enum|object|module|defmodule|protocol|extension|record";
const FUNCTION_WORDS: &str = "def|defp|function|func|fun|fn|sub|proc";
/// These stand before a bracket or a call, and define nothing.
const STATEMENTS: [&str; 16] = [
    "if", "else", "elseif", "for", "foreach", "while", "switch", "when", "catch", "using", "lock", "return", "new",
    "await", "throw", "function",
];

/// A type or a function by its keyword; a function kept in a variable; or a head like C's, which needs a `{` too.
static HEAD: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = format!(
        r"(?x-u) ^\s* (?:
            (?:[a-z]+\ +){{0,4}} (?: (?:{TYPE_WORDS})\ +(?<type>[A-Z][\w.]*) | (?:{FUNCTION_WORDS})\ +(?:\w+[.:])?(?<function>\w+) )
          | (?:export\ +)? (?:const|let|var|val)\ +(?<variable>\w+) [\ -~]* = [\ -~]* (?:=>|function) [\ -~]* \{{$
          | (?:[\w<>\[\],?.*&]+\ +)* (?<bare>\w+) (?:<[\w,\ ]*>)? \ ?\( )"
    );
    Regex::new(&pattern).ok()
});

/// Finds what `source` seems to define, in the order of the text.
pub(crate) fn symbols(source: &Source) -> Vec<Symbol> {
    let mut found: Vec<Symbol> = Vec::new();
    // The definitions that have not ended, by their places in `found`.
    let mut open: Vec<usize> = Vec::new();
    let mut last_filled = 0;
    for number in 1..=source.line_count() {
        let line = source.line(number).trim_end();
        let Some(indent) = indentation(line) else { continue };
        let text = &line[indent..];
        while let Some(symbol) = open.last().map(|at| &mut found[*at]) {
            let own = indentation(source.line(symbol.first_line)).unwrap_or(0);
            let goes_on = text.starts_with(['{', ')']) || text.starts_with("rescue") || text == "ensure";
            if indent > own || indent == own && goes_on {
                break;
            }
            let closes = indent == own && (text.starts_with('}') || text == "end");
            symbol.last_line = if closes { number } else { last_filled };
            open.pop();
        }
        last_filled = number;
        let has_room = open.len() < MAX_NESTING && found.len() < MAX_SYMBOLS;
        if has_room && let Some(mut symbol) = definition(source, number) {
            symbol.container = open.last().map(|at| found[*at].qualified()).unwrap_or_default();
            open.push(found.len());
            found.push(symbol);
        }
    }
    found
}

fn indentation(line: &str) -> Option<usize> {
    line.find(|c: char| !c.is_whitespace())
}

/// Gives the definition that starts on a line, as if it reached to the end of the file.
fn definition(source: &Source, number: usize) -> Option<Symbol> {
    let line = source.line(number).trim_end();
    if line.len() > MAX_HEAD_BYTES || line.ends_with(';') || is_preamble(line) {
        return None;
    }
    let head = HEAD.as_ref()?.captures(line)?;
    let name = ["type", "function", "variable", "bare"].into_iter().find_map(|group| head.name(group))?;
    if head.name("bare").is_some() {
        let opens_block = line.ends_with('{') || source.line(number + 1).trim() == "{";
        let is_statement = line[..name.end()].split_whitespace().any(|word| STATEMENTS.contains(&word));
        let is_call = line.matches('(').count() != line.matches(')').count();
        if !opens_block || is_statement || is_call {
            return None;
        }
    }
    let preamble = (1..number).rev().take_while(|above| is_preamble(source.line(*above)));
    Some(Symbol {
        name: name.as_str().into(),
        kind: if head.name("type").is_some() { Kind::Class } else { Kind::Function },
        container: String::new(),
        at: Position { line: number, column: name.start() + 1 },
        first_line: number,
        last_line: source.line_count(),
        signature: on_one_line(line),
        leading_line: preamble.last().unwrap_or(number),
        documentation: Vec::new(),
    })
}

/// Whether a line looks like a comment, in any common language.
pub(crate) fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "*/", "# ", "-- ", "<!--"].iter().any(|mark| line.starts_with(mark))
        || line == "*"
        || line == "#"
}

fn is_preamble(line: &str) -> bool {
    is_comment(line) || ["@", "[", "#["].iter().any(|mark| line.trim_start().starts_with(mark))
}
