//! What all windows share, and the main window. Closing a window destroys its web view.

use codedrop_engine::Engine;
use tauri::{
    AppHandle, LogicalPosition, LogicalSize, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Wry,
    async_runtime,
};

const MAIN: &str = "main";
const SMALLEST: LogicalSize<f64> = LogicalSize::new(560.0, 420.0);
/// Room for a title bar and a frame, whose size is not known before a window is shown.
const FRAME: f64 = 48.0;

/// Starts a window that can show only the app's own pages.
pub fn builder<'a>(app: &'a AppHandle, label: &str, page: &str) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    WebviewWindowBuilder::new(app, label, WebviewUrl::App(page.into()))
        .min_inner_size(SMALLEST.width, SMALLEST.height)
        .prevent_overflow()
        .center()
        .enable_clipboard_access()
        .on_navigation(|url| url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost"))
}

/// Gives a window that is not yet shown another size, in the middle of the screen.
pub fn resize(window: &WebviewWindow, size: LogicalSize<f64>) -> tauri::Result<()> {
    place(window, size, |spare| LogicalPosition::new(spare.width / 2.0, spare.height / 2.0))
}

/// Makes a window that is not yet shown as small as can be, in the lower left corner: far from a browser's toolbar,
/// its popups and the top of its page.
pub fn put_aside(window: &WebviewWindow) -> tauri::Result<()> {
    place(window, SMALLEST, |spare| LogicalPosition::new(0.0, (spare.height - FRAME).max(0.0)))
}

/// `offset` is given the room that a window of `size` leaves on the screen.
fn place(
    window: &WebviewWindow,
    size: LogicalSize<f64>,
    offset: impl Fn(LogicalSize<f64>) -> LogicalPosition<f64>,
) -> tauri::Result<()> {
    window.set_size(size)?;
    // `center` would go by the old size, since an unseen window learns its new one late.
    let Some(screen) = window.current_monitor()?.or(window.primary_monitor()?) else { return Ok(()) };
    let corner = screen.work_area().position.to_logical::<f64>(screen.scale_factor());
    let room = screen.work_area().size.to_logical::<f64>(screen.scale_factor());
    let offset = offset(LogicalSize::new((room.width - size.width).max(0.0), (room.height - size.height).max(0.0)));
    window.set_position(LogicalPosition::new(corner.x + offset.x, corner.y + offset.y))
}

pub fn focus(window: &WebviewWindow) -> tauri::Result<()> {
    window.unminimize()?;
    window.show()?;
    window.set_focus()
}

/// Shows the main window from another thread. Event handlers need that, since on Windows making a window on the main
/// thread deadlocks.
pub fn open_main(app: &AppHandle) {
    if app.try_state::<Engine>().is_some() {
        let app = app.clone();
        async_runtime::spawn_blocking(move || show_main(&app));
    }
}

/// Raises the main window, or makes it.
pub fn show_main(app: &AppHandle) {
    let shown = match app.get_webview_window(MAIN) {
        Some(window) => focus(&window),
        None => builder(app, MAIN, "index.html").title("CodeDrop").inner_size(1120.0, 740.0).build().map(drop),
    };
    if let Err(error) = shown {
        tracing::error!("the main window could not be shown: {error}");
    }
}
