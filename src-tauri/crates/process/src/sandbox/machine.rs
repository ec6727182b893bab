//! The parts of the machine that a sandbox shows: the system and the toolchains, and nothing else of the user's.

use std::fs;
use std::path::{Path, PathBuf};

use codedrop_policy::is_secret;

use super::credentials::without_credentials;
use super::{Grant, Layout};

const SYSTEM: &str = "/usr /etc /opt /sys /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store /snap \
    /var/cache/fontconfig /System /Library /Applications/Xcode.app /private/var/db/timezone /private/var/select";
const SYSTEM_SECRETS: &str = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private \
    /etc/pki/tls/private /etc/krb5.keytab /etc/letsencrypt /etc/wireguard /etc/kubernetes /etc/rancher \
    /etc/NetworkManager/system-connections /etc/apt/auth.conf /etc/apt/auth.conf.d /Library/Keychains";
/// From the home folder.
const TOOLCHAINS: &str = ".cargo .rustup .nvm .volta .bun .deno .fnm .pyenv .rbenv .asdf .sdkman .virtualenvs .gem \
    .dotnet .nuget/packages .m2/repository go/pkg/mod .conda/envs miniconda3 anaconda3 miniforge3 .local/lib \
    .local/pipx .local/share/pipx .local/share/uv/python .local/share/uv/tools .local/share/pnpm .local/share/fnm \
    .local/share/mise .local/share/virtualenvs .local/share/pypoetry .yarn/berry/cache .cache/node/corepack \
    .cache/pypoetry/virtualenvs .cache/ms-playwright .cache/puppeteer .config/git/ignore .config/git/attributes \
    .gitignore .gitignore_global .tool-versions";
const TOOLCHAIN_VARIABLES: &str = "CARGO_HOME RUSTUP_HOME PYENV_ROOT VIRTUAL_ENV CONDA_PREFIX NVM_DIR VOLTA_HOME \
    PNPM_HOME GOROOT GOMODCACHE JAVA_HOME ANDROID_HOME DOTNET_ROOT PLAYWRIGHT_BROWSERS_PATH";
/// From the home folder. Tools need to write there, and later runs would trust what they find.
const CACHES: [&str; 2] = [".cache", ".npm"];
const GIT_SETTINGS: [&str; 2] = [".gitconfig", ".config/git/config"];

impl Layout {
    pub(super) fn add_system(&mut self) {
        for folder in SYSTEM.split_whitespace() {
            self.expose(Path::new(folder), Grant::Read);
        }
    }

    /// Adds the system, the toolchains, and scratch folders in place of `/tmp` and the user's caches.
    pub fn add_machine(&mut self) {
        self.add_system();
        let home = std::env::home_dir().and_then(|home| self.add_links(&home)).unwrap_or_else(|| "/".into());
        let named = TOOLCHAIN_VARIABLES.split_whitespace().filter_map(std::env::var_os).map(PathBuf::from);
        for folder in TOOLCHAINS.split_whitespace().map(|name| home.join(name)).chain(named) {
            self.add_toolchain(&folder, &home);
        }
        for folder in std::env::split_paths(&*crate::environment::PATH).filter(|folder| !is_on_windows_drive(folder)) {
            for folder in installation_of(&folder).into_iter().chain([folder.as_path()]) {
                self.add_toolchain(folder, &home);
            }
        }
        for file in GIT_SETTINGS.iter().map(|name| home.join(name)) {
            if let Some(real) = self.expose(&file, Grant::Read) {
                self.strip_credentials(&real);
            }
        }
        let caches = CACHES.iter().map(|name| home.join(name));
        for folder in caches.chain(["/tmp", "/var/tmp"].map(PathBuf::from)) {
            let can_be_covered = !self.shows(&folder) || folder.canonicalize().is_ok_and(|real| real == folder);
            if can_be_covered && !self.is_writable(&folder) && folder != self.root {
                self.grants.insert(folder, Grant::Scratch);
            }
        }
    }

    /// The folders of the project from which programs are found by their names.
    pub fn program_folders(&self) -> Vec<PathBuf> {
        std::env::split_paths(&*crate::environment::PATH).filter(|folder| folder.starts_with(&self.root)).collect()
    }

    fn add_toolchain(&mut self, folder: &Path, home: &Path) {
        let Ok(real) = folder.canonicalize() else { return };
        let is_broad = home.starts_with(&real)
            || self.root.starts_with(&real)
            || [".local", ".local/share", ".config", ".cache"].iter().any(|name| real == home.join(name))
            || ["/tmp", "/var", "/run", "/mnt", "/media", "/srv"].iter().any(|name| real == Path::new(name));
        let was_shown = self.shows(&real);
        if !folder.is_absolute() || is_broad || self.expose(folder, Grant::Read).is_none() {
            return;
        }
        // The system's folders of programs are long, and hold nothing of the user's.
        if was_shown && real.ends_with("bin") || real.starts_with("/usr") && !real.ends_with("cargo") {
            return;
        }
        for entry in fs::read_dir(&real).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if is_secret(&name) || [".ssh", ".gnupg"].contains(&name.as_str()) {
                self.hide(&entry.path());
            } else if ["config", "config.toml", ".condarc", "pip.conf"].contains(&name.as_str()) {
                self.strip_credentials(&entry.path());
            }
        }
    }

    /// Shows a settings file that tools need without the tokens and passwords in it.
    pub fn strip_credentials(&mut self, file: &Path) {
        let is_plain = file.symlink_metadata().is_ok_and(|meta| meta.is_file() && meta.len() < 1 << 20);
        if is_plain
            && self.shows(file)
            && let Ok(bytes) = fs::read(file)
            && let Some(text) = without_credentials(&String::from_utf8_lossy(&bytes))
        {
            self.grants.insert(file.to_owned(), Grant::Text(text));
        }
    }

    /// Hides the system's keys and the sockets that are bound now, wherever the other grants would show them.
    ///
    /// A read-only mount does not keep a program from connecting to a socket.
    pub fn hide_machine_secrets(&mut self) {
        let keys = SYSTEM_SECRETS.split_whitespace();
        let table = fs::read("/proc/net/unix").unwrap_or_default();
        let table = String::from_utf8_lossy(&table);
        let mut sockets: Vec<&str> = table.lines().filter_map(|line| Some(&line[line.find(" /")? + 1..])).collect();
        sockets.sort_unstable();
        sockets.dedup();
        let real = |path: &str| Path::new(path).canonicalize().ok();
        let sockets = sockets.into_iter().filter_map(real).filter(|path| !path.is_dir() && !path.is_file());
        for path in keys.filter_map(real).chain(sockets) {
            if self.shows(&path) {
                self.hide(&path);
            }
        }
    }
}

/// The folder that holds the libraries of the programs in `folder`, unless that is a repository of the user's.
fn installation_of(folder: &Path) -> Option<&Path> {
    let parent = folder.parent()?;
    let is_hidden = parent.file_name()?.as_encoded_bytes().starts_with(b".");
    let holds_programs = ["bin", "sbin", ".bin", "shims"].iter().any(|name| folder.ends_with(name));
    (holds_programs && (is_hidden || !parent.join(".git").exists() || parent.join("Cellar").exists())).then_some(parent)
}

/// WSL puts Windows' folders on the `PATH`, and their programs cannot run in the sandbox.
fn is_on_windows_drive(folder: &Path) -> bool {
    folder.strip_prefix("/mnt").is_ok_and(|rest| rest.iter().next().is_some_and(|drive| drive.len() == 1))
}
