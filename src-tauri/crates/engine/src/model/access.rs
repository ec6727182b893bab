//! Which model a project uses, at which address and with which key.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use super::dotenv;
use crate::config::settings::read_text;
use crate::view::{Error, ErrorCode};
use crate::{Engine, Result};

const ADDRESS: &str = "OPENAI_BASE_URL";
const KEY: &str = "OPENAI_API_KEY";
const MODEL: &str = "OPENAI_MODEL";
const HEADERS: &str = "OPENAI_EXTRA_HEADERS";
const TEMPERATURE: &str = "OPENAI_TEMPERATURE";
const IDLE: &str = "CODEDROP_MODEL_TIMEOUT";
/// Where a key with no address beside it is meant to go.
const OPENAI: &str = "https://api.openai.com/v1";

/// A server that speaks the Chat Completions API. It has no `Debug`, since it holds the key.
#[derive(Clone)]
pub struct Endpoint {
    pub base_url: String,
    pub key: Option<String>,
    pub headers: BTreeMap<String, String>,
    pub temperature: Option<f64>,
    /// How long it may send nothing.
    pub idle_limit: Duration,
}

impl Endpoint {
    pub fn new(address: &str, key: Option<String>) -> Result<Self> {
        Ok(Self {
            base_url: checked_address(address).map_err(bad)?,
            key,
            headers: BTreeMap::new(),
            temperature: None,
            idle_limit: Duration::from_secs(300),
        })
    }
}

/// The `run` settings that concern the agent, with their defaults filled in.
#[derive(Debug, Clone, Default)]
pub struct Limits {
    pub max_turns: u32,
    pub goal_rounds: u32,
    pub context_tokens: u64,
    /// By model: US dollars for a million tokens of `input`, `output` and `cachedInput`.
    pub prices: BTreeMap<String, BTreeMap<String, f64>>,
}

/// All that is set about a project's model.
#[derive(Clone)]
pub struct Access {
    pub endpoint: Option<Endpoint>,
    pub model: Option<String>,
    pub limits: Limits,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Environment,
    Project,
    User,
    Settings,
}

struct Layer {
    source: Source,
    values: BTreeMap<String, String>,
}

impl Layer {
    fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// Whether this layer's secrets may go to the address of `chosen`.
    fn vouches_for(&self, chosen: &Self) -> bool {
        let address = |layer: &Self| layer.get(ADDRESS).map(|address| checked_address(address).ok());
        match (chosen.source, self.source) {
            (chosen, own) if chosen == own => true,
            (Source::Project, _) => false,
            (Source::Settings, _) if chosen.get(KEY).is_some() => false,
            (_, Source::Settings) => address(self) == address(chosen),
            _ => address(self).is_none() || address(self) == address(chosen),
        }
    }
}

fn bad(message: String) -> Error {
    Error::new(ErrorCode::BadSettings, message)
}

/// The address without the endings that people paste with it.
pub(super) fn checked_address(address: &str) -> std::result::Result<String, String> {
    let base = address.trim().trim_end_matches('/').trim_end_matches("/chat/completions");
    match base.split_once("://") {
        Some(("http" | "https", rest)) if !rest.is_empty() && !rest.contains(char::is_whitespace) => Ok(base.into()),
        _ => Err(format!(
            "`{address}` is not an API's address. It starts with https:// or http://, as in http://localhost:11434/v1."
        )),
    }
}

fn first<'a>(layers: impl IntoIterator<Item = &'a Layer>, name: &str) -> Option<(&'a Layer, &'a str)> {
    layers.into_iter().find_map(|layer| Some((layer, layer.get(name)?)))
}

fn number<T: FromStr>(layers: &[Layer], name: &str) -> Result<Option<T>> {
    let parsed =
        |(_, text): (_, &str)| text.parse().map_err(|_| bad(format!("{name} must be a number, not `{text}`.")));
    first(layers, name).map(parsed).transpose()
}

impl Engine {
    /// Joins the environment, a trusted project's `.env`, the user's `.env` and Settings, in that order.
    pub fn model_access(&self, project: &str) -> Result<Access> {
        let workspace = self.workspace(project)?.sound()?;
        let file = |source, folder: &Path| {
            let path = folder.join(".env");
            // A Python environment often has this name.
            let text = if path.is_dir() { None } else { read_text(&path, &path.display().to_string()).map_err(bad)? };
            Result::Ok(Layer { source, values: dotenv::parse(&text.unwrap_or_default()) })
        };
        let set = [ADDRESS, KEY, MODEL, HEADERS, TEMPERATURE, IDLE]
            .map(|name| Some((name.into(), std::env::var(name).ok()?)));
        let mut layers = vec![Layer { source: Source::Environment, values: set.into_iter().flatten().collect() }];
        if workspace.policy.trusted {
            layers.push(file(Source::Project, workspace.root.path())?);
        }
        layers.push(file(Source::User, &workspace.config_dir)?);
        let (run, saved) = (workspace.config.run, self.saved_model()?);
        // Settings hold the name of their key, which is fetched only if it is the one to use.
        let values = [
            (ADDRESS, saved.base_url),
            (MODEL, run.model.unwrap_or(saved.model)),
            (KEY, saved.secret.unwrap_or_default()),
        ];
        layers
            .push(Layer { source: Source::Settings, values: values.map(|(name, value)| (name.into(), value)).into() });
        Ok(Access {
            endpoint: self.endpoint(&layers)?,
            model: first(&layers, MODEL).map(|(_, model)| model.into()),
            limits: Limits {
                max_turns: run.max_turns.unwrap_or(100).max(1),
                goal_rounds: run.goal_rounds.unwrap_or(8).max(1),
                context_tokens: run.context_tokens.unwrap_or(128_000).clamp(1000, 1 << 30),
                prices: run.prices,
            },
        })
    }

    fn endpoint(&self, layers: &[Layer]) -> Result<Option<Endpoint>> {
        let chosen = first(layers, ADDRESS).or_else(|| first(layers, KEY).map(|(layer, _)| (layer, OPENAI)));
        let Some((chosen, address)) = chosen else { return Ok(None) };
        let secret = |name| first(layers.iter().filter(|layer| layer.vouches_for(chosen)), name);
        let key = match secret(KEY) {
            Some((layer, name)) if layer.source == Source::Settings => self.secret(name)?,
            found => found.map(|(_, key)| key.to_owned()),
        };
        let headers = secret(HEADERS).map(|(_, text)| serde_json::from_str(text)).transpose().map_err(|_| {
            bad(format!("{HEADERS} must be a JSON object of strings, as in {{\"X-Title\": \"CodeDrop\"}}."))
        })?;
        let usual = Endpoint::new(address, key)?;
        Ok(Some(Endpoint {
            headers: headers.unwrap_or_default(),
            temperature: number(layers, TEMPERATURE)?,
            idle_limit: number::<u32>(layers, IDLE)?
                .map_or(usual.idle_limit, |seconds| Duration::from_secs(seconds.max(1).into())),
            ..usual
        }))
    }
}
