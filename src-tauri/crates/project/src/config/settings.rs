//! `settings.json`, as people type it.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use codedrop_policy::{Mode, Rule};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

const MAX_BYTES: u64 = 1 << 20;

/// CodeDrop's settings, for one project or for all. Comments and trailing commas are allowed.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object with `permissions` or `run`")]
pub struct Settings {
    pub permissions: PermissionSettings,
    pub run: RunSettings,
}

/// What runs by itself, what asks and what is denied.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(
    default,
    rename_all = "camelCase",
    deny_unknown_fields,
    expecting = "an object with `defaultMode`, `allow`, `ask` or `deny`"
)]
pub struct PermissionSettings {
    pub default_mode: Option<Mode>,
    /// Rules, each `Tool` or `Tool(regex)`, that must match a whole path or command. A project's count once it is trusted.
    #[schemars(with = "Vec<String>")]
    pub allow: Vec<Rule>,
    /// Rules that ask wherever they match, except in bypass mode.
    #[schemars(with = "Vec<String>")]
    pub ask: Vec<Rule>,
    /// Rules that deny wherever they match, in every mode.
    #[schemars(with = "Vec<String>")]
    pub deny: Vec<Rule>,
}

/// How work is done.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct RunSettings {
    /// Seconds before a command is ended, unless the call asks for another time. The default is 30, the most 600.
    pub command_timeout: Option<u64>,
    /// The shell for commands, by name or path. A project's counts once it is trusted.
    pub shell: Option<String>,
    /// The encoding of new and all-ASCII files, such as `gbk`.
    #[serde(deserialize_with = "known_encoding")]
    pub encoding: Option<String>,
    /// Language servers, by language. A project's count once it is trusted.
    pub language_servers: BTreeMap<String, Value>,
    /// The terminal agent's model, unless a flag or `OPENAI_MODEL` names one.
    pub model: Option<String>,
    /// The most replies that the terminal agent takes for one request.
    pub max_turns: Option<u32>,
    /// The most rounds of goal mode. The default is 8.
    pub goal_rounds: Option<u32>,
    /// The size of the model's context. The default is 128,000.
    pub context_tokens: Option<u64>,
    /// By model: `input`, `output` and optionally `cachedInput`, in US dollars for a million tokens.
    pub prices: BTreeMap<String, BTreeMap<String, f64>>,
    /// The address of a SearXNG instance, which then serves `web_search`. A project's counts once it is trusted.
    pub searxng_url: Option<String>,
}

impl RunSettings {
    /// These settings, with `general` filling the gaps.
    pub(crate) fn over(self, general: Self) -> Self {
        Self {
            command_timeout: self.command_timeout.or(general.command_timeout),
            shell: self.shell.or(general.shell),
            model: self.model.or(general.model),
            max_turns: self.max_turns.or(general.max_turns),
            goal_rounds: self.goal_rounds.or(general.goal_rounds),
            context_tokens: self.context_tokens.or(general.context_tokens),
            prices: general.prices.into_iter().chain(self.prices).collect(),
            searxng_url: self.searxng_url.or(general.searxng_url),
            encoding: self.encoding.or(general.encoding),
            language_servers: general.language_servers.into_iter().chain(self.language_servers).collect(),
        }
    }
}

fn known_encoding<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match Option::<String>::deserialize(deserializer)? {
        Some(name) if codedrop_files::encoding_named(&name).is_none() => Err(serde::de::Error::custom(format!(
            "`{name}` is not an encoding; use one such as `utf-8`, `gbk`, `big5` or `shift_jis`"
        ))),
        name => Ok(name),
    }
}

impl Settings {
    /// The JSON Schema that editors check the file against.
    pub fn schema() -> Value {
        schemars::schema_for!(Self).to_value()
    }

    /// `None` if there is no such file. A mistake is given as `name:line: cause`.
    pub(crate) fn read(path: &Path, name: &str) -> Result<Option<Self>, String> {
        let Some(text) = read_text(path, name)? else { return Ok(None) };
        // Other programs' keys are passed over, but not one that would lose the user's rules.
        let keys: BTreeMap<String, Value> = parse_json(&text, name).unwrap_or_default();
        let astray = |key: &&String| {
            let plain = key.trim().to_lowercase();
            *key != "permissions"
                && (plain.starts_with("perm")
                    || plain.starts_with("prem")
                    || ["allow", "ask", "deny", "defaultmode"].contains(&plain.as_str()))
        };
        if let Some(key) = keys.keys().find(astray) {
            let line = text.lines().position(|line| line.contains(&format!("\"{key}\""))).unwrap_or(0) + 1;
            return Err(format!(
                "{name}:{line}: `{key}` does not belong here; the mode and the rules go inside `permissions`"
            ));
        }
        parse_json(&text, name).map(Some)
    }
}

/// A hand-typed file's text, in whatever encoding it was saved. `None` if there is no such file.
pub fn read_text(path: &Path, name: &str) -> Result<Option<String>, String> {
    let bytes = match std::fs::metadata(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Ok(meta) if !meta.is_file() || meta.len() > MAX_BYTES => {
            return Err(format!("{name}: it must be a file of at most 1 MB"));
        }
        found => found.and_then(|_| std::fs::read(path)).map_err(|error| format!("{name}: {error}"))?,
    };
    let text = codedrop_files::decode(&bytes, None);
    Ok(Some(
        text.trim_start_matches('\u{feff}')
            .trim_end_matches(['\u{1a}', '\0'])
            .replace("\r\n", "\n")
            .replace('\r', "\n"),
    ))
}

/// JSON with comments and trailing commas. An empty file is the default.
pub(crate) fn parse_json<T: DeserializeOwned + Default>(text: &str, name: &str) -> Result<T, String> {
    let mut plain = format!("{text}\n");
    let stripped = json_strip_comments::strip(&mut plain);
    // Comments become blanks of the same length; their line breaks come back, so that lines count right.
    let plain: Vec<u8> =
        plain.bytes().zip(text.bytes()).map(|(now, was)| if was == b'\n' { was } else { now }).collect();
    if plain.trim_ascii().is_empty() && stripped.is_ok() {
        return Ok(T::default());
    }
    serde_json::from_slice(&plain).map_err(|error| {
        let (cause, line) = (error.to_string(), text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default());
        let hint = match () {
            () if !error.is_syntax() => "",
            () if cause.contains("escape") => "; write each backslash twice",
            () if line.contains(['“', '”', '，', '：', '\u{3000}', '\u{a0}', '\'']) => {
                "; use plain \" , : and spaces"
            }
            () => "",
        };
        format!("{name}:{}: {}{hint}", error.line(), cause.split(" at line ").next().unwrap_or_default())
    })
}
