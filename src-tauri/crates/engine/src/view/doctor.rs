//! What a check of the set-up finds.

use serde::Serialize;
use ts_rs::TS;

use super::{SandboxObstacle, VersionMatch};

/// All checks, worded in one language. It holds no secret.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Checkup {
    pub version: &'static str,
    /// The operating system and the processor.
    pub system: String,
    /// Nothing has failed.
    pub ok: bool,
    /// The outcome, in a sentence.
    pub conclusion: String,
    pub checks: Vec<Check>,
    /// All of this as plain text.
    pub text: String,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Check {
    pub topic: Topic,
    pub state: CheckState,
    pub title: String,
    pub summary: String,
    pub remedy: Option<String>,
    /// The facts, for programs.
    #[ts(type = "{ code: string }")]
    pub finding: Finding,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Data,
    Settings,
    Port,
    Extension,
    Keychain,
    Tray,
    Git,
    Model,
    LanguageServer,
    Sandbox,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    Ok,
    /// Something optional is absent, or could be better.
    Note,
    Failed,
}

/// Where a value of the model's was set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelSource {
    Environment,
    /// The project's `.env`.
    Project,
    /// The `.env` in the user's configuration folder.
    User,
    Settings,
}

/// A `cause` is in English, from the part that failed. An `address` is a scheme, a host and a port, and no more.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Finding {
    DataUsable {
        path: String,
    },
    DataRebuilt {
        set_aside: String,
    },
    DataNewer {
        cause: String,
    },
    DataUnusable {
        cause: String,
    },
    SettingsSound,
    SettingsFaulty {
        cause: String,
    },
    SettingsWarning {
        warning: super::ConfigWarning,
    },
    PortFree {
        port: u16,
    },
    PortServing {
        port: u16,
        version: String,
    },
    /// The app that asks is not the CodeDrop that has the port.
    PortRival {
        port: u16,
        version: String,
    },
    PortForeign {
        port: u16,
    },
    PortUnusable {
        cause: String,
    },
    ExtensionUnpaired,
    /// `name` is missing for a browser that uses the token of `codedrop serve`.
    ExtensionPaired {
        name: Option<String>,
        seen_at: Option<i64>,
        version: Option<String>,
        fit: Option<VersionMatch>,
    },
    KeychainOpen,
    KeychainAbsent,
    KeychainLocked,
    KeychainSilent,
    TrayAvailable,
    TrayNoDesktop,
    TrayNoLibrary,
    TrayNoHost,
    GitFound {
        version: String,
    },
    GitMissing,
    /// It has just refused a trial write.
    SandboxProven {
        program: String,
    },
    SandboxAbsent {
        obstacle: SandboxObstacle,
        cause: String,
    },
    ModelSet {
        model: String,
        address: String,
        source: ModelSource,
        key: Option<ModelSource>,
    },
    ModelUnnamed {
        address: String,
        source: ModelSource,
    },
    ModelUnset,
    ModelFaulty {
        cause: String,
    },
    ServerFound {
        language: &'static str,
        name: String,
    },
    ServerMissing {
        language: &'static str,
        install: &'static str,
    },
    ServerUntrusted {
        language: &'static str,
        name: String,
    },
    ServerOff {
        language: &'static str,
    },
    ServerFaulty {
        language: &'static str,
        cause: String,
    },
}

impl Finding {
    /// What it is about, and how much it matters.
    pub fn standing(&self) -> (Topic, CheckState) {
        use CheckState::{Failed, Note, Ok};
        use Finding::*;
        match self {
            DataUsable { .. } => (Topic::Data, Ok),
            DataRebuilt { .. } => (Topic::Data, Note),
            DataNewer { .. } | DataUnusable { .. } => (Topic::Data, Failed),
            SettingsSound => (Topic::Settings, Ok),
            SettingsWarning { .. } => (Topic::Settings, Note),
            SettingsFaulty { .. } => (Topic::Settings, Failed),
            PortServing { .. } => (Topic::Port, Ok),
            PortFree { .. } => (Topic::Port, Note),
            PortRival { .. } | PortForeign { .. } | PortUnusable { .. } => (Topic::Port, Failed),
            ExtensionPaired { fit: Some(VersionMatch::Same), .. } => (Topic::Extension, Ok),
            ExtensionPaired { fit: Some(VersionMatch::TooOld), .. } => (Topic::Extension, Failed),
            ExtensionPaired { .. } | ExtensionUnpaired => (Topic::Extension, Note),
            KeychainOpen => (Topic::Keychain, Ok),
            KeychainAbsent => (Topic::Keychain, Note),
            KeychainLocked | KeychainSilent => (Topic::Keychain, Failed),
            TrayAvailable => (Topic::Tray, Ok),
            TrayNoDesktop | TrayNoLibrary | TrayNoHost => (Topic::Tray, Note),
            GitFound { .. } => (Topic::Git, Ok),
            GitMissing => (Topic::Git, Note),
            SandboxProven { .. } => (Topic::Sandbox, Ok),
            SandboxAbsent { .. } => (Topic::Sandbox, Note),
            ModelSet { .. } => (Topic::Model, Ok),
            ModelUnnamed { .. } | ModelUnset => (Topic::Model, Note),
            ModelFaulty { .. } => (Topic::Model, Failed),
            ServerFound { .. } => (Topic::LanguageServer, Ok),
            ServerMissing { .. } | ServerUntrusted { .. } | ServerOff { .. } => (Topic::LanguageServer, Note),
            ServerFaulty { .. } => (Topic::LanguageServer, Failed),
        }
    }
}
