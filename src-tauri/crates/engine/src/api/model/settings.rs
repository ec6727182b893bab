//! The model as it is set in the app, or at the terminal agent's first start.

use codedrop_history::random_id;

use super::endpoint::checked_address;
use crate::Result;
use crate::api::Engine;
use crate::store::SavedModel;
use crate::view::{Error, ErrorCode, Event, ModelSettings};

impl Engine {
    /// The model as it is set in the app. The key is never given back.
    pub fn model_settings(&self) -> Result<ModelSettings> {
        let SavedModel { base_url, model, secret, key_in_file } = self.database().saved_model()?;
        Ok(ModelSettings { base_url, model, has_key: secret.is_some(), key_in_file })
    }

    /// Saves the address and the model. With no `key` the saved one stays, and an empty one removes it.
    pub fn set_model_settings(&self, settings: &ModelSettings, key: Option<&str>) -> Result<()> {
        let mut saved = self.database().saved_model()?;
        saved.model = settings.model.trim().to_owned();
        saved.base_url = match settings.base_url.trim() {
            "" => String::new(),
            address => checked_address(address).map_err(|cause| Error::new(ErrorCode::Invalid, cause))?,
        };
        match key.map(str::trim) {
            None => {}
            Some("") => {
                if let Some(name) = saved.secret.take() {
                    self.services().keychain.forget(&name);
                }
                saved.key_in_file = false;
            }
            Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                let cause = "The key has a blank or a character that keys never have. Copy it again.";
                return Err(Error::new(ErrorCode::Invalid, cause));
            }
            Some(key) => {
                let name = saved.secret.take().unwrap_or(format!("model-{}", random_id(8)?));
                saved.key_in_file = self.services().keychain.keep(&name, key)?;
                saved.secret = Some(name);
            }
        }
        self.database().set_saved_model(&saved)?;
        self.emit(Event::Projects);
        Ok(())
    }
}
