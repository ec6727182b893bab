//! Keeps names that do not exist from being made.
//!
//! A mount needs something to lie on, in the real project, and is lost if that is removed. So each such name gets an
//! empty folder, which git and CodeDrop overlook. Every sandbox that relies on one holds a shared lock on it, and the
//! last to end removes it. If this process is killed, a small shell does that.

use std::fs::{self, File};
use std::io::{self, PipeWriter};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use codedrop_files::{is_placeholder, placeholder_time};
use process_wrap::std::{ChildWrapper, CommandWrap, ProcessSession};

use super::{Grant, Layout};

/// It waits for its input to close, and then for the sandbox to die with us.
const KEEPER: &str = r#"trap '' HUP INT TERM; read -r _; sleep 0.3
for folder; do (flock -n 9 && rmdir "$folder") 9<"$folder"; done"#;
const MAX_ATTEMPTS: usize = 20;

#[derive(Debug, Default)]
pub(super) struct Placeholders {
    held: Vec<(PathBuf, File)>,
    keeper: Option<(Box<dyn ChildWrapper>, PipeWriter)>,
}

impl Placeholders {
    /// Makes sure that each reserved path exists. A cache that cannot be made loses its grant.
    pub fn hold(layout: &mut Layout) -> io::Result<Self> {
        let mut placeholders = Self::default();
        let mut reserved = layout.reserved.clone();
        reserved.retain(|path| layout.grants.contains_key(path));
        let is_vacant = |path: &&PathBuf| path.symlink_metadata().ok().is_none_or(|meta| is_placeholder(&meta));
        let vacant: Vec<_> = reserved.iter().filter(is_vacant).collect();
        if !vacant.is_empty() {
            placeholders.keeper = Some(start_keeper(&vacant)?);
        }
        for path in reserved {
            match take(&path) {
                Ok(folder) => placeholders.held.extend(folder.map(|folder| (path, folder))),
                Err(_) if layout.grants.get(&path) == Some(&Grant::Scratch) => drop(layout.grants.remove(&path)),
                Err(error) => return Err(error),
            }
        }
        Ok(placeholders)
    }
}

fn start_keeper(folders: &[&PathBuf]) -> io::Result<(Box<dyn ChildWrapper>, PipeWriter)> {
    let (input, pipe) = io::pipe()?;
    let mut command = CommandWrap::with_new("/bin/sh", |command| {
        command.args(["-c", KEEPER, "codedrop-keeper"]).args(folders).current_dir("/");
        command.env_clear().env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin");
        command.stdin(input).stdout(Stdio::null()).stderr(Stdio::null());
    });
    Ok((command.wrap(ProcessSession).spawn()?, pipe))
}

/// Locks the folder at `path`, which it makes if nothing is there. `None` if that is a file.
#[expect(clippy::disallowed_methods, reason = "a placeholder is empty, counts as absent, and ends with the command")]
fn take(path: &Path) -> io::Result<Option<File>> {
    for _ in 0..MAX_ATTEMPTS {
        let is_new = match fs::create_dir(path) {
            Ok(()) => true,
            Err(_) if path.symlink_metadata().is_ok_and(|meta| !meta.is_dir()) => return Ok(None),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => false,
            Err(error) => return Err(error),
        };
        let Ok(folder) = File::open(path) else { continue };
        if is_new && let Err(error) = folder.set_modified(placeholder_time()) {
            return fs::remove_dir(path).and(Err(error));
        }
        let meta = folder.metadata()?;
        if is_placeholder(&meta) {
            folder.lock_shared()?;
        } else {
            // Another sandbox may be about to mark it. If it is the user's, no lock is needed.
            drop(folder.try_lock_shared());
        }
        // Another sandbox may have removed it before it was locked.
        if path.symlink_metadata().is_ok_and(|now| now.ino() == meta.ino()) {
            return Ok(Some(folder));
        }
    }
    Err(io::Error::other(format!("{} cannot be opened", path.display())))
}

impl Drop for Placeholders {
    #[expect(clippy::disallowed_methods, reason = "it removes only an empty folder that a sandbox made")]
    fn drop(&mut self) {
        for (path, folder) in self.held.drain(..) {
            let is_last = folder.unlock().is_ok() && folder.try_lock().is_ok();
            let is_there =
                |meta: fs::Metadata| folder.metadata().is_ok_and(|own| own.ino() == meta.ino() && is_placeholder(&own));
            if is_last && path.symlink_metadata().is_ok_and(is_there) {
                drop(fs::remove_dir(path));
            }
        }
        if let Some((keeper, _)) = &mut self.keeper {
            drop(keeper.start_kill().and_then(|()| keeper.wait()));
        }
    }
}
