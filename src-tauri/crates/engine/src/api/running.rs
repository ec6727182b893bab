//! What runs beside a project: jobs and previews.

use super::Engine;
use crate::Result;
use crate::view::{Job, Preview};

impl Engine {
    /// The running commands and the background jobs, oldest first.
    pub fn jobs(&self, project: &str) -> Vec<Job> {
        self.services().jobs.list(project)
    }

    /// Ends a job's whole process tree.
    pub fn stop_job(&self, id: &str) -> Result<()> {
        self.services().jobs.stop(id)
    }

    /// The project's previews that this process serves, oldest first.
    pub fn previews(&self, project: &str) -> Vec<Preview> {
        self.services().web.previews(project)
    }

    /// Stops all of the project's previews.
    pub fn stop_preview(&self, project: &str) {
        self.services().web.stop_previews(project);
    }
}
