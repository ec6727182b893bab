//! The prompts of the user's MCP servers, as slash commands: `/mcp__SERVER__PROMPT ARGUMENTS`.

use codedrop_mcp::{Fault, Prompt};
use codedrop_project::Workspace;
use codedrop_protocol::{Output, Rest, one_line};

use super::{KnownServer, McpServers, is_denied};
use crate::Result;
use crate::view::{Error, ErrorCode, McpPrompt};

impl KnownServer {
    /// Each prompt that it has listed, with all the names that commands and rules know it by.
    fn prompts(&self) -> Vec<(Prompt, Vec<String>)> {
        let prompts = self.server.as_ref().map(|server| server.status().prompts).unwrap_or_default();
        let named = |prompt: &Prompt| {
            let listed = self.name.listed_tool(&prompt.name, prompts.iter().map(|other| other.name.as_str()));
            (prompt.clone(), self.name.names(&listed, &prompt.name))
        };
        prompts.iter().map(named).collect()
    }
}

impl McpServers {
    /// The prompts of the servers that have started, less those that would be denied.
    pub fn prompts(&self, workspace: &Workspace) -> Vec<McpPrompt> {
        let all = self.known(workspace).into_iter().flat_map(|known| known.prompts());
        let view = |(prompt, mut names): (Prompt, Vec<String>)| McpPrompt {
            command: names.swap_remove(0),
            arguments: one_line(&prompt.usage(), 100),
            description: one_line(&prompt.description, 200),
        };
        all.filter(|(_, names)| !is_denied(workspace, names)).map(view).collect()
    }

    /// The server that a slash command's name starts with.
    pub fn server_of_command(&self, workspace: &Workspace, command: &str) -> Option<KnownServer> {
        // Reading the servers' files is not worth it for any other request.
        let all = if command.contains("__") { self.known(workspace) } else { Vec::new() };
        let named = all.into_iter().filter_map(|known| Some((known.name.tool_in(command)?.len(), known)));
        named.min_by_key(|(rest, _)| *rest).map(|(_, known)| known)
    }

    /// The prompt that `request` starts with, if any. Typing it is the user's yes, and `deny` rules hold.
    pub fn prompt_in(&self, workspace: &Workspace, request: &str) -> Result<Option<Output>> {
        let Some(line) = request.trim_start().strip_prefix('/') else { return Ok(None) };
        let (command, typed) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let Some(known) = self.server_of_command(workspace, command) else { return Ok(None) };
        let shown = one_line(command, 100);
        let check = |names: &[String]| {
            let denial = format!("A rule or plan mode denies /{shown}.");
            if is_denied(workspace, names) { Err(Error::new(ErrorCode::Forbidden, denial)) } else { Ok(()) }
        };
        let part = known.name.tool_in(command).unwrap_or_default();
        check(&known.name.names(part, part))?;
        let unusable = || Error::new(ErrorCode::BadSettings, known.obstacle().unwrap_or_default());
        let server = known.server.as_ref().ok_or_else(unusable)?;
        let failed = |fault: Fault| Error::new(ErrorCode::Io, known.explain(&fault));
        server.ready(|| false).map_err(failed)?;

        let prompts = known.prompts();
        let is_meant = |names: &[String]| names.iter().any(|name| name.eq_ignore_ascii_case(command));
        let Some((prompt, names)) = prompts.iter().find(|(_, names)| is_meant(names)) else {
            let others: Vec<_> = prompts.iter().map(|(_, names)| format!("/{}", names[0])).collect();
            let others = if others.is_empty() { "none".into() } else { others.join(", ") };
            return Err(Error::new(
                ErrorCode::NotFound,
                format!("There is no /{shown}. That server's prompts: {others}."),
            ));
        };
        check(names)?;
        let missing = || Error::new(ErrorCode::Invalid, format!("Write /{shown} {}.", one_line(&prompt.usage(), 200)));
        let text = server.prompt(&prompt.name, prompt.arguments_in(typed).ok_or_else(missing)?, || false);
        // It is quoted, so that an `@` or a `/` in a server's text names nothing.
        let lead = Output::from("That command stands for this prompt of my MCP server. Do as it says:");
        Ok(Some(lead.quote(text.map_err(failed)?, Rest::Start { advice: "the prompt is longer".into() })))
    }
}
