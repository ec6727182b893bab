//! Single operations on the project, each beneath its directory handle.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};

use cap_std::fs::{Dir, OpenOptions};
use codedrop_files::{Kind, Node, Root, Spellings, Stat, held_error, is_held, path, with_retries};

use super::names;
use crate::Store;
use crate::blobs::Blobs;
use crate::overlay::Operation;
use crate::syncs::{Syncs, sync_file, sync_path};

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
    root: &'a Root,
    backups: Blobs,
    store: &'a Store,
    /// The paths that were seen to be real folders, with real folders above them.
    folders: RefCell<HashSet<String>>,
}

impl<'a> Disk<'a> {
    pub fn new(root: &'a Root, backups: Blobs, store: &'a Store) -> Self {
        Self { root, backups, store, folders: RefCell::default() }
    }

    fn dir(&self) -> &Dir {
        self.root.dir()
    }

    /// Whether `folder` is one, and no link leads to it.
    fn is_real_folder(&self, folder: &str) -> bool {
        if folder.is_empty() || self.folders.borrow().contains(folder) {
            return true;
        }
        let is_real = self.stat(folder).is_some_and(|stat| stat.kind == Some(Kind::Folder));
        if is_real {
            self.folders.borrow_mut().insert(folder.into());
        }
        is_real
    }

    fn stat(&self, path: &str) -> Option<Stat> {
        self.is_real_folder(path::parent(path)).then(|| self.root.stat(path).ok()?)?
    }

    fn is_free(&self, path: &str) -> bool {
        let folder = path::parent(path);
        let is_listed = || !matches!(Spellings::new(self.root).find(folder, path::name(path)), Ok(None));
        self.is_real_folder(folder) && (matches!(self.root.stat(path), Ok(None)) || !is_listed())
    }

    /// Whether `path` has these contents, or is free if there are none.
    pub fn holds(&self, path: &str, expected: Option<&Node>) -> bool {
        if expected.is_none() {
            return self.is_free(path);
        }
        self.is_real_folder(path::parent(path))
            && self.root.node(path).is_ok_and(|found| Node::alike(found.as_ref(), expected))
    }

    /// Whether the disk is as `operation` expects. A move or a mode needs no contents, which may be shut away.
    fn is_ready_for(&self, operation: &Operation) -> bool {
        let Operation { path, old, from, .. } = operation;
        match from {
            Some(from) if old.is_some() => self.holds(from, old.as_ref()) && self.is_free(path),
            Some(from) => self.stat(from).is_some() && self.is_free(path),
            None if operation.sets_only_mode() => {
                self.stat(path).is_some_and(|stat| stat.kind == old.as_ref().map(Node::kind))
            }
            None => self.holds(path, old.as_ref()),
        }
    }

    /// Journals of formats 1 and 2 do not say, and wrote through every file with hard links.
    fn writes_in_place(&self, operation: &Operation) -> bool {
        let is_linked = || self.stat(&operation.path).is_some_and(|stat| stat.links > 1);
        operation.written_hash().is_some() && operation.old.is_some() && operation.in_place.unwrap_or_else(is_linked)
    }

    fn stage_durably(&self, operation: &Operation, temporary: &str) -> io::Result<()> {
        self.stage(operation, temporary, None)?.map_or(Ok(()), |file| sync_file(&file))
    }

