//! The commands that the windows call. `ui/src/ipc` is their other half.

mod app;
mod approvals;
mod conversations;
mod history;
mod permissions;
mod projects;
mod services;

use codedrop_engine::{
    Engine,
    view::{Error, ErrorCode},
};
use tauri::ipc::Invoke;

type Result<T> = std::result::Result<T, Error>;
type Shared<'a> = tauri::State<'a, Engine>;

/// Runs a call of the engine, which may wait for the disk, off the threads that serve windows and the bridge.
pub async fn blocking<T: Send + 'static>(
    engine: &Engine,
    work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
) -> Result<T> {
    let engine = engine.clone();
    tauri::async_runtime::spawn_blocking(move || work(&engine))
        .await
        .map_err(|error| Error { code: ErrorCode::Io, message: format!("CodeDrop failed unexpectedly: {error}") })?
}

pub fn handler() -> impl Fn(Invoke) -> bool + Send + Sync + 'static {
    tauri::generate_handler![
        app::status,
        app::set_bridge,
        app::preferences,
        app::set_preferences,
        app::starts_at_login,
        app::set_start_at_login,
        app::checkup,
        app::clients,
        app::revoke_client,
        app::reveal,
        app::quit,
        approvals::approvals,
        approvals::approval,
        approvals::answer,
        approvals::show_approval,
        approvals::wanted_approval,
        approvals::postpone,
        conversations::activity,
        conversations::jobs,
        conversations::stop_job,
        conversations::cancel_turn,
        conversations::conversation,
        conversations::start_conversation,
        conversations::submit,
        conversations::turns,
        conversations::follow_up,
        conversations::reminder,
        history::changes,
        history::change,
        history::preview_rewind,
        history::rewind,
        history::versions,
        history::preview_version,
        history::restore_version,
        history::usage,
        history::trash,
        history::preview_trash,
        history::restore_trash,
        history::empty_trash,
        permissions::permissions,
        permissions::set_mode,
        permissions::add_rule,
        permissions::remove_rule,
        permissions::trust,
        permissions::distrust,
        permissions::explain,
        projects::projects,
        projects::pick_project,
        projects::offer_project,
        projects::remove_project,
        projects::try_sample,
        projects::open_in,
        services::mcp_servers,
        services::restart_mcp_server,
        services::mcp_snippet,
        services::previews,
        services::stop_preview,
        services::open_preview,
        services::model_settings,
        services::set_model_settings,
    ]
}
