//! Hands a reply's calls to the engine, and gives each its result.

use codedrop_engine::view::{self, CallResult, Status, Turn, TurnState, UndoState};
use codedrop_protocol::{Declaration, one_line, without_middle};
use serde_json::json;

use crate::agent_loop::AgentLoop;
use crate::api::block_on;
use crate::message::wire_name;
use crate::{Denial, Error, Event, Message, Reply, Result, ToolCall};

/// The engine takes this for a faulty call, so the changes around it do not land without it.
const FAULTY: &str = "{";
/// Where the engine starts to teach the chat protocol, which a model with real tools must not learn.
const CHAT_FORM: &str = " The right form is:\n```codedrop";
const MIN_RESULT_BYTES: usize = 2000;

impl AgentLoop<'_> {
    pub fn run_calls(&mut self, reply: &Reply, tools: &[Declaration]) -> Result<Vec<Message>> {
        let lines: Vec<_> = reply.calls.iter().map(|call| self.line_for(call, tools)).collect();
        let blocks = lines.iter().map(|line| format!("\n\n```codedrop\n{}\n```", line.as_deref().unwrap_or(FAULTY)));
        let text = sentence(&reply.text) + &blocks.collect::<String>();
        let reply_id = codedrop_engine::random_id(12).map_err(|error| Error::Failed(error.to_string().into()))?;
        let turn =
            self.engine.submit(&self.session.conversation, view::Reply { reply_id, text, ..Default::default() })?;
        let (id, results) = (turn.id.clone(), self.follow(turn, reply, &lines));
        let results = results.inspect_err(|_| drop(self.engine.cancel_turn(&id)))?;
        let share =
            fair_share(results.iter().map(|result| result.output.len()), self.client.limits.context_tokens as usize);
        let each = reply.calls.iter().enumerate().map(|(index, call)| {
            // A reply with too many calls gets one refusal for them all.
            let result = results.get(index).or(results.first());
            Message::Tool { id: call.id.clone(), text: result.map(|result| worded(result, share)).unwrap_or_default() }
        });
        Ok(each.collect())
    }

    /// The call as the engine reads it, or why it cannot be made.
    fn line_for(&self, call: &ToolCall, tools: &[Declaration]) -> std::result::Result<String, String> {
        let tool = tools.iter().find(|tool| wire_name(&tool.name) == call.name || tool.answers_to(&call.name));
        if tool.is_none() && self.only.is_some() {
            let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
            return Err(format!(
                "You cannot use `{}`. Your tools are: {}.",
                one_line(&call.name, 64),
                names.join(", ")
            ));
        }
        let arguments = call.parsed().map_err(|error| {
            format!("The arguments are not one whole JSON object ({error}), so nothing was done. Send the call again, in smaller parts if it is long.")
        })?;
        Ok(json!({ "tool": tool.map_or(&call.name, |tool| &tool.name), "arguments": arguments }).to_string())
    }

    /// Tells of each call as it starts and ends, until the turn is done.
    fn follow(
        &mut self,
        mut turn: Turn,
        reply: &Reply,
        lines: &[std::result::Result<String, String>],
    ) -> Result<Vec<CallResult>> {
        let (mut news, mut results, mut started) = (self.engine.subscribe(), Vec::new(), 0);
        loop {
            turn = self.engine.turn(&turn.id)?;
            for (index, label) in turn.calls.iter().enumerate().skip(results.len()) {
                let (mut label, fault) = (label.clone(), lines.get(index).and_then(|line| line.as_ref().err()));
                if let Some(call) = reply.calls.get(index).filter(|_| label.summary.is_empty()) {
                    label.summary = call
                        .parsed()
                        .ok()
                        .and_then(|given| Some(one_line(given.get("prompt")?.as_str()?, 160)))
                        .unwrap_or_default();
                    label.tool = if fault.is_some() { one_line(&call.name, 64) } else { label.tool };
                }
                if std::mem::replace(&mut started, index + 1) <= index {
                    (self.emit)(Event::CallStarted(label.clone()));
                }
                let Some(mut result) = turn.results.get(index).cloned() else { break };
                result.output = fault.cloned().unwrap_or_else(|| without_chat_form(&result).to_owned());
                if result.status == Status::Denied {
                    let (tool, summary) = (label.tool.clone(), label.summary.clone());
                    self.denied.push(Denial { tool, summary, reason: result.output.clone() });
                }
                (self.emit)(Event::CallEnded(label, result.clone()));
                results.push(result);
            }
            if turn.state == TurnState::Done {
                return self.emit_changes(&turn).map(|()| results);
            } else if block_on(self.stop, news.recv()).is_err() {
                self.engine.cancel_turn(&turn.id)?;
            }
        }
    }

    fn emit_changes(&self, turn: &Turn) -> Result<()> {
        if turn.undo == UndoState::Available {
            let project = self.engine.project_of(&turn.conversation)?;
            let changes = self.engine.changes(&project, None, turn.calls.len())?;
            let own = changes.iter().rev().filter(|change| change.turn.as_ref() == Some(&turn.id));
            // What commands changed may be vast, and is only listed at the end of the request.
            let small = own.filter(|change| change.path_count == change.paths.len());
            let parts =
                small.filter_map(|change| self.engine.change(&project, change.id).ok()).flat_map(|change| change.parts);
            (self.emit)(Event::Changed(
                parts.filter(|part| part.command.is_none()).flat_map(|part| part.files).collect(),
            ));
        }
        Ok(())
    }
}

/// The model's last paragraph, for approvals and the history, with nothing in it that could open a block.
fn sentence(text: &str) -> String {
    let last = text.trim().rsplit("\n\n").next().unwrap_or_default().replace('\n', " ");
    one_line(&last, 500).replace("```", "").replace("~~~", "").replace('<', "‹").trim_start_matches(['`', '~']).into()
}

fn without_chat_form(result: &CallResult) -> &str {
    match result.status {
        Status::Error => result.output.split(CHAT_FORM).next().unwrap_or_default(),
        Status::Ok if result.tool == "exit_plan_mode" => result.output.lines().next().unwrap_or_default(),
        _ => &result.output,
    }
}

fn worded(result: &CallResult, most_bytes: usize) -> String {
    let output = without_middle(&result.output, most_bytes, "ask for less at once");
    match result.status {
        Status::Ok if result.partial => format!("ok, in part: {output}"),
        Status::Ok if !output.is_empty() => output,
        status => format!("{}: {output}", status.as_str()),
    }
}

/// The length to which the long results are cut so that all fit in `room`, while the short ones stay whole.
fn fair_share(lengths: impl Iterator<Item = usize>, mut room: usize) -> usize {
    let mut lengths: Vec<_> = lengths.collect();
    lengths.sort_unstable();
    for (index, length) in lengths.iter().enumerate() {
        let share = room / (lengths.len() - index);
        if *length > share {
            return share.max(MIN_RESULT_BYTES);
        }
        room -= length;
    }
    usize::MAX
}
