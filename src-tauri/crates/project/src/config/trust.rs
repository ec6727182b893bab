//! What a cloned repository asks for beyond tightening the rules, and whether the user has agreed to just that.

use std::collections::BTreeMap;

use codedrop_files::hash_of;
use codedrop_policy::Mode;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::places_of;
use super::settings::{parse_json, read_text};
use crate::SavedProject;
use crate::Settings;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Trust {
    pub state: TrustState,
    /// All that the project's own files ask for and that counts only with trust.
    pub requests: Vec<TrustRequest>,
    /// Names these requests. Trust is given to this value.
    pub fingerprint: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum TrustState {
    Trusted,
    Untrusted,
    /// It was trusted, and now asks for something else.
    Changed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct TrustRequest {
    pub file: String,
    /// The setting, as in `permissions.allow`.
    pub key: String,
    pub value: String,
}

pub(super) fn assess(project: &SavedProject, settings: &Settings, file: &str, by_flag: bool) -> Trust {
    let request = |key: &str, value: String| TrustRequest { file: file.into(), key: key.into(), value };
    let mode = settings.permissions.default_mode.filter(|mode| *mode > Mode::Default);
    let mut requests = Vec::from_iter(mode.map(|mode| request("permissions.defaultMode", mode.as_str().into())));
    requests.extend(settings.permissions.allow.iter().map(|rule| request("permissions.allow", rule.to_string())));
    requests.extend(settings.run.shell.clone().map(|shell| request("run.shell", shell)));
    requests.extend(
        settings
            .run
            .language_servers
            .iter()
            .map(|(name, server)| request(&format!("run.languageServers.{name}"), server.to_string())),
    );
    requests.extend(settings.run.searxng_url.clone().map(|url| request("run.searxngUrl", url)));
    requests.extend(servers(project));
    let fingerprint = hash_of(&serde_json::to_vec(&requests).unwrap_or_default());
    // A `.env` is the user's own and changes often, so trust is not tied to it.
    requests.extend(model_variables(project));
    let state = match &project.trusted {
        Some(agreed) if *agreed != fingerprint && !by_flag => TrustState::Changed,
        None if !by_flag => TrustState::Untrusted,
        _ => TrustState::Trusted,
    };
    Trust { state, requests, fingerprint }
}

fn servers(project: &SavedProject) -> Vec<TrustRequest> {
    let files =
        places_of(&project.root, "mcp.json").take(1).chain([(".mcp.json".to_owned(), project.root.join(".mcp.json"))]);
    let each = files.filter_map(|(file, path)| {
        let text = read_text(&path, &file).ok()??;
        let parsed: BTreeMap<String, Value> = parse_json(&text, &file).ok()?;
        let servers = parsed.get("mcpServers")?.as_object()?.iter();
        Some(
            servers
                .map(|(name, server)| TrustRequest {
                    file: file.clone(),
                    key: format!("mcpServers.{name}"),
                    value: server.to_string(),
                })
                .collect::<Vec<_>>(),
        )
    });
    each.flatten().collect()
}

fn model_variables(project: &SavedProject) -> Vec<TrustRequest> {
    let text = read_text(&project.root.join(".env"), ".env").ok().flatten().unwrap_or_default();
    let pairs = text.lines().filter_map(|line| line.trim().trim_start_matches("export ").split_once('='));
    let shown = |(key, value): (&str, &str)| {
        let value = match key.trim() {
            "OPENAI_BASE_URL" | "OPENAI_MODEL" => value.trim(),
            "OPENAI_API_KEY" => "•••",
            _ => return None,
        };
        Some(TrustRequest { file: ".env".into(), key: key.trim().into(), value: value.into() })
    };
    pairs.filter_map(shown).collect()
}
