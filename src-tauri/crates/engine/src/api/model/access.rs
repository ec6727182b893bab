//! Which model a project uses, at which address and with which key.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use super::dotenv;
use super::endpoint::{Api, Endpoint, checked_address};
use crate::Result;
use crate::api::Engine;
use crate::view::{Error, ErrorCode, Finding, ModelSource as Source};
use codedrop_host::logs::{conceal, redacted};
use codedrop_project::Workspace;
use codedrop_project::{RunSettings, read_text};

const ADDRESS: &str = "OPENAI_BASE_URL";
const KEY: &str = "OPENAI_API_KEY";
const MODEL: &str = "OPENAI_MODEL";
const API: &str = "CODEDROP_API";
const HEADERS: &str = "OPENAI_EXTRA_HEADERS";
const TEMPERATURE: &str = "OPENAI_TEMPERATURE";
const IDLE: &str = "CODEDROP_MODEL_TIMEOUT";
/// Where a key with no address beside it is meant to go.
const OPENAI: &str = "https://api.openai.com/v1";

/// The `run` settings that concern the agent, with their defaults filled in.
#[derive(Debug, Clone, Default)]
pub struct Limits {
    pub max_turns: u32,
    pub goal_rounds: u32,
    pub context_tokens: u64,
    /// By model: US dollars for a million tokens of `input`, `output`, `cachedInput` and `cacheWrite`.
    pub prices: BTreeMap<String, BTreeMap<String, f64>>,
}

/// All that is set about a project's model.
#[derive(Clone)]
pub struct Access {
    pub endpoint: Option<Endpoint>,
    pub model: Option<String>,
    pub limits: Limits,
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

fn first<'a>(layers: impl IntoIterator<Item = &'a Layer>, name: &str) -> Option<(&'a Layer, &'a str)> {
    layers.into_iter().find_map(|layer| Some((layer, layer.get(name)?)))
}

fn number<T: FromStr>(layers: &[Layer], name: &str) -> Result<Option<T>> {
    let parsed =
        |(_, text): (_, &str)| text.parse().map_err(|_| bad(format!("{name} must be a number, not `{text}`.")));
    first(layers, name).map(parsed).transpose()
}

impl Engine {
    pub fn model_access(&self, project: &str) -> Result<Access> {
        let workspace = self.valid_workspace(project)?;
        let layers = self.model_layers(Some(&workspace), &workspace.config.run)?;
        let run = workspace.config.run;
        Ok(Access {
            endpoint: self.endpoint(&layers)?.map(|endpoint| Endpoint {
                max_output_tokens: run.max_output_tokens.filter(|limit| *limit > 0),
                reasoning_effort: run.reasoning_effort.map(|effort| effort.to_lowercase()),
                extra_body: run.extra_body,
                ..endpoint
            }),
            model: first(&layers, MODEL).map(|(_, model)| model.into()),
            limits: Limits {
                max_turns: run.max_turns.unwrap_or(100).max(1),
                goal_rounds: run.goal_rounds.unwrap_or(8).max(1),
                context_tokens: run.context_tokens.unwrap_or(128_000).clamp(1000, 1 << 30),
                prices: run.prices,
            },
        })
    }

    /// What is set, and where. The keychain is not asked.
    pub(crate) fn examine_model(&self, workspace: Option<&Workspace>, run: &RunSettings) -> Finding {
        let examined = self.model_layers(workspace, run).and_then(|layers| {
            let Some((chosen, address)) = chosen(&layers) else { return Ok(Finding::ModelUnset) };
            let address = redacted(&endpoint_at(&layers, chosen, address, None)?.base_url);
            let address = address.trim_end_matches("/…").to_owned();
            let source = chosen.source;
            let key = vouched(&layers, chosen, KEY).map(|(layer, _)| layer.source);
            Ok(match first(&layers, MODEL) {
                Some((_, model)) => Finding::ModelSet { model: redacted(model), address, source, key },
                None => Finding::ModelUnnamed { address, source },
            })
        });
        // The value that is quoted may be a key in the wrong place.
        let unquoted = |message: String| match (message.split_once('`'), message.rsplit_once('`')) {
            (Some((before, _)), Some((_, after))) => format!("{before}`…`{after}"),
            _ => message,
        };
        examined.unwrap_or_else(|error| Finding::ModelFaulty { cause: unquoted(error.message) })
    }

