//! A tool's result as text.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::CallToolResult;
use serde_json::Value;

/// Is offered the bytes of each image, and gives whether that will reach the model.
pub(crate) type TakeImage<'a> = &'a dyn Fn(&[u8]) -> bool;

/// What a server answered to one call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolAnswer {
    /// Its content, then its structured content unless that says the same.
    pub text: String,
    pub is_error: bool,
}

impl From<CallToolResult> for ToolAnswer {
    fn from(result: CallToolResult) -> Self {
        Self::of(result, &|_| false)
    }
}

impl ToolAnswer {
    pub(crate) fn of(result: CallToolResult, take_image: TakeImage<'_>) -> Self {
        let blocks = result.content.iter().filter_map(|block| serde_json::to_value(block).ok());
        let mut parts: Vec<_> = blocks.map(|block| text_of(&block, take_image)).collect();
        let structured = result.structured_content.filter(|value| !parts.iter().any(|part| says(part, value)));
        parts.extend(structured.map(|value| value.to_string()));
        Self { text: parts.join("\n"), is_error: result.is_error == Some(true) }
    }
}

/// Server libraries also wrap a plain value in an object with one field.
fn says(text: &str, value: &Value) -> bool {
    let sole = value.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.values().next());
    let parsed = serde_json::from_str::<Value>(text).ok();
    sole.into_iter().chain([value]).any(|value| parsed.as_ref() == Some(value) || value == text)
}

/// One block of content as text. What is not text is named by its type and size.
pub(crate) fn text_of(block: &Value, take_image: TakeImage<'_>) -> String {
    let field = |value: &Value, name: &str| value[name].as_str().unwrap_or_default().to_owned();
    let binary = |what: String, holder: &Value, data: &str| {
        let bytes = STANDARD.decode(holder[data].as_str().unwrap_or_default()).unwrap_or_default();
        let fate = if take_image(&bytes) { "follows the results" } else { "not shown" };
        format!("[{what}: {}, {} bytes, {fate}]", holder["mimeType"].as_str().unwrap_or("binary"), bytes.len())
    };
    let resource = &block["resource"];
    match block["type"].as_str().unwrap_or_default() {
        "text" => field(block, "text"),
        "resource" if resource["text"].is_string() => {
            format!("[{}]\n{}", field(resource, "uri"), field(resource, "text"))
        }
        "resource" => binary(field(resource, "uri"), resource, "blob"),
        "resource_link" => format!("[{}]({})", field(block, "name"), field(block, "uri")),
        kind => binary(kind.to_owned(), block, "data"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn structured_content_is_given_unless_the_text_says_the_same() {
        for (text, structured, expected) in [
            ("{\"b\": 2, \"a\": 1}", json!({ "a": 1, "b": 2 }), "{\"b\": 2, \"a\": 1}"),
            ("sunny", json!({ "result": "sunny" }), "sunny"),
            ("Found one.", json!({ "id": 7 }), "Found one.\n{\"id\":7}"),
        ] {
            let result = json!({ "content": [{ "type": "text", "text": text }], "structuredContent": structured });
            assert_eq!(ToolAnswer::from(serde_json::from_value::<CallToolResult>(result).unwrap()).text, expected);
        }
    }
}
