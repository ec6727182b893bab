//! The app as a whole: its state, settings and connections.

use codedrop_engine::{
    Engine,
    view::{Client, Language, Notice, Preferences},
};
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager};

use super::{Result, Shared, blocking};
use crate::{
    catalogue::Catalogue,
    extension,
    launcher::{self, Program},
    switch::{self, Position, Switch},
};

#[derive(Serialize)]
pub struct Status {
    version: &'static str,
    language: Language,
    bridge: Position,
    /// Missing if the extension could not be unpacked.
    extension_dir: Option<String>,
    data_dir: String,
    notices: Vec<Notice>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Folder {
    Extension,
    Data,
}

#[tauri::command]
pub async fn status(app: AppHandle, engine: Shared<'_>) -> Result<Status> {
    let bridge = app.state::<Switch>().position().await;
    blocking(&engine, move |engine| {
        Ok(Status {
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
        };
        launcher::open(&app, Program::Files, &path, "")
    })
    .await
}

#[tauri::command]
pub async fn quit(app: AppHandle) {
    app.exit(0);
}
