//! Starting and ending the app.

use codedrop_engine::{
    Engine, Options,
    view::{Error, Language},
};
use tauri::{AppHandle, Manager, RunEvent, async_runtime};

use crate::{catalogue::Catalogue, clipboard::Clipboard, dialog::Dialog, relay, shortcut, switch, tray, windows};

/// Opens the engine, the tray and the bridge. With `hidden`, no web view is made until a window is needed.
pub fn start(app: &AppHandle, hidden: bool) {
    tracing::info!("version {} starts", codedrop_engine::VERSION);
    let quitting = app.clone();
    if let Err(error) = ctrlc::set_handler(move || quitting.exit(0)) {
        tracing::warn!("a signal will end the app without ending its commands: {error}");
    }
    let engine = match Engine::open(Options { attended: true, graphical: true, ..Options::default() }) {
        Ok(engine) => engine,
        Err(error) => return refuse(app.clone(), error),
    };
    crate::extension::renew(engine.data_dir());
    app.manage(engine.clone());
    app.manage(switch::Switch::default());
    app.manage(crate::connector::ConnectorSwitch::default());
    app.manage(Dialog::default());
    crate::tasks::start(app);
    app.manage(Clipboard::default());
    app.manage(shortcut::Shortcut::default());
    shortcut::listen(app);
    tray::create(app);

    let app = app.clone();
    async_runtime::spawn(async move {
        let events = engine.subscribe();
        switch::follow_preferences(&app).await;
        // The main window comes first, so that a question from before the restart opens over it.
        if hidden {
            let app = app.clone();
            async_runtime::spawn_blocking(move || {
                if !tray::comes_into_view(&app) {
                    windows::show_main(&app);
                }
            });
        } else {
            windows::show_main(&app);
        }
        async_runtime::spawn_blocking(move || {
            if let Err(error) = engine.resume() {
                tracing::error!("what was waiting could not be asked again: {error}");
            }
        });
        relay::run(app, events).await;
    });
}

/// Says why the app cannot start, and ends it.
fn refuse(app: AppHandle, error: Error) {
    tracing::error!("{error}");
    let catalogue = Catalogue::of(Language::System);
    let shown = rfd::AsyncMessageDialog::new()
        .set_level(rfd::MessageLevel::Error)
        .set_title(catalogue.text("shell.cannot_start"))
        .set_description(format!("{}\n\n{error}", catalogue.explain(error.code)))
        .show();
    async_runtime::spawn(async move {
        shown.await;
        app.exit(1);
    });
}

pub fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        // The last window closed. The bridge goes on.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        // The bridge is not switched off, since that would reject what should be asked again after a restart.
        RunEvent::Exit => {
            if let Some(engine) = app.try_state::<Engine>() {
                crate::connector::stop(app);
                engine.shutdown();
                tracing::info!("the app ends");
            }
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => windows::open_main(app),
        _ => {}
    }
}
