//! POSIX shell lines.
//!
//! The grammar finds the commands. A line counts as understood only if every byte of it is then accounted
//! for as a literal word, a blank or one of four operators, so a quirk of the grammar can only make it ask.

use tree_sitter::Node;

use super::scan::scan;
use super::{BLANKS, Redirect, Script, Simple, nodes, pipelines, tree_of};

pub(super) fn parse(typed: &str) -> Script {
    let line = typed.replace("\\\n", "");
    let Some(tree) = tree_of(&line, &tree_sitter_bash::LANGUAGE.into()) else { return scan(typed) };
    let mut script = Script::default();
    let mut literal = line.len() == typed.len();
    let mut spans = Vec::new();
    for node in nodes(&tree) {
        let text = |node: Node<'_>| &line[node.byte_range()];
        match node.kind() {
            "command" => {
                let (simple, plain) = simple(node, &line);
                literal &= plain;
                script.commands.push(simple);
                spans.push(node.byte_range());
            }
            "file_redirect" => {
                let mut cursor = node.walk();
                let mut words =
                    node.children_by_field_name("destination", &mut cursor).map(|word| unquote(text(word)).0);
                script.redirected.extend(words.next().map(|path| Redirect { path, writes: text(node).contains('>') }));
                // The grammar takes the arguments after a redirection for more destinations.
                if let Some(simple) = script.commands.last_mut() {
                    simple.words.extend(words);
                }
            }
            "heredoc_body" => script.fed.push(text(node).to_owned()),
            "herestring_redirect" => script.fed.push(unquote(text(node).trim_start_matches(['<', ' '])).0),
            _ => {}
        }
    }
    if tree.root_node().has_error() {
        // The shell may still run the part before the fault.
        script.commands.extend(scan(&line).commands);
    } else if literal {
        script.pipelines = pipelines(&line, &spans, &script.commands);
    }
    script
}

/// The command, and whether all of it is literal.
fn simple(node: Node<'_>, line: &str) -> (Simple, bool) {
    let mut simple = Simple { text: line[node.byte_range()].to_owned(), ..Simple::default() };
    let mut plain = true;
    let mut end = None;
    for child in node.children(&mut node.walk()) {
        let (word, literal) = unquote(&line[child.byte_range()]);
        let gap = end.replace(child.end_byte()).map(|end| &line[end..child.start_byte()]);
        plain &= literal && gap.is_none_or(|gap| !gap.is_empty() && gap.trim_matches(BLANKS).is_empty());
        match child.kind() {
            "variable_assignment" => simple.assigns = true,
            "file_redirect" | "herestring_redirect" => plain = false,
            _ => simple.words.push(word),
        }
    }
    let named = !simple.words.is_empty();
    (simple, plain && named)
}

/// A word without its quotes, and whether the shell would leave it at that.
fn unquote(typed: &str) -> (String, bool) {
    let mut word = String::new();
    let mut literal = !typed.is_empty();
    let mut quote = None;
    let mut chars = typed.chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), c) if c == open => quote = None,
            (Some('\''), c) => word.push(c),
            (None, '\'' | '"') => quote = Some(c),
            (_, '$') if quote.is_none() && matches!(chars.peek(), Some('\'' | '"')) => literal = false,
            (None, '\\') => match chars.next() {
                Some(escaped) => word.push(escaped),
                None => literal = false,
            },
            (Some(_), '\\') => word.push(chars.next_if(|next| matches!(next, '$' | '`' | '"' | '\\')).unwrap_or('\\')),
            (Some(_), c) => {
                literal &= !matches!(c, '$' | '`');
                word.push(c);
            }
            (None, c) => {
                let leading = word.is_empty();
                let expands = c == '~' && (leading || word.ends_with(['=', ':'])) || matches!(c, '#' | '=') && leading;
                literal &= !(expands || "$`*?[]{}()<>|&;!".contains(c) || c.is_whitespace() || c.is_control());
                word.push(c);
            }
        }
    }
    (word, literal && quote.is_none())
}
