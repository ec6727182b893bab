//! Waiting for the disk. Syncs that are asked for together share one flush, so they take little longer than one.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

/// Syncing the whole file system is quicker than syncing more files than this one by one.
const MAX_SINGLE_SYNCS: usize = 200;
const MAX_THREADS: usize = 8;

/// Runs `first` on a thread of its own and `second` on this one.
pub(crate) fn both<T>(
    first: impl FnOnce() -> io::Result<()> + Send,
    second: impl FnOnce() -> T,
) -> (io::Result<()>, T) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, first);
        let second = second();
        (thread.and_then(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))), second)
    })
}

/// Calls `sync` for every item, several at a time.
pub(crate) fn each<T: Sync>(items: &[T], sync: &(impl Fn(&T) -> io::Result<()> + Sync)) -> io::Result<()> {
    fn share<T: Sync>(items: &[T], sync: &(impl Fn(&T) -> io::Result<()> + Sync), threads: usize) -> io::Result<()> {
        if items.len() < 2 || threads < 2 {
            return items.iter().try_for_each(sync);
        }
        let (left, right) = items.split_at(items.len() / 2);
        let (left, right) = both(|| share(left, sync, threads / 2), || share(right, sync, threads / 2));
        left.and(right)
    }
    share(items, sync, MAX_THREADS)
}

/// Makes files and folders of one file system durable. The last of them is a folder.
pub(crate) fn sync_all(paths: &[PathBuf]) -> io::Result<()> {
    match paths.last().filter(|_| paths.len() > MAX_SINGLE_SYNCS) {
        #[cfg(target_os = "linux")]
        Some(folder) => Ok(rustix::fs::syncfs(File::open(folder)?)?),
        _ => each(paths, &|path| sync_path(path)),
    }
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

#[cfg(all(test, unix))]
mod tests {
    use rustix::io::Errno;

    #[test]
    fn a_plain_sync_follows_a_refusal_and_never_a_failure() {
        let errors = [Errno::NOTSUP, Errno::NOTTY, Errno::IO, Errno::NOSPC];
        assert_eq!(errors.map(|errno| super::refuses_full_sync(&errno.into())), [true, true, false, false]);
    }
}
