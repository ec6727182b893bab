//! The calls that are under way, which may outlast the request that brought them.
//!
//! Most clients give up on a call after a minute, and a person may take longer over a diff. So a call that has to wait
//! runs in a task of its own, and a request only holds a [`Waiter`] on it. When the last waiter gives up, a call that is
//! asking the user stays, and any other is stopped. The same call made again joins one that has stayed, and never runs
//! twice.

use std::sync::Arc;
use std::time::{Duration, Instant};

use codedrop_engine::view::Error;
use codedrop_engine::{Guest, random_id};
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::call::{Call, CallAnswer};

/// How long a result waits to be collected, and how many may.
const RESULT_LIFETIME: Duration = Duration::from_secs(60 * 60);
const MAX_RESULTS: usize = 100;
const EARLIER_RESULT: &str =
    "[This is the result of your earlier call with the same arguments, which went on after you stopped waiting.]";

/// The calls of one project's clients.
#[derive(Default)]
pub(crate) struct PendingCalls {
    entries: Mutex<Vec<Arc<Entry>>>,
    closing: CancellationToken,
    /// A running call stays too, where a lost connection is more likely than a wish to stop.
    keeps_running: bool,
}

struct Entry {
    id: String,
    client: Option<String>,
    call: Call,
    state: watch::Sender<State>,
}

#[derive(Default)]
struct State {
    answer: Option<(CallAnswer, Instant)>,
    waiters: usize,
    /// It goes on though nobody waits.
    is_kept: bool,
    /// The client has its id, and may ask for the result again if that is lost on the way.
    is_announced: bool,
    /// The client has had the result, or the call was stopped. An equal call is then a new one.
    is_settled: bool,
}

/// A request's hold on a call. Dropping it gives up.
pub(crate) struct Waiter {
    entry: Arc<Entry>,
    /// The call had ended before this request repeated it.
    is_late: bool,
}

impl PendingCalls {
    pub fn keeping_running() -> Self {
        Self { keeps_running: true, ..Self::default() }
    }

    /// Stops every call, and any that comes later.
    pub fn close(&self) {
        self.closing.cancel();
    }

    /// Joins the equal call that `client` has left or that is still asking, or else starts `work` for this one.
    ///
    /// Work that ends without waiting for anything gives its answer, since there is nothing to hold.
    pub async fn join_or_start<Work: Future<Output = CallAnswer> + Send + 'static>(
        &self,
        guest: &Guest,
        client: Option<String>,
        call: Call,
        work: impl FnOnce(Call) -> Work,
    ) -> Result<Waiter, CallAnswer> {
        let is_equal = |entry: &Arc<Entry>| {
            entry.client == client && entry.call.tool == call.tool && entry.call.arguments == call.arguments
        };
        for entry in self.live_entries(is_equal) {
            // Two equal calls that run side by side are meant to be two.
            let is_awaited = entry.state.borrow().waiters > 0;
            if (!is_awaited || entry.call.is_asking(guest).await)
                && let Some(waiter) = Waiter::repeating(entry)
            {
                return Ok(waiter);
            }
        }
        if self.closing.is_cancelled() {
            return Err(CallAnswer::withdrawn());
        }
        let id = format!("r{}", random_id(8).map_err(Error::from)?);
        let mut work = Box::pin(work(call.clone()));
        if let Some(answer) = work.as_mut().now_or_never() {
            return Err(answer);
        }
        let state = watch::Sender::new(State { waiters: 1, is_kept: self.keeps_running, ..State::default() });
        let entry = Arc::new(Entry { id, client, call, state });
        self.entries.lock().push(entry.clone());
        tokio::spawn(entry.clone().supervise(guest.clone(), self.closing.clone(), work));
        Ok(Waiter { entry, is_late: false })
    }

    /// Waits on the call whose id a client was given.
    pub fn find(&self, id: &str) -> Option<Waiter> {
        let entry = self.live_entries(|entry| entry.id == id).pop()?;
        entry.state.send_modify(|state| state.waiters += 1);
        Some(Waiter { entry, is_late: false })
    }

    /// Forgets the calls that are over and done with, and gives those of the rest that are `chosen`.
    fn live_entries(&self, chosen: impl Fn(&Arc<Entry>) -> bool) -> Vec<Arc<Entry>> {
        let mut entries = self.entries.lock();
        let mut results = entries.iter().filter(|entry| entry.state.borrow().answer.is_some()).count();
        entries.retain(|entry| {
            let state = entry.state.borrow();
            let Some((_, ended_at)) = &state.answer else { return true };
            let is_spent = state.is_settled && !state.is_announced;
            let forget = is_spent || results > MAX_RESULTS || ended_at.elapsed() > RESULT_LIFETIME;
            if forget {
                results -= 1;
            }
            !forget
        });
        entries.iter().filter(|entry| chosen(entry)).cloned().collect()
    }
}

impl Entry {
    /// Dropping `work` withdraws its question and ends its command.
    async fn supervise(
        self: Arc<Self>,
        guest: Guest,
        closing: CancellationToken,
        work: impl Future<Output = CallAnswer>,
    ) {
        let answer = tokio::select! {
            biased;
            () = closing.cancelled() => CallAnswer::withdrawn(),
            answer = work => answer,
            () = self.until_abandoned(&guest) => CallAnswer::withdrawn(),
        };
        self.state.send_modify(|state| state.answer = Some((answer, Instant::now())));
    }

    /// Ends once everybody has given up on the call while it was not asking the user.
    async fn until_abandoned(&self, guest: &Guest) {
        let is_left = |state: &State| state.waiters == 0 && !state.is_kept;
        let mut changes = self.state.subscribe();
        while changes.wait_for(is_left).await.is_ok() {
            let is_asking = self.call.is_asking(guest).await;
            // A request may have joined meanwhile.
            self.state.send_modify(|state| {
                if is_left(state) {
                    state.is_kept = is_asking;
                    state.is_settled = !is_asking;
                }
            });
            if self.state.borrow().is_settled {
                return;
            }
        }
    }
}

impl Waiter {
    fn repeating(entry: Arc<Entry>) -> Option<Self> {
        let mut is_late = false;
        let has_joined = entry.state.send_if_modified(|state| {
            is_late = state.answer.is_some();
            state.waiters += usize::from(!state.is_settled);
            !state.is_settled
        });
        has_joined.then(|| Self { entry, is_late })
    }

    pub fn call(&self) -> &Call {
        &self.entry.call
    }

    /// Waits for the call's end.
    pub async fn answer(&self) -> CallAnswer {
        let mut changes = self.entry.state.subscribe();
        let ended = changes.wait_for(|state| state.answer.is_some()).await.ok().and_then(|state| state.answer.clone());
        let Some((answer, _)) = ended else { return CallAnswer::withdrawn() };
        self.entry.state.send_modify(|state| state.is_settled = true);
        if self.is_late { CallAnswer { text: format!("{EARLIER_RESULT}\n{}", answer.text), ..answer } } else { answer }
    }

    /// Lets the call go on unattended, and gives the id by which it is [found](PendingCalls::find).
    pub fn hand_off(&self) -> &str {
        self.entry.state.send_modify(|state| {
            state.is_kept = true;
            state.is_announced = true;
        });
        &self.entry.id
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        self.entry.state.send_modify(|state| state.waiters -= 1);
    }
}
