//! Each project's symbol index and language servers, and their answers in words.

mod pointing;
pub(crate) mod quoting;
mod symbols;

use std::collections::HashMap;
use std::sync::Arc;

use codedrop_code::lsp::Servers;
use codedrop_code::{Index, Stopped};
use codedrop_tools::{Planned, Refusal};

use crate::store::Events;
use crate::view::Event;
use codedrop_project::Workspace;
use parking_lot::Mutex;

/// Fewer files are parsed before anyone could read a progress bar.
const MIN_REPORTED: usize = 100;

pub(crate) struct CodeIndexes {
    /// By project. An index holds every file; what may be shown is decided for each answer.
    indexes: Mutex<HashMap<String, Arc<Mutex<Index>>>>,
    pub servers: Servers,
    events: Events,
}

impl CodeIndexes {
    pub fn new(events: Events) -> Self {
        Self { indexes: Mutex::default(), servers: Servers::default(), events }
    }
}

/// The code as one call may see it.
pub(crate) struct CodeQuery<'a> {
    pub indexes: &'a CodeIndexes,
    pub workspace: &'a Workspace,
    pub visible: &'a dyn Fn(&str) -> bool,
    pub stopped: Stopped<'a>,
}

impl CodeQuery<'_> {
    /// Brings the index up to date, and looks at it.
    fn with_index<T>(&self, look: impl FnOnce(&Index) -> Planned<T>) -> Planned<T> {
        let events = &self.indexes.events;
        let project = &self.workspace.project.id;
        let shared = self.indexes.indexes.lock().entry(project.clone()).or_default().clone();
        let mut index = shared.lock();
        let is_first = index.files().next().is_none();
        let reported = Mutex::new(0);
        let progress = |done: usize, total: usize| {
            if (is_first || total >= MIN_REPORTED) && (done == total || done.is_multiple_of(total / 50 + 1)) {
                // Threads finish in any order, and the last event must be the one that says it is over.
                let mut reported = reported.lock();
                if done > *reported {
                    *reported = done;
                    events.emit(Event::Indexing { project: project.clone(), done, total });
                }
            }
        };
        index.refresh(&self.workspace.root, &progress, self.stopped);
        if (self.stopped)() {
            return Err(Refusal::error("The index is not whole, because the turn was stopped."));
        }
        look(&index)
    }
}
