//! The bridge's on and off switch.

use codedrop_bridge::{Bridge, Options};
use codedrop_engine::{
    Engine,
    view::{BridgePosition as Position, Error, Preferences},
};
use tauri::{AppHandle, Manager};
use tokio::sync::Mutex;

use crate::{ipc::blocking, relay};

/// Owns the running bridge. The saved preferences say what should be, and `follow_preferences` makes it so; the lock
/// is held all the while, so that two quick flips cannot both open the port.
#[derive(Default)]
pub struct Switch(Mutex<State>);

#[derive(Default)]
struct State {
    position: Position,
    running: Option<Running>,
}

struct Running {
    /// The port that was asked for, which is 0 for any.
    wanted_port: u16,
    bridge: Bridge,
}

impl State {
    async fn follow(&mut self, engine: &Engine) -> Result<(), Error> {
        let preferences = blocking(engine, Engine::preferences).await?;
        let wanted = if preferences.bridge_on { Some(preferences.port_in_force()?) } else { None };
        if let Some(running) = self.running.take_if(|running| Some(running.wanted_port) != wanted) {
            running.bridge.stop().await;
        }
        if let Some(port) = wanted
            && self.running.is_none()
        {
            let bridge = Bridge::start(engine.clone(), Options { port, ..Options::default() }).await?;
            self.running = Some(Running { wanted_port: port, bridge });
        }
        self.position =
            self.running.as_ref().map_or(Position::Off, |running| Position::On { port: running.bridge.port() });
        Ok(())
    }
}

/// Says whether the bridge is on, and why not if it should be.
pub async fn position(app: &AppHandle) -> Position {
    app.state::<Switch>().0.lock().await.position.clone()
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

/// Saves whether the bridge is to be on, and follows that.
pub async fn turn(app: &AppHandle, on: bool) -> Result<(), Error> {
    let save = move |engine: &Engine| engine.set_preferences(&Preferences { bridge_on: on, ..engine.preferences()? });
    blocking(&app.state::<Engine>(), save).await?;
    follow_preferences(app).await;
    Ok(())
}
