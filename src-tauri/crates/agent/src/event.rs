//! What an agent tells whoever shows its work.

use std::time::Duration;

use codedrop_engine::view::{CallLabel, CallResult, FileDiff, TurnCheck};

/// One thing that happened while an agent worked.
#[derive(Debug, Clone)]
pub enum Event {
    /// A wait begins, for what these words say.
    Busy(String),
    Thinking(String),
    Text(String),
    /// The reply is whole, or will get no further.
    ReplyEnded,
    /// The request is sent again after `wait`. What came of the reply so far is void.
    Retrying {
        cause: String,
        wait: Duration,
    },
    CallStarted(CallLabel),
    CallEnded(CallLabel, CallResult),
    /// What a step wrote. It comes before the end of the step's first call, and so before the commands after it.
    Changed(Vec<FileDiff>),
    /// All that was printed by the call or check that ends next, if it ran a program. Its result may hold only a part.
    Printed(String),
    /// A check that followed the reply's changes.
    Checked(TurnCheck),
    /// What a subagent is doing, or `None` when it has ended.
    Subagent {
        id: String,
        name: String,
        doing: Option<String>,
    },
    /// A stage of long work.
    Progress(String),
    Warning(String),
}

/// Hears an agent's events as they happen. Subagents call it from their own threads, and the work waits for it.
pub trait Observer: Send + Sync {
    fn tell(&self, event: Event);
}

impl<F: Fn(Event) + Send + Sync> Observer for F {
    fn tell(&self, event: Event) {
        self(event);
    }
}
