//! What CodeDrop offers as an MCP server, and how a client is set up for it.

use std::path::PathBuf;

use codedrop_protocol::prompt::{Guidance, fill};
use codedrop_protocol::{Audience, Class, Declaration, Trait, fenced};
use serde_json::{Value, json};

use super::Engine;
use crate::Result;
use crate::view::Mode;

const MAX_GUIDANCE_BYTES: usize = 16 * 1024;

/// A tool with what its annotations say.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ServedTool {
    pub declaration: &'static Declaration,
    pub read_only: bool,
    pub destructive: bool,
    pub open_world: bool,
}

impl ServedTool {
    fn of(declaration: &'static Declaration) -> Option<Self> {
        let is_additive = declaration.has(Trait::Additive);
        let read_only = declaration.class == Class::Read && !is_additive;
        declaration.offered_to.contains(&Audience::McpClient).then_some(Self {
            declaration,
            read_only,
            destructive: !read_only && !is_additive,
            open_world: declaration.has(Trait::OpenWorld),
        })
    }

    /// The tools that a client is told of.
    pub fn listed(mode: Mode) -> Vec<Self> {
        codedrop_tools::listed(mode).into_iter().filter_map(Self::of).collect()
    }

    /// The tool with this name or alias, in any mode.
    pub fn find(name: &str) -> Option<Self> {
        Self::of(&codedrop_tools::find(name)?.declaration)
    }
}

impl Engine {
    /// What a client's model is told when it connects: how calls go, then the user's and the project's guidance.
    pub fn mcp_instructions(&self, project: &str) -> Result<String> {
        let workspace = self.valid_workspace(project)?;
        let general = fill(include_str!("instructions.md"), &[("project", &workspace.project.name())]);
        let guidance = workspace.guidance().into_iter().map(|Guidance { file, text }| {
            let kept = &text[..text.floor_char_boundary(MAX_GUIDANCE_BYTES)];
            let part = if kept.len() < text.len() { "the start of " } else { "" };
            format!("\n\nFollow this, from {part}{file}:\n{}", fenced(kept))
        });
        Ok(std::iter::once(general).chain(guidance).collect())
    }

    /// JSON for a client's configuration. It starts `codedrop mcp` where that is installed, and so holds no secret.
    pub fn mcp_snippet(&self, project: &str) -> Result<String> {
        let root = self.database().project(project)?.root;
        let Some(program) = command_line_program() else { return self.mcp_http_snippet(project) };
        let mut server = json!({ "command": program.to_string_lossy(), "args": ["mcp", "--cwd", root] });
        if std::env::var_os("CODEDROP_HOME").is_some_and(|home| !home.is_empty()) {
            server["env"] = json!({ "CODEDROP_HOME": self.data_dir().to_string_lossy() });
        }
        Ok(snippet(server))
    }

    /// JSON for a client's configuration that names the bridge's address, with the token for local clients.
    pub fn mcp_http_snippet(&self, project: &str) -> Result<String> {
        let url = format!(
            "http://127.0.0.1:{}/mcp/{}",
            self.preferences()?.port_in_force()?,
            self.database().project(project)?.id
        );
        let headers = json!({ "Authorization": format!("Bearer {}", self.local_token()?) });
        Ok(snippet(json!({ "type": "http", "url": url, "headers": headers })))
    }
}

fn snippet(server: Value) -> String {
    format!("{:#}", json!({ "mcpServers": { "codedrop": server } }))
}

/// By its full path, since a client may not have the user's `PATH`.
fn command_line_program() -> Option<PathBuf> {
    let own = std::env::current_exe().ok()?;
    let beside = own.with_file_name(format!("codedrop{}", std::env::consts::EXE_SUFFIX));
    Some(beside)
        .filter(|path| path.is_file())
        .or_else(|| codedrop_process::find_program("codedrop", own.parent()?).ok())
}
