//! What a server's tools are called here. Model APIs take at most 64 of `A-Za-z0-9_-`; servers take any name.

use codedrop_files::hash_of;

const PREFIX: &str = "mcp__";
const MAX_BYTES: usize = 64;
const MAX_SERVER_BYTES: usize = 24;

fn plain(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

/// `name` in plain characters. Where that loses what tells it from its `siblings`, a hash makes up for it.
fn listed<'a>(name: &str, most: usize, mut siblings: impl Iterator<Item = &'a str>) -> String {
    let short = plain(name);
    let is_distinct = short == name || name.is_ascii() && !siblings.any(|other| other != name && plain(other) == short);
    if is_distinct && (1..=most).contains(&short.len()) {
        return short;
    }
    let kept = short[..short.len().min(most - 7)].trim_matches('_');
    format!("{kept}_{}", &hash_of(name.as_bytes())[..6]).trim_start_matches('_').to_owned()
}

/// A server's name as it was typed, and as models are told it.
#[derive(Debug, Clone)]
pub(crate) struct ServerName {
    pub typed: String,
    listed: String,
}

impl ServerName {
    pub fn new<'a>(typed: &str, siblings: impl Iterator<Item = &'a str>) -> Self {
        Self { typed: typed.into(), listed: listed(typed, MAX_SERVER_BYTES, siblings) }
    }

    pub fn is(&self, sent: &str) -> bool {
        let name = sent.strip_prefix(PREFIX).unwrap_or(sent);
        [&self.listed, &self.typed].iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// The tool's part of `sent`, if that names this server.
    pub fn tool_in<'a>(&self, sent: &'a str) -> Option<&'a str> {
        let after = |text: &'a str, start: &str| {
            text.split_at_checked(start.len())
                .filter(|(head, _)| head.eq_ignore_ascii_case(start))
                .map(|(_, rest)| rest)
        };
        let mut spellings = after(sent, PREFIX).into_iter().chain([sent]);
        spellings
            .find_map(|name| [&self.listed, &self.typed].iter().find_map(|server| after(after(name, server)?, "__")))
    }

    /// The tool's part of its listed name.
    pub fn listed_tool<'a>(&self, tool: &str, siblings: impl Iterator<Item = &'a str>) -> String {
        listed(tool, MAX_BYTES - PREFIX.len() - self.listed.len() - "__".len(), siblings)
    }

    /// Every name that calls and rules know a tool by, the listed one first. The last stands for the whole server.
    pub fn names(&self, listed_tool: &str, tool: &str) -> Vec<String> {
        let pairs = [(&self.listed, listed_tool), (&self.typed, tool)];
        let names =
            pairs.iter().flat_map(|(server, tool)| [PREFIX, ""].map(|prefix| format!("{prefix}{server}__{tool}")));
        names.chain([format!("{PREFIX}{}", self.typed)]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_one_that_apis_take_and_that_leads_back() {
        let long = "t".repeat(100);
        let longer = "t".repeat(101);
        let servers = ["files", "my.files", "文件", "天气", &long];
        let tools = ["a.b", "a_b", "读", "写", "", &long, &longer];
        let mut seen = std::collections::HashSet::new();
        for server in servers.map(|server| ServerName::new(server, servers.into_iter())) {
            for tool in tools {
                let part = server.listed_tool(tool, tools.into_iter());
                let names = server.names(&part, tool);
                assert!(names[0].len() <= 64 && plain(&names[0]) == names[0], "{names:?}");
                assert!(seen.insert(names[0].clone()), "{names:?}");
                let found: Vec<_> = names[..4].iter().map(|name| server.tool_in(name).unwrap()).collect();
                assert_eq!(found, [&part, &part, tool, tool]);
            }
        }
        assert!(seen.contains("mcp__my_files__a_b"));
    }
}
