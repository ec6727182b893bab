//! Paths, and which of them are special.

/// The folders that hold a project's configuration, the preferred one first.
pub const CONFIG_FOLDERS: [&str; 2] = [".codedrop", ".foxcode"];

/// Whether `ask` and `deny` ignore the letter case of paths, as this system's volumes usually do.
pub(crate) const PATHS_IGNORE_CASE: bool = cfg!(any(windows, target_os = "macos"));

const SECRET_NAMES: [&str; 17] = [
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    "_netrc",
    "credentials",
    "credentials.json",
    "credentials.toml",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "service-account.json",
    ".my.cnf",
];
const SECRET_ENDINGS: [&str; 11] = [
    ".env",
    ".jks",
    ".kdbx",
    ".key",
    ".keystore",
    ".p12",
    ".pem",
    ".pfx",
    ".ppk",
    "/.docker/config.json",
    "/.kube/config",
];
const SAMPLE_ENDINGS: [&str; 6] = [".example", ".sample", ".template", ".dist", ".defaults", ".pub"];

/// A path in the project, under every name that leads to it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    /// Project-relative, with links resolved. `allow` rules see only this.
    pub path: String,
    /// Its names through links. Whatever tightens sees these too.
    pub aliases: Vec<String>,
    /// It is removed or moved, or becomes something other than a folder.
    pub displaced: bool,
}

impl Place {
    pub fn at(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.path).chain(&self.aliases).map(String::as_str)
    }

    /// Its names and the folders above them, since a rule about a folder holds for what is in it.
    pub(crate) fn lineage(&self) -> Vec<&str> {
        self.names().flat_map(folders_and_self).collect()
    }

    pub fn is_secret(&self) -> bool {
        self.names().any(is_secret)
    }

    /// With `memory`, the configuration's `Memory.md` counts as an ordinary file.
    pub(crate) fn is_protected(&self, memory: bool) -> bool {
        let is_memory =
            |name: &str| name.strip_suffix("/Memory.md").is_some_and(|folder| CONFIG_FOLDERS.contains(&folder));
        let protected = |part: &str| {
            [".git", ".mcp.json"].iter().chain(&CONFIG_FOLDERS).any(|name| part.eq_ignore_ascii_case(name))
        };
        self.names().any(|name| name.split('/').any(protected) && !(memory && is_memory(name)))
    }

    pub(crate) fn holds_user_rules(&self) -> bool {
        self.names().any(|name| {
            let mut parts = name.split('/');
            let in_config =
                parts.next().is_some_and(|first| CONFIG_FOLDERS.iter().any(|name| first.eq_ignore_ascii_case(name)));
            in_config && parts.next().map_or(self.displaced, |file| file.eq_ignore_ascii_case("Rules.md"))
        })
    }
}

/// The folders above `path`, outermost first, and then `path`.
pub(crate) fn folders_and_self(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}

/// Whether a file of this name usually holds keys or passwords.
pub fn is_secret(path: &str) -> bool {
    let path = format!("/{}", path.to_ascii_lowercase());
    let name = path.rsplit('/').next().unwrap_or_default();
    if SAMPLE_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    SECRET_NAMES.contains(&name)
        || SECRET_ENDINGS.iter().any(|ending| path.ends_with(ending))
        || [".env.", ".env-", ".env_", "id_rsa_", "id_ed25519_", "id_ecdsa_"]
            .iter()
            .any(|start| name.starts_with(start))
        || name.starts_with("client_secret") && name.ends_with(".json")
        || ["/.ssh/", "/.gnupg/"].iter().any(|folder| path.contains(folder))
}
