//! One entry of `mcpServers`, with its variables expanded.

use std::path::PathBuf;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderName, HeaderValue};
use serde_json::Value;

const DEFAULT_START_SECONDS: u64 = 30;
const DEFAULT_TOOL_SECONDS: u64 = 120;
pub(crate) const MAX_SECONDS: u64 = 3600;
/// A shorter value is no secret, and masking it would garble messages.
const MIN_SECRET_BYTES: usize = 8;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Target {
    Program { words: Vec<String>, variables: Vec<(String, String)> },
    Address { url: Url, headers: Vec<(HeaderName, HeaderValue)> },
}

/// The entry's `oauth`, for a server that does not register clients by itself.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct OAuthClient {
    pub id: Option<String>,
    pub secret: Option<String>,
    pub scopes: Vec<String>,
    /// 0 for any.
    pub callback_port: u16,
}

/// How to reach a server. It may hold secrets, so it cannot be printed.
#[derive(Clone, PartialEq, Eq)]
pub struct Definition {
    pub(crate) target: Target,
    /// Where its program starts, from the project's root. Empty for the root itself.
    pub(crate) folder: PathBuf,
    pub(crate) start_timeout: Duration,
    pub(crate) tool_timeout: Duration,
    pub(crate) oauth: OAuthClient,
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
    /// The keys of an entry that [`Definition::read`] takes.
    pub const KEYS: [&str; 10] =
        ["command", "args", "env", "cwd", "url", "headers", "oauth", "type", "startTimeout", "toolTimeout"];

    /// Reads an entry, taking each `${VAR}` from `environment`. Other keys are passed over.
    pub fn read(entry: &Value, environment: impl Fn(&str) -> Option<String>) -> Result<Self, Mistake> {
        let mut reader = Reader { entry, environment, expanded: Vec::new() };
        let target = match (entry["command"].is_null(), entry["url"].is_null()) {
            (false, true) => reader.program()?,
            (true, false) => reader.address()?,
            (false, false) => return Err(mistake(&["url"], "give `command` or `url`, not both")),
            (true, true) => return Err(mistake(&[], "it needs `command` (with `args`) or `url`")),
        };
        let folder = if entry["cwd"].is_null() { String::new() } else { reader.path(&entry["cwd"], &["cwd"])? };
        Ok(Self {
            target,
            folder: folder.trim().into(),
            start_timeout: reader.seconds("startTimeout", DEFAULT_START_SECONDS)?,
            tool_timeout: reader.seconds("toolTimeout", DEFAULT_TOOL_SECONDS)?,
            oauth: reader.oauth()?,
            expanded: reader.expanded,
        })
    }

    /// An entry's command or address as it was typed.
    pub fn shown(entry: &Value) -> String {
        let words =
            [&entry["url"], &entry["command"]].into_iter().chain(entry["args"].as_array().into_iter().flatten());
        words.filter_map(scalar).collect::<Vec<_>>().join(" ")
    }

    /// The address at which the user may sign in: any that has no `Authorization` among its headers.
    pub(crate) fn login_url(&self) -> Option<&Url> {
        match &self.target {
            Target::Address { url, headers } if headers.iter().all(|(name, _)| name != AUTHORIZATION) => Some(url),
            _ => None,
        }
    }

