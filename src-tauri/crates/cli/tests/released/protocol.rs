use codedrop_protocol::*;
use std::fmt::Debug;

fields!(Arg { name: &'static str, kind: ArgKind, required: bool, also: &'static [&'static str] });
call!(Arg::required(name: &'static str, kind: ArgKind) -> Arg);
call!(Arg::optional(name: &'static str, kind: ArgKind) -> Arg);
call!(Arg::also(this: Arg, also: &'static [&'static str]) -> Arg);
implements!(Arg: Send + Sync + Debug + Clone + Eq);

call!(ArgKind::Objects(a: Vec<Arg>) -> ArgKind);
variants!(ArgKind: Path, Paths, Words, Line, Text, Integer, Flag);
implements!(ArgKind: Send + Sync + Debug + Clone + Eq);

call!(Body::Content(a: &'static str) -> Body);
variants!(Body: None, Sections);
implements!(Body: Send + Sync + Debug + Copy + Eq);
const _: &str = CUT_MARK;

defaulted!(Call { args: serde_json::Map<String, serde_json::Value>, sections: Vec<Section> });
call!(Call::new(tool: &Declaration, given: Vec<(String, serde_json::Value)>, sections: Vec<Section>) -> std::result::Result<Call, String>);
call!(['s] Call::text(this: &'s Call, name: &str) -> Option<&'s str>);
call!(['s] Call::required(this: &'s Call, name: &str) -> &'s str);
call!(['s] Call::texts(this: &'s Call, name: &str) -> Vec<&'s str>);
call!(Call::integer(this: &Call, name: &str) -> Option<u64>);
call!(Call::flag(this: &Call, name: &str) -> bool);
call!(Call::objects(this: &Call, name: &str) -> Vec<Call>);
call!(Call::summary(this: &Call) -> String);
implements!(Call: Send + Sync + Debug + Clone + Default + Eq);

variants!(Class: Read, Change, Command, Action);
implements!(Class: Send + Sync + Debug + Copy + Eq);

fields!(Declaration { name: String, aliases: Vec<String>, class: Class, about: String, args: Vec<Arg>, body: Body, schema: Option<serde_json::Value> });
const _: &str = Declaration::ANY_MCP_TOOL;
call!(Declaration::new(name: &str, class: Class, about: &str) -> Declaration);
call!(Declaration::alias(this: Declaration, alias: &str) -> Declaration);
call!(Declaration::arg(this: Declaration, arg: Arg) -> Declaration);
call!(Declaration::body(this: Declaration, body: Body) -> Declaration);
call!(['s] Declaration::names(this: &'s Declaration) -> impl Iterator<Item = &'s str>);
call!(Declaration::answers_to(this: &Declaration, name: &str) -> bool);
call!(Declaration::is_any_mcp_tool(this: &Declaration) -> bool);
call!(Declaration::json_schema(this: &Declaration) -> serde_json::Value);
call!(Declaration::signature(this: &Declaration) -> String);
call!(Declaration::example(this: &Declaration) -> String);
implements!(Declaration: Send + Sync + Debug + Clone + Eq);

literal!(FoundCall { tool: String, block: usize, lead: String, call: std::result::Result<Call, String> });
implements!(FoundCall: Send + Sync + Debug + Clone + Eq);

literal!(Outcome { tool: String, summary: String, status: Status, partial: bool, output: Output });
implements!(Outcome: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned);

call!(Output::say(this: Output, text: impl Into<String>) -> Output);
call!(Output::quote(this: Output, text: impl Into<String>, rest: Rest) -> Output);
call!(Output::then(this: Output, more: Output) -> Output);
call!(Output::render(this: &Output) -> String);
implements!(Output: Send + Sync + Debug + Clone + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);

defaulted!(ParsedReply { calls: Vec<FoundCall>, prose: String });
implements!(ParsedReply: Send + Sync + Debug + Clone + Default + Eq);

literal!(Rest::Lines { first: u64, more: Option<String> });
literal!(Rest::Start { advice: String });
literal!(Rest::Ends { advice: String });
implements!(Rest: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned);

literal!(Section { search: String, replace: String });
implements!(Section: Send + Sync + Debug + Clone + Eq);

variants!(Status: Ok, Error, Denied, Skipped);
call!(Status::as_str(this: Status) -> &'static str);
implements!(Status: Send + Sync + Debug + Copy + Eq + serde::Serialize + serde::de::DeserializeOwned);
call!(fenced(text: &str) -> String);
call!(one_line(text: &str, most: usize) -> String);
call!(parse(reply: &str, tools: &[&Declaration]) -> ParsedReply);
call!(report(turn: &str, outcomes: &[Outcome], limit: usize) -> String);

literal!(['a] prompt::Briefing { context: &'a prompt::Context, tools: &'a [&'a Declaration], mcp_tools: &'a [Declaration], plan_mode: bool, handover: Option<&'a prompt::Handover>, request: &'a prompt::Request, conversation: Option<&'a str> });
implements!(['a] prompt::Briefing<'a>: Send + Sync + Debug + Clone);

defaulted!(prompt::Context { project: String, system: String, skills: Vec<(String, String)>, tree: String, guidance: Vec<prompt::Guidance> });
implements!(prompt::Context: Send + Sync + Debug + Clone + Default);

literal!(prompt::Guidance { file: String, text: String });
implements!(prompt::Guidance: Send + Sync + Debug + Clone + Eq);

defaulted!(prompt::Handover { requests: Vec<String>, changed: Vec<String>, last_said: String });
implements!(prompt::Handover: Send + Sync + Debug + Clone + Default + Eq);

defaulted!(prompt::Request { text: String, attached: Output });
implements!(prompt::Request: Send + Sync + Debug + Clone + Default);
call!(prompt::fill(template: &str, values: &[(&str, &str)]) -> String);
call!(prompt::first_message(briefing: &prompt::Briefing<'_>, limit: usize) -> String);
call!(prompt::later_message(request: &prompt::Request, limit: usize) -> String);
call!(prompt::project_context(context: &prompt::Context) -> String);
call!(prompt::reminder(tools: &[&Declaration], plan_mode: bool) -> String);
call!(prompt::unlocked(tools: &[&Declaration]) -> String);
