//! What a cloned repository asks for beyond tightening the rules, and whether the user has agreed to just that.

use codedrop_files::hash_of;
use codedrop_policy::{Mode, Verdict};
use serde::Serialize;
use ts_rs::TS;

use super::reader::SettingsFile;
use crate::{SavedProject, mcp_config, read_text};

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

/// The fingerprint is stored, so the order and the wording of the requests must stay as they are.
pub(super) fn assess(project: &SavedProject, settings: &SettingsFile, by_flag: bool) -> Trust {
    let request = |key: &str, value: String| TrustRequest { file: settings.name.clone(), key: key.into(), value };
    let mode = settings.mode.filter(|mode| *mode > Mode::Default);
    let allowed = settings.rules.iter().filter(|typed| typed.verdict == Verdict::Allow);
    let mut requests = Vec::from_iter(mode.map(|mode| request("permissions.defaultMode", mode.as_str().into())));
    requests.extend(allowed.map(|typed| request("permissions.allow", typed.rule.to_string())));
    requests.extend(settings.run.clone().take_trusted_part().into_iter().map(|(key, value)| request(&key, value)));
    requests.extend(mcp_config::trust_requests(&project.root));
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
