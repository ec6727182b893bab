//! The loop that lets a model behind an API work on a project.
//!
//! An [`Agent`] sends its [`Session`] to the model, hands the calls in each reply to the engine, and sends back
//! the results until a reply has no call. It never touches the project itself, so the engine's rules, approvals
//! and history hold for it as for a chat. Its methods block; an [`Observer`] hears what happens meanwhile.
//! [`slash`] takes what a user types, for any front end.
//!
//! ```no_run
//! use codedrop_agent::{Agent, Event};
//! use codedrop_engine::{Engine, Options};
//!
//! let engine = Engine::open(Options::default())?;
//! let project = engine.project_at(".".as_ref())?.id;
//! let mut agent = Agent::new(&engine, &project, Default::default(), std::sync::Arc::new(|_: Event| {}))?;
//! println!("{}", agent.ask("What does this project do?", "", &|| false).result?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod agent;
mod agent_loop;
pub mod api;
mod attachments;
mod calls;
mod commit;
mod compaction;
mod event;
mod following;
mod goal;
mod message;
mod model_client;
mod orders;
mod replay;
mod session;
pub mod slash;
mod typed;
mod usage;
mod written_calls;

use codedrop_words::{Phrase, explained, t};

pub use agent::{Agent, Choices, Denial, Outcome};
pub use commit::{CommitProposal, CommitProposal as Proposal};
pub use event::{Event, Observer};
pub use following::follow_turn;
pub use message::{Message, Native, Reply, ToolCall};
pub use orders::{CommandRun, run_typed_command};
pub use replay::Past;
pub use session::{Exchange, Listing, Session, Sessions};
pub use usage::{Tokens, UsageByModel, UsageByModel as Ledger};

/// Says whether the user wants the work to end. It is asked many times a second.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

pub type Result<T> = std::result::Result<T, Error>;

/// Why a request was not carried through.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", t!("agent.stopped"))]
    Stopped,
    #[error("{}", t!("agent.no_model"))]
    NoModel,
    /// With the server's words.
    #[error("{}", overflow(.0))]
    Overflow(Phrase),
    /// With the number of replies that the model was allowed.
    #[error("{}", out_of_turns(*.0))]
    OutOfTurns(u32),
    /// With the cause and the remedy.
    #[error("{0}")]
    Failed(Phrase),
    #[error("{}", explained(.0))]
    Engine(codedrop_engine::view::Error),
}

fn out_of_turns(count: u32) -> String {
    t!("agent.out_of_turns", count)
}

fn overflow(cause: &Phrase) -> String {
    t!("agent.overflow", cause)
}

/// It is not kept as the source, which would say the same a second time.
impl From<codedrop_engine::view::Error> for Error {
    fn from(error: codedrop_engine::view::Error) -> Self {
        Self::Engine(error)
    }
}
