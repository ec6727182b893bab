//! Reading on in a job's output, and ending a job.

use std::time::Duration;

use codedrop_policy::CallReach;
use codedrop_process::{Ending, Page};
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};

use super::run_pathless;
use crate::services::jobs::RESULT_BYTES;
use crate::turn::RunningTurn;
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;

/// A message is too dear to spend on "nothing yet".
const OUTPUT_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) fn read(turn: &RunningTurn, call: &ResolvedCall<'_>, number: &str, offset: Option<u64>) -> Performed {
    run_pathless(turn, call, CallReach::Harmless, |_| next_page(turn, number, offset))
}

pub(super) fn stop(turn: &RunningTurn, call: &ResolvedCall<'_>, number: &str) -> Performed {
    run_pathless(turn, call, CallReach::Acting, |_| {
        if let Some(job) = turn.services().jobs.find(&turn.conversation.id, number) {
            job.process.stop();
            job.process.wait();
        }
        next_page(turn, number, None)
    })
}

/// The output from `offset` on, or else from where the model stopped reading.
fn next_page(turn: &RunningTurn, number: &str, offset: Option<u64>) -> Performed {
    let jobs = &turn.services().jobs;
    let conversation = &turn.conversation.id;
    if let Some(job) = jobs.find(conversation, number) {
        let offset = offset.unwrap_or(*job.cursor.lock());
        job.process.wait_for_output(offset, OUTPUT_TIMEOUT);
        let ending = job.process.ending();
        let page = job.process.page(offset, RESULT_BYTES);
        *job.cursor.lock() = page.range.end;
        Ok(worded(number, ending, page, offset))
    } else if let Some(mut job) = jobs.saved.load(conversation, number) {
        let offset = offset.unwrap_or(job.cursor);
        let page = job.page(offset);
        job.cursor = page.range.end;
        jobs.saved.save(conversation, number, &job);
        Ok(worded(number, Some(job.ending()), page, offset))
    } else {
        let number = one_line(number, 40);
        Err(CallOutcome::error(format!(
            "There is no job `{number}` in this conversation. Jobs end with CodeDrop, and only recent output is kept."
        )))
    }
}

/// `offset` is where the model asked to read from.
fn worded(number: &str, ending: Option<Ending>, page: Page, offset: u64) -> CallOutcome {
    let state = match ending {
        None => "is running".to_owned(),
        Some(Ending::Exited(code)) => format!("has ended with exit status {code}"),
        Some(_) => "was stopped".to_owned(),
    };
    let std::ops::Range { start, end } = page.range;
    if start >= end {
        return CallOutcome::ok(format!("Job {number} {state}. There is no new output."));
    }
    let lost = if start > offset { " The part before is no longer kept." } else { "" };
    let output = Output::from(format!("Job {number} {state}. Bytes {start}-{end} of {}:{lost}", page.total))
        .quote(page.text, Rest::Ends { advice: format!("ask for this alone, with `offset: {start}`") });
    CallOutcome::ok(if end < page.total {
        output.say(format!("{CUT_MARK} read on with `offset: {end}`]"))
    } else {
        output
    })
}
