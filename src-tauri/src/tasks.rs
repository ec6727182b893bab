//! Tells the user that a task has ended, and opens its page when they ask for it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use codedrop_engine::{
    Engine,
    view::{Error, ErrorCode, Task},
};
use tauri::{AppHandle, Manager, async_runtime};
use tauri_plugin_notification::NotificationExt;

use crate::{catalogue::Catalogue, relay, windows};

/// The key under which a notification carries the id of its task.
const TASK: &str = "task";

#[derive(Default)]
struct State {
    /// The task that the user asked to see, until the main window has taken it. That window may not exist yet.
    wanted: Option<String>,
    /// The task and the words of the last notification. A model may finish, and then say so once more.
    announced: (String, String),
}

fn state(app: &AppHandle) -> MutexGuard<'_, State> {
    app.state::<Mutex<State>>().inner().lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has a click on a task's notification open its page.
pub fn start(app: &AppHandle) {
    app.manage(Mutex::new(State::default()));
    let clicked = app.clone();
    let listening = app.notification().on_action(move |action| {
        let task = action.notification().and_then(|shown| shown.extra().get(TASK)?.as_str());
        if let Some(task) = task.filter(|_| action.action_id() == "tap") {
            open(&clicked, task.into());
        }
    });
    if let Err(error) = listening {
        tracing::warn!("a click on a notification will open nothing: {error}");
    }
}

/// Raises the main window at a task's page.
pub fn open(app: &AppHandle, task: String) {
    state(app).wanted = Some(task);
    windows::open_main(app);
    relay::emit(app, "refresh", ());
}

/// Gives the id of the task that the user last asked to see, once.
pub fn take_wanted(app: &AppHandle) -> Option<String> {
    state(app).wanted.take()
}

/// Shows a notification for a task that has ended, if it changed anything. Its diff is worked out on another thread.
pub fn announce(app: &AppHandle, task: String) {
    let app = app.clone();
    async_runtime::spawn_blocking(move || {
        if let Err(error) = app.state::<Engine>().task(&task).and_then(|task| notify(&app, &task)) {
            tracing::warn!("the notification could not be shown: {error}");
        }
    });
}

fn notify(app: &AppHandle, task: &Task) -> Result<(), Error> {
    let engine = app.state::<Engine>();
    let catalogue = Catalogue::preferred(&engine);
    let outcome = catalogue.outcome(task);
    let news = (task.id.clone(), outcome.clone());
    if task.files == 0 || std::mem::replace(&mut state(app).announced, news.clone()) == news {
        return Ok(());
    }
    let names = [("asker", &*catalogue.asker(&task.asker)), ("project", &*engine.project(&task.project)?.name)];
    // Linux desktops read the body as markup, so names go in the title.
    let notification = app.notification().builder().title(catalogue.fill("shell.finished", &names)).body(outcome);
    notification.extra(TASK, &task.id).show().map_err(|error| Error::new(ErrorCode::Io, error.to_string()))
}
