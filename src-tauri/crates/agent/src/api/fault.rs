//! Sorts a server's failures by what can be done about them.

use std::time::{Duration, SystemTime};

use codedrop_protocol::one_line;
use codedrop_words::{Phrase, phrase};
use serde_json::Value;

/// How providers say that the context is full. A sign of several parts needs them all.
const OVERFLOWS: [&[&str]; 17] = [
    &["context_length_exceeded"],
    &["exceed_context_size_error"],
    &["prompt is too long"],
    &["prompt too long"],
    &["prompt exceeds max length"],
    &["maximum context length"],
    &["maximum prompt length"],
    &["exceeded model token limit"],
    &["range of input length"],
    &["input token count", "exceeds"],
    &["exceeds the context window"],
    &["context window exceeds"],
    &["exceed context limit"],
    &["reduce the length of the messages"],
    &["greater than the context length"],
    &["loaded with context length"],
    &["context size has been exceeded"],
];
/// The kinds of error inside a stream that the same request would meet again.
const LASTING_ERRORS: [&str; 4] =
    ["invalid_request_error", "invalid_prompt", "authentication_error", "permission_error"];
const RETRIES: u32 = 4;

/// Why one request to the server failed.
#[derive(Debug)]
pub enum Fault {
    /// It may go well if it is sent again, up to `retries` times.
    Passing {
        cause: Phrase,
        retries: u32,
        after: Option<Duration>,
    },
    Overflow(Phrase),
    Final(Phrase),
    /// The stream was in good order and held nothing, which is all that some servers say of a full context.
    Empty,
}

impl Fault {
    pub(super) fn passing(cause: Phrase) -> Self {
        Self::Passing { cause, retries: RETRIES, after: None }
    }

    /// A failure that is seldom over soon, or slow to show.
    pub(super) fn stubborn(cause: Phrase) -> Self {
        Self::Passing { cause, retries: 1, after: None }
    }

    /// An error inside a response whose status was 200.
    pub(super) fn in_stream(error: &Value) -> Self {
        let status = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let is_lasting = LASTING_ERRORS.iter().any(|kind| error["type"] == *kind || error["code"] == *kind);
        match Self::of(status.filter(|status| (400..600).contains(status)), &error.to_string(), None) {
            Self::Passing { cause, .. } if is_lasting => Self::Final(cause),
            fault => fault,
        }
    }

    pub(super) fn of(status: Option<u16>, body: &str, retry_after: Option<&str>) -> Self {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let places = ["/error/message", "/0/error/message", "/message", "/error", "/detail", ""];
        let said = one_line(places.iter().find_map(|place| parsed.pointer(place)?.as_str()).unwrap_or(body), 400);
        let said = said.trim_end_matches('.');
        let lower = body.to_lowercase();
        let is_overflow = OVERFLOWS.iter().any(|parts| parts.iter().all(|part| lower.contains(part)));
        let answer = status.map_or_else(|| phrase!("api.error"), |status| phrase!("api.status", status));
        let cause = if said.is_empty() { phrase!("api.bare", answer) } else { phrase!("api.said", answer, said) };
        let remedy = match status {
            Some(401 | 403) => phrase!("api.check_key"),
            Some(402) => phrase!("api.check_balance"),
            _ if status == Some(413) || is_overflow => {
                return Self::Overflow(cause);
            }
            _ if lower.contains("insufficient_quota") || lower.contains("credit balance") => {
                phrase!("api.check_balance")
            }
            None | Some(408 | 429 | 500..) => {
                return Self::Passing { cause, retries: RETRIES, after: retry_after.and_then(delay) };
            }
            Some(300..=399) => phrase!("api.redirected"),
            Some(404) => phrase!("api.check_model"),
            _ => return Self::Final(cause),
        };
        Self::Final(phrase!("api.remedied", cause, remedy))
    }
}

/// `Retry-After`, in seconds or as a date.
fn delay(header: &str) -> Option<Duration> {
    match header.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(httpdate::parse_http_date(header).ok()?.duration_since(SystemTime::now()).unwrap_or_default()),
    }
}
