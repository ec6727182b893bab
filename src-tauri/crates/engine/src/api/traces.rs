//! What each call of a turn has left behind, for a door that shows the calls one after another.

use codedrop_protocol::CUT_MARK;

use super::Engine;
use crate::Result;
use crate::view::{ChangeId, FileDiff};

/// More than a job's spool holds.
const WHOLE_OUTPUT_BYTES: usize = 8 << 20;

impl Engine {
    /// For each call that has ended, the change that its step has made. The calls of one step share it.
    pub fn changes_by_call(&self, turn: &str) -> Result<Vec<Option<ChangeId>>> {
        Ok(self.database().turn(turn)?.record.progress.settled.iter().map(|settled| settled.change).collect())
    }

    /// What the file tools wrote in a change, without what its commands did.
    pub fn written(&self, project: &str, change: ChangeId) -> Result<Vec<FileDiff>> {
        Ok(self.database().history(&self.workspace(project)?).written(change)?)
    }

    /// The images that a turn's calls gave, as `data:` addresses, once. See [`Terms::takes_images`](crate::Terms::takes_images).
    pub fn take_images(&self, turn: &str) -> Vec<String> {
        self.services().images.take(turn)
    }

    /// All that is kept of what a call's commands printed, which may be far more than its result holds.
    /// `None` if it started none, or too long ago.
    pub fn printed(&self, turn: &str, call: usize) -> Option<String> {
        let jobs = self.services().jobs.of_call(turn, call);
        let mut text = String::new();
        for job in &jobs {
            let mut offset = 0;
            loop {
                let page = job.process.page(offset, WHOLE_OUTPUT_BYTES);
                if page.range.start > offset {
                    text += &format!("\n{CUT_MARK} {} bytes are no longer kept]\n", page.range.start - offset);
                }
                text += &page.text;
                if page.range.is_empty() || page.range.end >= page.total {
                    break;
                }
                offset = page.range.end;
            }
        }
        (!jobs.is_empty()).then_some(text)
    }
}
