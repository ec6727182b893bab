//! What a Linux desktop offers, asked of its session bus. Nothing here raises a prompt, and other systems have no bus.

/// Whether a panel shows tray icons.
pub fn has_tray_host() -> bool {
    cfg_select! {
        target_os = "linux" => {
            let daemon = "org.freedesktop.DBus";
            let watcher = "org.kde.StatusNotifierWatcher";
            ask(move |bus| bus.call_method(Some(daemon), "/", Some(daemon), "NameHasOwner", &watcher)?.body().deserialize())
        }
        _ => true,
    }
}

/// Whether there is a keyring, and it is locked.
pub(crate) fn keyring_is_locked() -> bool {
    cfg_select! {
        target_os = "linux" => ask(|bus| {
            let service = "org.freedesktop.secrets";
            let keyring = "/org/freedesktop/secrets/aliases/default";
            let property = ("org.freedesktop.Secret.Collection", "Locked");
            let answer = bus.call_method(Some(service), keyring, Some("org.freedesktop.DBus.Properties"), "Get", &property)?;
            Ok(answer.body().deserialize::<zbus::zvariant::OwnedValue>()?.try_into()?)
        }),
        _ => false,
    }
}

/// `false` if there is no answer.
#[cfg(target_os = "linux")]
fn ask(question: impl FnOnce(zbus::blocking::Connection) -> zbus::Result<bool> + Send + 'static) -> bool {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(zbus::blocking::Connection::session().and_then(question)).is_ok());
    matches!(receiver.recv_timeout(std::time::Duration::from_secs(3)), Ok(Ok(true)))
}
