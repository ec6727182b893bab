//! The user's preferences, their API model, and the clients that they have paired.

use codedrop_history::{from_json, to_json};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Database, Queried, Tables};
use crate::Result;
use crate::view::Preferences;

/// The API model as it is set in the app.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedModel {
    pub base_url: String,
    pub model: String,
    /// The key's name in the keychain, which every data folder of the user's shares.
    pub secret: Option<String>,
    pub key_in_file: bool,
}

/// A paired client. Its token is `ID.SECRET`, of which the database holds only the id.
pub(crate) struct ClientRow {
    pub id: String,
    pub name: String,
    pub paired_at: i64,
    pub token_in_file: bool,
}

/// When a client last called, and with which version. It is stored so that `codedrop doctor` sees what the app saw.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LastSeen {
    pub at: Option<i64>,
    pub version: Option<String>,
}

fn last_seen_name(client: &str) -> String {
    format!("seen-{client}")
}

impl Database {
    pub fn preferences(&self) -> Result<Preferences> {
        self.read(|tables| tables.setting("preferences"))
    }

    pub fn set_preferences(&self, preferences: &Preferences) -> Result<()> {
        self.write_synced(|tables| tables.set_setting("preferences", preferences))
    }

    pub fn saved_model(&self) -> Result<SavedModel> {
        self.read(|tables| tables.setting("model"))
    }

    pub fn set_saved_model(&self, model: &SavedModel) -> Result<()> {
        self.write_synced(|tables| tables.set_setting("model", model))
    }

    pub fn window_size(&self, name: &str) -> Result<Option<(u32, u32)>> {
        self.read(|tables| tables.setting(&format!("window-{name}")))
    }

    pub fn set_window_size(&self, name: &str, size: (u32, u32)) -> Result<()> {
        self.write(|tables| tables.set_setting(&format!("window-{name}"), &size))
    }

    pub fn last_seen(&self, client: &str) -> Result<LastSeen> {
        self.read(|tables| tables.setting(&last_seen_name(client)))
    }

    pub fn set_last_seen(&self, client: &str, seen: &LastSeen) -> Result<()> {
        self.write(|tables| tables.set_setting(&last_seen_name(client), seen))
    }
}

impl Tables<'_> {
    pub(super) fn setting<T: DeserializeOwned + Default>(&self, name: &str) -> Queried<T> {
        let found = self.first("SELECT value_json FROM settings WHERE name = ?", [name], |row| from_json(row, 0))?;
        Ok(found.unwrap_or_default())
    }

    pub(super) fn set_setting(&self, name: &str, value: &impl Serialize) -> Queried<()> {
        self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, to_json(value)?)).map(drop)
    }

    /// Oldest first.
    pub fn clients(&self) -> Queried<Vec<ClientRow>> {
        self.all("SELECT id, name, paired_at, token_in_file FROM clients ORDER BY paired_at", [], |row| {
            Ok(ClientRow { id: row.get(0)?, name: row.get(1)?, paired_at: row.get(2)?, token_in_file: row.get(3)? })
        })
    }

    pub fn has_client(&self, id: &str) -> Queried<bool> {
        Ok(self.first("SELECT 1 FROM clients WHERE id = ?", [id], |_| Ok(()))?.is_some())
    }

    pub fn insert_client(&self, ClientRow { id, name, paired_at, token_in_file }: &ClientRow) -> Queried<()> {
        self.execute("INSERT INTO clients VALUES (?, ?, ?, ?)", (id, name, paired_at, token_in_file)).map(drop)
    }

    /// Gives whether there was such a client.
    pub fn remove_client(&self, id: &str) -> Queried<bool> {
        self.execute("DELETE FROM settings WHERE name = ?", [last_seen_name(id)])?;
        Ok(self.execute("DELETE FROM clients WHERE id = ?", [id])? > 0)
    }
}
