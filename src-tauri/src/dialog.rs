//! The approval dialog: one window that shows the waiting questions one at a time.
//!
//! A web view takes most of a second to start, so while a chat is at work the next dialog waits unseen.

use std::collections::HashSet;
use std::time::Duration;

use codedrop_engine::{
    Engine,
    view::{ApprovalHead, Question},
};
use tauri::{AppHandle, Manager, Webview, WebviewWindow, WindowEvent, async_runtime};
use tauri_plugin_notification::NotificationExt;
use tokio::{sync::Mutex, time::Instant};

use crate::{catalogue::Catalogue, dialog_size, relay, windows};

/// How long after a request or a turn an unseen dialog is worth its memory.
const UNSEEN_TIMEOUT: Duration = Duration::from_secs(5 * 60);

/// The dialog's window, which is absent, loaded but unseen, or shown.
///
/// It holds no question: the engine does, and the page asks for them. So the window can be closed at any time, and
/// `relay` only tells this module when one should be made ready, raised or destroyed.
#[derive(Default)]
pub struct Dialog(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each window gets a new label, since a destroyed one holds on to its own for a while.
    generation: u64,
    /// Set while the window has not been shown: when to give it up.
    unseen_until: Option<Instant>,
    /// The waiting approvals for which the dialog has been raised already.
    announced: HashSet<String>,
    /// The approval that the user asked to see, until the page has taken it.
    wanted: Option<String>,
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
        let was_unseen = self.unseen_until.take().is_some();
        let window = match self.window(app) {
            Some(window) if was_unseen => window,
            Some(window) if take_keyboard => return windows::focus(&window),
            Some(window) => return window.set_always_on_top(!window.is_focused()?),
            None => self.build(app, take_keyboard)?,
        };
        let engine = app.state::<Engine>();
        // Only a request to pair has no project. Its code must be compared with the one in the browser.
        if engine.approvals().iter().all(|head| head.project.is_none()) {
            log_failure(dialog_size::put_aside(&window));
        } else {
            log_failure(dialog_size::apply(&window, needs_room(&engine)));
        }
        log_failure(window.set_title(&Catalogue::preferred(&engine).text("approval.window")));
        log_failure(window.set_always_on_top(!take_keyboard));
        if take_keyboard { windows::focus(&window) } else { window.show() }
    }

    /// Makes a window that is not yet shown.
    fn build(&mut self, app: &AppHandle, take_keyboard: bool) -> tauri::Result<WebviewWindow> {
        self.generation += 1;
        let size = dialog_size::preferred(&app.state::<Engine>(), true);
        let window = windows::builder(app, &self.label(), "approval.html")
            .inner_size(size.width, size.height)
            .focused(take_keyboard)
            .visible(false)
            .build()?;
        let own = window.clone();
        window.on_window_event(move |event| {
            if matches!(event, WindowEvent::Focused(true)) {
                log_failure(own.set_always_on_top(false));
                // A web view that opened without the keyboard gets no key until something focuses it.
                log_failure(AsRef::<Webview>::as_ref(&own).set_focus());
            } else if matches!(event, WindowEvent::CloseRequested { .. }) {
                log_failure(dialog_size::remember(&own));
            }
        });
        Ok(window)
    }

    fn close(&mut self, app: &AppHandle) -> tauri::Result<()> {
        self.unseen_until = None;
        let Some(window) = self.window(app) else { return Ok(()) };
        self.generation += 1;
        log_failure(dialog_size::remember(&window));
        window.destroy()
    }
}

/// Opens the dialog for a new approval, and closes it after the last.
pub async fn follow_approvals(app: &AppHandle) {
    let mut state = app.state::<Dialog>().inner().0.lock().await;
    let waiting = app.state::<Engine>().approvals();
    let announced = std::mem::replace(&mut state.announced, waiting.iter().map(|head| head.id.clone()).collect());
    if let Some(new) = waiting.iter().rfind(|head| !announced.contains(&head.id)) {
        log_failure(state.raise(app, false));
        notify(app, new);
    } else if waiting.is_empty() && state.unseen_until.is_none() {
        log_failure(state.close(app));
    }
}

/// Has an unseen dialog ready, because a question may come soon.
pub async fn prepare(app: &AppHandle) {
    let mut state = app.state::<Dialog>().inner().0.lock().await;
    if state.unseen_until.is_none() {
        let is_in_use = !state.announced.is_empty() || state.window(app).is_some();
        if is_in_use {
            return;
        }
        if let Err(error) = state.build(app, false) {
            return log_failure(Err(error));
        }
        async_runtime::spawn(give_up_unseen(app.clone(), state.generation));
    }
    state.unseen_until = Some(Instant::now() + UNSEEN_TIMEOUT);
}

async fn give_up_unseen(app: AppHandle, generation: u64) {
    loop {
        let mut state = app.state::<Dialog>().inner().0.lock().await;
        let Some(until) = state.unseen_until.filter(|_| state.generation == generation) else { return };
        if until <= Instant::now() {
            return log_failure(state.close(&app));
        }
        drop(state);
        tokio::time::sleep_until(until).await;
    }
}

/// Shows `approval` and gives the dialog the keyboard, because the user asked for it.
pub async fn focus(app: &AppHandle, approval: String) {
    let mut state = app.state::<Dialog>().inner().0.lock().await;
    if app.state::<Engine>().approvals().iter().any(|head| head.id == approval) {
        state.wanted = Some(approval);
        log_failure(state.raise(app, true));
        relay::emit(app, "refresh", ());
    }
}

/// Gives the approval that the user last asked to see, once.
pub async fn take_wanted(app: &AppHandle) -> Option<String> {
    app.state::<Dialog>().0.lock().await.wanted.take()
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

fn log_failure(outcome: tauri::Result<()>) {
    if let Err(error) = outcome {
        tracing::error!("the approval dialog did not follow: {error}");
    }
}
