//! The languages that are indexed: their files, their grammars, and the syntax nodes that define something.

use std::sync::LazyLock;

use regex::Regex;

use crate::Kind::{self, *};

/// What a kind of syntax node means to the outline.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Role {
    Defines(Kind),
    /// Names what is in it, and is no symbol itself.
    Groups,
    /// Its variables are local.
    Closure,
    Comment,
    /// A decorator, an attribute or a template's parameters, which belong to the definition that follows.
    Decorator,
}
use Role::*;

type Roles = &'static [(&'static str, Role)];

const EVERY_LANGUAGE: Roles = &[
    ("comment", Comment),
    ("line_comment", Comment),
    ("block_comment", Comment),
    ("decorator", Decorator),
    ("attribute_item", Decorator),
    ("template_parameter_list", Decorator),
];
const PYTHON: Roles = &[
    ("class_definition", Defines(Class)),
    ("function_definition", Defines(Function)),
    ("type_alias_statement", Defines(Type)),
    ("assignment", Defines(Variable)),
];
const SCRIPT: Roles = &[
    ("class_declaration", Defines(Class)),
    ("abstract_class_declaration", Defines(Class)),
    ("interface_declaration", Defines(Interface)),
    ("enum_declaration", Defines(Enum)),
    ("type_alias_declaration", Defines(Type)),
    ("internal_module", Defines(Module)),
    ("function_declaration", Defines(Function)),
    ("generator_function_declaration", Defines(Function)),
    ("function_signature", Defines(Declaration)),
    ("method_definition", Defines(Method)),
    ("method_signature", Defines(Declaration)),
    ("abstract_method_signature", Defines(Declaration)),
    ("field_definition", Defines(Field)),
    ("public_field_definition", Defines(Field)),
    ("variable_declarator", Defines(Variable)),
    ("assignment_expression", Defines(Function)),
    ("pair", Defines(Method)),
    ("arrow_function", Closure),
    ("function_expression", Closure),
    ("for_statement", Closure),
];
const RUST: Roles = &[
    ("struct_item", Defines(Struct)),
    ("union_item", Defines(Struct)),
    ("enum_item", Defines(Enum)),
    ("enum_variant", Defines(Constant)),
    ("trait_item", Defines(Trait)),
    ("type_item", Defines(Type)),
    ("mod_item", Defines(Module)),
    ("function_item", Defines(Function)),
    ("function_signature_item", Defines(Declaration)),
    ("macro_definition", Defines(Macro)),
    ("const_item", Defines(Constant)),
    ("static_item", Defines(Variable)),
    ("field_declaration", Defines(Field)),
    ("impl_item", Groups),
];
const GO: Roles = &[
    ("type_spec", Defines(Type)),
    ("type_alias", Defines(Type)),
    ("function_declaration", Defines(Function)),
    ("method_declaration", Defines(Method)),
    ("method_elem", Defines(Declaration)),
    ("const_spec", Defines(Constant)),
    ("var_spec", Defines(Variable)),
    ("field_declaration", Defines(Field)),
    ("func_literal", Closure),
];
const JAVA: Roles = &[
    ("class_declaration", Defines(Class)),
    ("record_declaration", Defines(Class)),
    ("interface_declaration", Defines(Interface)),
    ("annotation_type_declaration", Defines(Interface)),
    ("enum_declaration", Defines(Enum)),
    ("enum_constant", Defines(Constant)),
    ("method_declaration", Defines(Method)),
    ("constructor_declaration", Defines(Method)),
    ("field_declaration", Defines(Field)),
    ("constant_declaration", Defines(Constant)),
];
const C: Roles = &[
    ("class_specifier", Defines(Class)),
    ("struct_specifier", Defines(Struct)),
    ("union_specifier", Defines(Struct)),
    ("enum_specifier", Defines(Enum)),
    ("enumerator", Defines(Constant)),
    ("type_definition", Defines(Type)),
    ("alias_declaration", Defines(Type)),
    ("namespace_definition", Defines(Module)),
    ("function_definition", Defines(Function)),
    ("declaration", Defines(Variable)),
    ("field_declaration", Defines(Field)),
    ("preproc_def", Defines(Macro)),
    ("preproc_function_def", Defines(Macro)),
    ("lambda_expression", Closure),
];

/// A language for which there is a grammar.
pub struct Language {
    /// As the Language Server Protocol calls it.
    pub id: &'static str,
    /// Languages of one family use one another's symbols, and share a server.
    pub family: &'static str,
    extensions: &'static [&'static str],
    pub(crate) grammar: tree_sitter::Language,
    /// The role of each kind of node, by its number.
    pub(crate) roles: Vec<Option<Role>>,
    /// Finds definitions by their keyword, where a syntax error hides them from the grammar.
    pub(crate) by_keyword: Regex,
}

static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};
    let script = "function|class|interface|enum";
    let javascript = tree_sitter_javascript::LANGUAGE;
    let cpp: &[&str] = &["cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "ino"];
    let table: [(_, _, &[&str], _, _, _); 10] = [
        ("python", "python", &["py", "pyi", "pyw"], tree_sitter_python::LANGUAGE, PYTHON, "def|class"),
        ("javascript", "typescript", &["js", "mjs", "cjs"], javascript, SCRIPT, script),
        ("javascriptreact", "typescript", &["jsx"], javascript, SCRIPT, script),
        ("typescript", "typescript", &["ts", "mts", "cts"], LANGUAGE_TYPESCRIPT, SCRIPT, script),
        ("typescriptreact", "typescript", &["tsx"], LANGUAGE_TSX, SCRIPT, script),
        ("rust", "rust", &["rs"], tree_sitter_rust::LANGUAGE, RUST, "fn|struct|enum|trait"),
        ("go", "go", &["go"], tree_sitter_go::LANGUAGE, GO, "func|type"),
        ("java", "java", &["java"], tree_sitter_java::LANGUAGE, JAVA, "class|interface|enum"),
        ("c", "cpp", &["c"], tree_sitter_c::LANGUAGE, C, "class"),
        ("cpp", "cpp", cpp, tree_sitter_cpp::LANGUAGE, C, "class"),
    ];
    let modifiers =
        r"(?:(?:pub(?:\([a-z]+\))?|export|default|async|const|unsafe|abstract|public|private|static|final) +)*";
    let languages = table.into_iter().filter_map(|(id, family, extensions, grammar, roles, keywords)| {
        let grammar = tree_sitter::Language::new(grammar);
        let role = |number: usize| {
            let kind = grammar.node_kind_for_id(number as u16).filter(|_| grammar.node_kind_is_named(number as u16))?;
            roles.iter().chain(EVERY_LANGUAGE).find(|(name, _)| *name == kind).map(|(_, role)| *role)
        };
        let roles = (0..grammar.node_kind_count()).map(role).collect();
        let pattern = format!(r"(?m)^[ \t]*{modifiers}({keywords}) +(?:\([^)\n]*\) *)?([0-9A-Za-z_$[^[:ascii:]]]+)");
        Some(Language { id, family, extensions, grammar, roles, by_keyword: Regex::new(&pattern).ok()? })
    });
    languages.collect()
});

impl Language {
    /// Finds a file's language by its extension.
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        LANGUAGES.iter().find(|language| language.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)))
    }
}
