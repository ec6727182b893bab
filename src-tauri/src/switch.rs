//! The bridge's on and off switch.

use codedrop_bridge::{Bridge, Options};
use codedrop_engine::{
    Engine,
    view::{Error, ErrorCode, Preferences},
};
use serde::Serialize;
use tauri::{AppHandle, Manager};
use tokio::sync::Mutex;

use crate::{ipc::blocking, relay};

#[derive(Debug, Clone, Default, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Position {
    #[default]
    Off,
    On {
        port: u16,
    },
    /// It should be on, but the port could not be opened.
    Failed {
        error: Error,
    },
}

#[derive(Default)]
pub struct Switch(Mutex<State>);

#[derive(Default)]
struct State {
    position: Position,
    /// With the port that it was asked to open, which is 0 for any.
    running: Option<(u16, Bridge)>,
}

impl Switch {
    pub async fn position(&self) -> Position {
        self.0.lock().await.position.clone()
    }
}

impl State {
    async fn follow(&mut self, engine: &Engine) -> Result<(), Error> {
        let preferences = blocking(engine, Engine::preferences).await?;
        let wanted = if preferences.bridge_on { Some(port(&preferences)?) } else { None };
        if let Some((_, bridge)) = self.running.take_if(|(port, _)| Some(*port) != wanted) {
            bridge.stop().await;
        }
        if let (Some(port), None) = (wanted, &self.running) {
            self.running = Some((port, Bridge::start(engine.clone(), Options { port, ..Options::default() }).await?));
        }
        self.position = self.running.as_ref().map_or(Position::Off, |(_, bridge)| Position::On { port: bridge.port() });
        Ok(())
    }
}

fn port(preferences: &Preferences) -> Result<u16, Error> {
    let Ok(text) = std::env::var("CODEDROP_PORT") else { return Ok(preferences.port) };
    text.parse().map_err(|_| Error {
        code: ErrorCode::Invalid,
        message: format!(
            "CODEDROP_PORT is `{text}`, which is not a port. Set it to a number up to 65535, or unset it."
        ),
    })
}

/// Opens, closes or moves the port, as the preferences say.
pub async fn follow_preferences(app: &AppHandle) {
    {
        let mut state = app.state::<Switch>().inner().0.lock().await;
        if let Err(error) = state.follow(&app.state::<Engine>()).await {
            tracing::warn!("{error}");
            state.position = Position::Failed { error };
        }
    }
    relay::status_changed(app).await;
}

pub async fn turn(app: &AppHandle, on: bool) -> Result<(), Error> {
    let save = move |engine: &Engine| engine.set_preferences(&Preferences { bridge_on: on, ..engine.preferences()? });
    blocking(&app.state::<Engine>(), save).await?;
    follow_preferences(app).await;
    Ok(())
}
