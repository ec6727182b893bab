//! Gives the strings of `key: value` lines the types that a tool's schema asks for.

use serde_json::{Map, Value};

/// A schema may refer to itself, so only so many of its parts are looked at for one value.
const MAX_ALTERNATIVES: usize = 64;

/// The arguments under their declared names and in their declared types. All other checks are the server's.
pub fn fit_arguments(schema: &Value, given: Map<String, Value>) -> Result<Map<String, Value>, String> {
    let declared = || schema["properties"].as_object().into_iter().flatten();
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let mut fitted = Map::new();
    for (key, value) in given {
        let exact = declared().find(|(name, _)| **name == key);
        let (name, value) = match exact.or_else(|| declared().find(|(name, _)| plain(name) == plain(&key))) {
            Some((name, property)) => {
                let value = fit(schema, &[property], value).map_err(|wanted| format!("`{name}` must be {wanted}"))?;
                (name.clone(), value)
            }
            None => (key, value),
        };
        if fitted.insert(name.clone(), value).is_some() {
            return Err(format!("`{name}` is given twice"));
        }
    }
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !fitted.contains_key(*name)) {
        Some(name) => Err(format!("`{name}` is missing")),
        None => Ok(fitted),
    }
}

/// The error names the types that would do.
fn fit(root: &Value, schemas: &[&Value], value: Value) -> Result<Value, String> {
    let schemas = alternatives(root, schemas);
    let kinds: Vec<&str> = schemas.iter().flat_map(|schema| kinds_of(schema)).collect();
    let takes = |value: &Value| kinds.contains(&kind_of(value)) || value.is_number() && kinds.contains(&"number");
    let items: Vec<_> = schemas.iter().filter_map(|schema| schema.get("items")).collect();
    let each = |values: Vec<Value>| {
        let fitted = values.into_iter().map(|value| fit(root, &items, value));
        fitted.collect::<Result<Value, _>>().map_err(|wanted| format!("a JSON array, each item {wanted}"))
    };
    let text = match value {
        Value::Array(values) if kinds.contains(&"array") => return each(values),
        Value::String(text) if !kinds.is_empty() && !kinds.contains(&"string") => text,
        value if kinds.is_empty() || value.is_null() || value.is_number() || takes(&value) => return Ok(value),
        Value::String(text) => text,
        _ => return Err(wanted(&kinds)),
    };
    let word = match text.trim().trim_matches(['"', '\'']).to_ascii_lowercase().as_str() {
        "true" | "yes" => Some(true.into()),
        "false" | "no" => Some(false.into()),
        other => other.parse().ok().map(Value::Number),
    };
    let is_list = text.trim_start().starts_with('[');
    match serde_json::from_str(&text).into_iter().chain(word).find(takes) {
        Some(Value::Array(values)) => each(values),
        Some(value) => Ok(value),
        None if kinds.contains(&"array") && !is_list && !items.iter().any(|item| nests(root, item)) => {
            each(vec![text.into()])
        }
        None => Err(wanted(&kinds)),
    }
}

fn nests(root: &Value, item: &Value) -> bool {
    alternatives(root, &[item]).into_iter().flat_map(kinds_of).any(|kind| kind == "array")
}

/// `schemas` with all that they refer to or combine.
fn alternatives<'a>(root: &'a Value, schemas: &[&'a Value]) -> Vec<&'a Value> {
    let mut found = schemas.to_vec();
    let mut next = 0;
    while let Some(&schema) = found.get(next).filter(|_| next < MAX_ALTERNATIVES) {
        found.extend(schema["$ref"].as_str().and_then(|target| root.pointer(target.strip_prefix('#')?)));
        found.extend(["anyOf", "oneOf", "allOf"].iter().filter_map(|key| schema[key].as_array()).flatten());
        next += 1;
    }
    found
}

fn kinds_of(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::String(kind) => vec![kind],
        Value::Array(kinds) => kinds.iter().filter_map(Value::as_str).collect(),
        _ => schema["enum"].as_array().into_iter().flatten().chain(schema.get("const")).map(kind_of).collect(),
    }
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn wanted(kinds: &[&str]) -> String {
    let names = [
        ("string", "a string"),
        ("integer", "a whole number"),
        ("number", "a number"),
        ("boolean", "true or false"),
        ("array", "a JSON array"),
        ("object", "a JSON object"),
        ("null", "null"),
    ];
    names.iter().filter(|(kind, _)| kinds.contains(kind)).map(|(_, name)| *name).collect::<Vec<_>>().join(" or ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fitted(property: Value, value: Value) -> Result<Value, String> {
        let definitions =
            json!({ "count": { "type": "integer" }, "loop": { "type": "array", "items": { "$ref": "#/$defs/loop" } } });
        let schema = json!({ "properties": { "pageSize": property }, "$defs": definitions });
        fit_arguments(&schema, Map::from_iter([("Page_Size".to_owned(), value)]))
            .map(|fitted| fitted["pageSize"].clone())
    }

    #[test]
    fn a_string_takes_the_type_that_the_schema_asks_for() {
        for (property, given, expected) in [
            (json!({ "type": "string" }), json!("007"), json!("007")),
            (json!({ "type": ["string", "integer"] }), json!("7"), json!("7")),
            (json!({}), json!("7"), json!("7")),
            (json!({ "type": "number" }), json!(" 2.5 "), json!(2.5)),
            (json!({ "type": "integer" }), json!("\"3\""), json!(3)),
            (json!({ "type": "boolean" }), json!("True"), json!(true)),
            (json!({ "enum": [1, 2] }), json!("2"), json!(2)),
            (json!({ "anyOf": [{ "$ref": "#/$defs/count" }, { "type": "null" }] }), json!("4"), json!(4)),
            (json!({ "type": "object" }), json!("{\"a\": [1]}"), json!({ "a": [1] })),
            (json!({ "type": "array", "items": { "type": "string" } }), json!("a, b"), json!(["a, b"])),
            (json!({ "type": "array", "items": { "type": "integer" } }), json!(["1", "2"]), json!([1, 2])),
            (json!({ "type": "array" }), json!("[1, \"a\"]"), json!([1, "a"])),
        ] {
            assert_eq!(fitted(property, given), Ok(expected));
        }
    }

    #[test]
    fn a_value_that_cannot_fit_is_named_with_its_type() {
        for (property, given, wanted) in [
            (json!({ "type": "integer" }), json!("2.5"), "a whole number"),
            (json!({ "type": "string" }), json!(["a", "b"]), "a string"),
            (json!({ "type": "array" }), json!("[1,"), "a JSON array"),
            (json!({ "$ref": "#/$defs/loop" }), json!("a"), "a JSON array"),
        ] {
            assert_eq!(fitted(property, given), Err(format!("`pageSize` must be {wanted}")));
        }
    }
}
