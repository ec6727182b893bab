//! Opens the user's editor, file manager, terminal or browser. A path is always one argument, and no shell reads it.

use std::{ffi::OsStr, path::Path};

use codedrop_engine::view::{Error, ErrorCode};
use tauri::AppHandle;
use tauri_plugin_shell::ShellExt;

use crate::ipc::Opener;

/// Command lines, of which the first whose program is installed is used.
type Candidates = &'static [&'static [&'static str]];

/// The editors to try. On Windows and macOS the file's own handler is not one, since it would run a script.
const EDITORS: Candidates = cfg_select! {
    windows => &[&["notepad"]],
    target_os = "macos" => &[&["open", "-t"]],
    _ => &[&["xdg-open"], &["gio", "open"]],
};
const FILE_BROWSERS: Candidates = cfg_select! {
    windows => &[&["explorer"]],
    target_os = "macos" => &[&["open", "-a", "Finder"]],
    _ => &[&["xdg-open"], &["gio", "open"]],
};
const WEB_BROWSERS: Candidates = if cfg!(target_os = "macos") { &[&["open"]] } else { FILE_BROWSERS };
/// A terminal starts in the folder, and gets no path.
const TERMINALS: Candidates = cfg_select! {
    windows => &[&["wt", "-d", "."], &["cmd", "/c", "start", "powershell"]],
    target_os = "macos" => &[&["open", "-a", "Terminal", "."]],
    _ => &[&["xdg-terminal-exec"], &["x-terminal-emulator"], &["gnome-terminal"], &["konsole"], &["xterm"]],
};

/// Opens the absolute `path`. `editor` is the program that the user chose, or empty for the system's choice.
pub fn open(app: &AppHandle, opener: Opener, path: &Path, editor: &str) -> Result<(), Error> {
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    if !path.exists() {
        let message = format!("{} does not exist any more. Look for it in History.", path.display());
        return Err(Error { code: ErrorCode::NotFound, message });
    }
    match opener {
        Opener::Editor if !editor.is_empty() => start(app, &[&[editor]], Some(path), folder),
        Opener::Editor if path != folder => start(app, EDITORS, Some(path), folder),
        Opener::Editor | Opener::Files => start(app, FILE_BROWSERS, Some(folder), folder),
        Opener::Terminal => start(app, TERMINALS, None, folder),
    }
}

/// Opens `url` in the user's browser, which starts in `folder`.
pub fn browse(app: &AppHandle, url: &str, folder: &Path) -> Result<(), Error> {
    start(app, WEB_BROWSERS, Some(Path::new(url)), folder)
}

/// Starts the first of `candidates` that is installed.
fn start(app: &AppHandle, candidates: &[&[&str]], operand: Option<&Path>, folder: &Path) -> Result<(), Error> {
    let lines = || candidates.iter().filter_map(|line| line.split_first());
    let Some((program, args)) = lines().find_map(|(name, args)| Some((which::which(name).ok()?, args))) else {
        let names = lines().map(|(name, _)| *name).collect::<Vec<_>>().join(" or ");
        let message = format!("No program named {names} was found. Install it; an editor can be named in Settings.");
        return Err(Error { code: ErrorCode::NotFound, message });
    };
    let args = args.iter().map(OsStr::new).chain(operand.map(Path::as_os_str));
    let (mut output, child) =
        app.shell().command(&program).args(args).current_dir(folder).spawn().map_err(|error| Error {
            code: ErrorCode::Io,
            message: format!("{} could not be started: {error}", program.display()),
        })?;
    drop(child);
    // A program whose output nobody reads would block on it, or die of a broken pipe.
    tauri::async_runtime::spawn(async move { while output.recv().await.is_some() {} });
    Ok(())
}