    /// The environment, a trusted project's `.env`, the user's `.env` and Settings, in that order.
    fn model_layers(&self, workspace: Option<&Workspace>, run: &RunSettings) -> Result<Vec<Layer>> {
        let file = |source, folder: &Path| {
            let path = folder.join(".env");
            // A Python environment often has this name.
            let text = if path.is_dir() { None } else { read_text(&path, &path.display().to_string()).map_err(bad)? };
            Result::Ok(Layer { source, values: dotenv::parse(&text.unwrap_or_default()) })
        };
        let set = [ADDRESS, KEY, MODEL, API, HEADERS, TEMPERATURE, IDLE]
            .map(|name| Some((name.into(), std::env::var(name).ok()?)));
        let mut layers = vec![Layer { source: Source::Environment, values: set.into_iter().flatten().collect() }];
        if let Some(workspace) = workspace.filter(|workspace| workspace.policy.trusted) {
            layers.push(file(Source::Project, workspace.root.path())?);
        }
        layers.push(file(Source::User, &self.services().workspaces.folders.config)?);
        let saved = self.database().saved_model()?;
        // Settings hold the name of their key, which is fetched only if it is the one to use.
        let values = [
            (ADDRESS, saved.base_url),
            (MODEL, run.model.clone().unwrap_or(saved.model)),
            (KEY, saved.secret.unwrap_or_default()),
        ];
        layers
            .push(Layer { source: Source::Settings, values: values.map(|(name, value)| (name.into(), value)).into() });
        Ok(layers)
    }

    fn endpoint(&self, layers: &[Layer]) -> Result<Option<Endpoint>> {
        let Some((chosen, address)) = chosen(layers) else { return Ok(None) };
        let key = match vouched(layers, chosen, KEY) {
            Some((layer, name)) if layer.source == Source::Settings => self.services().keychain.get(name)?,
            found => found.map(|(_, key)| key.to_owned()).inspect(|key| conceal(key)),
        };
        endpoint_at(layers, chosen, address, key).map(Some)
    }
}

/// The layer that decides the address, and that address.
fn chosen(layers: &[Layer]) -> Option<(&Layer, &str)> {
    first(layers, ADDRESS).or_else(|| first(layers, KEY).map(|(layer, _)| (layer, OPENAI)))
}

/// The first value of a secret that may go to the address of `chosen`.
fn vouched<'a>(layers: &'a [Layer], chosen: &Layer, name: &str) -> Option<(&'a Layer, &'a str)> {
    first(layers.iter().filter(|layer| layer.vouches_for(chosen)), name)
}

fn endpoint_at(layers: &[Layer], chosen: &Layer, address: &str, key: Option<String>) -> Result<Endpoint> {
    let headers =
        vouched(layers, chosen, HEADERS).map(|(_, text)| serde_json::from_str(text)).transpose().map_err(|_| {
            bad(format!("{HEADERS} must be a JSON object of strings, as in {{\"X-Title\": \"CodeDrop\"}}."))
        })?;
    // An API that is named beside another address is that address's.
    let named = first(layers.iter().filter(|layer| layer.source == chosen.source || layer.get(ADDRESS).is_none()), API);
    let unknown = |name| bad(format!("{API} must be chat, responses or messages, not `{name}`."));
    let api = named.map(|(_, name)| Api::named(name).ok_or_else(|| unknown(name))).transpose()?;
    let usual = Endpoint::new(address, key)?;
    Ok(Endpoint {
        api: api.or(usual.api),
        headers: headers.unwrap_or_default(),
        temperature: number(layers, TEMPERATURE)?,
        idle_limit: number::<u32>(layers, IDLE)?
            .map_or(usual.idle_limit, |seconds| Duration::from_secs(seconds.max(1).into())),
        ..usual
    })
}
