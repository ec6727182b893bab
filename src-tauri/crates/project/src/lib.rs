//! Loads a project as it is at one moment: its settings, trust, guidance and skills, and the view that its rules allow.
//!
//! This crate only reads files. What the user has saved about a project is handed to [`Workspace::load`].
//!
//! ```
//! use codedrop_project::{Overrides, SavedProject, UserFolders, Workspace};
//!
//! let home = tempfile::tempdir()?;
//! let folder = tempfile::tempdir()?;
//! let folders = UserFolders { config: home.path().into(), data: home.path().into() };
//! let project = SavedProject { root: codedrop_files::canonical(folder.path())?, ..SavedProject::default() };
//! let workspace = Workspace::load(project, &folders, Overrides::default())?;
//! assert!(!workspace.policy.trusted);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod check;
mod config;
mod guarded;
mod guidance;
mod identity;
mod json;
mod mcp_config;
mod request;
mod sandbox;
mod skills;
mod surroundings;
mod text_file;
mod warning;
mod workspace;

pub use check::CheckCommand;
use codedrop_tools::Refusal;
pub use config::Config;
pub use config::rules::{ConfiguredRule, Confirmations};
pub use config::settings::{RunSettings, Settings};
pub use config::trust::{Trust, TrustRequest, TrustState};
pub use guarded::{GuardedView, denial};
pub use identity::{FolderIdentity, Kinship};
pub use mcp_config::ServerEntry;
pub use request::Expanded;
pub use sandbox::SandboxTerms;
pub use skills::{Skill, SlashCommand, Subagent};
pub use text_file::read_text;
pub use warning::{ConfigWarning, WarningCause};
pub use workspace::{Overrides, SavedProject, UserFolders, Workspace};

pub type Result<T> = std::result::Result<T, Error>;

/// Each message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The project's folder cannot be opened.
    #[error("{0}")]
    FolderMissing(String),
    #[error("{0}")]
    BadSettings(String),
    /// There is no skill of that name.
    #[error("{0}")]
    NotFound(String),
    /// A skill or a slash command has a mistake.
    #[error("{0}")]
    Invalid(String),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::BadSettings(message) => Self::denied(message),
            other => Self::error(other.to_string()),
        }
    }
}
