//! Secrets in the system's keychain, or in a file that only the user can read where there is none.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use crate::logs::conceal;
use crate::session_bus::keyring_is_locked;

const SERVICE: &str = "CodeDrop";
/// A locked keychain waits on its prompt for as long as the user lets it.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(8);
/// The name of a secret that is never there.
const PROBE: &str = "probe";

/// How long to wait for the secret `name`. On macOS each new build of an unsigned program makes the keychain ask for the
/// user's password, and it answers once they have. To give up sooner would put the secret in a file.
fn answer_timeout(system: &str, name: &str) -> Duration {
    if system == "macos" && name != PROBE { Duration::MAX } else { ANSWER_TIMEOUT }
}

/// `None` if the keychain did not answer in time.
fn in_keychain<T: Send + 'static>(
    name: &str,
    act: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
) -> Option<keyring::Result<T>> {
    let timeout = answer_timeout(std::env::consts::OS, name);
    let name = name.to_owned();
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(keyring::Entry::new(SERVICE, &name).and_then(act)).is_ok());
    receiver.recv_timeout(timeout).ok()
}

/// Keeps secrets by name.
#[derive(Debug, Clone)]
pub struct Keychain {
    /// Where the secrets go that the system's keychain does not take.
    folder: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeychainState {
    Open,
    Locked,
    Absent,
    /// It did not answer in time.
    Silent,
}

#[derive(Debug, thiserror::Error)]
pub enum KeychainError {
    #[error("The keychain is locked or does not answer. Unlock it, or connect again.")]
    Locked,
    #[error("There is no keychain, and {} cannot be written: {cause}.", path.display())]
    Unwritable { path: PathBuf, cause: std::io::Error },
}

type Result<T> = std::result::Result<T, KeychainError>;

impl Keychain {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Asks for a secret that is never there, which raises no prompt.
    pub fn state() -> KeychainState {
        if keyring_is_locked() {
            return KeychainState::Locked;
        }
        match in_keychain(PROBE, |entry| entry.get_password()) {
            Some(Ok(_) | Err(keyring::Error::NoEntry)) => KeychainState::Open,
            Some(Err(keyring::Error::NoDefaultStore)) => KeychainState::Absent,
            Some(Err(keyring::Error::NoStorageAccess(_))) => KeychainState::Locked,
            _ => KeychainState::Silent,
        }
    }

    /// Keeps a secret. Gives `true` if it had to go in a file.
    #[expect(clippy::disallowed_methods, reason = "the file is in the data folder")]
    pub fn keep(&self, name: &str, secret: &str) -> Result<bool> {
        conceal(secret);
        let path = self.folder.join(name);
        let value = secret.to_owned();
        if let Some(Ok(())) = in_keychain(name, move |entry| entry.set_password(&value)) {
            let _ = std::fs::remove_file(path);
            return Ok(false);
        }
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = std::fs::create_dir_all(&self.folder)
            .and_then(|()| options.write(true).create(true).truncate(true).open(&path));
        let written = file.and_then(|mut file| file.write_all(secret.as_bytes()).and_then(|()| file.sync_all()));
        written.map(|()| true).map_err(|cause| KeychainError::Unwritable { path, cause })
    }

    pub fn get(&self, name: &str) -> Result<Option<String>> {
        if let Ok(secret) = std::fs::read_to_string(self.folder.join(name)) {
            conceal(&secret);
            return Ok(Some(secret));
        }
        match in_keychain(name, |entry| entry.get_password()) {
            Some(Ok(secret)) => Ok(Some(secret).inspect(|secret| conceal(secret))),
            Some(Err(keyring::Error::NoEntry | keyring::Error::NoDefaultStore)) => Ok(None),
            _ => Err(KeychainError::Locked),
        }
    }

    #[expect(clippy::disallowed_methods, reason = "the file is in the data folder")]
    pub fn forget(&self, name: &str) {
        if std::fs::remove_file(self.folder.join(name)).is_err() {
            in_keychain(name, |entry| entry.delete_credential());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_prompt_of_macos_is_waited_out() {
        assert_eq!(answer_timeout("macos", "token"), Duration::MAX);
        assert_eq!([answer_timeout("macos", PROBE), answer_timeout("linux", "token")], [ANSWER_TIMEOUT; 2]);
    }
}
