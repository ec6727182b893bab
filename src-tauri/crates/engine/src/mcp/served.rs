//! What CodeDrop offers as an MCP server, and how a client is set up for it.

use std::path::PathBuf;

use codedrop_protocol::prompt::{Guidance, fill};
use codedrop_protocol::{Class, Declaration, fenced};
use serde_json::{Value, json};

use crate::view::Mode;
use crate::{Engine, Result};

/// A client has servers and a model of its own.
const UNSERVED: [&str; 2] = ["mcp_help", "task"];
/// They change something, but lose nothing.
const ADDITIVE: [&str; 12] = [
    "append_file",
    "batch_create",
    "copy_file",
    "create_file",
    "enter_plan_mode",
    "exit_plan_mode",
    "git_add",
    "git_branch",
    "git_commit",
    "mkdir",
    "start_preview",
    "stop_preview",
];
const ONLINE: [&str; 2] = ["fetch_url", "web_search"];
const MOST_GUIDANCE_BYTES: usize = 16 * 1024;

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
        let (name, class) = (declaration.name.as_str(), declaration.class);
        let read_only = class == Class::Read && !ADDITIVE.contains(&name);
        // The user's own servers are not passed on: a client can reach them itself, and one of them may be us.
        (!UNSERVED.contains(&name) && !declaration.is_any_mcp_tool()).then(|| Self {
            declaration,
            read_only,
            destructive: !read_only && !ADDITIVE.contains(&name),
            open_world: ONLINE.contains(&name) || class == Class::Command && !name.starts_with("git_"),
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
        let workspace = self.workspace(project)?.sound()?;
        let general = fill(include_str!("instructions.md"), &[("project", &workspace.project.name())]);
        let guidance = workspace.guidance().into_iter().map(|Guidance { file, text }| {
            let kept = &text[..text.floor_char_boundary(MOST_GUIDANCE_BYTES)];
            let part = if kept.len() < text.len() { "the start of " } else { "" };
            format!("\n\nFollow this, from {part}{file}:\n{}", fenced(kept))
        });
        Ok(std::iter::once(general).chain(guidance).collect())
    }

    /// JSON for a client's configuration. It starts `codedrop mcp` where that is installed, and so holds no secret.
    pub fn mcp_snippet(&self, project: &str) -> Result<String> {
        let root = self.project_row(project)?.root;
        let Some(program) = command_line_program() else { return self.mcp_http_snippet(project) };
        let mut server = json!({ "command": program.to_string_lossy(), "args": ["mcp", "--cwd", root] });
        if std::env::var_os("CODEDROP_HOME").is_some_and(|home| !home.is_empty()) {
            server["env"] = json!({ "CODEDROP_HOME": self.data_dir().to_string_lossy() });
        }
        Ok(snippet(server))
    }

    /// The same for the bridge's address, with the token for local clients.
    pub fn mcp_http_snippet(&self, project: &str) -> Result<String> {
        let url = format!("http://127.0.0.1:{}/mcp/{}", self.preferences()?.port, self.project_row(project)?.id);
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
