//! The approval dialog: one window that shows the waiting questions one at a time.
//!
//! A web view takes most of a second to start, so while a chat is at work the next dialog waits unseen.

use std::collections::HashSet;
use std::time::Duration;

use codedrop_engine::{
    Engine,
    view::{ApprovalHead, Question},
};
use tauri::{AppHandle, LogicalSize, Manager, Webview, WebviewWindow, WindowEvent, async_runtime};
use tauri_plugin_notification::NotificationExt;
use tokio::{sync::Mutex, time::Instant};

use crate::{catalogue::Catalogue, relay, windows};

/// How long after a request or a turn an unseen dialog is worth its memory.
const READY_FOR: Duration = Duration::from_secs(5 * 60);
const LARGE: LogicalSize<f64> = LogicalSize::new(1040.0, 740.0);
const SMALL: LogicalSize<f64> = LogicalSize::new(720.0, 480.0);

#[derive(Default)]
pub struct Dialog(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each window gets a new label, since a destroyed one holds on to its own for a while.
    generation: u64,
    /// Set while the window has not been shown: when to give it up.
    unseen_until: Option<Instant>,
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
        let window = match (self.window(app), self.unseen_until.take()) {
            (Some(window), None) if take_keyboard => return windows::focus(&window),
            (Some(window), None) => return window.set_always_on_top(!window.is_focused()?),
            (Some(window), Some(_)) => window,
            (None, _) => self.build(app, take_keyboard)?,
        };
        let engine = app.state::<Engine>();
        if !needs_room(&engine) {
            report(windows::resize(&window, SMALL));
        }
        report(window.set_title(&Catalogue::preferred(&engine).text("approval.window")));
        report(window.set_always_on_top(!take_keyboard));
        if take_keyboard { windows::focus(&window) } else { window.show() }
    }

    /// Makes a window that is not yet shown.
    fn build(&mut self, app: &AppHandle, take_keyboard: bool) -> tauri::Result<WebviewWindow> {
        self.generation += 1;
        let window = windows::builder(app, &self.label(), "approval.html")
            .inner_size(LARGE.width, LARGE.height)
            .focused(take_keyboard)
            .visible(false)
            .build()?;
        let own = window.clone();
        window.on_window_event(move |event| {
            if matches!(event, WindowEvent::Focused(true)) {
                report(own.set_always_on_top(false));
                // A web view that opened without the keyboard gets no key until something focuses it.
                report(AsRef::<Webview>::as_ref(&own).set_focus());
            }
        });
        Ok(window)
    }

    fn close(&mut self, app: &AppHandle) -> tauri::Result<()> {
        self.unseen_until = None;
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
    } else if waiting.is_empty() && state.unseen_until.is_none() {
        report(state.close(app));
    }
}

/// Has an unseen dialog ready, because a question may come soon.
pub async fn prepare(app: &AppHandle) {
    let mut state = app.state::<Dialog>().inner().0.lock().await;
    if state.unseen_until.is_none() {
        if !state.announced.is_empty() || state.window(app).is_some() {
            return;
        } else if let Err(error) = state.build(app, false) {
            return report(Err(error));
        }
        async_runtime::spawn(give_up_unseen(app.clone(), state.generation));
    }
    state.unseen_until = Some(Instant::now() + READY_FOR);
}

async fn give_up_unseen(app: AppHandle, generation: u64) {
    loop {
        let mut state = app.state::<Dialog>().inner().0.lock().await;
        let Some(until) = state.unseen_until.filter(|_| state.generation == generation) else { return };
        if until <= Instant::now() {
            return report(state.close(&app));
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
