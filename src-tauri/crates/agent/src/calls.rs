//! Hands a reply's calls to the engine, and gives each its result.

use codedrop_engine::view::{CallLabel, Status, Turn};
use codedrop_protocol::{Declaration, FoundCall, Outcome, fit_outputs, one_line};
use codedrop_words::phrase;

use crate::agent_loop::AgentLoop;
use crate::message::wire_name;
use crate::{Denial, Error, Event, Message, Reply, Result, ToolCall, follow_turn};

/// When a call has failed alike this often, with no change in between, the model is told to stop sending it.
const REPEATS_TO_WARN: u32 = 3;
/// When a call has failed alike this often, the request ends.
const MAX_REPEATS: u32 = 5;

impl AgentLoop<'_> {
    /// Runs the reply's calls, and adds a result for each to the session. Fails if the model is going round in circles.
    pub fn run_calls(&mut self, reply: &Reply, tools: &[Declaration]) -> Result<()> {
        let (turn, outcomes) = self.run_turn(reply, tools).inspect_err(|_| self.session.mend())?;
        let outputs: Vec<_> = outcomes.iter().map(|outcome| &outcome.output).collect();
        let fitted = fit_outputs(&outputs, self.client.result_bytes());
        let mut texts: Vec<_> = outcomes.iter().zip(fitted).map(|(outcome, output)| worded(outcome, output)).collect();
        // The checks answer no call, and an API takes no result without one.
        let mut afterwords = Vec::new();
        for (check, text) in outcomes[turn.calls.len()..].iter().zip(texts.split_off(turn.calls.len())) {
            afterwords.push(format!("[{} {}]\n{text}", check.tool, check.summary));
        }
        if turn.repeats >= REPEATS_TO_WARN {
            afterwords.push(format!(
                "[The same call has now failed {} times. Do not send it again: try another way, or tell the user.]",
                turn.repeats
            ));
        }
        // A reply with too many calls gets one refusal for them all.
        texts.resize(reply.calls.len(), texts.first().cloned().unwrap_or_default());
        if let Some(last) = texts.last_mut() {
            last.extend(afterwords.iter().flat_map(|afterword| ["\n\n", afterword]));
        }
        let results = reply.calls.iter().zip(texts).map(|(call, text)| Message::Tool { id: call.id.clone(), text });
        self.session.messages.extend(results);
        self.session.add_tool_images(self.engine.take_images(&turn.id));
        match outcomes.iter().find(|outcome| matches!(outcome.status, Status::Error | Status::Denied)) {
            Some(Outcome { tool, summary, .. }) if turn.repeats >= MAX_REPEATS => {
                Err(Error::Failed(phrase!("agent.stuck", tool, summary, count = turn.repeats)))
            }
            _ => Ok(()),
        }
    }

    fn run_turn(&mut self, reply: &Reply, tools: &[Declaration]) -> Result<(Turn, Vec<Outcome>)> {
        let calls = reply.calls.iter().map(|call| bound(call, tools)).collect();
        let request = self.engine.latest_request(&self.session.conversation)?;
        let id = self.engine.submit_calls(&self.session.conversation, &reply.text, calls)?.id;
        let mut ended = 0;
        let mut emit = |event| {
            (self.emit)(match event {
                Event::CallStarted(label) => Event::CallStarted(with_task(label, reply.calls.get(ended))),
                Event::CallEnded(label, result) => {
                    let label = with_task(label, reply.calls.get(ended));
                    ended += 1;
                    if result.status == Status::Denied {
                        let reason = result.output.clone();
                        self.denied.push(Denial { tool: label.tool.clone(), summary: label.summary.clone(), reason });
                    }
                    Event::CallEnded(label, result)
                }
                event => event,
            });
        };
        let turn = follow_turn(self.engine, &id, &mut emit, self.stop)?;
        // A request that came with the results must outlast compaction like any other.
        let latest = self.engine.latest_request(&self.session.conversation)?;
        self.session.requests.extend(latest.filter(|latest| Some(latest) != request.as_ref()));
        Ok((turn, self.engine.outcomes(&id)?))
    }
}

/// The call, checked against its tool. An API may know that tool by a plainer name.
fn bound(call: &ToolCall, tools: &[Declaration]) -> FoundCall {
    let name = tools.iter().map(|tool| &tool.name).find(|name| wire_name(name) == call.name).unwrap_or(&call.name);
    codedrop_engine::bind(name, call.arguments.as_str().into())
}

/// The label, with a subagent's task as its summary if it has none.
fn with_task(label: CallLabel, call: Option<&ToolCall>) -> CallLabel {
    let task = || Some(one_line(call?.parsed().ok()?.get("prompt")?.as_str()?, 160));
    if label.summary.is_empty() { CallLabel { summary: task().unwrap_or_default(), ..label } } else { label }
}

fn worded(outcome: &Outcome, output: String) -> String {
    match outcome.status {
        Status::Ok if outcome.partial => format!("ok, in part: {output}"),
        Status::Ok if !output.is_empty() => output,
        status => format!("{}: {output}", status.as_str()),
    }
}
