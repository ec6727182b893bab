//! MCP servers, previews and the terminal agent's model.

use codedrop_engine::view::{Error, ErrorCode, McpServer, ModelSettings, Preview};
use tauri::AppHandle;

use super::{Result, Shared, blocking};
use crate::launcher;

#[tauri::command]
pub async fn mcp_servers(engine: Shared<'_>, project: String) -> Result<Vec<McpServer>> {
    blocking(&engine, move |engine| engine.mcp_servers(&project)).await
}

#[tauri::command]
pub async fn restart_mcp_server(engine: Shared<'_>, project: String, name: String) -> Result<()> {
    blocking(&engine, move |engine| engine.restart_mcp_server(&project, &name).map(drop)).await
}

#[tauri::command]
pub async fn mcp_snippet(engine: Shared<'_>, project: String) -> Result<String> {
    blocking(&engine, move |engine| engine.mcp_snippet(&project)).await
}

#[tauri::command]
pub async fn previews(engine: Shared<'_>, project: String) -> Result<Vec<Preview>> {
    blocking(&engine, move |engine| Ok(engine.previews(&project))).await
}

#[tauri::command]
pub async fn stop_preview(engine: Shared<'_>, project: String) -> Result<()> {
    blocking(&engine, move |engine| {
        engine.stop_preview(&project);
        Ok(())
    })
    .await
}

/// Only the address of a running preview is ever opened.
#[tauri::command]
pub async fn open_preview(app: AppHandle, engine: Shared<'_>, project: String, url: String) -> Result<()> {
    blocking(&engine, move |engine| {
        let preview = engine.previews(&project).into_iter().find(|preview| preview.url == url);
        let preview = preview.ok_or_else(|| Error::new(ErrorCode::NotFound, "That preview has ended."))?;
        launcher::browse(&app, &preview.url, engine.data_dir())
    })
    .await
}

#[tauri::command]
pub async fn model_settings(engine: Shared<'_>) -> Result<ModelSettings> {
    blocking(&engine, |engine| engine.model_settings()).await
}

#[tauri::command]
pub async fn set_model_settings(engine: Shared<'_>, settings: ModelSettings, key: Option<String>) -> Result<()> {
    blocking(&engine, move |engine| engine.set_model_settings(&settings, key.as_deref()).map(drop)).await
}
