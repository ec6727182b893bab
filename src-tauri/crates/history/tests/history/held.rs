//! Files that another program opens in the middle of a commit, as a virus scanner does.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use codedrop_files::Draft;
use codedrop_history::{Error, Label, Result};
use parking_lot::Mutex;

use crate::scratch::{Scratch, open};

const FILES: [&str; 3] = ["a", "b", "c"];

/// Rewrites all the files, and at point number `point` gives `b`, which nobody else may then open, to `keep`.
fn commit(scratch: &Scratch, point: usize, keep: impl Fn(File) + Send + Sync + 'static) -> Result<()> {
    let (root, store) = open(scratch.folder.path());
    let path = scratch.path("b");
    let passed = AtomicUsize::new(0);
    let store = store.with_probe(move || {
        // It cannot be had while the commit itself has it open.
        if passed.fetch_add(1, Ordering::SeqCst) == point
            && let Ok(file) = File::options().read(true).share_mode(0).open(&path)
        {
            keep(file);
        }
        Ok(())
    });
    let mut draft = Draft::new(&root);
    for name in FILES {
        draft.write(name, "new\n").unwrap();
    }
    store.history(&root).lock().unwrap().commit(&draft.finish(), &Label::default()).map(drop)
}

fn project() -> Scratch {
    Scratch::with(&FILES.map(|name| (name, "old\n")))
}

#[test]
fn a_file_that_is_held_for_a_moment_is_waited_for() {
    for point in 0..12 {
        let scratch = project();
        let briefly = |file| {
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(100));
                drop(file);
            });
        };
        commit(&scratch, point, briefly).unwrap_or_else(|error| panic!("at point {point}: {error}"));
        assert_eq!(scratch.root.names("").unwrap(), FILES);
        assert!(FILES.iter().all(|name| *scratch.root.bytes(name, 9).unwrap() == *b"new\n"));
    }
}

#[test]
fn a_rollback_that_meets_a_held_file_is_finished_once_that_is_closed() {
    let scratch = project();
    let old = scratch.tree();
    let (root, store) = open(scratch.folder.path());
    let held = Arc::new(Mutex::new(None));
    let holder = held.clone();
    let first = scratch.path("a");
    let store = store.with_probe(move || {
        if !std::fs::read(&first).is_ok_and(|bytes| bytes == b"new\n") {
            return Ok(());
        }
        *holder.lock() = Some(File::options().read(true).share_mode(0).open(&first)?);
        Err(std::io::ErrorKind::StorageFull.into())
    });
    let mut draft = Draft::new(&root);
    for name in FILES {
        draft.write(name, "new\n").unwrap();
    }
    let failed = store.history(&root).lock().unwrap().commit(&draft.finish(), &Label::default());
    assert!(matches!(&failed, Err(Error::Rollback { path, .. }) if path == "a"), "{failed:?}");
    held.lock().take();
    assert_eq!(scratch.reopen().tree(), old);
}
