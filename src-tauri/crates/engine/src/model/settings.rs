//! The model as it is set in the app, or at the terminal agent's first start.

use codedrop_history::{Durability, from_json, random_id, to_json};
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use super::access::checked_address;
use crate::view::{Error, ErrorCode, Event, ModelSettings};
use crate::{Engine, Result};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Saved {
    pub base_url: String,
    pub model: String,
    /// The key's name in the keychain, which every data folder of the user's shares.
    pub secret: Option<String>,
    key_in_file: bool,
}

impl Engine {
    pub(super) fn saved_model(&self) -> Result<Saved> {
        let query = "SELECT value_json FROM settings WHERE name = 'model'";
        Ok(self.store().read(|db| db.query_row(query, [], |row| from_json(row, 0)).optional())?.unwrap_or_default())
    }

    pub fn model_settings(&self) -> Result<ModelSettings> {
        let Saved { base_url, model, secret, key_in_file } = self.saved_model()?;
        Ok(ModelSettings { base_url, model, has_key: secret.is_some(), key_in_file })
    }

    /// Saves the address and the model. With no `key` the saved one stays, and an empty one removes it.
    pub fn set_model_settings(&self, settings: &ModelSettings, key: Option<&str>) -> Result<()> {
        let mut saved = self.saved_model()?;
        saved.model = settings.model.trim().to_owned();
        saved.base_url = match settings.base_url.trim() {
            "" => String::new(),
            address => checked_address(address).map_err(|cause| Error::new(ErrorCode::Invalid, cause))?,
        };
        match key.map(str::trim) {
            None => {}
            Some("") => {
                saved.secret.take().iter().for_each(|name| self.forget_secret(name));
                saved.key_in_file = false;
            }
            Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                let cause = "The key has a blank or a character that keys never have. Copy it again.";
                return Err(Error::new(ErrorCode::Invalid, cause));
            }
            Some(key) => {
                let name = saved.secret.take().unwrap_or(format!("model-{}", random_id(8)?));
                saved.key_in_file = self.keep_secret(&name, key)?;
                saved.secret = Some(name);
            }
        }
        let query = "INSERT OR REPLACE INTO settings VALUES ('model', ?)";
        self.store().write(Durability::Synced, |db| db.execute(query, [to_json(&saved)?]))?;
        self.emit(Event::Projects);
        Ok(())
    }
}
