//! JSON with comments and trailing commas, in which everything knows its line.

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use unicode_normalization::UnicodeNormalization;

/// With anything looser, a forgotten quote or comma would change the meaning without a word.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(crate) struct JsonFile<'a> {
    name: &'a str,
    line_ends: Vec<usize>,
    /// `None` if the file holds nothing but comments.
    pub object: Option<Object<'a>>,
}

impl<'a> JsonFile<'a> {
    /// Parses a file that must hold one object. A mistake is given as `name:line: cause`.
    pub fn parse(text: &'a str, name: &'a str) -> Result<Self, String> {
        let parsed = parse_to_ast(text, &CollectOptions::default(), &SYNTAX);
        let value = parsed.map_err(|error| describe(&error, text, name))?.value;
        let file = Self { name, line_ends: text.match_indices('\n').map(|(at, _)| at).collect(), object: None };
        match value {
            None => Ok(file),
            Some(Value::Object(object)) => Ok(Self { object: Some(object), ..file }),
            Some(other) => Err(format!("{}: the file must hold one object, in `{{` and `}}`", file.place(&other))),
        }
    }

    /// Where `node` starts, as `name:line`.
    pub fn place(&self, node: &impl Ranged) -> String {
        format!("{}:{}", self.name, self.line_ends.partition_point(|end| *end < node.start()) + 1)
    }
}

fn describe(error: &ParseError, text: &str, name: &str) -> String {
    let line = text.lines().nth(error.line_display().saturating_sub(1)).unwrap_or_default();
    let hint = match error.kind() {
        ParseErrorKind::String(_) if line.contains('\\') => "; write each backslash twice",
        _ if line.contains(['“', '”', '，', '：', '｛', '｝', '【', '】', '\'']) => {
            "; use plain \" , : and brackets"
        }
        _ if line.trim_start().starts_with("```") => "; remove the lines of ``` around the text",
        _ if line.trim_start().starts_with('#') => "; a comment starts with //",
        _ => "",
    };
    format!("{name}:{}: {}{hint}", error.line_display(), error.kind())
}

/// A key or a word without what people vary in it: `Command_Timeout ` is `commandtimeout`.
pub(crate) fn bare(key: &str) -> String {
    key.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a key is for editors or for people, and not a setting.
pub(crate) fn is_remark(key: &str) -> bool {
    key.starts_with(['$', '/', '#', '_'])
        || ["comment", "comments", "description", "note"].contains(&bare(key).as_str())
}

/// Whether a value asks for nothing.
pub(crate) fn is_empty(value: &Value<'_>) -> bool {
    match value {
        Value::NullKeyword(_) => true,
        Value::StringLit(text) => text.value.trim().is_empty(),
        Value::Array(array) => array.elements.is_empty(),
        Value::Object(object) => object.properties.is_empty(),
        Value::BooleanLit(_) | Value::NumberLit(_) => false,
    }
}
