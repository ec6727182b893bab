//! A server's schema, mended for the model APIs that are strict about it.

use serde_json::{Value, json};

/// `schema` as an object with `properties`, in which every array has `items`.
pub fn strict_schema(schema: &Value) -> Value {
    let mut fields = schema.as_object().cloned().unwrap_or_default();
    fields.entry("type").or_insert(json!("object"));
    fields.entry("properties").or_insert(json!({}));
    let mut schema = fields.into();
    supply_items(&mut schema);
    schema
}

fn supply_items(schema: &mut Value) {
    let Value::Object(fields) = schema else { return };
    let is_array =
        |kind: &Value| kind == "array" || kind.as_array().is_some_and(|kinds| kinds.contains(&json!("array")));
    if fields.get("type").is_some_and(is_array) {
        fields.entry("items").or_insert(json!({}));
    }
    for (keyword, value) in fields {
        match (keyword.as_str(), value) {
            ("const" | "default" | "enum" | "examples", _) => {}
            ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(named)) => {
                for inner in named.values_mut() {
                    supply_items(inner);
                }
            }
            (_, Value::Array(listed)) => {
                for inner in listed {
                    supply_items(inner);
                }
            }
            (_, inner) => supply_items(inner),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_array_gets_items_and_no_value_does() {
        let schema = strict_schema(&json!({ "properties": {
            "default": { "type": ["array", "null"] },
            "rows": { "anyOf": [{ "type": "array", "items": { "type": "array" } }] },
            "shape": { "type": "object", "default": { "type": "array" } },
        } }));
        assert_eq!(schema["type"], "object");
        assert_eq!(schema["properties"]["default"]["items"], json!({}));
        assert_eq!(schema["properties"]["rows"]["anyOf"][0]["items"]["items"], json!({}));
        assert_eq!(schema["properties"]["shape"]["default"], json!({ "type": "array" }));
    }
}
