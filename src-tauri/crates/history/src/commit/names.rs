//! The system's calls that make, move and remove names in the project.
//!
//! On Unix they go through the project's directory handle. Windows has no such calls, and `cap-std` makes up for that
//! with paths that are wrong on a share, so there they take whole paths. [`super::disk`] has seen that no link is in them.

#[cfg(unix)]
pub(super) use by_handle::*;
#[cfg(windows)]
pub(super) use by_path::*;

/// Where the old file waits while Windows replaces it with the one staged at `temporary`.
pub(super) fn aside(temporary: &str) -> String {
    format!("{temporary}.old")
}

#[cfg(unix)]
mod by_handle {
    use std::io;

    use codedrop_files::Root;

    pub fn rename(root: &Root, from: &str, to: &str) -> io::Result<()> {
        root.dir().rename(from, root.dir(), to)
    }

    pub fn replace(root: &Root, temporary: &str, path: &str) -> io::Result<()> {
        rename(root, temporary, path)
    }

    pub fn remove_file(root: &Root, path: &str) -> io::Result<()> {
        root.dir().remove_file(path)
    }

    pub fn remove_folder(root: &Root, path: &str) -> io::Result<()> {
        root.dir().remove_dir(path)
    }

    pub fn create_folder(root: &Root, path: &str) -> io::Result<()> {
        root.dir().create_dir(path)
    }

    pub fn hard_link(root: &Root, file: &str, path: &str) -> io::Result<()> {
        root.dir().hard_link(file, root.dir(), path)
    }

    pub fn link(root: &Root, target: &str, path: &str) -> io::Result<()> {
        root.dir().symlink_contents(target, path)
    }
}

#[cfg(windows)]
mod by_path {
    use std::os::windows::ffi::OsStrExt;
    use std::os::windows::fs::{symlink_dir, symlink_file};
    use std::path::Path;
    use std::{fs, io, ptr};

    use codedrop_files::{Root, held_error, is_held, path, with_retries};
    use windows_sys::Win32::Foundation::{ERROR_UNABLE_TO_MOVE_REPLACEMENT_2, ERROR_UNABLE_TO_REMOVE_REPLACED};
    use windows_sys::Win32::Storage::FileSystem::{REPLACEFILE_IGNORE_MERGE_ERRORS, ReplaceFileW};

    pub fn rename(root: &Root, from: &str, to: &str) -> io::Result<()> {
        fs::rename(root.absolute(from), root.absolute(to))
    }

    /// Unlike a rename, this keeps the file's own access list, attributes and streams.
    pub fn replace(root: &Root, temporary: &str, path: &str) -> io::Result<()> {
        let aside = super::aside(temporary);
        let Err(error) = replace_file(root, path, temporary, &aside) else {
            if let Err(error) = with_retries(is_held, || remove_file(root, &aside)) {
                tracing::warn!("{aside} could not be removed: {error}");
            }
            return Ok(());
        };
        if !root.absolute(path).exists() {
            rename(root, &aside, path)?;
        }
        let unmovable = ERROR_UNABLE_TO_REMOVE_REPLACED..=ERROR_UNABLE_TO_MOVE_REPLACEMENT_2;
        if is_held(&error) || error.raw_os_error().is_some_and(|code| unmovable.contains(&code.cast_unsigned())) {
            return Err(held_error());
        }
        // Some shares cannot do it, and no volume does it for a read-only file.
        rename(root, temporary, path)
    }

    #[expect(unsafe_code, reason = "the standard library has no `ReplaceFileW`")]
    fn replace_file(root: &Root, old: &str, new: &str, aside: &str) -> io::Result<()> {
        // In this form, a path may be of any length.
        let top = fs::canonicalize(root.path())?;
        let [old, new, aside] = [old, new, aside].map(|path| {
            let whole = top.join(path.replace('/', r"\"));
            whole.as_os_str().encode_wide().chain([0]).collect::<Vec<u16>>()
        });
        let flags = REPLACEFILE_IGNORE_MERGE_ERRORS;
        // SAFETY: each path ends with a zero and outlives the call, and the last two arguments are reserved.
        let done = unsafe { ReplaceFileW(old.as_ptr(), new.as_ptr(), aside.as_ptr(), flags, ptr::null(), ptr::null()) };
        if done == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    pub fn remove_file(root: &Root, path: &str) -> io::Result<()> {
        fs::remove_file(root.absolute(path))
    }

    pub fn remove_folder(root: &Root, path: &str) -> io::Result<()> {
        fs::remove_dir(root.absolute(path))
    }

    pub fn create_folder(root: &Root, path: &str) -> io::Result<()> {
        fs::create_dir(root.absolute(path))
    }

    pub fn hard_link(root: &Root, file: &str, path: &str) -> io::Result<()> {
        fs::hard_link(root.absolute(file), root.absolute(path))
    }

    pub fn link(root: &Root, target: &str, path: &str) -> io::Result<()> {
        let link = root.absolute(path);
        let leads_to = root.absolute(path::parent(path)).join(target);
        let made = if leads_to.is_dir() { symlink_dir(target, &link) } else { symlink_file(target, &link) };
        // A symbolic link takes a privilege that most users lack. A junction takes none, and has a whole path.
        let may_be_junction = Path::new(target).is_absolute() && !leads_to.is_file();
        made.or_else(|error| if may_be_junction { junction::create(target, &link) } else { Err(error) })
    }
}
