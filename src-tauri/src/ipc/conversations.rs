//! What conversations have done, their commands, and the Copy and paste door.

use codedrop_engine::view::{Activity, ConversationInfo, Door, Job, NewConversation, Opening, Reply, Turn};

use super::{Result, Shared, blocking};

#[tauri::command]
pub async fn activity(engine: Shared<'_>, project: String, before: Option<i64>, limit: usize) -> Result<Vec<Activity>> {
    blocking(&engine, move |engine| engine.activity(&project, before, limit)).await
}

#[tauri::command]
pub async fn jobs(engine: Shared<'_>, project: String) -> Result<Vec<Job>> {
    blocking(&engine, move |engine| Ok(engine.jobs(&project))).await
}

#[tauri::command]
pub async fn stop_job(engine: Shared<'_>, id: String) -> Result<()> {
    blocking(&engine, move |engine| engine.stop_job(&id)).await
}

#[tauri::command]
pub async fn cancel_turn(engine: Shared<'_>, id: String) -> Result<Turn> {
    blocking(&engine, move |engine| engine.cancel_turn(&id)).await
}

#[tauri::command]
pub async fn conversation(engine: Shared<'_>, id: String) -> Result<ConversationInfo> {
    blocking(&engine, move |engine| engine.conversation(&id)).await
}

#[tauri::command]
pub async fn start_conversation(engine: Shared<'_>, start: NewConversation) -> Result<Opening> {
    blocking(&engine, move |engine| engine.start_conversation(Door::Paste, start)).await
}

#[tauri::command]
pub async fn submit(engine: Shared<'_>, conversation: String, reply: Reply) -> Result<Turn> {
    blocking(&engine, move |engine| engine.submit(&conversation, reply)).await
}

#[tauri::command]
pub async fn turns(engine: Shared<'_>, conversation: String) -> Result<Vec<Turn>> {
    blocking(&engine, move |engine| engine.turns(&conversation)).await
}

#[tauri::command]
pub async fn follow_up(engine: Shared<'_>, conversation: String, request: String) -> Result<String> {
    blocking(&engine, move |engine| engine.follow_up(&conversation, &request)).await
}

#[tauri::command]
pub async fn reminder(engine: Shared<'_>, conversation: String) -> Result<String> {
    blocking(&engine, move |engine| engine.reminder(&conversation)).await
}
