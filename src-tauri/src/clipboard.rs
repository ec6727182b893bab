//! What the global shortcut does: runs the reply that is on the clipboard, and puts the result there.
//!
//! Nothing else in the app reads the clipboard. Each press ends in a notification, since no window need be open.

use codedrop_engine::view::{Error, ErrorCode, Pasted, Purpose, TurnState};
use codedrop_engine::{Engine, Result};
use parking_lot::Mutex;
use tauri::{AppHandle, Manager, async_runtime};
use tauri_plugin_notification::NotificationExt;

use crate::catalogue::Catalogue;

#[derive(Default)]
pub struct Clipboard {
    /// On X11 what a program has copied lasts only as long as its connection, so that is kept.
    system: Mutex<Option<arboard::Clipboard>>,
    /// Held from a press until its result is on the clipboard.
    at_work: Mutex<()>,
}

impl Clipboard {
    fn with<T>(
        &self,
        act: impl FnOnce(&mut arboard::Clipboard) -> std::result::Result<T, arboard::Error>,
    ) -> Result<T> {
        let failed = |error| Error::new(ErrorCode::Io, format!("The clipboard could not be used: {error}"));
        let mut system = self.system.lock();
        let opened = system.take().map_or_else(arboard::Clipboard::new, Ok).map_err(failed)?;
        act(system.insert(opened)).map_err(failed)
    }

    /// A picture or a file counts as no text.
    fn text(&self) -> Result<String> {
        self.with(|system| match system.get_text() {
            Err(arboard::Error::ContentNotAvailable) => Ok(String::new()),
            read => read,
        })
    }
}

/// Does one round, on a thread of its own.
pub fn run_reply(app: &AppHandle) {
    let app = app.clone();
    async_runtime::spawn_blocking(move || {
        let (Some(engine), Some(clipboard)) = (app.try_state::<Engine>(), app.try_state::<Clipboard>()) else { return };
        let catalogue = Catalogue::preferred(&engine);
        let (title, body) = match round(&engine, &clipboard) {
            Ok(None) => return,
            Ok(Some(key)) => (catalogue.text(key), String::new()),
            // Linux desktops read the body as markup, so the cause, which may name a file, goes in the title.
            Err(error) => (error.message, catalogue.explain(error.code)),
        };
        if let Err(error) = app.notification().builder().title(title).body(body).show() {
            tracing::warn!("the notification could not be shown: {error}");
        }
    });
}

/// Gives the key of what to tell the user.
fn round(engine: &Engine, clipboard: &Clipboard) -> Result<Option<&'static str>> {
    let Some(project) = engine.paste_project()? else { return Ok(Some("clipboard.no_chat")) };
    let Some(chat) = engine.paste_chat(&project)? else { return Ok(Some("clipboard.no_chat")) };
    match engine.turns(&chat.conversation)?.pop() {
        Some(last) if last.state == TurnState::Waiting => return engine.show_turn(&last.id).map(|_| None),
        Some(last) if last.state == TurnState::Running => return Ok(Some("clipboard.running")),
        _ => {}
    }
    let Some(_at_work) = clipboard.at_work.try_lock() else { return Ok(Some("clipboard.running")) };

    let text = clipboard.text()?;
    let pasted = match engine.doubt_paste(&project, &text)? {
        Some(doubt) => doubt,
        None if engine.has_calls(&text) => engine.paste_reply(&project, text, false)?,
        // It may be anything that the user has copied, a password too, so it is neither recorded nor replaced.
        None => return Ok(Some("clipboard.no_calls")),
    };
    let (turn, is_repeat) = match pasted {
        Pasted::Started { turn } => (turn, false),
        Pasted::Repeat { turn } => (turn, true),
        _ => return Ok(Some("clipboard.own")),
    };
    let turn = engine.wait_for_turn(&turn)?;
    let outgoing = engine.paste_chat(&project)?.and_then(|chat| chat.outgoing);
    let Some(message) = outgoing.filter(|message| message.after.as_ref() == Some(&turn.id)) else {
        return Ok(Some(if turn.finished { "clipboard.finished" } else { "clipboard.nothing" }));
    };
    clipboard.with(|system| system.set_text(&message.text))?;
    let key = match message.purpose {
        _ if is_repeat => "clipboard.repeat",
        Purpose::Result => "clipboard.result",
        _ => "clipboard.request",
    };
    engine.paste_copied(&project, message)?;
    Ok(Some(key))
}
