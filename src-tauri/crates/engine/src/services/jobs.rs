//! The commands that are running, and the output of recent ones.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use codedrop_history::now;
use codedrop_process::{Ending, Job as Process, Launch};
use parking_lot::Mutex;

use super::saved_jobs::{SavedJob, SavedJobs};
use crate::Result;
use crate::store::Events;
use crate::view::{Error, ErrorCode, Event, Job};

/// What one result holds of an output. It leaves room within 10 KB for what is said around that.
pub(crate) const RESULT_BYTES: usize = 9600;
const MAX_IN_BACKGROUND: usize = 16;
const MAX_ENDED_KEPT: usize = 16;
const TAIL_BYTES: usize = 16 * 1024;
const EVENT_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Jobs {
    table: Mutex<Table>,
    events: Events,
    pub saved: SavedJobs,
}

#[derive(Default)]
struct Table {
    entries: Vec<Arc<JobEntry>>,
    started: u64,
    closed: bool,
}

pub(crate) struct JobEntry {
    /// What the user's windows know it by, among all jobs of this process.
    id: String,
    pub process: Arc<Process>,
    /// How far the model has read.
    pub cursor: Mutex<u64>,
    pub label: JobLabel,
    started_at: i64,
    sandboxed: bool,
}

pub(crate) struct JobLabel {
    pub project: String,
    pub conversation: String,
    /// What the model knows it by, among its conversation's jobs.
    pub number: String,
    pub turn: String,
    /// Its call's place in the turn.
    pub call: usize,
    pub command: String,
    pub background: bool,
    /// Its output is saved at the end of this process.
    pub outlives_process: bool,
}

impl JobEntry {
    fn is_running(&self) -> bool {
        self.process.ending().is_none()
    }
}

impl Jobs {
    pub fn new(events: Events, data: &Path) -> Self {
        Self { table: Mutex::default(), events, saved: SavedJobs::new(data) }
    }

    /// The running commands and the background jobs, oldest first.
    pub fn list(&self, project: &str) -> Vec<Job> {
        let shown = self.entries(|job| job.label.project == project && (job.label.background || job.is_running()));
        let describe = |job: &Arc<JobEntry>| Job {
            id: job.id.clone(),
            project: project.into(),
            turn: job.label.turn.clone(),
            command: job.label.command.clone(),
            background: job.label.background,
            sandboxed: job.sandboxed,
            started_at: job.started_at,
            running: job.is_running(),
            exit_code: if let Some(Ending::Exited(code)) = job.process.ending() { Some(code) } else { None },
            tail: job.process.tail(TAIL_BYTES).text,
        };
        shown.iter().map(describe).collect()
    }

    pub fn stop(&self, id: &str) -> Result<()> {
        self.entries(|job| job.id == id).first().ok_or_else(|| Error::unknown("job"))?.process.stop();
        Ok(())
    }

    /// A model reaches only its own conversation's jobs.
    pub fn find(&self, conversation: &str, number: &str) -> Option<Arc<JobEntry>> {
        self.entries(|job| job.label.conversation == conversation && job.label.number == number).pop()
    }

    /// The jobs that one call has started, as far as they are kept.
    pub fn of_call(&self, turn: &str, call: usize) -> Vec<Arc<JobEntry>> {
        self.entries(|job| job.label.turn == turn && job.label.call == call)
    }

    pub fn stop_commands_of(&self, turn: &str) {
        for job in self.entries(|job| job.label.turn == turn && !job.label.background) {
            job.process.stop();
        }
    }

    /// Ends every job, and lets no other start.
    pub fn close(&self) {
        self.table.lock().closed = true;
        let running = self.entries(JobEntry::is_running);
        for job in &running {
            job.process.stop();
        }
        for job in &running {
            job.process.wait();
        }
        self.saved.remove_expired();
        for job in self.entries(|job| job.label.outlives_process) {
            let cursor = *job.cursor.lock();
            if job.label.background || cursor > 0 {
                let saved = SavedJob::of(&job.process, cursor, RESULT_BYTES);
                self.saved.save(&job.label.conversation, &job.label.number, &saved);
            }
        }
    }

    fn entries(&self, wanted: impl Fn(&JobEntry) -> bool) -> Vec<Arc<JobEntry>> {
        self.table.lock().entries.iter().filter(|job| wanted(job)).cloned().collect()
    }

    pub fn start(&self, label: JobLabel, launch: Launch) -> Result<Arc<JobEntry>> {
        let mut table = self.table.lock();
        let in_background = table.entries.iter().filter(|job| job.label.background && job.is_running()).count();
        if table.closed {
            return Err(Error::new(ErrorCode::Io, "CodeDrop is closing, so the command was not run."));
        } else if label.background && in_background >= MAX_IN_BACKGROUND {
            let message = format!("{MAX_IN_BACKGROUND} background jobs are running. End one with job_stop.");
            return Err(Error::new(ErrorCode::TooLarge, message));
        }
        let event = Event::Jobs { project: label.project.clone() };
        let sandboxed = launch.sandbox.is_some();
        let process = Process::start(launch, self.throttled(event.clone()))
            .map_err(|error| Error::new(ErrorCode::Io, format!("The command could not be started: {error}.")))?;
        table.started += 1;
        let id = table.started.to_string();
        let job = Arc::new(JobEntry { id, process, cursor: Mutex::new(0), label, started_at: now(), sandboxed });
        let mut excess = table.entries.iter().filter(|job| !job.is_running()).count().saturating_sub(MAX_ENDED_KEPT);
        table.entries.retain(|job| {
            let evict = excess > 0 && !job.is_running();
            if evict {
                excess -= 1;
            }
            !evict
        });
        table.entries.push(job.clone());
        self.events.emit(event);
        Ok(job)
    }

    /// Turns any amount of output into a few events a second, the last of them after the last output.
    fn throttled(&self, event: Event) -> impl Fn() + Send + Sync + 'static {
        let shared = Arc::new((self.events.clone(), event, AtomicBool::new(false)));
        move || {
            if !shared.2.swap(true, Ordering::SeqCst) {
                let shared = shared.clone();
                std::thread::spawn(move || {
                    let (events, event, due) = &*shared;
                    std::thread::sleep(EVENT_INTERVAL);
                    due.store(false, Ordering::SeqCst);
                    events.emit(event.clone());
                });
            }
        }
    }
}
