//! A client for language servers: started on demand, one for each project and language, and stopped when idle.

mod choice;
mod connection;
mod session;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

pub use choice::{Absent, Server, choose};
use codedrop_files::Root;
use session::Session;
pub use session::{Answer, Ask, Target, Wanted};

use crate::{Stopped, locked};

const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
/// How long a server that failed is left alone.
const REST: Duration = Duration::from_secs(5 * 60);

/// Each message goes on from the server's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("could not be started: {0}")]
    Start(String),
    #[error("gave no answer within {0} s, and was ended")]
    Hung(u64),
    /// With the end of its standard error.
    #[error("ended unexpectedly")]
    Crashed(String),
    /// With the start of what it printed.
    #[error("printed something that is not the Language Server Protocol, and was ended")]
    Rubbish(String),
    /// With its message.
    #[error("refused the request")]
    Refused(String),
    #[error("failed a moment ago, and is left alone for a few minutes")]
    Resting,
    #[error("was not waited for, because the turn was stopped")]
    Stopped,
}

struct Slot {
    server: Server,
    session: Option<Session>,
    used: Instant,
    failed: bool,
}

/// The running servers.
pub struct Servers {
    slots: Mutex<HashMap<String, Arc<Mutex<Slot>>>>,
    idle_limit: Duration,
    closed: AtomicBool,
}

impl Default for Servers {
    fn default() -> Self {
        Self::idling_for(IDLE_LIMIT)
    }
}

impl Servers {
    pub fn idling_for(idle_limit: Duration) -> Self {
        Self { slots: Mutex::default(), idle_limit, closed: AtomicBool::new(false) }
    }

    pub fn ask(&self, root: &Root, server: &Server, ask: &Ask<'_>, stopped: Stopped<'_>) -> Result<Answer, Error> {
        let stopped = &|| self.closed.load(Ordering::Relaxed) || stopped();
        let fresh = || Slot { server: server.clone(), session: None, used: Instant::now(), failed: false };
        let key = format!("{}:{}", server.language, root.path().display());
        let shared = locked(&self.slots).entry(key).or_insert_with(|| Arc::new(Mutex::new(fresh()))).clone();
        let mut slot = locked(&shared);
        if slot.server != *server || slot.session.as_ref().is_some_and(Session::has_ended) {
            *slot = fresh();
        } else if slot.failed && slot.used.elapsed() < REST {
            return Err(Error::Resting);
        }
        let answer = match slot.session.take() {
            Some(session) => Ok(session),
            None => Session::start(root, server, stopped).inspect(|_| self.reap(Arc::downgrade(&shared))),
        }
        .and_then(|session| slot.session.insert(session).ask(root, ask, stopped));
        slot.used = Instant::now();
        slot.failed = match &answer {
            Ok(_) | Err(Error::Stopped) => false,
            Err(Error::Refused(_)) => slot.session.is_none(),
            Err(_) => true,
        };
        if slot.failed {
            slot.session = None;
        }
        answer
    }

    /// Ends the slot's server once it has been idle for long enough.
    fn reap(&self, slot: Weak<Mutex<Slot>>) {
        let (limit, mut pause) = (self.idle_limit, self.idle_limit);
        std::thread::spawn(move || {
            while !pause.is_zero() {
                std::thread::sleep(pause);
                let Some(slot) = slot.upgrade() else { return };
                let mut slot = locked(&slot);
                pause = limit.saturating_sub(slot.used.elapsed());
                slot.session.take_if(|_| pause.is_zero());
            }
        });
    }

    /// Ends every server, for good.
    pub fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
        let slots = std::mem::take(&mut *locked(&self.slots));
        slots.values().for_each(|slot| locked(slot).session = None);
    }
}
