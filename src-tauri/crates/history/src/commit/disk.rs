//! Single operations on the project, each beneath its directory handle.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Seek};
use std::path::PathBuf;

use cap_std::fs::{Dir, OpenOptions};
use codedrop_files::{Node, Root, path};

use super::Operation;
use crate::Store;
use crate::blobs::Blobs;
use crate::syncs::{self, sync_path};

pub(super) enum Fault {
    /// The path is not as the operation expects.
    Unexpected,
    Io(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

pub(super) struct Disk<'a> {
    pub root: &'a Root,
    pub backups: Blobs,
    pub store: &'a Store,
}

impl Disk<'_> {
    fn dir(&self) -> &Dir {
        self.root.dir()
    }

    fn holds(&self, path: &str, expected: Option<&Node>) -> bool {
        self.root.is_reachable(path) && self.root.node(path).is_ok_and(|found| Node::alike(found.as_ref(), expected))
    }

    /// A file with hard links is written through, because replacing it would part it from them.
    pub fn writes_in_place(&self, operation: &Operation) -> bool {
        operation.from.is_none()
            && operation.old.is_some()
            && self.root.stat(&operation.path).is_ok_and(|stat| stat.is_some_and(|stat| stat.links > 1))
    }

    fn stage_durably(&self, operation: &Operation, temporary: &str) -> io::Result<()> {
        self.stage(operation, temporary)?.map_or(Ok(()), |file| file.sync_all())
    }

    /// Writes an operation's new contents, if it has any, to `temporary`. The caller syncs that file.
    pub fn stage(&self, operation: &Operation, temporary: &str) -> io::Result<Option<File>> {
        let Some(Node::File { hash, mode, .. }) = &operation.new else { return Ok(None) };
        if Node::alike(operation.old.as_ref(), operation.new.as_ref()) {
            return Ok(None);
        }
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = self.dir().open_with(temporary, options.write(true).create_new(true))?.into_std();
        self.store.probe()?;
        io::copy(&mut File::open(self.backups.path(hash))?, &mut file)?;
        self.inherit(&file, &operation.path);
        set_mode(&file, *mode)?;
        Ok(Some(file))
    }

    /// Gives `file` the owner and the extended attributes of what it replaces, as far as we are allowed.
    #[cfg(unix)]
    fn inherit(&self, file: &File, path: &str) {
        use std::os::unix::fs::{MetadataExt, fchown};
        let Ok(old) = self.root.open_file(path) else { return };
        if let Ok(meta) = old.metadata() {
            let _ = fchown(file, Some(meta.uid()), Some(meta.gid())).or_else(|_| fchown(file, None, Some(meta.gid())));
        }
        let mut names = [0_u8; 4096];
        let length = rustix::fs::flistxattr(&old, &mut names[..]).unwrap_or(0);
        for name in names[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
            let mut value = vec![0_u8; 64 * 1024];
            if let Ok(length) = rustix::fs::fgetxattr(&old, name, &mut value[..]) {
                let _ = rustix::fs::fsetxattr(file, name, &value[..length], rustix::fs::XattrFlags::empty());
            }
        }
    }

    #[cfg(not(unix))]
    fn inherit(&self, _: &File, _: &str) {}

    pub fn discard(&self, temporary: &str) {
        // Most operations have none.
        let _ = self.dir().remove_file(temporary);
    }

    pub fn perform(&self, operation: &Operation, temporary: &str) -> Result<(), Fault> {
        self.store.probe()?;
        let Operation { path, old, new, from, .. } = operation;
        let expected = match from {
            Some(from) => self.holds(from, old.as_ref()) && self.holds(path, None),
            None => self.holds(path, old.as_ref()),
        };
        if expected {
            return Ok(patiently(|| self.swap(operation, temporary))?);
        }
        // Writing through another of its hard links has done it already.
        if self.writes_in_place(operation) && self.holds(path, new.as_ref()) {
            self.discard(temporary);
            return Ok(());
        }
        Err(Fault::Unexpected)
    }

    /// Takes an operation back if the disk shows that it happened.
    pub fn revert(&self, operation: &Operation, temporary: &str) -> io::Result<()> {
        let inverse = operation.inverse();
        if self.is_torn(operation) {
            return self.write_through(&inverse.path, inverse.new.as_ref());
        }
        let happened = self.holds(&operation.path, operation.new.as_ref());
        let mode_now = self.root.stat(&operation.path).ok().flatten().map(|stat| stat.mode);
        let only_mode = operation.from.is_none() && Node::alike(operation.old.as_ref(), operation.new.as_ref());
        if !happened || only_mode && mode_now != operation.new.as_ref().and_then(Node::mode) {
            return Ok(());
        }
        self.stage_durably(&inverse, temporary)?;
        match self.perform(&inverse, temporary) {
            Err(Fault::Io(error)) if error.kind() != io::ErrorKind::DirectoryNotEmpty => Err(error),
            _ => Ok(()),
        }
    }

