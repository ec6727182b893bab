//! One call of a client, as a turn of its conversation.

use codedrop_engine::mcp::ServedTool;
use codedrop_engine::view::{Error, ErrorCode, Event, Mode, TurnState};
use codedrop_engine::{CallEnd, Guest, MAX_REPLY_BYTES, bind};
use codedrop_protocol::{FoundCall, Trait};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::blocking;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Call {
    pub conversation: String,
    pub tool: String,
    pub arguments: Map<String, Value>,
}

/// A turn that is cancelled when nobody waits for it any more.
struct Awaited {
    guest: Guest,
    turn: Option<String>,
}

impl Drop for Awaited {
    fn drop(&mut self) {
        if let Some(turn) = self.turn.take() {
            let guest = self.guest.clone();
            std::thread::spawn(move || guest.cancel_turn(&turn).is_ok());
        }
    }
}

impl Call {
    fn bound(&self) -> Result<FoundCall, Error> {
        let arguments = Value::Object(self.arguments.clone());
        if arguments.to_string().len() > MAX_REPLY_BYTES {
            let message = "The call has more than 8 MB. Nothing was run; send it in smaller parts.";
            return Err(Error::new(ErrorCode::TooLarge, message));
        }
        Ok(bind(&self.tool, arguments))
    }

    /// Whether its tool has this trait.
    pub fn has(&self, fact: Trait) -> bool {
        ServedTool::find(&self.tool).is_some_and(|tool| tool.declaration.has(fact))
    }

    /// Whether it waits for the user's approval, here or in the app.
    pub async fn is_asking(&self, guest: &Guest) -> bool {
        let call = self.clone();
        blocking(guest, move |guest| guest.is_asking(&call.conversation, &call.bound()?)).await.unwrap_or(false)
    }

    /// Like [`Self::run`] but quicker, where nothing ever waits for an approval: the turn holds a pooled thread.
    pub async fn run_unattended(&self, guest: &Guest) -> Result<CallEnd, Error> {
        let call = self.bound()?;
        if self.has(Trait::Quick) && self.arguments.len() == 1 {
            return guest.run_bound(&self.conversation, call, |_| ());
        }
        let conversation = self.conversation.clone();
        let (announce, mut announced) = tokio::sync::oneshot::channel();
        let end = blocking(guest, move |guest| {
            guest.run_bound(&conversation, call, |id| {
                drop(announce.send(Awaited { guest: guest.clone(), turn: Some(id.into()) }));
            })
        })
        .await;
        if let Ok(mut awaited) = announced.try_recv() {
            awaited.turn = None;
        }
        end
    }

    /// Ends when the turn is done. Dropping the future withdraws its question and ends its command.
    pub async fn run(&self, guest: &Guest) -> Result<CallEnd, Error> {
        let call = self.bound()?;
        let conversation = self.conversation.clone();
        let mut events = guest.subscribe();
        let (mut turn, mut awaited) = blocking(guest, move |guest| {
            let turn = guest.submit_calls(&conversation, "", vec![call])?;
            let awaited = Awaited { guest: guest.clone(), turn: Some(turn.id.clone()) };
            Ok((turn, awaited))
        })
        .await?;
        while turn.state != TurnState::Done {
            // Having missed events is as good as hearing of this turn.
            while events.recv().await.is_ok_and(|event| !matches!(event, Event::Turn { turn: id, .. } if id == turn.id))
            {
            }
            turn = blocking(guest, move |guest| guest.turn(&turn.id)).await?;
        }
        awaited.turn = None;
        Ok(turn.into())
    }
}

/// How a call ended, for the client.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CallAnswer {
    pub text: String,
    pub is_error: bool,
    /// The conversation's mode afterwards, if the call had a turn.
    pub mode: Option<Mode>,
}

impl CallAnswer {
    pub fn error(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_error: true, mode: None }
    }

    pub fn withdrawn() -> Self {
        Self::error("The call was withdrawn. Check how far it got before you repeat it.")
    }
}

impl From<Error> for CallAnswer {
    fn from(error: Error) -> Self {
        Self::error(error.message)
    }
}

impl From<CallEnd> for CallAnswer {
    fn from(CallEnd { result, mode }: CallEnd) -> Self {
        match result {
            Some(result) => Self {
                text: result.output,
                is_error: result.status != codedrop_engine::view::Status::Ok,
                mode: Some(mode),
            },
            None => Self::error("The call could not be read."),
        }
    }
}
