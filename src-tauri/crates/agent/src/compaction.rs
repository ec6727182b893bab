//! Makes room in the context, by putting a summary in place of the older messages.

use codedrop_protocol::one_line;
use codedrop_protocol::prompt::fill;
use codedrop_words::t;

use crate::text::cut;
use crate::worker::Worker;
use crate::{Error, Event, Message, Result};

const MOST_RESULT_BYTES: usize = 2000;
const LATEST_REQUESTS: usize = 4;
const TRIES: u32 = 3;

impl Worker<'_> {
    /// The size of the context: the server's count with what came since, unless our own estimate is higher.
    fn used(&self, in_tools: u64) -> u64 {
        let (counted, covered) = self.session.counted;
        let since: u64 = self.session.messages.iter().skip(covered).map(Message::tokens).sum();
        (counted + since).max(self.estimate() + in_tools)
    }

    /// Compacts at four fifths of the context. A try that freed little is not repeated until a tenth more has come.
    pub fn compact_if_full(&mut self, in_tools: u64) -> Result<()> {
        let (size, used) = (self.crew.limits.context_tokens, self.used(in_tools));
        if used >= size * 4 / 5 && used >= self.session.floor + size / 10 {
            match self.compact(size / 5) {
                Ok(false) => return Ok(()),
                Ok(true) => {}
                Err(Error::Stopped) => return Err(Error::Stopped),
                Err(error) => (self.tell)(Event::Warning(t!("compact.failed", error))),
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
        (self.tell)(Event::Busy(t!("busy.compacting")));
        let summary = self.summary(&transcript(&self.session.messages[..split]))?;
        let (requests, most) = (&self.session.requests, self.crew.limits.context_tokens as usize / 8);
        let chosen = requests.iter().enumerate().filter(|(at, _)| *at == 0 || at + LATEST_REQUESTS >= requests.len());
        let requests: Vec<_> = chosen.map(|(_, request)| cut(request, most.max(1000), "it was longer")).collect();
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
        (self.session.counted, self.session.system) = Default::default();
        self.save();
        (self.tell)(Event::Progress(t!("compact.done", count = split)));
        Ok(true)
    }

    /// The transcript is halved whenever the model cannot take it.
    fn summary(&self, transcript: &str) -> Result<String> {
        let (mut most, mut tries) = (transcript.len().min(self.crew.limits.context_tokens as usize * 2), 1);
        loop {
            let question = cut(transcript, most, "the middle is left out");
            match self.crew.consult(self.model, include_str!("../prompts/compact.md"), question, self.stop) {
                Err(Error::Overflow(_)) if tries < TRIES => (most, tries) = (most / 2, tries + 1),
                summary => return summary,
            }
        }
    }
}

/// Where the messages that stay begin. It never parts a call from its result, nor sums up a request not yet answered.
fn split(messages: &[Message], kept: u64) -> usize {
    let unanswered = usize::from(matches!(messages.last(), Some(Message::User { .. })));
    let (mut split, mut size) = (messages.len() - unanswered, 0);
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
    let short = |text: &str| cut(text, MOST_RESULT_BYTES, "shortened");
    let each = messages.iter().map(|message| match message {
        Message::User { text, .. } => format!("[user]\n{text}\n"),
        Message::Tool { text, .. } => format!("[result]\n{}\n", short(text)),
        Message::Assistant(reply) => reply.calls.iter().fold(format!("[assistant]\n{}\n", reply.text), |text, call| {
            format!("{text}[call] {} {}\n", call.name, short(&call.arguments))
        }),
    });
    each.collect()
}
