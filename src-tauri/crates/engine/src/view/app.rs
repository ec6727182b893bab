//! The state of the desktop app.

use serde::Serialize;
use ts_rs::TS;

use super::{Error, Language, Notice, ShortcutState};

#[derive(Debug, Clone, Default, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum BridgePosition {
    #[default]
    Off,
    On {
        port: u16,
    },
    /// It should be on, but the port could not be opened.
    Failed {
        error: Error,
    },
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct AppStatus {
    pub version: &'static str,
    #[ts(type = "Exclude<Language, \"system\">")]
    pub language: Language,
    pub bridge: BridgePosition,
    /// Missing if the extension could not be unpacked.
    pub extension_dir: Option<String>,
    pub data_dir: String,
    pub shortcut: ShortcutState,
    pub notices: Vec<Notice>,
}
