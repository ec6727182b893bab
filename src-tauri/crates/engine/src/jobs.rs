//! The commands that are running, and the output of recent ones.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use codedrop_history::now;
use codedrop_process::{Ending, Job as Process, Launch};

use crate::view::{Error, ErrorCode, Event, Job};
use crate::{Engine, Result, locked};

const MOST_IN_BACKGROUND: usize = 16;
const MOST_ENDED_KEPT: usize = 16;
const TAIL_BYTES: usize = 16 * 1024;
const NEWS_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Jobs(Mutex<Table>);

#[derive(Default)]
struct Table {
    entries: Vec<Arc<JobEntry>>,
    started: u64,
    closed: bool,
}

pub(crate) struct JobEntry {
    pub id: String,
    pub process: Arc<Process>,
    /// How far the model has read.
    pub cursor: Mutex<u64>,
    about: JobLabel,
    started_at: i64,
}

pub(crate) struct JobLabel {
    pub project: String,
    pub turn: String,
    pub command: String,
    pub background: bool,
}

impl JobEntry {
    fn is_running(&self) -> bool {
        self.process.ending().is_none()
    }
}

impl Engine {
    /// The running commands and the background jobs, oldest first.
    pub fn jobs(&self, project: &str) -> Vec<Job> {
        let shown = self.job_entries(|job| job.about.project == project && (job.about.background || job.is_running()));
        let describe = |job: &Arc<JobEntry>| Job {
            id: job.id.clone(),
            project: project.into(),
            turn: job.about.turn.clone(),
            command: job.about.command.clone(),
            background: job.about.background,
            started_at: job.started_at,
            running: job.is_running(),
            exit_code: if let Some(Ending::Exited(code)) = job.process.ending() { Some(code) } else { None },
            tail: job.process.tail(TAIL_BYTES).text,
        };
        shown.iter().map(describe).collect()
    }

    /// Ends a job's whole process tree.
    pub fn stop_job(&self, id: &str) -> Result<()> {
        self.job_entries(|job| job.id == id).first().map(|job| job.process.stop()).ok_or_else(|| Error::unknown("job"))
    }

    pub(crate) fn job(&self, project: &str, id: &str) -> Option<Arc<JobEntry>> {
        self.job_entries(|job| job.id == id && job.about.project == project).pop()
    }

    pub(crate) fn stop_commands_of(&self, turn: &str) {
        self.job_entries(|job| job.about.turn == turn && !job.about.background)
            .iter()
            .for_each(|job| job.process.stop());
    }

    /// Ends every job, and lets no other start.
    pub(crate) fn close_jobs(&self) {
        locked(&self.0.jobs.0).closed = true;
        let running = self.job_entries(JobEntry::is_running);
        running.iter().for_each(|job| job.process.stop());
        running.iter().for_each(|job| _ = job.process.wait());
    }

    fn job_entries(&self, wanted: impl Fn(&JobEntry) -> bool) -> Vec<Arc<JobEntry>> {
        locked(&self.0.jobs.0).entries.iter().filter(|job| wanted(job)).cloned().collect()
    }

    pub(crate) fn start_job(&self, about: JobLabel, launch: Launch) -> Result<Arc<JobEntry>> {
        let mut table = locked(&self.0.jobs.0);
        let in_background = table.entries.iter().filter(|job| job.about.background && job.is_running()).count();
        if table.closed {
            return Err(Error::new(ErrorCode::Io, "CodeDrop is closing, so the command was not run."));
        } else if about.background && in_background >= MOST_IN_BACKGROUND {
            return Err(Error::new(
                ErrorCode::TooLarge,
                format!("{MOST_IN_BACKGROUND} background jobs are running. End one with job_stop."),
            ));
        }
        let project = about.project.clone();
        let process = Process::start(launch, self.news_of(project.clone()))
            .map_err(|error| Error::new(ErrorCode::Io, format!("The command could not be started: {error}.")))?;
        table.started += 1;
        let job = Arc::new(JobEntry {
            id: table.started.to_string(),
            process,
            cursor: Mutex::new(0),
            about,
            started_at: now(),
        });
        let mut spare = table.entries.iter().filter(|job| !job.is_running()).count().saturating_sub(MOST_ENDED_KEPT);
        table.entries.retain(|job| job.is_running() || spare.checked_sub(1).map(|left| spare = left).is_none());
        table.entries.push(job.clone());
        self.emit(Event::Jobs { project });
        Ok(job)
    }

    /// Turns any amount of output into a few events a second, the last of them after the last output.
    fn news_of(&self, project: String) -> impl Fn() + Send + Sync + 'static {
        let (engine, due) = (Arc::downgrade(&self.0), Arc::new(AtomicBool::new(false)));
        move || {
            if !due.swap(true, Ordering::SeqCst) {
                let (engine, due, project) = (engine.clone(), due.clone(), project.clone());
                std::thread::spawn(move || {
                    std::thread::sleep(NEWS_INTERVAL);
                    due.store(false, Ordering::SeqCst);
                    engine
                        .upgrade()
                        .into_iter()
                        .for_each(|shared| Engine(shared).emit(Event::Jobs { project: project.clone() }));
                });
            }
        }
    }
}
