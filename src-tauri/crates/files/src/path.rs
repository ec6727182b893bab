//! Project-relative paths: parts joined by `/`, and the empty string for the root.

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folders above `path`, outermost first, without the root.
pub fn ancestors(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// The rest of `path`, if it is `folder` or lies beneath it.
pub fn beneath<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// `path` as people and the operating system write it.
pub fn shown(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

/// A number of bytes, as in `1.5 MB`.
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{:.1} KB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MB", bytes as f64 / f64::from(1 << 20)),
    }
}

/// Why Windows would not make a plain file of this name.
pub(crate) fn windows_fault(name: &str) -> Option<&'static str> {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = ["COM", "LPT"].iter().find_map(|kind| stem.strip_prefix(kind));
    if ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || port.is_some_and(|number| number.chars().count() == 1 && "123456789¹²³".contains(number))
    {
        Some("is the name of a device")
    } else if name.ends_with(['.', ' ']) {
        Some("ends with a dot or a space")
    } else {
        name.contains(['<', '>', ':', '"', '|', '?', '*']).then_some("holds one of < > : \" | ? *")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_refuses_devices_streams_and_trailing_dots() {
        for name in ["nul", "CON.txt", "com1", "Lpt².log", "aux .c", "a.", "a ", ".git::$INDEX_ALLOCATION"] {
            assert!(windows_fault(name).is_some(), "{name}");
        }
        for name in ["console.ts", "com10", "null", ".env", "说明.md"] {
            assert_eq!(windows_fault(name), None, "{name}");
        }
    }
}
