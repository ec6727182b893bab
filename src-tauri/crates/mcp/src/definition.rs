//! One entry of `mcpServers`, with its variables expanded.

use std::time::Duration;

use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};
use serde_json::Value;

const START_SECONDS: u64 = 30;
const TOOL_SECONDS: u64 = 120;
pub(crate) const MOST_SECONDS: u64 = 3600;
/// A shorter value is no secret, and masking it would garble messages.
const LEAST_SECRET_BYTES: usize = 8;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Target {
    Program { words: Vec<String>, variables: Vec<(String, String)> },
    Address { url: Url, headers: Vec<(HeaderName, HeaderValue)> },
}

/// How to reach a server. It may hold secrets, so it cannot be printed.
#[derive(Clone, PartialEq, Eq)]
pub struct Definition {
    pub(crate) target: Target,
    pub(crate) start_timeout: Duration,
    pub(crate) tool_timeout: Duration,
    /// The names and values of the variables that went into it.
    expanded: Vec<(String, String)>,
}

/// What is wrong with an entry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mistake {
    /// The keys that lead from the entry to it.
    pub keys: Vec<String>,
    pub cause: String,
}

fn mistake(keys: &[&str], cause: impl Into<String>) -> Mistake {
    Mistake { keys: keys.iter().map(|key| (*key).to_owned()).collect(), cause: cause.into() }
}

impl Definition {
    /// Reads an entry, taking each `${VAR}` from `environment`. Other programs' keys are passed over.
    pub fn read(entry: &Value, environment: impl Fn(&str) -> Option<String>) -> Result<Self, Mistake> {
        let mut reader = Reader { entry, environment, expanded: Vec::new() };
        let target = match (entry["command"].is_null(), entry["url"].is_null()) {
            (false, true) => reader.program()?,
            (true, false) => reader.address()?,
            (false, false) => return Err(mistake(&["url"], "give `command` or `url`, not both")),
            (true, true) => return Err(mistake(&[], "it needs `command` (with `args`) or `url`")),
        };
        let (start_timeout, tool_timeout) =
            (reader.seconds("startTimeout", START_SECONDS)?, reader.seconds("toolTimeout", TOOL_SECONDS)?);
        Ok(Self { target, start_timeout, tool_timeout, expanded: reader.expanded })
    }

    /// An entry's command or address as it was typed.
    pub fn shown(entry: &Value) -> String {
        let words =
            [&entry["url"], &entry["command"]].into_iter().chain(entry["args"].as_array().into_iter().flatten());
        words.filter_map(scalar).collect::<Vec<_>>().join(" ")
    }

    /// `text` with the variables' names in place of their values, since an error goes to a model.
    pub(crate) fn masked(&self, text: &str) -> String {
        let secrets = self.expanded.iter().filter(|(_, value)| value.len() >= LEAST_SECRET_BYTES);
        secrets.fold(text.to_owned(), |text, (name, value)| text.replace(value, &format!("${{{name}}}")))
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

struct Reader<'a, E> {
    entry: &'a Value,
    environment: E,
    expanded: Vec<(String, String)>,
}

impl<E: Fn(&str) -> Option<String>> Reader<'_, E> {
    fn program(&mut self) -> Result<Target, Mistake> {
        let entry = self.entry;
        let mut words = vec![self.text(&entry["command"], &["command"])?.trim().to_owned()];
        if words[0].is_empty() {
            return Err(mistake(&["command"], "`command` is empty; name a program, such as \"npx\""));
        }
        match &entry["args"] {
            Value::Null => {}
            Value::Array(args) => {
                args.iter().try_for_each(|arg| self.text(arg, &["args"]).map(|arg| words.push(arg)))?
            }
            _ => return Err(mistake(&["args"], "`args` must be a list, as in [\"-y\", \"a-server\"]")),
        }
        Ok(Target::Program { words, variables: self.pairs("env")? })
    }

    fn address(&mut self) -> Result<Target, Mistake> {
        let entry = self.entry;
        if entry["type"] == "sse" {
            let cause =
                "the old `sse` transport is not supported; use the server's streamable HTTP address, often /mcp";
            return Err(mistake(&["type"], cause));
        }
        let url = Url::parse(self.text(&entry["url"], &["url"])?.trim()).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or_else(|| mistake(&["url"], "`url` must be an address that starts with http:// or https://"))?;
        let header = |(name, value): (String, String)| {
            let pair = name.trim().parse().ok().zip(value.trim().parse().ok());
            pair.ok_or_else(|| {
                mistake(&["headers", &name], format!("`{name}` has a character that no header may hold"))
            })
        };
        Ok(Target::Address { url, headers: self.pairs("headers")?.into_iter().map(header).collect::<Result<_, _>>()? })
    }

