//! What jobs printed, kept for a day for a conversation whose next reply goes to another process.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use codedrop_process::{Ending, Page};
use serde::{Deserialize, Serialize};

const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

/// An ended job's output, in the pages that `job_output` gives.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedJob {
    /// `None` if it was stopped.
    exit_code: Option<i32>,
    /// How far the model has read.
    pub cursor: u64,
    pages: Vec<(Range<u64>, String)>,
}

impl SavedJob {
    /// Takes pages of `page_bytes`. One of them starts at `cursor`, which is where the model was told to read on.
    pub fn of(job: &codedrop_process::Job, cursor: u64, page_bytes: usize) -> Self {
        let mut pages = Vec::new();
        let mut offset = 0;
        loop {
            let room = if offset < cursor { page_bytes.min((cursor - offset) as usize) } else { page_bytes };
            let Page { text, range, .. } = job.page(offset, room);
            if range.is_empty() {
                break;
            }
            offset = range.end;
            pages.push((range, text));
        }
        let exit_code = if let Some(Ending::Exited(code)) = job.ending() { Some(code) } else { None };
        Self { exit_code, cursor, pages }
    }

    pub fn ending(&self) -> Ending {
        self.exit_code.map_or(Ending::Stopped, Ending::Exited)
    }

    /// The page that holds `offset`, or else the first after it.
    pub fn page(&self, offset: u64) -> Page {
        let total = self.pages.last().map_or(0, |(range, _)| range.end);
        let (range, text) =
            self.pages.iter().find(|(range, _)| range.end > offset).cloned().unwrap_or((total..total, String::new()));
        Page { text, range, total }
    }
}

/// A file for each saved job. One that cannot be written or read is as if it had expired.
pub(crate) struct SavedJobs {
    folder: PathBuf,
}

impl SavedJobs {
    pub fn new(data: &Path) -> Self {
        Self { folder: data.join("jobs") }
    }

    /// The number is parsed, since it may come from a model.
    fn file(&self, conversation: &str, number: &str) -> Option<PathBuf> {
        Some(self.folder.join(format!("{conversation}-{}.json", number.parse::<u64>().ok()?)))
    }

    pub fn load(&self, conversation: &str, number: &str) -> Option<SavedJob> {
        serde_json::from_slice(&std::fs::read(self.file(conversation, number)?).ok()?).ok()
    }

    #[expect(clippy::disallowed_methods, reason = "the output is kept in the data folder")]
    pub fn save(&self, conversation: &str, number: &str, job: &SavedJob) {
        let Some(file) = self.file(conversation, number) else { return };
        let saved = std::fs::create_dir_all(&self.folder).and_then(|()| std::fs::write(file, serde_json::to_vec(job)?));
        if let Err(error) = saved {
            tracing::warn!("the output of job {number} cannot be saved: {error}");
        }
    }

    #[expect(clippy::disallowed_methods, reason = "the output is kept in the data folder")]
    pub fn remove_expired(&self) {
        for entry in std::fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = entry.metadata().and_then(|meta| meta.modified()).ok().and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > MAX_AGE) {
                drop(std::fs::remove_file(entry.path()));
            }
        }
    }
}
