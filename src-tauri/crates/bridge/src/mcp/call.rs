//! One call of a client, as a turn of its conversation.

use codedrop_engine::view::{Error, Event, Mode, Reply, TurnState};
use codedrop_engine::{CallEnd, Engine, random_id};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::blocking;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Call {
    pub conversation: String,
    pub tool: String,
    pub arguments: Map<String, Value>,
}

/// A turn that is cancelled when nobody waits for it any more.
struct Awaited {
    engine: Engine,
    turn: Option<String>,
}

impl Drop for Awaited {
    fn drop(&mut self) {
        if let Some(turn) = self.turn.take() {
            let engine = self.engine.clone();
            std::thread::spawn(move || engine.cancel_turn(&turn).is_ok());
        }
    }
}

impl Call {
    fn text(&self) -> String {
        format!("```codedrop\n{}\n```", json!({ "tool": self.tool, "arguments": self.arguments }))
    }

    /// Like [`Self::run`] but quicker, for an engine that never waits for an approval: the turn holds a pooled thread.
    pub async fn run_unattended(&self, engine: &Engine) -> Result<CallEnd, Error> {
        // Reading the start of a file takes about as long as handing it to another thread and back.
        if self.tool == "read_file" && !self.arguments.contains_key("start_line") {
            return engine.run_call(&self.conversation, self.text(), |_| ());
        }
        let conversation = self.conversation.clone();
        let text = self.text();
        let (announce, mut announced) = tokio::sync::oneshot::channel();
        let end = blocking(engine, move |engine| {
            engine.run_call(&conversation, text, |id| {
                drop(announce.send(Awaited { engine: engine.clone(), turn: Some(id.into()) }));
            })
        })
        .await;
        if let Ok(mut awaited) = announced.try_recv() {
            awaited.turn = None;
        }
        end
    }

    /// Ends when the turn is done. Dropping the future withdraws its question and ends its command.
    pub async fn run(&self, engine: &Engine, on_state: impl Fn(TurnState)) -> Result<CallEnd, Error> {
        let reply = Reply { reply_id: random_id(8)?, text: self.text(), ..Reply::default() };
        let conversation = self.conversation.clone();
        let mut events = engine.subscribe();
        let (mut turn, mut awaited) = blocking(engine, move |engine| {
            let turn = engine.submit(&conversation, reply)?;
            let awaited = Awaited { engine: engine.clone(), turn: Some(turn.id.clone()) };
            Ok((turn, awaited))
        })
        .await?;
        while turn.state != TurnState::Done {
            on_state(turn.state);
            // Having missed events is as good as hearing of this turn.
            while events.recv().await.is_ok_and(|event| !matches!(event, Event::Turn { turn: id, .. } if id == turn.id))
            {
            }
            turn = blocking(engine, move |engine| engine.turn(&turn.id)).await?;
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