    fn pairs(&mut self, key: &str) -> Result<Vec<(String, String)>, Mistake> {
        match &self.entry[key] {
            Value::Null => Ok(Vec::new()),
            Value::Object(pairs) => {
                pairs.iter().map(|(name, value)| Ok((name.clone(), self.text(value, &[key, name])?))).collect()
            }
            _ => Err(mistake(&[key], format!("`{key}` must be an object, as in {{\"NAME\": \"value\"}}"))),
        }
    }

    fn seconds(&self, key: &str, usual: u64) -> Result<Duration, Mistake> {
        let seconds = if self.entry[key].is_null() { Some(usual) } else { self.entry[key].as_u64() };
        let seconds = seconds.filter(|seconds| (1..=MOST_SECONDS).contains(seconds)).map(Duration::from_secs);
        seconds.ok_or_else(|| mistake(&[key], format!("`{key}` must be 1 to {MOST_SECONDS} seconds")))
    }

    /// Expands in one pass, so that a variable's value is never read as a template.
    fn text(&mut self, value: &Value, keys: &[&str]) -> Result<String, Mistake> {
        let typed =
            scalar(value).ok_or_else(|| mistake(keys, format!("`{}` must hold text in quotes", keys.join("."))))?;
        let (mut text, mut rest) = (String::new(), typed.as_str());
        while let Some((before, opened)) = rest.split_once("${") {
            let (inside, after) = opened.split_once('}').ok_or_else(|| mistake(keys, "a `${` has no closing `}`"))?;
            let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, text)| (name, Some(text)));
            let name = name.trim().trim_start_matches("env:");
            let set = (self.environment)(name).filter(|value| !value.is_empty() || default.is_none());
            self.expanded.extend(set.clone().map(|value| (name.to_owned(), value)));
            let unset = || {
                mistake(
                    keys,
                    format!(
                        "the variable {name} is not set; set it before CodeDrop starts, or write ${{{name}:-default}}"
                    ),
                )
            };
            text.extend([before, set.as_deref().or(default).ok_or_else(unset)?]);
            rest = after;
        }
        Ok(text + rest)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(entry: Value) -> Result<Definition, Mistake> {
        let set = [("KEY", "sk-${EMPTY}-secret"), ("EMPTY", "")];
        Definition::read(&entry, |name| set.iter().find(|pair| pair.0 == name).map(|pair| pair.1.to_owned()))
    }

    #[test]
    fn variables_expand_once_and_are_masked_again() {
        let args = json!(["${KEY}", "${env:KEY}", "a${UNSET:-b:-c}d", "${EMPTY:-e}", "[${EMPTY}]", "$KEY", 8080]);
        let definition = read(json!({ "command": "node", "args": args })).unwrap();
        let Target::Program { words, .. } = &definition.target else { panic!("it is a program") };
        assert_eq!(words[1..], ["sk-${EMPTY}-secret", "sk-${EMPTY}-secret", "ab:-cd", "e", "[]", "$KEY", "8080"]);
        assert_eq!(definition.masked("bad key sk-${EMPTY}-secret."), "bad key ${KEY}.");
    }

    #[test]
    fn a_mistake_names_its_key_and_its_cause() {
        for (entry, keys, cause) in [
            (json!("node"), "", "needs `command`"),
            (json!({ "command": "a", "url": "http://localhost" }), "url", "not both"),
            (json!({ "command": " " }), "command", "empty"),
            (json!({ "command": ["a"] }), "command", "text in quotes"),
            (json!({ "command": "a", "args": "-y b" }), "args", "must be a list"),
            (json!({ "command": "a", "args": ["${KEY"] }), "args", "no closing"),
            (json!({ "command": "a", "env": { "T": "${UNSET}" } }), "env.T", "UNSET is not set"),
            (json!({ "command": "a", "toolTimeout": 60_000 }), "toolTimeout", "seconds"),
            (json!({ "url": "localhost:3000" }), "url", "http://"),
            (json!({ "url": "http://localhost", "type": "sse" }), "type", "streamable HTTP"),
            (json!({ "url": "http://localhost", "headers": { "A": "b\nc" } }), "headers.A", "no header may hold"),
        ] {
            let mistake = read(entry).err().unwrap();
            assert_eq!(mistake.keys.join("."), keys);
            assert!(mistake.cause.contains(cause), "{mistake:?}");
        }
    }
}
