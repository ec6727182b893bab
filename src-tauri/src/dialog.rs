//! The approval dialog: one window that shows the waiting questions one at a time.

use std::collections::HashSet;

use codedrop_engine::{
    Engine,
    view::{ApprovalHead, Question},
};
use tauri::{AppHandle, Manager, WebviewWindow, WindowEvent};
use tauri_plugin_notification::NotificationExt;
use tokio::sync::Mutex;

use crate::{catalogue::Catalogue, relay, windows};

#[derive(Default)]
pub struct Dialog(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each window gets a new label, since a destroyed one holds on to its own for a while.
    generation: u64,
    announced: HashSet<String>,
    wanted: Option<String>,
}

impl Dialog {
    /// The approval that the user last asked to see, given once.
    pub async fn take_wanted(&self) -> Option<String> {
        self.0.lock().await.wanted.take()
    }
}

impl State {
    fn label(&self) -> String {
        format!("approval-{}", self.generation)
    }

    fn window(&self, app: &AppHandle) -> Option<WebviewWindow> {
        app.get_webview_window(&self.label())
    }

    /// Brings the dialog to the front. Without the keyboard, only staying on top does that: until the user turns to it.
    fn raise(&mut self, app: &AppHandle, take_keyboard: bool) -> tauri::Result<()> {
        if let Some(window) = self.window(app) {
            return if take_keyboard {
                windows::focus(&window)
            } else {
                window.set_always_on_top(!window.is_focused()?)
            };
        }
        self.generation += 1;
        let (width, height) = if needs_room(&app.state::<Engine>()) { (1040.0, 740.0) } else { (720.0, 480.0) };
        let window = windows::builder(app, &self.label(), "approval.html")
            .title(Catalogue::preferred(&app.state::<Engine>()).text("approval.window"))
            .inner_size(width, height)
            .focused(take_keyboard)
            .always_on_top(!take_keyboard)
            .build()?;
        window.clone().on_window_event(move |event| {
            if matches!(event, WindowEvent::Focused(true)) {
                report(window.set_always_on_top(false));
            }
        });
        Ok(())
    }

    fn close(&mut self, app: &AppHandle) -> tauri::Result<()> {
        let Some(window) = self.window(app) else { return Ok(()) };
        self.generation += 1;
        window.destroy()
    }
}

/// Opens the dialog for a new approval, and closes it after the last.
pub async fn follow_approvals(app: &AppHandle) {
    let mut state = app.state::<Dialog>().inner().0.lock().await;
    let waiting = app.state::<Engine>().approvals();
    let announced = std::mem::replace(&mut state.announced, waiting.iter().map(|head| head.id.clone()).collect());
    if let Some(new) = waiting.iter().rfind(|head| !announced.contains(&head.id)) {
        report(state.raise(app, false));
        notify(app, new);
    } else if waiting.is_empty() {
        report(state.close(app));
    }
}

/// Shows `approval` and gives the dialog the keyboard, because the user asked for it.
pub async fn focus(app: &AppHandle, approval: String) {
    let mut state = app.state::<Dialog>().inner().0.lock().await;
    if app.state::<Engine>().approvals().iter().any(|head| head.id == approval) {
        state.wanted = Some(approval);
        report(state.raise(app, true));
        relay::emit(app, "refresh", ());
    }
}

/// Whether a waiting question has a diff or a plan. Any other gets a small window, which hides less of the chat.
fn needs_room(engine: &Engine) -> bool {
    engine.approvals().iter().filter_map(|head| engine.approval(&head.id).ok()).any(|approval| {
        match approval.question {
            Question::Step { step } => !step.files.is_empty(),
            Question::Plan { .. } | Question::Undo { .. } => true,
            Question::Pair { .. } => false,
        }
    })
}

fn notify(app: &AppHandle, head: &ApprovalHead) {
    let catalogue = Catalogue::preferred(&app.state::<Engine>());
    // Linux desktops read the body as markup, so names go in the title.
    let notification = app.notification().builder().title(catalogue.headline(head));
    if let Err(error) = notification.body(catalogue.text("shell.waiting")).show() {
        tracing::warn!("the notification could not be shown: {error}");
    }
}

fn report(outcome: tauri::Result<()>) {
    if let Err(error) = outcome {
        tracing::error!("the approval dialog did not follow: {error}");
    }
}
