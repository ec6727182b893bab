//! The folder from which a browser loads the Chrome extension.
//!
//! Chrome derives an unpacked extension's id from its path, and keeps its settings and pairing under that id. So no
//! path here holds a version.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use codedrop_engine::view::{Error, ErrorCode};
use include_dir::{Dir, DirEntry, include_dir};

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/extension/dist/chrome-mv3");
const UNPACKED: &str = "chrome-extension";

/// The copy that came with the app, or else the embedded one, unpacked into the data folder.
pub fn folder(data_dir: &Path) -> Result<PathBuf, Error> {
    match supplied() {
        Some(folder) => Ok(folder),
        None => unpack(data_dir.join(UNPACKED)),
    }
}

/// Brings an unpacked copy up to date. A browser goes on loading it after an upgrade, whichever folder is shown then.
pub fn renew(data_dir: &Path) {
    let folder = data_dir.join(UNPACKED);
    if folder.exists()
        && let Err(error) = unpack(folder)
    {
        tracing::warn!("{error}");
    }
}

/// Never in a macOS bundle: a folder picker does not enter one, and its path changes when the app is moved.
fn supplied() -> Option<PathBuf> {
    let program = env::current_exe().ok()?;
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = if program.starts_with(checkout.join("target")) {
        checkout.join("extension").join("dist").join("chrome-mv3")
    } else if cfg!(windows) {
        program.with_file_name("extension")
    } else {
        program.parent()?.parent()?.join("share/codedrop/extension")
    };
    folder.join("manifest.json").is_file().then_some(folder)
}

fn unpack(folder: PathBuf) -> Result<PathBuf, Error> {
    match write_differences(&EMBEDDED, &folder) {
        Ok(()) => Ok(folder),
        Err(error) => Err(Error {
            code: ErrorCode::Io,
            message: format!(
                "The extension could not be written to {}: {error}. Check that the disk has room and that you may write there.",
                folder.display()
            ),
        }),
    }
}

/// Works in place, since a browser or a file manager may have the folder open, and mends an interrupted run. Files
/// of an older version stay: an extension that has not been reloaded still asks for them.
#[expect(clippy::disallowed_methods, reason = "the extension is unpacked into the data folder")]
fn write_differences(dir: &Dir, root: &Path) -> io::Result<()> {
    fs::create_dir_all(root.join(dir.path()))?;
    for entry in dir.entries() {
        match entry {
            DirEntry::Dir(inner) => write_differences(inner, root)?,
            DirEntry::File(file) => {
                let path = root.join(file.path());
                if !fs::read(&path).is_ok_and(|bytes| bytes == file.contents()) {
                    fs::write(path, file.contents())?;
                }
            }
        }
    }
    Ok(())
}
