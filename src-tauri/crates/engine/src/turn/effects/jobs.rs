//! Reading on in a job's output, and ending a job.

use std::sync::Arc;
use std::time::Duration;

use codedrop_policy::CallReach;
use codedrop_process::Ending;
use codedrop_protocol::{CUT_MARK, Output, Rest, one_line};

use super::execution::RESULT_BYTES;
use super::run_pathless;
use crate::services::jobs::JobEntry;
use crate::turn::RunningTurn;
use crate::turn::outcome::{CallOutcome, Performed};
use crate::turn::running::ResolvedCall;

/// A message is too dear to spend on "nothing yet".
const OUTPUT_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) fn read(turn: &RunningTurn, call: &ResolvedCall<'_>, number: &str, offset: Option<u64>) -> Performed {
    run_pathless(turn, call, CallReach::Harmless, |_| Ok(next_page(&*find(turn, number)?, offset)))
}

pub(super) fn stop(turn: &RunningTurn, call: &ResolvedCall<'_>, number: &str) -> Performed {
    run_pathless(turn, call, CallReach::Acting, |_| {
        let job = find(turn, number)?;
        job.process.stop();
        job.process.wait();
        Ok(next_page(&job, None))
    })
}

fn find(turn: &RunningTurn, number: &str) -> Performed<Arc<JobEntry>> {
    turn.services().jobs.find(&turn.conversation.id, number).ok_or_else(|| {
        let number = one_line(number, 40);
        CallOutcome::error(format!(
            "There is no job `{number}` in this conversation. Jobs end with CodeDrop, and only recent output is kept."
        ))
    })
}

/// The output from `offset` on, or else from where the model stopped reading.
fn next_page(job: &JobEntry, offset: Option<u64>) -> CallOutcome {
    let number = &job.label.number;
    let offset = offset.unwrap_or(*job.cursor.lock());
    job.process.wait_for_output(offset, OUTPUT_TIMEOUT);
    let state = match job.process.ending() {
        None => "is running".to_owned(),
        Some(Ending::Exited(code)) => format!("has ended with exit status {code}"),
        Some(_) => "was stopped".to_owned(),
    };
    let page = job.process.page(offset, RESULT_BYTES);
    let std::ops::Range { start, end } = page.range;
    *job.cursor.lock() = end;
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
