//! The desktop shell: the tray, the windows, and the commands by which they reach the engine. The engine decides what may happen.
//!
//! `lifecycle` opens the engine, and `relay` carries its events to the `tray`, the approval `dialog` and the web
//! views, which ask again through `ipc`.
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod arguments;
mod catalogue;
mod clipboard;
mod cloudflared;
mod connector;
mod dialog;
mod dialog_size;
mod extension;
mod ipc;
mod launcher;
mod lifecycle;
mod login;
mod relay;
mod shortcut;
mod switch;
mod tasks;
mod tray;
mod windows;

use arguments::Arguments;
use clap::Parser;
use codedrop_engine::{Options, logs};

fn main() -> anyhow::Result<()> {
    let Arguments { hidden, .. } = Arguments::parse();
    logs::start(logs::Role::App, &Options::default());
    tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, words, _| match Arguments::try_parse_from(words) {
            Ok(second) if second.run_clipboard => clipboard::run_reply(app),
            Ok(second) if second.hidden => {}
            _ => windows::open_main(app),
        }))
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_shell::init())
        .invoke_handler(ipc::handler())
        .setup(move |app| {
            lifecycle::start(app.handle(), hidden);
            Ok(())
        })
        .build(tauri::generate_context!())?
        .run(lifecycle::on_event);
    Ok(())
}
