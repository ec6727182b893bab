//! Tools and skills in a first message, each list within a size of its own.

use std::collections::BTreeMap;

use super::fill;
use crate::{Declaration, Trait, one_line};

const MAX_MCP_BYTES: usize = 1500;
const MAX_SKILL_BYTES: usize = 1800;

/// A core tool is described. Any other has only its arguments, and a model can ask for more.
pub(super) fn tool_list(tools: &[&Declaration]) -> String {
    let (core, rare): (Vec<&Declaration>, Vec<_>) = tools.iter().partition(|tool| tool.has(Trait::Core));
    let described = core.iter().map(|tool| format!("- {}({}): {}", tool.name, tool.signature(), tool.about));
    let named = rare.iter().map(|tool| format!("- {}({})", tool.name, tool.signature()));
    described.chain(named).collect::<Vec<_>>().join("\n")
}

/// The names alone, a line for each server. The servers share the room equally.
pub(super) fn mcp_list(tools: &[Declaration]) -> String {
    let mut servers: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (server, name) in tools.iter().filter_map(|tool| tool.name.strip_prefix("mcp__")?.split_once("__")) {
        servers.entry(server).or_default().push(one_line(name, 64));
    }
    let Some(share) = MAX_MCP_BYTES.checked_div(servers.len()) else { return String::new() };
    let line = |(server, names): (&&str, &Vec<String>)| {
        format!("- {}: {}", one_line(server, 64), within(names, ", ", share.saturating_sub(server.len() + 20)))
    };
    let lines = within(&servers.iter().map(line).collect::<Vec<_>>(), "\n", MAX_MCP_BYTES);
    format!("\n\n{}", fill(include_str!("../../prompts/mcp.md"), &[("servers", &lines)]))
}

/// Descriptions get shorter before any skill is left out.
pub(super) fn skill_list(skills: &[(String, String)]) -> String {
    if skills.is_empty() {
        return String::new();
    }
    let lines = |chars: usize| -> Vec<_> {
        skills.iter().map(|(name, about)| format!("- {name}: {}", one_line(about, chars))).collect()
    };
    let fitting = [400, 200, 100, 60].into_iter().map(lines).find(|lines| lines.join("\n").len() <= MAX_SKILL_BYTES);
    let listed = within(&fitting.unwrap_or_else(|| lines(30)), "\n", MAX_SKILL_BYTES);
    fill(include_str!("../../prompts/skills.md"), &[("skills", &listed)]) + "\n\n"
}

/// As many of `items` as fit in `max_bytes`, then the number of the others.
pub(super) fn within(items: &[String], separator: &str, max_bytes: usize) -> String {
    let mut room = max_bytes + separator.len();
    let mut kept = Vec::new();
    for item in items {
        let Some(left) = room.checked_sub(item.len() + separator.len()) else {
            kept.push(format!("… {} more", items.len() - kept.len()));
            break;
        };
        room = left;
        kept.push(item.clone());
    }
    kept.join(separator)
}
