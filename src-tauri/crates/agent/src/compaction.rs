//! Makes room in the context, by putting a summary in place of the older messages.

use codedrop_protocol::prompt::fill;
use codedrop_protocol::{one_line, without_middle};
use codedrop_words::t;

use crate::agent_loop::AgentLoop;
use crate::{Error, Event, Message, Result};

const MAX_RESULT_BYTES: usize = 2000;
const LATEST_REQUESTS: usize = 4;
const TRIES: u32 = 3;

impl AgentLoop<'_> {
    /// The size of the context: the server's count with what came since, unless our own estimate is higher.
    fn used(&self, in_tools: u64) -> u64 {
        let (counted, covered) = self.session.counted;
        let since: u64 = self.session.messages.iter().skip(covered).map(Message::tokens).sum();
        (counted + since).max(self.estimate() + in_tools)
    }

    /// Compacts at four fifths of the context. A try that freed little is not repeated until a tenth more has come.
    pub fn compact_if_full(&mut self, in_tools: u64) -> Result<()> {
        let size = self.client.limits.context_tokens;
        let used = self.used(in_tools);
        if used >= size * 4 / 5 && used >= self.session.floor + size / 10 {
            match self.compact(size / 5) {
                Ok(false) => return Ok(()),
                Ok(true) => {}
                Err(Error::Stopped) => return Err(Error::Stopped),
                Err(error) => (self.emit)(Event::Warning(t!("compact.failed", error))),
            }
            self.session.floor = self.used(in_tools);
        }
        Ok(())
    }

    /// Keeps about `kept` tokens of the latest messages as they are. Gives whether there was anything to sum up.
    pub fn compact(&mut self, kept: u64) -> Result<bool> {
        let split = split(&self.session.messages, kept);
        if split == 0 {
            return Ok(false);
        }
        (self.emit)(Event::Busy(t!("busy.compacting")));
        let summary = self.summary(&transcript(&self.session.messages[..split]))?;
        let requests = &self.session.requests;
        let max_bytes = (self.client.limits.context_tokens as usize / 8).max(1000);
        let chosen = requests.iter().enumerate().filter(|(at, _)| *at == 0 || at + LATEST_REQUESTS >= requests.len());
        let requests: Vec<_> = chosen.map(|(_, request)| without_middle(request, max_bytes, "it was longer")).collect();
        let changed = one_line(&self.engine.changed_paths(&self.session.conversation)?.join(", "), 4000);
        let values = [
            ("requests", &*requests.join("\n\n---\n\n")),
            ("changed", if changed.is_empty() { "none" } else { &changed }),
            ("summary", &summary),
        ];
        let mut text = fill(include_str!("../prompts/compacted.md"), &values);
        if self.session.planning {
            text = text + "\n\n" + include_str!("../prompts/plan-on.md");
        }
        self.session.messages.splice(..split, [Message::user(text)]);
        self.session.counted = (0, 0);
        self.session.system.clear();
        self.save();
        (self.emit)(Event::Progress(t!("compact.done", count = split)));
        Ok(true)
    }

    /// The transcript is halved whenever the model cannot take it.
    fn summary(&self, transcript: &str) -> Result<String> {
        let mut max_bytes = transcript.len().min(self.client.limits.context_tokens as usize * 2);
        let mut tries = 1;
        loop {
            let question = without_middle(transcript, max_bytes, "the middle is left out");
            match self.client.consult(self.model, include_str!("../prompts/compact.md"), question, self.stop) {
                Err(Error::Overflow(_)) if tries < TRIES => {
                    max_bytes /= 2;
                    tries += 1;
                }
                summary => return summary,
            }
        }
    }
}

/// Where the messages that stay begin. It never parts a call from its result, nor sums up a request not yet answered.
fn split(messages: &[Message], kept: u64) -> usize {
    let unanswered = usize::from(matches!(messages.last(), Some(Message::User { .. })));
    let mut split = messages.len() - unanswered;
    let mut size = 0;
    for (at, message) in messages.iter().enumerate().skip(2).rev() {
        size += message.tokens();
        if size > kept {
            break;
        } else if !matches!(message, Message::Tool { .. }) {
            split = at;
        }
    }
    if messages[..split].iter().any(|message| matches!(message, Message::Assistant(_))) { split } else { 0 }
}

fn transcript(messages: &[Message]) -> String {
    let short = |text: &str| without_middle(text, MAX_RESULT_BYTES, "shortened");
    let each = messages.iter().map(|message| match message {
        Message::User { text, .. } => format!("[user]\n{text}\n"),
        Message::Tool { text, .. } => format!("[result]\n{}\n", short(text)),
        Message::Assistant(reply) => reply.calls.iter().fold(format!("[assistant]\n{}\n", reply.text), |text, call| {
            format!("{text}[call] {} {}\n", call.name, short(&call.arguments))
        }),
    });
    each.collect()
}
