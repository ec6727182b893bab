//! A project's mode, rules and trust.

use codedrop_engine::view::{Decision, Mode, Permissions, Trial, Verdict};

use super::{Result, Shared, blocking};

#[tauri::command]
pub async fn permissions(engine: Shared<'_>, project: String) -> Result<Permissions> {
    blocking(&engine, move |engine| engine.permissions(&project)).await
}

#[tauri::command]
pub async fn set_mode(engine: Shared<'_>, project: String, mode: Option<Mode>) -> Result<()> {
    blocking(&engine, move |engine| engine.set_mode(&project, mode)).await
}

#[tauri::command]
pub async fn add_rule(engine: Shared<'_>, project: String, verdict: Verdict, rule: String) -> Result<()> {
    blocking(&engine, move |engine| engine.add_rule(&project, verdict, &rule)).await
}

#[tauri::command]
pub async fn remove_rule(engine: Shared<'_>, project: String, id: i64) -> Result<()> {
    blocking(&engine, move |engine| engine.remove_rule(&project, id)).await
}

#[tauri::command]
pub async fn trust(engine: Shared<'_>, project: String, fingerprint: String) -> Result<()> {
    blocking(&engine, move |engine| engine.trust(&project, &fingerprint)).await
}

#[tauri::command]
pub async fn distrust(engine: Shared<'_>, project: String) -> Result<()> {
    blocking(&engine, move |engine| engine.distrust(&project)).await
}

#[tauri::command]
pub async fn explain(engine: Shared<'_>, project: String, trial: Trial) -> Result<Decision> {
    blocking(&engine, move |engine| engine.explain(&project, &trial)).await
}