    /// `text` with the variables' names in place of their values, since an error goes to a model.
    pub(crate) fn masked(&self, text: &str) -> String {
        let secrets = self.expanded.iter().filter(|(_, value)| value.len() >= MIN_SECRET_BYTES);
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

/// No shell starts a server, so the `~` of `~/notes` and of `--folder=~/notes` is replaced here.
fn with_home(word: String) -> String {
    let start = if word.starts_with('-') { word.find('=').map_or(0, |at| at + 1) } else { 0 };
    let rest = word[start..].strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
    match rest.zip(std::env::home_dir()) {
        Some((rest, home)) => format!("{}{}{rest}", &word[..start], home.display()),
        None => word,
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
        let mut words = vec![self.path(&entry["command"], &["command"])?.trim().to_owned()];
        if words[0].is_empty() {
            return Err(mistake(&["command"], "`command` is empty; name a program, such as \"npx\""));
        }
        match &entry["args"] {
            Value::Null => {}
            Value::Array(args) => {
                for arg in args {
                    words.push(self.path(arg, &["args"])?);
                }
            }
            _ => return Err(mistake(&["args"], "`args` must be a list, as in [\"-y\", \"a-server\"]")),
        }
        let variables = self.pairs("env")?.into_iter().map(|(name, value)| (name, with_home(value))).collect();
        Ok(Target::Program { words, variables })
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

    /// Other programs have keys of their own here, and `true` in place of the object. Those are passed over.
    fn oauth(&mut self) -> Result<OAuthClient, Mistake> {
        let oauth = &self.entry["oauth"];
        let mut text = |key: &str| match &oauth[key] {
            Value::Null => Ok(None),
            Value::Array(words) if key == "scopes" => {
                Ok(Some(words.iter().filter_map(scalar).collect::<Vec<_>>().join(" ")))
            }
            value => self.text(value, &["oauth", key]).map(|text| Some(text.trim().to_owned())),
        };
        let port = text("callbackPort")?.map_or(Ok(0), |port| port.parse());
        Ok(OAuthClient {
            id: text("clientId")?,
            secret: text("clientSecret")?,
            scopes: text("scopes")?.unwrap_or_default().split_whitespace().map(Into::into).collect(),
            callback_port: port
                .map_err(|_| mistake(&["oauth", "callbackPort"], "`callbackPort` must be up to 65535"))?,
        })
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

    fn seconds(&self, key: &str, default: u64) -> Result<Duration, Mistake> {
        let seconds = match &self.entry[key] {
            Value::Null => Some(default),
            typed => scalar(typed).and_then(|text| text.trim().parse::<f64>().ok()).map(|number| number.ceil() as u64),
        };
        let seconds = seconds.filter(|seconds| (1..=MAX_SECONDS).contains(seconds)).map(Duration::from_secs);
        seconds.ok_or_else(|| mistake(&[key], format!("`{key}` must be 1 to {MAX_SECONDS} seconds")))
    }

    /// Reads a text that may be a path.
    fn path(&mut self, value: &Value, keys: &[&str]) -> Result<String, Mistake> {
        self.text(value, keys).map(with_home)
    }

    /// Expands in one pass, so that a variable's value is never read as a template.
    fn text(&mut self, value: &Value, keys: &[&str]) -> Result<String, Mistake> {
        let typed =
            scalar(value).ok_or_else(|| mistake(keys, format!("`{}` must hold text in quotes", keys.join("."))))?;
        let mut text = String::new();
        let mut rest = typed.as_str();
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
    fn a_tilde_is_the_home_folder_where_a_shell_would_take_it_so() {
        let home = std::env::home_dir().unwrap().display().to_string();
        let entry = json!({ "command": "~/bin/a", "args": ["~", "--in=~/b", "a~/", "~1.2"], "env": { "C": "~/c" }, "cwd": "~/d" });
        let definition = read(entry).unwrap();
        let Target::Program { words, variables } = &definition.target else { panic!("it is a program") };
        assert_eq!(words.join(" "), format!("{home}/bin/a {home} --in={home}/b a~/ ~1.2"));
        assert_eq!(variables[0].1, format!("{home}/c"));
        assert_eq!(definition.folder, PathBuf::from(format!("{home}/d")));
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
            (json!({ "url": "http://localhost", "oauth": { "callbackPort": 70_000 } }), "oauth.callbackPort", "65535"),
            (json!({ "url": "http://localhost", "type": "sse" }), "type", "streamable HTTP"),
            (json!({ "url": "http://localhost", "headers": { "A": "b\nc" } }), "headers.A", "no header may hold"),
        ] {
            let mistake = read(entry).err().unwrap();
            assert_eq!(mistake.keys.join("."), keys);
            assert!(mistake.cause.contains(cause), "{mistake:?}");
        }
    }
}
