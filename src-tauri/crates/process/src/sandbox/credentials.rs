//! Keeps credentials out of a sandbox's environment, and out of the settings files that it must show.

/// Anywhere in a variable's name.
const SECRET_PARTS: [&str; 8] =
    ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "COOKIE", "WEBHOOK"];
/// As one word of a variable's name.
const SECRET_WORDS: [&str; 8] = ["AUTH", "AUTHORIZATION", "PASS", "PAT", "DSN", "JWT", "SESSION", "HEADERS"];
/// They name what the sandbox cannot reach. With a proxy set, a test could not reach its own server either.
const OUT_OF_REACH: [&str; 9] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "DOCKER_HOST",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "CODEDROP_HOME",
];

/// Whether a sandboxed command must not get this variable.
pub(super) fn is_withheld(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let is_secret_word = |word: &str| SECRET_WORDS.contains(&word) || word.ends_with("KEY") || word == "KEYS";
    // Git's settings come in numbered pairs, which it refuses if a part is missing.
    let is_git_setting = ["COUNT", "VALUE_", "PARAMETERS"]
        .iter()
        .any(|part| name.strip_prefix("GIT_CONFIG_").is_some_and(|rest| rest.starts_with(part)));
    SECRET_PARTS.iter().any(|part| name.contains(part))
        || name.split(|c: char| !c.is_ascii_alphanumeric()).any(is_secret_word)
        || name.ends_with("_PWD")
        || OUT_OF_REACH.contains(&name.as_str())
        || is_git_setting
        || value.contains("PRIVATE KEY-----")
        || without_logins(value) != value
}

/// `text` without the `name:password@` of its web addresses.
fn without_logins(text: &str) -> String {
    let mut pieces = text.split("://");
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let authority = piece.split(['/', ' ', '"', '\n']).next().unwrap_or_default();
        let login = authority.rfind('@').filter(|_| !kept.ends_with("ssh"));
        kept.push_str("://");
        kept.push_str(&piece[login.map_or(0, |at| at + 1)..]);
    }
    kept
}

/// A settings file of `key = value` lines without its credentials. `None` if it has none.
pub(super) fn without_credentials(text: &str) -> Option<String> {
    let is_secret = |line: &str| {
        let line = line.to_ascii_uppercase();
        let key = line.split_once('=').map_or("", |(key, _)| key.trim());
        let is_secret_key = SECRET_PARTS.iter().chain(&["EXTRAHEADER", "SMTPPASS"]).any(|part| key.contains(part));
        !key.starts_with('[') && (is_secret_key || line.contains("PASSWORD="))
    };
    let kept = without_logins(&text.split_inclusive('\n').filter(|line| !is_secret(line)).collect::<String>());
    (kept != text).then_some(kept)
}
