//! The bridge's on and off switch.

use codedrop_bridge::{Bridge, Options};
use codedrop_engine::{
    Engine,
    view::{BridgePosition as Position, Error, Preferences},
};
use tauri::{AppHandle, Manager};
use tokio::sync::Mutex;

use crate::{ipc::blocking, relay};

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
        let wanted = if preferences.bridge_on { Some(preferences.port_in_force()?) } else { None };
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
