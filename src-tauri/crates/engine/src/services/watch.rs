//! Lets a waiting question follow the files that it is about.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use codedrop_files::{Root, path};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::approvals::{ApprovalEvent, PendingApproval};

const MAX_FOLDERS: usize = 256;
/// An editor saves in several writes.
const SETTLING: Duration = Duration::from_millis(100);

/// Wakes a pending approval when certain paths change. It is a courtesy: an approved step checks its hashes whatever this says.
pub(crate) struct Watch {
    _watcher: Option<RecommendedWatcher>,
    signalled: Arc<AtomicBool>,
}

impl Watch {
    pub fn start<'a>(root: &Root, paths: impl Iterator<Item = &'a str>, approval: &PendingApproval) -> Self {
        let lineage: BTreeSet<&str> = paths.flat_map(|path| path::ancestors(path).chain([path])).collect();
        let relevant: BTreeSet<PathBuf> = lineage.iter().map(|path| root.absolute(path)).collect();
        // The files may have changed between the plan and this moment, so the first signal comes at once.
        let signalled = Arc::new(AtomicBool::new(true));
        let sender = approval.sender.clone();
        let flag = signalled.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let matters = event
                .is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(|path| relevant.contains(path)));
            if matters && !flag.swap(true, Ordering::SeqCst) {
                let _ = sender.send(ApprovalEvent::FilesChanged);
            }
        });
        let mut watcher =
            watcher.inspect_err(|error| tracing::warn!("a pending diff cannot follow the disk: {error}")).ok();
        let folders: BTreeSet<&str> = lineage.iter().map(|path| path::parent(path)).collect();
        if let Some(watcher) = &mut watcher {
            for folder in folders.into_iter().take(MAX_FOLDERS) {
                // A folder that the step makes is not there yet.
                let _ = watcher.watch(&root.absolute(folder), RecursiveMode::NonRecursive);
            }
        }
        let _ = approval.sender.send(ApprovalEvent::FilesChanged);
        Self { _watcher: watcher, signalled }
    }

    /// Waits for a save to finish, and listens again.
    pub fn settle(&self) {
        std::thread::sleep(SETTLING);
        self.signalled.store(false, Ordering::SeqCst);
    }
}
