//! Lets a client in, once the user has seen the same short code on both sides.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use codedrop_engine::view::{Error, ErrorCode};
use codedrop_engine::{PairingOutcome, random_id};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;

use crate::Shared;
use crate::failure::{Answered, Body};
use crate::routes::MAX_WAIT;
use crate::wire::{PairRequest, Pairing, PairingState};

const LIFETIME: Duration = Duration::from_secs(120);
/// Within one lifetime, so that no program can bury the user in dialogs.
const MAX_ATTEMPTS: usize = 5;

/// The user's answer, and if it was yes, what the client gets for it.
type Verdict = Result<(PairingOutcome, Option<String>), Error>;

#[derive(Default)]
pub(crate) struct Pairings(Mutex<Vec<Attempt>>);

struct Attempt {
    started: Instant,
    /// `None` once its answer is collected, or it has expired.
    state: watch::Sender<Option<Pairing>>,
}

/// The route by which a browser pairs with the bridge.
pub(crate) async fn pair(State(shared): State<Arc<Shared>>, Body(request): Body<PairRequest>) -> Answered<Pairing> {
    let Some(id) = request.id else {
        let name = request.name.unwrap_or_else(|| "A browser".into());
        let ask = |code: &str| shared.guest.ask_to_pair(&name, code).map(|question| |limit| question.wait(limit));
        return Ok(Json(shared.pairings.begin(ask)?));
    };
    Ok(Json(shared.pairings.collect(&id, shared.until_closed()).await?))
}

impl Pairings {
    fn attempts(&self) -> MutexGuard<'_, Vec<Attempt>> {
        let mut attempts = self.0.lock();
        attempts.retain(|attempt| attempt.started.elapsed() < LIFETIME + MAX_WAIT);
        attempts
    }

    /// Makes a code, which `ask` shows to the user. `ask` gives the way to wait so long for their answer.
    pub fn begin<Wait: FnOnce(Duration) -> Verdict + Send + 'static>(
        &self,
        ask: impl FnOnce(&str) -> Result<Wait, Error>,
    ) -> Result<Pairing, Error> {
        let mut attempts = self.attempts();
        if attempts.len() >= MAX_ATTEMPTS {
            let message = "There have been too many attempts to connect. Wait two minutes.";
            return Err(Error::new(ErrorCode::RateLimited, message));
        }
        let code = format!("{:06}", u64::from_str_radix(&random_id(7)?, 16).unwrap_or_default() % 1_000_000);
        let pairing = Pairing { id: random_id(16)?, code, state: PairingState::Waiting, token: None };
        let state = watch::Sender::new(Some(pairing.clone()));
        let waiting = pairing.clone();
        attempts.push(Attempt { started: Instant::now(), state: state.clone() });
        let wait = ask(&pairing.code)?;
        std::thread::spawn(move || {
            let token = match wait(LIFETIME).inspect_err(|error| tracing::error!("pairing: {error}")) {
                Ok((PairingOutcome::Expired, _)) => return drop(state.send_replace(None)),
                Ok((_, token)) => token,
                Err(_) => None,
            };
            let outcome = if token.is_some() { PairingState::Approved } else { PairingState::Rejected };
            state.send_replace(Some(Pairing { state: outcome, token, ..waiting }));
        });
        Ok(pairing)
    }

    /// Waits a while for the user's answer, or until `closed`. An answer is given once.
    pub async fn collect(&self, id: &str, closed: impl Future<Output = ()>) -> Result<Pairing, Error> {
        let gone = || Error::new(ErrorCode::NotFound, "This attempt to connect has ended. Press Connect again.");
        let named = |attempt: &&Attempt| attempt.state.borrow().as_ref().is_some_and(|pairing| pairing.id == id);
        let state = self.attempts().iter().find(named).map(|attempt| attempt.state.clone()).ok_or_else(gone)?;
        let is_waiting =
            |pairing: &Option<Pairing>| pairing.as_ref().is_some_and(|pairing| pairing.state == PairingState::Waiting);
        let mut changes = state.subscribe();
        tokio::select! {
            _ = tokio::time::timeout(MAX_WAIT, changes.wait_for(|pairing| !is_waiting(pairing))) => {}
            () = closed => {}
        }
        let mut found = None;
        state.send_modify(|pairing| found = if is_waiting(pairing) { pairing.clone() } else { pairing.take() });
        found.ok_or_else(gone)
    }
}
