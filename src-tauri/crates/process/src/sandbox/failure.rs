//! Tells whether the sandbox is the likely reason why a command failed.

use std::collections::BTreeSet;
use std::path::Path;

use super::Sandbox;

const MAX_WORDS: usize = 2000;

/// What the sandbox does, and what programs print when they meet it: in lower case, in English and in Chinese.
const SIGNS: [(&str, &[&str]); 5] = [
    ("could not be started", &["bwrap: ", "sandbox-exec: "]),
    (
        "keeps .git, CodeDrop's configuration, ignored folders, large files and all outside the project read-only",
        &["read-only file system", "erofs", "只读文件系统"],
    ),
    (
        "lets nothing move or delete what it protects, nor the folders around that",
        &["device or resource busy", "ebusy", "设备或资源忙"],
    ),
    (
        "has no network, and reaches no server but those that the same command starts",
        &[
            "network is unreachable",
            "enetunreach",
            "could not resolve",
            "couldn't resolve",
            "name resolution",
            "eai_again",
            "getaddrinfo",
            "unknownhostexception",
            "connection refused",
            "econnrefused",
            "failed to connect to",
            "网络不可达",
            "域名解析",
            "拒绝连接",
        ],
    ),
    (
        "has no display, keychain, Docker or sudo",
        &["open display", "$display", "docker daemon", "docker.sock", "d-bus", "no new privileges"],
    ),
];

impl Sandbox {
    /// What the sandbox does that explains `printed`, the output of a command that failed in `folder`.
    pub fn explain(&self, printed: &str, folder: &Path) -> Option<String> {
        let lower = printed.to_lowercase();
        let met = SIGNS.iter().find(|(_, signs)| signs.iter().any(|sign| lower.contains(sign)));
        let is_refused = cfg!(target_os = "macos") && lower.contains("operation not permitted");
        let what =
            met.map(|(what, _)| *what).or(is_refused.then_some("has no network, and keeps most files read-only"));
        what.map(String::from).or_else(|| {
            let words: BTreeSet<&str> =
                printed.split(|c: char| c.is_whitespace() || "'\"`‘’“”:：,;()".contains(c)).collect();
            let hidden = words.into_iter().take(MAX_WORDS).find(|word| self.hides(&folder.join(word)))?;
            Some(format!("hides `{hidden}`"))
        })
    }

    /// Whether `path` is there on the machine, and not in the sandbox.
    fn hides(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        let leads_to_grant = || self.layout.grants.keys().any(|other| other != &real && other.starts_with(&real));
        let is_own = ["/proc", "/dev"].iter().any(|folder| real.starts_with(folder)) || real == Path::new("/tmp");
        !self.layout.shows(&real) && !is_own && !leads_to_grant()
    }
}
