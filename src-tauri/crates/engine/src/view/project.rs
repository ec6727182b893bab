//! Projects, their permissions, and the user's settings.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Mode, Origin, Quotas, Trust, Verdict};

/// A project as a browser may know it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct ProjectLabel {
    pub id: String,
    pub name: String,
    pub mode: Mode,
}

impl ProjectLabel {
    pub(crate) fn of(workspace: &codedrop_project::Workspace) -> Self {
        Self { id: workspace.project.id.clone(), name: workspace.project.name(), mode: workspace.policy.mode }
    }
}

impl From<Project> for ProjectLabel {
    fn from(Project { id, name, mode, .. }: Project) -> Self {
        Self { id, name, mode }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Project {
    pub id: String,
    pub name: String,
    pub root: String,
    pub mode: Mode,
    /// The user added it, so browsers are offered it. Otherwise only the terminal has worked there.
    pub added: bool,
    pub sample: bool,
    /// Its folder is gone, or another has taken its path.
    pub missing: bool,
}

/// Everything that decides what may happen in a project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Permissions {
    pub mode: Mode,
    pub mode_origin: Origin,
    pub rules: Vec<RuleEntry>,
    pub trust: Trust,
    /// Mistakes in the settings, each with file, line and cause. The project refuses calls until they are mended.
    pub problems: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct RuleEntry {
    /// Set for the rules in the user's data, which can be removed here.
    pub id: Option<i64>,
    pub verdict: Verdict,
    pub rule: String,
    pub origin: Origin,
    /// `false` while it is ignored for lack of trust.
    pub active: bool,
}

/// Something in the configuration that has no effect, or less than its author may think, in the user's language.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct WordedWarning {
    pub text: String,
    /// Set for an `allow` rule that counts only as a regex until it is confirmed.
    pub rule_to_confirm: Option<String>,
}

/// Something to try against the rules, without doing it.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Trial {
    Command { line: String },
    Read { path: String },
    Change { path: String },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum Language {
    #[default]
    #[serde(rename = "system")]
    System,
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh-CN")]
    Chinese,
}

/// What the user sets in the app.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Preferences {
    pub port: u16,
    /// Whether the app opens the port when it starts.
    pub bridge_on: bool,
    pub language: Language,
    /// The program that opens files. Empty for the system's choice.
    pub editor: String,
    pub quotas: Quotas,
    /// The global keys that run the reply on the clipboard, as in `Alt+Shift+V`. Empty for none.
    pub paste_shortcut: String,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            port: 19876,
            bridge_on: true,
            language: Language::System,
            editor: String::new(),
            quotas: Quotas::default(),
            paste_shortcut: "Alt+Shift+V".into(),
        }
    }
}

/// Something about the user's data that they should know.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Notice {
    /// The database was damaged. It now lies at `path`, and the list of backups was made again from their folders.
    DatabaseRebuilt { path: String },
}

/// How an extension's version stands to the app's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "Fit")]
pub enum VersionMatch {
    Same,
    /// They work together.
    Older,
    /// It is served, and says so itself if it needs a newer app.
    Newer,
    /// It is refused.
    TooOld,
}

/// A paired browser.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Client {
    pub id: String,
    pub name: String,
    pub paired_at: i64,
    /// When it last called, to within a minute.
    pub seen_at: Option<i64>,
    /// The extension's, as it last told it.
    pub version: Option<String>,
    pub fit: Option<VersionMatch>,
    /// There was no usable keychain, so its token is in a file that only the user can read.
    pub token_in_file: bool,
}
