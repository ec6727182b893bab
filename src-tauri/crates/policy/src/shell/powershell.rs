//! PowerShell lines.
//!
//! As with POSIX lines, the grammar finds the commands, and a line counts as understood only if every byte of it is
//! then accounted for. Beside literal arguments and the four operators, that may be a stream that is merged or dropped.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::rewrites::Rewrites;
use super::scan::scan;
use super::{BLANKS, Script, Simple, cmdlet_named, nodes, pipelines, tree_of};

/// PowerShell takes each of these for the plain character.
const SINGLE_QUOTES: &str = "‘’‚‛";
const DOUBLE_QUOTES: &str = "“”„";
const DASHES: &str = "–—―";
/// A command is read again with each command around it. What lies beyond this many readings is left to the scan.
const MAX_READINGS: usize = 8;

/// Valid PowerShell that the grammar rejects, each with a spelling of the same length and shape that it accepts.
static FOR_THE_GRAMMAR: LazyLock<Rewrites> = LazyLock::new(|| {
    Rewrites::new(&[
        (r"\t", " "),
        (r"\r(\n|$)", " $1"),
        // ./gradlew
        (r"(^|[ \n;|&])\./", r"$1.\"),
        // @types/node
        (r"(?-u) @([\w-]+/)", " _$1"),
        // -Dskip.tests
        (r"(?-u) -([\w-]+\.)", " _$1"),
    ])
});

/// A command's name, or one of its arguments.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Argument {
    pub typed: String,
    /// Without quotes. `a, b` is one argument with two values.
    pub values: Vec<String>,
}

pub(super) fn parse(line: &str) -> Script {
    let shape = FOR_THE_GRAMMAR.apply(line);
    let Some(tree) = tree_of(&shape, &tree_sitter_powershell::LANGUAGE.into()) else { return scan(line) };
    let mut literal = !tree.root_node().has_error();
    let mut spans = Vec::new();
    let mut commands = Vec::new();
    let mut bytes_read = 0;
    for node in nodes(&tree).filter(|node| node.kind() == "command") {
        bytes_read += node.byte_range().len();
        if bytes_read > MAX_READINGS * line.len() {
            literal = false;
            break;
        }
        let start = node.start_byte();
        let span = start..start + shape[node.byte_range()].trim_end_matches(' ').len();
        let (simple, plain) = simple(&line[span.clone()]);
        literal &= plain;
        commands.push(simple);
        spans.push(span);
    }
    if literal && let Some(pipelines) = pipelines(&shape, &spans, &commands) {
        return Script { commands, pipelines: Some(pipelines), ..Script::default() };
    }
    // The scan finds what the grammar misses, and the grammar keeps a quoted `;` or `(` in its word.
    let mut script = scan(line);
    let scanned: HashSet<Vec<String>> = script.commands.iter().map(|simple| simple.words.clone()).collect();
    script.commands.extend(commands.into_iter().filter(|simple| !scanned.contains(&simple.words)));
    script
}

/// The command, and whether all of it is literal.
fn simple(text: &str) -> (Simple, bool) {
    let mut simple = Simple { text: text.to_owned(), ..Simple::default() };
    let mut literal = true;
    let mut rest = text.strip_prefix('&').unwrap_or(text).trim_start_matches(BLANKS);
    while !rest.is_empty() {
        let after = if let Some(after) = after_stream(rest) {
            simple.streams.push(rest[..rest.len() - after.len()].to_owned());
            after
        } else {
            let (argument, plain, after) = argument(rest);
            literal &= plain;
            simple.words.push(argument.values.join(","));
            simple.arguments.push(argument);
            after
        };
        rest = after.trim_start_matches(BLANKS);
    }
    // These functions hold their argument in their name, where only the scan finds it.
    let is_joined = |name: &str| ["cd..", "cd\\", "cd~"].iter().any(|joined| joined.eq_ignore_ascii_case(name));
    let is_named = simple.arguments.first().is_some_and(|name| name.values.len() == 1 && !is_joined(&name.typed));
    let plain = literal && is_named && arrives_whole(&simple.words);
    (simple, plain)
}

