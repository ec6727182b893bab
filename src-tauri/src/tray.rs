//! The tray icon and its menu.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::{Duration, Instant},
};

use codedrop_engine::{
    Engine,
    view::{BridgePosition as Position, Mode},
};
use tauri::{
    AppHandle, Manager, async_runtime,
    image::Image,
    menu::{CheckMenuItemBuilder, MenuBuilder, MenuEvent},
    tray::{TrayIcon, TrayIconBuilder},
};
use tokio::sync::Mutex;

use crate::{catalogue::Catalogue, connector, dialog, ipc::blocking, switch, windows};

const OFF: &[u8] = include_bytes!("../../icons/tray-off.png");
const ON: &[u8] = include_bytes!("../../icons/tray-on.png");
const WAITING: &[u8] = include_bytes!("../../icons/tray-waiting.png");
const CAUTION: &[u8] = include_bytes!("../../icons/tray-bypass.png");
const MAX_LISTED_APPROVALS: usize = 10;
const PANEL_TIMEOUT: Duration = Duration::from_secs(5);

struct Tray {
    icon: TrayIcon,
    /// Replacing the menu closes it under the pointer, so that is done only when it differs.
    shown: Mutex<Option<TrayView>>,
}

/// All that the tray shows, as data that can be compared with what it showed before.
#[derive(PartialEq)]
struct TrayView {
    icon: &'static [u8],
    on: bool,
    bridge: String,
    /// The menu id and the label of each approval, of the connector while it is on, and of each project in bypass mode.
    news: Vec<(String, String)>,
    open: String,
    quit: String,
}

/// Makes the tray icon. It does nothing on a desktop that cannot have a tray.
pub fn create(app: &AppHandle) {
    // A missing appindicator library panics.
    let built = catch_unwind(AssertUnwindSafe(|| {
        let menu = MenuBuilder::new(app).build()?;
        TrayIconBuilder::with_id("codedrop")
            .icon(Image::from_bytes(OFF)?)
            .menu(&menu)
            .on_menu_event(on_click)
            .build(app)
    }));
    match built {
        Ok(Ok(icon)) => {
            app.manage(Tray { icon, shown: Mutex::default() });
        }
        Ok(Err(error)) => tracing::warn!("there is no tray icon: {error}"),
        Err(_) => tracing::warn!("there is no tray icon: install libayatana-appindicator3 to get one"),
    }
}

pub fn has_icon(app: &AppHandle) -> bool {
    app.try_state::<Tray>().is_some()
}

/// Whether the user can see the icon. It waits a little, since at login the panel may start after the app.
pub fn comes_into_view(app: &AppHandle) -> bool {
    let deadline = Instant::now() + PANEL_TIMEOUT;
    while has_icon(app) && Instant::now() < deadline {
        if codedrop_engine::has_tray_host() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(250));
    }
    false
}

/// Brings the icon and the menu up to date.
pub async fn refresh(app: &AppHandle) {
    let Some(tray) = app.try_state::<Tray>() else { return };
    let mut shown = tray.shown.lock().await;
    let position = switch::position(app).await;
    let exposed = connector::status(app).map(|status| status.project);
    let of = move |engine: &Engine| Ok(TrayView::of(engine, &position, exposed.as_deref()));
    let Ok(view) = blocking(&app.state::<Engine>(), of).await else { return };
    if shown.as_ref() != Some(&view) {
        match view.show(app, &tray.icon) {
            Ok(()) => *shown = Some(view),
            Err(error) => tracing::warn!("the tray could not be updated: {error}"),
        }
    }
}

impl TrayView {
    /// `exposed` is the project for which the connector is on.
    fn of(engine: &Engine, position: &Position, exposed: Option<&str>) -> Self {
        let catalogue = Catalogue::preferred(engine);
        let waiting = engine.approvals();
        let mut bypassing = engine.projects().unwrap_or_default();
        bypassing.retain(|project| project.added && project.mode == Mode::Bypass);

        let approvals = waiting.iter().take(MAX_LISTED_APPROVALS).map(|head| {
            let label = format!(
                "{}{}",
                catalogue.headline(head),
                catalogue.fill("tray.subject", &[("subject", &head.subject)])
            );
            (format!("approval:{}", head.id), label)
        });
        let bypasses = bypassing.iter().map(|project| {
            (format!("bypass:{}", project.id), catalogue.fill("tray.bypass", &[("project", &project.name)]))
        });
        let connector = exposed.map(|id| {
            let name = engine.project(id).map(|project| project.name).unwrap_or_default();
            ("connector:".to_owned(), catalogue.fill("tray.connector", &[("project", &name)]))
        });
        let on = matches!(position, Position::On { .. });
        let icon = if !waiting.is_empty() {
            WAITING
        } else if connector.is_some() || on && !bypassing.is_empty() {
            CAUTION
        } else if on {
            ON
        } else {
            OFF
        };
        Self {
            icon,
            on,
            bridge: match position {
                Position::On { port } => catalogue.fill("tray.on", &[("port", &port.to_string())]),
                Position::Off => catalogue.text("bridge.off"),
                Position::Failed { .. } => catalogue.text("bridge.failed"),
            },
            news: approvals.chain(connector).chain(bypasses).collect(),
            open: catalogue.text("tray.open"),
            quit: catalogue.text("app.quit"),
        }
    }

    fn show(&self, app: &AppHandle, icon: &TrayIcon) -> tauri::Result<()> {
        let id = if self.on { "turn:off" } else { "turn:on" };
        let switch = CheckMenuItemBuilder::with_id(id, &self.bridge).checked(self.on).build(app)?;
        let mut menu = MenuBuilder::new(app).item(&switch).separator();
        for (id, label) in &self.news {
            // A single ampersand marks an access key.
            menu = menu.text(id, label.replace('&', "&&"));
        }
        if !self.news.is_empty() {
            menu = menu.separator();
        }
        icon.set_menu(Some(menu.text("open:", &self.open).text("quit:", &self.quit).build()?))?;
        icon.set_icon(Some(Image::from_bytes(self.icon)?))?;
        icon.set_tooltip(Some(format!("CodeDrop\n{}", self.bridge)))
    }
}

fn on_click(app: &AppHandle, event: MenuEvent) {
    let app = app.clone();
    async_runtime::spawn(async move {
        match event.id().as_ref().split_once(':') {
            Some(("turn", position)) => {
                // The click has toggled the tick by itself, which is wrong if the port then stays closed.
                *app.state::<Tray>().shown.lock().await = None;
                let turned = switch::turn(&app, position == "on").await;
                if turned.is_err() || matches!(switch::position(&app).await, Position::Failed { .. }) {
                    windows::open_main(&app);
                }
            }
            Some(("approval", id)) => dialog::focus(&app, id.to_owned()).await,
            Some(("connector", _)) => connector::stop(&app),
            Some(("quit", _)) => app.exit(0),
            _ => windows::open_main(&app),
        }
    });
}
