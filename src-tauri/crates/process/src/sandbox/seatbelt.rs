//! The sandbox on macOS: a profile for `sandbox-exec`. Its text is tested, but it has never been run.
//!
//! Seatbelt cannot give a command a loopback of its own, so there a test's server must use a Unix socket.

use std::path::Path;

use super::{Grant, Layout};

const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow system-socket (socket-domain AF_UNIX))
"#;

/// The last rule that matches counts, so each folder comes before what is in it.
pub(super) fn profile(layout: &Layout, temporary: &Path) -> String {
    let mut profile = BASE.to_owned();
    for (path, grant) in &layout.grants {
        let beneath = format!("(subpath {})", quoted(path));
        profile += &match grant {
            Grant::Write => format!("(allow file-read* file-write* {beneath})\n"),
            Grant::Read => format!("(allow file-read* {beneath})\n(deny file-write* {beneath})\n"),
            Grant::Link(_) => continue,
            Grant::Scratch | Grant::HiddenFile | Grant::HiddenFolder | Grant::Text(_) => {
                format!("(deny file-read-data file-write* {beneath})\n")
            }
        };
    }
    for folder in layout.pinned() {
        profile += &format!("(deny file-write-unlink (literal {}))\n", quoted(folder));
    }
    let temporary = quoted(temporary);
    profile
        + &format!(
            "(allow file-read* file-write* network-bind network-inbound network-outbound (subpath {temporary}))\n"
        )
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn each_grant_follows_the_folder_that_it_overrides_and_a_name_stays_text() {
        let mut layout = Layout::new(Path::new("/Users/me/项目"), Grant::Write);
        layout.grants.extend([
            ("/usr".into(), Grant::Read),
            ("/etc".into(), Grant::Link("/private/etc".into())),
            ("/Users/me/项目/.git".into(), Grant::Read),
            (r#"/Users/me/项目/keys/a") (allow default) ("\.pem"#.into(), Grant::HiddenFile),
        ]);
        let profile = profile(&layout, Path::new("/private/var/folders/t"));
        let rules = r#"(allow file-read* file-write* (subpath "/Users/me/项目"))
(allow file-read* (subpath "/Users/me/项目/.git"))
(deny file-write* (subpath "/Users/me/项目/.git"))
(deny file-read-data file-write* (subpath "/Users/me/项目/keys/a\") (allow default) (\"\\.pem"))
(allow file-read* (subpath "/usr"))
(deny file-write* (subpath "/usr"))
(deny file-write-unlink (literal "/Users/me/项目/keys"))
(allow file-read* file-write* network-bind network-inbound network-outbound (subpath "/private/var/folders/t"))
"#;
        assert_eq!(profile.strip_prefix(BASE), Some(rules));
        assert!(BASE.contains("(deny default)") && !BASE.contains("network"));
    }
}
