//! An editor's prompt, as the agent takes a request.

use std::path::Path;

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResourceResource};
use url::Url;

/// Gives the request, and the context that goes with it as mere text.
pub(super) fn read(blocks: &[ContentBlock], root: &Path) -> (String, String) {
    let mut request = String::new();
    let mut context = String::new();
    for block in blocks {
        match block {
            ContentBlock::Text(block) => request += &block.text,
            // As `@path`, the file goes with the request if the rules let it.
            ContentBlock::ResourceLink(link) => match path_in(root, &link.uri) {
                Some(path) => request += &format!(" @\"{path}\" "),
                None => request += &format!(" {} ", link.uri),
            },
            ContentBlock::Resource(block) => {
                if let EmbeddedResourceResource::TextResourceContents(resource) = &block.resource {
                    let name = path_in(root, &resource.uri).unwrap_or_else(|| resource.uri.clone());
                    request += &format!(" `{name}` ");
                    context += &format!("[{name}]\n{}\n\n", resource.text);
                }
            }
            _ => {}
        }
    }
    (request.trim().into(), context)
}

/// The path from `root` of a `file:` address beneath it.
fn path_in(root: &Path, uri: &str) -> Option<String> {
    let path = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?;
    let parts: Option<Vec<_>> = path.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}
