//! The loop that lets a model behind an OpenAI-compatible API work on a project.
//!
//! An [`Agent`] sends its [`Session`] to the model, hands the calls in each reply to the engine, and sends back
//! the results until a reply has no call. It never touches the project itself, so the engine's rules, approvals
//! and history hold for it as for a chat. Its methods block; an [`Observer`] hears what happens meanwhile.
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

mod agent;
pub mod api;
mod attachments;
mod calls;
mod commit;
mod compaction;
mod crew;
mod event;
mod git;
mod goal;
mod message;
mod session;
mod text;
mod usage;
mod worker;

pub use agent::{Agent, Choices, Denial, Outcome};
pub use commit::Proposal;
pub use event::{Event, Observer};
pub use message::{Message, Reply, ToolCall};
pub use session::{Listing, Session, Sessions};
pub use usage::{Ledger, Tokens};

/// Says whether the user wants the work to end. It is asked many times a second.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

pub type Result<T> = std::result::Result<T, Error>;

/// Why a request was not carried through.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Stopped.")]
    Stopped,
    #[error(
        "No model is set up. Set OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY, or run `codedrop` in a terminal to be asked for them."
    )]
    NoModel,
    /// With the server's words.
    #[error(
        "The conversation is too long for the model: {0} Lower run.contextTokens in settings.json to the model's own size, or start a new session."
    )]
    Overflow(String),
    /// With the cause and the remedy.
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Engine(#[from] codedrop_engine::view::Error),
}

/// Nothing that we lock is left half changed by a panic.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
