//! How a call ended.

use codedrop_protocol::Output;
use codedrop_tools::Refusal;

use crate::view::{Decision, Error, Status};

/// How a call ended. Effects give it as their error too, so that `?` ends a call early.
#[derive(Clone)]
pub(super) struct CallOutcome {
    pub status: Status,
    pub output: Output,
    /// The user declined a part of it.
    pub partial: bool,
    /// The user stopped its command.
    pub stopped: bool,
    /// Whether its command ran in the sandbox. It is set in auto mode alone.
    pub sandboxed: Option<bool>,
    pub reason: Option<Box<Decision>>,
}

pub(super) type Performed<T = CallOutcome> = Result<T, CallOutcome>;

impl CallOutcome {
    pub fn new(status: Status, output: impl Into<Output>) -> Self {
        Self { status, output: output.into(), partial: false, stopped: false, sandboxed: None, reason: None }
    }

    pub fn ok(output: impl Into<Output>) -> Self {
        Self::new(Status::Ok, output)
    }

    pub fn error(output: impl Into<Output>) -> Self {
        Self::new(Status::Error, output)
    }

    pub fn denied(output: impl Into<Output>) -> Self {
        Self::new(Status::Denied, output)
    }

    pub fn skipped(why: impl Into<Output>) -> Self {
        Self::new(Status::Skipped, why)
    }

    /// Adds the policy's decision about the call.
    pub fn because(self, reason: Option<&Decision>) -> Self {
        Self { reason: reason.cloned().map(Box::new), ..self }
    }
}

impl From<Refusal> for CallOutcome {
    fn from(Refusal { status, output }: Refusal) -> Self {
        Self::new(status, output)
    }
}

impl From<Error> for CallOutcome {
    fn from(error: Error) -> Self {
        Refusal::from(error).into()
    }
}

impl From<codedrop_history::Error> for CallOutcome {
    fn from(error: codedrop_history::Error) -> Self {
        Error::from(error).into()
    }
}
