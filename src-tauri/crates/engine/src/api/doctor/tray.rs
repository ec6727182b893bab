//! Whether this desktop can show a tray icon. Only Linux needs anything for that.

use std::path::PathBuf;

use super::DoctorCaller;
use crate::has_tray_host;
use crate::view::Finding;

const LIBRARIES: [&str; 2] = ["libayatana-appindicator3.so.1", "libappindicator3.so.1"];

pub(super) fn examine(caller: &DoctorCaller) -> Finding {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    match caller {
        _ if !cfg!(target_os = "linux") => Finding::TrayAvailable,
        DoctorCaller::App { has_tray_icon: false, .. } => Finding::TrayNoLibrary,
        DoctorCaller::Terminal { .. } if !["DISPLAY", "WAYLAND_DISPLAY"].iter().any(is_set) => Finding::TrayNoDesktop,
        DoctorCaller::Terminal { .. } if !has_library() => Finding::TrayNoLibrary,
        _ if has_tray_host() => Finding::TrayAvailable,
        _ => Finding::TrayNoHost,
    }
}

/// Looks where the dynamic linker does, since loading the library would load GTK.
fn has_library() -> bool {
    let cache = std::fs::read("/etc/ld.so.cache").unwrap_or_default();
    let chosen = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders: Vec<_> = std::env::split_paths(&chosen).chain(["/usr/lib", "/usr/lib64"].map(PathBuf::from)).collect();
    LIBRARIES.iter().any(|name| {
        cache.split(|byte| *byte == 0).any(|entry| entry.ends_with(name.as_bytes()))
            || folders.iter().any(|folder| folder.join(name).is_file())
    })
}
