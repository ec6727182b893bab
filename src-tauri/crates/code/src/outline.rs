//! Finds a file's symbols in its syntax tree.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::language::Role;
use crate::{Kind, Language, Source, Symbol};

const PARSE_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_SIGNATURE_BYTES: usize = 200;
const MAX_NAME_BYTES: usize = 200;
pub(crate) const MAX_NESTING: usize = 32;
const MAX_PREAMBLES: usize = 200;
pub(crate) const MAX_SYMBOLS: usize = 20_000;
const FUNCTION_VALUES: [&str; 3] = ["arrow_function", "function_expression", "generator_function"];

/// A definition or a closure that the walk is in.
struct Scope {
    end: usize,
    /// Joined with the names around it.
    name: String,
    local: bool,
    has_methods: bool,
}

/// A comment or a decorator that stands on lines of its own.
struct Preamble {
    first_line: usize,
    is_comment: bool,
}

/// Parses a file, unless it has no grammar or takes too long.
pub(crate) fn parse(source: &Source) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&Language::of(&source.path)?.grammar).ok()?;
    let text = source.text.as_bytes();
    let deadline = Instant::now() + PARSE_TIMEOUT;
    let mut in_time =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options))
}

/// Whether the byte at `offset` is in a comment or in a string's own text.
pub(crate) fn is_prose(tree: &Tree, offset: usize) -> bool {
    let node = tree.root_node().named_descendant_for_byte_range(offset, offset + 1);
    node.is_some_and(|node| ["comment", "string", "jsx_text"].iter().any(|part| node.kind().contains(part)))
}

