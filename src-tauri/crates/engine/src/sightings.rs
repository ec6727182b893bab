//! When each client last called, and with which version. It is stored, so that `codedrop doctor` sees what the app saw.

use codedrop_history::{Durability, from_json, now, to_json};
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use crate::clients::LOCAL;
use crate::view::{Client, Event, Finding, Fit};
use crate::{Engine, Result, locked};

/// Stands for whoever has the token of `codedrop serve`.
const UNPAIRED: &str = "token";
const RENEWAL_MILLISECONDS: i64 = 60_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sighting {
    pub at: Option<i64>,
    pub version: Option<String>,
}

impl Sighting {
    pub fn fit(&self) -> Option<Fit> {
        Fit::of(self.version.as_deref()?)
    }
}

pub(crate) fn setting_name(client: &str) -> String {
    format!("seen-{client}")
}

impl Engine {
    pub(crate) fn sighting(&self, client: &str) -> Result<Sighting> {
        let (query, name) = ("SELECT value_json FROM settings WHERE name = ?", setting_name(client));
        Ok(self.store().read(|db| db.query_row(query, [name], |row| from_json(row, 0)).optional())?.unwrap_or_default())
    }

    /// Notes a call that was let in, with a paired client's `token` or with the server's own. An extension tells its `version`.
    pub fn heard_from(&self, token: Option<&str>, version: Option<&str>) {
        let client = token.and_then(|token| token.split('.').next()).unwrap_or(UNPAIRED);
        let version = version.filter(|version| Fit::of(version).is_some()).map(String::from);
        if token.is_none() && version.is_none() {
            return;
        }
        let mut noted = locked(&self.0.tokens.sightings);
        let last = noted.entry(client.into()).or_insert_with(|| self.sighting(client).unwrap_or_default());
        let version = version.or(last.version.clone());
        if version == last.version && last.at.is_some_and(|at| (0..RENEWAL_MILLISECONDS).contains(&(now() - at))) {
            return;
        } else if let Some(new) = version.as_ref().filter(|_| version != last.version) {
            tracing::info!("client {client} has version {new} of the extension");
        }
        *last = Sighting { at: Some(now()), version };
        let query = "INSERT OR REPLACE INTO settings VALUES (?, ?)";
        match self.store().write(Durability::Lazy, |db| db.execute(query, [setting_name(client), to_json(last)?])) {
            Ok(_) => self.emit(Event::Connections),
            Err(error) => tracing::warn!("{error}"),
        }
    }

    pub(crate) fn examine_extensions(&self) -> Result<Vec<Finding>> {
        let browsers = self.clients()?.into_iter().filter(|client| !client.id.starts_with(LOCAL));
        let paired = |Client { name, seen_at, version, fit, .. }| Finding::ExtensionPaired {
            name: Some(name),
            seen_at,
            version,
            fit,
        };
        let mut findings: Vec<_> = browsers.map(paired).collect();
        if findings.is_empty() {
            let seen = self.sighting(UNPAIRED)?;
            findings.push(match seen.fit() {
                None => Finding::ExtensionUnpaired,
                fit => Finding::ExtensionPaired { name: None, seen_at: seen.at, version: seen.version, fit },
            });
        }
        Ok(findings)
    }
}
