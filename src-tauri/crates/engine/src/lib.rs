//! The API that every door uses: projects, conversations, turns, approvals and history.
//!
//! An [`Engine`] takes calls through the stages plan, decide, approve, perform, check and report. Its methods block, and
//! each turn has a thread of its own. What must be asked waits in [`Engine::approvals`] until a door that faces the user
//! calls [`Engine::answer`]; [`Engine::subscribe`] says when to look.
//!
//! Imports run one way: `api` ▶ `turn` ▶ `services` ▶ `store` ▶ [`view`]. Only `api` names `Engine`, and only `store` has SQL.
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
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod api;
mod services;
mod store;
mod turn;
pub mod view;

pub use api::approvals::{Pairing, PairingOutcome};
pub use api::guest::{Guest, PendingPairing};
pub use api::terms::TermsGuard;
pub use api::{Engine, doctor, logs, model};
pub use codedrop_files::decode;
pub use codedrop_history::{now, random_id};
pub use codedrop_host::has_tray_host;
pub use codedrop_policy::Rule;
pub use codedrop_project::Settings;
pub use codedrop_tools::bind;
pub use services::terms::{Lifetime, Options, Terms};
pub use turn::{CallEnd, MAX_REPLY_BYTES, MAX_REPLY_BYTES as MOST_REPLY_BYTES};
pub use view::versions::VERSION;

/// Skills, subagents and slash commands.
pub mod library {
    pub use codedrop_project::{Skill, SlashCommand, Subagent};
}

/// CodeDrop as an MCP server.
pub mod mcp {
    pub use crate::api::served::ServedTool;
}

/// It has no public item, and stays for programs that name it.
#[doc(hidden)]
pub mod code {}

/// It has no public item, and stays for programs that name it.
#[doc(hidden)]
pub mod web {}

pub type Result<T> = std::result::Result<T, view::Error>;