/// Calls `visit` on each node in the order of the text, and on a node's children only if it answers `true`.
pub(crate) fn walk<'a>(tree: &'a Tree, mut visit: impl FnMut(Node<'a>) -> bool) {
    let mut cursor = tree.walk();
    loop {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// Finds what a file with a grammar defines, in the order of the text.
pub(crate) fn symbols(source: &Source) -> Vec<Symbol> {
    let Some((language, tree)) = Language::of(&source.path).zip(parse(source)) else { return Vec::new() };
    let mut found = Vec::new();
    let mut scopes = Vec::<Scope>::new();
    let mut preambles = HashMap::new();
    walk(&tree, |node| {
        match language.roles.get(usize::from(node.kind_id())).copied().flatten() {
            Some(role @ (Role::Comment | Role::Decorator)) => {
                if let Some(preamble) = preamble(source, node, matches!(role, Role::Comment)) {
                    preambles.entry(last_line(node)).or_insert(preamble);
                }
            }
            Some(role) if found.len() < MAX_SYMBOLS => {
                while scopes.last().is_some_and(|scope| scope.end <= node.start_byte()) {
                    scopes.pop();
                }
                if scopes.len() < MAX_NESTING {
                    let scope = enter(source, node, role, scopes.last(), &mut found);
                    scopes.extend(scope);
                }
            }
            _ => {}
        }
        true
    });
    if tree.root_node().has_error() {
        recover(source, language, &tree, &mut found);
    }
    for symbol in &mut found {
        attach_preambles(symbol, &preambles);
    }
    found
}

fn preamble(source: &Source, node: Node<'_>, is_comment: bool) -> Option<Preamble> {
    let before = source.text.get(..node.start_byte())?.trim_end_matches([' ', '\t']);
    let after = source.text.get(node.end_byte()..)?.trim_start_matches([' ', '\t']);
    let starts_line = before.is_empty() || before.ends_with('\n');
    let ends_line = node.end_position().column == 0 || ["\n", "//", "/*", "# "].iter().any(|it| after.starts_with(it));
    let first_line = node.start_position().row + 1;
    (ends_line && (starts_line || !is_comment)).then_some(Preamble { first_line, is_comment })
}

/// Extends `symbol` over the preambles just above it. They are keyed by their last lines.
fn attach_preambles(symbol: &mut Symbol, preambles: &HashMap<usize, Preamble>) {
    let mut comments = Vec::new();
    for _ in 0..MAX_PREAMBLES {
        let above = symbol.leading_line - 1;
        let Some(preamble) = preambles.get(&above) else { break };
        if preamble.is_comment {
            comments.push((preamble.first_line, above));
        }
        symbol.leading_line = preamble.first_line;
    }
    if symbol.documentation.is_empty() {
        comments.reverse();
        symbol.documentation = comments;
    }
}

fn last_line(node: Node<'_>) -> usize {
    let ends_with_newline = node.end_position().column == 0;
    (node.end_position().row + usize::from(!ends_with_newline)).max(node.start_position().row + 1)
}

/// Adds what `node` defines to `found`, and gives the scope that it opens.
fn enter(source: &Source, node: Node<'_>, role: Role, outer: Option<&Scope>, found: &mut Vec<Symbol>) -> Option<Scope> {
    let (around, local) = outer.map_or(("", false), |scope| (scope.name.as_str(), scope.local));
    let end = node.end_byte();
    let field = |name| node.child_by_field_name(name);
    let kind = match role {
        Role::Comment | Role::Decorator => return None,
        Role::Closure => return Some(Scope { end, name: around.into(), local: true, has_methods: false }),
        Role::Groups => {
            let name = joined(around, type_name(source, field("type")?));
            return Some(Scope { end, name, local: false, has_methods: true });
        }
        Role::Defines(kind) => refined(source, node, kind)?,
    };
    let is_value = matches!(kind, Kind::Variable | Kind::Field | Kind::Constant);
    if local && (is_value || kind == Kind::Declaration) {
        return None;
    }
    let mut cursor = node.walk();
    let mut scope = None;
    let label = ["name", "declarator", "left", "property", "key"].into_iter().find(|name| field(name).is_some())?;
    for named in node.children_by_field_name(label, &mut cursor).take(MAX_NESTING) {
        let Some(Name { node: name, owner, is_function }) = innermost(source, named) else { continue };
        let owner = field("receiver").map_or(owner, |receiver| type_name(source, receiver));
        let kind = match kind {
            _ if is_value && is_function => Kind::Declaration,
            Kind::Function if outer.is_some_and(|scope| scope.has_methods) || !owner.is_empty() => Kind::Method,
            kind => kind,
        };
        let symbol = Symbol {
            name: text(source, name).into(),
            kind,
            container: joined(around, owner),
            at: source.position(name.start_byte()),
            first_line: node.start_position().row + 1,
            last_line: last_line(node),
            signature: signature(source, node),
            leading_line: node.start_position().row + 1,
            documentation: Vec::from_iter(docstring(node)),
        };
        let local = is_value || matches!(kind, Kind::Function | Kind::Method | Kind::Declaration);
        scope = Some(Scope { end, name: symbol.qualified(), local, has_methods: !local && kind != Kind::Module });
        found.push(symbol);
    }
    // In `typedef struct a {..} b`, `a` is not a part of `b`.
    scope.filter(|_| node.kind() != "type_definition")
}

/// What `node` really defines, if anything.
fn refined(source: &Source, node: Node<'_>, kind: Kind) -> Option<Kind> {
    let field = |name| node.child_by_field_name(name);
    let value = field("value").or_else(|| field("right"));
    let holds_function = value.is_some_and(|value| FUNCTION_VALUES.contains(&value.kind()));
    match node.kind() {
        "assignment_expression" | "pair" => holds_function.then_some(kind),
        "variable_declarator" if value.is_some_and(|value| text(source, value).starts_with("require(")) => None,
        "class_specifier" | "struct_specifier" | "union_specifier" | "enum_specifier" => field("body").map(|_| kind),
        "type_spec" => Some(match field("type")?.kind() {
            "struct_type" => Kind::Struct,
            "interface_type" => Kind::Interface,
            _ => kind,
        }),
        _ => Some(if holds_function { Kind::Function } else { kind }),
    }
}

struct Name<'a> {
    node: Node<'a>,
    /// The `A` of `A::f`.
    owner: &'a str,
    is_function: bool,
}

/// The name within a declarator such as `*(*A::f)(int)`.
fn innermost<'a>(source: &'a Source, node: Node<'a>) -> Option<Name<'a>> {
    let mut name = Name { node, owner: "", is_function: false };
    for _ in 0..MAX_NESTING {
        let node = name.node;
        let kind = node.kind();
        let field = |name| node.child_by_field_name(name);
        name.node = match kind {
            "qualified_identifier" => {
                name.owner = field("scope").map_or("", |scope| type_name(source, scope));
                field("name")?
            }
            "member_expression" => field("property")?,
            "template_type" | "template_function" => field("name")?,
            "type" | "generic_type" => node.named_child(0)?,
            _ if kind.ends_with("declarator") => {
                name.is_function = kind == "function_declarator";
                field("declarator").or_else(|| field("name")).or_else(|| node.named_child(0))?
            }
            _ => {
                let is_name = kind.ends_with("identifier") || kind.ends_with("_name") || kind.ends_with("_specifier");
                return (is_name && (1..=MAX_NAME_BYTES).contains(&node.byte_range().len())).then_some(name);
            }
        };
    }
    None
}

/// The `Cart` of `(c *Cart[T])` or `&'a shop::Cart<T>`.
fn type_name<'a>(source: &'a Source, node: Node<'_>) -> &'a str {
    let plain = text(source, node).split(['<', '[']).next().unwrap_or_default();
    let mut words = plain.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    words.find(|word| (1..=MAX_NAME_BYTES).contains(&word.len())).unwrap_or_default()
}

fn text<'a>(source: &'a Source, node: Node<'_>) -> &'a str {
    source.text.get(node.byte_range()).unwrap_or_default()
}

fn joined(outer: &str, name: &str) -> String {
    if outer.is_empty() || name.is_empty() { format!("{outer}{name}") } else { format!("{outer}.{name}") }
}

fn signature(source: &Source, node: Node<'_>) -> String {
    let whole = text(source, node);
    let head = node.child_by_field_name("body").and_then(|body| whole.get(..body.start_byte() - node.start_byte()));
    on_one_line(head.unwrap_or_else(|| whole.lines().next().unwrap_or_default()))
}

pub(crate) fn on_one_line(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(MAX_SIGNATURE_BYTES)];
    kept.split_whitespace().collect::<Vec<_>>().join(" ") + if kept.len() < text.len() { "…" } else { "" }
}

