//! The commands that need the desktop as well as the engine. Each runs on a thread that may wait.

use codedrop_engine::{
    Engine, Result,
    doctor::{self, DoctorCaller},
    view::{AppStatus, Checkup, Error, ErrorCode, Preferences, Project, WordedWarning},
};
use tauri::{AppHandle, WebviewWindow, async_runtime::block_on};

use super::{Folder, Opener};
use crate::{catalogue::Catalogue, extension, launcher, shortcut, switch, tray};

pub fn status(app: &AppHandle, engine: &Engine) -> AppStatus {
    AppStatus {
        version: env!("CARGO_PKG_VERSION"),
        language: Catalogue::preferred(engine).language,
        bridge: block_on(switch::position(app)),
        extension_dir: extension::folder(engine.data_dir()).ok().map(|dir| dir.display().to_string()),
        data_dir: engine.data_dir().display().to_string(),
        shortcut: shortcut::state(app),
        notices: engine.notices(),
    }
}

/// Saves the preferences but for `bridge_on`, which the tray may have switched since the window read it.
pub fn set_preferences(app: &AppHandle, engine: &Engine, preferences: Preferences) -> Result<()> {
    engine.set_preferences(&Preferences { bridge_on: engine.preferences()?.bridge_on, ..preferences })?;
    block_on(switch::follow_preferences(app));
    Ok(())
}

pub fn checkup(app: &AppHandle, engine: &Engine) -> Checkup {
    let caller = DoctorCaller::App { bridge: block_on(switch::position(app)), has_tray_icon: tray::has_icon(app) };
    let findings = doctor::examine(Ok(engine), &caller);
    codedrop_words::speaking(Catalogue::preferred(engine).language, || codedrop_words::checkup(findings))
}

pub fn config_warnings(engine: &Engine, project: &str) -> Result<Vec<WordedWarning>> {
    let warnings = engine.config_warnings(project)?;
    let worded = || warnings.iter().map(codedrop_words::config_warning).collect();
    Ok(codedrop_words::speaking(Catalogue::preferred(engine).language, worded))
}

pub fn reveal(app: &AppHandle, engine: &Engine, folder: Folder) -> Result<()> {
    let path = match folder {
        Folder::Extension => extension::folder(engine.data_dir())?,
        Folder::Data => engine.data_dir().to_owned(),
        Folder::Logs => engine.log_dir(),
    };
    launcher::open(app, Opener::Files, &path, "")
}

pub fn pick_project(window: &WebviewWindow, engine: &Engine) -> Result<Option<Project>> {
    let title = Catalogue::preferred(engine).text("shell.pick_folder");
    let picked = block_on(rfd::AsyncFileDialog::new().set_title(title).set_parent(window).pick_folder());
    picked.map(|folder| engine.add_project(folder.path())).transpose()
}

/// Opens a running preview in the browser, and refuses any other address.
pub fn open_preview(app: &AppHandle, engine: &Engine, project: &str, url: &str) -> Result<()> {
    let is_running = engine.previews(project).iter().any(|preview| preview.url == url);
    if !is_running {
        return Err(Error::new(ErrorCode::NotFound, "That preview has ended."));
    }
    launcher::browse(app, url, engine.data_dir())
}

/// Opens a task's chat in the browser. The address is the engine's, and never the window's.
pub fn open_chat(app: &AppHandle, engine: &Engine, task: &str) -> Result<()> {
    let unknown = || Error::new(ErrorCode::NotFound, "The address of that chat is not known.");
    launcher::browse(app, &engine.chat_address(task)?.ok_or_else(unknown)?, engine.data_dir())
}

/// Signs the user in to one of their MCP servers, and starts it with that login.
pub fn sign_in(app: &AppHandle, engine: &Engine, project: &str, name: &str) -> Result<()> {
    let opener = app.clone();
    let folder = engine.data_dir().to_owned();
    engine.sign_in_to_mcp_server(project, name, move |url| {
        if let Err(error) = launcher::browse(&opener, &url, &folder) {
            tracing::warn!("the page for signing in was not opened: {error}");
        }
    })?;
    engine.restart_mcp_server(project, name)
}
