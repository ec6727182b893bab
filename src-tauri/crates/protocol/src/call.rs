//! A call whose arguments fit its tool's declaration.

use serde_json::{Map, Value};

use crate::{Arg, ArgKind, Body, Class, Declaration, one_line};

/// Keys with which models comment on a call. They carry no instruction.
const REMARKS: [&str; 5] = ["comment", "description", "explanation", "reason", "task_progress"];
/// Where a read's `args` keep the names that its tool does not know. No declared argument has such a name.
const UNKNOWN: &str = "(unknown)";
const MAX_UNKNOWN_NAMED: usize = 12;
pub(crate) const MAX_PATH_BYTES: usize = 4096;

/// One SEARCH/REPLACE section. Each text is whole lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    pub search: String,
    pub replace: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Call {
    /// By their declared names, with their declared types.
    pub args: Map<String, Value>,
    pub sections: Vec<Section>,
}

impl Call {
    /// Checks `given` against the declaration, whether it came from a reply, an API or an MCP client.
    pub fn new(tool: &Declaration, given: Vec<(String, Value)>, sections: Vec<Section>) -> Result<Self, String> {
        if tool.is_any_mcp_tool() || tool.schema.is_some() {
            return Ok(Self { args: gathered(given), sections });
        }
        let (mut args, unknown) = typed(&tool.args, given)?;
        // A read goes ahead and says what it left out. An option that a change leaves out could cost a file.
        if tool.class != Class::Read {
            refuse_unknown(&unknown)?;
        } else if !unknown.is_empty() {
            let names: Vec<_> = unknown.iter().take(MAX_UNKNOWN_NAMED).map(|key| format!("`{key}`")).collect();
            let takes = if tool.args.is_empty() { "no arguments".into() } else { tool.signature() };
            let note = format!("Not used: {}. {} takes {takes}.", names.join(", "), tool.name);
            args.insert(UNKNOWN.into(), note.into());
        }
        if !sections.is_empty() && !tool.args.iter().any(|arg| arg.name == "search") {
            return Err(format!("{} takes no SEARCH/REPLACE sections", tool.name));
        }
        let call = Self { args, sections };
        let has = |name: &str| call.args.contains_key(name);
        let edits = has("search") || has("replace");
        if edits && !(has("search") && has("replace")) {
            return Err("`search` and `replace` must be given together".into());
        }
        let excused = |arg: &Arg| tool.body == Body::Content(arg.name) && (edits || !call.sections.is_empty());
        if let Some(arg) = tool.args.iter().find(|arg| arg.required && !has(arg.name) && !excused(arg)) {
            return Err(format!("`{}` is missing", arg.name));
        }
        match tool.body {
            Body::Sections if !edits && call.sections.is_empty() => Err("`search` and `replace` are missing".into()),
            Body::Content(name) if edits && has(name) => Err(format!("give `{name}` or `search`, not both")),
            _ if edits && !call.sections.is_empty() => Err("give sections or `search`, not both".into()),
            _ => Ok(call),
        }
    }

    /// A sentence that names the arguments which a read did without, to go with its result.
    pub fn unknown_arguments(&self) -> Option<String> {
        self.text(UNKNOWN).map(String::from)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.args.get(name)?.as_str()
    }

    /// The value of an argument that the declaration requires.
    pub fn required(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub fn texts(&self, name: &str) -> Vec<&str> {
        self.list(name).filter_map(Value::as_str).collect()
    }

    pub fn integer(&self, name: &str) -> Option<u64> {
        self.args.get(name)?.as_u64()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.args.get(name) == Some(&Value::Bool(true))
    }

    pub fn objects(&self, name: &str) -> Vec<Self> {
        let objects = self.list(name).filter_map(Value::as_object);
        objects.map(|args| Self { args: args.clone(), sections: Vec::new() }).collect()
    }

    /// What the call is about, on one line.
    pub fn summary(&self) -> String {
        let main =
            ["command", "pattern", "query", "url", "path", "job", "name"].iter().find_map(|name| self.text(name));
        let inner = self.args.values().filter_map(Value::as_array).flatten();
        let listed: Vec<_> = inner.filter_map(|item| item.as_str().or_else(|| item.get("path")?.as_str())).collect();
        let text = match (main, self.text("to")) {
            (Some(from), Some(to)) => format!("{from} → {to}"),
            (Some(main), None) => main.to_owned(),
            (None, _) => listed.join(", "),
        };
        one_line(&text, 160)
    }

    fn list(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.args.get(name).and_then(Value::as_array).into_iter().flatten()
    }
}

/// Arguments whose types are not known here. A key that repeats makes a list.
fn gathered(given: Vec<(String, Value)>) -> Map<String, Value> {
    let mut args = Map::new();
    for (key, value) in given {
        match args.get_mut(&key) {
            Some(Value::Array(items)) => items.push(value),
            Some(first) => *first = Value::Array(vec![first.take(), value]),
            None => drop(args.insert(key, value)),
        }
    }
    args
}

/// The declared arguments in their types, and the keys that are not declared.
fn typed(declared: &[Arg], given: Vec<(String, Value)>) -> Result<(Map<String, Value>, Vec<String>), String> {
    let mut args = Map::new();
    let mut unknown = Vec::new();
    for (key, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let Some(arg) = declared.iter().find(|arg| arg.answers_to(&key)) else {
            let labels_text = ["lang", "language"].iter().any(|label| is_same_key(label, &key))
                && declared.iter().any(|arg| arg.kind == ArgKind::Text);
            if !is_remark(&key) && !labels_text {
                unknown.push(one_line(&key, 40));
            }
            continue;
        };
        let Some(value) = convert(arg, value)? else { continue };
        match (args.get_mut(arg.name), value) {
            (Some(Value::Array(have)), Value::Array(more)) => have.extend(more),
            (Some(_), _) => return Err(format!("`{}` is given twice; make a separate call for each", arg.name)),
            (None, value) => drop(args.insert(arg.name.to_owned(), value)),
        }
    }
    Ok((args, unknown))
}

fn refuse_unknown(keys: &[String]) -> Result<(), String> {
    keys.first().map_or(Ok(()), |key| Err(format!("there is no argument `{key}`")))
}

pub(crate) fn is_remark(key: &str) -> bool {
    REMARKS.iter().any(|remark| is_same_key(remark, key))
}

/// Whether two keys differ only in style, as `start_line`, `start-line` and `startLine` do.
pub(crate) fn is_same_key(a: &str, b: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().filter(|byte| !matches!(byte, b'_' | b'-')).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

pub(crate) fn as_integer(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| unquoted(value.as_str()?).parse().ok())
}

pub(crate) fn as_flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| match unquoted(value.as_str()?).to_ascii_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    })
}

