//! The questions that wait for the user.

use codedrop_engine::view::{Answer, Approval, ApprovalHead};
use tauri::{AppHandle, Manager, WebviewWindow};

use super::{Result, Shared, blocking};
use crate::dialog::{self, Dialog};

#[tauri::command]
pub async fn approvals(engine: Shared<'_>) -> Result<Vec<ApprovalHead>> {
    blocking(&engine, |engine| Ok(engine.approvals())).await
}

#[tauri::command]
pub async fn approval(engine: Shared<'_>, id: String) -> Result<Approval> {
    blocking(&engine, move |engine| engine.approval(&id)).await
}

#[tauri::command]
pub async fn answer(engine: Shared<'_>, id: String, revision: u64, answer: Answer) -> Result<()> {
    blocking(&engine, move |engine| engine.answer(&id, revision, answer)).await
}

#[tauri::command]
pub async fn show_approval(app: AppHandle, id: String) {
    dialog::focus(&app, id).await;
}

#[tauri::command]
pub async fn wanted_approval(app: AppHandle) -> Option<String> {
    app.state::<Dialog>().take_wanted().await
}

/// Closes the dialog and leaves its questions waiting.
#[tauri::command]
pub async fn postpone(window: WebviewWindow) -> tauri::Result<()> {
    window.close()
}
