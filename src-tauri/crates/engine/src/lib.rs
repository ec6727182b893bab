//! The API that every door uses: projects, conversations, turns, approvals and history.
//!
//! An [`Engine`] takes a reply through the stages parse, plan, decide, approve, commit and report. Its methods block,
//! and each turn has a thread of its own. What must be asked waits in [`Engine::approvals`] until a door that faces
//! the user calls [`Engine::answer`]; [`Engine::subscribe`] says when to look.
//!
//! ```
//! use codedrop_engine::view::{Door, Mode, NewConversation, Reply, Status};
//! use codedrop_engine::{Engine, Options};
//!
//! let (home, folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! let engine = Engine::open(Options { home: Some(home.path().into()), mode: Some(Mode::AcceptEdits), ..Options::default() })?;
//! let project = engine.add_project(folder.path())?.id;
//! let conversation = engine.start_conversation(Door::Paste, NewConversation { project, ..Default::default() })?.id;
//! let text = "```codedrop\ntool: mkdir\npath: src\n```".into();
//! let turn = engine.run(&conversation, Reply { reply_id: "1".into(), text, ..Default::default() })?;
//! assert_eq!(turn.results[0].status, Status::Ok);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod approvals;
mod backups;
mod briefing;
mod clients;
pub mod code;
mod config;
mod conversations;
pub mod doctor;
mod engine;
mod error;
mod guarded;
mod jobs;
mod language;
pub mod library;
pub mod logs;
pub mod mcp;
pub mod model;
mod permissions;
mod projects;
mod sample;
mod secrets;
mod session_bus;
mod sightings;
mod surroundings;
mod turn;
mod versions;
pub mod view;
mod watch;
pub mod web;
mod workspace;

pub use approvals::{Pairing, PairingOutcome};
pub use codedrop_files::decode;
pub use codedrop_history::random_id;
pub use config::Settings;
pub use engine::{Engine, Options};
pub use session_bus::has_tray_host;
pub use turn::{CallEnd, MOST_REPLY_BYTES};
pub use versions::VERSION;

pub type Result<T> = std::result::Result<T, view::Error>;

/// A panic in one turn must not wedge the others, and nothing that we lock is left half changed.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
