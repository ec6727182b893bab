//! The desktop shell: the tray, the windows, and the commands by which they reach the engine. No rules live here.
//!
//! `lifecycle` opens the engine, and `relay` carries its events to the `tray`, the approval `dialog` and the web
//! views, which ask again through `ipc`.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod catalogue;
mod dialog;
mod extension;
mod ipc;
mod launcher;
mod lifecycle;
mod relay;
mod switch;
mod tray;
mod windows;

fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, _, _| windows::open_main(app)))
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_shell::init())
        .invoke_handler(ipc::handler())
        .setup(|app| {
            lifecycle::start(app.handle());
            Ok(())
        })
        .build(tauri::generate_context!())?
        .run(lifecycle::on_event);
    Ok(())
}
