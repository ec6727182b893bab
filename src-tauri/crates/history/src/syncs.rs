//! Waiting for the disk. Syncs that are asked for together share one flush, so they take little longer than one.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, mpsc};

/// Syncing the whole file system is quicker than syncing more files than this one by one.
const MAX_SINGLE_SYNCS: usize = 200;
const THREADS: usize = 8;

type Job = Box<dyn FnOnce() + Send>;

/// The threads stay, since starting and ending one takes as long as a quick disk's sync. They are not rayon's, which
/// wake each other and spin while the commit needs the processor.
static QUEUE: LazyLock<crossbeam_channel::Sender<Job>> = LazyLock::new(|| {
    let (queue, jobs) = crossbeam_channel::unbounded::<Job>();
    for jobs in std::iter::repeat_n(jobs, THREADS) {
        if let Err(error) = std::thread::Builder::new().spawn(move || jobs.iter().for_each(|job| job())) {
            tracing::warn!("a thread for syncs did not start: {error}");
        }
    }
    queue
});

/// Syncs that are under way on other threads, while this one goes on with its work.
pub(crate) struct Syncs(mpsc::Sender<io::Error>);

impl Syncs {
    /// Runs `work`, and waits for each sync that it started. The first result is theirs.
    pub fn during<T>(work: impl FnOnce(&Self) -> T) -> (io::Result<()>, T) {
        let (sender, failures) = mpsc::channel();
        let value = work(&Self(sender));
        // The channel ends once each sync has.
        (failures.into_iter().last().map_or(Ok(()), Err), value)
    }

    pub fn start(&self, sync: impl FnOnce() -> io::Result<()> + Send + 'static) {
        let failures = self.0.clone();
        let job = move || drop(sync().map_err(|failure| failures.send(failure)));
        if let Err(unsent) = QUEUE.send(Box::new(job)) {
            unsent.into_inner()();
        }
    }

    /// Starts on files and folders of one file system. The last of them is a folder.
    pub fn start_all(&self, paths: Vec<PathBuf>) {
        match paths.last().filter(|_| paths.len() > MAX_SINGLE_SYNCS).cloned() {
            #[cfg(target_os = "linux")]
            Some(folder) => self.start(move || Ok(rustix::fs::syncfs(File::open(folder)?)?)),
            _ => paths.into_iter().for_each(|path| self.start(move || sync_path(&path))),
        }
    }
}

/// Makes files and folders of one file system durable. The last of them is a folder.
pub(crate) fn sync_all(paths: Vec<PathBuf>) -> io::Result<()> {
    Syncs::during(|syncs| syncs.start_all(paths)).0
}

/// Makes a file durable, as far as its volume can.
pub(crate) fn sync_file(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    #[cfg(unix)]
    if cfg!(target_vendor = "apple") && synced.as_ref().is_err_and(refuses_full_sync) {
        return Ok(rustix::fs::fsync(file)?);
    }
    synced
}

/// On macOS, `sync_all` has the drive empty its own cache too, which a share or a FUSE volume cannot ask for.
#[cfg(unix)]
fn refuses_full_sync(error: &io::Error) -> bool {
    use rustix::io::Errno;
    let refusals = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOTTY];
    Errno::from_io_error(error).is_some_and(|errno| refusals.contains(&errno))
}

pub(crate) fn sync_path(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        return sync_file(&File::open(path)?);
    }
    // Windows flushes only a handle that may write, and has no way to flush a folder.
    let writable = std::fs::metadata(path).is_ok_and(|meta| meta.is_file() && !meta.permissions().readonly());
    if writable { File::options().write(true).open(path)?.sync_all() } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn every_sync_is_waited_for_even_after_one_has_failed() {
        let (release, released) = crossbeam_channel::unbounded::<()>();
        let ended = Arc::new(AtomicUsize::new(0));
        let (synced, ()) = Syncs::during(|syncs| {
            syncs.start(|| Err(io::ErrorKind::StorageFull.into()));
            for (released, ended) in std::iter::repeat_n((released, ended.clone()), 20 * THREADS) {
                syncs.start(move || {
                    // None ends before the work has, which therefore must not wait for them.
                    assert!(released.recv().is_err());
                    ended.fetch_add(1, Ordering::SeqCst);
                    Ok(())
                });
            }
            drop(release);
        });
        assert_eq!(
            (synced.unwrap_err().kind(), ended.load(Ordering::SeqCst)),
            (io::ErrorKind::StorageFull, 20 * THREADS)
        );
    }

    #[test]
    #[cfg(unix)]
    fn a_plain_sync_follows_a_refusal_and_never_a_failure() {
        use rustix::io::Errno;
        let errors = [Errno::NOTSUP, Errno::NOTTY, Errno::IO, Errno::NOSPC];
        assert_eq!(errors.map(|errno| refuses_full_sync(&errno.into())), [true, true, false, false]);
    }
}