    /// Whether a write in place stopped half way: every byte is then the old one or the new one.
    fn is_torn(&self, operation: &Operation) -> bool {
        let load = |node: &Option<Node>| self.backups.load(node.as_ref()?.hash()?);
        let torn = || {
            let (old, new) = (load(&operation.old)?, load(&operation.new)?);
            let now = self.root.bytes(&operation.path, old.len().max(new.len()) as u64).ok()?;
            let ours = now.iter().enumerate().all(|(at, byte)| old.get(at) == Some(byte) || new.get(at) == Some(byte));
            Some(ours && now.len() >= old.len().min(new.len()) && now != old && now != new)
        };
        self.writes_in_place(operation) && torn() == Some(true)
    }

    fn swap(&self, operation: &Operation, temporary: &str) -> io::Result<()> {
        let (dir, path) = (self.dir(), operation.path.as_str());
        match (&operation.from, &operation.old, &operation.new) {
            (Some(from), ..) => dir.rename(from, dir, path),
            (_, Some(Node::Folder { .. }), None) => dir.remove_dir(path),
            // On Windows a link to a folder is removed as a folder.
            (_, Some(Node::Link { .. }), None) => {
                dir.remove_file(path).or_else(|error| dir.remove_dir(path).map_err(|_| error))
            }
            (_, _, None) => dir.remove_file(path),
            (_, _, Some(Node::Link { target })) => self.link(target, path),
            (_, None, Some(Node::Folder { mode })) => dir.create_dir(path).and_then(|()| self.chmod(path, *mode)),
            (_, old, Some(new)) if Node::alike(old.as_ref(), Some(new)) => {
                self.chmod(path, new.mode().unwrap_or_default())
            }
            (_, _, new) if self.writes_in_place(operation) => {
                self.discard(temporary);
                self.write_through(path, new.as_ref())
            }
            (_, _, new) => {
                if let Some(twin) = operation.twin.as_deref().filter(|twin| self.holds(twin, new.as_ref())) {
                    self.discard(temporary);
                    dir.hard_link(twin, dir, temporary).or_else(|_| self.stage_durably(operation, temporary))?;
                }
                dir.rename(temporary, dir, path)
            }
        }
    }

    fn write_through(&self, path: &str, node: Option<&Node>) -> io::Result<()> {
        let Some(Node::File { hash, size, mode }) = node else { return Ok(()) };
        let mut file = self.dir().open_with(path, OpenOptions::new().write(true))?.into_std();
        file.rewind()?;
        io::copy(&mut File::open(self.backups.path(hash))?, &mut file)?;
        self.store.probe()?;
        file.set_len(*size)?;
        set_mode(&file, *mode)?;
        file.sync_all()
    }

    fn chmod(&self, path: &str, mode: u32) -> io::Result<()> {
        let mut permissions = self.dir().metadata(path)?.permissions();
        #[cfg(unix)]
        {
            use cap_std::fs::PermissionsExt;
            // A new folder keeps the set-group-id bit that it inherits.
            let inherited = if self.dir().is_dir(path) { permissions.mode() & 0o2000 } else { 0 };
            if permissions.mode() & 0o7777 == mode | inherited {
                return Ok(());
            }
            permissions.set_mode(mode | inherited);
        }
        #[cfg(not(unix))]
        permissions.set_readonly(mode & 0o200 == 0);
        unless_unsupported(self.dir().set_permissions(path, permissions))
    }

    fn link(&self, target: &str, path: &str) -> io::Result<()> {
        #[cfg(unix)]
        return self.dir().symlink_contents(target, path);
        #[cfg(not(unix))]
        match self.root.absolute(path::parent(path)).join(target).is_dir() {
            true => self.dir().symlink_dir(target, path),
            false => self.dir().symlink_file(target, path),
        }
    }

    pub fn sync_folders(&self, operations: &[Operation]) -> io::Result<()> {
        self.store.probe()?;
        let folders: BTreeSet<&str> = operations.iter().flat_map(Operation::paths).map(path::parent).collect();
        let present = folders.into_iter().map(|folder| self.root.absolute(folder)).filter(|folder| folder.is_dir());
        let sync = |folder: &PathBuf| unless_unsupported(sync_path(folder));
        syncs::each(&Vec::from_iter(present), &sync)
    }
}

pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        if permissions.mode() & 0o7777 == mode {
            return Ok(());
        }
        permissions.set_mode(mode);
    }
    #[cfg(not(unix))]
    permissions.set_readonly(mode & 0o200 == 0);
    unless_unsupported(file.set_permissions(permissions))
}

/// FAT and some shared folders refuse to set a mode, and some network and virtual file systems to sync a folder.
fn unless_unsupported(result: io::Result<()>) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match result {
        Err(error) if matches!(error.kind(), Unsupported | InvalidInput | PermissionDenied) => Ok(()),
        result => result,
    }
}

/// On Windows, a virus scanner or an editor often holds a file for a moment.
fn patiently(mut attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let locked = |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32 | 33));
    for pause in [20, 50, 100, 250, 500] {
        match attempt() {
            Err(error) if locked(&error) => std::thread::sleep(std::time::Duration::from_millis(pause)),
            result => return result,
        }
    }
    attempt().map_err(|error| {
        if locked(&error) { io::Error::other("another program has it open; close it there") } else { error }
    })
}
