//! The loop itself: ask the model, run its calls, and ask again.

use codedrop_engine::Engine;
use codedrop_protocol::Declaration;
use codedrop_words::{phrase, t};
use serde_json::{Value, json};

use crate::api::{Completion, Request};
use crate::message::wire_name;
use crate::model_client::ModelClient;
use crate::usage::tokens_in;
use crate::{Denial, Error, Event, Message, Reply, Result, Session, Sessions, Stop, UsageByModel, written_calls};

/// Below this many tokens, an estimate is too rough to accuse a server of dropping some.
const MIN_TOKENS_TO_DOUBT: u64 = 6000;

/// One context at work on one request.
pub(crate) struct AgentLoop<'a> {
    pub engine: &'a Engine,
    pub client: &'a ModelClient,
    pub model: &'a str,
    /// The part of the system prompt that comes before the project's own.
    pub instructions: String,
    pub session: &'a mut Session,
    /// Where the session is saved. A subagent's is not.
    pub store: Option<&'a Sessions>,
    pub denied: Vec<Denial>,
    /// The tokens of this request, its subagents' included, as of the last save.
    pub spent: UsageByModel,
    pub emit: &'a dyn Fn(Event),
    pub stop: Stop<'a>,
}

impl AgentLoop<'_> {
    /// Goes on until a reply has no call, and gives its text.
    pub fn work(&mut self) -> Result<String> {
        let mut warned = false;
        // The last reply, if it held a call as text and the model has been asked about that.
        let mut questioned: Option<String> = None;
        for _ in 0..self.client.limits.max_turns {
            self.save();
            let tools = self.engine.tools_for(&self.session.conversation)?;
            let reply = self.next_reply(&tools.iter().map(schema).collect::<Vec<_>>(), &mut warned)?;
            self.session.add_reply(&reply);
            self.save();
            let earlier = questioned.take();
            if reply.calls.is_empty() {
                let text = reply.text.trim().to_owned();
                match earlier {
                    Some(answer) if written_calls::says_example(&text) => return self.end_task(answer),
                    Some(_) => return Err(Error::Failed(phrase!("agent.written_call"))),
                    None if !written_calls::holds_call(&text, &tools) => return self.end_task(text),
                    None => {}
                }
                (self.emit)(Event::Warning(t!("agent.written_call_again")));
                self.session.messages.push(Message::user(written_calls::QUESTION.trim()));
                questioned = Some(text);
                continue;
            }
            self.run_calls(&reply, &tools)?;
            if (self.stop)() {
                return Err(Error::Stopped);
            }
        }
        Err(Error::OutOfTurns(self.client.limits.max_turns))
    }

    /// A reply with no call tells the engine that the task is done.
    fn end_task(&self, answer: String) -> Result<String> {
        if self.store.is_some() {
            self.engine.submit_calls(&self.session.conversation, &answer, Vec::new())?;
        }
        Ok(answer)
    }

    fn next_reply(&mut self, tools: &[Value], warned: &mut bool) -> Result<Reply> {
        let in_tools = tools.iter().map(|tool| tokens_in(&tool.to_string())).sum();
        self.brief()?;
        self.compact_if_full(in_tools)?;
        let completion = match self.ask(tools) {
            Err(Error::Overflow(_)) if self.compact(0)? => self.ask(tools),
            Err(Error::Failed(cause)) if is_about_images(cause.english()) && self.session.drop_tool_images() => {
                (self.emit)(Event::Warning(t!("image.dropped", cause)));
                self.ask(tools)
            }
            answer => answer,
        };
        let Completion { reply, tokens, cut_off } = completion?;
        let estimate = in_tools + self.estimate();
        let seems_truncated = estimate > MIN_TOKENS_TO_DOUBT && (1..estimate / 2).contains(&tokens.input);
        if seems_truncated && !*warned {
            *warned = true;
            (self.emit)(Event::Warning(t!("agent.truncating", counted = tokens.input, estimate)));
        }
        if cut_off {
            (self.emit)(Event::Warning(t!("agent.cut_off")));
        }
        if reply.calls.is_empty() && reply.text.trim().is_empty() {
            return Err(Error::Failed(phrase!("agent.empty_reply")));
        }
        self.session.counted = (tokens.input + tokens.output, self.session.messages.len() + 1);
        Ok(reply)
    }

    fn brief(&mut self) -> Result<()> {
        if self.session.system.is_empty() {
            let context = self.engine.project_context(&self.session.conversation)?;
            self.session.system = format!("{}\n\n{context}", self.instructions);
        }
        Ok(())
    }

    fn ask(&mut self, tools: &[Value]) -> Result<Completion> {
        self.brief()?;
        (self.emit)(Event::Busy(t!("busy.thinking")));
        let request =
            Request { model: self.model, system: &self.session.system, messages: &self.session.messages, tools };
        let completion = self.client.complete(Some(&self.session.listing.id), &request, self.emit, self.stop);
        (self.emit)(Event::ReplyEnded);
        completion
    }

    /// The tokens in the system prompt and the messages.
    pub fn estimate(&self) -> u64 {
        tokens_in(&self.session.system) + self.session.messages.iter().map(Message::tokens).sum::<u64>()
    }

    /// A session that cannot be saved can still be worked in.
    pub fn save(&mut self) {
        let Some(store) = self.store else { return };
        let spent = std::mem::take(&mut *self.client.spent.lock());
        self.session.usage.merge(&spent);
        self.spent.merge(&spent);
        if !self.session.messages.is_empty()
            && let Err(error) = store.save(self.session)
        {
            (self.emit)(Event::Warning(error.to_string()));
        }
    }
}

fn is_about_images(refusal: &str) -> bool {
    let refusal = refusal.to_lowercase();
    ["image", "vision", "multimodal"].iter().any(|sign| refusal.contains(sign))
}

fn schema(tool: &Declaration) -> Value {
    let function =
        json!({ "name": wire_name(&tool.name), "description": tool.about, "parameters": tool.json_schema() });
    json!({ "type": "function", "function": function })
}
