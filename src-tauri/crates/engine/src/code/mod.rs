//! Each project's symbol index and language servers, and their answers in words.

mod pointing;
mod symbols;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use codedrop_code::lsp::Servers;
use codedrop_code::{Index, Stopped};
use codedrop_tools::{Planned, Refusal};

use crate::view::Event;
use crate::workspace::Workspace;
use crate::{Engine, locked};

/// Fewer files are parsed before anyone could read a progress bar.
const LEAST_REPORTED: usize = 100;

#[derive(Default)]
pub(crate) struct Services {
    /// By project. An index holds every file; what may be shown is decided for each answer.
    indexes: Mutex<HashMap<String, Arc<Mutex<Index>>>>,
    servers: Servers,
}

impl Services {
    pub fn close(&self) {
        self.servers.close();
    }
}

/// The code as one call may see it.
pub(crate) struct Inquiry<'a> {
    pub engine: &'a Engine,
    pub workspace: &'a Workspace,
    pub visible: &'a dyn Fn(&str) -> bool,
    pub stopped: Stopped<'a>,
}

impl Inquiry<'_> {
    /// Brings the index up to date, and looks at it.
    fn with_index<T>(&self, look: impl FnOnce(&Index) -> Planned<T>) -> Planned<T> {
        let (engine, project) = (self.engine, &self.workspace.project.id);
        let shared = locked(&engine.0.code.indexes).entry(project.clone()).or_default().clone();
        let mut index = locked(&shared);
        let (is_first, reported) = (index.files().next().is_none(), Mutex::new(0));
        let progress = |done: usize, total: usize| {
            if (is_first || total >= LEAST_REPORTED) && (done == total || done.is_multiple_of(total / 50 + 1)) {
                // Threads finish in any order, and the last event must be the one that says it is over.
                let mut reported = locked(&reported);
                if done > *reported {
                    *reported = done;
                    engine.emit(Event::Indexing { project: project.clone(), done, total });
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