/// The value in its declared type, or `None` if it is as good as absent.
fn convert(arg: &Arg, value: Value) -> Result<Option<Value>, String> {
    let wrong = |wanted: &str| format!("`{}` must be {wanted}", arg.name);
    let blank = value.as_str().is_some_and(|text| text.trim().is_empty());
    if blank && !matches!(arg.kind, ArgKind::Text | ArgKind::Line) || value.as_array().is_some_and(Vec::is_empty) {
        return Ok(None);
    }
    let converted = match (&arg.kind, value) {
        // Stars and brackets mean something in a glob.
        (ArgKind::Path, Value::String(text)) if arg.name.ends_with("pattern") => unquoted(&text).into(),
        (ArgKind::Path, Value::String(text)) => plain_path(&text).into(),
        (ArgKind::Words, Value::String(text)) => {
            serde_json::from_str::<Vec<String>>(&text).map_or(text.into(), Value::from)
        }
        (ArgKind::Line | ArgKind::Text, Value::String(text)) => text.into(),
        (ArgKind::Path | ArgKind::Line | ArgKind::Words, Value::Number(number)) => number.to_string().into(),
        (ArgKind::Path | ArgKind::Line | ArgKind::Text, _) => return Err(wrong("a string")),
        (ArgKind::Paths, Value::String(text)) => {
            let listed = serde_json::from_str::<Vec<String>>(&text);
            listed.unwrap_or_else(|_| vec![plain_path(&text)]).into()
        }
        (ArgKind::Paths | ArgKind::Words, Value::Array(items)) if items.iter().all(Value::is_string) => items.into(),
        (ArgKind::Paths | ArgKind::Words, _) => return Err(wrong("a list of strings")),
        (ArgKind::Integer, value) => as_integer(&value).ok_or_else(|| wrong("a whole number"))?.into(),
        (ArgKind::Flag, value) => as_flag(&value).ok_or_else(|| wrong("true or false"))?.into(),
        (ArgKind::Objects(fields), value) => {
            let value = value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value);
            let Value::Array(items) = value else { return Err(wrong("a JSON array of objects")) };
            let each = items.into_iter().enumerate().map(|(index, item)| {
                object(fields, item).map_err(|fault| format!("in item {} of `{}`, {fault}", index + 1, arg.name))
            });
            each.collect::<Result<Vec<_>, _>>()?.into()
        }
    };
    Ok(Some(converted))
}

fn object(fields: &[Arg], item: Value) -> Result<Value, String> {
    let Value::Object(given) = item else { return Err("an object is needed".into()) };
    let (args, unknown) = typed(fields, given.into_iter().collect())?;
    refuse_unknown(&unknown)?;
    match fields.iter().find(|field| field.required && !args.contains_key(field.name)) {
        Some(field) => Err(format!("`{}` is missing", field.name)),
        None => Ok(args.into()),
    }
}

pub(crate) fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let pairs = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”')];
    pairs.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close)).unwrap_or(text)
}

/// A path less the quotes and the Markdown that a model puts around it: bold, a link, or escaped underscores.
pub(crate) fn plain_path(text: &str) -> String {
    let text = unquoted(text);
    let bold = text.strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    let text = bold.filter(|name| !name.is_empty() && !name.starts_with(['/', '*'])).map_or(text, unquoted);
    let link = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(')')?.split_once("]("));
    let text = link.map_or(text, |(label, _)| unquoted(label));
    // One backslash before an underscore may part two folders.
    if text.contains("\\_\\_") { text.replace("\\_", "_") } else { text.into() }
}
