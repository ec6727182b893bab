//! The global shortcut for copy and paste.
//!
//! The keys are held only while a conversation by copy and paste is open, so that other programs have them otherwise,
//! and because listening on X11 wakes twenty times a second. A new setting is tried at once all the same.

use std::cell::RefCell;

use codedrop_engine::Engine;
use codedrop_engine::view::{Error, ErrorCode, ShortcutState};
use global_hotkey::hotkey::{HotKey, Modifiers};
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};

use crate::{clipboard, relay};

/// How the last try to register the keys ended.
#[derive(Default)]
pub struct Shortcut(Mutex<ShortcutState>);

/// The setting, and whether a conversation is open.
#[derive(PartialEq, Eq)]
struct Wanted {
    keys: String,
    is_needed: bool,
}

struct Registration {
    manager: GlobalHotKeyManager,
    hotkey: HotKey,
}

impl Drop for Registration {
    fn drop(&mut self) {
        if let Err(error) = self.manager.unregister(self.hotkey) {
            tracing::warn!("the shortcut was not given back: {error}");
        }
    }
}

thread_local! {
    /// Windows and macOS tell of keys only on the main thread, so that one registers them.
    static FOLLOWED: RefCell<Option<(Wanted, Option<Registration>)>> = const { RefCell::new(None) };
}

pub fn listen(app: &AppHandle) {
    let listening = app.clone();
    GlobalHotKeyEvent::set_event_handler(Some(move |event: GlobalHotKeyEvent| {
        if event.state == HotKeyState::Pressed {
            clipboard::run_reply(&listening);
        }
    }));
    follow(app);
}

pub fn state(app: &AppHandle) -> ShortcutState {
    app.state::<Shortcut>().0.lock().clone()
}

/// Takes the keys or gives them back, as the setting and the open conversations say.
pub fn follow(app: &AppHandle) {
    let engine = app.state::<Engine>();
    let keys = engine.preferences().unwrap_or_default().paste_shortcut;
    let wanted = Wanted { keys, is_needed: engine.paste_project().is_ok_and(|project| project.is_some()) };
    let own = app.clone();
    if let Err(error) = app.run_on_main_thread(move || apply(&own, wanted)) {
        tracing::warn!("the shortcut did not follow its setting: {error}");
    }
}

fn apply(app: &AppHandle, wanted: Wanted) {
    // Keys that another program had are tried again, since it may have ended.
    let is_taken = matches!(state(app), ShortcutState::Taken { .. });
    if !is_taken && FOLLOWED.with_borrow(|followed| followed.as_ref().is_some_and(|(old, _)| *old == wanted)) {
        return;
    }
    FOLLOWED.set(None);
    let (outcome, registration) = match register(&wanted.keys) {
        Ok(registration) => (ShortcutState::On { keys: wanted.keys.clone() }, wanted.is_needed.then_some(registration)),
        Err(outcome) => (outcome, None),
    };
    FOLLOWED.set(Some((wanted, registration)));
    *app.state::<Shortcut>().0.lock() = outcome;
    relay::emit(app, "refresh", ());
}

fn register(keys: &str) -> Result<Registration, ShortcutState> {
    let is_wayland = cfg!(target_os = "linux") && std::env::var_os("WAYLAND_DISPLAY").is_some_and(|it| !it.is_empty());
    if keys.is_empty() {
        return Err(ShortcutState::Off);
    } else if is_wayland {
        // Registering would succeed there, and work only over the windows of X11 programs.
        return Err(ShortcutState::Unsupported);
    }
    // Without one of these, the shortcut would take a key that people type.
    let is_command = |hotkey: &HotKey| hotkey.mods.intersects(Modifiers::CONTROL | Modifiers::ALT | Modifiers::META);
    let hotkey = keys.parse().ok().filter(is_command).ok_or_else(|| ShortcutState::Invalid { keys: keys.into() })?;
    let failed = |error| match error {
        global_hotkey::Error::AlreadyRegistered(_) => ShortcutState::Taken { keys: keys.into() },
        other => ShortcutState::Failed { error: Error::new(ErrorCode::Io, other.to_string()) },
    };
    let manager = GlobalHotKeyManager::new().map_err(failed)?;
    manager.register(hotkey).map_err(failed)?;
    Ok(Registration { manager, hotkey })
}
