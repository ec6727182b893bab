//! What `settings.json` can hold. The comments on the fields are the descriptions in its JSON Schema.

use std::collections::BTreeMap;

use codedrop_policy::{Mode, Rule};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

/// CodeDrop's settings, for one project or for all. Comments and trailing commas are allowed.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    pub permissions: PermissionSettings,
    pub run: RunSettings,
}

/// What runs by itself, what asks and what is denied.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct PermissionSettings {
    pub default_mode: Option<Mode>,
    /// Rules that must match a whole path or command. Each is `Tool` or `Tool(pattern)`, with a regex, a glob or a
    /// command prefix such as `npm test:*`. A project's count once it is trusted.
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
#[serde(default, rename_all = "camelCase")]
pub struct RunSettings {
    /// Seconds before a command is ended, unless the call asks for another time. The default is 30, the most 600.
    pub command_timeout: Option<u64>,
    /// The shell for commands, by name or path. A project's counts once it is trusted.
    pub shell: Option<String>,
    /// A command line that runs once after a turn that changed files. A project's counts once it is trusted.
    pub check: Option<String>,
    /// More folders that a sandboxed command may read. A project's count once it is trusted.
    pub sandbox_read: Vec<String>,
    /// More folders that a sandboxed command may write to, which undo may not cover. A project's count once it is trusted.
    pub sandbox_write: Vec<String>,
    /// Whether a first message quotes the code that fits the request. It does unless either file says `false`.
    pub quote_code: Option<bool>,
    /// The encoding of new and all-ASCII files, such as `gbk`.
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
    /// The most tokens in one reply of the terminal agent's model, its reasoning included.
    pub max_output_tokens: Option<u64>,
    /// How hard that model thinks, in its provider's word, such as `low`, `medium` or `high`.
    pub reasoning_effort: Option<String>,
    /// Fields that are laid over each request to that model. `null` takes one out. A project's count once it is trusted.
    pub extra_body: Map<String, Value>,
    /// By model: `input`, `output` and optionally `cachedInput` and `cacheWrite`, in US dollars for a million tokens.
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
            check: self.check.or(general.check),
            sandbox_read: [general.sandbox_read, self.sandbox_read].concat(),
            sandbox_write: [general.sandbox_write, self.sandbox_write].concat(),
            quote_code: self.quote_code.into_iter().chain(general.quote_code).min(),
            model: self.model.or(general.model),
            max_turns: self.max_turns.or(general.max_turns),
            goal_rounds: self.goal_rounds.or(general.goal_rounds),
            context_tokens: self.context_tokens.or(general.context_tokens),
            max_output_tokens: self.max_output_tokens.or(general.max_output_tokens),
            reasoning_effort: self.reasoning_effort.or(general.reasoning_effort),
            extra_body: general.extra_body.into_iter().chain(self.extra_body).collect(),
            prices: general.prices.into_iter().chain(self.prices).collect(),
            searxng_url: self.searxng_url.or(general.searxng_url),
            encoding: self.encoding.or(general.encoding),
            language_servers: general.language_servers.into_iter().chain(self.language_servers).collect(),
        }
    }

    /// Takes out what counts only with trust, and gives each key with its value as the user is shown it.
    pub(crate) fn take_trusted_part(&mut self) -> Vec<(String, String)> {
        let mut taken = Vec::from_iter(self.shell.take().map(|shell| ("run.shell".to_owned(), shell)));
        for (name, server) in std::mem::take(&mut self.language_servers) {
            taken.push((format!("run.languageServers.{name}"), server.to_string()));
        }
        taken.extend(self.sandbox_read.drain(..).map(|folder| ("run.sandboxRead".to_owned(), folder)));
        taken.extend(self.sandbox_write.drain(..).map(|folder| ("run.sandboxWrite".to_owned(), folder)));
        taken.extend(self.searxng_url.take().map(|url| ("run.searxngUrl".to_owned(), url)));
        taken.extend(self.check.take().map(|line| ("run.check".to_owned(), line)));
        for (name, value) in std::mem::take(&mut self.extra_body) {
            taken.push((format!("run.extraBody.{name}"), value.to_string()));
        }
        taken
    }
}

impl Settings {
    /// The JSON Schema that editors check the file against.
    pub fn schema() -> Value {
        schemars::schema_for!(Self).to_value()
    }
}
