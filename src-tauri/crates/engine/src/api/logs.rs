//! Where the log goes. It holds no secret, file content or chat text.

use std::path::PathBuf;

pub use codedrop_host::logs::Role;

use super::{Engine, user_folder};
use crate::Options;

const FOLDER: &str = "logs";

/// Sends this process's warnings and panics to the data folder of `options`. Only the first call counts.
pub fn start(role: Role, options: &Options) {
    let data = user_folder(options.home.as_deref(), dirs::data_local_dir());
    codedrop_host::logs::start(role, data.ok().map(|data| data.join(FOLDER)));
}

impl Engine {
    /// The log's folder, which exists once there has been something to log.
    pub fn log_dir(&self) -> PathBuf {
        self.data_dir().join(FOLDER)
    }
}
