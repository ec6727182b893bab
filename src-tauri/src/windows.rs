//! What all windows share, and the main window. Closing a window destroys its web view.

use codedrop_engine::Engine;
use tauri::{AppHandle, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Wry, async_runtime};

const MAIN: &str = "main";

pub fn builder<'a>(app: &'a AppHandle, label: &str, page: &str) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    WebviewWindowBuilder::new(app, label, WebviewUrl::App(page.into()))
        .min_inner_size(560.0, 420.0)
        .prevent_overflow()
        .center()
        .enable_clipboard_access()
        .on_navigation(|url| url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost"))
}

pub fn focus(window: &WebviewWindow) -> tauri::Result<()> {
    window.unminimize()?;
    window.show()?;
    window.set_focus()
}

/// For event handlers: on Windows, making a window on the main thread deadlocks.
pub fn open_main(app: &AppHandle) {
    if app.try_state::<Engine>().is_some() {
        let app = app.clone();
        async_runtime::spawn_blocking(move || show_main(&app));
    }
}

pub fn show_main(app: &AppHandle) {
    let shown = match app.get_webview_window(MAIN) {
        Some(window) => focus(&window),
        None => builder(app, MAIN, "index.html").title("CodeDrop").inner_size(1120.0, 740.0).build().map(drop),
    };
    if let Err(error) = shown {
        tracing::error!("the main window could not be shown: {error}");
    }
}