fn docstring(node: Node<'_>) -> Option<(usize, usize)> {
    let first = node.child_by_field_name("body").filter(|body| body.kind() == "block")?.named_child(0)?;
    let string = if first.kind() == "expression_statement" { first.named_child(0)? } else { first };
    (string.kind() == "string").then(|| (string.start_position().row + 1, string.end_position().row + 1))
}

/// Adds the definitions that a syntax error has swallowed. Each is taken to reach as far as lines are indented further.
fn recover(source: &Source, language: &Language, tree: &Tree, found: &mut Vec<Symbol>) {
    let known: HashSet<usize> = found.iter().map(|symbol| symbol.at.line).collect();
    let indent = |line: &str| line.find(|c: char| !c.is_whitespace());
    for captures in language.by_keyword.captures_iter(&source.text).take(MAX_SYMBOLS) {
        let (Some(keyword), Some(name)) = (captures.get(1), captures.get(2)) else { continue };
        let at = source.position(name.start());
        let line = source.line(at.line);
        if known.contains(&at.line) || line.ends_with(';') || is_prose(tree, name.start()) {
            continue;
        }
        let kind = match keyword.as_str() {
            "class" => Kind::Class,
            "struct" => Kind::Struct,
            "interface" => Kind::Interface,
            "trait" => Kind::Trait,
            "enum" => Kind::Enum,
            "type" => Kind::Type,
            _ => Kind::Function,
        };
        let mut beneath = (at.line + 1..=source.line_count()).filter(|number| indent(source.line(*number)).is_some());
        let next = beneath.find(|number| indent(source.line(*number)) <= indent(line));
        let closing = |number: usize| usize::from(source.line(number).trim_start().starts_with('}'));
        found.push(Symbol {
            name: name.as_str().into(),
            kind,
            container: String::new(),
            at,
            first_line: at.line,
            last_line: next.map_or(source.line_count(), |number| number - 1 + closing(number)),
            signature: on_one_line(line),
            leading_line: at.line,
            documentation: Vec::new(),
        });
    }
    found.sort_by_key(|symbol| symbol.at);
}
