//! A server's resources, as two more of its tools. So they are listed, asked about and ruled like the others.

use rmcp::model::{CallToolResult, ContentBlock, ReadResourceRequestParams};
use rmcp::service::RunningService;
use rmcp::{ClientHandler, RoleClient, ServiceError};
use serde_json::{Map, Value, json};

use crate::Tool;

const LIST: &str = "list_resources";
const READ: &str = "read_resource";
const MAX_PAGES: usize = 20;

/// The two tools, less any whose name the server uses itself.
pub(crate) fn tools(own: &[Tool]) -> Vec<Tool> {
    let uri = json!({ "type": "string", "description": "As the list gives it, or a template filled in." });
    let both = [
        Tool {
            name: LIST.into(),
            description: "Lists the documents and data that this server offers for reading.".into(),
            schema: json!({ "type": "object", "properties": {} }),
        },
        Tool {
            name: READ.into(),
            description: "Reads one of this server's resources.".into(),
            schema: json!({ "type": "object", "properties": { "uri": uri }, "required": ["uri"] }),
        },
    ];
    both.into_iter().filter(|tool| own.iter().all(|other| other.name != tool.name)).collect()
}

/// Answers a call to one of [`tools`].
pub(crate) async fn call(
    service: &RunningService<RoleClient, impl ClientHandler>,
    tool: &str,
    arguments: &Map<String, Value>,
) -> Result<CallToolResult, ServiceError> {
    if tool == READ {
        let uri = arguments.get("uri").and_then(Value::as_str).unwrap_or_default();
        let read = service.read_resource(ReadResourceRequestParams::new(uri)).await?;
        return Ok(CallToolResult::success(read.contents.into_iter().map(ContentBlock::resource).collect()));
    }
    let line = |uri: String, name: String, about: Option<String>| format!("{uri}: {}", about.unwrap_or(name));
    let resources = service.list_all_resources_with_max_pages(MAX_PAGES).await?.items;
    let mut lines: Vec<_> = resources.into_iter().map(|it| line(it.uri, it.name, it.description)).collect();
    // Many servers that have resources do not know of templates.
    if let Ok(templates) = service.list_all_resource_templates_with_max_pages(MAX_PAGES).await {
        lines.extend(templates.items.into_iter().map(|it| line(it.uri_template, it.name, it.description)));
    }
    let text = if lines.is_empty() { "It has no resources.".into() } else { lines.join("\n") };
    Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
}