/// What follows a leading `2>&1` or `2>$null`, and their like for the other streams.
fn after_stream(text: &str) -> Option<&str> {
    let target = text.strip_prefix(['2', '3', '4', '5', '6', '*']).unwrap_or(text).strip_prefix('>')?;
    let after = target.strip_prefix("&1").or_else(|| target.trim_start_matches(BLANKS).strip_prefix("$null"))?;
    (after.is_empty() || after.starts_with(BLANKS)).then_some(after)
}

/// The argument that `text` starts with, whether it is literal, and what follows it.
fn argument(text: &str) -> (Argument, bool, &str) {
    let mut values = Vec::new();
    let mut literal = true;
    let mut rest = text;
    loop {
        let (value, plain, after) = value(rest);
        values.push(value);
        literal &= plain;
        match after.trim_start_matches(BLANKS).strip_prefix(',') {
            Some(next) => rest = next.trim_start_matches(BLANKS),
            None => return (Argument { typed: text[..text.len() - after.len()].to_owned(), values }, literal, after),
        }
    }
}

/// The value that `text` starts with, whether PowerShell would leave it at that, and what follows it.
fn value(text: &str) -> (String, bool, &str) {
    let ends = |c: char| c == ',' || BLANKS.contains(&c);
    let mut value = String::new();
    let mut literal = !starts_expression(text) && !text.starts_with(|c| ends(c) || DASHES.contains(c));
    let mut quote = None;
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        if quote.is_none() && ends(c) {
            return (value, literal, &text[at..]);
        }
        literal &= !c.is_control() || quote.is_some() && c.is_ascii_whitespace();
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), c) if c == open => match chars.next_if(|(_, next)| *next == open) {
                Some(_) => value.push(c),
                None => {
                    quote = None;
                    // What touches a closing quote may be another argument, a member or an index.
                    literal &= chars.peek().is_none_or(|(_, next)| ends(*next));
                }
            },
            (Some('\''), c) => {
                literal &= !SINGLE_QUOTES.contains(c);
                value.push(c);
            }
            (_, '`') => {
                literal = false;
                value.extend(chars.next().map(|(_, escaped)| escaped).filter(|escaped| !"\r\n".contains(*escaped)));
            }
            (_, c) => {
                let acts_unquoted = "(){}<>|&;".contains(c) || SINGLE_QUOTES.contains(c) || c.is_whitespace();
                literal &= !(c == '$' || DOUBLE_QUOTES.contains(c) || quote.is_none() && acts_unquoted);
                value.push(c);
            }
        }
    }
    (value, literal && !text.is_empty() && quote.is_none(), "")
}

/// Whether `text` starts with a comment or a splatted variable, or with a `]`, after which either may start. The `@` of
/// a package's scope starts neither.
fn starts_expression(text: &str) -> bool {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let is_scope = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.trim_start_matches(is_in_name).starts_with('/')
    };
    text.starts_with(['#', ']']) || text.strip_prefix('@').is_some_and(|name| !is_scope(name))
}

/// Whether a command gets just these words. A program gets them as one text, in which Windows PowerShell loses empty
/// words and leaves quotes unescaped. If the program is a batch file, as `npm` may be, `cmd.exe` then reads that text.
fn arrives_whole(words: &[String]) -> bool {
    let Some((name, args)) = words.split_first() else { return false };
    let is_garbled =
        |arg: &String| arg.is_empty() || arg == "--%" || arg.contains('"') || arg.contains(' ') && arg.ends_with('\\');
    // A word with a space in it is passed in quotes.
    let acts_in_batch =
        |arg: &String| arg.contains(['%', '\r', '\n']) || !arg.contains(' ') && arg.contains(['&', '|', '<', '>', '^']);
    cmdlet_named(name).is_some() || !args.iter().any(|arg| is_garbled(arg) || name != "git" && acts_in_batch(arg))
}
