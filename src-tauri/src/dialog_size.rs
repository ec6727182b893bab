//! The size of the approval dialog, which is the one that the user last left it at.

use std::sync::atomic::{AtomicBool, Ordering};

use codedrop_engine::Engine;
use tauri::{LogicalSize, Manager, WebviewWindow};

use crate::windows;

/// Whether the dialog that is shown was opened large. There is only ever one.
static IS_LARGE: AtomicBool = AtomicBool::new(true);
/// Whether it was put aside, at a size that is not the user's.
static IS_ASIDE: AtomicBool = AtomicBool::new(false);

/// A diff or a plan gets a large window, and any other question a small one. Each keeps a size of its own.
fn name_and_default(is_large: bool) -> (&'static str, LogicalSize<f64>) {
    if is_large { ("large", LogicalSize::new(1040.0, 740.0)) } else { ("small", LogicalSize::new(720.0, 480.0)) }
}

pub fn preferred(engine: &Engine, is_large: bool) -> LogicalSize<f64> {
    let (name, default) = name_and_default(is_large);
    engine.window_size(name).ok().flatten().map_or(default, LogicalSize::from)
}

/// Sizes a dialog that was built large, and is about to be shown.
pub fn apply(window: &WebviewWindow, is_large: bool) -> tauri::Result<()> {
    IS_LARGE.store(is_large, Ordering::SeqCst);
    IS_ASIDE.store(false, Ordering::SeqCst);
    if is_large { Ok(()) } else { windows::resize(window, preferred(&window.state::<Engine>(), false)) }
}

/// Puts a dialog that is about to be shown where it covers least of a browser.
pub fn put_aside(window: &WebviewWindow) -> tauri::Result<()> {
    IS_ASIDE.store(true, Ordering::SeqCst);
    windows::put_aside(window)
}

/// Keeps the size of a dialog that is about to close.
pub fn remember(window: &WebviewWindow) -> tauri::Result<()> {
    if IS_ASIDE.load(Ordering::SeqCst) || !window.is_visible()? || window.is_minimized()? {
        return Ok(());
    }
    let size: LogicalSize<u32> = window.inner_size()?.to_logical(window.scale_factor()?);
    let (name, _) = name_and_default(IS_LARGE.load(Ordering::SeqCst));
    if let Err(error) = window.state::<Engine>().set_window_size(name, size.into()) {
        tracing::warn!("the dialog's size could not be kept: {error}");
    }
    Ok(())
}
