//! Carries news of a change to everything that shows it.

use codedrop_engine::view::Event;
use serde::Serialize;
use tauri::{AppHandle, Emitter};
use tokio::sync::broadcast::{Receiver, error::RecvError};

use crate::{connector, dialog, shortcut, tasks, tray};

/// Passes each event of the engine on, until the engine closes.
pub async fn run(app: AppHandle, mut events: Receiver<Event>) {
    loop {
        let event = match events.recv().await {
            Ok(event) => event,
            Err(RecvError::Closed) => return,
            Err(RecvError::Lagged(_)) => {
                dialog::follow_approvals(&app).await;
                status_changed(&app).await;
                continue;
            }
        };
        emit(&app, "engine", &event);
        match event {
            Event::Approvals => {
                dialog::follow_approvals(&app).await;
                tray::refresh(&app).await;
            }
            Event::Show { approval } => dialog::focus(&app, approval).await,
            Event::Request | Event::Turn { .. } => dialog::prepare(&app).await,
            Event::TaskEnded { task, .. } => tasks::announce(&app, task),
            Event::ShowTask { task, .. } => tasks::open(&app, task),
            Event::Projects => {
                shortcut::follow(&app);
                connector::follow_projects(&app);
                tray::refresh(&app).await;
            }
            Event::Paste { .. } => shortcut::follow(&app),
            _ => {}
        }
    }
}

/// Has the tray and the windows ask again for all that they show.
pub async fn status_changed(app: &AppHandle) {
    emit(app, "refresh", ());
    tray::refresh(app).await;
}

pub fn emit(app: &AppHandle, name: &str, payload: impl Serialize + Clone) {
    if let Err(error) = app.emit(name, payload) {
        tracing::warn!("the windows did not get the event {name}: {error}");
    }
}
