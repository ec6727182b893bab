//! The user's projects.

use std::path::Path;

use codedrop_engine::{Engine, view::Project};
use tauri::{AppHandle, WebviewWindow};

use super::{Result, Shared, blocking};
use crate::{
    catalogue::Catalogue,
    launcher::{self, Program},
};

#[tauri::command]
pub async fn projects(engine: Shared<'_>) -> Result<Vec<Project>> {
    blocking(&engine, Engine::projects).await
}

/// Adds the folder that the user picks. A window never names the path of a new project.
#[tauri::command]
pub async fn pick_project(window: WebviewWindow, engine: Shared<'_>) -> Result<Option<Project>> {
    let title = Catalogue::preferred(&engine).text("shell.pick_folder");
    let picked = rfd::AsyncFileDialog::new().set_title(title).set_parent(&window).pick_folder();
    let Some(folder) = picked.await else { return Ok(None) };
    blocking(&engine, move |engine| engine.add_project(folder.path())).await.map(Some)
}

/// Adds a project in which only the terminal has worked.
#[tauri::command]
pub async fn offer_project(engine: Shared<'_>, id: String) -> Result<Project> {
    blocking(&engine, move |engine| engine.add_project(Path::new(&engine.project(&id)?.root))).await
}

#[tauri::command]
pub async fn remove_project(engine: Shared<'_>, id: String) -> Result<()> {
    blocking(&engine, move |engine| engine.remove_project(&id)).await
}

#[tauri::command]
pub async fn try_sample(engine: Shared<'_>) -> Result<Project> {
    blocking(&engine, Engine::try_sample).await
}

#[tauri::command]
pub async fn open_in(
    app: AppHandle,
    engine: Shared<'_>,
    program: Program,
    project: String,
    path: String,
) -> Result<()> {
    blocking(&engine, move |engine| {
        launcher::open(&app, program, &engine.locate(&project, &path)?, &engine.preferences()?.editor)
    })
    .await
}
