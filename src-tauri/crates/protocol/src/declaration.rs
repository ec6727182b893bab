//! What a tool is called and what it takes. Prompts, schemas and docs derive from this.

use serde_json::{Map, Value, json};

use crate::{Audience, Dialect, Trait};

/// Where a tool's calls stand in a turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Changes nothing, and still runs after a failure.
    Read,
    /// Consecutive ones land together or not at all.
    Change,
    /// Shares an approval with the changes before it.
    Command,
    /// Acts by itself, as undo does, and is skipped after a failure.
    Action,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ArgKind {
    /// A path or a glob: it loses surrounding blanks and one pair of quotes.
    Path,
    /// The key may repeat.
    Paths,
    /// A list of strings, or one line that the tool splits itself.
    Words,
    /// The rest of the line, exactly.
    Line,
    /// Runs on until the next key.
    Text,
    Integer,
    Flag,
    /// A JSON array of objects with these fields.
    Objects(Vec<Arg>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Arg {
    pub name: &'static str,
    pub kind: ArgKind,
    pub required: bool,
    /// Other keys that models use for it.
    pub also: &'static [&'static str],
}

impl Arg {
    pub fn required(name: &'static str, kind: ArgKind) -> Self {
        Self { name, kind, required: true, also: &[] }
    }

    pub fn optional(name: &'static str, kind: ArgKind) -> Self {
        Self { required: false, ..Self::required(name, kind) }
    }

    pub fn also(self, also: &'static [&'static str]) -> Self {
        Self { also, ..self }
    }

    pub(crate) fn answers_to(&self, key: &str) -> bool {
        std::iter::once(&self.name).chain(self.also).any(|known| crate::call::is_same_key(known, key))
    }
}

/// What a call takes from the block after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Body {
    None,
    /// The value of this argument.
    Content(&'static str),
    /// SEARCH/REPLACE sections.
    Sections,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declaration {
    pub name: String,
    /// They work in calls and rules, and are not listed to models.
    pub aliases: Vec<String>,
    pub class: Class,
    pub about: String,
    pub args: Vec<Arg>,
    pub body: Body,
    /// Set for a tool of an MCP server, whose arguments only that server can check.
    pub schema: Option<Value>,
    pub traits: Vec<Trait>,
    pub offered_to: &'static [Audience],
    pub dialect: Dialect,
}

impl Declaration {
    /// Names the one declaration that takes a call to any MCP server, so that parsing never waits for a server.
    pub const ANY_MCP_TOOL: &str = "mcp__SERVER__TOOL";

    pub fn new(name: &str, class: Class, about: &str) -> Self {
        Self {
            name: name.into(),
            aliases: Vec::new(),
            class,
            about: about.into(),
            args: Vec::new(),
            body: Body::None,
            schema: None,
            traits: Vec::new(),
            offered_to: Audience::ALL,
            dialect: Dialect::default(),
        }
    }

    pub fn alias(mut self, alias: &str) -> Self {
        self.aliases.push(alias.into());
        self
    }

    pub fn arg(mut self, arg: Arg) -> Self {
        self.args.push(arg);
        self
    }

    pub fn body(self, body: Body) -> Self {
        Self { body, ..self }
    }

    pub fn with(mut self, fact: Trait) -> Self {
        self.traits.push(fact);
        self
    }

    pub fn only_for(self, offered_to: &'static [Audience]) -> Self {
        Self { offered_to, ..self }
    }

    pub fn has(&self, fact: Trait) -> bool {
        self.traits.contains(&fact)
    }

    /// The tool's name, then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    pub fn answers_to(&self, name: &str) -> bool {
        self.names().any(|known| known.eq_ignore_ascii_case(name)) || self.is_any_mcp_tool() && name.contains("__")
    }

    pub fn is_any_mcp_tool(&self) -> bool {
        self.name == Self::ANY_MCP_TOOL
    }

    /// The arguments as a JSON Schema, for model APIs and MCP clients.
    pub fn json_schema(&self) -> Value {
        self.schema.clone().unwrap_or_else(|| object_schema(&self.args, self.body))
    }

    /// The arguments on one line, as in `path, start_line?`.
    pub fn signature(&self) -> String {
        signature(&self.args)
    }

    /// A call in the right form, to show after a faulty one.
    pub fn example(&self) -> String {
        if self.args.iter().any(|arg| matches!(arg.kind, ArgKind::Objects(_))) {
            let mut object = Map::from_iter([("tool".to_owned(), json!(self.name))]);
            object.extend(sample_object(&self.args));
            return format!("```codedrop\n{}\n```", Value::Object(object));
        }
        let in_block = |arg: &Arg| self.body == Body::Content(arg.name);
        let keys = self.args.iter().filter(|arg| arg.required && !in_block(arg));
        let keys: String = keys.map(|arg| format!("{}: {}\n", arg.name, arg.name.to_uppercase())).collect();
        let body = match self.body {
            Body::None => String::new(),
            Body::Content(name) => format!("\n````\n{}\n````", name.to_uppercase()),
            Body::Sections => "\n````\n<<<<<<< SEARCH\nOLD LINES\n=======\nNEW LINES\n>>>>>>> REPLACE\n````".into(),
        };
        format!("```codedrop\ntool: {}\n{keys}```{body}", self.name)
    }
}

fn signature(args: &[Arg]) -> String {
    let each = args.iter().map(|arg| {
        let mark = if arg.required { "" } else { "?" };
        match &arg.kind {
            ArgKind::Objects(fields) => format!("{}{mark}: [{{{}}}]", arg.name, signature(fields)),
            _ => format!("{}{mark}", arg.name),
        }
    });
    each.collect::<Vec<_>>().join(", ")
}

fn object_schema(args: &[Arg], body: Body) -> Value {
    let schema = |arg: &Arg| match &arg.kind {
        ArgKind::Path | ArgKind::Line | ArgKind::Text => json!({ "type": "string" }),
        ArgKind::Paths | ArgKind::Words => json!({ "type": "array", "items": { "type": "string" } }),
        ArgKind::Integer => json!({ "type": "integer" }),
        ArgKind::Flag => json!({ "type": "boolean" }),
        ArgKind::Objects(fields) => json!({ "type": "array", "items": object_schema(fields, Body::None) }),
    };
    // JSON has no block of sections to stand in for `search` and `replace`.
    let needed = |arg: &&Arg| arg.required || body == Body::Sections && arg.kind == ArgKind::Text;
    let properties: Map<_, _> = args.iter().map(|arg| (arg.name.to_owned(), schema(arg))).collect();
    let required: Vec<_> = args.iter().filter(needed).map(|arg| arg.name).collect();
    json!({ "type": "object", "properties": properties, "required": required })
}

fn sample_object(args: &[Arg]) -> Map<String, Value> {
    let sample = |arg: &Arg| match &arg.kind {
        ArgKind::Objects(fields) => json!([sample_object(fields)]),
        _ => json!(arg.name.to_uppercase()),
    };
    args.iter().filter(|arg| arg.required).map(|arg| (arg.name.to_owned(), sample(arg))).collect()
}
