//! The user's MCP servers. One declaration takes the calls to all their tools.

use codedrop_protocol::{Arg, ArgKind, Call, Class, Declaration};

use crate::{Effect, Plan, Tool};

pub enum Request {
    /// To the tool that the reply names. Only its server knows the types of the arguments.
    Call(Call),
    /// About a tool, a server, or with no name all servers.
    Help { name: Option<String> },
}

pub(crate) fn tools() -> Vec<Tool> {
    let help =
        "Gives an MCP tool's description and arguments. A server's name lists its tools, and no name the servers.";
    let any = "Calls a tool of one of the user's MCP servers. It also answers to `SERVER__TOOL`.";
    vec![
        Tool {
            declaration: Declaration::new("mcp_help", Class::Action, help)
                .only_for(&[])
                .arg(Arg::optional("name", ArgKind::Path).also(&["server"])),
            plan: Plan::Effect(|call| Ok(Effect::Mcp(Request::Help { name: call.text("name").map(Into::into) }))),
        },
        Tool {
            declaration: Declaration::new(Declaration::ANY_MCP_TOOL, Class::Action, any).only_for(&[]),
            plan: Plan::Effect(|call| Ok(Effect::Mcp(Request::Call(call.clone())))),
        },
    ]
}
