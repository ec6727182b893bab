//! A saved session as the user saw it, for a front end that shows it again.

use crate::{Message, Session, ToolCall};

/// One thing that happened in a session.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Past<'a> {
    Request(&'a str),
    Said(&'a str),
    /// With its result.
    Call(&'a ToolCall, &'a str),
}

impl Session {
    /// All that is left of it since its last compaction, in order.
    pub fn replay(&self) -> Vec<Past<'_>> {
        let mut replay = Vec::new();
        let mut requests = self.requests.as_slice();
        let mut results: Vec<&str> = Vec::new();
        // Compaction takes from the start, so messages and requests are matched from the end.
        for message in self.messages.iter().rev() {
            match message {
                Message::Tool { text, .. } => results.push(text),
                Message::Assistant(reply) => {
                    replay.extend(
                        reply.calls.iter().rev().zip(results.drain(..)).map(|(call, text)| Past::Call(call, text)),
                    );
                    replay.extend(Some(reply.text.as_str()).filter(|text| !text.trim().is_empty()).map(Past::Said));
                }
                // A message holds code and news beside the user's own words.
                Message::User { text, .. } => {
                    match requests.iter().rposition(|request| text.contains(request.trim())) {
                        Some(at) => {
                            replay.push(Past::Request(&requests[at]));
                            requests = &requests[..at];
                        }
                        None => replay.push(Past::Request(text)),
                    }
                }
            }
        }
        replay.reverse();
        replay
    }
}
