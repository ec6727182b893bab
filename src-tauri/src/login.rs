//! Starting at login. The system keeps the setting, so it is right also after the user has changed it there.
//!
//! This calls the library under Tauri's autostart plugin, since the plugin cannot quote a path with spaces.

use auto_launch::{AutoLaunch, AutoLaunchBuilder, WindowsEnableMode};
use codedrop_engine::view::{Error, ErrorCode};
use tauri::{AppHandle, Manager};

pub fn is_on(app: &AppHandle) -> Result<bool, Error> {
    entry(app)?.is_enabled().map_err(failure)
}

pub fn turn(app: &AppHandle, on: bool) -> Result<(), Error> {
    let entry = entry(app)?;
    if on { entry.enable() } else { entry.disable() }.map_err(failure)
}

fn entry(app: &AppHandle) -> Result<AutoLaunch, Error> {
    let program = tauri::process::current_binary(&app.env()).map_err(failure)?;
    let program = program.to_str().ok_or_else(|| failure("the app's path is not Unicode"))?;
    AutoLaunchBuilder::new()
        .set_app_name("CodeDrop")
        .set_app_path(&quoted(program))
        .set_args(&["--hidden"])
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .build()
        .map_err(failure)
}

/// Quotes the app's path, which the library writes as it is into a command line, a property list or a desktop entry.
fn quoted(path: &str) -> String {
    if cfg!(windows) {
        return format!("\"{}\"", path.trim_start_matches(r"\\?\"));
    }
    if cfg!(target_os = "macos") {
        return path.replace('&', "&amp;").replace('<', "&lt;");
    }
    // A desktop entry's value is unescaped once as a string, and once more as a command line.
    let escaped = |c: char| match c {
        '"' | '`' | '$' => format!(r"\\{c}"),
        '\\' => r"\\\\".into(),
        '%' => "%%".into(),
        '\n' => r"\n".into(),
        _ => c.into(),
    };
    format!("\"{}\"", path.chars().map(escaped).collect::<String>())
}

fn failure(cause: impl std::fmt::Display) -> Error {
    let remedy = "Add or remove `codedrop-desktop --hidden` in the system's own list of login programs.";
    Error::new(ErrorCode::Io, format!("Starting at login cannot be set: {cause}. {remedy}"))
}
