//! A few files of bounded size, which any number of processes append to.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Newest first.
const NAMES: [&str; 4] = ["codedrop.log", "codedrop.1.log", "codedrop.2.log", "codedrop.3.log"];
const LOCK_PAUSE: Duration = Duration::from_millis(2);
const LOCK_ATTEMPTS: usize = 1000;

#[derive(Clone)]
pub(super) struct Files {
    pub folder: PathBuf,
    pub most_bytes: u64,
}

impl Files {
    /// No file stays open between lines, so no process writes to one that another has renamed, and Windows can rename it.
    #[expect(clippy::disallowed_methods, reason = "the log is in the data folder")]
    pub fn append(&self, line: &str) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;
        let _lock = self.lock()?;
        let paths = NAMES.map(|name| self.folder.join(name));
        if fs::metadata(&paths[0]).is_ok_and(|file| file.len() + line.len() as u64 > self.most_bytes) {
            // The newest moves aside first: where a viewer holds it open, that fails before an older file is lost.
            let leaving = self.folder.join(".leaving");
            fs::rename(&paths[0], &leaving)?;
            for pair in paths[1..].windows(2).rev().filter(|pair| pair[0].exists()) {
                fs::rename(&pair[0], &pair[1])?;
            }
            fs::rename(leaving, &paths[1])?;
        }
        open(&paths[0])?.write_all(line.as_bytes())
    }

    /// Gives up after a while, since the holder may be suspended.
    fn lock(&self) -> io::Result<File> {
        let file = open(&self.folder.join(".lock"))?;
        for _ in 0..LOCK_ATTEMPTS {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

#[expect(clippy::disallowed_methods, reason = "the log is in the data folder")]
fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_that_rotate_together_keep_the_newest_lines_whole_and_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let files = Files { folder: folder.path().join("logs"), most_bytes: 600 };
        std::thread::scope(|scope| {
            for writer in 0..4 {
                let files = &files;
                scope.spawn(move || {
                    (0..200).for_each(|n| while files.append(&format!("{writer} {n:03}\n")).is_err() {})
                });
            }
        });
        assert_eq!(fs::read_dir(&files.folder).unwrap().count(), NAMES.len() + 1);
        let texts = NAMES.map(|name| fs::read_to_string(files.folder.join(name)).unwrap());
        assert_eq!(texts.each_ref().map(String::len), [600; 4]);
        for writer in 0..4 {
            let lines = texts.iter().rev().flat_map(|text| text.lines());
            let kept: Vec<usize> =
                lines.filter_map(|line| line.strip_prefix(&format!("{writer} "))).map(|n| n.parse().unwrap()).collect();
            assert_eq!(kept, Vec::from_iter(200 - kept.len()..200));
        }
    }
}
