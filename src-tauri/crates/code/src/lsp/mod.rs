//! A client for language servers: started on demand, one for each project and language, and stopped when idle.

mod choice;
mod connection;
mod diagnostics;
mod handshake;
mod session;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

pub use choice::{Absent, Server, choose};
use codedrop_files::Root;
use gen_lsp_types::Uri;
use parking_lot::Mutex;
use session::Session;
pub use session::{Answer, Ask, Target, Wanted};
use url::Url;

use crate::{Problem, Revision, Stopped};

const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
/// How long a server that failed is left alone.
const REST: Duration = Duration::from_secs(5 * 60);

/// Why a server gave no answer. Each message goes on from the server's name.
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

/// A project's root and a language.
type SlotKey = (PathBuf, String);

/// The running servers, one for each project and language. Each answers one caller at a time. One that fails is
/// ended and left alone for a few minutes, so that a broken server costs one error and not one for each call.
pub struct Servers {
    slots: Mutex<HashMap<SlotKey, Arc<Mutex<Slot>>>>,
    idle_limit: Duration,
    closed: AtomicBool,
}

impl Default for Servers {
    fn default() -> Self {
        Self::idling_for(IDLE_LIMIT)
    }
}

impl Servers {
    /// Makes a set whose servers end after `idle_limit` without a request.
    pub fn idling_for(idle_limit: Duration) -> Self {
        Self { slots: Mutex::default(), idle_limit, closed: AtomicBool::new(false) }
    }

    /// Asks `server` about a place, and starts it first if need be.
    pub fn ask(&self, root: &Root, server: &Server, ask: &Ask<'_>, stopped: Stopped<'_>) -> Result<Answer, Error> {
        let stopped = &|| self.closed.load(Ordering::Relaxed) || stopped();
        let fresh = || Slot { server: server.clone(), session: None, used: Instant::now(), failed: false };
        let key = (root.path().to_owned(), server.language.clone());
        let shared = self.slots.lock().entry(key).or_insert_with(|| Arc::new(Mutex::new(fresh()))).clone();
        let mut slot = shared.lock();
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

    /// Gives the errors and warnings that the project's running servers find in these files and did not find before.
    ///
    /// It starts no server, and returns within about `limit`. A server that is busy, slow or faulty adds nothing, and
    /// is left as it is. The messages may quote the files, so pass only those that may be shown.
    pub fn new_diagnostics(
        &self,
        root: &Root,
        revisions: &[Revision],
        limit: Duration,
        stopped: Stopped<'_>,
    ) -> Vec<Problem> {
        let deadline = Instant::now() + limit;
        let stopped = &|| Instant::now() >= deadline || self.closed.load(Ordering::Relaxed) || stopped();
        let mut slots = self.slots.lock().clone();
        slots.retain(|(folder, _), _| folder == root.path());
        let mut problems = Vec::new();
        for mut slot in slots.values().filter_map(|slot| slot.try_lock()) {
            if let Some(session) = slot.session.as_mut().filter(|session| !session.has_ended()) {
                problems.extend(session.new_diagnostics(root, revisions, stopped).unwrap_or_default());
            }
        }
        problems.sort();
        problems
    }

    /// Ends the slot's server once it has been idle for long enough.
    fn reap(&self, slot: Weak<Mutex<Slot>>) {
        let limit = self.idle_limit;
        let mut pause = limit;
        std::thread::spawn(move || {
            while !pause.is_zero() {
                std::thread::sleep(pause);
                let Some(slot) = slot.upgrade() else { return };
                let mut slot = slot.lock();
                pause = limit.saturating_sub(slot.used.elapsed());
                if pause.is_zero() {
                    slot.session = None;
                }
            }
        });
    }

    /// Ends every server, for good.
    pub fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
        let slots = std::mem::take(&mut *self.slots.lock());
        for slot in slots.values() {
            slot.lock().session = None;
        }
    }
}

fn uri_of(path: &Path) -> Uri {
    Url::from_file_path(path).map(String::from).unwrap_or_default().into()
}

/// Gives the file that `uri` names, or an empty path if it names none.
fn file_of(uri: &Uri) -> PathBuf {
    Url::parse(uri.as_ref()).ok().and_then(|url| url.to_file_path().ok()).unwrap_or_default()
}
