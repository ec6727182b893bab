//! The connector's on and off switch. It is off at every start, since being on is never saved.

use std::sync::{Arc, Weak};

use codedrop_bridge::connector::{Connector, Options};
use codedrop_engine::{
    Engine, Result,
    view::{ConnectorStatus, Error, ErrorCode},
};
use parking_lot::Mutex;
use tauri::{AppHandle, Manager, async_runtime};

use crate::{
    cloudflared::{Cloudflared, News},
    relay,
};

#[derive(Default)]
pub struct ConnectorSwitch(Mutex<Option<Running>>);

struct Running {
    connector: Arc<Connector>,
    /// Set if the app has started the tunnel itself.
    cloudflared: Option<Cloudflared>,
}

pub fn status(app: &AppHandle) -> Option<ConnectorStatus> {
    app.state::<ConnectorSwitch>().0.lock().as_ref().map(|running| running.connector.status())
}

/// Opens the connector for `project`, in place of any other. Its port is the one after the bridge's, if that is free.
pub fn start(app: &AppHandle, engine: &Engine, project: String) -> Result<()> {
    stop(app);
    let mut options = Options::default();
    let bridge_port = engine.preferences()?.port_in_force()?;
    options.port = if bridge_port == 0 { 0 } else { bridge_port.wrapping_add(1) };
    let shown = app.clone();
    let starting = Connector::start(engine.remote_guest(&project)?, project, options, move || announce(&shown));
    let connector = Arc::new(async_runtime::block_on(starting)?);
    *app.state::<ConnectorSwitch>().0.lock() = Some(Running { connector, cloudflared: None });
    announce(app);
    Ok(())
}

/// Closes the connector, and a tunnel that the app has started.
pub fn stop(app: &AppHandle) {
    if app.state::<ConnectorSwitch>().0.lock().take().is_some() {
        announce(app);
    }
}

/// Closes the connector if its project has been removed.
pub fn follow_projects(app: &AppHandle) {
    if status(app).is_some_and(|status| !app.state::<Engine>().offers(&status.project)) {
        stop(app);
    }
}

/// Takes the address of a tunnel that the user runs.
pub fn set_address(app: &AppHandle, address: &str) -> Result<()> {
    with_running(app, |running| {
        running.connector.set_address(address)?;
        running.cloudflared = None;
        Ok(())
    })
}

pub fn start_tunnel(app: &AppHandle, engine: &Engine) -> Result<()> {
    with_running(app, |running| {
        let connector = Arc::downgrade(&running.connector);
        let port = running.connector.status().port;
        running.cloudflared = Some(Cloudflared::start(port, engine.data_dir(), move |news| take(&connector, news))?);
        running.connector.expect_address();
        Ok(())
    })
}

fn take(connector: &Weak<Connector>, news: News) {
    let Some(connector) = connector.upgrade() else { return };
    match news {
        News::Address(address) => {
            connector.set_address(&address).unwrap_or_else(|error| connector.end_tunnel(error.message))
        }
        News::Ended(cause) => connector.end_tunnel(cause),
    }
}

pub fn revoke(app: &AppHandle, client: &str) -> Result<()> {
    with_running(app, |running| {
        running.connector.revoke(client);
        Ok(())
    })
}

fn with_running(app: &AppHandle, act: impl FnOnce(&mut Running) -> Result<()>) -> Result<()> {
    let off = || Error::new(ErrorCode::NotFound, "The connector is off. Turn it on first.");
    act(app.state::<ConnectorSwitch>().0.lock().as_mut().ok_or_else(off)?)
}

fn announce(app: &AppHandle) {
    let app = app.clone();
    async_runtime::spawn(async move { relay::status_changed(&app).await });
}