    /// Writes an operation's new contents, if it has any, to `temporary`. They are `bytes`, or else in the backups.
    /// The caller syncs that file.
    pub fn stage(&self, operation: &Operation, temporary: &str, bytes: Option<&[u8]>) -> io::Result<Option<File>> {
        let Some((hash, mode)) = operation.written_hash().zip(operation.new.as_ref().and_then(Node::mode)) else {
            return Ok(None);
        };
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = self.dir().open_with(temporary, options.write(true).create_new(true))?.into_std();
        self.store.probe()?;
        match bytes {
            Some(bytes) => file.write_all(bytes)?,
            None => _ = io::copy(&mut File::open(self.backups.path(hash))?, &mut file)?,
        }
        if operation.old.is_some() {
            self.inherit(&file, &operation.path);
        }
        set_mode(&file, mode)?;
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

    /// On Windows, [`names::replace`] does it.
    #[cfg(not(unix))]
    fn inherit(&self, _: &File, _: &str) {}

    /// Removes a staged file.
    pub fn discard(&self, temporary: &str) {
        // Most operations have none.
        let _ = with_retries(is_held, || names::remove_file(self.root, temporary));
    }

    /// Settles a replacement that a crash interrupted. Windows moves the old file aside, then moves the new one in.
    pub fn settle_replacement(&self, operation: &Operation, temporary: &str) -> io::Result<()> {
        let aside = names::aside(temporary);
        if self.stat(&aside).is_none() {
            return Ok(());
        }
        if self.stat(temporary).is_some() && self.is_free(&operation.path) {
            return patiently(|| names::rename(self.root, &aside, &operation.path));
        }
        self.discard(&aside);
        Ok(())
    }

    /// Fails if another program holds the file at `path`, whose contents then say nothing.
    fn require_readable(&self, path: &str) -> io::Result<()> {
        let is_held = cfg!(windows) && self.root.node(path).is_err_and(|error| error.is_held());
        if is_held { Err(held_error()) } else { Ok(()) }
    }

    /// Checks that the disk is as `operation` expects, and performs it.
    pub fn perform(&self, operation: &Operation, temporary: &str) -> Result<(), Fault> {
        self.store.probe()?;
        if !self.is_ready_for(operation) {
            self.require_readable(operation.from.as_ref().unwrap_or(&operation.path))?;
            return Err(Fault::Unexpected);
        }
        self.forget_folders(operation);
        Ok(patiently(|| self.swap(operation, temporary))?)
    }

    /// Stops trusting the folders that `operation` moves or removes.
    fn forget_folders(&self, operation: &Operation) {
        let mut folders = self.folders.borrow_mut();
        match &operation.from {
            Some(from) if folders.contains(from) => folders.retain(|folder| path::beneath(folder, from).is_none()),
            None if operation.new.is_none() => _ = folders.remove(&operation.path),
            _ => {}
        }
    }

    /// Takes an operation back if the disk shows that it happened. One that `may_be_done` must not go unexamined.
    pub fn revert(&self, operation: &Operation, temporary: &str, may_be_done: bool) -> io::Result<()> {
        let mut inverse = operation.inverse();
        if self.is_torn(operation) {
            return self.write_through(&inverse.path, inverse.new.as_ref());
        }
        if operation.parks() && self.stat(&operation.path).is_some() && !self.is_free(&inverse.path) {
            // Somebody has taken its name since, and it must not stay hidden.
            let token = path::name(&operation.path).trim_start_matches(".codedrop-").trim_end_matches(".parked");
            let name = format!("recovered-{token}-{}", path::name(&inverse.path));
            inverse.path = path::join(path::parent(&operation.path), &name);
        }
        // A folder may have a set-group-id bit that it inherited.
        let bits = |mode: u32| mode & !0o2000;
        let has_new_mode = || {
            self.stat(&operation.path).map(|stat| bits(stat.mode))
                == operation.new.as_ref().and_then(Node::mode).map(bits)
        };
        if !self.is_ready_for(&inverse) || operation.sets_only_mode() && !has_new_mode() {
            return if may_be_done { self.require_readable(&operation.path) } else { Ok(()) };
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
            let old = load(&operation.old)?;
            let new = load(&operation.new)?;
            let now = self.root.bytes(&operation.path, old.len().max(new.len()) as u64).ok()?;
            let ours = now.iter().enumerate().all(|(at, byte)| old.get(at) == Some(byte) || new.get(at) == Some(byte));
            Some(ours && now.len() >= old.len().min(new.len()) && now != old && now != new)
        };
        self.writes_in_place(operation) && torn() == Some(true)
    }

    fn swap(&self, operation: &Operation, temporary: &str) -> io::Result<()> {
        let root = self.root;
        let path = operation.path.as_str();
        match (&operation.from, &operation.old, &operation.new) {
            (Some(from), ..) => names::rename(root, from, path),
            (_, Some(Node::Folder { .. }), None) => names::remove_folder(root, path),
            // On Windows a link to a folder is removed as a folder.
            (_, Some(Node::Link { .. }), None) => {
                names::remove_file(root, path).or_else(|error| names::remove_folder(root, path).map_err(|_| error))
            }
            (_, _, None) => names::remove_file(root, path),
            (_, _, Some(Node::Link { target })) => names::link(root, target, path),
            (_, None, Some(Node::Folder { mode })) => {
                names::create_folder(root, path)?;
                // A new folder keeps the set-group-id bit that it inherits.
                self.chmod(path, mode | self.stat(path).map_or(0, |stat| stat.mode & 0o2000))
            }
            (_, _, Some(new)) if operation.sets_only_mode() => self.chmod(path, new.mode().unwrap_or_default()),
            (_, _, new) if self.writes_in_place(operation) => {
                self.discard(temporary);
                self.write_through(path, new.as_ref())
            }
            (_, old, new) => {
                if let Some(twin) = operation.twin.as_deref().filter(|twin| self.holds(twin, new.as_ref())) {
                    self.discard(temporary);
                    names::hard_link(root, twin, temporary).or_else(|_| self.stage_durably(operation, temporary))?;
                } else if matches!(old, Some(Node::File { .. })) {
                    return names::replace(root, temporary, path);
                }
                names::rename(root, temporary, path)
            }
        }
    }

    fn write_through(&self, path: &str, node: Option<&Node>) -> io::Result<()> {
        let Some(Node::File { hash, size, mode }) = node else { return Ok(()) };
        let mut file = self.dir().open_with(path, OpenOptions::new().write(true))?.into_std();
        io::copy(&mut File::open(self.backups.path(hash))?, &mut file)?;
        self.store.probe()?;
        file.set_len(*size)?;
        set_mode(&file, *mode)?;
        sync_file(&file)
    }

    /// It goes by the whole path, since a handle on something whose mode shuts us out cannot always be had.
    fn chmod(&self, path: &str, mode: u32) -> io::Result<()> {
        let absolute = self.root.absolute(path);
        match with_mode(std::fs::symlink_metadata(&absolute)?.permissions(), mode) {
            Some(permissions) => unless_unsupported(std::fs::set_permissions(absolute, permissions)),
            None => Ok(()),
        }
    }

    /// Makes the names in `folders` durable. One that is gone is passed over.
    pub fn sync_folders<'p>(&self, folders: impl Iterator<Item = &'p str>) -> io::Result<()> {
        self.store.probe()?;
        let folders: HashSet<&str> = folders.collect();
        let present = folders.into_iter().filter(|folder| self.is_real_folder(folder));
        let mut each = present.map(|folder| {
            let folder = self.root.absolute(folder);
            move || unless_unsupported(sync_path(&folder))
        });
        // Most steps have one folder, which needs no other thread.
        let Some(first) = each.next() else { return Ok(()) };
        let (others, first) = Syncs::during(|syncs| {
            each.for_each(|sync| syncs.start(sync));
            first()
        });
        first.and(others)
    }
}

pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    match with_mode(file.metadata()?.permissions(), mode) {
        Some(permissions) => unless_unsupported(file.set_permissions(permissions)),
        None => Ok(()),
    }
}

/// `None` if the permissions have that mode already.
pub(crate) fn with_mode(mut permissions: std::fs::Permissions, mode: u32) -> Option<std::fs::Permissions> {
    let old = permissions.clone();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() & !0o7777 | mode);
    }
    #[cfg(not(unix))]
    permissions.set_readonly(mode & 0o200 == 0);
    (permissions != old).then_some(permissions)
}

/// FAT and some shared folders refuse to set a mode, and some network and virtual file systems to sync a folder.
fn unless_unsupported(result: io::Result<()>) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match result {
        Err(error) if matches!(error.kind(), Unsupported | InvalidInput | PermissionDenied) => Ok(()),
        result => result,
    }
}

/// Waits for a program that holds a file. Windows denies access to a name that is to be replaced or moved while it,
/// or a file beneath it, is open.
fn patiently(attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let is_denied = |error: &io::Error| cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied;
    with_retries(|error| is_held(error) || is_denied(error), attempt).map_err(|error| {
        if is_held(&error) {
            held_error()
        } else if is_denied(&error) {
            io::Error::other("another program has it open, or you may not change it; close it there, and try again")
        } else {
            error
        }
    })
}
