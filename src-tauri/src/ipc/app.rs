//! The app as a whole: its state, settings and connections.

use codedrop_engine::{
    Engine,
    doctor::{self, Examiner},
    view::{AppStatus, Checkup, Client, Preferences},
};
use serde::Deserialize;
use tauri::{AppHandle, Manager};

use super::{Result, Shared, blocking};
use crate::{
    catalogue::Catalogue,
    extension,
    launcher::{self, Program},
    login,
    switch::{self, Switch},
    tray,
};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Folder {
    Extension,
    Data,
    Logs,
}

#[tauri::command]
pub async fn status(app: AppHandle, engine: Shared<'_>) -> Result<AppStatus> {
    let bridge = app.state::<Switch>().position().await;
    blocking(&engine, move |engine| {
        Ok(AppStatus {
            version: env!("CARGO_PKG_VERSION"),
            language: Catalogue::preferred(engine).language,
            bridge,
            extension_dir: extension::folder(engine.data_dir()).ok().map(|dir| dir.display().to_string()),
            data_dir: engine.data_dir().display().to_string(),
            notices: engine.notices(),
        })
    })
    .await
}

#[tauri::command]
pub async fn set_bridge(app: AppHandle, on: bool) -> Result<()> {
    switch::turn(&app, on).await
}

#[tauri::command]
pub async fn preferences(engine: Shared<'_>) -> Result<Preferences> {
    blocking(&engine, Engine::preferences).await
}

/// Leaves `bridge_on` as it is: the tray may have switched it since the window read it.
#[tauri::command]
pub async fn set_preferences(app: AppHandle, engine: Shared<'_>, preferences: Preferences) -> Result<()> {
    blocking(&engine, move |engine| {
        engine.set_preferences(&Preferences { bridge_on: engine.preferences()?.bridge_on, ..preferences })
    })
    .await?;
    switch::follow_preferences(&app).await;
    Ok(())
}

#[tauri::command]
pub async fn starts_at_login(app: AppHandle, engine: Shared<'_>) -> Result<bool> {
    blocking(&engine, move |_| login::is_on(&app)).await
}

#[tauri::command]
pub async fn set_start_at_login(app: AppHandle, engine: Shared<'_>, on: bool) -> Result<()> {
    blocking(&engine, move |_| login::turn(&app, on)).await
}

#[tauri::command]
pub async fn checkup(app: AppHandle, engine: Shared<'_>) -> Result<Checkup> {
    let examiner =
        Examiner::App { bridge: app.state::<Switch>().position().await, has_tray_icon: tray::has_icon(&app) };
    blocking(&engine, move |engine| {
        let findings = doctor::examine(Ok(engine), &examiner);
        Ok(codedrop_words::speaking(Catalogue::preferred(engine).language, || codedrop_words::checkup(findings)))
    })
    .await
}

#[tauri::command]
pub async fn clients(engine: Shared<'_>) -> Result<Vec<Client>> {
    blocking(&engine, Engine::clients).await
}

#[tauri::command]
pub async fn revoke_client(engine: Shared<'_>, id: String) -> Result<()> {
    blocking(&engine, move |engine| engine.revoke_client(&id)).await
}

#[tauri::command]
pub async fn reveal(app: AppHandle, engine: Shared<'_>, folder: Folder) -> Result<()> {
    blocking(&engine, move |engine| {
        let path = match folder {
            Folder::Extension => extension::folder(engine.data_dir())?,
            Folder::Data => engine.data_dir().to_owned(),
            Folder::Logs => engine.log_dir(),
        };
        launcher::open(&app, Program::Files, &path, "")
    })
    .await
}

#[tauri::command]
pub async fn quit(app: AppHandle) {
    app.exit(0);
}
