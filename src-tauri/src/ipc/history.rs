//! Backups and the trash.

use codedrop_engine::view::{
    ChangeDetail, ChangeId, ChangeSummary, FileDiff, FileVersion, Rewind, RewindChoice, RewindPreview, TrashItem, Usage,
};

use super::{Result, Shared, blocking};

#[tauri::command]
pub async fn changes(
    engine: Shared<'_>,
    project: String,
    before: Option<ChangeId>,
    limit: usize,
) -> Result<Vec<ChangeSummary>> {
    blocking(&engine, move |engine| engine.changes(&project, before, limit)).await
}

#[tauri::command]
pub async fn change(engine: Shared<'_>, project: String, id: ChangeId) -> Result<ChangeDetail> {
    blocking(&engine, move |engine| engine.change(&project, id)).await
}

#[tauri::command]
pub async fn preview_rewind(engine: Shared<'_>, project: String, rewind: Rewind) -> Result<RewindPreview> {
    blocking(&engine, move |engine| engine.preview_rewind(&project, &rewind)).await
}

#[tauri::command]
pub async fn rewind(
    engine: Shared<'_>,
    project: String,
    rewind: Rewind,
    choice: RewindChoice,
) -> Result<Vec<ChangeSummary>> {
    blocking(&engine, move |engine| engine.rewind(&project, &rewind, &choice)).await
}

#[tauri::command]
pub async fn versions(engine: Shared<'_>, project: String, path: String) -> Result<Vec<FileVersion>> {
    blocking(&engine, move |engine| engine.versions(&project, &path)).await
}

#[tauri::command]
pub async fn preview_version(engine: Shared<'_>, project: String, path: String, hash: String) -> Result<Vec<FileDiff>> {
    blocking(&engine, move |engine| engine.preview_version(&project, &path, &hash)).await
}

#[tauri::command]
pub async fn restore_version(engine: Shared<'_>, project: String, path: String, hash: String) -> Result<()> {
    blocking(&engine, move |engine| engine.restore_version(&project, &path, &hash)).await
}

#[tauri::command]
pub async fn usage(engine: Shared<'_>, project: String) -> Result<Usage> {
    blocking(&engine, move |engine| engine.usage(&project)).await
}

#[tauri::command]
pub async fn trash(engine: Shared<'_>, project: String) -> Result<Vec<TrashItem>> {
    blocking(&engine, move |engine| engine.trash(&project)).await
}

#[tauri::command]
pub async fn preview_trash(engine: Shared<'_>, project: String, item: String) -> Result<Vec<FileDiff>> {
    blocking(&engine, move |engine| engine.preview_trash(&project, &item)).await
}

#[tauri::command]
pub async fn restore_trash(engine: Shared<'_>, project: String, item: String, to: Option<String>) -> Result<()> {
    blocking(&engine, move |engine| engine.restore_trash(&project, &item, to.as_deref())).await
}

#[tauri::command]
pub async fn empty_trash(engine: Shared<'_>, project: String, item: Option<String>) -> Result<()> {
    blocking(&engine, move |engine| engine.empty_trash(&project, item.as_deref())).await
}
